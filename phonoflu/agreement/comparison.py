"""What is to be compared with what, and how."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from phonoflu.agreement.syllables import MARGIN
from phonoflu.agreement.units import CLAUSES, EVENTS, UNITS, Unit
from phonoflu.annotation.tiers import fold
from phonoflu.corrections.history import AUTO_SUFFIX
from phonoflu.stages.registry import STAGES
from phonoflu.support.errors import UsageError, unknown
from phonoflu.support.lists import as_list

Match = Literal["overlap", "tolerance", "boundaries", "turns", "words", "repairs", "clauses"]
DEFAULT_TOLERANCE = 0.05


@dataclass(frozen=True)
class Comparison:
    """The options of `agree`, which documents them."""

    reference: tuple[str, ...]
    tier: str
    labels: tuple[str, ...] = ()
    tier_labels: tuple[str, ...] = ()
    match: Match | None = None
    tolerance: float | None = None
    min_overlap: float = 0.0
    syllables: str | None = None
    margin: float = MARGIN
    group: str | None = None
    where: tuple[str, ...] = ()
    words: str | None = None

    def __post_init__(self) -> None:
        for name in ("reference", "labels", "tier_labels", "where"):
            object.__setattr__(self, name, tuple(as_list(getattr(self, name))))
        if not self.reference:
            raise UsageError("Name a reference tier, such as: --reference fp_manual")
        if self.match is not None and self.match not in get_args(Match):
            raise unknown("way to match", self.match, get_args(Match))
        for name, seconds in (("tolerance", self.reach), ("margin", self.margin)):
            if not 0 <= seconds <= 10 or math.isnan(seconds):
                raise UsageError(f"The {name} is in seconds, from 0 to 10 (50 ms is 0.05), but it is {seconds:g}.")
        if not 0 <= self.min_overlap <= 1:
            raise UsageError(f"The minimum overlap is a share from 0 to 1, but it is {self.min_overlap:g}.")
        if self.min_overlap and self.matching != "overlap":
            raise UsageError("A minimum overlap applies only to matching by overlap. Leave it out, or the tolerance.")
        if self.match not in (None, "tolerance", "boundaries", CLAUSES.name) and self.tolerance is not None:
            raise UsageError(f"Matching by {self.match} has no tolerance. Leave out --match, or --tolerance.")
        for condition in self.where:
            if "=" not in condition:
                raise UsageError(f"'{condition}' is not COLUMN=VALUE. Write, for example: --where language=sr")

    @property
    def matching(self) -> str:
        """Unless an option asks for events, a stage's tier is scored in its own unit: not against another stage's."""
        if self.match or self.tolerance is not None:
            return self.match or "tolerance"
        stage, *others = (fold(AUTO_SUFFIX.sub("", name)) for name in (self.tier, *self.reference))
        of_events = self.labels or self.tier_labels or self.min_overlap or self.syllables
        is_own = stage in UNITS and all(other == stage or other not in STAGES for other in others)
        return stage if is_own and not of_events else "overlap"

    @property
    def unit(self) -> Unit:
        return UNITS.get(self.matching, EVENTS)

    @property
    def reach(self) -> float:
        """The tolerance in effect; points need one even when none was asked for."""
        return DEFAULT_TOLERANCE if self.tolerance is None else self.tolerance

    @property
    def title(self) -> str:
        return f"{self.tier} against {' + '.join(self.reference)}"
