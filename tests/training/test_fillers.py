import json
import shutil
import wave

import numpy as np
import pytest
from typer.testing import CliRunner

import phonoflu
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.agreement.matching import match_overlap
from phonoflu.annotation.textgrid import read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier
from phonoflu.cli.main import app
from phonoflu.networks.heads import FEATURES, load_head
from phonoflu.stages.fillers_encoder import find_filled_pauses
from phonoflu.stages.phrases_adaptive import find_phrases
from phonoflu.support.errors import UnavailableError, UsageError
from phonoflu.training.fillers.adapt import train_fillers
from phonoflu.training.fillers.frames import FILLER, HUM, NONE, UNKNOWN, Stretch, heard_by, marked
from phonoflu.training.labelled import find_labelled
from recipes.fillers.hesitations import drawn_out, median_pitch

torch = pytest.importorskip("torch")

# The shipped model passes over the word, so only learning from these labels finds it.
LABELS = [Interval(1.4, 1.72, "um"), Interval(4.2, 4.42, "uh"), Interval(5.1, 5.5, "word")]


@pytest.fixture
def corpus(data, tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    speech = Audio.from_file(data / "audio" / "clean.wav").samples
    rows = ["audio,speaker"]
    for number, speaker in enumerate("aabb"):
        with wave.open(str(folder / f"{number}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            noise = np.random.default_rng(number).normal(0, 30, len(speech))
            file.writeframes((speech * 20_000 + noise).astype("<i2").tobytes())
        write_textgrid(Grid(0, len(speech) / RATE, [IntervalTier("mine", LABELS)]), folder / f"{number}.TextGrid")
        rows.append(f"{number}.wav,{speaker}")
    (folder / "list.csv").write_text("\n".join(rows))
    return folder


def test_a_frames_target_is_that_of_the_last_mark_over_its_middle():
    marks = [(Interval(0.5, 1.015), UNKNOWN), (Interval(1.04, 1.095), FILLER), (Interval(1.06, 1.08), HUM)]
    assert marked(marks)(1.01 + 0.02 * np.arange(6)).tolist() == [UNKNOWN, NONE, FILLER, HUM, FILLER, NONE]


def test_a_head_learns_each_class_from_vague_labels_too():
    from phonoflu.training.fillers.network import fit, new_head

    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=150).repeat(20)
    features = (rng.normal(size=(3, FEATURES))[classes] + rng.normal(size=(len(classes), FEATURES))).astype("f2")
    vague = np.where(rng.random(150).repeat(20) < 0.5, 1 << rng.integers(3, size=150).repeat(20), 0)
    stretch = Stretch(0, features, (1 << classes | vague).astype(np.uint8))
    head = fit(new_head([stretch], 2), [[stretch]], steps=30, rare=False)
    assert np.mean(heard_by(head, [stretch])[0].values.argmax(axis=1) == classes) > 0.95


def test_a_drawn_out_vowel_has_the_length_and_pitch_asked_for(data):
    vowel = Audio.from_file(data / "audio" / "clean.wav").samples[int(4.26 * RATE) : int(4.34 * RATE)]
    long = drawn_out(vowel, 0.6, np.full(2, 150))
    assert len(long) / RATE == pytest.approx(0.6, abs=0.001)
    assert median_pitch(long[-RATE // 5 :]) == pytest.approx(150, abs=2)


def test_the_command_learns_the_users_convention_and_analyze_takes_the_model(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("phonoflu.training.fillers.adapt.TRUSTED_FILLERS", 1)
    monkeypatch.setattr("phonoflu.training.fillers.adapt.ADAPTING_STEPS", (40, 40))
    model = tmp_path / "mine.model"
    call = ["train", "fillers", str(corpus / "list.csv"), "--tier", "mine", "-o", str(model), "--json"]
    summary = json.loads(CliRunner().invoke(app, call, catch_exceptions=False).stdout)
    assert (summary["group"], summary["folds"], summary["filled_pauses"]) == ("speaker", 2, 12)
    assert (summary["shipped"]["hits"], summary["trained"]["hits"]) == (8, 12)
    assert phonoflu.analyze(corpus / "0.wav", models=[model]).rows[0]["n_filled_pauses"] == 3


def test_one_recording_gives_a_model_but_no_figure_for_it(corpus, tmp_path):
    summary = train_fillers(corpus / "0.wav", tmp_path / "one.model", tier="mine")
    assert summary["trained"] is None
    assert load_head(summary["model"], "fillers")


def test_a_few_labels_do_not_undo_what_the_detector_knew(corpus, data, tmp_path):
    train_fillers(corpus / "0.wav", tmp_path / "one.model", tier="mine")
    other = Audio.from_file(data / "reference" / "female_16k.flac")
    before, after = (
        find_filled_pauses(other, find_phrases(other), model=model).items
        for model in ("fillers", str(tmp_path / "one.model"))
    )
    assert len(match_overlap(before, after)) == len(before) == len(after) > 0


def test_an_output_folder_teaches_only_what_a_person_checked(corpus, tmp_path):
    out = tmp_path / "out"
    phonoflu.analyze(corpus / "list.csv", out, jobs=1)
    with pytest.raises(UsageError, match="phonoflu accept"):
        find_labelled([out])
    phonoflu.accept(out, ["0"], tiers=["filled_pauses"])
    grid = read_textgrid(out / "1.TextGrid")
    tiers = [IntervalTier(t.name, LABELS[:1]) if t.name == "filled_pauses" else t for t in grid.tiers]
    write_textgrid(Grid(grid.start, grid.end, tiers), out / "1.TextGrid")
    found, skipped = find_labelled([out])
    assert {one.file.id: len(one.fillers) for one in found} == {"0": 2, "1": 1}
    assert set(skipped) == {"2", "3"}


def test_bad_recordings_are_left_out_and_named(corpus, data, tmp_path):
    (corpus / "0.TextGrid").unlink()
    shutil.copy(data / "audio" / "empty.wav", corpus / "1.wav")
    shutil.copy(data / "audio" / "truncated.wav", corpus / "2.wav")
    summary = train_fillers(corpus, tmp_path / "x.model", tier="mine")
    assert (summary["recordings"], list(summary["skipped"]), list(summary["failed"])) == (1, ["0"], ["1", "2"])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"tier": "mien"}, "Did you mean 'mine'"), ({}, "--tier"), ({"tier": "mine", "labels": ["er"]}, "at least 3")],
)
def test_wrong_calls_say_what_to_change(corpus, tmp_path, options, message):
    with pytest.raises(UsageError, match=message):
        train_fillers(corpus, tmp_path / "x.model", **options)


def test_a_tier_of_all_words_is_refused(corpus, tmp_path):
    words = IntervalTier("words", [Interval(second, second + 1, "word") for second in range(7)])
    write_textgrid(Grid(0, 7.7, [words]), corpus / "0.TextGrid")
    with pytest.raises(UsageError, match="--labels uh,um"):
        train_fillers(corpus, tmp_path / "x.model", tier="words")


def test_without_pytorch_the_message_names_the_extra(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("phonoflu.training.fillers.adapt.find_spec", lambda name: None)
    with pytest.raises(UnavailableError, match="extra 'train'"):
        train_fillers(corpus, tmp_path / "x.model", tier="mine")
