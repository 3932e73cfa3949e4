"""Cotan, a differentiable tensor compiler, with the interface of JAX.

import cotan as ct
import cotan.numpy as np

loss = lambda w, x: np.sum(np.tanh(x @ w))
value, gradient = ct.jit(ct.value_and_grad(loss))(w, x)
"""

from cotan import config, errors, lax, nn, numpy, random, scipy, stages, tree, tree_util
from cotan._array import Array, ArrayLike
from cotan._autodiff import grad, jvp, value_and_grad, vjp
from cotan._core import VERSION as __version__
from cotan._jit import eval_shape, jit
from cotan._primitive import ops
from cotan._transfer import block_until_ready, device_get, device_put
from cotan.stages import ShapeDtypeStruct, compile

__all__ = [
    "Array",
    "ArrayLike",
    "ShapeDtypeStruct",
    "__version__",
    "block_until_ready",
    "compile",
    "config",
    "device_get",
    "device_put",
    "errors",
    "eval_shape",
    "grad",
    "jit",
    "jvp",
    "lax",
    "nn",
    "numpy",
    "ops",
    "scipy",
    "random",
    "stages",
    "tree",
    "tree_util",
    "value_and_grad",
    "vjp",
]
