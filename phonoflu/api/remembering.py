"""A study's options: those that it remembers, with this call's changes on top."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from phonoflu.api.planning import make_plan, model_settings, portable_name
from phonoflu.corpus.recordings import RECORDS_FOLDER
from phonoflu.pipeline.presets import preset_name
from phonoflu.pipeline.settings import (
    LABELS_ON,
    every_setting,
    preset_values,
    read_config,
    resolve,
    setting_key,
    settings_in_use,
)
from phonoflu.study.folder import OutputFolder
from phonoflu.study.options import NAME, Options, column_names, with_paths
from phonoflu.study.places import Places, absolute, valid_text
from phonoflu.study.tables import MAIN
from phonoflu.support.errors import UsageError, unknown

_UNSET = {"preset": "default", "compare": (), "models": (), "by": ()}


@dataclass(frozen=True)
class Changes:
    """What one call asks for. None leaves an option as it is."""

    preset: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    compare: Sequence[str] | None = None
    models: Sequence[str | Path] | None = None
    unset: Sequence[str] = ()
    reset: bool = False
    by: Sequence[str] | None = None

    def after(self, config: Path) -> "Changes":
        """These changes, on top of those in a settings file. Another study's inputs are not taken over."""
        keys = read_config(config)
        # The paths in a study's own file start from that folder.
        read = Options.from_keys(keys, lambda text: absolute(config.parent / text if "inputs" in keys else text))
        given = {key: getattr(read, key) for key in _UNSET if key in keys and getattr(self, key) is None}
        return replace(self, **given, settings={**read.settings, **self.settings})


@dataclass(frozen=True)
class Remembered:
    """`keys` are those in the folder's settings file, if it is the study's own."""

    options: Options
    keys: Mapping[str, Any] | None
    notes: list[str]


def recall(out: Path, earlier: OutputFolder | None) -> Remembered:
    notes, path = [], out / NAME
    if not earlier and (out / MAIN).exists() and not (out / RECORDS_FOLDER / "records").exists():
        notes.append(
            f"{out / RECORDS_FOLDER} is missing. Lost with it: backups, chosen voices, results' versions, and "
            "the record of which tiers were accepted or corrected, and for which stretch. A tier now counts as checked "
            "if it has an (auto) tier below it or differs from a fresh result. Look at the columns corrected_tiers and "
            "accepted_tiers, and accept again what is missing."
        )
        notes += [f"The study's earlier options were lost too, having no {NAME}."] * (not path.exists())
    keys = read_config(path) if path.exists() else None
    if earlier and (keys is None or ("inputs" not in keys and not earlier.run["place"])):
        notes.append(f"The study keeps the options of its last run, which now stand in {path}.")
        return Remembered(earlier.options, None, notes)
    places = earlier.places if earlier else Places(out, out)
    stored: dict[str, str] = {}  # where each path led at the last run, in case the folder has moved without them
    with_paths(
        earlier.run["options"] if earlier else {},
        lambda both: stored.setdefault(valid_text(both.rpartition("\n")[2]), both),
    )

    def locate(text: str) -> Path:
        if text not in stored and any(character < " " for character in text):  # in TOML, "a\new" has a line break
            raise UsageError(f"{path}: in double quotes, {text!r} loses its backslash. Write the path with / instead.")
        return places.restore(stored.get(text, text))

    return Remembered(Options.from_keys(keys or {}, locate), keys, notes)


def revise(options: Options, changes: Changes) -> Options:
    """The options after these changes, checked, and with only those settings that differ from the preset."""
    was = Options(options.inputs) if changes.reset else options
    for key in map(setting_key, changes.unset):
        was = _without(was, "models" if key == "model" else key)
    preset = preset_name(changes.preset or was.preset)
    compare = tuple(dict.fromkeys(map(preset_name, was.compare if changes.compare is None else changes.compare)))
    if changes.models is None and (
        lost := [name for name in was.models if Path(name).is_absolute() and not Path(name).exists()]
    ):
        raise UsageError(
            f"The study's model {lost[0]} is missing. Name its new place with --model, or add --unset models."
        )
    models = tuple(dict.fromkeys(map(portable_name, was.models if changes.models is None else changes.models)))
    given = {setting_key(key): value for key, value in changes.settings.items()}
    implied = model_settings(models)

    # A remembered setting goes when its method does, and labels go with their tier.
    then = settings_in_use(options.preset, {**options.settings, **model_settings(set(options.models) & {*models})})
    now = settings_in_use(preset, {**was.settings, **given, **implied})
    gone = {labels for use, labels in LABELS_ON.items() if given.get(use) in ("", [])} | (then.keys() - now.keys())
    kept = {key: value for key, value in was.settings.items() if key not in gone}
    plan = make_plan(preset, kept | given, compare=compare, models=models)
    usual = preset_values(preset, plan.settings)
    for key in implied.keys() & given.keys() if changes.models is None else ():
        if str(given[key]).lower() not in (implied[key].lower(), str(resolve(preset).get(key)).lower()):
            raise UsageError(f"The study's model decides {key}. Add --unset models to go without it.")
    settings = {key: value for key, value in plan.settings.items() if value != usual[key] and key not in implied}
    settings = with_paths(settings, lambda path: str(absolute(path)))
    by = was.by if changes.by is None else column_names(changes.by)
    return Options(options.inputs, preset, compare, models, settings, by)


def _without(options: Options, key: str) -> Options:
    if key in _UNSET:
        return replace(options, **{key: _UNSET[key]})  # type: ignore[arg-type]
    if key == "inputs":
        raise UsageError(f"To take an input away, delete it from {NAME} in the output folder.")
    if key not in (known := [*every_setting(), *options.settings]):
        raise unknown("setting", key, [*known, *_UNSET])
    gone = (key, LABELS_ON.get(key))
    return replace(options, settings={name: value for name, value in options.settings.items() if name not in gone})
