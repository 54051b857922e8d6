"""The work on one recording and its files: the one function that local workers and cluster workers run."""

import errno
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.speech_track import speech_track
from phonoflu.annotation.textgrid import format_textgrid, read_textgrid
from phonoflu.corpus.playable import praat_opens, write_playable_copy
from phonoflu.corpus.recordings import Recording
from phonoflu.pipeline.analysis import analyze_recording
from phonoflu.pipeline.cache import Cache
from phonoflu.pipeline.plan import Plan
from phonoflu.pipeline.record import RESULT_STATUSES, Outcome, Record
from phonoflu.study.editing import back_up, read_if_present, rewrite
from phonoflu.study.state import read_record, read_state, state_path, textgrid_path, write_record, write_state
from phonoflu.support.digests import bytes_digest, digest
from phonoflu.support.errors import InputError, PhonofluError
from phonoflu.support.files import file_digest

_FOLDER_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass(frozen=True)
class Job:
    recording: Recording
    plan: Plan
    out: Path

    @property
    def textgrid(self) -> Path:
        return textgrid_path(self.out, self.recording.id)

    def is_done(self, record: Record) -> bool:
        """Whether nothing has changed since `record` was made. Failed and partial results are always tried again."""
        if any(outcome.status not in RESULT_STATUSES for outcome in (record.outcome, *record.compared.values())):
            return False
        try:
            if record.playable_copy and not (self.out / record.playable_copy).exists():
                return False
            own = _digest_of(read_if_present(self.recording.textgrid))
            key = self.key(record.audio_digest, own, _digest_of(read_if_present(self.textgrid)))
            return key == record.key and _stamp(self.recording.audio) == record.audio_stamp
        except OSError:
            return False

    def key(self, audio: str, own: str, output: str) -> str:
        return digest(self.plan.key, self.recording.columns, audio, own, output)


def run_job(job: Job) -> Record:
    """Bring one recording's TextGrid and record up to date. Only a fault of the output folder is raised."""
    import parselmouth

    try:
        return _update(job)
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
    record = Record(audio_digest=earlier.audio_digest, playable_copy=earlier.playable_copy, history=earlier.history)
    printable = message.encode(errors="replace").decode()  # a file's name need not be valid text
    record.outcome = Outcome("failed", [printable])
    write_record(job.out, job.recording.id, record)
    return record


def _update(job: Job) -> Record:
    recording, out = job.recording, job.out
    earlier = read_record(out, recording.id)
    stamp = _stamp(recording.audio)
    audio = earlier.audio_digest if stamp == earlier.audio_stamp else file_digest(recording.audio)
    if recording.textgrid and not recording.textgrid.is_file():
        raise InputError(f"{recording.textgrid} does not exist.")
    own_digest = _digest_of(read_if_present(recording.textgrid))
    own = read_textgrid(recording.textgrid) if recording.textgrid else None
    cache_path = state_path(out, "cache", recording.id)
    stored = read_state(cache_path)
    record = earlier

    def revise(before: bytes | None) -> bytes:
        nonlocal record, stored
        output = None if before is None else read_textgrid(job.textgrid)
        record = Record("", audio, stamp, own_digest, earlier.playable_copy, history=deepcopy(earlier.history))
        cache, open_audio = Cache(stored), partial(Audio.from_file, recording.audio)
        grid = analyze_recording(job.plan, open_audio, record, cache, own=own, output=output, columns=recording.columns)
        after, stored = format_textgrid(grid).encode(), cache.used
        record.playable_copy = _ensure_playable(job, earlier, audio)
        record.output_digest = bytes_digest(after)
        record.key = job.key(audio, own_digest, record.output_digest)
        if before and bytes_digest(before) != earlier.output_digest:
            back_up(out, job.textgrid, before)
        write_state(cache_path, stored)
        # First the record: a tier that reached the TextGrid without it would later be taken for a correction.
        write_record(out, recording.id, record)
        return after

    rewrite(job.textgrid, revise)
    return record


def _ensure_playable(job: Job, earlier: Record, audio: str) -> str:
    """The name, below OUT, of a decoded copy of audio that Praat cannot open; empty if Praat can."""
    name = f"{job.recording.id}.wav"
    copy = job.out / name
    if audio == earlier.audio_digest and earlier.audio_stamp and (copy.exists() or not earlier.playable_copy):
        return earlier.playable_copy
    if praat_opens(job.recording.audio):
        return ""
    if earlier.playable_copy == name or not copy.exists():
        write_playable_copy(job.recording.audio, copy, job.plan.settings["audio.track"] or speech_track)
    return name


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _digest_of(content: bytes | None) -> str:
    return "" if content is None else bytes_digest(content)
