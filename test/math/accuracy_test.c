// Every math function, on every target, against the C library's long double functions.
// COTAN_MATH_SAMPLES sets the points for each sweep; 4294967296 visits every f32.
#include "expansion.h"

#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { ULP_BOUND = 4, BATCH = 64, DEFAULT_SAMPLES = 1 << 18 };

typedef struct {
  const char *op_name;
  long double (*exact)(long double);
  double magnitude;   // that no result may exceed
  double spans[3][2]; // where the function does most, and rounding is hardest
  double exact_at[4]; // arguments whose results must be correctly rounded
} function;

static const function functions[] = {
    {"math.exp", expl, INFINITY, {{-1, 1}, {-105, 90}, {-747, 711}}, {0, -1e30, 1e30, -1000}},
    {"math.log", logl, INFINITY, {{0.99, 1.01}, {0.5, 2}, {0, 64}}, {1, -1, -1e-40, 0}},
    {"math.tanh", tanhl, 1, {{0.12, 0.26}, {-1, 1}, {-45, 45}}, {40, -1e30, 1e-30, -1e-40}},
};

typedef union {
  float f32[BATCH];
  double f64[BATCH];
} batch;

static double item(const batch *values, int bits, int i) {
  return bits == 32 ? values->f32[i] : values->f64[i];
}

static void set_item(batch *values, int bits, int i, double value) {
  if (bits == 32)
    values->f32[i] = (float)value;
  else
    values->f64[i] = value;
}

static batch apply(const expansion *code, const batch *in) {
  batch out = {0};
  size_t size = (size_t)code->bits / 8;
  for (int i = 0; i < BATCH; i += code->lanes)
    expansion_run(code, (const char *)in + i * size, (char *)&out + i * size);
  return out;
}

static double rounded(long double exact, int bits) {
  return bits == 32 ? (float)exact : (double)exact;
}

static bool identical(double x, double y) {
  return isnan(x) ? isnan(y) : x == y && !signbit(x) == !signbit(y);
}

static double ulp_error(double found, long double exact, int bits) {
  double nearest = rounded(exact, bits);
  if (identical(found, nearest) && !isfinite(found))
    return 0;
  if (!isfinite(found) || !isfinite(nearest) || !signbit(found) != !signbit(nearest))
    return INFINITY;
  int least = bits == 32 ? FLT_MIN_EXP - 1 : DBL_MIN_EXP - 1;
  int exponent = exact != 0 && ilogbl(exact) > least ? ilogbl(exact) : least;
  int digits = bits == 32 ? FLT_MANT_DIG : DBL_MANT_DIG;
  return (double)ldexpl(fabsl(found - exact), digits - 1 - exponent);
}

// The largest error in the batch.
static double check(const function *f, const expansion *code, const batch *in) {
  batch out = apply(code, in);
  double worst = 0;
  for (int i = 0; i < BATCH; i++) {
    double x = item(in, code->bits, i), y = item(&out, code->bits, i);
    double error = ulp_error(y, f->exact(x), code->bits);
    if (error > ULP_BOUND || fabs(y) > f->magnitude)
      fail_msg("%s gives %a at %a, off by %.2f ULP", code->title, y, x, error);
    worst = fmax(worst, error);
  }
  return worst;
}

// Multiples of the golden ratio cover a range evenly, in any number. An odd step repeats nothing.
static uint64_t spread(uint64_t i) {
  return i * UINT64_C(0x9e3779b97f4a7c15);
}

static batch any_bits(uint64_t first, int bits) {
  batch in = {0};
  for (int i = 0; i < BATCH; i++) {
    uint64_t wide = spread(first + i);
    uint32_t narrow = (uint32_t)(first + i) * UINT32_C(0x9e3779b9);
    if (bits == 32)
      memcpy(&in.f32[i], &narrow, sizeof narrow);
    else
      memcpy(&in.f64[i], &wide, sizeof wide);
  }
  return in;
}

static batch within(const double span[2], uint64_t first, int bits) {
  batch in = {0};
  for (int i = 0; i < BATCH; i++)
    set_item(&in, bits, i,
             (double)(span[0] + (span[1] - span[0]) * ldexpl((long double)spread(first + i), -64)));
  return in;
}

