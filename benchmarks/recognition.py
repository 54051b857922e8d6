"""The recogniser's word errors, fillers, word times and speed, and what it writes where nobody speaks.

Name parts to run only those: python -m benchmarks.recognition calls learners edges noises speed
The last needs the extras train and compare.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.alignment_material import timit
from benchmarks.common import by_speaker, corpus, cpu_seconds, print_markdown, run_parts, samples_of
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.recognition import recognise
from phonoflu.acoustics.revision import revise
from phonoflu.agreement.matching import Pairs
from phonoflu.agreement.words import match_words
from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier
from phonoflu.corpus.recordings import Recording
from phonoflu.networks.recogniser import prepare
from phonoflu.networks.recogniser_files import DEFAULT_MODEL, TOKENIZER, locate
from phonoflu.pipeline.graph import analyze_audio
from phonoflu.stages.words_coverage import with_syllables
from phonoflu.support.files import temporary_folder
from phonoflu.text.fillers import is_filler
from phonoflu.text.repairs import find_repairs
from phonoflu.text.words import Word
from recipes.fillers.english import is_for_training
from recipes.music import HELD_OUT

FILLER = "uh"
SPELLINGS = {
    "think engine": "thinkengine",
    "onward": "onword",
    "on word": "onword",
    "wild fire": "wildfire",
    "ok": "okay",
}
LEARNERS, SENTENCES = 21, 10  # a third of the adults, and half of what each reads


class Speech(NamedTuple):
    audio: Audio
    phrases: list[Interval]
    fillers: list[Interval]

    @classmethod
    def of(cls, *parts: np.ndarray) -> "Speech":
        """The parts joined and taken for one voice, with the default preset's tiers."""
        audio = Audio.from_samples(np.concatenate(parts))
        tiers = analyze_audio(audio, stages=["phrases", "nuclei", "filled_pauses"])[0]
        phrases, nuclei, fillers = tiers["phrases"], tiers["nuclei"], tiers["filled_pauses"]
        assert isinstance(phrases, IntervalTier)
        assert isinstance(fillers, IntervalTier)
        assert isinstance(nuclei, PointTier)
        speech = with_syllables([phrase._replace(label="") for phrase in phrases.labelled], nuclei)
        return cls(audio, speech, fillers.labelled)

    def words(self) -> list[Word]:
        return revise(self.audio, recognise(*self), self.phrases, self.fillers, is_recognised=True).words


def plain(text: str) -> list[str]:
    """The words without marks, case, punctuation and apostrophes. All fillers are spelled alike."""
    text = re.sub(r"\[.*?\]|\{.*?\}|<.*?>", " ", text.lower())
    text = " ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", text)))
    for written, meant in SPELLINGS.items():
        text = re.sub(rf"\b{written}\b", meant, text)
    return [FILLER if is_filler(word) else word for word in text.split()]


def spoken(words: Iterable[Word]) -> list[str]:
    return plain(" ".join(word.text for word in words))


def without_fillers(words: Iterable[str]) -> list[str]:
    return [word for word in words if word != FILLER]


def edits(truth: Sequence[str], found: Sequence[str]) -> tuple[int, Pairs]:
    """The number of word errors as `phonoflu agree` counts them, and the indices of the words that agree."""
    said, written = ([Interval(at, at + 1, word) for at, word in enumerate(side)] for side in (truth, found))
    said, written, pairs, _, _, confused = match_words(said, written)
    places = [(int(said[i].start), int(written[j].start)) for i, j in pairs]
    return len(said) + len(written) - 2 * len(pairs) - len(confused), places


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part} of {whole})"


def calls() -> None:
    counts = {name: Counter[str]() for name in ("all", "callers that the filler model has not heard")}
    for call in corpus("phone_sentences"):
        if call.columns["n_fillers"] == "0" or "((" in call.columns["verbatim"]:
            continue
        truth, found = plain(call.columns["verbatim"]), spoken(Speech.of(*samples_of([call])).words())
        for count in list(counts.values())[: 1 if is_for_training(call) else 2]:
            count.update(
                sentences=1,
                words=len(without_fillers(truth)),
                errors=edits(without_fillers(truth), without_fillers(found))[0],
                fillers=truth.count(FILLER),
                kept=min(truth.count(FILLER), found.count(FILLER)),
                in_place=sum(truth[at] == FILLER for at, _ in edits(truth, found)[1]),
                added=max(found.count(FILLER) - truth.count(FILLER), 0),
            )
    print_markdown(
        ["phone_sentences with fillers", "Sentences", "Word error", "Fillers kept", "In their place", "Fillers added"],
        (
            [
                name,
                n["sentences"],
                share(n["errors"], n["words"]),
                share(n["kept"], n["fillers"]),
                share(n["in_place"], n["fillers"]),
                n["added"],
            ]
            for name, n in counts.items()
        ),
    )


def adults() -> list[list[Recording]]:
    speakers = by_speaker(each for each in corpus("speechocean762", split="test") if int(each.columns["age"]) >= 18)
    return [speakers[at][:SENTENCES] for at in np.linspace(0, len(speakers) - 1, LEARNERS, dtype=int)]


