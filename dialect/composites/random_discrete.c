// Samples of integers, bools and orders.
#include "cotan/arrays.h"
#include "cotan/bits.h"
#include "cotan/random.h"
#include "dialect/op.h"

enum { SHAPE };

static ct_values shape_of(const ct_node *op) {
  return op->attributes[SHAPE].extents;
}

static ct_value size_of(ct_builder *b, ct_values shape) {
  return ct_count(b, shape, ct_first_axes(shape.count));
}

static void split_in_two(ct_value key, ct_value keys[2]) {
  ct_value both = ct_random_split(key, CT_VALUES(ct_size(ct_builder_of(key), 2)));
  for (int i = 0; i < 2; i++)
    keys[i] = ct_squeeze(ct_slice(both, 0, i, i + 1, 1), 0);
}

static ct_value unit_uniform(ct_value key, ct_values shape, ct_dtype dtype) {
  return ct_random_uniform(key, shape, dtype, ct_int(key->builder, 0), ct_int(key->builder, 1));
}

// Probabilities or logits, as floats. They have no derivative through a discrete sample.
static ct_value real_operand(const ct_node *op) {
  ct_value x = ct_operand(op, 1);
  return ct_stop_gradient(ct_is_float(x->dtype) ? x : ct_cast(x, CT_F32));
}

// The precision decides the sample, and the IR does not record that a value is weak.
static ct_value settled(ct_value x) {
  return x && x->weak ? ct_cast(x, CT_F32) : x;
}

// Integers

// The largest value that both integer dtypes hold, in the first.
static ct_value common_most(ct_value x, ct_dtype dtype) {
  uint64_t own = (uint64_t)dtype_most(x->dtype), other = (uint64_t)dtype_most(dtype);
  return ct_scalar(x->builder, x->dtype,
                   (ct_number){.integer = (int64_t)(own < other ? own : other)});
}

static ct_value clipped(ct_value x, ct_dtype dtype) {
  ct_value below = ct_minimum(x, common_most(x, dtype));
  if (dtype_least(x->dtype) < dtype_least(dtype))
    below = ct_maximum(below, ct_int(x->builder, dtype_least(dtype)));
  return ct_cast(below, dtype);
}

// Two words of bits, as one number, modulo `span`. A span of 0 stands for the whole dtype.
static ct_value below_span(ct_value key, ct_values shape, ct_dtype word, ct_value span) {
  ct_builder *b = key->builder;
  ct_value keys[2];
  split_in_two(key, keys);
  ct_value high = ct_random_bits(keys[0], shape, word), low = ct_random_bits(keys[1], shape, word);
  ct_value root = ct_mod(ct_int(b, INT64_C(1) << (dtype_bits(word) / 2)), span);
  ct_value carried = ct_mul(ct_mod(high, span), ct_mod(ct_mul(root, root), span));
  return ct_where(ct_equal(span, ct_int(b, 0)), low,
                  ct_mod(ct_add(carried, ct_mod(low, span)), span));
}

static ct_value integers(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_dtype dtype = op->attributes[1].dtype, word = dtype_bits(dtype) == 64 ? CT_U64 : CT_U32;
  if (!ct_is_integer(dtype)) {
    ct_fail(b, "the dtype must be an integer, and is %s", ct_dtype_name(dtype));
    return NULL;
  }
  ct_value bounds[2];
  for (int i = 0; i < 2; i++) {
    ct_value x = ct_operand(op, 1 + i);
    bounds[i] = ct_is_integer(x->dtype) ? x : ct_cast(x, CT_I64);
    if (!bounds[i])
      return NULL;
  }
  ct_value low = clipped(bounds[0], dtype), high = clipped(bounds[1], dtype);
  ct_value takes_most = ct_less(common_most(bounds[1], dtype), bounds[1]);
  ct_value span = ct_add(ct_sub(ct_cast(high, word), ct_cast(low, word)), takes_most);
  span = ct_where(ct_less(low, high), span, ct_int(b, 1));
  ct_value offset = below_span(ct_operand(op, 0), shape_of(op), word, span);
  return ct_broadcast_to(ct_add(low, ct_cast(offset, dtype)), shape_of(op));
}

const ct_op ct_op_random_int = {
    .name = "random_int",
    .summary = "From a key, integers from a low bound up to, but not including, a high one.",
    .operands = "aaa",
    .attributes = {{"shape", ATTRIBUTE_SHAPE}, {"dtype", ATTRIBUTE_DTYPE}},
    .expand = integers,
};

ct_value ct_random_int(ct_value key, ct_values shape, ct_dtype dtype, ct_value low, ct_value high) {
  return CT_APPLY(random_int, CT_VALUES(key, low, high), {.extents = shape}, {.dtype = dtype});
}

