"""Every dtype: promotion against JAX, and values against NumPy."""

import itertools
from typing import Any

import jax
import numpy
import pytest
from checks import assert_as_numpy, normal

import cotan as ct
import cotan.numpy as np

INTEGERS = [numpy.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)]
HALVES = [numpy.dtype(np.float16), numpy.dtype(np.bfloat16)]
DTYPES = [numpy.dtype(bool), *INTEGERS, *HALVES, numpy.dtype("f4"), numpy.dtype("f8")]


def types(library: Any, function: Any) -> list[tuple[Any, bool]]:
    """The dtype and weakness of each result, from one argument of each type."""
    found: list[tuple[Any, bool]] = []

    def record(*xs: Any) -> None:
        found.extend((y.dtype, y.weak_type) for y in function(library.numpy, xs))

    library.eval_shape(record, *[numpy.ones((), dtype) for dtype in DTYPES], 1, 1.0)
    return found


def test_every_pair_promotes_as_in_jax() -> None:
    def sums(np: Any, xs: Any) -> list[Any]:
        return [np.add(x, y) for x, y in itertools.product(xs, xs)]

    with jax.enable_x64():
        assert types(ct, sums) == types(jax, sums)
        for a, b in itertools.product([*DTYPES, int, float], repeat=2):
            assert np.promote_types(a, b) == jax.numpy.promote_types(a, b)


@pytest.mark.parametrize("name", ["exp", "sum", "prod", "mean", "max", "cumsum", "abs", "square"])
def test_result_dtypes_are_jaxs(name: str) -> None:
    def results(np: Any, xs: Any) -> list[Any]:
        return [getattr(np, name)(x[None]) for x in xs[: len(DTYPES)]]

    with jax.enable_x64():
        assert types(ct, results) == types(jax, results)


def test_bools_count_as_integers() -> None:
    x, y = numpy.array([False, True]), numpy.array([True, True])
    found = ct.jit(lambda x, y: [x // y, x % y, x**y, x << y, x >> y])(x, y)
    expected = numpy.array([[0, 1], [0, 0], [0, 1], [0, 2], [0, 0]], "int32")
    numpy.testing.assert_array_equal(numpy.stack(found), expected, strict=True)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_arrays_come_and_go(dtype: Any) -> None:
    x = (numpy.abs(normal(3, 4)) * 50).astype(dtype)
    for given in (x, x.T, x[0, 0]):
        back = numpy.asarray(ct.device_put(given))
        numpy.testing.assert_array_equal(back, given, strict=True)
    numpy.testing.assert_array_equal(jax.numpy.from_dlpack(ct.device_put(x)), x)
    assert ct.device_put(x).tolist() == x.tolist()


@pytest.mark.parametrize(("dtype", "literal"), [("int8", 128), ("uint8", 256), ("uint64", -1)])
def test_a_literal_must_fit(dtype: str, literal: int) -> None:
    x = np.ones(3, dtype)
    assert (x + 1).dtype == dtype
    for add in (lambda x: x + literal, ct.jit(lambda x: x + literal)):
        with pytest.raises((TypeError, ValueError, OverflowError), match="does not fit"):
            add(x)


@pytest.mark.parametrize("dtype", ["int8", "uint32", "uint64"])
def test_integer_operators(dtype: str) -> None:
    x = numpy.random.default_rng(0).integers(0, 2**64, 67, "uint64").astype(dtype)
    y = (numpy.arange(67) % 7 + 1).astype(dtype)

    def results(np: Any, x: Any, y: Any) -> list[Any]:
        logic = [x & y, x | 3, x ^ y, ~x, x << y, x >> y, np.logical_xor(x, y - 1)]
        return [*logic, x // y, x % y, x // 7, x < y, np.max(x), np.sum(x), np.sort(x), x @ y]

    assert_as_numpy(results, x, y, eager=False)


@pytest.mark.parametrize("half", HALVES, ids=str)
def test_halves_convert_as_numpys(half: Any) -> None:
    every = numpy.arange(2**16, dtype="uint16").view(half)
    words = numpy.random.default_rng(0).integers(0, 2**32, 2**18, "uint32").view("float32")
    with numpy.errstate(all="ignore"):
        for x, dtype in [(every, "float32"), (words, half)]:
            found, expected = numpy.asarray(np.astype(x, dtype)), x.astype(dtype)
            numpy.testing.assert_array_equal(found.astype("f8"), expected.astype("f8"))
    assert np.issubdtype(half, np.floating) and np.finfo(half).bits == 16
    bits = ct.lax.bitcast_convert_type(every, "uint16")
    numpy.testing.assert_array_equal(bits, numpy.arange(2**16))


@pytest.mark.parametrize("half", HALVES, ids=str)
def test_halves_accumulate_in_f32_and_round_once(half: Any) -> None:
    # Sums of these small integers are exact in f32, and far from exact in 16 bits.
    x = numpy.random.default_rng(0).integers(0, 4, (5, 5000)).astype(half)

    def results(np: Any, x: Any) -> list[Any]:
        return [x @ x.T, np.sum(x, 1), np.cumsum(x, 1), np.sqrt(x), x / 3]

    def updates(x: ct.Array) -> list[ct.Array]:
        return [x[0, :2].at[np.zeros(5000, int)].add(x[1]), x.at[np.argmax(x[0, :5])].add(x[1])]

    wide = x.astype("float32")
    row = wide.copy()
    row[numpy.argmax(wide[0, :5])] += wide[1]
    expected = [*results(numpy, wide), wide[0, :2] + [wide[1].sum(), 0], row]
    for found, exact in zip(
        ct.jit(lambda x: results(np, x) + updates(x))(x), expected, strict=True
    ):
        numpy.testing.assert_array_equal(numpy.asarray(found), exact.astype(half), strict=True)
