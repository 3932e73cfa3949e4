// From the LLVM dialect to object files.
#ifndef COTAN_JIT_CODEGEN_H
#define COTAN_JIT_CODEGEN_H

#include "cotan/run.h"
#include "jit/shards.h"

#include <llvm-c/Error.h>
#include <llvm-c/Types.h>

// Object files that are linked together.
typedef struct {
  LLVMMemoryBufferRef at[MAX_SHARDS];
  int count;
} object_list;

void objects_free(object_list *objects);

// Takes the module apart, and compiles it on up to `threads` threads; one thread gives one object.
// Follows the options' target, oracle and dump. On failure there are no objects.
bool codegen_objects(ir_op module, const ct_options *options, int threads, object_list *objects,
                     ct_failure *failure);

// Registers the architectures, once, for the code generator and for the linker.
void llvm_prepare(void);
// Whether `error` is null. Any other is consumed, and added to the failure's message.
bool llvm_succeeded(LLVMErrorRef error, ct_failure *failure);

#endif
