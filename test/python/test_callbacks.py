"""Python functions called from a kernel, printing, and the hunt for NaNs."""

import gc
import sys
import weakref

import numpy
import pytest
import scipy.special

import cotan as ct
import cotan.numpy as np
from cotan import lax

X = numpy.array([0.5, 1.5, 2.5])


def bessel(order, x):
    return ct.pure_callback(scipy.special.jv, x, order, x)


@pytest.mark.parametrize("wrap", [lambda f: f, ct.jit, ct.vmap, lambda f: ct.jit(ct.vmap(f))])
def test_a_callback_gives_its_result(wrap):
    result = wrap(lambda x: 2 * bessel(1, x + 1))(X)
    numpy.testing.assert_allclose(result, 2 * scipy.special.jv(1, X + 1))


def test_one_call_gives_a_tree_of_results():
    calls = []

    def decompose(pair, *, side):
        calls.append(side)
        values, vectors = numpy.linalg.eigh(pair["a"] + pair["b"], side)
        return values, {"vectors": vectors, "rank": numpy.int32(2)}

    a = numpy.array([[2.0, 1.0], [1.0, 2.0]])
    types = a[0], {"vectors": a, "rank": ct.ShapeDtypeStruct((), "int32")}
    values, rest = ct.jit(lambda x: ct.pure_callback(decompose, types, {"a": x, "b": x}, side="U"))(
        a
    )
    assert (calls, values.tolist(), int(rest["rank"])) == (["U"], [2, 6], 2)
    numpy.testing.assert_allclose(abs(rest["vectors"]), 0.5**0.5)


def test_a_result_may_have_dynamic_extents():
    f = ct.jit(lambda x: ct.pure_callback(numpy.cumsum, x, x), dynamic_axes={0: 0})
    assert [f(numpy.ones(n)).tolist() for n in (3, 0, 2)] == [[1, 2, 3], [], [1, 2]]


def test_a_callback_takes_a_rule():
    j1 = ct.custom_jvp(lambda x: bessel(1, x))
    j1.defjvp(lambda xs, ts: (j1(*xs), ts[0] * (bessel(0, *xs) - bessel(2, *xs)) / 2))
    numpy.testing.assert_allclose(ct.grad(j1)(X[0]), scipy.special.jvp(1, X[0]))
    numpy.testing.assert_allclose(ct.jit(ct.vmap(ct.grad(j1)))(X), scipy.special.jvp(1, X))


def test_a_callback_without_a_rule_has_no_derivative():
    with pytest.raises(TypeError, match=r"'jv\.\d+' has no derivative; give it a custom rule"):
        ct.grad(lambda x: bessel(1, x))(numpy.float64(1))


@pytest.mark.parametrize("derivative", [ct.grad, ct.jacfwd])
def test_no_result_of_a_callback_gets_a_silent_zero(derivative):
    def f(x):
        return ct.pure_callback(lambda x: (1, 2 * x), (numpy.int32(0), x), x)[1]

    for g in f, lambda x: lax.fori_loop(0, 3, lambda _, y: f(y), x):
        with pytest.raises(TypeError, match="has no derivative"):
            derivative(g)(1.0)


@pytest.mark.parametrize(
    "result, message",
    [
        (numpy.ones(2), r"must return int64\[3\], and returned float64\[2\]"),
        (X, r"must return int64\[3\], and returned float64\[3\]"),
        ((X, X), r"must return PyTreeDef\(\*\), and returned PyTreeDef\(\(\*, \*\)\)"),
    ],
)
def test_a_wrong_result_is_refused(result, message):
    with pytest.raises(TypeError, match=message):
        ct.pure_callback(lambda: result, numpy.arange(3))


def test_an_exception_reaches_the_caller_and_stops_later_calls():
    seen = []

    def refuse_two(i):
        seen.append(int(i))
        if i == 2:
            raise KeyError("two")
        return i

    f = ct.jit(lambda xs: lax.map(lambda i: ct.pure_callback(refuse_two, i, i), xs))
    with pytest.raises(KeyError, match="two"):
        f(numpy.array([1, 2, 3]))
    assert f(numpy.array([4, 5, 6])).tolist() == [4, 5, 6]
    assert seen == [1, 2, 4, 5, 6]


def test_a_callback_may_use_cotan_and_keep_its_arguments():
    kept = []

    def double(x):
        kept.append(x)
        return np.multiply(x, 2)

    f = ct.jit(lambda xs: lax.map(lambda x: ct.pure_callback(double, x, x + 1), xs))
    assert f(X).tolist() == [3, 5, 7]
    assert [float(x) for x in kept] == [1.5, 2.5, 3.5]


def test_a_callback_lives_as_long_as_its_kernel():
    references = []

    def f(x):
        def negate(y):
            return -y

        references.append(weakref.ref(negate))
        return ct.pure_callback(negate, x, x)

    jitted = ct.jit(f)
    jitted(X)
    gc.collect()
    assert jitted(X).tolist() == (-X).tolist()
    del jitted
    gc.collect()
    assert [reference() for reference in references] == [None]


def lines_of(capsys, f, *args):
    f(*args)
    return capsys.readouterr().out.splitlines()


def chatty(x):
    ct.debug.print("x = {}", x)
    y = x * x
    ct.debug.print("{what} = {y:.1f}", what="y", y=y)
    ct.debug.print("done")
    ct.debug.print("done")
    return y


