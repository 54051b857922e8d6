"""How far a loud sound or a fade changes the default counts, and whether the two kinds of pause agree."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from benchmarks.common import corpus, print_markdown
from benchmarks.known_pauses import joined_sentences
from phonoflu.acoustics.audio import RATE, Audio
from phonoflu.annotation.spans import gaps
from phonoflu.stages.nuclei_network import find_nuclei
from phonoflu.stages.phrases_adaptive import find_phrases
from phonoflu.stages.pseudo_syllables import find_in_phrases
from phonoflu.stages.segments import find_segments
from recipes.degrade import add_noise, coloured_noise

LOUDER_DB, FADE_DB, HISS_DB = 30, 30, 55
GAP = 0.3
RECORDINGS, CLIPS_JOINED = 8, 4


def chime() -> np.ndarray:
    times = np.arange(round(1.2 * RATE)) / RATE
    return np.sin(2 * np.pi * np.outer(times, [660, 990, 1650])) @ [1, 0.5, 0.25] * np.exp(-3 * times)


def thump() -> np.ndarray:
    times = np.arange(round(0.4 * RATE)) / RATE
    return (np.sin(2 * np.pi * 90 * times) + coloured_noise(len(times), 2, np.random.default_rng(0))) / 1e3**times


def _beside(sound: np.ndarray, *, before: bool) -> Callable[[np.ndarray], np.ndarray]:
    def added(speech: np.ndarray) -> np.ndarray:
        loud = np.pad(sound / np.abs(sound).max() * np.abs(speech).max() * 10 ** (LOUDER_DB / 20), round(GAP * RATE))
        return np.concatenate([loud, speech] if before else [speech, loud])

    return added


CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "a chime before": _beside(chime(), before=True),
    "a thump after": _beside(thump(), before=False),
    "fading out": lambda speech: speech * np.logspace(0, -FADE_DB / 20, len(speech)),
    "fading in": lambda speech: speech * np.logspace(-FADE_DB / 20, 0, len(speech)),
}


def counts(samples: np.ndarray) -> tuple[int, int]:
    """Syllables and pseudo-syllables. No noise is marked, so the levels alone must cope."""
    audio = Audio.from_samples(samples)
    phrases = find_phrases(audio)
    units = find_in_phrases(audio, find_segments(audio), phrases).items
    return len(find_nuclei(audio, phrases).items), sum(unit.label == "ps" for unit in units)


def changes(recordings: Sequence[np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
    """For each change to the sound, recordings x (syllables, pseudo-syllables): the relative change of the count."""
    plain = np.array([counts(samples) for samples in recordings])
    for name, change in CHANGES.items():
        yield name, np.array([counts(change(samples)) for samples in recordings]) / plain - 1


def material() -> dict[str, list[np.ndarray]]:
    rng = np.random.default_rng(0)
    natives = [add_noise(joined.samples, rng.standard_normal(RATE), HISS_DB) for joined in joined_sentences()]
    clips = corpus("parlaspeech", language="sr")
    starts = range(0, len(clips) - CLIPS_JOINED, len(clips) // RECORDINGS)[:RECORDINGS]
    sounds = ([Audio.from_file(clip.audio).samples for clip in clips[at : at + CLIPS_JOINED]] for at in starts)
    return {"timit_sample": natives, "parlaspeech": [np.concatenate([s / s.std() for s in parts]) for parts in sounds]}


def pauses_kept() -> tuple[int, int]:
    """The silent pauses of avalinguo, and those of them that lie within a pause between pseudo-syllables."""
    pauses = kept = 0
    for recording in corpus("avalinguo"):
        audio = Audio.from_file(recording.audio)
        phrases = find_phrases(audio)
        units = find_in_phrases(audio, find_segments(audio), phrases).items
        silences = gaps(unit for unit in units if unit.label == "ps")
        for pause in gaps(phrases.items):
            pauses += 1
            kept += any(silence.start <= pause.start and pause.end <= silence.end for silence in silences)
    return pauses, kept


def main() -> None:
    rows = [
        [name, change, *(f"{found.mean():+.1%} ({np.abs(found).max():.0%})" for found in relative.T)]
        for name, recordings in material().items()
        for change, relative in changes(recordings)
    ]
    print_markdown(["Speech", "Change", "Syllables", "Pseudo-syllables"], rows)
    print("Of {} silent pauses in avalinguo, {} lie within a pause between pseudo-syllables.".format(*pauses_kept()))


if __name__ == "__main__":
    main()
