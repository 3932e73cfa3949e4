// The transpose of a loop: a loop in the other direction.
//
// It carries the cotangents of the linear carries, and an accumulator for each linear value that
// the body reads from outside. It scans the cotangents of the outputs and the primal stacks, and
// stacks the cotangents of the linear ones. With snapshots it carries the tape too, and has no
// length: it indexes what it would have scanned, and adds to an accumulator what it would have
// stacked.
#include "autodiff/transpose.h"

// The cotangent of a value from outside the loop.
typedef struct {
  ct_value of;
  term before;    // its sum so far, which the accumulator starts from
  ct_value start; // the value of that
  term carried;   // the accumulator and its mask, in the body
  bool strict;    // a branch shapes that mask
} accumulator;

typedef struct {
  transposer *t;
  const ct_node *scan;
  const schedule *snapshots;
  int carries;
  loop loop;
  ct_value position; // of this step's slices, with snapshots
  LIST(accumulator) accumulators;
  // The loop's results: by old parameter, and by the value that an accumulator belongs to.
  map cotangents, sums, masks;
} reversal;

static bool is_linear(const reversal *r, ct_value x) {
  return is_active(r->t->linear, x);
}

// The cotangents of the loop's results: dense for a linear carry, and else null for zero.
static ct_values take_seeds(reversal *r) {
  ct_values results = r->scan->results;
  ct_value *seeds = ct_new_values(r->t->b, results.count);
  for (int i = 0; i < results.count; i++)
    seeds[i] = i < r->carries && is_linear(r, results.items[i])
                   ? transpose_take_dense(r->t, results.items[i])
                   : term_value(transpose_take(r->t, results.items[i]));
  return (ct_values){results.count, seeds};
}

static void take_accumulators(reversal *r) {
  ct_builder *b = r->t->b;
  ct_values stacks = ct_part(r->scan->operands, r->carries, r->scan->operands.count);
  ct_values outside = ct_join(b, r->scan->body->captures, r->snapshots ? stacks : CT_NONE);
  map seen = {0};
  for (int i = 0; i < outside.count; i++) {
    ct_value x = outside.items[i];
    if (!is_linear(r, x) || is_active(&seen, x))
      continue;
    activate(&seen, x);
    term before = transpose_take(r->t, x);
    PUSH(b->arena, r->accumulators,
         (accumulator){x, before, before.value ? term_value(before) : ct_full_like(x, 0)});
  }
}

static void open_loop(reversal *r) {
  ct_builder *b = r->t->b;
  const schedule *s = r->snapshots;
  loop_form form = mapped_form(r->scan, &r->t->values);
  form.reverse = !form.reverse;
  ct_value last = s ? ct_sub(s->steps, ct_size(b, 1)) : NULL;
  r->loop = loop_begin(b, s ? (loop_form){.count = s->steps, .snapshots = form.snapshots} : form);
  if (!s)
    return;
  ct_value step = loop_carry(&r->loop, last);
  loop_next(&r->loop, (loop_output){ct_sub(step, ct_size(b, 1))});
  loop_next_all(&r->loop, snapshots_restore(s, loop_carry_all(&r->loop, s->tape), step));
  r->position = snapshots_position(s, step);
}

// Declares the new body's inputs, and gives the cotangents of the old body's results.
static ct_values open_step(reversal *r, ct_values seeds) {
  transposer *t = r->t;
  ct_value *cotangents = ct_new_values(t->b, seeds.count);
  for (int i = 0; i < seeds.count; i++)
    if (seeds.items[i] && i < r->carries)
      cotangents[i] = loop_carry(&r->loop, seeds.items[i]);
    else if (seeds.items[i])
      cotangents[i] = r->snapshots ? stack_get(seeds.items[i], r->position)
                                   : loop_slice(&r->loop, seeds.items[i]);
  ct_values parameters = r->scan->body->parameters;
  for (int i = r->carries; i < parameters.count && !r->snapshots; i++)
    if (!is_linear(r, parameters.items[i]))
      map_put(t->b->arena, &t->values, parameters.items[i],
              loop_slice(&r->loop, mapped(&t->values, ct_operand(r->scan, i))));
  for (int i = 0; i < r->accumulators.count; i++) {
    accumulator *a = &r->accumulators.at[i];
    a->carried = (term){graph_parameter_like(a->of), graph_parameter(t->b, CT_BOOL, a->of->shape),
                        .applied = true};
    transpose_add(t, a->of, a->carried);
  }
  return (ct_values){seeds.count, cotangents};
}

