#include "array.h"

#include <string.h>

static PyTypeObject *buffer_type;

// The buffer protocol's formats. A format's size is native, so the first of a size is preferred.
enum { DLPACK_BOOL = 6 };
static const struct {
  char text[2];
  uint8_t code, size;
} formats[] = {
    {"f", kDLFloat, 4},
    {"d", kDLFloat, 8},
    {"e", kDLFloat, 2},
    {"?", DLPACK_BOOL, 1},
    {"b", kDLInt, 1},
    {"B", kDLUInt, 1},
    {"h", kDLInt, 2},
    {"H", kDLUInt, 2},
    {"i", kDLInt, 4},
    {"I", kDLUInt, 4},
    {"l", kDLInt, sizeof(long)},
    {"L", kDLUInt, sizeof(long)},
    {"q", kDLInt, 8},
    {"Q", kDLUInt, 8},
};
enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

static bool find_dtype(DLDataType type, ct_dtype *dtype) {
  for (int i = 0; i < CT_DTYPE_COUNT; i++) {
    DLDataType known = ct_tensor(NULL, (ct_dtype)i, 0, NULL).dtype;
    if (known.code == type.code && known.bits == type.bits && known.lanes == type.lanes) {
      *dtype = (ct_dtype)i;
      return true;
    }
  }
  return false;
}

array *array_over(const DLTensor *tensor) {
  ct_dtype dtype = CT_F32;
  int rank = tensor->ndim;
  if (!find_dtype(tensor->dtype, &dtype))
    return (array *)PyErr_Format(PyExc_TypeError,
                                 "Cotan has no dtype of DLPack code %d and %d bits",
                                 tensor->dtype.code, tensor->dtype.bits);
  if (rank < 0 || rank > CT_MAX_RANK)
    return (array *)PyErr_Format(PyExc_ValueError, "rank %d is over the limit of %d", rank,
                                 CT_MAX_RANK);
  array *self = NEW_OBJECT(array, (PyTypeObject *)hooks.array_type);
  if (!self)
    return NULL;
  int64_t *layout =
      rank <= INLINE_RANK ? self->inline_layout : PyMem_Calloc(2 * (size_t)rank, sizeof(int64_t));
  self->tensor.shape = layout;
  self->elements = layout ? PyMem_Calloc(1, sizeof(storage)) : NULL;
  if (!self->elements) {
    Py_DECREF(self);
    return (array *)PyErr_NoMemory();
  }
  self->elements->references = 1;
  for (int axis = 0; axis < rank; axis++) {
    layout[axis] = tensor->shape[axis];
    layout[rank + axis] = tensor->strides ? tensor->strides[axis] : 0;
  }
  self->dtype = dtype;
  self->tensor = ct_tensor(tensor->data, dtype, rank, layout);
  self->tensor.byte_offset = tensor->byte_offset;
  self->tensor.strides = tensor->strides ? layout + rank : NULL;
  return self;
}

array *array_sharing(const DLTensor *tensor, storage *elements) {
  array *self = array_over(tensor);
  if (self) {
    storage_release(self->elements);
    self->elements = elements;
    elements->references++;
  }
  return self;
}

PyObject *array_adopt(DLTensor *allocation, bool weak) {
  array *self = array_over(allocation);
  if (!self) {
    ct_tensor_free(allocation);
    return NULL;
  }
  self->elements->allocation = *allocation;
  self->weak = weak;
  *allocation = (DLTensor){0};
  return (PyObject *)self;
}

static array *from_number(PyObject *number, ct_dtype dtype) {
  int overflow = 0;
  int64_t integer = dtype == CT_I64 ? PyLong_AsLongLongAndOverflow(number, &overflow) : 0;
  if (overflow)
    return (array *)PyErr_Format(PyExc_OverflowError, "the integer does not fit in 64 bits");
  DLTensor tensor = ct_tensor(NULL, dtype, 0, NULL);
  array *self = array_over(&tensor);
  if (!self)
    return NULL;
  self->tensor.data = &self->elements->scalar;
  self->weak = dtype != CT_BOOL;
  if (dtype == CT_BOOL) {
    self->elements->scalar.flag = number == Py_True;
  } else if (dtype == CT_F64) {
    self->elements->scalar.real = PyFloat_AsDouble(number);
  } else {
    int bits = 64 - __builtin_clrsbll(integer);
    self->elements->scalar.integer = integer;
    self->literal_bits = (int8_t)(integer < 0 ? -bits : bits);
  }
  return self;
}

