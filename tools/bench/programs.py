"""The second suite: gradient programs of other kinds, at prime, tall, wide and tiny sizes.

They are written as for JAX, with no thought for what suits Cotan. workloads.py has the interface.
"""

import itertools
import math
from functools import partial
from typing import Any

import numpy
from workloads import Array, Module, Program, Sampler, Workload, logsumexp, mean_surprise, softmax

Layers = list[tuple[Array, Array]]


def dense_layers(r: Sampler, *widths: int) -> Layers:
    return [(r.weights(i, o), r(o, scale=0.1)) for i, o in itertools.pairwise(widths)]


def network(layers: Layers, x: Array, activation: Any) -> Array:
    for w, b in layers[:-1]:
        x = activation(x @ w + b)
    return x @ layers[-1][0] + layers[-1][1]


def convnet(batch: int, side: int) -> Workload:
    """A classifier of small colour images."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(parameters: tuple[Layers, Layers], x: Array, labels: Array) -> Array:
            filters, head = parameters
            for w, b in filters:
                x = t.lax.conv_general_dilated(
                    x, w, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
                )
                window = (1, 2, 2, 1)
                x = t.lax.reduce_window(t.nn.silu(x + b), 0.0, t.lax.add, window, window, "VALID")
                x = x / 4
            return mean_surprise(np, network(head, x.reshape(batch, -1), t.nn.relu), labels)

        filters = [(r(3, 3, i, o, scale=(9 * i) ** -0.5), r(o)) for i, o in ((3, 16), (16, 32))]
        head = dense_layers(r, (side // 4) ** 2 * 32, 64, 10)
        return t.value_and_grad(loss), (
            (filters, head),
            r(batch, side, side, 3),
            r.labels(batch, 10),
        )

    return Workload(build, batch * side**2 * (36 * 3 * 16 + 54 * 16 * 8 + 768))


def graph_net(nodes: int, edges: int, width: int) -> Workload:
    """Two rounds of message passing."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(rounds: list[Any], h: Array, senders: Array, receivers: Array) -> Array:
            for message, update in rounds:
                ends = np.concatenate([h[senders], h[receivers]], axis=-1)
                messages = t.nn.silu(network(message, ends, None))
                inbox = t.ops.segment_sum(messages, receivers, nodes)
                h = h + np.tanh(network(update, inbox / 8, None))
            return np.mean(h**2)

        rounds = [[dense_layers(r, n * width, width) for n in (2, 1)] for _ in range(2)]
        ends = r.labels(edges, nodes), r.labels(edges, nodes)
        return t.value_and_grad(loss), (rounds, r(nodes, width), *ends)

    return Workload(build, (20 * edges + 12 * nodes) * width**2)


def kalman(steps: int, size: int) -> Workload:
    """The likelihood of a series under a linear state-space model."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(model: dict[str, Array], ys: Array) -> Array:
            f, h, q = model["transition"], model["emission"], np.diag(np.exp(model["log_noise"]))

            def step(state: tuple[Array, Array], y: Array) -> tuple[tuple[Array, Array], Array]:
                mean, covariance = f @ state[0], f @ state[1] @ f.T + q
                surprise, variance = y - h @ mean, h @ covariance @ h + 0.1
                gain = covariance @ h / variance
                state = mean + gain * surprise, covariance - variance * np.outer(gain, gain)
                return state, 0.5 * (np.log(variance) + surprise**2 / variance)

            return np.sum(t.lax.scan(step, (np.zeros_like(h), q), ys)[1])

        model = {"emission": r(size), "log_noise": r(size), "transition": r.weights(size, size) / 2}
        return t.value_and_grad(loss), (model, r(steps))

    return Workload(build, steps * (12 * size**3 + 30 * size**2), "float64", has_loop=True)


def char_gru(steps: int, width: int, symbols: int) -> Workload:
    """A language model, on one sequence."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(parameters: tuple[Array, ...], text: Array) -> Array:
            table, w, u, b, out = parameters

            def cell(h: Array, symbol: Array) -> tuple[Array, Array]:
                x_reset, x_update, x_new = np.split(table[symbol] @ w + b, 3, axis=0)
                h_reset, h_update, h_new = np.split(h @ u, 3, axis=0)
                reset, update = t.nn.sigmoid(x_reset + h_reset), t.nn.sigmoid(x_update + h_update)
                h = update * h + (1 - update) * np.tanh(x_new + reset * h_new)
                return h, h

            states = t.lax.scan(cell, np.zeros_like(table[0]), text[:-1])[1]
            return mean_surprise(np, states @ out, text[1:])

        gates = r.weights(width, 3 * width), r.weights(width, 3 * width), r(3 * width)
        parameters = r(symbols, width), *gates, r.weights(width, symbols)
        return t.value_and_grad(loss), (parameters, r.labels(steps + 1, symbols))

    return Workload(build, steps * width * (36 * width + 6 * symbols), has_loop=True)


