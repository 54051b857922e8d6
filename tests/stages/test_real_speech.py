"""The default phrases and nuclei against the verified labels of timit_sample."""

import numpy as np
import pytest

from benchmarks.common import corpus, reference
from benchmarks.known_pauses import joined_sentences
from benchmarks.nuclei import count_errors, vowel_counts
from benchmarks.pauses import degraded, score
from phonoflu.acoustics.audio import Audio
from phonoflu.agreement.matching import Counts

pytestmark = pytest.mark.usefixtures("corpora")


def test_nuclei_lie_in_the_vowels():
    recordings = corpus("timit_sample")
    sounds = [Audio.from_file(recording.audio).samples for recording in recordings]
    counts = vowel_counts(sounds, [reference(recording, "vowels") for recording in recordings], "default")
    assert Counts.pooled(counts).f1 >= 0.93
    assert np.abs(count_errors(counts)).mean() <= 0.09


@pytest.mark.parametrize("condition", ["white noise, 40 dB SNR", "white noise, 15 dB SNR", "mains hum, 15 dB SNR"])
def test_known_gaps_are_found_with_their_length(condition):
    recordings = degraded(list(joined_sentences()), condition)
    right, _, error = score(recordings, "default")
    assert right >= 0.9 * sum(len(recording.gaps) for recording in recordings)
    assert abs(error) <= 0.2
