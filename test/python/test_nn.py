"""Layers and their derivatives, against JAX."""

from collections.abc import Callable
from typing import Any

import jax
import numpy
import pytest
from checks import assert_close, normal
from numpy.testing import assert_allclose

import cotan as ct
import cotan.numpy as np
from cotan import nn

Function = Callable[..., Any]


def with_cotangents(system: Any, function: Function, *args: Any) -> Any:
    def both(*xs: Any) -> Any:
        results, pull_back = system.vjp(lambda *xs: function(system, *xs), *xs)
        seeds = [normal(*y.shape, dtype=str(y.dtype), seed=i) for i, y in enumerate(results)]
        return results, pull_back(seeds)

    return system.jit(both)(*args)


def assert_as_jax(ours: Function, *args: Any, theirs: Function | None = None) -> None:
    """Holds `ours(system, *args)`, which gives a list, and its derivative to JAX's."""
    assert_close(with_cotangents(ct, ours, *args), with_cotangents(jax, theirs or ours, *args))


def test_activations() -> None:
    names = """celu elu gelu glu hard_sigmoid hard_silu hard_tanh leaky_relu log_sigmoid log_softmax
        mish relu relu6 selu sigmoid silu soft_sign softmax softplus""".split()  # noqa: SIM905

    def each(m: Any, x: Any) -> Any:
        masked = m.nn.softmax(x, (0, 1), where=x > -1), m.nn.log_softmax(x, 0)
        return [*(getattr(m.nn, name)(x) for name in names), m.nn.gelu(x, False), *masked]

    x = 4 * normal(3, 8)
    x[0] = [0, 1, -1, 3, -3, 6, 30, -30]
    assert_as_jax(each, x)


def test_extreme_logits() -> None:
    x = numpy.array([[1e30, 0, -numpy.inf], [-1e4, -1e4, -numpy.inf]], "float32")
    assert nn.softmax(x).tolist() == [[1, 0, 0], [0.5, 0.5, 0]]
    assert nn.softmax(x[:, :0]).shape == (2, 0)
    for labels in numpy.array([0, 1]), numpy.eye(2, 3, dtype="float32"):
        assert_allclose(nn.cross_entropy(x, labels, reduction="none"), [0, numpy.log(2)], 1e-6)
        gradient = ct.grad(nn.cross_entropy)(x, labels)
        assert gradient.tolist() == [[0, 0, 0], [0.25, -0.25, 0]]


def test_a_row_that_is_left_out_has_no_gradient() -> None:
    where = numpy.array([[False, False], [True, False]])
    value, gradient = ct.value_and_grad(lambda x: np.sum(nn.softmax(x, where=where) ** 2))(
        normal(2, 2)
    )
    assert (value.tolist(), gradient.tolist()) == (1, [[0, 0], [0, 0]])


def test_gelu_keeps_its_left_tail() -> None:
    assert_allclose(nn.gelu(numpy.float64(-10), approximate=False), -7.619853024160527e-23, 1e-12)


@pytest.mark.parametrize("label", [-1, 3])
def test_a_label_out_of_range_is_an_error(label: int) -> None:
    with pytest.raises(IndexError, match=f"label {label} is not one of the 3 classes"):
        nn.cross_entropy(normal(2, 3), numpy.array([0, label]))


