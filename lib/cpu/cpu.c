#include "cpu/cpu.h"

#include "cpu/emit.h"
#include "cpu/halves.h"
#include "schedule/schedule.h"
#include "schedule/stage.h"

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

static bool emit(arena *a, ir_op function, target t) {
  // The oracle converts with integers, and so checks the instructions.
  if (!halves_to_bits(a, function, t.converts_f16 && schedule_is_recorded(function)))
    return false;
  graph *g = graph_read(a, function);
  if (!g)
    return false;
  if (!schedule_is_recorded(function)) {
    cpu_emit_function(g, NULL, cpu_emit_plain);
    return true;
  }
  if (!ir_has(function, PLAN_SLOTS))
    return ir_error(function, "has no memory plan; run --ct-plan-memory after --ct-fuse");
  if (!schedule_restore(g, &t))
    return false;
  cpu_emit_function(g, &t, cpu_emit_scheduled);
  return true;
}

static bool run(pass_job *job) {
  target t;
  if (!target_from_options(job, &t))
    return false;
  IR_EACH_OP (function, ir_body(job->module)) {
    if (graph_is_function(function) && !emit(job->arena, function, t))
      return false;
    if (ir_is(function, "func.func"))
      mlirOperationDestroy(function);
  }
  return convert_to_llvm(job->module);
}

const ct_pass ct_pass_to_cpu = {
    .name = "ct-to-cpu",
    .summary = "Emit CPU code in the LLVM dialect",
    .options = TARGET_OPTIONS " timed",
    .run = run,
};
