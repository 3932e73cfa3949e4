// Results added to the host's tensors, once the whole call has succeeded.
#include "runtime/arguments.h"
#include "runtime/buffers.h"
#include "runtime/failure.h"
#include "runtime/tensor.h"

// Both are dense, and of one type.
static void add_into(const DLTensor *sum, const DLTensor *term) {
  int64_t count = tensor_element_count(sum);
  if (sum->dtype.bits == 32) {
    float *restrict to = (float *)tensor_data(sum);
    const float *restrict from = (const float *)tensor_data(term);
    for (int64_t i = 0; i < count; i++)
      to[i] += from[i];
  } else if (sum->dtype.bits == 64) {
    double *restrict to = (double *)tensor_data(sum);
    const double *restrict from = (const double *)tensor_data(term);
    for (int64_t i = 0; i < count; i++)
      to[i] += from[i];
  } else {
    for (int64_t i = 0; i < count; i++)
      tensor_set(sum, i, tensor_get(sum, i) + tensor_get(term, i));
  }
}

// `scratch` holds a row-major copy of any total that is not row-major.
static void accumulate(const DLTensor *total, const DLTensor *result, void *scratch) {
  if (!ct_is_float(tensor_dtype(total))) {
    tensor_copy(total, result);
  } else if (tensor_is_dense(total)) {
    add_into(total, result);
  } else {
    DLTensor copy = tensor_dense_like(total, scratch);
    tensor_copy(&copy, total);
    add_into(&copy, result);
    tensor_copy(total, &copy);
  }
}

static ct_status call_and_add(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                              const DLTensor *totals, const DLTensor *results, int count,
                              ct_failure *failure) {
  size_t largest = 0;
  for (int i = 0; i < count; i++)
    if (!tensor_is_dense(&totals[i]) && tensor_size(&totals[i]) > largest)
      largest = tensor_size(&totals[i]);
  void *scratch = buffer_acquire(largest);
  ct_status status = scratch ? ct_call(kernel, inputs, input_count, results, count, failure)
                             : FAIL(failure, CT_OUT_OF_MEMORY, "out of memory");
  for (int i = 0; i < count && status == CT_OK; i++)
    if (tensor_element_count(&totals[i]))
      accumulate(&totals[i], &results[i], scratch);
  buffer_release(scratch);
  return status;
}

ct_status ct_call_accumulating(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                               const DLTensor *totals, int count, ct_failure *failure) {
  ct_status status = kernel_check_call(kernel, inputs, input_count, totals, count, failure);
  if (status != CT_OK)
    return status;
  DLTensor *results = buffer_acquire((size_t)count * sizeof *results);
  if (!results)
    return FAIL(failure, CT_OUT_OF_MEMORY, "out of memory");
  status = ct_allocate_outputs(kernel, inputs, input_count, results, count, failure);
  if (status == CT_OK)
    status = call_and_add(kernel, inputs, input_count, totals, results, count, failure);
  for (int i = 0; i < count; i++)
    ct_tensor_free(&results[i]);
  buffer_release(results);
  return status;
}
