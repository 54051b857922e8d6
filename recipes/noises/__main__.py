"""Retrain the shipped `noises` model from the corpus manifests."""

import tempfile
from pathlib import Path

import typer

from phonoflu.networks.heads import CLASSES, save_head
from phonoflu.networks.model_file import SHIPPED, SUFFIX
from phonoflu.stages.noises import KIND
from phonoflu.training.fillers.frames import encode
from phonoflu.training.fillers.network import fit, joined, new_head
from recipes.fillers.sources import Sources, seeded
from recipes.noises.pieces import Pieces
from recipes.noises.scenes import make_scenes

HOURS, MEMBERS, STEPS = 4, 2, 2500


def main(
    manifests: Path = Path("corpora_manifests"),
    cache: Path = Path("out/training"),
    output: Path = SHIPPED / f"{KIND}{SUFFIX}",
) -> None:
    """Encode scenes of speech and noises (1.1 GB in the cache, while this runs), and fit the networks."""
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache, ignore_cleanup_errors=True) as folder:
        scenes = make_scenes(Pieces(Sources(manifests, cache), seeded(KIND)), HOURS)
        frames = [stretch for scene in encode(scenes, Path(folder, KIND)) for stretch in scene]
        print(f"Encoded {HOURS} hours of scenes", flush=True)
        outputs = len(CLASSES[KIND]) - 1
        heads = [fit(new_head(frames, outputs, n), [frames], steps=STEPS, seed=n, rare=False) for n in range(MEMBERS)]
    data = "ESC-50, music and made-up sounds, among speechocean762 train, ParlaSpeech-HR and other speech"
    save_head(joined(heads), KIND, {"data": data}, output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    typer.run(main)
