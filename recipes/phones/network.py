"""Fitting the network with PyTorch, to name the class of each step."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from phonoflu.acoustics.alignment_network import CLASSES, SHAPE
from recipes.fitting import Layer, fast_arithmetic, take_step
from recipes.phones.scenes import LEVELS, Material

WIDTH, TAPS = 192, (1, 3, 3, 3)
CROPS, FRAMES = 64, 64
RATE, WARM_UP, WEIGHT_DECAY, DROPOUT, SMOOTHING = 6e-3, 60, 0.1, 0.25, 0.02


def fit(material: Material, steps: int, seed: int = 0) -> dict[str, np.ndarray]:
    """The model's arrays, in half precision."""
    torch.manual_seed(seed)
    rng, inputs = np.random.default_rng(seed), material.frames.shape[1]
    sizes = zip(SHAPE.values(), (inputs, WIDTH, WIDTH, WIDTH), TAPS, strict=True)
    layers = [Layer(size, WIDTH, taps, **options) for options, size, taps in sizes]
    stack, decide = nn.Sequential(*layers), nn.Linear(WIDTH, 2 * CLASSES)
    optimisers = (
        torch.optim.Muon([each.weight for each in layers], weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([*decide.parameters(), *(p for each in layers for p in each.norm.parameters())], fused=True),
    )
    for step in range(steps):
        crops = rng.integers(len(material.frames) - FRAMES, size=(CROPS, 1)) + np.arange(FRAMES)
        kept = functional.dropout(torch.full((CROPS, 1, inputs), 1 / LEVELS), DROPOUT)
        with fast_arithmetic():
            frames = torch.from_numpy(material.frames[crops]) * kept
            scores = decide(stack(frames[:, None].permute(0, 3, 1, 2))[:, :, 0].transpose(1, 2))
        truth = torch.from_numpy(material.classes[crops]).flatten()
        loss = functional.cross_entropy(scores.float().reshape(-1, CLASSES), truth, label_smoothing=SMOOTHING)
        loss.backward()
        take_step(optimisers, step, steps, rate=RATE, warm_up=WARM_UP)
        if step % 100 == 0:
            print(f"Step {step}: loss {loss:.2f}", flush=True)
    weights = {"decide.weight": decide.weight.T[None], "decide.bias": decide.bias}
    for name, layer in zip(SHAPE, layers, strict=True):
        weights[f"{name}.weight"], weights[f"{name}.bias"] = layer.folded()
    arrays = {name: weight.detach().half().numpy() for name, weight in weights.items()}
    shares = np.bincount(material.classes.ravel(), minlength=CLASSES) / material.classes.size
    shares = (1 - SMOOTHING) * shares + SMOOTHING / CLASSES
    return arrays | {"mean": material.mean, "scale": material.scale, "shares": shares.astype(np.float32)}
