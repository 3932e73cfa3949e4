"""Moving trees of arrays into Cotan and out of it."""

from typing import Any

import numpy

from cotan._array import Array
from cotan._trace import snapshot
from cotan.tree_util import tree_map


def device_put(x: Any) -> Any:
    """A tree's leaves as arrays in Cotan's own memory, which no other library can change."""
    return tree_map(snapshot, x)


def device_get(x: Any) -> Any:
    """A tree with read-only NumPy views in place of its arrays."""
    return tree_map(lambda leaf: numpy.asarray(leaf) if isinstance(leaf, Array) else leaf, x)


def block_until_ready(x: Any) -> Any:
    """A call returns when its results are ready, so there is nothing to wait for."""
    return x
