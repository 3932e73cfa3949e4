// Tensors for tests. Each touches an unmapped page, so that a kernel that strays faults at once.
#ifndef COTAN_TEST_HARNESS_ARRAY_H
#define COTAN_TEST_HARNESS_ARRAY_H

#include "random.h"
#include "support/dtype.h"

#include <cotan.h>

#define LENGTH(items) ((int)(sizeof(items) / sizeof((items)[0])))

typedef struct {
  ct_type type; // static
  int64_t count;
  void *data;
} array;

enum { MAX_ARRAYS = 128 };

typedef struct {
  int count;
  const array *at[MAX_ARRAYS];
} arrays;

// Ends the program unless it holds: "the harness cannot `what`".
void require(bool holds, const char *what);

void arrays_add(arrays *list, const array *item);
arrays arrays_join(arrays first, const arrays *second);

// Memory whose bytes are all 0xff, which is a NaN. One time in four it starts where an unmapped
// page ends, and otherwise it ends where one starts.
void *guarded_memory(size_t size);
// Frees all guarded memory, and so every array.
void release_guarded_memory(void);

array *array_new(ct_type type);
double array_get(const array *a, int64_t i);
// Integers wrap.
void array_set(array *a, int64_t i, double value);
// Uniform in [least, most), rounded down for integers. Bools are true half of the time.
array *array_random(rng *r, ct_type type, double least, double most);
// x + step * direction.
array *array_moved(const array *x, double step, const array *direction);
// The largest finite magnitude.
double array_scale(const array *a);
DLTensor array_tensor(const array *a);
// A copy in column-major order, with a gap after each element.
DLTensor array_strided(const array *a);

bool same_type(const ct_type *x, const ct_type *y);
// "3x4xf32", until the fourth call after this one.
const char *type_text(const ct_type *type);

#endif
