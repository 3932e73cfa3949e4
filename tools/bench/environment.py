"""The environment of a process that is timed."""

import os

# Without these, a peer spends much of a call faulting in the pages that the last call gave back.
WARM_ALLOCATOR = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "4000000000",
    "MALLOC_TOP_PAD_": "268435456",
    "MALLOC_ARENA_MAX": "1",
}
UNSET = {*WARM_ALLOCATOR, "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "JAX_COMPILATION_CACHE_DIR"}
SETTINGS = {"JAX_PLATFORMS": "cpu", "COTAN_CACHE_DIR": ""}


def environment(settings: dict[str, str]) -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if k not in UNSET} | SETTINGS | settings
