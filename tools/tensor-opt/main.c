// tensor-opt: mlir-opt with Cotan's dialects and passes.
#include "dialect/bridge.h"
#include "jit/pipeline.h"

static bool run(const void *pass, MlirOperation module, const char *options) {
  return pass_run(pass, module, options);
}

int main(int argc, char **argv) {
  for (const ct_pass *const *pass = pipeline_passes; *pass; pass++)
    bridge_register_pass((bridge_pass){(*pass)->name, (*pass)->summary, *pass, run});
  return bridge_opt_main(argc, argv, "Cotan's pass driver\n", pipeline_dialects());
}
