#include "dialect/read.h"

#include "dialect/loop.h"
#include "dialect/names.h"
#include "dialect/read_attributes.h"
#include "dialect/table.h"
#include "dialect/types.h"

// Reports a type that Cotan lacks.
static bool check_type(ct_builder *b, ir_type type) {
  return is_supported_type(type) ||
         ct_fail(b,
                 "%s is not a tensor of i1, i8 to i64, ui8 to ui64, f16, bf16, f32 or f64, of rank "
                 "%d at most",
                 ir_type_text(b->arena, type), CT_MAX_RANK);
}

// A value of which only the type is known.
static ct_value unknown(ct_builder *b, ir_type type) {
  if (!check_type(b, type))
    return NULL;
  if (!ir_is_tensor(type)) {
    if (!b->local)
      ct_fail(b, "an argument needs a rank, and %s has none", ir_type_text(b->arena, type));
    b->undecided |= !b->failed;
    b->failed = true;
    return NULL;
  }
  ct_type known = type_from_ir(type);
  ct_value x = graph_argument(b, &known);
  if (x && !b->mode.expands)
    x->axis_names = names_parse(b, names_in_type(type), type);
  if (x && b->local)
    x->is_extent = !known.rank && (known.dtype == CT_I64 || known.dtype == CT_BOOL);
  return x;
}

// Checks `x` against the type that the IR declares for it, and learns that type's extents.
static bool conform(ct_value x, ir_type type, const char *what, int index) {
  ct_builder *b = x->builder;
  if (IR_SAME(type, type_to_ir(x)))
    return true;
  if (!check_type(b, type))
    return false;
  const char *message = text_format(b->arena, "%s %d is {type}, but is declared as %s", what, index,
                                    ir_type_text(b->arena, type));
  bool ranked = ir_is_tensor(type);
  if (!IR_SAME(ir_element(type), ir_element(type_to_ir(x))) ||
      (ranked && ir_rank(type) != ct_rank(x)))
    return ct_refuse(b, message, CT_VALUES(x));
  for (int axis = 0; ranked && axis < ct_rank(x); axis++)
    if (ir_extent(type, axis) != IR_DYNAMIC)
      ct_unify(ct_extent(x, axis), ct_size(b, ir_extent(type, axis)), message, CT_VALUES(x));
  return !b->failed;
}

// Maps the IR's values to the graph's.
static bool bind_values(ct_builder *b, map *values, ir_values declared, ct_values given,
                        const char *what) {
  if (!b->failed && declared.count != given.count)
    ct_fail(b, "%d %s%s declared, but there %s %d", declared.count, what,
            declared.count == 1 ? " is" : "s are", given.count == 1 ? "is" : "are", given.count);
  for (int i = 0; i < given.count && i < declared.count && !b->failed; i++)
    if (conform(given.items[i], ir_type_of(declared.at[i]), what, i))
      map_put(b->arena, values, declared.at[i].ptr,
              names_conform(given.items[i], ir_type_of(declared.at[i]),
                            op_definition(ir_definition(declared.at[i]))));
  return !b->failed;
}

static ct_values read_operands(ct_builder *b, const map *values, ir_op op) {
  ct_value *operands = ct_new_values(b, ir_operand_count(op));
  for (int i = 0; i < ir_operand_count(op); i++) {
    ir_value operand = ir_operand(op, i);
    operands[i] = b->local ? unknown(b, ir_type_of(operand)) : map_get(values, operand.ptr);
  }
  return b->failed ? CT_NONE : (ct_values){ir_operand_count(op), operands};
}

static void read_op(ct_builder *b, map *values, ir_op op);

// Reads a region's only block, and gives what its terminator takes.
static ct_values read_block(ct_builder *b, map *values, ir_block block, const char *terminator) {
  if (IR_NULL(block) || !IR_NULL(mlirBlockGetNextInRegion(block)) ||
      !ir_is(ir_terminator(block), terminator)) {
    ct_fail(b, "the body must be one block that ends with %s", terminator);
    return CT_NONE;
  }
  MlirLocation location = b->location;
  const ct_op *blamed = b->blamed;
  IR_EACH_OP (op, block)
    if (!b->local && !b->failed && !IR_NULL(ir_next(op)))
      read_op(b, values, op);
  b->location = location;
  b->blamed = blamed;
  return b->failed ? CT_NONE : read_operands(b, values, ir_terminator(block));
}

typedef struct {
  ct_builder *b;
  map *values;
  ir_op op;
} op_regions;

static ct_values read_region(const ct_regions *regions, int index, ct_values parameters) {
  const op_regions *r = regions->data;
  ir_block block = mlirRegionGetFirstBlock(mlirOperationGetRegion(r->op, index));
  ir_values declared = IR_NULL(block) ? (ir_values){0} : ir_arguments(r->b->arena, block);
  return bind_values(r->b, r->values, declared, parameters, "parameter")
             ? read_block(r->b, r->values, block, "ct.yield")
             : CT_NONE;
}

