"""Counts of the files that a command opens: with many recordings, each repeat is felt."""

import gc
import os
from collections import Counter
from pathlib import Path

import pytest

import phonoflu
from phonoflu.study.folder import OutputFolder
from phonoflu.support.collecting import without_collecting


@pytest.fixture
def opened(monkeypatch):
    counts, real = Counter(), Path.open

    def counting(path, *arguments, **options):
        counts[path] += 1
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", counting)
    return counts


@pytest.fixture
def hashed(monkeypatch):
    paths, real = [], phonoflu.study.job.file_digest
    monkeypatch.setattr(phonoflu.study.job, "file_digest", lambda path: paths.append(path) or real(path))
    return paths


@pytest.mark.parametrize(
    "command",
    [("analyze", "-o"), ("report",), ("agree", "--reference", "phrases", "--tier", "syllables")],
    ids=lambda command: command[0],
)
def test_a_command_reads_a_record_once(study, main_here, opened, command):
    study.run()
    opened.clear()
    assert main_here(*command, study.out)[0] == 0
    assert [count for path, count in opened.items() if path.parent.name == "records"] == [1]


def test_finding_a_folder_reads_its_run_once(study, opened):
    study.run()
    opened.clear()
    assert OutputFolder.find(study.out).preset
    assert list(opened.values()) == [1]


@pytest.mark.parametrize("is_touched", [False, True])
def test_copying_the_audio_hashes_it_only_if_its_dates_changed_and_then_once(study, hashed, is_touched):
    study.run()
    hashed.clear()
    if is_touched:
        os.utime(OutputFolder(study.out).result("a").audio, (0, 0))
    phonoflu.update_report(study.out, copy_audio=True)
    assert len(list(study.out.glob("report_audio/*.flac"))) == 1
    assert len(hashed) == is_touched


@pytest.mark.parametrize("was_on", [False, True])
def test_the_garbage_collector_is_left_as_it_was_even_after_an_error(was_on):
    (gc.enable if was_on else gc.disable)()
    try:
        with pytest.raises(ZeroDivisionError), without_collecting():
            1 / gc.isenabled()
        assert gc.isenabled() == was_on
    finally:
        gc.enable()


def test_the_report_reads_a_textgrid_only_after_an_edit_and_flags_that_until_the_analysis(study, opened):
    def is_flagged():
        return "Its tiers have been edited" in phonoflu.update_report(study.out).read_text(encoding="utf-8")

    study.run()
    for step in (1, 2):  # the second changes no measure, and the analysis leaves the file as it is
        first, *others = study.tiers()["nuclei"].items
        study.edit("nuclei", items=[first._replace(label=str(-step)), *others])
        assert is_flagged()
        assert is_flagged()
        study.run()
        assert not is_flagged()
    opened.clear()
    assert not is_flagged()
    assert study.textgrid not in opened
