"""Wu & Hu's two networks. Both read a window's feature vector as a sequence. PyTorch trains them; NumPy runs them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from phonoflu.evaluation.predictor import Predictor, step
from phonoflu.support.errors import UsageError

MAX_COLUMNS = 140
EPOCHS, MIN_STEPS, BATCH = 30, 200, 64
LEARNING_RATE, DROPOUT = 0.01, 0.2
CHANNELS, WIDTH, UNITS, MEMORY = 16, 3, 64, 32


def fit_cnn(x: np.ndarray, y: np.ndarray, _groups: np.ndarray) -> Predictor:
    """Two convolutions, then a hidden layer."""

    def body(nn: Any) -> tuple[Any, Callable[[Any], Any], int]:
        first, second = (nn.Conv1d(inputs, CHANNELS, WIDTH, padding="same") for inputs in (1, CHANNELS))
        layers = nn.Sequential(first, nn.ReLU(), second, nn.ReLU())
        return layers, lambda rows: layers(rows[:, None]).transpose(1, 2), CHANNELS

    layers, head = _train(body, x, y)
    convolutions = [step("convolve", weights=_array(layer.weight), bias=_array(layer.bias)) for layer in layers[::2]]
    return step(
        "chain", step("reshape", shape=(-1, 1)), convolutions[0], step("relu"), convolutions[1], step("relu"), head
    )


def fit_rnn(x: np.ndarray, y: np.ndarray, _groups: np.ndarray) -> Predictor:
    """An LSTM, then a hidden layer on its outputs."""

    def body(nn: Any) -> tuple[Any, Callable[[Any], Any], int]:
        lstm = nn.LSTM(1, MEMORY, batch_first=True)
        return lstm, lambda rows: lstm(rows[:, :, None])[0], MEMORY

    lstm, head = _train(body, x, y)
    inputs, recurrent, input_bias, recurrent_bias = map(_array, lstm.parameters())
    memory = step("lstm", inputs=inputs.T, recurrent=recurrent.T, bias=input_bias + recurrent_bias)
    return step("chain", step("reshape", shape=(-1, 1)), memory, head)


def _train(
    body: Callable[[Any], tuple[Any, Callable[[Any], Any], int]], x: np.ndarray, y: np.ndarray
) -> tuple[Any, Predictor]:
    """Train a body (its module, its forward pass and its channels) under a head. Returns the module and the head."""
    try:
        import torch
    except ImportError as error:
        raise UsageError("cnn and rnn need PyTorch. Install phonoflu with its extra 'train'.") from error
    if x.shape[1] > MAX_COLUMNS:
        raise UsageError(f"cnn and rnn take at most {MAX_COLUMNS} features, not {x.shape[1]}. Add --keep 64.")
    nn, (levels, classes) = torch.nn, np.unique(y, return_inverse=True)
    rows, answers = torch.tensor(x, dtype=torch.float32), torch.tensor(classes)
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        module, forward, channels = body(nn)
        hidden, output = nn.Linear(channels * x.shape[1], UNITS), nn.Linear(UNITS, len(levels))
        head = nn.Sequential(nn.Flatten(), nn.Dropout(DROPOUT), hidden, nn.ReLU(), nn.Dropout(DROPOUT), output)
        optimizer = torch.optim.Adam([*module.parameters(), *head.parameters()])
        steps = max(MIN_STEPS, EPOCHS * len(x) // BATCH)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, total_steps=steps)
        for _ in range(steps):
            batch = torch.randint(len(x), (BATCH,))
            optimizer.zero_grad()
            nn.functional.cross_entropy(head(forward(rows[batch])), answers[batch]).backward()
            optimizer.step()
            schedule.step()
    first, last = (step("linear", weights=_array(each.weight).T, bias=_array(each.bias)) for each in (hidden, output))
    return module, step("chain", step("reshape", shape=(-1,)), first, step("relu"), last, step("best", levels=levels))


def _array(tensor: Any) -> np.ndarray:
    return tensor.detach().numpy()
