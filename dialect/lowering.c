#include "dialect/lowering.h"

#include "dialect/graph.h"
#include "dialect/types.h"
#include "structured/structured.h"

#include <math.h>
#include <mlir-c/AffineMap.h>

typedef LIST(ir_value) operand_list;

static ir_values all_of(operand_list list) {
  return (ir_values){list.at, list.count};
}

ir_type lower_element(MlirContext context, ct_dtype dtype) {
  return ct_is_float(dtype) ? dtype_to_ir(context, dtype)
                            : mlirIntegerTypeGet(context, (unsigned)dtype_bits(dtype));
}

ir_type lower_scalar_type(MlirContext context, ct_dtype dtype) {
  return (dtype == CT_BOOL ? dtype_to_ir : lower_element)(context, dtype);
}

static ir_value number_of(ir_builder *b, ir_type type, ct_number number) {
  return ir_is_float(type) ? ir_float(b, type, number.real) : ir_int(b, type, number.integer);
}

static ir_value emit_scalar(ir_builder *b, const ct_node *op, const ir_value *x) {
  if (op->op->emit)
    return op->op->emit(b, op, x);
  return ir_apply(b, op->op->scalar, ir_type_of(x[0]), (ir_values){x, op->operands.count});
}

static ir_value compute_extent(ct_lowering *l, const ct_node *node) {
  ct_value result = node->results.items[0];
  ct_number number;
  if (ct_known(result, &number))
    return ir_int(&l->top,
                  result->dtype == CT_BOOL ? ir_int_type(&l->top, 1) : ir_index_type(&l->top),
                  number.integer);
  if (node->op->lower)
    return node->op->lower(l, node);
  ir_value *x = NEW(l->top.arena, ir_value, node->operands.count);
  for (int i = 0; i < node->operands.count; i++)
    x[i] = (ir_value){map_get(&l->extents, ct_operand(node, i))};
  return emit_scalar(&l->top, node, x);
}

ir_value lower_extent(ct_lowering *l, ct_value extent) {
  node_list nodes = body_trace(l->graph, extent->body, CT_VALUES(extent), &l->seen_extents, NULL);
  EACH (node, nodes)
    map_put(l->top.arena, &l->extents, node->results.items[0], compute_extent(l, node).ptr);
  return (ir_value){map_get(&l->extents, extent)};
}

// Creates an op with one result, whose dynamic extents follow its other operands.
static ir_value create_tensor(ct_lowering *l, ir_spec spec, ct_dtype dtype, ct_values shape) {
  operand_list operands = {0};
  EACH (operand, spec.operands)
    PUSH(l->at.arena, operands, operand);
  for (int axis = 0; axis < shape.count; axis++)
    if (ct_static(shape.items[axis]) == CT_DYNAMIC)
      PUSH(l->at.arena, operands, lower_extent(l, ct_canonical(shape.items[axis])));
  ir_type type = tensor_type_of(lower_element(l->at.context, dtype), shape);
  spec.operands = all_of(operands);
  spec.results = (ir_types){&type, 1};
  return ir_result(ir_create(&l->at, &spec), 0);
}

ir_value lower_empty(ct_lowering *l, ct_value x) {
  return create_tensor(l, (ir_spec){.name = "tensor.empty"}, x->dtype, x->shape);
}

ir_value lower_splat(ct_lowering *l, ct_value x, ct_number number) {
  ir_value element = number_of(&l->top, lower_element(l->at.context, x->dtype), number);
  return create_tensor(l, (ir_spec){"tensor.splat", IR_VALUES(element)}, x->dtype, x->shape);
}

static ir_value emit_first(ir_builder *b, const ct_node *op, const ir_value *x) {
  (void)b, (void)op;
  return x[0];
}

ir_value lower_tensor(ct_lowering *l, ct_value x) {
  ct_number number;
  if (ct_known(x, &number))
    return lower_splat(l, x, number);
  if (x->is_extent)
    return lower_pointwise(l, NULL, x->dtype, CT_NONE, CT_VALUES(x), emit_first);
  return (ir_value){map_get(&l->tensors, x)};
}

