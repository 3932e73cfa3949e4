// Branches, while loops and checkpoints. Each becomes ct.scan as it is built: a branch is a loop of
// one step or none. So derivatives, batching and lowering have one op with a body to handle.
#include "dialect/loop.h"

static bool check_regions(const ct_node *op, const ct_regions *regions, int count, int operands) {
  ct_builder *b = op->builder;
  if (count ? regions->count != count : !regions->count)
    return ct_fail(b, "needs %s, and has %d", count == 2 ? "two bodies" : "a body", regions->count);
  return operands < 0 || op->operands.count == operands ||
         ct_fail(b, "takes %s, not %d", text_counted(b->arena, operands, "operand"),
                 op->operands.count);
}

static bool check_scalar(ct_value x, unsigned dtypes, const char *what, const char *kind) {
  return (!ct_rank(x) && dtypes >> x->dtype & 1) ||
         ct_fail(x->builder, "%s must be %s scalar, and is %s", what, kind, ct_type_text(x));
}

static ct_body *build_block(ct_builder *b, const ct_regions *regions, int index) {
  body_open(b, true);
  return body_close(b, CT_NONE, b->failed ? CT_NONE : regions->run(regions, index, CT_NONE));
}

static ct_value in_dtype(ct_value x, ct_dtype dtype) {
  return x && (x->weak || x->dtype != dtype) ? ct_cast(graph_adapt(x, dtype), dtype) : x;
}

// Zeros of each result's type, on which the branches must agree.
static ct_values zero_results(ct_builder *b, ct_body *const *branches, int count) {
  ct_values first = branches[0]->results;
  for (int k = 1; k < count; k++)
    if (branches[k]->results.count != first.count)
      ct_fail(b, "branch 0 yields %s, but branch %d yields %d",
              text_counted(b->arena, first.count, "value"), k, branches[k]->results.count);
  ct_value *zeros = ct_new_values(b, first.count), *each = ct_new_values(b, count);
  for (int i = 0; i < first.count && !b->failed; i++) {
    for (int k = 0; k < count; k++) {
      each[k] = branches[k]->results.items[i];
      ct_unify_shapes(each[0], each[k], "result {} is {type} in branch 0, but {type} in branch {}",
                      CT_VALUES(ct_size(b, i), each[0], each[k], ct_size(b, k)));
    }
    bool weak;
    ct_dtype dtype = promoted_dtype((ct_values){count, each}, &weak);
    zeros[i] = ct_broadcast_to(ct_scalar(b, dtype, (ct_number){0}), each[0]->shape);
  }
  return (ct_values){first.count, zeros};
}

static ct_values converted(ct_builder *b, ct_values values, ct_values like) {
  ct_value *items = ct_new_values(b, like.count);
  for (int i = 0; i < like.count && !b->failed; i++)
    items[i] = in_dtype(values.items[i], like.items[i]->dtype);
  return (ct_values){like.count, items};
}

// The branch's results if the loop takes its step, and else `otherwise`. Whenever it does take it,
// `otherwise` still holds `first`, so the branch reads that from its carries and updates it in
// place.
static ct_values run_once(ct_builder *b, const ct_body *branch, ct_values first,
                          ct_values otherwise, loop_form form) {
  map values = {0};
  MlirLocation location = b->location;
  form.length = ct_size(b, 1);
  loop l = loop_begin(b, form);
  for (int i = 0; i < otherwise.count && !b->failed; i++) {
    ct_value x = first.items[i], carry = loop_carry(&l, otherwise.items[i]);
    if (!ct_defined_by(ct_unrepeated(x), &ct_op_constant) && !x->is_extent)
      map_put(b->arena, &values, x, carry);
  }
  loop_next_all(&l, converted(b, replay_body(b, branch, &values), otherwise));
  EACH (x, branch->kept)
    body_keep(b, map_get(&values, x));
  b->location = location;
  return loop_end(&l);
}

// The value from outside the branch that `x` may be an update of, or null.
static ct_value updated_value(const ct_body *branch, ct_value x) {
  while (x && x->body == branch) {
    ct_value from = ct_at(x->node->operands, x->node->body ? result_position(x) : 0);
    x = from && from->dtype == x->dtype && ct_same_shape(from->shape, x->shape) ? from : NULL;
  }
  return x;
}

// What the results are before any branch has run: a value that all of them update, or else zeros.
static ct_values first_results(ct_builder *b, ct_body *const *branches, int count,
                               ct_values zeros) {
  ct_value *first = ct_new_values(b, zeros.count);
  for (int i = 0; i < zeros.count && !b->failed; i++) {
    first[i] = updated_value(branches[0], branches[0]->results.items[i]);
    for (int k = 0; k < count; k++)
      if (!first[i] || updated_value(branches[k], branches[k]->results.items[i]) != first[i])
        first[i] = zeros.items[i];
  }
  return (ct_values){zeros.count, first};
}

