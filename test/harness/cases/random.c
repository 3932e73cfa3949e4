// Samples. Each case draws a key from its last argument, and a shape from its first.
#include "../cases.h"

#define KEY(seed) ct_random_key(ct_cast(seed, CT_I64))
#define SHAPE CT_VALUES(ct_dim(x, 0), ct_dim(x, 1))
#define SEED {INDEX32, "", '9'}
#define BOUNDS {{ANY, "ab", .least = -2, .most = 0}, {POSITIVE, "b"}, SEED}

static ct_value encrypted(ct_value x, ct_value key) {
  ct_type type = ct_type_of(x);
  return ct_build(ct_builder_of(x), "threefry", CT_VALUES(ct_cast(key, CT_U64), ct_cast(x, CT_U64)),
                  (ct_attributes){0}, &type);
}

CASE("threefry", CT_UNSIGNED, encrypted(x, y), "jax.random.bits(key(y), [256], x.dtype)[x]",
     {X, SEED});
CASE("random_key", INTEGERS, ct_random_key(x), "jax.random.PRNGKey(x)", {SCALAR});
CASE("random_split", BOOLS, ct_random_split(KEY(y), SHAPE), "jax.random.split(key(y), x.shape)",
     {X, SEED});
CASE("random_fold_in", I32, ct_random_fold_in(KEY(y), x), "jax.random.fold_in(key(y), x)",
     {SCALAR, SEED});
CASE("random_bits", 1 << CT_U8, ct_random_bits(KEY(y), SHAPE, DTYPE),
     "jax.random.bits(key(y), x.shape, x.dtype)", {X, SEED});
CASE("random_uniform", F64, ct_random_uniform(KEY(z), SHAPE, DTYPE, x, y),
     "jax.random.uniform(key(z), x.shape, x.dtype, x, y)", BOUNDS);
CASE("random_normal", F32, ct_random_normal(KEY(y), SHAPE, DTYPE),
     "jax.random.normal(key(y), x.shape, x.dtype)", {X, SEED});
CASE("random_truncated_normal", F32, ct_random_truncated_normal(KEY(z), SHAPE, DTYPE, x, y),
     "jax.random.truncated_normal(key(z), x, y, x.shape, x.dtype)", BOUNDS);
CASE("random_exponential", F32, ct_random_exponential(KEY(y), SHAPE, DTYPE),
     "jax.random.exponential(key(y), x.shape, x.dtype)", {X, SEED});
CASE("random_gumbel", F32, ct_random_gumbel(KEY(y), SHAPE, DTYPE),
     "jax.random.gumbel(key(y), x.shape, x.dtype)", {X, SEED});
CASE("random_int", I32, ct_random_int(KEY(z), SHAPE, DTYPE, x, y),
     "jax.random.randint(key(z), x.shape, x, y, x.dtype)", BOUNDS);
CASE("random_bernoulli", F32, ct_random_bernoulli(KEY(y), SHAPE, x),
     "jax.random.bernoulli(key(y), x)", {X, SEED});
CASE("random_categorical", F64,
     ct_random_categorical(KEY(y), CT_VALUES(ct_int(b, 3), ct_dim(x, 0)), x, 1, false),
     "jax.random.categorical(key(y), x, 1, (3, len(x)))", {X, SEED}, "b");
CASE("random_categorical: distinct", F64, ct_random_categorical(KEY(y), SHAPE, x, 0, true),
     "jax.random.categorical(key(y), x, 0, x.shape, replace=False)", {X, SEED});
CASE("random_choice", 1 << CT_I64, ct_random_choice(KEY(y), SHAPE, DTYPE, ct_dim(x, 1), false),
     "jax.random.choice(key(y), x.shape[1], x.shape)", {X, SEED});
CASE("random_choice: distinct", I32,
     ct_random_choice(KEY(y), CT_VALUES(ct_dim(x, 1)), DTYPE, ct_mul(ct_dim(x, 1), ct_int(b, 2)),
                      true),
     "jax.random.choice(key(y), 2 * x.shape[1], x.shape[1:], False)", {X, SEED});
CASE("random_weighted_choice", F64,
     ct_random_weighted_choice(KEY(y), CT_VALUES(ct_int(b, 37)), x, false),
     "jax.random.choice(key(y), len(x), (37,), p=x)", {{POSITIVE, "b"}, SEED}, "b");
CASE("random_permutation", F32, ct_random_permutation(KEY(y), x, 0, false),
     "jax.random.permutation(key(y), x)", {X, SEED});
CASE("random_permutation: independent", F32, ct_random_permutation(KEY(y), x, 1, true),
     "jax.random.permutation(key(y), x, 1, True)", {X, SEED});
