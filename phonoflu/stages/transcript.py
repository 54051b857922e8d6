"""The role `transcript`: a user's tier with an utterance in each interval, which the `words` stage aligns."""

from phonoflu.annotation.tiers import IntervalTier
from phonoflu.stages.stage import Stage

STAGE = Stage("transcript", IntervalTier, otherwise="The words come from another source.", optional=True)
