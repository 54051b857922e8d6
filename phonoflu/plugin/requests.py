"""What the Praat plug-in asks of phonoflu. Each request takes and leaves its files at a stem (see `exchange`)."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from phonoflu.annotation.textgrid import format_textgrid, read_textgrid, write_textgrid
from phonoflu.annotation.tiers import Grid, Tier
from phonoflu.api import analysis as api
from phonoflu.corrections.history import AUTO
from phonoflu.pipeline.presets import PRESETS, preset_name
from phonoflu.plugin.exchange import file_at, write_for_praat, write_praat_table
from phonoflu.study.editing import update_textgrid
from phonoflu.study.folder import OutputFolder
from phonoflu.study.result import Result
from phonoflu.support.digests import digest
from phonoflu.support.errors import InputError, UsageError, unknown
from phonoflu.support.files import temporary_folder

LONG_SOUND_S = 1200
"""A longer recording is opened as a LongSound, which stays on disk; not an MP3, whose times would then shift."""

AS_BEFORE = "as before"
"""The form's choice that leaves a study's option as it is."""

Reply = dict[str, str]


def answer(stem: Path, action: str, *arguments: str) -> Reply:
    if action not in _ACTIONS:
        raise unknown("request", action, _ACTIONS)
    return _ACTIONS[action](stem, *arguments)


def _analyse_selection(stem: Path, name: str, preset: str, language: str, settings: str, model: str, *_: str) -> Reply:
    """A tier with a stage's name is an earlier result, perhaps corrected, so it is measured as it is."""
    with temporary_folder() as scratch:
        audio, out = Path(scratch, "sound.wav"), Path(scratch, "out")
        shutil.move(file_at(stem, "wav"), audio)
        use, options = {}, _options(preset, language, settings, model)
        if file_at(stem, "TextGrid").exists():
            given, stages = read_textgrid(file_at(stem, "TextGrid")), PRESETS[preset_name(preset)].stages
            use = {stage: stage for stage in stages if any(tier.name == stage for tier in given.tiers)}
            tiers = [tier for tier in given.tiers if tier.name not in (stage + AUTO for stage in use)]
            if use.pop("turns", None):  # --use would select the speech
                ours = None if "use.turns" in options["settings"] else _our_turns(given)
                tiers = [tier for tier in tiers if tier is not ours]
                if ours:
                    write_textgrid(replace(given, tiers=[ours]), out / "sound.TextGrid")
            write_textgrid(replace(given, tiers=tiers), audio.with_suffix(".TextGrid"))
        options["settings"] = {f"use.{stage}": tier for stage, tier in use.items()} | options["settings"]
        analysis = api.analyze(audio, out, **options)
        row = analysis.rows[0] | {"id": name}
        if row["status"] == "failed":
            raise InputError(row["message"])
        write_for_praat(file_at(stem, "reply.TextGrid"), format_textgrid(read_textgrid(out / "sound.TextGrid")))
    _write_measures(stem, analysis.columns, [row])
    return {"message": row["message"]}


def _our_turns(grid: Grid) -> Tier | None:
    """The tier `turns` if an analysis made it, however it has been corrected since."""
    tier, names = next(tier for tier in grid.tiers if tier.name == "turns"), {tier.name for tier in grid.tiers}
    is_ours = any(re.fullmatch(r"S\d", item.label) for item in tier.items) or (
        "noises" in names and "turns" + AUTO not in names
    )
    return tier if is_ours else None


def _analyse_folder(stem: Path, recordings: str, out: str, *choices: str) -> Reply:
    said: list[str] = []
    analysis = api.analyze(_folder(recordings), _folder(out), say=said.append, **_options(*choices))
    _write_measures(stem, analysis.columns, analysis.rows)
    statuses = ", ".join(f"{n} {status}" for status, n in Counter(row["status"] for row in analysis.rows).items())
    said.append(f"Recordings: {statuses}. The TextGrids, measures.csv and report.html are in {analysis.out}")
    return {"message": "\n".join(said)}


def _next_recording(stem: Path, out: str, tiers: str, after: str, again: str = "", *_: str) -> Reply:
    """The first recording beyond `after` in which one of the tiers has not been checked, or only in part.

    With `again`, it is `after` itself.
    """
    folder = OutputFolder(_folder(out))
    results, stages = folder.results(), _stages(tiers)
    known = {stage for result in results for stage in result.roles}
    for stage in set(stages) - known:
        raise unknown("automatic tier", stage, sorted(known))
    first = next((k + 1 for k, result in enumerate(results) if result.id == after), 0)
    waiting = [k for k, one in enumerate(results) if any(_is_waiting(one, stage) for stage in stages)]
    if not (following := [first - 1] if again and first else [k for k in waiting if k >= first]):
        rest = f"{len(waiting)} not checked: choose 'Check recordings' again." if waiting else "All are checked."
        return {"id": "", "message": f"That was the last recording. {rest}"}
    result = results[following[0]]
    grid = result.grid()
    write_for_praat(file_at(stem, "reply.TextGrid"), format_textgrid(grid))
    long = grid.end - grid.start > LONG_SOUND_S and result.playable.suffix.lower() in (".wav", ".flac", ".aiff")
    return {
        "id": result.id,
        "audio": str(result.playable),
        "long": "yes" if long else "no",
        "opened": "-".join(map(_fingerprint, grid.tiers)),
        "message": f"{result.id}: check {', '.join(stages)}. {len(waiting)} still to check. {result.message}".strip(),
    }


