import csv
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter

from phonoflu.acoustics import fbds_kernel
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.fbds import fbds
from phonoflu.agreement.matching import match_points
from phonoflu.support.errors import InputError, UsageError


@pytest.fixture(scope="module")
def speech(data):
    return Audio.from_file(data / "audio/clean.wav").samples


def noise(seconds, seed=0):
    return np.random.default_rng(seed).standard_normal(int(seconds * RATE))


def share_kept(reference, found, tolerance):
    return len(match_points(reference, found, tolerance)) / len(reference)


@pytest.mark.parametrize("kind", ["synthesised", "real"])
def test_the_boundaries_are_those_of_the_c_program(data, request, kind):
    folder = data / "reference" if kind == "synthesised" else request.getfixturevalue("real_reference")
    with Path(folder, "fbds.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["variant"] == "no_high_band"]
    hits = count = 0
    for name in {row["id"] for row in rows}:
        found = fbds(Audio.from_file(Path(folder, f"{name}.flac")).samples, RATE)
        hits += len(match_points([int(row["sample"]) / RATE for row in rows if row["id"] == name], found, 0.001))
        count += len(found)
    assert hits / len(rows) >= 0.95
    assert count == pytest.approx(len(rows), rel=0.03)


def first_change(x, order, window, drift, threshold):
    """One scan straight from the equations, sample by sample, with SciPy's solver for the short-term model."""
    f = b = x
    for _ in range(order):
        terms = np.arange(1, len(f))
        reflection = 2 * (np.cumsum(f[1:] * b[:-1]) / terms) / (np.cumsum(f**2 + b**2)[1:] / (terms + 1))
        f, b = f[1:] - reflection * b[:-1], b[:-1] - reflection * f[1:]
    total, highest, change = 0, 0, window
    for k in range(window, len(x) + 1):
        e0, v0, recent = f[k - order - 1], np.mean(f[: k - order] ** 2), x[k - window : k]
        r = np.correlate(recent, recent, "full")[window - 1 : window + order]
        weights = solve_toeplitz(r[:-1], r[1:])
        e1, v1 = recent[-1] - weights @ recent[-2 : -2 - order : -1], (r[0] - weights @ r[1:]) / (window - 1)
        total += 0.5 * ((2 * e0 * e1 - e0**2 - v0) / v1 - e0**2 / v0 + 1) + drift
        if total >= highest:
            highest, change = total, k
        if highest - total >= threshold:
            return change, k
    return 0, len(x)


@pytest.mark.parametrize(("order", "window"), [(1, 160), (2, 50), (5, 160), (16, 320)])
@pytest.mark.parametrize("step", [1, -1])
def test_a_scan_follows_the_equations_at_any_order(speech, order, window, step):
    frozen = speech.view()
    frozen.flags.writeable = False
    for origin in range(40_000, 56_000, 4000):
        expected = first_change(speech[origin + step :: step][:2000].astype(float), order, window, 0.3, 50)
        assert fbds_kernel._scan((frozen, 0.0, 1e-20), (order, 0.3, 50.0), origin, step, 2000, window) == expected


@pytest.mark.parametrize("seed", range(5))
def test_changes_of_spectrum_alone_are_found(seed):
    poles = [[1, -1.6, 0.9], [1, 0.5, 0.8], [1, -0.9], [1, 1.2, 0.7]]
    parts = [lfilter([1], pole, noise(0.5, [seed, at])) for at, pole in enumerate(poles)]
    found = fbds(np.concatenate([part / part.std() for part in parts]), RATE)
    assert found == pytest.approx([0.5, 1.0, 1.5], abs=0.01)


def test_changes_of_level_alone_are_found():
    assert fbds(noise(3) * np.repeat([1, 4, 1], RATE), RATE) == pytest.approx([1, 2], abs=0.01)


@pytest.mark.parametrize("rate", [16_000, 44_100])
@pytest.mark.parametrize(
    "samples",
    [noise(5), np.sin(0.17 * np.arange(80_000)), np.zeros(80_000), np.full(80_000, 0.3), np.zeros(0), noise(0.01)],
    ids=["noise", "tone", "zeros", "constant", "empty", "short"],
)
def test_steady_sounds_have_no_boundary(samples, rate):
    assert len(fbds(samples, rate)) == 0


@settings(max_examples=15)
@given(gain=st.floats(-6, 6).map(lambda power: 10**power), offset=st.floats(-2, 2))
def test_gain_and_offset_make_no_difference(speech, gain, offset):
    assert fbds((speech.astype(float) + offset) * gain, RATE) == pytest.approx(fbds(speech, RATE), abs=0.001)


def test_integers_lists_and_channels_are_taken(speech):
    whole = np.round(speech * 32768).astype(np.int16)
    expected = fbds(whole, RATE)
    assert len(expected) > 100
    for samples in whole.tolist(), whole / 32768, np.stack([whole, whole]), np.stack([whole, -whole], axis=1):
        assert fbds(samples, RATE) == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("rate", [22_050, 48_000])
def test_the_sample_rate_makes_no_difference(speech, rate):
    # Resampling cuts the last few hundred hertz below 8 kHz, so both sides start without them.
    narrow = soxr.resample(soxr.resample(speech, RATE, 15_000), 15_000, RATE)
    expected, found = fbds(narrow, RATE), fbds(soxr.resample(narrow, RATE, rate) + 0.1, rate)
    assert share_kept(expected, found, 0.001) >= 0.97
    assert len(found) == pytest.approx(len(expected), rel=0.02)


@pytest.mark.parametrize("setting", [{"drift": 0.8}, {"threshold": 400}, {"window": 0.04}])
def test_stricter_settings_give_fewer_boundaries(speech, setting):
    assert 20 < len(fbds(speech, RATE, **setting)) < 0.9 * len(fbds(speech, RATE))


@pytest.mark.parametrize("setting", [{"order": 0}, {"order": 2.5}, {"window": 10}, {"drift": 0}, {"threshold": np.nan}])
def test_senseless_settings_are_refused(setting):
    with pytest.raises(UsageError):
        fbds(noise(1), RATE, **setting)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_samples_that_are_no_numbers_are_refused(value):
    with pytest.raises(InputError, match="NaN or infinity"):
        fbds(np.append(noise(1), value), RATE)


def test_reading_stays_linear_when_the_backward_pass_keeps_returning(monkeypatch):
    read = 0

    def scan(signal, test, origin, step, length, window):
        """The worst case: no forward alarm, and a backward one just after the segment's start."""
        nonlocal read
        read += length
        return (0 if step > 0 or length < 1000 else length - 500), length

    monkeypatch.setattr(fbds_kernel, "_scan", scan)
    size = 60 * RATE
    fbds_kernel.mark_boundaries.py_func((np.empty(size), 0, 0), (), 160, 320, np.empty(size // 160), np.zeros(3, int))
    assert 2 * size < read <= (fbds_kernel.MAX_REREADING + 3) * size


def test_the_samples_are_not_copied(speech):
    minutes = np.tile(speech, 16)
    fbds(speech, RATE)
    tracemalloc.start()
    fbds(minutes, RATE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < minutes.nbytes / 10


def test_numba_is_loaded_only_when_it_is_needed():
    code = "import sys, phonoflu.stages.segments, phonoflu.stages.pseudo_syllables; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_most_phone_boundaries_are_found(manifests):
    from benchmarks.fbds import against_phones

    counts = against_phones()
    assert counts.recall >= 0.75
    assert counts.recall / counts.precision <= 2.3
