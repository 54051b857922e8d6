"""Fitting the network with PyTorch. `phonoflu.acoustics.vowel_network` runs the same arithmetic without it."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from phonoflu.acoustics.vowel_network import DILATIONS, FIRST_TAPS
from recipes.nuclei.alignment import PHONES
from recipes.nuclei.targets import PHONE, UNKNOWN, Piece

WIDTH = 80
BATCH, CROP = 12, 300  # crops, and frames in each
RATE, WARM_UP, WEIGHT_DECAY = 6e-3, 100, 0.05
LOSS_WEIGHTS = (1.0, 0.5, 0.15)
"""For the vowel, the speech and the phone. Naming the phone is only an exercise, which helps with the other two."""
SLOWEST, FASTEST = 0.75, 1.45


class Layer(nn.Module):
    """A convolution in time, batch normalisation and a rectifier. The weights are one matrix, as Muon needs."""

    def __init__(self, inputs: int, taps: int, step: int) -> None:
        super().__init__()
        self.taps, self.step = taps, step
        self.weight = nn.Parameter(torch.randn(WIDTH, taps * inputs) / (taps * inputs) ** 0.5)
        self.norm = nn.BatchNorm2d(WIDTH)

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        # Pictures one row high, with the channels last in memory: PyTorch's fastest kernels are for those.
        kernel = self.weight.view(WIDTH, 1, self.taps, -1).permute(0, 3, 1, 2)
        mixed = functional.conv2d(hidden, kernel, padding=(0, self.taps // 2 * self.step), dilation=(1, self.step))
        return self.norm(mixed).relu_()

    def folded(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Weights (taps x inputs x outputs) and biases that include the normalisation."""
        norm: Any = self.norm
        scale = norm.weight / (norm.running_var + norm.eps).sqrt()
        return self.weight.T.reshape(self.taps, -1, WIDTH) * scale, norm.bias - norm.running_mean * scale


class Network(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.layers = {"first": Layer(inputs, FIRST_TAPS, 1)}
        self.layers |= {f"mix{number}": Layer(WIDTH, 3, step) for number, step in enumerate(DILATIONS)}
        for name, layer in self.layers.items():
            self.add_module(name, layer)
        self.decide = nn.Linear(WIDTH, PHONE + len(PHONES))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """From crops x frames x inputs to crops x frames x (vowel, speech, each phone)."""
        first, *others = self.layers.values()
        hidden = first(features[:, None].permute(0, 3, 1, 2))
        for layer in others:
            hidden = hidden + layer(hidden)
        return self.decide(hidden[:, :, 0].transpose(1, 2))

    def arrays(self) -> dict[str, np.ndarray]:
        """The weights for `log_odds`."""
        weights = {"decide.weight": self.decide.weight[:PHONE].T[None], "decide.bias": self.decide.bias[:PHONE]}
        for name, layer in self.layers.items():
            weights[f"{name}.weight"], weights[f"{name}.bias"] = layer.folded()
        return {name: np.ascontiguousarray(weight.detach().numpy()) for name, weight in weights.items()}


def fit(scenes: Iterable[Piece], describe: Callable[[np.ndarray], np.ndarray], steps: int, seed: int = 0) -> Network:
    """Train on random crops of the scenes, each at another tempo. `describe` gives the input for a scene's samples."""
    described = ((describe(samples).astype(np.float16), wanted.astype(np.float16)) for samples, wanted in scenes)
    inputs, targets = (torch.from_numpy(np.concatenate(parts)) for parts in zip(*described, strict=True))
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = Network(inputs.shape[1])
    matrices = [layer.weight for layer in network.layers.values()]
    others = [weight for weight in network.parameters() if all(weight is not matrix for matrix in matrices)]
    optimisers = (
        torch.optim.Muon(matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0, fused=True),
    )
    for step in range(steps):
        places = _crop_places(len(inputs), rng)
        before, part = places.long(), (places % 1).float()[..., None]
        features = torch.lerp(inputs[before].float(), inputs[before + 1].float(), part)
        with torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16"))):
            scores = network(features)
        network.zero_grad()
        _loss(scores.float(), targets[places.round().long()].float()).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / WARM_UP, 1 - step / steps)
            optimiser.step()
    return network.eval()


def _crop_places(frames: int, rng: np.random.Generator) -> torch.Tensor:
    """For each crop's frames, the place in the scenes that it is read from."""
    offsets = np.exp(rng.uniform(np.log(SLOWEST), np.log(FASTEST), (BATCH, 1))) * np.arange(CROP)
    return torch.from_numpy(rng.uniform(0, frames - 2 - offsets[:, -1:]) + offsets)


def _loss(scores: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    wanted = targets[..., :PHONE]
    weights = (wanted != UNKNOWN) * torch.tensor(LOSS_WEIGHTS[:PHONE])
    binary = functional.binary_cross_entropy_with_logits(scores[..., :PHONE], wanted, weights, reduction="sum")
    phones = functional.cross_entropy(
        scores[..., PHONE:].flatten(0, 1), targets[..., PHONE].flatten().long(), ignore_index=UNKNOWN, reduction="sum"
    )
    return (binary + LOSS_WEIGHTS[PHONE] * phones) / (BATCH * CROP)
