// The passes, the order in which they compile a module, and the dialects that they need.
#ifndef COTAN_JIT_PIPELINE_H
#define COTAN_JIT_PIPELINE_H

#include "ir/pass.h"

// Every pass, up to a null.
extern const ct_pass *const pipeline_passes[];

// The caller destroys it. A context must load all of its dialects before a pass runs.
MlirDialectRegistry pipeline_dialects(void);

typedef struct {
  bool oracle;        // plain loops in place of the scheduler
  bool timed;         // the code reports each kernel as it ends
  int threads;        // at least 1
  const char *target; // a processor's name
  // If set, sees the module after each stage; false stops the compilation.
  bool (*after_stage)(void *data, const char *stage, ir_op module);
  void *data;
} pipeline_options;

// In turn these take a module to simplified ct with no derivative left to take, to the lowered IR,
// and to the LLVM dialect, as runtime/abi.h describes. False after reporting an error as a
// diagnostic.
bool pipeline_differentiate(ir_op module, const pipeline_options *options);
bool pipeline_lower(ir_op module, const pipeline_options *options);
bool pipeline_emit(ir_op module, const pipeline_options *options);

#endif
