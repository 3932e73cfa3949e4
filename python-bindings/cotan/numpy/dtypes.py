"""Dtypes and constants."""

import copyreg
import importlib
from typing import Any

import numpy
from numpy import (
    complexfloating,
    dtype,
    e,
    floating,
    iinfo,
    inexact,
    inf,
    integer,
    nan,
    newaxis,
    number,
    pi,
    signedinteger,
    unsignedinteger,
)
from numpy.typing import DTypeLike

import cotan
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


class ScalarType(type):
    """A dtype to NumPy, and a function that makes arrays of it, from traced ones too."""

    @property
    def dtype(cls) -> _dtypes.DType:
        return _dtypes.canonical(cls.__name__)

    def __call__(cls, x: Any = 0) -> Array:
        return cotan.numpy.asarray(x, cls.dtype)

    def __instancecheck__(cls, x: object) -> bool:
        return isinstance(x, cls.dtype.type)

    def __eq__(cls, other: object) -> bool:
        return (
            other is cls
            or other is cls.dtype.type
            or (isinstance(other, dtype) and other == cls.dtype)
        )

    def __hash__(cls) -> int:
        return hash(cls.dtype.type)


def _scalar_types(*names: str) -> list[Any]:
    return [ScalarType(name, (), {}) for name in names]


bool_, bfloat16, float16, float32, float64 = _scalar_types(
    "bool", "bfloat16", "float16", "float32", "float64"
)
int8, int16, int32, int64 = _scalar_types("int8", "int16", "int32", "int64")
uint8, uint16, uint32, uint64 = _scalar_types("uint8", "uint16", "uint32", "uint64")
copyreg.pickle(ScalarType, lambda cls: "bool_" if cls is bool_ else cls.__name__)


def finfo(dtype: Any) -> Any:
    """The limits of a float dtype."""
    found = _dtypes.canonical(dtype)
    library = "ml_dtypes" if _dtypes.number_of(found) == _dtypes.BFLOAT16 else "numpy"
    return importlib.import_module(library).finfo(found)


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
    narrow, wide = (x.dtype if isinstance(x, ScalarType) else x for x in (arg1, arg2))
    if getattr(narrow, "__name__", str(narrow)) == "bfloat16" and any(
        wide is kind for kind in (floating, inexact, number)
    ):
        return True
    return numpy.issubdtype(narrow, wide)
