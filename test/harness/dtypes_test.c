// Integer ops and casts at the edges of every dtype: compiled, folded, and in wider arithmetic.
// Kernels link against libm alone, so a conversion that became a library call would not load.
#include "check.h"
#include "dialect/op.h"
#include "runtime/tensor.h"
#include "test.h"

#include <math.h>

__extension__ typedef __int128 wide;

static uint64_t bits_at(const array *a, int64_t i) {
  DLTensor tensor = array_tensor(a);
  return tensor_get_bits(&tensor, i);
}

static void put_bits(array *a, int64_t i, uint64_t bits) {
  DLTensor tensor = array_tensor(a);
  tensor_set_bits(&tensor, i, bits);
}

static wide integer_of(ct_dtype dtype, uint64_t bits) {
  return ct_is_signed(dtype) ? (wide)dtype_wrap(dtype, (int64_t)bits) : (wide)bits;
}

static ct_value constant_of(ct_builder *b, ct_dtype dtype, uint64_t bits) {
  return ct_scalar(b, dtype,
                   ct_is_float(dtype) ? (ct_number){.real = dtype_decode(dtype, bits)}
                                      : (ct_number){.integer = (int64_t)bits});
}

static bool same_bits(ct_dtype dtype, uint64_t x, uint64_t y) {
  if (ct_is_float(dtype) && isnan(dtype_decode(dtype, x)))
    return isnan(dtype_decode(dtype, y));
  return (x ^ y) << (64 - dtype_bits(dtype)) == 0;
}

static bool folds_to(ct_value x, uint64_t bits) {
  ct_number n;
  assert_true(ct_known(x, &n));
  return same_bits(x->dtype, bits,
                   ct_is_float(x->dtype) ? dtype_encode(x->dtype, n.real) : (uint64_t)n.integer);
}

// Checks the results of the trial's function, bit for bit, on a set of targets.
static void check_results(const trial *t, unsigned targets, const arrays *expected) {
  for (target where = ORACLE; where < TARGET_COUNT; where++) {
    if (!(targets >> where & 1) && !is_exhaustive())
      continue;
    ct_kernel *kernel = compile_for(t->function, where);
    if (!kernel)
      fail_msg("%s: %s", target_name(where), ct_error(t->context));
    arrays found;
    assert_int_equal(call_guarded(kernel, &t->runs[0], false, &found, NULL), CT_OK);
    ct_kernel_destroy(kernel);
    for (int r = 0; r < expected->count; r++) {
      const array *y = expected->at[r];
      assert_true(same_type(&found.at[r]->type, &y->type));
      for (int64_t i = 0; i < y->count; i++)
        if (!same_bits(y->type.dtype, bits_at(y, i), bits_at(found.at[r], i)))
          fail_msg("%s: result %d [%lld], from %s %#llx, is %#llx and not %#llx",
                   target_name(where), r, (long long)i, ct_dtype_name(t->runs[0].at[0]->type.dtype),
                   (unsigned long long)bits_at(t->runs[0].at[0], i),
                   (unsigned long long)bits_at(found.at[r], i), (unsigned long long)bits_at(y, i));
    }
  }
}

// Integer ops

static wide quotient(wide x, wide y) {
  return y ? (x / y) - (x % y && (x < 0) != (y < 0)) : 0;
}

static wide power_of_two(wide count, int bits) {
  return (wide)1 << (count < 0 || count > bits ? bits : (int)count);
}

static wide as_unsigned(wide x, int bits) {
  return x & (((wide)1 << bits) - 1);
}

static wide as_signed(wide x, int bits) {
  return x >= (wide)1 << (bits - 1) ? x - ((wide)1 << bits) : x;
}

#define INTEGER_OPS(OP)                                                                            \
  OP(add, x + y)                                                                                   \
  OP(mul, (uint64_t)x *(uint64_t)y)                                                                \
  OP(floor_div, quotient(x, y))                                                                    \
  OP(mod, y ? x - (quotient(x, y) * y) : 0)                                                        \
  OP(maximum, x > y ? x : y)                                                                       \
  OP(minimum, x < y ? x : y)                                                                       \
  OP(less, x < y)                                                                                  \
  OP(greater_equal, x >= y)                                                                        \
  OP(bitwise_and, x &y)                                                                            \
  OP(bitwise_or, x | y)                                                                            \
  OP(bitwise_xor, x ^ y)                                                                           \
  OP(shift_left, (uint64_t)x *(uint64_t)power_of_two(y, bits))                                     \
  OP(shift_right, quotient(x, power_of_two(y, bits)))                                              \
  OP(shift_right_logical, as_unsigned(x, bits) / power_of_two(y, bits))                            \
  OP(shift_right_arithmetic, quotient(as_signed(x, bits), power_of_two(y, bits)))

