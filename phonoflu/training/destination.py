"""Where a trained detector may be saved."""

from pathlib import Path

from phonoflu.networks.model_file import SUFFIX
from phonoflu.support.errors import UsageError


def check_destination(out: Path) -> None:
    if out.suffix != SUFFIX or out.is_dir():
        raise UsageError(f"{out} cannot take the model. Name a file that ends in {SUFFIX}.")
