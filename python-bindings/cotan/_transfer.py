"""Moving trees of arrays into Cotan and out of it, and laying them out for others."""

from typing import Any

import numpy

from cotan import _core, errors
from cotan._array import Array, ArrayLike
from cotan._devices import CPU, Device
from cotan._trace import as_array, snapshot
from cotan.tree_util import tree_map


def device_put(x: Any, device: Device | None = None) -> Any:
    """A tree's leaves as arrays in Cotan's own memory, which no other library can change."""
    if device not in (None, CPU):
        raise ValueError(errors.placed(f"{device!r} is not one of cotan.devices()"))
    return tree_map(snapshot, x)


def device_get(x: Any) -> Any:
    """A tree with read-only NumPy views in place of its arrays."""
    return tree_map(lambda leaf: numpy.asarray(leaf) if isinstance(leaf, Array) else leaf, x)


def block_until_ready(x: Any) -> Any:
    """A call returns when its results are ready, so there is nothing to wait for."""
    return x


def to_row_major(x: ArrayLike) -> Array:
    """A copy whose last axis is contiguous in memory, as in C."""
    return _core.copy_array(x, as_array(x).weak_type)


def to_column_major(x: ArrayLike) -> Array:
    """A copy whose first axis is contiguous in memory, as in Fortran and BLAS."""
    return _core.column_major(x)


def to_png(image: ArrayLike) -> bytes:
    """The bytes of a PNG file, for height x width, or that with 1 to 4 channels after it.

    The elements are uint8, bools, or floats, which are clamped to 0 and 1.
    """
    return bytes(_core.encode_png(image))
