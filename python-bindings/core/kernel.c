#include "kernel.h"

#include "array.h"
#include "interrupt.h"
#include "tree.h"

typedef struct {
  PyObject_HEAD
  ct_kernel *kernel;
  PyObject *server;
  bool may_loop;
} kernel_object;

typedef struct {
  PyObject_HEAD
  kernel_object *kernel;
  PyObject *captures;  // a list of the arrays that follow the call's own
  PyObject *structure; // of the results
  PyObject *weak;      // a byte for each result
  PyObject *donated;   // a byte for each of the call's own arrays, or none at all
} executable;

static PyTypeObject *kernel_type, *executable_type;

PyObject *wrap_kernel(ct_kernel *kernel, PyObject *server, bool may_loop) {
  kernel_object *self = NEW_OBJECT(kernel_object, kernel_type);
  if (!self) {
    ct_kernel_destroy(kernel);
    return NULL;
  }
  self->kernel = kernel;
  self->server = Py_NewRef(server);
  self->may_loop = may_loop;
  return (PyObject *)self;
}

static void dealloc_kernel(PyObject *self) {
  ct_kernel_destroy(((kernel_object *)self)->kernel);
  Py_DECREF(((kernel_object *)self)->server);
  free_object(self);
}

bool convert_leaves(PyObject *leaves) {
  for (Py_ssize_t i = 0; i < PyList_Size(leaves); i++) {
    PyObject *converted = (PyObject *)array_from(PyList_GetItem(leaves, i));
    if (!converted || PyList_SetItem(leaves, i, converted) < 0)
      return false;
  }
  return true;
}

// A call

enum { STACK_TENSORS = 32 };

typedef struct {
  const executable *self;
  PyObject *arrays;
  int own_count, input_count, output_count;
  DLTensor *tensors; // the inputs, then the outputs
  storage **held;    // the elements of each, or null for an output that no array has taken
} call;

static array *input_at(const call *c, int i) {
  return (array *)(i < c->own_count ? PyList_GetItem(c->arrays, i)
                                    : PyList_GetItem(c->self->captures, i - c->own_count));
}

static bool compute(const call *c) {
  const ct_kernel *kernel = c->self->kernel->kernel;
  DLTensor *outputs = c->tensors + c->input_count;
  ct_failure failure;
  struct sigaction replaced;
  const volatile sig_atomic_t *stop = c->self->kernel->may_loop ? start_watch(&replaced) : NULL;
  PyThreadState *thread = PyEval_SaveThread();
  ct_status status =
      ct_allocate_outputs(kernel, c->tensors, c->input_count, outputs, c->output_count, &failure);
  if (status == CT_OK)
    status =
        ct_call_until(kernel, c->tensors, c->input_count, outputs, c->output_count, stop, &failure);
  PyEval_RestoreThread(thread);
  if (stop)
    end_watch(&replaced);
  if (status == CT_STOPPED && !PyErr_Occurred())
    PyErr_CheckSignals();
  for (int i = 0; status != CT_OK && i < c->output_count; i++)
    ct_tensor_free(&outputs[i]);
  // A callback or a signal's handler that raised has left its own exception.
  return status == CT_OK || (!PyErr_Occurred() && raise_failure(status, failure.message));
}

// Results share what Cotan owns, which never changes. Other memory may, so it is copied.
static PyObject *result_in(const call *c, int holder, bool weak) {
  DLTensor *tensor = &c->tensors[holder];
  if (holder >= c->input_count && !c->held[holder]) {
    array *made = (array *)array_adopt(tensor, weak);
    if (made) {
      *tensor = made->tensor;
      c->held[holder] = array_hold(made);
    }
    return (PyObject *)made;
  }
  if (!c->held[holder]->allocation.data || tensor->strides)
    return (PyObject *)array_clone(*tensor, weak);
  array *shared = array_sharing(tensor, c->held[holder]);
  if (shared)
    shared->weak = weak;
  return (PyObject *)shared;
}

