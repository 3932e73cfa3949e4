// Every math function, on every instruction set and in the oracle, against long double.
//
// COTAN_MATH_SAMPLES sets the points for each sweep, and COTAN_MATH_ONLY picks functions by a
// pattern such as 'a*h'.
#include "../testing.h"
#include "reference.h"
#include "schedule/processor.h"
#include "support/arena.h"

#include <cotan.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { BATCH = 1024, DEFAULT_SAMPLES = 1 << 12, SPANS = 3 };

typedef struct {
  const char *name;
  ct_value (*unary)(ct_value);
  long double (*exact)(long double);
  double spans[SPANS][2]; // where the function does most, and rounding is hardest
  ct_value (*binary)(ct_value, ct_value);
  long double (*exact_binary)(long double, long double);
  double second_spans[SPANS][2];
  bool is_exact;
  double least_scale; // near a root, an ULP is that of this number
  double magnitude;   // that no result may exceed, where given
} function;

#define UNARY(op, reference) #op, ct_##op, reference
#define BINARY(op, reference) #op, .binary = ct_##op, .exact_binary = reference
#define POLYGAMMA(n)                                                                               \
  static ct_value ct_polygamma##n(ct_value x) {                                                    \
    return ct_polygamma(n, x);                                                                     \
  }                                                                                                \
  static long double exact_polygamma##n(long double x) {                                           \
    return exact_polygamma(n, x);                                                                  \
  }

#define POWER(name, y)                                                                             \
  static ct_value ct_##name(ct_value x) {                                                          \
    return ct_pow(x, ct_float(ct_builder_of(x), y));                                               \
  }                                                                                                \
  static long double exact_##name(long double x) {                                                 \
    return powl(x, y);                                                                             \
  }

POWER(pow_4, 4)
POWER(pow_255, 255)
POWER(pow_minus_6, -6)
POLYGAMMA(0)
POLYGAMMA(1)
POLYGAMMA(2)
POLYGAMMA(5)
POLYGAMMA(11)

