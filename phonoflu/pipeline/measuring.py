"""From the tiers in effect to one recording's outcome: its status, measures and messages."""

from collections.abc import Mapping, Sequence

from phonoflu.annotation.tiers import Interval, IntervalTier, PointTier, Tier, fold
from phonoflu.corrections.faults import check_against_speech
from phonoflu.corrections.inconsistencies import find_inconsistencies
from phonoflu.measures.catalog import compute_measures
from phonoflu.measures.counting import events_of
from phonoflu.measures.labels import tally_labels
from phonoflu.measures.spread import Spread, pool
from phonoflu.pipeline import roles
from phonoflu.pipeline.record import Outcome
from phonoflu.pipeline.staging import Staging
from phonoflu.stages.registry import STAGES
from phonoflu.support.errors import UnavailableError
from phonoflu.text.wording import some

MIN_DURATION = 0.128
"""The window of Praat's intensity analysis at 50 Hz; also about the shortest syllable."""


def measure(staging: Staging, columns: Mapping[str, str]) -> Outcome:
    """Run the stages, count their tiers and apply the models. `columns` are those of the user's table."""
    outcome, turns = staging.outcome, staging.graph.info.turns
    selected = sum(turn.duration for turn in turns)
    outcome.measures = {"duration_s": selected}
    staging.run_stages(can_run=selected >= MIN_DURATION)
    staging.used("turns")
    if "turns" in staging.withheld:
        return outcome
    if not turns:
        present = outcome.unmatched.get("turns", {}).get("present")
        labels = f" Its turns are labelled {some(present, 12)}." if present else ""
        return _without_measures(
            outcome, "no_speech", f"The selected turns or times hold none of the recording.{labels}"
        )
    if selected < MIN_DURATION:
        return _without_measures(outcome, "too_short", f"Too short to analyse: {selected:.3f} s.")
    if not _has_speech(staging):
        return _without_measures(outcome, "no_speech", "No speech was found.")
    _count(staging, columns)
    by_hand = {stage for stage, state in outcome.checked.items() if state != "accepted"}
    before = staging.as_untouched("nuclei") if outcome.checked.get("phrases") == "corrected" else None
    outcome.notes += find_inconsistencies(staging.tiers, by_hand, turns, staging.plan.rules.min_pause, before)
    for model in staging.plan.addons:
        _apply(staging, model)
    return outcome


def _without_measures(outcome: Outcome, status: str, note: str) -> Outcome:
    outcome.status = status
    outcome.notes.insert(0, note)
    return outcome


def _has_speech(staging: Staging) -> bool:
    """Judged by the most telling tier that there is. A person who marked phrases has the last word."""
    phrases, nuclei, segments, units = map(staging.tiers.get, ("phrases", "nuclei", "segments", "pseudo_syllables"))
    if isinstance(phrases, IntervalTier):
        voiceless = isinstance(nuclei, PointTier) and not nuclei.items
        return bool(phrases.labelled) and (not voiceless or "phrases" in staging.outcome.checked)
    if isinstance(units, IntervalTier) and not events_of("pseudo_syllables", units):
        return False
    return not isinstance(segments, IntervalTier) or len(segments.labelled) > len(staging.graph.info.turns)


def _count(staging: Staging, columns: Mapping[str, str]) -> None:
    outcome, settings, turns = staging.outcome, staging.plan.settings, staging.graph.info.turns
    stated = roles.stated_word_count(columns, settings)
    tiers = _trusted(staging, staging.tiers | _supplied(staging, has_word_count=stated is not None), turns)
    tallies = staging.graph.tallies(tiers)
    whole = dict(pool(tallies))
    if stated is not None and "words" not in (*tiers, *staging.withheld):
        whole["words"] = Spread(stated)
    elif "words" not in whole and (name := roles.misplaced_file_name(columns)):
        outcome.notes.append(f"The column 'text' holds a file's name, {name}, so it gives no word count.")
    outcome.tallies = [[*turn, tally] for turn, tally in zip(turns, tallies, strict=True) if settings["use.turns"]]
    outcome.tally = whole
    outcome.measures = compute_measures(whole, staging.plan.rules.thresholds)
    for name in settings["use.events"]:
        if tier := staging.used("events", name):
            outcome.labels[name] = tally_labels(tier, turns)


def _supplied(staging: Staging, *, has_word_count: bool) -> dict[str, Tier]:
    """The user's tiers for the stages that have no method. One named `words` counts unasked, if a column needs it."""
    supplied = {name: staging.used(name) for name, stage in STAGES.items() if not (stage.methods or stage.selects)}
    is_wanted = "pseudo_syllables" in staging.plan.stages and not (has_word_count or staging.plan.settings["use.words"])
    named = (tier for tier in staging.merge.people if fold(tier.name) == "words" and isinstance(tier, IntervalTier))
    if is_wanted and any(tier.labelled for tier in named):
        supplied["words"] = staging.used("words", "words")
    return {role: tier for role, tier in supplied.items() if tier}


def _trusted(staging: Staging, tiers: Mapping[str, Tier], turns: Sequence[Interval]) -> dict[str, Tier]:
    """The tiers less those that would falsify a measure. The user's own must fit the speech that is measured."""
    for role, tier in tiers.items():
        if role != "phrases" and (role not in staging.tiers or staging.outcome.checked.get(role) == "manual"):
            staging.report(role, check_against_speech(role, tier, tiers, turns))
    return {role: tier for role, tier in tiers.items() if role not in staging.withheld}


def _apply(staging: Staging, model: str) -> None:
    addon, outcome = staging.plan.addons[model], staging.outcome
    tiers = {tier.name: tier for tier in staging.merge.people} | staging.tiers
    try:
        result = staging.graph.apply(model, tiers, outcome.measures)
    except UnavailableError as error:
        return staging.lack(str(error))
    outcome.measures = {**outcome.measures, **result.values}
    outcome.notes += filter(None, [result.note])
    if addon.tier_name:
        tier, count = staging.settle(addon.tier_name, result.tier), f"n_{addon.tier_name}"
        if isinstance(tier, IntervalTier) and count in addon.columns:
            outcome.measures[count] = len(tier.labelled)
