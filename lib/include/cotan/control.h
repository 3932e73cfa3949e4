// Branches, loops of unknown length, batching, and control over derivatives.
#ifndef COTAN_CONTROL_H
#define COTAN_CONTROL_H

#include "cotan/build.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Builds part of a function: it reads `in` and values from outside, and fills `out`. It may run
// more than once.
typedef struct {
  void (*build)(const ct_value *in, ct_value *out, void *data);
  void *data;
} ct_block;

// Branches take no inputs, and only the chosen one runs. Their results have the same shapes, and
// are promoted together.
ct_values ct_cond(ct_value condition, int result_count, ct_block then, ct_block otherwise);
// The index is clamped.
ct_values ct_switch(ct_value index, int result_count, int branch_count, const ct_block *branches);

// Each gives the last carries. Reverse mode keeps `snapshots` of them and computes the rest again;
// 0 leaves the choice to Cotan.
//
// `condition` takes the carries and gives one bool; `step` takes them and gives the next ones.
ct_values ct_while(ct_builder *builder, ct_values carries, ct_block condition, ct_block step,
                   int64_t snapshots);
// `step` takes the index, then the carries. The bounds may come from data.
ct_values ct_fori(ct_value lower, ct_value upper, ct_values carries, ct_block step,
                  int64_t snapshots);

// The block's results. Reverse mode saves nothing from inside it, and runs it again.
ct_values ct_checkpoint(ct_builder *builder, int result_count, ct_block block);

// A function that applies `function` to each slice of these arguments, which gain a leading axis of
// extent `size`, as its results do. The size may be CT_DYNAMIC.
ct_function *ct_vmap(ct_function *function, ct_ints arguments, int64_t size);

// Derivative rules of your own. Each call gives `function`, or null after an error, and affects the
// calls of it that are built afterwards. Rules are functions of the same module.

// `rule` takes the arguments, then a tangent for each that holds floats. It gives the results, then
// a tangent for each that holds floats, and is linear in the tangents. It serves every mode.
ct_function *ct_custom_jvp(ct_function *function, ct_function *rule);
// `forward` takes the arguments and gives the results, then any residuals. `backward` takes those,
// then a cotangent for each float result, and gives one for each float argument. Reverse mode only.
ct_function *ct_custom_vjp(ct_function *function, ct_function *forward, ct_function *backward);
// Says that a rule will follow, so that the rule itself may call the function.
ct_function *ct_expect_rule(ct_function *function);

// What reverse mode saves for its backward sweep: a line for each value, with its place, its op,
// its type and its size. The text lasts until the module is next printed.
const char *ct_saved_values(ct_function *function, ct_ints arguments);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
