// A kernel's calls back to Python.
#ifndef COTAN_PYTHON_HOST_H
#define COTAN_PYTHON_HOST_H

#include "core.h"

// Serves any name through `server(name, message, inputs, output_types)`, which gives the outputs.
// If that raises, the exception stays set on the thread that called the kernel.
ct_host_function host_function_of(PyObject *server);

#endif
