// Results that only repeat an argument or an earlier result, which a kernel need not write.
#ifndef COTAN_JIT_REPEATS_H
#define COTAN_JIT_REPEATS_H

#include "ir/ir.h"

// Removes them from a simplified function, and writes what ct_kernel_holders gives.
void drop_repeats(arena *a, ir_op function, int *holders);

#endif
