// From the LLVM dialect to an object file for the host's processor.
#ifndef COTAN_JIT_CODEGEN_H
#define COTAN_JIT_CODEGEN_H

#include "cotan/run.h"

#include <llvm-c/Error.h>
#include <llvm-c/Types.h>
#include <mlir-c/IR.h>

// Follows the options' target and dump. The caller owns the object, which is null on failure.
LLVMMemoryBufferRef codegen_object(MlirOperation module, const ct_options *options,
                                   ct_failure *failure);

// Whether `error` is null. Any other is consumed, and added to the failure's message.
bool llvm_succeeded(LLVMErrorRef error, ct_failure *failure);

#endif
