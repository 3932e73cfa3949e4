// DLPack descriptors: their dtypes, sizes and layouts. Only tensor_defect takes an unchecked one.
#ifndef COTAN_RUNTIME_TENSOR_H
#define COTAN_RUNTIME_TENSOR_H

#include "cotan/run.h"
#include "support/dtype.h"

// DLPack has had this code since 0.8, which is newer than some systems' header.
enum { DLPACK_BOOL = 6 };

DLDataType dlpack_type(ct_dtype dtype);

// The dtype that a DLPack type stands for, if there is one.
bool dlpack_find_dtype(DLDataType type, ct_dtype *dtype);

static inline bool dlpack_types_equal(DLDataType a, DLDataType b) {
  return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes;
}

// A type as the IR spells it, such as "tensor<?x3xf32>".
typedef struct {
  char text[(CT_MAX_RANK * 21) + 64];
} type_name;

type_name tensor_type_name(const DLTensor *tensor);

// Says what makes a descriptor unusable, or gives null. It does not look at `data`.
const char *tensor_defect(const DLTensor *tensor);

static inline char *tensor_data(const DLTensor *tensor) {
  return (char *)tensor->data + tensor->byte_offset;
}

static inline int64_t tensor_element_size(const DLTensor *tensor) {
  return tensor->dtype.bits / 8;
}

static inline int64_t tensor_element_count(const DLTensor *tensor) {
  int64_t count = 1;
  for (int axis = 0; axis < tensor->ndim; axis++)
    count *= tensor->shape[axis];
  return count;
}

// The bytes that a row-major copy would take.
static inline size_t tensor_size(const DLTensor *tensor) {
  return (size_t)(tensor_element_count(tensor) * tensor_element_size(tensor));
}

// Writes each axis's stride in bytes, with 0 for an axis that has no second element.
void tensor_byte_strides(const DLTensor *tensor, int64_t *strides);

// Whether compiled code can use the tensor where it lies: row-major, and aligned to its element.
bool tensor_is_dense(const DLTensor *tensor);

// CT_DTYPE_COUNT if its elements have none.
ct_dtype tensor_dtype(const DLTensor *tensor);

// An element of a dense tensor, as the low bits of a word.
uint64_t tensor_get_bits(const DLTensor *tensor, int64_t index);
void tensor_set_bits(const DLTensor *tensor, int64_t index, uint64_t bits);

// An element of a dense tensor of floats.
double tensor_get(const DLTensor *tensor, int64_t index);
void tensor_set(const DLTensor *tensor, int64_t index, double value);

// Copies between tensors of one type and any strides.
void tensor_copy(const DLTensor *destination, const DLTensor *source);

// The same type over row-major `data`.
static inline DLTensor tensor_dense_like(const DLTensor *tensor, void *data) {
  return (DLTensor){data, tensor->device, tensor->ndim, tensor->dtype, tensor->shape, NULL, 0};
}

#endif
