"""The parts of neural networks: those of jax.nn, and the layers that it leaves to libraries."""

from cotan.nn import initializers as initializers
from cotan.nn.activations import *  # noqa: F403
from cotan.nn.layers import *  # noqa: F403
from cotan.scipy.special import logsumexp as logsumexp
