"""NumPy's functions, on Cotan's arrays. Each module here lists its own in `__all__`."""

from cotan.numpy import indexing as indexing
from cotan.numpy import linalg as linalg
from cotan.numpy.contractions import *  # noqa: F403
from cotan.numpy.creation import *  # noqa: F403
from cotan.numpy.dtypes import *  # noqa: F403
from cotan.numpy.elementwise import *  # noqa: F403
from cotan.numpy.functions import *  # noqa: F403
from cotan.numpy.indexing import *  # noqa: F403
from cotan.numpy.positions import *  # noqa: F403
from cotan.numpy.reductions import *  # noqa: F403
from cotan.numpy.shapes import *  # noqa: F403
from cotan.numpy.sorting import *  # noqa: F403
from cotan.numpy.statistics import *  # noqa: F403
