"""Workers that die or hang, runs that are stopped, and disks that refuse."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

import phonoflu
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Interval
from phonoflu.api.planning import make_plan
from phonoflu.cli.main import main
from phonoflu.study import workers
from phonoflu.study.options import Options
from phonoflu.study.roster import take_roster
from phonoflu.study.runner import Execution, run_study
from phonoflu.support import cores
from tests.conftest import wait_for
from tests.study.saboteur import Saboteur

EXACT = ("--preset", "dejong2021")


@pytest.fixture
def batch(study, data):
    for number in range(29):
        shutil.copyfile(data / "audio/clean.wav", study.inputs / f"b{number:02}.wav")
    return study


def start(*arguments):
    call = [sys.executable, "-m", "phonoflu", *map(str, arguments)]
    # A shell has its background jobs ignore Ctrl-C, and the command would inherit that from the tests.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return psutil.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True)
    finally:
        signal.signal(signal.SIGINT, inherited)


def tables_and_grids(out):
    return {path.name: path.read_bytes() for path in out.iterdir() if path.suffix in (".csv", ".TextGrid")}


@pytest.fixture
def scheduler():
    distributed = pytest.importorskip("distributed", reason="needs the extra 'cluster'")
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, dashboard_address="127.0.0.1:0") as cluster:
        yield cluster.scheduler_address


@pytest.mark.parametrize(
    ("fault", "message", "on_dask"),
    [("die", "crashed", False), ("hang", "hung", False), ("fatal", "PraatFatal", False), ("hang", "hung", True)],
)
def test_a_lost_worker_costs_one_row(study, data, fault, message, on_dask, request):
    for name in ("truncated.wav", "quiet.flac", "float32.wav"):
        shutil.copy(data / "audio" / name, study.inputs)
    plan = make_plan("dejong2021", {})
    plan.addons["nuclei"] = Saboteur(fault)  # listed under the name of a shipped model, whose file is hashed
    scheduler = request.getfixturevalue("scheduler") if on_dask else None
    execution = Execution(jobs=2, scheduler=scheduler, timeout=20 if fault == "hang" else None)
    roster = take_roster(study.out, [], [str(study.inputs)], [], [])
    rows = run_study(roster, Options(), plan, study.out, None, execution).tables["measures.csv"].rows
    assert [row["status"] for row in rows] == ["ok", "ok", "ok", "failed"]
    assert message in rows[-1]["message"]


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["Ctrl-C", "kill -9"])
def test_a_stopped_run_resumes(batch, command, stop):
    run = start("analyze", batch.inputs, "-o", batch.out, *EXACT, "--jobs", 2)
    wait_for(lambda: len(list(batch.out.glob("*.TextGrid"))) >= 3)
    children = run.children(recursive=True)
    os.killpg(run.pid, signal.SIGINT) if stop == "Ctrl-C" else run.kill()
    assert "Traceback" not in run.communicate(timeout=60)[0]
    wait_for(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
    finished = {path: path.stat().st_mtime_ns for path in batch.out.glob("*.TextGrid")}
    assert 3 <= len(finished) < 30
    assert "30 ok" in command("analyze", batch.inputs, "-o", batch.out, *EXACT).stdout
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert len({read_textgrid(path) for path in batch.out.glob("*.TextGrid")}) == 1
    assert not list(batch.out.rglob("*.phonoflu-draft"))


def test_two_runs_at_once_take_turns(batch):
    batch.run(stages=["phrases"])
    edited = batch.edit("phrases", items=[Interval(0.4, 7, "mine")])
    runs = [
        start("analyze", batch.inputs, "-o", batch.out, *EXACT, "--language", language) for language in ("en", "nl")
    ]
    said = "".join(run.communicate(timeout=300)[0] for run in runs)
    assert ([run.returncode for run in runs], said.count("Waiting for another")) == ([0, 0], 1)
    assert batch.tiers()["phrases"] == edited
    assert list(pd.read_csv(batch.out / "measures.csv").corrected_tiers.dropna()) == ["phrases"]


@pytest.mark.parametrize(
    ("code", "method", "refused", "advice"),
    [
        (errno.ENOSPC, "write_bytes", "", "Make room"),
        (errno.EROFS, "write_bytes", "", "may write to"),
        (errno.EACCES, "replace", "measures.csv", "Close the file"),  # as Windows does while a spreadsheet has it open
    ],
)
def test_a_disk_that_refuses_gives_one_line_and_loses_nothing(
    study, monkeypatch, capsys, code, method, refused, advice
):
    study.run()
    edited, table = study.edit("filled_pauses", items=[]), (study.out / "measures.csv").read_bytes()
    original = getattr(Path, method)

    def refuse(path, argument):
        if method == "write_bytes":
            original(path, argument[:10])
        elif argument.name != refused:
            return original(path, argument)
        raise OSError(code, os.strerror(code))

    with monkeypatch.context() as patch:
        patch.setattr(Path, method, refuse)
        patch.setattr(cores, "cpu_cores", lambda: 0)  # a worker would not share the fault
        patch.setattr(sys, "argv", ["phonoflu", "analyze", str(study.inputs), "-o", str(study.out), *EXACT])
        with pytest.raises(SystemExit, match="1"):
            main()
    (line,) = capsys.readouterr().err.splitlines()
    assert advice in line
    assert (study.tiers()["filled_pauses"], (study.out / "measures.csv").read_bytes()) == (edited, table)
    assert not list(study.out.rglob("*.phonoflu-draft"))
    assert study.run()["corrected_tiers"] == "filled_pauses"


def test_without_the_encoder_the_other_stages_finish(study, command, tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    environment = {**os.environ, "PHONOFLU_CACHE": str(tmp_path), "PHONOFLU_ENCODER": str(tmp_path)}
    (line,) = command("analyze", study.inputs, "-o", study.out, status=1, env=environment).stderr.splitlines()
    assert "--preset dejong2021" in line
    assert "folder" in line
    row = pd.read_csv(study.out / "measures.csv").iloc[0]
    assert (row.status, row.n_silent_pauses >= 3, pd.isna(row.n_filled_pauses), pd.isna(row.pruned_speech_rate)) == (
        "partial",
        True,
        True,
        True,
    )
    assert list(study.tiers()) == ["turns", "phrases", "nuclei", "syllables", "segments", "pseudo_syllables"]


@pytest.mark.parametrize(("available", "expected"), [(100e9, 2), (0.5e9, 1)])
def test_workers_respect_the_memory_available(study, data, monkeypatch, available, expected):
    shutil.copy(data / "audio/quiet.flac", study.inputs)
    memory, started = psutil.virtual_memory()._replace(available=available), []
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    wait = workers.wait
    monkeypatch.setattr(workers, "wait", lambda running, *rest: (started.append(len(running)), wait(running, *rest)))
    study.run(jobs=2)
    assert max(started) == expected


def test_a_cluster_gives_the_local_result_although_a_worker_is_killed(batch, command, tmp_path):
    pytest.importorskip("distributed", reason="needs the extra 'cluster'")
    dask, contact = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    options = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        contact,
    ]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    cluster = [subprocess.Popen([*dask, "scheduler", "--port", "0", *options], **quiet)]
    cluster += [
        subprocess.Popen([*dask, "worker", "--nthreads", "1", "--no-nanny", *options], **quiet) for _ in range(2)
    ]
    try:
        wait_for(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        run = start(
            "analyze", batch.inputs, "-o", batch.out, *EXACT, "--scheduler", json.loads(contact.read_text())["address"]
        )
        wait_for(lambda: len(list(batch.out.glob("*.TextGrid"))) >= 3)
        cluster[1].kill()
        assert "30 ok" in run.communicate(timeout=300)[0]
    finally:
        for process in cluster:
            process.kill()
            process.wait()
    command("analyze", batch.inputs, "-o", tmp_path / "local", *EXACT)
    assert tables_and_grids(batch.out) == tables_and_grids(tmp_path / "local")


def test_words_are_recognised_on_a_cluster(study, scheduler, encoder, recogniser):
    row = study.run(scheduler=scheduler, words=True, settings={"words.model": "tiny"})
    assert (row["status"], row["words_source"], row["n_spoken_words"]) == ("ok", "recognised", 15)


def test_a_folder_from_a_newer_phonoflu_is_refused_and_damaged_records_are_rebuilt(study):
    first = study.run()
    for path in (study.out / ".phonoflu").rglob("*.json"):
        path.write_bytes(path.read_bytes()[:50])
    assert study.run() == first
    (study.out / ".phonoflu/run.json").write_text('{"format": 99}')
    with pytest.raises(phonoflu.UsageError, match="newer phonoflu"):
        study.run()
