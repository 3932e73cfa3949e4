// Constants.
#include "dialect/graph.h"
#include "dialect/lowering.h"
#include "dialect/read_attributes.h"
#include "dialect/types.h"

#include <string.h>

enum { SHAPE, DTYPE, VALUE };

static bool shape_constant(ct_node *op) {
  ct_number *number = &op->attributes[VALUE].number;
  ct_dtype dtype = op->attributes[DTYPE].dtype;
  if (ct_is_float(dtype))
    *number = (ct_number){.real = dtype_round(dtype, number->real)};
  else
    *number = (ct_number){.integer = dtype_wrap(dtype, number->integer)};
  op->dtype = dtype;
  return ct_result(op, dtype, op->attributes[SHAPE].extents);
}

static ct_value simplify_constant(const ct_node *op) {
  const ct_setting *value = &op->attributes[VALUE];
  bool is_splat = IR_NULL(value->elements) && op->attributes[SHAPE].extents.count;
  return is_splat ? ct_scalar(op->builder, op->dtype, value->number) : NULL;
}

static ir_value lower_constant(ct_lowering *l, const ct_node *op) {
  ct_value result = op->results.items[0];
  ir_attr elements = op->attributes[VALUE].elements;
  if (IR_NULL(elements))
    return lower_splat(l, result, op->attributes[VALUE].number);
  int64_t count = mlirElementsAttrGetNumElements(elements);
  ir_type type = tensor_type_of(lower_element(l->at.context, op->dtype), result->shape);
  if (op->dtype == CT_BOOL) {
    int8_t *bytes = NEW(l->at.arena, int8_t, count);
    for (int64_t i = 0; i < count; i++)
      bytes[i] = (int8_t)mlirDenseElementsAttrGetBoolValue(elements, i);
    elements = mlirDenseElementsAttrInt8Get(type, count, bytes);
  } else if (ct_is_unsigned(op->dtype)) {
    elements = mlirDenseElementsAttrRawBufferGet(type, (size_t)count * ct_dtype_size(op->dtype),
                                                 mlirDenseElementsAttrGetRawData(elements));
  }
  return ir_constant(&l->at, elements);
}

const ct_op ct_op_constant = {
    .name = "constant",
    .summary = "These elements, or one number everywhere.",
    .operands = "",
    .attributes = {{"shape", ATTRIBUTE_SHAPE},
                   {"dtype", ATTRIBUTE_DTYPE},
                   {"value", ATTRIBUTE_ELEMENTS}},
    .shape = shape_constant,
    .simplify = simplify_constant,
    .lower = lower_constant,
};

bool ct_known(ct_value x, ct_number *number) {
  const ct_node *op = ct_defined_by(x, &ct_op_constant);
  if (!op || ct_rank(x))
    return false;
  *number = op->attributes[VALUE].number;
  return true;
}

static ct_value scalar(ct_builder *b, ct_dtype dtype, ct_number number, bool weak) {
  ct_setting attributes[] = {[DTYPE].dtype = dtype, [VALUE].number = number};
  return ct_at(ct_apply(&(ct_node){
                   .op = &ct_op_constant, .builder = b, .attributes = attributes, .weak = weak}),
               0);
}

ct_value ct_scalar(ct_builder *b, ct_dtype dtype, ct_number number) {
  return scalar(b, dtype, number, false);
}

ct_value ct_size(ct_builder *b, int64_t extent) {
  return ct_scalar(b, CT_I64, (ct_number){.integer = extent});
}

ct_value ct_float(ct_builder *builder, double number) {
  return scalar(builder, CT_F64, (ct_number){.real = number}, true);
}

ct_value ct_int(ct_builder *builder, int64_t number) {
  return scalar(builder, CT_I64, (ct_number){.integer = number}, true);
}

ct_value ct_scalar_like(ct_value x, double number) {
  return x ? ct_cast(ct_float(x->builder, number), x->dtype) : NULL;
}

ct_value ct_full_like(ct_value x, double number) {
  return ct_broadcast_like(ct_scalar_like(x, number), x);
}

typedef struct {
  ct_builder *b;
  const ct_type *type;
  const void *elements;
  ct_value result;
} host_constant;

static ir_attr copy_elements(const host_constant *c, int64_t count) {
  ir_type type = host_type_to_ir(c->b->context, c->type);
  if (c->type->dtype != CT_BOOL)
    return mlirDenseElementsAttrRawBufferGet(type, (size_t)count * ct_dtype_size(c->type->dtype),
                                             c->elements);
  int *flags = NEW(c->b->arena, int, count);
  for (int64_t i = 0; i < count; i++)
    flags[i] = ((const char *)c->elements)[i] != 0;
  return mlirDenseElementsAttrBoolGet(type, count, flags);
}

