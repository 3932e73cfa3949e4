// The logarithm of the gamma function, and its derivatives.
//
// Each steps its argument up to where an asymptotic series serves, and reflects a negative one. The
// terms cancel, so they are pairs; near a root the error is small beside 1, not beside the result.
#include "math/coefficients.h"
#include "math/pair.h"

static pair plus(const math_context *m, pair x, double constant) {
  return pair_add(m, x, PAIR(math_real(m, constant)));
}

// The distance from the nearest whole number, with its sign.
static ir_value offset_of(const math_context *m, ir_value x) {
  return ir_sub(m->b, x, math_nearest(m, IR_VALUES(x)));
}

// (z - 1/2) (log(z) - 1) + (log(2 pi) - 1) / 2, and what that lacks.
static pair stirling(const math_context *m, pair z) {
  ir_value inverse = math_over(m, 1, z.high);
  pair rest = pair_constant(m, 0.418938533204672741780329736405617640L);
  ir_value series = math_evaluate(m, &stirling_rest, ir_mul(m->b, inverse, inverse));
  rest = pair_add_smaller(m, rest, PAIR(ir_mul(m->b, inverse, series)));
  return pair_add(m, pair_mul(m, plus(m, z, -0.5), plus(m, pair_log(m, z), -1)), rest);
}

// With a = |x|, gamma(a) = gamma(a + 4) / (a (a + 1) (a + 2) (a + 3)), and
// |gamma(-a)| = 1 / (gamma(a) a |sin(pi a) / pi|). One logarithm takes all of these factors.
ir_value math_lgamma(const math_context *m, ir_values operands) {
  enum { STEPS = 4 };
  ir_builder *b = m->b;
  ir_value x = operands.at[0], a = math_abs(m, x), small = math_is(m, a, IR_LT, STEPS);
  // Nearer to 0, gamma(x) is 1 / x, and products with x could underflow.
  ir_value tiny = math_is(m, a, IR_LT, 0x1p-60), negative = math_is(m, x, IR_LE, -0x1p-60);
  pair rising = plus(m, PAIR(a), 1), one = PAIR(math_real(m, 1)), sine, cosine;
  for (int k = 2; k < STEPS; k++)
    rising = pair_mul(m, rising, plus(m, PAIR(a), k));
  pair_sincospi(m, math_abs(m, offset_of(m, a)), &sine, &cosine);
  sine = pair_mul(m, sine, pair_constant(m, 1 / PAIR_PI));
  pair reflection = pair_mul(m, sine, pair_select(m, small, pair_div(m, one, rising), PAIR(a)));
  pair factors = pair_select(m, small, pair_mul(m, rising, PAIR(a)), one);
  factors = pair_select(m, tiny, PAIR(a), pair_select(m, negative, reflection, factors));

  pair y = stirling(m, pair_select(m, small, plus(m, PAIR(a), STEPS), PAIR(a)));
  y = pair_select(m, tiny, PAIR(math_real(m, 0)), pair_select(m, negative, pair_negate(m, y), y));
  ir_value result = pair_value(m, pair_add(m, y, pair_negate(m, pair_log(m, factors))));
  result = math_unless(m, result, ir_or(b, math_is(m, x, IR_EQ, 1), math_is(m, x, IR_EQ, 2)), 0);
  ir_value pole = ir_or(b, math_is(m, factors.high, IR_EQ, 0), math_is(m, a, IR_EQ, INFINITY));
  return math_unless(m, result, pole, INFINITY);
}

// 1/2 + sum of B(2j) / (2j)! (n + 1) ... (n + 2j - 1) / z^(2j - 1): in units of its first term,
// what the Euler-Maclaurin formula adds to the integral of a sum of 1 / (z + k)^(n + 1).
static pair beyond_integral(const math_context *m, ir_value z, int n) {
  double terms[COUNT_OF(bernoulli_ratios)], rising = n + 1;
  for (int j = 0; j < COUNT_OF(terms); j++) {
    terms[j] = bernoulli_ratios[j] * rising;
    rising *= (n + 2.0 * j + 2) * (n + 2.0 * j + 3);
  }
  math_polynomial series = {.f32 = {terms, 5}, .f64 = {terms, COUNT_OF(terms)}};
  ir_value inverse = math_over(m, 1, z);
  ir_value sum = ir_mul(m->b, inverse, math_evaluate(m, &series, ir_mul(m->b, inverse, inverse)));
  return plus(m, PAIR(sum), 0.5);
}

