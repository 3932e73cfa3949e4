"""Expression strings, plug-ins, and arrays laid out for others."""

import struct
import zlib
from pathlib import Path

import numpy
import pytest

import cotan as ct
import cotan.numpy as np

A, B = numpy.array([0.5, -1.0, 2.0]), numpy.array([1.0, 2.0, 0.25])


@pytest.mark.parametrize(
    "text",
    [
        "-a**2 + 2**-b * b**b**2",
        "a - b - 1.5e0 / b / .5",
        "(a + 7) // b % 3",
        "a @ b * +pi",
        "where((a < b) & ~(a >= 1) | (b == 2), tanh(a), maximum(a, b))",
        "a / sum(abs(a))",
    ],
)
def test_an_expression_means_what_python_does(text):
    expected = eval(text, {**vars(numpy), "a": A, "b": B})
    numpy.testing.assert_allclose(ct.expr(text)(b=B, a=A), expected, rtol=1e-14)


def test_an_expression_is_differentiable():
    f = ct.expr("tanh(I[0])*7**I[1]")
    dx, dy = ct.jit(ct.vmap(ct.grad(f, (0, 1))))(A, B)
    numpy.testing.assert_allclose(dx, 7**B / numpy.cosh(A) ** 2, rtol=1e-13)
    numpy.testing.assert_allclose(dy, f(A, B) * numpy.log(7), rtol=1e-13)
    assert ct.grad(ct.expr("x * y - z", "x, y"))(2.0, 3.0, z=1.0) == 3
    assert ct.expr("2 ** 10")() == 1024


def test_a_bad_expression_gives_the_place():
    with pytest.raises(ValueError, match=r"ct\.expr: at character 5: there is no variable 'y'"):
        ct.expr("x + y")(x=A)


@pytest.fixture
def plugin():
    ct.jit(np.sin)(A)  # leaves a context that predates the plug-in
    ct.load_plugin(Path(ct._core.__file__).parents[2] / "lib" / "libexample-plugin.so")


def test_a_plugin_adds_an_op(plugin):
    numpy.testing.assert_allclose(ct.ops.softsign(A), A / (1 + abs(A)))
    slopes = ct.jit(ct.vmap(ct.grad(ct.expr("softsign(I[0])"))))(A)
    numpy.testing.assert_allclose(slopes, 1 / (1 + abs(A)) ** 2)


def test_a_plugin_adds_a_pass(plugin):
    clipped = ct.transform(lambda p: np.sum(100 * (p["w"] * B)), "clip-gradients", limit=1.5)
    value, gradient = ct.value_and_grad(clipped)({"w": A})
    assert (value, gradient["w"].tolist()) == (-100, [1.5, 1.5, 0.375])
    with pytest.raises(ValueError, match="the limit must be a positive number"):
        ct.transform(np.sum, "clip-gradients", limit=-1)(A)


def test_a_missing_plugin_or_pass_is_an_error(tmp_path):
    with pytest.raises(OSError, match=r"absent\.so: No such file"):
        ct.load_plugin(tmp_path / "absent.so")
    with pytest.raises(ValueError, match="there is no pass 'absent'"):
        ct.transform(np.sum, "absent")(A)


def test_arrays_change_their_order():
    x = numpy.arange(24, dtype="int16").reshape(2, 3, 4)
    columns = ct.to_column_major(x)
    rows = numpy.asarray(ct.to_row_major(columns))
    assert numpy.asarray(columns).strides == (2, 4, 12) and rows.strides == (24, 8, 2)
    assert (columns + 0).tolist() == rows.tolist() == x.tolist()


def decode(png):
    """The header's fields, and the rows without their filter bytes."""
    assert png[:8] == b"\x89PNG\r\n\x1a\n"
    chunks, at = {}, 8
    while at < len(png):
        (size,) = struct.unpack_from(">I", png, at)
        body = png[at + 4 : at + 8 + size]
        assert struct.unpack_from(">I", png, at + 8 + size) == (zlib.crc32(body),)
        chunks[body[:4]], at = body[4:], at + 12 + size
    assert list(chunks) == [b"IHDR", b"IDAT", b"IEND"]
    header = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    rows = numpy.frombuffer(zlib.decompress(chunks[b"IDAT"]), "uint8").reshape(header[1], -1)
    assert not rows[:, 0].any()
    return header, rows[:, 1:].tolist()


@pytest.mark.parametrize("channels, color_type", [(1, 0), (2, 4), (3, 2), (4, 6)])
def test_a_png_holds_the_pixels(channels, color_type):
    image = numpy.random.default_rng(0).integers(0, 256, (7, 5, channels), "uint8").swapaxes(0, 1)
    assert decode(ct.to_png(image)) == (
        (7, 5, 8, color_type, 0, 0, 0),
        image.reshape(5, -1).tolist(),
    )


def test_a_png_scales_floats_and_bools():
    levels = numpy.array([[-1, 0.5, 1, 9, numpy.nan]], "float16")
    assert decode(ct.to_png(levels))[1] == [[0, 128, 255, 255, 0]]
    assert decode(ct.to_png(levels > 0))[1] == [[0, 255, 255, 255, 0]]
    with pytest.raises(ValueError, match="tensor<3xf64> is not an image"):
        ct.to_png(A)
