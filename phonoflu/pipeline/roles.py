"""The parts that the user's own tiers and table play: `--use ROLE=TIER`, `labels.ROLE`, and the word count."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from phonoflu.annotation.spans import by_floor_holder, within
from phonoflu.annotation.tiers import Grid, Interval, IntervalTier, Point, PointTier, Tier, fold
from phonoflu.corpus.tables import find_column, parse_number
from phonoflu.corpus.transcripts import is_file_name
from phonoflu.measures.voices import joined_turns
from phonoflu.pipeline.settings import Settings
from phonoflu.stages.registry import STAGES
from phonoflu.support.digests import digest
from phonoflu.support.errors import InputError
from phonoflu.text.counting import count_words
from phonoflu.text.labels import one_of, plain_label

SHOWN_LABELS = 12
_COUNT_COLUMNS = ("n_words", "word_count", "words")
_THOUSANDS = re.compile(r"(?<=\d)[.,\s'](?=\d{3}$)")  # a count has no decimals
_TEXT_COLUMNS = ("text", "transcript", "words")


def tier_for(role: str, name: str, people: Sequence[Tier], settings: Settings) -> Tier | None:
    """The user's tier of this name or number, as it counts in `role`."""
    tier = Grid(0, 0, people).find(name)
    return tier and in_role(role, tier, settings[f"labels.{role}"])


def in_role(role: str, tier: Tier, labels: Sequence[str]) -> Tier:
    """The tier as one of the role's kind, cut down to the `labels` or, without any, to all but marks for silence."""
    kind, silence = (STAGES[role].kind, STAGES[role].silence) if role in STAGES else (None, frozenset())
    counts = one_of(labels) if labels else lambda label: silence.isdisjoint([fold(label), plain_label(label)])
    if isinstance(tier, PointTier):
        if kind is IntervalTier:
            raise InputError(f"'{tier.name}' is a point tier, but {role} needs an interval tier.")
        return replace(tier, items=[point for point in tier.items if counts(point.label)])
    tier = replace(tier, items=[item if counts(item.label) else item._replace(label="") for item in tier.items])
    if kind is PointTier:  # such as the vowels of an alignment
        points = sorted(Point((start + end) / 2, label) for start, end, label in tier.labelled)
        return PointTier(tier.name, points, tier.domain)
    return tier


def labels_on(tier: Tier) -> list[str]:
    """The tier's different labels, the commonest first."""
    counts = Counter(item.label.strip() for item in tier.items)
    return [label for label, _ in counts.most_common() if label]


def select_turns(people: Sequence[Tier], settings: Settings, *, join: bool) -> list[Interval] | None:
    """The stretches to analyse, or None for the whole recording. With `join`, a speaker's pauses end no turn."""
    name, start, end = settings["use.turns"], settings["audio.start"], settings["audio.end"]
    window = Interval(start or -1e9, end or 1e9)
    if not name:
        return [window] if start or end else None
    if not (given := Grid(0, 0, people).find(name)):
        raise InputError(f"{missing_tier(name, people)} {STAGES['turns'].otherwise}")
    turns = everyones_turns(given, settings["labels.turns"])
    is_selected = one_of(settings["labels.turns"] or [turn.label for turn in turns])
    chosen = (turn for turn in (joined_turns(turns) if join else turns) if is_selected(turn.label))
    return within(by_floor_holder(chosen), window)


def everyones_turns(tier: Tier, labels: Sequence[str] = ()) -> list[Interval]:
    """A user's turns, without the marks for silence unless `labels` asks for those."""
    tiers = (in_role("turns", tier, wanted) for wanted in ((), labels))
    return sorted({turn for each in tiers if isinstance(each, IntervalTier) for turn in each.labelled})


def measured_digest(tiers: Sequence[Tier], in_effect: Mapping[str, str], settings: Settings) -> str:
    """A digest of those tiers of a TextGrid that its measures depend on."""
    used = [settings.get(f"use.{stage}") or stage for stage in STAGES]
    named = [*used, *settings["use.events"]]
    numbered = (tier.name for number, tier in enumerate(tiers, 1) if str(number) in named)
    names = set(map(fold, [*in_effect.values(), *named, *numbered]))
    return digest(sorted((tier.name, tier.digest) for tier in tiers if fold(tier.name) in names))


def missing_tier(name: str, people: Sequence[Tier]) -> str:
    others = ", ".join(f"'{tier.name}'" for tier in people)
    return f"There is no tier '{name}' ({f'there are {others}' if others else 'the recording has no tiers of yours'})."


def stated_word_count(columns: Mapping[str, str], settings: Settings) -> int | None:
    """From the table's count, else from its text, else from the text that everyone read."""
    for cell in _cells(columns, _COUNT_COLUMNS):
        try:
            if not math.isnan(number := parse_number(_THOUSANDS.sub("", cell))):
                return round(number)
        except ValueError:
            continue
    texts = [*_cells(columns, _TEXT_COLUMNS), settings["measures.text"]]
    return next(filter(None, (count_words(text) for text in texts if not is_file_name(text))), None)


def typed_transcripts(columns: Mapping[str, str], settings: Settings) -> dict[str, str]:
    """The texts in the table and the settings, by where they are."""
    cells = {f"in the column '{name}'": cell for name in ("text", "transcript") for cell in _cells(columns, [name])}
    texts = {**cells, "in measures.text": settings["measures.text"]}
    return {origin: text for origin, text in texts.items() if text.strip() and not is_file_name(text)}


def words_tier_name(people: Sequence[Tier], settings: Settings) -> str:
    """The user's timed words are on the tier that `--use` names, or else on one named `words`."""
    named = (tier for tier in people if fold(tier.name) == "words" and isinstance(tier, IntervalTier))
    return settings["use.words"] or "words" * any(tier.labelled for tier in named)


def misplaced_file_name(columns: Mapping[str, str]) -> str | None:
    return next(filter(is_file_name, _cells(columns, ["text"])), None)


def _cells(columns: Mapping[str, str], names: Sequence[str]) -> list[str]:
    return [columns[column] for name in names if (column := find_column(columns, name))]
