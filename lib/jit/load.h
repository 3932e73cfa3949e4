// Linking an object file into the process, as a kernel that ct_kernel_destroy unloads.
#ifndef COTAN_JIT_LOAD_H
#define COTAN_JIT_LOAD_H

#include "jit/codegen.h"

// Takes objects from the list, which define the symbols of runtime/abi.h for a function @symbol.
// Copies the function's signature, the holders of its results, and the host functions of the
// options, which are complete. Null on failure.
ct_kernel *kernel_load(object_list *objects, const char *symbol, const ct_signature *signature,
                       const int *holders, const ct_options *options, ct_failure *failure);

#endif
