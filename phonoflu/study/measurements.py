"""Measurements of the sound that only exports and training need. They are kept once they are made."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from phonoflu.acoustics.audio import Audio
from phonoflu.acoustics.vowels import vowel_acoustics
from phonoflu.annotation.tiers import Interval, IntervalTier, Tier
from phonoflu.corpus.decoding import survey
from phonoflu.corpus.recordings import Recording
from phonoflu.pipeline.analysis import audio_options
from phonoflu.pipeline.record import Record
from phonoflu.study.state import cached_in, state_path
from phonoflu.support.errors import InputError
from phonoflu.version import __version__

Measurement = Callable[..., dict[str, np.ndarray]]
"""Takes the audio and some tiers, and gives columns."""


class Measurements(NamedTuple):
    """Those of the recording `id`, whose audio has this `digest`, within `turns`."""

    out: Path
    id: str
    digest: str
    settings: Mapping[str, Any]
    turns: Sequence[Interval] | None

    def get(self, function: Measurement, open_audio: Callable[[], Audio], *tiers: Tier) -> dict[str, np.ndarray]:
        """`function(audio, *tiers)`, from the cache while the audio, the tiers and the release stay the same."""

        def compute() -> dict[str, list[float]]:
            import parselmouth

            try:
                return {column: values.tolist() for column, values in function(open_audio(), *tiers).items()}
            except parselmouth.PraatError as error:
                raise InputError(f"Praat cannot measure it: {' '.join(str(error).split())}") from error

        name, audio = function.__name__, (self.digest, audio_options(self.settings, self.turns))
        with cached_in(state_path(self.out, name, self.id)) as cache:
            columns = cache.get(name, (__version__, audio, [tier.digest for tier in tiers]), compute)
        return {column: np.array(values, float) for column, values in columns.items()}


def measure_ahead(
    out: Path,
    recording: Recording,
    settings: Mapping[str, Any],
    record: Record,
    audio: Audio,
    tiers: Mapping[str, Tier],
) -> None:
    """Measure a compressed file's filled pauses while it is open: for the export, decoding it again would cost more.

    Decoding only their parts will not do: an Opus decoder that starts elsewhere gives other samples, and formants.
    """
    filled, heard = tiers.get("filled_pauses"), record.outcome.heard
    if audio.as_recorded or not (isinstance(filled, IntervalTier) and filled.labelled):
        return
    kept = Measurements(out, recording.id, record.audio_digest, settings, heard or record.turns)
    with suppress(InputError):  # the export will say so
        if not survey(recording.audio).header.codec.startswith(("pcm_", "flac")):
            kept.get(
                vowel_acoustics, lambda: Audio.from_samples(audio.samples, turns=heard) if heard else audio, filled
            )
