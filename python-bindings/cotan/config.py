"""Settings of the whole process. Each starts from the environment variable of its name in
capitals, and reads as an attribute of this module."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from cotan import _core
from cotan._devices import devices

__all__ = ["read", "update"]

_values = {
    name: os.environ.get(name.upper(), "").strip().lower() in ("1", "true", "t", "yes", "y", "on")
    for name in (
        # Creation functions give float64 in place of float32.
        "jax_enable_x64",
        # A call whose result holds a NaN raises an error that names the op that made it.
        "jax_debug_nans",
        # A function under jit runs an op at a time, so that Python can see its values.
        "jax_disable_jit",
        # Kernels are the plain loops of `tensor-run -O0`.
        "cotan_oracle",
    )
}


def read(name: str) -> bool:
    if name not in _values:
        raise AttributeError(f"there is no setting {name!r}; there are {', '.join(_values)}")
    return _values[name]


__getattr__ = read


def update(name: str, value: Any) -> None:
    if name in ("jax_platform_name", "jax_platforms"):
        devices(value or None)
    elif name != "jax_default_matmul_precision":  # products always have their dtype's full one
        read(name)
        _values[name] = bool(value)
        _core.set_settings(state())


def state() -> int:
    """All the settings, as part of a cache's key."""
    return sum(value << place for place, value in enumerate(_values.values()))


@contextmanager
def _set_within(name: str, value: bool) -> Iterator[None]:
    before = read(name)
    update(name, value)
    try:
        yield
    finally:
        update(name, before)


def enable_x64(new_val: bool = True) -> AbstractContextManager[None]:
    """Sets jax_enable_x64, for every thread, inside a `with` block."""
    return _set_within("jax_enable_x64", new_val)


def disable_jit(disable: bool = True) -> AbstractContextManager[None]:
    """Sets jax_disable_jit, for every thread, inside a `with` block."""
    return _set_within("jax_disable_jit", disable)
