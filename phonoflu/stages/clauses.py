"""The `clauses` stage: one interval for each clause."""

from phonoflu.annotation.tiers import IntervalTier
from phonoflu.stages.stage import Stage

STAGE = Stage("clauses", IntervalTier, otherwise="Pauses are not split by clause.", optional=True)
