"""The aligner with its network, on synthesised and on real speech."""

import shutil
import subprocess

import numpy as np
import pytest

from phonoflu.acoustics.alignment import align
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.spans import gaps
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Interval
from phonoflu.pipeline.graph import analyze_audio
from phonoflu.text.tokens import spoken_words
from phonoflu.text.words import Token
from tests.conftest import need

pytestmark = pytest.mark.usefixtures("encoder")
TEXT = "I think the um the most difficult part is uh finding the right word quickly"


def aligner(audio):
    tiers = analyze_audio(audio, stages=["filled_pauses"])[0]
    speech, fillers = [Interval(*phrase[:2]) for phrase in tiers["phrases"].labelled], tiers["filled_pauses"].labelled
    return lambda text, **options: align(audio, list(map(Token, spoken_words(text))), speech, fillers, **options)


def times(words):
    return np.array([word[:2] for word in words])


@pytest.fixture(scope="module")
def clean(data):
    return aligner(Audio.from_file(data / "audio/clean.wav"))


@pytest.fixture
def say(tmp_path):
    """What espeak-ng says, cut to its sound."""
    program = need(shutil.which("espeak-ng"), "needs espeak-ng on the PATH")

    def said(text, voice="en-us"):
        subprocess.run(
            [program, "-v", voice, "-s", "150", "-w", tmp_path / "said.wav"], input=text.encode(), check=True
        )
        samples = Audio.from_file(tmp_path / "said.wav").samples
        first, last = np.flatnonzero(np.abs(samples) > 0.01)[[0, -1]]
        return samples[first:last]

    return said


def joined(parts):
    """With 1.5 s of faint noise around each part, and the parts' times."""
    samples = np.concatenate([np.pad(part, (round(1.5 * RATE), 0)) for part in [*parts, np.zeros(0)]])
    ends = np.cumsum([1.5 + len(part) / RATE for part in parts])
    noisy = samples + np.random.default_rng(0).normal(0, 3e-4, len(samples))
    return Audio.from_samples(noisy), [(end - len(part) / RATE, end) for part, end in zip(parts, ends, strict=True)]


def test_fillers_get_their_own_times_or_none_of_their_neighbours(clean):
    verbatim, tidied = clean(TEXT), clean(TEXT.replace(" um", "").replace(" uh", ""))
    assert np.allclose(times([verbatim[3], verbatim[9]]), [(1.39, 1.72), (4.19, 4.4)], atol=0.1)
    assert np.allclose(times(tidied), np.delete(times(verbatim), [3, 9], axis=0), atol=0.02)
    assert min(word.confidence for word in tidied) > 0.5


@pytest.mark.parametrize("name", ["telephone_mulaw.wav", "quiet.flac", "zero_padded.flac"])
def test_the_channel_hardly_moves_the_words(clean, data, name):
    found, expected = times(aligner(Audio.from_file(data / "audio" / name))(TEXT)), times(clean(TEXT))
    shifts = found - expected
    assert np.quantile(np.abs(shifts - np.median(shifts)), 0.9) <= 0.05
    assert name == "zero_padded.flac" or abs(np.median(shifts)) <= 0.02


def test_misspelt_and_unknown_words_are_found(clean):
    assert np.allclose(times(clean(TEXT.replace("difficult", "diffikult"))), times(clean(TEXT)), atol=0.03)


def test_somebody_elses_text_has_few_sure_words(clean):
    found = clean("Last summer my brother and I travelled by train to the mountains, where it rained every day")
    assert sum(word.confidence >= 0.5 for word in found if word) <= 2


def test_digits_have_times_and_no_false_pause_and_a_word_ends_with_its_sound(say):
    audio, spans = joined([say("in twenty sixteen I paid thirteen pounds"), say("for a ticket")])
    found = aligner(audio)("in 2016 I paid 13 pounds for a ticket")
    assert all(gap.duration < 0.1 for gap in gaps(Interval(*word[:2]) for word in found[:6]))
    assert np.allclose([(found[0].start, found[5].end), (found[6].start, found[8].end)], spans, atol=0.1)


@pytest.mark.parametrize(
    ("language", "voice", "text"),
    [
        ("de", "de", "Wir sind gestern mit dem Zug gefahren. Das Wetter war schrecklich. Die Karte kostete 25 Euro"),
        ("uk", "uk", "Вчора ми їхали потягом додому. Погода була дуже погана. Сьогодні світить сонце"),
        ("zh", "cmn-latn-pinyin", "我们昨天坐火车去北京. 天气非常不好. 今天下午想去商店买东西"),
        ("ja", "ja", "わたしはがくせいです. きのうともだちとあそびました. あしたはにほんごをべんきょうします"),
    ],
)
def test_in_other_languages_each_word_lands_in_its_sentence_though_one_is_missing(say, language, voice, text):
    first, missing, last = text.split(". ")
    audio, spans = joined([say(sentence, voice) for sentence in (first, missing, last)])
    found = aligner(audio)(f"{first}. {last}", language=language)
    expected = [spans[0]] * len(spoken_words(first)) + [spans[2]] * len(spoken_words(last))
    is_in = [
        word and start < (word.start + word.end) / 2 < end for word, (start, end) in zip(found, expected, strict=True)
    ]
    assert False not in is_in
    assert is_in.count(True) >= 0.8 * len(is_in)


def test_real_word_edges_with_a_sentence_missing(corpora):
    paths = sorted((corpora / "timit_sample/audio").glob("*.flac"))[:10]
    audio, spans = joined([Audio.from_file(path).samples for path in paths])
    true = [
        Interval(start + word.start, start + word.end, word.label)
        for path, (start, _) in zip(paths, spans, strict=True)
        for word in read_textgrid(path.with_suffix(".TextGrid")).find("words").labelled
        if path != paths[4]
    ]
    found = aligner(audio)(" ".join(word.label for word in true))
    errors = times(word or (np.inf, np.inf) for word in found) - times(true)
    assert np.mean(np.abs(errors) <= 0.05) >= 0.9
