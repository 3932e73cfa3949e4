"""Names for annotations."""

from numpy.typing import DTypeLike

from cotan._array import ArrayLike

__all__ = ["ArrayLike", "DTypeLike"]
