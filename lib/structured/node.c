// Questions about one node of a graph.
#include "structured/graph.h"

bool extent_equal(extent x, extent y) {
  return x.size == y.size && IR_SAME(x.value, y.value);
}

int loop_of_expression(MlirAffineExpr expression) {
  return mlirAffineExprIsADim(expression) ? (int)mlirAffineDimExprGetPosition(expression) : -1;
}

static ir_value output_of(ir_op generic) {
  return ir_operand(generic, ir_operand_count(generic) - 1);
}

ir_value node_fill(const node *n) {
  if (n->kind == NODE_CUMULATIVE)
    return ir_operand(n->op, 1);
  return ir_operand(n->kind == NODE_SPLAT ? n->op : ir_definition(output_of(n->op)), 0);
}

static ir_value yielded(ir_op generic) {
  return ir_operand(ir_terminator(ir_body(generic)), 0);
}

ir_value node_term(const node *n) {
  return n->combine ? ir_operand(ir_definition(yielded(n->op)), 1) : yielded(n->op);
}

bool node_is_control(const node *n) {
  return n->kind == NODE_LOOP || n->kind == NODE_BRANCH || n->kind == NODE_CALL;
}

bool node_overwrites(const node *user, int input) {
  return user->kind == NODE_LOOP || (user->kind == NODE_SCATTER && input == 0);
}

node *node_heir(const node *n) {
  node *last = n->users.count ? n->users.at[0] : NULL;
  if (!last || last->body != n->body || (n->users.count > 1 && n->users.at[1] == last))
    return NULL;
  EACH (input, last->inputs)
    if (input.source == n && node_overwrites(last, input_at))
      return last;
  return NULL;
}
