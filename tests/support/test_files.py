import json
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import phonoflu
from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.support import files
from phonoflu.support.files import write_file


@pytest.mark.parametrize(("refusals", "content"), [(2, "new"), (3, "old")])
def test_a_file_that_is_held_for_a_moment_is_still_replaced(tmp_path, monkeypatch, refusals, content):
    path, replace, tries = tmp_path / "a.txt", Path.replace, []
    path.write_text("old")

    def held(source, target):
        tries.append(target)
        if len(tries) <= refusals:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(files, "_WAITS", (0, 0))
    monkeypatch.setattr(Path, "replace", held)
    if content == "new":
        write_file(path, "new")
    else:
        with pytest.raises(PermissionError, match=r"a\.txt"):
            write_file(path, "new")
    assert [each.read_text() for each in tmp_path.iterdir()] == [content]


def test_a_name_that_is_not_valid_text_is_written_as_valid_text(tmp_path):
    write_file(tmp_path / "a.json", json.dumps("caf\udce9 é", ensure_ascii=False))
    assert json.loads((tmp_path / "a.json").read_text(encoding="utf-8")) == "caf\udce9 é"


@pytest.fixture
def no_room():
    """No file may grow, as on a full disk."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def full():
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    return full


@pytest.mark.parametrize("is_known", [True, False])
@pytest.mark.parametrize(
    "work",
    [
        lambda data: read_textgrid(data / "textgrids/made__ipa_binary.TextGrid"),
        lambda data: Audio.from_samples(np.zeros((2, 5_000_000), np.float32)),
        lambda data: phonoflu.analyze(data / "audio/short_400ms.flac", preset="kondo2020", jobs=0),
    ],
    ids=["binary TextGrid", "long recording", "no output folder"],
)
def test_a_full_temporary_folder_is_named_as_the_cause(data, monkeypatch, no_room, work, is_known):
    monkeypatch.setattr(tempfile, "tempdir", tempfile.gettempdir() if is_known else None)
    with pytest.raises(phonoflu.PhonofluError, match=r"temporary files.* is full.*TMPDIR"), no_room():
        work(data)