static bool build_constant(arena *a, void *data) {
  (void)a;
  host_constant *c = data;
  ct_builder *b = c->b;
  if (!check_host_type(b, c->type))
    return false;
  ct_value *extents = ct_new_values(b, c->type->rank);
  for (int axis = 0; axis < c->type->rank; axis++) {
    if (c->type->extents[axis] == CT_DYNAMIC)
      return ct_fail(b, "ct_constant: the type must have no dynamic extent");
    extents[axis] = ct_size(b, c->type->extents[axis]);
  }
  ct_values shape = {c->type->rank, extents};
  c->result = CT_APPLY_IN(b, constant, CT_NONE, {.extents = shape}, {.dtype = c->type->dtype});
  int64_t count = c->result ? ct_static(ct_count(b, shape, ct_first_axes(shape.count))) : 0;
  if (!count)
    return true;
  if (!c->elements)
    return ct_fail(b, "ct_constant: the elements are null");
  c->result = CT_APPLY_IN(b, constant, CT_NONE, {.extents = shape}, {.dtype = c->type->dtype},
                          elements_setting(copy_elements(c, count)));
  return true;
}

ct_value ct_constant(ct_builder *builder, ct_type type, const void *elements) {
  host_constant c = {builder, &type, elements};
  return graph_run(builder, build_constant, &c) ? c.result : NULL;
}

// Folding more would trade the compiler's time for little of the kernel's.
enum { MOST_FOLDED_ELEMENTS = 1024 };

// Element i of a tensor of this shape, which is a constant or a broadcast of one.
static ct_number element_of(ct_value x, ct_values shape, int64_t i) {
  const ct_setting *value = &ct_unrepeated(x)->node->attributes[VALUE];
  if (IR_NULL(value->elements))
    return value->number;
  int64_t place = 0, stride = 1;
  for (int axis = shape.count - 1; axis >= 0; axis--) {
    int64_t extent = ct_static(shape.items[axis]);
    if (!ct_has_axis(ct_repeated_axes(x), axis)) {
      place += i % extent * stride;
      stride *= extent;
    }
    i /= extent;
  }
  if (x->dtype == CT_BOOL)
    return (ct_number){.integer = mlirDenseElementsAttrGetBoolValue(value->elements, place)};
  const char *data = mlirDenseElementsAttrGetRawData(value->elements);
  size_t size = ct_dtype_size(x->dtype);
  uint64_t bits = 0; // every target is little-endian
  memcpy(&bits, data + (size_t)place * size, size);
  return ct_is_float(x->dtype) ? (ct_number){.real = dtype_decode(x->dtype, bits)}
                               : (ct_number){.integer = dtype_wrap(x->dtype, (int64_t)bits)};
}

// How many elements the result has, or 0 if they cannot be folded.
static int64_t foldable_count(const ct_node *op) {
  ct_value result = op->results.items[0];
  if (!op->op->evaluate || !ct_rank(result) || result->weak)
    return 0;
  for (int i = 0; i < op->operands.count; i++)
    if (!ct_defined_by(ct_unrepeated(ct_operand(op, i)), &ct_op_constant))
      return 0;
  int64_t count = 1;
  for (int axis = 0; axis < ct_rank(result); axis++) {
    int64_t extent = ct_static(ct_extent(result, axis));
    count = extent > 0 && count * extent <= MOST_FOLDED_ELEMENTS ? count * extent : 0;
  }
  return count;
}

ct_value ct_evaluate_elements(const ct_node *op) {
  int64_t count = foldable_count(op);
  if (!count)
    return NULL;
  ct_value result = op->results.items[0];
  size_t size = ct_dtype_size(result->dtype);
  char *data = arena_alloc(op->builder->arena, (size_t)count, size);
  ct_number *x = NEW(op->builder->arena, ct_number, op->operands.count);
  for (int64_t i = 0; i < count; i++) {
    for (int operand = 0; operand < op->operands.count; operand++)
      x[operand] = element_of(ct_operand(op, operand), result->shape, i);
    ct_number y = op->op->evaluate(op, x);
    uint64_t bits =
        ct_is_float(result->dtype) ? dtype_encode(result->dtype, y.real) : (uint64_t)y.integer;
    memcpy(data + (size_t)i * size, &bits, size);
  }
  return ct_constant(op->builder, ct_type_of(result), data);
}
