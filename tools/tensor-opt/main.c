// tensor-opt: mlir-opt with Cotan's dialects and passes.
#include "cotan/extend.h"
#include "dialect/bridge.h"
#include "dialect/context.h"
#include "jit/pipeline.h"
#include "jit/plugins.h"

#include <stdio.h>
#include <string.h>

static bool run(const void *pass, MlirOperation module, const char *options) {
  return pass_run(pass, module, options);
}

// Takes each --load-plugin off the command line, since its passes must be known before MLIR reads
// the rest.
static bool load_plugins(int *argc, char **argv) {
  static const char flag[] = "--load-plugin";
  int kept = 1;
  for (int i = 1; i < *argc; i++) {
    size_t length = strcspn(argv[i], "=");
    if (length != strlen(flag) || strncmp(argv[i], flag, length) != 0) {
      argv[kept++] = argv[i];
      continue;
    }
    const char *path = argv[i][length] ? argv[i] + length + 1 : argv[++i];
    ct_failure failure = {"--load-plugin needs a path"};
    if (!path || ct_load_plugin(path, &failure) != CT_OK) {
      (void)fprintf(stderr, "tensor-opt: error: %s\n", failure.message);
      return false;
    }
  }
  argv[kept] = NULL;
  *argc = kept;
  return true;
}

int main(int argc, char **argv) {
  if (!load_plugins(&argc, argv))
    return 1;
  for (int i = 0; pass_at(i); i++)
    bridge_register_pass((bridge_pass){pass_at(i)->name, pass_at(i)->summary, pass_at(i), run});
  return bridge_opt_main(
      argc, argv, "Cotan's pass driver. --load-plugin FILE adds a plug-in's ops and passes.\n",
      pipeline_dialects(), program_start);
}
