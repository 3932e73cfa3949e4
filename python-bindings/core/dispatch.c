// Dispatcher: the warm path of a jitted function or an eager op, which runs no Python code.
//
// It flattens the arguments, and finds an Executable by their structure and exact types. A subclass
// supplies the rest: `_specialize` makes an Executable, and `_stage` serves a call inside a trace,
// or one for which `_specialize` gave None.
#include "array.h"
#include "kernel.h"
#include "tree.h"

#include <string.h>

// A subclass keeps its kernels, so an entry that is dropped is quick to make again.
enum { MOST_ENTRIES = 4096 };

typedef struct {
  PyObject_HEAD
  PyObject *statics; // as flatten_call takes it
  PyObject *cache;
} dispatcher;

static PyTypeObject *dispatcher_type;
static PyObject *stage_name;

// The innermost trace of this thread; null for none.
static _Thread_local PyObject *current_trace;
// Stands for the settings that change what a function traces to.
static int64_t settings;

static PyObject *signature_of(PyObject *arrays) {
  Py_ssize_t count = PyList_Size(arrays), words = 1 + count;
  for (Py_ssize_t i = 0; i < count; i++)
    words += ((array *)PyList_GetItem(arrays, i))->tensor.ndim;
  PyObject *signature = PyBytes_FromStringAndSize(NULL, words * (Py_ssize_t)sizeof(int64_t));
  if (!signature)
    return NULL;
  char *end = mempcpy(PyBytes_AsString(signature), &settings, sizeof settings);
  for (Py_ssize_t i = 0; i < count; i++) {
    const array *x = (array *)PyList_GetItem(arrays, i);
    int8_t word[sizeof(int64_t)] = {(int8_t)x->dtype, (int8_t)x->weak, x->literal_bits,
                                    (int8_t)x->tensor.ndim};
    end = mempcpy(end, word, sizeof word);
    end = mempcpy(end, x->tensor.shape, (size_t)x->tensor.ndim * sizeof(int64_t));
  }
  return signature;
}

static PyObject *specialize(dispatcher *self, PyObject *key, PyObject *structure,
                            PyObject *arrays) {
  // The subclass explains an argument that has no hash, or does without.
  bool hashable = !PyErr_Occurred();
  if (!hashable && !PyErr_ExceptionMatches(PyExc_TypeError))
    return NULL;
  PyErr_Clear();
  PyObject *made = PyObject_CallMethod((PyObject *)self, "_specialize", "OO", structure, arrays);
  if (PyDict_Size(self->cache) >= MOST_ENTRIES)
    PyDict_Clear(self->cache);
  if (made && hashable && PyDict_SetItem(self->cache, key, made) < 0)
    Py_CLEAR(made);
  return made;
}

// A call whose arguments are all arrays, by position, needs no structure in its key.
static bool is_flat(const dispatcher *self, PyObject *args, PyObject *keywords) {
  if (keywords || (self->statics != Py_True && PySet_Size(self->statics)))
    return false;
  for (Py_ssize_t i = PyTuple_Size(args); i-- > 0;) {
    PyObject *argument = PyTuple_GetItem(args, i);
    if (!Py_IS_TYPE(argument, (PyTypeObject *)hooks.array_type) && !PyFloat_CheckExact(argument))
      return false;
  }
  return true;
}

// Null with no exception if there is none yet.
static PyObject *find_flat(const dispatcher *self, PyObject *arrays) {
  PyObject *key = convert_leaves(arrays) ? signature_of(arrays) : NULL;
  PyObject *found = key ? Py_XNewRef(PyDict_GetItemWithError(self->cache, key)) : NULL;
  Py_XDECREF(key);
  return found;
}

// Fills `arrays` with the call's leaves.
static PyObject *find_or_make(dispatcher *self, PyObject *args, PyObject *keywords, bool flat,
                              PyObject *arrays) {
  PyObject *structure = flatten_call(args, keywords, self->statics, arrays);
  PyObject *signature = structure && convert_leaves(arrays) ? signature_of(arrays) : NULL;
  PyObject *key =
      signature && !flat ? PyTuple_Pack(2, signature, structure) : Py_XNewRef(signature);
  PyObject *found = key ? Py_XNewRef(PyDict_GetItemWithError(self->cache, key)) : NULL;
  if (key && !found)
    found = specialize(self, key, structure, arrays);
  Py_XDECREF(key);
  Py_XDECREF(signature);
  Py_XDECREF(structure);
  return found;
}

static PyObject *stage(PyObject *self, PyObject *args, PyObject *keywords) {
  PyObject *dict = keywords ? Py_NewRef(keywords) : PyDict_New();
  PyObject *result = dict ? PyObject_CallMethodObjArgs(self, stage_name, args, dict, NULL) : NULL;
  Py_XDECREF(dict);
  return result;
}

