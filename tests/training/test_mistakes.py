"""`train mistakes`, on made-up words: a hiss and a vowel, with or without another vowel in front."""

import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from scipy import signal

import phonoflu
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier
from phonoflu.corpus.recordings import find_recordings
from phonoflu.corpus.tables import write_table
from phonoflu.support.errors import UsageError
from phonoflu.training.mistakes.addon import MistakesAddon
from phonoflu.training.mistakes.features import cut_word, word_features
from phonoflu.training.mistakes.train import train_mistakes
from phonoflu.training.mistakes.words import Labels, collect_words


def vowel(seconds, pitch, formants):
    sound = signal.sawtooth(2 * np.pi * pitch * np.arange(int(seconds * RATE)) / RATE)
    sound = sum(signal.lfilter(*signal.iirpeak(formant, 6, RATE), sound) for formant in formants)
    return 0.1 * sound / sound.std() * signal.windows.tukey(len(sound), 0.3)


def word(mistaken, pitch, rng, formants=(700, 1200)):
    hiss = 0.02 * np.diff(rng.standard_normal(int(rng.uniform(0.09, 0.13) * RATE)))
    before = [vowel(rng.uniform(0.08, 0.12), pitch, (500, 1800))] if mistaken else []
    return np.concatenate([*before, hiss, vowel(rng.uniform(0.22, 0.3), pitch, formants)])


def word_list(path, words, judges, rng):
    """A recording of the words with pauses between them, and a tier of labels for each judge."""
    parts, spans = [np.zeros(RATE // 2)], []
    for each in words:
        start = sum(map(len, parts)) / RATE
        spans.append((start, start + len(each) / RATE))
        parts += [each, np.zeros(RATE // 2)]
    samples = np.concatenate(parts)
    soundfile.write(path, samples + 1e-4 * rng.standard_normal(len(samples)), RATE)
    tiers = [
        IntervalTier(name, [Interval(a - 0.02 * at, b, label) for (a, b), label in zip(spans, labels, strict=True)])
        for at, (name, labels) in enumerate(judges.items())
    ]
    if tiers:
        write_textgrid(Grid(0, len(samples) / RATE, tiers), path.with_suffix(".TextGrid"))
    return spans


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("lists"), np.random.default_rng(0)
    for pitch in range(100, 220, 20):
        words = [word(label == "e", pitch, rng) for label in "esesesse"]
        word_list(folder / f"{pitch}.wav", words, {"j1": "esesesse", "j2": "ESESESSE"}, rng)
    return folder


@pytest.fixture(scope="module")
def trained(lists, tmp_path_factory):
    model = tmp_path_factory.mktemp("model") / "espace.model"
    return model, train_mistakes([lists], model, ["j1", "j2"])


def test_the_mistake_is_learnt_and_recordings_are_the_groups_without_speakers(trained):
    summary = trained[1]
    assert (summary["words"], summary["labels"]) == (48, {"e": 24, "s": 24})
    assert (summary["group"], summary["groups"]) == ("recording", 6)
    assert summary["accuracy"] > 0.95


@pytest.mark.parametrize("tiers", [{}, {"words": "abcd"}], ids=["phrases", "words tier"])
def test_analyze_marks_the_words_of_a_new_voice(trained, tmp_path, tiers, encoder):
    rng = np.random.default_rng(1)
    spans = word_list(tmp_path / "new.wav", [word(each, 150, rng) for each in (0, 1, 1, 0)], tiers, rng)
    row = phonoflu.analyze(tmp_path / "new.wav", tmp_path / "out", models=[trained[0]], jobs=1).measures.iloc[0]
    marked = read_textgrid(tmp_path / "out" / "new.TextGrid").find("mistakes").labelled
    np.testing.assert_allclose([each[:2] for each in marked], spans[1:3], atol=0.06)
    assert (row["n_mistakes"], row["n_words_checked_for_mistakes"]) == (2, 4)


def test_running_speech_is_not_taken_for_words(trained):
    rng = np.random.default_rng(2)
    samples = np.pad(np.concatenate([word(True, 150, rng) for _ in range(5)]), RATE)
    result = MistakesAddon(trained[0])(Audio.from_samples(samples), {}, {})
    assert not result.tier.items
    assert np.isnan(result.values["n_mistakes"])
    assert "tier named 'words'" in result.note


def test_only_unanimous_words_of_good_quality_are_kept(tmp_path):
    rng = np.random.default_rng(3)
    judges = {"a": ["e", "e", "r", "n", "", "s", "s"], "b": ["e", "s", "e", "n", "s", "n", "s"]}
    word_list(tmp_path / "x.wav", [word(False, 120, rng) for _ in range(6)] + [np.ones(300) / 9], judges, rng)
    (tmp_path / "broken.wav").write_text("not audio")
    found = collect_words(find_recordings([tmp_path]), ["a", "b"], Labels())
    assert [(each.label, each.mistaken) for each in found.words] == [("e", True), ("n", False)]
    assert sorted(found.dropped.items()) == [
        ("not labelled by every judge", 1),
        ("poor quality", 1),
        ("silent, or not 0.06 to 3 s long", 1),
        ("the judges differ", 2),
    ]
    assert list(found.failed) == ["broken"]


def test_features_ignore_gain_and_silence_before_the_word():
    samples = word(True, 120, np.random.default_rng(4))
    plain, moved = (
        word_features(cut_word(audio, Interval(0, audio.end)), 0.6)
        for audio in map(Audio.from_samples, (np.pad(samples, 160), 0.05 * np.pad(samples, 4800)))
    )
    np.testing.assert_allclose(plain, moved, atol=0.5)
    assert not plain[-16:].any()


def test_labels_that_only_the_speaker_predicts_are_at_chance_unless_the_split_is_random(tmp_path):
    rng, rows = np.random.default_rng(5), []
    for speaker in range(32):
        own = word(False, rng.uniform(90, 260), rng, rng.uniform([300, 900], [900, 2500]))
        for take in range(5):
            samples = np.pad(own, RATE // 4)
            soundfile.write(tmp_path / f"{speaker}_{take}.wav", samples + rng.normal(0, 1e-4, len(samples)), RATE)
            rows.append({"audio": f"{speaker}_{take}.wav", "Speaker": speaker, "judge": "es"[speaker % 2]})
    write_table(tmp_path / "words.csv", rows, list(rows[0]))
    summary = train_mistakes([tmp_path / "words.csv"], tmp_path / "m.model", ["judge"], method="knn", protocol="random")
    assert summary["group"] == "Speaker"
    assert summary["random"]["accuracy"] > 0.9
    assert summary["p_chance"] > 0.01


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"judges": ["j3"]}, "no interval tier named 'j3'. It has: j1, j2"),
        ({"labels": Labels(correct=["ok"])}, "has the label 's'"),
        ({"method": "svn"}, "Did you mean 'svm'"),
        ({"group": "class"}, "column to group by"),
        ({"window": 50}, "window must be"),
        ({"name": "Words"}, "name of its own"),
    ],
)
def test_a_wrong_call_names_its_cause(lists, tmp_path, options, message):
    with pytest.raises(UsageError, match=message):
        train_mistakes([lists], tmp_path / "m.model", **{"judges": ["j1"], **options})
    assert not (tmp_path / "m.model").exists()


def test_the_command_prints_one_json_object(lists, tmp_path):
    command = ["train", "mistakes", lists, "--judge", "j1", "--method", "knn", "-o", tmp_path / "m.model", "--json"]
    done = subprocess.run([sys.executable, "-m", "phonoflu", *command], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["words"] == 48
    assert "Recordings were held out, not speakers" in done.stderr
