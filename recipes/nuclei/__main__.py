"""Retrain the shipped `nuclei` model from the corpus manifests."""

from functools import partial
from pathlib import Path

import numpy as np
import typer

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.vowel_network import KIND
from phonoflu.corpus.recordings import find_recordings
from phonoflu.networks.model_file import SHIPPED, SUFFIX, ModelFile, save_model
from recipes.nuclei.network import fit
from recipes.nuclei.scenes import Source, make_scenes, varied_input
from recipes.nuclei.sources import cached, learners, synthesised, training_sentences
from recipes.nuclei.targets import aligned_piece, one_syllable
from recipes.nuclei.teacher import Projection, Teacher

TEACHER_HOURS, TEACHER_STEPS = 3, 2500
HOURS, STEPS = 4, 8000
# Most of the learners are children, so their speech is more often slowed down than sped up.
LEARNER_SPEEDS, ADULT_SPEEDS = (0.78, 1.1), (0.85, 1.2)


def main(
    manifests: Path = Path("corpora_manifests"),
    cache: Path = Path("out/training"),
    output: Path = SHIPPED / f"{KIND}{SUFFIX}",
) -> None:
    """Align English speech with its text, fit a teacher on that, and fit the network on what the teacher labels."""
    print("Aligning the learners' and the synthesised sentences", flush=True)
    aligned = [aligned_piece(u) for u in cached(cache / "learners.npz", partial(learners, manifests))]
    spoken = cached(cache / "synthesised.npz", partial(synthesised, manifests))
    natives = [aligned_piece(utterance, is_dry=True) for utterance in spoken]
    fillers = [
        one_syllable(Audio.from_file(r.audio).samples, ends_in_nasal=r.columns["label"] == "um")
        for r in find_recordings([manifests / "korean_fillers.toml"])
        if r.columns["label"] != "other"
    ]

    print("Fitting the teacher", flush=True)
    sources = [Source(aligned, 0.6, LEARNER_SPEEDS), Source(natives, 0.4, ADULT_SPEEDS)]
    projection = Projection.fit(scene.samples for scene in make_scenes(sources, fillers, hours=0.1, seed=0))
    scenes = make_scenes(sources, fillers, TEACHER_HOURS, seed=1)
    teacher = Teacher(projection, fit(scenes, projection.describe, TEACHER_STEPS))

    print("Labelling the learners' and the Croatian speech", flush=True)
    croatian = [r for r in find_recordings([manifests / "parlaspeech.toml"]) if r.columns["language"] == "hr"]
    sources = [
        Source([teacher.label(Audio.from_file(r.audio).samples) for r in recordings], share, speeds)
        for recordings, share, speeds in (
            (training_sentences(manifests), 0.5, LEARNER_SPEEDS),
            (croatian, 0.28, ADULT_SPEEDS),
        )
    ] + [Source(natives, 0.22, ADULT_SPEEDS)]

    print("Fitting the network", flush=True)
    scenes = make_scenes(sources, fillers, HOURS, seed=2)
    network = fit(scenes, partial(varied_input, rng=np.random.default_rng(0)), STEPS)
    about = {"data": "speechocean762 train, ParlaSpeech-HR, korean_fillers and Piper voices, all model-labelled"}
    save_model(ModelFile(KIND, about, network.arrays()), output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    typer.run(main)
