"""The runner against PyTorch, however the frames are cut."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonoflu.networks.convolutions import Layer, run, run_blocks

SHAPES = st.tuples(
    st.sampled_from([1, 3, 5]),
    st.integers(1, 4),
    st.integers(1, 3),
    st.sampled_from([None, "input", "output"]),
    st.booleans(),
)


@given(st.lists(SHAPES, min_size=1, max_size=4), st.integers(1, 60), st.lists(st.integers(0, 60), max_size=6))
def test_any_network_in_any_blocks_computes_what_pytorch_does(shapes, length, cuts):
    torch = pytest.importorskip("torch")
    rng = np.random.default_rng(0)
    layers = [Layer(rng.normal(size=(taps, 4, 4)), rng.normal(size=4), *rest) for taps, *rest in shapes]
    frames = rng.normal(size=(length, 4))
    wanted = torch.tensor(frames).T
    for weight, bias, dilation, stride, rectify, residual in layers:
        given_ = wanted.relu() if rectify == "input" else wanted
        kernel, padding = torch.tensor(weight).permute(2, 1, 0), dilation * (len(weight) // 2)
        result = torch.nn.functional.conv1d(given_, kernel, torch.tensor(bias), stride, padding, dilation)
        wanted = (result.relu() if rectify == "output" else result) + residual * wanted[:, ::stride]
    np.testing.assert_allclose(run(layers, frames), wanted.T, atol=1e-9)
    in_blocks = np.concatenate(list(run_blocks(layers, np.split(frames, sorted(cuts)))))
    np.testing.assert_allclose(in_blocks, wanted.T, atol=1e-9)


def test_members_and_pieces_run_side_by_side_as_they_do_alone():
    rng = np.random.default_rng(0)
    weights, biases, pieces = rng.normal(size=(2, 3, 4, 5)), rng.normal(size=(2, 1, 5)), rng.normal(size=(3, 1, 20, 4))
    alone = [
        [run([Layer(*member, 2, 2)], piece[0]) for member in zip(weights, biases, strict=True)] for piece in pieces
    ]
    np.testing.assert_allclose(run([Layer(weights, biases, 2, 2)], pieces), alone)