static const function functions[] = {
    {UNARY(floor, floorl), {{-2, 2}, {-1e7, 1e7}, {-1e16, 1e16}}, .is_exact = true},
    {UNARY(ceil, ceill), {{-2, 2}, {-1e7, 1e7}, {-1e16, 1e16}}, .is_exact = true},
    {UNARY(trunc, truncl), {{-2, 2}, {-1e7, 1e7}, {-1e16, 1e16}}, .is_exact = true},
    {UNARY(round, nearbyintl), {{-2, 2}, {-1e7, 1e7}, {-1e16, 1e16}}, .is_exact = true},
    {BINARY(fmod, fmodl), .spans = {{-9, 9}, {-1e7, 1e7}, {0, 1e30}},
     .second_spans = {{-3, 3}, {1, 2}, {1.999, 2}}, .is_exact = true},
    {UNARY(rsqrt, exact_rsqrt), {{0, 1}, {1, 4}, {0, 1e-40}}},
    {UNARY(exp, expl), {{-1, 1}, {-105, 90}, {-747, 711}}},
    {UNARY(exp2, exp2l), {{-1, 1}, {-152, 130}, {-1077, 1026}}},
    {UNARY(expm1, expm1l), {{-1, 1}, {-45, 90}, {700, 711}}},
    {UNARY(log, logl), {{0.99, 1.01}, {0.5, 2}, {0, 64}}},
    {UNARY(log2, log2l), {{0.99, 1.01}, {0.5, 2}, {0, 64}}},
    {UNARY(log10, log10l), {{0.99, 1.01}, {0.5, 2}, {0, 64}}},
    {UNARY(log1p, log1pl), {{-0.01, 0.01}, {-1, 1}, {0, 64}}},
    {BINARY(pow, powl), .spans = {{0, 10}, {0.7, 1.6}, {1.4, 1.6}},
     .second_spans = {{-50, 50}, {-260, 260}, {-2000, 2000}}},
    {UNARY(pow_4, exact_pow_4), {{-2, 2}, {0, 1e-9}, {0, 1e10}}},
    {UNARY(pow_255, exact_pow_255), {{-1.5, 1.5}, {0.6, 0.8}, {0, 17}}},
    {UNARY(pow_minus_6, exact_pow_minus_6), {{-2, 2}, {0, 1e-6}, {0, 1e8}}},
    {BINARY(hypot, hypotl), .spans = {{-2, 2}, {0, 3e38}, {0, 1e-309}},
     .second_spans = {{-2, 2}, {0, 3e38}, {0, 1e-309}}},
    {UNARY(sigmoid, exact_sigmoid), {{-5, 5}, {-105, 40}, {-747, 0}}, .magnitude = 1},
    {UNARY(softplus, exact_softplus), {{-5, 5}, {-105, 40}, {-747, 0}}},
    {BINARY(logaddexp, exact_logaddexp), .spans = {{-2, 2}, {-50, 50}, {-1e3, -9e2}},
     .second_spans = {{-2, 2}, {-50, 50}, {-1e3, -9e2}}, .least_scale = 0.5},
    {UNARY(sin, sinl), {{-1.1, 1.1}, {-7, 7}, {-1e6, 1e6}}, .magnitude = 1},
    {UNARY(cos, cosl), {{-1.1, 1.1}, {-7, 7}, {-1e6, 1e6}}, .magnitude = 1},
    {UNARY(tan, tanl), {{-1.1, 1.1}, {-7, 7}, {-1e6, 1e6}}},
    {UNARY(asin, asinl), {{-1, 1}, {0.45, 0.6}, {0.99, 1}}},
    {UNARY(acos, acosl), {{-1, 1}, {0.45, 0.6}, {0.99, 1}}},
    {UNARY(atan, atanl), {{-1, 1}, {0.8, 1.6}, {-30, 30}}},
    {BINARY(atan2, atan2l), .spans = {{-1, 1}, {0.8, 1.6}, {-30, 30}},
     .second_spans = {{-1, 1}, {0.8, 1.6}, {-1, 1}}},
    {UNARY(sinh, sinhl), {{-1.1, 1.1}, {-90, 90}, {700, 712}}},
    {UNARY(cosh, coshl), {{-1.1, 1.1}, {-90, 90}, {700, 712}}},
    {UNARY(tanh, tanhl), {{0.12, 0.26}, {-1, 1}, {-45, 45}}, .magnitude = 1},
    {UNARY(asinh, asinhl), {{-0.6, 0.6}, {-9, 9}, {0, 1e8}}},
    {UNARY(acosh, acoshl), {{1, 1.2}, {0, 9}, {0, 1e8}}},
    {UNARY(atanh, atanhl), {{-0.3, 0.3}, {-1, 1}, {0.99, 1}}},
    {UNARY(erf, erfl), {{-1, 1}, {0.8, 2}, {-7, 7}}, .magnitude = 1},
    {UNARY(erfc, erfcl), {{-1, 1}, {-7, 11}, {0, 28}}, .magnitude = 2},
    {UNARY(erf_inv, exact_erf_inv), {{-1, 1}, {0.98, 1}, {1 - 1e-13, 1}}},
    {UNARY(lgamma, lgammal), {{0, 5}, {-9, 0}, {-200, 200}}, .least_scale = 1},
    {UNARY(polygamma0, exact_polygamma0), {{0, 5}, {-9, 0}, {-200, 200}}, .least_scale = 1},
    {UNARY(polygamma1, exact_polygamma1), {{0, 5}, {-9, 0}, {-200, 200}}},
    {UNARY(polygamma2, exact_polygamma2), {{0, 5}, {-9, 0}, {-200, 200}}, .least_scale = 1},
    {UNARY(polygamma5, exact_polygamma5), {{0, 5}, {-9, 0}, {-200, 200}}},
    {UNARY(polygamma11, exact_polygamma11), {{0, 5}, {5, 50}, {0, 1e4}}},
};

static const struct {
  const char *name;
  ct_options options;
  double bound; // in ULP
} targets[] = {
    {"plain", {.target = "x86-64"}, 4},
    {"fused", {.target = "avx2"}, 4},
    {"AVX-512", {.target = "avx512"}, 4},
    // This is libm's accuracy: glibc's tan is off by 14 ULP at the f64 nearest to a pole.
    {"oracle", {.oracle = true, .target = "x86-64"}, 16},
};

enum { TARGETS = COUNT_OF(targets), WIDEST = 2 };

typedef union {
  float f32[BATCH];
  double f64[BATCH];
} batch;

// One function at one width, and the points that wait to be tried.
typedef struct {
  const function *f;
  bool single;
  ct_kernel *kernels[TARGETS]; // null where this processor lacks the instructions
  batch in[2];
  int count;
  struct {
    double error, x, y, found;
  } worst[TARGETS];
} trial;

