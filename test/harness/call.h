// A call in this process, on memory that is fenced by unmapped pages.
#ifndef COTAN_TEST_HARNESS_CALL_H
#define COTAN_TEST_HARNESS_CALL_H

#include "array.h"

// Serves ct.print, and a ct.host_call whose result is its operand.
extern const ct_host_function harness_host;

// The outputs and the workspace start as NaN.
ct_status call_here(const ct_kernel *kernel, const arrays *inputs, bool strided, arrays *outputs,
                    ct_failure *failure);

#endif
