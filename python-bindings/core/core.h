// The extension module cotan._core. cotan/_core.pyi states what it offers to Python.
//
// A function that returns null or false has set a Python exception, and one that returns an object
// gives a new reference.
#ifndef COTAN_PYTHON_CORE_H
#define COTAN_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <cotan.h>

// What the package supplies through configure().
typedef struct {
  PyObject *array_type; // the subclass of Buffer that users see
  PyObject *convert;    // makes an array of an object that offers no usable buffer
  PyObject *error;      // makes an exception of a ct_status and a message
} package_hooks;

extern package_hooks hooks;

// Raises the package's exception for a failure of the library, and returns null.
PyObject *raise_failure(ct_status status, const char *message);

// Creates a type and adds it to the module, which keeps it for the life of the process.
bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type);
// The last step of a tp_dealloc.
void free_object(PyObject *self);
// A zeroed object.
#define NEW_OBJECT(struct_type, type) ((struct_type *)PyType_GenericAlloc(type, 0))

// A tuple of these extents, with None for CT_DYNAMIC.
PyObject *shape_tuple(int rank, const int64_t *extents);

// Each file adds its own types and functions.
bool add_arrays(PyObject *module);
bool add_builders(PyObject *module);
bool add_dispatch(PyObject *module);
bool add_dlpack(PyObject *module);
bool add_hosting(PyObject *module);
bool add_interrupts(PyObject *module);
bool add_kernels(PyObject *module);
bool add_programs(PyObject *module);
bool add_trees(PyObject *module);

#endif
