// Forward mode through a scan.
#include "autodiff/activity.h"
#include "autodiff/forward.h"

// Some of a new loop's inputs: their parameters, and the operands that feed them.
typedef struct {
  value_list parameters, operands;
} inputs;

// Some of its outputs: what a step yields, and the old loop's results that they belong to.
typedef struct {
  value_list yielded, old;
} outputs;

// A step with tangents. Each pair holds the carries' part, then the stacks'.
typedef struct {
  inputs primal_in[2], tangent_in[2];
  outputs primal_out[2], tangent_out[2];
  inputs residuals; // results of costly ops; their operands are the old values
} step;

enum { CARRIED, STACKED };

static ct_value add_input(ct_builder *b, inputs *list, ct_value like, ct_value operand) {
  ct_value parameter = graph_parameter_like(like);
  PUSH(b->arena, list->parameters, parameter);
  PUSH(b->arena, list->operands, operand);
  return parameter;
}

static void add_output(ct_builder *b, outputs *list, ct_value yielded, ct_value old) {
  PUSH(b->arena, list->yielded, yielded);
  PUSH(b->arena, list->old, old);
}

static map find_active(const forward *f, const ct_node *scan) {
  map active = {0};
  ct_values all = node_inputs(scan);
  for (int i = 0; i < all.count; i++)
    map_put(f->b->arena, &active, all.items[i], map_get(&f->tangents, all.items[i]));
  activity_of_scan(scan, &active);
  return active;
}

// Builds the step in a new body, and leaves that open.
static step build_step(forward *f, const ct_node *scan) {
  ct_builder *b = f->b;
  const ct_body *body = scan->body;
  int carries = scan_carry_count(scan);
  map active = find_active(f, scan);
  step s = {0};
  body_open(b);
  for (int i = 0; i < scan->operands.count; i++) {
    ct_value old = body->parameters.items[i], operand = ct_operand(scan, i), tangent = NULL;
    int part = i < carries ? CARRIED : STACKED;
    ct_value primal = add_input(b, &s.primal_in[part], old, mapped(&f->primals, operand));
    if (map_get(&active, old))
      tangent = add_input(b, &s.tangent_in[part], old, forward_tangent_or_zeros(f, operand));
    forward_define(f, old, primal, tangent);
  }
  EACH (node, body->nodes)
    if (f->linearizes && node->op->costly) {
      ct_value old = node->results.items[0];
      map_put(b->arena, &f->stored, old, add_input(b, &s.residuals, old, old));
    }
  forward_body(f, body);
  for (int i = 0; i < scan->results.count; i++) {
    ct_value old = body->results.items[i], result = scan->results.items[i];
    int part = i < carries ? CARRIED : STACKED;
    add_output(b, &s.primal_out[part], mapped(&f->primals, old), result);
    if (map_get(&active, result))
      add_output(b, &s.tangent_out[part], forward_tangent_or_zeros(f, old), result);
  }
  return s;
}

// Lists for the four kinds of input or output, in the order that a loop takes them.
#define JOINED(b, field, first, second, third, fourth)                                             \
  ct_join(b, ct_join(b, values_of((first).field), values_of((second).field)),                      \
          ct_join(b, values_of((third).field), values_of((fourth).field)))

// Maps a list's old results to the next of `results`, and moves past them.
static void bind_outputs(ct_builder *b, map *to, const outputs *list, ct_values *results) {
  map_all(b, to, values_of(list->old), *results);
  *results = ct_part(*results, list->old.count, results->count);
}

static void carry_both(forward *f, const ct_node *scan, const step *s) {
  ct_builder *b = f->b;
  const inputs *primal = s->primal_in, *tangent = s->tangent_in;
  ct_body *body = body_close(
      b,
      JOINED(b, parameters, primal[CARRIED], tangent[CARRIED], primal[STACKED], tangent[STACKED]),
      JOINED(b, yielded, s->primal_out[CARRIED], s->tangent_out[CARRIED], s->primal_out[STACKED],
             s->tangent_out[STACKED]));
  b->location = scan->location;
  ct_values results = scan_apply(
      body,
      JOINED(b, operands, primal[CARRIED], tangent[CARRIED], primal[STACKED], tangent[STACKED]),
      scan_length(scan), scan_is_reversed(scan));
  for (int part = CARRIED; part <= STACKED; part++) {
    bind_outputs(b, &f->primals, &s->primal_out[part], &results);
    bind_outputs(b, &f->tangents, &s->tangent_out[part], &results);
  }
}

// Builds the original loop with these values of its body as more outputs, and gives their stacks.
static ct_values stack_residuals(forward *f, const ct_node *scan, ct_values residuals) {
  ct_body body = *scan->body;
  ct_node stacking = *scan;
  body.results = ct_join(f->b, body.results, residuals);
  stacking.body = &body;
  ct_values results = replay_node(&stacking, &f->primals);
  return ct_part(results, scan->results.count, results.count);
}

// The linear loop reads each step's carries and costly results from stacks, and computes the rest
// again. Pruning then removes the stacks that it never reads.
static void split(forward *f, const ct_node *scan, const step *s) {
  ct_builder *b = f->b;
  const inputs *tangent = s->tangent_in;
  ct_values parameters = ct_join(b,
                                 JOINED(b, parameters, tangent[CARRIED], tangent[STACKED],
                                        s->primal_in[STACKED], s->primal_in[CARRIED]),
                                 values_of(s->residuals.parameters));
  ct_body *body = body_close(b, parameters,
                             ct_join(b, values_of(s->tangent_out[CARRIED].yielded),
                                     values_of(s->tangent_out[STACKED].yielded)));
  ct_values carries = ct_part(scan->body->parameters, 0, scan_carry_count(scan));
  inputs stacks = {0};
  push_all(b, &stacks.operands,
           stack_residuals(f, scan, ct_join(b, carries, values_of(s->residuals.operands))));
  if (b->failed || !body->results.count)
    return;
  ct_values results = scan_apply(
      body, JOINED(b, operands, tangent[CARRIED], tangent[STACKED], s->primal_in[STACKED], stacks),
      scan_length(scan), scan_is_reversed(scan));
  for (int part = CARRIED; part <= STACKED; part++)
    bind_outputs(b, &f->tangents, &s->tangent_out[part], &results);
}

void forward_scan(forward *f, const ct_node *scan) {
  step s = build_step(f, scan);
  if (f->linearizes)
    split(f, scan, &s);
  else
    carry_both(f, scan, &s);
}
