"""A matrix of scores is skipped in part, or made twice, and no result shows it."""

import jax
import jax.numpy as jnp
import numpy
import pytest
from checks import assert_close, normal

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


def test_scores_that_are_made_again_for_the_adjoint_give_jaxs_gradient():
    def gradient_of(t, np):
        def loss(x, w):
            q = np.tanh(x @ w)
            s = q @ q.T
            # The nearest row is found again by equality, so both must round alike.
            nearest = np.max(
                s * s * 0.3 - s + np.where(np.eye(len(x)) > 0, -99.0, 0.0).astype("float32"), axis=1
            )
            return np.log(np.sum(nearest**2))

        return t.jit(t.grad(loss, (0, 1)))

    args = normal(2051, 8), normal(8, 24) / 3
    assert_close(gradient_of(ct, np)(*args), gradient_of(jax, jnp)(*args))
