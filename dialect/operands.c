// Checks an op's operands against its definition, and promotes them as JAX does.
#include "dialect/graph.h"

#include <string.h>

static int category(ct_dtype dtype) {
  return ct_is_float(dtype) ? 2 : dtype != CT_BOOL;
}

static char role_of(const ct_node *op, int operand) {
  if (op->op->has_predicates && operand % 2 == 0 && operand + 1 < op->operands.count)
    return 'c';
  int fixed = (int)strcspn(op->op->operands, "*");
  return op->op->operands[operand < fixed ? operand : fixed - 1];
}

static bool check_count(const ct_node *op) {
  bool repeats = strchr(op->op->operands, '*');
  int least = (int)strlen(op->op->operands) - (repeats ? 2 : 0);
  if (op->operands.count == least || (repeats && op->operands.count > least))
    return true;
  return ct_fail(op->builder, "takes %s%s, not %d", repeats ? "at least " : "",
                 text_counted(op->builder->arena, least, "operand"), op->operands.count);
}

bool graph_check_values(ct_builder *b, ct_values values, const char *what) {
  for (int i = 0; i < values.count; i++) {
    ct_value x = values.items[i];
    if (!x)
      return ct_fail(b, "%s %d is null", what, i);
    if (x->builder != b)
      return ct_fail(b, "%s %d belongs to another function", what, i);
    if (x->body->closed)
      return ct_fail(b, "%s %d belongs to the step of a loop that has ended", what, i);
  }
  return true;
}

static bool check_operand(const ct_node *op, int i) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, i);
  if (role_of(op, i) == 'c' && x->dtype != CT_BOOL)
    return ct_fail(b, "operand %d must hold bools, and is %s", i, ct_type_text(x));
  if (role_of(op, i) == 'i' && category(x->dtype) != 1)
    return ct_fail(b, "operand %d must hold integers, and is %s", i, ct_type_text(x));
  return true;
}

static bool choose_dtype(ct_node *op) {
  ct_value *promoted = ct_new_values(op->builder, op->operands.count);
  int count = 0;
  for (int i = 0; i < op->operands.count; i++)
    if (role_of(op, i) == 't')
      promoted[count++] = ct_operand(op, i);
  op->dtype = promoted_dtype((ct_values){count, promoted}, &op->weak);
  if (op->dtype == CT_BOOL && op->op->counts_bools)
    op->dtype = CT_I32;
  unsigned allowed = op->op->dtypes;
  if (allowed == CT_FLOATS && !ct_is_float(op->dtype))
    op->dtype = dtype_bits(op->dtype) == 64 ? CT_F64 : CT_F32;
  return !allowed || allowed >> op->dtype & 1 ||
         ct_fail(op->builder, "is not defined on %s", ct_dtype_name(op->dtype));
}

static ct_value convert(ct_value x, ct_dtype dtype) {
  ct_number number;
  bool literal = x->weak && ct_known(x, &number);
  if (literal && ct_is_integer(dtype) && !dtype_holds(dtype, number.integer))
    ct_fail(x->builder, "%lld does not fit in %s", (long long)number.integer, ct_dtype_name(dtype));
  return literal || x->dtype != dtype ? ct_cast(x, dtype) : x;
}

ct_value graph_adapt(ct_value x, ct_dtype dtype) {
  if (x->weak && category(x->dtype) <= category(dtype))
    x = convert(x, dtype);
  return x && x->weak ? ct_cast(x, x->dtype) : x;
}

// Rules meet indices as i32 or i64 alone. One that is too large for i64 stays out of any range.
static ct_value as_index(ct_value x) {
  if (x->dtype == CT_U64)
    x = ct_minimum(x, ct_int(x->builder, INT64_MAX));
  return !x || x->dtype == CT_I32 || x->dtype == CT_I64 ? x : ct_cast(x, CT_I64);
}

static ct_value prepared(const ct_node *op, int i) {
  ct_value x = ct_operand(op, i);
  if (role_of(op, i) == 't')
    return convert(x, op->dtype);
  return role_of(op, i) == 'i' ? as_index(x) : x;
}

ct_values apply_in_f32(const ct_node *op) {
  ct_value *operands = ct_new_values(op->builder, op->operands.count);
  for (int i = 0; i < op->operands.count; i++)
    operands[i] = role_of(op, i) == 't' ? ct_cast(ct_operand(op, i), CT_F32) : ct_operand(op, i);
  ct_values wide = ct_reapply(op, (ct_values){op->operands.count, operands});
  ct_value *results = ct_new_values(op->builder, wide.count);
  for (int i = 0; i < wide.count; i++)
    results[i] = wide.items[i]->dtype == CT_F32 ? ct_cast(wide.items[i], op->dtype) : wide.items[i];
  return (ct_values){wide.count, results};
}

bool check_operands(ct_node *op) {
  if (!check_count(op) || !graph_check_values(op->builder, op->operands, "operand"))
    return false;
  for (int i = 0; i < op->operands.count; i++)
    if (!check_operand(op, i))
      return false;
  if (!strpbrk(op->op->operands, "ti"))
    return true;
  if (strchr(op->op->operands, 't') && !choose_dtype(op))
    return false;
  ct_value *operands = ct_new_values(op->builder, op->operands.count);
  for (int i = 0; i < op->operands.count; i++)
    operands[i] = prepared(op, i);
  op->operands.items = operands;
  return !op->builder->failed;
}
