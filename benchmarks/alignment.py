"""How well transcripts are aligned, with and without faults; how fast; and what an hour takes."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.alignment_material import FAULTS, Joined, Sentence, callers, learners, studio, timit
from benchmarks.common import print_markdown, run_parts
from phonoflu.acoustics.alignment import align, place
from phonoflu.acoustics.alignment_network import KIND, class_probabilities
from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.revision import revise, revise_heard
from phonoflu.annotation.spans import common, union
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.pipeline.graph import analyze_audio
from phonoflu.stages.words_coverage import is_another_text, seconds, spans_of
from phonoflu.text.spelling_espeak import phonemes
from phonoflu.text.words import Token, Word
from recipes.degrade import add_noise, coloured_noise, reverberate, telephone

MISSING, ELSES = "a sentence missing", "somebody else's"
STUDIO = {"French": "fr", "Russian": "ru", "Italian": "it", "Spanish": "es"}


class Heard(NamedTuple):
    """What the networks make of a recording, so that several transcripts can be tried on it."""

    sentences: list[Sentence]
    blocks: list[tuple[int, np.ndarray]]
    whole: Interval
    speech: list[Interval]
    fillers: list[Interval]
    language: str

    def align(self, words: Iterable[str], model: str = KIND) -> list[Word | None]:
        tokens = [Token(word) for word in words]
        return place(self.blocks, self.whole, tokens, self.speech, self.fillers, self.language, model)

    def revised(self, aligned: Sequence[Word | None]) -> list[Word | None]:
        """With the times that listening again gives them. The words that it puts in are not scored."""
        known = list(filter(None, aligned))
        words = revise_heard(self.blocks, self.whole, known, self.speech, self.fillers, language=self.language).words

        def nearest(word: Word) -> Word | None:
            same = (each for each in words if each.text == word.text)
            return max(same, key=lambda each: each.span.overlap(word.span), default=None)

        return [word and nearest(word) for word in aligned]


def listen(joined: Joined, language: str = "en", model: str = KIND) -> Heard:
    audio = Audio.from_samples(joined.samples)
    tiers = analyze_audio(audio, stages=["filled_pauses"])[0]
    phrases, fillers = tiers["phrases"], tiers["filled_pauses"]
    assert isinstance(phrases, IntervalTier)
    assert isinstance(fillers, IntervalTier)
    speech, whole = [Interval(*phrase[:2]) for phrase in phrases.labelled], Interval(audio.start, audio.end)
    return Heard(joined.sentences, class_probabilities(audio, model, ""), whole, speech, fillers.labelled, language)


class Score(NamedTuple):
    """For each word that was said: the errors of its edges, infinite if it got no times, and whether its middle lies
    within its true times. For each of the others, whether it got times. The share of left-out speech with words."""

    errors: np.ndarray
    is_in_place: np.ndarray
    is_invented: np.ndarray
    covered: float
    results: list[list[Word | None]]


def score(recordings: Sequence[Heard], fault: str, rounds: int = 1, model: str = KIND) -> Score:
    rng, truth, results = np.random.default_rng(0), [], []
    covered = left_out = 0.0
    for number, heard in list(enumerate(recordings)) * rounds:
        transcript = FAULTS[fault](heard.sentences, recordings[number - 1].sentences, rng)
        aligned = heard.align((word.label for word in transcript.words), model)
        results.append(aligned if fault == ELSES else heard.revised(aligned))
        truth += [word[:2] for word in transcript.words]
        lacking = common(heard.speech, union(transcript.left_out))
        left_out += seconds(lacking)
        covered += seconds(common(spans_of(results[-1]), lacking))
    found = np.array([word[:2] if word else (np.inf, np.inf) for words in results for word in words])
    true, middle = np.array(truth), found.mean(axis=1)
    said = ~np.isnan(true[:, 0])
    is_in_place = (true[:, 0] <= middle) & (middle <= true[:, 1])
    return Score(
        (found - true)[said], is_in_place[said], np.isfinite(middle[~said]), covered / (left_out or np.nan), results
    )


def _share(flags: np.ndarray | float) -> str:
    return f"{np.mean(flags):.1%}" if np.size(flags) and not np.isnan(flags).any() else ""


def edges() -> None:
    """On timit_sample, against the corpus's word times."""

    def row(name: str, result: Score) -> list[str]:
        errors = np.abs(result.errors)
        mean = f"{errors[np.isfinite(errors)].mean() * 1000:.0f} ms"
        shares = (errors <= 0.05, errors <= 0.02, np.isfinite(errors), result.is_invented, result.covered)
        return [name, *map(_share, shares[:2]), mean, *map(_share, shares[2:])]

    clean, rng = list(timit()), np.random.default_rng(0)
    heard = [listen(joined) for joined in clean]
    rows = [row(fault, score(heard, fault, rounds=3 if fault == MISSING else 1)) for fault in FAULTS if fault != ELSES]
    for name, degrade in {
        "telephone band": telephone,
        "pink noise, 10 dB SNR": lambda samples: add_noise(samples, coloured_noise(len(samples), 1, rng), 10),
        "reverberation of 0.6 s": lambda samples: reverberate(samples, 0.6, 3, rng),
    }.items():
        heard = [listen(Joined(degrade(samples), sentences)) for samples, sentences in clean]
        rows.append(row(f"{MISSING}; {name}", score(heard, MISSING)))
    header = [
        "Within 50 ms",
        "Within 20 ms",
        "Mean error",
        "Words found",
        "Unsaid words timed",
        "Missing speech covered",
    ]
    print_markdown(["Transcript", *header], rows)