static bool is_slice(const ct_regions *regions, int parameter, ct_value operand) {
  ir_block block = ir_body(((const op_regions *)regions->data)->op);
  if (IR_NULL(block) || parameter >= ir_argument_count(block))
    return false;
  ir_type type = ir_type_of(ir_argument(block, parameter));
  return ir_is_tensor(type) && ir_rank(type) < ct_rank(operand);
}

static ct_values read_table_op(ct_builder *b, map *values, ir_op op, ct_values operands) {
  ct_setting attributes[CT_MAX_ATTRIBUTES] = {0};
  ct_node draft = {.op = b->blamed, .builder = b, .operands = operands, .attributes = attributes};
  ct_regions regions = {(int)mlirOperationGetNumRegions(op), read_region,
                        &(op_regions){b, values, op}, is_slice};
  if (regions.count && !draft.op->has_body)
    ct_fail(b, "takes no body");
  for (int i = 0; i < ir_result_count(op); i++)
    check_type(b, ir_type_of(ir_result(op, i)));
  if (b->failed || !read_attributes(&draft, op))
    return CT_NONE;
  return draft.op->build ? draft.op->build(&draft, &regions) : ct_apply(&draft);
}

static bool has_rules(ir_op function) {
  bool found = ir_has(function, RULE_EXPECTED);
  for (const char *const *rule = rule_names; *rule; rule++)
    found |= ir_has(function, *rule);
  return found;
}

static ct_values read_func_call(ct_builder *b, ir_op function, ct_values arguments) {
  bool may_keep = b->mode.call && !b->failed && !has_rules(function);
  ct_values kept = may_keep ? b->mode.call(b, function, arguments) : CT_NONE;
  return kept.count ? kept : read_call(b, function, arguments);
}

static void read_op(ct_builder *b, map *values, ir_op op) {
  b->location = mlirOperationGetLocation(op);
  b->blamed = op_definition(op);
  ct_values operands = read_operands(b, values, op), results = CT_NONE;
  if (b->blamed)
    results = read_table_op(b, values, op, operands);
  else if (ir_is(op, "func.call"))
    results = read_func_call(b, find_function(b, ir_get_text(op, "callee")), operands);
  else
    ct_fail(b, "%s: a ct function holds only ct ops and func.call", ir_name(op));
  if (b->node_count > GRAPH_MAX_OPS)
    ct_fail(b, "the function has more than %d ops", GRAPH_MAX_OPS);
  bind_values(b, values, ir_results(b->arena, op), results, "result");
}

ct_values read_arguments(ct_builder *b, ir_op function) {
  find_reachable(b, function);
  for (int i = 0; !b->failed && i < ir_argument_count(ir_body(function)); i++)
    unknown(b, ir_type_of(ir_argument(ir_body(function), i)));
  return values_of(b->arguments);
}

static ct_values unknown_results(ct_builder *b, ir_op function) {
  ir_type type = mlirTypeAttrGetValue(ir_get(function, "function_type"));
  value_list results = {0};
  for (int i = 0; i < mlirFunctionTypeGetNumResults(type); i++)
    PUSH(b->arena, results, unknown(b, mlirFunctionTypeGetResult(type, i)));
  return b->failed ? CT_NONE : values_of(results);
}

ct_values read_call(ct_builder *b, ir_op function, ct_values arguments) {
  return has_rules(function) ? call_apply(b, ir_get_text(function, "sym_name"), arguments, 0)
                             : read_inlined(b, function, arguments);
}

ct_values read_flattened(ct_builder *b, ir_op function, ct_values arguments,
                         function_reader *read) {
  graph_mode mode = b->mode;
  b->mode.call = NULL;
  if (mode.call && !b->failed)
    find_reachable(b, function);
  ct_values results = read(b, function, arguments);
  b->mode = mode;
  return results;
}

ct_values read_inlined(ct_builder *b, ir_op function, ct_values arguments) {
  map values = {0};
  if (b->failed)
    return CT_NONE;
  const char *what = text_format(b->arena, "@%s's argument", ir_get_text(function, "sym_name"));
  if (!bind_values(b, &values, ir_arguments(b->arena, ir_body(function)), arguments, what))
    return CT_NONE;
  return b->local ? unknown_results(b, function)
                  : read_block(b, &values, ir_body(function), "func.return");
}

static bool verify(arena *a, void *data) {
  ir_op op = *(ir_op *)data, module = op;
  while (!IR_NULL(module) && !ir_is(module, "builtin.module"))
    module = mlirOperationGetParentOperation(module);
  ct_builder *b = graph_create(a, module, mlirOperationGetLocation(op), (graph_mode){0});
  b->local = true;
  read_op(b, &(map){0}, op);
  return !b->failed || b->undecided;
}

bool read_verify(ir_op op) {
  arena_outcome outcome = arena_scope(verify, &op);
  return outcome == ARENA_OUT_OF_MEMORY ? ir_error(op, "out of memory") : outcome == ARENA_DONE;
}