// (-1)^(n + 1) polygamma(n, a), the sum of (c / (a + k))^(n + 1), where c^(n + 1) = n!. With c
// inside the power, a term is out of range only if the result is.
static pair reciprocal_powers(const math_context *m, pair a, int n) {
  int steps = m->single ? 4 : 8;
  long double root = powl(tgammal(n + 1), 1.0L / (n + 1));
  pair c = n < 2 ? PAIR(math_real(m, 1)) : pair_constant(m, root);
  pair z = plus(m, a, steps), last = pair_div(m, c, z);
  pair sum = pair_mul(m, last, beyond_integral(m, z.high, n));
  if (n)
    sum = pair_mul(m, pair_add(m, sum, pair_constant(m, root / n)), pair_power(m, last, n));
  else
    sum = pair_add(m, sum, pair_negate(m, pair_log(m, z)));
  for (int k = 0; k < steps; k++)
    sum = pair_add(m, sum, pair_power(m, pair_div(m, c, k ? plus(m, a, k) : a), n + 1));
  return sum;
}

// (-1)^n times derivative n of u = pi cot(pi r). As u' = -(pi^2 + u^2), it is a polynomial in u.
static pair cotangent_derivative(const math_context *m, ir_value r, int n) {
  long double terms[MATH_MAX_ORDER + 3] = {0, 1};
  for (int order = 0; order < n; order++)
    for (int k = order % 2; k <= order + 2; k += 2)
      terms[k] = PAIR_PI * PAIR_PI * (k + 1) * terms[k + 1] + (k ? (k - 1) * terms[k - 1] : 0);
  pair sine, cosine;
  pair_sincospi(m, math_abs(m, r), &sine, &cosine);
  pair u = pair_div(m, pair_mul(m, cosine, pair_constant(m, PAIR_PI)), sine);
  u = pair_select(m, math_is_negative(m, r), pair_negate(m, u), u);
  pair square = pair_mul(m, u, u), sum = pair_constant(m, terms[n + 1]);
  for (int k = n - 1; k >= 0; k -= 2)
    sum = pair_add(m, pair_mul(m, sum, square), pair_constant(m, terms[k]));
  return n % 2 ? sum : pair_mul(m, sum, u);
}

// polygamma(n, x) = (-1)^n (polygamma(n, 1 - x) - cotangent_derivative(x))
static ir_value polygamma(const math_context *m, ir_value x, int n) {
  ir_builder *b = m->b;
  // Nearer to 0, the first term of the sum is all that counts.
  ir_value negative = math_is(m, x, IR_LT, -0x1p-60), r = offset_of(m, x);
  pair a = pair_select(m, negative, plus(m, PAIR(math_negate(m, x)), 1), PAIR(x));
  pair sum = reciprocal_powers(m, a, n), poles = cotangent_derivative(m, r, n);
  if (n % 2)
    return pair_value(m, pair_select(m, negative, pair_add(m, poles, pair_negate(m, sum)), sum));
  ir_value y = pair_value(m, pair_select(m, negative, pair_add(m, sum, poles), sum));
  // The two sides of a pole differ in sign.
  return math_unless(m, math_negate(m, y), ir_and(b, negative, math_is(m, r, IR_EQ, 0)), NAN);
}

ir_value math_polygamma(const math_context *m, ir_values operands) {
  enum { HIGHEST_IN_F32 = 3 }; // beyond it, the spare bits of an f32 pair run out
  ir_builder *b = m->b;
  int64_t n = 0;
  ir_known(operands.at[1], &n);
  if (!m->single || n <= HIGHEST_IN_F32)
    return polygamma(m, operands.at[0], (int)n);
  math_context wide = math_context_for(b, m->target, 64);
  return ir_resize(b, polygamma(&wide, ir_resize(b, operands.at[0], wide.real), (int)n), m->real);
}