ir_value lower_index(ct_lowering *l, ct_value x) {
  if (x->is_extent)
    return lower_extent(l, x);
  ir_value element = IR_PURE(&l->at, "tensor.extract", IR_VALUES(lower_tensor(l, x)),
                             IR_TYPES(lower_element(l->at.context, x->dtype)));
  return ir_resize(&l->at, element, ir_index_type(&l->at));
}

void lower_define(ct_lowering *l, ct_value x, ir_value tensor) {
  map_put(l->at.arena, &l->tensors, x, tensor.ptr);
}

ir_values lower_body(ct_lowering *l, const ct_body *body) {
  EACH (node, body->nodes) {
    ct_value result = node->results.items[0];
    ct_number number;
    if (result->is_extent || ct_known(result, &number))
      continue; // lowered where it is used
    l->at.location = node->location;
    lower_define(l, result,
                 node->op->lower ? node->op->lower(l, node)
                                 : lower_pointwise(l, node, result->dtype, result->shape,
                                                   node->operands, emit_scalar));
  }
  operand_list results = {0};
  for (int i = 0; i < body->results.count; i++)
    PUSH(l->at.arena, results, lower_tensor(l, body->results.items[i]));
  return all_of(results);
}

// Generics

static MlirAffineMap map_of(const ct_lowering *l, int dims, int count, const position *at) {
  return mlirAffineMapGet(l->at.context, dims, l->symbols.count, count, (position *)at);
}

static MlirAffineMap map_without(ct_lowering *l, int rank, ct_axes axes) {
  position at[CT_MAX_RANK];
  int count = 0;
  for (int axis = 0; axis < rank; axis++)
    if (!ct_has_axis(axes, axis))
      at[count++] = lower_axis(l, axis);
  return mlirAffineMapGet(l->at.context, rank, 0, count, at);
}

// A constant or an extent, which a body reads from outside; null for a tensor.
static ir_value outside_scalar(ct_lowering *l, ct_value x) {
  ct_number number;
  if (ct_known(x, &number))
    return number_of(&l->top, lower_scalar_type(l->at.context, x->dtype), number);
  return x->is_extent ? lower_extent(l, x) : (ir_value){0};
}

ir_value lower_pointwise(ct_lowering *l, const ct_node *op, ct_dtype dtype, ct_values shape,
                         ct_values operands, lower_emitter *emit) {
  arena *a = l->at.arena;
  ir_value *x = NEW(a, ir_value, operands.count);
  MlirAffineMap *maps = NEW(a, MlirAffineMap, operands.count + 1);
  operand_list inputs = {0};
  for (int i = 0; i < operands.count; i++) {
    // The generic's map does the work of a broadcast.
    ct_value source = ct_unrepeated(operands.items[i]);
    x[i] = outside_scalar(l, source);
    if (IR_NULL(x[i])) {
      maps[inputs.count] = map_without(l, shape.count, ct_repeated_axes(operands.items[i]));
      PUSH(a, inputs, lower_tensor(l, source));
    }
  }
  maps[inputs.count] = map_without(l, shape.count, 0);
  ir_value empty = create_tensor(l, (ir_spec){.name = "tensor.empty"}, dtype, shape);
  ir_op generic = structured_generic(&l->at, all_of(inputs), empty, maps, 0);

  ir_builder body = ir_at_end(a, ir_body(generic));
  for (int i = 0, input = 0; i < operands.count; i++)
    x[i] = ir_resize(&body, IR_NULL(x[i]) ? ir_argument(body.block, input++) : x[i],
                     lower_scalar_type(body.context, operands.items[i]->dtype));
  ir_value element = ir_resize(&body, emit(&body, op, x), lower_element(body.context, dtype));
  IR_CREATE(&body, "linalg.yield", IR_VALUES(element));
  return ir_result(generic, 0);
}

