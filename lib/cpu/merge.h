// Makes one function of each set of equal ones, so that a layer that repeats compiles once.
#ifndef COTAN_CPU_MERGE_H
#define COTAN_CPU_MERGE_H

#include "ir/ir.h"

// Takes the module's internal llvm.func ops, each of which must come after its callers.
// False after reporting an error.
bool merge_equal_functions(arena *a, ir_op module);

#endif
