// The Threefry-2x32 block cipher of 20 rounds (Salmon, Moraes, Dror and Shaw, "Parallel random
// numbers: as easy as 1, 2, 3"). It is one primitive so that its rounds stay in registers.
#include "dialect/lowering.h"

enum { DTYPE };
enum { ROUNDS = 20, ROUNDS_PER_KEY = 4, KEY_PARITY = 0x1bd11bda };

static const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};

static bool shape(ct_node *op) {
  op->dtype = op->attributes[DTYPE].dtype;
  op->weak = false;
  if (!ct_is_unsigned(op->dtype))
    return ct_fail(op->builder, "the dtype must be unsigned, and is %s", ct_dtype_name(op->dtype));
  return ct_shape_elementwise(op);
}

static ir_value shifted(ir_builder *b, const char *shift, ir_value x, int count) {
  return ir_binary(b, shift, x, ir_int(b, ir_type_of(x), count));
}

static ir_value differing(ir_builder *b, ir_value x, ir_value y) {
  return ir_binary(b, "arith.xori", x, y);
}

static void unpack(ir_builder *b, ir_value pair, ir_value *words) {
  words[0] = lower_cast(b, shifted(b, "arith.shrui", pair, 32), CT_U64, CT_U32);
  words[1] = lower_cast(b, pair, CT_U64, CT_U32);
}

static void add_key(ir_builder *b, ir_value *block, const ir_value *key, int turn) {
  ir_value second = ir_add(b, key[(turn + 1) % 3], ir_int(b, ir_int_type(b, 32), turn));
  block[0] = ir_add(b, block[0], key[turn % 3]);
  block[1] = ir_add(b, block[1], second);
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  ir_value key[3], block[2];
  unpack(b, x[0], key);
  unpack(b, x[1], block);
  key[2] = differing(b, differing(b, key[0], key[1]), ir_int(b, ir_int_type(b, 32), KEY_PARITY));
  add_key(b, block, key, 0);
  for (int round = 1; round <= ROUNDS; round++) {
    int count = rotations[(round - 1) % COUNT_OF(rotations)];
    ir_value rotated = ir_or(b, shifted(b, "arith.shli", block[1], count),
                             shifted(b, "arith.shrui", block[1], 32 - count));
    block[0] = ir_add(b, block[0], block[1]);
    block[1] = differing(b, block[0], rotated);
    if (round % ROUNDS_PER_KEY == 0)
      add_key(b, block, key, round / ROUNDS_PER_KEY);
  }
  if (op->dtype != CT_U64)
    return lower_cast(b, differing(b, block[0], block[1]), CT_U32, op->dtype);
  return ir_or(b, shifted(b, "arith.shli", lower_cast(b, block[0], CT_U32, CT_U64), 32),
               lower_cast(b, block[1], CT_U32, CT_U64));
}

const ct_op ct_op_threefry = {
    .name = "threefry",
    .summary =
        "Threefry-2x32 of a key and a counter, each two words in a ui64, the first one high. "
        "A narrower result has the low bits of the two words' exclusive or.",
    .operands = "tt",
    .dtypes = 1 << CT_U64,
    .attributes = {{"dtype", ATTRIBUTE_DTYPE}},
    .shape = shape,
    .emit = emit,
};
