import shutil
import sys

import pytest

import phonoflu
from phonoflu.cli.main import main


@pytest.fixture
def command(capsys, monkeypatch):
    """Run the command in this process. Returns its exit status, standard output and standard error."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["phonoflu", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def analysed_once(data, tmp_path_factory):
    """The three reference recordings, under the 2021 preset. Tests that change it take `analysed`."""
    out = tmp_path_factory.mktemp("review") / "out"
    phonoflu.analyze(sorted((data / "reference").glob("*.flac")), out, preset="dejong2021", jobs=0)
    return out


@pytest.fixture
def analysed(analysed_once, tmp_path):
    return shutil.copytree(analysed_once, tmp_path / 'o\'ut "é" #1')
