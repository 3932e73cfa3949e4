"""The benchmark programs, each stated once for every system.

A workload is built from `t`, which has the transforms and `lax`; `np`, the array functions; and a
sampler of inputs. It gives the function to compile, and its arguments.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

# A system's modules and arrays have no type in common.
Module: TypeAlias = Any
Array: TypeAlias = Any
Program: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...]]


class Sampler:
    def __init__(self, dtype: str) -> None:
        self.generator, self.dtype = numpy.random.default_rng(0), dtype

    def __call__(self, *shape: int, scale: float = 1, mean: float = 0) -> NDArray[Any]:
        """Normal values. They are the same in any dtype, since they are drawn in f32."""
        values = self.generator.standard_normal(shape, dtype=numpy.float32) * scale + mean
        return numpy.asarray(values, self.dtype)

    def weights(self, inputs: int, outputs: int) -> NDArray[Any]:
        return self(inputs, outputs, scale=inputs**-0.5)

    def labels(self, count: int, classes: int) -> NDArray[Any]:
        return self.generator.integers(0, classes, count, dtype=numpy.int32)


@dataclass(frozen=True)
class Workload:
    build: Callable[[Module, Module, Sampler], Program]
    # The multiplies and adds that no schedule can avoid; math functions count as nothing.
    flops: float
    dtype: str = "float32"
    has_loop: bool = False


# A workload's function with its sizes. Unlike a workload, it can be sent to another process.
Recipe: TypeAlias = partial[Workload]


def softmax(np: Module, x: Array) -> Array:
    e = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return e / np.sum(e, axis=-1, keepdims=True)


def logsumexp(np: Module, x: Array) -> Array:
    top = np.max(x, axis=-1, keepdims=True)
    return np.log(np.sum(np.exp(x - top), axis=-1)) + np.squeeze(top, axis=-1)


def mean_surprise(np: Module, logits: Array, labels: Array) -> Array:
    chosen = np.take_along_axis(logits, labels[:, None], axis=1)[:, 0]
    return np.mean(logsumexp(np, logits) - chosen)


def layer_norm(np: Module, x: Array, gain: Array, bias: Array) -> Array:
    c = x - np.mean(x, axis=-1, keepdims=True)
    return c / np.sqrt(np.mean(c * c, axis=-1, keepdims=True) + 1e-5) * gain + bias


def gelu(np: Module, x: Array) -> Array:
    return 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def sigmoid(np: Module, x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def causal_attention(np: Module, q: Array, k: Array, v: Array) -> Array:
    length, depth = q.shape[-2:]
    scores = q @ np.swapaxes(k, -1, -2) / depth**0.5
    i = np.arange(length)
    return softmax(np, np.where(i[:, None] >= i[None, :], scores, -1e30)) @ v


def mlp(batch: int, *widths: int) -> Workload:
    sizes = list(itertools.pairwise(widths))

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(layers: list[tuple[Array, Array]], x: Array, labels: Array) -> Array:
            for w, b in layers[:-1]:
                x = np.maximum(x @ w + b, 0)
            return mean_surprise(np, x @ layers[-1][0] + layers[-1][1], labels)

        layers = [(r.weights(inputs, outputs), r(outputs)) for inputs, outputs in sizes]
        return t.value_and_grad(loss), (layers, r(batch, widths[0]), r.labels(batch, widths[-1]))

    # The first layer's input needs no gradient.
    products = 3 * sum(inputs * outputs for inputs, outputs in sizes) - widths[0] * widths[1]
    return Workload(build, 2 * batch * products)


def norm_gelu(rows: int, width: int) -> Workload:
    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(x: Array, gain: Array, bias: Array, weights: Array) -> Array:
            return np.sum(gelu(np, layer_norm(np, x, gain, bias)) * weights)

        arguments = r(rows, width), r(width), r(width), r(rows, width)
        return t.value_and_grad(loss, (0, 1, 2)), arguments

    return Workload(build, 36 * rows * width)


def cross_entropy(rows: int, classes: int) -> Workload:
    def build(t: Module, np: Module, r: Sampler) -> Program:
        function = t.value_and_grad(lambda logits, labels: mean_surprise(np, logits, labels))
        return function, (r(rows, classes), r.labels(rows, classes))

    return Workload(build, 3 * rows * classes)


def attention(batch: int, heads: int, length: int, depth: int) -> Workload:
    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(q: Array, k: Array, v: Array, weights: Array) -> Array:
            return np.sum(causal_attention(np, q, k, v) * weights)

        arguments = tuple(r(batch, heads, length, depth) for _ in range(4))
        return t.value_and_grad(loss, (0, 1, 2)), arguments

    # Six products, of which the mask leaves half.
    return Workload(build, 6 * batch * heads * length**2 * depth)


def gpt_block(batch: int, length: int, width: int, heads: int, layers: int = 1) -> Workload:
    def build(t: Module, np: Module, r: Sampler) -> Program:
        def by_head(x: Array) -> Array:
            return np.swapaxes(np.reshape(x, (batch, length, heads, width // heads)), 1, 2)

        def loss(blocks: list[tuple[Array, ...]], x: Array) -> Array:
            for gain1, bias1, into, out, gain2, bias2, up, down in blocks:
                q, k, v = map(by_head, np.split(layer_norm(np, x, gain1, bias1) @ into, 3, axis=-1))
                mixed = np.swapaxes(causal_attention(np, q, k, v), 1, 2)
                x = x + np.reshape(mixed, (batch, length, width)) @ out
                x = x + gelu(np, layer_norm(np, x, gain2, bias2) @ up) @ down
            return np.mean(x * x)

        def block() -> tuple[Array, ...]:
            mixing = r(width), r(width), r.weights(width, 3 * width), r.weights(width, width)
            feeding = r(width), r(width), r.weights(width, 4 * width), r.weights(4 * width, width)
            return mixing + feeding

        return t.value_and_grad(loss), ([block() for _ in range(layers)], r(batch, length, width))

    return Workload(build, layers * batch * length * width * (72 * width + 6 * length))


def lstm(steps: int, batch: int, width: int) -> Workload:
    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(w: Array, b: Array, xs: Array) -> Array:
            def cell(state: tuple[Array, Array], x: Array) -> tuple[tuple[Array, Array], Array]:
                gates = np.concatenate([x, state[0]], axis=1) @ w + b
                admit, forget, emit, candidate = np.split(gates, 4, axis=1)
                memory = sigmoid(np, forget) * state[1] + sigmoid(np, admit) * np.tanh(candidate)
                output = sigmoid(np, emit) * np.tanh(memory)
                return (output, memory), np.sum(output * output)

            zero = np.zeros((batch, width), dtype=xs.dtype)
            return np.sum(t.lax.scan(cell, (zero, zero), xs)[1])

        arguments = r.weights(2 * width, 4 * width), r(4 * width), r(steps, batch, width)
        return t.value_and_grad(loss, (0, 1)), arguments

    return Workload(build, 40 * steps * batch * width**2, has_loop=True)


def ode(steps: int, size: int) -> Workload:
    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(x: Array, forcing: Array) -> Array:
            def lorenz96(x: Array) -> Array:
                return (np.roll(x, -1) - np.roll(x, 2)) * np.roll(x, 1) - x + forcing

            def runge_kutta(x: Array, _: None, h: float = 1e-3) -> tuple[Array, None]:
                a = lorenz96(x)
                b = lorenz96(x + h / 2 * a)
                c = lorenz96(x + h / 2 * b)
                d = lorenz96(x + h * c)
                return x + h / 6 * (a + 2 * b + 2 * c + d), None

            return np.sum(t.lax.scan(runge_kutta, x, None, length=steps)[0] ** 2)

        return t.value_and_grad(loss, (0, 1)), (r(size), r(size))

    return Workload(build, 70 * steps * size, "float64", has_loop=True)


def heat(steps: int, side: int) -> Workload:
    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(u: Array, k: Array) -> Array:
            def step(u: Array, _: None) -> tuple[Array, None]:
                around = np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, 1, 1) + np.roll(u, -1, 1)
                return u + k * (around - 4 * u), None

            return np.sum(t.lax.scan(step, u, None, length=steps)[0] ** 2)

        return t.value_and_grad(loss, (0, 1)), (r(side, side), r(side, side, scale=0.01, mean=0.1))

    return Workload(build, 16 * steps * side**2, has_loop=True)


def pair_forces(count: int) -> Workload:
    def build(t: Module, np: Module, r: Sampler) -> Program:
        def energy(x: Array) -> Array:
            d = x[:, None, :] - x[None, :, :]
            return np.sum(1 / np.sqrt(np.sum(d * d, axis=-1) + 0.01))

        return t.value_and_grad(energy), (r(count, 3),)

    return Workload(build, 21 * count**2)


def gmm(count: int, components: int, size: int) -> Workload:
    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(log_weights: Array, means: Array, factors: Array, x: Array) -> Array:
            z = np.einsum("kij,nkj->nki", np.tril(factors), x[:, None, :] - means)
            fits = logsumexp(np, log_weights - 0.5 * np.sum(z * z, axis=-1))
            return np.sum(fits) - count * logsumexp(np, log_weights)

        factors = r(components, size, size, scale=size**-0.5)
        arguments = r(components), r(components, size), factors, r(count, size)
        return t.value_and_grad(loss, (0, 1, 2)), arguments

    return Workload(build, 3 * count * components * size**2, "float64")


def logistic(count: int, size: int) -> Workload:
    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(w: Array, x: Array, y: Array) -> Array:
            return np.sum(np.log1p(np.exp(-y * (x @ w)))) + 0.5 * np.sum(w * w)

        arguments = r(size, scale=size**-0.5), r(count, size), numpy.sign(r(count))
        return t.value_and_grad(loss), arguments

    return Workload(build, 4 * count * size)


def hvp(batch: int, width: int) -> Workload:
    def build(t: Module, np: Module, r: Sampler) -> Program:
        def product(weights: list[Array], direction: list[Array], x: Array) -> Any:
            def loss(w: list[Array]) -> Array:
                return np.mean((np.tanh(np.tanh(x @ w[0]) @ w[1]) @ w[2]) ** 2)

            return t.jvp(t.grad(loss), (weights,), (direction,))[1]

        weights, direction = ([r.weights(width, width) for _ in range(3)] for _ in range(2))
        return product, (weights, direction, r(batch, width))

    return Workload(build, 38 * batch * width**2)


SUITE = {
    "mlp_small": partial(mlp, 64, 784, 128, 10),
    "mlp_large": partial(mlp, 256, 1024, 1024, 1024, 10),
    "norm_gelu": partial(norm_gelu, 4096, 1024),
    "cross_entropy": partial(cross_entropy, 1024, 8192),
    "attention": partial(attention, 4, 8, 512, 64),
    "gpt_block": partial(gpt_block, 4, 256, 384, 6),
    "lstm": partial(lstm, 128, 16, 64),
    "ode": partial(ode, 2000, 40),
    "heat": partial(heat, 100, 256),
    "pair_forces": partial(pair_forces, 2048),
    "gmm": partial(gmm, 1000, 25, 20),
    "logistic": partial(logistic, 1000, 20),
    "hvp": partial(hvp, 128, 128),
}
