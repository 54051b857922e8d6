"""The shipped scorer english-l2: accuracy on speechocean762's test split, what moves its scores, and avalinguo."""

from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import corpus, print_markdown
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.corpus.recordings import Recording
from phonoflu.evaluation.metrics import pearson, spearman
from phonoflu.evaluation.splits import group_means
from phonoflu.evaluation.uncertainty import bootstrap_interval
from phonoflu.ratings.scorer.addon import ScorerAddon
from phonoflu.study.parallel import parallel_map
from recipes.degrade import add_noise, coloured_noise, reverberate, telephone, through_codec
from recipes.scorer.corpus import RATED, column

LEVELS = ("low", "intermediate", "high")
EVERY = 10  # the changes are tried on one test sentence in this many

Change = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def with_room_tone(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Three seconds at each end, as loud as the recording's quietest tenth."""
    level = np.quantile(samples[: len(samples) // 800 * 800].reshape(-1, 800).std(axis=1), 0.1)
    before, after = (level * coloured_noise(3 * RATE, 1, rng) for _ in range(2))
    return np.concatenate([before, samples, after])


CHANGES: dict[str, Change] = {
    "3 s of digital silence at each end": lambda samples, _: np.pad(samples, 3 * RATE),
    "3 s of room noise at each end": with_room_tone,
    "26 dB quieter, in 16 bits": lambda samples, _: (samples * 0.05 * 2**15).round() / 2**15,
    "MP3 at 32 kbit/s": lambda samples, _: through_codec(samples, "libmp3lame", 32_000),
    "played twice": lambda samples, _: np.tile(samples, 2),
    "pink noise 15 dB below the speech": lambda samples, rng: add_noise(samples, coloured_noise(RATE * 9, 1, rng), 15),
    "reverberation of 0.5 s": lambda samples, rng: reverberate(samples, 0.5, 5, rng),
    "telephone band": lambda samples, _: telephone(samples),
}


def score(model: str, change: str, files: Sequence[Path]) -> np.ndarray:
    """Dimensions x (score, low, high) of the files joined into one recording; NaN without speech."""
    samples = np.concatenate([Audio.from_file(path).samples for path in files])
    if change:
        samples = CHANGES[change](samples, np.random.default_rng(0))
    addon = ScorerAddon(model)
    values = addon(Audio.from_samples(samples), {}, {}).values
    return np.array([values.get(name, np.nan) for name in addon.columns], float).reshape(len(RATED), -1)


def score_each(model: str, recordings: Sequence[Recording], change: str = "") -> np.ndarray:
    return np.array(list(parallel_map(partial(score, model, change), [[each.audio] for each in recordings])))


def scored(model: str, recordings: list[Recording]) -> tuple[list[Recording], np.ndarray]:
    said = score_each(model, recordings)
    kept = ~np.isnan(said[:, 0, 0])
    print(f"{kept.sum()} of {len(kept)} recordings have a score.\n")
    return [each for each, keep in zip(recordings, kept, strict=True) if keep], said[kept]


def speakers_of(recordings: Sequence[Recording]) -> np.ndarray:
    return np.array([each.columns["speaker"] for each in recordings])


def with_interval(statistic: Callable[..., float], a: np.ndarray, b: np.ndarray, groups: np.ndarray) -> str:
    low, high = bootstrap_interval(lambda rows: statistic(a[rows], b[rows]), groups)
    return f"{statistic(a, b):.3f} ({low:.2f} to {high:.2f})"


def accuracy_tables(sentences: list[Recording], said: np.ndarray) -> None:
    speakers, truth = speakers_of(sentences), np.column_stack([column(sentences, name) for name in RATED])
    seconds, rows = np.array([Audio.from_file(each.audio).duration for each in sentences]), []
    for name, true, (score, low, high) in zip(RATED, truth.T, said.transpose(1, 2, 0), strict=True):
        means = [group_means(values, speakers) for values in (true, score)]
        rows.append(
            [
                name,
                with_interval(pearson, true, score, speakers),
                with_interval(pearson, means[0], means[1], np.unique(speakers)),
                f"{np.sqrt(np.mean((true - score) ** 2)):.2f}",
                f"{np.mean((low <= true) & (true <= high)):.1%}",
                f"{np.mean(high - low):.1f}",
                f"{pearson(true, -seconds):.2f}",
            ]
        )
    print_markdown(["Rating", "r, sentences", "r, speakers", "RMSE", "In the interval", "Its width", "Duration"], rows)
    age, female = column(sentences, "age"), np.array([each.columns["gender"] == "f" for each in sentences])
    groups = {"under 10": age < 10, "10 to 17": (age >= 10) & (age < 18), "18 and over": age >= 18}
    rows = []
    for name, among in (groups | {"female": female, "male": ~female}).items():
        rows.append([name, str(len(set(speakers[among])))])
        for true, score in zip(truth[among].T, said[among, :, 0].T, strict=True):
            errors = score - true
            rows[-1] += [f"{pearson(true, score):.2f}", f"{np.sqrt(np.mean(errors**2)):.2f}", f"{errors.mean():+z.2f}"]
    print_markdown(["Group", "Speakers", "Fluency: r", "RMSE", "bias", "Pronunciation: r", "RMSE", "bias"], rows)


def change_table(model: str, sentences: list[Recording], said: np.ndarray) -> None:
    moves = {name: (score_each(model, sentences[::EVERY], name) - said[::EVERY])[:, :, 0] for name in CHANGES}
    speakers = speakers_of(sentences)
    files = [[each.audio for each in sentences if each.columns["speaker"] == name] for name in np.unique(speakers)]
    joined = np.array(list(parallel_map(partial(score, model, ""), files)))[:, :, 0]
    means = np.column_stack([group_means(scores, speakers) for scores in said[:, :, 0].T])
    moves["a speaker's sentences joined, against their mean"] = joined - means
    print_markdown(
        ["Change", "n", "Fluency: mean size", "mean", "largest", "Pronunciation: mean size", "mean", "largest"],
        (
            [name, len(move), *(f"{x:z.2f}" for by in move.T for x in (abs(by).mean(), by.mean(), abs(by).max()))]
            for name, every in moves.items()
            for move in [every[~np.isnan(every[:, 0])]]
        ),
    )
    print(f"Joined recordings within 0.5 of the mean: {(abs(joined - means) <= 0.5).sum(axis=0)} of {len(joined)}.\n")


def avalinguo_table(model: str) -> None:
    clips, said = scored(model, corpus("avalinguo"))
    speakers = speakers_of(clips)
    level = group_means([LEVELS.index(each.columns["level"]) for each in clips], speakers)
    fluency = group_means(said[:, 0, 0], speakers)
    means = [f"{fluency[level == code].mean():.1f}" for code in range(len(LEVELS))]
    rho = with_interval(spearman, level, fluency, np.unique(speakers))
    print_markdown(["Speakers", "Spearman's rho", *LEVELS], [[len(level), rho, *means]])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="english-l2", help="a retrained scorer to measure instead")
    model = parser.parse_args().model
    sentences, said = scored(model, corpus("speechocean762", split="test"))
    accuracy_tables(sentences, said)
    avalinguo_table(model)
    change_table(model, sentences, said)


if __name__ == "__main__":
    main()
