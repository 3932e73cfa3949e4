"""Checking derivatives against finite differences."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy

from cotan._autodiff import jvp, vjp
from cotan.tree_util import tree_leaves, tree_map

__all__ = ["check_grads"]

# By the bytes of the narrowest float: the step, and the tolerance of a central difference.
_DEFAULTS = {2: (1e-1, 1e-1), 4: (2e-3, 1e-2), 8: (1e-5, 1e-5)}


def _inner(xs: Any, ys: Any) -> float:
    pairs = zip(tree_leaves(xs), tree_leaves(ys), strict=True)
    return sum(
        float(numpy.vdot(numpy.asarray(x, float), numpy.asarray(y, float))) for x, y in pairs
    )


def check_grads(
    f: Callable[..., Any],
    args: Sequence[Any],
    order: int,
    modes: Sequence[str] = ("fwd", "rev"),
    atol: float | None = None,
    rtol: float | None = None,
    eps: float | None = None,
) -> None:
    """Raises AssertionError unless the derivatives of `f` at `args`, in each mode and each mix of
    them up to `order`, agree with central differences along a seeded random direction."""
    if not modes or not set(modes) <= {"fwd", "rev"}:
        raise ValueError(f"modes must hold 'fwd' or 'rev', and is {modes!r}")
    point = tree_map(numpy.asarray, tuple(args))
    step, tolerance = _DEFAULTS[min(x.itemsize for x in tree_leaves(point))]
    h = step if eps is None else eps
    limits: dict[str, Any] = {
        "atol": tolerance if atol is None else atol,
        "rtol": tolerance if rtol is None else rtol,
        "equal_nan": False,
    }
    generator = numpy.random.default_rng(0)

    def random_like(tree: Any) -> Any:
        def leaf(x: Any) -> Any:
            return numpy.asarray(generator.standard_normal(x.shape)).astype(x.dtype)

        return tree_map(leaf, tree)

    def check(function: Callable[..., Any], path: tuple[str, ...]) -> None:
        direction = random_like(point)

        def moved(sign: int) -> Any:
            there = tree_map(lambda x, d: (x + sign * h * d).astype(x.dtype), point, direction)
            return tree_map(lambda y: numpy.asarray(y, float), function(*there))

        expected = tree_map(lambda a, b: (a - b) / (2 * h), moved(1), moved(-1))
        seed = random_like(function(*point))
        derivatives = {
            "fwd": lambda *xs: jvp(function, xs, direction)[1],
            "rev": lambda *xs: vjp(function, *xs)[1](seed),
        }
        for mode in modes:
            got, wanted = derivatives[mode](*point), expected
            if mode == "rev":
                got, wanted = _inner(got, direction), _inner(seed, expected)
            message = f"in the derivative {' of '.join((mode, *path))}"
            for x, y in zip(tree_leaves(got), tree_leaves(wanted), strict=True):
                numpy.testing.assert_allclose(numpy.asarray(x, float), y, err_msg=message, **limits)
            if len(path) + 1 < order:
                check(derivatives[mode], (mode, *path))

    check(f, ())
