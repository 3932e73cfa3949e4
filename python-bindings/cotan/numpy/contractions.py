"""Sums of products. Each takes JAX's `precision` and ignores it: products are never narrowed."""

import string
from collections.abc import Sequence
from typing import Any, Literal

from numpy.typing import DTypeLike

from cotan import errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array
from cotan.numpy._arguments import axis_of, items_of
from cotan.numpy.dtypes import astype, promote_types
from cotan.numpy.shapes import moveaxis, ndim

__all__ = [
    "convolve",
    "correlate",
    "cross",
    "dot",
    "einsum",
    "inner",
    "kron",
    "matmul",
    "matvec",
    "outer",
    "tensordot",
    "vdot",
    "vecdot",
    "vecmat",
]

Mode = Literal["full", "same", "valid"]
# NumPy numbers an einsum's labels in this order.
_LETTERS = string.ascii_uppercase + string.ascii_lowercase

outer = ops.outer


def contract(op: Any, operands: Sequence[Any], dtype: DTypeLike | None, **attributes: Any) -> Array:
    """Applies an op for a result of this dtype, and sums in it if it is the wider."""
    if dtype is None:
        result: Array = op(*operands, **attributes)
        return result
    widened = [astype(x, promote_types(x.dtype, dtype)) for x in map(as_array, operands)]
    return astype(op(*widened, **attributes), dtype)


def matmul(
    a: ArrayLike,
    b: ArrayLike,
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    precision: Any = None,
    preferred_element_type: DTypeLike | None = None,
) -> Array:
    """a @ b, with the last two axes of either swapped first."""
    return contract(
        ops.matmul, (a, b), preferred_element_type, transpose_a=transpose_a, transpose_b=transpose_b
    )


def tensordot(
    a: ArrayLike,
    b: ArrayLike,
    axes: Any = 2,
    *,
    precision: Any = None,
    preferred_element_type: DTypeLike | None = None,
) -> Array:
    """Contracts a's last `axes` axes with b's first, or a pair of axes or of lists of them."""
    if len(items_of(axes)) == 2:
        lhs, rhs = map(items_of, axes)
    elif 0 <= axes <= min(ndim(a), ndim(b)):
        lhs, rhs = tuple(range(-axes, 0)), tuple(range(axes))
    else:
        raise ValueError(
            errors.placed(f"cannot contract {axes} axes of ranks {ndim(a)}, {ndim(b)}")
        )
    return contract(ops.tensordot, (a, b), preferred_element_type, lhs_axes=lhs, rhs_axes=rhs)


def dot(a: ArrayLike, b: ArrayLike, **options: Any) -> Array:
    """Contracts the last axis of `a` with the last but one of `b`, or with its only one."""
    return tensordot(a, b, (-1, -min(ndim(b), 2)) if ndim(a) and ndim(b) else 0, **options)


def inner(a: ArrayLike, b: ArrayLike, **options: Any) -> Array:
    return tensordot(a, b, (-1, -1) if ndim(a) and ndim(b) else 0, **options)


def vdot(
    a: ArrayLike,
    b: ArrayLike,
    *,
    precision: Any = None,
    preferred_element_type: DTypeLike | None = None,
) -> Array:
    return contract(ops.vdot, (a, b), preferred_element_type)


def _term(labels: Sequence[Any]) -> str:
    if any(n is not ... and n not in range(len(_LETTERS)) for n in labels):
        raise ValueError(errors.placed(f"einsum: each of {labels} must be ... or from 0 to 51"))
    return "".join("..." if n is ... else _LETTERS[n] for n in labels)


def einsum(
    subscripts: Any,
    /,
    *operands: Any,
    optimize: Any = "auto",
    precision: Any = None,
    preferred_element_type: DTypeLike | None = None,
) -> Array:
    """Takes an equation, or each operand followed by its labels. It always chooses the order."""
    if not isinstance(subscripts, str):
        items = (subscripts, *operands)
        operands, result = items[:-1:2], "->" + _term(items[-1]) if len(items) % 2 else ""
        subscripts = ",".join(map(_term, items[1::2])) + result
    return contract(ops.einsum, operands, preferred_element_type, equation=subscripts)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1, **options: Any) -> Array:
    rows, columns = moveaxis(x1, axis, -1)[..., None, :], moveaxis(x2, axis, -1)[..., None]
    return matmul(rows, columns, **options)[..., 0, 0]


def matvec(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    return ops.matmul(x1, as_array(x2)[..., None])[..., 0]


def vecmat(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    return ops.matmul(as_array(x1)[..., None, :], x2)[..., 0, :]


def cross(
    a: ArrayLike,
    b: ArrayLike,
    axisa: int = -1,
    axisb: int = -1,
    axisc: int = -1,
    axis: int | None = None,
) -> Array:
    if axis is not None:
        axisa = axisb = axisc = axis
    x, y = moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)
    # Outside jit an extent is dynamic, and the op takes only a static one for a plane.
    planar = [isinstance(v.shape[-1], int) and v.shape[-1] == 2 for v in (x, y)]
    x, y = (
        ops.concat(v, ops.fill_like(v[..., :1], 0), axis=-1) if flat else v
        for v, flat in zip((x, y), planar, strict=True)
    )
    z = ops.cross(x, y)
    return z[..., 2] if all(planar) else moveaxis(z, -1, axis_of(axisc, z.ndim))


def kron(a: ArrayLike, b: ArrayLike) -> Array:
    rank = max(ndim(a), ndim(b))
    x, y = (v[(None,) * (rank - v.ndim)] for v in map(as_array, (a, b)))
    blocks = x[(slice(None), None) * rank] * y[(None, slice(None)) * rank]
    return ops.reshape(blocks, shape=tuple(m * n for m, n in zip(x.shape, y.shape, strict=True)))


def correlate(
    a: ArrayLike,
    v: ArrayLike,
    mode: Mode = "valid",
    *,
    precision: Any = None,
    preferred_element_type: DTypeLike | None = None,
) -> Array:
    x, w = as_array(a), as_array(v)
    if x.ndim != 1 or w.ndim != 1:
        raise ValueError(errors.placed(f"needs two vectors, not shapes {x.shape} and {w.shape}"))
    if isinstance(x.shape[0], int) and x.shape[0] < w.shape[0]:
        return correlate(w, x, mode, preferred_element_type=preferred_element_type)[::-1]
    size = w.shape[0]
    widths = {"full": (size - 1, size - 1), "same": (size // 2, (size - 1) // 2), "valid": (0, 0)}
    if mode not in widths:
        raise ValueError(
            errors.placed(f"the mode must be one of {', '.join(widths)}, not {mode!r}")
        )
    operands = x[None, None], w[None, None]
    return contract(ops.conv, operands, preferred_element_type, padding=widths[mode])[0, 0]


def convolve(a: ArrayLike, v: ArrayLike, mode: Mode = "full", **options: Any) -> Array:
    x, w = as_array(a), as_array(v)
    if isinstance(x.size, int) and x.size < w.size:
        x, w = w, x
    return correlate(x, ops.flip(w), mode, **options)
