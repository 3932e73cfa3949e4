// What the machine can do, measured on the threads of the pool.
#ifndef COTAN_JIT_ROOFLINE_H
#define COTAN_JIT_ROOFLINE_H

#include "cotan/run.h"

// Flops of f32 in a second, with a target's instructions. 0 after explaining a failure.
double roofline_peak(const char *target, int threads, ct_failure *failure);

// Bytes read and written in a second by a copy that spans this many. 0 when out of memory.
double roofline_bandwidth(size_t bytes, int threads);

#endif
