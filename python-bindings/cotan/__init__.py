"""Cotan, a differentiable tensor compiler, with the interface of JAX.

import cotan as ct
import cotan.numpy as np

loss = lambda w, x: np.sum(np.tanh(x @ w))
value, gradient = ct.jit(ct.value_and_grad(loss))(w, x)
"""

from cotan import (
    ad_checkpoint,
    config,
    debug,
    errors,
    lax,
    named,
    nn,
    numpy,
    random,
    scipy,
    stages,
    tree,
    tree_util,
)
from cotan._array import Array, ArrayLike
from cotan._autodiff import grad, jvp, value_and_grad, vjp
from cotan._batching import vmap
from cotan._callbacks import pure_callback
from cotan._core import VERSION as __version__
from cotan._custom import custom_jvp, custom_vjp
from cotan._extend import expr, load_plugin, transform
from cotan._jacobians import hessian, jacfwd, jacobian, jacrev, linearize
from cotan._jit import eval_shape, jit
from cotan._primitive import ops
from cotan._transfer import (
    block_until_ready,
    device_get,
    device_put,
    to_column_major,
    to_png,
    to_row_major,
)
from cotan.ad_checkpoint import checkpoint, remat
from cotan.stages import ShapeDtypeStruct, compile

__all__ = [
    "Array",
    "ArrayLike",
    "ShapeDtypeStruct",
    "__version__",
    "ad_checkpoint",
    "block_until_ready",
    "checkpoint",
    "compile",
    "config",
    "custom_jvp",
    "custom_vjp",
    "debug",
    "device_get",
    "device_put",
    "errors",
    "eval_shape",
    "expr",
    "grad",
    "hessian",
    "jacfwd",
    "jacobian",
    "jacrev",
    "jit",
    "jvp",
    "lax",
    "linearize",
    "load_plugin",
    "named",
    "nn",
    "numpy",
    "ops",
    "pure_callback",
    "random",
    "remat",
    "scipy",
    "stages",
    "to_column_major",
    "to_png",
    "to_row_major",
    "transform",
    "tree",
    "tree_util",
    "value_and_grad",
    "vjp",
    "vmap",
]