ir_value lower_reduction(ct_lowering *l, const ct_node *op, const ct_ints *loops,
                         const char *combine, ct_number identity) {
  arena *a = l->at.arena;
  int count = op->operands.count;
  uint64_t used = 0, kept = 0;
  for (int i = 0; i <= count; i++)
    for (int axis = 0; axis < loops[i].count; axis++)
      *(i < count ? &used : &kept) |= ct_axis(loops[i].items[axis]);
  MlirAffineMap *maps = NEW(a, MlirAffineMap, count + 1);
  operand_list inputs = {0};
  for (int i = 0; i <= count; i++) {
    position at[CT_MAX_RANK];
    for (int axis = 0; axis < loops[i].count; axis++)
      at[axis] = lower_axis(l, loops[i].items[axis]);
    maps[i] = map_of(l, ct_axis_count(used), loops[i].count, at);
    if (i < count)
      PUSH(a, inputs, lower_tensor(l, ct_operand(op, i)));
  }
  ct_value result = op->results.items[0];
  ir_value start = used != kept ? lower_splat(l, result, identity) : lower_empty(l, result);
  ir_op generic = structured_generic(&l->at, all_of(inputs), start, maps, used & ~kept);

  ir_builder body = ir_at_end(a, ir_body(generic));
  ir_value term = ir_argument(body.block, 0);
  for (int i = 1; i < count; i++)
    term = ir_mul(&body, term, ir_argument(body.block, i));
  if (used != kept)
    term = ir_binary(&body, combine, ir_argument(body.block, count), term);
  IR_CREATE(&body, "linalg.yield", IR_VALUES(term));
  return ir_result(generic, 0);
}

const char *lower_addition(ct_dtype dtype) {
  if (dtype == CT_BOOL)
    return "arith.ori";
  return ct_is_float(dtype) ? "arith.addf" : "arith.addi";
}

const char *lower_extreme(ct_dtype dtype, bool largest) {
  if (ct_is_float(dtype))
    return largest ? "arith.maximumf" : "arith.minimumf";
  if (dtype == CT_BOOL)
    return largest ? "arith.ori" : "arith.andi";
  if (ct_is_unsigned(dtype))
    return largest ? "arith.maxui" : "arith.minui";
  return largest ? "arith.maxsi" : "arith.minsi";
}

combiner lower_combiner(combining kind, ct_dtype dtype) {
  bool is_float = ct_is_float(dtype), largest = kind == COMBINE_MAX;
  if (kind == COMBINE_ADD)
    return (combiner){lower_addition(dtype)};
  if (kind == COMBINE_MUL)
    return is_float ? (combiner){"arith.mulf", {.real = 1}} : (combiner){"arith.muli", {0, 1}};
  ct_number identity = {.real = largest ? -INFINITY : INFINITY};
  if (!is_float)
    identity = (ct_number){.integer = largest ? dtype_least(dtype) : dtype_most(dtype)};
  return (combiner){lower_extreme(dtype, largest), identity};
}

ir_value lower_cumulative(ct_lowering *l, const ct_node *op, combining kind, int64_t axis,
                          bool reverse) {
  MlirContext context = l->at.context;
  combiner c = lower_combiner(kind, op->dtype);
  ir_value x = lower_tensor(l, ct_operand(op, 0));
  ir_value identity = number_of(&l->top, ir_element(ir_type_of(x)), c.identity);
  return ir_result(IR_CREATE(&l->at, "ctl.cumulative", IR_VALUES(x, identity),
                             IR_TYPES(ir_type_of(x)),
                             .attrs = {{"axis", ir_int_attr(context, axis)},
                                       {"combine", ir_text_attr(context, c.name)},
                                       {"reverse", mlirBoolAttrGet(context, reverse)}}),
                   0);
}

