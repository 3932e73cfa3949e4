"""jit: when it traces, what it takes, and what it leaves alone."""

import dataclasses
import gc
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy
import pytest
from checks import assert_close, normal

import cotan as ct
import cotan.numpy as np


def counted(function: Callable[..., Any], **options: Any) -> tuple[Any, list[Any]]:
    """The jitted function, and a list with an item for each time that it was traced."""
    traces: list[Any] = []

    def spy(x: Any, n: Any = 2) -> Any:
        traces.append(n)
        return function(x, n)

    return ct.jit(spy, **options), traces


def test_traces_once_for_each_shape_and_dtype() -> None:
    f, traces = counted(lambda x, n: x * n)
    for x in [normal(3), normal(3, seed=1), normal(4), normal(3, dtype="float64"), normal(3)]:
        assert_close(f(x), x * 2)
    assert len(traces) == 3


def test_python_scalars_are_weak_and_are_not_static() -> None:
    f, traces = counted(lambda x, n: (x * n, n + 1))
    for n in (0.5, 2.5):
        scaled, successor = f(normal(3), n)
        assert_close(scaled, normal(3) * n)
        assert (successor.weak_type, successor.item()) == (True, n + 1)
    assert (successor * normal(3)).dtype == "float32"
    assert [f(normal(3), n)[1].item() for n in (1, -(2**40))] == [2, 1 - 2**40]
    assert len(traces) == 2


@pytest.mark.parametrize(
    "option", [{"static_argnums": 1}, {"static_argnums": (-1,)}, {"static_argnames": "n"}]
)
def test_a_static_argument_goes_by_position_or_name(option: dict[str, Any]) -> None:
    f, traces = counted(lambda x, n: x + 1 if n == "up" else x, **option)
    assert (f(1, "up"), f(1, n="up"), f(1, "level"), f(5, "up")) == (2, 2, 1, 6)
    assert traces == ["up", "up", "level"]


def test_equal_static_values_of_other_types_differ() -> None:
    f = ct.jit(lambda n: np.asarray(n), static_argnums=0)
    assert [f(n).dtype for n in (1, 1.0, True)] == ["int64", "float64", "bool"]


def test_bad_options_and_arguments_are_refused() -> None:
    with pytest.raises(ValueError, match="static argument 0 must be hashable"):
        ct.jit(lambda x: 0, static_argnums=0)([1])
    with pytest.raises(ValueError, match="has 'y', but <lambda>"):
        ct.jit(lambda x: x, static_argnames="y")
    with pytest.raises(ValueError, match="has 1, but <lambda>"):
        ct.jit(lambda x: x, donate_argnums=1)
    with pytest.raises(ValueError, match="is static"):
        ct.jit(lambda x: x, static_argnums=0, donate_argnames="x")
    with pytest.raises(ValueError, match="axis 1 for argument 0"):
        ct.jit(lambda x: x, dynamic_axes={0: 1})(normal(3))
    with pytest.raises(TypeError, match=r"got str.*static_argnums"):
        ct.jit(lambda x: x)("text")
    with pytest.raises(TypeError, match="got str"):
        ct.jit(lambda: "text")()
    with pytest.raises(TypeError, match="no dtype complex64"):
        ct.jit(lambda x: x)(numpy.zeros(2, "complex64"))
    with pytest.raises(OverflowError):
        ct.jit(lambda x: x)(2**64)


class Layer(NamedTuple):
    w: Any
    b: Any


@ct.tree_util.register_dataclass
@dataclasses.dataclass
class Model:
    layers: list[Layer]
    name: str = dataclasses.field(metadata={"static": True})

    @ct.jit
    def total(self) -> Any:
        return sum(np.sum(layer.w) + layer.b for layer in self.layers)


def test_trees_go_in_and_come_out() -> None:
    tree = {"model": Model([Layer(normal(2, 2), 1.0)], "small"), "none": None, "pair": (1, [2.0])}
    doubled = ct.jit(lambda t: ct.tree.map(lambda x: 2 * x, t))(t=tree)
    assert ct.tree.structure(doubled) == ct.tree.structure(tree)
    assert_close(doubled, ct.tree.map(lambda x: 2 * x, tree))
    assert Model([Layer(numpy.ones(3), 1.0)], "method").total() == 4
    assert ct.jit(lambda: None)() is None


def test_many_arguments_and_high_ranks() -> None:
    arrays = [normal(2, *[1] * (i % 8), seed=i) for i in range(80)]
    assert_close(ct.jit(lambda xs: [-x for x in xs])(arrays), [-x for x in arrays])


def test_dynamic_axes_compile_once() -> None:
    def summary(np: Any, batch: dict[str, Any], w: Any) -> Any:
        x, count = batch["x"], batch["x"].shape[0]
        assert x.shape == (x + 1).shape
        rows = (x @ w + batch["y"][:, None]) / count + np.ones((count, 1), "float32")
        return rows, x.reshape(count * 3)[1:], np.arange(count), x[-1], np.mean(x, axis=0)

    f, traces = counted(lambda batch, w: summary(np, batch, w), dynamic_axes={"x": 0})
    for count in (5, 1, 33):
        batch, w = {"x": normal(count, 3), "y": normal(count)}, normal(3, 2)
        assert_close(f(batch, w), summary(numpy, batch, w))
    assert len(traces) == 1
    with pytest.raises(ValueError, match=r"test_jit.py:\d+: .*4.*5"):
        f({"x": normal(4, 3), "y": normal(5)}, w)


