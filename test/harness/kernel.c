#include "kernel.h"

#include "call.h"
#include "emulator.h"
#include "schedule/processor.h"

static const struct {
  const char *name;
  ct_options options;
} targets[] = {
    [ORACLE] = {"the oracle", {.threads = 1, .oracle = true}},
    [HOST_SERIAL] = {"the host on 1 thread", {.threads = 1}},
    [HOST_THREADED] = {"the host on 4 threads", {.threads = 4}},
    [AVX2_THREADED] = {"AVX2 on 3 threads", {.threads = 3, .target = "avx2"}},
    [BASELINE_SERIAL] = {"SSE2 on 1 thread", {.threads = 1, .target = "x86-64"}},
};

target tuned_in_turn(unsigned turn) {
  return (target)(1 + turn % (TARGET_COUNT - 1));
}

const char *target_name(target where) {
  if (where != ORACLE && emulator_is_wanted())
    return targets[where].options.threads > 1 ? "AArch64 on threads" : "AArch64 on 1 thread";
  return targets[where].name;
}

// The oracle's kernel stands in for the emulator's, to give its signature.
static const ct_kernel *emulated;

ct_kernel *compile_for(ct_function *function, target where) {
  ct_options options = targets[where].options;
  options.host_functions = &harness_host;
  options.host_function_count = 1;
  if (options.target && !processor_runs_here(processor_named(options.target, NULL), NULL))
    options.target = "cpu";
  bool emulates = where != ORACLE && emulator_is_wanted();
  if (emulates && !emulator_load(function, options))
    return NULL;
  options.oracle |= emulates;
  ct_kernel *kernel = ct_compile(function, &options);
  if (emulates || kernel == emulated)
    emulated = emulates ? kernel : NULL;
  return kernel;
}

ct_status call_guarded(const ct_kernel *kernel, const arrays *inputs, bool strided, arrays *outputs,
                       ct_failure *failure) {
  return kernel && kernel == emulated
             ? emulator_call(ct_kernel_signature(kernel), inputs, strided, outputs, failure)
             : call_here(kernel, inputs, strided, outputs, failure);
}
