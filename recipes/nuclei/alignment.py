"""Model-made phone labels for English speech whose text is known, by PocketSphinx's forced alignment."""

import functools
from typing import Any

import numpy as np

_VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW"
_CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH"
VOWELS, PHONES = _VOWELS.split(), f"SIL {_VOWELS} {_CONSONANTS}".split()
SILENCE = PHONES.index("SIL")

FRAME = 160
"""Samples at 16 kHz from one of the aligner's frames to the next."""
_WINDOW_LAG = 125
"""A frame's window is 410 samples long, so the stretch that it stands for starts this much later than it does."""


def align_phones(samples: np.ndarray, text: str) -> np.ndarray | None:
    """A row (index in `PHONES`, first sample, end sample) for each phone; None if the text does not fit the sound."""
    decoder = _decoder()
    pcm = (samples * (20_000 / np.abs(samples).max())).astype(np.int16).tobytes()

    def decode() -> None:
        decoder.start_utt()
        decoder.process_raw(pcm, full_utt=True)
        decoder.end_utt()

    try:
        decoder.set_align_text(text.lower())
        decode()  # finds the words and the pauses between them
        if decoder.hyp() is None or len(decoder.hyp().hypstr.split()) != len(text.split()):
            return None
        decoder.set_alignment()
        decode()
    except RuntimeError:
        return None
    rows = [
        (PHONES.index(phone.name) if phone.name in PHONES else SILENCE, phone.start, phone.start + phone.duration)
        for phone in decoder.get_alignment().phones()
    ]
    return np.array(rows) * [1, FRAME, FRAME] + [0, _WINDOW_LAG, _WINDOW_LAG]


def count_syllables(text: str) -> int | None:
    """The vowels of the words in the aligner's dictionary; None if it lacks one of them."""
    spellings = [_decoder().lookup_word(word) for word in text.lower().split()]
    return sum(phone in VOWELS for phone in " ".join(spellings).split()) if all(spellings) else None


@functools.cache
def _decoder() -> Any:
    from pocketsphinx import Decoder

    return Decoder(lm=None, bestpath=False, loglevel="FATAL", beam=1e-80, wbeam=1e-60, pbeam=1e-80, silprob=0.1)
