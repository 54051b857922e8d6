"""Fitting the network with PyTorch. `phonoflu.acoustics.vowel_network` runs the same arithmetic without it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from phonoflu.acoustics.bands import band_power
from phonoflu.acoustics.levels import frame_levels
from phonoflu.acoustics.vowel_network import KIND, network_input
from phonoflu.networks.model_file import ModelFile
from recipes.fitting import Layer, fast_arithmetic, take_step
from recipes.nuclei.alignment import PHONES, SILENCE
from recipes.nuclei.targets import PHONE, SPEECH, SYLLABLES, UNKNOWN, Piece, no_speech, retimed, with_speech_marked

WIDTH, FIRST_TAPS = 80, 5
DILATIONS = (1, 2, 4, 8, 16, 1, 27, 6)
BATCH, CROP = 10, 360  # crops, and frames in each
RATE, WARM_UP, WEIGHT_DECAY = 6e-3, 100, 0.05
LOSS_WEIGHTS = (0.7, 0.5, 1.5, 0.15)
"""For the vowel, speech, syllables and phone. Naming the phone is only an exercise, which helps with the others."""
COUNT_FRAMES, COUNT_WEIGHT = (30, 90), 0.25
"""The syllables must also add up within windows of these lengths, which forgives an aligner's misplaced vowel."""
SLOWEST, FASTEST = 0.85, 1.22


class Network(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.layers = {"first": Layer(inputs, WIDTH, FIRST_TAPS)}
        self.layers |= {f"mix{number}": Layer(WIDTH, WIDTH, 3, dilation=step) for number, step in enumerate(DILATIONS)}
        for name, layer in self.layers.items():
            self.add_module(name, layer)
        self.decide = nn.Linear(WIDTH, PHONE + len(PHONES))
        self.decide.bias.data[SYLLABLES] = -3.5  # about three a second

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """From crops x frames x inputs to crops x frames x (vowel, speech, syllables, each phone)."""
        first, *others = self.layers.values()
        hidden = first(features[:, None].permute(0, 3, 1, 2))
        for layer in others:
            hidden = hidden + layer(hidden)
        return self.decide(hidden[:, :, 0].transpose(1, 2))

    def label(self, samples: np.ndarray) -> Piece:
        """Targets for speech without a text: what the network makes of it when nothing is in the way."""
        power = band_power(samples)
        with torch.no_grad():
            scores = self(torch.from_numpy(network_input(power, frame_levels(power).speech))[None])[0]
        scores[:, PHONE + SILENCE] = -torch.inf
        piece = no_speech(samples.astype(np.float16))
        piece.targets[:, :PHONE] = scores[:, :PHONE].sigmoid()
        piece.targets[:, PHONE] = scores[:, PHONE:].argmax(dim=1)
        piece.targets[piece.targets[:, SPEECH] < 0.5] = 0, 0, 0, SILENCE
        return with_speech_marked(piece)

    def as_model(self, data: str) -> ModelFile:
        """Without the outputs for the phones. `data` says what it was trained on."""
        weights = {"decide.weight": self.decide.weight[:PHONE].T[None], "decide.bias": self.decide.bias[:PHONE]}
        for name, layer in self.layers.items():
            weights[f"{name}.weight"], weights[f"{name}.bias"] = layer.folded()
        arrays = {name: np.ascontiguousarray(weight.detach().numpy()) for name, weight in weights.items()}
        return ModelFile(KIND, {"data": data, "dilations": DILATIONS}, arrays)


class Examples(NamedTuple):
    """The scenes' frames, end to end."""

    inputs: np.ndarray
    targets: np.ndarray

    @classmethod
    def of(cls, scenes: Iterable[Piece], describe: Callable[[np.ndarray], np.ndarray]) -> "Examples":
        """`describe` gives the input for a scene's samples."""
        described = ((describe(samples).astype(np.float16), wanted.astype(np.float16)) for samples, wanted in scenes)
        return cls(*map(np.concatenate, zip(*described, strict=True)))

    def joined(self, other: "Examples") -> "Examples":
        return Examples(*map(np.concatenate, zip(self, other, strict=True)))

    def crop(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """`CROP` frames from anywhere, at another tempo."""
        length = round(CROP * np.exp(rng.uniform(np.log(SLOWEST), np.log(FASTEST))))
        first = rng.integers(1, len(self.inputs) - length - 1)
        before, part = np.divmod((np.arange(CROP) + 0.5) * length / CROP + 0.5, 1)
        frames, at = torch.from_numpy(self.inputs[first - 1 : first + length + 1]).float(), before.astype(int)
        inputs = torch.lerp(frames[at], frames[at + 1], torch.from_numpy(part).float()[:, None])
        return inputs.numpy(), retimed(self.targets[first : first + length].astype(np.float32), CROP)


def fit(examples: Examples, steps: int, start: Network | None = None, seed: int = 0) -> Network:
    """Train a new network, or go on with `start`."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = (start or Network(examples.inputs.shape[1])).train()
    matrices = [layer.weight for layer in network.layers.values()]
    others = [weight for weight in network.parameters() if all(weight is not matrix for matrix in matrices)]
    optimisers = (
        torch.optim.Muon(matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0, fused=True),
    )
    for step in range(steps):
        crops = zip(*(examples.crop(rng) for _ in range(BATCH)), strict=True)
        inputs, targets = (torch.from_numpy(np.stack(part)) for part in crops)
        with fast_arithmetic():
            scores = network(inputs)
        _loss(scores.float(), targets).backward()
        take_step(optimisers, step, steps, rate=RATE, warm_up=WARM_UP)
    return network.eval()


def _loss(scores: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    wanted = targets[..., :PHONE]
    known = wanted != UNKNOWN
    weights = known * torch.tensor(LOSS_WEIGHTS[:PHONE])
    binary = functional.binary_cross_entropy_with_logits(scores[..., :PHONE], wanted, weights, reduction="sum")
    phones = functional.cross_entropy(
        scores[..., PHONE:].flatten(0, 1), targets[..., PHONE].flatten().long(), ignore_index=UNKNOWN, reduction="sum"
    )
    surplus = ((scores[..., SYLLABLES].sigmoid() - wanted[..., SYLLABLES]) * known[..., SYLLABLES])[:, None]
    windows = (torch.hann_window(frames, periodic=False)[None, None] for frames in COUNT_FRAMES)
    counts = sum(functional.conv1d(surplus, window, stride=4).square().mean() for window in windows)
    return (binary + LOSS_WEIGHTS[PHONE] * phones) / (BATCH * CROP) + COUNT_WEIGHT * counts
