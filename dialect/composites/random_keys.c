// Keys and raw bits. An element's bits are the cipher of its row-major position, so any part of a
// sample can be computed alone: on any thread, and inside the loop that uses it.
#include "cotan/arrays.h"
#include "cotan/bits.h"
#include "cotan/random.h"
#include "dialect/op.h"

enum { SHAPE, DTYPE };

static ct_value word_bits(ct_builder *b) {
  return ct_int(b, 32);
}

// A key as one ui64.
static ct_value packed(ct_value key) {
  ct_builder *b = key->builder;
  const char *message = "a key must be a tensor<2xui32>, and this is {type}";
  if (key->dtype != CT_U32 || ct_rank(key) != 1)
    ct_refuse(b, message, CT_VALUES(key));
  else
    ct_unify(ct_extent(key, 0), ct_size(b, 2), message, CT_VALUES(key));
  ct_value words[2];
  for (int i = 0; i < 2; i++)
    words[i] = ct_cast(ct_squeeze(ct_slice(key, 0, i, i + 1, 1), 0), CT_U64);
  return ct_bitwise_or(ct_shift_left(words[0], word_bits(b)), words[1]);
}

// Each ui64 as a key, along a new last axis.
static ct_value unpacked(ct_value pairs) {
  ct_value high = ct_shift_right(pairs, word_bits(ct_builder_of(pairs)));
  return ct_stack(CT_VALUES(ct_cast(high, CT_U32), ct_cast(pairs, CT_U32)), -1);
}

static ct_value cipher(ct_value key, ct_value counters, ct_dtype dtype) {
  return CT_APPLY(threefry, CT_VALUES(packed(key), counters), {.dtype = dtype});
}

static ct_value positions(ct_builder *b, ct_values shape) {
  ct_value sum = ct_scalar(b, CT_U64, (ct_number){0});
  for (int axis = 0; axis < shape.count; axis++) {
    ct_value stride = ct_count(b, shape, ct_first_axes(shape.count) & ~ct_first_axes(axis + 1));
    ct_value steps = ct_mul(ct_iota(shape.items[axis], CT_U64), ct_cast(stride, CT_U64));
    sum = ct_add(sum, ct_broadcast(steps, shape, ct_first_axes(shape.count) & ~ct_axis(axis)));
  }
  return sum;
}

// The bits of an integer scalar, with no sign extended.
static ct_value scalar_bits(ct_value x, const char *what) {
  if (ct_is_integer(x->dtype) && !ct_rank(x))
    return ct_cast(x, dtype_unsigned(x->dtype));
  ct_fail(x->builder, "%s must be an integer scalar, and is %s", what, ct_type_text(x));
  return NULL;
}

static ct_value make_key(const ct_node *op) {
  return unpacked(ct_cast(scalar_bits(ct_operand(op, 0), "the seed"), CT_U64));
}

const ct_op ct_op_random_key = {
    .name = "random_key",
    .summary = "The key of an integer seed: its high and low 32 bits.",
    .operands = "a",
    .expand = make_key,
};

ct_value ct_random_key(ct_value seed) {
  return CT_PLAIN(random_key, seed);
}

static ct_value fold_in(const ct_node *op) {
  ct_value data = ct_operand(op, 1);
  if (!scalar_bits(data, "the data"))
    return NULL;
  return unpacked(cipher(ct_operand(op, 0), ct_cast(ct_cast(data, CT_U32), CT_U64), CT_U64));
}

const ct_op ct_op_random_fold_in = {
    .name = "random_fold_in",
    .summary = "A new key, from a key and the low 32 bits of an integer.",
    .operands = "aa",
    .expand = fold_in,
};

ct_value ct_random_fold_in(ct_value key, ct_value data) {
  return CT_PLAIN(random_fold_in, key, data);
}

static ct_value split(const ct_node *op) {
  return unpacked(ct_random_bits(ct_operand(op, 0), op->attributes[SHAPE].extents, CT_U64));
}

const ct_op ct_op_random_split = {
    .name = "random_split",
    .summary = "New keys, in a tensor of these extents and then 2.",
    .operands = "a",
    .attributes = {{"counts", ATTRIBUTE_EXTENTS}},
    .expand = split,
};

ct_value ct_random_split(ct_value key, ct_values counts) {
  return CT_APPLY(random_split, CT_VALUES(key), {.extents = counts});
}

static ct_value bits(const ct_node *op) {
  return cipher(ct_operand(op, 0), positions(op->builder, op->attributes[SHAPE].extents),
                op->attributes[DTYPE].dtype);
}

const ct_op ct_op_random_bits = {
    .name = "random_bits",
    .summary = "Uniform unsigned integers.",
    .operands = "a",
    .attributes = {{"shape", ATTRIBUTE_SHAPE}, {"dtype", ATTRIBUTE_DTYPE}},
    .expand = bits,
};

ct_value ct_random_bits(ct_value key, ct_values shape, ct_dtype dtype) {
  return CT_APPLY(random_bits, CT_VALUES(key), {.extents = shape}, {.dtype = dtype});
}
