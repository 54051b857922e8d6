import subprocess
import sys

import pytest

from phonoflu.networks.encoder_cache import CACHE_VARIABLE, FOLDER_VARIABLE, WEIGHTS, download_weights, prepare_encoder
from phonoflu.support.errors import UnavailableError

BOTH_WAYS_OUT = r"encoder\.folder=FOLDER.*--preset dejong2021"


@pytest.fixture(scope="module")
def folder():
    return str(download_weights().parent)


@pytest.fixture
def cache(tmp_path, monkeypatch, folder):
    """An empty cache, and no hub."""

    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    return tmp_path / "cache"


def test_without_the_hub_the_message_gives_both_ways_out(cache):
    with pytest.raises(UnavailableError, match=f"could not be downloaded.*{BOTH_WAYS_OUT}"):
        prepare_encoder()


def test_a_folder_is_needed_only_once(cache, folder):
    assert prepare_encoder(folder) == prepare_encoder()


def test_a_damaged_cache_is_built_again(cache, folder):
    graph = prepare_encoder(folder)
    (file,) = cache.iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[:9000] + bytes(1000) + whole[10000:])
    assert prepare_encoder(folder) == graph
    assert file.read_bytes() == whole


def test_a_cache_that_cannot_be_written_costs_only_time(cache, folder):
    cache.write_text("a file where the folder should be")
    assert len(prepare_encoder(folder)) > 1_000_000


def test_a_wrong_folder_is_named(cache, tmp_path):
    with pytest.raises(UnavailableError, match=f"is not in .*{BOTH_WAYS_OUT}"):
        prepare_encoder(str(tmp_path))
    (tmp_path / WEIGHTS).write_bytes(b"half a download")
    with pytest.raises(UnavailableError, match=f"is damaged.*{BOTH_WAYS_OUT}"):
        prepare_encoder(str(tmp_path))


def test_once_cached_the_detector_loads_neither_the_hub_nor_torch(cache, folder, data):
    prepare_encoder(folder)
    script = """import sys, pathlib
from phonoflu.acoustics.audio import Audio
from phonoflu.stages.fillers_encoder import find_filled_pauses
print(len(find_filled_pauses(Audio.from_file(pathlib.Path(sys.argv[1]))).items))
print(*{"huggingface_hub", "onnx", "torch", "scipy"} & set(sys.modules))"""
    run = subprocess.run([sys.executable, "-c", script, data / "audio" / "clean.wav"], capture_output=True, text=True)
    assert run.stdout.split() == ["2"], run.stderr
