"""Resemblyzer's voice encoder, which has heard thousands of speakers. Only its weights are read from the package."""

from collections.abc import Sequence
from importlib.metadata import distribution

import librosa
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from phonoflu.acoustics.audio import RATE

SIZE = 256
_BANDS, _WINDOW, _STEP, _FRAMES, _LEVEL_DB = 40, 400, 160, 160, -26
_FILTERS = torch.from_numpy(librosa.filters.mel(sr=RATE, n_fft=_WINDOW, n_mels=_BANDS))


def fast_arithmetic() -> torch.autocast:
    """bfloat16, on a processor that has it."""
    return torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm, self.linear = nn.LSTM(_BANDS, SIZE, 3, batch_first=True), nn.Linear(SIZE, SIZE)
        path = distribution("resemblyzer").locate_file("resemblyzer/pretrained.pt")
        saved = torch.load(str(path), map_location="cpu", weights_only=True)["model_state"]
        self.load_state_dict({name: saved[name] for name in self.state_dict()})

    @torch.no_grad()
    def embed(self, clips: Sequence[np.ndarray]) -> np.ndarray:
        """A unit vector for each clip: the mean over its windows of 1.6 s."""
        windows = [_windows(torch.from_numpy(samples)) for samples in clips]
        with fast_arithmetic():
            last = torch.cat([self.lstm(batch)[0][:, -1] for batch in torch.cat(windows).split(64)])
        vectors = functional.normalize(self.linear(last.float()).relu())
        means = [part.mean(dim=0) for part in vectors.split([len(part) for part in windows])]
        return functional.normalize(torch.stack(means)).numpy()


def _windows(samples: torch.Tensor) -> torch.Tensor:
    """Windows x frames x bands, of power and not of its logarithm. A short clip is repeated."""
    samples = samples * (10 ** (_LEVEL_DB / 20) / samples.std())
    spectra = torch.stft(samples, _WINDOW, _STEP, window=torch.hann_window(_WINDOW), return_complex=True)
    power = (_FILTERS @ (spectra.real**2 + spectra.imag**2)).T
    starts = torch.linspace(0, max(len(power) - _FRAMES, 0), max(round(len(power) / _FRAMES), 1)).long()
    return power[(starts[:, None] + torch.arange(_FRAMES)) % len(power)]
