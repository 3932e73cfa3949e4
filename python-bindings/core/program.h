// Module and Function: a program's IR.
//
// Each module has a context to itself, so threads that trace never share one. The package's lock
// guards a finished module, since compiling it releases the GIL.
#ifndef COTAN_PYTHON_PROGRAM_H
#define COTAN_PYTHON_PROGRAM_H

#include "core.h"

typedef struct {
  ct_context *context;
  int uses;
} context_lease;

typedef struct {
  PyObject_HEAD
  context_lease lease;
  ct_module *module;
  PyObject *callbacks; // a dict of what its functions call, by name
  bool may_loop;
} module_object;

typedef struct {
  PyObject_HEAD
  module_object *owner;
  ct_function *function;
} function_object;

extern PyTypeObject *module_type, *function_type;

// Raises the error that waits in the module's context, and returns null.
PyObject *raise_module_error(const module_object *module);
// Raises that error if the function is null.
PyObject *wrap_function(module_object *owner, ct_function *function);

// Converters for PyArg_ParseTuple's "O&".

// Reads the package's type tuple: (dtype, shape, weak).
typedef struct {
  ct_type type;
  int weak;
} weak_type;
int read_type(PyObject *object, void *result);
PyObject *type_tuple(const ct_type *type, bool weak);

// Copies a sequence of integers. Free `items` with PyMem_Free.
bool read_ints(PyObject *sequence, ct_ints *ints);

#endif
