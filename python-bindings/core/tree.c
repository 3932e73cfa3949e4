#include "tree.h"

// From a class to its (flatten, unflatten). cotan.tree_util fills it.
static PyObject *registry;

enum { NODE_TYPE, NODE_COUNT, NODE_DATA, NODE_SIZE };

// Flattening

typedef struct {
  PyObject *nodes, *leaves; // lists
  PyObject *is_leaf;        // null for none
} flattening;

static bool flatten(const flattening *f, PyObject *tree);

static bool add_node(const flattening *f, PyObject *type, Py_ssize_t count, PyObject *data) {
  PyObject *number = PyLong_FromSsize_t(count);
  bool ok = number && PyList_Append(f->nodes, type) == 0 && PyList_Append(f->nodes, number) == 0 &&
            PyList_Append(f->nodes, data) == 0;
  Py_XDECREF(number);
  return ok;
}

static bool add_leaf(const flattening *f, PyObject *leaf) {
  return add_node(f, Py_None, 0, Py_None) && PyList_Append(f->leaves, leaf) == 0;
}

// Takes over `children`, a tuple: flattening one child may change the container.
static bool add_container(const flattening *f, PyObject *tree, PyObject *children, PyObject *data) {
  if (!children)
    return false;
  Py_ssize_t count = PyTuple_Size(children);
  bool ok = add_node(f, (PyObject *)Py_TYPE(tree), count, data) &&
            Py_EnterRecursiveCall(" while flattening a tree") == 0;
  if (ok) {
    for (Py_ssize_t i = 0; ok && i < count; i++)
      ok = flatten(f, PyTuple_GetItem(children, i));
    Py_LeaveRecursiveCall();
  }
  Py_DECREF(children);
  return ok;
}

static PyObject *sorted_keys(PyObject *dict) {
  PyObject *keys = PyDict_Keys(dict);
  PyObject *sorted = keys && PyList_Sort(keys) == 0 ? PyList_AsTuple(keys) : NULL;
  Py_XDECREF(keys);
  return sorted;
}

static bool add_dict(const flattening *f, PyObject *dict) {
  PyObject *keys = sorted_keys(dict);
  PyObject *children = keys ? PyTuple_New(PyTuple_Size(keys)) : NULL;
  for (Py_ssize_t i = 0; children && i < PyTuple_Size(keys); i++) {
    PyObject *child = PyObject_GetItem(dict, PyTuple_GetItem(keys, i));
    if (!child || PyTuple_SetItem(children, i, child) < 0)
      Py_CLEAR(children);
  }
  bool ok = add_container(f, dict, children, keys);
  Py_XDECREF(keys);
  return ok;
}

static bool add_registered(const flattening *f, PyObject *tree, PyObject *rules) {
  PyObject *parts = PyObject_CallFunctionObjArgs(PyTuple_GetItem(rules, 0), tree, NULL);
  bool ok = parts && PyTuple_Check(parts) && PyTuple_Size(parts) == 2;
  if (parts && !ok)
    PyErr_Format(PyExc_TypeError, "flattening %R must give the pair (children, data)",
                 (PyObject *)Py_TYPE(tree));
  ok = ok && add_container(f, tree, PySequence_Tuple(PyTuple_GetItem(parts, 0)),
                           PyTuple_GetItem(parts, 1));
  Py_XDECREF(parts);
  return ok;
}

static bool flatten(const flattening *f, PyObject *tree) {
  if (f->is_leaf) {
    PyObject *answer = PyObject_CallFunctionObjArgs(f->is_leaf, tree, NULL);
    int is_leaf = answer ? PyObject_IsTrue(answer) : -1;
    Py_XDECREF(answer);
    if (is_leaf)
      return is_leaf > 0 && add_leaf(f, tree);
  }
  PyObject *type = (PyObject *)Py_TYPE(tree);
  if (type == hooks.array_type)
    return add_leaf(f, tree);
  if (PyTuple_CheckExact(tree) || PyList_CheckExact(tree))
    return add_container(f, tree, PySequence_Tuple(tree), Py_None);
  if (PyDict_CheckExact(tree))
    return add_dict(f, tree);
  if (tree == Py_None)
    return add_node(f, type, 0, Py_None);
  PyObject *rules = PyDict_GetItem(registry, type);
  if (rules)
    return add_registered(f, tree, rules);
  if (PyTuple_Check(tree) && PyObject_HasAttrString(tree, "_fields"))
    return add_container(f, tree, PySequence_Tuple(tree), Py_None);
  return add_leaf(f, tree);
}

// The type is there because 1, 1.0 and True are equal, and trace differently.
static bool add_argument(const flattening *f, PyObject *argument, int is_static) {
  if (is_static <= 0)
    return is_static == 0 && flatten(f, argument);
  PyObject *data = PyTuple_Pack(2, (PyObject *)Py_TYPE(argument), argument);
  bool ok = data && add_node(f, Py_Ellipsis, 0, data);
  Py_XDECREF(data);
  return ok;
}

static int has_position(PyObject *statics, Py_ssize_t position) {
  PyObject *number = PyLong_FromSsize_t(position);
  int found = number ? PySet_Contains(statics, number) : -1;
  Py_XDECREF(number);
  return found;
}

