// An element of any node, at any position: loaded if the node is stored, and else computed on the
// spot. Views only change the position, so they cost nothing.
#include "cpu/kernel.h"

#include <string.h>

static lane_index evaluate(reader *r, const node *n, MlirAffineExpr e, const lane_index *loops,
                           lane_mask mask) {
  ir_builder *b = r->k->b;
  if (mlirAffineExprIsADim(e))
    return loops[mlirAffineDimExprGetPosition(e)];
  if (mlirAffineExprIsAConstant(e))
    return index_constant(b, mlirAffineConstantExprGetValue(e));
  if (mlirAffineExprIsASymbol(e)) {
    ir_value symbol = n->symbols.at[mlirAffineSymbolExprGetPosition(e)];
    const node *tensor = graph_node(r->k->f->graph, symbol);
    return index_unknown(b,
                         tensor ? element_at(r, tensor, loops, mask) : cpu_scalar(r->k->f, symbol));
  }
  lane_index x = evaluate(r, n, mlirAffineBinaryOpExprGetLHS(e), loops, mask);
  lane_index y = evaluate(r, n, mlirAffineBinaryOpExprGetRHS(e), loops, mask);
  return mlirAffineExprIsAAdd(e) ? index_add(b, x, y) : index_multiply(b, x, y, mask.count);
}

lane_index *input_position(reader *r, const node *n, int i, const lane_index *loops,
                           lane_mask mask) {
  node_input input = n->inputs.at[i];
  lane_index *at = NEW(r->k->b->arena, lane_index, input.source->rank);
  for (int axis = 0; axis < input.source->rank; axis++)
    at[axis] = evaluate(r, n, mlirAffineMapGetResult(input.map, axis), loops, mask);
  return at;
}

ir_value input_element(reader *r, const node *n, int i, const lane_index *loops, lane_mask mask) {
  return element_at(r, n->inputs.at[i].source, input_position(r, n, i, loops, mask), mask);
}

lane_index *output_position(arena *a, const node *n, const lane_index *loops) {
  lane_index *at = NEW(a, lane_index, n->rank);
  for (int axis = 0; axis < n->rank; axis++)
    at[axis] = loops[n->loop_of_axis[axis]];
  return at;
}

void set_point(ir_builder *b, const node *n, loop_set which, int point, lane_index *loops) {
  for (int d = n->loop_count - 1; d >= 0; d--)
    if (which & LOOP(d)) {
      loops[d] = index_constant(b, point % n->domain[d].size);
      point /= (int)n->domain[d].size;
    }
}

// Views

// A source of a view that some lane may come from.
typedef struct {
  const node *source;
  lane_index *at;
  lane_mask holds;
} piece;

typedef LIST(piece) piece_list;

static piece_list pieces_of(reader *r, const node *n, const lane_index *loops, lane_mask mask) {
  ir_builder *b = r->k->b;
  piece_list pieces = {0};
  for (int i = 0; i < n->source_count; i++) {
    piece p = {n->inputs.at[i].source, input_position(r, n, i, loops, mask), {mask.count}};
    bool is_possible = true;
    for (int axis = 0; is_possible && axis < p.source->rank; axis++)
      is_possible =
          index_confine(b, &p.at[axis], cpu_extent(r->k->f, p.source->shape[axis]), &p.holds);
    if (is_possible)
      PUSH(b->arena, pieces, p);
    if (is_possible && IR_NULL(p.holds.all) && IR_NULL(p.holds.each))
      break;
  }
  return pieces;
}

// Where all lanes choose alike between two parts of one source, choosing the position is enough.
static bool merge_pieces(ir_builder *b, const piece *first, piece *second) {
  if (first->source != second->source || !IR_NULL(first->holds.each) ||
      !IR_NULL(second->holds.each))
    return false;
  for (int axis = 0; axis < first->source->rank; axis++)
    if (first->at[axis].stride != second->at[axis].stride ||
        !IR_SAME(first->at[axis].offsets, second->at[axis].offsets))
      return false;
  for (int axis = 0; axis < first->source->rank; axis++) {
    lane_index x = first->at[axis], *y = &second->at[axis];
    if (!IR_SAME(x.base, y->base))
      y->base = ir_select(b, first->holds.all, x.base, y->base);
    y->low = x.low < y->low ? x.low : y->low;
    y->high = x.high > y->high ? x.high : y->high;
  }
  return true;
}

static ir_value view_element(reader *r, const node *n, const lane_index *at, lane_mask mask) {
  ir_builder *b = r->k->b;
  if (n->source_count == 1)
    return input_element(r, n, 0, at, mask);
  piece_list pieces = pieces_of(r, n, at, mask);
  if (!pieces.count) // no lane is active
    return ir_zero(b, n->element);
  piece last = pieces.at[pieces.count - 1];
  // Every lane that is left falls to the last piece, so a piece on its own needs no test.
  if (pieces.count == 1 || (pieces.count == 2 && merge_pieces(b, &pieces.at[0], &last)))
    return element_at(r, last.source, last.at, mask);
  ir_value value = element_at(r, last.source, last.at, mask_and(b, mask, last.holds));
  for (int i = pieces.count - 2; i >= 0; i--) {
    piece p = pieces.at[i];
    ir_value here = element_at(r, p.source, p.at, mask_and(b, mask, p.holds));
    value = ir_select(b, mask_condition(b, p.holds), here, value);
  }
  return value;
}

// Generics

static bool is_fusable_product(const reader *r, const node *n) {
  return r->k->f->target->math.fma && !n->stage && node_fuses_into_sum(n);
}

