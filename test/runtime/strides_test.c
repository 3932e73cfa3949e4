// Random views of one array, against answers found element by element.
#include "runtime/overlap.h"
#include "runtime/tensor.h"
#include "test/testing.h"

#include <stdlib.h>

enum { RANK = 3, SIDE = 20, CELLS = SIDE * SIDE * SIDE, TRIALS = 1500 };

typedef struct {
  int64_t shape[RANK], strides[RANK];
  DLTensor tensor;
} view;

static int below(int limit) {
  static unsigned short seed[3] = {4, 5, 6};
  return (int)(nrand48(seed) % limit);
}

// Slices, flips and transposes a cube, to the shape that the view already has.
static void place(view *v, int32_t *cube) {
  int64_t sides[RANK] = {1, SIDE, (int64_t)SIDE * SIDE};
  for (int axis = 0; axis < RANK; axis++) {
    int pick = axis + below(RANK - axis);
    int64_t side = sides[pick];
    sides[pick] = sides[axis];
    int last = (int)v->shape[axis] - 1;
    int step = 1 + below(2 * last < SIDE ? 2 : 1);
    int start = below(SIDE - (last * step));
    bool flipped = below(2);
    cube += side * (flipped ? start + (last * step) : start);
    v->strides[axis] = side * (flipped ? -step : step);
  }
  v->tensor = ct_tensor(cube, CT_I32, RANK, v->shape);
  v->tensor.strides = v->strides;
}

static void choose_shape(view *v, int largest) {
  for (int axis = 0; axis < RANK; axis++)
    v->shape[axis] = 1 + below(largest);
}

static int32_t *element(const view *v, int64_t index) {
  int32_t *address = v->tensor.data;
  for (int axis = RANK; axis-- > 0; index /= v->shape[axis])
    address += index % v->shape[axis] * v->strides[axis];
  return address;
}

TEST(copies_between_any_views) {
  static int32_t source[CELLS], destination[CELLS];
  for (int i = 0; i < CELLS; i++)
    source[i] = i + 1;
  for (int trial = 0; trial < TRIALS; trial++) {
    view from;
    choose_shape(&from, SIDE);
    view to = from;
    place(&from, source);
    place(&to, destination);
    assert_false(tensor_overlaps_itself(&to.tensor));
    tensor_copy(&to.tensor, &from.tensor);
    for (int64_t i = 0; i < tensor_element_count(&to.tensor); i++) {
      assert_int_equal(*element(&to, i), *element(&from, i));
      *element(&to, i) = 0;
    }
    assert_memory_equal(destination, (int32_t[CELLS]){0}, sizeof destination);
  }
}

TEST(never_misses_an_overlap) {
  int shared_count = 0, apart_count = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    int32_t cube[CELLS] = {0};
    view a, b;
    choose_shape(&a, SIDE / 2);
    choose_shape(&b, SIDE / 2);
    place(&a, cube);
    place(&b, cube);
    for (int64_t i = 0; i < tensor_element_count(&a.tensor); i++)
      *element(&a, i) = 1;
    bool shared = false;
    for (int64_t i = 0; i < tensor_element_count(&b.tensor); i++)
      shared = shared || *element(&b, i);
    footprint both[] = {footprint_of(&a.tensor, 0, false), footprint_of(&b.tensor, 1, true)};
    bool found = footprints_overlap(both, 2, (footprint[2]){0});
    assert_true(found || !shared);
    shared_count += shared;
    apart_count += !found;
  }
  assert_true(shared_count > TRIALS / 20 && apart_count > TRIALS / 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(copies_between_any_views),
      cmocka_unit_test(never_misses_an_overlap),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
