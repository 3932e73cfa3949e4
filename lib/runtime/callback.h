// A kernel's calls back to its host.
#ifndef COTAN_RUNTIME_CALLBACK_H
#define COTAN_RUNTIME_CALLBACK_H

#include "runtime/abi.h"
#include "runtime/kernel.h"

// The entry that serves a name, or null.
const ct_host_function *callback_find(const ct_host_function *functions, int count,
                                      const char *name);

// Calls a function's `code` with the buffers, then its data.
bool callback_call_code(const ct_host_function *function, const ct_host_request *request,
                        void *const *buffers, ct_failure *failure);

// The `call` of a host_frame. Once the call has failed, it gives zeros and calls nothing.
void callback_run(call_frame *abi, const char *callee, void *const *buffers,
                  const int64_t *extents);

#endif
