"""A model that brings its worker down on a short recording. Workers import it from here."""

import os
import time
from dataclasses import dataclass

import parselmouth

from phonoflu.pipeline.addon import ModelResult


@dataclass
class Saboteur:
    fault: str
    columns = ()
    tier_name = None
    version = 1

    def __call__(self, audio, tiers, measures):
        if audio.duration < 5:
            if self.fault == "die":
                os._exit(9)
            if self.fault == "hang":
                time.sleep(3600)
            raise parselmouth.PraatFatal("Assertion failed")
        return ModelResult()