def sentences() -> None:
    """On speech without word times: whether each word lands in its own sentence, and whether a text is its own."""

    def tested(is_adult: bool, lowest: int, highest: int) -> Iterable[Joined]:
        def is_chosen(row: Mapping[str, str]) -> bool:
            is_of_age = (int(row["age"]) >= 18) == is_adult
            return row["split"] == "test" and is_of_age and lowest <= float(row["accuracy"]) <= highest

        return learners(is_chosen, 10)

    rows = []
    for name, joined, language in [
        ("native readers", timit(), "en"),
        ("telephone calls", callers(), "en"),
        ("adult learners", tested(True, 6, 10), "en"),
        ("child learners", tested(False, 6, 10), "en"),
        ("adult learners, scored under 6", tested(True, 0, 5), "en"),
        *((name, studio(code, 4), code) for name, code in STUDIO.items()),
    ]:
        heard = [listen(each, language) for each in joined]
        whole, half, other = (score(heard, fault) for fault in ("complete", "every other sentence missing", ELSES))
        noticed = [
            sum(is_another_text(each.speech, words) for each, words in zip(heard, result.results, strict=True))
            for result in (whole, half, other)
        ]
        placed = [_share(whole.is_in_place), _share(half.is_in_place), _share(other.is_invented)]
        rows.append([name, len(whole.errors), *placed, *(f"{count} of {len(heard)}" for count in noticed)])
    header = [
        "In place: complete",
        "half missing",
        "Somebody else's words timed",
        "Refused: complete",
        "half",
        "else's",
    ]
    print_markdown(["Speech", "Words", *header], rows)


def costs() -> None:
    """All of `align` and `revise`, the encoder and eSpeak included, on timit_sample repeated for up to an hour."""
    import resource

    joined = list(timit())
    samples = np.concatenate([each.samples for each in joined]).astype(np.float32)
    words = [word.label for each in joined for sentence in each.sentences for word in sentence]
    heard, rows = listen(Joined(samples, [])), []
    heard.align(words[:5])  # compiles, and starts eSpeak
    speller = psutil.Process().children()[-1]
    for copies, order in [(1, "as said"), (10, "as said"), (10, "shuffled")]:
        audio, text = Audio.from_samples(np.tile(samples, copies)), words * copies
        tokens = list(map(Token, text if order == "as said" else np.random.default_rng(0).permutation(text).tolist()))
        speech, fillers = (
            [
                Interval(a + copy * heard.whole.end, b + copy * heard.whole.end)
                for copy in range(copies)
                for a, b, _ in spans
            ]
            for spans in (heard.speech, heard.fillers)
        )
        phonemes.cache_clear()
        start = time.process_time() + sum(speller.cpu_times()[:2])
        aligned = align(audio, tokens, speech, fillers)
        revise(audio, list(filter(None, aligned)), speech, fillers)
        spent = time.process_time() + sum(speller.cpu_times()[:2]) - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 + speller.memory_info().rss
        speed = [f"{spent:.1f}", f"{audio.duration / spent:.0f}", f"{peak / 1e9:.1f} GB"]
        rows.append(
            [f"{audio.duration / 60:.0f} min", len(text), order, _share(np.array(list(map(bool, aligned)))), *speed]
        )
        del audio
    print_markdown(["Length", "Words", "Text", "Found", "CPU s", "Times real time", "Peak memory"], rows)


if __name__ == "__main__":
    run_parts(costs, edges, sentences)
