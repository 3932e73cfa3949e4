"""vmap, Jacobians, and derivative rules of one's own."""

from typing import Any

import numpy
import pytest
from checks import assert_close, normal

import cotan as ct
import cotan.numpy as np
from cotan import lax
from cotan.test_util import check_grads


def many_ops(x: Any, y: Any, i: Any) -> Any:
    """One op of each class of batching rule."""
    window = ct.ops.window(x, sizes=(2,), axes=(1,))
    return (
        np.where(x > y, x * 2, y),
        np.sum(x.T.reshape(2, 6), axis=1) + np.max(y),
        np.concatenate([np.roll(x, 1, 0)[::-2, 1:], np.flip(y[None, 1:])]),
        ct.ops.pad(x, y[0], before=(1, 0), after=(0, 2)),
        x @ y,
        x[i] + y[i[0]],
        x.at[i].add(y).at[0, 1:3].set(y[:2]),
        lax.dynamic_slice(y, (i[0],), (2,)),
        np.cumsum(np.sort(x), axis=0),
        window,
        ct.grad(lambda x: np.sum(ct.ops.window(x, sizes=(2,), axes=(1,)) * window))(x),
        lax.scan(lambda c, row: (c * row + y, c), np.ones_like(y), x),
    )


@pytest.mark.parametrize("axes", [(0, 0, 0), (2, None, None), (None, -1, 0)])
def test_vmap_is_a_loop(axes: tuple[int | None, ...]) -> None:
    lanes = [normal(5, 3, 4), normal(5, 4), numpy.arange(10).reshape(5, 2) % 3]
    args = [
        x[0] if a is None else numpy.moveaxis(x, 0, a) for x, a in zip(lanes, axes, strict=True)
    ]
    one = ct.jit(many_ops)
    each = [
        one(*(x[0 if a is None else k] for x, a in zip(lanes, axes, strict=True))) for k in range(5)
    ]
    expected = ct.tree.map(lambda *ys: numpy.stack(ys), *each)
    assert_close(ct.jit(ct.vmap(many_ops, axes))(*args), expected)


def test_vmap_takes_trees_and_dynamic_sizes() -> None:
    def f(p: Any, *, scale: Any) -> Any:
        return {"sum": p["a"] * scale + p["b"], "shared": p["b"]}

    mapped = ct.vmap(f, ({"a": 1, "b": None},), {"sum": 1, "shared": None})
    compiled = ct.jit(lambda a, b: mapped({"a": a, "b": b}, scale=a[0]), dynamic_axes={0: 1})
    for n in 1, 4:
        a, b = normal(3, n), normal(3)
        assert_close(compiled(a, b), {"sum": a * a[0] + b[:, None], "shared": b})
    assert_close(ct.vmap(lambda: np.ones(2), axis_size=3)(), numpy.ones((3, 2), "float32"))


def test_vmap_refuses_what_does_not_fit() -> None:
    with pytest.raises(ValueError, match=r"differ in size: \[2, 3\]"):
        ct.vmap(np.add)(normal(2), normal(3))
    with pytest.raises(ValueError, match="cannot map axis 1"):
        ct.vmap(np.exp, 1)(normal(2))
    with pytest.raises(ValueError, match="in_axes does not fit"):
        ct.vmap(np.exp, (0, 0))(normal(2))
    with pytest.raises(ValueError, match="needs an argument to map"):
        ct.vmap(np.exp, None)(normal(2))
    with pytest.raises(Exception, match="out_axes is None for a result that varies"):
        ct.vmap(np.exp, 0, None)(normal(2))


def test_jacobians() -> None:
    w, x = normal(2, 3), normal(3)
    slope = 1 - numpy.tanh(w @ x) ** 2
    expected = (
        numpy.eye(2, dtype="float32")[:, :, None] * numpy.outer(slope, x),
        slope[:, None] * w,
    )
    for jacobian in ct.jacfwd, ct.jacrev:
        assert_close(ct.jit(jacobian(lambda w, x: np.tanh(w @ x), (0, 1)))(w, x), expected)
    assert_close(ct.hessian(lambda x: np.sum((w @ x) ** 2))(x), 2 * w.T @ w)
    found = ct.jacfwd(lambda x: (x * x if x > 0 else x, "aux"), has_aux=True)(3.0)
    assert found == (6, "aux")


@ct.custom_jvp
def steep_exp(x: Any) -> Any:
    return np.exp(x)


@steep_exp.defjvp
def _(primals: Any, tangents: Any) -> Any:
    y = steep_exp(*primals)
    return y, 2.0 * y * tangents[0]


