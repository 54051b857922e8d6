import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import phonoflu

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def need(found, reason):
    """Skip without something optional, except in CI, which must run everything."""
    if not found:
        (pytest.fail if os.environ.get("PHONOFLU_TEST_ALL") else pytest.skip)(reason)
    return found


@pytest.fixture(scope="session")
def data():
    """Synthesised recordings and other fixtures that come with the repository."""
    return Path(__file__).parent / "data"


@pytest.fixture(scope="session")
def corpora():
    return Path(need(os.environ.get("PHONOFLU_CORPORA"), "set PHONOFLU_CORPORA to the folder of corpora"))


@pytest.fixture(scope="session")
def manifests(corpora):
    return Path(__file__).parents[1] / "corpora_manifests"


@pytest.fixture(scope="session")
def praat():
    return need(shutil.which("praat"), "needs Praat on the PATH")


@pytest.fixture(scope="session")
def chromium():
    return need(shutil.which("chromium") or shutil.which("chromium-browser"), "needs Chromium on the PATH")


@pytest.fixture(scope="session")
def real_reference():
    return Path(
        need(os.environ.get("PHONOFLU_REFERENCE"), "set PHONOFLU_REFERENCE to the scripts' output on real speech")
    )


@pytest.fixture(scope="session")
def encoder():
    """The default filled-pause method needs the encoder, which is downloaded once."""
    from phonoflu.acoustics.encoder_cache import prepare_encoder

    try:
        prepare_encoder()
    except phonoflu.UnavailableError as error:
        need(False, str(error))


@pytest.fixture(scope="session")
def command():
    """Run `phonoflu` in a process of its own, and check its exit status."""

    def run(*arguments, status=0, **options):
        call = [sys.executable, "-m", "phonoflu", *map(str, arguments)]
        done = subprocess.run(call, capture_output=True, encoding="utf-8", timeout=900, **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def run_praat(praat, tmp_path):
    """Run a script in real Praat, and return what it printed."""

    def run(script):
        path = tmp_path / "script.praat"
        path.write_text(script, encoding="utf-8")
        done = subprocess.run([praat, "--no-pref-files", "--no-plugins", "--run", path], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