// An accumulator joins the loop only if a step adds to it, and its mask only if some elements may
// stay untouched. The mask is updated in place, as the sum is.
static void carry_accumulator(reversal *r, accumulator *a) {
  term next = transpose_take(r->t, a->of);
  if (next.value == a->carried.value)
    return;
  loop_adopt(&r->loop, a->carried.value, a->start);
  loop_next(&r->loop, (loop_output){term_value(next), &r->sums, a->of});
  if (!next.mask || (a->before.value && !a->before.mask))
    return;
  a->strict = next.strict;
  loop_adopt(&r->loop, a->carried.mask,
             a->before.value ? a->before.mask : uniform_mask(a->of, false));
  loop_next(&r->loop, (loop_output){next.mask, &r->masks, a->of});
}

static void close_step(reversal *r) {
  transposer *t = r->t;
  ct_values parameters = r->scan->body->parameters;
  for (int i = 0; i < parameters.count; i++) {
    ct_value x = parameters.items[i], stack = ct_operand(r->scan, i);
    if (i < r->carries && is_linear(r, x))
      loop_next(&r->loop, (loop_output){transpose_take_dense(t, x), &r->cotangents, x});
    ct_value slice = term_value(transpose_take(t, x));
    if (slice && r->snapshots)
      transpose_add(t, stack,
                    (term){stack_add(transpose_take_dense(t, stack), slice, r->position)});
    else if (slice)
      loop_stack(&r->loop, (loop_output){slice, &r->cotangents, x});
  }
  for (int i = 0; i < r->accumulators.count; i++)
    carry_accumulator(r, &r->accumulators.at[i]);
}

// Work that does not vary has been moved ahead of the loop, so its cotangent must keep the mask
// that it would have had inside: where some step used it.
static term after_loop(const reversal *r, const accumulator *a, ct_value runs) {
  ct_value sum = map_get(&r->sums, a->of), mask = map_get(&r->masks, a->of);
  if (!sum)
    return a->before;
  bool surely_runs = ct_is_number(runs, true);
  term t = {0};
  if (mask)
    t = (term){.mask = mask, .strict = a->strict || a->before.strict || !surely_runs};
  else if (!surely_runs)
    t = (term){.mask = ct_broadcast_to(runs, a->of->shape), .strict = true};
  if (!mask && a->before.value)
    t = term_union(a->before, t);
  t.applied = !a->before.value || a->before.strict || a->before.applied;
  t.value = sum;
  return t;
}

void transpose_scan(transposer *t, const ct_node *scan, const schedule *snapshots) {
  reversal r = {t, scan, snapshots, scan_carry_count(scan)};
  t->b->location = scan->location;
  ct_values seeds = take_seeds(&r);
  take_accumulators(&r);
  open_loop(&r);
  transpose_body(t, scan->body, open_step(&r, seeds));
  t->b->location = scan->location;
  close_step(&r);
  loop_end(&r.loop);
  ct_value runs = ct_less(ct_size(t->b, 0), steps_of(t->b, r.loop.form));
  EACH (a, r.accumulators)
    transpose_add(t, a.of, after_loop(&r, &a, runs));
  for (int i = 0; i < scan->operands.count; i++)
    transpose_add(t, ct_operand(scan, i),
                  (term){map_get(&r.cotangents, scan->body->parameters.items[i])});
}