def test_layers() -> None:
    ids, key = numpy.array([[0, 2, 2], [1, 0, 3]], "int32"), numpy.array([0, 7], "uint32")

    def ours(m: Any, x: Any, scale: Any, bias: Any) -> Any:
        return [
            nn.layer_norm(x, scale, bias),
            nn.rms_norm(x, scale, axis=(0, 1), epsilon=0.1),
            nn.embedding(x, ids),
            nn.dropout(key, x, 0.4),
            nn.cross_entropy(x, ids.ravel()[:5], axis=0),
            nn.cross_entropy(x, nn.softmax(x * scale), reduction="sum"),
            nn.one_hot(ids, 3, axis=1) * x[0, 0],
        ]

    def theirs(m: Any, x: Any, scale: Any, bias: Any) -> Any:
        return [
            m.nn.standardize(x) * scale + bias,
            x / m.numpy.sqrt((x * x).mean() + 0.1) * scale,
            x[ids],
            m.random.bernoulli(key, 0.6, x.shape) * x / 0.6,
            -m.nn.log_softmax(x, 0)[ids.ravel()[:5], numpy.arange(5)].mean(),
            -(m.nn.softmax(x * scale) * m.nn.log_softmax(x)).sum(),
            m.nn.one_hot(ids, 3, axis=1) * x[0, 0],
        ]

    assert_as_jax(ours, normal(4, 5), normal(5), normal(5, seed=1), theirs=theirs)


def test_dropout_rates() -> None:
    key, x = ct.random.key(0), normal(50)
    assert_close(nn.dropout(key, x, 0.0), x)
    assert not numpy.any(ct.grad(lambda x: np.sum(nn.dropout(key, x, 1.0)))(x))
    with pytest.raises(ct.errors.RunError, match="between 0 and 1"):
        nn.dropout(key, x, 1.5)


def test_attention() -> None:
    mask, lengths = normal(2, 1, 5, 7) > 0, numpy.array([3, 5], "int32")
    mask[0, 0, 1] = False

    def each(m: Any, q: Any, k: Any, v: Any, bias: Any) -> Any:
        attend = m.nn.dot_product_attention
        return [
            attend(q[0, :, :2], k[0], v[0], is_causal=True),
            attend(q, k, v, bias, mask, scale=0.3),
            attend(q, k, v, query_seq_lengths=lengths, key_value_seq_lengths=lengths + 1),
            attend(q, k[:, :, :1], v[:, :, :1], local_window_size=(1, 2)),
        ]

    k, v = normal(2, 7, 2, 8), normal(2, 7, 2, 8, seed=1)
    assert_as_jax(each, normal(2, 5, 4, 8), k, v, normal(4, 5, 7))


def test_correlation_of_a_small_image() -> None:
    x = numpy.array([[1, 2, 5], [-1, 4, -2], [-2, 3, 4]], "float32")[None, None]
    w = numpy.array([[-1, 3], [2, 3]], "float32")[None, None]
    assert ct.lax.conv(x, w, (1, 1), "VALID")[0, 0].tolist() == [[15, 15], [18, 8]]
    gradient = ct.grad(lambda w: np.sum(nn.conv(x, w, channels_last=False)))(w)
    assert gradient[0, 0].tolist() == [[6, 9], [4, 9]]


LAST = ("NHWC", "HWIO", "NHWC")
CONVOLUTIONS = [
    ((2, 9, 8, 17), (3, 3, 17, 20), ((1, 1), "SAME", None, None, LAST)),
    ((2, 3, 12, 9), (16, 3, 5, 4), ((2, 3), "SAME_LOWER")),
    ((2, 7, 8, 6), (3, 2, 1, 6), ((2, 1), [(2, -1), (0, 3)], None, (2, 3), LAST, 6)),
    ((2, 6, 9), (18, 3, 2), ((4,), [(1, 1)], (3,), None, None, 2)),
    ((1, 2, 5, 6, 4), (3, 2, 2, 3, 1), ((1, 2, 2), "VALID")),
    ((5, 3, 6, 2), (9, 2, 3, 3), ((1, 2), "same", None, None, ("WCHN", "OHIW", "CNWH"))),
]


@pytest.mark.parametrize(("image", "weights", "options"), CONVOLUTIONS)
def test_convolution(image: Any, weights: Any, options: Any) -> None:
    def convolve(m: Any, x: Any, w: Any) -> Any:
        return [m.lax.conv_general_dilated(x, w, *options)]

    assert_as_jax(convolve, normal(*image), normal(*weights))


