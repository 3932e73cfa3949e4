"""Arrays: what those in memory and those being traced share, and the ones in memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self, TypeAlias, cast

import numpy
from numpy.typing import DTypeLike, NDArray

import cotan
from cotan import _core, _dtypes, errors
from cotan._devices import CPU, Device

_DLPACK_CPU = 1
_DLPACK_VERSION = (1, 0)


def _is_array_like(x: object) -> bool:
    return isinstance(x, _OPERAND_TYPES) or hasattr(x, "__dlpack__")


def _operator(name: str, *, reflected: bool = False) -> Callable[[Array, ArrayLike], Array]:
    def method(self: Array, other: Any) -> Any:
        if not _is_array_like(other):
            return NotImplemented
        function = getattr(cotan.numpy, name)
        return function(other, self) if reflected else function(self, other)

    return method


def _operators(name: str) -> tuple[Callable[[Array, ArrayLike], Array], ...]:
    return _operator(name), _operator(name, reflected=True)


def _method(name: str) -> Callable[..., Array]:
    # NumPy's functions pass out=None to the method of the same name.
    def method(self: Array, *args: Any, out: None = None, **kwargs: Any) -> Any:
        if out is not None:
            raise TypeError(f"{name} has no `out`: a Cotan array never changes")
        return getattr(cotan.numpy, name)(self, *args, **kwargs)

    method.__name__, method.__doc__ = name, f"See cotan.numpy.{name}."
    return method


def _spread(items: tuple[Any, ...]) -> Any:
    """f(2, 3) and f((2, 3)) mean the same."""
    return items[0] if len(items) == 1 and isinstance(items[0], tuple | list | None) else items


class Array:
    """An array, which only x[i] = v changes. Its methods are the functions of cotan.numpy."""

    __slots__ = ()
    __array_priority__ = 100  # so that NumPy's operators defer to these

    if TYPE_CHECKING:
        # A subclass gives these. With `dynamic_axes`, an extent may be a traced integer.
        @property
        def shape(self) -> tuple[int, ...]: ...
        @property
        def _type(self) -> _core.Type: ...
        def _to_numpy(self, *, keeps_derivative: bool = False) -> NDArray[Any]: ...
        # Another object for the same value, and making this object stand for another value.
        def _alias(self) -> Array: ...
        def _rebind(self, other: Any, /) -> None: ...

    @property
    def dtype(self) -> _dtypes.DType:
        return _dtypes.of_number(self._type[0])

    @property
    def weak_type(self) -> bool:
        """Whether it takes the dtype of an array that it meets, as a Python scalar does."""
        return self._type[2]

    @property
    def ndim(self) -> int:
        return len(self._type[1])

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def T(self) -> Array:
        return cotan.numpy.transpose(self)

    @property
    def mT(self) -> Array:
        return cotan.numpy.matrix_transpose(self)

    @property
    def real(self) -> Array:
        return self._alias()

    @property
    def imag(self) -> Array:
        return cotan.numpy.zeros_like(self)

    @property
    def device(self) -> Device:
        return CPU

    def devices(self) -> set[Device]:
        return {self.device}

    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("subtract")
    __mul__, __rmul__ = _operators("multiply")
    __truediv__, __rtruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__ = _operators("floor_divide")
    __mod__, __rmod__ = _operators("remainder")
    __divmod__, __rdivmod__ = _operators("divmod")
    __pow__, __rpow__ = _operators("power")
    __matmul__, __rmatmul__ = _operators("matmul")
    __and__, __rand__ = _operators("bitwise_and")
    __or__, __ror__ = _operators("bitwise_or")
    __xor__, __rxor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__ = _operators("left_shift")
    __rshift__, __rrshift__ = _operators("right_shift")
    __lt__, __gt__ = _operator("less"), _operator("greater")
    __le__, __ge__ = _operator("less_equal"), _operator("greater_equal")
    __eq__ = _operator("equal")  # type: ignore[assignment]
    __ne__ = _operator("not_equal")  # type: ignore[assignment]
    __neg__ = _method("negative")
    __pos__ = _method("positive")
    __abs__ = _method("absolute")
    __invert__ = _method("invert")

    all = _method("all")
    any = _method("any")
    argmax = _method("argmax")
    argmin = _method("argmin")
    argsort = _method("argsort")
    astype = _method("astype")
    clip = _method("clip")
    conj = conjugate = copy = _method("copy")
    cumprod = _method("cumprod")
    cumsum = _method("cumsum")
    diagonal = _method("diagonal")
    dot = _method("dot")
    flatten = ravel = _method("ravel")
    max = _method("max")
    mean = _method("mean")
    min = _method("min")
    prod = _method("prod")
    repeat = _method("repeat")
    round = _method("round")
    searchsorted = _method("searchsorted")
    sort = _method("sort")
    squeeze = _method("squeeze")
    std = _method("std")
    sum = _method("sum")
    swapaxes = _method("swapaxes")
    take = _method("take")
    trace = _method("trace")
    var = _method("var")

    def nonzero(self, **options: Any) -> tuple[Array, ...]:
        return cotan.numpy.nonzero(self, **options)

    def reshape(self, *shape: Any, order: str = "C") -> Array:
        return cotan.numpy.reshape(self, _spread(shape), order)

    def view(self, dtype: DTypeLike) -> Array:
        """The same bits, as another dtype of that size."""
        return cotan.lax.bitcast_convert_type(self, dtype)

    def transpose(self, *axes: Any) -> Array:
        return cotan.numpy.transpose(self, _spread(axes) if axes else None)

    def __getitem__(self, index: object) -> Array:
        return cotan.numpy.indexing.read(self, index)

    def __setitem__(self, index: object, values: Any) -> None:
        cotan.numpy.indexing.write(self, index, values)

    @property
    def at(self) -> cotan.numpy.indexing.Selector:
        """x.at[i].set(v), add, multiply, min, max and get."""
        return cotan.numpy.indexing.Selector(self)

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("len() of an array of rank 0")
        return operator.index(self.shape[0])

    def __iter__(self) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    def __contains__(self, x: ArrayLike) -> bool:
        return bool((self == x).any())

    def __round__(self, digits: int | None = None) -> Array:
        return self.round().astype(int) if digits is None else self.round(digits)

    def __bool__(self) -> bool:
        return bool(self._to_numpy())

    def __int__(self) -> int:
        return int(self._to_numpy())

    def __index__(self) -> int:
        return operator.index(self._to_numpy())

    def __float__(self) -> float:
        return float(self._to_numpy(keeps_derivative=True))

    def item(self, *index: int) -> Any:
        return self._to_numpy(keeps_derivative=True).item(*index)

    def tolist(self) -> Any:
        return self._to_numpy(keeps_derivative=True).tolist()

    def tobytes(self) -> bytes:
        return self._to_numpy(keeps_derivative=True).tobytes()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return numpy.asarray(self._to_numpy(keeps_derivative=True), dtype, copy=copy)

    def block_until_ready(self) -> Self:
        """A call returns when its results are ready, so there is nothing to wait for."""
        return self


ArrayLike: TypeAlias = Array | NDArray[Any] | numpy.generic | bool | int | float
_OPERAND_TYPES = (Array, float, int, numpy.ndarray, numpy.generic)


class ConcreteArray(_core.Buffer, Array):
    """An array in memory."""

    __slots__ = ("__weakref__",)
    __hash__ = None  # type: ignore[assignment]

    def _to_numpy(self, *, keeps_derivative: bool = False) -> NDArray[Any]:
        if self._type[0] == _dtypes.BFLOAT16:  # which neither buffers nor NumPy's DLPack know
            return self._alias(_dtypes.number_of("uint16"))._to_numpy().view(self.dtype)
        return numpy.asarray(memoryview(self))

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CPU, 0

    def __repr__(self) -> str:
        suffix = f"dtype={self.dtype}{', weak_type=True' if self.weak_type else ''})"
        if self.is_deleted():
            return f"Array(deleted, shape={self.shape}, {suffix}"
        if not self.size:
            return f"Array([], shape={self.shape}, {suffix}"
        elements = numpy.array2string(self._to_numpy(), separator=", ", prefix="Array(")
        return f"Array({elements}, {suffix}"

    def __str__(self) -> str:
        return str(self._to_numpy())

    def __format__(self, spec: str) -> str:
        return format(self._to_numpy(), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._to_numpy(), self.weak_type)


def _restore(elements: NDArray[Any], weak: bool) -> ConcreteArray:
    return _core.copy_array(elements, weak)


def from_dlpack(x: Any) -> ConcreteArray:
    """An array that shares the memory of any object with `__dlpack__`."""
    try:
        capsule = x.__dlpack__(max_version=_DLPACK_VERSION)
    except TypeError:  # the protocol's way to say that it predates versions
        capsule = x.__dlpack__()
    return _core.from_capsule(capsule)


def _convert(x: object) -> object:
    """Something that the extension can read, for an object that it cannot."""
    if isinstance(x, Array):
        return cast("cotan._trace.Tracer", x).escaped()
    if isinstance(x, numpy.ndarray | numpy.generic):
        if _dtypes.number_of(x.dtype) == _dtypes.BFLOAT16:
            return _core.as_array(numpy.asarray(x).view("uint16"))._alias(_dtypes.BFLOAT16)
        return from_dlpack(numpy.array(x, _dtypes.canonical(x.dtype), order="C"))
    if isinstance(x, float):
        return float(x)
    if hasattr(x, "__dlpack__"):
        return from_dlpack(x)
    raise TypeError(
        errors.placed(
            f"expected an array or a number, got {type(x).__name__}. Make an array of a list with "
            "cotan.numpy.array; give jit any other argument through static_argnums"
        )
    )


_core.configure(ConcreteArray, _convert, errors.from_status)
