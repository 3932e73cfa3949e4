// The functions that the C library lacks, in long double, and by other formulas than lib/math's.
#ifndef COTAN_TEST_MATH_REFERENCE_H
#define COTAN_TEST_MATH_REFERENCE_H

long double exact_rsqrt(long double x);
long double exact_sigmoid(long double x);
long double exact_logaddexp(long double x, long double y);
long double exact_softplus(long double x);
long double exact_erf_inv(long double x);
long double exact_polygamma(int n, long double x);

#endif
