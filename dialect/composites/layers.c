// Normalisation, embedding, dropout and attention.
#include "cotan/contract.h"
#include "cotan/math.h"
#include "cotan/nn.h"
#include "cotan/random.h"
#include "dialect/composites/activations.h"

#include <float.h>

// The operands are x, epsilon, then perhaps a scale, then perhaps a bias.
static ct_value normalise(const ct_node *op) {
  enum { X, EPSILON, SCALE, BIAS, MOST };
  ct_value x = ct_operand(op, X), y = x;
  ct_setting over = op->attributes[0];
  if (op->operands.count > MOST || ct_rank(ct_operand(op, EPSILON))) {
    ct_fail(op->builder, "takes x, a scalar epsilon, and at most a scale and a bias");
    return NULL;
  }
  if (op->op == &ct_op_layer_norm)
    y = ct_sub(x, ct_broadcast(CT_APPLY(mean, CT_VALUES(x), over), x->shape, over.axes));
  ct_value power = ct_add(CT_APPLY(mean, CT_VALUES(ct_square(y)), over), ct_operand(op, EPSILON));
  y = ct_mul(y, ct_broadcast(ct_rsqrt(power), x->shape, over.axes));
  if (op->operands.count > SCALE)
    y = ct_mul(y, ct_operand(op, SCALE));
  return op->operands.count > BIAS ? ct_add(y, ct_operand(op, BIAS)) : y;
}

const ct_op ct_op_layer_norm = {
    .name = "layer_norm",
    .summary = "(x - mean) / sqrt(variance + epsilon) over these axes; then a scale and a bias.",
    .operands = "ttt*",
    .dtypes = CT_FLOATS,
    .attributes = {{"axes", ATTRIBUTE_AXES}},
    .expand = normalise,
};

const ct_op ct_op_rms_norm = {
    .name = "rms_norm",
    .summary = "x / sqrt(mean(x^2) + epsilon) over these axes; then a scale and a bias.",
    .operands = "ttt*",
    .dtypes = CT_FLOATS,
    .attributes = {{"axes", ATTRIBUTE_AXES}},
    .expand = normalise,
};

static ct_value apply_norm(const ct_op *op, ct_value x, ct_values affine, ct_ints axes,
                           double epsilon) {
  ct_setting settings[CT_MAX_ATTRIBUTES] = {{.ints = axes}};
  return ct_apply_joined(op, CT_VALUES(x, ct_float(ct_builder_of(x), epsilon)), affine, settings);
}

ct_value ct_layer_norm(ct_value x, ct_values affine, ct_ints axes, double epsilon) {
  return apply_norm(&ct_op_layer_norm, x, affine, axes, epsilon);
}

ct_value ct_rms_norm(ct_value x, ct_values affine, ct_ints axes, double epsilon) {
  return apply_norm(&ct_op_rms_norm, x, affine, axes, epsilon);
}

static ct_value embedding(const ct_node *op) {
  return ct_take(ct_operand(op, 0), ct_operand(op, 1), 0, NULL);
}

const ct_op ct_op_embedding = {
    .name = "embedding",
    .summary = "The table's row for each id. One out of range is an error.",
    .operands = "ti",
    .expand = embedding,
};

ct_value ct_embedding(ct_value table, ct_value ids) {
  return CT_PLAIN(embedding, table, ids);
}

static ct_value dropout(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value key = ct_operand(op, 0), x = ct_operand(op, 1), rate = ct_operand(op, 2);
  ct_value zero = ct_float(b, 0), one = ct_float(b, 1), keep = ct_sub(one, rate);
  ct_value kept = ct_random_bernoulli(key, x->shape, ct_cast(keep, CT_F32));
  ct_value valid = ct_logical_and(ct_less_equal(zero, rate), ct_less_equal(rate, one));
  ct_value gain = ct_check(ct_cast(ct_reciprocal(keep), x->dtype), valid,
                           "ct.dropout: the rate must be between 0 and 1");
  return ct_where(kept, ct_mul(x, gain), zero);
}

