#include "runtime/tensor.h"

#include "runtime/abi.h"
#include "runtime/buffers.h"
#include "runtime/failure.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// An allocated tensor's shape lies before its data.
enum { SHAPE_ROOM = CT_MAX_RANK * sizeof(int64_t) };
_Static_assert(SHAPE_ROOM % WORKSPACE_ALIGNMENT == 0, "the data must stay aligned");

// Far beyond any address space, yet small enough that sums of sizes and spans cannot overflow.
static const int64_t MAX_BYTES = INT64_C(1) << 56;

static const DLDataType dlpack_types[CT_DTYPE_COUNT] = {
    [CT_BOOL] = {DLPACK_BOOL, 8, 1}, [CT_I8] = {kDLInt, 8, 1},       [CT_I16] = {kDLInt, 16, 1},
    [CT_I32] = {kDLInt, 32, 1},      [CT_I64] = {kDLInt, 64, 1},     [CT_U8] = {kDLUInt, 8, 1},
    [CT_U16] = {kDLUInt, 16, 1},     [CT_U32] = {kDLUInt, 32, 1},    [CT_U64] = {kDLUInt, 64, 1},
    [CT_F16] = {kDLFloat, 16, 1},    [CT_BF16] = {kDLBfloat, 16, 1}, [CT_F32] = {kDLFloat, 32, 1},
    [CT_F64] = {kDLFloat, 64, 1},
};

DLDataType dlpack_type(ct_dtype dtype) {
  return (unsigned)dtype < CT_DTYPE_COUNT ? dlpack_types[dtype] : (DLDataType){0};
}

bool dlpack_find_dtype(DLDataType type, ct_dtype *dtype) {
  for (int i = 0; i < CT_DTYPE_COUNT; i++) {
    if (dlpack_types_equal(dlpack_types[i], type)) {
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
    sprintf(end, "%s>", dtype == CT_BOOL ? "i1" : ct_dtype_name(dtype));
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

DLTensor ct_tensor_column_major(void *data, ct_dtype dtype, int rank, const int64_t *shape,
                                int64_t *strides) {
  DLTensor tensor = ct_tensor(data, dtype, rank, shape);
  if (tensor_defect(&tensor))
    return tensor;
  for (int axis = 0; axis < rank; axis++)
    strides[axis] = axis ? strides[axis - 1] * shape[axis - 1] : 1;
  tensor.strides = strides;
  return tensor;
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

ct_status ct_tensor_clone(DLTensor *copy, const DLTensor *tensor, ct_failure *failure) {
  *copy = (DLTensor){0};
  ct_dtype dtype = CT_DTYPE_COUNT;
  dlpack_find_dtype(tensor->dtype, &dtype);
  const char *defect = tensor_defect(tensor);
  if (defect || tensor->device.device_type != kDLCPU)
    return FAIL(failure, CT_INVALID_ARGUMENT, "cannot copy a tensor: %s",
                defect ? defect : "it is not on the CPU");
  ct_status status = ct_tensor_allocate(copy, dtype, tensor->ndim, tensor->shape, failure);
  if (status == CT_OK && tensor_element_count(tensor))
    tensor_copy(copy, tensor);
  return status;
}

void ct_tensor_free(DLTensor *tensor) {
  if (tensor->data)
    buffer_release((char *)tensor->data - SHAPE_ROOM);
  *tensor = (DLTensor){0};
}

ct_dtype tensor_dtype(const DLTensor *tensor) {
  ct_dtype dtype = CT_DTYPE_COUNT;
  dlpack_find_dtype(tensor->dtype, &dtype);
  return dtype;
}

uint64_t tensor_get_bits(const DLTensor *tensor, int64_t index) {
  const void *data = tensor_data(tensor);
  switch (tensor->dtype.bits) {
  case 8:
    return ((const uint8_t *)data)[index];
  case 16:
    return ((const uint16_t *)data)[index];
  case 32:
    return ((const uint32_t *)data)[index];
  default:
    return ((const uint64_t *)data)[index];
  }
}

void tensor_set_bits(const DLTensor *tensor, int64_t index, uint64_t bits) {
  void *data = tensor_data(tensor);
  if (tensor->dtype.bits == 8)
    ((uint8_t *)data)[index] = (uint8_t)bits;
  else if (tensor->dtype.bits == 16)
    ((uint16_t *)data)[index] = (uint16_t)bits;
  else if (tensor->dtype.bits == 32)
    ((uint32_t *)data)[index] = (uint32_t)bits;
  else
    ((uint64_t *)data)[index] = bits;
}

double tensor_get(const DLTensor *tensor, int64_t index) {
  return dtype_decode(tensor_dtype(tensor), tensor_get_bits(tensor, index));
}

void tensor_set(const DLTensor *tensor, int64_t index, double value) {
  tensor_set_bits(tensor, index, dtype_encode(tensor_dtype(tensor), value));
}
