"""Reading the run.json of format 1, which has every setting, and neither inputs nor methods."""

import ntpath
import posixpath
from pathlib import PureWindowsPath
from typing import Any

from phonoflu.pipeline import format1
from phonoflu.study.places import absolute

_MODEL_OF_STAGES = (("phrases", "nuclei"), ("filled_pauses",))


def migrated(run: dict[str, Any]) -> dict[str, Any]:
    """The same run in the present format. Its records have no key of their plan, and no versions of their own."""
    settings, entries = run["settings"], run["recordings"]
    chosen = format1.chosen_settings(run["preset"], settings)
    if folder := chosen.get("encoder.folder"):  # as it was typed
        chosen["encoder.folder"] = str(absolute(folder))
    models = list(run["models"])
    for stages in _MODEL_OF_STAGES:  # --model had become these settings
        if len(named := {chosen.get(f"{stage}.model") for stage in stages}) == 1 and None not in named:
            models += named
            chosen = {key: value for key, value in chosen.items() if key not in _keys(stages)}

    def both_ways(path: str, entry: dict[str, Any]) -> str:
        """Only the recordings' paths were also stored from the output folder."""
        audio, _, relative = entry["audio"].partition("\n")
        system = ntpath if PureWindowsPath(audio).drive else posixpath  # that of the computer which wrote it
        if not relative or not system.isabs(path) or system.splitdrive(path)[0] != system.splitdrive(audio)[0]:
            return path
        from_out = system.normpath(system.join(relative, system.relpath(path, audio)))
        return f"{path}\n{from_out.replace(system.sep, '/')}"

    inputs = {entry["input"]: entry for entry in entries}
    inputs = {path: both_ways(path, entry) for path, entry in inputs.items()}
    options = {"preset": run["preset"], "inputs": list(inputs.values()), "compare": run["compare"], **chosen}
    return run | {
        "key": "",
        "place": "",
        "options": options | {"models": [both_ways(model, entries[0]) for model in models]},
        "methods": format1.methods(settings, run["stages"], run["models"]),
        "format1_versions": run["versions"],
        "recordings": [entry | {"input": inputs[entry["input"]], "has_id": True} for entry in entries],
        "left": [],
        "remarks": [],
        "strays": {},
    }


def _keys(stages: tuple[str, ...]) -> list[str]:
    return [f"{stage}.{key}" for stage in stages for key in ("model", "method")]