#define BUILDER(name, value) ct_##name,
#define REFERENCE(name, value) (wide)(value),

static ct_value (*const integer_ops[])(ct_value, ct_value) = {INTEGER_OPS(BUILDER)};

static uint64_t integer_reference(int op, wide x, wide y, int bits) {
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no power of two is 0
  return (uint64_t)(wide[]){INTEGER_OPS(REFERENCE)}[op];
}

static void integer_ops_hold(ct_dtype dtype) {
  int bits = dtype_bits(dtype);
  uint64_t top = UINT64_C(1) << (bits - 1);
  const uint64_t edges[] = {0,        1,    2,        3,       7,   -1ULL,   -2ULL,  -7ULL,
                            bits - 1, bits, bits + 1, top - 1, top, top + 1, top / 3};
  enum { EDGES = LENGTH(edges), PAIRS = EDGES * EDGES };
  trial t = trial_begin();
  array *x = array_new(CT_TYPE(dtype, PAIRS)), *y = array_new(x->type);
  for (int i = 0; i < PAIRS; i++) {
    put_bits(x, i, edges[i / EDGES]);
    put_bits(y, i, edges[i % EDGES]);
  }
  t.runs[0] = (arrays){2, {x, y}};
  ct_builder *b = ct_define(t.module, "f");
  ct_value p = ct_argument(b, x->type), q = ct_argument(b, y->type), results[LENGTH(integer_ops)];
  arrays expected = {0};
  for (int op = 0; op < LENGTH(integer_ops); op++) {
    results[op] = integer_ops[op](p, q);
    array *z = array_new(ct_type_of(results[op]));
    for (int i = 0; i < PAIRS; i++) {
      uint64_t u = bits_at(x, i), v = bits_at(y, i);
      put_bits(z, i, integer_reference(op, integer_of(dtype, u), integer_of(dtype, v), bits));
      if (!folds_to(integer_ops[op](constant_of(b, dtype, u), constant_of(b, dtype, v)),
                    bits_at(z, i)))
        fail_msg("op %d folds pair %d of %s wrongly", op, i, ct_dtype_name(dtype));
    }
    arrays_add(&expected, z);
  }
  t.function = ct_return(b, (ct_values){LENGTH(results), results});
  check_results(&t, 1U << ORACLE | 1U << tuned_in_turn(dtype + (dtype >= CT_U8)), &expected);
  trial_end(&t);
}

TEST(integer_ops_hold_at_the_edges) {
  for (ct_dtype dtype = CT_I8; dtype <= CT_U64; dtype++)
    integer_ops_hold(dtype);
}

// Casts

static uint64_t cast_reference(ct_dtype from, uint64_t bits, ct_dtype to) {
  double real = ct_is_float(from) ? dtype_decode(from, bits) : 0;
  wide integer = ct_is_float(from) ? 0 : integer_of(from, bits);
  if (to == CT_BOOL)
    return real != 0 || integer;
  if (!ct_is_float(from) && !ct_is_float(to))
    return (uint64_t)integer;
  if (!ct_is_float(from))
    real = to == CT_F64 ? (double)integer : (float)integer;
  if (ct_is_float(to))
    return dtype_encode(to, real);
  wide least = dtype_least(to), most = (uint64_t)dtype_most(to);
  integer = isnan(real) ? 0 : (wide)fmin(fmax(real, -0x1p100), 0x1p100);
  integer = integer < least ? least : integer;
  return (uint64_t)(integer > most ? most : integer);
}

// Casts x to each of a set of dtypes.
static void casts_hold(trial *t, const array *x, unsigned dtypes, unsigned targets, bool folds) {
  ct_dtype from = x->type.dtype;
  ct_builder *b = ct_define(t->module, "f");
  ct_value given = ct_argument(b, x->type), results[CT_DTYPE_COUNT];
  arrays expected = {0};
  for (ct_dtype to = 0; to < CT_DTYPE_COUNT; to++) {
    if (!(dtypes >> to & 1))
      continue;
    results[expected.count] = ct_cast(given, to);
    array *y = array_new(CT_TYPE(to, x->count));
    for (int64_t i = 0; i < x->count; i++) {
      put_bits(y, i, cast_reference(from, bits_at(x, i), to));
      if (folds && !folds_to(ct_cast(constant_of(b, from, bits_at(x, i)), to), bits_at(y, i)))
        fail_msg("%s [%d] folds to %s wrongly", ct_dtype_name(from), (int)i, ct_dtype_name(to));
    }
    arrays_add(&expected, y);
  }
  t->runs[0] = (arrays){1, {x}};
  t->function = ct_return(b, (ct_values){expected.count, results});
  check_results(t, targets, &expected);
  trial_end(t);
}

