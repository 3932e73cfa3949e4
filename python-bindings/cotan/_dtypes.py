"""NumPy's dtypes for the library's."""

import functools
from typing import Any, TypeAlias, cast

import numpy
from numpy.typing import DTypeLike

from cotan import _core, config

DType: TypeAlias = numpy.dtype[Any]

_KINDS = {"bool": "bool", "i": "int", "ui": "uint", "f": "float", "bf": "bfloat"}


def _numpy_name(name: str) -> str:
    kind = name.rstrip("0123456789")
    return _KINDS[kind] + name.removeprefix(kind)


# By the library's number for each.
NAMES = [_numpy_name(name) for name in _core.dtype_table()]
BFLOAT16 = NAMES.index("bfloat16")


@functools.cache
def of_number(number: int) -> DType:
    if number == BFLOAT16:
        import ml_dtypes  # which takes longer than all the rest of importing Cotan

        return cast(DType, numpy.dtype(ml_dtypes.bfloat16))
    return numpy.dtype(NAMES[number])


def default_float() -> DType:
    return numpy.dtype("float64" if config.read("jax_enable_x64") else "float32")


@functools.cache
def _number(dtype: DType) -> int:
    if dtype.name not in NAMES:
        raise TypeError(f"Cotan has no dtype {dtype}; it has {', '.join(NAMES)}")
    return NAMES.index(dtype.name)


def number_of(dtype: DTypeLike) -> int:
    """Python's `float` stands for the default."""
    if isinstance(dtype, str) and dtype in NAMES:
        return NAMES.index(dtype)
    return _number(default_float() if dtype is float else numpy.dtype(dtype))


def canonical(dtype: DTypeLike) -> DType:
    """A dtype that the library has."""
    return of_number(number_of(dtype))


def is_float(dtype: DType) -> bool:
    return dtype.kind not in "biu"
