"""One annotator's sitting: opening a recording for them, and saving what they made of it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import dropwhile, islice
from pathlib import Path

from phonoflu.annotation.textgrid import encode_textgrid, format_textgrid, read_textgrid
from phonoflu.annotation.tiers import Grid, Point, PointTier, Tier
from phonoflu.corrections.history import stage_tier
from phonoflu.corrections.partial_copies import GUIDE, completed
from phonoflu.plugin.exchange import Reply, file_at, write_for_praat
from phonoflu.plugin.hiding import keyed, put_back, shown_tiers
from phonoflu.plugin.rounds import Round
from phonoflu.study.acceptances import add_acceptances, waiting_acceptances
from phonoflu.study.doubts import Place, doubtful_places
from phonoflu.study.editing import rewrite
from phonoflu.study.folder import OutputFolder
from phonoflu.study.result import Result
from phonoflu.study.state import read_record
from phonoflu.support.errors import InputError
from phonoflu.text.wording import some

LONG_SOUND_S = 1200
"""A longer recording is opened as a LongSound, which stays on disk; not an MP3, whose times would then shift."""


@dataclass
class State:
    """What Praat holds on to between requests.

    `stages` and `also` are the tiers that the annotator named, to check and to see. In the open recording `id`, they
    are `checking` some stages, and were given tiers with the digests in `opened`.
    """

    out: str
    stages: list[str]
    also: list[str]
    by_doubt: bool
    in_round: bool = False
    id: str = ""
    checking: list[str] = field(default_factory=list)
    opened: dict[str, str] = field(default_factory=dict)


class Sitting:
    """It reads only the records that it comes to, and takes no lock, so that a large study is as quick as a small."""

    def __init__(self, stem: Path, state: State) -> None:
        self.stem, self.state, self.folder = stem, state, OutputFolder(state.out)
        self.notes: list[str] = []
        self.touched: list[Result] = []
        self._reply: Reply = {}
        self._missing: dict[str, None] = {}

    @cached_property
    def round(self) -> Round:
        return Round(self.folder, self.state.stages)

    def reply(self) -> Reply:
        missing = [f"Passed over, since the audio is missing: {some(self._missing)}."] * bool(self._missing)
        return self._reply | {"state": json.dumps(asdict(self.state)), "message": "\n".join([*self.notes, *missing])}

    def is_waiting(self, result: Result) -> bool:
        """Whether one of the tiers has not been checked, or only in part."""
        stages = (stage for stage in self.state.stages if stage in result.roles)
        unchecked = {stage for stage in stages if stage not in result.checked or result.partly_checked.get(stage)}
        return bool(unchecked and unchecked.difference(waiting_acceptances(result.out, result.id)))

    def following(self) -> Iterator[Result]:
        """The recordings beyond the open one that wait."""
        ids = (entry["id"] for entry in self.folder.run["recordings"])
        later = islice(dropwhile(lambda name: name != self.state.id, ids), 1, None)
        return filter(self.is_waiting, map(self.folder.result, later))

    def next_place(self, *, elsewhere: bool = False) -> Place | None:
        """Take the worst place that is left off the round."""
        if not self.state.in_round:
            self.round.resume()
            self.state.in_round = True
        passed, found = set(), None
        for place in (place for place in self.round.left if not elsewhere or place.id != self.state.id):
            result = self.folder.result(place.id)
            if not _still_doubtful(result, [place]):
                passed.add(place)
            elif self._has_audio(result):
                passed.add(found := place)
                break
        self.round.drop(passed.__contains__)
        return found

    def point_at(self, place: Place) -> None:
        tier = self.folder.result(place.id).roles[place.stage]
        self._reply |= {"start": repr(place.start), "end": repr(place.end), "tier": tier}

    def _has_audio(self, result: Result) -> bool:
        if not result.playable.is_file():
            self._missing[result.id] = None
        return result.id not in self._missing

    def open(self, result: Result, place: Place | None = None) -> bool:
        """False if it cannot be opened, which must not keep the annotator from the others."""
        if not self._has_audio(result):
            return False
        try:
            grid = completed(result.grid(), read_record(result.out, result.id).history)
        except InputError as error:
            self.notes.append(f"{result.id} is passed over. {error}")
            return False
        state, places = self.state, doubtful_places([result])
        if state.in_round:
            places += _still_doubtful(result, filter(None, [*self.round.left, place]))
        wanted = state.stages or [*(each.stage for each in places), *state.checking * (state.id == result.id)]
        state.id, state.checking = result.id, [stage for stage in result.roles if stage in wanted]
        guide = _guide(each for each in places if each.stage in wanted)
        shown = [*shown_tiers(result, grid, state.checking, state.also), guide]
        state.opened = {key: tier.digest for key, tier in keyed(shown).items()}
        write_for_praat(file_at(self.stem, "reply.TextGrid"), format_textgrid(replace(grid, tiers=shown)))

        is_long = grid.end - grid.start > LONG_SOUND_S and result.playable.suffix.lower() in (".wav", ".flac", ".aiff")
        self._reply |= {"id": result.id, "audio": str(result.playable), "long": "yes" * is_long}
        self._reply["tier"] = next((result.roles[stage] for stage in state.checking), "")
        if place:
            self.point_at(place)
        self.notes.append(f"{result.id}: check {', '.join(state.checking)}. {result.message}".strip())
        self.touched.append(result)
        return True

    def save(self, *, as_checked: bool) -> None:
        state, edited = self.state, read_textgrid(file_at(self.stem, "TextGrid"))
        result = self.folder.result(state.id)
        history = read_record(result.out, result.id).history
        if as_checked:
            stages = (stage for stage in state.checking if result.checked.get(stage) != "manual")
            self._accept({stage: stage_tier(stage, edited.tiers, history, history.borrowed) for stage in stages})
        checking = {result.roles.get(stage, stage) for stage in state.checking}
        notes: Sequence[str] = ()

        def revise(before: bytes | None) -> bytes:
            nonlocal notes
            on_disk = read_textgrid(result.textgrid, before) if before else replace(edited, tiers=history.kept_tiers())
            whole = completed(on_disk, history).tiers
            tiers, notes = put_back(
                edited.tiers, state.opened, whole, checking, history.is_automatic, accepts=as_checked
            )
            grid = Grid(min(edited.start, on_disk.start), max(edited.end, on_disk.end), tiers)
            return before if before and grid == on_disk else encode_textgrid(grid)

        rewrite(result.textgrid, revise)
        self.notes += [f"{result.id}: {note}" for note in notes]
        self.touched.append(result)

    def _accept(self, tiers: Mapping[str, Tier | None]) -> None:
        """By their digests, so that it holds only for what the annotator saw."""
        name = self.state.id
        self.notes += [f"{name}: '{stage}' is gone, so it is made anew." for stage, tier in tiers.items() if not tier]
        if digests := {stage: tier.digest for stage, tier in tiers.items() if tier}:
            add_acceptances(self.folder.path, name, digests)
        self.round.drop(lambda place: place.id == name and place.stage in digests)


def _still_doubtful(result: Result, places: Iterable[Place]) -> list[Place]:
    """Of a round's places, those that the recording still has, or that left the list only through a correction."""
    listed = {place[:4] for place in doubtful_places([result])}
    own = (place for place in places if place.id == result.id)
    return [place for place in own if place[:4] in listed or result.checked.get(place.stage) == "corrected"]


def _guide(places: Iterable[Place]) -> PointTier:
    """Points, since Praat cuts the label of a short interval off. The scripts read the length from the label."""
    labels = {
        round((each.start + each.end) / 2, 4): f"{each.reason} ({each.end - each.start:.2f} s)" for each in places
    }
    return PointTier(GUIDE, sorted(map(Point._make, labels.items())))
