// What a C host does beside calling kernels: it serves their calls, loads plug-ins, and lays
// tensors out for others.
#include "host.h"

#include "array.h"
#include "program.h"

static PyObject *copy_of(const DLTensor *tensor) {
  DLTensor copy;
  ct_failure failure;
  ct_status status = ct_tensor_clone(&copy, tensor, &failure);
  return status == CT_OK ? array_adopt(&copy, false) : raise_failure(status, failure.message);
}

static PyObject *type_of(const DLTensor *tensor) {
  array *view = array_over(tensor);
  PyObject *type =
      view ? Py_BuildValue("iN", (int)view->dtype, shape_tuple(tensor->ndim, tensor->shape)) : NULL;
  Py_XDECREF((PyObject *)view);
  return type;
}

static PyObject *list_of(PyObject *(*convert)(const DLTensor *), const DLTensor *tensors,
                         int count) {
  PyObject *list = PyList_New(count);
  for (int i = 0; list && i < count; i++) {
    PyObject *item = convert(&tensors[i]);
    if (!item || PyList_SetItem(list, i, item) < 0)
      Py_CLEAR(list);
  }
  return list;
}

static bool store(const DLTensor *output, PyObject *result, ct_failure *failure) {
  array *elements = result ? array_from(result) : NULL;
  bool stored = elements && ct_tensor_copy(output, &elements->tensor, failure) == CT_OK;
  Py_XDECREF((PyObject *)elements);
  return stored;
}

static bool serve(void *server, const ct_host_request *request, ct_failure *failure) {
  PyGILState_STATE state = PyGILState_Ensure();
  PyObject *inputs = list_of(copy_of, request->inputs, request->input_count);
  PyObject *types = inputs ? list_of(type_of, request->outputs, request->output_count) : NULL;
  PyObject *results =
      types ? PyObject_CallFunction(server, "ssOO", request->name, request->message, inputs, types)
            : NULL;
  bool served = results;
  for (int i = 0; served && i < request->output_count; i++)
    served = store(&request->outputs[i], PyList_GetItem(results, i), failure);
  Py_XDECREF(results);
  Py_XDECREF(types);
  Py_XDECREF(inputs);
  PyGILState_Release(state);
  return served;
}

ct_host_function host_function_of(PyObject *server) {
  return (ct_host_function){.call = serve, .data = server};
}

static PyObject *load_plugin(PyObject *Py_UNUSED(module), PyObject *args) {
  const char *path;
  if (!PyArg_ParseTuple(args, "y", &path))
    return NULL;
  ct_failure failure;
  ct_status status = ct_load_plugin(path, &failure);
  return status == CT_OK ? Py_NewRef(Py_None) : raise_failure(status, failure.message);
}

typedef ct_status encoder(DLTensor *made, const array *source, int64_t *strides,
                          ct_failure *failure);

static PyObject *encode(PyObject *object, encoder *make) {
  array *source = array_from(object);
  storage *held = source ? array_hold(source) : NULL;
  PyObject *result = NULL;
  if (held) {
    DLTensor made = {0};
    int64_t strides[CT_MAX_RANK];
    ct_failure failure;
    ct_status status = make(&made, source, strides, &failure);
    result = status == CT_OK ? array_adopt(&made, false) : raise_failure(status, failure.message);
    ct_tensor_free(&made);
    storage_release(held);
  }
  Py_XDECREF((PyObject *)source);
  return result;
}

static ct_status as_png(DLTensor *made, const array *source, int64_t *Py_UNUSED(strides),
                        ct_failure *failure) {
  return ct_encode_png(made, &source->tensor, failure);
}

static ct_status as_columns(DLTensor *made, const array *source, int64_t *strides,
                            ct_failure *failure) {
  const DLTensor *from = &source->tensor;
  ct_status status = ct_tensor_allocate(made, source->dtype, from->ndim, from->shape, failure);
  if (status != CT_OK)
    return status;
  *made = ct_tensor_column_major(made->data, source->dtype, made->ndim, made->shape, strides);
  return ct_tensor_copy(made, from, failure);
}

static PyObject *encode_png(PyObject *Py_UNUSED(module), PyObject *image) {
  return encode(image, as_png);
}

static PyObject *column_major(PyObject *Py_UNUSED(module), PyObject *source) {
  return encode(source, as_columns);
}

bool add_hosting(PyObject *module) {
  static PyMethodDef functions[] = {
      {"load_plugin", load_plugin, METH_VARARGS},
      {"encode_png", encode_png, METH_O},
      {"column_major", column_major, METH_O},
      {0},
  };
  return PyModule_AddFunctions(module, functions) == 0;
}
