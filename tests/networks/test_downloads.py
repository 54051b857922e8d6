import subprocess
import sys

import pytest

from phonoflu.networks.downloads import CACHE_VARIABLE, WEIGHTS
from phonoflu.networks.encoder import WHISPER_TINY
from phonoflu.support.errors import UnavailableError

BOTH_WAYS_OUT = r"encoder\.folder=FOLDER.*--preset dejong2021"


@pytest.fixture(scope="module")
def folder():
    return str(WHISPER_TINY.checkpoint.download().parent)


@pytest.fixture
def cache(tmp_path, monkeypatch, folder):
    """An empty cache, and no hub."""

    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.delenv("PHONOFLU_ENCODER", raising=False)
    return tmp_path / "cache"


def test_without_the_hub_the_message_gives_both_ways_out(cache):
    with pytest.raises(UnavailableError, match=f"could not be downloaded.*{BOTH_WAYS_OUT}"):
        WHISPER_TINY.prepare()


def test_a_folder_is_needed_only_once(cache, folder):
    assert WHISPER_TINY.prepare(folder) == WHISPER_TINY.prepare()


def test_a_damaged_cache_is_built_again(cache, folder):
    graph = WHISPER_TINY.prepare(folder)
    (file,) = cache.iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[:9000] + bytes(1000) + whole[10000:])
    assert WHISPER_TINY.prepare(folder) == graph
    assert file.read_bytes() == whole


def test_a_cache_that_cannot_be_written_costs_only_time(cache, folder):
    cache.write_text("a file where the folder should be")
    assert len(WHISPER_TINY.prepare(folder)) > 1_000_000


def test_a_wrong_folder_is_named(cache, tmp_path):
    with pytest.raises(UnavailableError, match=f"is not in .*{BOTH_WAYS_OUT}"):
        WHISPER_TINY.prepare(str(tmp_path))
    (tmp_path / WEIGHTS).write_bytes(b"half a download")
    with pytest.raises(UnavailableError, match=f"is damaged.*{BOTH_WAYS_OUT}"):
        WHISPER_TINY.prepare(str(tmp_path))


def test_once_cached_the_detector_loads_neither_the_hub_nor_torch(cache, folder, data):
    WHISPER_TINY.prepare(folder)
    script = """import sys, pathlib
from phonoflu.acoustics.audio import Audio
from phonoflu.stages.fillers_encoder import find_filled_pauses
from phonoflu.stages.phrases_adaptive import find_phrases
audio = Audio.from_file(pathlib.Path(sys.argv[1]))
print(len(find_filled_pauses(audio, find_phrases(audio)).items))
print(*{"huggingface_hub", "onnx", "torch", "scipy"} & set(sys.modules))"""
    run = subprocess.run([sys.executable, "-c", script, data / "audio" / "clean.wav"], capture_output=True, text=True)
    assert run.stdout.split() == ["2"], run.stderr
