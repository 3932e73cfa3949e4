"""The exceptions that Cotan raises. Each is also of the type that NumPy or JAX would raise."""

import os
import re
import sys

from cotan import _core

__all__ = [
    "ConcretizationTypeError",
    "NanError",
    "ProgramError",
    "RunError",
    "TracerArrayConversionError",
    "TracerBoolConversionError",
    "TracerIntegerConversionError",
    "UnexpectedTracerError",
    "UpdateError",
]


class ProgramError(TypeError, ValueError):
    """An op was given shapes, dtypes or attributes that it does not take."""


class UpdateError(ProgramError, IndexError):
    """x.at[i] was given an index, or values, that do not fit."""


class RunError(IndexError, RuntimeError):
    """A call failed on its data: an index was out of range, or an array had been deleted."""


class NanError(FloatingPointError):
    """A result holds a NaN, and the setting jax_debug_nans is on."""


class ConcretizationTypeError(TypeError):
    """Python needed the value of an array that is being traced."""


# JAX has a class for each kind of use.
TracerArrayConversionError = ConcretizationTypeError
TracerBoolConversionError = ConcretizationTypeError
TracerIntegerConversionError = ConcretizationTypeError


class UnexpectedTracerError(RuntimeError):
    """A traced array was used after its function had returned, or from another thread."""


_PACKAGE = os.path.dirname(__file__) + os.sep
_PLACED = re.compile(r"(.*?:\d+):(\d+): (?:error: )?")


def user_place() -> tuple[str, int]:
    """The file and line of the innermost caller outside this package."""
    frame = sys._getframe(1)
    while frame.f_code.co_filename.startswith(_PACKAGE) and frame.f_back:
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def placed(message: str) -> str:
    file, line = user_place()
    return f"{file}:{line}: {message}"


def from_status(status: int, message: str) -> Exception:
    """The exception for a failure of the library."""
    if status == _core.OUT_OF_MEMORY:
        return MemoryError(message)
    if status == _core.IO_ERROR:
        return OSError(message)
    if match := _PLACED.match(message):
        # A traced op has a line but no column, which the library writes as 1.
        column = "" if match[2] == "1" else f":{match[2]}"
        message = f"{match[1]}{column}: {message[match.end() :]}"
    else:
        message = placed(message.removeprefix("error: "))
    if status == _core.FOUND_NAN:
        return NanError(message)
    return RunError(message) if status == _core.RUNTIME_ERROR else ProgramError(message)
