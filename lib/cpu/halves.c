#include "cpu/halves.h"

#include "ir/arith.h"

#include <string.h>

enum {
  F32_INFINITY = 0x7f800000,
  F16_INFINITY = 0x7c00,
  F16_NAN = 0x7e00,
  F16_LEAST_NORMAL = 0x0400,
  F16_SIGN = 0x8000,
  F16_DROPPED_BITS = 13,
  F16_REBIAS = (127 - 15) << 23,
  BF16_QUIET = 0x40,
};

static bool is_half(ir_type type) {
  return ir_is_float(type) && ir_bits(type) == 16;
}

static ir_value word(ir_builder *b, int64_t bits) {
  return ir_int(b, ir_int_type(b, 32), bits);
}

static ir_value real(ir_builder *b, double number) {
  return ir_float(b, ir_float_type(b, 32), number);
}

static ir_value bits_of(ir_builder *b, ir_value x) {
  return ir_bitcast(b, x, ir_int_type(b, 32));
}

static ir_value up(ir_builder *b, ir_value x, int count) {
  return ir_binary(b, "arith.shli", x, word(b, count));
}

static ir_value down(ir_builder *b, ir_value x, int count) {
  return ir_binary(b, "arith.shrui", x, word(b, count));
}

// x / 2^count, rounded to the nearest with ties to even.
static ir_value down_rounded(ir_builder *b, ir_value x, int count) {
  ir_value odd = ir_and(b, down(b, x, count), word(b, 1));
  return down(b, ir_add(b, ir_add(b, x, word(b, (1 << (count - 1)) - 1)), odd), count);
}

// These four take and give i32s.

static ir_value widen_bf16(ir_builder *b, ir_value half) {
  return up(b, half, 16);
}

static ir_value narrow_bf16(ir_builder *b, ir_value bits) {
  ir_value size = ir_and(b, bits, word(b, INT32_MAX));
  return ir_select(b, ir_compare(b, IR_GT, size, word(b, F32_INFINITY)),
                   ir_or(b, down(b, bits, 16), word(b, BF16_QUIET)), down_rounded(b, bits, 16));
}

static ir_value widen_f16(ir_builder *b, ir_value half) {
  ir_value size = ir_and(b, half, word(b, F16_SIGN - 1)), moved = up(b, size, F16_DROPPED_BITS);
  ir_value subnormal = ir_mul(b, ir_apply(b, "arith.sitofp", ir_float_type(b, 32), IR_VALUES(size)),
                              real(b, 0x1p-24));
  ir_value bits =
      ir_select(b, ir_compare(b, IR_LT, size, word(b, F16_INFINITY)),
                ir_add(b, moved, word(b, F16_REBIAS)), ir_or(b, moved, word(b, F32_INFINITY)));
  bits = ir_select(b, ir_compare(b, IR_LT, size, word(b, F16_LEAST_NORMAL)), bits_of(b, subnormal),
                   bits);
  return ir_or(b, bits, up(b, ir_and(b, half, word(b, F16_SIGN)), 16));
}

static ir_value narrow_f16(ir_builder *b, ir_value bits) {
  ir_value size = ir_and(b, bits, word(b, INT32_MAX));
  ir_value magnitude = ir_bitcast(b, size, ir_float_type(b, 32));
  // The f32s just above 0.5 are as far apart as the subnormals of f16, so this sum rounds to one.
  ir_value subnormal =
      ir_sub(b, bits_of(b, ir_add(b, magnitude, real(b, 0.5))), bits_of(b, real(b, 0.5)));
  ir_value normal = down_rounded(b, ir_sub(b, size, word(b, F16_REBIAS)), F16_DROPPED_BITS);
  ir_value half = ir_select(b, ir_compare(b, IR_LT, magnitude, real(b, 0x1p-14)), subnormal,
                            ir_min(b, normal, word(b, F16_INFINITY)));
  half = ir_select(b, ir_compare(b, IR_GT, size, word(b, F32_INFINITY)), word(b, F16_NAN), half);
  return ir_or(b, half, ir_and(b, down(b, bits, 16), word(b, F16_SIGN)));
}

static ir_value widen(ir_builder *b, ir_value x, ir_type half, bool converts_f16) {
  ir_type f32 = ir_float_type(b, 32);
  if (converts_f16 && mlirTypeIsAF16(half))
    return ir_resize(b, ir_bitcast(b, x, half), f32);
  x = ir_apply(b, "arith.extui", ir_int_type(b, 32), IR_VALUES(x));
  return ir_bitcast(b, (mlirTypeIsAF16(half) ? widen_f16 : widen_bf16)(b, x), f32);
}

