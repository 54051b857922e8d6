"""The paper's Figures 3 and 4: the training scores' densities, and their ROC curve, each with the cut-point."""

from pathlib import Path

import numpy as np

from phonoflu.agreement.syllables import roc_curve
from phonoflu.evaluation.plots import COLOURS, plot


def plot_density(path: Path, truth: np.ndarray, scores: np.ndarray, cut: float) -> None:
    from scipy.stats import gaussian_kde

    along = np.linspace(scores.min(), scores.max(), 200)
    with plot(path, "Scores of the training syllables", "score", "density") as axes:
        for colour, name, side in zip(COLOURS, ("other syllables", "filled pauses"), (~truth, truth), strict=False):
            density = gaussian_kde(scores[side])(along)
            axes.fill_between(along, density, color=colour, alpha=0.45, label=f"{name} ({side.sum()})")
        axes.axvline(cut, ymax=0.8, color="black", lw=1, label=f"cut-point {cut:.4f}")
        axes.set_ylim(0, 1.25 * axes.get_ylim()[1])
        axes.legend(frameon=False, loc="upper right")


def plot_roc(path: Path, truth: np.ndarray, scores: np.ndarray, cut: float) -> None:
    roc, found = roc_curve(truth, scores), scores > cut
    with plot(path, "ROC of the training syllables", "false positive rate", "true positive rate", (4.8, 4.8)) as axes:
        axes.plot([0, 1], [0, 1], ":", color="grey")
        axes.plot([0, *roc.false_positive_rate], [0, *roc.true_positive_rate], color=COLOURS[0])
        axes.plot(found[~truth].mean(), found[truth].mean(), "o", color=COLOURS[1], label=f"cut-point {cut:.4f}")
        axes.legend(frameon=False, loc="lower right")
