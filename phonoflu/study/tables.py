"""The tables of an output folder, made from its records."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from phonoflu.annotation.tiers import Interval
from phonoflu.corpus.recordings import Recording
from phonoflu.corpus.speakers import speaker_column
from phonoflu.corpus.tables import find_column
from phonoflu.measures.catalog import MEASURES, compute_measures
from phonoflu.measures.counting import Events, tally_turn
from phonoflu.measures.labels import label_measures
from phonoflu.measures.spread import Spread, Tally, pool
from phonoflu.pipeline import format1, speech, words
from phonoflu.pipeline.counted import SUPPLIED
from phonoflu.pipeline.plan import Plan
from phonoflu.pipeline.record import Outcome, Record
from phonoflu.support.errors import UsageError
from phonoflu.text.labels import first_spellings, plain_label
from phonoflu.text.wording import some

MAIN, BY = "measures.csv", "measures.by.csv"
CHECK_COLUMNS = {"corrected": "corrected_tiers", "accepted": "accepted_tiers", "manual": "manual_tiers"}
MAX_LABELS_WITH_ZEROS = 100
_ALWAYS = ("n_syllables", "n_silent_pauses", "n_filled_pauses", "speech_rate", "articulation_rate")

Entry = tuple[Recording, Outcome]


class OutputTable(NamedTuple):
    columns: list[str]
    rows: list[dict[str, Any]]


def make_tables(
    plan: Plan, entries: Sequence[tuple[Recording, Record]], columns: list[str] | None = None, by: Sequence[str] = ()
) -> dict[str, OutputTable]:
    """Each table by its file name. Those that would have no rows are left out. `columns` fixes the main one's."""
    main = [(recording, record.outcome) for recording, record in entries]
    tables = {MAIN: _recordings(plan, main)}
    if columns:
        tables[MAIN] = tables[MAIN]._replace(columns=columns)
    for other in plan.compared:
        outcomes = [(recording, record.compared.get(other.preset, record.outcome)) for recording, record in entries]
        tables[f"measures.{other.preset}.csv"] = _recordings(other, outcomes)
    measures = measure_columns(plan)
    further = {
        "intervals": OutputTable(["id", "label", "start_s", "end_s", *measures], list(_intervals(plan, main))),
        "speakers": OutputTable(["id", "speaker", "n_recordings", *measures], list(_speakers(plan, main))),
        "voices": OutputTable(["id", "voice", "measured", "share", *measures], list(_voices(plan, main))),
        "labels": OutputTable(["id", "tier", "label", *label_measures(Spread(), {})], list(_labels(plan, main))),
    }
    tables |= {f"measures.{name}.csv": table for name, table in further.items() if table.rows}
    return tables | ({BY: _groups(plan, main, by)} if by else {})


def check_by(by: Sequence[str], recordings: Iterable[Recording]) -> None:
    """Refuse to pool by a column that no recording has."""
    present = dict.fromkeys(name for recording in recordings for name in recording.columns)
    for name in (name for name in by if not find_column(present, name)):
        others = f"Its columns are {some(present, 20)}." if present else "List the recordings in a table that has it."
        raise UsageError(f"Your table has no column '{name}' to pool by. {others} To stop pooling, add --unset by.")


def left_out(entries: Iterable[tuple[Recording, Record]], by: Sequence[str]) -> Iterator[str]:
    """A sentence for each reason why recordings are missing from measures.by.csv."""
    ids = defaultdict(list)
    for recording, record in entries if by else ():
        ids[_why_not_pooled(recording, record.outcome, by)].append(recording.id)
    return (f"{BY} leaves out {some(names)}: {why}." for why, names in ids.items() if why)


def measure_columns(plan: Plan) -> list[str]:
    """The measures that the plan can give, found by counting in empty tiers; and those that every table has."""
    roles = [*plan.tier_names, "words", *(role for role in SUPPLIED if plan.settings[f"use.{role}"])]
    roles += ["spoken_words", "lexical_words"] * ("words" in plan.stages)
    roles += ["repetitions", "corrections"] * ("repairs" in roles)
    events = Events(dict.fromkeys(roles, ()), () if "nuclei" in roles else None)
    tally = tally_turn(events, Interval(0, 1), plan.rules)
    if "pseudo_syllables" in roles:
        tally |= {f"f{number}_slopes": Spread() for number in (1, 2, 3)}
    elif not plan.settings["use.words"]:
        del tally["words"]
    if plan.has_voices:
        tally["latencies"] = Spread()
    found = compute_measures(tally, plan.rules.thresholds)
    return [*(name for name in MEASURES if name in found or name in _ALWAYS), *(n for n in found if n not in MEASURES)]


def table_columns(plan: Plan, recordings: Iterable[Recording]) -> dict[str, str]:
    """The heading of each of the user's own columns: with `table_` before it if phonoflu has one of that name."""
    ours = [
        "id",
        "status",
        "message",
        *CHECK_COLUMNS.values(),
        *MEASURES,
        *_about_columns(plan),
        *measure_columns(plan),
        *_added(plan),
    ]
    headings: dict[str, str] = {}
    for name in dict.fromkeys(name for recording in recordings for name in recording.columns):
        heading = name
        while find_column(ours, heading) or heading in headings.values():
            heading = f"table_{heading}"
        headings[name] = heading
    return headings


