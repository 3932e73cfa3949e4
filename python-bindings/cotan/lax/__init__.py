"""Control flow, and the ops by the names that jax.lax gives them."""

from cotan.lax.arrays import *  # noqa: F403
from cotan.lax.bits import *  # noqa: F403
from cotan.lax.branches import *  # noqa: F403
from cotan.lax.functions import *  # noqa: F403
from cotan.lax.loops import *  # noqa: F403
from cotan.lax.operations import *  # noqa: F403
from cotan.lax.shapes import *  # noqa: F403
from cotan.lax.windows import *  # noqa: F403
