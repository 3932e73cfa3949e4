// Builder and Value: a function under construction, and a tensor in it.
#include "array.h"
#include "program.h"

#include <string.h>

typedef struct {
  PyObject_HEAD
  module_object *owner;
  ct_builder *builder; // null once it has finished
} builder_object;

typedef struct {
  PyObject_HEAD
  builder_object *owner;
  ct_value value;
} value_object;

static PyTypeObject *builder_type, *value_type;

// Values

static ct_builder *open_builder(const builder_object *self) {
  if (!self->builder)
    PyErr_SetString(PyExc_RuntimeError, "the function is no longer being traced");
  return self->builder;
}

// A Python program may catch the exception and go on.
static PyObject *raise_builder_error(const builder_object *self) {
  ct_recover(self->builder);
  if (!PyErr_Occurred())
    return raise_module_error(self->owner);
  ct_error(self->owner->lease.context);
  return NULL;
}

static PyObject *wrap_value(builder_object *owner, ct_value value) {
  if (!value)
    return raise_builder_error(owner);
  value_object *self = NEW_OBJECT(value_object, value_type);
  if (self) {
    self->owner = (builder_object *)Py_NewRef((PyObject *)owner);
    self->value = value;
  }
  return (PyObject *)self;
}

static PyObject *wrap_values(builder_object *owner, ct_values values) {
  if (ct_error_status(owner->owner->lease.context) != CT_OK)
    return raise_builder_error(owner);
  PyObject *list = PyList_New(values.count);
  for (int i = 0; list && i < values.count; i++) {
    PyObject *value = wrap_value(owner, values.items[i]);
    if (!value || PyList_SetItem(list, i, value) < 0)
      Py_CLEAR(list);
  }
  return list;
}

static ct_value unwrap_value(PyObject *object) {
  if (!Py_IS_TYPE(object, value_type))
    return (ct_value)PyErr_Format(PyExc_TypeError, "%R is not a traced value", object);
  const value_object *self = (value_object *)object;
  return open_builder(self->owner) ? self->value : NULL;
}

// Copies a list of values, with null for None. Free it with free_values.
static bool read_values(PyObject *list, ct_values *values) {
  int count = (int)PyList_Size(list);
  ct_value *items = count < 0 ? NULL : (ct_value *)PyMem_Calloc((size_t)count, sizeof(ct_value));
  *values = (ct_values){count, items};
  if (!items)
    return count >= 0 && PyErr_NoMemory();
  for (int i = 0; i < count; i++) {
    PyObject *item = PyList_GetItem(list, i);
    items[i] = item == Py_None ? NULL : unwrap_value(item);
    if (!items[i] && item != Py_None)
      return false;
  }
  return true;
}

static void free_values(ct_values values) {
  PyMem_Free((void *)values.items);
}

static void dealloc_value(PyObject *self) {
  Py_XDECREF((PyObject *)((value_object *)self)->owner);
  free_object(self);
}

static PyObject *get_type(PyObject *self, void *Py_UNUSED(closure)) {
  ct_value value = unwrap_value(self);
  if (!value)
    return NULL;
  ct_type type = ct_type_of(value);
  return type_tuple(&type, ct_is_weak(value));
}

static PyObject *get_is_extent(PyObject *self, void *Py_UNUSED(closure)) {
  ct_value value = unwrap_value(self);
  return value ? PyBool_FromLong(ct_is_extent(value)) : NULL;
}

static PyObject *get_identity(PyObject *self, void *Py_UNUSED(closure)) {
  return PyLong_FromVoidPtr(((value_object *)self)->value);
}

static PyObject *weaken(PyObject *self, PyObject *Py_UNUSED(args)) {
  ct_value value = unwrap_value(self);
  return value ? wrap_value(((value_object *)self)->owner, ct_weak(value)) : NULL;
}

static PyObject *get_axis_names(PyObject *self, void *Py_UNUSED(closure)) {
  ct_value value = unwrap_value(self);
  return value ? PyUnicode_FromString(ct_axis_names(value)) : NULL;
}

