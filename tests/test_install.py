"""The wheel, outside the repository, beside only the packages that it asks for: no PyTorch, and no tools for tests."""

import csv
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.metadata import PathDistribution, distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import phonoflu
from tests.conftest import need
from tests.plugin.conftest import home, quoted  # noqa: F401

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    return folder / f"phonoflu-{phonoflu.__version__}-py3-none-any.whl"


def required_by(package, seen, extras=()):
    for wanted in map(Requirement, package.requires or ()):
        is_needed = not wanted.marker or any(wanted.marker.evaluate({"extra": extra}) for extra in ("", *extras))
        if is_needed and (key := (wanted.name, *wanted.extras)) not in seen:
            seen.add(key)
            yield (found := distribution(wanted.name))
            yield from required_by(found, seen, wanted.extras)


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    """The dependencies are links to this environment's, which saves a download of 1 GB."""
    need(os.name != "nt", "needs symbolic links")
    venv.create(folder := tmp_path_factory.mktemp("venv"), symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    shutil.unpack_archive(wheel, site, "zip")
    for package in required_by(PathDistribution(next(site.glob("*.dist-info"))), set()):
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__", *os.listdir(site)}:  # noqa: PTH208
            (site / name).symlink_to(package.locate_file(name))
    return folder / "bin/python"


@pytest.fixture
def run(tmp_path, monkeypatch, home):  # noqa: F811
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def call(*arguments):
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return call


def rows(out):
    with (out / "measures.csv").open(encoding="utf-8-sig") as table:
        return list(csv.DictReader(table))


def test_the_wheel_holds_the_package_the_scripts_and_the_command(wheel):
    def files(folder):
        paths = (path for path in (ROOT / folder).rglob("[!.]*") if path.is_file() and "__pycache__" not in path.parts)
        return {path.relative_to(ROOT).as_posix() for path in paths}

    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
        about = PathDistribution(zipfile.Path(archive, f"phonoflu-{phonoflu.__version__}.dist-info/"))
        assert callable(about.entry_points["phonoflu"].load())
    assert packed == files("phonoflu") | {f"phonoflu/{name}" for name in files("praat_scripts")}


def test_the_citation_names_the_release():
    assert f"\nversion: {phonoflu.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")


def test_the_demo_and_an_interview_with_words(encoder, recogniser, python, run, data, tmp_path):
    code = "import importlib.util as u, phonoflu; print(u.find_spec('torch'), u.find_spec('pytest'), phonoflu.__file__)"
    assert run(python, "-c", code).startswith(f"None None {python.parents[1]}")
    assert "1 recording: 1 ok." in run(python, "-m", "phonoflu", "demo")
    assert (tmp_path / "phonoflu-demo/results/report.html").exists()

    inputs = ("phonoflu-demo/course/s1_before_work.opus", data / "audio/cbr_44k.mp3")
    options = ("--words", "--set", "words.model=tiny", "--set", "turns.measured=most", "--jobs", "1")
    run(python, "-m", "phonoflu", "analyze", *inputs, "-o", "out", *options)
    found = {row["words_source"]: (row["n_speakers"], int(row["n_spoken_words"])) for row in rows(tmp_path / "out")}
    assert found == {"transcript": ("2", pytest.approx(30, abs=3)), "recognised": ("1", pytest.approx(15, abs=3))}


def test_the_button_in_praat(encoder, praat, python, run, data, tmp_path):
    run(python, "-m", "phonoflu", "praat", "install")
    (tmp_path / "press.praat").write_text(
        f"Read from file: {quoted(data / 'audio/clean.wav')}\n"
        'runScript: preferencesDirectory$ + "/plugin_phonoflu/scripts/analyse_now.praat"\n'
        'select all\nappendInfoLine: "fillers: ", object [selected ("Table"), 1, "n_filled_pauses"]\n',
        encoding="utf-8",
    )
    has_trust = "--FULL-TRUST" in subprocess.run([praat, "--help"], capture_output=True, text=True).stdout
    assert "fillers: 2" in run(praat, *["--FULL-TRUST"] * has_trust, "--run", "press.praat")
