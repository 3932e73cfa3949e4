"""What JAX scripts use around their arithmetic."""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import jax
import jax.flatten_util
import jax.numpy as jnp
import numpy
import pytest
from checks import assert_close, normal

import cotan as ct
import cotan.numpy as np


def output_of(script: str, **variables: str) -> str:
    variables["PYTHONPATH"] = str(Path(ct.__file__).parents[1])
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, env=os.environ | variables, text=True).strip()


@pytest.mark.parametrize(
    "expression",
    [
        "x.real, x.imag, x.conj()",
        "x.view('int32')",
        "t.jit(lambda x: x.trace())(x)",
        "divmod(x, 0.5), divmod(3, x)",
        "x.reshape(3, 2, order='F'), np.reshape(x, -1, 'F')",
        "x.ravel('F'), x.flatten(order='F'), np.ravel(x, 'C')",
        "round(x[0, 0], 2)",
        "np.float16(x), np.int32(7), np.bool_(x), np.float32([1, 2])",
        "t.jit(t.grad(lambda x: np.sum(np.float32(x > 0) * x)))(x)",
    ],
)
def test_expressions_agree_with_jax(expression: str) -> None:
    ours, theirs = (
        eval(expression, {"t": t, "np": t.numpy, "x": t.numpy.asarray(normal(2, 3))})
        for t in (ct, jax)
    )
    assert_close(ours, theirs)


def test_arrays_answer_python() -> None:
    x = np.arange(6.0).reshape(2, 3)
    assert 4 in x and 7 not in x
    assert range(round(x[0, 1] + 0.6)) == range(2)
    assert x.T.tobytes() == numpy.asarray(x).T.tobytes()


@pytest.mark.parametrize("name", ["bool_", "int8", "uint64", "float32", "bfloat16"])
def test_a_scalar_type_stands_for_its_dtype(name: str) -> None:
    ours, dtype = getattr(np, name), numpy.dtype(getattr(jnp, name))
    assert numpy.zeros(1, ours).dtype == ours(1).dtype == dtype
    assert ours == dtype and dtype == ours and ours == dtype.type and ours != np.int16
    assert isinstance(dtype.type(1), ours) and not isinstance("1", ours)
    assert pickle.loads(pickle.dumps(ours)) is ours
    for kind in np.floating, np.integer:
        assert np.issubdtype(ours, kind) == jnp.issubdtype(dtype, kind)


def test_bfloat16_is_loaded_when_it_is_first_named() -> None:
    script = """
import sys, cotan.numpy as np
np.finfo(np.float32), np.ones(2, np.float32) + 1
print("ml_dtypes" in sys.modules, np.ones(2, "bfloat16").dtype, np.finfo(np.bfloat16).nmant)
"""
    assert output_of(script) == "False bfloat16 7"


def test_settings_come_from_the_environment_and_from_blocks() -> None:
    script = "import cotan as ct; print(ct.config.jax_enable_x64, ct.numpy.ones(1).dtype)"
    assert output_of(script, JAX_ENABLE_X64="True") == "True float64"
    with pytest.raises(ZeroDivisionError), ct.enable_x64():
        assert np.ones(1).dtype == np.float64
        raise ZeroDivisionError
    assert np.ones(1).dtype == np.float32


def test_python_sees_values_while_jit_is_disabled() -> None:
    f = ct.jit(lambda x, power: x**power if x > 0 else -x, static_argnums=1)
    with ct.disable_jit():
        assert (f(3.0, 2), f(-3.0, 2), ct.grad(f)(3.0, 2)) == (9, 3, 6)
    with pytest.raises(ct.errors.TracerBoolConversionError):
        f(3.0, 2)


def test_a_shape_from_data_points_to_static_argnums() -> None:
    with pytest.raises(ct.errors.ConcretizationTypeError, match="static_argnums"):
        ct.jit(np.zeros)(3)


def test_clear_caches_traces_again() -> None:
    traced: list[Any] = []
    f = ct.jit(lambda x: traced.append(isinstance(x, ct.core.Tracer)))
    f(1), f(2), ct.clear_caches(), f(3)  # type: ignore[func-returns-value]
    assert traced == [True, True]


def test_the_one_device_is_the_cpu() -> None:
    (cpu,) = ct.devices()
    assert (ct.default_backend(), ct.device_count(), cpu.platform) == ("cpu", 1, "cpu")
    assert ct.device_put(numpy.ones(2), cpu).devices() == {cpu}
    ct.config.update("jax_platform_name", "cpu")
    with pytest.raises(RuntimeError, match="no backend 'tpu'"):
        ct.config.update("jax_platforms", "tpu")


def test_a_program_prints_and_tells_its_memory() -> None:
    assert "ct.sin" in str(ct.make_jaxpr(np.sin)(1.0))
    x = ct.ShapeDtypeStruct((300, 300), np.float32)
    memory = ct.jit(lambda x: np.trace(np.sort(x @ x, 0) @ x)).lower(x).compile().memory_analysis()
    assert (memory.argument_size_in_bytes, memory.output_size_in_bytes) == (4 * x.size, 4)
    assert memory.temp_size_in_bytes > 4 * 300


@pytest.mark.parametrize("other", ["float32", "int8"])
def test_a_tree_ravels_and_comes_back(other: str) -> None:
    tree = {"w": normal(2, 3), "b": [numpy.arange(2, dtype=other), None, numpy.float32(5)]}
    flat, unravel = ct.flatten_util.ravel_pytree(tree)
    assert_close(flat, jax.flatten_util.ravel_pytree(tree)[0])
    assert_close(ct.jit(unravel)(flat), tree)
    with pytest.raises(ValueError, match="has 9 elements"):
        unravel(flat[1:])


def test_a_pullback_goes_into_jit_and_comes_out() -> None:
    x, scale = normal(3), normal(3, seed=1)

    def forward(x: Any, scale: Any) -> Any:
        return ct.vjp(lambda x: (np.sin(x) * scale, 2 * x), x, has_aux=True)[1]

    for pullback in forward(x, scale), ct.jit(forward)(x, scale):
        assert_close(pullback(x), (x * numpy.cos(x) * scale,))
        assert_close(ct.jit(lambda f, y: f(y))(pullback, x), pullback(x))