const ct_op ct_op_dropout = {
    .name = "dropout",
    .summary = "From a key, x and a rate: 0 with that probability, and else x / (1 - rate).",
    .operands = "ata",
    .dtypes = CT_FLOATS,
    .expand = dropout,
};

ct_value ct_dropout(ct_value key, ct_value x, ct_value rate) {
  return CT_PLAIN(dropout, key, x, rate);
}

enum { QUERY, KEY, VALUE, EXTRAS };
enum { CAUSAL, UNSCALED };

// It is finite, so that a query that may see no key takes their mean.
static ct_value hidden_score(ct_value scores) {
  return ct_scalar_like(scores, -0.7 * (scores->dtype == CT_F64 ? DBL_MAX : FLT_MAX));
}

static ct_value causal_mask(ct_value scores) {
  ct_builder *b = scores->builder;
  ct_values square = ct_part(scores->shape, ct_rank(scores) - 2, ct_rank(scores));
  ct_dtype dtype = ct_position_dtype(ct_maximum(square.items[0], square.items[1]));
  return ct_less_equal(ct_positions(b, square, 1, dtype), ct_positions(b, square, 0, dtype));
}

static ct_value scores_of(const ct_node *op) {
  ct_value query = ct_operand(op, QUERY);
  if (!op->attributes[UNSCALED].integer)
    query = ct_mul(query, ct_rsqrt(ct_cast(ct_dim(query, -1), op->dtype)));
  ct_value scores = ct_matmul_transposed(query, ct_operand(op, KEY), false, true);
  for (int i = EXTRAS; i < op->operands.count; i++)
    if (ct_operand(op, i)->dtype != CT_BOOL)
      scores = ct_add(scores, ct_cast(ct_operand(op, i), op->dtype));
  for (int i = EXTRAS; scores && i < op->operands.count; i++)
    if (ct_operand(op, i)->dtype == CT_BOOL)
      scores = ct_where(ct_operand(op, i), scores, hidden_score(scores));
  if (scores && op->attributes[CAUSAL].integer)
    scores = ct_where(causal_mask(scores), scores, hidden_score(scores));
  return scores;
}

static bool check_attention(const ct_node *op) {
  for (int i = 0; i < op->operands.count; i++) {
    ct_value x = ct_operand(op, i);
    if (i < EXTRAS && ct_rank(x) < 2)
      return ct_fail(op->builder, "%s needs an axis of positions, then one of features",
                     ct_type_text(x));
    if (ct_is_integer(x->dtype))
      return ct_fail(op->builder, "a mask holds bools and a bias floats; %s is neither",
                     ct_type_text(x));
  }
  return true;
}

// Dividing the result and not the weights saves a pass over the scores, in the adjoint too.
static ct_value attention(const ct_node *op) {
  ct_value scores = check_attention(op) ? scores_of(op) : NULL;
  if (!scores)
    return NULL;
  softmax_parts parts = softmax_parts_of(scores, ct_axis(ct_rank(scores) - 1));
  ct_value no_keys = ct_equal(ct_dim(scores, -1), ct_size(op->builder, 0));
  ct_value total = ct_where(no_keys, ct_scalar_like(scores, 1), parts.total);
  return ct_mul(ct_matmul(parts.terms, ct_operand(op, VALUE)),
                ct_expand_dims(ct_reciprocal(total), -1));
}

const ct_op ct_op_attention = {
    .name = "attention",
    .summary = "softmax(q k' / sqrt(features)) v over the last two axes. Any further operand masks "
               "the scores if it holds bools, and else is added to them.",
    .operands = "ttta*",
    .dtypes = CT_FLOATS,
    .attributes = {{"causal", ATTRIBUTE_FLAG, .optional = true},
                   {"unscaled", ATTRIBUTE_FLAG, .optional = true}},
    .expand = attention,
};

ct_value ct_attention(ct_value query, ct_value key, ct_value value, ct_attention_options options) {
  ct_setting settings[CT_MAX_ATTRIBUTES] = {{.integer = options.causal},
                                            {.integer = options.unscaled}};
  return ct_apply_joined(&ct_op_attention, CT_VALUES(query, key, value), options.masks, settings);
}
