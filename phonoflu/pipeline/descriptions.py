"""The settings and the measures in words, made from their definitions."""

import inspect
import json

from phonoflu.measures.catalog import GROUPS
from phonoflu.pipeline.plan import choose_stages, method_of
from phonoflu.pipeline.presets import preset_name
from phonoflu.pipeline.settings import FORMAT, GENERAL, resolve
from phonoflu.stages.registry import STAGES


def describe_settings(preset: str = "default") -> str:
    """A preset's settings as TOML, with their meanings as comments."""
    settings = resolve(preset)
    lines = [f"format = {FORMAT}", f'preset = "{preset_name(preset)}"']
    shown: set[str] = set()

    def show(comment: str, *keys: str) -> None:
        lines.extend(["", *(f"# {line}".rstrip() for line in comment.splitlines())])
        lines.extend(f"{key} = {json.dumps(settings[key])}" for key in keys if key not in shown)
        shown.update(keys)

    for key, setting in GENERAL.items():
        show(setting.meaning, key)
    for stage in (*choose_stages(preset, settings), *(name for name, each in STAGES.items() if each.option)):
        method = method_of(stage, settings)
        heading = f"--- {stage} (methods: {', '.join(STAGES[stage].methods)}) ---"
        show(
            f"{heading}\n{inspect.getdoc(method.function)}",
            f"{stage}.method",
            *STAGES[stage].settings(settings[f"{stage}.method"]),
        )
    return "\n".join(lines)


def describe_measures() -> str:
    """The glossary of docs/measures.md."""
    lines = []
    for heading, measures in GROUPS.items():
        lines += [f"### {heading}", "", "| Column | Unit | Definition |", "|---|---|---|"]
        lines += [*(f"| `{name}` | {unit} | {formula} |" for name, unit, formula, *_ in measures), ""]
    return "\n".join(lines)
