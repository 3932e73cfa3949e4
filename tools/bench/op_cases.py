"""Single ops, each written once with JAX's names, at a small size and a large one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numpy
from numpy.typing import NDArray
from op_layers import layers
from workloads import Array, Module, Program, Sampler, Workload

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Indices:
    """An argument of int32 below `bound`. A plain shape stands for float32 normals."""

    shape: Shape
    bound: int


@dataclass(frozen=True)
class Floats:
    """Normals, after this function."""

    shape: Shape
    function: Callable[[NDArray[Any]], NDArray[Any]]


Argument = Shape | Indices | Floats


@dataclass(frozen=True)
class Case:
    function: Callable[..., Any]
    small: list[Argument]
    large: list[Argument]
    has_gradient: bool = True
    is_random: bool = False


CASES: dict[str, Case] = {}


def on_matrices(
    arguments: Callable[[int, int], list[Argument]],
    has_gradient: bool = True,
    is_random: bool = False,
    **functions: Callable[..., Any],
) -> None:
    """Adds cases whose arguments follow from a number of rows and of columns."""
    for name, function in functions.items():
        sizes = arguments(32, 64), arguments(2048, 1024)
        CASES[name] = Case(function, *sizes, has_gradient, is_random)


def one(rows: int, columns: int) -> list[Argument]:
    return [(rows, columns)]


def two(rows: int, columns: int) -> list[Argument]:
    return [(rows, columns)] * 2


def with_row(rows: int, columns: int) -> list[Argument]:
    return [(rows, columns), (columns,)]


def positive(rows: int, columns: int) -> list[Argument]:
    return [Floats((rows, columns), lambda x: abs(x) + 0.5)]


on_matrices(two, add=lambda m, x, y: x + y, where=lambda m, x, y: m.np.where(x > y, x, 2 * y))
on_matrices(lambda r, c: one(r, c) + positive(r, c), divide=lambda m, x, y: x / y)
on_matrices(with_row, multiply_row=lambda m, x, y: x * y)
on_matrices(
    one,
    relu=lambda m, x: m.nn.relu(x),
    exp=lambda m, x: m.np.exp(x),
    tanh=lambda m, x: m.np.tanh(x),
    sin=lambda m, x: m.np.sin(x),
    erf=lambda m, x: m.lax.erf(x),
    sigmoid=lambda m, x: m.nn.sigmoid(x),
    softplus=lambda m, x: m.nn.softplus(x),
    gelu=lambda m, x: m.nn.gelu(x),
)
on_matrices(
    positive,
    log=lambda m, x: m.np.log(x),
    rsqrt=lambda m, x: m.lax.rsqrt(x),
    lgamma=lambda m, x: m.lax.lgamma(x),
)
on_matrices(
    lambda r, c: positive(r, c) + one(r, c),
    power=lambda m, x, y: x**y,
    atan2=lambda m, x, y: m.np.arctan2(y, x),
)

on_matrices(
    one,
    sum=lambda m, x: m.np.sum(x),
    sum_axis0=lambda m, x: m.np.sum(x, axis=0),
    sum_axis1=lambda m, x: m.np.sum(x, axis=1),
    max_axis0=lambda m, x: m.np.max(x, axis=0),
    max_axis1=lambda m, x: m.np.max(x, axis=1),
    var=lambda m, x: m.np.var(x, axis=1),
    logsumexp=lambda m, x: m.nn.logsumexp(x, 1),
)
on_matrices(lambda r, c: [(r * c // 8, 8)], sum_short_rows=lambda m, x: m.np.sum(x, axis=1))
on_matrices(
    lambda r, c: [Floats((r, c), lambda x: 1 + x / 64)], prod=lambda m, x: m.np.prod(x, axis=1)
)
on_matrices(
    one,
    False,
    argmax_axis0=lambda m, x: m.np.argmax(x, axis=0),
    argmax_axis1=lambda m, x: m.np.argmax(x, axis=1),
)

on_matrices(
    one,
    transpose=lambda m, x: x.T,
    slice_step=lambda m, x: x[1:, ::2],
    flip=lambda m, x: m.np.flip(x, (1,)),
    roll=lambda m, x: m.np.roll(x, 3, 1),
    pad=lambda m, x: m.np.pad(x, 1),
    reflect=lambda m, x: m.np.pad(x, 2, "reflect"),
    repeat=lambda m, x: m.np.repeat(x, 2, 1),
    tril=lambda m, x: m.np.tril(x),
)
on_matrices(lambda r, c: [(8, r // 8, c // 16, 16)], swap_heads=lambda m, x: m.np.swapaxes(x, 1, 2))
on_matrices(
    two,
    concatenate=lambda m, x, y: m.np.concatenate([x, y], axis=1),
    stack=lambda m, x, y: m.np.stack([x, y], axis=-1),
)

on_matrices(lambda r, c: [(r, c), Indices((r,), r)], take_rows=lambda m, x, i: m.np.take(x, i, 0))
on_matrices(
    lambda r, c: [(r, c), Indices((r, c), c)],
    take_along=lambda m, x, i: m.np.take_along_axis(x, i, 1),
)
on_matrices(
    lambda r, c: [(r * c,), Indices((r * c,), r * c)], take=lambda m, x, i: m.np.take(x, i, 0)
)
on_matrices(
    lambda r, c: [(r, c), Indices((r,), r), (r, c)], add_rows=lambda m, *xs: m.nn.add_at(*xs)
)
on_matrices(
    lambda r, c: [(c,), Indices((r * c,), c), (r * c,)], histogram=lambda m, *xs: m.nn.add_at(*xs)
)
on_matrices(
    lambda r, c: [Floats((c,), numpy.sort), (r * c // 8,)],
    False,
    searchsorted=lambda m, x, y: m.np.searchsorted(x, y),
)

on_matrices(
    one,
    cumsum_axis0=lambda m, x: m.np.cumsum(x, axis=0),
    cumsum_axis1=lambda m, x: m.np.cumsum(x, axis=1),
)
on_matrices(lambda r, c: [(r * c,)], cumsum=lambda m, x: m.np.cumsum(x, axis=0))
CASES["sort_rows"] = Case(lambda m, x: m.np.sort(x, axis=1), [(32, 64)], [(128, 1024)])
CASES["argsort"] = Case(lambda m, x: m.np.argsort(x), [(2048,)], [(131072,)], False)
CASES["top_k"] = Case(lambda m, x: m.lax.top_k(x, 8)[0], [(32, 64)], [(512, 1024)])

CASES["matmul"] = Case(lambda m, x, y: x @ y, [(32, 64), (64, 64)], [(512, 512)] * 2)
CASES["matmul_batched"] = Case(lambda m, x, y: x @ y, [(8, 16, 16)] * 2, [(64, 128, 128)] * 2)
on_matrices(with_row, matvec=lambda m, x, y: x @ y)
CASES["einsum_heads"] = Case(
    lambda m, q, k: m.np.einsum("bqhd,bkhd->bhqk", q, k),
    [(2, 16, 2, 16)] * 2,
    [(4, 256, 8, 64)] * 2,
)


def conv(layout: str, stride: int = 1, groups: int = 1) -> Callable[..., Any]:
    """`layout` names the axes of the images, as "NCHW" and "NWC" do."""
    space = layout.replace("N", "").replace("C", "")
    first = layout[1] == "C"

    def apply(m: Module, x: Array, w: Array) -> Array:
        return m.lax.conv_general_dilated(
            x,
            w,
            (stride,) * len(space),
            [(w.shape[-1 if first else 0] // 2,) * 2] * len(space),
            dimension_numbers=(layout, "OI" + space if first else space + "IO", layout),
            feature_group_count=groups,
        )

    return apply


CASES["conv"] = Case(
    conv("NHWC"), [(2, 8, 8, 16), (3, 3, 16, 16)], [(8, 32, 32, 64), (3, 3, 64, 64)]
)
CASES["conv_nchw"] = Case(
    conv("NCHW"), [(2, 16, 8, 8), (16, 16, 3, 3)], [(8, 64, 32, 32), (64, 64, 3, 3)]
)
CASES["conv_deep"] = Case(
    conv("NHWC"), [(2, 4, 4, 32), (3, 3, 32, 32)], [(8, 7, 7, 256), (3, 3, 256, 256)]
)
CASES["conv_stem"] = Case(
    conv("NHWC", 2), [(2, 16, 16, 3), (7, 7, 3, 16)], [(8, 64, 64, 3), (7, 7, 3, 64)]
)
CASES["conv_strided"] = Case(
    conv("NHWC", 2), [(2, 8, 8, 16), (3, 3, 16, 32)], [(8, 32, 32, 64), (3, 3, 64, 128)]
)
CASES["conv_depthwise"] = Case(
    conv("NHWC", groups=64), [(1, 6, 6, 64), (3, 3, 1, 64)], [(8, 32, 32, 64), (3, 3, 1, 64)]
)
CASES["conv_1d"] = Case(conv("NCW"), [(2, 8, 64), (8, 8, 5)], [(8, 64, 1024), (64, 64, 5)])

for name, function in {
    "max_pool": lambda m, x: m.nn.max_pool(x, (2, 2), (2, 2)),
    "max_pool_overlap": lambda m, x: m.nn.max_pool(x, (3, 3), (2, 2), [(1, 1)] * 2),
    "max_pool_nchw": lambda m, x: m.nn.max_pool(
        x, (3, 3), (2, 2), [(1, 1)] * 2, channels_last=False
    ),
    "avg_pool": lambda m, x: m.nn.avg_pool(x, (2, 2), (2, 2)),
}.items():
    CASES[name] = Case(function, [(2, 8, 8, 16)], [(8, 64, 64, 64)])

on_matrices(
    one,
    softmax=lambda m, x: m.nn.softmax(x, -1),
    softmax_axis0=lambda m, x: m.nn.softmax(x, 0),
    log_softmax=lambda m, x: m.nn.log_softmax(x, -1),
)
on_matrices(
    lambda r, c: [(r, c), Indices((r,), c)], cross_entropy=lambda m, *xs: m.nn.cross_entropy(*xs)
)
CASES["attention"] = Case(
    lambda m, q, k, v: m.nn.dot_product_attention(q, k, v, is_causal=True),
    [(2, 16, 2, 16)] * 3,
    [(2, 256, 8, 64)] * 3,
)
on_matrices(lambda r, c: [(r, c), (c,), (c,)], layer_norm=lambda m, *xs: m.nn.layer_norm(*xs))
on_matrices(with_row, rms_norm=lambda m, *xs: m.nn.rms_norm(*xs))


def seeded(rows: int, columns: int) -> list[Argument]:
    """The seed is an argument, so that no compiler can draw the numbers ahead of the call."""
    return [Indices((), 1000), (rows, columns)]


on_matrices(
    seeded,
    False,
    True,
    uniform=lambda m, seed, x: m.random.uniform(m.random.key(seed), x.shape),
    normal=lambda m, seed, x: m.random.normal(m.random.key(seed), x.shape),
    randint=lambda m, seed, x: m.random.randint(m.random.key(seed), x.shape, 0, 1000, "int32"),
    categorical=lambda m, seed, x: m.random.categorical(m.random.key(seed), x),
)
on_matrices(
    seeded, True, True, dropout=lambda m, seed, x: m.nn.dropout(m.random.key(seed), x, 0.25)
)


@cache
def normals() -> NDArray[Any]:
    """Drawing millions of numbers for each case would take longer than timing it. These differ from
    one another, so no result depends on how a system breaks ties."""
    drawn = numpy.unique(Sampler("float32")(9 << 20))
    return numpy.random.default_rng(0).permutation(drawn)


def draw(argument: Argument, position: int) -> NDArray[Any]:
    if isinstance(argument, Indices):
        sampler = numpy.random.default_rng(position)
        return sampler.integers(0, argument.bound, argument.shape, numpy.int32)
    if isinstance(argument, Floats):
        return argument.function(draw(argument.shape, position))
    return normals()[position << 20 :][: math.prod(argument)].reshape(argument)


def single_op(name: str, size: str, gradient: bool) -> Workload:
    """With `gradient` it takes a cotangent last, and gives those of the floats after the result."""

    def build(t: Module, np: Module, _: Sampler) -> Program:
        m = SimpleNamespace(np=np, nn=layers(t, np), lax=t.lax, random=t.random)
        function = partial(CASES[name].function, m)
        arguments = [draw(each, i) for i, each in enumerate(getattr(CASES[name], size))]
        if not gradient:
            return lambda *xs: m.nn.stored(function(*xs)), tuple(arguments)
        floats = [i for i, x in enumerate(arguments) if x.dtype.kind == "f"]

        def both(*xs: Array) -> list[Array]:
            def of_floats(*varied: Array) -> Array:
                merged = dict(enumerate(xs[:-1])) | dict(zip(floats, varied, strict=True))
                return function(*merged.values())

            result, pull_back = t.vjp(of_floats, *(xs[i] for i in floats))
            return [m.nn.stored(x) for x in (result, *pull_back(xs[-1]))]

        shape = tuple(t.eval_shape(function, *arguments).shape)
        return both, (*arguments, draw(shape, len(arguments)))

    return Workload(build, 0)
