#include "ir/arith.h"

ir_type ir_int_type(const ir_builder *b, int bits) {
  return mlirIntegerTypeGet(b->context, (unsigned)bits);
}

ir_type ir_float_type(const ir_builder *b, int bits) {
  return bits == 32 ? mlirF32TypeGet(b->context) : mlirF64TypeGet(b->context);
}

ir_type ir_index_type(const ir_builder *b) {
  return mlirIndexTypeGet(b->context);
}

int ir_lanes(ir_type type) {
  return mlirTypeIsAVector(type) ? (int)ir_extent(type, 0) : 1;
}

ir_type ir_vector_type(ir_type element, int lanes) {
  return lanes == 1 ? element : mlirVectorTypeGet(1, &(int64_t){lanes}, element);
}

ir_value ir_constant(ir_builder *b, ir_attr value) {
  return IR_PURE(b, "arith.constant", .results = IR_TYPES(mlirAttributeGetType(value)),
                 .attrs = {{"value", value}});
}

static ir_value constant_of(ir_builder *b, ir_type type, ir_attr scalar) {
  return ir_constant(b, ir_lanes(type) > 1 ? mlirDenseElementsAttrSplatGet(type, scalar) : scalar);
}

ir_value ir_int(ir_builder *b, ir_type type, int64_t value) {
  int unused_bits = 64 - ir_bits(type);
  int64_t wrapped = (int64_t)((uint64_t)value << unused_bits) >> unused_bits;
  return constant_of(b, type, mlirIntegerAttrGet(ir_element(type), wrapped));
}

ir_value ir_float(ir_builder *b, ir_type type, double value) {
  return constant_of(b, type, mlirFloatAttrDoubleGet(b->context, ir_element(type), value));
}

ir_value ir_zero(ir_builder *b, ir_type type) {
  return ir_is_float(type) ? ir_float(b, type, 0) : ir_int(b, type, 0);
}

ir_value ir_i64(ir_builder *b, int64_t value) {
  return ir_int(b, ir_int_type(b, 64), value);
}

ir_value ir_index(ir_builder *b, int64_t value) {
  return ir_int(b, ir_index_type(b), value);
}

bool ir_known(ir_value value, int64_t *constant) {
  ir_op op = ir_definition(value);
  if (!ir_is(op, "arith.constant") || !mlirAttributeIsAInteger(ir_get(op, "value")))
    return false;
  *constant = ir_int_value(ir_get(op, "value"));
  return true;
}

bool ir_is_zero(ir_value value) {
  ir_op op = ir_definition(value);
  return ir_is(op, "arith.constant") && mlirAttributeIsAFloat(ir_get(op, "value")) &&
         mlirFloatAttrGetValueDouble(ir_get(op, "value")) == 0;
}

bool ir_is_int(ir_value value, int64_t constant) {
  int64_t known;
  return ir_known(value, &known) && known == constant;
}

static int lanes_of(ir_value value) {
  return ir_lanes(ir_type_of(value));
}

static ir_type element_of(ir_value value) {
  return ir_element(ir_type_of(value));
}

ir_value ir_splat(ir_builder *b, ir_value value, int lanes) {
  if (lanes == 1 || lanes_of(value) > 1)
    return value;
  ir_type type = ir_vector_type(ir_type_of(value), lanes);
  ir_op op = ir_definition(value);
  if (ir_is(op, "arith.constant"))
    return constant_of(b, type, ir_get(op, "value"));
  return IR_PURE(b, "vector.broadcast", IR_VALUES(value), IR_TYPES(type));
}

// Completes `spec` with the operands, all at the widest one's lanes.
static ir_value elementwise(ir_builder *b, ir_spec spec, ir_type element, ir_values operands) {
  int lanes = 1;
  EACH (operand, operands)
    lanes = lanes_of(operand) > lanes ? lanes_of(operand) : lanes;
  ir_value *widened = NEW(b->arena, ir_value, operands.count);
  for (int i = 0; i < operands.count; i++)
    widened[i] = ir_splat(b, operands.at[i], lanes);
  ir_type type = ir_vector_type(element, lanes);
  spec.operands = (ir_values){widened, operands.count};
  spec.results = (ir_types){&type, 1};
  return ir_pure(b, &spec);
}

ir_value ir_apply(ir_builder *b, const char *name, ir_type element, ir_values operands) {
  return elementwise(b, (ir_spec){.name = name}, element, operands);
}

ir_value ir_unary(ir_builder *b, const char *name, ir_value x) {
  return ir_apply(b, name, element_of(x), IR_VALUES(x));
}

