// A pass that overrides one rule of one of Cotan's ops: floor passes its tangent straight through.
#include <cotan/plugin.h>

static ct_op floor_through;

static ct_value same_tangent(const ct_jvp_args *op) {
  return op->tangents[0];
}

__attribute__((constructor)) static void copy_floor(void) {
  floor_through = ct_op_floor;
  floor_through.name = "floor_through";
  floor_through.jvp = same_tangent;
}

static ct_values replace(const ct_node *old, const ct_node *draft, void *data) {
  (void)data;
  ct_node node = *draft;
  node.op = old->op == &ct_op_floor ? &floor_through : old->op;
  return ct_apply(&node);
}

static bool run(pass_job *job) {
  return ct_rewrite(job, &(ct_rewriter){.rewrite = replace, .expands = true});
}

static const ct_pass pass = {.name = "straight-through", .summary = "Ignore floor", .run = run};

CT_PLUGIN(.ops = (const ct_op *[]){&floor_through, NULL},
          .passes = (const ct_pass *[]){&pass, NULL});
