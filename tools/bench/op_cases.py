"""Single ops, each written once with JAX's names. `m` is a system of op_systems.py."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Indices:
    """An argument of int32 below `bound`. A plain shape stands for float32 normals."""

    shape: Shape
    bound: int


@dataclass(frozen=True)
class Positive:
    shape: Shape


Argument = Shape | Indices | Positive


@dataclass(frozen=True)
class Case:
    family: str
    function: Callable[..., Any]
    small: list[Argument]
    large: list[Argument]
    has_gradient: bool = True


CASES: dict[str, Case] = {}


def on_matrices(
    family: str,
    arguments: Callable[[int, int], list[Argument]],
    has_gradient: bool = True,
    **functions: Callable[..., Any],
) -> None:
    """Adds cases whose arguments follow from a number of rows and of columns."""
    for name, function in functions.items():
        CASES[name] = Case(family, function, arguments(32, 64), arguments(2048, 1024), has_gradient)


def one(rows: int, columns: int) -> list[Argument]:
    return [(rows, columns)]


def two(rows: int, columns: int) -> list[Argument]:
    return [(rows, columns)] * 2


def with_row(rows: int, columns: int) -> list[Argument]:
    return [(rows, columns), (columns,)]


on_matrices(
    "elementwise",
    two,
    add=lambda m, x, y: x + y,
    divide=lambda m, x, y: x / y,
    where=lambda m, x, y: m.np.where(x > y, x, 2 * y),
)
on_matrices("elementwise", with_row, multiply_row=lambda m, x, y: x * y)
on_matrices("elementwise", one, relu=lambda m, x: m.nn.relu(x))
on_matrices(
    "math",
    one,
    exp=lambda m, x: m.np.exp(x),
    tanh=lambda m, x: m.np.tanh(x),
    sin=lambda m, x: m.np.sin(x),
    sigmoid=lambda m, x: m.nn.sigmoid(x),
    gelu=lambda m, x: m.nn.gelu(x),
    gelu_erf=lambda m, x: m.nn.gelu(x, approximate=False),
)
on_matrices("math", lambda r, c: [Positive((r, c))], log=lambda m, x: m.np.log(x))
on_matrices("math", lambda r, c: [Positive((r, c)), (r, c)], power=lambda m, x, y: x**y)
on_matrices(
    "reduce",
    one,
    sum=lambda m, x: m.np.sum(x),
    sum_axis0=lambda m, x: m.np.sum(x, axis=0),
    sum_axis1=lambda m, x: m.np.sum(x, axis=1),
    max_axis0=lambda m, x: m.np.max(x, axis=0),
    max_axis1=lambda m, x: m.np.max(x, axis=1),
    var=lambda m, x: m.np.var(x, axis=1),
)
on_matrices("reduce", one, False, argmax=lambda m, x: m.np.argmax(x, axis=1))
on_matrices(
    "view",
    one,
    transpose=lambda m, x: x.T,
    swap_heads=lambda m, x: m.np.swapaxes(x.reshape(8, -1, 4, 16), 1, 2),
    slice_step=lambda m, x: x[1:, ::2],
    flip=lambda m, x: m.np.flip(x, (1,)),
    roll=lambda m, x: m.np.roll(x, 3, 1),
    pad=lambda m, x: m.np.pad(x, 1),
)
on_matrices("view", two, concatenate=lambda m, x, y: m.np.concatenate([x, y], axis=1))
on_matrices(
    "gather", lambda r, c: [(r, c), Indices((r,), r)], take_rows=lambda m, x, i: m.np.take(x, i, 0)
)
on_matrices(
    "gather",
    lambda r, c: [(r, c), Indices((r, c), c)],
    take_along=lambda m, x, i: m.np.take_along_axis(x, i, 1),
)
on_matrices(
    "scatter",
    lambda r, c: [(r, c), Indices((r,), r), (r, c)],
    add_rows=lambda m, x, i, y: m.add_at(x, i, y),
)
on_matrices(
    "scatter",
    lambda r, c: [(c,), Indices((r * c,), c), (r * c,)],
    histogram=lambda m, x, i, y: m.add_at(x, i, y),
)
on_matrices(
    "cumsum",
    one,
    cumsum_axis0=lambda m, x: m.np.cumsum(x, axis=0),
    cumsum_axis1=lambda m, x: m.np.cumsum(x, axis=1),
)
CASES["sort"] = Case("sort", lambda m, x: m.np.sort(x, axis=1), [(32, 64)], [(128, 1024)])
CASES["top_k"] = Case("sort", lambda m, x: m.lax.top_k(x, 8)[0], [(32, 64)], [(512, 1024)])

CASES["matmul"] = Case("matmul", lambda m, x, y: x @ y, [(32, 64), (64, 64)], [(1024, 1024)] * 2)
CASES["matmul_odd"] = Case(
    "matmul", lambda m, x, y: x @ y.T, [(17, 33), (29, 33)], [(701, 515), (383, 515)]
)
CASES["matmul_batched"] = Case(
    "matmul", lambda m, x, y: x @ y, [(8, 16, 16)] * 2, [(64, 128, 128)] * 2
)
on_matrices("matmul", with_row, matvec=lambda m, x, y: x @ y)
CASES["einsum_heads"] = Case(
    "einsum",
    lambda m, q, k: m.np.einsum("bqhd,bkhd->bhqk", q, k),
    [(2, 16, 2, 16)] * 2,
    [(4, 256, 8, 64)] * 2,
)
CASES["einsum_chain"] = Case(
    "einsum",
    lambda m, a, b, c: m.np.einsum("ij,jk,kl->il", a, b, c),
    [(32, 32), (32, 32), (32, 8)],
    [(1024, 1024), (1024, 1024), (1024, 64)],
)


def conv(layout: str, stride: int = 1, depthwise: bool = False) -> Callable[..., Any]:
    """`layout` names the axes of the images, as "NCHW" and "NWC" do."""
    space = layout.replace("N", "").replace("C", "")
    first = layout[1] == "C"

    def apply(m: Any, x: Any, w: Any) -> Any:  # noqa: ANN401
        return m.lax.conv_general_dilated(
            x,
            w,
            (stride,) * len(space),
            [(w.shape[-1 if first else 0] // 2,) * 2] * len(space),
            dimension_numbers=(layout, "OI" + space if first else space + "IO", layout),
            feature_group_count=x.shape[layout.index("C")] if depthwise else 1,
        )

    return apply


for name, function, small, large in [
    ("conv_nhwc", conv("NHWC"), [(2, 8, 8, 16), (3, 3, 16, 16)], [(8, 32, 32, 64), (3, 3, 64, 64)]),
    ("conv_nchw", conv("NCHW"), [(2, 16, 8, 8), (16, 16, 3, 3)], [(8, 64, 32, 32), (64, 64, 3, 3)]),
    ("conv_deep", conv("NHWC"), [(2, 4, 4, 32), (3, 3, 32, 32)], [(8, 7, 7, 256), (3, 3, 256, 256)]),
    ("conv_stem", conv("NHWC", 2), [(2, 16, 16, 3), (7, 7, 3, 16)], [(8, 64, 64, 3), (7, 7, 3, 64)]),
    (
        "conv_strided",
        conv("NHWC", 2),
        [(2, 8, 8, 16), (3, 3, 16, 32)],
        [(8, 32, 32, 64), (3, 3, 64, 128)],
    ),
    (
        "conv_depthwise",
        conv("NHWC", depthwise=True),
        [(2, 8, 8, 16), (3, 3, 1, 16)],
        [(8, 32, 32, 64), (3, 3, 1, 64)],
    ),
    ("conv_1d", conv("NCW"), [(2, 8, 64), (8, 8, 5)], [(8, 64, 1024), (64, 64, 5)]),
]:
    CASES[name] = Case("conv", function, list(small), list(large))

for name, function in {
    "max_pool": lambda m, x: m.nn.max_pool(x, (2, 2), (2, 2)),
    "max_pool_overlap": lambda m, x: m.nn.max_pool(x, (3, 3), (2, 2), [(1, 1), (1, 1)]),
    "avg_pool": lambda m, x: m.nn.avg_pool(x, (2, 2), (2, 2)),
}.items():
    CASES[name] = Case("pool", function, [(2, 8, 8, 16)], [(8, 64, 64, 64)])
CASES["max_pool_nchw"] = Case(
    "pool",
    lambda m, x: m.nn.max_pool(x, (3, 3), (2, 2), [(1, 1), (1, 1)], channels_last=False),
    [(2, 16, 8, 8)],
    [(8, 64, 64, 64)],
)

on_matrices(
    "softmax",
    one,
    softmax=lambda m, x: m.nn.softmax(x, -1),
    softmax_axis0=lambda m, x: m.nn.softmax(x, 0),
    log_softmax=lambda m, x: m.nn.log_softmax(x, -1),
)
on_matrices(
    "softmax",
    lambda r, c: [(r, c), Indices((r,), c)],
    cross_entropy=lambda m, x, labels: m.nn.cross_entropy(x, labels),
)
CASES["attention"] = Case(
    "softmax",
    lambda m, q, k, v: m.nn.dot_product_attention(q, k, v, is_causal=True),
    [(2, 16, 2, 16)] * 3,
    [(2, 256, 8, 64)] * 3,
)
on_matrices(
    "norm",
    lambda r, c: [(r, c), (c,), (c,)],
    layer_norm=lambda m, x, scale, bias: m.nn.layer_norm(x, scale, bias),
)
on_matrices("norm", with_row, rms_norm=lambda m, x, scale: m.nn.rms_norm(x, scale))

# The seed is an argument, so that no compiler can draw the numbers ahead of the call.
on_matrices(
    "random",
    lambda r, c: [Indices((), 1000), (r, c)],
    False,
    uniform=lambda m, seed, x: m.random.uniform(m.random.key(seed), x.shape),
    normal=lambda m, seed, x: m.random.normal(m.random.key(seed), x.shape),
)
on_matrices(
    "random",
    lambda r, c: [Indices((), 1000), (r, c)],
    dropout=lambda m, seed, x: m.nn.dropout(m.random.key(seed), x, 0.25),
)
