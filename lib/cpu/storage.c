// Where a group's tensors are: whole in a slot or a caller's buffer, or a tile in a task's scratch.
#include "cpu/kernel.h"
#include "schedule/schedule.h"

// Which of the loops that are tiled in a scope this is, else -1.
static int tile_position(const stage *s, scope within, int loop) {
  for (int i = 0; within != WHOLE && i < stage_tile(s, within).count; i++)
    if (s->loops.at[i] == loop)
      return i;
  return -1;
}

ir_value kernel_tile_length(const kernel *k, const stage *s, scope within, int position) {
  int_list tile = stage_tile(s, within);
  bool varies = !IR_NULL(k->tile_length) && position == tile.count - 1 &&
                (within == ONE_TILE || !s->inner_tile.count);
  return varies ? k->tile_length : ir_i64(k->b, tile.at[position]);
}

span kernel_span(const kernel *k, const stage *s, int loop) {
  if (loop == s->skips && !IR_NULL(k->skipping.columns.from))
    return k->skipping.columns;
  const span *tile = k->tile[ONE_INNER_TILE];
  int position = tile_position(s, tile ? ONE_INNER_TILE : WHOLE, loop);
  return tile && position >= 0 ? tile[position]
                               : span_whole(k->b, cpu_extent(k->f, s->node->domain[loop]));
}

step_list kernel_open_loops(const kernel *k, const stage *s, loop_set which, lane_index *loops) {
  step_list steps = {0};
  EACH (loop, s->loops)
    if (which & LOOP(loop)) {
      sweep_step step =
          sweep_open(k->b, sweep_by(k->b, kernel_span(k, s, (int)loop), 1), NO_VALUES);
      loops[loop] = step.index;
      PUSH(k->b->arena, steps, step);
    }
  return steps;
}

// A tile's long rows take an odd number of whole cache lines, so that a column uses every set.
static bool is_padded(const node *n, int axis, scope within) {
  return within != WHOLE && axis > 0 && axis == n->rank - 1 &&
         nominal(n->shape[axis]) >= PADDED_EXTENT &&
         tile_position(n->stage, within, n->loop_of_axis[axis]) < 0;
}

static ir_value stored_extent(const kernel *k, const node *n, int axis, scope within) {
  ir_builder *b = k->b;
  ir_value size = cpu_extent(k->f, n->shape[axis]);
  if (is_padded(n, axis, within)) {
    ir_value line = ir_i64(b, CACHE_LINE_BYTES / ir_bytes(n->element));
    return ir_mul(b, ir_or(b, ir_div_up(b, size, line), ir_i64(b, 1)), line);
  }
  int position = tile_position(n->stage, within, n->loop_of_axis[axis]);
  return position < 0 ? size : ir_min(b, size, kernel_tile_length(k, n->stage, within, position));
}

static ir_value stored_bytes(const kernel *k, const node *n, ir_type element, scope within) {
  ir_value bytes = ir_i64(k->b, ir_bytes(element));
  for (int axis = 0; axis < n->rank; axis++)
    bytes = cpu_size_product(k->f, bytes, stored_extent(k, n, axis, within));
  return bytes;
}

static buffer buffer_at(const kernel *k, const node *n, ir_value address, ir_type element,
                        bool row_major, scope within) {
  ir_builder *b = k->b;
  int *axes = NEW(b->arena, int, n->rank);
  ir_value *strides = NEW(b->arena, ir_value, n->rank), *origin = NEW(b->arena, ir_value, n->rank);
  node_layout(n, row_major, axes);
  ir_value stride = ir_i64(b, 1);
  for (int i = n->rank - 1; i >= 0; i--) {
    int axis = axes[i];
    strides[axis] = stride;
    int position = tile_position(n->stage, within, n->loop_of_axis[axis]);
    origin[axis] = position < 0 ? ir_i64(b, 0) : k->tile[within][position].from;
    stride = ir_mul(b, stride, stored_extent(k, n, axis, within));
  }
  return (buffer){address, element, n->rank, strides, origin};
}

buffer kernel_buffer(const kernel *k, const node *n) {
  scope within = map_get(&k->tiles, n) ? stage_scope(n->stage) : WHOLE;
  ir_value address = within != WHOLE
                         ? cpu_locate(k->f, k->scratch, (ir_value){map_get(&k->tiles, n)})
                         : cpu_address(k->f, n->home);
  buffer memory = buffer_at(k, n, address, n->element, node_is_pinned(n), within);
  memory.is_far = within == WHOLE && nominal_elements(n) * ir_bytes(n->element) >= PREFETCH_BYTES;
  if (n->stage && stage_may_bypass_cache(n->stage))
    memory.bypasses_cache = k->bypasses_cache;
  return memory;
}

ir_value kernel_extra(const kernel *k, const stage *s) {
  return cpu_locate(k->f, stage_spans_tasks(s) ? k->totals : k->scratch,
                    (ir_value){map_get(&k->extras, s->node)});
}

static scope accumulator_scope(const stage *s) {
  return stage_spans_tiles(s) ? WHOLE : ONE_INNER_TILE;
}

buffer accumulator_of(const kernel *k, const stage *s) {
  return buffer_at(k, s->node, kernel_extra(k, s), total_type(k->b, s->node), false,
                   accumulator_scope(s));
}

kernel_sizes kernel_lay_out(kernel *k, group g) {
  ir_builder *b = k->b;
  cpu_slots slots = {0};
  EACH (s, g.stages)
    if (ir_has(s->node->op, PLAN_SCRATCH))
      cpu_slot_holds(k->f, &slots, ir_get_int(s->node->op, PLAN_SCRATCH, 0),
                     stored_bytes(k, s->node, s->node->element, stage_scope(s)));
  ir_value end = ir_i64(b, 0), totals = end;
  int64_t packed = 0;
  cpu_place_slots(k->f, slots, &end);
  EACH (s, g.stages) {
    const node *n = s->node;
    contraction c;
    if (ir_has(n->op, PLAN_SCRATCH))
      map_put(b->arena, &k->tiles, n, cpu_slot(slots, ir_get_int(n->op, PLAN_SCRATCH, 0)).ptr);
    if (node_is_contraction(n, &c) && packed_bytes(k, s, c) > packed)
      packed = packed_bytes(k, s, c);
    if (n->kind == NODE_SORT) {
      map_put(b->arena, &k->extras, n, cpu_append(k->f, &end, cpu_sort_scratch(k->f, n)).ptr);
    } else if (has_accumulator(s)) {
      ir_value bytes = stored_bytes(k, n, total_type(b, n), accumulator_scope(s));
      map_put(b->arena, &k->extras, n,
              cpu_append(k->f, stage_spans_tasks(s) ? &totals : &end, bytes).ptr);
    }
  }
  k->blocks = cpu_append(k->f, &end, ir_i64(b, packed));
  if (k->skipping.select)
    k->skipping.flag = cpu_append(k->f, &end, ir_i64(b, 1));
  return (kernel_sizes){end, totals};
}