static PyObject *call(PyObject *object, PyObject *args, PyObject *keywords) {
  if (current_trace)
    return stage(object, args, keywords);
  dispatcher *self = (dispatcher *)object;
  bool flat = is_flat(self, args, keywords);
  PyObject *arrays = flat ? PySequence_List(args) : NULL;
  PyObject *executable = arrays ? find_flat(self, arrays) : NULL;
  if (!executable && !PyErr_Occurred()) {
    Py_XDECREF(arrays);
    arrays = PyList_New(0);
    executable = arrays ? find_or_make(self, args, keywords, flat, arrays) : NULL;
  }
  PyObject *result = NULL;
  if (executable)
    result =
        executable == Py_None ? stage(object, args, keywords) : run_executable(executable, arrays);
  Py_XDECREF(executable);
  Py_XDECREF(arrays);
  return result;
}

static PyObject *new_dispatcher(PyTypeObject *type, PyObject *Py_UNUSED(args),
                                PyObject *Py_UNUSED(keywords)) {
  dispatcher *self = NEW_OBJECT(dispatcher, type);
  if (!self)
    return NULL;
  self->statics = Py_NewRef(Py_True);
  self->cache = PyDict_New();
  if (!self->cache)
    Py_CLEAR(self);
  return (PyObject *)self;
}

static int initialize(PyObject *object, PyObject *args, PyObject *Py_UNUSED(keywords)) {
  dispatcher *self = (dispatcher *)object;
  PyObject *statics = NULL, *old = self->statics;
  if (!PyArg_ParseTuple(args, "|O!", &PyFrozenSet_Type, &statics))
    return -1;
  self->statics = Py_NewRef(statics ? statics : Py_True);
  Py_DECREF(old);
  return 0;
}

// The cache breaks any cycle, so there is nothing to clear.
static int traverse(PyObject *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(((dispatcher *)self)->cache);
  return 0;
}

static void dealloc(PyObject *object) {
  dispatcher *self = (dispatcher *)object;
  PyObject_GC_UnTrack(object);
  Py_XDECREF(self->statics);
  Py_XDECREF(self->cache);
  free_object(object);
}

static PyObject *flatten_method(PyObject *self, PyObject *call_args) {
  PyObject *args, *keywords;
  if (!PyArg_ParseTuple(call_args, "O!O!", &PyTuple_Type, &args, &PyDict_Type, &keywords))
    return NULL;
  PyObject *leaves = PyList_New(0);
  if (!leaves)
    return NULL;
  PyObject *structure = flatten_call(args, keywords, ((dispatcher *)self)->statics, leaves);
  return Py_BuildValue("NN", leaves, structure);
}

static PyObject *forget(PyObject *self, PyObject *Py_UNUSED(args)) {
  PyDict_Clear(((dispatcher *)self)->cache);
  Py_RETURN_NONE;
}

static PyObject *get_trace(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
  return Py_NewRef(current_trace ? current_trace : Py_None);
}

static PyObject *swap_trace(PyObject *Py_UNUSED(module), PyObject *trace) {
  PyObject *old = current_trace;
  current_trace = trace == Py_None ? NULL : Py_NewRef(trace);
  return old ? old : Py_NewRef(Py_None);
}

static PyObject *set_settings(PyObject *Py_UNUSED(module), PyObject *number) {
  settings = PyLong_AsLongLong(number);
  return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

bool add_dispatch(PyObject *module) {
  static PyMethodDef methods[] = {
      {"_flatten", flatten_method, METH_VARARGS},
      {"_forget", forget, METH_NOARGS},
      {0},
  };
  static PyType_Slot slots[] = {
      {Py_tp_new, (void *)new_dispatcher},
      {Py_tp_init, (void *)initialize},
      {Py_tp_dealloc, (void *)dealloc},
      {Py_tp_traverse, (void *)traverse},
      {Py_tp_call, (void *)call},
      {Py_tp_methods, methods},
      {0},
  };
  static PyType_Spec spec = {"cotan._core.Dispatcher", sizeof(dispatcher), 0,
                             Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots};
  static PyMethodDef functions[] = {
      {"current_trace", get_trace, METH_NOARGS},
      {"swap_trace", swap_trace, METH_O},
      {"set_settings", set_settings, METH_O},
      {0},
  };
  stage_name = PyUnicode_InternFromString("_stage");
  return stage_name && add_type(module, &spec, &dispatcher_type) &&
         PyModule_AddFunctions(module, functions) == 0;
}
