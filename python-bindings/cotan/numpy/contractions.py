"""Sums of products."""

from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan.numpy.shapes import ndim, ravel

__all__ = ["dot", "matmul", "outer", "vdot"]

matmul = ops.matmul


def dot(a: ArrayLike, b: ArrayLike) -> Array:
    """Contracts the last axis of `a` with the last but one of `b`, or with its only one."""
    if not ndim(a) or not ndim(b):
        return ops.mul(a, b)
    free_a, free_b = list(range(1, ndim(a))), list(range(ndim(a), ndim(a) + ndim(b) - 1))
    rhs = (*free_b[:-1], 0, *free_b[-1:])
    return ops.dot(a, b, lhs=(*free_a, 0), rhs=rhs, result=(*free_a, *free_b))


def vdot(a: ArrayLike, b: ArrayLike) -> Array:
    return dot(ravel(a), ravel(b))


def outer(a: ArrayLike, b: ArrayLike) -> Array:
    return ravel(a)[:, None] * ravel(b)
