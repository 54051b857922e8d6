import wave

import numpy as np
import pytest

import phonoflu
from phonoflu.acoustics import fbds_kernel
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.fbds import fbds
from phonoflu.study import workers
from phonoflu.support import blocks, cores


@pytest.fixture(scope="module")
def interview(data, tmp_path_factory):
    """Two voices in stereo, for longer than a block of each analysis."""
    voices = [Audio.from_file(data / f"reference/{name}_16k.flac").samples for name in ("female", "male")]
    turns = [np.outer(voice, gains) for voice, gains in zip(voices, ([1, 0.6], [0.6, 1]), strict=True)]
    path = tmp_path_factory.mktemp("long") / "interview.wav"
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        file.writeframes((np.resize(np.vstack(turns), (130 * RATE, 2)) * 20_000).astype(np.int16).tobytes())
    return path


def results(recording, out, **options):
    phonoflu.analyze(recording, out, **options)
    return [(out / name).read_bytes() for name in ("interview.TextGrid", "measures.csv", "measures.voices.csv")]


def test_neither_cores_nor_arrays_on_disk_change_a_result(interview, encoder, tmp_path, monkeypatch):
    alone, lent = results(interview, tmp_path / "alone", jobs=0), []
    assert b"S2" in alone[0]
    monkeypatch.setattr(workers, "LONG", 100)
    assert results(interview, tmp_path / "worker", jobs=2) == alone

    start_workers = cores.start_workers
    monkeypatch.setattr(cores, "start_workers", lambda count: lent.append(count) or start_workers(count))
    monkeypatch.setattr("phonoflu.api.analysis.cpu_cores", lambda: 3)
    monkeypatch.setattr(blocks, "IN_MEMORY", 20_000)
    assert results(interview, tmp_path / "here") == alone
    assert lent == [3]


def test_fbds_goes_on_where_it_stopped(interview, monkeypatch):
    samples = Audio.from_file(interview).samples[: 20 * RATE]
    whole = fbds(samples, RATE)
    monkeypatch.setattr(fbds_kernel, "AT_A_TIME", RATE)
    monkeypatch.setattr(fbds_kernel, "mark_boundaries", fbds_kernel.mark_boundaries.py_func)
    assert len(whole) > 100
    assert np.array_equal(fbds(samples, RATE), whole)