def recording_row(
    recording_id: str, columns: Mapping[str, str], outcome: Outcome, headings: Mapping[str, str]
) -> dict[str, Any]:
    checks = {
        column: " ".join(stage for stage, found in outcome.checked.items() if found == state)
        for state, column in CHECK_COLUMNS.items()
    }
    own = {heading: columns.get(name, "") for name, heading in headings.items()}
    message = " ".join(outcome.notes)
    return {"id": recording_id, "status": outcome.status, "message": message, **own, **outcome.measures, **checks}


def _about_columns(plan: Plan) -> Sequence[str]:
    return (*speech.COLUMNS * plan.has_voices, *[words.COLUMN] * ("words" in plan.stages))


def _added(plan: Plan) -> list[str]:
    return [column for addon in plan.addons.values() for column in addon.columns]


def _recordings(plan: Plan, entries: Sequence[Entry]) -> OutputTable:
    headings = table_columns(plan, (recording for recording, _ in entries))
    rows = [recording_row(recording.id, recording.columns, outcome, headings) for recording, outcome in entries]
    values = [*_about_columns(plan), *measure_columns(plan), *_added(plan)]
    return OutputTable(["id", "status", "message", *headings.values(), *values, *CHECK_COLUMNS.values()], rows)


def _intervals(plan: Plan, entries: Sequence[Entry]) -> Iterator[dict[str, Any]]:
    for recording, outcome in entries:
        for start, end, label, tally in outcome.tallies:
            yield {"id": recording.id, "label": label, "start_s": start, "end_s": end, **_pooled(plan, [tally])}


def _voices(plan: Plan, entries: Sequence[Entry]) -> Iterator[dict[str, Any]]:
    for recording, outcome in entries:
        for voice, share, tally in outcome.voices:
            is_measured = bool(outcome.tallies) or voice == outcome.measures.get("measured_voice")
            yield {
                "id": recording.id,
                "voice": voice,
                "measured": int(is_measured),
                "share": share,
                **_pooled(plan, [tally]),
            }


def _speakers(plan: Plan, entries: Sequence[Entry]) -> Iterator[dict[str, Any]]:
    """A row for each label of a recording's turns or, without turns, for each speaker of the user's table."""
    tallies: dict[tuple[str, str], list[Tally]] = defaultdict(list)
    spelled = first_spellings()
    named = speaker_column(recording.columns for recording, _ in entries)
    for recording, outcome in entries:
        for *_, label, tally in outcome.tallies:
            tallies[recording.id, spelled(label)].append(tally)
        if named and not outcome.tallies and not _why_not_pooled(recording, outcome, [named]):
            tallies["", spelled(_cell(recording, named))].append(outcome.tally)
    for (name, speaker), parts in tallies.items():
        yield {"id": name, "speaker": speaker, "n_recordings": 1 if name else len(parts), **_pooled(plan, parts)}


def _groups(plan: Plan, entries: Sequence[Entry], by: Sequence[str]) -> OutputTable:
    """A row for the recordings that share their cells in the columns `by`, whatever the letter case."""
    headings = table_columns(plan, (recording for recording, _ in entries))
    keys = {headings[find_column(headings, name) or name]: name for name in by}
    tallies: dict[tuple[str, ...], list[Tally]] = defaultdict(list)
    spelled = {name: first_spellings() for name in by}
    for recording, outcome in entries:
        if not _why_not_pooled(recording, outcome, by):
            tallies[tuple(spelled[name](_cell(recording, name)) for name in keys.values())].append(outcome.tally)
    rows = [
        {**dict(zip(keys, cells, strict=True)), "n_recordings": len(parts), **_pooled(plan, parts)}
        for cells, parts in tallies.items()
    ]
    return OutputTable([*keys, "n_recordings", *measure_columns(plan)], rows)


def _why_not_pooled(recording: Recording, outcome: Outcome, by: Sequence[str]) -> str:
    if blank := [name for name in by if not _cell(recording, name)]:
        return f"the column '{blank[0]}' is blank"
    return "no voice has been chosen" if outcome.is_guess else "" if outcome.tally else "nothing was measured"


def _cell(recording: Recording, name: str) -> str:
    return recording.columns.get(find_column(recording.columns, name) or name, "").strip()


def _labels(plan: Plan, entries: Sequence[Entry]) -> Iterator[dict[str, Any]]:
    """A label that a recording lacks has a count of 0, unless the tier is more like a transcript."""
    everywhere: dict[str, set[str]] = defaultdict(lambda: set(map(plain_label, plan.settings["labels.events"])))
    for _, outcome in entries:
        for tier, labels in outcome.labels.items():
            everywhere[tier].update(labels)
    for recording, outcome in entries:
        for tier, labels in outcome.labels.items():
            speech = _spreads(outcome.tally)
            for label in sorted(everywhere[tier] if len(everywhere[tier]) <= MAX_LABELS_WITH_ZEROS else labels):
                counted = label_measures(Spread(*labels.get(label, ())), speech)
                yield {"id": recording.id, "tier": tier, "label": label, **counted}


def _pooled(plan: Plan, tallies: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    return compute_measures(pool([_spreads(tally) for tally in tallies]), plan.rules.thresholds)


def _spreads(stored: Mapping[str, Any]) -> Tally:
    return {name: Spread(*parts) for name, parts in format1.tally(stored).items()}
