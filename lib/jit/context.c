#include "dialect/context.h"
#include "jit/pipeline.h"

ct_context *ct_context_create(void) {
  MlirDialectRegistry registry = pipeline_dialects();
  ct_context *context = context_create(registry);
  mlirDialectRegistryDestroy(registry);
  return context;
}
