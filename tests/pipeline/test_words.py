"""`--words` in a study. The aligner and the recogniser are stand-ins that know what was said."""

import shutil
from difflib import SequenceMatcher

import numpy as np
import pandas as pd
import pytest
import soundfile

import phonoflu
from phonoflu.acoustics import alignment, recognition, recognition_gaps, revision
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.spans import containing
from phonoflu.annotation.textgrid import write_textgrid
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier
from phonoflu.networks import recogniser
from phonoflu.pipeline import sources
from phonoflu.study import runner, workers
from phonoflu.text.words import Word
from tests.conftest import Study

ASKED = 9.0  # in the interview, the woman speaks from here
MAN = """0.46 0.6 I, 0.6 0.9 think, 0.9 1.11 the, 1.39 1.72 um, 2.31 2.4 the, 2.4 2.65 most, 2.65 3.1 difficult,
    3.1 3.36 part, 3.36 3.69 is, 4.19 4.4 uh, 5.23 5.7 finding, 5.7 5.83 the, 5.83 6.15 right, 6.15 6.55 word,
    6.55 7.06 quickly"""
WOMAN = """0.42 0.83 last, 0.83 1.25 summer, 1.25 1.43 I, 1.43 1.69 went, 1.69 2.23 to, 2.85 3.13 a, 3.13 3.37 small,
    3.37 3.73 village, 3.73 3.95 near, 3.95 4.19 the, 4.19 4.61 coast, 5.4 5.74 um, 6.26 6.48 we, 6.48 6.82 walked,
    6.82 7.2 along, 7.2 7.34 the, 7.34 7.54 river, 7.54 7.86 every, 7.86 8.33 morning"""
SAID = [
    Interval(float(start) + shift, float(end) + shift, text)
    for listed, shift in ((MAN, 0), (WOMAN, ASKED))
    for start, end, text in map(str.split, listed.split(","))
]
VERBATIM = " ".join(word.label for word in SAID[:15])
TIDY = "I think the... the most difficult part is finding the right word quickly."
HERS = " ".join(word.label for word in SAID[15:])
FOREIGN = "Yesterday my brother caught three enormous fish in the lake."


class StandIns:
    """`calls` lists what was fetched and run. With `offline`, the recogniser cannot be had.

    Listening again finds nothing but the `doubts`.
    """

    def __init__(self, monkeypatch):
        self.calls, self.offline, self.doubts = [], False, []
        monkeypatch.setattr(alignment, "align", self.align)
        monkeypatch.setattr(alignment, "prepare", lambda *_, **__: None)
        monkeypatch.setattr(recognition, "recognise", self.recognise)
        monkeypatch.setattr(
            recognition_gaps, "fill", lambda audio, _, words, *gaps, **o: self.recognise(audio, *gaps, **o)
        )
        monkeypatch.setattr(revision, "revise", lambda _, words, *__, **___: (words, self.doubts))
        monkeypatch.setattr(recogniser, "prepare", self.prepare)
        monkeypatch.setattr(recogniser, "memory", lambda model: 1_500_000_000)

    def align(self, audio, tokens, speech, fillers, **options):
        self.calls.append("align")
        self.tokens = tokens
        heard = [word for word in SAID if containing(speech, word.middle)]
        texts = [token.text.lower() for token in tokens], [word.label.lower() for word in heard]
        found = [None] * len(tokens)
        for first, second, size in SequenceMatcher(None, *texts).get_matching_blocks():
            for at in range(size):
                found[first + at] = Word(*heard[second + at][:2], tokens[first + at].text, 0.9)
        return found

    def recognise(self, audio, speech, fillers, **options):
        self.calls.append("recognise")
        self.options = options
        inside = ((word, containing(speech, word.middle)) for word in SAID)
        return [Word(max(w.start, part.start), min(w.end, part.end), w.label, 0.7) for w, part in inside if part]

    def prepare(self, model):
        self.calls.append("fetch")
        if self.offline:
            raise phonoflu.UnavailableError("The recogniser could not be downloaded. Add --set words.model=FOLDER.")


@pytest.fixture(autouse=True)
def networks(monkeypatch):
    return StandIns(monkeypatch)


