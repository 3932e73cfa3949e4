// LLVM's x86 intrinsics take exactly one register, so other widths are padded or split.
#include "math/function.h"

enum { NARROWEST_BITS = 128, WIDEST_BITS = 512, CURRENT_ROUNDING = 4 };

// Consecutive lanes of x followed by y.
static ir_value lanes_from(ir_builder *b, ir_value x, ir_value y, int first, int count) {
  int64_t *picks = NEW(b->arena, int64_t, count);
  for (int i = 0; i < count; i++)
    picks[i] = first + i;
  return IR_PURE(b, "vector.shuffle", IR_VALUES(x, y),
                 IR_TYPES(ir_vector_type(ir_element(ir_type_of(x)), count)),
                 .attrs = {{"mask", mlirDenseI64ArrayGet(b->context, count, picks)}});
}

static ir_value on_register(const math_context *m, const char *name, ir_values operands,
                            int immediate) {
  ir_builder *b = m->b;
  ir_type type = ir_type_of(operands.at[0]), i32 = ir_int_type(b, 32);
  int lanes = ir_lanes(type), bits = lanes * ir_bits(type);
  LIST(ir_value) arguments = {0};
  EACH (operand, operands)
    PUSH(b->arena, arguments, operand);
  if (immediate != MATH_NO_IMMEDIATE)
    PUSH(b->arena, arguments, ir_int(b, i32, immediate));
  // What masked lanes would hold, and a mask that leaves none.
  PUSH(b->arena, arguments, operands.at[0]);
  PUSH(b->arena, arguments, ir_int(b, ir_int_type(b, lanes < 8 ? 8 : lanes), -1));
  if (bits == WIDEST_BITS)
    PUSH(b->arena, arguments, ir_int(b, i32, CURRENT_ROUNDING));
  const char *intrinsic =
      text_format(b->arena, "llvm.x86.avx512.mask.%s.%s.%d", name, m->single ? "ps" : "pd", bits);
  return IR_PURE(b, "llvm.call_intrinsic", {arguments.at, arguments.count}, IR_TYPES(type),
                 .attrs = {{"intrin", ir_text_attr(b->context, intrinsic)},
                           {"op_bundle_sizes", mlirDenseI32ArrayGet(b->context, 0, NULL)},
                           ir_segments(b->context, 2, (int32_t[]){arguments.count, 0})});
}

// `count` lanes of each operand from `first` on, where lanes past the end repeat the first ones.
static ir_values parts_of(ir_builder *b, ir_values operands, int first, int count) {
  ir_value *parts = NEW(b->arena, ir_value, operands.count);
  for (int i = 0; i < operands.count; i++) {
    ir_value whole = operands.at[i];
    bool scalar = ir_lanes(ir_type_of(whole)) == 1;
    parts[i] = scalar ? ir_splat(b, whole, count) : lanes_from(b, whole, whole, first, count);
  }
  return (ir_values){parts, operands.count};
}

static ir_value on_lanes(const math_context *m, const char *name, ir_values operands, int immediate,
                         int first, int count) {
  if (count * ir_bits(m->real) <= WIDEST_BITS)
    return on_register(m, name, parts_of(m->b, operands, first, count), immediate);
  ir_value low = on_lanes(m, name, operands, immediate, first, count / 2);
  ir_value high = on_lanes(m, name, operands, immediate, first + count / 2, count / 2);
  return lanes_from(m->b, low, high, 0, count);
}

ir_value math_avx512(const math_context *m, const char *name, ir_values operands, int immediate) {
  int lanes = ir_lanes(ir_type_of(operands.at[0])), fewest = NARROWEST_BITS / ir_bits(m->real);
  if (lanes >= fewest)
    return on_lanes(m, name, operands, immediate, 0, lanes);
  ir_value padded = on_lanes(m, name, operands, immediate, 0, fewest);
  if (lanes > 1)
    return lanes_from(m->b, padded, padded, 0, lanes);
  return IR_PURE(
      m->b, "vector.extract", IR_VALUES(padded), IR_TYPES(m->real),
      .attrs = {{"static_position", mlirDenseI64ArrayGet(m->b->context, 1, &(int64_t){0})}});
}