def test_convolutions_that_share_their_windows() -> None:
    def each(m: Any, x: Any, v: Any, w: Any) -> Any:
        return [m.lax.conv(x, weights, (2,), "SAME") for weights in (v, w)]

    assert_as_jax(each, normal(2, 3, 9), normal(4, 3, 3), normal(2, 3, 3))


def test_transposed_convolution() -> None:
    def each(m: Any, x: Any, w: Any) -> Any:
        return [
            m.lax.conv_transpose(x, w, (2, 4), "SAME"),
            m.lax.conv_transpose(x, w, (3, 1), "VALID", (1, 2), transpose_kernel=True),
        ]

    assert_as_jax(each, normal(1, 4, 3, 2), normal(2, 3, 2, 2))


def test_pooling() -> None:
    def reduce(m: Any, x: Any, op: str, *options: Any) -> Any:
        start = {"max": -numpy.inf, "min": numpy.inf, "add": 0.0}[op]
        return m.lax.reduce_window(x, start, getattr(m.lax, op), *options)

    def ours(m: Any, x: Any) -> Any:
        return [
            nn.max_pool(x, (2, 2), (2, 2)),
            nn.max_pool(x, 3, 2, 1, channels_last=False),
            nn.avg_pool(x, (3, 2), padding="SAME", count_include_pad=False),
            nn.avg_pool(x, (2,), (3,), [(1, 0)]),
            reduce(m, x, "min", (2, 1, 3, 1), (1, 2, 1, 1), "SAME"),
        ]

    def theirs(m: Any, x: Any) -> Any:
        same = (1, 3, 2, 1), (1, 1, 1, 1), "SAME"
        return [
            reduce(m, x, "max", (1, 2, 2, 1), (1, 2, 2, 1), "VALID"),
            reduce(m, x, "max", (1, 1, 3, 3), (1, 1, 2, 2), [(0, 0), (0, 0), (1, 1), (1, 1)]),
            reduce(m, x, "add", *same) / reduce(m, m.numpy.ones_like(x), "add", *same),
            reduce(m, x, "add", (1, 1, 2, 1), (1, 1, 3, 1), [(0, 0), (0, 0), (1, 0), (0, 0)]) / 2,
            reduce(m, x, "min", (2, 1, 3, 1), (1, 2, 1, 1), "SAME"),
        ]

    assert_as_jax(ours, normal(2, 7, 6, 5), theirs=theirs)


def test_ties_in_a_pool_share_the_gradient() -> None:
    gradient = ct.grad(lambda x: np.sum(nn.max_pool(x, 2, 2)))(numpy.ones((1, 3, 1), "float32"))
    assert gradient[0, :, 0].tolist() == [0.5, 0.5, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": 2}, "has 4 channels, and the weights, tensor<3x4x6xf32>, take 4 for each of 2"),
        ({"strides": 0}, "'strides' must be between 1 and 2\\^31, and one is 0"),
        ({"dilation": (1, 1)}, "'dilations' must have 1 items, not 2"),
        ({"padding": "FULL"}, "padding 'FULL' is not SAME"),
    ],
)
def test_convolution_errors(options: dict[str, Any], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        nn.conv(normal(1, 5, 4), normal(3, 4, 6), **options)


def test_initializers() -> None:
    def each(m: Any, key: Any) -> Any:
        i = m.nn.initializers
        scaled = i.variance_scaling(3, "fan_geo_avg", "normal", (0, 1), 2, 3)
        plain = [i.ones, i.constant(2.5), i.uniform(), i.normal(0.5), i.truncated_normal()]
        named = [i.he_normal(), i.glorot_uniform(), i.lecun_normal(in_axis=0), scaled]
        return [init(key, (2, 3, 4, 5)) for init in plain + named]

    key = numpy.array([0, 1], "uint32")
    assert_close(*(m.jit(each, static_argnums=0)(m, key) for m in (ct, jax)))
