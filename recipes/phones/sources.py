"""What the network learns from besides the `nuclei` model's speech, and what it must not see."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from recipes.nuclei.alignment import align_phones
from recipes.nuclei.sources import Utterance

SOUNDS, TEXTS = Path("/usr/share/asterisk/sounds"), Path("/usr/share/doc")


def is_held_out(caller: str) -> bool:
    """A quarter of the speakers of `phone_sentences`, whose numbers are even, are left for the benchmark."""
    return int(caller) % 8 == 0


def prompts(language: str) -> Iterator[tuple[np.ndarray, str]]:
    """The sound and text of Asterisk's prompts, from Debian's asterisk-core-sounds-LANGUAGE and -LANGUAGE-g722."""
    listing = TEXTS / f"asterisk-core-sounds-{language}" / f"core-sounds-{language}.txt.gz"
    lines = gzip.decompress(listing.read_bytes()).decode()
    for name, text in re.findall(r"^([\w/-]+): +([^[(<\n]+)$", lines, re.MULTILINE):
        if (path := SOUNDS / language / f"{name}.g722").exists():
            with av.open(path, format="g722") as file:  # which has no header, and is always at 16 kHz
                samples = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
            yield samples / np.float32(32768), text


def studio() -> Iterator[Utterance]:
    """The English prompts, which a native speaker recorded in a studio."""
    for samples, text in prompts("en"):
        if (words := re.findall(r"[\w']+", text)) and (phones := align_phones(samples, " ".join(words))) is not None:
            yield Utterance(samples, phones, "studio")
