"""The default filled-pause detector beside the 2021 scripts, on speech that it was not trained on, and its cost."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from benchmarks.common import corpus, cpu_seconds, print_markdown, reference, run_stage
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.recognition import recognise
from phonoflu.agreement.matching import Counts, match_overlap
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.corpus.recordings import Recording
from phonoflu.evaluation.metrics import event_statistics
from phonoflu.evaluation.uncertainty import bootstrap_counts
from phonoflu.stages.fillers_encoder import THRESHOLD, accepted, find_filled_pauses
from phonoflu.stages.phrases_adaptive import find_phrases
from phonoflu.text.fillers import is_filler
from recipes.degrade import add_noise, coloured_noise, drifting, reverberate, telephone, through_codec
from recipes.fillers.english import is_for_training

Change: TypeAlias = Callable[[np.random.Generator, np.ndarray], np.ndarray]

PRESETS = ("default", "dejong2021")
THRESHOLDS = (0.2, 0.35, THRESHOLD, 0.65, 0.8)
CHANGES: dict[str, Change] = {
    "pink noise, 15 dB SNR": lambda rng, x: add_noise(x, coloured_noise(len(x), 1, rng), 15),
    "telephone band": lambda _, x: telephone(x),
    "reverberation, 0.6 s": lambda rng, x: reverberate(x, 0.6, 3, rng),
    "a level that drifts by 30 dB": lambda rng, x: drifting(x, 30, rng),
}
HUM = re.compile(r"h?m{2,}|hm", re.IGNORECASE)


def held_out() -> dict[str, list[Recording]]:
    return {
        "Serbian": corpus("parlaspeech", language="sr"),
        "English meetings": corpus("english_fillers"),
        "English calls": [call for call in corpus("phone_sentences") if not is_for_training(call)],
    }


def finds(recordings: Sequence[Recording], preset: str = "default", change: Change | None = None) -> list[IntervalTier]:
    rng, tiers = np.random.default_rng(0), []
    for recording in recordings:
        samples = Audio.from_file(recording.audio).samples
        tier = run_stage(change(rng, samples) if change else samples, preset, "filled_pauses")
        assert isinstance(tier, IntervalTier)
        tiers.append(tier)
    return tiers


def counted(recording: Recording, found: Sequence[Interval]) -> Counts:
    """By overlap, where the corpus has times; a find on a transcribed "mm" or "hmm" is neither right nor wrong."""
    if "n_fillers" in recording.columns:
        wanted = int(recording.columns["n_fillers"])
        hits = min(wanted, len(found))
        return Counts(hits, wanted - hits, len(found) - hits)
    fillers, hums = reference(recording, "fp_manual"), list(_hums(recording))
    pairs = match_overlap(fillers, found)
    unmatched = (each for at, each in enumerate(found) if at not in dict(pairs).values())
    false_alarms = sum(all(each.overlap(hum) <= 0 for hum in hums) for each in unmatched)
    return Counts(len(pairs), len(fillers) - len(pairs), false_alarms)


def _hums(recording: Recording) -> Iterator[Interval]:
    assert recording.textgrid
    for tier in read_textgrid(recording.textgrid).tiers:
        if "word" in tier.name and isinstance(tier, IntervalTier):
            yield from (word for word in tier.labelled if HUM.fullmatch(word.label))


def agreement_row(recordings: Sequence[Recording], tiers: Sequence[IntervalTier]) -> list[object]:
    counts = [counted(recording, tier.labelled) for recording, tier in zip(recordings, tiers, strict=True)]
    groups = [recording.columns.get("speaker", recording.id) for recording in recordings]
    low, high = bootstrap_counts(np.array(counts), event_statistics, groups)["f1"]
    return [*Counts.pooled(counts), f"{Counts.pooled(counts).f1:.3f} ({low:.2f} to {high:.2f})"]


def f1(recordings: Sequence[Recording], tiers: Sequence[IntervalTier], threshold: float = THRESHOLD) -> str:
    found = (accepted(tier.candidates, threshold) for tier in tiers)
    return f"{Counts.pooled(map(counted, recordings, found)).f1:.3f}"


def boundary_error(recordings: Sequence[Recording], tiers: Sequence[IntervalTier]) -> float:
    """The median, in seconds."""
    errors = []
    for recording, tier in zip(recordings, tiers, strict=True):
        wanted, found = reference(recording, "fp_manual"), tier.labelled
        errors += [np.subtract(wanted[a][:2], found[b][:2]) for a, b in match_overlap(wanted, found)]
    return float(np.median(np.abs(errors)))


def rate_row(name: str, recordings: Sequence[Recording]) -> list[str]:
    minutes = sum(Audio.from_file(recording.audio).duration for recording in recordings) / 60
    count = sum(len(tier.labelled) for tier in finds(recordings))
    return [name, f"{minutes:.1f}", str(count), f"{count / minutes:.2f}"]


def transcribed_clips() -> Iterator[tuple[Recording, int]]:
    """Some clips of avalinguo, and the fillers that Whisper-small writes in each. It hears four in a row at a time."""
    clips = corpus("avalinguo")
    for first in range(0, len(clips) - 4, 44):
        parts = [Audio.from_file(clip.audio).samples for clip in clips[first : first + 4]]
        audio = Audio.from_samples(np.concatenate(parts))
        words = recognise(audio, [phrase._replace(label="") for phrase in find_phrases(audio).labelled])
        times = [(word.start + word.end) / 2 for word in words if is_filler(word.text)]
        counts, _ = np.histogram(times, np.cumsum([0, *map(len, parts)]) / RATE)
        yield from zip(clips[first : first + 4], counts.tolist(), strict=True)


def as_video(rng: np.random.Generator, samples: np.ndarray) -> np.ndarray:
    """In a room, with the talk and noise of a real video 15 dB under it, and compressed."""
    clips = corpus("avalinguo")
    behind = np.concatenate([Audio.from_file(clips[at].audio).samples for at in rng.integers(len(clips), size=2)])
    return through_codec(add_noise(reverberate(samples, 0.4, 6, rng), behind, 15), "libmp3lame", 32_000)


def count_row(name: str, wanted: Sequence[int], tiers: Sequence[IntervalTier]) -> list[object]:
    counts = [len(tier.labelled) for tier in tiers]
    return [name, len(counts), sum(wanted), sum(counts), f"{np.corrcoef(counts, wanted)[0, 1]:.2f}"]


def count_rows(calls: Sequence[Recording], tiers: Sequence[IntervalTier]) -> Iterator[list[object]]:
    transcribed = [int(call.columns["n_fillers"]) for call in calls]
    yield count_row("English calls", transcribed, tiers)
    yield count_row("the same, made like video", transcribed, finds(calls, change=as_video))
    clips, written = zip(*transcribed_clips(), strict=True)
    yield count_row("avalinguo, against Whisper-small", written, finds(clips))


def cost(samples: np.ndarray, seconds: int) -> str:
    def work() -> None:
        for first in range(0, len(samples), seconds * RATE):
            audio = Audio.from_samples(samples[first : first + seconds * RATE])
            find_filled_pauses(audio, IntervalTier("phrases", [Interval(audio.start, audio.end, "1")]))

    return f"{cpu_seconds(work) * 60 * RATE / len(samples):.2f}"


def main() -> None:
    tests = held_out()
    found = {(name, preset): finds(recordings, preset) for name, recordings in tests.items() for preset in PRESETS}
    print_markdown(
        ["Speech", "Preset", "Hits", "Misses", "False alarms", "F1 (95% interval)"],
        ([name, f"`{preset}`", *agreement_row(tests[name], tiers)] for (name, preset), tiers in found.items()),
    )
    print(f"Median boundary error, Serbian: {boundary_error(tests['Serbian'], found['Serbian', 'default']):.3f} s\n")
    print_markdown(
        ["F1 at threshold", *map(str, THRESHOLDS)],
        ([name, *(f1(tests[name], found[name, "default"], each) for each in THRESHOLDS)] for name in tests),
    )
    timed = {"Serbian, every third clip": tests["Serbian"][::3], "English meetings": tests["English meetings"]}
    print_markdown(
        ["F1 with", *timed],
        (
            [name, *(f1(each, finds(each, change=change)) for each in timed.values())]
            for name, change in {"no change": None, **CHANGES}.items()
        ),
    )
    fluent = [r for r in corpus("speechocean762", split="test") if float(r.columns["fluency"]) >= 8][::10]
    read = {"timit_sample": corpus("timit_sample"), "speechocean762 test, fluency 8 to 10, every tenth": fluent}
    print_markdown(["Speech", "Minutes", "Found", "A minute"], (rate_row(*each) for each in read.items()))
    calls = tests["English calls"], found["English calls", "default"]
    print_markdown(["Speech", "Clips", "Transcribed", "Found", "r"], count_rows(*calls))
    samples = np.concatenate([Audio.from_file(recording.audio).samples for recording in tests["Serbian"][:20]])
    print(f"CPU seconds a minute: {cost(samples, 5)} in clips of 5 s, {cost(samples, 3600)} in one recording.")


if __name__ == "__main__":
    main()
