"""Fitting the network with PyTorch: from any crop, it must name the voice and guess the teacher's view of it."""

import numpy as np
import torch
from scipy.cluster.hierarchy import fclusterdata
from torch import nn
from torch.nn import functional

from phonoflu.acoustics.bands import BANDS
from phonoflu.acoustics.voice_network import SHAPE, SIZE
from recipes.fitting import Layer, fast_arithmetic, take_step
from recipes.speakers.batches import CROPS, Batches
from recipes.speakers.material import Material

WIDTHS, TAPS = (128, 192, 192, 192, 192, 512), (5, 3, 3, 3, 3, 1)
RATE, WARM_UP, WEIGHT_DECAY = 5e-3, 100, 0.1
SHARPNESS, MARGIN, TEACHER_WEIGHT, CLIP_SHARE = 20, 0.2, 50, 0.25
SAME_PERSON = 0.09
"""Speakers whom the teacher puts closer than this are one: parliament names nobody, and some people rang twice."""


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        sizes = zip(SHAPE.values(), (BANDS, *WIDTHS), WIDTHS, TAPS, strict=False)
        self.layers = [Layer(inputs, width, taps, **options) for options, inputs, width, taps in sizes]
        self.stack = nn.Sequential(*self.layers)
        self.project = nn.Linear(WIDTHS[-1], SIZE)

    def forward(self, features: torch.Tensor, lengths: np.ndarray) -> torch.Tensor:
        """From rows x frames x bands to a unit voiceprint for each row and crop."""
        hidden = self.stack(features[:, None].permute(0, 3, 1, 2))[:, :, 0].transpose(1, 2)
        means = torch.from_numpy(np.repeat(np.diag(1 / lengths), lengths, axis=1)).float() @ hidden
        return functional.normalize(self.project(means).float(), dim=-1)

    def arrays(self) -> dict[str, np.ndarray]:
        """The weights for `as_layers`, in half precision."""
        weights = {"project.weight": self.project.weight.T[None], "project.bias": self.project.bias}
        for name, layer in zip(SHAPE, self.layers, strict=True):
            weights[f"{name}.weight"], weights[f"{name}.bias"] = layer.folded()
        return {name: weight.detach().half().numpy() for name, weight in weights.items()}


def fit(material: Material, steps: int, seed: int = 0) -> Network:
    torch.manual_seed(seed)
    batches, network = Batches(material, np.random.default_rng(seed)), Network()
    voices, taught = torch.from_numpy(_voices(material)), torch.from_numpy(_targets(material))
    centres = nn.Parameter(torch.randn(int(voices.max()) + 1, SIZE) / SIZE**0.5)
    guess = nn.Linear(SIZE + material.corpus.max() + 1, taught.shape[1])
    corpora = functional.one_hot(torch.from_numpy(material.corpus)).float()
    homes = torch.zeros(len(centres), corpora.shape[1]).index_put((voices,), corpora)
    matrices = [layer.weight for layer in network.layers]
    others = [weight for weight in network.parameters() if all(weight is not matrix for matrix in matrices)]
    optimisers = (
        torch.optim.Muon(matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([*others, centres, *guess.parameters()], weight_decay=0.01, fused=True),
    )
    for step in range(steps):
        features, windows, lengths = batches.draw()
        with fast_arithmetic():
            prints = network(torch.from_numpy(features), lengths).flatten(0, 1)
        chosen = material.windows[windows.ravel(), 0]
        # A short crop cannot be sure of its voice, so it has a smaller margin and counts for less.
        sure = torch.from_numpy(np.tile(np.sqrt(lengths / CROPS.max()), len(windows))).float()
        # Only the voices of a crop's own corpus compete, so that the language and the line give nothing away.
        scores = prints @ functional.normalize(centres).T + 9 * (corpora[chosen] @ homes.T - 1)
        scores = scores.scatter_add(1, voices[chosen, None], -MARGIN * sure[:, None] ** 2)
        naming = functional.cross_entropy(SHARPNESS * scores, voices[chosen], reduction="none")
        guessed = guess(torch.cat([prints, corpora[chosen]], 1))
        guessing = 1 - functional.cosine_similarity(guessed, taught[windows.ravel()])
        ((naming + TEACHER_WEIGHT * guessing) * sure).mean().backward()
        take_step(optimisers, step, steps, rate=RATE, warm_up=WARM_UP)
        if step % 250 == 0:
            print(f"Step {step}: naming {naming.mean():.2f}, guessing {guessing.mean():.3f}", flush=True)
    return network.eval()


def _voices(material: Material) -> np.ndarray:
    """For each clip, a number for its person at its speed."""
    clips = material.windows[:, 0]
    is_original = (material.speed[clips] == 0) & (clips % 2 == 0)
    _, speakers = np.unique(material.speaker, return_inverse=True)
    views = _means(material.taught[is_original], speakers[clips][is_original])
    people = fclusterdata(views, SAME_PERSON, "distance", "cosine", method="average")[speakers]
    # The first corpus knows its speakers.
    keys = np.column_stack([material.corpus, np.where(material.corpus == 0, speakers, people), material.speed])
    return np.unique(keys, axis=0, return_inverse=True)[1]


def _targets(material: Material) -> np.ndarray:
    """For each window, the teacher's view, steadied by that of its clip, less what its corpus has in common."""
    clips = material.windows[:, 0]
    views = material.taught - _means(material.taught, material.corpus[clips])[material.corpus[clips]]
    return (1 - CLIP_SHARE) * views + CLIP_SHARE * _means(views, clips)[clips]


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sums = np.zeros((groups.max() + 1, values.shape[1]), np.float32)
    np.add.at(sums, groups, values)
    return sums / np.bincount(groups)[:, None].astype(np.float32)