def test_a_jvp_rule_serves_every_mode_and_order() -> None:
    def derivatives(x: Any) -> Any:
        def looped(x: Any) -> Any:
            return lax.scan(lambda c, y: (c + steep_exp(y), None), 0.0, x)[0]

        return (
            steep_exp(x),
            ct.jvp(steep_exp, (x,), (np.ones_like(x),))[1] / 2,
            ct.grad(lambda x: np.sum(ct.vmap(steep_exp)(x)))(x) / 2,
            ct.grad(looped)(x) / 2,
            ct.vmap(ct.grad(ct.grad(ct.grad(steep_exp))))(x) / 8,
        )

    x = normal(3)
    assert_close(ct.jit(derivatives)(x), [numpy.exp(x)] * 5)
    assert_close(ct.grad(steep_exp)(x[0]), 2 * numpy.exp(x[0]))


def test_a_vjp_rule_clips() -> None:
    clip = ct.custom_vjp(lambda _limit, x, _tag: x, nondiff_argnums=(0,))
    offsets = normal(100)  # too large to be a constant
    clip.defvjp(
        lambda limit, x, tag: (clip(limit, x, tag), x),
        lambda limit, x, g: (np.minimum(g, limit) + x * np.asarray(offsets)[:3], None),
    )

    def loss(x: Any, tag: Any) -> Any:
        return np.sum(ct.vmap(lambda row: clip(1.5, row, tag))(x) * np.arange(3))

    x = normal(2, 3)
    expected = numpy.array([0, 1, 1.5], "float32") + x * offsets[:3], numpy.float32(0)
    assert_close(ct.jit(ct.grad(loss, (0, 1)))(x, numpy.float32(1)), expected)
    with pytest.raises(Exception, match="is a reverse rule, and serves no forward derivative"):
        ct.jvp(lambda x: loss(x, 1.0), (x,), (x,))


def test_a_wrong_rule_is_refused() -> None:
    def with_rule(rule: Any) -> Any:
        f = ct.custom_jvp(lambda x: np.sum(x))
        f.defjvp(rule)
        return ct.grad(f)(normal(2))

    with pytest.raises(Exception, match=r"cannot transpose ct\.mul"):
        with_rule(lambda xs, ts: (np.sum(xs[0]), np.sum(ts[0] * ts[0])))
    with pytest.raises(Exception, match="result 1 must be tensor<f32>, and is tensor<2xf32>"):
        with_rule(lambda xs, ts: (np.sum(xs[0]), ts[0]))

    def closing(a: Any) -> Any:
        f = ct.custom_jvp(lambda x: a * x)
        f.defjvps(lambda t, _y, _x: a * t)
        return f(a)

    for gradient in ct.grad(closing), ct.jit(ct.grad(closing)):
        with pytest.raises(Exception, match="closes_over"):
            gradient(2.0)


def test_check_grads_finds_a_wrong_rule() -> None:
    x = normal(3, dtype="float64")
    check_grads(np.exp, (x,), order=1)
    with pytest.raises(AssertionError, match="in the derivative rev"):
        check_grads(steep_exp, (x,), order=1, modes=["rev"])


def test_rules_are_traced_only_as_deep_as_derivatives_go() -> None:
    traced = []

    def with_rule(inner: Any) -> Any:
        outer = ct.custom_vjp(lambda x: 2 * inner(x))
        outer.defvjp(lambda x: (traced.append(x) or outer(x), x), lambda x, g: [g * x**2])
        return outer

    f = with_rule(with_rule(with_rule(np.sin)))
    assert_close(ct.jit(f)(3.0), 8 * numpy.sin(3.0))
    assert not traced
    assert ct.jit(ct.grad(f))(3.0) == 9
    assert len(traced) == 1
    assert ct.grad(ct.grad(ct.grad(f)))(3.0) == 2


def test_a_pullback_keeps_the_rules_that_it_calls() -> None:
    same = ct.custom_vjp(np.positive)
    same.defvjp(lambda x: (x, None), lambda _, g: (3 * same(g),))
    pullback = ct.vjp(same, 1.0)[1]
    assert ct.grad(lambda g: pullback(g)[0])(1.0) == 9
    assert "ct.backward" in ct.jit(same).lower(1.0).as_text()


def test_rules_branch_on_values_outside_jit() -> None:
    f = ct.custom_vjp(lambda x: float(x) ** 2 if x > 0 else -x)
    f.defvjp(lambda x: (f(x), 2 * x), lambda y, g: (y * g if y > 0 else 7 * g,))
    assert ct.value_and_grad(f)(3.0) == (9, 6)
    assert ct.value_and_grad(f)(-3.0) == (3, 7)
    f.defvjp(lambda x: (f(x), None), lambda _, g: (g if g > 0 else -g,))
    with pytest.raises(ct.errors.ConcretizationTypeError, match="cotangents have values"):
        ct.grad(f)(3.0)


