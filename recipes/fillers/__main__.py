"""Retrain the shipped `fillers` model from the corpus manifests."""

import tempfile
from pathlib import Path

import typer

from phonoflu.networks.model_file import SHIPPED, SUFFIX
from phonoflu.stages.fillers_head import KIND, save_head
from phonoflu.training.fillers.frames import encode
from phonoflu.training.fillers.network import fit, joined, new_head
from recipes.fillers.material import Material

# With more steps, or more made-up speech, a network learns the splicing and does worse on real English.
MEMBERS, STEPS = 4, 1000
SHARES = {
    Material.croatian: 4,
    Material.varied_croatian: 4,
    Material.fluent: 2,
    Material.spliced: 2,
    Material.spoken: 2,
    Material.conversations: 2,
}


def main(
    manifests: Path = Path("corpora_manifests"),
    cache: Path = Path("out/training"),
    output: Path = SHIPPED / f"{KIND}{SUFFIX}",
) -> None:
    """Encode Croatian and made-up English speech (2.8 GB in the cache, while this runs), and fit the networks."""
    material = Material(manifests, cache)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache, ignore_cleanup_errors=True) as folder:
        sources = []
        for speech, share in SHARES.items():
            recordings = encode(speech(material), Path(folder, speech.__name__))
            sources += [[stretch for recording in recordings for stretch in recording]] * share
            print(f"Encoded {len(recordings)} clips: {speech.__name__}", flush=True)
        every = [stretch for source in sources for stretch in source]
        heads = [fit(new_head(every, n), sources, steps=STEPS, seed=n) for n in range(MEMBERS)]
    data = "ParlaSpeech-HR; speechocean762 train and Piper voices, with made-up fillers and korean_fillers spliced in"
    save_head(joined(heads), {"data": data}, output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    typer.run(main)
