#include "autodiff/snapshots.h"

#include "autodiff/residuals.h"
#include "autodiff/split.h"

// A loop that names no number of snapshots gets as many as fit this budget, within these bounds.
enum { DEFAULT_BYTES = 16 << 20, FEWEST_SNAPSHOTS = 8, MOST_SNAPSHOTS = 64 };

// A tape: the place of its last snapshot, a stack of their steps, then a stack for each primal
// carry. The stacks have one place more than there are snapshots, for the carries of the step at
// hand.
enum { TOP, STEPS, STATES };

// Those of a loop's carries, or of its stacks, that are primal.
static ct_values primal_part(const schedule *s, ct_values values, bool carried,
                             ct_values deciding) {
  int carries = scan_carry_count(s->scan);
  value_list part = {0};
  for (int i = carried ? 0 : carries; i < (carried ? carries : values.count); i++)
    if (!is_active(s->linear, deciding.items[i]))
      PUSH(s->scan->builder->arena, part, values.items[i]);
  return values_of(part);
}

static ct_values primal_results(const schedule *s, ct_values values, bool carried) {
  return primal_part(s, values, carried, s->scan->results);
}

static ct_values primal_inputs(const schedule *s, ct_values values, bool carried) {
  return primal_part(s, values, carried, s->scan->body->parameters);
}

static ct_value plus(ct_value x, int64_t amount) {
  return x ? ct_add(x, ct_size(x->builder, amount)) : NULL;
}

ct_value snapshots_position(const schedule *s, ct_value step) {
  return scan_form(s->scan).reverse ? ct_sub(plus(s->steps, -1), step) : step;
}

static void enter_step(const schedule *s, ct_values state, ct_value step) {
  ct_builder *b = s->scan->builder;
  ct_values parameters = s->scan->body->parameters;
  ct_values slices = primal_inputs(s, parameters, false);
  ct_values stacks = mapped_all(b, s->values, primal_inputs(s, s->scan->operands, false));
  map_all(b, s->values, primal_inputs(s, parameters, true), state);
  for (int i = 0; i < slices.count; i++)
    map_put(b->arena, s->values, slices.items[i],
            stack_get(stacks.items[i], snapshots_position(s, step)));
}

// Takes primal steps from `first` on. Gives the carries, then `outputs`
// with those steps' slices written, then the next step's number.
static ct_values advance(const schedule *s, loop_form form, ct_value first, ct_values state,
                         ct_values outputs) {
  ct_builder *b = s->scan->builder;
  const ct_body *body = s->scan->body;
  loop l = loop_begin(b, form);
  ct_values carried = loop_carry_all(&l, state), stacks = loop_carry_all(&l, outputs);
  ct_value step = loop_carry(&l, first);
  enter_step(s, carried, step);
  replay_primal(body, s->linear, s->values);
  b->location = s->scan->location;
  loop_next_all(&l, mapped_all(b, s->values, primal_results(s, body->results, true)));
  ct_values slices = mapped_all(b, s->values, primal_results(s, body->results, false));
  for (int i = 0; i < stacks.count; i++)
    loop_next(&l, (loop_output){
                      stack_set(stacks.items[i], slices.items[i], snapshots_position(s, step))});
  loop_next(&l, (loop_output){plus(step, 1)});
  return loop_end(&l);
}

// How far to go before the next snapshot, to reverse `steps` steps, two at least, with `slots`
// snapshots. With s slots and r sweeps, B(s, r) = (s + r)! / (s! r!) steps can be reversed. For the
// least r that suffices, the stride max(B(s, r - 2), steps - B(s - 1, r), 1) repeats the fewest.
static ct_value best_stride(ct_builder *b, ct_value steps, ct_value slots) {
  ct_value zero = ct_size(b, 0), one = ct_size(b, 1);
  loop l = loop_begin(b, (loop_form){.stops = true});
  loop_carry(&l, ct_scalar(b, CT_BOOL, (ct_number){.integer = true}));
  ct_value sweeps = plus(loop_carry(&l, zero), 1);
  ct_value reach = loop_carry(&l, one), before = loop_carry(&l, zero);
  loop_carry(&l, zero);
  ct_value next = ct_floor_div(ct_mul(reach, ct_add(slots, sweeps)), sweeps);
  loop_next_all(&l, CT_VALUES(ct_less(next, steps), sweeps, next, reach, before));
  ct_values last = loop_end(&l);
  ct_value with_one_less = ct_sub(ct_at(last, 2), ct_at(last, 3));
  return ct_maximum(ct_maximum(ct_at(last, 4), ct_sub(steps, with_one_less)), one);
}

static ct_values top_state(ct_builder *b, ct_values tape) {
  ct_value *state = ct_new_values(b, tape.count);
  for (int i = STATES; i < tape.count; i++)
    state[i - STATES] = stack_get(tape.items[i], tape.items[TOP]);
  return (ct_values){tape.count < STATES ? 0 : tape.count - STATES, state};
}

