// Nested containers, taken apart into leaves and a structure.
//
// A structure is a flat tuple with three items for each node, a parent before its children:
//
//   type, count, data       a container; `data` is a dict's sorted keys, or a registered class's
//   own None, 0, None           a leaf Ellipsis, 0, (type, x)  a static argument x, which is
//   neither
//
// So two trees have one structure when their tuples are equal.
#ifndef COTAN_PYTHON_TREE_H
#define COTAN_PYTHON_TREE_H

#include "core.h"

// Flattens the tuple (args, keywords), where `keywords` may be null. An argument is static if the
// set `statics` has its name, its position or its position from the end, or if it is a keyword and
// `statics` is True. Gives the structure, and appends to the list `leaves`.
PyObject *flatten_call(PyObject *args, PyObject *keywords, PyObject *statics, PyObject *leaves);

// Builds a tree from a structure and a list of leaves.
PyObject *unflatten(PyObject *structure, PyObject *leaves);

#endif
