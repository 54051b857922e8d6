"""Retrain the shipped `fillers` model from the corpus manifests."""

import tempfile
from pathlib import Path

import typer

from phonoflu.networks.heads import CLASSES, save_head
from phonoflu.networks.model_file import SHIPPED, SUFFIX
from phonoflu.stages.fillers_encoder import KIND
from phonoflu.training.fillers.frames import encode
from phonoflu.training.fillers.network import fit, joined, new_head
from recipes.fillers.material import Material
from recipes.fillers.sources import Sources, seeded

MEMBERS, STEPS = 3, 3500
CAUTION = 0.6
"""Log-odds taken off. With it F1 is as good on held-out speakers, and fewer drawn-out words count in noisy speech."""
SHARES = {
    Material.croatian: 3,
    Material.varied_croatian: 4,
    Material.calls: 4,
    Material.pairs: 1,
    Material.fluent: 1,
    Material.drawn_out: 1,
    Material.spliced: 2,
    Material.halting: 2,
    Material.spoken: 2,
    Material.conversations: 2,
}
DATA = (
    "ParlaSpeech-HR, phone_sentences and filler_pairs; speechocean762 train and Piper voices, with fillers spliced in"
)


def main(
    manifests: Path = Path("corpora_manifests"),
    cache: Path = Path("out/training"),
    output: Path = SHIPPED / f"{KIND}{SUFFIX}",
) -> None:
    """Encode real and made-up hesitant speech (3.5 GB in the cache, while this runs), and fit the networks."""
    recorded = Sources(manifests, cache)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache, ignore_cleanup_errors=True) as folder:
        sources = []
        for speech, share in SHARES.items():
            recordings = encode(speech(Material(recorded, seeded(speech.__name__))), Path(folder, speech.__name__))
            sources += [[stretch for recording in recordings for stretch in recording]] * share
            print(f"Encoded {len(recordings)} clips: {speech.__name__}", flush=True)
        every, outputs = [stretch for source in sources for stretch in source], len(CLASSES[KIND]) - 1
        heads = [fit(new_head(every, outputs, n), sources, steps=STEPS, seed=n) for n in range(MEMBERS)]
    head = joined(heads)
    save_head({**head, "decide.bias": head["decide.bias"] - CAUTION}, KIND, {"data": DATA}, output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    typer.run(main)
