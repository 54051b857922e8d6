"""The work on one recording and its files: the one function that local workers and cluster workers run."""

import errno
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.speech_track import speech_track
from phonoflu.annotation.textgrid import encode_textgrid, read_textgrid
from phonoflu.annotation.tiers import Grid
from phonoflu.corpus.playable import praat_opens, write_playable_copy
from phonoflu.corpus.recordings import Recording
from phonoflu.corrections.history import History
from phonoflu.corrections.partial_copies import completed
from phonoflu.pipeline.analysis import analyze_recording
from phonoflu.pipeline.graph import DeferredError
from phonoflu.pipeline.plan import Plan
from phonoflu.pipeline.provenance import DECODING
from phonoflu.pipeline.record import DEFERRED, RESULT_STATUSES, Outcome, Record
from phonoflu.pipeline.recounting import recount_recording
from phonoflu.pipeline.roles import typed_transcripts
from phonoflu.study.acceptances import drop_acceptances, waiting_acceptances
from phonoflu.study.editing import back_up, read_if_present, rewrite
from phonoflu.study.measurements import measure_ahead
from phonoflu.study.state import (
    read_cache,
    read_record,
    state_path,
    textgrid_path,
    write_record,
    write_state,
)
from phonoflu.support.cores import lending
from phonoflu.support.digests import bytes_digest, digest
from phonoflu.support.errors import InputError, PhonofluError, UnavailableError
from phonoflu.support.files import file_digest, file_stamp

_FOLDER_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass(frozen=True)
class Job:
    """With `recount`, the audio is not analysed: the stored tiers are measured as they now are."""

    recording: Recording
    plan: Plan
    out: Path
    recount: bool = False
    recogniser_bytes: int = 0
    cores: int = 1

    @property
    def textgrid(self) -> Path:
        return textgrid_path(self.out, self.recording.id)

    def is_done(self, record: Record) -> bool:
        """Whether nothing has changed since `record` was made. Failed and partial results are always tried again."""
        if any(outcome.status not in RESULT_STATUSES for outcome in (record.outcome, *record.compared.values())):
            return False
        if waiting_acceptances(self.out, self.recording.id):
            return False
        try:
            if record.playable_copy and not (self.out / record.playable_copy).exists():
                return False
            own = _digest_of(read_if_present(self.recording.textgrid))
            key = self.key(
                record.audio_digest, own, _digest_of(read_if_present(self.textgrid)), self.transcript_digest()
            )
            return key == record.key and has_stamp(self.recording.audio, record)
        except OSError:
            return False

    def key(self, audio: str, own: str, output: str, transcript: str) -> str:
        return digest(self.plan.key, self.recording.columns, audio, own, output + transcript)

    def transcript_digest(self) -> str:
        """Empty if there is none, or if the words are not wanted. The stage says why a file cannot be read."""
        if "words" in self.plan.stages and (path := self.recording.transcript):
            with suppress(OSError):
                return path.suffix.lower() + file_digest(path)
        return ""

    @property
    def needs_recogniser(self) -> bool:
        """Whether it is known beforehand that the recording has no words of any kind."""
        recording, settings = self.recording, self.plan.settings
        has_text = recording.transcript or typed_transcripts(recording.columns, settings)
        return "words" in self.plan.stages and not (has_text or recording.textgrid or self.textgrid.exists())


def run_job(job: Job) -> Record:
    """Bring one recording's TextGrid and record up to date. Only a fault of the output folder is raised."""
    import parselmouth

    try:
        return _update(job)
    except DeferredError:
        return Record(outcome=Outcome(DEFERRED))
    except PhonofluError as error:
        return fail(job, str(error))
    except OSError as error:
        if error.errno in _FOLDER_FAULTS:
            raise
        return fail(job, f"{error.filename or job.recording.audio}: {error.strerror}.")
    except MemoryError:
        return fail(job, f"There is not enough memory for {job.recording.audio.name}. Try fewer --jobs.")
    except (Exception, parselmouth.PraatFatal) as error:
        cause = " ".join(str(error).split())
        return fail(job, f"{job.recording.audio.name} could not be analysed ({type(error).__name__}: {cause}).")


def fail(job: Job, message: str) -> Record:
    """Record a failure. The TextGrid stays as it is, and so does its history."""
    earlier = read_record(job.out, job.recording.id)
    record = replace(_successor(earlier), outcome=Outcome("failed", [message]))
    write_record(job.out, job.recording.id, record)
    return record


def _successor(earlier: Record) -> Record:
    """A record without results, which still knows the recording and whose tiers are whose."""
    lasting = ("audio_digest", "audio_stamp", "playable_copy", "playable_key", "plan", "made_by")
    return Record(**{name: getattr(earlier, name) for name in lasting}, history=deepcopy(earlier.history))


