// Strided copies, as a loop over planes that are each copied tile by tile.
#include "runtime/failure.h"
#include "runtime/overlap.h"
#include "runtime/tensor.h"

#include <stdlib.h>
#include <string.h>

// A transposed tile of this side uses whole cache lines on both sides before it evicts them.
enum { TILE = 16 };

typedef struct {
  int64_t extent;
  int64_t to;   // The destination's stride in bytes.
  int64_t from; // The source's.
} copy_axis;

static int64_t tile_end(int64_t start, int64_t extent) {
  return start + TILE < extent ? start + TILE : extent;
}

__attribute__((always_inline)) static inline void
copy_tiles(char *to, const char *from, copy_axis rows, copy_axis columns, size_t size) {
  for (int64_t top = 0; top < rows.extent; top += TILE)
    for (int64_t left = 0; left < columns.extent; left += TILE)
      for (int64_t i = top; i < tile_end(top, rows.extent); i++)
        for (int64_t j = left; j < tile_end(left, columns.extent); j++)
          memcpy(to + (i * rows.to) + (j * columns.to), from + (i * rows.from) + (j * columns.from),
                 size);
}

// A constant size turns each memcpy into one move.
static void copy_plane(char *to, const char *from, copy_axis rows, copy_axis columns,
                       int64_t size) {
  if (columns.to == size && columns.from == size) {
    for (int64_t i = 0; i < rows.extent; i++)
      memcpy(to + (i * rows.to), from + (i * rows.from), (size_t)(columns.extent * size));
  } else if (size == 1) {
    copy_tiles(to, from, rows, columns, 1);
  } else if (size == 2) {
    copy_tiles(to, from, rows, columns, 2);
  } else if (size == 4) {
    copy_tiles(to, from, rows, columns, 4);
  } else {
    copy_tiles(to, from, rows, columns, 8);
  }
}

// Takes the axis along which one side's elements lie closest together.
static copy_axis take_closest(copy_axis *axes, int *count, bool in_source) {
  if (!*count)
    return (copy_axis){.extent = 1};
  int best = 0;
  for (int i = 1; i < *count; i++)
    if (in_source ? llabs(axes[i].from) < llabs(axes[best].from)
                  : llabs(axes[i].to) < llabs(axes[best].to))
      best = i;
  copy_axis taken = axes[best];
  --*count;
  memmove(&axes[best], &axes[best + 1], (size_t)(*count - best) * sizeof *axes);
  return taken;
}

void tensor_copy(const DLTensor *destination, const DLTensor *source) {
  if (!tensor_element_count(source))
    return;
  int64_t to_strides[CT_MAX_RANK];
  int64_t from_strides[CT_MAX_RANK];
  tensor_byte_strides(destination, to_strides);
  tensor_byte_strides(source, from_strides);
  copy_axis axes[CT_MAX_RANK];
  int count = 0;
  for (int axis = 0; axis < source->ndim; axis++)
    if (source->shape[axis] > 1)
      axes[count++] = (copy_axis){source->shape[axis], to_strides[axis], from_strides[axis]};
  copy_axis columns = take_closest(axes, &count, false);
  copy_axis rows = take_closest(axes, &count, true);

  int64_t planes = tensor_element_count(source) / (rows.extent * columns.extent);
  for (int64_t plane = 0; plane < planes; plane++) {
    char *to = tensor_data(destination);
    const char *from = tensor_data(source);
    int64_t rest = plane;
    for (int i = count; i-- > 0; rest /= axes[i].extent) {
      to += rest % axes[i].extent * axes[i].to;
      from += rest % axes[i].extent * axes[i].from;
    }
    copy_plane(to, from, rows, columns, tensor_element_size(source));
  }
}

static const char *copy_defect(const DLTensor *tensor) {
  const char *defect = tensor_defect(tensor);
  if (defect)
    return defect;
  if (tensor->device.device_type != kDLCPU || tensor_dtype(tensor) == CT_DTYPE_COUNT)
    return "its device or its dtype is not supported";
  return tensor->data || !tensor_element_count(tensor) ? NULL : "its data is null";
}

ct_status ct_tensor_copy(const DLTensor *destination, const DLTensor *source, ct_failure *failure) {
  const char *defect = copy_defect(source) ? copy_defect(source) : copy_defect(destination);
  if (defect)
    return FAIL(failure, CT_INVALID_ARGUMENT, "cannot copy a tensor: %s", defect);
  bool same =
      source->ndim == destination->ndim && tensor_dtype(source) == tensor_dtype(destination);
  for (int axis = 0; same && axis < source->ndim; axis++)
    same = source->shape[axis] == destination->shape[axis];
  if (!same)
    return FAIL(failure, CT_INVALID_ARGUMENT, "cannot copy %s to %s", tensor_type_name(source).text,
                tensor_type_name(destination).text);
  if (!tensor_element_count(source))
    return CT_OK;
  footprint both[] = {footprint_of(source, 0, false), footprint_of(destination, 1, true)};
  if (tensor_overlaps_itself(destination) || footprints_overlap(both, 2, (footprint[2]){0}))
    return FAIL(failure, CT_INVALID_ARGUMENT, "cannot copy a tensor: the destination overlaps");
  tensor_copy(destination, source);
  return CT_OK;
}
