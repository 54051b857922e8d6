"""Resemblyzer's voice encoder, which has heard thousands of speakers. Only its weights are read from the package."""

from collections.abc import Iterable
from importlib.metadata import distribution
from itertools import islice

import librosa
import numpy as np
import torch
from scipy.optimize import nnls
from torch import nn
from torch.nn import functional

from phonoflu.acoustics.audio import RATE
from phonoflu.acoustics.bands import FILTERS
from recipes.fitting import fast_arithmetic

SIZE, WINDOW = 256, 150
"""The numbers in the teacher's view of a voice, and the frames that it hears for one."""
_BANDS, _LEVEL, _BATCH = 40, 0.8, 96


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm, self.linear = nn.LSTM(_BANDS, SIZE, 3, batch_first=True), nn.Linear(SIZE, SIZE)
        path = distribution("resemblyzer").locate_file("resemblyzer/pretrained.pt")
        saved = torch.load(str(path), map_location="cpu", weights_only=True)["model_state"]
        self.load_state_dict({name: saved[name] for name in self.state_dict()})

    @torch.no_grad()
    def describe(self, windows: Iterable[np.ndarray]) -> np.ndarray:
        """A unit vector for each window of our `band_power`. The teacher takes power, and not its logarithm."""
        # Our bands are mixed to fit its own.
        theirs = librosa.filters.mel(sr=RATE, n_fft=2 * len(FILTERS) - 2, n_mels=_BANDS)
        mixing = np.array([nnls(FILTERS, band)[0] for band in theirs], np.float32).T
        views, left = [], iter(windows)
        while batch := list(islice(left, _BATCH)):
            power = torch.from_numpy(np.array(batch) @ mixing)
            with fast_arithmetic():
                last = self.lstm(power * _LEVEL / power.sum(dim=2).mean(dim=1)[:, None, None])[0][:, -1]
            views.append(functional.normalize(self.linear(last.float()).relu()))
        return torch.cat(views).numpy()
