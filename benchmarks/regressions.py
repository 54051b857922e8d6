"""The regressions of Fontan et al., Kondo et al. and de Jong et al., on speechocean762's five raters' mean fluency."""

from argparse import ArgumentParser
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import phonoflu
from benchmarks.common import MANIFESTS, print_markdown
from phonoflu.corpus.manifests import read_manifest
from phonoflu.ratings.dataset import Target
from phonoflu.ratings.fit import fit_ratings
from phonoflu.ratings.listeners.reliability import rater_reliability
from phonoflu.ratings.wording import reliability_sections

CORPUS = "speechocean762"
MODELS = [  # feature set, preset, and the paper's R for each sentence and each speaker
    ("fontan2018", "fontan2018", "0.82 / 0.92"),
    ("kondo2020", "fontan2018", "0.73 / 0.83"),  # the two presets make the same tiers
    ("fontan2018", "default", ""),
    ("kondo2020", "default", ""),
    ("dejong2021-fillers", "default", ""),
    ("dejong2021", "default", ""),
    ("measures", "default", ""),
]

Analyses = Callable[[str, str], Path]


def analyses_from_arguments(description: str | None, name: str) -> Analyses:
    """A function from a corpus and a preset to their output folder, which is made on first use."""
    parser = ArgumentParser(description=description)
    parser.add_argument("--analyses", type=Path, help="use the folders CORPUS.PRESET in this one, as they are")
    ready = parser.parse_args().analyses

    @cache
    def analysed(corpus: str, preset: str) -> Path:
        folder = (ready or Path("out", name)) / f"{corpus}.{preset}"
        if not ready:
            phonoflu.analyze(MANIFESTS / f"{corpus}.toml", folder, preset=preset)
        return folder

    return analysed


def both(figures: dict[str, Any]) -> str:
    return f"{figures['r']:.2f} / {figures['per_speaker']['r']:.2f}"


def main() -> None:
    analysed = analyses_from_arguments(__doc__, "regressions")
    raters = read_manifest(MANIFESTS / f"{CORPUS}.toml").table.with_name("raters.csv")
    for title, header, rows in reliability_sections(rater_reliability(raters, target="fluency")):
        print(f"{title}\n")
        print_markdown(header, rows)

    fits = [
        fit_ratings(analysed(CORPUS, preset), Target("fluency", raters), features=name) for name, preset, _ in MODELS
    ]
    table = [
        [
            f"`{name}`" + ", the paper's preset" * (preset != "default"),
            paper,
            both(fit["in_sample"]),
            both(fit),
            "{:.2f} to {:.2f}".format(*fit["interval"]),
            f"{fit['rmse']:.2f}",
        ]
        for (name, preset, paper), fit in zip(MODELS, fits, strict=True)
    ]
    mean, duration = (fits[-1]["baselines"][name] for name in ("mean", "duration"))
    table += [
        ["duration alone", "", "", both(duration), "", f"{duration['rmse']:.2f}"],
        ["the mean", "", "", "", "", f"{mean['rmse']:.2f}"],
    ]
    print("r for each sentence / each speaker\n")
    print_markdown(["Predictors", "The paper", "In-sample", "Held-out speakers", "95% interval", "RMSE"], table)

    for fit in fits[:2]:
        print(
            f"{fit['features']}: {fit['n']} sentences; rejected: {', '.join(fit['regression']['rejected']) or 'none'}\n"
        )
        terms = fit["regression"]["predictors"]
        table = [[f"`{t['name']}`", f"{t['beta']:.2f}", f"{t['share']:.0%}", f"{t['beta_share']:.0%}"] for t in terms]
        print_markdown(["Predictor", "Beta", "Share of R²", "Share of the betas"], table)
    curve = fits[0]["recordings_curve"]
    print_markdown(
        ["Sentences", *(str(point["recordings"]) for point in curve)],
        [["R²", *(f"{point['r2']:.2f}" for point in curve)]],
    )


if __name__ == "__main__":
    main()
