// Buffer: a tensor in memory, which Cotan allocated or another library lends.
#ifndef COTAN_PYTHON_ARRAY_H
#define COTAN_PYTHON_ARRAY_H

#include "core.h"

// Elements that never change. Arrays, exports and calls in flight share them, so that none of these
// suffers when an array is deleted or rebound. The GIL guards the count.
typedef struct {
  Py_ssize_t references;
  // One of these holds the elements.
  DLTensor allocation;
  Py_buffer view;
  PyObject *capsule;
  union {
    bool flag;
    int64_t integer;
    double real;
  } scalar;
} storage;

void storage_release(storage *self);

enum { INLINE_RANK = 4 };

typedef struct {
  PyObject_HEAD
  storage *elements; // null once the array is deleted
  DLTensor tensor;   // its shape and strides are the array's own
  ct_dtype dtype;
  bool weak;
  int8_t literal_bits; // of a Python int: how wide it is, negated if it is negative
  int64_t inline_layout[2 * INLINE_RANK];
} array;

// An array over the memory that `tensor` describes. The caller then fills in its storage.
array *array_over(const DLTensor *tensor);
// The same, over elements that the caller holds.
array *array_sharing(const DLTensor *tensor, storage *elements);
// NumPy takes any byte but 0 for true, and Pillow writes 255, where a kernel needs 1. This gives
// the array itself, or a copy of 0s and 1s in its place. It takes over the reference, which may be
// null.
array *array_with_plain_bools(array *lent);
// Takes over a tensor that Cotan allocated, even on failure.
PyObject *array_adopt(DLTensor *allocation, bool weak);
// The object itself if it is an array, or else an array that shares its memory.
array *array_from(PyObject *object);
// A row-major copy, in Cotan's memory.
array *array_copy(array *self, bool weak);
// The same, of elements that the caller holds.
array *array_clone(DLTensor source, bool weak);
// Writes each axis's stride, in elements.
void array_strides(const array *self, int64_t *strides);

// A new reference to the elements. Fails on a deleted array.
storage *array_hold(const array *self);
void array_delete(array *self);

// The method __dlpack__.
PyObject *array_to_dlpack(PyObject *self, PyObject *args, PyObject *keywords);

#endif
