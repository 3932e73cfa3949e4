// The columns of a tile that its mask leaves, and the checks that the others would add nothing
// (schedule/masks.c).
#include "cpu/kernel.h"

// The byte in a task's scratch that says a check has failed.
static ir_value failure_flag(const kernel *k) {
  return cpu_locate(k->f, k->scratch, k->skipping.flag);
}

static ir_value lane_bits(ir_builder *b, ir_value lanes) {
  ir_type bits = ir_int_type(b, ir_lanes(ir_type_of(lanes)));
  return IR_PURE(b, "llvm.bitcast", IR_VALUES(lanes), IR_TYPES(bits));
}

static ir_value any_lane(ir_builder *b, ir_value lanes) {
  if (ir_lanes(ir_type_of(lanes)) == 1)
    return lanes;
  ir_value bits = lane_bits(b, lanes);
  return ir_compare(b, IR_NE, bits, ir_zero(b, ir_type_of(bits)));
}

static ir_value is_nonzero(ir_builder *b, ir_value x) {
  return ir_compare(b, IR_NE, x, ir_zero(b, ir_type_of(x)));
}

static void fail_if(const kernel *k, ir_value condition) {
  ir_builder *b = k->b;
  ir_if(b, condition);
  ir_store(b, ir_int(b, ir_int_type(b, 8), 1), failure_flag(k), IR_NONE);
  ir_end(b, NO_VALUES);
}

static ir_value has_failed(const kernel *k) {
  return is_nonzero(k->b, ir_load(k->b, ir_int_type(k->b, 8), failure_flag(k), IR_NONE));
}

void skip_find_mask(kernel *k, group g) {
  EACH (s, g.stages) {
    node_list nodes = s->skips < 0 ? (node_list){0} : stage_nodes(k->b->arena, s);
    EACH (n, nodes)
      if (ir_has(n->op, SKIP_MASK))
        k->skipping = (skipping){n, s};
  }
}

void skip_open_attempts(kernel *k) {
  ir_builder *b = k->b;
  ir_store(b, ir_zero(b, ir_int_type(b, 8)), failure_flag(k), IR_NONE);
  ir_value attempt = ir_argument(ir_for(b, ir_i64(b, 0), ir_i64(b, 2), ir_i64(b, 1), NO_VALUES), 0);
  k->skipping.is_off = is_nonzero(b, attempt);
  skip_open_tile(k);
}

void skip_close_attempts(kernel *k) {
  ir_end(k->b, NO_VALUES);
  ir_end(k->b, NO_VALUES);
}

// The first attempt stops at a failure, and the second runs only after one.
void skip_open_tile(kernel *k) {
  ir_if(k->b, ir_compare(k->b, IR_EQ, has_failed(k), k->skipping.is_off));
  ir_fence(k->b);
}

// Opens loops over the rows of a tile, which carry one value.
static ir_value open_rows(const kernel *k, const node *n, scope within, lane_index *at,
                          step_list *steps, ir_value carried) {
  for (int axis = 0, i = 0; axis + 1 < n->rank; axis++) {
    span rows = n->shape[axis].size == 1 ? span_whole(k->b, ir_i64(k->b, 1)) : k->tile[within][i++];
    sweep_step step = sweep_open(k->b, sweep_by(k->b, rows, 1), IR_VALUES(carried));
    at[axis] = step.index;
    carried = step.carried.at[0];
    PUSH(k->b->arena, *steps, step);
  }
  return carried;
}

static ir_value close_carrying(ir_builder *b, step_list steps, ir_value carried) {
  return sweep_close_each(b, steps, IR_VALUES(carried)).at[0];
}

// The lanes of a step along the columns that some row of the tile keeps.
static ir_value kept_lanes(kernel *k, const sweep_step *columns) {
  ir_builder *b = k->b;
  const node *n = k->skipping.select;
  lane_index *at = NEW(b->arena, lane_index, n->rank);
  at[n->rank - 1] = columns->index;
  step_list rows = {0};
  ir_type bits = ir_int_type(b, columns->mask.count);
  ir_value kept = open_rows(k, n, ONE_TILE, at, &rows, ir_zero(b, bits));
  ir_value mask = input_element(&(reader){k, k->skipping.stage}, n, 0, at, columns->mask);
  mask = ir_splat(b, is_nonzero(b, mask), columns->mask.count);
  if (ir_get_int(n->op, SKIP_MASK, 0))
    mask = ir_not(b, mask);
  return close_carrying(b, rows, ir_or(b, kept, lane_bits(b, mask)));
}

