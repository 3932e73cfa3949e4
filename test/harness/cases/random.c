// Samples. Each case draws a key from its last argument, and a shape from its first.
#include "../cases.h"

#define KEY(seed) ct_random_key(ct_cast(seed, CT_I64))
#define SHAPE CT_VALUES(ct_dim(x, 0), ct_dim(x, 1))
#define DTYPE ct_type_of(x).dtype

static ct_value threefry_body(const ct_value *in) {
  ct_type type = ct_type_of(in[0]);
  return by_name("threefry", CT_VALUES(ct_cast(in[1], CT_U64), ct_cast(in[0], CT_U64)),
                 (ct_attributes){0}, &type);
}

// clang-format off
BODY(key_body, ct_random_key(x))
BODY(split_body, ct_random_split(KEY(y), SHAPE))
BODY(fold_in_body, ct_random_fold_in(KEY(y), x))
BODY(bits_body, ct_random_bits(KEY(y), SHAPE, DTYPE))
BODY(uniform_body, ct_random_uniform(KEY(z), SHAPE, DTYPE, x, y))
BODY(normal_body, ct_random_normal(KEY(y), SHAPE, DTYPE))
BODY(truncated_body, ct_random_truncated_normal(KEY(z), SHAPE, DTYPE, x, y))
BODY(exponential_body, ct_random_exponential(KEY(y), SHAPE, DTYPE))
BODY(gumbel_body, ct_random_gumbel(KEY(y), SHAPE, DTYPE))
BODY(int_body, ct_random_int(KEY(z), SHAPE, DTYPE, x, y))
BODY(bernoulli_body, ct_random_bernoulli(KEY(y), SHAPE, x))
BODY(categorical_body, ct_random_categorical(KEY(y), CT_VALUES(ct_int(b, 3), ct_dim(x, 0)), x, 1, false))
BODY(distinct_body, ct_random_categorical(KEY(y), CT_VALUES(ct_dim(x, 0), ct_dim(x, 1)), x, 0, true))
BODY(choice_body, ct_random_choice(KEY(y), SHAPE, DTYPE, ct_dim(x, 1), false))
BODY(subset_body, ct_random_choice(KEY(y), CT_VALUES(ct_dim(x, 1)), DTYPE, ct_mul(ct_dim(x, 1), ct_int(b, 2)), true))
BODY(weighted_body, ct_random_weighted_choice(KEY(y), CT_VALUES(ct_int(b, 37)), x, false))
BODY(rows_body, ct_random_permutation(KEY(y), x, 0, false))
BODY(lines_body, ct_random_permutation(KEY(y), x, 1, true))

#define X {ANY, "ab"}
#define SEED {INDEX32, "", '9'}
#define LOW {ANY, "ab", .least = -2, .most = 0}
#define HIGH {POSITIVE, "b"}

enum { F32 = 1 << CT_F32, F64 = 1 << CT_F64 };

static const op_case cases[] = {
    {CT_UNSIGNED, {"threefry", threefry_body, {X, SEED}}},
    {INTEGERS, {"random_key", key_body, {{ANY, ""}}}},
    {BOOLS, {"random_split", split_body, {X, SEED}}},
    {1 << CT_I32, {"random_fold_in", fold_in_body, {{ANY, ""}, SEED}}},
    {1 << CT_U8, {"random_bits", bits_body, {X, SEED}}},
    {F64, {"random_uniform", uniform_body, {LOW, HIGH, SEED}}},
    {F32, {"random_normal", normal_body, {X, SEED}}},
    {F32, {"random_truncated_normal", truncated_body, {LOW, HIGH, SEED}}},
    {F32, {"random_exponential", exponential_body, {X, SEED}}},
    {F32, {"random_gumbel", gumbel_body, {X, SEED}}},
    {1 << CT_I32, {"random_int", int_body, {LOW, HIGH, SEED}}},
    {F32, {"random_bernoulli", bernoulli_body, {X, SEED}}},
    {F64, {"random_categorical", categorical_body, {X, SEED}, "b"}},
    {F64, {"random_categorical: distinct", distinct_body, {X, SEED}}},
    {1 << CT_I64, {"random_choice", choice_body, {X, SEED}}},
    {1 << CT_I32, {"random_choice: distinct", subset_body, {X, SEED}}},
    {F64, {"random_weighted_choice", weighted_body, {{POSITIVE, "b"}, SEED}, "b"}},
    {F32, {"random_permutation", rows_body, {X, SEED}}},
    {F32, {"random_permutation: independent", lines_body, {X, SEED}}},
};
// clang-format on

CASES(cases)
