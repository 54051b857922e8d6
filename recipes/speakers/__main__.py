"""Retrain the shipped `speakers` model from the corpus manifests."""

from pathlib import Path

import typer

from phonoflu.acoustics.voice_network import KIND
from phonoflu.networks.model_file import SHIPPED, SUFFIX, ModelFile, save_model
from recipes.speakers.material import make_material
from recipes.speakers.network import fit
from recipes.speakers.sources import CORPORA, speakers_of, spoken_parts
from recipes.speakers.teacher import Teacher

ABOUT = {"data": "speechocean762 train, phone_sentences and ParlaSpeech-HR; taught by Resemblyzer"}


def main(
    manifests: Path = Path("corpora_manifests"), output: Path = SHIPPED / f"{KIND}{SUFFIX}", steps: int = 3500
) -> None:
    """Make more voices of the corpora's speakers, have the teacher describe them, and fit the network."""
    print("Preparing the voices", flush=True)
    clips = (
        (corpus, spoken_parts(recordings))
        for corpus, name in enumerate(CORPORA)
        for recordings in speakers_of(manifests, name, "train").values()
    )
    network = fit(make_material(clips, Teacher().describe), steps)
    save_model(ModelFile(KIND, ABOUT, network.arrays()), output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    typer.run(main)
