"""Real sounds that are no speech, to put between and behind sentences: the clips of the corpus `sounds`."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np

from phonoflu.acoustics.amplitude import STEP
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.acoustics.sequences import summits, true_runs, windows
from phonoflu.corpus.recordings import find_recordings
from recipes.sounds import faded

STEADY = frozenset(
    ("airplane", "crackling_fire", "crickets", "engine", "helicopter", "rain", "sea_waves", "train", "vacuum_cleaner",
     "washing_machine", "wind", "clock_tick", "keyboard_typing", "chirping_birds")
)  # fmt: skip
"""The kinds that can go on behind a whole recording."""
AUDIBLE_DB, SHORTEST_GAP = 30, 31  # below a clip's loudest moment; in frames of 10 ms


def recorded_sounds(manifests: Path) -> dict[str, list[np.ndarray]]:
    """The clips of each kind."""
    clips = defaultdict(list)
    for recording in find_recordings([manifests / "sounds.toml"]):
        clips[recording.columns["kind"]].append(Audio.from_file(recording.audio).samples)
    return dict(clips)


def bursts(clip: np.ndarray) -> list[np.ndarray]:
    """The stretches of sound between a clip's silences of 0.3 s or more, each of unit power."""
    power = frame_power(clip)
    audible = power > power.max() * 10 ** (-AUDIBLE_DB / 10)
    closed = windows(windows(audible, SHORTEST_GAP).max(axis=1), SHORTEST_GAP).min(axis=1)
    loud = (run for run in true_runs(closed) if power[slice(*run)].max() > power.max() / 30)
    return [_unit(clip[max(first - 2, 0) * STEP : (end + 4) * STEP], 0.01, 0.04) for first, end in loud]


def single_breaths(clips: list[np.ndarray]) -> list[np.ndarray]:
    """Each breath in or out in clips of the kind `breathing`, of unit power and at most a second long."""
    found = []
    for clip in clips:
        level = 10 * np.log10(windows(frame_power(clip), 11).mean(axis=1) + 1e-12)
        for first, end in summits(10 ** (level / 20 - level.max() / 20), 0.1, 0.05, 0.4):
            cuts = np.linspace(first * STEP, end * STEP, 2 + (end - first) * STEP // RATE, dtype=int)
            found += [_unit(clip[a:b], 0.08, 0.1) for a, b in pairwise(cuts) if b - a > RATE // 6]
    return found


def frame_power(samples: np.ndarray) -> np.ndarray:
    """Of each whole 10 ms."""
    return samples[: len(samples) // STEP * STEP].reshape(-1, STEP).var(axis=1)


def _unit(sound: np.ndarray, rise: float, fall: float) -> np.ndarray:
    sound = faded(sound, rise, fall)
    return (sound / sound.std()).astype(np.float32)