@pytest.mark.parametrize(
    "wrap",
    [
        lambda f: f,
        ct.jit,
        ct.grad,
        lambda f: ct.jit(ct.grad(f)),
        lambda f: ct.jit(ct.value_and_grad(f)),
        lambda f: ct.jit(ct.grad(ct.grad(f))),
        lambda f: ct.jit(lambda x: ct.jvp(f, (x,), (x,))[1]),
        lambda f: ct.jit(lambda x: (f(x), None)[1]),
    ],
)
def test_prints_run_once_and_in_order(capsys, wrap):
    f = wrap(chatty)
    for x in (3.0, 2.0):
        assert lines_of(capsys, f, x) == [f"x = {x}", f"y = {x * x}", "done", "done"]


def power(x):
    def step(_, y):
        ct.debug.print("{}", y)
        return y * x

    return lax.fori_loop(0, 3, step, x)


def test_a_loop_prints_each_step_in_the_forward_sweep_alone(capsys):
    assert lines_of(capsys, ct.jit(power), 2.0) == ["2.0", "4.0", "8.0"]
    assert lines_of(capsys, ct.jit(lambda x: (power(x), x)[1]), 2.0) == ["2.0", "4.0", "8.0"]
    assert ct.jit(ct.grad(power))(2.0) == 32
    assert capsys.readouterr().out.splitlines() == ["2.0", "4.0", "8.0"]


def test_a_while_loop_prints_each_step_once_under_grad(capsys):
    def step(y):
        ct.debug.print("{}", y)
        return y * y

    assert ct.jit(ct.grad(lambda x: lax.while_loop(lambda y: y < 100, step, x)))(2.0) == 1024
    assert capsys.readouterr().out.splitlines() == ["2.0", "4.0", "16.0"]


def test_bodies_that_only_print_still_run(capsys):
    def warn(x):
        lax.cond(x > 1, lambda: ct.debug.print("{} is large", x), lambda: None)

    large = ["1.5 is large", "2.5 is large"]
    assert lines_of(capsys, ct.jit(lambda xs: lax.map(warn, xs)), X) == large
    assert lines_of(capsys, ct.jit(ct.vmap(warn)), X) == large
    assert lines_of(
        capsys, lambda: lax.fori_loop(0, 2, lambda i, _: ct.debug.print("{}", i), None)
    ) == ["0", "1"]


def test_a_backward_rule_prints_cotangents(capsys):
    spy = ct.custom_vjp(lambda x: x)
    spy.defvjp(lambda x: (x, None), lambda _, g: (ct.debug.print("g = {}", g) or g,))
    assert lines_of(capsys, ct.jit(ct.grad(lambda x: 3 * spy(x))), 1.0) == ["g = 3.0"]


def test_text_prints_through_python(capsys):
    f = ct.compile("""func.func @f(%x: tensor<3xf64>) {
      ct.print %x {message = "x"} : (tensor<3xf64>) -> tensor<i1>
      return
    }""")
    assert lines_of(capsys, f, X) == ["x: [0.5 1.5 2.5]"]


@pytest.fixture
def debug_nans():
    ct.config.update("jax_debug_nans", True)
    yield
    ct.config.update("jax_debug_nans", False)


def test_a_nan_is_traced_to_its_op_and_line(debug_nans):
    def f(x):
        y = np.log(x - 1)
        return np.sum(np.tanh(y))

    place = f"test_callbacks.py:{sys._getframe().f_lineno - 3}"
    for g in f, ct.jit(f), ct.jit(ct.grad(f)):
        with pytest.raises(FloatingPointError, match=f"{place}: ct.log made a NaN$"):
            g(X)
        assert numpy.isfinite(g(X + 1)).all()


def test_a_nan_in_the_adjoint_names_the_op_that_it_came_from(debug_nans):
    def f(x):
        root = np.sqrt(x)
        return root**2

    line = sys._getframe().f_lineno - 3
    with pytest.raises(FloatingPointError, match=f":{line}: .* in the derivative of ct.sqrt$"):
        ct.jit(ct.grad(f))(0.0)


def test_a_nan_is_found_in_a_loop_or_an_argument(debug_nans):
    f = ct.jit(lambda x: lax.fori_loop(0, 5, lambda _, y: np.sqrt(y) - 1, x))
    with pytest.raises(FloatingPointError, match=r"ct\.sqrt made a NaN"):
        f(9.0)
    with pytest.raises(FloatingPointError, match="argument 0 holds a NaN"):
        f(numpy.nan)


def test_a_nan_is_found_in_any_result_of_a_callback(debug_nans):
    f = ct.jit(lambda x: ct.pure_callback(lambda x: (x, x * numpy.nan), (x, x), x))
    with pytest.raises(FloatingPointError, match=r"ct\.host_call made a NaN"):
        f(X)


def test_a_nan_is_found_inside_a_function_with_a_rule(debug_nans):
    inner = ct.custom_jvp(lambda x: 2 * np.log(x - 1))
    inner.defjvps(lambda t, *_: t)
    outer = ct.custom_jvp(lambda x: lax.fori_loop(0, 1, lambda _, y: inner(y), x))
    outer.defjvps(lambda t, *_: t)
    for f in inner, ct.vmap(inner), ct.vmap(outer), lambda x: ct.jvp(outer, (x,), (x,)):
        with pytest.raises(FloatingPointError, match=r"ct\.log made a NaN"):
            ct.jit(f)(X)


def test_a_nan_that_reaches_no_result_is_no_error(debug_nans):
    assert ct.jit(lambda x: np.where(x < 0, 0, np.sqrt(x)))(-1.0) == 0