def monte_carlo(paths: int, steps: int) -> Workload:
    """The price of an Asian option, and its sensitivities to the spot and to each volatility."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def price(spot: Array, volatility: Array, noise: Array, dt: float = 1 / steps) -> Array:
            moves = (0.03 - 0.5 * volatility**2) * dt + volatility * math.sqrt(dt) * noise
            average = np.mean(spot * np.exp(np.cumsum(moves, axis=1)), axis=1)
            return np.mean(t.nn.softplus(average - 100))

        arguments = r(mean=100), r(steps, scale=0.02, mean=0.2), r(paths, steps)
        return t.value_and_grad(price, (0, 1)), arguments

    return Workload(build, 10 * paths * steps)


def word_vectors(batch: int, words: int, width: int, negatives: int) -> Workload:
    """Skip-gram with negative sampling: a few rows of two large tables."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(inputs: Array, outputs: Array, word: Array, near: Array, far: Array) -> Array:
            v = inputs[word]
            right = t.nn.log_sigmoid(np.sum(v * outputs[near], axis=-1))
            wrong = t.nn.log_sigmoid(-np.einsum("bd,bkd->bk", v, outputs[far]))
            return -np.mean(right + np.sum(wrong, axis=-1))

        tables = r(words, width, scale=0.3), r(words, width, scale=0.3)
        far = r.labels(batch * negatives, words).reshape(batch, negatives)
        pairs = r.labels(batch, words), r.labels(batch, words)
        return t.value_and_grad(loss, (0, 1)), (*tables, *pairs, far)

    return Workload(build, 6 * batch * width * (1 + negatives))


def hidden_markov(steps: int, batch: int, states: int, symbols: int) -> Workload:
    """The forward algorithm, in log space."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(transition: Array, emission: Array, observed: Array) -> Array:
            moves, emits = t.nn.log_softmax(transition, -1), t.nn.log_softmax(emission, -1)

            def step(alpha: Array, symbol: Array) -> tuple[Array, None]:
                return t.nn.logsumexp(alpha[:, :, None] + moves, 1) + emits.T[symbol], None

            alpha = t.lax.scan(step, emits.T[observed[0]], observed[1:])[0]
            return -np.mean(t.nn.logsumexp(alpha, 1)) / steps

        observed = r.labels(steps * batch, symbols).reshape(steps, batch)
        return t.value_and_grad(loss, (0, 1)), (r(states, states), r(states, symbols), observed)

    return Workload(build, 8 * steps * batch * states**2, has_loop=True)


def sinkhorn(rows: int, columns: int, rounds: int) -> Workload:
    """The cost of transport between two clouds of points, through the solver."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(x: Array, y: Array) -> Array:
            cost = np.sum((x[:, None] - y[None]) ** 2, axis=-1)

            def balance(duals: tuple[Array, Array], _: None) -> tuple[tuple[Array, Array], None]:
                f = -t.nn.logsumexp(duals[1] - cost, 1) - math.log(rows)
                return (f, -t.nn.logsumexp(f[:, None] - cost, 0) - math.log(columns)), None

            zeros = np.zeros_like(x[:, 0]), np.zeros_like(y[:, 0])
            f, g = t.lax.scan(balance, zeros, None, length=rounds)[0]
            return np.sum(np.exp(f[:, None] + g - cost) * cost)

        return t.value_and_grad(loss), (r(rows, 2), r(columns, 2))

    return Workload(build, 16 * rounds * rows * columns, has_loop=True)


