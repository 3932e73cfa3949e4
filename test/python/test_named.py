"""Names for axes, positions and values."""

import numpy
import pytest

import cotan as ct
import cotan.numpy as np
from cotan import named

RGB = "channel[red, green, blue]"
PIXELS = numpy.arange(24.0).reshape(2, 4, 3)


@pytest.fixture
def x():
    return named.array(PIXELS, f"batch,width , {RGB}")


def check(result, axes, expected):
    assert result.axes == axes
    numpy.testing.assert_allclose(result, expected, rtol=1e-12)


@pytest.mark.parametrize(
    "function, axes, expected",
    [
        (lambda x: x, f"batch, width, {RGB}", PIXELS),
        (lambda x: numpy.ones(3) - 2 * x, f"batch, width, {RGB}", 1 - 2 * PIXELS),
        (lambda x: x.sum("width"), f"batch, {RGB}", PIXELS.sum(1)),
        (lambda x: named.mean(x, axis=("channel", 0)), "width", PIXELS.mean((0, 2))),
        (lambda x: x.max("width", keepdims=True), f"batch, _, {RGB}", PIXELS[:, 3:]),
        (lambda x: named.argmax(x, "channel"), "batch, width", PIXELS.argmax(2)),
        (
            lambda x: named.moveaxis(x, "channel", 0),
            f"{RGB}, batch, width",
            PIXELS.transpose(2, 0, 1),
        ),
        (
            lambda x: x.transpose(["width", "channel", "batch"]),
            f"width, {RGB}, batch",
            PIXELS.transpose(1, 2, 0),
        ),
        (lambda x: named.flip(x, "channel"), "batch, width, channel", PIXELS[..., ::-1]),
        (lambda x: named.cumsum(x, "batch"), f"batch, width, {RGB}", PIXELS.cumsum(0)),
        (
            lambda x: named.concatenate([x, x], "batch"),
            f"batch, width, {RGB}",
            numpy.tile(PIXELS, (2, 1, 1)),
        ),
        (lambda x: named.softmax(0 * x, "width"), f"batch, width, {RGB}", 0 * PIXELS + 0.25),
        (lambda x: x.T.transpose("batch", -2, 0), f"batch, width, {RGB}", PIXELS),
        (lambda x: x.reshape(8, 3), f"_, {RGB}", PIXELS.reshape(8, 3)),
        (lambda x: x.repeat(2, "channel"), "batch, width, channel", PIXELS.repeat(2, 2)),
        (lambda x: named.ones_like(x), f"batch, width, {RGB}", PIXELS**0),
        (lambda x: named.norm(x, axis="width"), f"batch, {RGB}", (PIXELS**2).sum(1) ** 0.5),
        (lambda x: +x / len(x), f"batch, width, {RGB}", PIXELS / 2),
        (lambda x: (x > 3) ^ (x > 9), f"batch, width, {RGB}", (PIXELS > 3) ^ (PIXELS > 9)),
        (lambda x: named.tensordot(x, numpy.ones(3), 1), "batch, width", PIXELS.sum(2)),
        (lambda x: named.diagonal(x), f"{RGB}, _", PIXELS.diagonal()),
        (lambda x: x.trace(0, "width", "channel"), "batch", PIXELS.trace(0, 1, 2)),
        (lambda x: named.einsum("bii->b", x[:, :3]), "batch", PIXELS.trace(0, 1, 2)),
        (lambda x: x[1, :2], f"width, {RGB}", PIXELS[1, :2]),
        (lambda x: x.sel(channel="green", batch=-1), "width", PIXELS[-1, :, 1]),
    ],
)
def test_results_keep_names(x, function, axes, expected):
    check(ct.jit(function)(x), axes, expected)


@pytest.mark.parametrize("name", ["exp", "sqrt", "tanh", "abs", "relu", "sigmoid", "gelu"])
def test_elementwise_functions_keep_names(x, name):
    plain = getattr(np, name, None) or getattr(ct.nn, name)
    check(getattr(named, name)(x), x.axes, plain(PIXELS))


def test_functions_of_two_arrays_keep_names(x):
    check(named.maximum(x, 5), x.axes, numpy.maximum(PIXELS, 5))
    check(
        named.outer(x[0, 0], x[0, :, 0]),
        f"{RGB}, width",
        numpy.outer(PIXELS[0, 0], PIXELS[0, :, 0]),
    )


def test_names_serve_outside_jit_and_through_grad(x):
    check(x.sum("batch").sel(channel="blue"), "width", PIXELS.sum(0)[:, 2])
    gradient = ct.grad(lambda x: (x.sel(channel="red") ** 2).sum())(x)
    check(gradient, x.axes, 2 * PIXELS * [1, 0, 0])


def test_tensordot_contracts_by_name(x):
    w = numpy.arange(60.0).reshape(3, 5, 4)
    expected = numpy.einsum("bwc,cok->bwok", PIXELS, w)
    check(
        named.tensordot(x, named.array(w, "channel, out, k"), "channel"),
        "batch, width, out, k",
        expected,
    )
    both = named.tensordot(x, named.array(w, "c, out, k"), (["channel", "width"], ["c", "k"]))
    check(both, "batch, out", numpy.einsum("bwc,cow->bo", PIXELS, w))


@pytest.mark.parametrize(
    "function, message",
    [
        (lambda x: x.sum("time"), "has no axis named 'time'"),
        (lambda x: x.sel(channel="pink"), "axis 2 of .* has no label 'pink'"),
        (lambda x: x + named.array(PIXELS, "batch, height, _"), "axis 'width' meets axis 'height'"),
        (lambda x: named.tensordot(x, x, "depth"), "has no axis named 'depth'"),
        (lambda x: named.tensordot(x, x, "width"), "two axes named 'batch'"),
        (lambda x: named.array(x, ["a", "b"]), "rank 3 needs as many names, not 2"),
    ],
)
def test_errors_name_the_axis_and_the_line(x, function, message):
    with pytest.raises(
        ValueError, match=f"test_named.py:{function.__code__.co_firstlineno}: .*{message}"
    ):
        function(x)


def test_errors_and_graphs_show_the_name_of_a_value():
    def pick(x, i):
        return named.value(np.take(x, i), "picked")

    with pytest.raises(IndexError, match=r"in 'picked'.*index 7 is out of range"):
        ct.jit(pick)(numpy.ones(3), numpy.array([7]))
    with pytest.raises(ValueError, match="tensor<3xf64> 'scores'"):
        ct.jit(lambda x: named.value(x * x, "scores") + numpy.ones(2))(numpy.ones(3))
    graph = ct.jit(lambda x: named.value(np.tanh(x), "hidden").sum()).lower(PIXELS).graph()
    assert "hidden: tanh" in graph.dot
