// Seeded random numbers, the same on every machine.
#ifndef COTAN_TEST_HARNESS_RANDOM_H
#define COTAN_TEST_HARNESS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint64_t state;
} rng;

// SplitMix64.
static inline uint64_t random_bits(rng *r) {
  uint64_t z = r->state += UINT64_C(0x9e3779b97f4a7c15);
  z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
  return z ^ (z >> 31);
}

static inline uint64_t hash_text(const char *text) {
  rng r = {0};
  for (; *text; text++)
    r.state = random_bits(&r) + (unsigned char)*text;
  return random_bits(&r);
}

// From 0 to count - 1; 0 for a count of 0.
static inline int random_below(rng *r, int64_t count) {
  return count > 0 ? (int)(random_bits(r) % (uint64_t)count) : 0;
}

static inline int random_between(rng *r, int64_t least, int64_t most) {
  return (int)least + random_below(r, most - least + 1);
}

static inline bool one_in(rng *r, int count) {
  return random_below(r, count) == 0;
}

static inline double random_real(rng *r, double least, double most) {
  return least + (most - least) * 0x1p-53 * (double)(random_bits(r) >> 11);
}

#endif