def private_sgd(batch: int, *widths: int) -> Workload:
    """The mean of each example's gradient, clipped to unit norm."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(layers: Layers, x: Array, y: Array) -> Array:
            return np.sum((network(layers, x, np.tanh) - y) ** 2)

        def clipped(layers: Layers, x: Array, y: Array) -> Any:
            gradient = t.grad(loss)(layers, x, y)
            norm = np.sqrt(sum(np.sum(g**2) for g in t.tree.leaves(gradient)))
            return t.tree.map(lambda g: g / np.maximum(norm, 1), gradient)

        def mean(layers: Layers, xs: Array, ys: Array) -> Any:
            each = t.vmap(clipped, (None, 0, 0))(layers, xs, ys)
            return t.tree.map(lambda g: np.mean(g, axis=0), each)

        return mean, (dense_layers(r, *widths), r(batch, widths[0]), r(batch, widths[-1]))

    return Workload(build, 6 * batch * sum(i * o for i, o in itertools.pairwise(widths)))


def burgers(points: int, width: int) -> Workload:
    """A network fitted to a differential equation: a gradient of second derivatives."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(layers: Layers, xs: Array, times: Array) -> Array:
            def u(x: Array, time: Array) -> Array:
                return network(layers, np.stack([x, time]), np.tanh)[0]

            def residual(*at: Array) -> Array:
                u_x, u_t = t.grad(u, 0), t.grad(u, 1)
                return u_t(*at) + u(*at) * u_x(*at) - 0.01 * t.grad(u_x, 0)(*at)

            return np.mean(t.vmap(residual)(xs, times) ** 2)

        layers = dense_layers(r, 2, width, width, width, 1)
        return t.value_and_grad(loss), (layers, r(points), r(points))

    return Workload(build, 48 * points * width**2)


def vae_adam(batch: int, pixels: int, width: int, latent: int) -> Workload:
    """A whole training step of a variational autoencoder, with Adam's update."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(nets: list[Layers], x: Array, noise: Array) -> Array:
            mean, log_variance = np.split(network(nets[0], x, t.nn.gelu), 2, axis=-1)
            logits = network(nets[1], mean + np.exp(0.5 * log_variance) * noise, t.nn.gelu)
            divergence = 0.5 * np.sum(mean**2 + np.exp(log_variance) - log_variance - 1)
            return (np.sum(t.nn.softplus(logits) - x * logits) + divergence) / batch

        def step(nets: Any, m: Any, v: Any, x: Array, noise: Array) -> Any:
            value, g = t.value_and_grad(loss)(nets, x, noise)
            m = t.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, g)
            v = t.tree.map(lambda v, g: 0.999 * v + 0.001 * g**2, v, g)
            nets = t.tree.map(lambda w, m, v: w - 1e-3 * m / (np.sqrt(v) + 1e-8), nets, m, v)
            return value, nets, m, v

        shapes = (pixels, width, 2 * latent), (latent, width, pixels)
        nets, m, v = ([dense_layers(r, *widths) for widths in shapes] for _ in range(3))
        x = numpy.abs(numpy.tanh(r(batch, pixels)))
        return step, (nets, m, t.tree.map(lambda v: v * v + 0.01, v), x, r(batch, latent))

    return Workload(build, batch * width * (10 * pixels + 18 * latent))


def radiance_field(rays: int, samples: int, width: int) -> Workload:
    """Volume rendering of a small network, on sines of the position."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(layers: Layers, origins: Array, directions: Array, colours: Array) -> Array:
            depths = np.arange(samples) / samples
            points = origins[:, None] + depths[:, None] * directions[:, None]
            waves = [f(2**k * points) for k in range(4) for f in (np.sin, np.cos)]
            out = network(layers, np.concatenate([points, *waves], axis=-1), t.nn.silu)
            density = t.nn.softplus(out[..., 3]) * 4 / samples
            weights = np.exp(density - np.cumsum(density, axis=-1)) * (1 - np.exp(-density))
            seen = np.sum(weights[..., None] * t.nn.sigmoid(out[..., :3]), axis=1)
            return np.mean((seen - colours) ** 2)

        layers = dense_layers(r, 27, width, width, 4)
        return t.value_and_grad(loss), (layers, r(rays, 3), r(rays, 3), r(rays, 3))

    return Workload(build, rays * samples * width * (132 + 6 * width))


def poisson_tall(rows: int, columns: int, groups: int) -> Workload:
    """The log density of a hierarchical regression, as a sampler asks for it."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def density(w: Array, offsets: Array, x: Array, group: Array, counts: Array) -> Array:
            log_rate = x @ w + offsets[group]
            return np.sum(counts * log_rate - np.exp(log_rate)) - 0.5 * np.sum(offsets**2)

        data = r(rows, columns), r.labels(rows, groups), numpy.abs(r(rows, scale=3)).round()
        return t.value_and_grad(density, (0, 1)), (r(columns, scale=0.2), r(groups), *data)

    return Workload(build, 4 * rows * columns, "float64")


def lasso_wide(rows: int, columns: int, classes: int) -> Workload:
    """A sparse classifier with far more features than examples."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(w: Array, x: Array, labels: Array) -> Array:
            x = (x - np.mean(x, axis=0)) / np.std(x, axis=0)
            return mean_surprise(np, x @ w, labels) + 1e-3 * np.sum(np.abs(w))

        arguments = r.weights(columns, classes), r(rows, columns), r.labels(rows, classes)
        return t.value_and_grad(loss), arguments

    return Workload(build, rows * columns * (4 * classes + 5))


