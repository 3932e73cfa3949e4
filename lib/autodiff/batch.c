#include "autodiff/batch.h"

#include "autodiff/activity.h"

// The maps' keys are values of the old body.
typedef struct {
  ct_builder *b;
  ct_value lanes;
  map values;
  map batched; // those whose new value has the lanes as its first axis
} batcher;

static ct_value with_lanes(const batcher *v, ct_value old) {
  ct_value x = mapped(&v->values, old);
  bool batched = is_active(&v->batched, old);
  return ct_batched_operand(&(ct_batch_args){NULL, &x, &batched, v->lanes}, 0);
}

static ct_values all_with_lanes(const batcher *v, ct_values old) {
  ct_value *items = ct_new_values(v->b, old.count);
  for (int i = 0; i < old.count; i++)
    items[i] = with_lanes(v, old.items[i]);
  return (ct_values){old.count, items};
}

// Whether `x` is a small value written into a larger one that all lanes share, as a tape starts.
static bool is_shared_but_for_a_slice(const batcher *v, ct_value x) {
  return ct_defined_by(x, &ct_op_stack_set) && !is_active(&v->batched, ct_operand(x->node, 0));
}

static void take_lane(const batcher *v, loop *l, map *lane, ct_values inputs) {
  for (int i = 0; i < inputs.count; i++) {
    ct_value old = inputs.items[i], x = mapped(&v->values, old);
    if (map_get(lane, old))
      continue;
    if (!is_active(&v->batched, old)) {
      map_put(v->b->arena, lane, old, x);
    } else if (is_shared_but_for_a_slice(v, old)) { // each lane makes its own, so none is stacked
      take_lane(v, l, lane, old->node->operands);
      replay_node(old->node, lane);
    } else {
      map_put(v->b->arena, lane, old, loop_slice(l, x));
    }
  }
}

// Serves any op. Each lane runs alone, so it does just what it would have done unbatched.
static void loop_over_lanes(batcher *v, const ct_node *node) {
  map lane = {0};
  loop l = loop_begin(v->b, (loop_form){.length = v->lanes});
  take_lane(v, &l, &lane, node_inputs(node));
  ct_values results = replay_node(node, &lane);
  for (int i = 0; i < results.count; i++)
    loop_stack(&l, (loop_output){results.items[i], &v->values, node->results.items[i]});
  loop_end(&l);
}

static ct_value batch_elementwise(const ct_batch_args *op) {
  ct_values old = op->node->operands;
  ct_value *operands = ct_new_values(op->node->builder, old.count);
  ct_number number;
  for (int i = 0; i < old.count; i++)
    operands[i] = ct_known(op->operands[i], &number) ? op->operands[i] : ct_batched_operand(op, i);
  return ct_at(ct_reapply(op->node, (ct_values){old.count, operands}), 0);
}

static void batch_op(batcher *v, const ct_node *node) {
  ct_value (*rule)(const ct_batch_args *) =
      ct_is_elementwise(node->op) ? batch_elementwise : node->op->batch;
  bool *batched = NEW(v->b->arena, bool, node->operands.count);
  for (int i = 0; i < node->operands.count; i++)
    batched[i] = is_active(&v->batched, ct_operand(node, i));
  ct_batch_args args = {node, mapped_all(v->b, &v->values, node->operands).items, batched,
                        v->lanes};
  ct_value result = rule ? rule(&args) : NULL;
  if (result)
    map_put(v->b->arena, &v->values, node->results.items[0], result);
  else
    loop_over_lanes(v, node);
}

static void batch_nodes(batcher *v, const ct_body *body);

// All lanes take the same steps, so the body is batched. A stack's axis stays first in the loop.
static void batch_scan(batcher *v, const ct_node *scan) {
  const ct_body *body = scan->body;
  int carries = scan_carry_count(scan);
  ct_value *operands = ct_new_values(v->b, scan->operands.count);
  for (int i = 0; i < scan->operands.count; i++) {
    bool batched = is_active(&v->batched, body->parameters.items[i]);
    operands[i] =
        batched ? with_lanes(v, ct_operand(scan, i)) : mapped(&v->values, ct_operand(scan, i));
    operands[i] = batched && i >= carries ? ct_swap_leading(operands[i]) : operands[i];
  }
  loop l = loop_begin(v->b, mapped_form(scan, &v->values));
  for (int i = 0; i < scan->operands.count; i++)
    map_put(v->b->arena, &v->values, body->parameters.items[i],
            (i < carries ? loop_carry : loop_slice)(&l, operands[i]));
  batch_nodes(v, body);
  for (int i = 0; i < scan->results.count; i++) {
    ct_value old = body->results.items[i], result = scan->results.items[i];
    ct_value y = is_active(&v->batched, result) ? with_lanes(v, old) : mapped(&v->values, old);
    (i < carries ? loop_next : loop_stack)(&l, (loop_output){y, &v->values, result});
  }
  v->b->location = scan->location;
  ct_values results = loop_end(&l);
  for (int i = carries; i < results.count; i++)
    if (is_active(&v->batched, scan->results.items[i]))
      map_put(v->b->arena, &v->values, scan->results.items[i], ct_swap_leading(results.items[i]));
}