static ct_value bernoulli(const ct_node *op) {
  ct_value p = ct_broadcast_to(real_operand(op), shape_of(op));
  return p ? ct_less(unit_uniform(ct_operand(op, 0), shape_of(op), p->dtype), p) : NULL;
}

const ct_op ct_op_random_bernoulli = {
    .name = "random_bernoulli",
    .summary = "From a key, bools that hold with these probabilities.",
    .operands = "aa",
    .attributes = {{"shape", ATTRIBUTE_SHAPE}},
    .expand = bernoulli,
};

ct_value ct_random_bernoulli(ct_value key, ct_values shape, ct_value p) {
  return CT_APPLY(random_bernoulli, CT_VALUES(key, settled(p)), {.extents = shape});
}

// Orders

// Sorting by random 32-bit keys leaves ties in order, so a shuffle of n elements sorts
// ceil(3 log n / log 2^32) times. Each item is the largest n for its number of sorts.
static const int64_t most_shuffled[] = {1, 1625, 2642245, 4294967295, 6981463656164};

// One more sort of in[1], under the key in[0].
static void shuffle_once(const ct_value *in, ct_value *out, void *axis) {
  ct_value keys[2], x = in[1];
  if (!x)
    return;
  split_in_two(in[0], keys);
  ct_value order = ct_argsort(ct_random_bits(keys[1], x->shape, CT_U32), *(int64_t *)axis, false);
  out[0] = keys[0];
  out[1] =
      CT_APPLY(gather, CT_VALUES(x, order), {.axes = ct_axis(*(int64_t *)axis)}, {.ints = CT_ALL});
}

static ct_value shuffled(ct_value key, ct_value x, int64_t axis) {
  if (!x)
    return NULL;
  ct_builder *b = x->builder;
  ct_value sorts = ct_size(b, 0);
  for (int i = 0; i < COUNT_OF(most_shuffled); i++)
    sorts = ct_add(sorts, ct_less(ct_size(b, most_shuffled[i]), size_of(b, x->shape)));
  if (!sorts)
    return NULL;
  if (ct_static(sorts) == CT_DYNAMIC)
    return ct_at(ct_scan(b, (ct_scan_options){CT_VALUES(key, x), .length = sorts,
                                              .step = shuffle_once, .data = &axis}),
                 1);
  ct_value state[] = {key, x};
  for (int i = 0; i < ct_static(sorts); i++)
    shuffle_once(state, state, &axis);
  return state[1];
}

static ct_value permutation(const ct_node *op) {
  ct_value key = ct_operand(op, 0), x = ct_operand(op, 1);
  int64_t axis = op->attributes[0].integer;
  if (!ct_wrap_axis(op->builder, &axis, ct_rank(x)))
    return NULL;
  if (op->attributes[1].integer || ct_rank(x) == 1)
    return shuffled(key, x, axis);
  return ct_take(x, shuffled(key, ct_iota(ct_extent(x, axis), CT_I64), 0), axis, "clip");
}

const ct_op ct_op_random_permutation = {
    .name = "random_permutation",
    .summary = "From a key, x with its slices along an axis shuffled, or each line on its own.",
    .operands = "aa",
    .attributes = {{"axis", ATTRIBUTE_INTEGER, .optional = true},
                   {"independent", ATTRIBUTE_FLAG, .optional = true}},
    .expand = permutation,
};

ct_value ct_random_permutation(ct_value key, ct_value x, int64_t axis, bool independent) {
  return CT_APPLY(random_permutation, CT_VALUES(key, x), {.integer = axis},
                  {.integer = independent});
}

// Choices

static bool check_population(ct_value count, ct_value draws, bool distinct) {
  if (distinct)
    return ct_require(ct_less_equal(draws, count), "cannot draw {} distinct items from {}",
                      CT_VALUES(draws, count));
  ct_value zero = ct_size(count->builder, 0);
  return ct_require(ct_logical_or(ct_less(zero, count), ct_equal(draws, zero)),
                    "cannot draw {} items from none", CT_VALUES(draws));
}

// The largest of logits plus Gumbel noise is a draw from their softmax, and the next largest are
// the next draws without replacement.
static ct_value perturbed(ct_value key, ct_value logits) {
  return logits ? ct_add(ct_random_gumbel(key, logits->shape, logits->dtype), logits) : NULL;
}

