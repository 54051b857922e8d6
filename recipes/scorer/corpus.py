"""The train split of speechocean762: its scores, and each speaker's views."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.corpus.manifests import read_manifest
from phonoflu.corpus.recordings import Recording, find_recordings
from phonoflu.corpus.tables import read_table
from recipes.scorer.views import Row, plain_view, random_view

RATED = ("fluency", "accuracy")
"""The corpus's names for the scorer's two scores."""
RANDOM_VIEWS = 4


def sentences_of(manifest: Path, split: str) -> list[Recording]:
    return [recording for recording in find_recordings([manifest]) if recording.columns["split"] == split]


def column(sentences: Sequence[Recording], name: str) -> np.ndarray:
    return np.array([float(sentence.columns[name]) for sentence in sentences])


def targets(manifest: Path, sentences: Sequence[Recording]) -> np.ndarray:
    """Sentences x (fluency, pronunciation, prosody, total). The last two only help the network to learn.

    The corpus's scores are medians, so whole numbers. The single raters' mean, where there is one, is finer.
    """
    given: dict[str, list[tuple[float, float]]] = {}
    for row in read_table(read_manifest(manifest).table.with_name("raters.csv")).rows:
        given.setdefault(row["id"], []).append((float(row["fluency"]), float(row["prosodic"])))
    fluency, prosody = np.array([np.mean(given[sentence.id], axis=0) for sentence in sentences]).T
    fluency = (fluency + column(sentences, "fluency")) / 2
    return np.column_stack([fluency, column(sentences, "accuracy"), prosody, column(sentences, "total")])


def speaker_views(files: dict[int, Path]) -> list[list[Row]]:
    """The plain view of one speaker's numbered sentences, and then the random ones."""
    sentences = {number: Audio.from_file(path) for number, path in files.items()}
    rng = np.random.default_rng(min(files))
    return [plain_view(sentences), *(random_view(sentences, rng) for _ in range(RANDOM_VIEWS))]
