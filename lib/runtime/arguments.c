#include "runtime/arguments.h"

#include "runtime/failure.h"
#include "runtime/tensor.h"

static const char *role(bool is_output) {
  return is_output ? "output" : "input";
}

static bool check_count(const ct_kernel *kernel, bool is_output, const DLTensor *tensors, int count,
                        ct_failure *failure) {
  int expected = is_output ? kernel->signature.result_count : kernel->signature.argument_count;
  if (count != expected)
    return FAIL(failure, false, "@%s: expected %d %s%s, got %d", kernel->signature.name, expected,
                role(is_output), expected == 1 ? "" : "s", count);
  if (count && !tensors)
    return FAIL(failure, false, "@%s: the array of %ss is null", kernel->signature.name,
                role(is_output));
  return true;
}

static bool has_type(const DLTensor *tensor, const DLTensor *expected) {
  if (tensor->ndim != expected->ndim || !dlpack_types_equal(tensor->dtype, expected->dtype))
    return false;
  for (int axis = 0; axis < expected->ndim; axis++)
    if (expected->shape[axis] != tensor->shape[axis] && expected->shape[axis] != CT_DYNAMIC)
      return false;
  return true;
}

__attribute__((cold, noinline)) static void
explain_type(const DLTensor *tensor, const DLTensor *expected, ct_failure *failure) {
  const char *defect = tensor_defect(tensor);
  if (defect)
    failure_append(failure, "%s", defect);
  else if (tensor->device.device_type != kDLCPU)
    failure_append(failure, "it is on DLPack device type %d, and the kernel runs on the CPU",
                   (int)tensor->device.device_type);
  else
    failure_append(failure, "expected %s, got %s", tensor_type_name(expected).text,
                   tensor_type_name(tensor).text);
}

static bool check_tensor(const ct_kernel *kernel, bool is_output, int number,
                         const DLTensor *tensor, DLTensor expected, ct_failure *failure) {
  if (!tensor_defect(tensor) && tensor->device.device_type == kDLCPU && has_type(tensor, &expected))
    return true;
  failure_set(failure, "@%s: %s %d: ", kernel->signature.name, role(is_output), number);
  explain_type(tensor, &expected, failure);
  return false;
}

bool check_inputs(const ct_kernel *kernel, const DLTensor *inputs, int count, int64_t *extents,
                  ct_failure *failure) {
  if (!check_count(kernel, false, inputs, count, failure))
    return false;
  for (int i = 0; i < count; i++) {
    const ct_type *type = &kernel->signature.arguments[i];
    DLTensor expected = ct_tensor(NULL, type->dtype, type->rank, type->extents);
    if (!check_tensor(kernel, false, i, &inputs[i], expected, failure))
      return false;
    for (int axis = 0; axis < inputs[i].ndim; axis++)
      *extents++ = inputs[i].shape[axis];
  }
  return true;
}

bool check_output_count(const ct_kernel *kernel, const DLTensor *outputs, int count,
                        ct_failure *failure) {
  return check_count(kernel, true, outputs, count, failure);
}

bool check_outputs(const ct_kernel *kernel, const DLTensor *outputs, int count,
                   const int64_t *extents, ct_failure *failure) {
  if (!check_output_count(kernel, outputs, count, failure))
    return false;
  for (int i = 0; i < count; i++) {
    const ct_type *type = &kernel->signature.results[i];
    DLTensor expected = ct_tensor(NULL, type->dtype, type->rank, extents);
    extents += type->rank;
    if (!check_tensor(kernel, true, i, &outputs[i], expected, failure))
      return false;
  }
  return true;
}

static bool add_footprints(const ct_kernel *kernel, bool is_output, const DLTensor *tensors,
                           int count, footprint **end, ct_failure *failure) {
  for (int i = 0; i < count; i++) {
    if (!tensor_element_count(&tensors[i]))
      continue;
    if (!tensors[i].data)
      return FAIL(failure, false, "@%s: %s %d: its data is null", kernel->signature.name,
                  role(is_output), i);
    if (is_output && tensor_overlaps_itself(&tensors[i]))
      return FAIL(failure, false, "@%s: output %d: its strides make its elements overlap",
                  kernel->signature.name, i);
    *(*end)++ = footprint_of(&tensors[i], i, is_output);
  }
  return true;
}

bool check_memory(const ct_kernel *kernel, const DLTensor *inputs, const DLTensor *outputs,
                  footprint *scratch, ct_failure *failure) {
  footprint *end = scratch;
  if (!add_footprints(kernel, false, inputs, kernel->signature.argument_count, &end, failure) ||
      !add_footprints(kernel, true, outputs, kernel->signature.result_count, &end, failure))
    return false;
  footprint pair[2];
  if (!footprints_overlap(scratch, (int)(end - scratch), pair))
    return true;
  const footprint *output = &pair[pair[1].written];
  const footprint *other = &pair[!pair[1].written];
  return FAIL(failure, false, "@%s: output %d overlaps %s %d", kernel->signature.name,
              output->position, role(other->written), other->position);
}
