"""How each voice sounds in this very recording, with its seat, microphone and line.

The speaker network is trained to ignore those, but they are what tells whose a short word is.
"""

import numpy as np

from phonoflu.acoustics.bands import BANDS, FRAMES_PER_S
from phonoflu.acoustics.voiceprints import Scraps
from phonoflu.support.blocks import by_part, parts
from phonoflu.support.cores import in_threads

CEPSTRA = 19
PRIOR_FRAMES = 200
"""A voice's covariance starts from that of all speech, which counts as so many frames."""
MOST = 4
"""Nats by which one frame can speak against a voice."""
_SCRAPS = 1000  # at a time
_COSINES = np.cos(np.outer(np.arange(BANDS) + 0.5, np.arange(1, CEPSTRA + 1)) * np.pi / BANDS).astype(np.float32)


def timbre_scores(scraps: Scraps, owners: np.ndarray) -> np.ndarray:
    """Scraps x voices: the log likelihood, times seconds, under a Gaussian of the cepstra of each voice's scraps."""
    lengths, voices = np.diff(scraps.frames)[:, 0], np.unique(owners)

    def moments(part: slice) -> np.ndarray:
        """For each voice, the sums of the products of (1, cepstra) with themselves."""
        rows = np.insert(_cepstra(scraps.power, scraps.frames[part]).astype(float), 0, 1, axis=1)
        speaking = np.repeat(owners[part], lengths[part])
        return np.array([own.T @ own for own in (rows[speaking == voice] for voice in voices)])

    sums = np.sum(list(in_threads(moments, parts(len(owners), _SCRAPS))), axis=0)
    shared = _scatter(sums.sum(axis=0)) / lengths.sum() + 1e-3 * np.eye(CEPSTRA)
    means = sums[:, 0, 1:] / sums[:, 0, :1]
    roots = [np.linalg.cholesky((_scatter(own) + PRIOR_FRAMES * shared) / (own[0, 0] + PRIOR_FRAMES)) for own in sums]

    def scores(part: slice) -> np.ndarray:
        cepstra = _cepstra(scraps.power, scraps.frames[part])
        each = np.column_stack([_log_likelihoods(cepstra, *voice) for voice in zip(means, roots, strict=True)])
        starts = np.cumsum(lengths[part]) - lengths[part]
        return np.add.reduceat((each - each.max(axis=1, keepdims=True)).clip(-MOST), starts) / FRAMES_PER_S

    return by_part(scores, len(owners), _SCRAPS)


def _cepstra(bands: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Of the frames in each span (first, end), one span after the other."""
    lengths = np.diff(spans)[:, 0]
    power = bands[np.repeat(spans[:, 1] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())]
    power += 1e-8 * power.sum(axis=1, keepdims=True) + np.finfo(np.float32).tiny
    return np.log(power, out=power) @ _COSINES


def _scatter(moments: np.ndarray) -> np.ndarray:
    return moments[1:, 1:] - np.outer(moments[0, 1:], moments[0, 1:]) / moments[0, 0]


def _log_likelihoods(cepstra: np.ndarray, mean: np.ndarray, root: np.ndarray) -> np.ndarray:
    whitened = (cepstra - mean.astype(np.float32)) @ np.linalg.inv(root).T.astype(np.float32)
    return -0.5 * np.einsum("fc,fc->f", whitened, whitened) - np.log(root.diagonal()).sum()
