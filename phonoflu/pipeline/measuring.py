"""From the tiers in effect to one recording's outcome: its status, measures and messages."""

from collections.abc import Collection, Mapping
from pathlib import Path

from phonoflu.annotation.spans import union, without
from phonoflu.annotation.tiers import IntervalTier, PointTier, Tier, labelled_intervals
from phonoflu.corrections.faults import Finding, check_against_speech
from phonoflu.corrections.inconsistencies import find_inconsistencies
from phonoflu.measures.catalog import compute_measures
from phonoflu.measures.counting import WORD_ROLES, events_of
from phonoflu.measures.labels import tally_labels
from phonoflu.measures.spread import Spread
from phonoflu.pipeline import roles
from phonoflu.pipeline.counted import SUPPLIED, counted_tiers, remarks
from phonoflu.pipeline.record import Outcome
from phonoflu.pipeline.speech import Speech, found_speech, labelled_speech, selected_speech
from phonoflu.pipeline.staging import Staging
from phonoflu.pipeline.words import COLUMN as WORDS_SOURCE
from phonoflu.pipeline.words import MUCH_RECOGNISED, Words
from phonoflu.stages.words_coverage import seconds
from phonoflu.support.errors import UnavailableError
from phonoflu.text.wording import some, starts

MIN_DURATION = 0.128
"""The window of Praat's intensity analysis at 50 Hz; also about the shortest syllable."""


def measure(staging: Staging, columns: Mapping[str, str], transcript: Path | None = None) -> Outcome:
    """Run the stages, count their tiers and apply the models. `columns` are those of the user's table."""
    staging.merge.start(staging.graph.info.turns)
    outcome = _measure(staging, columns, transcript)
    staging.run_stages(can_run=False, optional=True)  # without speech to measure, their tiers are empty
    return outcome


def _measure(staging: Staging, columns: Mapping[str, str], transcript: Path | None) -> Outcome:
    outcome, turns = staging.outcome, staging.graph.info.turns
    selected = sum(turn.duration for turn in turns)
    outcome.measures = {"duration_s": selected}
    staging.run_stages(can_run=selected >= MIN_DURATION)
    staging.used("turns")
    if "turns" in staging.withheld:
        return outcome
    if not turns:
        present = outcome.unmatched.get("turns", {}).get("present")
        labels = f" Its turns are labelled {some(present, roles.SHOWN_LABELS)}." if present else ""
        return _without_measures(
            outcome, "no_speech", f"The selected turns or times hold none of the recording.{labels}"
        )
    if selected < MIN_DURATION:
        return _without_measures(outcome, "too_short", f"Too short to analyse: {selected:.3f} s.")
    if not _has_speech(staging):
        return _without_measures(outcome, "no_speech", "No speech was found.")
    words = Words(staging, labelled_speech(staging), columns, transcript) if "words" in staging.plan.stages else None
    try:
        speech = (
            found_speech(staging, columns, words.voice if words else None)
            if "turns" in staging.tiers
            else selected_speech(staging)
        )
    except UnavailableError as error:
        staging.lack(str(error))
        return outcome
    if speech is None:
        return _without_measures(outcome, "no_speech", "No speech lies in a labelled turn.")
    if words:
        words.finish(speech.voice)
    staging.run_stages(can_run=True, optional=True)
    _count(staging, speech, roles.stated_word_count(columns, staging.plan.settings))
    if words:
        outcome.measures[WORDS_SOURCE] = words.found.source
        _forget_words(staging, words.unwritten(speech.voice))
    if "words" not in outcome.tally and (name := roles.misplaced_file_name(columns)):
        outcome.notes.append(f"The column 'text' holds a file's name, {name}, so it gives no word count.")
    untouched = staging.as_untouched("nuclei") if outcome.checked.get("phrases") == "corrected" else None
    before = speech.only({"nuclei": untouched})["nuclei"] if untouched else None
    staging.measured, min_pause = speech.only(staging.tiers), staging.plan.rules.min_pause
    outcome.notes += find_inconsistencies(staging.measured, outcome.checked, speech.turns, min_pause, before)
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