static ct_value categorical(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value key = ct_operand(op, 0), logits = real_operand(op);
  ct_values shape = shape_of(op);
  int64_t axis = op->attributes[1].integer;
  if (!logits || !ct_wrap_axis(b, &axis, ct_rank(logits)))
    return NULL;
  int leading = shape.count - (ct_rank(logits) - 1);
  if (leading < 0) {
    ct_fail(b, "the shape must end with the other extents of the logits, %s", ct_type_text(logits));
    return NULL;
  }
  ct_value count = ct_extent(logits, axis);
  int at = leading + (int)axis;
  ct_values whole = ct_join(b, ct_join(b, ct_part(shape, 0, at), CT_VALUES(count)),
                            ct_part(shape, at, shape.count));
  if (!op->attributes[2].integer)
    return ct_argmax(perturbed(key, ct_broadcast_to(logits, whole)), at, CT_I64);
  ct_value draws = ct_count(b, shape, ct_first_axes(leading));
  check_population(count, draws, true);
  ct_value scores = perturbed(key, ct_broadcast_to(logits, ct_part(whole, leading, whole.count)));
  ct_value best = ct_at(ct_top_k(ct_moveaxis(scores, axis, -1), draws), 1);
  return ct_reshape_to(ct_moveaxis(ct_cast(best, CT_I64), -1, 0), shape);
}

const ct_op ct_op_random_categorical = {
    .name = "random_categorical",
    .summary = "From a key, positions along an axis of the logits, drawn from their softmax.",
    .operands = "aa",
    .attributes = {{"shape", ATTRIBUTE_SHAPE},
                   {"axis", ATTRIBUTE_INTEGER},
                   {"distinct", ATTRIBUTE_FLAG, .optional = true}},
    .expand = categorical,
};

ct_value ct_random_categorical(ct_value key, ct_values shape, ct_value logits, int64_t axis,
                               bool distinct) {
  return CT_APPLY(random_categorical, CT_VALUES(key, settled(logits)), {.extents = shape},
                  {.integer = axis}, {.integer = distinct});
}

static ct_value choice(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_dtype dtype = op->attributes[1].dtype;
  ct_value key = ct_operand(op, 0), count = ct_at(op->attributes[2].extents, 0);
  ct_value draws = size_of(b, shape_of(op)), zero = ct_size(b, 0);
  bool distinct = op->attributes[3].integer;
  if (dtype != CT_I32 && dtype != CT_I64)
    ct_fail(b, "the dtype must be i32 or i64, and is %s", ct_dtype_name(dtype));
  if (!ct_require(ct_less_equal(count, ct_size(b, dtype_most(dtype))),
                  "the count {} is too large for i32", CT_VALUES(count)) ||
      !check_population(count, draws, distinct))
    return NULL;
  if (!distinct)
    return ct_random_int(key, shape_of(op), dtype, zero, count);
  ct_value order = shuffled(key, ct_iota(count, dtype), 0);
  return ct_reshape_to(ct_window_at(order, CT_VALUES(zero), CT_VALUES(draws)), shape_of(op));
}

const ct_op ct_op_random_choice = {
    .name = "random_choice",
    .summary = "From a key, integers below a count, which may be made distinct.",
    .operands = "a",
    .attributes = {{"shape", ATTRIBUTE_SHAPE},
                   {"dtype", ATTRIBUTE_DTYPE},
                   {"count", ATTRIBUTE_EXTENT},
                   {"distinct", ATTRIBUTE_FLAG, .optional = true}},
    .expand = choice,
};

ct_value ct_random_choice(ct_value key, ct_values shape, ct_dtype dtype, ct_value count,
                          bool distinct) {
  return CT_APPLY(random_choice, CT_VALUES(key), {.extents = shape}, {.dtype = dtype},
                  {.extents = CT_VALUES(count)}, {.integer = distinct});
}

static ct_value weighted_choice(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value key = ct_operand(op, 0), weights = real_operand(op);
  bool distinct = op->attributes[1].integer;
  if (weights && ct_rank(weights) != 1)
    ct_fail(b, "the weights must be a vector, and are %s", ct_type_text(weights));
  if (!weights || ct_rank(weights) != 1 ||
      !check_population(ct_extent(weights, 0), size_of(b, shape_of(op)), distinct))
    return NULL;
  if (distinct)
    return ct_random_categorical(key, shape_of(op), ct_log(weights), 0, true);
  ct_value totals = ct_cumsum(weights, 0, false);
  ct_value total = ct_sum(ct_slice(totals, 0, -1, INT64_MAX, 1), CT_ALL);
  ct_value share = ct_sub(ct_int(b, 1), unit_uniform(key, shape_of(op), weights->dtype));
  return ct_cast(ct_searchsorted(totals, ct_mul(total, share), false), CT_I64);
}

const ct_op ct_op_random_weighted_choice = {
    .name = "random_weighted_choice",
    .summary = "From a key, positions in a vector of weights, which may be made distinct.",
    .operands = "aa",
    .attributes = {{"shape", ATTRIBUTE_SHAPE}, {"distinct", ATTRIBUTE_FLAG, .optional = true}},
    .expand = weighted_choice,
};

ct_value ct_random_weighted_choice(ct_value key, ct_values shape, ct_value weights, bool distinct) {
  return CT_APPLY(random_weighted_choice, CT_VALUES(key, settled(weights)), {.extents = shape},
                  {.integer = distinct});
}
