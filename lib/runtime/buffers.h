// The process's pool of buffers, for workspaces and tensors. First touching fresh pages costs more
// than most kernels that fill them, so large buffers are kept for reuse, up to an eighth of the
// machine's memory, and are advised for huge pages. Safe from any thread, and across a fork.
#ifndef COTAN_RUNTIME_BUFFERS_H
#define COTAN_RUNTIME_BUFFERS_H

#include <stddef.h>

// Gives `size` bytes of any contents, aligned to WORKSPACE_ALIGNMENT, or null if there is no room.
void *buffer_acquire(size_t size);

// Takes back a buffer, or null.
void buffer_release(void *buffer);

// The bytes that the pool keeps for reuse.
size_t buffers_idle_size(void);

#endif
