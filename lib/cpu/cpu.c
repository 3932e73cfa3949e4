#include "cpu/cpu.h"

#include "cpu/emit.h"

#include <mlir-c/Conversion.h>
#include <mlir-c/Pass.h>

static bool convert_to_llvm(ir_op module) {
  MlirPassManager passes = mlirPassManagerCreate(mlirOperationGetContext(module));
  mlirPassManagerEnableVerifier(passes, false);
  mlirPassManagerAddOwnedPass(passes, mlirCreateConversionSCFToControlFlowPass());
  mlirPassManagerAddOwnedPass(passes, mlirCreateConversionConvertToLLVMPass());
  bool converted = mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(passes, module));
  mlirPassManagerDestroy(passes);
  return converted;
}

static bool run(pass_job *job) {
  target t;
  if (!target_from_options(job, &t))
    return false;
  IR_EACH_OP (function, ir_body(job->module)) {
    if (!ir_is(function, "func.func"))
      continue;
    if (!IR_NULL(ir_body(function))) {
      graph *g = graph_read(job->arena, function);
      if (!g)
        return false;
      cpu_emit_function(g, NULL, cpu_emit_plain);
    }
    mlirOperationDestroy(function);
  }
  return convert_to_llvm(job->module);
}

const ct_pass ct_pass_to_cpu = {
    .name = "ct-to-cpu",
    .summary = "Emit CPU code in the LLVM dialect",
    .options = TARGET_OPTIONS,
    .run = run,
};
