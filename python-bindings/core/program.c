#include "program.h"

#include "host.h"
#include "kernel.h"

#include <string.h>

PyTypeObject *module_type, *function_type;

// Making a context takes milliseconds, so one waits for the next module. MLIR never frees a
// context's types, constants and places, so none serves for ever.
enum { MOST_CONTEXT_USES = 200 };
static context_lease spare;

PyObject *raise_module_error(const module_object *module) {
  ct_status status = ct_error_status(module->lease.context);
  const char *message = ct_error(module->lease.context);
  return message ? raise_failure(status, message) : PyErr_NoMemory();
}

PyObject *wrap_function(module_object *owner, ct_function *function) {
  if (!function)
    return raise_module_error(owner);
  function_object *self = NEW_OBJECT(function_object, function_type);
  if (self) {
    self->owner = (module_object *)Py_NewRef((PyObject *)owner);
    self->function = function;
  }
  return (PyObject *)self;
}

int read_type(PyObject *object, void *result) {
  weak_type *read = result;
  PyObject *shape;
  int dtype;
  if (!PyArg_Parse(object, "(iO!p)", &dtype, &PyTuple_Type, &shape, &read->weak))
    return false;
  // The library refuses a rank that is over its limit.
  read->type = (ct_type){(ct_dtype)dtype, (int)PyTuple_Size(shape)};
  for (int axis = 0; axis < read->type.rank && axis < CT_MAX_RANK; axis++) {
    PyObject *extent = PyTuple_GetItem(shape, axis);
    read->type.extents[axis] = extent == Py_None ? CT_DYNAMIC : PyLong_AsLongLong(extent);
  }
  return !PyErr_Occurred();
}

PyObject *type_tuple(const ct_type *type, bool weak) {
  return Py_BuildValue("iNN", (int)type->dtype, shape_tuple(type->rank, type->extents),
                       PyBool_FromLong(weak));
}

