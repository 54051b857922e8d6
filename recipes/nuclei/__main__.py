"""Retrain the shipped `nuclei` model from the corpus manifests."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import typer

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.vowel_network import KIND
from phonoflu.corpus.recordings import find_recordings
from phonoflu.networks.model_file import SHIPPED, SUFFIX, save_model
from recipes.nuclei.network import Examples, Network, fit
from recipes.nuclei.scenes import Extras, Speech, make_scenes, varied_input
from recipes.nuclei.sources import Utterance, cached, callers, held_out, learners, synthesised
from recipes.nuclei.targets import SPEECH, SYLLABLES, UNKNOWN, Piece, aligned_piece

FIRST_SHARES, FIRST_HOURS, FIRST_STEPS = (0.56, 0.22, 0.22), 8, 3000
SECOND_SHARES, SECOND_HOURS, SECOND_STEPS = (0.48, 0.1, 0.07, 0.35), 4, 4500
# Most of the learners are children, so their speech is more often slowed down than sped up.
LEARNER_SPEEDS, CALLER_SPEEDS, ADULT_SPEEDS = (0.85, 1.12), (0.88, 1.15), (0.85, 1.2)
LEARNERS_HELD_OUT, CALLERS_HELD_OUT = 6, 5
"""One speaker in this many is left for choosing the thresholds."""
MIN_SPEECH, MAX_UNEXPLAINED = 30, 40
"""Frames: less speech is a failed alignment, and more loud sound beside a caller's words is someone else's talk."""
DATA = "speechocean762 train, the Wake-Up-Word Corpus II, ParlaSpeech-HR, korean_fillers, ESC-50 and Piper voices"


def english(manifests: Path, cache: Path) -> tuple[list[Piece], list[Piece], list[Piece]]:
    """The aligned sentences of the learners, the callers and the synthetic voices."""
    read, called, spoken = (
        cached(cache / f"{make.__name__}.npz", partial(make, manifests)) for make in (learners, callers, synthesised)
    )
    called_pieces = _pieces(called, held_out(called, CALLERS_HELD_OUT))
    return (
        _pieces(read, held_out(read, LEARNERS_HELD_OUT)),
        [piece for piece in called_pieces if np.sum(piece.targets[:, SYLLABLES] == UNKNOWN) < MAX_UNEXPLAINED],
        _pieces(spoken, is_dry=True),
    )


def _pieces(utterances: Sequence[Utterance], without: Sequence[str] = (), *, is_dry: bool = False) -> list[Piece]:
    pieces = (aligned_piece(one, is_dry=is_dry) for one in utterances if one.speaker not in without)
    return [piece for piece in pieces if np.sum(piece.targets[:, SPEECH] > 0.5) >= MIN_SPEECH]


def examples(
    groups: Sequence[Sequence[Piece]], shares: Sequence[float], extras: Extras, hours: float, seed: int
) -> Examples:
    """`groups` are the learners, the callers, and then other adults."""
    kinds = list(map(Speech, groups, shares, (LEARNER_SPEEDS, CALLER_SPEEDS, ADULT_SPEEDS, ADULT_SPEEDS)))
    return Examples.of(make_scenes(kinds, extras, hours, seed), partial(varied_input, rng=np.random.default_rng(0)))


def croatian(manifests: Path, network: Network) -> list[Piece]:
    recordings = (r for r in find_recordings([manifests / "parlaspeech.toml"]) if r.columns["language"] == "hr")
    return [network.label(Audio.from_file(recording.audio).samples) for recording in recordings]


def main(
    manifests: Path = Path("corpora_manifests"),
    cache: Path = Path("out/training"),
    output: Path = SHIPPED / f"{KIND}{SUFFIX}",
) -> None:
    """Align English speech with its text, fit the network on that, let it label Croatian, and go on with both."""
    print("Aligning the English sentences", flush=True)
    aligned, extras = english(manifests, cache), Extras.load(manifests)
    print("Fitting the network on English", flush=True)
    first = examples(aligned, FIRST_SHARES, extras, FIRST_HOURS, seed=2)
    network = fit(first, FIRST_STEPS)
    print("Fitting it further, with the Croatian speech that it has labelled", flush=True)
    second = examples([*aligned, croatian(manifests, network)], SECOND_SHARES, extras, SECOND_HOURS, seed=3)
    network = fit(first.joined(second), SECOND_STEPS, network, seed=1)
    save_model(network.as_model(f"{DATA}, all model-labelled"), output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    typer.run(main)
