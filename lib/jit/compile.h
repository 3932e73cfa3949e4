// What the profiler shares with ct_compile.
#ifndef COTAN_JIT_COMPILE_H
#define COTAN_JIT_COMPILE_H

#include "cotan/run.h"

// Fills in the defaults of options, which may be null, for code that will run here. False after
// recording an error.
bool compile_complete_options(ct_context *context, const ct_options *given, ct_options *options);

typedef enum { COMPILE_PLAIN, COMPILE_FINDING_NANS, COMPILE_TIMED } compile_mode;

// Takes complete options. Null after recording an error.
ct_kernel *compile_kernel(const ct_function *function, const ct_options *options,
                          compile_mode mode);

#endif
