"""cotan.random, against JAX's samples from the same key."""

from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy
import pytest
from checks import assert_close, normal

import cotan as ct

Samples = Callable[[Any, Any], dict[str, Any]]

WEIGHTS = numpy.array([0.1, 0, 2, 0.5, 1.4], "float32")
LOGITS = normal(3, 7)


@pytest.fixture
def x64() -> Iterator[None]:
    ct.config.update("jax_enable_x64", True)
    with jax.enable_x64():
        yield
    ct.config.update("jax_enable_x64", False)


def both(samples: Samples) -> Iterator[tuple[str, Any, Any]]:
    key = numpy.array([0xDEADBEEF, 12345], "uint32")
    ours = ct.jit(lambda key: samples(ct.random, key))(key)
    # Optimising these many small programs is most of what JAX would spend on them.
    quick = {"xla_backend_optimization_level": 0}
    theirs = jax.jit(lambda key: samples(jax.random, key), compiler_options=quick)(key)
    return ((name, numpy.asarray(ours[name]), numpy.asarray(theirs[name])) for name in theirs)


def assert_same(samples: Samples) -> None:
    for name, ours, theirs in both(samples):
        numpy.testing.assert_array_equal(ours, theirs, name, strict=True)


def test_keys_and_bits(x64: None) -> None:
    assert_same(
        lambda random, key: {
            "seed": random.PRNGKey(2**40 + 5),
            "negative seed": random.PRNGKey(-3),
            "narrow seed": random.PRNGKey(numpy.int32(-3)),
            "split": random.split(key, (2, 3)),
            "fold_in": random.fold_in(key, 7),
            "default": random.bits(key, (3, 1, 37)),
            **{dtype: random.bits(key, (70,), dtype) for dtype in ["uint8", "uint32"]},
        }
    )


def test_uniform(x64: None) -> None:
    dtypes = [None, "float32", "float16", ct.numpy.bfloat16]
    assert_same(lambda random, key: {str(t): random.uniform(key, (5, 33), t) for t in dtypes})


def test_integers(x64: None) -> None:
    assert_same(
        lambda random, key: {
            "default": random.randint(key, (50,), -5, 10**12),
            "all of uint8": random.randint(key, (50,), -4, 256, "uint8"),
            "all of int32": random.randint(key, (50,), -(2**31), 2**31, "int32"),
            "bounds": random.randint(key, (9, 3), numpy.array([0, 7, 9]), 7, "int32"),
        }
    )


def test_discrete_samples_without_x64() -> None:
    def samples(random: Any, key: Any) -> dict[str, Any]:
        return {
            "seed": random.PRNGKey(-3),
            "randint": random.randint(key, (50,), 3, 1000),
            "randint to an array": random.randint(key, (50,), 3, numpy.array(1000)),
            "bernoulli": random.bernoulli(key, 0.3, (99,)),
            "categorical": random.categorical(key, LOGITS, 0, (4, 7)),
            "distinct": random.categorical(key, LOGITS, shape=(2, 2, 3), replace=False),
            "choice": random.choice(key, LOGITS, (2, 5), axis=1),
            "subset": random.choice(key, 20, (2, 3), replace=False),
            "weighted": random.choice(key, 5, (40,), p=WEIGHTS),
            "weighted subset": random.choice(key, 5, (3,), replace=False, p=WEIGHTS),
            "two sorts": random.permutation(key, 1626),
            "columns": random.permutation(key, LOGITS, 1),
            "lines": random.permutation(key, LOGITS, 1, independent=True),
        }

    for name, ours, theirs in both(samples):
        expected = theirs.astype("int64") if theirs.dtype == "int32" else theirs
        numpy.testing.assert_array_equal(ours, expected, name, strict=True)


def test_continuous_samples() -> None:
    def samples(random: Any, key: Any) -> dict[str, Any]:
        return {
            "uniform": random.uniform(key, (50, 3), minval=LOGITS[:, 0], maxval=5),
            "normal": random.normal(key, (200,)),
            "truncated": random.truncated_normal(key, -1, 2.0, (200,)),
            "exponential": random.exponential(key, (200,)),
            "gumbel": random.gumbel(key, (200,)),
        }

    for _, ours, theirs in both(samples):
        assert_close(ours, theirs)


def test_eager_samples_are_those_of_jit() -> None:
    def samples(key: ct.Array) -> list[ct.Array]:
        first, second = ct.random.split(key)
        return [
            ct.random.normal(first),
            ct.random.randint(second, (4, 0), 0, 9),
            ct.random.choice(first, 9, (2, 2), replace=False),
            *[ct.random.permutation(second, count) for count in (1, 1625, 1626)],
        ]

    key = ct.random.key(4)
    assert_close(samples(key), ct.jit(samples)(key))


def test_a_range_beyond_int32_is_not_clipped() -> None:
    for high in (2**40, numpy.array(2**40)):
        assert numpy.max(numpy.asarray(ct.random.randint(ct.random.key(0), (9,), 0, high))) > 2**32


def test_a_truncated_normal_never_touches_its_bounds() -> None:
    x = numpy.asarray(ct.random.truncated_normal(ct.random.key(0), -0.5, 0, (9999,), "float16"))
    assert -0.5 < x.min() < -0.49 and -0.01 < x.max() < 0


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda key: ct.random.normal(0), "a key must be a tensor<2xui32>"),
        (lambda key: ct.random.normal(ct.random.split(key)), "this is tensor<2x2xui32>"),
        (lambda key: ct.random.key(0.5), "the seed must be an integer scalar"),
        (lambda key: ct.random.uniform(key, dtype="int32"), "must be a float"),
        (lambda key: ct.random.bits(key, dtype="int32"), "must be unsigned"),
        (lambda key: ct.random.bernoulli(key, WEIGHTS, (3,)), "broadcast"),
        (lambda key: ct.random.choice(key, 3, (4,), replace=False), "4 distinct items from 3"),
        (lambda key: ct.random.choice(key, 0, (4,)), "4 items from none"),
        (lambda key: ct.random.choice(key, 4, p=WEIGHTS), r"p must have shape \(4,\)"),
    ],
)
def test_errors(draw: Callable[[ct.Array], ct.Array], message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=message):
        draw(ct.random.key(0))


def test_samples_have_derivatives_in_their_bounds() -> None:
    def gradients(library: Any) -> Any:
        def total(low: Any, high: Any) -> Any:
            key, draw = library.random.PRNGKey(1), library.random
            even = draw.uniform(key, (20,), minval=low, maxval=high)
            return (even * draw.truncated_normal(key, low, high, (20,))).sum()

        return library.jit(library.grad(total, (0, 1)))(numpy.float32(-1), numpy.float32(2))

    assert_close(gradients(ct), gradients(jax))
