"""The shipped scorer measures speech, not the file."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import phonoflu
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.corpus.tables import read_table
from phonoflu.evaluation.metrics import pearson
from phonoflu.evaluation.splits import group_means
from phonoflu.networks.model_file import load_model, save_model
from phonoflu.ratings.scorer.addon import SCORES, ScorerAddon
from phonoflu.ratings.scorer.features import ENCODER
from phonoflu.ratings.scorer.steps import speech_steps
from phonoflu.support.errors import UsageError
from recipes.degrade import through_codec
from recipes.scorer.corpus import column, sentences_of
from recipes.scorer.views import random_view

pytestmark = pytest.mark.usefixtures("encoder")
DEMO = Path(phonoflu.__file__).parent / "demo_data"


def scores(samples, tiers=None):
    values = ScorerAddon("english-l2")(Audio.from_samples(samples), tiers or {}, {}).values
    return np.array([values[name] for name in SCORES])


def study(name):
    return Audio.from_file(DEMO / "study" / f"{name}.opus").samples


@pytest.mark.parametrize(
    "change",
    [
        lambda samples: np.pad(samples, 5 * RATE),
        lambda samples: np.concatenate([*[samples[: RATE // 3]] * 9, samples, *[samples[: RATE // 3]] * 9]),
        lambda samples: samples / 50,
        lambda samples: through_codec(samples, "libmp3lame", 48_000),
        lambda samples: np.tile(samples, 4),
    ],
    ids=["digital silence", "room noise", "gain", "mp3", "repeated"],
)
def test_the_file_hardly_moves_the_scores(change):
    moves = [scores(change(study(name))) - scores(study(name)) for name in ("s1_city", "s2_weekend", "s6_language")]
    assert np.abs(moves).mean(axis=0).max() < 0.3


def test_fluency_follows_how_hesitantly_the_demo_study_was_made():
    rows = read_table(DEMO / "study" / "ratings.csv").rows
    names = [row["id"] for row in rows]
    rated = group_means([float(row["fluency"]) for row in rows], names)
    assert pearson([scores(study(name))[0] for name in sorted(set(names))], rated) > 0.6


def test_a_sample_of_the_test_split_agrees_with_the_experts(manifests):
    sentences = sentences_of(manifests / "speechocean762.toml", "test")[::20]
    said = np.array([scores(Audio.from_file(sentence.audio).samples) for sentence in sentences])
    assert pearson(said[:, 0], column(sentences, "fluency")) > 0.7
    assert pearson(said[:, 1], column(sentences, "accuracy")) > 0.6


def test_only_the_phrases_and_the_edges_of_long_pauses_are_heard():
    audio = Audio.from_file(DEMO / "demo.flac")
    times = np.concatenate([times for times, _ in speech_steps(audio, [Interval(2, 3), Interval(10, 12)])])
    gap = np.diff(times).argmax()
    assert [times[0], times[gap], times[gap + 1], times[-1]] == pytest.approx([1.9, 3.5, 9.5, 12.1], abs=0.09)


def test_too_little_speech_gets_a_note_and_no_score():
    audio, phrases = Audio.from_file(DEMO / "demo.flac"), IntervalTier("phrases", [Interval(1, 1.3, "1")])
    result = ScorerAddon("english-l2")(audio, {"phrases": phrases}, {})
    assert not result.values
    assert "too little" in result.note


def test_features_of_silence_are_missing_and_as_many_as_those_of_speech():
    speech, silence = (ENCODER.extract(Audio.from_samples(x), {}, {}) for x in (study("s1_city"), np.zeros(RATE)))
    assert np.isfinite(speech).all()
    assert np.isnan(silence).sum() == len(speech)


def test_a_view_has_each_sentence_once_and_about_as_long_as_it_is():
    sentences, seconds = {}, {}
    for number, path in zip((7, 3, 5), sorted(DEMO.glob("study/s1*.opus")), strict=True):
        speech = read_textgrid(path.with_suffix(".TextGrid")).find("speech_reference").labelled
        sentences[number], seconds[number] = Audio.from_file(path), speech[-1].end - speech[0].start
    owners = np.concatenate([row.sentences for row in random_view(sentences, np.random.default_rng(0))])
    assert {number: 0.08 * (owners == number).sum() for number in seconds} == pytest.approx(seconds, abs=1.5)


def test_a_scorer_for_another_encoder_is_refused(tmp_path):
    model = load_model("english-l2")
    save_model(replace(model, about={"version": "0"}), tmp_path / "old.model")
    with pytest.raises(UsageError, match="another version"):
        ScorerAddon(tmp_path / "old.model").check({})


def test_analyze_adds_scores_inside_their_intervals_without_torch_or_sklearn(tmp_path):
    script = (
        "import sys, phonoflu; phonoflu.analyze(sys.argv[1], sys.argv[2], models=['english-l2'], jobs=1);"
        "assert not {'torch', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, DEMO / "demo.flac", tmp_path], check=True)
    (row,) = read_table(tmp_path / "measures.csv").rows
    for name in SCORES:
        assert 0 <= float(row[f"{name}_low"]) < float(row[name]) < float(row[f"{name}_high"]) <= 10
