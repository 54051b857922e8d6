"""The `turns` stage: who speaks when."""

from phonoflu.annotation.tiers import IntervalTier
from phonoflu.stages.stage import Stage
from phonoflu.text.labels import SILENCE_MARKS

STAGE = Stage(
    "turns",
    IntervalTier,
    event="turn",
    silence=SILENCE_MARKS | {"silent", "silence"},
    otherwise="Without it, there is no telling whose speech to analyse.",
    selects=True,
)