// The bits that are set in any byte of the part that begins at `start`.
static uint8_t bits_in_use(const DLTensor *tensor, const int64_t *strides, const uint8_t *start,
                           int axis) {
  if (axis == tensor->ndim)
    return *start;
  int64_t stride = strides[axis], count = stride ? tensor->shape[axis] : 1;
  uint8_t bits = 0;
  if (axis + 1 == tensor->ndim)
    for (int64_t i = 0; i < count; i++)
      bits |= start[i * stride];
  else
    for (int64_t i = 0; i < count; i++)
      bits |= bits_in_use(tensor, strides, start + i * stride, axis + 1);
  return bits;
}

array *array_with_plain_bools(array *lent) {
  if (!lent || lent->dtype != CT_BOOL)
    return lent;
  const DLTensor *tensor = &lent->tensor;
  int64_t strides[CT_MAX_RANK] = {0};
  array_strides(lent, strides);
  size_t count = 1;
  for (int axis = 0; axis < tensor->ndim; axis++)
    count *= (size_t)tensor->shape[axis];
  if (!count || bits_in_use(tensor, strides, (uint8_t *)tensor->data + tensor->byte_offset, 0) <= 1)
    return lent;
  array *copy = array_copy(lent, false);
  Py_DECREF(lent);
  uint8_t *bytes = copy ? copy->tensor.data : NULL;
  for (size_t i = 0; bytes && i < count; i++)
    bytes[i] = bytes[i] != 0;
  return copy;
}

// False for a buffer that a kernel cannot read where it lies.
static bool describe_view(const Py_buffer *view, DLTensor *tensor) {
  const char *format = view->format ? view->format : "B";
  format += *format == '@' || *format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>');
  int found = 0;
  while (found < FORMAT_COUNT && strcmp(formats[found].text, format) != 0)
    found++;
  if (found == FORMAT_COUNT || view->ndim > CT_MAX_RANK)
    return false;
  tensor->dtype = (DLDataType){formats[found].code, (uint8_t)(8 * view->itemsize), 1};
  tensor->data = view->buf;
  tensor->ndim = view->ndim;
  if (!view->strides)
    tensor->strides = NULL;
  for (int axis = 0; axis < view->ndim; axis++) {
    tensor->shape[axis] = view->shape[axis];
    if (view->strides && view->strides[axis] % view->itemsize)
      return false;
    if (view->strides)
      tensor->strides[axis] = view->strides[axis] / view->itemsize;
  }
  ct_dtype dtype;
  return find_dtype(tensor->dtype, &dtype);
}

// Null with no exception when the object has no buffer that will serve.
static array *from_buffer(PyObject *object) {
  Py_buffer view;
  if (!PyObject_CheckBuffer(object) || PyBytes_Check(object))
    return NULL;
  if (PyObject_GetBuffer(object, &view, PyBUF_RECORDS_RO) < 0) {
    PyErr_Clear();
    return NULL;
  }
  int64_t shape[CT_MAX_RANK], strides[CT_MAX_RANK];
  DLTensor tensor = {.shape = shape, .strides = strides};
  array *self = describe_view(&view, &tensor) ? array_over(&tensor) : NULL;
  if (self)
    self->elements->view = view;
  else
    PyBuffer_Release(&view);
  return array_with_plain_bools(self);
}

array *array_from(PyObject *object) {
  if (Py_IS_TYPE(object, (PyTypeObject *)hooks.array_type))
    return (array *)Py_NewRef(object);
  if (PyFloat_CheckExact(object))
    return from_number(object, CT_F64);
  if (PyLong_Check(object))
    return from_number(object, PyBool_Check(object) ? CT_BOOL : CT_I64);
  array *self = from_buffer(object);
  if (self || PyErr_Occurred())
    return self;
  PyObject *converted = PyObject_CallFunctionObjArgs(hooks.convert, object, NULL);
  if (!converted || Py_EnterRecursiveCall(" while converting to an array")) {
    Py_XDECREF(converted);
    return NULL;
  }
  self = array_from(converted);
  Py_LeaveRecursiveCall();
  Py_DECREF(converted);
  return self;
}

void array_strides(const array *self, int64_t *strides) {
  const DLTensor *tensor = &self->tensor;
  int64_t dense = 1;
  for (int axis = tensor->ndim; axis-- > 0; dense *= tensor->shape[axis])
    strides[axis] = tensor->strides ? tensor->strides[axis] : dense;
}

void storage_release(storage *self) {
  if (!self || --self->references)
    return;
  ct_tensor_free(&self->allocation);
  PyBuffer_Release(&self->view);
  Py_XDECREF(self->capsule);
  PyMem_Free(self);
}

storage *array_hold(const array *self) {
  if (!self->elements)
    return (storage *)raise_failure(CT_RUNTIME_ERROR,
                                    "the array has been deleted, or donated to a call");
  self->elements->references++;
  return self->elements;
}

void array_delete(array *self) {
  storage *elements = self->elements;
  self->elements = NULL;
  storage_release(elements);
}

