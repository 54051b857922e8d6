"""Fitting a head with PyTorch. `phonoflu.networks.heads` runs the same arithmetic without it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch.nn import functional

from phonoflu.acoustics.sequences import true_runs
from phonoflu.networks.heads import CLIP, DILATIONS, FEATURES, Head, head_shapes
from phonoflu.training.fillers.frames import NONE, UNKNOWN, Stretch

WIDTH = 48
BATCH, CROP = 32, 80  # crops, and frames in each
AROUND_EVENTS = 0.3  # where events are rare, the share of crops that are placed on one
OVERSAMPLED = 1.4  # log-odds added while fitting then, since events are about four times as common in crops
FEATURE_DROPOUT, HIDDEN_DROPOUT = 0.4, 0.1
VOICE_SHIFT = 0.7  # standard deviations by which a crop's features move together, as with another voice or room
WEIGHT_DECAY = 0.1


def new_head(stretches: Sequence[Stretch], outputs: int = 1, seed: int = 0) -> Head:
    """One network with random weights, and the standardisation of these frames."""
    rng, step = np.random.default_rng(seed), 1 + sum(len(s.targets) for s in stretches) // 20_000
    sample = np.concatenate([s.features[len(s.targets) % step :: step] for s in stretches], dtype=np.float32)
    low, middle, high = np.percentile(sample, [16, 50, 84], axis=0)
    head = {"mean": middle, "scale": np.maximum(high - low, 1e-3) / 2}
    for name, shape in head_shapes(1, WIDTH, outputs).items():
        head.setdefault(name, rng.normal(0, (3 * shape[-2]) ** -0.5, shape) if "weight" in name else np.zeros(shape))
    head["decide.bias"] -= 2
    return {name: array.astype(np.float32) for name, array in head.items()}


def joined(heads: Sequence[Head]) -> Head:
    """The networks of heads with the same standardisation, as one head."""
    return {name: np.concatenate([h[name] for h in heads]) if "." in name else heads[0][name] for name in heads[0]}


@threadpool_limits.wrap(limits=1)  # the products are small, so more threads would mostly wait for one another
def fit(
    head: Head,
    sources: Sequence[Sequence[Stretch]],
    *,
    steps: int,
    rate: float = 3e-3,
    seed: int = 0,
    rare: bool = True,
) -> Head:
    """Go on from `head` for a number of batches, to which each source contributes equally.

    `rare` says that few frames are of any class but 0, as with filled pauses.
    """
    torch.manual_seed(seed)
    weights = {name: torch.tensor(array, requires_grad="." in name) for name, array in head.items()}
    optimiser = torch.optim.AdamW(
        [w for w in weights.values() if w.requires_grad], weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    crops = [
        _crops(source, AROUND_EVENTS * rare, np.random.default_rng([seed, number]))
        for number, source in enumerate(sources)
    ]
    for step in range(steps):
        features, targets = np.zeros((BATCH, CROP, FEATURES), np.float16), np.full((BATCH, CROP), UNKNOWN)
        for row in range(BATCH):
            x, y = next(crops[(step * BATCH + row) % len(crops)])
            features[row, : len(y)], targets[row, : len(y)] = x, y
        scores = log_odds(weights, torch.from_numpy(features), training=True) + OVERSAMPLED * rare
        loss = _loss(scores, torch.from_numpy(targets))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def log_odds(weights: Mapping[str, torch.Tensor], features: torch.Tensor, *, training: bool = False) -> torch.Tensor:
    """From crops x frames x features to members x crops x frames x outputs."""
    crops, frames, _ = features.shape

    def linear(name: str, values: torch.Tensor) -> torch.Tensor:
        result = values.flatten(-3, -2) @ weights[f"{name}.weight"] + weights[f"{name}.bias"]
        return result.unflatten(1, (crops, frames))

    def kept(values: torch.Tensor, share: float) -> torch.Tensor:
        """Factors that leave out some channels throughout each crop."""
        return functional.dropout(torch.ones_like(values[..., :1, :]), share, training)

    # In place, since copies of the features would take as long as all the rest.
    standard = features.to(torch.float32, copy=True).sub_(weights["mean"]).div_(weights["scale"]).clamp_(-CLIP, CLIP)
    if training:
        standard.add_(VOICE_SHIFT * torch.randn(crops, 1, FEATURES)).mul_(kept(standard, FEATURE_DROPOUT))
    hidden = linear("project", standard)
    for step in DILATIONS:
        padded = functional.pad(hidden.relu() * kept(hidden, HIDDEN_DROPOUT), (0, 0, step, step))
        hidden = hidden + linear(
            f"mix{step}", torch.cat([padded[:, :, at : at + frames] for at in (0, step, 2 * step)], 3)
        )
    return linear("decide", hidden.relu())


def _loss(scores: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Minus the log of the probability that goes to a frame's right classes together."""
    scores = functional.pad(scores, (1, 0)).movedim(-1, 0).contiguous()  # sums along a short last axis are slow
    wrong = (targets >> torch.arange(len(scores)).view(-1, 1, 1, 1)) & 1 == 0
    return (scores.logsumexp(0) - scores.masked_fill(wrong, -1e4).logsumexp(0)).mean()


def _crops(
    source: Sequence[Stretch], around: float, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Endless random crops, a share of them `around` an event. Long events are drawn no more often than short."""
    firsts = np.cumsum([0, *(len(stretch.targets) for stretch in source)])
    events = true_runs(np.concatenate([stretch.targets for stretch in source]) & NONE == 0)
    while True:
        on_event = len(events) and rng.random() < around
        frame = rng.integers(*events[rng.integers(len(events))]) if on_event else rng.integers(firsts[-1])
        number = np.searchsorted(firsts, frame, "right") - 1
        _, features, targets = source[number]
        first = max(0, min(frame - firsts[number] - rng.integers(CROP // 4, CROP * 3 // 4), len(targets) - CROP))
        yield features[first : first + CROP], targets[first : first + CROP]
