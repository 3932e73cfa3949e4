#include "ir/ir.h"

#include <string.h>

const char *ir_name(ir_op op) {
  return mlirIdentifierStr(mlirOperationGetName(op)).data; // MLIR ends its strings with a NUL
}

bool ir_is(ir_op op, const char *name) {
  return !IR_NULL(op) && strcmp(ir_name(op), name) == 0;
}

int ir_operand_count(ir_op op) {
  return (int)mlirOperationGetNumOperands(op);
}

ir_value ir_operand(ir_op op, int i) {
  return mlirOperationGetOperand(op, i);
}

int ir_result_count(ir_op op) {
  return (int)mlirOperationGetNumResults(op);
}

ir_value ir_result(ir_op op, int i) {
  return mlirOperationGetResult(op, i);
}

static ir_values collect(arena *a, ir_op op, int count, ir_value (*get)(ir_op, int)) {
  ir_value *values = NEW(a, ir_value, count);
  for (int i = 0; i < count; i++)
    values[i] = get(op, i);
  return (ir_values){values, count};
}

ir_values ir_operands(arena *a, ir_op op) {
  return collect(a, op, ir_operand_count(op), ir_operand);
}

ir_values ir_results(arena *a, ir_op op) {
  return collect(a, op, ir_result_count(op), ir_result);
}

ir_block ir_body(ir_op op) {
  if (mlirOperationGetNumRegions(op) == 0)
    return (ir_block){0};
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0));
}

ir_op ir_next(ir_op op) {
  return IR_NULL(op) ? op : mlirOperationGetNextInBlock(op);
}

int ir_argument_count(ir_block block) {
  return (int)mlirBlockGetNumArguments(block);
}

ir_value ir_argument(ir_block block, int i) {
  return mlirBlockGetArgument(block, i);
}

ir_values ir_arguments(arena *a, ir_block block) {
  int count = ir_argument_count(block);
  ir_value *values = NEW(a, ir_value, count);
  for (int i = 0; i < count; i++)
    values[i] = ir_argument(block, i);
  return (ir_values){values, count};
}

ir_op ir_terminator(ir_block block) {
  return mlirBlockGetTerminator(block);
}

ir_type ir_type_of(ir_value value) {
  return mlirValueGetType(value);
}

ir_op ir_definition(ir_value value) {
  return mlirValueIsAOpResult(value) ? mlirOpResultGetOwner(value) : (ir_op){0};
}

ir_block ir_block_of(ir_value value) {
  ir_op op = ir_definition(value);
  return IR_NULL(op) ? mlirBlockArgumentGetOwner(value) : mlirOperationGetBlock(op);
}

int ir_position(ir_value value) {
  return (int)(mlirValueIsAOpResult(value) ? mlirOpResultGetResultNumber(value)
                                           : mlirBlockArgumentGetArgNumber(value));
}

bool ir_is_unused(ir_value value) {
  return mlirOpOperandIsNull(mlirValueGetFirstUse(value));
}

bool ir_has_one_use(ir_value value) {
  return !ir_is_unused(value) &&
         mlirOpOperandIsNull(mlirOpOperandGetNextUse(mlirValueGetFirstUse(value)));
}

bool ir_is_tensor(ir_type type) {
  return mlirTypeIsARankedTensor(type);
}

int ir_rank(ir_type type) {
  return (int)mlirShapedTypeGetRank(type);
}

int64_t ir_extent(ir_type type, int axis) {
  return mlirShapedTypeGetDimSize(type, axis);
}

ir_type ir_element(ir_type type) {
  return mlirTypeIsAShaped(type) ? mlirShapedTypeGetElementType(type) : type;
}

bool ir_is_float(ir_type type) {
  return mlirTypeIsAFloat(ir_element(type));
}

int ir_bits(ir_type type) {
  ir_type element = ir_element(type);
  if (mlirTypeIsAFloat(element))
    return (int)mlirFloatTypeGetWidth(element);
  return mlirTypeIsAInteger(element) ? (int)mlirIntegerTypeGetWidth(element) : 64;
}

int ir_bytes(ir_type type) {
  return (ir_bits(type) + 7) / 8;
}

ir_type ir_tensor_type(ir_type element, int rank, const int64_t *extents) {
  return mlirRankedTensorTypeGet(rank, extents, element, mlirAttributeGetNull());
}

ir_attr ir_get(ir_op op, const char *name) {
  return mlirOperationGetAttributeByName(op, ir_string(name));
}

bool ir_has(ir_op op, const char *name) {
  return !IR_NULL(op) && !IR_NULL(ir_get(op, name));
}

void ir_set(ir_op op, const char *name, ir_attr value) {
  mlirOperationSetAttributeByName(op, ir_string(name), value);
}

int64_t ir_int_value(ir_attr attr) {
  ir_type type = mlirAttributeGetType(attr);
  if (mlirAttributeIsABool(attr))
    return mlirBoolAttrGetValue(attr);
  if (mlirTypeIsAIndex(type) || mlirIntegerTypeIsSignless(type))
    return mlirIntegerAttrGetValueInt(attr);
  return mlirIntegerTypeIsSigned(type) ? mlirIntegerAttrGetValueSInt(attr)
                                       : (int64_t)mlirIntegerAttrGetValueUInt(attr);
}

int64_t ir_get_int(ir_op op, const char *name, int64_t otherwise) {
  ir_attr attr = ir_get(op, name);
  return !IR_NULL(attr) && mlirAttributeIsAInteger(attr) ? ir_int_value(attr) : otherwise;
}

const char *ir_get_text(ir_op op, const char *name) {
  return ir_text_value(ir_get(op, name));
}

const char *ir_text_value(ir_attr attr) {
  if (IR_NULL(attr))
    return NULL;
  if (mlirAttributeIsAFlatSymbolRef(attr))
    return mlirFlatSymbolRefAttrGetValue(attr).data;
  if (!mlirAttributeIsAString(attr))
    return NULL;
  MlirStringRef text = mlirStringAttrGetValue(attr);
  return text.length ? text.data : "";
}

int ir_length(ir_attr array) {
  return IR_NULL(array) ? 0 : (int)mlirArrayAttrGetNumElements(array);
}

ir_attr ir_item(ir_attr array, int i) {
  return mlirArrayAttrGetElement(array, i);
}

int64_t ir_int_item(ir_attr array, int i) {
  return ir_int_value(ir_item(array, i));
}

ir_attr ir_int_attr(MlirContext context, int64_t value) {
  return mlirIntegerAttrGet(mlirIntegerTypeGet(context, 64), value);
}

ir_attr ir_text_attr(MlirContext context, const char *text) {
  return mlirStringAttrGet(context, ir_string(text));
}

ir_attr ir_symbol_attr(MlirContext context, const char *name) {
  return mlirFlatSymbolRefAttrGet(context, ir_string(name));
}

ir_attr ir_ints_attr(arena *a, MlirContext context, int count, const int64_t *values) {
  ir_attr *items = NEW(a, ir_attr, count);
  for (int i = 0; i < count; i++)
    items[i] = ir_int_attr(context, values[i]);
  return mlirArrayAttrGet(context, count, items);
}