array *array_clone(DLTensor source, bool weak) {
  DLTensor copy;
  ct_failure failure;
  PyThreadState *thread = PyEval_SaveThread();
  ct_status status = ct_tensor_clone(&copy, &source, &failure);
  PyEval_RestoreThread(thread);
  return (array *)(status == CT_OK ? array_adopt(&copy, weak)
                                   : raise_failure(status, failure.message));
}

array *array_copy(array *self, bool weak) {
  storage *held = array_hold(self);
  array *copy = held ? array_clone(self->tensor, weak) : NULL;
  storage_release(held);
  return copy;
}

static void dealloc(PyObject *object) {
  array *self = (array *)object;
  array_delete(self);
  if (self->tensor.shape != self->inline_layout)
    PyMem_Free(self->tensor.shape);
  free_object(object);
}

static const char *format_of(DLDataType type) {
  for (int i = 0; i < FORMAT_COUNT; i++)
    if (formats[i].code == type.code && 8 * formats[i].size == type.bits)
      return formats[i].text;
  return NULL;
}

// Why the view cannot serve a consumer with these flags, or null.
static const char *refusal(const Py_buffer *view, int flags) {
#define WANTS(flag) ((flags & (flag)) == (flag))
  if (WANTS(PyBUF_WRITABLE))
    return "a Cotan array is read-only";
  if (!view->format)
    return "the buffer protocol has no format for this dtype";
  bool fits =
      (PyBuffer_IsContiguous(view, 'C') || (WANTS(PyBUF_STRIDES) && !WANTS(PyBUF_C_CONTIGUOUS))) &&
      (!WANTS(PyBUF_F_CONTIGUOUS) || PyBuffer_IsContiguous(view, 'F')) &&
      (!WANTS(PyBUF_ANY_CONTIGUOUS) || PyBuffer_IsContiguous(view, 'A'));
  return fits ? NULL : "the array is not contiguous in the order asked for";
}

typedef struct {
  storage *held;
  Py_ssize_t shape[CT_MAX_RANK], strides[CT_MAX_RANK];
} export;

static void release_buffer(PyObject *Py_UNUSED(self), Py_buffer *view) {
  storage_release(((export *)view->internal)->held);
  PyMem_Free(view->internal);
}

static int get_buffer(PyObject *object, Py_buffer *view, int flags) {
  array *self = (array *)object;
  int rank = self->tensor.ndim;
  view->obj = NULL;
  storage *held = array_hold(self);
  export *layout = held ? PyMem_Malloc(sizeof *layout) : NULL;
  if (held && !layout) {
    storage_release(held);
    PyErr_NoMemory();
  }
  if (!layout)
    return -1;
  layout->held = held;
  Py_ssize_t itemsize = (Py_ssize_t)ct_dtype_size(self->dtype);
  *view = (Py_buffer){.buf = (char *)self->tensor.data + self->tensor.byte_offset,
                      .obj = Py_NewRef(object),
                      .len = itemsize,
                      .itemsize = itemsize,
                      .readonly = true,
                      .ndim = rank,
                      .format = (char *)format_of(self->tensor.dtype),
                      .internal = layout};
  int64_t strides[CT_MAX_RANK];
  array_strides(self, strides);
  for (int axis = 0; axis < rank; axis++) {
    view->shape = layout->shape, view->strides = layout->strides;
    view->len *= view->shape[axis] = self->tensor.shape[axis];
    view->strides[axis] = strides[axis] * itemsize;
  }
  const char *problem = refusal(view, flags);
  if (problem) {
    PyBuffer_Release(view);
    PyErr_SetString(PyExc_BufferError, problem);
    return -1;
  }
  view->format = WANTS(PyBUF_FORMAT) ? view->format : NULL;
  view->shape = WANTS(PyBUF_ND) ? view->shape : NULL;
  view->strides = WANTS(PyBUF_STRIDES) ? view->strides : NULL;
  return 0;
}

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure)) {
  return shape_tuple(((array *)self)->tensor.ndim, ((array *)self)->tensor.shape);
}

static PyObject *get_type(PyObject *object, void *Py_UNUSED(closure)) {
  const array *self = (array *)object;
  return Py_BuildValue("iNN", (int)self->dtype, get_shape(object, NULL),
                       PyBool_FromLong(self->weak));
}

static PyObject *get_borrowed(PyObject *self, void *Py_UNUSED(closure)) {
  const storage *elements = ((array *)self)->elements;
  return PyBool_FromLong(elements && (elements->view.obj || elements->capsule));
}

static PyObject *get_identity(PyObject *self, void *Py_UNUSED(closure)) {
  return PyLong_FromVoidPtr(((array *)self)->elements);
}

