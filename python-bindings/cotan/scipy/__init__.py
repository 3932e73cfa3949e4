"""SciPy's functions, on Cotan's arrays."""

from cotan.scipy import special

__all__ = ["special"]
