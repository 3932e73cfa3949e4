// Independent chains of multiply-adds on the widest vectors: the most that one core can compute.
#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX__)
#define LANES 8
#else
#define LANES 4
#endif

typedef float vector __attribute__((vector_size(LANES * sizeof(float))));

// Enough to hide the latency of two pipes, and few enough for 16 registers.
enum { CHAINS = 12 };

// NOLINTNEXTLINE(misc-use-internal-linkage): Python finds this name
double multiply_add(long steps, float *seed);

// Gives the floating-point operations done.
double multiply_add(long steps, float *seed) {
  vector sums[CHAINS];
  vector factor = *seed + (vector){0};
  for (int i = 0; i < CHAINS; i++)
    sums[i] = factor + (float)i;
  for (long step = 0; step < steps; step++)
#pragma GCC unroll 16
    for (int i = 0; i < CHAINS; i++)
      sums[i] = sums[i] * factor + factor;
  for (int i = 0; i < CHAINS; i++)
    for (int lane = 0; lane < LANES; lane++)
      *seed += sums[i][lane];
  return 2.0 * LANES * CHAINS * (double)steps;
}
