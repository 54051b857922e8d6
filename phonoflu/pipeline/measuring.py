"""From the tiers in effect to one recording's outcome: its status, measures and messages."""

from collections.abc import Mapping

from phonoflu.annotation.tiers import IntervalTier, PointTier, Tier, fold
from phonoflu.corrections.faults import check_against_speech
from phonoflu.corrections.inconsistencies import find_inconsistencies
from phonoflu.measures.catalog import compute_measures
from phonoflu.measures.counting import events_of
from phonoflu.measures.labels import tally_labels
from phonoflu.measures.spread import Spread
from phonoflu.pipeline import roles
from phonoflu.pipeline.record import Outcome
from phonoflu.pipeline.speech import Speech, found_speech, selected_speech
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
    stated = roles.stated_word_count(columns, staging.plan.settings)
    tiers = staging.tiers | _supplied(staging, has_word_count=stated is not None)
    try:
        speech = found_speech(staging, tiers, columns) if "turns" in staging.tiers else selected_speech(staging, tiers)
    except UnavailableError as error:
        staging.lack(str(error))
        return outcome
    if speech is None:
        return _without_measures(outcome, "no_speech", "No speech lies in a labelled turn.")
    _count(staging, speech, tiers, stated)
    if "words" not in outcome.tally and (name := roles.misplaced_file_name(columns)):
        outcome.notes.append(f"The column 'text' holds a file's name, {name}, so it gives no word count.")
    untouched = staging.as_untouched("nuclei") if outcome.checked.get("phrases") == "corrected" else None
    before = speech.only({"nuclei": untouched})["nuclei"] if untouched else None
    own, min_pause = speech.only(staging.tiers), staging.plan.rules.min_pause
    outcome.notes += find_inconsistencies(own, outcome.checked, speech.turns, min_pause, before)
    for model in staging.plan.addons:
        _apply(staging, model, speech)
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


def _count(staging: Staging, speech: Speech, tiers: Mapping[str, Tier], stated_words: int | None) -> None:
    outcome, settings = staging.outcome, staging.plan.settings
    for role, tier in tiers.items():  # the user's own tiers must fit the speech that is measured
        if role != "phrases" and (role not in staging.tiers or outcome.checked.get(role) == "manual"):
            staging.report(role, check_against_speech(role, tier, speech.only(tiers), speech.heard or speech.turns))
    whole = speech.count(staging, {role: tier for role, tier in tiers.items() if role not in staging.withheld})
    if stated_words is not None and "words" not in (*tiers, *staging.withheld):
        whole["words"] = Spread(stated_words)
    outcome.tally, outcome.heard = whole, speech.heard
    outcome.measures = {**speech.columns, **compute_measures(whole, staging.plan.rules.thresholds)}
    for name in settings["use.events"]:
        if events := staging.used("events", name):
            outcome.labels[name] = tally_labels(speech.only({"events": events})["events"], speech.turns)


def _supplied(staging: Staging, *, has_word_count: bool) -> dict[str, Tier]:
    """The user's tiers for the stages that have no method. One named `words` counts unasked, if a column needs it."""
    supplied = {name: staging.used(name) for name, stage in STAGES.items() if not (stage.methods or stage.selects)}
    is_wanted = "pseudo_syllables" in staging.plan.stages and not (has_word_count or staging.plan.settings["use.words"])
    named = (tier for tier in staging.merge.people if fold(tier.name) == "words" and isinstance(tier, IntervalTier))
    if is_wanted and any(tier.labelled for tier in named):
        supplied["words"] = staging.used("words", "words")
    return {role: tier for role, tier in supplied.items() if tier}


def _apply(staging: Staging, model: str, speech: Speech) -> None:
    addon, outcome = staging.plan.addons[model], staging.outcome
    tiers = speech.only({tier.name: tier for tier in staging.merge.people} | staging.tiers)
    try:
        result = staging.graph.apply(model, tiers, outcome.measures, speech.heard)
    except UnavailableError as error:
        return staging.lack(str(error))
    outcome.measures = {**outcome.measures, **result.values}
    outcome.notes += filter(None, [result.note])
    if addon.tier_name:
        tier, count = staging.settle(addon.tier_name, result.tier), f"n_{addon.tier_name}"
        if isinstance(tier, IntervalTier) and count in addon.columns:
            outcome.measures[count] = len(tier.labelled)
