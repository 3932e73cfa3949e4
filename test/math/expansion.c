#include "expansion.h"

#include "ir/arith.h"
#include "jit/codegen.h"
#include "jit/load.h"
#include "jit/pipeline.h"
#include "runtime/kernel.h"

#include <mlir-c/Conversion.h>
#include <mlir-c/Dialect/LLVM.h>
#include <mlir-c/Pass.h>
#include <stdio.h>

typedef struct {
  const char *op_name;
  const expansion *expansion;
  ir_op module;
} request;

// The two symbols that a kernel has. The plan is never called, and `run` takes two pointers.
static bool define(arena *a, void *data) {
  const request *r = data;
  const expansion *e = r->expansion;
  ir_builder top = ir_at_end(a, ir_body(r->module));
  ir_builder b = ir_at_end(a, ir_body(ir_function(&top, "f.plan", (ir_types){0}, (ir_types){0})));
  ir_return(&b, (ir_values){0});

  ir_type pointer = mlirLLVMPointerTypeGet(b.context, 0);
  b = ir_at_end(a, ir_body(ir_function(&top, "f.run", IR_TYPES(pointer, pointer), (ir_types){0})));
  ir_type type = ir_vector_type(ir_float_type(&b, e->bits), e->lanes);
  ir_named aligned = {"alignment", ir_int_attr(b.context, e->bits / 8)};
  ir_value x = IR_PURE(&b, "llvm.load", IR_VALUES(ir_argument(b.block, 0)), IR_TYPES(type),
                       .attrs = {aligned});
  ir_value y = math_expand(&b, r->op_name, IR_VALUES(x), &e->target->math);
  if (IR_NULL(y))
    return false;
  IR_CREATE(&b, "llvm.store", IR_VALUES(y, ir_argument(b.block, 1)), .attrs = {aligned});
  ir_return(&b, (ir_values){0});
  return mlirOperationVerify(r->module);
}

static ct_kernel *load(ir_op module, const char *features) {
  MlirPassManager passes = mlirPassManagerCreate(mlirOperationGetContext(module));
  mlirPassManagerAddOwnedPass(passes, mlirCreateConversionConvertToLLVMPass());
  bool converted = mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(passes, module));
  mlirPassManagerDestroy(passes);
  if (!converted)
    return NULL;
  ct_failure failure;
  LLVMMemoryBufferRef object =
      codegen_object(module, &(ct_options){.features = features}, &failure);
  ct_kernel *kernel = object ? kernel_load(object, &(ct_signature){"f"}, 1, &failure) : NULL;
  if (!kernel)
    (void)fprintf(stderr, "%s\n", failure.message);
  return kernel;
}

bool expansion_runs_here(const expansion_target *target) {
  return codegen_check_features(target->features, NULL);
}

expansion expansion_compile(const char *op_name, int bits, int lanes,
                            const expansion_target *target) {
  expansion e = {.bits = bits, .lanes = lanes, .target = target};
  (void)snprintf(e.title, sizeof e.title, "%s on %d x f%d, %s", op_name, lanes, bits, target->name);
  MlirDialectRegistry registry = pipeline_dialects();
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirContextLoadAllAvailableDialects(context);
  ir_op module = mlirModuleGetOperation(mlirModuleCreateEmpty(mlirLocationUnknownGet(context)));
  if (arena_scope(define, &(request){op_name, &e, module}) == ARENA_DONE)
    e.kernel = load(module, target->features);
  mlirOperationDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return e;
}

void expansion_run(const expansion *e, const void *in, void *out) {
  ((void (*)(const void *, void *))(ct_code)e->kernel->run)(in, out);
}
