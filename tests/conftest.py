import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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