ir_value ir_binary(ir_builder *b, const char *name, ir_value x, ir_value y) {
  return ir_apply(b, name, element_of(x), IR_VALUES(x, y));
}

ir_value ir_apply_like(ir_builder *b, ir_op model, ir_values operands) {
  ir_spec spec = {.name = ir_name(model)};
  for (int i = 0; i < mlirOperationGetNumAttributes(model) && i < IR_SPEC_ATTRS; i++) {
    MlirNamedAttribute attr = mlirOperationGetAttribute(model, i);
    spec.attrs[i] = (ir_named){mlirIdentifierStr(attr.name).data, attr.attribute};
  }
  ir_type element = element_of(ir_result(model, 0));
  return elementwise(b, spec, mlirTypeIsAIndex(element) ? ir_int_type(b, 64) : element, operands);
}

static bool both_known(ir_value x, ir_value y, int64_t *p, int64_t *q) {
  return ir_known(x, p) && ir_known(y, q);
}

// `kept`, with the lanes that it would have had after meeting `dropped`.
static ir_value alone(ir_builder *b, ir_value kept, ir_value dropped) {
  return ir_splat(b, kept, lanes_of(dropped));
}

static ir_value by_type(ir_builder *b, const char *on_floats, const char *on_integers, ir_value x,
                        ir_value y) {
  return ir_binary(b, ir_is_float(ir_type_of(x)) ? on_floats : on_integers, x, y);
}

ir_value ir_add(ir_builder *b, ir_value x, ir_value y) {
  int64_t p, q;
  if (both_known(x, y, &p, &q))
    return ir_int(b, ir_type_of(x), (int64_t)((uint64_t)p + (uint64_t)q));
  if (ir_is_int(x, 0) || ir_is_int(y, 0))
    return ir_is_int(x, 0) ? y : x;
  return by_type(b, "arith.addf", "arith.addi", x, y);
}

ir_value ir_sub(ir_builder *b, ir_value x, ir_value y) {
  int64_t p, q;
  if (both_known(x, y, &p, &q))
    return ir_int(b, ir_type_of(x), (int64_t)((uint64_t)p - (uint64_t)q));
  return ir_is_int(y, 0) ? x : by_type(b, "arith.subf", "arith.subi", x, y);
}

ir_value ir_mul(ir_builder *b, ir_value x, ir_value y) {
  int64_t p, q;
  if (both_known(x, y, &p, &q))
    return ir_int(b, ir_type_of(x), (int64_t)((uint64_t)p * (uint64_t)q));
  if (ir_is_int(x, 1) || ir_is_int(y, 0))
    return alone(b, y, x);
  if (ir_is_int(y, 1) || ir_is_int(x, 0))
    return alone(b, x, y);
  return by_type(b, "arith.mulf", "arith.muli", x, y);
}

ir_value ir_div(ir_builder *b, ir_value x, ir_value y) {
  int64_t p, q;
  if (both_known(x, y, &p, &q) && q > 0)
    return ir_int(b, ir_type_of(x), p / q);
  return ir_is_int(y, 1) ? x : by_type(b, "arith.divf", "arith.divsi", x, y);
}

ir_value ir_fma(ir_builder *b, ir_value x, ir_value y, ir_value z) {
  if (!ir_is_float(ir_type_of(x)))
    return ir_add(b, ir_mul(b, x, y), z);
  return ir_apply(b, "math.fma", element_of(x), IR_VALUES(x, y, z));
}

ir_value ir_min(ir_builder *b, ir_value x, ir_value y) {
  int64_t p, q;
  if (both_known(x, y, &p, &q))
    return p < q ? x : y;
  return IR_SAME(x, y) ? x : by_type(b, "arith.minimumf", "arith.minsi", x, y);
}

ir_value ir_max(ir_builder *b, ir_value x, ir_value y) {
  int64_t p, q;
  if (both_known(x, y, &p, &q))
    return p > q ? x : y;
  return IR_SAME(x, y) ? x : by_type(b, "arith.maximumf", "arith.maxsi", x, y);
}

// `name` is and or or, which the bool `decisive` decides alone.
static ir_value logic(ir_builder *b, const char *name, bool decisive, ir_value x, ir_value y) {
  int64_t known, other;
  if (both_known(x, y, &known, &other))
    return ir_int(b, ir_type_of(x), decisive ? known | other : known & other);
  if (ir_bits(ir_type_of(x)) == 1 && ir_known(x, &known))
    return known == decisive ? x : y;
  if (ir_bits(ir_type_of(x)) == 1 && ir_known(y, &known))
    return known == decisive ? y : x;
  return ir_binary(b, name, x, y);
}

