"""Settings: a flat mapping such as {"phrases.min_pause": 0.25}, complete and checked before any work starts."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, get_args, get_origin

from phonoflu.corpus import tables
from phonoflu.corpus.decoding import MAX_CHANNELS, MAX_HOURS
from phonoflu.pipeline.presets import PRESETS, preset_name
from phonoflu.stages.ranges import Range
from phonoflu.stages.registry import STAGES, load_method
from phonoflu.support.errors import UsageError, unknown
from phonoflu.support.files import read_text

FORMAT = 1
ROLES = (*STAGES, "turns", "clauses", "words", "events")

Settings: TypeAlias = Mapping[str, Any]


class Setting(NamedTuple):
    default: object
    kind: Any
    meaning: str = ""


_Time = Annotated[float, Range(0, MAX_HOURS * 3600)]
GENERAL = {
    "language": Setting("en", Literal["en", "nl"], "Which formula the 2021 filled-pause method uses."),
    "audio.track": Setting(0, Annotated[int, Range(0, 999)], "The audio track, from 1; 0 for the one with the speech."),
    "audio.channel": Setting(0, Annotated[int, Range(0, MAX_CHANNELS)], "The channel to analyse, from 1; 0 for all."),
    "audio.start": Setting(0.0, _Time, "Where the analysis starts, in seconds."),
    "audio.end": Setting(0.0, _Time, "Where it ends; 0 for the end of the recording."),
    "audio.as_recorded": Setting(False, bool, "Give Praat the file's own channels and rate, as the 2021 scripts do."),
    "measures.time": Setting(
        "speech", Literal["speech", "recording"], "Count time from first to last speech, or over the whole recording."
    ),
    "measures.pause_thresholds": Setting(
        [], list[Annotated[float, Range(0.05, 60)]], "Further minimum pauses in seconds, each with its own columns."
    ),
    "measures.text": Setting("", str, "The text that everyone read, for the word count."),
    "measures.formant_ceiling": Setting(5500.0, Annotated[float, Range(3000, 8000)], "In Hz, for the formant slopes."),
}
_ROLE_SETTINGS = {
    **{f"use.{role}": Setting([], list[str]) if role == "events" else Setting("", str) for role in ROLES},
    **{f"labels.{role}": Setting([], list[str]) for role in ROLES},
}
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def resolve(preset: str = "default", overrides: Settings | None = None) -> dict[str, Any]:
    """Every setting: the preset's, with `overrides` (values or their text) on top."""
    given = {key.strip().lower().replace("-", "_"): value for key, value in flatten(overrides or {})}
    chosen = {**PRESETS[preset_name(preset)].settings, **given}
    known = dict(GENERAL)
    for stage, methods in STAGES.items():
        key = f"{stage}.method"
        known[key] = Setting(next(iter(methods)), Literal[tuple(methods)])
        method = _convert(key, chosen.get(key, known[key].default), known[key].kind)
        known = known | _settings_of(stage, method) | GENERAL
    known |= _ROLE_SETTINGS
    for key in given.keys() - known.keys():
        raise _no_such_setting(key, known)
    settings = {key: _convert(key, chosen.get(key, default), kind) for key, (default, kind, _) in known.items()}
    if 0 < settings["audio.end"] <= settings["audio.start"]:
        raise UsageError("audio.end must be later than audio.start.")
    for role in ROLES:
        if settings[f"labels.{role}"] and not settings[f"use.{role}"]:
            raise UsageError(f"labels.{role} picks labels on a tier of yours. Name the tier with --use {role}=TIER.")
    return settings


def _settings_of(stage: str, method: str) -> dict[str, Setting]:
    parameters = load_method(stage, method).settings
    return {key: Setting(parameter.default, parameter.annotation) for key, parameter in parameters.items()}


def _no_such_setting(key: str, known: Mapping[str, Setting]) -> UsageError:
    if key.startswith("use."):
        return unknown("role", key.removeprefix("use."), ROLES)
    for stage, methods in STAGES.items():
        for method in methods:
            if key in _settings_of(stage, method):
                return UsageError(
                    f"{key} belongs to the method '{method}', which is not in use. "
                    f"Add --set {stage}.method={method}, or choose a preset that has it."
                )
    others = (key for stage, methods in STAGES.items() for method in methods for key in _settings_of(stage, method))
    return unknown("setting", key, [*known, *others])


def _convert(key: str, value: Any, kind: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is list:
        if isinstance(value, str):  # with semicolons between them, numbers may have decimal commas
            value = [part for part in re.split(";" if ";" in value else ",", value.strip("[] ")) if part.strip()]
        return [_convert(key, item, arguments[0]) for item in (value if isinstance(value, list | tuple) else [value])]
    if origin is Annotated:
        number, limits = _convert(key, value, arguments[0]), arguments[1]
        if not limits.low <= number <= limits.high:
            raise UsageError(f"{key} must be from {limits.low:g} to {limits.high:g}, not {number:g}.")
        return number
    text = str(value).strip()
    if origin is Literal:
        if text.lower() not in arguments:
            raise UsageError(f"{key} must be one of {', '.join(arguments)}; not '{text}'.")
        return text.lower()
    if kind is bool:
        if text.lower() not in _TRUTH:
            raise UsageError(f"{key} must be true or false, not '{text}'.")
        return _TRUTH[text.lower()]
    return text if kind is str else _number(key, text, kind)


def _number(key: str, text: str, kind: type) -> float:
    try:
        number = tables.parse_number(text)
        if kind(number) == number:
            return kind(number)
    except (ValueError, OverflowError):
        pass
    raise UsageError(f"{key} must be a {'whole ' * (kind is int)}number without a unit, not '{text}'.")


def flatten(settings: Settings, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def read_config(path: Path) -> dict[str, Any]:
    """Settings from a TOML file, or from a spreadsheet with the columns `setting` and `value`."""
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        table = tables.read_table(path, ("setting", "key"))
        name, value = table.find("key") or table.column("setting"), table.column("value")
        found = {row[name]: row[value] for row in table.rows}
    else:
        try:
            found = dict(flatten(tomllib.loads(read_text(path))))
        except OSError as error:
            raise UsageError(f"The settings file {path} cannot be read: {error.strerror}.") from error
        except (tomllib.TOMLDecodeError, UnicodeError) as error:
            raise UsageError(
                f"{path} is not valid TOML: {error}. Write lines like phrases.min_pause = 0.3, "
                "with a decimal point, and with text in 'single quotes'."
            ) from error
    found = {key.strip().lower(): value for key, value in found.items()}
    if str(found.pop("format", FORMAT)) != str(FORMAT):
        raise UsageError(f"{path} is in a settings format that this phonoflu does not know. Upgrade phonoflu.")
    return found