@pytest.fixture(scope="module")
def first_runs(data, tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("words")
    man, woman = (Audio.from_file(data / name).samples for name in ("audio/clean.wav", "reference/female_16k.flac"))
    samples = np.concatenate([np.pad(man, (0, int(ASKED * RATE) - len(man))), woman])
    soundfile.write(folder / "talk.wav", samples + 1e-5 * np.random.default_rng(0).standard_normal(len(samples)), RATE)
    alone, together = Study(folder / "one", data / "audio/clean.wav"), Study(folder / "two", folder / "talk.wav")
    alone.run(preset="default")
    together.run({"turns.speakers": 2}, preset="default")
    return folder


def copied(folder, tmp_path):
    study = Study(tmp_path / "study", folder / "my recordings/a.wav")
    shutil.copytree(folder / "my results", study.out)
    return study


@pytest.fixture
def alone(first_runs, tmp_path):
    return copied(first_runs / "one", tmp_path)


@pytest.fixture
def interview(first_runs, tmp_path):
    return copied(first_runs / "two", tmp_path)


def run(study, settings=None, text=None, **options):
    if text is not None:
        (study.inputs / "a.txt").write_text(text, "utf-8")
    return study.run(settings, **{"preset": None, "words": True, **options})


def said(study, tier="words"):
    return " ".join(word.label for word in study.tiers()[tier].labelled)


def listed(study, **columns):
    pd.DataFrame([{"audio": "a.wav", **columns}]).to_csv(study.inputs / "list.csv", index=False)
    return phonoflu.analyze(study.inputs / "list.csv", study.out, words=True, jobs=0).rows[0]


def test_without_the_option_nothing_is_read_or_fetched(alone, networks, monkeypatch):
    monkeypatch.setattr(sources, "read_transcript", None)
    alone.give(IntervalTier("mine", SAID[:15]))
    row = run(alone, text=VERBATIM, words=None, use={"words": "mine"})
    assert (row["status"], row["n_words"], networks.calls) == ("ok", 15, [])
    assert not {"words_source", "n_spoken_words"} & {*alone.analysis.columns}
    run(alone, text=FOREIGN, words=None)
    assert "words" not in alone.tiers()
    assert not alone.analysis.updated


def test_the_study_remembers_the_option_and_follows_the_transcript(alone, networks):
    row = run(alone)
    assert (row["words_source"], row["n_spoken_words"], said(alone)) == ("recognised", 15, VERBATIM)
    assert networks.calls == ["fetch", "recognise"]
    assert "n_words" not in row
    run(alone, words=None)
    assert not alone.analysis.updated
    row = run(alone, text=VERBATIM.replace("think", "THINK"), words=None)
    assert (row["words_source"], said(alone)[:7]) == ("transcript", "I THINK")
    assert alone.computed() == ["alignment", "revision", "words", "repairs", "clauses"]
    run(alone, text=VERBATIM, words=None)
    assert said(alone) == VERBATIM
    assert "n_spoken_words" not in run(alone, words=False, stages=["nuclei"])
    assert "words" not in alone.tiers()
    assert "words" not in (alone.out / "settings.toml").read_text().partition("preset =")[2].partition("inputs")[0]
    assert "n_spoken_words" not in run(alone, words=None)


def test_a_tidied_transcript_needs_no_recogniser(alone, networks):
    row = run(alone, text=f"Transcript of task 1\n\nP: {TIDY.replace('right', 'very right')} [laughs]")
    assert (row["status"], row["message"], row["n_spoken_words"], networks.calls) == ("ok", "", 15, ["align"])
    assert said(alone) == VERBATIM.replace("um", "uh")


def test_speech_that_the_text_lacks_is_recognised(alone, networks):
    row = run(alone, text="I think the, um, finding the right word quickly.")
    assert (row["status"], row["words_source"], said(alone)) == ("ok", "transcript", VERBATIM)
    assert "of the speech, at 2.3" in row["message"]
    assert networks.calls == ["align", "fetch", "recognise"]
    assert alone.computed() == ["alignment", "revision", "recognition", "revision", "words", "repairs", "clauses"]
    alone.edit("nuclei", items=alone.tiers()["nuclei"].items[1:])
    assert (run(alone)["n_syllables"], len(networks.calls)) == (17, 3)


def test_a_doubt_is_put_to_the_recogniser_but_is_no_fault_without_it(alone, networks):
    networks.doubts, networks.offline = [SAID[4]], True
    text = VERBATIM.replace("the most", "most")
    row = run(alone, text=text)
    assert (row["status"], row["message"], said(alone)) == ("ok", "", text)
    networks.offline = False
    run(alone, text=f"{text}!".title())
    assert said(alone).lower() == VERBATIM.lower()


def test_a_correction_is_recognised_again_only_where_it_lies(interview, networks):
    run(interview)
    assert networks.calls == ["fetch", "recognise", "recognise"]
    *others, last = interview.tiers()["phrases"].labelled
    interview.edit("phrases", items=[*others, last._replace(end=last.end + 0.05)])
    run(interview)
    assert (networks.calls.count("recognise"), said(interview)) == (3, f"{VERBATIM} {HERS}")


def test_recognised_words_stay_if_they_cannot_be_revised(alone, monkeypatch):
    def fail(*_, **__):
        raise phonoflu.UnavailableError("The speech encoder could not be downloaded.")

    monkeypatch.setattr(revision, "revise", fail)
    row = run(alone)
    assert (row["status"], said(alone)) == ("ok", VERBATIM)
    assert "may lack repeats" in row["message"]


def test_without_the_recogniser_the_aligned_words_stay(alone, networks):
    networks.offline = True
    row = run(alone)
    assert (row["status"], row["n_syllables"]) == ("partial", 18)
    assert "words.model=FOLDER" in row["message"]
    assert "n_spoken_words" not in row
    row = run(alone, text="I think the finding the right word quickly")
    assert (row["status"], said(alone)) == ("partial", "I think the uh uh finding the right word quickly")
    assert "words.model=FOLDER" in row["message"]
    assert phonoflu.accept(alone.out, tiers=["nuclei"]).rows[0]["status"] == "partial"
    networks.offline = False
    assert (run(alone)["status"], run(alone)["n_spoken_words"]) == ("ok", 15)


def test_somebody_elses_transcript_is_set_aside(alone):
    row = run(alone, text=FOREIGN)
    assert (row["status"], row["words_source"], said(alone)) == ("partial", "recognised", VERBATIM)
    assert "a.txt does not fit the speech" in row["message"]


def test_a_prompt_that_was_not_read_to_its_end_is_nobody_elses(alone):
    row = run(alone, {"measures.text": f"{TIDY} {FOREIGN * 4}"})
    assert (row["status"], row["words_source"], row["n_spoken_words"]) == ("ok", "transcript", 15)
    assert "were not heard" in row["message"]
    assert phonoflu.accept(alone.out, tiers=["words"]).rows[0]["message"] == ""


def test_an_unreadable_transcript_costs_only_the_words(alone, networks):
    (alone.inputs / "a.docx").write_bytes(b"not a Word file")
    row = run(alone)
    assert (row["status"], row["words_source"], row["n_syllables"], networks.calls) == ("partial", "", 18, [])
    assert "a.docx cannot be read" in row["message"]
    assert "gone.txt cannot be read" in listed(alone, transcript="gone.txt")["message"]


def test_the_order_of_the_sources(alone, networks):
    def text(mark):
        return VERBATIM.replace("difficult", mark)

    run(alone, {"measures.text": text("Difficult")})
    assert "Difficult" in said(alone)
    listed(alone, text=text("dIfficult"))
    assert "dIfficult" in said(alone)
    (alone.inputs / "A.LAB").write_text(text("diFficult"))
    listed(alone, text=text("dIfficult"))
    assert "diFficult" in said(alone)
    (alone.inputs / "texts").mkdir()
    (alone.inputs / "texts/one.TXT").write_text(text("difFicult"))
    assert listed(alone, transcript="texts\\One.txt", n_words=99)["n_words"] == 99
    assert "difFicult" in said(alone)
    alone.give(IntervalTier("said", [Interval(0.3, 7.2, text("diffIcult"))]))
    assert run(alone, use={"transcript": "said"})["words_source"] == "transcript"
    assert "diffIcult" in said(alone)
    assert networks.tokens[0].span == Interval(0.3, 7.2)
    alone.give(IntervalTier("said", [Interval(0.3, 7.2, TIDY)]), IntervalTier("Words", SAID[:15]))
    row = run(alone)
    assert (row["words_source"], row["manual_tiers"], row["n_words"], row["n_spoken_words"]) == (
        "tier",
        "words",
        99,
        15,
    )


def test_a_users_tier_named_words_is_used_and_stays_theirs(alone, networks):
    theirs = IntervalTier("words", [word._replace(label=word.label.upper()) for word in SAID[:15]])
    alone.save([*alone.tiers().values(), theirs])
    for words in (True, None, False, True):
        row = run(alone, text=VERBATIM, words=words)
        assert (row["status"], row["n_words"], said(alone)) == ("ok", 15, VERBATIM.upper())
    assert (row["words_source"], row["n_spoken_words"], networks.calls) == ("tier", 15, [])
    events = pd.read_csv(phonoflu.export(alone.out, "events").written[0]).query("event == 'word'")
    assert (len(events), set(events["origin"])) == (15, {"manual"})


def test_a_tier_that_no_recording_has_is_named(alone):
    row = run(alone, text=VERBATIM, use={"transcript": "typo"})
    assert (row["status"], row["words_source"]) == ("partial", "transcript")
    assert "'typo'" in row["message"]


def test_typing_over_a_word_is_a_correction(alone, networks):
    run(alone, text=VERBATIM)
    words = alone.tiers()["words"].labelled
    alone.edit("words", items=[words[0]._replace(label="well, I"), *words[1:]])
    row = run(alone)
    assert (row["corrected_tiers"], row["words_source"], row["n_spoken_words"]) == ("words", "transcript", 16)
    assert (said(alone, "words (auto)"), networks.calls) == (VERBATIM, ["align"])
    events = pd.read_csv(phonoflu.export(alone.out, "events").written[0]).query("event == 'word'")
    assert events["confidence"].fillna(0).tolist() == [0] + [0.9] * 14
    report = (alone.out / "report.html").read_text(encoding="utf-8")
    assert '"think",0.9]' in report
    assert "was aligned with the English speech" in report
    assert "n_words" not in run(alone, words=False)
    assert run(alone)["n_spoken_words"] == 16


def test_a_transcript_of_one_voice_chooses_it(interview, networks):
    assert run(interview)["status"] == "partial"
    assert said(interview) == f"{VERBATIM} {HERS}"
    networks.calls.clear()
    his = run(interview, text=TIDY)
    assert (his["status"], his["n_spoken_words"], len(said(interview).split())) == ("ok", 15, 15)
    voices = pd.read_csv(interview.out / "measures.voices.csv", index_col="voice")["n_spoken_words"]
    assert voices.dropna().to_dict() == {his["measured_voice"]: 15}
    hers = run(interview, text=HERS)
    assert (hers["status"], hers["n_spoken_words"], networks.calls) == ("ok", 19, ["align"] * 2)
    assert hers["measured_voice"] != his["measured_voice"]
    chosen = phonoflu.choose_voice(interview.out, "a", his["measured_voice"]).rows[0]
    assert (chosen["measured_voice"], chosen["n_spoken_words"]) == (his["measured_voice"], 15)


def test_checked_words_of_another_voice_give_no_sound_row(interview):
    his = run(interview, text=TIDY)["measured_voice"]
    phonoflu.accept(interview.out, tiers=["words"])
    row = phonoflu.choose_voice(interview.out, "a", {"S1": "S2", "S2": "S1"}[his]).rows[0]
    assert row["status"] == "partial"
    assert "of the speech has no words" in row["message"]


def test_labels_name_the_speaker_to_measure(interview):
    both = f"PAR: {TIDY}\nINV: {HERS}"
    assert run(interview, text=both)["status"] == "partial"
    for label, count in (("par", 15), ("*INV:", 19)):
        row = run(interview, {"labels.transcript": label})
        assert (row["status"], row["n_spoken_words"], row["message"]) == ("ok", count, "")
    row = run(interview, {"labels.transcript": "CHI", "turns.measured": "most"})
    assert row["status"] == "partial"
    assert "whose speakers are PAR, INV" in row["message"]
    row = run(interview, {"labels.transcript": "PAR", "turns.speakers": 1})
    assert row["status"] == "partial"
    assert "are not PAR's" in row["message"]


def test_selected_turns_get_only_their_own_words(interview):
    turns = IntervalTier("who", [Interval(0, 8, "learner"), Interval(9, 17.5, "teacher")])
    write_textgrid(Grid(0, Audio.from_file(interview.inputs / "a.wav").end, [turns]), interview.own)
    row = run(interview, {"labels.turns": "learner"}, f"{VERBATIM}. {HERS}", use={"turns": "who"})
    assert (row["status"], row["message"], said(interview)) == ("ok", "", VERBATIM)


def test_corrections_count_while_audio_and_transcript_are_away(interview, networks):
    before = run(interview, text=TIDY)
    interview.inputs.rename(interview.inputs.with_name("unplugged"))
    words = interview.tiers()["words"].labelled
    interview.edit("words", items=[words[0]._replace(label="so I"), *words[1:]])
    row = phonoflu.accept(interview.out, tiers=["nuclei"]).rows[0]
    assert (row["status"], row["words_source"], row["n_spoken_words"]) == ("ok", "transcript", 16)
    assert (row["measured_voice"], networks.calls) == (before["measured_voice"], ["align"])


@pytest.mark.parametrize("preset", ["dejong2021", "kondo2020"])
def test_the_exact_presets_keep_their_results(study, preset):
    before, tiers = study.run(preset=preset), study.tiers()
    row = run(study, text=VERBATIM)
    assert {name: row[name] for name in before} == pytest.approx(before, nan_ok=True)
    assert all(study.tiers()[name].digest == tier.digest for name, tier in tiers.items())
    assert said(study) == VERBATIM


def test_silence_has_an_empty_tier(new_study, networks):
    study = new_study("digital_silence.flac")
    assert run(study, text=TIDY, preset="kondo2020")["status"] == "no_speech"
    assert (said(study), networks.calls) == ("", [])


def test_languages(alone, networks):
    run(alone, {"words.model": "large-v3"}, language="FR")
    assert networks.options == {"language": "fr", "model": "large-v3"}
    assert phonoflu.export(alone.out, "dejong2021").written
    with pytest.raises(phonoflu.UsageError, match="only for en and nl"):
        run(alone, preset="dejong2021")
    with pytest.raises(phonoflu.UsageError, match="language must be one of af"):
        run(alone, language="klingon")


def test_a_folder_of_weights_is_found_from_anywhere(alone, networks, tmp_path, monkeypatch):
    (tmp_path / "my/whisper").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    run(alone, {"words.model": "my/whisper"})
    monkeypatch.chdir(alone.inputs)
    run(alone, language="nl")
    assert networks.options["model"] == str(tmp_path / "my/whisper")
    run(alone, {"words.model": "somebody/whisper"})
    run(alone, language="en")
    assert networks.options["model"] == "somebody/whisper"


def test_words_may_be_typed_into_the_settings_file(alone):
    with (alone.out / "settings.toml").open("a") as file:
        file.write("words = true\n")
    assert run(alone, {"words.model": "tiny"}, words=None)["n_spoken_words"] == 15
    assert run(alone, words=None)["n_spoken_words"] == 15
    assert "n_spoken_words" not in run(alone, words=None, unset=["words"])


def test_a_transcript_among_the_inputs_is_no_table(study):
    (study.inputs / "a.txt").write_text(TIDY)
    assert phonoflu.analyze(sorted(study.inputs.iterdir()), preset="dejong2021").ids == ["a"]
    (study.inputs / "a.txt").write_text("audio,id\na.wav,listed\n")
    row = phonoflu.analyze(study.inputs / "a.txt", preset="dejong2021", words=True).rows[0]
    assert (row["id"], row["status"], row["words_source"]) == ("listed", "ok", "recognised")


def test_the_recogniser_is_fetched_once_and_its_memory_limits_the_workers(study, networks, monkeypatch):
    for name in "bcd":
        shutil.copyfile(study.inputs / "a.wav", study.inputs / f"{name}.wav")
    (study.inputs / "b.txt").write_text("I think the")
    rounds, execute = [], runner._execute
    monkeypatch.setattr(runner, "_execute", lambda jobs, how: rounds.append(jobs) or execute(jobs, how))
    run(study, text=VERBATIM, preset="dejong2021")
    assert networks.calls == ["fetch", "align", "align", "recognise", "recognise", "recognise"]
    assert [[job.recording.id for job in jobs] for jobs in rounds] == [["a", "b"], ["c", "d", "b"]]
    first, second = (workers.estimate(jobs[0]).memory for jobs in rounds)
    assert second - first > 1.4e9


def test_a_rating_model_fitted_without_words_applies(data, alone):
    before = run(alone, models=[data / "format1/study/models/rating.model"], words=False)
    assert before["status"] == "ok"
    row = run(alone, text=VERBATIM)
    assert {name: row[name] for name in before} == pytest.approx(before, nan_ok=True)