// From the first step that holds a column which is kept to the last, with one that is not at each
// end, unless that is the end of the axis.
void skip_choose_columns(kernel *k) {
  ir_builder *b = k->b;
  const node *n = k->skipping.select;
  int unit = stage_lanes(k->skipping.stage, k->f->target) * MAX_VECTOR_REGISTERS;
  span all = span_whole(b, cpu_extent(k->f, n->shape[n->rank - 1]));
  ir_value zero = ir_i64(b, 0), step = ir_i64(b, unit);
  sweep_step columns = sweep_open(b, sweep_masked(b, all, unit), IR_VALUES(all.count, step));
  ir_value kept = kept_lanes(k, &columns), any = is_nonzero(b, kept);
  ir_type bits = ir_type_of(kept);
  ir_value keeps_first = is_nonzero(b, ir_and(b, kept, ir_int(b, bits, 1)));
  ir_value keeps_last = ir_compare(b, IR_LT, kept, ir_zero(b, bits));
  ir_value from = ir_sub(b, columns.offset, ir_select(b, keeps_first, step, zero));
  ir_value end = ir_add(b, ir_add(b, columns.offset, step), ir_select(b, keeps_last, step, zero));
  ir_value least = columns.carried.at[0], most = columns.carried.at[1];
  ir_values range = sweep_close(
      b, &columns,
      IR_VALUES(ir_select(b, any, ir_min(b, least, from), least), ir_select(b, any, end, most)));

  end = ir_select(b, k->skipping.is_off, all.count, ir_min(b, range.at[1], all.count));
  ir_value is_empty = ir_compare(b, IR_GE, range.at[0], end);
  from = ir_select(b, ir_or(b, k->skipping.is_off, is_empty), zero, ir_max(b, range.at[0], zero));
  k->skipping.columns =
      (span){from, ir_sub(b, end, from), all.size, all.most, all.most % unit ? 0 : unit};
}

static ir_value columns_end(const kernel *k) {
  return ir_add(k->b, k->skipping.columns.from, k->skipping.columns.count);
}

static void check_zero(kernel *k, const stage *s, const node *n) {
  ir_builder *b = k->b;
  span columns = k->skipping.columns;
  lane_index *at = NEW(b->arena, lane_index, n->rank);
  ir_value end = columns_end(k);
  at[n->rank - 1] = index_unknown(b, ir_select(b, ir_compare(b, IR_LT, end, columns.size),
                                               ir_sub(b, end, ir_i64(b, 1)), columns.from));
  step_list rows = {0};
  ir_value found = open_rows(k, n, ONE_INNER_TILE, at, &rows, ir_zero(b, ir_int_type(b, 1)));
  ir_value x = element_at(&(reader){k, s, .follows_nest = true}, n, at, ONE_LANE);
  fail_if(k, close_carrying(b, rows, ir_or(b, found, is_nonzero(b, x))));
}

// Over the part of an operand that this tile reads, but with `columns` for the skipping loop.
static void check_finite(kernel *k, const stage *s, int input, span columns) {
  ir_builder *b = k->b;
  const node *n = s->node;
  int lanes = stage_lanes(s, k->f->target), along = stage_operand_loop(s, input);
  lane_index *loops = NEW(b->arena, lane_index, n->loop_count);
  set_point(b, n, node_unrolled(n), 0, loops);
  ir_value found = ir_zero(b, ir_vector_type(ir_int_type(b, 1), lanes));
  step_list steps = {0};
  for (int is_vector = 0; is_vector < 2; is_vector++)
    EACH (loop, s->loops) {
      if (!(node_input_loops(n, input) & LOOP(loop)) || (loop == along) != is_vector)
        continue;
      span part = loop == s->skips ? columns : kernel_span(k, s, (int)loop);
      sweep_step step = sweep_open(
          b, is_vector ? sweep_masked(b, part, lanes) : sweep_by(b, part, 1), IR_VALUES(found));
      loops[loop] = step.index;
      found = step.carried.at[0];
      PUSH(b->arena, steps, step);
    }
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the input has a loop
  ir_value x = input_element(&(reader){k, s}, n, input, loops, steps.at[steps.count - 1].mask);
  found = close_carrying(b, steps, ir_or(b, found, is_nonzero(b, ir_sub(b, x, x))));
  fail_if(k, any_lane(b, found));
}

static void check_operands(kernel *k, const stage *s) {
  ir_builder *b = k->b;
  span columns = k->skipping.columns;
  ir_value end = columns_end(k);
  EACH (input, s->node->inputs) {
    if (input.source->stage && ir_has(input.source->op, SKIP_ZERO))
      continue;
    check_finite(k, s, input_at, (span){ir_i64(b, 0), columns.from, columns.size, INT64_MAX});
    if (node_input_loops(s->node, input_at) & LOOP(s->skips))
      check_finite(k, s, input_at,
                   (span){end, ir_sub(b, columns.size, end), columns.size, INT64_MAX});
  }
}

void skip_check(kernel *k, stage_list nest) {
  ir_builder *b = k->b;
  ir_if(b, ir_compare(b, IR_LT, k->skipping.columns.count, k->skipping.columns.size));
  ir_fence(b);
  EACH (s, nest) {
    node_list nodes = stage_nodes(b->arena, s);
    EACH (n, nodes)
      if (ir_has(n->op, SKIP_ZERO))
        check_zero(k, s, n);
    if (ir_has(s->node->op, SKIP_FINITE))
      check_operands(k, s);
  }
  ir_end(b, NO_VALUES);
  ir_fence(b);
}
