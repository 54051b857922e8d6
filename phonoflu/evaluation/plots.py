"""The evaluation's plots, as PNG files. Labels are shown as written, never as mathtext."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from phonoflu.evaluation.metrics import varies
from phonoflu.support.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")
_MAX_POINTS = 5000
_STYLE = {"text.parse_math": False, "text.usetex": False, "axes.spines.top": False, "axes.spines.right": False}


@contextmanager
def plot(path: Path, title: str, x: str = "", y: str = "", size: tuple[float, float] = (6, 4.5)) -> Iterator["Axes"]:
    """Yield labelled axes to draw on, and save them."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")
        figure = Figure(size, dpi=130, layout="constrained")
        figure.suptitle(title, fontsize=11, wrap=True)
        yield figure.add_subplot(xlabel=x, ylabel=y)
        with replacing(path) as draft:
            figure.savefig(draft, format="png")


def plot_scatter(path: Path, title: str, truth: np.ndarray, predicted: np.ndarray, rating: str = "rating") -> None:
    """Ratings against predictions, with their regression line and the line of equality."""
    shown = slice(None, None, -(-len(truth) // _MAX_POINTS))
    ends = np.array([predicted.min(), predicted.max()])
    with plot(path, title, f"predicted {rating}", f"rated {rating}") as axes:
        axes.scatter(
            predicted[shown], truth[shown], 16, COLOURS[0], alpha=min(0.9, 10 / len(truth[shown]) ** 0.5), lw=0
        )
        axes.plot(ends, ends, ":", color="grey", label="equal")
        if varies(predicted):
            slope, offset = np.polyfit(predicted, truth, 1)
            axes.plot(ends, slope * ends + offset, color=COLOURS[1], label=f"y = {slope:.2f}x {offset:+.2f}")
        axes.legend(frameon=False, loc="upper left")


def plot_confusion(path: Path, title: str, counts: np.ndarray, levels: Sequence[str]) -> None:
    """Counts, shaded by their share of the true level."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = 4 + len(levels) / 4
    with plot(path, title, "predicted", "rated", (side + 0.7, side)) as axes:
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(levels)), levels, rotation=30, ha="right")
        axes.set_yticks(range(len(levels)), levels)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=colour)


def plot_residuals(path: Path, title: str, residuals: np.ndarray) -> None:
    """A quantile plot, in which normal residuals follow the line."""
    from scipy.special import ndtri

    shares = (np.arange(count := min(len(residuals), _MAX_POINTS)) + 0.5) / count
    normal = ndtri(shares)
    with plot(path, title, "normal quantile", "residual") as axes:
        axes.plot(normal, residuals.mean() + normal * residuals.std(), color=COLOURS[1])
        axes.scatter(normal, np.quantile(residuals, shares, method="hazen"), 10, COLOURS[0], lw=0)


def plot_curve(
    path: Path, title: str, x: tuple[str, ArrayLike], y: tuple[str, ArrayLike], errors: ArrayLike | None = None
) -> None:
    """`x` and `y` are each a label and values; `x` counts something."""
    with plot(path, title, x[0], y[0]) as axes:
        axes.errorbar(x[1], y[1], errors, marker="o", markersize=4, capsize=2, color=COLOURS[0])
        axes.locator_params("x", integer=True)


def plot_bars(path: Path, title: str, x: str, names: Sequence[str], series: Mapping[str, ArrayLike]) -> None:
    """Horizontal bars: for each name, one from each series."""
    height = 0.8 / len(series)
    with plot(path, title, x, size=(7, 1.8 + 0.2 * len(names) * len(series))) as axes:
        for number, (label, values) in enumerate(series.items()):
            places = np.arange(len(names)) + (number + 0.5) * height - 0.4
            axes.barh(places, values, height, color=COLOURS[number], label=label)
        axes.set_yticks(range(len(names)), names, fontsize=8)
        axes.set_ylim(len(names) - 0.4, -0.6)
        axes.axvline(0, color="black", lw=0.8)
        if len(series) > 1:
            axes.figure.legend(frameon=False, loc="outside lower center", ncols=len(series))
