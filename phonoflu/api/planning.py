"""From what a user asks for (a preset, settings, stages, models) to a plan for the runner."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from phonoflu.networks.model_file import SHIPPED, load_model, locate_model
from phonoflu.networks.recogniser_files import DEFAULT_MODEL, hub_name
from phonoflu.pipeline.addon import Addon, Setup
from phonoflu.pipeline.plan import Plan, choose_stages, method_of
from phonoflu.pipeline.presets import PRESETS, preset_name
from phonoflu.pipeline.settings import preset_values, resolve
from phonoflu.stages.fillers_glm import PUBLISHED
from phonoflu.stages.registry import STAGES
from phonoflu.study.places import absolute
from phonoflu.support.errors import UsageError

_ADDON_OF_KIND = {
    "rating": "phonoflu.ratings.addon:RatingAddon",
    "scorer": "phonoflu.ratings.scorer.addon:ScorerAddon",
    "mistakes": "phonoflu.training.mistakes.addon:MistakesAddon",
}


def make_plan(
    preset: str,
    overrides: Mapping[str, Any],
    stages: Sequence[str] = (),
    compare: Sequence[str] = (),
    models: Sequence[str | Path] = (),
) -> Plan:
    """A model either becomes a stage's method or adds columns of its own, as its kind says."""
    names, addons = list(dict.fromkeys(map(portable_name, models))), {}
    for name in names:
        if (kind := load_model(name).kind) in _ADDON_OF_KIND:
            module, _, attribute = _ADDON_OF_KIND[kind].partition(":")
            addons[name] = getattr(import_module(module), attribute)(locate_model(name))
        elif not _methods_of(kind):
            raise UsageError(f"{name} is a '{kind}' model, which this phonoflu does not know. Upgrade phonoflu.")
    settings = resolve(preset, {**overrides, **model_settings(names)})
    _check_stage_models(settings)
    if not hub_name(recogniser := settings["words.model"] or DEFAULT_MODEL):
        recogniser = str(absolute(recogniser))
    settings["words.model"] = recogniser
    for sample in (name for name in settings["turns.interviewer"] if not Path(name).is_file()):
        raise UsageError(f"The interviewer's sample {sample} does not exist. Check turns.interviewer.")
    compared = tuple(make_plan(other, {}) for other in dict.fromkeys(map(preset_name, compare)))
    chosen, listed = choose_stages(preset, settings, stages), PRESETS[preset_name(preset)].stages
    has_voices = "turns" in chosen or ("turns" in listed and bool(settings["use.turns"]))
    plan = Plan(preset_name(preset), settings, chosen, compared, addons, has_voices=has_voices)
    _check_language(plan)
    _check_addons(list(addons.values()), plan)
    return plan


def model_settings(models: Iterable[str]) -> dict[str, str]:
    """The settings that make these models the methods of their stages."""
    chosen: dict[str, str] = {}
    for name in models:
        for stage, method in _methods_of(load_model(name).kind).items():
            if f"{stage}.model" in chosen:
                raise UsageError(f"Two models were given for {stage}. Choose one.")
            chosen |= {f"{stage}.method": method, f"{stage}.model": name}
    return chosen


def portable_name(model: str | Path) -> str:
    """A shipped model's name, or else a path that holds from any folder."""
    path = absolute(locate_model(model))
    return path.stem if path.parent == SHIPPED else str(path)


def _methods_of(kind: str) -> dict[str, str]:
    """By stage, the method that takes a model of this kind."""
    methods = ((stage.name, name, method) for stage in STAGES.values() for name, method in stage.methods.items())
    return {stage: name for stage, name, method in methods if method.model_kind == kind}


def _check_stage_models(settings: dict[str, Any]) -> None:
    for stage in STAGES:
        if (model := settings.get(f"{stage}.model")) and method_of(stage, settings).model_kind:
            settings[f"{stage}.model"] = portable_name(model)
            load_model(model, method_of(stage, settings).model_kind)


def _check_language(plan: Plan) -> None:
    settings = plan.settings
    is_published = settings["filled_pauses.method"] == "glm" and not settings["filled_pauses.model"]
    if "filled_pauses" in plan.stages and is_published and settings["language"] not in PUBLISHED:
        raise UsageError(
            f"The 2021 filled-pause formula exists only for {' and '.join(PUBLISHED)}, not '{settings['language']}'. "
            "Use the default preset, or a --model from 'phonoflu train glm'."
        )


def _check_addons(addons: Sequence[Addon], plan: Plan) -> None:
    for addon in addons:
        addon.check(Setup(plan.preset, plan.settings, preset_values(plan.preset, plan.settings), plan.methods))
        others = [name for other in addons if other is not addon for name in (*other.columns, other.tier_name) if name]
        if shared := [name for name in (*addon.columns, addon.tier_name) if name in others]:
            raise UsageError(f"Two of the models would both write '{shared[0]}'. Apply them in separate folders.")
