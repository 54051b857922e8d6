"""`train_fillers`: a detector from the user's own labels, and how well it does on speakers that it has not heard."""

from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.agreement.files import group_column, groups_of
from phonoflu.agreement.matching import Counts, match_overlap
from phonoflu.evaluation.metrics import event_statistics, pooled
from phonoflu.evaluation.splits import assign_folds, splits
from phonoflu.evaluation.uncertainty import bootstrap_counts
from phonoflu.networks.encoder import FRAME, WHISPER_TINY
from phonoflu.networks.heads import Head, load_head, save_head
from phonoflu.networks.model_file import SUFFIX
from phonoflu.stages.fillers_encoder import KIND, THRESHOLD, accepted, candidates
from phonoflu.stages.phrases_adaptive import find_phrases
from phonoflu.support.errors import InputError, UnavailableError, UsageError
from phonoflu.support.files import temporary_folder
from phonoflu.support.lists import as_list
from phonoflu.support.plain import plain
from phonoflu.training.destination import check_destination
from phonoflu.training.fillers.frames import FILLER, HUM, Stretch, Targets, encode, heard_by, marked
from phonoflu.training.labelled import Labelled, find_labelled

OUT = f"adapted{SUFFIX}"
FOLDS = 5
MIN_FILLERS = 3
LONGEST_USUAL_FILLER = 1.5  # seconds; a tier whose median is longer holds something else
MAX_FILLER_SHARE = 0.5  # of the time, likewise
OVERHANG = 0.25  # seconds by which a label may lie beyond the audio
ADAPTING_STEPS, ADAPTING_RATE = (12, 200), 1e-3  # a step for each filled pause, within these limits
TRUSTED_FILLERS = 40  # with fewer, the rate falls in proportion
SCRATCH_STEPS = 1000


def train_fillers(
    inputs: str | Path | Sequence[str | Path],
    out: str | Path = OUT,
    *,
    tier: str | None = None,
    labels: Sequence[str] = (),
    group: str | None = None,
    folds: int = FOLDS,
    scratch: bool = False,
    encoder_folder: str = "",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Adapt the shipped detector (or with `scratch` fit a new one), save it to `out`, and return its figures.

    `inputs`, `tier` and `labels` are as `find_labelled` takes them. Cross-validation holds out by the column `group`:
    by default the speaker's, or else by recording. In the result, `trained` (cross-validated; None if nothing can be
    held out) and `shipped` each have precision, recall and F1 of events matched by overlap.
    """
    _check(Path(out), folds)
    listed, skipped = find_labelled(as_list(inputs), tier, labels)
    column = group_column([one.file for one in listed], group)
    WHISPER_TINY.prepare(encoder_folder)
    shipped = load_head(KIND, KIND)
    with temporary_folder() as folder:
        used: list[Labelled] = []
        failed: dict[str, str] = {}
        frames = encode(_readable(listed, used, failed), folder / "frames", encoder_folder)
        _check_labels(used, frames, failed)
        groups = groups_of([one.file for one in used], column)
        sizes = [len(one.fillers) for one in used]
        held_out = list(splits(assign_folds(groups, sizes, folds))) if len(set(groups)) > 1 else []
        counts = np.zeros((len(used), len(Counts._fields)), int)
        for done, (train, test) in enumerate(held_out):
            progress(done, len(held_out) + 1)
            head = _fit(shipped, [frames[at] for at in train], sum(sizes[at] for at in train), scratch)
            counts[test] = [_score(head, frames[at], used[at]) for at in test]
        progress(len(held_out), len(held_out) + 1)
        head = _fit(shipped, frames, sum(sizes), scratch)
        before = np.array([_score(shipped, *each) for each in zip(frames, used, strict=True)])
    summary = {
        "recordings": len(used),
        "filled_pauses": sum(sizes),
        "group": column or "recording",
        "groups": len(set(groups)),
        "folds": len(held_out),
        "trained": _figures(counts, groups) if held_out else None,
        "shipped": _figures(before, groups),
    }
    save_head(head, KIND, {"from_scratch": scratch, **summary}, Path(out))
    return {"model": str(out), **summary, "skipped": skipped, "failed": failed}


def _check(out: Path, folds: int) -> None:
    check_destination(out)
    if folds < 2:
        raise UsageError(f"Cross-validation needs at least 2 folds, not {folds}.")
    if not find_spec("torch"):
        raise UnavailableError("This training needs PyTorch. Install phonoflu with its extra 'train' (see the README).")


def _readable(
    listed: Sequence[Labelled], used: list[Labelled], failed: dict[str, str]
) -> Iterator[tuple[Audio, Targets]]:
    """Each recording that can be decoded, which is added to `used`; the others go into `failed`."""
    for one in listed:
        try:
            audio = one.open_audio()
            if one.fillers and one.fillers[-1].end > audio.end + OVERHANG:
                raise InputError(
                    f"Its labels go on after the audio ends at {audio.end:.1f} s. Is it the right TextGrid?"
                )
        except InputError as error:
            failed[one.file.id] = str(error)
        else:
            used.append(one)
            yield audio, marked([(filler, FILLER | HUM) for filler in one.fillers])


def _check_labels(used: Sequence[Labelled], frames: Sequence[Sequence[Stretch]], failed: dict[str, str]) -> None:
    durations = [filler.duration for one in used for filler in one.fillers]
    if len(durations) < MIN_FILLERS:
        cause = "{}: {}".format(*next(iter(failed.items()))) if failed else "Check --tier and --labels, or label more."
        raise UsageError(f"Training needs at least {MIN_FILLERS} filled pauses, but found {len(durations)}. {cause}")
    seconds = FRAME * sum(len(stretch.targets) for recording in frames for stretch in recording)
    if not seconds:
        raise UsageError("The labelled recordings hold only digital silence.")
    if np.median(durations) > LONGEST_USUAL_FILLER or sum(durations) > MAX_FILLER_SHARE * seconds:
        raise UsageError(
            f"The labelled intervals cover {sum(durations) / seconds:.0%} of the sound, so they are not all filled "
            "pauses. Name another --tier, or the labels that count, as in: --labels uh,um"
        )


def _fit(shipped: Head, recordings: Sequence[Sequence[Stretch]], fillers: int, scratch: bool) -> Head:
    """Few labels get few and small steps, so that the detector keeps what it knew."""
    from phonoflu.training.fillers.network import fit, new_head

    if not (stretches := [stretch for recording in recordings for stretch in recording]):
        return shipped
    if scratch:
        return fit(new_head(stretches), [stretches], steps=SCRATCH_STEPS)
    steps = int(np.clip(fillers, *ADAPTING_STEPS))
    return fit(shipped, [stretches], steps=steps, rate=ADAPTING_RATE * min(1, fillers / TRUSTED_FILLERS))


def _score(head: Head, recording: Sequence[Stretch], one: Labelled) -> Counts:
    audio = one.open_audio()  # again, since a corpus does not fit in memory
    found = accepted(candidates(audio, heard_by(head, recording), find_phrases(audio).labelled, audio.turns), THRESHOLD)
    return Counts.of(one.fillers, found, match_overlap(one.fillers, found))


def _figures(counts: np.ndarray, groups: Sequence[str]) -> dict[str, Any]:
    totals = dict(zip(Counts._fields, counts.sum(axis=0), strict=True))
    return plain(
        {**pooled(counts, event_statistics), **totals, "intervals": bootstrap_counts(counts, event_statistics, groups)}
    )