// Pushes snapshots until the last one is that of step `target`. Gives the tape, then `outputs`.
static ct_values seek(const schedule *s, ct_values first, ct_value target, ct_values outputs) {
  ct_builder *b = s->scan->builder;
  ct_value behind = ct_less(stack_get(ct_at(first, STEPS), ct_at(first, TOP)), target);
  loop l = loop_begin(b, (loop_form){.stops = true});
  loop_carry(&l, behind);
  ct_values tape = loop_carry_all(&l, first), stacks = loop_carry_all(&l, outputs);
  ct_value from = stack_get(ct_at(tape, STEPS), ct_at(tape, TOP)), top = plus(ct_at(tape, TOP), 1);
  ct_value stride =
      best_stride(b, ct_sub(plus(target, 1), from), ct_sub(s->snapshots, ct_at(tape, TOP)));
  ct_values state = top_state(b, tape);
  ct_values after = advance(s, (loop_form){.count = stride}, from, state, stacks);
  ct_value to = ct_add(from, stride);
  loop_next_all(&l, CT_VALUES(ct_less(to, target), top, stack_set(ct_at(tape, STEPS), to, top)));
  for (int i = 0; i < state.count; i++)
    loop_next(&l, (loop_output){stack_set(tape.items[STATES + i], ct_at(after, i), top)});
  loop_next_all(&l, ct_part(after, state.count, state.count + stacks.count));
  ct_values results = loop_end(&l);
  return ct_part(results, 1, results.count);
}

ct_values snapshots_restore(const schedule *s, ct_values tape, ct_value step) {
  ct_builder *b = s->scan->builder;
  tape = seek(s, tape, step, CT_NONE);
  enter_step(s, top_state(b, tape), step);
  return tape.count ? ct_with_item(tape, TOP, plus(tape.items[TOP], -1)) : tape;
}

ct_value snapshots_count(const ct_node *scan, const map *linear) {
  ct_builder *b = scan->builder;
  loop_form form = scan_form(scan);
  int64_t named = form.snapshots ? form.snapshots : b->mode.snapshots;
  ct_values carries = ct_part(scan->body->parameters, 0, scan_carry_count(scan));
  ct_value fitting =
      ct_floor_div(ct_size(b, DEFAULT_BYTES), plus(primal_bytes(b, carries, linear), 1));
  fitting =
      ct_maximum(ct_minimum(fitting, ct_size(b, MOST_SNAPSHOTS)), ct_size(b, FEWEST_SNAPSHOTS));
  ct_value count = named ? ct_size(b, named) : fitting;
  return form.length ? ct_minimum(count, plus(form.length, 1)) : count;
}

static ct_values first_tape(const schedule *s, ct_values state) {
  ct_builder *b = s->scan->builder;
  ct_value zero = ct_size(b, 0), places = plus(s->snapshots, 1);
  value_list tape = {0};
  push_all(b, &tape, CT_VALUES(zero, stack_of_zeros(zero, places)));
  for (int i = 0; i < state.count; i++)
    PUSH(b->arena, tape, stack_set(stack_of_zeros(state.items[i], places), state.items[i], zero));
  return values_of(tape);
}

// The first sweep gives the loop's results, and leaves the snapshots that the adjoint starts from.
static void sweep(schedule *s) {
  ct_builder *b = s->scan->builder;
  ct_values stacked = primal_results(s, s->scan->results, false);
  ct_value *zeros = ct_new_values(b, stacked.count);
  for (int i = 0; i < stacked.count; i++)
    zeros[i] = ct_full_like(stacked.items[i], 0);
  ct_value last = plus(s->steps, -1);
  int size = s->tape.count;
  ct_values swept = seek(s, s->tape, last, (ct_values){stacked.count, zeros});
  s->tape = ct_part(swept, 0, size);
  loop_form once = {.length = ct_size(b, 1), .count = s->steps, .branch = true};
  map_all(b, s->values, ct_join(b, primal_results(s, s->scan->results, true), stacked),
          advance(s, once, last, top_state(b, s->tape), ct_part(swept, size, swept.count)));
}

ct_value snapshots_count_steps(const ct_node *scan, const map *linear, map *values) {
  ct_builder *b = scan->builder;
  schedule s = {scan, linear, values};
  loop_form form = mapped_form(scan, values);
  ct_values state = mapped_all(b, values, primal_inputs(&s, scan->operands, true));
  ct_values results = advance(&s, form, ct_size(b, 0), state, CT_NONE);
  map_all(b, values, primal_results(&s, scan->results, true), results);
  return form.stops ? ct_at(results, state.count) : steps_of(b, form);
}

schedule *snapshots_forward(const ct_node *scan, const map *linear, map *values) {
  ct_builder *b = scan->builder;
  loop_form form = mapped_form(scan, values);
  schedule *s = NEW(b->arena, schedule, 1);
  *s = (schedule){scan, linear, values, snapshots_count(scan, linear)};
  b->location = scan->location;
  s->tape = first_tape(s, mapped_all(b, values, primal_inputs(s, scan->operands, true)));
  // A schedule needs the number of steps, so a while loop runs once to count them.
  s->steps = form.stops ? snapshots_count_steps(scan, linear, values) : steps_of(b, form);
  if (!form.stops)
    sweep(s);
  return s;
}
