// Kernel: compiled code. Executable: a kernel with all that turns a call's leaves into its result.
#ifndef COTAN_PYTHON_KERNEL_H
#define COTAN_PYTHON_KERNEL_H

#include "core.h"

// Takes over the kernel, even on failure, and keeps what serves its calls of the host. Only one
// that may loop watches for Ctrl-C, which costs two system calls.
PyObject *wrap_kernel(ct_kernel *kernel, PyObject *server, bool may_loop);

// Replaces each item of a list by its array.
bool convert_leaves(PyObject *leaves);

// Calls an Executable on a list of arrays, with the GIL released.
PyObject *run_executable(PyObject *object, PyObject *arrays);
// The leaves as a list of arrays, and their descriptors, which PyMem_Free frees. Null after
// raising.
PyObject *tensors_of(PyObject *leaves, DLTensor **tensors);

#endif
