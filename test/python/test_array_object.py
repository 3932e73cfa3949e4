"""The array itself: its operators, its text, and its memory as other libraries see it."""

import copy
import gc
import operator
import pickle
import weakref
from typing import Any

import numpy
import pytest
from checks import assert_as_numpy, assert_close, normal

import cotan as ct
import cotan.numpy as np
from cotan import _primitive

BASE = normal(6, 8)
LAYOUTS = {
    "dense": BASE,
    "transposed": BASE.T,
    "stepped": BASE[1::2, ::3],
    "reversed": BASE[::-1, ::-2],
    "repeated": numpy.broadcast_to(BASE[0], (3, 8)),
    "scalar": BASE[2, 3, ...],
}


class Exporter:
    """Offers DLPack and nothing else, as a PyTorch tensor does."""

    def __init__(self, array: Any) -> None:
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class OldExporter:
    def __init__(self, array: Any) -> None:
        self.array, self.__dlpack_device__ = array, array.__dlpack_device__

    def __dlpack__(self, stream: None = None) -> Any:
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize("name", LAYOUTS)
def test_any_strides_go_in_and_out_without_a_copy(name: str) -> None:
    given = LAYOUTS[name]
    for x in (np.asarray(given), np.asarray(Exporter(given))):
        assert_close(x + 1, given + 1)
        for back in (numpy.asarray(x), numpy.from_dlpack(x), numpy.from_dlpack(OldExporter(x))):
            assert (back.ctypes.data, back.strides) == (given.ctypes.data, given.strides)


def test_dlpack_without_a_version_goes_in() -> None:
    assert numpy.shares_memory(numpy.asarray(np.from_dlpack(OldExporter(BASE))), BASE)


def test_what_a_kernel_cannot_read_in_place_is_copied() -> None:
    records = numpy.zeros(5, [("tag", "u1"), ("x", "f4")])
    records["x"] = normal(5)
    unaligned = numpy.frombuffer(b"." + normal(5).tobytes(), "f4", offset=1)
    for given in (records["x"], normal(5).astype(">f4"), unaligned):
        assert_close(np.negative(given), -normal(5))


def test_any_byte_but_zero_is_true() -> None:
    mask = numpy.array([[0, 1, 0], [255, 0, 2]], "u1").view(bool)
    for given in (mask, mask.T, numpy.broadcast_to(mask[1, ::-1], (2, 3))):
        for x in (given, np.from_dlpack(given.copy())):
            assert np.sum(x) == numpy.count_nonzero(given)
            assert_close(np.where(x, 1.0, 2.0), numpy.where(given, 1.0, 2.0))


def test_exports_are_read_only_unless_they_are_copies() -> None:
    x: Any = np.array(BASE)
    assert not numpy.asarray(x).flags.writeable
    assert not numpy.from_dlpack(x).flags.writeable
    for mine in (numpy.array(x), numpy.from_dlpack(x, copy=True)):
        mine[:] = 0
    assert_close(x, BASE)
    assert bytes(memoryview(x)) == BASE.tobytes()


def test_array_and_device_put_copy_what_was_lent() -> None:
    source = normal(3)
    copies, shared = (np.array(source), ct.device_put(source)), np.asarray(source)
    source[:] = 0
    assert_close((copies, shared), (normal(3), normal(3), source))


def test_memory_lasts_as_long_as_its_last_user() -> None:
    source = normal(5)
    alive = weakref.ref(source)
    x: Any = np.asarray(Exporter(source))
    views = [numpy.asarray(x), numpy.from_dlpack(x), x.__dlpack__(max_version=(1, 0))]
    x.delete()
    del source
    assert_close(views[:2], [normal(5)] * 2)
    assert alive() is not None
    del views
    gc.collect()
    assert alive() is None


