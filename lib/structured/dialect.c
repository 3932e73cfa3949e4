// The ctl dialect: its table of ops, and their verifiers.
#include "structured/structured.h"

#include "ir/arith.h"
#include "math/expand.h"

#include <string.h>

static bool is_affine(MlirAffineExpr expr) {
  if (!mlirAffineExprIsABinary(expr))
    return true;
  return (mlirAffineExprIsAAdd(expr) || mlirAffineExprIsAMul(expr)) &&
         is_affine(mlirAffineBinaryOpExprGetLHS(expr)) &&
         is_affine(mlirAffineBinaryOpExprGetRHS(expr));
}

// Checks a map from the positions of `domain` to those of operand `target`.
static bool verify_map(ir_op op, ir_attr attr, ir_type domain, int target) {
  if (IR_NULL(attr) || !mlirAttributeIsAAffineMap(attr))
    return ir_error(op, "needs an affine map for operand %d", target);
  MlirAffineMap map = mlirAffineMapAttrGetValue(attr);
  ir_type type = ir_type_of(ir_operand(op, target));
  if (!ir_is_tensor(type) || !IR_SAME(ir_element(type), ir_element(domain)) ||
      mlirAffineMapGetNumDims(map) != ir_rank(domain) ||
      mlirAffineMapGetNumResults(map) != ir_rank(type))
    return ir_error(op, "operand %d does not fit its map or the element type", target);
  for (int axis = 0; axis < ir_rank(type); axis++)
    if (!is_affine(mlirAffineMapGetResult(map, axis)))
      return ir_error(op, "a map may only add and multiply");
  return true;
}

// Checks the operands from `first` on: symbols for positions of `domain`, then extents.
static bool verify_indices(ir_op op, int first, int symbols, ir_type domain, bool has_extents) {
  int count = first + symbols;
  for (int axis = 0; has_extents && axis < ir_rank(domain); axis++)
    count += ir_extent(domain, axis) == IR_DYNAMIC;
  if (ir_operand_count(op) != count)
    return ir_error(op, "takes %d operands, not %d", count, ir_operand_count(op));
  for (int i = first; i < count; i++) {
    ir_type type = ir_type_of(ir_operand(op, i));
    bool is_indices = i < first + symbols && ir_is_tensor(type) && !ir_is_float(type) &&
                      ir_bits(type) == 64 && ir_rank(type) == ir_rank(domain);
    if (!mlirTypeIsAIndex(type) && !is_indices)
      return ir_error(op, "operand %d must be an index, or an i64 tensor for a symbol", i);
  }
  return true;
}

static bool verify_tensors(ir_op op, int operands) {
  bool fits = ir_result_count(op) == 1 && ir_is_tensor(ir_type_of(ir_result(op, 0))) &&
              operands > 0 && ir_operand_count(op) >= operands;
  for (int i = 0; fits && i < operands; i++)
    fits = ir_is_tensor(ir_type_of(ir_operand(op, i)));
  return fits || ir_error(op, "needs tensors to read, and one tensor as its result");
}

static bool verify_view(ir_op op) {
  ir_attr maps = ir_get(op, "maps");
  int sources = !IR_NULL(maps) && mlirAttributeIsAArray(maps) ? ir_length(maps) : 0;
  if (!verify_tensors(op, sources))
    return false;
  ir_type type = ir_type_of(ir_result(op, 0));
  for (int i = 0; i < sources; i++)
    if (!verify_map(op, ir_item(maps, i), type, i) ||
        !verify_indices(op, sources, (int)mlirAffineMapGetNumSymbols(structured_map(op, i)), type,
                        true))
      return false;
  return true;
}

static bool verify_reshape(ir_op op) {
  return verify_tensors(op, 1) && verify_indices(op, 1, 0, ir_type_of(ir_result(op, 0)), true);
}

static bool verify_scatter(ir_op op) {
  if (!verify_tensors(op, 2))
    return false;
  if (!IR_SAME(ir_type_of(ir_operand(op, 0)), ir_type_of(ir_result(op, 0))))
    return ir_error(op, "the result must have the destination's type");
  ir_type updates = ir_type_of(ir_operand(op, 1));
  return verify_map(op, ir_get(op, "map"), updates, 0) &&
         verify_indices(op, 2, (int)mlirAffineMapGetNumSymbols(structured_map(op, 0)), updates,
                        false);
}

static bool verify_cumulative(ir_op op) {
  if (!verify_tensors(op, 1))
    return false;
  ir_type type = ir_type_of(ir_result(op, 0));
  int64_t axis = ir_get_int(op, "axis", -1);
  bool fits = ir_operand_count(op) == 2 && IR_SAME(ir_type_of(ir_operand(op, 0)), type) &&
              IR_SAME(ir_type_of(ir_operand(op, 1)), ir_element(type)) && axis >= 0 &&
              axis < ir_rank(type) && ir_get_text(op, "combine");
  return fits || ir_error(op, "needs a tensor, its combine op's identity, and one of its axes");
}

