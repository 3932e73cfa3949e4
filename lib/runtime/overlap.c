#include "runtime/overlap.h"

#include "runtime/tensor.h"

#include <stdlib.h>

// The footprint without the axes whose stride is a multiple of `period`, which move no address
// modulo that period. A period of 0 keeps every axis.
static footprint fold(footprint whole, int64_t period) {
  const DLTensor *tensor = whole.tensor;
  int64_t strides[CT_MAX_RANK];
  tensor_byte_strides(tensor, strides);
  whole.start = (uintptr_t)tensor_data(tensor);
  whole.end = whole.start + (uintptr_t)tensor_element_size(tensor);
  for (int axis = 0; axis < tensor->ndim; axis++) {
    if (period && strides[axis] % period == 0)
      continue;
    uintptr_t reach = (uintptr_t)(llabs(strides[axis]) * (tensor->shape[axis] - 1));
    if (strides[axis] < 0)
      whole.start -= reach;
    else
      whole.end += reach;
  }
  return whole;
}

footprint footprint_of(const DLTensor *tensor, int position, bool written) {
  uintptr_t start = (uintptr_t)tensor_data(tensor);
  footprint dense = {start, start + tensor_size(tensor), tensor, position, written};
  return tensor->strides ? fold(dense, 0) : dense;
}

// Two columns of one matrix span the same addresses, but not modulo the length of its rows.
static bool apart_modulo_a_stride(footprint a, footprint b) {
  int64_t strides[CT_MAX_RANK];
  tensor_byte_strides(a.tensor, strides);
  for (int axis = 0; axis < a.tensor->ndim; axis++) {
    if (!strides[axis])
      continue;
    uintptr_t period = (uintptr_t)llabs(strides[axis]);
    footprint first = fold(a, (int64_t)period);
    footprint second = fold(b, (int64_t)period);
    uintptr_t distance = ((second.start % period) + period - (first.start % period)) % period;
    if (distance >= first.end - first.start && distance + (second.end - second.start) <= period)
      return true;
  }
  return false;
}

// Shell's sort, since qsort may allocate.
static void sort_by_start(footprint *footprints, int count) {
  for (int gap = count; gap > 1;) {
    gap = gap < 8 ? 1 : (gap / 3) | 1;
    for (int i = gap; i < count; i++) {
      footprint moved = footprints[i];
      int j = i;
      for (; j >= gap && footprints[j - gap].start > moved.start; j -= gap)
        footprints[j] = footprints[j - gap];
      footprints[j] = moved;
    }
  }
}

bool footprints_overlap(footprint *footprints, int count, footprint pair[2]) {
  sort_by_start(footprints, count);
  for (const footprint *a = footprints; a < footprints + count; a++) {
    for (const footprint *b = a + 1; b < footprints + count && b->start < a->end; b++) {
      if (!(a->written || b->written) || apart_modulo_a_stride(*a, *b) ||
          apart_modulo_a_stride(*b, *a))
        continue;
      pair[0] = *a;
      pair[1] = *b;
      return true;
    }
  }
  return false;
}

// Elements are distinct when each axis steps past all that the finer axes reach.
bool tensor_overlaps_itself(const DLTensor *tensor) {
  for (int axis = 0; tensor->strides && axis < tensor->ndim; axis++) {
    if (tensor->shape[axis] < 2)
      continue;
    int64_t step = llabs(tensor->strides[axis]);
    int64_t reach = 0;
    for (int other = 0; other < tensor->ndim; other++)
      if (other != axis && tensor->shape[other] > 1 && llabs(tensor->strides[other]) <= step)
        reach += llabs(tensor->strides[other]) * (tensor->shape[other] - 1);
    if (reach >= step)
      return true;
  }
  return false;
}