static PyObject *collect_results(const call *c) {
  const int *holders = ct_kernel_holders(c->self->kernel->kernel);
  const char *weak = PyBytes_AsString(c->self->weak);
  Py_ssize_t count = PyBytes_Size(c->self->weak);
  PyObject *leaves = PyList_New(count);
  for (int i = 0; leaves && i < count; i++) {
    PyObject *leaf = result_in(c, holders[i], weak[i]);
    if (!leaf || PyList_SetItem(leaves, i, leaf) < 0)
      Py_CLEAR(leaves);
  }
  for (int i = c->input_count; i < c->input_count + c->output_count; i++)
    if (c->held[i])
      storage_release(c->held[i]);
    else
      ct_tensor_free(&c->tensors[i]);
  PyObject *result = leaves ? unflatten(c->self->structure, leaves) : NULL;
  Py_XDECREF(leaves);
  return result;
}

static PyObject *run(const call *c) {
  int count = 0;
  for (; count < c->input_count; count++) {
    c->tensors[count] = input_at(c, count)->tensor;
    c->held[count] = array_hold(input_at(c, count));
    if (!c->held[count])
      break;
  }
  PyObject *result = count == c->input_count && compute(c) ? collect_results(c) : NULL;
  for (int i = 0; i < count; i++)
    storage_release(c->held[i]);
  // A call that fails leaves its arguments as they were.
  const char *donated = PyBytes_AsString(c->self->donated);
  for (int i = 0; result && i < PyBytes_Size(c->self->donated) && i < c->own_count; i++)
    if (donated[i])
      array_delete(input_at(c, i));
  return result;
}

PyObject *run_executable(PyObject *object, PyObject *arrays) {
  if (!Py_IS_TYPE(object, executable_type))
    return PyErr_Format(PyExc_TypeError, "%R is not an Executable", object);
  const executable *self = (executable *)object;
  call c = {.self = self, .arrays = arrays, .own_count = (int)PyList_Size(arrays)};
  c.input_count = c.own_count + (int)PyList_Size(self->captures);
  c.output_count = ct_kernel_signature(self->kernel->kernel)->result_count;
  DLTensor tensors[STACK_TENSORS];
  storage *held[STACK_TENSORS] = {0};
  size_t count = (size_t)c.input_count + (size_t)c.output_count;
  bool small = count <= STACK_TENSORS;
  c.tensors = small ? tensors : PyMem_Calloc(count, sizeof(DLTensor));
  c.held = small ? held : (storage **)PyMem_Calloc(count, sizeof(storage *));
  PyObject *result = c.tensors && c.held ? run(&c) : PyErr_NoMemory();
  if (!small) {
    PyMem_Free(c.tensors);
    PyMem_Free((void *)c.held);
  }
  return result;
}

// Executable

static PyObject *arrays_of(PyObject *sequence) {
  PyObject *arrays = PySequence_List(sequence);
  if (arrays && !convert_leaves(arrays))
    Py_CLEAR(arrays);
  return arrays;
}

static PyObject *new_executable(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
  PyObject *kernel, *captures, *structure, *weak, *donated;
  if (!PyArg_ParseTuple(args, "O!OO!SS", kernel_type, &kernel, &captures, &PyTuple_Type, &structure,
                        &weak, &donated))
    return NULL;
  captures = arrays_of(captures);
  executable *self = captures ? NEW_OBJECT(executable, type) : NULL;
  if (!self) {
    Py_XDECREF(captures);
    return NULL;
  }
  self->kernel = (kernel_object *)Py_NewRef(kernel);
  self->captures = captures;
  self->structure = Py_NewRef(structure);
  self->weak = Py_NewRef(weak);
  self->donated = Py_NewRef(donated);
  return (PyObject *)self;
}

static void dealloc_executable(PyObject *object) {
  executable *self = (executable *)object;
  Py_DECREF(self->kernel);
  Py_DECREF(self->captures);
  Py_DECREF(self->structure);
  Py_DECREF(self->weak);
  Py_DECREF(self->donated);
  free_object(object);
}

static PyObject *run_method(PyObject *self, PyObject *leaves) {
  PyObject *arrays = arrays_of(leaves);
  PyObject *result = arrays ? run_executable(self, arrays) : NULL;
  Py_XDECREF(arrays);
  return result;
}