static bool verify_sort(ir_op op) {
  if (!verify_tensors(op, 1))
    return false;
  ir_type keys = ir_type_of(ir_operand(op, 0)), order = ir_type_of(ir_result(op, 0));
  if (ir_is_float(keys) || (ir_bits(keys) != 32 && ir_bits(keys) != 64) || ir_is_float(order) ||
      ir_bits(order) != 64 || !ir_rank(keys) || ir_rank(keys) != ir_rank(order))
    return ir_error(op, "takes rows of i32 or i64 keys, and gives rows of i64");
  return verify_indices(op, 1, 0, order, true);
}

static bool verify_call(ir_op op) {
  int tensors = 0, extents = 0;
  while (tensors < ir_operand_count(op) && ir_is_tensor(ir_type_of(ir_operand(op, tensors))))
    tensors++;
  bool fits = ir_get_text(op, "callee");
  for (int i = 0; fits && i < ir_result_count(op); i++) {
    ir_type type = ir_type_of(ir_result(op, i));
    fits = ir_is_tensor(type);
    for (int axis = 0; fits && axis < ir_rank(type); axis++)
      extents += ir_extent(type, axis) == IR_DYNAMIC;
  }
  for (int i = tensors; fits && i < ir_operand_count(op); i++)
    fits = mlirTypeIsAIndex(ir_type_of(ir_operand(op, i)));
  return (fits && tensors + extents == ir_operand_count(op)) ||
         ir_error(op, "needs a callee, tensors, and an index for each `?` of its results");
}

// Checks a condition at operand `at`, followed by a detail for each `{}` of the message.
static bool verify_condition(ir_op op, int at) {
  const char *message = ir_get_text(op, "message");
  int count = at + 1;
  for (const char *hole = message; hole && (hole = strstr(hole, "{}")); hole += 2)
    count++;
  bool fits = message && ir_operand_count(op) == count && ir_result_count(op) == at &&
              ir_bits(ir_type_of(ir_operand(op, at))) == 1;
  for (int i = at; fits && i < count; i++) {
    ir_type type = ir_type_of(ir_operand(op, i));
    fits = mlirTypeIsAInteger(type) || mlirTypeIsAIndex(type);
  }
  return fits || ir_error(op, "needs an i1 condition, a message, and an integer for each {}");
}

static bool verify_require(ir_op op) {
  return verify_condition(op, 0);
}

static bool verify_guard(ir_op op) {
  return verify_condition(op, 1);
}

// Checks a math function of `floats` scalars of its result's type, with `others` operands after
// them.
static bool verify_function(ir_op op, int floats, int others) {
  bool fits = ir_result_count(op) == 1 && ir_operand_count(op) == floats + others;
  for (int i = 0; fits && i < floats; i++) {
    ir_type type = ir_type_of(ir_operand(op, i));
    fits = (mlirTypeIsAF32(type) || mlirTypeIsAF64(type)) &&
           IR_SAME(type, ir_type_of(ir_result(op, 0)));
  }
  return fits || ir_error(op, "takes %d of f32 or f64, and gives the same type", floats);
}

static bool verify_unary(ir_op op) {
  return verify_function(op, 1, 0);
}

static bool verify_binary(ir_op op) {
  return verify_function(op, 2, 0);
}

static bool verify_polygamma(ir_op op) {
  int64_t order;
  return verify_function(op, 1, 1) &&
         ((ir_known(ir_operand(op, 1), &order) && order >= 0 && order <= MATH_MAX_ORDER) ||
          ir_error(op, "its order must be a constant from 0 to %d", MATH_MAX_ORDER));
}

typedef struct {
  bridge_op op;
  bool (*verify)(ir_op op);
} ctl_op;

static const ctl_op ops[] = {
    {{.name = "view"}, verify_view},
    {{.name = "reshape"}, verify_reshape},
    {{.name = "scatter"}, verify_scatter},
    {{.name = "cumulative"}, verify_cumulative},
    {{.name = "sort"}, verify_sort},
    {{.name = "call", .effects = true}, verify_call},
    {{.name = "require", .effects = true, .no_results = true}, verify_require},
    {{.name = "guard", .effects = true}, verify_guard},
    {{.name = "hypot"}, verify_binary},
    {{.name = "erf_inv"}, verify_unary},
    {{.name = "lgamma"}, verify_unary},
    {{.name = "polygamma"}, verify_polygamma},
};

static bool describe(int index, bridge_op *op) {
  if (index >= COUNT_OF(ops))
    return false;
  *op = ops[index].op;
  op->definition = &ops[index];
  return true;
}

static bool verify(ir_op op, const void *definition) {
  return ((const ctl_op *)definition)->verify(op);
}

const bridge_dialect ctl_dialect = {.name = "ctl", .describe = describe, .verify = verify};
