"""Nothing but the first download uses the network, and no library leaves a trace in the user's home."""

import os
import shutil
import subprocess
import sys

import pytest

from phonoflu.networks.encoder import WHISPER_TINY
from tests.conftest import need

INHERITED = ("PATH", "PYTHONPATH", "SYSTEMROOT", "TEMP", "TMPDIR", "LD_LIBRARY_PATH")
IN_PYTHON = "import sys, phonoflu; phonoflu.analyze(sys.argv[1], jobs=0)"


@pytest.mark.parametrize("way", ["command", "python"])
def test_a_run_opens_no_socket_and_leaves_only_our_cache(way, encoder, data, tmp_path):
    strace = need(shutil.which("strace"), "needs strace, which sees the sockets of compiled libraries too")
    home, calls, audio = tmp_path / "home", tmp_path / "calls", data / "audio" / "clean.wav"
    home.mkdir()
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    environment |= {"HOME": str(home), "PHONOFLU_ENCODER": str(WHISPER_TINY.checkpoint.download())}
    arguments = {
        "command": ["-m", "phonoflu", "analyze", audio, "-o", tmp_path / "out", "--jobs", "1", "--model", "english-l2"],
        "python": ["-c", IN_PYTHON, audio],
    }
    traced = [strace, "-f", "--seccomp-bpf", "-e", "trace=socket,execve", "-o", calls, sys.executable]
    subprocess.run([*traced, *arguments[way]], env=environment, check=True, capture_output=True, timeout=900)

    assert "execve(" in calls.read_text()
    assert [line for line in calls.read_text().splitlines() if "socket(" in line] == []
    left = [path.relative_to(home) for path in home.rglob("*") if path.is_file()]
    assert {path.parts[:2] for path in left} == {(".cache", "phonoflu")}


def test_any_process_that_imports_phonoflu_turns_telemetry_off():
    """So do workers, a cluster's workers, the plug-in's process and the recipes, whatever their environment says."""
    script = "import phonoflu.networks.runtime, os, huggingface_hub.constants as hub"
    script += "; print(hub.HF_HUB_DISABLE_TELEMETRY, os.environ['ORT_DISABLE_TELEMETRY'])"
    environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "0", "ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split() == ["True", "1"]
