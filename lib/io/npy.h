// NumPy's .npy files: versions 1 to 3, in C or Fortran order and either byte order.
#ifndef COTAN_IO_NPY_H
#define COTAN_IO_NPY_H

#include "cotan/run.h"

#include <stdio.h>

// Reads a file, or a pipe, into a fresh row-major tensor that ct_tensor_free frees. On failure the
// tensor is zeroed, and the message starts with the path.
ct_status npy_read(const char *path, DLTensor *tensor, ct_failure *failure);

// Writes a row-major or column-major tensor. False when the stream fails, with errno set.
bool npy_write(FILE *file, const DLTensor *tensor);

#endif
