"""The recordings whose filled pauses a person has placed, corrected or accepted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from phonoflu.acoustics.audio import Audio
from phonoflu.agreement.events import events_of, in_turns
from phonoflu.agreement.files import AnnotatedFile, files_of
from phonoflu.annotation.textgrid import read_textgrid
from phonoflu.annotation.tiers import Interval, IntervalTier
from phonoflu.corpus.recordings import find_recordings
from phonoflu.study.folder import OutputFolder
from phonoflu.study.state import read_record
from phonoflu.support.errors import InputError, UsageError, unknown

STAGE = "filled_pauses"


@dataclass(frozen=True)
class Labelled:
    file: AnnotatedFile
    fillers: list[Interval]
    open_audio: Callable[[], Audio]


def find_labelled(
    inputs: Sequence[str | Path], tier: str | None = None, labels: Sequence[str] = ()
) -> tuple[list[Labelled], dict[str, str]]:
    """The recordings that can teach, and by id why the others cannot. A missing tier is never taken for an empty one.

    An input is an output folder or anything that `analyze` takes. `tier` holds the filled pauses (those with one of
    `labels`, or all); by default it is an output folder's own tier, wherever a person has checked that.
    """
    found, skipped = [], {}
    names: dict[str, None] = {}
    for file, open_audio, is_unchecked in _listed(inputs):
        try:
            if not file.textgrid.is_file():
                raise InputError("It has no TextGrid.")
            grid = read_textgrid(file.textgrid)
            names |= dict.fromkeys(each.name for each in grid.tiers)
            name = tier or file.roles.get(STAGE, STAGE)
            if not isinstance(chosen := grid.find(name), IntervalTier):
                raise InputError(f"It has no interval tier '{name}'.")
            if is_unchecked(chosen):
                raise InputError(f"Its tier '{name}' is automatic: correct it in Praat, or run 'phonoflu accept'.")
            if (part := file.checked_part([chosen.name])) is not file:
                file, open_audio = part, partial(open_audio, turns=part.turns)
            found.append(Labelled(file, in_turns(events_of(chosen, labels), file.turns), open_audio))
        except InputError as error:
            skipped[file.id] = str(error)
    if not found:
        if names and (tier or STAGE) not in names:
            raise UsageError(f"{unknown('tier', tier or STAGE, names)} Name the filled pauses' tier with --tier.")
        raise UsageError("No recording can be trained on. {}: {}".format(*next(iter(skipped.items()))))
    return found, skipped


def _listed(
    inputs: Sequence[str | Path],
) -> Iterator[tuple[AnnotatedFile, Callable[..., Audio], Callable[[IntervalTier], bool]]]:
    paths = list(dict.fromkeys(Path(path).absolute() for path in inputs))
    if not paths:
        raise UsageError("Name an output folder, or recordings with TextGrids.")
    for folder in map(OutputFolder, filter(OutputFolder.exists, paths)):
        results = folder.results()
        for file, result in zip(files_of(results), results, strict=True):
            yield file, result.open_audio, partial(_is_unchecked, folder, file)
    for recording in find_recordings(path for path in paths if not OutputFolder.exists(path)):
        file = AnnotatedFile(
            recording.id, recording.textgrid or recording.audio.with_suffix(".TextGrid"), recording.columns
        )
        yield file, partial(Audio.from_file, recording.audio), lambda _: False


def _is_unchecked(folder: OutputFolder, file: AnnotatedFile, tier: IntervalTier) -> bool:
    """Goes by the tier as it is now, so that corrections count without another run of `analyze`."""
    accepted = STAGE in file.checked and file.roles.get(STAGE) == tier.name
    return not accepted and read_record(folder.path, file.id).history.is_automatic(tier)