static double item(const trial *t, const batch *values, int i) {
  return t->single ? values->f32[i] : values->f64[i];
}

static double rounded(const trial *t, long double exact) {
  return t->single ? (float)exact : (double)exact;
}

static ct_dtype dtype_of(const trial *t) {
  return t->single ? CT_F32 : CT_F64;
}

static ct_kernel *compile(const trial *t, int target, int64_t extent) {
  if (!processor_runs_here(processor_named(targets[target].options.target, NULL), NULL))
    return NULL;
  ct_context *context = ct_context_create();
  ct_builder *b = ct_define(ct_module_create(context), "f");
  ct_value x = ct_argument(b, CT_TYPE(dtype_of(t), extent));
  ct_value y = ct_argument(b, CT_TYPE(dtype_of(t), extent));
  ct_value result = t->f->unary ? t->f->unary(x) : t->f->binary(x, y);
  ct_options options = targets[target].options;
  options.threads = 1;
  ct_kernel *kernel = ct_compile(ct_return(b, CT_VALUES(result)), &options);
  if (!kernel)
    fail_msg("%s", ct_error(context));
  ct_context_destroy(context);
  return kernel;
}

static void run(trial *t, const ct_kernel *kernel, int64_t count, batch *out) {
  DLTensor inputs[] = {ct_tensor(&t->in[0], dtype_of(t), 1, &count),
                       ct_tensor(&t->in[1], dtype_of(t), 1, &count)};
  DLTensor output = ct_tensor(out, dtype_of(t), 1, &count);
  assert_int_equal(ct_call(kernel, inputs, 2, &output, 1, NULL), CT_OK);
}

static bool identical(double x, double y) {
  return isnan(x) ? isnan(y) : x == y && !signbit(x) == !signbit(y);
}

// A result that is infinite, NaN or zero must be just that.
static double ulp_error(const trial *t, double found, long double exact) {
  double nearest = rounded(t, exact);
  if (!isfinite(found) || !isfinite(nearest) || (exact == 0 && !t->f->least_scale))
    return identical(found, nearest) ? 0 : INFINITY;
  if ((!t->f->least_scale && !signbit(found) != !signbit(nearest)) ||
      (t->f->magnitude && fabs(found) > t->f->magnitude))
    return INFINITY;
  long double scale = fmaxl(fabsl(exact), fmax(t->f->least_scale, t->single ? FLT_MIN : DBL_MIN));
  int digits = t->single ? FLT_MANT_DIG : DBL_MANT_DIG;
  return (double)ldexpl(fabsl(found - exact), digits - 1 - ilogbl(scale));
}

static void flush(trial *t) {
  static batch out[TARGETS];
  for (int k = 0; k < TARGETS; k++)
    if (t->kernels[k])
      run(t, t->kernels[k], BATCH, &out[k]);
  for (int i = 0; i < t->count; i++) {
    double x = item(t, &t->in[0], i), y = item(t, &t->in[1], i);
    long double exact = t->f->unary ? t->f->exact(x) : t->f->exact_binary(x, y);
    for (int k = 0; k < TARGETS; k++) {
      double found = item(t, &out[k], i), error = ulp_error(t, found, exact);
      if (t->kernels[k] && error > t->worst[k].error) {
        t->worst[k].error = error;
        t->worst[k].x = x;
        t->worst[k].y = y;
        t->worst[k].found = found;
      }
    }
  }
  t->count = 0;
}

static void try_at(trial *t, double x, double y) {
  if (t->single) {
    t->in[0].f32[t->count] = (float)x;
    t->in[1].f32[t->count] = (float)y;
  } else {
    t->in[0].f64[t->count] = x;
    t->in[1].f64[t->count] = y;
  }
  if (++t->count == BATCH)
    flush(t);
}

static double any_bits(const trial *t, uint64_t bits) {
  union {
    uint64_t wide;
    uint32_t narrow;
    double f64;
    float f32;
  } number = {bits};
  if (!t->single)
    return number.f64 + 0; // quietens a NaN, as conversion does
  number.narrow = (uint32_t)(bits >> 32);
  return number.f32;
}

static double within(const double span[2], uint64_t bits) {
  return (double)(span[0] + (span[1] - span[0]) * ldexpl((long double)bits, -64));
}

