"""Finding the tier in effect for each stage of one recording: the automatic one, a correction, or the user's own."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, Tier
from phonoflu.corrections.faults import Finding, check_items, check_length
from phonoflu.corrections.history import AUTO
from phonoflu.corrections.merge import Merge
from phonoflu.corrections.precedence import giving_way
from phonoflu.pipeline import roles
from phonoflu.pipeline.graph import Graph
from phonoflu.pipeline.plan import stage_of
from phonoflu.pipeline.record import Outcome
from phonoflu.stages.registry import STAGES
from phonoflu.support.errors import InputError, UnavailableError
from phonoflu.text.labels import one_of


class Staging:
    """One plan on one recording. `tiers` holds what is in effect for each stage.

    `withheld` has the roles whose tier has a fault that would falsify their measures. `measured` has the measured
    voice's part of `tiers`, once they are counted.
    """

    def __init__(self, graph: Graph, merge: Merge) -> None:
        self.graph, self.merge, self.plan = graph, merge, graph.plan
        self.outcome = Outcome("ok", list(graph.info.notes))
        self.tiers: dict[str, Tier] = {}
        self.measured: dict[str, Tier] = {}
        self.withheld: set[str] = set()
        self.candidates: dict[str, list[Any]] = {}
        self._automatic: dict[str, Tier] = {}
        self._untouched: dict[str, Tier] = {}
        self._done: set[str] = set()

    def run_stages(self, *, can_run: bool, optional: bool = False) -> None:
        """Run the preset's stages or, with `optional`, those that an option adds, unless they have run."""
        added = {addon.tier_name for addon in self.plan.addons.values()}
        for stage in dict.fromkeys([*self.plan.inputs, *self.plan.tier_names]):
            if stage not in (*added, *self._done) and _is_optional(stage) == optional:
                make = partial(self.graph.run, stage, self.tiers | self._automatic)
                manual = self.used(stage) if stage in STAGES else None
                self.run_stage(stage, make if can_run else partial(self.plan.kind(stage), stage), manual)
        order = {stage: at for at, stage in enumerate(self.plan.tier_names)}
        for found in (self.outcome.roles, self.outcome.checked):  # as the tiers stand, not as they ran
            found.update({stage: found.pop(stage) for stage in sorted(found, key=order.__getitem__)})

    def run_stage(self, stage: str, make: Callable[[], Tier] | None, manual: Tier | None) -> None:
        """`make` gives the automatic tier, if one is wanted. `manual` is the user's."""
        kind, outcome = self.plan.kind(stage), self.outcome
        self._done.add(stage)
        fresh: Tier | None = None
        problem = ""
        try:
            if make:
                fresh = giving_way(make(), self._checked(STAGES[stage].yields_to if stage in STAGES else ()))
                self._automatic[stage + AUTO] = fresh
        except UnavailableError as error:
            problem = str(error)
        if (tier := self.settle(stage, fresh)) and not isinstance(tier, kind) and not manual:
            raise InputError(f"The tier '{tier.name}' is of the wrong kind for its stage. Rename it in Praat.")
        if manual:
            if stage in outcome.checked:
                outcome.notes.append(f"'{manual.name}' is used, not the {outcome.checked[stage]} {stage}.")
            self.tiers[stage], outcome.roles[stage], outcome.checked[stage] = manual, manual.name, "manual"
            outcome.unchecked.pop(stage, None)
        elif not tier or (stage in self.merge.unchecked and not fresh):
            self.tiers.pop(stage, None)
            self.lack(problem)
        else:
            outcome.notes += tier.notes
            if stage in outcome.checked and self.report(stage, check_items(stage, tier, tier)) and fresh:
                self.tiers[stage] = fresh  # for the later stages to build on
            if stage in self.merge.history.borrowed and stage != "words":  # that one would be measured unasked
                outcome.notes.append(f"Your tier '{stage}' is not measured. To measure it, add --use {stage}={stage}.")

    def _checked(self, stages: Sequence[str]) -> list[Tier]:
        """People's tiers for stages that are still to run."""
        settings, found = self.plan.settings, self.merge.checked_tiers(stages)
        for stage in (stage for stage in stages if settings[f"use.{stage}"]):
            with suppress(InputError):  # that is reported in the stage's turn
                found += filter(None, [roles.tier_for(stage, settings[f"use.{stage}"], self.merge.people, settings)])
        return found

    def settle(self, stage: str, fresh: Tier | None) -> Tier | None:
        tier, automatic = self.merge.settle(stage, fresh, partial(self.as_untouched, stage))
        if isinstance(automatic, IntervalTier) and automatic.candidates:
            self.candidates[automatic.name] = list(automatic.candidates)
        if tier:
            self.tiers[stage], self.outcome.roles[stage] = tier, tier.name
        if check := self.merge.history.checks.get(stage):
            self.outcome.checked[stage] = check.state
        if parts := self.merge.unchecked.get(stage):
            self.outcome.unchecked[stage] = parts
        return tier

    def as_untouched(self, stage: str) -> Tier | None:
        """A stage's result as it would be if nobody had corrected anything."""
        if stage in self.plan.stages and stage not in self._untouched and not _is_optional(stage):
            for needed in self.plan.inputs[stage]:
                self.as_untouched(stage_of(needed))
            with suppress(UnavailableError):
                self._untouched[stage] = self._untouched[stage + AUTO] = self.graph.run(stage, self._untouched)
        return self._untouched.get(stage)

    def used(self, role: str, name: str = "") -> Tier | None:
        """The user's tier for a role, once it has been checked. None if there is none, or none that can be trusted."""
        if not (name := name or self.plan.settings[f"use.{role}"]):
            return None
        # Labels typed into a stage's tier, such as "uh" and "um", can be counted too.
        ours = (tier for stage, tier in self.tiers.items() if role == "events" and tier.name == stage)
        labels, info = self.plan.settings[f"labels.{role}"], self.graph.info
        try:
            given = Grid(0, 0, [*(self.merge.selectable if role == "turns" else self.merge.people), *ours]).find(name)
            tier = given and roles.in_role(role, given, labels)
        except InputError as error:
            self.report(role, [Finding(str(error), falsifies=True)])
            return None
        if self._may_lack(role) and not (given and roles.labels_on(given)):
            self.outcome.unmatched[role] = {"tier": name}
            return None
        if not given or not tier:
            otherwise = STAGES[role].otherwise if role in STAGES else "Its labels are not counted."
            self.lack(f"{roles.missing_tier(name, self.merge.people)} {otherwise}")
            return None
        self._note_labels(role, given, labels)
        findings = [*check_items(role, given, tier), *check_length(given, Interval(info.start, info.end))]
        return None if self.report(role, findings) else tier

    def _may_lack(self, role: str) -> bool:
        return (role in STAGES and STAGES[role].optional) or (role in self.plan.stages and _is_optional(role))

    def _note_labels(self, role: str, tier: Tier, wanted: list[str]) -> None:
        """Only the whole study shows whether a label is rare or misspelt."""
        present = roles.labels_on(tier) if wanted else []
        earlier = self.outcome.unmatched.get(role, {"labels": wanted, "present": []})
        unmatched = [label for label in earlier["labels"] if not any(map(one_of([label]), present))]
        if wanted or self._may_lack(role):
            self.outcome.unmatched[role] = {
                "labels": unmatched,
                "present": [*earlier["present"], *present[: roles.SHOWN_LABELS]],
            }

    def report(self, role: str, findings: Iterable[Finding]) -> bool:
        """Put the findings into the row's message. Returns whether the role's measures must stay empty."""
        found = list(findings)
        self.outcome.notes += [message for message, _ in found if message not in self.outcome.notes]
        if falsified := any(finding.falsifies for finding in found):
            self.withheld.add(role)
            self.lack(f"The measures that depend on {role} are left empty.")
        return falsified

    def lack(self, note: str) -> None:
        self.outcome.status = "partial"
        if note and note not in self.outcome.notes:
            self.outcome.notes.append(note)


def _is_optional(stage: str) -> bool:
    return stage in STAGES and bool(STAGES[stage].option)
