"""NumPy's dtypes for the library's."""

from typing import Any, TypeAlias

import ml_dtypes
import numpy
from numpy.typing import DTypeLike

from cotan import _core, config

DType: TypeAlias = numpy.dtype[Any]

_KINDS = {"bool": "bool", "i": "int", "ui": "uint", "f": "float", "bf": "bfloat"}
# NumPy knows it by name from here on, but its buffers and DLPack do not.
BFLOAT16 = numpy.dtype(ml_dtypes.bfloat16)


def _from_name(name: str) -> DType:
    kind = name.rstrip("0123456789")
    return numpy.dtype(_KINDS[kind] + name.removeprefix(kind))


# By the library's number for each.
DTYPES = [_from_name(name) for name in _core.dtype_table()]
_NUMBERS = {dtype: number for number, dtype in enumerate(DTYPES)}


def default_float() -> DType:
    return numpy.dtype("float64" if config.read("jax_enable_x64") else "float32")


def canonical(dtype: DTypeLike) -> DType:
    """A dtype that the library has. Python's `float` stands for the default."""
    found = default_float() if dtype is float else numpy.dtype(dtype).newbyteorder("=")
    if found not in _NUMBERS:
        raise TypeError(f"Cotan has no dtype {found}; it has {', '.join(map(str, DTYPES))}")
    return found


def number_of(dtype: DTypeLike) -> int:
    return _NUMBERS[canonical(dtype)]


def is_float(dtype: DType) -> bool:
    return dtype.kind not in "biu"
