"""Corpus manifests: TOML files that say where a corpus came from, and where its table lies under $PHONOFLU_CORPORA."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from phonoflu.support.errors import MissingError, UsageError, unknown
from phonoflu.support.files import read_text

FORMAT = 1
ROOT_VARIABLE = "PHONOFLU_CORPORA"
_KEYS = ("format", "name", "description", "source", "licence", "citation", "table", "columns", "tiers", "select")


@dataclass(frozen=True)
class Manifest:
    """`select` keeps only the rows that have these values, such as `split = "train"`."""

    table: Path
    select: Mapping[str, str]

    def selects(self, columns: Mapping[str, str]) -> bool:
        return all(columns.get(name) == value for name, value in self.select.items())


def read_manifest(path: Path) -> Manifest:
    try:
        content = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from error
    for key in content.keys() - _KEYS:
        raise unknown(f"key in the manifest {path.name} named", key, _KEYS)
    if content.get("format", FORMAT) != FORMAT:
        raise UsageError(f"{path} is in a manifest format that this phonoflu does not know. Upgrade phonoflu.")
    if not isinstance(content.get("table"), str) or not isinstance(content.get("select", {}), dict):
        raise UsageError(f'{path} needs a line such as: table = "my_corpus/recordings.csv"')
    if not (root := os.environ.get(ROOT_VARIABLE)):
        raise MissingError(f"{path.name} is a manifest: set {ROOT_VARIABLE} to the folder that holds your corpora.")
    table = Path(root, content["table"]).resolve()
    if not table.is_file():
        raise MissingError(f"{table} does not exist. Get the corpus from {content.get('source', 'its source')}.")
    return Manifest(table, {name: str(value) for name, value in content.get("select", {}).items()})
