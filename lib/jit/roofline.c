#include "jit/roofline.h"

#include "cpu/cpu.h"
#include "dialect/context.h"
#include "ir/native.h"
#include "jit/load.h"
#include "runtime/buffers.h"
#include "runtime/failure.h"
#include "runtime/kernel.h"
#include "runtime/threads.h"
#include "schedule/processor.h"
#include "schedule/target.h"
#include "support/clock.h"

#include <string.h>

enum {
  // Each trial lasts about a millisecond, so that some escape interruption.
  PEAK_STEPS = 1 << 18,
  COPIED_BYTES = 32 << 20,
  FEWEST_TRIALS = 3,
  TRIAL_NANOSECONDS = 20000000,
};

static double fastest_seconds(task_function *task, void *data, int threads) {
  int64_t start = clock_nanoseconds(), now = start, fastest = INT64_MAX;
  for (int trial = 0; trial < FEWEST_TRIALS || now - start < TRIAL_NANOSECONDS; trial++) {
    int64_t before = now;
    threads_run(task, data, threads);
    now = clock_nanoseconds();
    fastest = now - before < fastest ? now - before : fastest;
  }
  return (double)fastest / 1e9;
}

// Arithmetic

typedef struct {
  ir_op module;
  target target;
  int chains; // of multiply-adds, enough to hide their latency
} peak_program;

static ir_builder begin_function(arena *a, ir_op module, const char *name) {
  ir_builder b = ir_at_end(a, ir_body(module));
  return ir_at_end(a,
                   ir_native_function(&b, name, true, IR_TYPES(ir_pointer_type(&b)), (ir_type){0}));
}

// Each chain starts from a vector of the workspace, and ends there.
static bool write_peak(arena *a, void *data) {
  const peak_program *p = data;
  ir_builder builder = begin_function(a, p->module, "peak.run"), *b = &builder;
  ir_type vector = ir_vector_type(ir_float_type(b, 32), p->target.vector_bytes / 4);
  ir_value workspace =
      ir_read_item(b, ir_pointer_type(b), ir_argument(b->block, 0), FRAME_WORKSPACE);
  ir_value *addresses = NEW(a, ir_value, p->chains), *values = NEW(a, ir_value, p->chains);
  for (int i = 0; i < p->chains; i++) {
    addresses[i] = ir_offset(b, workspace, vector, ir_i64(b, i));
    values[i] = ir_load(b, vector, addresses[i], IR_NONE);
  }
  ir_value factor = ir_float(b, vector, 0.75);
  ir_block step =
      ir_for(b, ir_i64(b, 0), ir_i64(b, PEAK_STEPS), ir_i64(b, 1), (ir_values){values, p->chains});
  for (int i = 0; i < p->chains; i++) {
    ir_value x = ir_argument(step, i + 1);
    values[i] =
        p->target.math.fma ? ir_fma(b, x, factor, factor) : ir_add(b, ir_mul(b, x, factor), factor);
  }
  ir_op loop = ir_end(b, (ir_values){values, p->chains});
  for (int i = 0; i < p->chains; i++)
    ir_store(b, ir_result(loop, i), addresses[i], IR_NONE);
  IR_CREATE(b, "llvm.return");

  // The loader wants one, and nothing calls it.
  builder = begin_function(a, p->module, "peak.plan");
  IR_CREATE(b, "llvm.return");
  return pass_run(&ct_pass_to_cpu, p->module, "threads=1 target=cpu");
}

static ct_kernel *compile_peak(peak_program *p, const char *target_name, ct_failure *failure) {
  ct_context *context = ct_context_create();
  const ct_module *module = ct_module_create(context);
  ct_options options = {.threads = 1, .target = target_name};
  object_list objects = {0};
  ct_kernel *kernel = NULL;
  ct_failure cause = {"out of memory"};
  p->module = module ? module->op : (ir_op){0};
  if (module && context_run(context, write_peak, p) &&
      codegen_objects(p->module, &options, 1, &objects, &cause))
    kernel = kernel_load(&objects, "peak", &(ct_signature){"peak"}, NULL, &options, &cause);
  objects_free(&objects);
  ct_context_destroy(context);
  return kernel ? kernel : FAIL(failure, NULL, "cannot measure the peak: %s", cause.message);
}

static void run_peak(void *kernel, int64_t thread) {
  (void)thread;
  float vectors[1024] = {0};
  ((ct_kernel *)kernel)->run(&(call_frame){.workspace = vectors});
}

double roofline_peak(const char *target_name, int threads, ct_failure *failure) {
  peak_program p = {.target = target_for(processor_named(target_name, NULL), 1)};
  p.chains = p.target.registers * 3 / 4;
  ct_kernel *kernel = compile_peak(&p, target_name, failure);
  if (!kernel)
    return 0;
  double flops = 2.0 * threads * PEAK_STEPS * p.chains * p.target.vector_bytes / sizeof(float);
  double seconds = fastest_seconds(run_peak, kernel, threads);
  ct_kernel_destroy(kernel);
  return flops / seconds;
}

// Memory

typedef struct {
  char *buffer;
  size_t half; // of a thread's share
  size_t rounds;
} copying;

static void run_copies(void *data, int64_t thread) {
  const copying *c = data;
  char *share = c->buffer + ((size_t)thread * 2 * c->half);
  for (size_t round = 0; round < c->rounds; round++)
    memcpy(share + (round % 2 * c->half), share + ((round + 1) % 2 * c->half), c->half);
}

double roofline_bandwidth(size_t bytes, int threads) {
  copying c = {.half = (bytes / 2 / (size_t)threads / CACHE_LINE_BYTES + 1) * CACHE_LINE_BYTES};
  bytes = 2 * c.half * (size_t)threads;
  c.rounds = COPIED_BYTES / bytes + 1;
  c.buffer = buffer_acquire(bytes);
  if (!c.buffer)
    return 0;
  memset(c.buffer, 1, bytes);
  double seconds = fastest_seconds(run_copies, &c, threads);
  buffer_release(c.buffer);
  return (double)(bytes * c.rounds) / seconds;
}
