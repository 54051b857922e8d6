"""A plan: everything about an analysis that is the same for each recording."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from phonoflu.annotation.tiers import IntervalTier, Tier
from phonoflu.measures.counting import Rules
from phonoflu.networks.model_file import locate_model
from phonoflu.pipeline.addon import Addon
from phonoflu.pipeline.presets import PRESETS, preset_name
from phonoflu.pipeline.provenance import code_digest
from phonoflu.pipeline.settings import Settings
from phonoflu.stages.registry import STAGES, Method, load_method
from phonoflu.support.digests import digest
from phonoflu.support.errors import unknown
from phonoflu.support.files import file_digest

SHORT_PAUSES = "short_pauses"
"""The tier that shows the pauses shorter than phrases.min_pause, when a lower threshold is asked for as well."""


@dataclass(frozen=True)
class Plan:
    """`addons` are by model name or path. `unavailable` says why a stage cannot run on this machine."""

    preset: str
    settings: Settings
    stages: tuple[str, ...]
    compared: tuple["Plan", ...] = ()
    addons: Mapping[str, Addon] = field(default_factory=dict)
    unavailable: Mapping[str, str] = field(default_factory=dict)

    def method(self, stage: str) -> Method:
        return method_of(stage, self.settings)

    def options(self, stage: str) -> dict[str, Any]:
        """The keyword arguments of the stage's function."""
        return {parameter.name: self.settings[key] for key, parameter in self.method(stage).settings.items()}

    def kind(self, stage: str) -> type[Tier]:
        return self.method(stage).returns if stage in STAGES else IntervalTier

    @property
    def rules(self) -> Rules:
        settings = self.settings
        trim, thresholds = settings["measures.time"] == "speech", settings["measures.pause_thresholds"]
        return Rules(settings["phrases.min_pause"], settings["pseudo_syllables.min_break"], trim, thresholds)

    @property
    def tier_names(self) -> tuple[str, ...]:
        """Every tier that this plan makes and that can be corrected."""
        rules = self.rules
        short = "phrases" in self.stages and any(threshold < rules.min_pause for threshold in rules.thresholds)
        added = (addon.tier_name for addon in self.addons.values() if addon.tier_name)
        return (*self.stages, *[SHORT_PAUSES] * short, *added)

    @cached_property
    def method_keys(self) -> dict[str, str]:
        """For each stage and addon, a digest of its code, settings and model."""
        keys = {}
        for stage in self.stages:
            options = self.options(stage)
            if options.get("model"):
                options["model"] = file_digest(locate_model(options["model"]))
            options.pop("encoder_folder", None)  # where the encoder is kept changes nothing
            keys[stage] = digest(
                code_digest("corpus", "acoustics", "stages"), self.settings[f"{stage}.method"], options
            )
        for path in self.addons:
            keys[path] = digest(code_digest("acoustics", "ratings", "training"), file_digest(locate_model(path)))
        return keys

    @cached_property
    def key(self) -> str:
        """A digest of all that the results depend on, apart from the recording."""
        compared = [(plan.preset, plan.key) for plan in self.compared]
        code = code_digest("annotation", "corpus", "acoustics", "measures", "pipeline")
        return digest(code, self.settings, self.method_keys, compared)


def method_of(stage: str, settings: Settings) -> Method:
    return load_method(stage, settings[f"{stage}.method"])


def choose_stages(preset: str, settings: Settings, wanted: Iterable[str] = ()) -> tuple[str, ...]:
    """The `wanted` stages, or else the preset's, with those that `--use` names and all that they need, in order."""
    chosen = {stage.strip().lower().replace("-", "_") for stage in wanted} or {*PRESETS[preset_name(preset)].stages}
    for stage in chosen - STAGES.keys():
        raise unknown("stage", stage, STAGES)
    for stage in reversed(STAGES):
        if stage in chosen or settings[f"use.{stage}"]:
            chosen |= {stage, *method_of(stage, settings).inputs}
    return tuple(stage for stage in STAGES if stage in chosen)