PyObject *tensors_of(PyObject *leaves, DLTensor **tensors) {
  PyObject *arrays = arrays_of(leaves);
  if (!arrays)
    return NULL;
  size_t count = (size_t)PyList_Size(arrays);
  *tensors = count ? PyMem_Calloc(count, sizeof **tensors) : NULL;
  if (count && !*tensors) {
    Py_DECREF(arrays);
    return PyErr_NoMemory();
  }
  for (size_t i = 0; i < count; i++)
    (*tensors)[i] = ((array *)PyList_GetItem(arrays, (Py_ssize_t)i))->tensor;
  return arrays;
}

static PyObject *workspace_size(PyObject *self, PyObject *Py_UNUSED(args)) {
  size_t size;
  ct_failure failure;
  ct_status status = ct_plan(((kernel_object *)self)->kernel, NULL, 0, NULL, &size, &failure);
  return status == CT_OK ? PyLong_FromSize_t(size) : raise_failure(status, failure.message);
}

static PyObject *profile_tuple(const ct_profile *profile) {
  PyObject *rows = PyList_New(profile->row_count);
  for (int i = 0; rows && i < profile->row_count; i++) {
    const ct_profile_row *row = &profile->rows[i];
    PyObject *item =
        Py_BuildValue("sNLdddd", row->name, PyUnicode_DecodeFSDefault(row->lines),
                      (long long)row->runs, row->seconds, row->flops, row->bytes, row->roofline);
    if (!item || PyList_SetItem(rows, i, item) < 0)
      Py_CLEAR(rows);
  }
  return rows ? Py_BuildValue("NddN", rows, profile->seconds, profile->peak_flops,
                              PyUnicode_DecodeFSDefault(profile->table))
              : NULL;
}

static PyObject *profile_inputs(const ct_kernel *kernel, const DLTensor *inputs, int count) {
  ct_profile *profile;
  ct_failure failure;
  PyThreadState *thread = PyEval_SaveThread();
  ct_status status = ct_profile_create(&profile, kernel, inputs, count, &failure);
  PyEval_RestoreThread(thread);
  if (status != CT_OK)
    return PyErr_Occurred() ? NULL : raise_failure(status, failure.message);
  PyObject *result = profile_tuple(profile);
  ct_profile_destroy(profile);
  return result;
}

static PyObject *profile(PyObject *self, PyObject *leaves) {
  DLTensor *inputs;
  PyObject *arrays = tensors_of(leaves, &inputs), *result = NULL;
  if (!arrays)
    return NULL;
  int count = (int)PyList_Size(arrays), holding = 0;
  storage **held = (storage **)PyMem_Calloc((size_t)count + 1, sizeof(storage *));
  while (held && holding < count &&
         (held[holding] = array_hold((array *)PyList_GetItem(arrays, holding))))
    holding++;
  if (!held)
    PyErr_NoMemory();
  else if (holding == count)
    result = profile_inputs(((kernel_object *)self)->kernel, inputs, count);
  while (holding--)
    storage_release(held[holding]);
  PyMem_Free((void *)held);
  PyMem_Free(inputs);
  Py_DECREF(arrays);
  return result;
}

bool add_kernels(PyObject *module) {
  static PyMethodDef kernel_methods[] = {
      {"workspace_size", workspace_size, METH_NOARGS}, {"profile", profile, METH_O}, {0}};
  static PyType_Slot kernel_slots[] = {
      {Py_tp_dealloc, (void *)dealloc_kernel}, {Py_tp_methods, kernel_methods}, {0}};
  static PyMethodDef methods[] = {{"run", run_method, METH_O}, {0}};
  static PyType_Slot executable_slots[] = {
      {Py_tp_new, (void *)new_executable},
      {Py_tp_dealloc, (void *)dealloc_executable},
      {Py_tp_methods, methods},
      {0},
  };
  static PyType_Spec kernel_spec = {"cotan._core.Kernel", sizeof(kernel_object), 0,
                                    Py_TPFLAGS_DISALLOW_INSTANTIATION, kernel_slots};
  static PyType_Spec executable_spec = {"cotan._core.Executable", sizeof(executable), 0, 0,
                                        executable_slots};
  return add_type(module, &kernel_spec, &kernel_type) &&
         add_type(module, &executable_spec, &executable_type);
}