// Whether a step may run in every lane and be discarded in some. It must not be able to fail, and
// masks must pass through all the ops that have tangents, to keep those lanes out of derivatives.
static bool is_selectable(const ct_node *scan) {
  ct_builder *b = scan->builder;
  const ct_body *body = scan->body;
  loop_form form = scan_form(scan);
  bool selectable = scan_carry_count(scan) == scan->results.count &&
                    scan->operands.count == scan->results.count && !(form.count && form.stops);
  map integers = {0};
  EACH (node, body->nodes) {
    selectable &= !node->op->effects && !node->body && node->op != &ct_op_call;
    if (!ct_is_float(node->results.items[0]->dtype))
      activate(&integers, node->results.items[0]);
  }
  node_list floats = body_trace(b, body, body->results, &integers, &(value_list){0});
  EACH (node, floats)
    selectable &= ct_is_elementwise(node->op) || node->op == &ct_op_broadcast ||
                  node->op == &ct_op_stop_gradient;
  return selectable;
}

// The carries after a step that only these lanes take.
static ct_values step_where(batcher *v, const ct_body *body, ct_value runs, ct_values carries) {
  map_all(v->b, &v->values, body->parameters, carries);
  for (int i = 0; i < carries.count; i++)
    activate(&v->batched, body->parameters.items[i]);
  activity_of_body(body, &v->batched, THROUGH_EVERYTHING);
  batch_nodes(v, body);
  ct_value *next = ct_new_values(v->b, carries.count);
  for (int i = 0; i < carries.count && !v->b->failed; i++) {
    ct_value x = carries.items[i],
             mask = ct_broadcast(runs, x->shape, ct_first_axes(ct_rank(x)) - 1);
    next[i] = ct_where(mask, with_lanes(v, body->results.items[i]), x);
  }
  return (ct_values){carries.count, next};
}

// The lanes step together for as long as any has steps left.
static ct_values select_lanes(batcher *v, const ct_node *scan) {
  ct_builder *b = v->b;
  loop_form form = mapped_form(scan, &v->values);
  ct_values first = all_with_lanes(v, scan->operands);
  ct_value steps = steps_of(b, form), zero = ct_size(b, 0);
  if (form.branch && form.count && form.length && ct_static(form.length) == 1)
    return step_where(v, scan->body, ct_less(zero, steps), first);
  form.count = form.count ? ct_max_or_lowest(steps, ct_axis(0)) : NULL;
  ct_value starts = form.stops ? ct_any(ct_at(first, 0), CT_ALL) : zero;
  loop l = loop_begin(b, form);
  ct_value turn = loop_carry(&l, starts);
  ct_values carries = loop_carry_all(&l, first);
  ct_value runs = form.stops ? ct_at(carries, 0) : ct_less(turn, steps);
  ct_values next = step_where(v, scan->body, runs, carries);
  b->location = scan->location;
  loop_next(
      &l, (loop_output){form.stops ? ct_any(ct_at(next, 0), CT_ALL) : ct_add(turn, ct_size(b, 1))});
  loop_next_all(&l, next);
  ct_values results = loop_end(&l);
  return ct_part(results, 1, results.count);
}

static void batch_node(batcher *v, const ct_node *node) {
  ct_builder *b = v->b;
  b->location = node->location;
  if (!any_in(&v->batched, node_inputs(node)))
    replay_node(node, &v->values);
  else if (node->op == &ct_op_call)
    map_all(b, &v->values, node->results,
            call_apply(b, ir_get_text(call_function(node), "sym_name"),
                       all_with_lanes(v, node->operands), call_levels(node) + 1));
  else if (!node->body)
    batch_op(v, node);
  else if (!steps_are_active(node, &v->batched))
    batch_scan(v, node);
  else if (is_selectable(node))
    map_all(b, &v->values, node->results, select_lanes(v, node));
  else
    loop_over_lanes(v, node);
}

static void batch_nodes(batcher *v, const ct_body *body) {
  EACH (node, body->nodes)
    if (!v->b->failed)
      batch_node(v, node);
}

ct_values batch_body(const ct_body *body, ct_values operands) {
  batcher v = {.b = body->builder, .lanes = ct_extent(operands.items[0], 0)};
  map_all(v.b, &v.values, body->parameters, operands);
  for (int i = 0; i < body->parameters.count; i++)
    activate(&v.batched, body->parameters.items[i]);
  activity_of_body(body, &v.batched, THROUGH_EVERYTHING);
  batch_nodes(&v, body);
  return all_with_lanes(&v, body->results);
}
