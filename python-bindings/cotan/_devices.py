"""Where arrays live: the CPU is the one device."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Device:
    platform: str
    id: int


CPU = Device("cpu", 0)


def devices(backend: str | None = None) -> list[Device]:
    if backend not in (None, CPU.platform):
        raise RuntimeError(f"there is no backend {backend!r}; Cotan runs on {CPU.platform!r}")
    return [CPU]


def device_count(backend: str | None = None) -> int:
    return len(devices(backend))


def default_backend() -> str:
    return CPU.platform