bool read_ints(PyObject *sequence, ct_ints *ints) {
  PyObject *tuple = PySequence_Tuple(sequence);
  if (!tuple)
    return false;
  int count = (int)PyTuple_Size(tuple);
  int64_t *items = PyMem_Calloc((size_t)count, sizeof *items);
  if (!items)
    PyErr_NoMemory();
  for (int i = 0; items && i < count && !PyErr_Occurred(); i++)
    items[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
  Py_DECREF(tuple);
  *ints = (ct_ints){count, items};
  return !PyErr_Occurred();
}

// Module

static PyObject *new_module(PyTypeObject *type, PyObject *args, PyObject *keywords) {
  static char *names[] = {"text", "path", NULL};
  const char *text = NULL, *path = NULL;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$sy", names, &text, &path))
    return NULL;
  module_object *self = NEW_OBJECT(module_object, type);
  if (!self)
    return NULL;
  self->lease = spare.context ? spare : (context_lease){ct_context_create()};
  spare = (context_lease){0};
  ct_context *context = self->lease.context;
  self->may_loop = text || path;
  if (path)
    self->module = ct_load(context, path);
  else
    self->module = text ? ct_parse(context, text) : ct_module_create(context);
  self->callbacks = self->module ? PyDict_New() : raise_module_error(self);
  if (!self->callbacks)
    Py_CLEAR(self);
  return (PyObject *)self;
}

static void dealloc_module(PyObject *object) {
  module_object *self = (module_object *)object;
  ct_module_destroy(self->module);
  if (!spare.context && ++self->lease.uses < MOST_CONTEXT_USES)
    spare = self->lease;
  else
    ct_context_destroy(self->lease.context);
  Py_XDECREF(self->callbacks);
  free_object(object);
}

static PyObject *lookup(PyObject *object, PyObject *args) {
  module_object *self = (module_object *)object;
  const char *name;
  return PyArg_ParseTuple(args, "s", &name) ? wrap_function(self, ct_lookup(self->module, name))
                                            : NULL;
}

static PyObject *public_name(PyObject *self, PyObject *args) {
  int index;
  if (!PyArg_ParseTuple(args, "i", &index))
    return NULL;
  return Py_BuildValue("z", ct_public_name(((module_object *)self)->module, index));
}

static PyObject *import_function(PyObject *object, PyObject *args) {
  module_object *self = (module_object *)object;
  function_object *other;
  if (!PyArg_ParseTuple(args, "O!", function_type, &other) ||
      PyDict_Update(self->callbacks, other->owner->callbacks) < 0)
    return NULL;
  self->may_loop |= other->owner->may_loop;
  return wrap_function(self, ct_import(self->module, other->function));
}

static PyObject *get_callbacks(PyObject *self, void *Py_UNUSED(closure)) {
  return Py_NewRef(((module_object *)self)->callbacks);
}

// Function

static void dealloc_function(PyObject *self) {
  Py_XDECREF((PyObject *)((function_object *)self)->owner);
  free_object(self);
}

static PyObject *derive(PyObject *object, PyObject *positions,
                        ct_function *(*derivative)(ct_function *, ct_ints)) {
  function_object *self = (function_object *)object;
  ct_ints wrt = {0};
  PyObject *derived = read_ints(positions, &wrt)
                          ? wrap_function(self->owner, derivative(self->function, wrt))
                          : NULL;
  PyMem_Free((void *)wrt.items);
  return derived;
}

static PyObject *value_and_grad(PyObject *self, PyObject *positions) {
  return derive(self, positions, ct_value_and_grad);
}

static PyObject *jvp(PyObject *self, PyObject *positions) {
  return derive(self, positions, ct_jvp);
}

static PyObject *vjp(PyObject *self, PyObject *positions) {
  return derive(self, positions, ct_vjp);
}

static PyObject *linear_transpose(PyObject *self, PyObject *positions) {
  return derive(self, positions, ct_linear_transpose);
}

static PyObject *vmap(PyObject *object, PyObject *args) {
  function_object *self = (function_object *)object;
  PyObject *positions, *batched = NULL;
  long long size;
  ct_ints over = {0};
  if (PyArg_ParseTuple(args, "OL", &positions, &size) && read_ints(positions, &over))
    batched = wrap_function(self->owner, ct_vmap(self->function, over, size));
  PyMem_Free((void *)over.items);
  return batched;
}

// Takes no rule, a jvp rule, or a forward and a backward rule.
static PyObject *set_rules(PyObject *object, PyObject *args) {
  function_object *self = (function_object *)object, *first = NULL, *second = NULL;
  if (!PyArg_ParseTuple(args, "|O!O!", function_type, &first, function_type, &second))
    return NULL;
  ct_function *function = ct_expect_rule(self->function);
  if (second && first)
    function = ct_custom_vjp(function, first->function, second->function);
  else if (first)
    function = ct_custom_jvp(function, first->function);
  return wrap_function(self->owner, function);
}

static PyObject *saved_values(PyObject *object, PyObject *positions) {
  function_object *self = (function_object *)object;
  ct_ints wrt = {0};
  PyObject *report = NULL;
  if (read_ints(positions, &wrt)) {
    const char *text = ct_saved_values(self->function, wrt);
    report = text ? PyUnicode_DecodeFSDefault(text) : raise_module_error(self->owner);
  }
  PyMem_Free((void *)wrt.items);
  return report;
}

static PyObject *show(PyObject *object, PyObject *args) {
  function_object *self = (function_object *)object;
  int view;
  if (!PyArg_ParseTuple(args, "i", &view))
    return NULL;
  const char *text = ct_show(self->function, (ct_view)view);
  return text ? PyUnicode_DecodeFSDefault(text) : raise_module_error(self->owner);
}

static PyObject *compile(PyObject *object, PyObject *args) {
  function_object *self = (function_object *)object;
  int oracle, debug_nans, profile;
  Py_ssize_t limit;
  PyObject *server, *leaves;
  if (!PyArg_ParseTuple(args, "ppOnOp", &oracle, &debug_nans, &server, &limit, &leaves, &profile))
    return NULL;
  DLTensor *inputs;
  PyObject *arrays = tensors_of(leaves, &inputs);
  if (!arrays)
    return NULL;
  ct_host_function host = host_function_of(server);
  ct_options options = {.oracle = oracle,
                        .cache = true,
                        .profile = profile,
                        .debug_nans = debug_nans,
                        .host_functions = &host,
                        .host_function_count = 1,
                        .memory_limit = (size_t)limit,
                        .planned_inputs = inputs,
                        .omits_repeats = true};
  PyThreadState *thread = PyEval_SaveThread();
  ct_kernel *kernel = ct_compile(self->function, &options);
  PyEval_RestoreThread(thread);
  PyMem_Free(inputs);
  Py_DECREF(arrays);
  return kernel ? wrap_kernel(kernel, server, self->owner->may_loop)
                : raise_module_error(self->owner);
}

static PyObject *transform(PyObject *object, PyObject *args) {
  function_object *self = (function_object *)object;
  const char *pass, *options;
  if (!PyArg_ParseTuple(args, "ss", &pass, &options))
    return NULL;
  return wrap_function(self->owner, ct_transform(self->function, pass, options));
}

static PyObject *type_list(int count, const ct_type *types) {
  PyObject *list = PyList_New(count);
  for (int i = 0; list && i < count; i++) {
    PyObject *type = type_tuple(&types[i], false);
    if (!type || PyList_SetItem(list, i, type) < 0)
      Py_CLEAR(list);
  }
  return list;
}

static PyObject *get_signature(PyObject *self, void *Py_UNUSED(closure)) {
  const ct_signature *s = ct_function_signature(((function_object *)self)->function);
  return Py_BuildValue("sNN", s->name, type_list(s->argument_count, s->arguments),
                       type_list(s->result_count, s->results));
}

static PyObject *get_module(PyObject *self, void *Py_UNUSED(closure)) {
  return Py_NewRef((PyObject *)((function_object *)self)->owner);
}

bool add_programs(PyObject *module) {
  static PyMethodDef module_methods[] = {
      {"lookup", lookup, METH_VARARGS},
      {"public_name", public_name, METH_VARARGS},
      {"import_function", import_function, METH_VARARGS},
      {0},
  };
  static PyGetSetDef module_properties[] = {{"callbacks", get_callbacks}, {0}};
  static PyType_Slot module_slots[] = {
      {Py_tp_getset, module_properties},
      {Py_tp_new, (void *)new_module},
      {Py_tp_dealloc, (void *)dealloc_module},
      {Py_tp_methods, module_methods},
      {0},
  };
  static PyMethodDef function_methods[] = {
      {"value_and_grad", value_and_grad, METH_O},
      {"jvp", jvp, METH_O},
      {"vjp", vjp, METH_O},
      {"linear_transpose", linear_transpose, METH_O},
      {"vmap", vmap, METH_VARARGS},
      {"set_rules", set_rules, METH_VARARGS},
      {"saved_values", saved_values, METH_O},
      {"transform", transform, METH_VARARGS},
      {"show", show, METH_VARARGS},
      {"compile", compile, METH_VARARGS},
      {0},
  };
  static PyGetSetDef function_properties[] = {
      {"signature", get_signature},
      {"module", get_module},
      {0},
  };
  static PyType_Slot function_slots[] = {
      {Py_tp_dealloc, (void *)dealloc_function},
      {Py_tp_methods, function_methods},
      {Py_tp_getset, function_properties},
      {0},
  };
  static PyType_Spec module_spec = {"cotan._core.Module", sizeof(module_object), 0, 0,
                                    module_slots};
  static PyType_Spec function_spec = {"cotan._core.Function", sizeof(function_object), 0,
                                      Py_TPFLAGS_DISALLOW_INSTANTIATION, function_slots};
  return add_type(module, &module_spec, &module_type) &&
         add_type(module, &function_spec, &function_type);
}
