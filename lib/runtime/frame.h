// The host's side of a call_frame: where compiled code gets its threads and leaves its errors.
#ifndef COTAN_RUNTIME_FRAME_H
#define COTAN_RUNTIME_FRAME_H

#include "runtime/kernel.h"

#include <stdatomic.h>

typedef struct {
  call_frame abi;
  const ct_kernel *kernel;
  ct_failure *failure; // Receives the error of the lowest site. May be null.
  _Atomic(int64_t) lowest_site;
  atomic_bool writing;
} host_frame;

void frame_start(host_frame *frame, const ct_kernel *kernel, ct_failure *failure);

static inline bool frame_failed(host_frame *frame) {
  return atomic_load(&frame->lowest_site) != INT64_MAX;
}

#endif