// Each power of two that bounds a dtype, with its neighbours, in both signs.
static array *cast_edges(ct_dtype dtype) {
  const double reals[] = {0,      0.5,     1,        2.5,    0x1p7,    0x1p8,  0x1p15,
                          65520,  0x1p16,  0x1p24,   0x1p31, 0x1p32,   0x1p53, 0x1p63,
                          0x1p64, 0x1p-25, 0x1p-134, 1e300,  INFINITY, NAN};
  array *x = array_new(CT_TYPE(dtype, 6 * (int64_t)LENGTH(reals)));
  for (int64_t i = 0; i < x->count; i++) {
    double real = i % 2 ? -reals[i / 6] : reals[i / 6];
    uint64_t bits = fabs(real) < 0x1p100 ? (uint64_t)(wide)real : 0;
    bits = (ct_is_float(dtype) ? dtype_encode(dtype, real) : bits) + (uint64_t)((i / 2 % 3) - 1);
    put_bits(x, i, dtype == CT_BOOL ? bits & 1 : bits);
  }
  return x;
}

TEST(every_dtype_casts_to_every_other) {
  for (ct_dtype from = 0; from < CT_DTYPE_COUNT; from++) {
    trial t = trial_begin();
    casts_hold(&t, cast_edges(from), CT_BOOLS | CT_NUMBERS,
               1U << ORACLE | 1U << tuned_in_turn(from), true);
  }
}

enum { HALF_COUNT = 1 << 16, EVERY_TARGET = ALL_TUNED | 1 << ORACLE };

TEST(every_half_widens_exactly) {
  for (ct_dtype half = CT_F16; half <= CT_BF16; half++) {
    trial t = trial_begin();
    array *x = array_new(CT_TYPE(half, HALF_COUNT));
    for (int i = 0; i < HALF_COUNT; i++)
      put_bits(x, i, (uint64_t)i);
    casts_hold(&t, x, 1 << CT_F32, EVERY_TARGET, false);
  }
}

// Just below, at and just above the midpoint of every two neighbours.
TEST(floats_round_once_to_the_nearest_half) {
  for (ct_dtype half = CT_F16; half <= CT_BF16; half++)
    for (ct_dtype from = CT_F32; from <= CT_F64; from++) {
      trial t = trial_begin();
      array *x = array_new(CT_TYPE(from, 3 * (int64_t)HALF_COUNT));
      for (int64_t i = 0; i < x->count; i++) {
        uint64_t low = (uint64_t)i / 3, side = (uint64_t)i % 3;
        double middle = (dtype_decode(half, low) + dtype_decode(half, low + 1)) / 2;
        put_bits(x, i, dtype_encode(from, middle) + side - 1);
        if (isfinite(middle))
          assert_int_equal(dtype_encode(half, array_get(x, i)),
                           low + (side == 1 ? low % 2 : side / 2));
      }
      casts_hold(&t, x, 1U << half, EVERY_TARGET, false);
    }
}

TEST(a_literal_must_fit) {
  for (ct_dtype dtype = CT_I8; dtype <= CT_U64; dtype++)
    for (int side = 0; side < 2; side++) {
      wide edge = side ? (wide)(uint64_t)dtype_most(dtype) : dtype_least(dtype);
      wide beyond = edge + (side ? 1 : -1);
      if (beyond != (int64_t)beyond)
        continue;
      trial t = trial_begin();
      ct_builder *b = ct_define(t.module, "f");
      ct_value x = ct_argument(b, CT_SCALAR(dtype));
      assert_int_equal(ct_type_of(ct_add(x, ct_int(b, (int64_t)edge))).dtype, dtype);
      assert_null(ct_return(b, CT_VALUES(ct_add(x, ct_int(b, (int64_t)beyond)))));
      assert_contains(ct_error(t.context), "does not fit in");
      trial_end(&t);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(integer_ops_hold_at_the_edges),
      cmocka_unit_test(every_dtype_casts_to_every_other),
      cmocka_unit_test(every_half_widens_exactly),
      cmocka_unit_test(floats_round_once_to_the_nearest_half),
      cmocka_unit_test(a_literal_must_fit),
  };
  return run_tests_in("dtypes", tests, LENGTH(tests)) != 0;
}
