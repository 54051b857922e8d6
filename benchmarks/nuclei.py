"""The default `nuclei` method beside the 2021 scripts': native speech, learners' speech, filled pauses, and cost."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from benchmarks.common import corpus, cpu_seconds, print_markdown, reference, run_stage, samples_of
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.agreement.matching import Counts, instants, match_near
from phonoflu.annotation.tiers import Interval, PointTier
from phonoflu.evaluation.metrics import event_statistics
from phonoflu.evaluation.uncertainty import bootstrap_counts
from phonoflu.stages.nuclei_network import find_nuclei
from phonoflu.stages.phrases_adaptive import find_phrases
from recipes.degrade import add_noise, coloured_noise, reverberate, telephone, through_codec
from recipes.nuclei.alignment import count_syllables

PRESETS = ("default", "dejong2021")
TOLERANCE = 0.025
ADULT_AGE = 18
CONDITIONS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "as recorded": lambda samples, _: samples,
    "MP3, 32 kbit/s": lambda samples, _: through_codec(samples, "libmp3lame", 32_000),
    "telephone band": lambda samples, _: telephone(samples),
    "pink noise, 15 dB SNR": lambda samples, rng: add_noise(samples, coloured_noise(len(samples), 1, rng), 15),
    "reverberation of 0.6 s": lambda samples, rng: reverberate(samples, 0.6, 3, rng),
}


def nucleus_times(samples: np.ndarray, preset: str) -> list[float]:
    tier = run_stage(samples, preset, "nuclei")
    assert isinstance(tier, PointTier)
    return tier.times


def vowel_counts(sounds: Sequence[np.ndarray], vowels: Sequence[list[Interval]], preset: str) -> list[Counts]:
    found = (instants(nucleus_times(samples, preset)) for samples in sounds)
    return [Counts.of(a, b, match_near(a, b, TOLERANCE)) for a, b in zip(vowels, found, strict=True)]


def count_errors(counts: Sequence[Counts]) -> np.ndarray:
    """For each recording, the surplus of nuclei as a share of its vowels."""
    return np.array([(false_alarms - misses) / (hits + misses) for hits, misses, false_alarms in counts])


def _mean_errors(errors: np.ndarray) -> list[str]:
    return [f"{np.abs(errors).mean():.1%}", f"{errors.mean():+.1%}"]


def native_rows() -> Iterator[list[str]]:
    recordings = corpus("timit_sample")
    clean, vowels = samples_of(recordings), [reference(r, "vowels") for r in recordings]
    for condition, degrade in CONDITIONS.items():
        rng = np.random.default_rng(0)
        sounds = [degrade(samples, rng) for samples in clean]
        for preset in PRESETS:
            counts = vowel_counts(sounds, vowels, preset)
            low, high = bootstrap_counts(
                np.array(counts), event_statistics, [r.columns["speaker"] for r in recordings]
            )["f1"]
            total = Counts.pooled(counts)
            shares = f"{total.precision:.3f}", f"{total.recall:.3f}", f"{total.f1:.3f} ({low:.2f} to {high:.2f})"
            yield [condition, f"`{preset}`", *shares, *_mean_errors(count_errors(counts))]


def learner_rows() -> Iterator[list[object]]:
    rows = []
    for recording in corpus("speechocean762", split="test"):
        if syllables := count_syllables(recording.columns["text"]):
            samples = Audio.from_file(recording.audio).samples
            errors = (len(nucleus_times(samples, preset)) / syllables - 1 for preset in PRESETS)
            rows.append([float(recording.columns["age"]), float(recording.columns["fluency"]), *errors])
    age, fluency, default, published = np.array(rows).T
    groups = {"all": age > 0, "children": age < ADULT_AGE, "adults": age >= ADULT_AGE}
    groups |= {"fluency 8 or more": fluency >= 8, "fluency up to 6": fluency <= 6}
    for name, chosen in groups.items():
        yield [name, chosen.sum(), *_mean_errors(default[chosen]), *_mean_errors(published[chosen])]


def filler_rows() -> Iterator[list[object]]:
    for name, recordings in ("Serbian", corpus("parlaspeech", language="sr")), ("English", corpus("english_fillers")):
        inside: dict[str, list[int]] = {preset: [] for preset in PRESETS}
        for recording in recordings:
            if fillers := reference(recording, "fp_manual"):
                samples = Audio.from_file(recording.audio).samples
                for preset in PRESETS:
                    times = nucleus_times(samples, preset)
                    inside[preset] += [sum(start <= time <= end for time in times) for start, end, _ in fillers]
        for preset, counts in inside.items():
            yield [name, f"`{preset}`", *np.bincount(np.minimum(counts, 2), minlength=3)]


def seconds_per_minute() -> float:
    samples = np.concatenate(samples_of(corpus("timit_sample")))
    fresh = [Audio.from_samples(samples) for _ in range(3)]
    return cpu_seconds(lambda: find_nuclei(audio := fresh.pop(), find_phrases(audio))) * 60 * RATE / len(samples)


def main() -> None:
    print_markdown(["timit_sample", "Preset", "Precision", "Recall", "F1", "Count error", "Bias"], native_rows())
    print_markdown(
        ["speechocean762 test", "Sentences", "Count error", "Bias", "`dejong2021`: error", "bias"], learner_rows()
    )
    print_markdown(["Filled pauses", "Preset", "No nucleus", "One", "More"], filler_rows())
    print(f"Phrases and nuclei together take {seconds_per_minute():.3f} CPU seconds for a minute of speech.")


if __name__ == "__main__":
    main()