static PyObject *axis_named(PyObject *self, PyObject *args) {
  builder_object *owner = ((value_object *)self)->owner;
  ct_value value = unwrap_value(self);
  const char *name;
  if (!value || !PyArg_ParseTuple(args, "s", &name))
    return NULL;
  int64_t axis = ct_axis_named(value, name);
  return ct_error_status(owner->owner->lease.context) == CT_OK ? PyLong_FromLongLong(axis)
                                                               : raise_builder_error(owner);
}

static PyObject *select_label(PyObject *self, PyObject *args) {
  ct_value value = unwrap_value(self);
  const char *axis, *label;
  if (!value || !PyArg_ParseTuple(args, "ss", &axis, &label))
    return NULL;
  return wrap_value(((value_object *)self)->owner, ct_select(value, axis, label));
}

// Starting and finishing

static PyObject *new_builder(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
  module_object *owner;
  const char *name;
  if (!PyArg_ParseTuple(args, "O!s", module_type, &owner, &name))
    return NULL;
  builder_object *self = NEW_OBJECT(builder_object, type);
  if (!self)
    return NULL;
  self->owner = (module_object *)Py_NewRef((PyObject *)owner);
  self->builder = ct_define(owner->module, name);
  if (!self->builder) {
    raise_module_error(owner);
    Py_CLEAR(self);
  }
  return (PyObject *)self;
}

static void dealloc_builder(PyObject *object) {
  builder_object *self = (builder_object *)object;
  ct_discard(self->builder);
  Py_XDECREF((PyObject *)self->owner);
  free_object(object);
}

static PyObject *discard(PyObject *object, PyObject *Py_UNUSED(args)) {
  builder_object *self = (builder_object *)object;
  ct_discard(self->builder);
  self->builder = NULL;
  Py_RETURN_NONE;
}

static PyObject *finish(PyObject *object, PyObject *list) {
  builder_object *self = (builder_object *)object;
  ct_values results = {0};
  PyObject *function = NULL;
  if (open_builder(self) && read_values(list, &results)) {
    ct_builder *builder = self->builder;
    self->builder = NULL;
    function = wrap_function(self->owner, ct_return(builder, results));
  }
  free_values(results);
  return function;
}

// Building

static PyObject *locate(PyObject *self, PyObject *args) {
  const char *file;
  int line;
  if (!PyArg_ParseTuple(args, "yi", &file, &line))
    return NULL;
  ct_locate(((builder_object *)self)->builder, file, line);
  Py_RETURN_NONE;
}

static PyObject *argument(PyObject *object, PyObject *type) {
  builder_object *self = (builder_object *)object;
  weak_type read;
  if (!open_builder(self) || !read_type(type, &read))
    return NULL;
  return wrap_value(self, ct_capture(self->builder, read.type, read.weak));
}

static ct_value constant_of(ct_builder *builder, const array *dense) {
  ct_type type = {dense->dtype, dense->tensor.ndim};
  for (int axis = 0; axis < type.rank; axis++)
    type.extents[axis] = dense->tensor.shape[axis];
  const void *data = dense->tensor.data;
  if (dense->weak && !type.rank && type.dtype == CT_F64)
    return ct_float(builder, *(const double *)data);
  if (dense->weak && !type.rank && type.dtype == CT_I64)
    return ct_int(builder, *(const int64_t *)data);
  ct_value constant = ct_constant(builder, type, data);
  return dense->weak ? ct_weak(constant) : constant;
}

static PyObject *constant(PyObject *object, PyObject *source) {
  builder_object *self = (builder_object *)object;
  array *elements = array_from(source);
  if (elements && !PyFloat_CheckExact(source) && !PyLong_Check(source)) {
    array *dense = array_copy(elements, elements->weak);
    Py_DECREF(elements);
    elements = dense;
  }
  PyObject *value = elements && open_builder(self)
                        ? wrap_value(self, constant_of(self->builder, elements))
                        : NULL;
  Py_XDECREF((PyObject *)elements);
  return value;
}

