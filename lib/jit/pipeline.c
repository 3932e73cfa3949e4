#include "jit/pipeline.h"

#include "autodiff/autodiff.h"
#include "autodiff/nans.h"
#include "cpu/cpu.h"
#include "dialect/table.h"
#include "lower/lower.h"
#include "schedule/schedule.h"
#include "simplify/simplify.h"
#include "structured/structured.h"

#include <stdio.h>

MlirDialectRegistry pipeline_dialects(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  bridge_insert_upstream(registry);
  bridge_insert_dialect(registry, &ct_dialect);
  bridge_insert_dialect(registry, &ctl_dialect);
  return registry;
}

static bool stage(ir_op module, const pipeline_options *options, const ct_pass *pass,
                  const char *words) {
  return pass_run(pass, module, words) &&
         (!options->after_stage || options->after_stage(options->data, pass->name, module));
}

bool pipeline_differentiate(ir_op module, const pipeline_options *options) {
  return stage(module, options, &ct_pass_autodiff, "inline") &&
         stage(module, options, &ct_pass_simplify, NULL);
}

bool pipeline_lower(ir_op module, const pipeline_options *options) {
  return stage(module, options, &ct_pass_to_linalg, NULL);
}

// `machine` holds the options that describe it.
static bool emit(ir_op module, const pipeline_options *options, const char *machine,
                 const char *to_cpu) {
  return (options->oracle || (stage(module, options, &ct_pass_fuse, machine) &&
                              stage(module, options, &ct_pass_plan_memory, NULL))) &&
         stage(module, options, &ct_pass_to_cpu, to_cpu);
}

bool pipeline_emit(ir_op module, const pipeline_options *options) {
  char machine[64], to_cpu[80];
  (void)snprintf(machine, sizeof machine, "threads=%d target=%s", options->threads,
                 options->target);
  (void)snprintf(to_cpu, sizeof to_cpu, "%s%s", machine, options->timed ? " timed" : "");
  return emit(module, options, machine, to_cpu);
}

static const char *forwarded(const pass_job *job, const char *name) {
  const char *value = pass_option(job, name);
  return value ? text_format(job->arena, " %s=%s", name, value) : "";
}

static bool run_compile(pass_job *job) {
  pipeline_options options = {.oracle = pass_option(job, "O0")};
  const char *machine =
      text_format(job->arena, "%s%s", forwarded(job, "threads"), forwarded(job, "target"));
  return pipeline_differentiate(job->module, &options) && pipeline_lower(job->module, &options) &&
         emit(job->module, &options, machine, machine);
}

static const ct_pass compile_pass = {
    .name = "ct-compile",
    .summary = "Run every stage, from ct to the LLVM dialect",
    .options = "target O0 threads",
    .run = run_compile,
};

const ct_pass *const pipeline_passes[] = {
    &ct_pass_infer_shapes, &ct_pass_expand,      &ct_pass_simplify,
    &ct_pass_autodiff,     &ct_pass_grad,        &ct_pass_jvp,
    &ct_pass_linearize,    &ct_pass_transpose,   &ct_pass_to_linalg,
    &ct_pass_fuse,         &ct_pass_plan_memory, &ct_pass_to_cpu,
    &ct_pass_check_nans,   &compile_pass,        NULL,
};
