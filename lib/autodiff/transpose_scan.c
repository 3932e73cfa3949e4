// The transpose of a linear scan: a scan in the other direction.
//
// It carries the cotangents of the carries, and an accumulator for each linear value that the body
// reads from outside. It scans the cotangents of the outputs and the stacks that are not linear,
// and stacks the cotangents of those that are.
#include "autodiff/transpose.h"

typedef struct {
  value_list parameters, operands, yielded;
} loop_part;

// The cotangent of a value from outside the loop.
typedef struct {
  ct_value of;
  term before;     // its sum so far, which the accumulator starts from
  term parameters; // the accumulator and its mask, in the body
  int place;       // of the accumulator among the carries; -1 if no step adds to it
  bool masked;     // its mask is the next carry
} accumulator;

typedef struct {
  transposer *t;
  const ct_node *scan;
  int carries;
  loop_part carried, stacked;
  LIST(accumulator) accumulators;
  value_list stacks; // the linear ones whose cotangents the loop outputs
} reversal;

static void add_input(ct_builder *b, loop_part *part, ct_value parameter, ct_value operand) {
  PUSH(b->arena, part->parameters, parameter);
  PUSH(b->arena, part->operands, operand);
}

// The cotangents of the loop's results: dense for a carry, and null for an output that has none.
static ct_values take_seeds(reversal *r) {
  ct_values results = r->scan->results;
  ct_value *seeds = ct_new_values(r->t->b, results.count);
  for (int i = 0; i < results.count; i++)
    seeds[i] = i < r->carries ? transpose_take_dense(r->t, results.items[i])
                              : term_value(transpose_take(r->t, results.items[i]));
  return (ct_values){results.count, seeds};
}

static void take_accumulators(reversal *r) {
  ct_values captures = r->scan->body->captures;
  for (int i = 0; i < captures.count; i++)
    if (transpose_sum(r->t, captures.items[i]))
      PUSH(r->t->b->arena, r->accumulators,
           (accumulator){captures.items[i], transpose_take(r->t, captures.items[i])});
}

// Declares the new body's inputs, and gives the cotangents of the old body's results.
static ct_values open_step(reversal *r, ct_values seeds) {
  transposer *t = r->t;
  ct_builder *b = t->b;
  const ct_body *body = r->scan->body;
  ct_value *cotangents = ct_new_values(b, seeds.count);
  for (int i = 0; i < seeds.count; i++)
    if (seeds.items[i]) {
      cotangents[i] = graph_parameter_like(body->results.items[i]);
      add_input(b, i < r->carries ? &r->carried : &r->stacked, cotangents[i], seeds.items[i]);
    }
  for (int i = 0; i < body->parameters.count; i++) {
    ct_value old = body->parameters.items[i], operand = ct_operand(r->scan, i);
    if (i < r->carries || transpose_sum(t, operand)) {
      transpose_mark_linear(t, old);
    } else {
      map_put(b->arena, &t->values, old, graph_parameter_like(old));
      add_input(b, &r->stacked, mapped(&t->values, old), mapped(&t->values, operand));
    }
  }
  for (int i = 0; i < r->accumulators.count; i++) {
    accumulator *a = &r->accumulators.at[i];
    a->parameters = (term){graph_parameter_like(a->of), graph_parameter(b, CT_BOOL, a->of->shape),
                           .applied = true};
    cotangent_add(transpose_sum(t, a->of), a->parameters);
  }
  return (ct_values){seeds.count, cotangents};
}

static void carry_accumulator(reversal *r, accumulator *a) {
  ct_builder *b = r->t->b;
  term next = transpose_take(r->t, a->of);
  a->place = next.value == a->parameters.value ? -1 : r->carried.yielded.count;
  a->masked = next.mask && next.strict;
  if (a->place < 0)
    return;
  add_input(b, &r->carried, a->parameters.value,
            a->before.value ? term_value(a->before) : ct_full_like(a->of, 0));
  PUSH(b->arena, r->carried.yielded, term_value(next));
  if (a->masked) {
    add_input(b, &r->carried, a->parameters.mask, uniform_mask(a->of, false));
    PUSH(b->arena, r->carried.yielded, next.mask);
  }
}

static ct_body *close_step(reversal *r) {
  ct_builder *b = r->t->b;
  ct_values parameters = r->scan->body->parameters;
  for (int i = 0; i < r->carries; i++)
    PUSH(b->arena, r->carried.yielded, transpose_take_dense(r->t, parameters.items[i]));
  for (int i = 0; i < r->accumulators.count; i++)
    carry_accumulator(r, &r->accumulators.at[i]);
  for (int i = r->carries; i < parameters.count; i++) {
    ct_value x = parameters.items[i];
    ct_value cotangent = transpose_sum(r->t, x) ? term_value(transpose_take(r->t, x)) : NULL;
    if (cotangent) {
      PUSH(b->arena, r->stacked.yielded, cotangent);
      PUSH(b->arena, r->stacks, ct_operand(r->scan, i));
    }
  }
  return body_close(b,
                    ct_join(b, values_of(r->carried.parameters), values_of(r->stacked.parameters)),
                    ct_join(b, values_of(r->carried.yielded), values_of(r->stacked.yielded)));
}

// Work that does not vary has been moved ahead of the loop, so its cotangent must keep the mask
// that it would have had inside: where some step used it.
static term after_loop(const reversal *r, const accumulator *a, ct_values results) {
  if (a->place < 0)
    return a->before;
  ct_value runs = ct_less(ct_size(r->t->b, 0), scan_length(r->scan));
  term t = {0};
  if (a->masked || !ct_is_number(runs, true))
    t = (term){.mask =
                   a->masked ? ct_at(results, a->place + 1) : ct_broadcast_to(runs, a->of->shape),
               .strict = true,
               .applied = true};
  if (a->before.value) {
    t = term_union(a->before, t);
    t.applied = a->before.strict || a->before.applied;
  }
  t.value = ct_at(results, a->place);
  return t;
}

static void contribute(const reversal *r, ct_value x, term t) {
  cotangent_sum *sum = transpose_sum(r->t, x);
  if (sum)
    cotangent_add(sum, t);
}

void transpose_scan(transposer *t, const ct_node *scan) {
  ct_builder *b = t->b;
  reversal r = {t, scan, scan_carry_count(scan)};
  ct_values seeds = take_seeds(&r), results = CT_NONE;
  take_accumulators(&r);
  body_open(b);
  transpose_body(t, scan->body, open_step(&r, seeds));
  ct_body *body = close_step(&r);
  b->location = scan->location;
  if (body && body->results.count)
    results =
        scan_apply(body, ct_join(b, values_of(r.carried.operands), values_of(r.stacked.operands)),
                   scan_length(scan), !scan_is_reversed(scan));
  EACH (a, r.accumulators)
    contribute(&r, a.of, after_loop(&r, &a, results));
  for (int i = 0; i < r.carries; i++)
    contribute(&r, ct_operand(scan, i), (term){ct_at(results, i)});
  EACH (stack, r.stacks)
    contribute(&r, stack, (term){ct_at(results, r.carried.yielded.count + stack_at)});
}