ir_value lower_sort(ct_lowering *l, ct_value result, ir_value keys) {
  return create_tensor(l, (ir_spec){"ctl.sort", IR_VALUES(keys)}, result->dtype, result->shape);
}

// Views and scatters

position *lower_positions(ct_lowering *l, int rank) {
  position *at = NEW(l->at.arena, position, rank);
  for (int axis = 0; axis < rank; axis++)
    at[axis] = lower_axis(l, axis);
  return at;
}

position *lower_slice_positions(ct_lowering *l, position first, int rank) {
  position *at = NEW(l->at.arena, position, rank + 1);
  at[0] = first;
  for (int axis = 0; axis < rank; axis++)
    at[axis + 1] = lower_axis(l, axis);
  return at;
}

position lower_axis(ct_lowering *l, int64_t axis) {
  return mlirAffineDimExprGet(l->at.context, axis);
}

position lower_offset(ct_lowering *l, ct_value extent) {
  ct_number number;
  if (ct_known(ct_canonical(extent), &number))
    return mlirAffineConstantExprGet(l->at.context, number.integer);
  return lower_symbol(l, lower_extent(l, ct_canonical(extent)));
}

position lower_symbol(ct_lowering *l, ir_value value) {
  PUSH(l->at.arena, l->symbols, value);
  return mlirAffineSymbolExprGet(l->at.context, l->symbols.count - 1);
}

position lower_times(position p, int64_t factor) {
  return mlirAffineMulExprGet(p, mlirAffineConstantExprGet(mlirAffineExprGetContext(p), factor));
}

position lower_plus(position p, position q) {
  return mlirAffineAddExprGet(p, q);
}

position lower_minus(position p, position q) {
  return lower_plus(p, lower_times(q, -1));
}

static ir_attr map_into(const ct_lowering *l, int dims, ir_value tensor, const position *at) {
  return mlirAffineMapAttrGet(map_of(l, dims, ir_rank(ir_type_of(tensor)), at));
}

static ir_values with_symbols(ct_lowering *l, operand_list operands) {
  EACH (symbol, l->symbols)
    PUSH(l->at.arena, operands, symbol);
  l->symbols.count = 0;
  return all_of(operands);
}

ir_value lower_view(ct_lowering *l, ct_value result, int count, const lower_source *sources) {
  operand_list tensors = {0};
  ir_attr *maps = NEW(l->at.arena, ir_attr, count);
  for (int i = 0; i < count; i++) {
    PUSH(l->at.arena, tensors, sources[i].tensor);
    maps[i] = map_into(l, ct_rank(result), sources[i].tensor, sources[i].at);
  }
  ir_spec spec = {"ctl.view", with_symbols(l, tensors),
                  .attrs = {{"maps", mlirArrayAttrGet(l->at.context, count, maps)}}};
  return create_tensor(l, spec, result->dtype, result->shape);
}

ir_value lower_simple_view(ct_lowering *l, const ct_node *op, const position *at) {
  return lower_view(l, op->results.items[0], 1,
                    &(lower_source){lower_tensor(l, ct_operand(op, 0)), at});
}

ir_value lower_reshape(ct_lowering *l, ct_value result, ir_value source) {
  return create_tensor(l, (ir_spec){"ctl.reshape", IR_VALUES(source)}, result->dtype,
                       result->shape);
}

ir_value lower_scatter(ct_lowering *l, ir_value destination, ir_value updates, const position *at,
                       const char *combine) {
  ir_attr map_attr = map_into(l, ir_rank(ir_type_of(updates)), destination, at);
  operand_list tensors = {0};
  PUSH(l->at.arena, tensors, destination);
  PUSH(l->at.arena, tensors, updates);
  return ir_result(
      IR_CREATE(
          &l->at, "ctl.scatter", with_symbols(l, tensors), IR_TYPES(ir_type_of(destination)),
          .attrs = {{"map", map_attr},
                    {"combine", combine ? ir_text_attr(l->at.context, combine) : (ir_attr){0}}}),
      0);
}
