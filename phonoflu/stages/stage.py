"""What a stage is, and what a method of it is."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from phonoflu.annotation.tiers import Tier

WITH_WORDS = "words.enabled"
"""The setting behind `--words`."""
_SHARED_SETTINGS = {
    "language": "language",
    "encoder_folder": "encoder.folder",
    "threshold_db": "intensity.threshold_db",
    "preprocess": "intensity.preprocess",
}


@dataclass(frozen=True)
class Method:
    """`function` takes the audio, tiers by the names of their stages, and then its settings as keywords with defaults.

    It cannot run without the stages that it `needs`. It gets those that it `uses` if they are there; for
    "STAGE (auto)" that is the automatic result, whatever a person made of it. Raise `version` whenever the output
    changes: studies renew their results by it. `--model FILE` chooses the method whose `model_kind` the file has.
    `description` is its sentence in the methods paragraph, without a full stop. It may name keywords, as `{dip}`,
    `{min_pause:ms}` or `{share:%}`. A method that works `from_words` takes the single words of
    each voice's turns in place of the audio and the `words` tier.
    """

    function: Callable[..., Tier]
    version: int | str
    description: str
    needs: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    model_kind: str = ""
    from_words: bool = False

    @cached_property
    def keywords(self) -> list[inspect.Parameter]:
        parameters = inspect.signature(self.function, eval_str=True).parameters.values()
        return [parameter for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]


@dataclass(frozen=True)
class Stage:
    """The first of `methods` is the default. Without any, only a user's tier can fill the stage.

    `event` is what events.csv calls one item. `silence` has the labels that count as blank on a user's tier, and
    `otherwise` says what happens if that tier is missing. With `selects`, such a tier chooses the speech to analyse,
    and the stage does not run. With `optional`, only some of a study's recordings need have one. The automatic result
    never lies over an event that a person has checked in one of the stages that it `yields_to`. A stage with an
    `option` belongs to no preset: that setting adds it to any, and it runs once the measured voice is known.
    """

    name: str
    kind: type[Tier]
    methods: Mapping[str, Method] = field(default_factory=dict)
    event: str = ""
    silence: frozenset[str] = frozenset()
    otherwise: str = "The automatic result is used."
    selects: bool = False
    optional: bool = False
    yields_to: tuple[str, ...] = ()
    option: str = ""

    def settings(self, method: str) -> dict[str, inspect.Parameter]:
        """A method's keywords by the keys of their settings, which are usually `STAGE.KEYWORD`."""
        keywords = self.methods[method].keywords
        return {_SHARED_SETTINGS.get(each.name, f"{self.name}.{each.name}"): each for each in keywords}
