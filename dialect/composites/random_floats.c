// Samples of floats. Each is an inverse distribution function of a uniform sample, so it has a
// derivative in its parameters.
#include "cotan/bits.h"
#include "cotan/math.h"
#include "cotan/random.h"
#include "dialect/op.h"

#include <math.h>

enum { SHAPE, DTYPE };

static ct_dtype dtype_of(const ct_node *op) {
  return op->attributes[DTYPE].dtype;
}

static bool check_dtype(const ct_node *op) {
  return ct_is_float(dtype_of(op)) ||
         ct_fail(op->builder, "the dtype must be a float, and is %s", ct_dtype_name(dtype_of(op)));
}

static ct_value real(const ct_node *op, double number) {
  return ct_scalar(op->builder, dtype_of(op), (ct_number){.real = number});
}

static ct_value parameter(const ct_node *op, int operand) {
  return ct_cast(ct_operand(op, operand), dtype_of(op));
}

// Random bits under the exponent of 1 make a float from 1 up to 2.
static ct_value unit(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_dtype dtype = dtype_of(op), word = dtype_unsigned(dtype);
  ct_dtype drawn = dtype_fraction_bits(dtype) < 8 ? CT_U8 : word;
  ct_value bits = ct_random_bits(ct_operand(op, 0), op->attributes[SHAPE].extents, drawn);
  ct_value fraction = ct_shift_right(ct_cast(bits, word),
                                     ct_int(b, dtype_bits(drawn) - dtype_fraction_bits(dtype)));
  ct_value one = ct_int(b, (int64_t)dtype_encode(dtype, 1));
  return ct_sub(ct_bitcast(ct_bitwise_or(fraction, one), dtype), real(op, 1));
}

static ct_value between(const ct_node *op, ct_value low, ct_value high) {
  ct_value sample = ct_add(ct_mul(unit(op), ct_sub(high, low)), low);
  return ct_broadcast_to(ct_maximum(low, sample), op->attributes[SHAPE].extents);
}

static ct_value uniform(const ct_node *op) {
  return check_dtype(op) ? between(op, parameter(op, 1), parameter(op, 2)) : NULL;
}

static ct_value normal(const ct_node *op) {
  if (!check_dtype(op))
    return NULL;
  ct_value above_minus_one = real(op, (dtype_epsilon(dtype_of(op)) / 2) - 1);
  return ct_mul(real(op, M_SQRT2), ct_erf_inv(between(op, above_minus_one, real(op, 1))));
}

// The next float above x. Floats of one sign are in the order of their bits.
static ct_value next_up(ct_value x) {
  if (!x)
    return NULL;
  ct_value one = ct_int(x->builder, 1), zero = ct_scalar_like(x, 0);
  ct_value bits = ct_bitcast(ct_abs(x), dtype_unsigned(x->dtype));
  return ct_where(ct_less(x, zero), ct_negate(ct_bitcast(ct_sub(bits, one), x->dtype)),
                  ct_bitcast(ct_add(bits, one), x->dtype));
}

static ct_value truncated_normal(const ct_node *op) {
  if (!check_dtype(op))
    return NULL;
  ct_value low = parameter(op, 1), high = parameter(op, 2), root = real(op, M_SQRT2);
  ct_value sample = between(op, ct_erf(ct_div(low, root)), ct_erf(ct_div(high, root)));
  sample = ct_maximum(ct_mul(root, ct_erf_inv(sample)), next_up(low));
  return ct_minimum(sample, ct_negate(next_up(ct_negate(high))));
}

static ct_value exponential(const ct_node *op) {
  return check_dtype(op) ? ct_negate(ct_log1p(ct_negate(unit(op)))) : NULL;
}

static ct_value gumbel(const ct_node *op) {
  if (!check_dtype(op))
    return NULL;
  ct_value positive = between(op, real(op, dtype_least_normal(dtype_of(op))), real(op, 1));
  return ct_negate(ct_log(ct_negate(ct_log(positive))));
}

#define SAMPLER(op, roles, text)                                                                   \
  const ct_op ct_op_random_##op = {                                                                \
      .name = "random_" #op,                                                                       \
      .summary = (text),                                                                           \
      .operands = (roles),                                                                         \
      .attributes = {{"shape", ATTRIBUTE_SHAPE}, {"dtype", ATTRIBUTE_DTYPE}},                      \
      .expand = (op)}

SAMPLER(uniform, "aaa", "From a key, floats from a low bound up to a high one.");
SAMPLER(normal, "a", "From a key, standard normal floats.");
SAMPLER(truncated_normal, "aaa", "From a key, standard normal floats strictly between two bounds.");
SAMPLER(exponential, "a", "From a key, exponential floats of rate 1.");
SAMPLER(gumbel, "a", "From a key, standard Gumbel floats.");

ct_value ct_random_uniform(ct_value key, ct_values shape, ct_dtype dtype, ct_value low,
                           ct_value high) {
  return CT_APPLY(random_uniform, CT_VALUES(key, low, high), {.extents = shape}, {.dtype = dtype});
}

ct_value ct_random_normal(ct_value key, ct_values shape, ct_dtype dtype) {
  return CT_APPLY(random_normal, CT_VALUES(key), {.extents = shape}, {.dtype = dtype});
}

ct_value ct_random_truncated_normal(ct_value key, ct_values shape, ct_dtype dtype, ct_value low,
                                    ct_value high) {
  return CT_APPLY(random_truncated_normal, CT_VALUES(key, low, high), {.extents = shape},
                  {.dtype = dtype});
}

ct_value ct_random_exponential(ct_value key, ct_values shape, ct_dtype dtype) {
  return CT_APPLY(random_exponential, CT_VALUES(key), {.extents = shape}, {.dtype = dtype});
}

ct_value ct_random_gumbel(ct_value key, ct_values shape, ct_dtype dtype) {
  return CT_APPLY(random_gumbel, CT_VALUES(key), {.extents = shape}, {.dtype = dtype});
}
