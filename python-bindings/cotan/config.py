"""Settings of the whole process."""

from cotan import _core

__all__ = ["read", "update"]

_values = {
    # Creation functions give float64 in place of float32.
    "jax_enable_x64": False,
    # A call whose result holds a NaN raises an error that names the op that made it.
    "jax_debug_nans": False,
    # Kernels are the plain loops of `tensor-run -O0`.
    "cotan_oracle": False,
}


def read(name: str) -> bool:
    if name not in _values:
        raise AttributeError(f"there is no setting {name!r}; there are {', '.join(_values)}")
    return _values[name]


def update(name: str, value: bool) -> None:
    read(name)
    _values[name] = bool(value)
    _core.set_settings(state())


def state() -> int:
    """All the settings, as part of a cache's key."""
    return sum(value << place for place, value in enumerate(_values.values()))
