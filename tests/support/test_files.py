import json
from pathlib import Path

import pytest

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
