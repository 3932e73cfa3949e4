"""Dtypes and constants."""

from typing import Any

import numpy
from numpy import (
    bool_,
    dtype,
    e,
    finfo,
    float32,
    float64,
    floating,
    iinfo,
    inf,
    int32,
    int64,
    integer,
    issubdtype,
    nan,
    newaxis,
    number,
    pi,
)
from numpy.typing import DTypeLike

from cotan import _core, _dtypes
from cotan._array import Array, ArrayLike
from cotan._array import Array as ndarray
from cotan._primitive import ops
from cotan._trace import Trace, as_array, within

__all__ = [
    "astype",
    "bool_",
    "dtype",
    "e",
    "finfo",
    "float32",
    "float64",
    "floating",
    "iinfo",
    "inf",
    "int32",
    "int64",
    "integer",
    "issubdtype",
    "nan",
    "ndarray",
    "newaxis",
    "number",
    "pi",
    "result_type",
]


def astype(x: ArrayLike, dtype: DTypeLike) -> Array:
    array, wanted = as_array(x), _dtypes.canonical(dtype)
    return array if array.dtype == wanted and not array.weak_type else ops.cast(x, dtype=wanted)


def _scalar_type(x: Any) -> _core.Type:
    if isinstance(x, str | type | numpy.dtype):
        return _dtypes.number_of(x), (), False
    number, _, weak = as_array(x)._type
    return number, (), weak


def result_type(*arrays_and_dtypes: Any) -> _dtypes.DType:
    """The dtype that an op promotes these to."""
    types = [_scalar_type(x) for x in arrays_and_dtypes]
    with within(None), Trace("result_type") as trace:
        return ops.concat(*(trace.parameter((t[0], (1,), t[2])) for t in types), axis=0).dtype
