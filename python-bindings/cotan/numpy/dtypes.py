"""Dtypes and constants."""

from typing import Any

import numpy
from ml_dtypes import bfloat16, finfo
from numpy import (
    bool_,
    complexfloating,
    dtype,
    e,
    float16,
    float32,
    float64,
    floating,
    iinfo,
    inexact,
    inf,
    int8,
    int16,
    int32,
    int64,
    integer,
    nan,
    newaxis,
    number,
    pi,
    signedinteger,
    uint8,
    uint16,
    uint32,
    uint64,
    unsignedinteger,
)
from numpy.typing import DTypeLike

from cotan import _core, _dtypes
from cotan._array import Array, ArrayLike
from cotan._array import Array as ndarray
from cotan._primitive import ops
from cotan._trace import Trace, as_array, within

__all__ = [
    "astype",
    "bfloat16",
    "bool_",
    "complexfloating",
    "dtype",
    "e",
    "finfo",
    "float16",
    "float32",
    "float64",
    "floating",
    "iinfo",
    "inexact",
    "inf",
    "int8",
    "int16",
    "int32",
    "int64",
    "integer",
    "issubdtype",
    "nan",
    "ndarray",
    "newaxis",
    "number",
    "pi",
    "promote_types",
    "result_type",
    "signedinteger",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "unsignedinteger",
]


def astype(x: ArrayLike, dtype: DTypeLike) -> Array:
    array, wanted = as_array(x), _dtypes.canonical(dtype)
    same = array.dtype == wanted and not array.weak_type
    return array._alias() if same else ops.cast(x, dtype=wanted)


def _scalar_type(x: Any) -> _core.Type:
    if x is int or x is float:
        x = x()
    if isinstance(x, str | type | numpy.dtype):
        return _dtypes.number_of(x), (), False
    number, _, weak = as_array(x)._type
    return number, (), weak


def result_type(*arrays_and_dtypes: Any) -> _dtypes.DType:
    """The dtype that an op promotes these to."""
    types = [_scalar_type(x) for x in arrays_and_dtypes]
    with within(None), Trace("result_type") as trace:
        return ops.concat(*(trace.parameter((t[0], (1,), t[2])) for t in types), axis=0).dtype


def promote_types(a: DTypeLike, b: DTypeLike) -> _dtypes.DType:
    return result_type(a, b)


def issubdtype(arg1: DTypeLike, arg2: DTypeLike) -> bool:
    """As NumPy's, which does not count bfloat16 among the floats."""
    if arg1 == _dtypes.BFLOAT16 and arg2 in (floating, inexact, number):
        return True
    return numpy.issubdtype(arg1, arg2)
