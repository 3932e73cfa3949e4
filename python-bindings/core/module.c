// The module itself: its hooks, the library's tables, and helpers that every type uses.
#include "core.h"

package_hooks hooks;

PyObject *raise_failure(ct_status status, const char *message) {
  // A message may hold a file's name, or end inside a character.
  PyObject *error =
      PyObject_CallFunction(hooks.error, "iN", (int)status, PyUnicode_DecodeFSDefault(message));
  if (error)
    PyErr_SetObject((PyObject *)Py_TYPE(error), error);
  Py_XDECREF(error);
  return NULL;
}

bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type) {
  *type = (PyTypeObject *)PyType_FromSpec(spec);
  return *type && PyModule_AddType(module, *type) == 0;
}

void free_object(PyObject *self) {
  PyTypeObject *type = Py_TYPE(self);
  ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(type);
}

PyObject *shape_tuple(int rank, const int64_t *extents) {
  PyObject *shape = PyTuple_New(rank);
  for (int axis = 0; shape && axis < rank; axis++) {
    PyObject *extent =
        extents[axis] == CT_DYNAMIC ? Py_NewRef(Py_None) : PyLong_FromLongLong(extents[axis]);
    if (!extent || PyTuple_SetItem(shape, axis, extent) < 0)
      Py_CLEAR(shape);
  }
  return shape;
}

static PyObject *configure(PyObject *Py_UNUSED(module), PyObject *args) {
  package_hooks given;
  if (!PyArg_ParseTuple(args, "OOO", &given.array_type, &given.convert, &given.error))
    return NULL;
  hooks = (package_hooks){Py_NewRef(given.array_type), Py_NewRef(given.convert),
                          Py_NewRef(given.error)};
  Py_RETURN_NONE;
}

// Takes over `item`, and drops the list on failure.
static void append(PyObject **list, PyObject *item) {
  if (!item || PyList_Append(*list, item) < 0)
    Py_CLEAR(*list);
  Py_XDECREF(item);
}

static PyObject *dtype_table(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
  PyObject *names = PyList_New(0);
  for (int dtype = 0; names && dtype < CT_DTYPE_COUNT; dtype++)
    append(&names, PyUnicode_FromString(ct_dtype_name((ct_dtype)dtype)));
  return names;
}

static PyObject *parameter_table(int op) {
  PyObject *parameters = PyList_New(0);
  for (int i = 0; parameters && ct_op_parameter(op, i).name; i++) {
    ct_parameter_info info = ct_op_parameter(op, i);
    append(&parameters,
           Py_BuildValue("siN", info.name, (int)info.kind, PyBool_FromLong(info.optional)));
  }
  return parameters;
}

static PyObject *op_table(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
  PyObject *ops = PyList_New(0);
  for (int i = 0; ops && ct_op_at(i).name; i++)
    append(&ops, Py_BuildValue("ssN", ct_op_at(i).name, ct_op_at(i).summary, parameter_table(i)));
  return ops;
}

static bool add_constants(PyObject *module) {
#define CONSTANT(name)                                                                             \
  {                                                                                                \
    #name, CT_##name                                                                               \
  }
  static const struct {
    const char *name;
    long value;
  } constants[] = {
      CONSTANT(RUNTIME_ERROR), CONSTANT(IO_ERROR),       CONSTANT(OUT_OF_MEMORY),
      CONSTANT(TAKES_INTEGER), CONSTANT(TAKES_INTEGERS), CONSTANT(TAKES_EXTENT),
      CONSTANT(TAKES_EXTENTS), CONSTANT(TAKES_SHAPE),    CONSTANT(TAKES_DTYPE),
      CONSTANT(TAKES_TEXT),    CONSTANT(TAKES_OTHER),    CONSTANT(SHOW_IR),
      CONSTANT(SHOW_LOCATED),  CONSTANT(SHOW_GRAPH),     CONSTANT(FOUND_NAN),
  };
  for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
    if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value) < 0)
      return false;
  // The package's annotations use the stub's two aliases.
  return PyModule_AddObjectRef(module, "Type", (PyObject *)&PyTuple_Type) == 0 &&
         PyModule_AddObjectRef(module, "Structure", (PyObject *)&PyTuple_Type) == 0 &&
         PyModule_AddStringConstant(module, "VERSION", COTAN_VERSION) == 0;
}

static PyMethodDef functions[] = {
    {"configure", configure, METH_VARARGS},
    {"dtype_table", dtype_table, METH_NOARGS},
    {"op_table", op_table, METH_NOARGS},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "cotan._core", NULL, -1, functions};

// NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): Python finds this name
PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
  PyObject *module = PyModule_Create(&definition);
  if (module &&
      !(add_constants(module) && add_arrays(module) && add_dlpack(module) && add_trees(module) &&
        add_programs(module) && add_builders(module) && add_kernels(module) &&
        add_interrupts(module) && add_dispatch(module) && add_hosting(module)))
    Py_CLEAR(module);
  return module;
}
// NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage)
