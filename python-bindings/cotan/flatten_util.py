"""A tree of arrays as one vector, as the optimisers of SciPy take it."""

import itertools
from collections.abc import Callable
from typing import Any

from cotan import errors
from cotan import numpy as np
from cotan._array import Array, ArrayLike
from cotan._trace import as_array
from cotan.tree_util import tree_flatten

__all__ = ["ravel_pytree"]


def ravel_pytree(pytree: Any) -> tuple[Array, Callable[[ArrayLike], Any]]:
    """Every element of a tree, and the function from such a vector back to a tree.

    If the leaves' dtypes differ, that function restores each; otherwise it keeps the vector's.
    """
    leaves, structure = tree_flatten(pytree)
    arrays = [as_array(x) for x in leaves]
    types = [(x.shape, x.dtype) for x in arrays]
    bounds = [0, *itertools.accumulate(x.size for x in arrays)]
    mixed = len({dtype for _, dtype in types}) > 1

    def unravel(flat: ArrayLike) -> Any:
        vector = as_array(flat)
        if vector.shape != (bounds[-1],):
            message = (
                f"the tree has {bounds[-1]} elements, and the vector's shape is {vector.shape}"
            )
            raise ValueError(errors.placed(message))
        return structure.unflatten(
            vector[start:end].reshape(shape).astype(dtype if mixed else vector.dtype)
            for (start, end), (shape, dtype) in zip(itertools.pairwise(bounds), types, strict=True)
        )

    return np.concatenate([x.ravel() for x in arrays] or [np.zeros(0)]), unravel
