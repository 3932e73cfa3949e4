// Keeps one of each set of equal functions, so that a layer that repeats is compiled once.
#ifndef COTAN_CPU_MERGE_H
#define COTAN_CPU_MERGE_H

#include "ir/build.h"

// Adds a finished llvm.func to those that are known, and returns its name. If one of them is equal
// to it, destroys it instead, and returns that one's name.
const char *merge_function(arena *a, map *known, ir_op function);

#endif