def test_lanes_share_the_arguments_of_a_rule() -> None:
    square = ct.custom_jvp(lambda x, i, j: x[i + j] ** 2)
    square.defjvps(lambda t, _, x, i, j: 3 * t[i + j], None, None)
    size = 20_000

    def total(x: Any) -> Any:
        rows = ct.vmap(ct.vmap(square, (None, None, 0)), (None, 0, None))
        return rows(x, np.arange(0, size, 2), np.arange(2)).sum()

    gradient = ct.jit(ct.grad(total), memory_limit=100 * size)(normal(size))
    assert_close(gradient, numpy.full(size, 3, "float32"))


def test_linear_transpose() -> None:
    w, x, y = normal(4, 3), normal(3), normal(4)

    def linear(x: Any, more: Any) -> Any:
        last, sums = lax.scan(lambda c, row: (c / 2 - x, row @ c), more["c"], w)
        return {"sums": lax.cond(y[0] > 0, np.cumsum, np.negative, sums), "last": last}

    arguments, cotangent = (x, {"c": x}), {"sums": y, "last": x}
    transposed = ct.linear_transpose(linear, ct.ShapeDtypeStruct((3,), "float32"), {"c": x})
    assert_close(transposed(cotangent), ct.vjp(linear, *arguments)[1](cotangent))
    for other in np.sin, lambda x: x * x, ct.nn.relu:
        with pytest.raises(ct.errors.ProgramError, match=r"test_transforms.py:\d+.*is not linear"):
            ct.linear_transpose(other, x)(x)


def test_allow_int_gives_zeros() -> None:
    x = normal(3)
    gradient = ct.grad(lambda d: d["x"][d["i"]] * 2, allow_int=True)({"x": x, "i": 1})
    assert_close(gradient, {"i": numpy.int64(0), "x": numpy.array([0, 2, 0], "float32")})


@pytest.mark.parametrize("rows", [0, 2, 6, 7])
def test_map_takes_batches(rows: int) -> None:
    x = normal(rows, 2)

    def mapped(x: Any) -> Any:
        return lax.map(lambda d: (d["x"] * 2, d["x"][0]), {"x": x}, batch_size=3)

    assert_close(ct.jit(mapped, dynamic_axes={0: 0})(x), (x * 2, x[:, 0]))
    assert_close(ct.jit(mapped)(x), (x * 2, x[:, 0]))


def test_a_policy_lets_a_checkpoint_save() -> None:
    def saved(policy: Any) -> str:
        step = ct.checkpoint(lambda w, h: np.tanh(w @ h), policy=policy)
        return "".join(ct.ad_checkpoint.saved_residuals(step, normal(3, 3), normal(3)))

    assert "ct." not in saved(ct.checkpoint_policies.nothing_saveable)
    assert "ct." in saved(ct.checkpoint_policies.dots_saveable)
    with pytest.raises(TypeError, match="policy must be"):
        saved(print)


def test_a_rule_may_apply_its_function_to_tangents() -> None:
    solve = ct.custom_jvp(lambda a, b: b / a)
    solve.defjvp(lambda p, t: (solve(*p), solve(p[0], t[1] - t[0] * solve(*p))))
    x = numpy.array([0.5, 2.0, 3.0])

    def second(solver: Any) -> Any:
        return ct.hessian(lambda x: ct.vmap(solver, (0, None))(x, x[0] * x[1]).sum())(x)

    assert_close(second(solve), second(solve.fun))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda x, t: t, r"must return a pair \(output, tangent\)"),
        (lambda x, t: (x + t, t), "output depends on its tangents"),
        (
            lambda x, t: (x, t * lax.fori_loop(0, 3, lambda i, odd: odd ^ (t > i), False)),
            "is not linear in the tangents",
        ),
    ],
)
def test_a_rule_that_cannot_be_reversed_is_refused(rule: Any, message: str) -> None:
    same = ct.custom_jvp(lambda x: x)
    same.defjvp(lambda p, t: rule(*p, *t))
    with pytest.raises(TypeError, match=message):
        ct.value_and_grad(same)(1.0)


def test_derivatives_by_an_empty_tree() -> None:
    x = normal(2)
    assert_close(ct.jvp(lambda _: x, ({},), ({},)), (x, 0 * x))
    assert ct.vjp(lambda _: x, {})[1](x) == ({},)
    assert ct.jacrev(lambda _: x)({}) == {}


