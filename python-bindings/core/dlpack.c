// Arrays to and from DLPack capsules, with or without a version.
#include "array.h"

#include <stdlib.h>
#include <string.h>

// DLPack 1.0's struct, which is newer than some systems' header.
typedef struct versioned_tensor {
  uint32_t major, minor;
  void *manager_ctx;
  void (*deleter)(struct versioned_tensor *self);
  uint64_t flags;
  DLTensor dl_tensor;
} versioned_tensor;

enum { FLAG_READ_ONLY = 1, FLAG_IS_COPIED = 2 };

// A consumer renames a capsule when it takes over the tensor.
static const char plain_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

// Frees the tensor of a capsule that nobody has taken over.
static void destroy_capsule(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, versioned_name)) {
    versioned_tensor *managed = PyCapsule_GetPointer(capsule, versioned_name);
    if (managed->deleter)
      managed->deleter(managed);
  } else if (PyCapsule_IsValid(capsule, plain_name)) {
    DLManagedTensor *managed = PyCapsule_GetPointer(capsule, plain_name);
    if (managed->deleter)
      managed->deleter(managed);
  }
}

// Lending

typedef struct {
  DLManagedTensor plain;
  versioned_tensor versioned;
  storage *held;
  int64_t shape[CT_MAX_RANK], strides[CT_MAX_RANK];
} loan;

// A consumer may call this from any thread, or after Python has ended.
static void end_loan(loan *self) {
  if (Py_IsInitialized()) {
    PyGILState_STATE state = PyGILState_Ensure();
    storage_release(self->held);
    PyGILState_Release(state);
  }
  free(self);
}

static void delete_plain(DLManagedTensor *managed) {
  end_loan(managed->manager_ctx);
}

static void delete_versioned(versioned_tensor *managed) {
  end_loan(managed->manager_ctx);
}

static PyObject *lend(array *source, bool versioned, uint64_t flags) {
  storage *held = array_hold(source);
  if (!held)
    return NULL;
  loan *self = malloc(sizeof *self);
  if (!self) {
    storage_release(held);
    return PyErr_NoMemory();
  }
  DLTensor tensor = source->tensor;
  tensor.shape = self->shape, tensor.strides = self->strides;
  *self = (loan){{tensor, self, delete_plain}, {1, 0, self, delete_versioned, flags, tensor}, held};
  memcpy(self->shape, source->tensor.shape, (size_t)tensor.ndim * sizeof(int64_t));
  array_strides(source, self->strides);
  PyObject *capsule = versioned ? PyCapsule_New(&self->versioned, versioned_name, destroy_capsule)
                                : PyCapsule_New(&self->plain, plain_name, destroy_capsule);
  if (!capsule)
    end_loan(self);
  return capsule;
}

PyObject *array_to_dlpack(PyObject *self, PyObject *args, PyObject *keywords) {
  static char *names[] = {"stream", "max_version", "dl_device", "copy", NULL};
  PyObject *stream = Py_None, *version = Py_None, *device = Py_None;
  int copy = false, major = 0, minor = 0, device_type = kDLCPU, device_id = 0;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$OOOp:__dlpack__", names, &stream, &version,
                                   &device, &copy) ||
      (version != Py_None && !PyArg_Parse(version, "(ii)", &major, &minor)) ||
      (device != Py_None && !PyArg_Parse(device, "(ii)", &device_type, &device_id)))
    return NULL;
  if (stream != Py_None || device_type != kDLCPU)
    return PyErr_Format(PyExc_BufferError, "the array is on the CPU, which has no streams");
  if (!copy)
    return lend((array *)self, major >= 1, FLAG_READ_ONLY);
  array *fresh = array_copy((array *)self, false);
  PyObject *capsule = fresh ? lend(fresh, major >= 1, FLAG_IS_COPIED) : NULL;
  Py_XDECREF((PyObject *)fresh);
  return capsule;
}

// Borrowing

static PyObject *from_capsule(PyObject *Py_UNUSED(module), PyObject *capsule) {
  bool versioned = PyCapsule_IsValid(capsule, versioned_name);
  const char *name = versioned ? versioned_name : plain_name;
  void *managed = PyCapsule_GetPointer(capsule, name);
  if (!managed)
    return NULL;
  if (versioned && ((versioned_tensor *)managed)->major != 1)
    return PyErr_Format(PyExc_BufferError, "DLPack version %u is not known",
                        ((versioned_tensor *)managed)->major);
  const DLTensor *tensor = versioned ? &((versioned_tensor *)managed)->dl_tensor
                                     : &((DLManagedTensor *)managed)->dl_tensor;
  if (tensor->device.device_type != kDLCPU && tensor->device.device_type != kDLCUDAHost)
    return PyErr_Format(PyExc_BufferError, "the array is on DLPack device type %d, not on the CPU",
                        (int)tensor->device.device_type);
  array *self = array_over(tensor);
  if (!self)
    return NULL;
  self->elements->capsule = PyCapsule_New(managed, name, destroy_capsule);
  if (self->elements->capsule)
    PyCapsule_SetName(capsule, versioned ? "used_dltensor_versioned" : "used_dltensor");
  else
    Py_CLEAR(self);
  return (PyObject *)array_with_plain_bools(self);
}

bool add_dlpack(PyObject *module) {
  static PyMethodDef functions[] = {{"from_capsule", from_capsule, METH_O}, {0}};
  return PyModule_AddFunctions(module, functions) == 0;
}
