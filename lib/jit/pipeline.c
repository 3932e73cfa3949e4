#include "jit/pipeline.h"

#include "cpu/cpu.h"
#include "structured/structured.h"

const ct_pass *const pipeline_passes[] = {
    &ct_pass_to_cpu,
    NULL,
};

MlirDialectRegistry pipeline_dialects(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  bridge_insert_upstream(registry);
  bridge_insert_dialect(registry, &ctl_dialect);
  return registry;
}

bool pipeline_compile(ir_op module, const pipeline_options *options) {
  (void)options;
  return ir_error(module, "the pipeline has no stages");
}