def _count(staging: Staging, speech: Speech, stated_words: int | None) -> None:
    outcome, settings = staging.outcome, staging.plan.settings
    supplied = _supplied(staging, has_word_count=stated_words is not None)
    counted = _usable(staging, speech, supplied)
    whole = speech.count(staging, counted)
    is_from_tier = "words" in supplied or (settings["use.words"] and "words" in staging.withheld)
    if stated_words is not None and not is_from_tier:
        whole["words"] = Spread(stated_words)
    outcome.tally, outcome.heard = whole, speech.heard
    outcome.measures = {**speech.columns, **compute_measures(whole, staging.plan.rules.thresholds)}
    for name in settings["use.events"]:
        if events := staging.used("events", name):
            outcome.labels[name] = tally_labels(speech.only({"events": events})["events"], speech.turns)


def _usable(staging: Staging, speech: Speech, supplied: Mapping[str, Tier]) -> dict[str, Tier]:
    """The tiers to count, without those that a fault or a lack would falsify."""
    outcome, language, tiers = staging.outcome, staging.plan.settings["language"], {**staging.tiers, **supplied}
    checked = {role: "manual" for role in tiers if role not in staging.tiers} | outcome.checked
    staged = {role: tier for role, tier in tiers.items() if role != "words" or role in staging.tiers}
    counted = counted_tiers(staged, labelled_speech(staging), checked, language)
    own, heard = speech.only(tiers | counted), speech.heard or speech.turns
    wordless = labelled_intervals(own.get("spoken_words.wordless"))
    excused = {
        "words": wordless,
        "clauses": union(labelled_intervals(own.get("clauses.wordless")), labelled_intervals(own.get("filler_words"))),
    }
    for role, tier in tiers.items():  # a person's tier must fit the speech that is measured
        is_marked = role == "clauses" and role in counted and checked.get(role) == "corrected"
        if role != "phrases" and (checked.get(role) == "manual" or is_marked):
            staging.report(role, check_against_speech(role, tier, own, without(heard, excused.get(role, ()))))
    if wordless and checked.get("words") == "manual" and "words" not in staging.withheld:
        # The rates leave that speech out, but n_words is of the whole text.
        findings = list(check_against_speech("words", tiers["words"], own, heard))
        staging.report("n_words", findings if "words" in supplied else (Finding(each.message) for each in findings))
        if not findings and seconds(wordless) > MUCH_RECOGNISED * seconds(labelled_intervals(own.get("phrases"))):
            outcome.notes.append(f"The speech at {starts(wordless)} has no words.")
    gone = _withheld(staging, checked, has_wordless=bool(wordless))
    if "words" in supplied and gone.isdisjoint(["words", "n_words"]):  # n_words counts only what the user has supplied
        counted["words"] = supplied["words"]
    counted = {role: tier for role, tier in counted.items() if role not in gone}
    outcome.notes += remarks(tiers.keys() - gone, counted, language)
    return counted


def _withheld(staging: Staging, checked: Mapping[str, str], *, has_wordless: bool) -> set[str]:
    """The roles that cannot be trusted, with those that are made from them."""
    gone, wording = set(staging.withheld), staging.outcome.wording
    if "words" in gone:
        gone |= {"spoken_words", *(role for role in SUPPLIED if checked.get(role) != "manual")}
    if has_wordless and wording and wording.unrecognised and checked.get("repairs") != "manual":
        gone.add("repairs")
        staging.outcome.notes.append("Repairs are not counted, since they may be just what the transcript lacks.")
    return gone | {"repetitions", "corrections"} if "repairs" in gone else gone


def _forget_words(staging: Staging, voices: Collection[str]) -> None:
    """Of voices that the words do not cover, only a person's own repairs and clauses can tell anything."""
    checked = staging.outcome.checked
    by_ear = () if checked.get("words") == "manual" else [role for role in SUPPLIED if checked.get(role) == "manual"]
    unknown = tuple(role for role in WORD_ROLES if role not in by_ear)
    for row in (row for row in staging.outcome.voices if row[0] in voices):
        row[-1] = {part: spread for part, spread in row[-1].items() if not part.startswith(unknown)}


def _supplied(staging: Staging, *, has_word_count: bool) -> dict[str, Tier]:
    """The user's tiers for repairs, clauses and n_words. One named `words` counts unasked, if a column needs it."""
    settings = staging.plan.settings
    supplied = {role: staging.used(role) for role in SUPPLIED if role not in staging.tiers}
    if settings["use.words"] or ("pseudo_syllables" in staging.plan.stages and not has_word_count):
        supplied["words"] = staging.used("words", roles.words_tier_name(staging.merge.people, settings))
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