ir_value ir_and(ir_builder *b, ir_value x, ir_value y) {
  return logic(b, "arith.andi", false, x, y);
}

ir_value ir_or(ir_builder *b, ir_value x, ir_value y) {
  return logic(b, "arith.ori", true, x, y);
}

ir_value ir_not(ir_builder *b, ir_value x) {
  int64_t known;
  if (ir_known(x, &known))
    return ir_int(b, ir_type_of(x), ~known);
  return ir_binary(b, "arith.xori", x, ir_int(b, element_of(x), -1));
}

ir_value ir_compare(ir_builder *b, ir_relation relation, ir_value x, ir_value y) {
  // The numbers of arith's CmpIPredicate and CmpFPredicate.
  static const int integer_predicates[] = {[IR_EQ] = 0, [IR_NE] = 1, [IR_LT] = 2,   [IR_LE] = 3,
                                           [IR_GT] = 4, [IR_GE] = 5, [IR_BELOW] = 6};
  static const int float_predicates[] = {[IR_EQ] = 1, [IR_NE] = 13, [IR_LT] = 4,   [IR_LE] = 5,
                                         [IR_GT] = 2, [IR_GE] = 3,  [IR_BELOW] = 4};
  int64_t p, q;
  if (both_known(x, y, &p, &q)) {
    bool holds[] = {p == q, p != q, p<q, p <= q, p> q, p >= q, (uint64_t)p < (uint64_t)q};
    return ir_int(b, ir_int_type(b, 1), holds[relation]);
  }
  bool floats = ir_is_float(ir_type_of(x));
  int predicate = (floats ? float_predicates : integer_predicates)[relation];
  ir_spec spec = {.name = floats ? "arith.cmpf" : "arith.cmpi",
                  .attrs = {{"predicate", ir_int_attr(b->context, predicate)}}};
  return elementwise(b, spec, ir_int_type(b, 1), IR_VALUES(x, y));
}

ir_value ir_select(ir_builder *b, ir_value condition, ir_value x, ir_value y) {
  int64_t known;
  if (ir_known(condition, &known))
    return known ? alone(b, x, y) : alone(b, y, x);
  return ir_apply(b, "arith.select", element_of(x), IR_VALUES(condition, x, y));
}

ir_value ir_resize(ir_builder *b, ir_value x, ir_type element) {
  ir_type from = element_of(x);
  int64_t known;
  if (IR_SAME(from, element))
    return x;
  if (ir_known(x, &known))
    return ir_int(b, element, known);
  bool widens = ir_bits(from) < ir_bits(element);
  const char *name = widens ? "arith.extsi" : "arith.trunci";
  if (ir_is_float(from))
    name = widens ? "arith.extf" : "arith.truncf";
  else if (mlirTypeIsAIndex(from) || mlirTypeIsAIndex(element))
    name = "arith.index_cast";
  else if (ir_bits(from) == 1)
    name = "arith.extui";
  return ir_apply(b, name, element, IR_VALUES(x));
}

ir_value ir_bitcast(ir_builder *b, ir_value x, ir_type element) {
  return ir_apply(b, "arith.bitcast", element, IR_VALUES(x));
}

ir_value ir_shuffle(ir_builder *b, ir_value x, ir_value y, int lanes, const int32_t *picks) {
  if (lanes == 1)
    return ir_lane(b, picks[0] < lanes_of(x) ? x : y, ir_i64(b, picks[0] % lanes_of(x)));
  return IR_PURE(b, "llvm.shufflevector", IR_VALUES(x, y),
                 IR_TYPES(ir_vector_type(element_of(x), lanes)),
                 .attrs = {{"mask", mlirDenseI32ArrayGet(b->context, lanes, picks)}});
}

ir_value ir_lane(ir_builder *b, ir_value x, ir_value lane) {
  if (lanes_of(x) == 1)
    return x;
  return IR_PURE(b, "llvm.extractelement", IR_VALUES(x, lane), IR_TYPES(element_of(x)));
}

ir_value ir_steps(ir_builder *b, ir_type element, int lanes, int64_t step) {
  ir_attr *items = NEW(b->arena, ir_attr, lanes);
  for (int i = 0; i < lanes; i++)
    items[i] = mlirIntegerAttrGet(element, (int64_t)((uint64_t)i * (uint64_t)step));
  return ir_constant(b, mlirDenseElementsAttrGet(ir_vector_type(element, lanes), lanes, items));
}

ir_value ir_div_up(ir_builder *b, ir_value x, ir_value y) {
  return ir_div(b, ir_add(b, x, ir_sub(b, y, ir_int(b, ir_type_of(y), 1))), y);
}