def _is_waiting(result: Result, stage: str) -> bool:
    return stage in result.roles and (stage not in result.checked or bool(result.partly_checked.get(stage)))


def _save(stem: Path, out: str, tiers: str, recording_id: str, opened: str, *_: str, checked: bool = True) -> Reply:
    folder, edited = OutputFolder(_folder(out)), read_textgrid(file_at(stem, "TextGrid"))
    result, before = folder.result(recording_id), set(opened.split("-"))
    stages = [stage for stage in _stages(tiers) if stage in result.roles] if checked else []
    notes: set[str] = set()

    def merge(on_disk: Grid) -> Grid:
        """Keep what was saved to the file while the recording was open: by a run, or by someone else."""
        merged = list(edited.tiers)
        known = before | set(map(_fingerprint, merged))
        for tier in (tier for tier in on_disk.tiers if _fingerprint(tier) not in known):
            at = next((k for k, mine in enumerate(merged) if mine.name == tier.name), None)
            if at is None:
                merged.append(tier)
            elif _fingerprint(merged[at]) in before and tier.name not in stages:
                merged[at] = tier
            else:
                merged.append(replace(tier, name=f"{tier.name} (other version)"))
                notes.add(f"{recording_id}: '{tier.name}' was changed on disk meanwhile; see '{merged[-1].name}'.")
        return replace(edited, tiers=merged)

    if checked or "-".join(map(_fingerprint, edited.tiers)) != opened:
        update_textgrid(result.textgrid, merge)
    if stages:
        api.accept(folder.path, [recording_id], tiers=stages, say=notes.add)
    return {"message": " ".join(sorted(notes))}


def _skip(stem: Path, *arguments: str) -> Reply:
    return _save(stem, *arguments, checked=False)


def _measure_voice(stem: Path, out: str, tiers: str, recording_id: str, opened: str, time: str, *_: str) -> Reply:
    """Edits are saved first, since they may say who speaks at `time`."""
    said = [_skip(stem, out, tiers, recording_id, opened)["message"]]
    (row,) = api.choose_voice(_folder(out), recording_id, float(time), say=said.append).rows
    said.append(f"The measured voice is now {row.get('measured_voice') or 'unknown'}.")
    return {"message": " ".join(said).strip()}


def _fingerprint(tier: Tier) -> str:
    return digest(tier.name, tier.digest)


def _options(preset: str, language: str, settings: str, model: str) -> dict[str, Any]:
    """What a form says. An option that it leaves open is left out, so that a study keeps its own."""
    pairs = [part.partition("=") for part in re.split(r";(?=\s*[\w.]+\s*=)", settings.strip("; ")) if part.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise UsageError(f"Settings look like phrases.min_pause=0.3; not '{settings}'.")
    values = {key.strip(): value.strip() for key, _, value in pairs}
    options: dict[str, Any] = {"settings": values}
    options |= {name: choice for name, choice in (("preset", preset), ("language", language)) if choice != AS_BEFORE}
    if model := model.strip():
        options["models"] = [] if model == "none" else [model]
    return options


def _stages(tiers: str) -> list[str]:
    if not (stages := tiers.replace(",", " ").lower().split()):
        raise UsageError("Name the tiers that you will check, such as filled_pauses.")
    return stages


def _folder(typed: str) -> Path:
    """Praat runs a script in the script's folder, where a relative path would mean nothing to the user."""
    path = Path(typed.strip().strip('"')).expanduser()
    if not path.is_absolute():
        raise UsageError(f"'{typed}' is not a full path. Leave the field empty to pick the folder in a window.")
    return path


def _write_measures(stem: Path, columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> None:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.6g}" if value == value else "--undefined--"
        return "--undefined--" if value is None else str(value)

    write_praat_table(
        file_at(stem, "reply.Table"), columns, [[cell(row.get(name)) for name in columns] for row in rows]
    )


_ACTIONS: dict[str, Callable[..., Reply]] = {
    "selection": _analyse_selection,
    "folder": _analyse_folder,
    "next": _next_recording,
    "save": _save,
    "skip": _skip,
    "voice": _measure_voice,
}