static void sweep(const function *f, const expansion *code) {
  const char *setting = getenv("COTAN_MATH_SAMPLES");
  uint64_t samples = setting ? strtoull(setting, NULL, 10) : DEFAULT_SAMPLES;
  double worst = 0;
  for (uint64_t first = 0; first < samples; first += BATCH) {
    batch in = any_bits(first, code->bits);
    worst = fmax(worst, check(f, code, &in));
    for (int s = 0; s < COUNT_OF(f->spans); s++) {
      in = within(f->spans[s], first, code->bits);
      worst = fmax(worst, check(f, code, &in));
    }
  }
  print_message("%s: %.2f ULP\n", code->title, worst);
}

static void check_rounded(const function *f, const expansion *code, double x) {
  batch in = {0};
  set_item(&in, code->bits, 0, x);
  batch out = apply(code, &in);
  double y = item(&out, code->bits, 0);
  if (!identical(y, rounded(f->exact(item(&in, code->bits, 0)), code->bits)))
    fail_msg("%s gives %a at %a", code->title, y, x);
}

// The floats on both sides of x.
static void check_around(const function *f, const expansion *code, double x) {
  batch in = {0};
  double up = x, down = x;
  for (int i = 0; i < BATCH; i += 2) {
    set_item(&in, code->bits, i, up);
    set_item(&in, code->bits, i + 1, down);
    up = code->bits == 32 ? nextafterf((float)up, INFINITY) : nextafter(up, INFINITY);
    down = code->bits == 32 ? nextafterf((float)down, -INFINITY) : nextafter(down, -INFINITY);
  }
  check(f, code, &in);
}

static void special_values(const function *f, const expansion *code) {
  const double everywhere[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN};
  for (int i = 0; i < COUNT_OF(everywhere); i++)
    check_rounded(f, code, everywhere[i]);
  for (int i = 0; i < COUNT_OF(f->exact_at); i++)
    check_rounded(f, code, f->exact_at[i]);
  const double edges[] = {0,       0.75,         1,       1.5,     FLT_MIN, FLT_TRUE_MIN,
                          FLT_MAX, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, 0x1p22,  0x1p51};
  for (int i = 0; i < COUNT_OF(edges); i++) {
    check_around(f, code, edges[i]);
    check_around(f, code, -edges[i]);
    check_around(f, code, log(edges[i]));
  }
}

// A value that is recomputed in another loop must compare equal, as the adjoint of max asks.
static void lanes_agree(const function *f, const expansion *widest) {
  for (int lanes = 1; lanes < widest->lanes; lanes *= 2) {
    expansion code = expansion_compile(f->op_name, widest->bits, lanes, widest->target);
    assert_non_null(code.kernel);
    for (int s = 0; s <= COUNT_OF(f->spans); s++) {
      batch in =
          s < COUNT_OF(f->spans) ? within(f->spans[s], 0, code.bits) : any_bits(0, code.bits);
      batch expected = apply(widest, &in), found = apply(&code, &in);
      for (int i = 0; i < BATCH; i++)
        if (!identical(item(&found, code.bits, i), item(&expected, code.bits, i)))
          fail_msg("%s differs at %a", code.title, item(&in, code.bits, i));
    }
    ct_kernel_destroy(code.kernel);
  }
}

static void every_function(void **state) {
  const expansion_target *target = *state;
  if (!expansion_runs_here(target))
    skip();
  for (int i = 0; i < COUNT_OF(functions); i++)
    for (int bits = 32; bits <= 64; bits *= 2) {
      expansion code = expansion_compile(functions[i].op_name, bits, BATCH, target);
      assert_non_null(code.kernel);
      special_values(&functions[i], &code);
      sweep(&functions[i], &code);
      lanes_agree(&functions[i], &code);
      ct_kernel_destroy(code.kernel);
    }
}

static void other_ops_are_left(void **state) {
  (void)state;
  assert_null(expansion_compile("math.sqrt", 32, 4, &(expansion_target){"plain", ""}).kernel);
}

int main(void) {
  static expansion_target plain = {"plain", "", {0}};
  static expansion_target fused = {"fused", "+avx2,+fma", {.fma = true}};
  static expansion_target avx512 = {
      "AVX-512", "+avx512f,+avx512dq,+avx512vl", {.fma = true, .avx512 = true}};
  const struct CMUnitTest tests[] = {
      {"plain", every_function, .initial_state = &plain},
      {"fused", every_function, .initial_state = &fused},
      {"avx512", every_function, .initial_state = &avx512},
      cmocka_unit_test(other_ops_are_left),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