def test_dynamic_extents_reach_gradients_and_loops() -> None:
    def outer(w: Any, x: Any) -> Any:
        count = x.shape[0]

        def loss(w: Any) -> Any:
            total, _ = ct.lax.scan(lambda c, row: (c + row @ w, None), np.zeros(count), x)
            return np.sum(total) / count

        return ct.grad(loss)(w)

    f = ct.jit(outer, dynamic_axes={1: 0})
    for count in (2, 7):
        assert_close(f(normal(3), normal(count, 3)), normal(count, 3).sum(0))


def test_a_result_is_never_overwritten() -> None:
    f, x = ct.jit(lambda x: (x, x + 1)), normal(100_000)
    kept = [f(x + i) for i in range(3)]
    views = [numpy.asarray(f(x + i)[1]) for i in range(3)]
    for i in range(3):
        assert_close((*kept[i], views[i]), (x + i, x + i + 1, x + i + 1))
    same, _ = f(x)
    x[:] = 0
    assert_close(same, normal(100_000))


@pytest.mark.parametrize("options", [{}, {"dynamic_axes": {0: 0, 1: 0}}, {"donate_argnums": 1}])
def test_a_repeated_result_shares_memory_until_it_is_written(options: dict[str, Any]) -> None:
    def step(x: Any, cotangent: Any) -> Any:
        total, pull_back = ct.vjp(np.add, x, x)
        return total, *pull_back(cotangent), total

    x, cotangent = np.array(normal(100)), np.array(normal(100, seed=1))
    given = numpy.asarray(cotangent)
    total, first, second, again = ct.jit(step, **options)(x, cotangent)
    assert numpy.shares_memory(total, again)
    assert numpy.shares_memory(first, given) and numpy.shares_memory(second, given)
    first[0] = again[0] = 7
    assert_close((total, second, given), (2 * normal(100), *[normal(100, seed=1)] * 2))
    assert (first[0], again[0]) == (7, 7)


def test_a_repeated_result_keeps_its_dtype_and_shape() -> None:
    f = ct.jit(lambda x, y, z: (x, x.astype(np.uint32), y, z, z))
    signed, unsigned, scalar, *empty = f(np.array([-1], np.int32), 2.5, np.zeros((0, 3)))
    assert (signed.tolist(), unsigned.tolist(), float(scalar)) == ([-1], [2**32 - 1], 2.5)
    assert scalar.weak_type and [x.shape for x in empty] == [(0, 3)] * 2


def test_a_donated_array_is_gone() -> None:
    step = ct.jit(lambda state, x: state["w"] + x, donate_argnums=0)
    w, x, lent = np.array(normal(3)), np.array(normal(3, seed=1)), normal(3)
    view = numpy.asarray(w)
    assert_close(step({"w": w}, x), normal(3) + normal(3, seed=1))
    assert (w.is_deleted(), x.is_deleted(), w.shape) == (True, False, (3,))
    uses: list[Callable[[], object]] = [
        lambda: step({"w": w}, x),
        lambda: w + 1,
        lambda: numpy.asarray(w),
        lambda: w.__dlpack__(),
    ]
    for use in uses:
        with pytest.raises(RuntimeError, match="donated"):
            use()
    step({"w": lent}, x)
    assert_close((view, lent), (normal(3), normal(3)))


def test_a_failed_call_keeps_what_was_donated() -> None:
    x = np.array(normal(3))
    with pytest.raises(IndexError):
        ct.jit(lambda x, i: x[i], donate_argnums=0)(x, 3)
    assert_close(x, normal(3))


def test_large_arrays_of_a_closure_are_arguments() -> None:
    table, small = normal(1000), normal(4)
    f = ct.jit(lambda x: (x * table + table, small * 2))
    text = f.lower(1.0).as_text()
    assert (text.count(": tensor<1000xf32>)"), text.count("dense<")) == (1, 1)
    assert len(text) < 2000
    assert_close(f(2.0), (3 * table, 2 * small))


def test_nested_jit_is_inlined() -> None:
    inner = ct.jit(lambda x, n: x * n, static_argnums=1)
    f = ct.jit(lambda x: ct.jit(lambda y: inner(y, 3) + x)(x + 1))
    assert_close(f(normal(3)), (normal(3) + 1) * 3 + normal(3))


def test_a_named_scope_is_a_block_or_a_decorator() -> None:
    @ct.named_scope("outer")
    def f(x: Any) -> Any:
        with ct.named_scope("inner"):
            return x * x

    assert ct.jit(ct.grad(f))(3.0) == 6


def test_settings_are_part_of_the_key() -> None:
    f = ct.jit(lambda: np.zeros(2))
    assert f().dtype == "float32"
    ct.config.update("jax_enable_x64", True)
    try:
        assert f().dtype == "float64"
    finally:
        ct.config.update("jax_enable_x64", False)
    assert f().dtype == "float32"


def test_a_function_is_freed_with_its_closure() -> None:
    def make() -> weakref.ref[Any]:
        table = normal(1000)
        ct.jit(lambda x: x * table)(1.0)
        return weakref.ref(table)

    table = make()
    gc.collect()
    assert table() is None
