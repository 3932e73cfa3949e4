// Whether tensors share memory. A "no" is always right. A "yes" is right for slices, transposes and
// flips of an array, short of slices that interleave by unequal steps.
#ifndef COTAN_RUNTIME_OVERLAP_H
#define COTAN_RUNTIME_OVERLAP_H

#include "cotan/run.h"

// The addresses from a tensor's first byte to past its last.
typedef struct {
  uintptr_t start;
  uintptr_t end;
  const DLTensor *tensor;
  int position; // The caller's number for the tensor.
  bool written;
} footprint;

// The tensor must not be empty.
footprint footprint_of(const DLTensor *tensor, int position, bool written);

// Finds two footprints that overlap, at least one of them written. It sorts the array.
bool footprints_overlap(footprint *footprints, int count, footprint pair[2]);

// Whether two of a tensor's own elements share memory, as under a stride of 0.
bool tensor_overlaps_itself(const DLTensor *tensor);

#endif
