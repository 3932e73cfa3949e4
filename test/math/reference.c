#include "reference.h"

#include <math.h>

long double exact_rsqrt(long double x) {
  return 1 / sqrtl(x);
}

long double exact_sigmoid(long double x) {
  return 1 / (1 + expl(-x));
}

long double exact_logaddexp(long double x, long double y) {
  return x == y ? x + M_LN2l : fmaxl(x, y) + log1pl(expl(-fabsl(x - y)));
}

long double exact_softplus(long double x) {
  return exact_logaddexp(x, 0);
}

// Newton's method on erf, or near 1 on log(erfc).
long double exact_erf_inv(long double x) {
  long double size = fabsl(x);
  if (!(size < 1))
    return size == 1 ? x * INFINITY : NAN;
  long double y = size < 0.5 ? size : sqrtl(-logl(1 - size)), step = y;
  while (fabsl(step) > y * 0x1p-36) {
    long double slope = M_2_SQRTPIl * expl(-y * y), rest = erfcl(y);
    step = (size < 0.5 ? size - erfl(y) : logl(rest / (1 - size)) * rest) / slope;
    y += step;
  }
  return copysignl(y, x);
}

static long double inverse_power(long double x, int n) {
  long double power = 1;
  for (int i = 0; i < n; i++)
    power *= x;
  return 1 / power;
}

// The sum of 1 / (a + k)^(n + 1) over k, less what diverges when n is 0.
static long double zeta(int n, long double a) {
  static const long double bernoulli[] = {1.0L / 6,  -1.0L / 30,     1.0L / 42, -1.0L / 30,
                                          5.0L / 66, -691.0L / 2730, 7.0L / 6};
  int steps = 24 + 2 * n;
  long double z = a + steps, term = inverse_power(z, n + 1), sum = term / 2;
  term *= (n + 1) / (2 * z);
  for (int j = 1; j <= 7; j++) {
    sum += bernoulli[j - 1] * term;
    term *= (n + 2.0L * j) * (n + 2 * j + 1) / ((2 * j + 1) * (2 * j + 2) * z * z);
  }
  sum += n ? inverse_power(z, n) / n : -logl(z);
  for (int k = steps - 1; k >= 0; k--)
    sum += inverse_power(k ? a + k : a, n + 1);
  return sum;
}

long double exact_polygamma(int n, long double x) {
  long double sign = n % 2 ? 1 : -1, factor = sign * tgammal(n + 1);
  if (!(x <= -1))
    return factor * zeta(n, x);
  // The terms with x + k below 0 are a difference of two more such sums.
  long double above = x - floorl(x);
  if (above == 0 && n % 2 == 0)
    return NAN;
  return factor * (zeta(n, above) + sign * (zeta(n, 1 - above) - zeta(n, 1 - x)));
}
