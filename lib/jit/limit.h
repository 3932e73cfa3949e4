// Choosing how many snapshots reversed loops keep, to stay within ct_options.memory_limit.
#ifndef COTAN_JIT_LIMIT_H
#define COTAN_JIT_LIMIT_H

#include "cotan/run.h"

// Compiles the function a few times, and measures each kernel's workspace. Null after an error.
ct_kernel *compile_within_limit(ct_function *function, ct_options options);

#endif
