"""The `words` stage: one interval for each word."""

from phonoflu.annotation.tiers import IntervalTier
from phonoflu.stages.stage import Stage
from phonoflu.text.labels import SILENCE_MARKS

STAGE = Stage("words", IntervalTier, silence=SILENCE_MARKS, otherwise="The word count is not taken from it.")
