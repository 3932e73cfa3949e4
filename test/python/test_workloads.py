"""The benchmark programs, at small and odd sizes: one source, on Cotan and on JAX."""

import jax
import jax.numpy as jnp
import numpy
import programs
import pytest
import workloads
from checks import assert_close

import cotan as ct
import cotan.numpy as np

SMALL = {
    "mlp": workloads.mlp(9, 21, 17, 5),
    "norm_gelu": workloads.norm_gelu(37, 19),
    "cross_entropy": workloads.cross_entropy(13, 70),
    "attention": workloads.attention(2, 3, 11, 5),
    "gpt_block": workloads.gpt_block(2, 7, 6, 2),
    "lstm": workloads.lstm(5, 3, 7),
    "ode": workloads.ode(10, 7),
    "heat": workloads.heat(6, 19),
    "pair_forces": workloads.pair_forces(41),
    "gmm": workloads.gmm(11, 3, 5),
    "logistic": workloads.logistic(33, 7),
    "hvp": workloads.hvp(5, 9),
    "convnet": programs.convnet(2, 8),
    "graph_net": programs.graph_net(7, 19, 3),
    "kalman": programs.kalman(5, 3),
    "char_gru": programs.char_gru(5, 3, 7),
    "monte_carlo": programs.monte_carlo(23, 5),
    "word_vectors": programs.word_vectors(11, 13, 3, 2),
    "hidden_markov": programs.hidden_markov(5, 2, 3, 7),
    "sinkhorn": programs.sinkhorn(7, 5, 3),
    "private_sgd": programs.private_sgd(7, 5, 3, 2),
    "burgers": programs.burgers(7, 3),
    "vae_adam": programs.vae_adam(3, 7, 5, 2),
    "radiance_field": programs.radiance_field(3, 5, 7),
    "poisson_tall": programs.poisson_tall(101, 3, 5),
    "lasso_wide": programs.lasso_wide(5, 101, 3),
    "contrastive": programs.contrastive(7, 5),
    "denoise": programs.denoise(5, 7),
    "experts": programs.experts(7, 5, 3),
    "k_means": programs.k_means(11, 5, 3),
    "cart_pole": programs.cart_pole(5, 3),
}


@pytest.mark.parametrize("name", SMALL)
def test_agrees_with_jax(name: str) -> None:
    workload = SMALL[name]
    with jax.enable_x64():
        function, arguments = workload.build(jax, jnp, workloads.Sampler(workload.dtype))
        expected = jax.jit(function)(*arguments)
    function, arguments = workload.build(ct, np, workloads.Sampler(workload.dtype))
    assert_close(ct.jit(function)(*arguments), expected)
    assert_close(function(*ct.device_put(arguments)), expected)


def test_arrays_pass_between_jax_and_cotan_without_a_copy() -> None:
    theirs = jnp.arange(6.0).reshape(2, 3)
    ours = np.asarray(theirs)
    assert numpy.asarray(ours).ctypes.data == theirs.unsafe_buffer_pointer()
    assert_close(jnp.from_dlpack(ours + 1), theirs + 1)
