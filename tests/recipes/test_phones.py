import numpy as np
import pytest

from phonoflu.acoustics import alignment_network
from phonoflu.acoustics.audio import RATE
from recipes.nuclei import alignment
from recipes.nuclei.sources import Utterance
from recipes.phones.scenes import _sentence


@pytest.mark.parametrize("speed", [0.8, 1.2])
def test_the_labels_stay_on_their_sound_at_any_speed(speed):
    samples = np.zeros(2 * RATE)
    samples[RATE // 2 : RATE] = np.sin(np.arange(RATE // 2))
    phones = np.array([[0, 0, RATE // 2], [alignment.PHONES.index("S"), RATE // 2, RATE], [0, RATE, 2 * RATE]])
    changed, classes = _sentence(Utterance(samples, phones, ""), speed, np.random.default_rng(0))
    levels = changed.reshape(len(classes), -1).std(axis=1)
    assert np.sum((levels > levels.max() / 2) != (classes > 0)) <= 2  # a step at each edge
    phone, third = np.divmod(classes[classes > 0] - 1, alignment_network.THIRDS)
    assert {alignment_network.PHONES[number] for number in phone} == {"S"}
    assert np.ptp(np.bincount(third)) <= 1
    assert (np.diff(third) >= 0).all()