// Multiples of two irrational numbers cover a square evenly, in any number.
static void sweep(trial *t) {
  const char *setting = getenv("COTAN_MATH_SAMPLES");
  uint64_t samples = setting ? strtoull(setting, NULL, 10) : DEFAULT_SAMPLES;
  for (uint64_t i = 0; i < samples; i++) {
    uint64_t p = i * UINT64_C(0x9e3779b97f4a7c15), q = i * UINT64_C(0x6a09e667f3bcc909);
    try_at(t, any_bits(t, p), any_bits(t, q));
    for (int s = 0; s < SPANS; s++)
      try_at(t, within(t->f->spans[s], p), within(t->f->second_spans[s], q));
  }
}

// The floats on both sides of x and of -x.
static void try_around(trial *t, double x) {
  double up = x, down = x;
  for (int i = 0; i < 8; i++) {
    for (int sign = -1; sign <= 1; sign += 2) {
      try_at(t, sign * up, 3);
      try_at(t, sign * down, 3);
    }
    up = t->single ? nextafterf((float)up, INFINITY) : nextafter(up, INFINITY);
    down = t->single ? nextafterf((float)down, -INFINITY) : nextafter(down, -INFINITY);
  }
}

static void special_values(trial *t) {
  const double edges[] = {0,       0.5,     0.75,         1,       1.5,     2,        3,
                          4,       0x1p-60, 0x1p23,       0x1p24,  0x1p52,  0x1p53,   FLT_TRUE_MIN,
                          FLT_MIN, FLT_MAX, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, INFINITY, NAN};
  for (int i = 0; i < COUNT_OF(edges); i++) {
    try_around(t, edges[i]);
    try_around(t, log(edges[i]));
    for (int j = 0; j < 4 * COUNT_OF(edges) && t->f->binary; j++)
      try_at(t, j & 1 ? -edges[i] : edges[i], j & 2 ? -edges[j / 4] : edges[j / 4]);
  }
  for (int k = 1; k < 30; k++)
    try_around(t, k * M_PI_2);
  // The f32 and the f64 that come closest to a multiple of pi / 2.
  try_around(t, ldexp(16367173, 72));
  try_around(t, ldexp(6381956970095103, 797));
}

// A value that is recomputed in another loop must compare equal, as the adjoint of max asks.
static void lanes_agree(trial *t, int64_t lanes) {
  static batch expected, found;
  ct_kernel *narrow = compile(t, WIDEST, lanes);
  if (!narrow)
    return;
  run(t, t->kernels[WIDEST], BATCH, &expected);
  run(t, narrow, lanes, &found);
  ct_kernel_destroy(narrow);
  for (int i = 0; i < lanes; i++)
    assert_true(identical(item(t, &found, i), item(t, &expected, i)));
}

static bool within_bound(const trial *t) {
  bool passed = true;
  print_message("%-11s %s:", t->f->name, ct_dtype_name(dtype_of(t)));
  for (int k = 0; k < TARGETS; k++)
    if (t->kernels[k])
      print_message("  %s %.2f", targets[k].name, t->worst[k].error);
  print_message(" ULP\n");
  for (int k = 0; k < TARGETS; k++)
    if (t->worst[k].error > (t->f->is_exact ? 0 : targets[k].bound)) {
      print_error("%s gives %a at %a, %a\n", targets[k].name, t->worst[k].found, t->worst[k].x,
                  t->worst[k].y);
      passed = false;
    }
  return passed;
}

static void is_accurate(void **state) {
  static trial t;
  const function *f = *state;
  bool passed = true;
  for (int wide = 0; wide < 2; wide++) {
    t = (trial){f, .single = !wide};
    for (int k = 0; k < TARGETS; k++)
      t.kernels[k] = compile(&t, k, BATCH);
    special_values(&t);
    sweep(&t);
    flush(&t);
    lanes_agree(&t, 1 << ((f - functions + wide) % 5));
    passed &= within_bound(&t);
    for (int k = 0; k < TARGETS; k++)
      ct_kernel_destroy(t.kernels[k]);
  }
  assert_true(passed);
}

int main(void) {
  struct CMUnitTest tests[COUNT_OF(functions)];
  for (int i = 0; i < COUNT_OF(functions); i++)
    tests[i] =
        (struct CMUnitTest){functions[i].name, is_accurate, .initial_state = (void *)&functions[i]};
  cmocka_set_test_filter(getenv("COTAN_MATH_ONLY"));
  return cmocka_run_group_tests(tests, NULL, NULL);
}
