#include "jit/limit.h"

#include "dialect/context.h"
#include "dialect/graph.h"

enum { FIRST_GUESS = 64, MOST_TRIES = 6, MOST_SNAPSHOTS = 1 << 24 };

typedef struct {
  int64_t snapshots; // 0 for each loop's own default
  ct_kernel *kernel; // null after an error
  size_t bytes;
} attempt;

static attempt try_snapshots(ct_function *function, const ct_options *options, int64_t snapshots) {
  ct_context *context = function->module->context;
  ir_attr own = ir_get(function->op, SNAPSHOTS_MARK);
  ir_set(function->op, SNAPSHOTS_MARK, ir_int_attr(context->mlir, snapshots));
  attempt made = {snapshots, ct_compile(function, options)};
  if (IR_NULL(own))
    mlirOperationRemoveAttributeByName(function->op, ir_string(SNAPSHOTS_MARK));
  else
    ir_set(function->op, SNAPSHOTS_MARK, own);
  if (!made.kernel)
    return made;
  ct_failure failure;
  ct_status status = ct_plan(made.kernel, options->planned_inputs,
                             function->signature.argument_count, NULL, &made.bytes, &failure);
  if (status == CT_OK)
    return made;
  context_fail(context, status, "the memory limit cannot be planned for: %s", failure.message);
  ct_kernel_destroy(made.kernel);
  return (attempt){0};
}

// Memory grows about linearly with the snapshots, so each guess lies on a line through two tries.
static int64_t next_guess(attempt from, attempt to, size_t limit) {
  double slope = ((double)to.bytes - (double)from.bytes) / (double)(to.snapshots - from.snapshots);
  double more =
      slope > 0 ? (double)(limit - from.bytes) / slope : (double)to.snapshots * FIRST_GUESS;
  return from.snapshots + (more < MOST_SNAPSHOTS ? (int64_t)more : MOST_SNAPSHOTS);
}

// From an attempt that fits, finds the most snapshots that do.
static ct_kernel *grow(ct_function *function, const ct_options *options, attempt best,
                       size_t limit) {
  const attempt least = best;
  attempt excess = {0};
  int64_t guess = FIRST_GUESS;
  for (int i = 0; i < MOST_TRIES && guess > best.snapshots; i++) {
    attempt next = try_snapshots(function, options, guess);
    bool fits = next.bytes <= limit;
    ct_kernel_destroy(fits ? best.kernel : next.kernel);
    if (!next.kernel)
      return NULL;
    *(fits ? &best : &excess) = next;
    guess = excess.snapshots ? next_guess(best, excess, limit) : next_guess(least, best, limit);
  }
  return best.kernel;
}

ct_kernel *compile_within_limit(ct_function *function, ct_options options) {
  size_t limit = options.memory_limit;
  options.memory_limit = 0;
  attempt whole = try_snapshots(function, &options, 0);
  if (whole.bytes <= limit)
    return whole.kernel;
  ct_kernel_destroy(whole.kernel);
  attempt least = try_snapshots(function, &options, 1);
  if (least.bytes <= limit)
    return least.kernel ? grow(function, &options, least, limit) : NULL;
  ct_kernel_destroy(least.kernel);
  context_fail(function->module->context, CT_OUT_OF_MEMORY,
               "the memory limit is %zu bytes, and @%s needs at least %zu", limit,
               function->signature.name, least.bytes < whole.bytes ? least.bytes : whole.bytes);
  return NULL;
}
