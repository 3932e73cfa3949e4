// A plug-in with one new op, ct.softsign, and one pass, --clip-gradients, which bounds every
// cotangent inside the adjoint.
#include <cotan/plugin.h>
#include <stdlib.h>

// x / (1 + |x|), whose derivative is 1 / (1 + |x|)^2.

static ct_value softsign_jvp(const ct_jvp_args *op) {
  ct_value x = op->operands[0];
  ct_value base = ct_add(CT_PLAIN(abs, x), ct_scalar_like(x, 1));
  return ct_mul(op->tangents[0], ct_reciprocal(ct_square(base)));
}

static ir_value softsign_emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  (void)op;
  ir_value magnitude = IR_PURE(b, "math.absf", IR_VALUES(x[0]), IR_TYPES(ir_type_of(x[0])));
  return ir_div(b, x[0], ir_add(b, magnitude, ir_float(b, ir_type_of(x[0]), 1)));
}

static const ct_op softsign = {
    .name = "softsign",
    .summary = "x / (1 + |x|).",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .jvp = softsign_jvp,
    .emit = softsign_emit,
};

// The pass's helper: the identity on x, with a transpose that clips to its second operand.

static ct_value clip_jvp(const ct_jvp_args *op) {
  return ct_at(ct_reapply(op->node, CT_VALUES(op->tangents[0], op->operands[1])), 0);
}

static ct_value clip_transpose(const ct_node *op, int operand, ct_value cotangent) {
  (void)operand;
  ct_value limit = ct_operand(op, 1);
  return ct_maximum(ct_minimum(cotangent, limit), ct_negate(limit));
}

static ir_value clip_lower(ct_lowering *l, const ct_node *op) {
  return lower_tensor(l, ct_operand(op, 0));
}

static const ct_op clip_cotangent = {
    .name = "clip_cotangent",
    .summary = "x itself. Its cotangent is clipped to plus or minus a constant.",
    .operands = "tt",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_same,
    .jvp = clip_jvp,
    .transpose = clip_transpose,
    .lower = clip_lower,
};

// The pass puts it on each operand that depends on an argument.

typedef struct {
  double limit;
  map active;
} clipping;

static void find_active(const ct_body *function, void *data) {
  clipping *c = data;
  c->active = ct_activity(function, function->parameters);
}

static ct_values clip_operands(const ct_node *old, const ct_node *draft, void *data) {
  const clipping *c = data;
  ct_node clipped = *draft;
  for (int i = 0; i < old->operands.count; i++) {
    ct_value x = ct_operand(draft, i);
    if (!map_get(&c->active, ct_operand(old, i)) || !any_in(&c->active, old->results))
      continue;
    ct_node clip = {&clip_cotangent, .operands = CT_VALUES(x, ct_scalar_like(x, c->limit))};
    clipped.operands = ct_with_item(clipped.operands, i, ct_at(ct_apply(&clip), 0));
  }
  return ct_apply(&clipped);
}

static bool clip_gradients(pass_job *job) {
  const char *limit = pass_option(job, "limit");
  char *end = "";
  clipping c = {limit ? strtod(limit, &end) : 1};
  if (*end || !(c.limit > 0))
    return pass_error(job, "the limit must be a positive number");
  return ct_rewrite(job, &(ct_rewriter){find_active, clip_operands, .data = &c});
}

static const ct_pass clip_pass = {
    .name = "clip-gradients",
    .summary = "Clip each cotangent in the adjoint to plus or minus a limit",
    .options = "limit",
    .run = clip_gradients,
};

static const ct_op *const ops[] = {&softsign, &clip_cotangent, NULL};
static const ct_pass *const passes[] = {&clip_pass, NULL};

CT_PLUGIN(.ops = ops, .passes = passes);
