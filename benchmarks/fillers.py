"""The default filled-pause detector beside the 2021 scripts, on speech that it was not trained on, and its cost."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from benchmarks.common import corpus, cpu_seconds, print_markdown, reference, run_stage
from benchmarks.regressions import analyses_from_arguments
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.agreement.matching import Counts, match_overlap
from phonoflu.agreement.score import Agreement, agree
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.corpus.recordings import Recording
from phonoflu.stages.fillers_encoder import THRESHOLD, accepted, find_filled_pauses
from recipes.degrade import add_noise, coloured_noise, reverberate, telephone, through_codec

Change: TypeAlias = Callable[[np.random.Generator, np.ndarray], np.ndarray]

STAGE, REFERENCE = "filled_pauses", "fp_manual"
HELD_OUT = {"Serbian": ("parlaspeech", "sr"), "English": ("english_fillers", "en")}
PRESETS = ("default", "dejong2021")
THRESHOLDS = (0.2, 0.35, THRESHOLD, 0.65, 0.8)
CHANGES: dict[str, Change] = {
    "MP3, 64 kbit/s": lambda _, x: through_codec(x, "libmp3lame", 64_000),
    "20 dB less gain, in 16 bits": lambda _, x: np.rint(x * 0.1 * 2**15) / 2**15,
    "white noise, 15 dB SNR": lambda rng, x: add_noise(x, coloured_noise(len(x), 0, rng), 15),
    "pink noise, 15 dB SNR": lambda rng, x: add_noise(x, coloured_noise(len(x), 1, rng), 15),
    "telephone band": lambda _, x: telephone(x),
    "reverberation, 0.6 s": lambda rng, x: reverberate(x, 0.6, 3, rng),
}


def agreement_row(name: str, preset: str, scored: Agreement) -> list[str]:
    found = scored.summary
    f1 = "{:.3f} ({:.2f} to {:.2f})".format(found["f1"], *found["intervals"]["f1"])
    error = f"{1000 * found['errors']['boundary']['median_s']:.0f} ms"
    return [name, f"`{preset}`", *(str(found[key]) for key in Counts._fields), f1, error]


def pooled_f1(pairs: Iterable[tuple[Sequence[Interval], Sequence[Interval]]]) -> str:
    return f"{Counts.pooled(Counts.of(*pair, match_overlap(*pair)) for pair in pairs).f1:.3f}"


def f1_at(threshold: float, scored: Agreement) -> str:
    return pooled_f1(
        (one.matched.reference, accepted(one.file.candidates.get(STAGE, ()), threshold)) for one in scored.scored
    )


def f1_with(change: Change, recordings: list[Recording]) -> str:
    rng = np.random.default_rng(0)
    changed = (Audio.from_samples(change(rng, Audio.from_file(each.audio).samples)) for each in recordings)
    found = (find_filled_pauses(audio).items for audio in changed)
    return pooled_f1(zip((reference(each, REFERENCE) for each in recordings), found, strict=True))


def alarm_row(name: str, recordings: list[Recording]) -> list[str]:
    sounds = [Audio.from_file(recording.audio).samples for recording in recordings]
    minutes = sum(map(len, sounds)) / RATE / 60
    row = [name, f"{minutes:.1f}"]
    for preset in PRESETS:
        tiers = (run_stage(samples, preset, STAGE) for samples in sounds)
        count = sum(len(tier.labelled) for tier in tiers if isinstance(tier, IntervalTier))
        row.append(f"{count / minutes:.2f} ({count})")
    return row


def cost(samples: np.ndarray, seconds: int) -> str:
    def work() -> None:
        for first in range(0, len(samples), seconds * RATE):
            find_filled_pauses(Audio.from_samples(samples[first : first + seconds * RATE]))

    return f"{cpu_seconds(work) * 60 * RATE / len(samples):.2f}"


def main() -> None:
    analysed = analyses_from_arguments(__doc__, "fillers")
    scores = {
        (name, preset): agree(analysed(source, preset), REFERENCE, STAGE, where=[f"language={language}"])
        for name, (source, language) in HELD_OUT.items()
        for preset in PRESETS
    }
    print_markdown(
        ["Speech", "Preset", "Hits", "Misses", "False alarms", "F1 (95% interval)", "Median boundary error"],
        (agreement_row(*key, scored) for key, scored in scores.items()),
    )
    print_markdown(
        ["F1 at threshold", *map(str, THRESHOLDS)],
        ([name, *(f1_at(threshold, scores[name, "default"]) for threshold in THRESHOLDS)] for name in HELD_OUT),
    )
    held_out = {name: corpus(source, language=language) for name, (source, language) in HELD_OUT.items()}
    print_markdown(
        ["F1 with", *held_out],
        ([name, *(f1_with(change, each) for each in held_out.values())] for name, change in CHANGES.items()),
    )
    fluent = [r for r in corpus("speechocean762", split="test") if float(r.columns["fluency"]) >= 8][::10]
    read = {"timit_sample": corpus("timit_sample"), "speechocean762 test, fluency 8 to 10, every tenth": fluent}
    print_markdown(["Found per minute in", "Minutes", *PRESETS], (alarm_row(*each) for each in read.items()))
    samples = np.concatenate([Audio.from_file(recording.audio).samples for recording in held_out["Serbian"][:20]])
    print(f"CPU seconds a minute: {cost(samples, 5)} in clips of 5 s, {cost(samples, 3600)} in one recording.")


if __name__ == "__main__":
    main()