static bool read_parameter(PyObject *object, ct_parameter_kind kind, ct_parameter *parameter) {
  parameter->given = object != Py_None;
  if (!parameter->given)
    return true;
  switch (kind) {
  case CT_TAKES_INTEGERS:
    return read_ints(object, &parameter->ints);
  case CT_TAKES_EXTENT:
  case CT_TAKES_EXTENTS:
  case CT_TAKES_SHAPE:
    return read_values(object, &parameter->extents);
  case CT_TAKES_TEXT:
    return PyArg_Parse(object, "s", &parameter->text);
  case CT_TAKES_DTYPE:
    parameter->dtype = (ct_dtype)PyLong_AsLong(object);
    return !PyErr_Occurred();
  default:
    parameter->integer = PyLong_AsLongLong(object);
    return !PyErr_Occurred();
  }
}

static PyObject *build_op(PyObject *object, PyObject *args) {
  builder_object *self = (builder_object *)object;
  PyObject *operand_list, *parameter_list, *results = NULL;
  int op, count = 0;
  if (!PyArg_ParseTuple(args, "iOO!", &op, &operand_list, &PyList_Type, &parameter_list))
    return NULL;
  ct_values operands = {0};
  ct_parameter parameters[CT_MAX_PARAMETERS] = {0};
  bool ok = read_values(operand_list, &operands);
  for (; ok && ct_op_parameter(op, count).name; count++) {
    PyObject *given = PyList_GetItem(parameter_list, count);
    ok = given && read_parameter(given, ct_op_parameter(op, count).kind, &parameters[count]);
  }
  if (ok && open_builder(self))
    results = wrap_values(self, ct_build_op(self->builder, op, operands, parameters));
  for (int i = 0; i < count; i++) {
    PyMem_Free((void *)parameters[i].ints.items);
    free_values(parameters[i].extents);
  }
  free_values(operands);
  return results;
}

static PyObject *invoke(PyObject *object, PyObject *args) {
  builder_object *self = (builder_object *)object;
  function_object *callee;
  PyObject *list, *results = NULL;
  ct_values arguments = {0};
  if (PyArg_ParseTuple(args, "O!O", function_type, &callee, &list) && open_builder(self) &&
      read_values(list, &arguments))
    results = wrap_values(self, ct_invoke(self->builder, callee->function, arguments));
  free_values(arguments);
  return results;
}

// A Python function from a list of values to another, which builds the body of an op.
typedef struct {
  builder_object *owner;
  PyObject *function;
  int in_count, out_count;
} body_callback;

// After an exception the outputs stay null, which fails the op.
static void build_body(const ct_value *in, ct_value *out, void *data) {
  const body_callback *body = data;
  PyObject *inputs = wrap_values(body->owner, (ct_values){body->in_count, in});
  PyObject *outputs = inputs ? PyObject_CallFunctionObjArgs(body->function, inputs, NULL) : NULL;
  for (int i = 0; outputs && i < body->out_count && !PyErr_Occurred(); i++) {
    PyObject *output = PyList_GetItem(outputs, i);
    out[i] = output ? unwrap_value(output) : NULL;
  }
  Py_XDECREF(inputs);
  Py_XDECREF(outputs);
}

static PyObject *scan(PyObject *object, PyObject *args) {
  builder_object *self = (builder_object *)object;
  body_callback step = {self};
  ct_scan_options options = {.step = build_body, .data = &step};
  PyObject *carries, *xs, *length, *results = NULL;
  int reverse;
  long long snapshots;
  if (!PyArg_ParseTuple(args, "OOOOipL", &step.function, &carries, &xs, &length, &options.y_count,
                        &reverse, &snapshots))
    return NULL;
  options.reverse = reverse;
  options.snapshots = snapshots;
  options.length = length == Py_None ? NULL : unwrap_value(length);
  if (!PyErr_Occurred() && open_builder(self) && read_values(carries, &options.carries) &&
      read_values(xs, &options.xs)) {
    step.in_count = options.carries.count + options.xs.count;
    step.out_count = options.carries.count + options.y_count;
    self->owner->may_loop = true;
    ct_values values = ct_scan(self->builder, options);
    results = PyErr_Occurred() ? raise_builder_error(self) : wrap_values(self, values);
  }
  free_values(options.carries);
  free_values(options.xs);
  return results;
}