def audio_digest(audio: Path, record: Record) -> str:
    return record.audio_digest if has_stamp(audio, record) else file_digest(audio)


def has_stamp(audio: Path, record: Record) -> bool:
    return _stamp(audio) == record.audio_stamp


def _update(job: Job) -> Record:
    recording, out = job.recording, job.out
    record = earlier = read_record(out, recording.id)
    start = _successor(earlier)
    if not job.recount:
        start.audio_stamp, start.plan = _stamp(recording.audio), job.plan.key
        start.audio_digest = audio_digest(recording.audio, earlier)
        if recording.textgrid and not recording.textgrid.is_file():
            raise InputError(f"{recording.textgrid} does not exist.")
    theirs = read_if_present(recording.textgrid)
    start.own_textgrid_digest = _digest_of(theirs)
    own = _whole_grid(recording.textgrid, theirs, History())  # the plug-in's copy may have been saved beside the audio
    cache_path, transcript = state_path(out, "cache", recording.id), job.transcript_digest()
    accepted: dict[str, str] = {}

    def revise(before: bytes | None) -> bytes:
        nonlocal record, accepted
        record, cache = deepcopy(start), read_cache(cache_path)
        accepted = waiting_acceptances(out, recording.id)  # after the TextGrid, since the plug-in writes them before it
        record.history.accepting |= accepted
        output, columns = partial(_whole_grid, job.textgrid, before, earlier.history), recording.columns
        if job.recount:
            reopen = partial(_reopen_to_recount, recording.audio, earlier)
            grid = recount_recording(
                job.plan, reopen, record, cache, earlier=earlier, own=own, output=output(), columns=columns
            )
        else:
            open_audio = partial(Audio.from_file, recording.audio)
            while_open = partial(measure_ahead, out, recording, job.plan.settings, record)
            try:
                with lending(job.cores):
                    grid = analyze_recording(
                        job.plan,
                        open_audio,
                        record,
                        cache,
                        own=own,
                        output=output(),
                        columns=columns,
                        transcript=recording.transcript,
                        while_open=while_open,
                    )
            except DeferredError:
                write_state(cache_path, cache.unfinished())
                raise
            record.credit(earlier, cache.steps)
            _ensure_playable(job, record)
        write_state(cache_path, cache.used)
        after = encode_textgrid(grid)
        record.output_digest = bytes_digest(after)
        if not job.recount:
            record.key = job.key(record.audio_digest, record.own_textgrid_digest, record.output_digest, transcript)
        if before and bytes_digest(before) != earlier.output_digest:
            back_up(out, job.textgrid, before)
        # First the record: a tier that reached the TextGrid without it would later be taken for a correction.
        write_record(out, recording.id, record)
        return after

    rewrite(job.textgrid, revise)
    drop_acceptances(out, recording.id, accepted)
    return record


def is_as_analysed(path: Path, analysed: str, stamp: list[int]) -> bool:
    """Whether the file's digest is `analysed`. It is not read while it has the `stamp` that it had then."""
    return _stamp(path) == stamp or file_digest(path) == analysed


def _whole_grid(path: Path | None, content: bytes | None, history: History) -> Grid | None:
    return None if path is None or content is None else completed(read_textgrid(path, content), history)


def reopen_audio(path: Path, analysed: str, stamp: list[int], **options: Any) -> Audio:
    """Open a recording again, unless it is no longer the one that was analysed."""
    if not (path.is_file() and is_as_analysed(path, analysed, stamp)):
        raise InputError(f"{path} has moved or changed since it was analysed. Run analyze again.")
    return Audio.from_file(path, **options)


def _reopen_to_recount(path: Path, record: Record, **options: Any) -> Audio:
    try:
        return reopen_audio(path, record.audio_digest, record.audio_stamp, **options)
    except InputError as error:
        raise UnavailableError(str(error)) from error


def _ensure_playable(job: Job, record: Record) -> None:
    """Keep a decoded copy in OUT of audio that Praat cannot open."""
    audio, name, track = job.recording.audio, f"{job.recording.id}.wav", job.plan.settings["audio.track"]
    key, copy = digest(record.audio_digest, DECODING, track), job.out / name
    if key == record.playable_key and (not record.playable_copy or (record.playable_copy == name and copy.exists())):
        return
    is_ours, record.playable_key = record.playable_copy == name, key
    record.playable_copy = "" if praat_opens(audio) else name
    if record.playable_copy and (is_ours or not copy.exists()):
        write_playable_copy(audio, copy, track or speech_track)


def _stamp(path: Path) -> list[int]:
    return list(file_stamp(path)[1:])


def _digest_of(content: bytes | None) -> str:
    return "" if content is None else bytes_digest(content)
