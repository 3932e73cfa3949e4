#include "cpu/buffer.h"

#include "schedule/target.h"

#include <stdlib.h>

// One access, as the machine makes it. Lanes that are a few elements apart, or in reverse, are
// reached through a contiguous window of memory and a shuffle.
typedef struct {
  ir_value address; // a vector for a gather or scatter
  ir_value mask;
  int width;      // of the window
  int32_t *place; // of each lane in the window; null if the window is the vector itself
  int32_t *lane;  // at each place, or the number of lanes for none
} access;

static access through_window(ir_builder *b, access a, ir_type element, int stride, int lanes) {
  int first = stride < 0 ? (lanes - 1) * -stride : 0;
  a.address = ir_offset(b, a.address, element, ir_i64(b, -first));
  a.width = lanes * abs(stride);
  a.place = NEW(b->arena, int32_t, lanes);
  a.lane = NEW(b->arena, int32_t, a.width);
  for (int i = 0; i < a.width; i++)
    a.lane[i] = lanes;
  for (int l = 0; l < lanes; l++) {
    a.place[l] = first + l * stride;
    a.lane[a.place[l]] = l;
  }
  if (!IR_NULL(a.mask) || a.width > lanes) {
    ir_type bools = ir_vector_type(ir_int_type(b, 1), lanes);
    a.mask = ir_shuffle(b, IR_NULL(a.mask) ? ir_int(b, bools, 1) : a.mask, ir_zero(b, bools),
                        a.width, a.lane);
  }
  return a;
}

static access locate(ir_builder *b, const buffer *memory, const lane_index *at, lane_mask mask) {
  // The address takes one axis at a time, so that each step is hoisted as far as it can be.
  access a = {memory->address, .width = mask.count};
  lane_index spread = index_constant(b, 0);
  for (int axis = 0; axis < memory->rank; axis++) {
    lane_index x = at[axis];
    x.base = ir_sub(b, x.base, memory->origin[axis]);
    x = index_multiply(b, x, index_unknown(b, memory->strides[axis]), mask.count);
    a.address = ir_offset(b, a.address, memory->element, x.base);
    x.base = ir_i64(b, 0);
    spread = index_add(b, spread, x);
  }
  if (index_is_uniform(spread)) {
    a.width = 1;
    if (!IR_NULL(mask.all))
      a.address = ir_select(b, mask.all, a.address, memory->address);
    return a;
  }
  a.mask = mask_for_memory(b, mask);
  if (!IR_NULL(a.mask))
    a.mask = ir_splat(b, a.mask, mask.count);
  int64_t stride = spread.stride;
  if (IR_NULL(spread.offsets) && stride >= -SMALL_EXTENT && stride <= SMALL_EXTENT)
    return stride == 1 ? a : through_window(b, a, memory->element, (int)stride, mask.count);
  bool is_near =
      IR_NULL(spread.offsets) && stride > INT32_MIN / mask.count && stride < INT32_MAX / mask.count;
  a.address = ir_offset(b, a.address, memory->element,
                        is_near ? ir_steps(b, ir_int_type(b, 32), mask.count, stride)
                                : index_value(b, spread, mask.count));
  return a;
}

ir_value buffer_address(ir_builder *b, const buffer *memory, const lane_index *at) {
  return locate(b, memory, at, ONE_LANE).address;
}

static ir_value load(ir_builder *b, ir_value (*get)(ir_builder *, ir_type, ir_value, ir_value),
                     const buffer *from, const lane_index *at, lane_mask mask) {
  access a = locate(b, from, at, mask);
  // The processor's own prefetcher does not follow masked loads.
  if (from->is_far && !IR_NULL(a.mask) && ir_lanes(ir_type_of(a.address)) == 1)
    for (int byte = 0; byte < a.width * ir_bytes(from->element); byte += CACHE_LINE_BYTES)
      ir_prefetch(b, ir_offset_bytes(b, a.address, ir_i64(b, PREFETCH_DISTANCE + byte)));
  ir_value value = get(b, ir_vector_type(from->element, a.width), a.address, a.mask);
  return a.place ? ir_shuffle(b, value, value, mask.count, a.place) : value;
}

ir_value buffer_read(ir_builder *b, const buffer *from, const lane_index *at, lane_mask mask) {
  return load(b, ir_read, from, at, mask);
}

