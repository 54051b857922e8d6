"""The bundled recordings. Their speech is synthetic."""

import shutil
from pathlib import Path

from phonoflu.api.analysis import Analysis, analyze

DATA = Path(__file__).parents[1] / "demo_data"


def run_demo(folder: str | Path = "phonoflu-demo") -> Analysis:
    """Copy the demo recordings to `folder`, and analyse the main one into its sub-folder `results`.

    Files that are already there are left alone, with any edits.
    """
    for source in DATA.rglob("*.*"):
        if not (target := Path(folder, source.relative_to(DATA))).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    return analyze(Path(folder, "demo.flac"), Path(folder, "results"))