static ir_value *loop_values(ir_builder *b, const node *n, const lane_index *loops, int lanes) {
  ir_value *values = NEW(b->arena, ir_value, n->loop_count);
  IR_EACH_OP (op, ir_body(n->op))
    if (ir_is(op, "linalg.index"))
      values[ir_get_int(op, "dim", 0)] = index_value(b, loops[ir_get_int(op, "dim", 0)], lanes);
  return values;
}

static ir_value term(reader *r, const node *n, const lane_index *loops, lane_mask mask) {
  ir_builder *b = r->k->b;
  ir_value *elements = NEW(b->arena, ir_value, n->inputs.count);
  cpu_point point = {elements, loop_values(b, n, loops, mask.count), mask_condition(b, mask)};
  EACH (input, n->inputs) {
    elements[input_at] = input_element(r, n, input_at, loops, mask);
    if (input_at < 64 && is_fusable_product(r, input.source))
      point.products |= UINT64_C(1) << input_at;
  }
  return cpu_term(r->k->f, n, &point);
}

static bool sums_products(const reader *r, const node *n) {
  ir_value x = node_term(n);
  if (strcmp(n->combine, "arith.addf") != 0 || !r->k->f->target->math.fma)
    return false;
  if (!mlirValueIsABlockArgument(x))
    return ir_is(ir_definition(x), "arith.mulf");
  return is_fusable_product(r, n->inputs.at[ir_position(x)].source);
}

// x86's own maximum gives its second operand for a NaN or two zeros. Taken both ways round, with
// the bits of the two joined, it keeps NaN and the right zero in half the instructions that LLVM
// uses.
static ir_value extreme_both_ways(ir_builder *b, bool largest, ir_value x, ir_value y) {
  ir_type real = ir_element(ir_type_of(x)), bits = ir_int_type(b, ir_bits(real));
  ir_relation wins = largest ? IR_GT : IR_LT;
  ir_value p = ir_bitcast(b, ir_select(b, ir_compare(b, wins, x, y), x, y), bits);
  ir_value q = ir_bitcast(b, ir_select(b, ir_compare(b, wins, y, x), y, x), bits);
  ir_value joined = ir_or(b, p, q);
  if (largest) { // negative only if both are
    ir_value magnitude = ir_int(b, bits, ir_bits(real) == 64 ? INT64_MAX : INT32_MAX);
    joined = ir_and(b, joined, ir_or(b, ir_and(b, p, q), magnitude));
  }
  return ir_bitcast(b, joined, real);
}

static ir_value join_term(const reader *r, const node *n, ir_value total, ir_value x) {
  ir_builder *b = r->k->b;
  bool largest = strcmp(n->combine, "arith.maximumf") == 0;
  if (r->k->f->target->math.avx512 && (largest || strcmp(n->combine, "arith.minimumf") == 0))
    return extreme_both_ways(b, largest, total, x);
  return sums_products(r, n) ? cpu_add_product(b, total, x) : ir_binary(b, n->combine, total, x);
}

ir_value reduce_unrolled(reader *r, const node *n, lane_index *loops, lane_mask mask,
                         ir_value total) {
  ir_builder *b = r->k->b;
  loop_set unrolled = n->reduced & node_unrolled(n);
  for (int point = 0; point < (int)nominal_points(n, unrolled); point++) {
    set_point(b, n, unrolled, point, loops);
    ir_value x = term(r, n, loops, mask);
    total = IR_NULL(total) ? x : join_term(r, n, total, x);
  }
  return total;
}

static ir_value compute(reader *r, const node *n, const lane_index *at, lane_mask mask) {
  if (n->kind == NODE_SPLAT)
    return cpu_scalar(r->k->f, node_fill(n));
  if (n->kind == NODE_VIEW)
    return view_element(r, n, at, mask);
  lane_index *loops = NEW(r->k->b->arena, lane_index, n->loop_count);
  for (int axis = 0; axis < n->rank; axis++)
    loops[n->loop_of_axis[axis]] = at[axis];
  if (!n->combine)
    return term(r, n, loops, mask);
  // A sum starts from +0, as a sum of -0 alone is +0.
  return reduce_unrolled(r, n, loops, mask, cpu_scalar(r->k->f, node_fill(n)));
}

static bool is_in_memory(const reader *r, const node *n) {
  if (!n->stage)
    return !node_is_computed(n);
  return r->follows_nest || n->stage->group != r->stage->group || n->stage->nest != r->stage->nest;
}

ir_value element_at(reader *r, const node *n, const lane_index *at, lane_mask mask) {
  ir_builder *b = r->k->b;
  int count = 3 * (n->rank + 1);
  uintptr_t *key = NEW(b->arena, uintptr_t, count);
  key[0] = (uintptr_t)n;
  key[1] = (uintptr_t)mask.all.ptr;
  key[2] = (uintptr_t)mask.each.ptr;
  for (int axis = 0, i = 3; axis < n->rank; axis++) {
    key[i++] = (uintptr_t)at[axis].base.ptr;
    key[i++] = (uintptr_t)at[axis].stride;
    key[i++] = (uintptr_t)at[axis].offsets.ptr;
  }
  size_t bytes = (size_t)count * sizeof *key;
  ir_value value = {map_get_bytes(&r->known, key, bytes)};
  if (!IR_NULL(value))
    return value;
  if (is_in_memory(r, n)) {
    buffer memory = kernel_buffer(r->k, n);
    if (r->prefetches)
      ir_prefetch(b, buffer_address(b, &memory, at));
    value = r->prefetches ? ir_zero(b, n->element) : buffer_read(b, &memory, at, mask);
  } else {
    value = compute(r, n, at, mask);
  }
  map_put_bytes(b->arena, &r->known, key, bytes, value.ptr);
  return value;
}
