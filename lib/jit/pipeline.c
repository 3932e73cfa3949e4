#include "jit/pipeline.h"

#include "autodiff/autodiff.h"
#include "autodiff/nans.h"
#include "cpu/cpu.h"
#include "dialect/table.h"
#include "lower/lower.h"
#include "schedule/schedule.h"
#include "simplify/simplify.h"
#include "structured/structured.h"

MlirDialectRegistry pipeline_dialects(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  bridge_insert_upstream(registry);
  bridge_insert_dialect(registry, &ct_dialect);
  bridge_insert_dialect(registry, &ctl_dialect);
  return registry;
}

typedef struct {
  ir_op module;
  const pipeline_options *options;
} compilation;

static bool stage(const compilation *c, const ct_pass *pass, const char *options) {
  return pass_run(pass, c->module, options) &&
         (!c->options->after_stage ||
          c->options->after_stage(c->options->data, pass->name, c->module));
}

// `target` holds the options that describe the machine.
static bool run_stages(const compilation *c, const char *target) {
  return stage(c, &ct_pass_autodiff, NULL) && stage(c, &ct_pass_simplify, NULL) &&
         stage(c, &ct_pass_to_linalg, NULL) &&
         (c->options->oracle ||
          (stage(c, &ct_pass_fuse, target) && stage(c, &ct_pass_plan_memory, NULL))) &&
         stage(c, &ct_pass_to_cpu, target);
}

static const char *option(arena *a, const char *name, const char *value) {
  return value ? text_format(a, " %s=%s", name, value) : "";
}

static bool compile(arena *a, void *data) {
  const compilation *c = data;
  return run_stages(c, text_format(a, "threads=%d%s", c->options->threads,
                                   option(a, "target", c->options->target)));
}

bool pipeline_compile(ir_op module, const pipeline_options *options) {
  arena_outcome outcome = arena_scope(compile, &(compilation){module, options});
  return outcome == ARENA_OUT_OF_MEMORY ? ir_error(module, "out of memory") : outcome == ARENA_DONE;
}

static bool run_compile(pass_job *job) {
  arena *a = job->arena;
  pipeline_options options = {.oracle = pass_option(job, "O0")};
  return run_stages(&(compilation){job->module, &options},
                    text_format(a, "%s%s", option(a, "threads", pass_option(job, "threads")),
                                option(a, "target", pass_option(job, "target"))));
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