// Exactly one of the conditions holds.
static ct_values choose(ct_builder *b, const ct_regions *regions, const ct_value *conditions) {
  ct_body **branches = NEW(b->arena, ct_body *, regions->count);
  int idle = -1; // a branch with no work, whose results serve as the default
  for (int k = 0; k < regions->count; k++) {
    branches[k] = build_block(b, regions, k);
    idle = branches[k] && !branches[k]->nodes.count ? k : idle;
  }
  if (b->failed)
    return CT_NONE;
  ct_values zeros = zero_results(b, branches, regions->count);
  ct_values first =
      idle < 0 ? first_results(b, branches, regions->count, zeros) : branches[idle]->results;
  ct_values results = first = converted(b, first, zeros);
  for (int k = 0; k < regions->count && !b->failed; k++)
    if (k != idle && !ct_is_number(conditions[k], false))
      results = run_once(b, branches[k], first, results,
                         (loop_form){.count = ct_cast(conditions[k], CT_I64), .branch = true});
  return results;
}

static ct_values build_if(const ct_node *op, const ct_regions *regions) {
  if (!check_regions(op, regions, 2, 1) ||
      !check_scalar(ct_operand(op, 0), CT_BOOLS, "the condition", "a bool"))
    return CT_NONE;
  ct_value conditions[] = {ct_operand(op, 0), ct_logical_not(ct_operand(op, 0))};
  return choose(op->builder, regions, conditions);
}

const ct_op ct_op_if = {
    .name = "if",
    .summary = "The results of the first body if the condition holds, else those of the second.",
    .operands = "c",
    .has_body = true,
    .build = build_if,
};

static ct_values build_switch(const ct_node *op, const ct_regions *regions) {
  ct_builder *b = op->builder;
  if (!check_regions(op, regions, 0, 1) ||
      !check_scalar(ct_operand(op, 0), CT_INTEGERS, "the index", "an integer"))
    return CT_NONE;
  ct_value index = ct_operand(op, 0), last = ct_size(b, regions->count - 1);
  if (index->dtype == CT_U64)
    index = ct_minimum(index, ct_cast(last, CT_U64));
  index = ct_maximum(ct_minimum(ct_cast(index, CT_I64), last), ct_size(b, 0));
  ct_value *conditions = ct_new_values(b, regions->count);
  for (int k = 0; k < regions->count; k++)
    conditions[k] = ct_equal(index, ct_size(b, k));
  return choose(b, regions, conditions);
}

const ct_op ct_op_switch = {
    .name = "switch",
    .summary = "The results of the body at this index, which is clamped.",
    .operands = "i",
    .has_body = true,
    .build = build_switch,
};

static ct_values build_checkpoint(const ct_node *op, const ct_regions *regions) {
  ct_builder *b = op->builder;
  ct_body *block = check_regions(op, regions, 1, 0) ? build_block(b, regions, 0) : NULL;
  if (!block)
    return CT_NONE;
  ct_values zeros = zero_results(b, &block, 1);
  return run_once(b, block, zeros, zeros, (loop_form){.recomputes = true});
}

const ct_op ct_op_checkpoint = {
    .name = "checkpoint",
    .summary = "The results of its body, which reverse mode runs again in place of saving values.",
    .operands = "",
    .has_body = true,
    .build = build_checkpoint,
};

enum { CONDITION, STEP };

static ct_values test(ct_builder *b, const ct_regions *regions, ct_values carries) {
  ct_values go = b->failed ? CT_NONE : regions->run(regions, CONDITION, carries);
  if (go.count != 1)
    ct_fail(b, "the condition must yield 1 value, and yields %d", go.count);
  else if (!b->failed)
    check_scalar(go.items[0], CT_BOOLS, "the condition", "a bool");
  return b->failed ? CT_NONE : ct_join(b, go, carries);
}

// The loop carries whether to go on, and tests the next carries at the end of each step.
static ct_values step_and_test(const ct_regions *wrapper, int index, ct_values parameters) {
  (void)index;
  ct_builder *b = parameters.items[0]->builder;
  const ct_regions *regions = wrapper->data;
  ct_values next = regions->run(regions, STEP, ct_part(parameters, 1, parameters.count));
  if (next.count != parameters.count - 1)
    ct_fail(b, "a step must yield %s, and yields %d",
            text_counted(b->arena, parameters.count - 1, "value"), next.count);
  return test(b, regions, next);
}

static ct_values build_while(const ct_node *op, const ct_regions *regions) {
  ct_builder *b = op->builder;
  if (!check_regions(op, regions, 2, -1))
    return CT_NONE;
  ct_values results =
      loop_promoting(b, &(ct_regions){1, step_and_test, regions}, test(b, regions, op->operands),
                     CT_NONE, (loop_form){.stops = true, .snapshots = op->attributes[0].integer});
  return ct_part(results, 1, results.count);
}

const ct_op ct_op_while = {
    .name = "while",
    .summary = "Steps the carries with its second body for as long as its first holds for them.",
    .operands = "a*",
    .attributes = {{"snapshots", ATTRIBUTE_INTEGER, .optional = true}},
    .has_body = true,
    .build = build_while,
};