def contrastive(pairs: int, width: int) -> Workload:
    """Matches images to captions, with a softmax along each axis."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(images: Array, captions: Array) -> Array:
            a, b = (x / np.linalg.norm(x, axis=-1, keepdims=True) for x in (images, captions))
            logits = 10 * a @ b.T
            return np.mean(logsumexp(np, logits) + logsumexp(np, logits.T) - 2 * np.diag(logits))

        return t.value_and_grad(loss, (0, 1)), (r(pairs, width), r(pairs, width))

    return Workload(build, 6 * pairs**2 * width)


def denoise(height: int, width: int) -> Workload:
    """The total variation of a colour image."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(image: Array, noisy: Array) -> Array:
            down, across = image[1:, :-1] - image[:-1, :-1], image[:-1, 1:] - image[:-1, :-1]
            variation = np.sqrt(np.sum(down**2 + across**2, axis=-1) + 1e-3)
            return np.mean((image - noisy) ** 2) + 0.1 * np.mean(variation)

        return t.value_and_grad(loss), (r(height, width, 3), r(height, width, 3))

    return Workload(build, 50 * height * width)


def cart_pole(steps: int, width: int) -> Workload:
    """A tiny controller, trained through a simulation of four numbers."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(policy: Layers, start: Array) -> Array:
            def step(state: Array, _: None) -> tuple[Array, Array]:
                _x, speed, angle, spin = state
                push = network(policy, state, np.tanh)[0] + 0.05 * spin**2 * np.sin(angle)
                turn = -9.8 * np.sin(angle) - np.cos(angle) * push - 0.5 * spin
                rates = np.stack([speed, push - 0.05 * turn * np.cos(angle) - speed, spin, turn])
                return state + 0.005 * rates, np.sum(state**2)

            return np.mean(t.lax.scan(step, start, None, length=steps)[1])

        return t.value_and_grad(loss), (dense_layers(r, 4, width, 1), r(4, scale=0.3))

    return Workload(build, steps * (30 * width + 90), has_loop=True)


def experts(tokens: int, width: int, count: int) -> Workload:
    """A soft mixture of experts."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(gate: Array, w: Array, x: Array) -> Array:
            each = np.tanh(np.einsum("nd,edo->neo", x, w))
            return np.mean(np.einsum("ne,neo->no", softmax(np, x @ gate), each) ** 2)

        w = r(count, width, width, scale=width**-0.5)
        return t.value_and_grad(loss, (0, 1)), (r.weights(width, count), w, r(tokens, width))

    return Workload(build, 4 * tokens * count * width * (width + 2))


def k_means(points: int, centres: int, width: int) -> Workload:
    """The distance from each point to its nearest centre."""

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def loss(c: Array, x: Array) -> Array:
            return -np.mean(np.max(-np.sum((x[:, None] - c[None]) ** 2, axis=-1), axis=-1))

        return t.value_and_grad(loss), (r(centres, width), r(points, width))

    return Workload(build, 3 * points * centres * width)


PROGRAMS = {
    "convnet": partial(convnet, 31, 28),
    "graph_net": partial(graph_net, 5003, 40009, 24),
    "kalman": partial(kalman, 2003, 7),
    "char_gru": partial(char_gru, 251, 96, 67),
    "monte_carlo": partial(monte_carlo, 20011, 61),
    "word_vectors": partial(word_vectors, 4099, 50021, 48, 5),
    "hidden_markov": partial(hidden_markov, 211, 13, 37, 101),
    "sinkhorn": partial(sinkhorn, 509, 383, 20),
    "private_sgd": partial(private_sgd, 257, 101, 127, 61, 3),
    "burgers": partial(burgers, 4001, 40),
    "vae_adam": partial(vae_adam, 100, 784, 400, 20),
    "radiance_field": partial(radiance_field, 509, 47, 48),
    "poisson_tall": partial(poisson_tall, 300007, 7, 85),
    "lasso_wide": partial(lasso_wide, 29, 100003, 3),
    "contrastive": partial(contrastive, 1021, 96),
    "denoise": partial(denoise, 719, 1279),
    "cart_pole": partial(cart_pole, 1000, 11),
    "experts": partial(experts, 2003, 59, 7),
    "k_means": partial(k_means, 10007, 43, 13),
}