static PyObject *alias(PyObject *object, PyObject *args) {
  array *self = (array *)object;
  int dtype = (int)self->dtype;
  if (!PyArg_ParseTuple(args, "|i", &dtype))
    return NULL;
  DLTensor tensor = self->tensor;
  tensor.dtype = ct_tensor(NULL, (ct_dtype)dtype, 0, NULL).dtype;
  if (tensor.dtype.bits != self->tensor.dtype.bits)
    return PyErr_Format(PyExc_TypeError, "the dtypes differ in size");
  storage *held = array_hold(self);
  array *other = held ? array_sharing(&tensor, held) : NULL;
  storage_release(held);
  if (other) {
    other->weak = self->weak && other->dtype == self->dtype;
    other->literal_bits = self->literal_bits;
  }
  return (PyObject *)other;
}

// A call in flight may be reading the array's shape and strides, so those stay as they are.
static PyObject *rebind(PyObject *object, PyObject *args) {
  array *self = (array *)object, *other;
  if (!PyArg_ParseTuple(args, "O!", buffer_type, &other))
    return NULL;
  int rank = self->tensor.ndim;
  if (other->dtype != self->dtype || other->tensor.ndim != rank || other->tensor.strides ||
      memcmp(other->tensor.shape, self->tensor.shape, (size_t)rank * sizeof(int64_t)) != 0)
    return PyErr_Format(PyExc_TypeError, "an array can take only a result of its own type");
  storage *old = self->elements, *held = array_hold(other);
  if (!held)
    return NULL;
  self->elements = held;
  self->tensor = ct_tensor(other->tensor.data, self->dtype, rank, self->tensor.shape);
  self->tensor.byte_offset = other->tensor.byte_offset;
  self->weak = other->weak;
  self->literal_bits = other->literal_bits;
  storage_release(old);
  Py_RETURN_NONE;
}

// The dense elements, writable, if Cotan allocated them and this array alone holds them; else None.
// The view must not outlast them.
static PyObject *exclusive_bytes(PyObject *object, PyObject *Py_UNUSED(args)) {
  const array *self = (array *)object;
  const storage *elements = self->elements;
  if (!elements || elements->references > 1 || !elements->allocation.data || self->tensor.strides)
    Py_RETURN_NONE;
  Py_ssize_t size = (Py_ssize_t)ct_dtype_size(self->dtype);
  for (int axis = 0; axis < self->tensor.ndim; axis++)
    size *= self->tensor.shape[axis];
  return PyMemoryView_FromMemory((char *)self->tensor.data + self->tensor.byte_offset, size,
                                 PyBUF_WRITE);
}

static PyObject *delete_array(PyObject *self, PyObject *Py_UNUSED(args)) {
  array_delete((array *)self);
  Py_RETURN_NONE;
}

static PyObject *is_deleted(PyObject *self, PyObject *Py_UNUSED(args)) {
  return PyBool_FromLong(!((array *)self)->elements);
}

static PyObject *as_array(PyObject *Py_UNUSED(module), PyObject *object) {
  return (PyObject *)array_from(object);
}

static PyObject *copy_array(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *object;
  int weak;
  array *source = PyArg_ParseTuple(args, "Op", &object, &weak) ? array_from(object) : NULL;
  array *copy = source ? array_copy(source, weak) : NULL;
  Py_XDECREF((PyObject *)source);
  return (PyObject *)copy;
}

bool add_arrays(PyObject *module) {
  static PyGetSetDef properties[] = {
      {"shape", get_shape, NULL, "The extent of each axis."},
      {"_type", get_type},
      {"_borrowed", get_borrowed},
      {"_identity", get_identity},
      {0},
  };
  static PyMethodDef methods[] = {
      {"delete", delete_array, METH_NOARGS, "Frees the memory, once no other library shares it."},
      {"is_deleted", is_deleted, METH_NOARGS, "Whether the array was deleted or donated."},
      {"_alias", alias, METH_VARARGS},
      {"_rebind", rebind, METH_VARARGS},
      {"_exclusive_bytes", exclusive_bytes, METH_NOARGS},
      {"__dlpack__", (PyCFunction)(void (*)(void))array_to_dlpack, METH_VARARGS | METH_KEYWORDS},
      {0},
  };
  static PyType_Slot slots[] = {
      {Py_tp_dealloc, (void *)dealloc},
      {Py_tp_getset, properties},
      {Py_tp_methods, methods},
      {Py_bf_getbuffer, (void *)get_buffer},
      {Py_bf_releasebuffer, (void *)release_buffer},
      {0},
  };
  static PyType_Spec spec = {"cotan._core.Buffer", sizeof(array), 0,
                             Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  static PyMethodDef functions[] = {
      {"as_array", as_array, METH_O},
      {"copy_array", copy_array, METH_VARARGS},
      {0},
  };
  return add_type(module, &spec, &buffer_type) && PyModule_AddFunctions(module, functions) == 0;
}