// The operands are the index of a switch, the bounds of a fori, and then any carries.
static ct_values build_control(ct_builder *b, const char *kind, ct_values operands,
                               const ct_block *blocks, int count, int out_count,
                               int64_t snapshots) {
  if (strcmp(kind, "cond") == 0 && count == 2)
    return ct_cond(ct_at(operands, 0), out_count, blocks[0], blocks[1]);
  if (strcmp(kind, "while") == 0 && count == 2)
    return ct_while(b, operands, blocks[0], blocks[1], snapshots);
  if (strcmp(kind, "fori") == 0 && count == 1 && operands.count >= 2)
    return ct_fori(operands.items[0], operands.items[1],
                   (ct_values){operands.count - 2, operands.items + 2}, blocks[0], snapshots);
  if (strcmp(kind, "checkpoint") == 0 && count == 1)
    return ct_checkpoint(b, out_count, blocks[0]);
  return ct_switch(ct_at(operands, 0), out_count, count, blocks);
}

// Each body is a function, the number of its inputs, and the number of its outputs.
static PyObject *control(PyObject *object, PyObject *args) {
  builder_object *self = (builder_object *)object;
  const char *kind;
  PyObject *list, *bodies, *results = NULL;
  long long snapshots;
  if (!PyArg_ParseTuple(args, "sOO!L", &kind, &list, &PyList_Type, &bodies, &snapshots))
    return NULL;
  int count = (int)PyList_Size(bodies);
  body_callback *callbacks = PyMem_Calloc((size_t)count + 1, sizeof *callbacks);
  ct_block *blocks = PyMem_Calloc((size_t)count + 1, sizeof *blocks);
  ct_values operands = {0};
  bool ok = (callbacks && blocks) || PyErr_NoMemory();
  for (int i = 0; ok && callbacks && blocks && i < count; i++) {
    body_callback *body = &callbacks[i];
    body->owner = self;
    blocks[i] = (ct_block){build_body, body};
    ok = PyArg_ParseTuple(PyList_GetItem(bodies, i), "Oii", &body->function, &body->in_count,
                          &body->out_count);
  }
  if (ok && callbacks && blocks && open_builder(self) && read_values(list, &operands)) {
    self->owner->may_loop = true;
    ct_values values = build_control(self->builder, kind, operands, blocks, count,
                                     callbacks[0].out_count, snapshots);
    results = PyErr_Occurred() ? raise_builder_error(self) : wrap_values(self, values);
  }
  free_values(operands);
  PyMem_Free(callbacks);
  PyMem_Free(blocks);
  return results;
}

bool add_builders(PyObject *module) {
  static PyMethodDef builder_methods[] = {
      {"locate", locate, METH_VARARGS},   {"argument", argument, METH_O},
      {"constant", constant, METH_O},     {"op", build_op, METH_VARARGS},
      {"invoke", invoke, METH_VARARGS},   {"scan", scan, METH_VARARGS},
      {"control", control, METH_VARARGS}, {"finish", finish, METH_O},
      {"discard", discard, METH_NOARGS},  {0},
  };
  static PyType_Slot builder_slots[] = {
      {Py_tp_new, (void *)new_builder},
      {Py_tp_dealloc, (void *)dealloc_builder},
      {Py_tp_methods, builder_methods},
      {0},
  };
  static PyMethodDef value_methods[] = {
      {"weaken", weaken, METH_NOARGS},
      {"axis_named", axis_named, METH_VARARGS},
      {"select", select_label, METH_VARARGS},
      {0},
  };
  static PyGetSetDef value_properties[] = {
      {"type", get_type},
      {"is_extent", get_is_extent},
      {"identity", get_identity},
      {"axis_names", get_axis_names},
      {0},
  };
  static PyType_Slot value_slots[] = {
      {Py_tp_dealloc, (void *)dealloc_value},
      {Py_tp_methods, value_methods},
      {Py_tp_getset, value_properties},
      {0},
  };
  static PyType_Spec builder_spec = {"cotan._core.Builder", sizeof(builder_object), 0, 0,
                                     builder_slots};
  static PyType_Spec value_spec = {"cotan._core.Value", sizeof(value_object), 0,
                                   Py_TPFLAGS_DISALLOW_INSTANTIATION, value_slots};
  return add_type(module, &builder_spec, &builder_type) &&
         add_type(module, &value_spec, &value_type);
}