def test_operators_are_numpys() -> None:
    names = ["add", "sub", "mul", "truediv", "lt", "le", "gt", "ge", "eq", "ne"]

    def every(_: Any, x: Any, y: Any, i: Any) -> Any:
        pairs = [(x, y), (x, 2), (2.5, x), (normal(3), x)]
        floats = [getattr(operator, name)(a, b) for name in names for a, b in pairs]
        bits = i // 2, i % -3, i & 6, i | 1, i ^ 5, ~i, i << 2, i >> 1, i**3, (x > 0) & ~(y > 0)
        return floats, bits, -x, +x, abs(x), x**2, x**-1, x @ y, normal(2, 3) @ x

    assert_as_numpy(every, normal(3), normal(3, seed=1), numpy.arange(-4, 5), eager=False)
    x = np.asarray(normal(3))
    assert isinstance(normal(3) * x, ct.Array)
    assert isinstance(numpy.float32(2) * x, ct.Array)
    assert (x == None) is False  # noqa: E711
    with pytest.raises(TypeError, match="unsupported operand"):
        x + "text"  # type: ignore[operator]


def test_python_conversions() -> None:
    x = np.asarray(numpy.arange(6).reshape(2, 3))
    assert (x.shape, x.ndim, x.size, x.nbytes, len(x), x.T.shape) == ((2, 3), 2, 6, 48, 2, (3, 2))
    assert [row.tolist() for row in x] == x.tolist() == [[0, 1, 2], [3, 4, 5]]
    assert (int(x[1, 1]), float(x[0, 2]), bool(x[0, 0]), "abc"[x[0, 1]]) == (4, 2.0, False, "b")
    assert (numpy.sum(x), numpy.mean(x), numpy.reshape(x, 6).shape) == (15, 2.5, (6,))
    with pytest.raises(ValueError, match="ambiguous"):
        bool(x)
    with pytest.raises(TypeError, match="unhashable"):
        hash(x)


def test_text() -> None:
    x = np.asarray(numpy.array([[1.5, 2], [3, 4]], "float32"))
    assert repr(x) == "Array([[1.5, 2. ],\n       [3. , 4. ]], dtype=float32)"
    assert repr(np.asarray(2)) == "Array(2, dtype=int64, weak_type=True)"
    assert repr(np.zeros((0, 3))) == "Array([], shape=(0, 3), dtype=float32)"
    assert (str(x[0]), f"{x[0, 0]:.2f}") == ("[1.5 2. ]", "1.50")


@pytest.mark.parametrize("protocol", [2, pickle.HIGHEST_PROTOCOL])
def test_pickling_and_copying(protocol: int) -> None:
    arrays = [np.asarray(BASE.T), np.asarray(1.5), np.zeros((0, 2)), np.asarray(BASE, "bfloat16")]
    for copies in (pickle.loads(pickle.dumps(arrays, protocol)), copy.deepcopy(arrays)):
        assert_close(copies, arrays)
        assert [x.weak_type for x in copies] == [False, True, False, False]


def test_eager_ops_compile_once_for_every_shape(monkeypatch: pytest.MonkeyPatch) -> None:
    def program(np: Any, n: int) -> Any:
        x = np.asarray(normal(n, n + 1)) * n + np.ones((n, 1), "float32")
        y = np.sum(x[1 : n - 1] @ x.T, axis=1, keepdims=True)
        return y, x.reshape(n + 1, n)[n - 2], np.arange(n)

    program(np, 5)
    monkeypatch.delattr(_primitive, "compile_function")
    for n in (6, 9, 40):
        assert_close(program(np, n), program(numpy, n))


def test_the_op_table_is_bound() -> None:
    assert_close(ct.ops.roll(BASE, shift=1, axis=-1), numpy.roll(BASE, 1, -1))
    assert "wrapping" in str(ct.ops.roll.__doc__)
    with pytest.raises(TypeError, match="no attribute 'by'"):
        ct.ops.roll(BASE, by=1)
    with pytest.raises(TypeError, match="needs the attribute 'shift'"):
        ct.ops.roll(BASE, axis=0)
