"""Tiles that a mask rules out are skipped, and no result shows it."""

import jax
import jax.numpy as jnp
import numpy
import pytest
from checks import assert_close

import cotan as ct
import cotan.numpy as np

MASKINGS = {
    "causal": lambda np, s, i, j: np.where(i >= j, s, -1e30),
    "inverted": lambda np, s, i, j: np.where(j > i, -numpy.inf, s),
    "window": lambda np, s, i, j: np.where((i >= j) & (i - j < 70), s, -1e30),
    "fill that counts": lambda np, s, i, j: np.where(i >= j, s, -3.0),
    "rows that see nothing": lambda np, s, i, j: np.where(i - 100 > j, s, -1e30),
}


def gradient(t, np, masking):
    def loss(q, k, v, c):
        s = q @ np.swapaxes(k, -1, -2) / 4
        s = masking(np, s, np.arange(s.shape[-2])[:, None], np.arange(s.shape[-1]))
        e = np.exp(s - np.max(s, axis=-1, keepdims=True))
        return np.sum(np.tanh(e / np.sum(e, axis=-1, keepdims=True) @ v) * c)

    return t.jit(t.value_and_grad(loss, (0, 1, 2)))


def operands(heads, length):
    return list(numpy.random.default_rng(0).standard_normal((4, heads, length, 16), "float32"))


@pytest.mark.parametrize("name", MASKINGS)
def test_a_masked_gradient_is_jaxs(name):
    args = operands(*[(1, 301), (8, 256)][list(MASKINGS).index(name) % 2])
    got, want = (gradient(*system, MASKINGS[name])(*args) for system in ((ct, np), (jax, jnp)))
    assert_close(got, want)


def test_a_nan_behind_the_mask_spreads_as_if_nothing_were_skipped():
    ours, theirs = (gradient(*system, MASKINGS["causal"]) for system in ((ct, np), (jax, jnp)))
    for operand, row in (1, -1), (2, -1), (3, 0):
        args = operands(2, 256)
        args[operand][1, row, 3] = numpy.nan
        for got, want in zip(ours(*args)[1], theirs(*args)[1], strict=True):
            numpy.testing.assert_array_equal(numpy.isnan(got), numpy.isnan(want))
