// Linking an object file into the process, as a kernel that ct_kernel_destroy unloads.
#ifndef COTAN_JIT_LOAD_H
#define COTAN_JIT_LOAD_H

#include "cotan/run.h"

#include <llvm-c/Types.h>

// Takes the object, which defines the symbols of runtime/abi.h for the signature's name, and copies
// the signature and the options' host functions. Null on failure.
ct_kernel *kernel_load(LLVMMemoryBufferRef object, const ct_signature *signature, const ct_options *options,
                       ct_failure *failure);

#endif