static bool add_positional(const flattening *f, PyObject *args, PyObject *statics) {
  Py_ssize_t count = PyTuple_Size(args);
  bool any_static = statics != Py_True && PySet_Size(statics);
  bool ok = add_node(f, (PyObject *)&PyTuple_Type, count, Py_None);
  for (Py_ssize_t i = 0; ok && i < count; i++) {
    int is_static = any_static ? has_position(statics, i) : 0;
    if (any_static && !is_static)
      is_static = has_position(statics, i - count);
    ok = add_argument(f, PyTuple_GetItem(args, i), is_static);
  }
  return ok;
}

static bool add_keywords(const flattening *f, PyObject *keywords, PyObject *statics) {
  PyObject *names = keywords ? sorted_keys(keywords) : PyTuple_New(0);
  bool ok = names && add_node(f, (PyObject *)&PyDict_Type, PyTuple_Size(names), names);
  for (Py_ssize_t i = 0; ok && i < PyTuple_Size(names); i++) {
    PyObject *name = PyTuple_GetItem(names, i);
    ok = add_argument(f, PyDict_GetItem(keywords, name),
                      statics == Py_True ? 1 : PySet_Contains(statics, name));
  }
  Py_XDECREF(names);
  return ok;
}

PyObject *flatten_call(PyObject *args, PyObject *keywords, PyObject *statics, PyObject *leaves) {
  flattening f = {PyList_New(0), leaves};
  bool ok = f.nodes && add_node(&f, (PyObject *)&PyTuple_Type, 2, Py_None) &&
            add_positional(&f, args, statics) && add_keywords(&f, keywords, statics);
  PyObject *structure = ok ? PyList_AsTuple(f.nodes) : NULL;
  Py_XDECREF(f.nodes);
  return structure;
}

// Unflattening

typedef struct {
  PyObject *structure, *leaves;
  Py_ssize_t next_node, next_leaf;
} unflattening;

static PyObject *build_dict(PyObject *keys, PyObject *children) {
  PyObject *dict = PyDict_New();
  for (Py_ssize_t i = 0; dict && i < PyTuple_Size(children); i++)
    if (PyDict_SetItem(dict, PyTuple_GetItem(keys, i), PyTuple_GetItem(children, i)) < 0)
      Py_CLEAR(dict);
  return dict;
}

static PyObject *build_container(PyObject *type, PyObject *data, PyObject *children) {
  if (type == (PyObject *)&PyTuple_Type)
    return Py_NewRef(children);
  if (type == (PyObject *)&PyList_Type)
    return PySequence_List(children);
  if (type == (PyObject *)&PyDict_Type)
    return build_dict(data, children);
  if (type == (PyObject *)Py_TYPE(Py_None))
    Py_RETURN_NONE;
  PyObject *rules = PyDict_GetItem(registry, type);
  return rules ? PyObject_CallFunctionObjArgs(PyTuple_GetItem(rules, 1), data, children, NULL)
               : PyObject_CallObject(type, children);
}

static PyObject *build(unflattening *u) {
  Py_ssize_t node = NODE_SIZE * u->next_node++;
  PyObject *data = PyTuple_GetItem(u->structure, node + NODE_DATA);
  if (!data)
    return NULL;
  PyObject *type = PyTuple_GetItem(u->structure, node + NODE_TYPE);
  if (type == Py_None)
    return Py_XNewRef(PyList_GetItem(u->leaves, u->next_leaf++));
  if (type == Py_Ellipsis)
    return Py_XNewRef(PyTuple_GetItem(data, 1));
  if (Py_EnterRecursiveCall(" while building a tree"))
    return NULL;
  Py_ssize_t count = PyLong_AsSsize_t(PyTuple_GetItem(u->structure, node + NODE_COUNT));
  PyObject *children = PyTuple_New(count);
  for (Py_ssize_t i = 0; children && i < count; i++) {
    PyObject *child = build(u);
    if (!child || PyTuple_SetItem(children, i, child) < 0)
      Py_CLEAR(children);
  }
  Py_LeaveRecursiveCall();
  PyObject *tree = children ? build_container(type, data, children) : NULL;
  Py_XDECREF(children);
  return tree;
}

PyObject *unflatten(PyObject *structure, PyObject *leaves) {
  return build(&(unflattening){structure, leaves});
}

// Python's side

static PyObject *flatten_function(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *tree, *is_leaf = Py_None;
  if (!PyArg_ParseTuple(args, "O|O", &tree, &is_leaf))
    return NULL;
  flattening f = {PyList_New(0), PyList_New(0), is_leaf == Py_None ? NULL : is_leaf};
  PyObject *result = f.nodes && f.leaves && flatten(&f, tree)
                         ? Py_BuildValue("ON", f.leaves, PyList_AsTuple(f.nodes))
                         : NULL;
  Py_XDECREF(f.nodes);
  Py_XDECREF(f.leaves);
  return result;
}

static PyObject *unflatten_function(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *structure, *leaves;
  if (!PyArg_ParseTuple(args, "O!O!", &PyTuple_Type, &structure, &PyList_Type, &leaves))
    return NULL;
  return unflatten(structure, leaves);
}

bool add_trees(PyObject *module) {
  static PyMethodDef functions[] = {
      {"flatten", flatten_function, METH_VARARGS},
      {"unflatten", unflatten_function, METH_VARARGS},
      {0},
  };
  registry = PyDict_New();
  return PyModule_AddObjectRef(module, "registry", registry) == 0 &&
         PyModule_AddFunctions(module, functions) == 0;
}
