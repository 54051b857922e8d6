"""The exact preset against the published scripts' own output."""

import numpy as np
import pandas as pd
import parselmouth
import pytest

import phonoflu
from phonoflu.acoustics.audio import Audio
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Interval
from phonoflu.pipeline.graph import analyze_audio
from phonoflu.pipeline.presets import PRESETS
from phonoflu.pipeline.settings import resolve
from phonoflu.stages.syllable_features import chain_syllables, syllable_features

VARIANTS = {
    "english": {},
    "dutch": {"language": "nl"},
    "tuned": {
        "intensity.preprocess": "bandpass",
        "intensity.threshold_db": -20,
        "nuclei.min_dip_db": 4,
        "phrases.min_pause": 0.25,
        "filled_pauses.cut_multiplier": 1.2,
    },
}
SUMMARY = {
    "nsyll": ("n_syllables", 0),
    "npause": ("n_silent_pauses", 0),
    "dur(s)": ("total_time_s", 2),
    "phonationtime(s)": ("phonation_time_s", 2),
    "speechrate(nsyll/dur)": ("speech_rate", 2),
    "articulation_rate(nsyll/phonationtime)": ("articulation_rate", 2),
    "ASD(speakingtime/nsyll)": ("mean_syllable_duration_s", 3),
    "nrFP": ("n_filled_pauses", 0),
    "tFP(s)": ("filled_pause_time_s", 3),
}


def assert_same_items(ours, theirs):
    assert [item.label for item in ours] == [item.label for item in theirs]
    np.testing.assert_allclose([item[:-1] for item in ours], [item[:-1] for item in theirs], rtol=0, atol=1e-6)


def compare_with_the_scripts(folder, variant):
    expected = folder / "dejong2021" / variant
    summary = pd.read_csv(expected / "summary.csv", skipinitialspace=True, index_col="name")
    assert len(summary) >= 3
    for name, row in summary.iterrows():
        audio = Audio.from_file(folder / f"{name}.flac", as_recorded=True)
        tiers, measures = analyze_audio(audio, resolve("dejong2021", VARIANTS[variant]), PRESETS["dejong2021"].stages)

        nuclei, phrases, syllables = read_textgrid(expected / f"{name}.auto.TextGrid").tiers
        assert_same_items(tiers["nuclei"].items, nuclei.items)
        assert_same_items(tiers["phrases"].items, phrases.items)
        assert_same_items(
            [s._replace(label="") for s in tiers["syllables"].items], [s._replace(label="") for s in syllables.items]
        )
        assert_same_items(tiers["filled_pauses"].labelled, syllables.labelled)

        table = pd.read_csv(expected / f"{name}.auto.Table", sep="\t", na_values="--undefined--")
        features = syllable_features(audio, tiers["phrases"], tiers["nuclei"], tiers["syllables"])
        features["score"] = [candidate.score for candidate in tiers["filled_pauses"].candidates]
        assert ["type", *features] == list(table.columns)
        np.testing.assert_allclose(pd.DataFrame(features), table.drop(columns="type"), rtol=0, atol=1e-6)

        for heading, (measure, decimals) in SUMMARY.items():
            assert float(f"{measures[measure]:.{decimals}f}") == row[heading], (name, heading)


@pytest.mark.parametrize("variant", VARIANTS)
def test_synthetic_speech_gives_the_scripts_output(data, variant):
    compare_with_the_scripts(data / "reference", variant)


@pytest.mark.parametrize("variant", VARIANTS)
def test_real_speech_gives_the_scripts_output(real_reference, variant):
    compare_with_the_scripts(real_reference, variant)


def vowel(seconds, rate=16_000):
    time = np.arange(round(seconds * rate)) / rate
    return np.hanning(len(time)) * sum(np.sin(2 * np.pi * 125 * k * time) / k for k in range(1, 25)) / 5


@pytest.mark.parametrize("preset", PRESETS)
def test_what_crashed_the_scripts_gives_a_row(data, preset, encoder):
    speech = parselmouth.Sound(str(data / "audio/clean.wav")).values[0]
    gap, noise = np.zeros(8000), np.random.default_rng(0).normal(0, 0.02, 32_000)
    sounds = [
        *(np.zeros(32_000), np.full(32_000, 0.5), noise, np.sin(np.arange(32_000) * 0.1), speech[:1]),
        *(speech[7000 : 7000 + length] for length in (800, 2047, 2048, 2100, 4000, 8000)),
        np.concatenate([gap, vowel(0.14), gap]),
        np.concatenate([gap, vowel(0.3), gap[:7872], vowel(0.3), gap]),
        np.array([speech, -speech]),
    ]
    for sound in sounds:
        (row,) = phonoflu.analyze(sound, sample_rate=16_000, preset=preset).rows
        assert row["status"] in ("ok", "no_speech", "too_short"), row["message"]


def test_more_syllables_than_praat_has_room_for_objects():
    sound = parselmouth.Sound(np.ones(4000 * 400), 4000)
    chain = chain_syllables(sound, [Interval(at * 0.03, at * 0.03 + 0.02) for at in range(11_000)])
    assert chain.duration == pytest.approx(11_000 * 0.01, rel=0.01)


def test_noise_reduction_is_repeatable_and_brings_back_pauses(data):
    speech = parselmouth.Sound(str(data / "audio/clean.wav")).values[0]
    noisy = speech + np.random.default_rng(1).normal(0, 0.012, len(speech))

    def row(preprocess):
        settings = {"intensity.preprocess": preprocess}
        return phonoflu.analyze(
            noisy, sample_rate=16_000, preset="dejong2021", settings=settings, stages=["nuclei"]
        ).rows[0]

    assert row("none")["n_silent_pauses"] == 0
    assert row("denoise")["n_silent_pauses"] == 3
    assert len({(again["phonation_time_s"], again["n_syllables"]) for again in map(row, ["denoise"] * 5)}) == 1