def test_a_linearization_is_a_tree() -> None:
    x, k = normal(3), normal(100, 3)
    expected = k * numpy.cos(x) * x

    def linearized(x: Any) -> Any:
        return ct.linearize(lambda x: k * np.sin(x), x)[1]

    assert_close(ct.jit(linearized)(x)(x), expected)
    assert_close(ct.jit(lambda f, t: f(t))(linearized(x), x), expected)


def test_integers_among_residuals_stay_in_python() -> None:
    total = ct.custom_vjp(lambda x: x.sum(1))
    total.defvjp(
        lambda x: (total(x), (x.shape, 1, True, x)),
        lambda r, g: (np.broadcast_to(np.expand_dims(g, r[1]), r[0]) * (r[3] if r[2] else 0),),
        optimize_remat=True,
    )
    x = normal(2, 3)
    assert_close(ct.jit(ct.grad(lambda x: total(x).sum()))(x), x)


def test_arguments_without_a_derivative_may_be_named() -> None:
    power = ct.custom_jvp(lambda n, x: x**n, nondiff_argnames=["n"])
    power.defjvp(lambda n, xs, ts: (power(n, *xs), len(range(n)) * ts[0]))
    assert ct.jit(ct.grad(lambda x: power(x=x, n=3)))(2.0) == 3
    with pytest.raises(ValueError, match="has no argument 'm'"):
        ct.custom_vjp(lambda n: n, nondiff_argnames=["m"])


@pytest.mark.parametrize("wrap", [lambda f: f, ct.jit])
def test_custom_gradient(wrap: Any) -> None:
    square = ct.custom_gradient(lambda x: (x * x, lambda g: g * x**3))
    assert wrap(square)(2.0) == 4
    assert wrap(ct.grad(square))(2.0) == 8
    assert wrap(ct.grad(ct.grad(square)))(2.0) == 12
    product = ct.custom_gradient(lambda x, y: (x * y, lambda g: (g * x, None)))
    x = normal(3)
    assert_close(wrap(ct.vmap(ct.grad(product, (0, 1))))(x, x), (x, 0 * x))


@pytest.mark.parametrize("wrap", [lambda f: f, ct.jit])
def test_closure_convert_gives_a_rule_what_a_function_closes_over(wrap: Any) -> None:
    doubled = ct.custom_vjp(lambda f, *xs: f(*xs), nondiff_argnums=[0])
    doubled.defvjp(lambda f, *xs: (f(*xs), xs), lambda f, xs, g: ct.vjp(f, *xs)[1](2 * g))

    def loss(x: Any, y: Any, n: Any) -> Any:
        f, captured = ct.closure_convert(lambda x: x * y * y * n, x)
        return doubled(f, x, *captured)

    assert wrap(ct.grad(loss, (0, 1)))(2.0, 3.0, 5) == (90, 120)


def test_saved_residuals_take_integer_arguments() -> None:
    saved = ct.ad_checkpoint.saved_residuals(lambda i, x: np.sin(x[i]), np.arange(2), normal(5))
    assert any(line.endswith("ct.cos: tensor<2xf32>, 8 bytes") for line in saved)


def test_each_step_of_a_loop_has_its_own_backward_rule() -> None:
    clip = ct.custom_vjp(lambda x: x)
    clip.defvjp(lambda x: (x, None), lambda _, g: (np.clip(g, -0.5, 0.5),))
    assert ct.grad(lambda w: lax.fori_loop(0, 3, lambda _, s: s + clip(w), 0.0))(1.0) == 1.5


def test_equal_calls_have_their_own_backward_rules() -> None:
    twice = ct.compile(
        """!s = tensor<f64>
        func.func private @f(%x: !s) -> !s attributes {ct.forward = @same, ct.backward = @sign} {
          return %x : !s
        }
        func.func private @same(%x: !s) -> !s { return %x : !s }
        func.func private @sign(%g: !s) -> !s {
          %s = ct.sign %g : !s
          return %s : !s
        }
        func.func @main(%x: !s) -> !s {
          %a = call @f(%x) : (!s) -> !s
          %b = call @f(%x) : (!s) -> !s
          %s = ct.add %a, %b : !s
          return %s : !s
        }"""
    )
    assert ct.grad(twice)(1.0) == 2


def test_a_function_with_a_rule_prints_once() -> None:
    seen: list[Any] = []
    f = ct.custom_jvp(lambda x: ct.debug.callback(seen.append, x) or 2 * x)
    ct.jit(f)(1.0)
    ct.jit(ct.vmap(f))(np.array([2.0, 3.0]))
    assert seen == [1, 2, 3]
