#include "lower/lower.h"

#include "autodiff/custom.h"
#include "dialect/lowering.h"
#include "dialect/types.h"
#include "dialect/write.h"

// Ops are lowered without knowing which of their forms will be read, so some go unused. Says
// whether the block calls the host, which it must go on doing.
static bool erase_unused(arena *a, ir_block block) {
  LIST(ir_op) ops = {0};
  IR_EACH_OP (op, block)
    PUSH(a, ops, op);
  bool any_calls = false;
  for (int i = ops.count - 1; i >= 0; i--) {
    ir_op op = ops.at[i];
    bool calls = ir_is(op, "ctl.call") || (!IR_NULL(ir_body(op)) && erase_unused(a, ir_body(op)));
    if (!calls && ir_result_count(op) == 1 && ir_is_unused(ir_result(op, 0)))
      mlirOperationDestroy(op);
    any_calls |= calls;
  }
  return any_calls;
}

static void lower_prologue(ct_lowering *l) {
  const ct_builder *b = l->graph;
  ir_block block = l->at.block;
  EACH (x, b->arguments)
    lower_define(l, x, ir_argument(block, x_at));
  // Each tensor.dim comes first, while the arguments still stand for themselves.
  EACH (x, b->arguments)
    for (int axis = 0; axis < ct_rank(x); axis++)
      lower_extent(l, x->shape.items[axis]);
  EACH (requirement, b->requirements)
    requirement->op->lower(l, requirement);
  EACH (x, b->arguments) {
    lower_source argument = {ir_argument(block, x_at), lower_positions(l, ct_rank(x))};
    if (!mlirShapedTypeHasStaticShape(ir_type_of(argument.tensor)))
      lower_define(l, x, lower_view(l, x, 1, &argument));
  }
}

static ir_op lower_function(ct_builder *b, ir_builder at, const char *name, ct_values results) {
  ir_op function = ir_function(&at, name, argument_types(b, lower_element), (ir_types){0});
  ct_lowering l = {.graph = b, .at = ir_at_end(b->arena, ir_body(function))};
  // An op that nothing uses marks the end of the extents.
  l.top = ir_before(b->arena, ir_definition(ir_index(&l.at, 0)));
  ir_share(&l.top);
  lower_prologue(&l);
  body_list(b->root, results);
  ir_return(&l.at, lower_body(&l, b->root));
  erase_unused(b->arena, ir_body(function));
  return function;
}

// No derivative follows, so a call's rules no longer matter.
static ct_values open_call(const ct_node *op) {
  ct_builder *b = op->builder;
  if (op->op == &ct_op_pullback)
    ct_fail(b, "@%s is a reverse rule, and serves no forward derivative",
            ir_get_text(call_function(op), "sym_name"));
  else if (op->op != &ct_op_call)
    ct_fail(b, "cannot be lowered; run --ct-autodiff first");
  return b->failed ? CT_NONE : custom_inline(op);
}

static bool run(pass_job *job) {
  graph_mode mode = {
      .expands = true, .widens = true, .drops_rules = true, .differentiate = open_call};
  return rewrite_functions(job->arena, job->module, mode, lower_function);
}

const ct_pass ct_pass_to_linalg = {
    .name = "ct-to-linalg",
    .summary = "Lower ct to linalg on tensors, with scf for control flow",
    .run = run,
};
