"""Settings: a flat mapping such as {"phrases.min_pause": 0.25}, complete and checked before any work starts."""

import math
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

import msgspec
from msgspec import inspect

from phonoflu.corpus import tables
from phonoflu.corpus.decoding import MAX_CHANNELS, MAX_HOURS
from phonoflu.networks.recogniser_languages import LANGUAGES
from phonoflu.pipeline.presets import PRESETS, preset_name
from phonoflu.stages.ranges import Range
from phonoflu.stages.registry import STAGES
from phonoflu.stages.stage import WITH_WORDS
from phonoflu.support.errors import UsageError, unknown
from phonoflu.support.files import read_text

FORMAT = 1
ROLES = (*STAGES, "events")
LABELS_ON = {f"use.{role}": f"labels.{role}" for role in ROLES if role != "transcript"}
"""The labels that need a tier. Those of a transcript name its speakers, wherever it comes from."""

Settings: TypeAlias = Mapping[str, Any]


class Setting(NamedTuple):
    default: object
    kind: Any
    meaning: str = ""


_Time = Annotated[float, Range(0, MAX_HOURS * 3600)]
GENERAL = {
    "language": Setting(
        "en", Literal[tuple(LANGUAGES)], "What is spoken: for the words, and the 2021 filled-pause formula."
    ),
    WITH_WORDS: Setting(False, bool, "Add the words, from transcripts or by recognition, as --words does."),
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
    "measures.max_pause": Setting(
        0.0, _Time, "The longest silent pause, in seconds: a longer gap is left out of total time too. 0 for no limit."
    ),
    "measures.backchannel": Setting(
        1.0, Annotated[float, Range(0, 60)], "Another voice that speaks for less than these seconds ends no turn."
    ),
    "turns.measured": Setting(
        "auto", Literal["auto", "most"], "If it is not clear whom to measure: ask (auto), or take who speaks most."
    ),
    "measures.text": Setting("", str, "The text that everyone read, for the word count and the words."),
    "measures.formant_ceiling": Setting(5500.0, Annotated[float, Range(3000, 8000)], "In Hz, for the formant slopes."),
    "encoder.folder": Setting("", str, "A folder that holds the speech encoder, in place of the download."),
    "scorer.folder": Setting("", str, "A folder that holds wav2vec2 for english-l2, in place of the download."),
}
_ROLE_SETTINGS = {
    **{f"use.{role}": Setting([], list[str]) if role == "events" else Setting("", str) for role in ROLES},
    **{f"labels.{role}": Setting([], list[str]) for role in ROLES},
}
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def resolve(preset: str = "default", overrides: Settings | None = None) -> dict[str, Any]:
    """Every setting: the preset's, with `overrides` (values or their text) on top."""
    given = {setting_key(key): value for key, value in flatten(overrides or {})}
    known, chosen = settings_in_use(preset, given), {**PRESETS[preset_name(preset)].settings, **given}
    for key in given.keys() - known.keys():
        raise _no_such_setting(key)
    settings = {key: _convert(key, chosen.get(key, default), kind) for key, (default, kind, _) in known.items()}
    if 0 < settings["audio.end"] <= settings["audio.start"]:
        raise UsageError("audio.end must be later than audio.start.")
    if 0 < settings["measures.max_pause"] <= settings["phrases.min_pause"]:
        raise UsageError("measures.max_pause must be longer than phrases.min_pause, or 0 for no limit.")
    for use, labels in LABELS_ON.items():
        if settings[labels] and not settings[use]:
            role = use.removeprefix("use.")
            raise UsageError(f"{labels} picks labels on a tier of yours. Name the tier with --use {role}=TIER.")
    return settings


def settings_in_use(preset: str, overrides: Settings) -> dict[str, Setting]:
    """The settings that exist under the methods which the preset and `overrides` choose."""
    known, chosen = dict(GENERAL), {**PRESETS[preset_name(preset)].settings, **overrides}
    for name, stage in STAGES.items():
        if stage.methods:
            key = f"{name}.method"
            known[key] = Setting(next(iter(stage.methods)), Literal[tuple(stage.methods)])
            method = _convert(key, chosen.get(key, known[key].default), known[key].kind)
            parameters = stage.settings(method).items()
            known |= {key: Setting(each.default, each.annotation) for key, each in parameters if key not in GENERAL}
    return known | _ROLE_SETTINGS


def preset_values(preset: str, settings: Settings) -> dict[str, Any]:
    """What each of these complete settings would be, had it been left to the preset."""
    methods = {key: value for key, value in settings.items() if key.endswith(".method")}
    plain = resolve(preset)
    return resolve(preset, methods) | {key: plain[key] for key in methods}


def every_setting() -> list[str]:
    """The keys of all settings, under any method."""
    keys = (key for stage in STAGES.values() for method in stage.methods for key in stage.settings(method))
    return list(dict.fromkeys([*settings_in_use("default", {}), *keys]))


def is_path(key: str) -> bool:
    return key.endswith((".model", ".folder", ".interviewer"))


def setting_key(typed: str) -> str:
    key = typed.strip().lower().replace("-", "_")
    return WITH_WORDS if key == "words" else key  # in TOML, "words" could not stand beside "words.model"


def _no_such_setting(key: str) -> UsageError:
    if key.startswith("use."):
        return unknown("role", key.removeprefix("use."), ROLES)
    for name, stage in STAGES.items():
        for method in (method for method in stage.methods if key in stage.settings(method)):
            return UsageError(
                f"{key} belongs to the method '{method}', which is not in use. "
                f"Add --set {name}.method={method}, or choose a preset that has it."
            )
    return unknown("setting", key, every_setting())


def _convert(key: str, value: Any, kind: Any) -> Any:
    shape = _shape(kind)
    try:
        return msgspec.convert(_as_meant(value, shape), kind, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"{key} must be {_described(shape)}, not '{value}'.") from error


_shape = cache(inspect.type_info)


def _as_meant(value: Any, shape: inspect.Type) -> Any:
    """A value as people type it: in any letter case, with a decimal comma, or as a list in one string."""
    if isinstance(shape, inspect.ListType):
        if isinstance(value, str):  # with semicolons between them, numbers may have decimal commas
            value = [part for part in re.split(";" if ";" in value else ",", _unbracketed(value)) if part.strip()]
        return [_as_meant(item, shape.item_type) for item in (value if isinstance(value, list | tuple) else [value])]
    text = str(value).strip()
    if isinstance(shape, inspect.StrType):
        return text
    if isinstance(shape, inspect.BoolType):
        return _TRUTH.get(text.lower(), text)
    with suppress(ValueError):
        if math.isfinite(number := tables.parse_number(text)):
            return number
    return text.lower()


def _unbracketed(text: str) -> str:
    """`[a, b]` is a list, but `[uh],[um]` is two labels."""
    return re.sub(r"^\[([^][]*)\]$", r"\1", text.strip())


def _described(shape: inspect.Type) -> str:
    match shape:
        case inspect.ListType(item_type=item):
            return f"a list, each item {_described(item)}"
        case inspect.UnionType(types=options):
            return " or ".join(map(_described, options))
        case inspect.LiteralType(values=values):
            return f"one of {', '.join(map(str, values))}" if values[1:] else str(values[0])
        case inspect.IntType(ge=low, le=high) | inspect.FloatType(ge=low, le=high):
            whole = "whole " * isinstance(shape, inspect.IntType)
            return f"a {whole}number from {low:g} to {high:g}, without a unit"
    return "true or false"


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
