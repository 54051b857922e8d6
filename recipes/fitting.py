"""The PyTorch layer, arithmetic and learning schedule of the nuclei, phones and speakers networks."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import nn
from torch.nn import functional


class Layer(nn.Module):
    """A convolution in time, batch normalisation and a rectifier. The weights are one matrix, as Muon needs."""

    def __init__(
        self, inputs: int, width: int, taps: int, stride: int = 1, dilation: int = 1, residual: bool = False
    ) -> None:
        super().__init__()
        self.taps, self.stride, self.dilation, self.residual = taps, stride, dilation, residual
        self.weight = nn.Parameter(torch.randn(width, taps * inputs) / (taps * inputs) ** 0.5)
        self.norm = nn.BatchNorm2d(width)

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        # Pictures one row high, with the channels last in memory: PyTorch's fastest kernels are for those.
        kernel = self.weight.view(len(self.weight), 1, self.taps, -1).permute(0, 3, 1, 2)
        padding = (0, self.taps // 2 * self.dilation)
        mixed = self.norm(functional.conv2d(hidden, kernel, None, (1, self.stride), padding, (1, self.dilation)))
        return hidden + mixed.relu_() if self.residual else mixed.relu_()

    def folded(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Weights (taps x inputs x outputs) and biases that include the normalisation."""
        norm: Any = self.norm
        scale = norm.weight / (norm.running_var + norm.eps).sqrt()
        return self.weight.T.reshape(self.taps, -1, len(scale)) * scale, norm.bias - norm.running_mean * scale


def fast_arithmetic() -> torch.autocast:
    """bfloat16, on a processor that has it."""
    return torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))


def take_step(optimisers: Iterable[torch.optim.Optimizer], step: int, steps: int, *, rate: float, warm_up: int) -> None:
    """Apply the gradients and clear them. The learning rate rises for `warm_up` steps, and then falls to 0."""
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / warm_up, 1 - step / steps)
        optimiser.step()
        optimiser.zero_grad()