def learners() -> None:
    count, right, confidences = Counter[str](), [], []
    for sentences in adults():
        words = Speech.of(*samples_of(sentences)).words()
        pairs = [(text, word) for word in words for text in without_fillers(plain(word.text))]
        truth, found = plain(" ".join(each.columns["text"] for each in sentences)), [text for text, _ in pairs]
        back = {at for start, stop, _ in find_repairs(found, language="other") for at in range(start, stop)}
        back |= {at for at, (_, word) in enumerate(pairs) if word.text.endswith("-")}
        errors, same = edits(truth, found)
        count.update(
            words=len(truth),
            errors=errors,
            pruned=edits(truth, [text for at, text in enumerate(found) if at not in back])[0],
        )
        count.update(foreign=sum(not word.text.isascii() for word in words))
        right += np.isin(range(len(found)), [at for _, at in same]).tolist()
        confidences += [word.confidence for _, word in pairs]
    print_markdown(
        ["Adult learners", "Word error", "Without repeated and broken-off words", "Words not in ASCII"],
        [[LEARNERS, share(count["errors"], count["words"]), share(count["pruned"], count["words"]), count["foreign"]]],
    )
    bands = np.digitize(confidences, [0.5, 0.9])
    print_markdown(
        ["Confidence", "under 0.5", "0.5 to 0.9", "over 0.9"],
        [
            [
                "Words that are right",
                *(share(int(np.compress(bands == band, right).sum()), int((bands == band).sum())) for band in range(3)),
            ]
        ],
    )


def edges() -> None:
    """On the four speakers of timit_sample that nothing was chosen with, for the words that are right."""
    offsets = []
    for sound, sentences in list(timit())[1::2]:
        truth, words = [word for sentence in sentences for word in sentence], Speech.of(sound).words()
        same = edits(["".join(plain(word.label)) for word in truth], ["".join(spoken([word])) for word in words])[1]
        offsets += [np.subtract(words[j][:2], truth[i][:2]) for i, j in same]
    print_markdown(
        ["Words", "Edges within 50 ms", "Within 100 ms"],
        [[len(offsets), *(f"{np.mean(np.abs(offsets) <= limit):.0%}" for limit in (0.05, 0.1))]],
    )


def noises() -> None:
    """Each sound alone. Without the tiers, the recogniser is told that all of it is speech."""
    music = Audio.from_file(HELD_OUT).samples
    hiss = np.random.default_rng(0).normal(0, 1, 10 * RATE).astype(np.float32)
    kinds = {
        "music": [music[start * RATE : (start + 10) * RATE] for start in range(40, 160, 20)],
        "laughter": samples_of(corpus("vocal_sounds", kind="laughing")),
        "silence and hiss": [hiss * level for level in (0, 1e-4, 1e-2)],
    }
    rows = []
    for kind, sounds in kinds.items():
        heard = [Speech.of(sound) for sound in sounds]
        told = [Speech(each.audio, [Interval(0, each.audio.end)], []) for each in heard]
        rows.append([kind, len(sounds), *(sum(len(each.words()) for each in group) for group in (heard, told))])
    print_markdown(["Sound", "Clips", "Words", "Words without the tiers"], rows)


def speed() -> None:
    """Both get the same two minutes of spontaneous speech by learners, and one thread. Loading is not counted."""
    from ctranslate2.converters import TransformersConverter
    from faster_whisper import WhisperModel

    sound = np.concatenate(samples_of(conversation()))
    written: dict[str, int] = {}

    def ours(sound: np.ndarray) -> None:
        written["phonoflu"] = len(Speech.of(sound).words())

    def theirs(name: str, model: WhisperModel, **options: int) -> float:
        def work() -> None:
            segments, _ = model.transcribe(sound, language="en", word_timestamps=True, **options)
            written[name] = sum(len(segment.words) for segment in segments)

        return cpu_seconds(work, runs=1)

    ours(sound[: 5 * RATE])
    speller = psutil.Process().children()[-1]
    before = sum(speller.cpu_times()[:2])
    seconds = {"phonoflu": cpu_seconds(lambda: ours(sound), runs=1) + sum(speller.cpu_times()[:2]) - before}
    with temporary_folder() as folder:
        TransformersConverter(str(locate(DEFAULT_MODEL)), copy_files=[TOKENIZER]).convert(str(folder), force=True)
        name = "faster-whisper"
        seconds[name] = theirs(name, WhisperModel(str(folder), cpu_threads=1))
        name = "faster-whisper, int8 and greedy"
        seconds[name] = theirs(name, WhisperModel(str(folder), cpu_threads=1, compute_type="int8"), beam_size=1)
    print_markdown(
        [f"{len(sound) / RATE:.0f} s of speech", "CPU seconds", "Times real time", "Words"],
        ([name, f"{cpu:.1f}", f"{len(sound) / RATE / cpu:.1f}", written[name]] for name, cpu in seconds.items()),
    )


def conversation() -> list[Recording]:
    """The first 24 clips of avalinguo's longest conversation."""
    clips = corpus("avalinguo")
    ((longest, _),) = Counter(each.columns["conversation"] for each in clips).most_common(1)
    return sorted(corpus("avalinguo", conversation=longest), key=lambda each: float(each.columns["position"]))[:24]


if __name__ == "__main__":
    prepare()
    run_parts(calls, learners, edges, noises, speed)
