"""Functions of (key, shape, dtype) that draw a layer's first weights, with JAX's values."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal, Protocol

from numpy.typing import DTypeLike

from cotan import errors, random
from cotan._array import Array, ArrayLike
from cotan.numpy._arguments import Axes, Shape, axes_of, shape_of
from cotan.numpy.creation import full

__all__ = [
    "Initializer",
    "constant",
    "glorot_normal",
    "glorot_uniform",
    "he_normal",
    "he_uniform",
    "kaiming_normal",
    "kaiming_uniform",
    "lecun_normal",
    "lecun_uniform",
    "normal",
    "ones",
    "truncated_normal",
    "uniform",
    "variance_scaling",
    "xavier_normal",
    "xavier_uniform",
    "zeros",
]

# Of a standard normal, given that it lies within 2 of its mean.
_TRUNCATED_DEVIATION = 0.87962566103423978


class Initializer(Protocol):
    def __call__(self, key: ArrayLike, shape: Shape, dtype: DTypeLike | None = None) -> Array: ...


def _initializer(draw: Callable[..., Array], default: DTypeLike | None) -> Initializer:
    def init(key: ArrayLike, shape: Shape, dtype: DTypeLike | None = None) -> Array:
        chosen = next(t for t in (dtype, default, float) if t is not None)
        return draw(key, shape_of(shape), chosen)

    return init


def constant(value: ArrayLike, dtype: DTypeLike | None = None) -> Initializer:
    return _initializer(lambda key, shape, dtype: full(shape, value, dtype), dtype)


zeros, ones = constant(0), constant(1)


def uniform(scale: float = 1e-2, dtype: DTypeLike | None = None) -> Initializer:
    """From 0 up to `scale`."""
    return _initializer(lambda *arguments: random.uniform(*arguments) * scale, dtype)


def normal(stddev: float = 1e-2, dtype: DTypeLike | None = None) -> Initializer:
    return _initializer(lambda *arguments: random.normal(*arguments) * stddev, dtype)


def truncated_normal(
    stddev: float = 1e-2, dtype: DTypeLike | None = None, lower: float = -2.0, upper: float = 2.0
) -> Initializer:
    """`stddev` is that before truncation, and the bounds count in it."""
    return _initializer(
        lambda key, *rest: random.truncated_normal(key, lower, upper, *rest) * stddev, dtype
    )


_FANS: dict[str, Callable[[float, float], float]] = {
    "fan_in": lambda inputs, outputs: inputs,
    "fan_out": lambda inputs, outputs: outputs,
    "fan_avg": lambda inputs, outputs: (inputs + outputs) / 2,
    "fan_geo_avg": lambda inputs, outputs: math.sqrt(inputs * outputs),
}
# Each has a variance of 1.
_DISTRIBUTIONS: dict[str, Callable[..., Array]] = {
    "truncated_normal": truncated_normal(1 / _TRUNCATED_DEVIATION),
    "normal": random.normal,
    "uniform": lambda key, shape, dtype: random.uniform(key, shape, dtype, -1) * math.sqrt(3),
}


def variance_scaling(
    scale: float,
    mode: Literal["fan_in", "fan_out", "fan_avg", "fan_geo_avg"],
    distribution: Literal["truncated_normal", "normal", "uniform"],
    in_axis: Axes = -2,
    out_axis: Axes = -1,
    batch_axis: Axes = (),
    dtype: DTypeLike | None = None,
) -> Initializer:
    """A variance of scale / fan. Axes that are not named are a filter's, and count in each fan."""
    for given, known in (mode, _FANS), (distribution, _DISTRIBUTIONS):
        if given not in known:
            raise ValueError(errors.placed(f"{given!r} is not one of {', '.join(known)}"))

    def draw(key: ArrayLike, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        inputs, outputs, batch = (
            max(math.prod(shape[i] for i in axes_of(axes, len(shape))), 1)
            for axes in (in_axis, out_axis, batch_axis)
        )
        taps = max(math.prod(shape), 1) / (inputs * outputs * batch)
        fan = _FANS[mode](inputs * taps, outputs * taps)
        return _DISTRIBUTIONS[distribution](key, shape, dtype) * math.sqrt(scale / fan)

    return _initializer(draw, dtype)


glorot_uniform = xavier_uniform = partial(variance_scaling, 1.0, "fan_avg", "uniform")
glorot_normal = xavier_normal = partial(variance_scaling, 1.0, "fan_avg", "truncated_normal")
he_uniform = kaiming_uniform = partial(variance_scaling, 2.0, "fan_in", "uniform")
he_normal = kaiming_normal = partial(variance_scaling, 2.0, "fan_in", "truncated_normal")
lecun_uniform = partial(variance_scaling, 1.0, "fan_in", "uniform")
lecun_normal = partial(variance_scaling, 1.0, "fan_in", "truncated_normal")
