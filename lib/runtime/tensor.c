#include "runtime/tensor.h"

#include "runtime/abi.h"
#include "runtime/buffers.h"
#include "runtime/failure.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  DLDataType type;
  const char *name;
} dtypes[CT_DTYPE_COUNT] = {
    [CT_BOOL] = {{DLPACK_BOOL, 8, 1}, "i1"}, [CT_I32] = {{kDLInt, 32, 1}, "i32"},
    [CT_I64] = {{kDLInt, 64, 1}, "i64"},     [CT_F32] = {{kDLFloat, 32, 1}, "f32"},
    [CT_F64] = {{kDLFloat, 64, 1}, "f64"},
};

// An allocated tensor's shape lies before its data.
enum { SHAPE_ROOM = CT_MAX_RANK * sizeof(int64_t) };
_Static_assert(SHAPE_ROOM % WORKSPACE_ALIGNMENT == 0, "the data must stay aligned");

// Far beyond any address space, yet small enough that sums of sizes and spans cannot overflow.
static const int64_t MAX_BYTES = INT64_C(1) << 56;

DLDataType dlpack_type(ct_dtype dtype) {
  return (unsigned)dtype < CT_DTYPE_COUNT ? dtypes[dtype].type : (DLDataType){0};
}

bool dlpack_find_dtype(DLDataType type, ct_dtype *dtype) {
  for (int i = 0; i < CT_DTYPE_COUNT; i++) {
    if (dlpack_types_equal(dtypes[i].type, type)) {
      *dtype = (ct_dtype)i;
      return true;
    }
  }
  return false;
}

type_name tensor_type_name(const DLTensor *tensor) {
  type_name name = {"tensor<"};
  char *end = name.text + strlen(name.text);
  for (int axis = 0; axis < tensor->ndim; axis++) {
    int64_t extent = tensor->shape[axis];
    end += extent == CT_DYNAMIC ? sprintf(end, "?x") : sprintf(end, "%" PRId64 "x", extent);
  }
  ct_dtype dtype = CT_F32;
  if (dlpack_find_dtype(tensor->dtype, &dtype))
    sprintf(end, "%s>", dtypes[dtype].name);
  else
    sprintf(end, "(DLPack code %d, %d bits, %d lanes)>", tensor->dtype.code, tensor->dtype.bits,
            tensor->dtype.lanes);
  return name;
}

static bool multiply_within_limit(int64_t a, int64_t b, int64_t *product) {
  return !__builtin_mul_overflow(a, b, product) && *product <= MAX_BYTES && *product >= -MAX_BYTES;
}

const char *tensor_defect(const DLTensor *tensor) {
  if (tensor->ndim < 0 || tensor->ndim > CT_MAX_RANK)
    return "its rank is not between 0 and 32";
  if (tensor->ndim && !tensor->shape)
    return "its shape is null";
  if (tensor->dtype.bits < 8)
    return "its elements are smaller than a byte";
  int64_t size = tensor_element_size(tensor);
  for (int axis = 0; axis < tensor->ndim; axis++) {
    int64_t extent = tensor->shape[axis];
    int64_t reach = 0;
    if (extent < 0)
      return "it has a negative extent";
    if (extent < 2)
      continue;
    if (!multiply_within_limit(size, extent, &size))
      return "it has too many elements";
    if (tensor->strides &&
        !multiply_within_limit(tensor->strides[axis], extent * tensor_element_size(tensor), &reach))
      return "its strides reach beyond any memory";
  }
  return NULL;
}

void tensor_byte_strides(const DLTensor *tensor, int64_t *strides) {
  int64_t dense = 1;
  for (int axis = tensor->ndim; axis-- > 0; dense *= tensor->shape[axis]) {
    int64_t stride = tensor->strides ? tensor->strides[axis] : dense;
    strides[axis] = tensor->shape[axis] > 1 ? stride * tensor_element_size(tensor) : 0;
  }
}

bool tensor_is_dense(const DLTensor *tensor) {
  if ((uintptr_t)tensor_data(tensor) & (uintptr_t)(tensor_element_size(tensor) - 1))
    return false;
  int64_t dense = 1;
  for (int axis = tensor->ndim; tensor->strides && axis-- > 0; dense *= tensor->shape[axis])
    if (tensor->shape[axis] > 1 && tensor->strides[axis] != dense)
      return false;
  return true;
}

DLTensor ct_tensor(void *data, ct_dtype dtype, int rank, const int64_t *shape) {
  return (DLTensor){data, {kDLCPU, 0}, rank, dlpack_type(dtype), (int64_t *)shape, NULL, 0};
}

ct_status ct_tensor_allocate(DLTensor *tensor, ct_dtype dtype, int rank, const int64_t *shape,
                             ct_failure *failure) {
  *tensor = (DLTensor){0};
  DLTensor wanted = ct_tensor(NULL, dtype, rank, shape);
  const char *defect = wanted.dtype.bits ? tensor_defect(&wanted) : "its dtype is unknown";
  if (defect)
    return FAIL(failure, CT_INVALID_ARGUMENT, "cannot allocate a tensor: %s", defect);
  char *buffer = buffer_acquire(SHAPE_ROOM + tensor_size(&wanted));
  if (!buffer)
    return FAIL(failure, CT_OUT_OF_MEMORY, "out of memory: %s needs %zu bytes",
                tensor_type_name(&wanted).text, tensor_size(&wanted));
  *tensor = ct_tensor(buffer + SHAPE_ROOM, dtype, rank, (int64_t *)buffer);
  for (int axis = 0; axis < rank; axis++)
    tensor->shape[axis] = shape[axis];
  return CT_OK;
}

void ct_tensor_free(DLTensor *tensor) {
  if (tensor->data)
    buffer_release((char *)tensor->data - SHAPE_ROOM);
  *tensor = (DLTensor){0};
}

double tensor_get(const DLTensor *tensor, int64_t index) {
  const void *data = tensor_data(tensor);
  return tensor->dtype.bits == 32 ? ((const float *)data)[index] : ((const double *)data)[index];
}

void tensor_set(const DLTensor *tensor, int64_t index, double value) {
  void *data = tensor_data(tensor);
  if (tensor->dtype.bits == 32)
    ((float *)data)[index] = (float)value;
  else
    ((double *)data)[index] = value;
}
