#include "dialect/types.h"

#include "dialect/names.h"

ir_type dtype_to_ir(MlirContext context, ct_dtype dtype) {
  if (ct_is_half(dtype))
    return dtype == CT_F16 ? mlirF16TypeGet(context) : mlirBF16TypeGet(context);
  if (ct_is_float(dtype))
    return dtype == CT_F32 ? mlirF32TypeGet(context) : mlirF64TypeGet(context);
  unsigned bits = dtype == CT_BOOL ? 1 : (unsigned)dtype_bits(dtype);
  return (ct_is_unsigned(dtype) ? mlirIntegerTypeUnsignedGet : mlirIntegerTypeGet)(context, bits);
}

bool dtype_from_ir(ir_type element, ct_dtype *dtype) {
  // The most common come last.
  for (int candidate = CT_DTYPE_COUNT - 1; candidate >= 0; candidate--)
    if (IR_SAME(element, dtype_to_ir(mlirTypeGetContext(element), (ct_dtype)candidate))) {
      *dtype = (ct_dtype)candidate;
      return true;
    }
  return false;
}

bool is_supported_type(ir_type type) {
  ct_dtype dtype;
  if (!mlirTypeIsATensor(type) || !dtype_from_ir(ir_element(type), &dtype))
    return false;
  if (!ir_is_tensor(type))
    return true;
  ir_attr names = mlirRankedTensorTypeGetEncoding(type);
  return ir_rank(type) <= CT_MAX_RANK && (IR_NULL(names) || mlirAttributeIsAString(names));
}

ct_type type_from_ir(ir_type type) {
  ct_type result = {.rank = ir_rank(type)};
  dtype_from_ir(ir_element(type), &result.dtype);
  for (int axis = 0; axis < result.rank; axis++)
    result.extents[axis] = ir_extent(type, axis) == IR_DYNAMIC ? CT_DYNAMIC : ir_extent(type, axis);
  return result;
}

ir_type tensor_type_of(ir_type element, ct_values shape) {
  int64_t extents[CT_MAX_RANK];
  for (int axis = 0; axis < shape.count; axis++) {
    int64_t extent = ct_static(shape.items[axis]);
    extents[axis] = extent == CT_DYNAMIC ? IR_DYNAMIC : extent;
  }
  return ir_tensor_type(element, shape.count, extents);
}

static ir_type unnamed_type(ct_value x) {
  return tensor_type_of(dtype_to_ir(x->builder->context, x->dtype), x->shape);
}

static ir_type with_names(ir_type type, ct_value x) {
  if (!x->axis_names)
    return type;
  int64_t extents[CT_MAX_RANK];
  for (int axis = 0; axis < ct_rank(x); axis++)
    extents[axis] = ir_extent(type, axis);
  return mlirRankedTensorTypeGet(ct_rank(x), extents, ir_element(type),
                                 ir_text_attr(x->builder->context, names_text(x)));
}

ir_type type_to_ir(ct_value x) {
  return with_names(unnamed_type(x), x);
}

ir_type host_type_to_ir(MlirContext context, const ct_type *type) {
  int64_t extents[CT_MAX_RANK];
  for (int axis = 0; axis < type->rank; axis++)
    extents[axis] = type->extents[axis] == CT_DYNAMIC ? IR_DYNAMIC : type->extents[axis];
  return ir_tensor_type(dtype_to_ir(context, type->dtype), type->rank, extents);
}

ir_types argument_types(const ct_builder *b, ir_type (*element)(MlirContext, ct_dtype)) {
  ir_type *types = NEW(b->arena, ir_type, b->arguments.count);
  EACH (x, b->arguments) {
    int64_t extents[CT_MAX_RANK];
    for (int axis = 0; axis < ct_rank(x); axis++) {
      ct_number number;
      extents[axis] = ct_known(x->shape.items[axis], &number) ? number.integer : IR_DYNAMIC;
    }
    types[x_at] = with_names(ir_tensor_type(element(b->context, x->dtype), ct_rank(x), extents), x);
  }
  return (ir_types){types, b->arguments.count};
}

const char *ct_type_text(ct_value x) {
  const char *type = ir_type_text(x->builder->arena, type_to_ir(x));
  return x->name ? text_format(x->builder->arena, "%s '%s'", type, x->name) : type;
}

ct_type ct_type_of(ct_value x) {
  return x ? type_from_ir(unnamed_type(x)) : (ct_type){0};
}