ir_value buffer_load(ir_builder *b, const buffer *from, const lane_index *at, lane_mask mask) {
  return load(b, ir_load, from, at, mask);
}

static void store(ir_builder *b, const buffer *to, ir_value value, ir_value address,
                  ir_value mask) {
  int lanes = ir_lanes(ir_type_of(value)), line = CACHE_LINE_BYTES / ir_bytes(to->element);
  if (IR_NULL(to->bypasses_cache) || !IR_NULL(mask) || ir_lanes(ir_type_of(address)) > 1 ||
      lanes % line) {
    ir_store(b, value, address, mask);
    return;
  }
  // LLVM would take any but a power of two apart into scalars.
  int part = lanes & -lanes;
  int32_t *picks = NEW(b->arena, int32_t, lanes);
  for (int i = 0; i < lanes; i++)
    picks[i] = i;
  for (int i = 0; i < lanes; i += part)
    ir_store_streaming(b, part == lanes ? value : ir_shuffle(b, value, value, part, picks + i),
                       ir_offset(b, address, to->element, ir_i64(b, i)), to->bypasses_cache);
}

void buffer_store(ir_builder *b, const buffer *to, const lane_index *at, lane_mask mask,
                  ir_value value) {
  access a = locate(b, to, at, mask);
  value = ir_splat(b, value, a.width == 1 ? 1 : mask.count);
  store(b, to, a.lane ? ir_shuffle(b, value, value, a.width, a.lane) : value, a.address, a.mask);
}

// An idle lane updates a spare element, which saves a branch that data would decide.
static void update_serially(ir_builder *b, ir_value addresses, lane_mask mask, const char *combine,
                            ir_value value) {
  ir_value active = mask_condition(b, mask);
  ir_value spare = IR_NULL(active) ? IR_NONE : ir_stack_of(b, IR_VALUES(ir_i64(b, 0)));
  for (int l = 0; l < mask.count; l++) {
    ir_value lane = ir_i64(b, l), address = ir_lane(b, addresses, lane),
             x = ir_lane(b, value, lane);
    if (!IR_NULL(active))
      address = ir_select(b, ir_lane(b, active, lane), address, spare);
    if (combine)
      x = ir_binary(b, combine, ir_load(b, ir_type_of(x), address, IR_NONE), x);
    ir_store(b, x, address, IR_NONE);
  }
}

void buffer_update(ir_builder *b, const buffer *to, const lane_index *at, lane_mask mask,
                   const char *combine, ir_value value) {
  access a = locate(b, to, at, mask);
  if (mask.count > 1 && (a.width == 1 || ir_lanes(ir_type_of(a.address)) > 1))
    update_serially(b, a.address, mask, combine, value);
  else
    buffer_store(b, to, at, mask,
                 combine ? ir_binary(b, combine, buffer_load(b, to, at, mask), value) : value);
}

// Lane l of value i goes to l * count + i.
static ir_value interleaved(ir_builder *b, ir_values values, int lanes) {
  int width = lanes * values.count;
  int32_t *picks = NEW(b->arena, int32_t, width);
  ir_value joined = IR_NONE;
  EACH (value, values) {
    ir_value x = ir_splat(b, value, lanes);
    for (int i = 0; i < width; i++)
      picks[i] = i / values.count;
    x = ir_shuffle(b, x, x, width, picks);
    for (int i = 0; i < width; i++)
      picks[i] = i % values.count == value_at ? width + i : i;
    joined = value_at ? ir_shuffle(b, joined, x, width, picks) : x;
  }
  return joined;
}

void buffer_store_interleaved(ir_builder *b, const buffer *to, const lane_index *at, lane_mask mask,
                              ir_values values) {
  ir_value active = mask_for_memory(b, mask), *copies = NEW(b->arena, ir_value, values.count);
  for (int i = 0; i < values.count; i++)
    copies[i] = active;
  if (!IR_NULL(active))
    active = interleaved(b, (ir_values){copies, values.count}, mask.count);
  lane_index *first = NEW(b->arena, lane_index, to->rank);
  for (int axis = 0; axis < to->rank; axis++)
    first[axis] = index_unknown(b, at[axis].base);
  store(b, to, interleaved(b, values, mask.count), buffer_address(b, to, first), active);
}