static ir_value narrow(ir_builder *b, ir_value x, ir_type half, bool converts_f16) {
  ir_type i16 = ir_int_type(b, 16);
  if (converts_f16 && mlirTypeIsAF16(half))
    return ir_bitcast(b, ir_resize(b, x, half), i16);
  return ir_resize(b, (mlirTypeIsAF16(half) ? narrow_f16 : narrow_bf16)(b, bits_of(b, x)), i16);
}

typedef struct {
  ir_op op;
  ir_type half;
} conversion;

typedef struct {
  arena *arena;
  LIST(conversion) conversions;
  LIST(ir_value) values;
} survey;

static bool converts(ir_op op, const char *name, ir_type from, ir_type to) {
  return ir_is(op, name) && is_half(from) && mlirTypeIsAF32(to);
}

static bool survey_op(survey *s, ir_op op) {
  if (!ir_operand_count(op) || !ir_result_count(op))
    return true;
  ir_type from = ir_type_of(ir_operand(op, 0)), to = ir_type_of(ir_result(op, 0));
  bool only_moves = ir_is(op, "arith.bitcast") || ir_is(op, "arith.select");
  bool is_scalar = !strncmp(ir_name(op), "arith.", 6) || !strncmp(ir_name(op), "math.", 5);
  if (converts(op, "arith.extf", from, to) || converts(op, "arith.truncf", to, from))
    PUSH(s->arena, s->conversions, ((conversion){op, is_half(from) ? from : to}));
  else if ((is_half(from) || is_half(to)) && (ir_has(op, "combine") || (is_scalar && !only_moves)))
    return ir_error(op, "f16 and bf16 may only be moved, and converted to and from f32");
  return true;
}

static void survey_values(survey *s, ir_values values) {
  EACH (value, values)
    if (is_half(ir_type_of(value)))
      PUSH(s->arena, s->values, value);
}

static bool survey_block(survey *s, ir_block block) {
  survey_values(s, ir_arguments(s->arena, block));
  IR_EACH_OP (op, block) {
    survey_values(s, ir_results(s->arena, op));
    if (!survey_op(s, op) || (!IR_NULL(ir_body(op)) && !survey_block(s, ir_body(op))))
      return false;
  }
  return true;
}

// The same bits as i16s, in a tensor of this type or alone.
static ir_attr constant_bits(ir_attr value, ir_type type) {
  bool dense = ir_is_tensor(type);
  if (!dense)
    value =
        mlirDenseElementsAttrSplatGet(ir_tensor_type(mlirAttributeGetType(value), 0, NULL), value);
  const int16_t *bits = mlirDenseElementsAttrGetRawData(value);
  if (!dense)
    return mlirIntegerAttrGet(type, *bits);
  size_t count =
      mlirDenseElementsAttrIsSplat(value) ? 1 : (size_t)mlirElementsAttrGetNumElements(value);
  return mlirDenseElementsAttrRawBufferGet(type, count * sizeof *bits, bits);
}

static void retype(arena *a, ir_value value) {
  ir_type old = ir_type_of(value), type = mlirIntegerTypeGet(mlirTypeGetContext(old), 16);
  if (ir_is_tensor(old)) {
    int64_t *extents = NEW(a, int64_t, ir_rank(old));
    for (int axis = 0; axis < ir_rank(old); axis++)
      extents[axis] = ir_extent(old, axis);
    type = ir_tensor_type(type, ir_rank(old), extents);
  }
  mlirValueSetType(value, type);
  ir_op op = ir_definition(value);
  if (ir_is(op, "arith.constant"))
    ir_set(op, "value", constant_bits(ir_get(op, "value"), type));
}

bool halves_to_bits(arena *a, ir_op function, bool converts_f16) {
  survey s = {a};
  if (!survey_block(&s, ir_body(function)))
    return false;
  EACH (value, s.values)
    retype(a, value);
  EACH (c, s.conversions) {
    ir_builder b = ir_before(a, c.op);
    ir_value converted =
        (ir_is(c.op, "arith.extf") ? widen : narrow)(&b, ir_operand(c.op, 0), c.half, converts_f16);
    mlirValueReplaceAllUsesOfWith(ir_result(c.op, 0), converted);
    mlirOperationDestroy(c.op);
  }
  return true;
}
