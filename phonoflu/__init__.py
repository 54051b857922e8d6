"""Measure the fluency of speech, with or without a transcript. docs/python.md describes these names."""

import os
from importlib import import_module
from typing import Any

from phonoflu.support.errors import InputError, PhonofluError, UnavailableError, UsageError
from phonoflu.version import __version__

# ONNX Runtime and the model hub's client report their use to their makers, unless they find these when imported.
# Every process of ours imports this file first.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

# Imported on first use, so that the command starts quickly.
_NAMES_IN = {
    "api.analysis": ("Analysis", "accept", "analyze", "choose_voice"),
    "acoustics.fbds": ("fbds",),
    "agreement.score": ("agree",),
    "api.demo": ("run_demo",),
    "pipeline.descriptions": ("describe_settings",),
    "plugin.install": ("install_plugin",),
    "ratings.apply": ("apply_model",),
    "ratings.candidates": ("Features",),
    "ratings.compare": ("compare_raters",),
    "ratings.fit": ("fit_ratings",),
    "ratings.listeners.reliability": ("rater_reliability",),
    "ratings.marking": ("mark_windows",),
    "ratings.dataset": ("Target",),
    "exports.writing": ("export",),
    "report.refresh": ("update_report",),
    "text.clauses": ("find_clauses",),
    "text.repairs": ("find_repairs",),
    "training.fillers.adapt": ("train_fillers",),
    "training.glm.train": ("train_glm",),
    "training.mistakes.train": ("train_mistakes",),
    "training.mistakes.words": ("Labels",),
}
_MODULE_OF = {name: module for module, names in _NAMES_IN.items() for name in names}

__all__ = ["InputError", "PhonofluError", "UnavailableError", "UsageError", "__version__"]
__all__ += list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'phonoflu' has no attribute '{name}'")
    return getattr(import_module(f"phonoflu.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
