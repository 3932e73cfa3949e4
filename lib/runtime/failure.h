// Writing a ct_failure, with no allocation. A message too long for it is cut off.
#ifndef COTAN_RUNTIME_FAILURE_H
#define COTAN_RUNTIME_FAILURE_H

#include "cotan/run.h"

// Replaces the message of `failure`, unless that is null.
__attribute__((cold, format(printf, 2, 3))) void failure_set(ct_failure *failure,
                                                             const char *format, ...);

// Adds to the message of `failure`, unless that is null.
__attribute__((cold, format(printf, 2, 3))) void failure_append(ct_failure *failure,
                                                                const char *format, ...);

// Sets the message and gives `result`, as in `return FAIL(failure, false, "no %s", name)`.
#define FAIL(failure, result, ...) (failure_set(failure, __VA_ARGS__), result)

#endif
