"""Retrain the shipped `phones` model from the corpus manifests and Debian's English prompts for Asterisk."""

from functools import partial
from pathlib import Path

import typer

from phonoflu.acoustics.alignment_network import KIND
from phonoflu.networks.encoder import WHISPER_TINY
from phonoflu.networks.model_file import SHIPPED, SUFFIX, ModelFile, save_model
from recipes.nuclei.sources import cached, callers, learners, synthesised
from recipes.phones.network import fit
from recipes.phones.scenes import Source, make_material
from recipes.phones.sources import is_held_out, studio

HOURS, STEPS = 4, 2000
ABOUT = {
    "encoder": WHISPER_TINY.version,
    "data": "speechocean762 train, phone_sentences, Asterisk's English prompts and Piper voices, all model-labelled",
}


def sources(manifests: Path, cache: Path) -> list[Source]:
    """Most of the learners are children, so they are more often slowed down; studio speech is slow, and is sped up."""
    calls = cached(cache / "callers.npz", partial(callers, manifests))
    return [
        Source(cached(cache / "learners.npz", partial(learners, manifests)), 0.42, (0.8, 1.12)),
        Source([call for call in calls if not is_held_out(call.speaker)], 0.26, (0.88, 1.18)),
        Source(cached(cache / "synthesised.npz", partial(synthesised, manifests)), 0.22, (0.85, 1.2)),
        Source(cached(cache / "studio.npz", studio), 0.1, (0.8, 1.2)),
    ]


def main(
    manifests: Path = Path("corpora_manifests"),
    cache: Path = Path("out/training"),
    output: Path = SHIPPED / f"{KIND}{SUFFIX}",
) -> None:
    """Align English speech with its text by PocketSphinx, and fit the network on those phones."""
    print("Aligning the sentences, and joining them into recordings", flush=True)
    material = make_material(sources(manifests, cache), HOURS)
    save_model(ModelFile(KIND, ABOUT, fit(material, STEPS)), output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    typer.run(main)
