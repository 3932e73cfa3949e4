"""Cotan, a differentiable tensor compiler, with the interface of JAX.

import cotan as ct
import cotan.numpy as np

loss = lambda w, x: np.sum(np.tanh(x @ w))
value, gradient = ct.jit(ct.value_and_grad(loss))(w, x)
"""

from cotan import (
    ad_checkpoint,
    config,
    core,
    debug,
    errors,
    flatten_util,
    lax,
    named,
    nn,
    numpy,
    random,
    scipy,
    stages,
    tree,
    tree_util,
    typing,
)
from cotan._array import Array, ArrayLike
from cotan._autodiff import grad, jvp, linear_transpose, value_and_grad, vjp
from cotan._batching import vmap
from cotan._callbacks import pure_callback
from cotan._core import VERSION as __version__
from cotan._custom import closure_convert, custom_gradient, custom_jvp, custom_vjp
from cotan._devices import Device, default_backend, device_count, devices
from cotan._extend import expr, load_plugin, transform
from cotan._jacobians import hessian, jacfwd, jacobian, jacrev, linearize
from cotan._jit import clear_caches, eval_shape, jit, make_jaxpr
from cotan._primitive import ops
from cotan._profile import named_scope, profile
from cotan._transfer import (
    block_until_ready,
    device_get,
    device_put,
    to_column_major,
    to_png,
    to_row_major,
)
from cotan.ad_checkpoint import checkpoint, checkpoint_policies, remat
from cotan.config import disable_jit, enable_x64
from cotan.stages import ShapeDtypeStruct, compile

__all__ = [
    "Array",
    "ArrayLike",
    "Device",
    "ShapeDtypeStruct",
    "__version__",
    "ad_checkpoint",
    "block_until_ready",
    "checkpoint",
    "checkpoint_policies",
    "clear_caches",
    "closure_convert",
    "compile",
    "config",
    "core",
    "custom_gradient",
    "custom_jvp",
    "custom_vjp",
    "debug",
    "default_backend",
    "device_count",
    "device_get",
    "device_put",
    "devices",
    "disable_jit",
    "enable_x64",
    "errors",
    "eval_shape",
    "expr",
    "flatten_util",
    "grad",
    "hessian",
    "jacfwd",
    "jacobian",
    "jacrev",
    "jit",
    "jvp",
    "lax",
    "linear_transpose",
    "linearize",
    "load_plugin",
    "make_jaxpr",
    "named",
    "named_scope",
    "nn",
    "numpy",
    "ops",
    "profile",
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
    "typing",
    "value_and_grad",
    "vjp",
    "vmap",
]
