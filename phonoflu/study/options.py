"""How a study is analysed, and OUT/settings.toml, in which it remembers that."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path
from typing import Any

from phonoflu.networks.model_file import shipped_models
from phonoflu.networks.recogniser_files import hub_name
from phonoflu.pipeline.presets import preset_name
from phonoflu.pipeline.settings import FORMAT, is_path, setting_key
from phonoflu.study.editing import read_if_present
from phonoflu.support.files import read_text, write_file
from phonoflu.support.lists import split_commas
from phonoflu.text.wording import some

NAME = "settings.toml"
LISTS = ("inputs", "compare", "models", "by")
_HEAD = f"""# How this study is analysed. Change it here, or with the options of phonoflu analyze, and run that again.
# Paths start from this folder. Settings that are not listed are the preset's: see phonoflu settings.
format = {FORMAT}
"""


@dataclass(frozen=True)
class Options:
    """`settings` has only those that differ from the preset. Paths are absolute.

    `by` names the columns of the user's table by which measures.by.csv pools the recordings.
    """

    inputs: tuple[str, ...] = ()
    preset: str = "default"
    compare: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    by: tuple[str, ...] = ()

    @classmethod
    def from_keys(cls, keys: Mapping[str, Any], locate: Callable[[str], Path]) -> "Options":
        """From the keys of a settings file. `locate` finds a path that stands in it."""
        settings = with_paths({setting_key(key): value for key, value in keys.items()}, lambda text: str(locate(text)))
        inputs, compare, models, by = (tuple(map(str, _listed(settings.pop(key, [])))) for key in LISTS)
        preset = preset_name(str(settings.pop("preset", "default")))
        return cls(inputs, preset, column_names(compare), models, settings, column_names(by))

    def keys(self, show: Callable[[Path], str] = str) -> dict[str, Any]:
        lists = {key: list(getattr(self, key)) for key in LISTS if getattr(self, key)}
        return with_paths({"preset": self.preset, **lists, **self.settings}, lambda text: show(Path(text)))


def column_names(typed: Sequence[str]) -> tuple[str, ...]:
    """Each text may have several, with commas between them."""
    return tuple(dict.fromkeys(split_commas(typed)))


def with_paths(keys: Mapping[str, Any], convert: Callable[[str], str]) -> dict[str, Any]:
    """The keys, with each path among their values converted. A model's name is no path."""

    def converted(key: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [converted(key, item) for item in value]
        is_name = key.endswith(("model", "models")) and value in shipped_models()
        if key == "words.model":  # "my/whisper" may be a folder or a name on the hub
            is_name = bool(hub_name(str(value))) and not os.path.isdir(convert(str(value)))  # noqa: PTH112
        return convert(str(value)) if value and not is_name else value

    paths = (key for key in keys if key in ("inputs", "models") or is_path(key))
    return {**keys, **{key: converted(key, keys[key]) for key in paths}}


def describe_changes(before: Options, after: Options, usual: Mapping[str, Any]) -> Iterator[str]:
    """A sentence for each difference. `usual` has the values of the settings that are left to the preset."""
    old, new = before.keys(), after.keys()
    for key in dict.fromkeys([*old, *new]):
        if key == "inputs":
            for verb, these, others in (("Added", after, before), ("Removed", before, after)):
                if paths := list(filterfalse(set(others.inputs).__contains__, these.inputs)):
                    yield f"{verb} the input {some(paths)}."
        elif (was := old.get(key, usual.get(key))) != (now := new.get(key, usual.get(key))):
            yield f"Changed {key}: {_shown(was)} -> {_shown(now)}."


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value)) or "(none)"
    return "(none)" if value in (None, "") else value if isinstance(value, str) else json.dumps(value)


def write_options(out: Path, keys: Mapping[str, Any], present: Mapping[str, Any] | None) -> None:
    """Make the file hold these keys. It has the `present` ones; their order and any comments stay."""
    if keys == present:
        return
    import tomlkit
    from tomlkit.items import InlineTable

    if present is None and (theirs := read_if_present(out / NAME)):  # a file for --config, in a folder of format 1
        write_file(out / f"{Path(NAME).stem}.yours.toml", theirs)
    document = tomlkit.parse(_HEAD if present is None else read_text(out / NAME))
    unchanged = {}
    for typed, value in (present or {}).items():
        if keys.get(setting_key(typed)) == value and typed != "words":  # which would be in the way of words.model
            unchanged[setting_key(typed)] = value
        else:
            _remove(document, typed)
    for key, value in keys.items():
        if unchanged.get(key) != value:
            group, _, name = key.rpartition(".")
            item = tomlkit.item(value)
            if key == "inputs" and len(value) > 1:
                item.multiline(True)
            has_header = re.search(rf"^\s*\[\s*{group}\s*\]", document.as_string(), re.MULTILINE)
            if group and (has_header or isinstance(document.get(group), InlineTable)):
                document[group][name] = item
            else:
                document.append(tomlkit.key([group, name]) if group else name, item)
    write_file(out / NAME, document.as_string())


def _remove(table: MutableMapping[str, Any], key: str) -> None:
    """Remove a key, however it was spelt and nested."""
    for name in list(table):
        if name.strip().lower() == key:
            del table[name]
        elif key.startswith(f"{name.strip().lower()}.") and isinstance(table[name], MutableMapping):
            _remove(table[name], key.partition(".")[2])


def _listed(value: Any) -> list[Any]:
    return [item for item in (value if isinstance(value, list | tuple) else [value]) if item]
