// A scheduled function: its workspace, its groups in order, and its control flow.
#include "cpu/kernel.h"
#include "cpu/lap.h"
#include "runtime/abi.h"
#include "schedule/schedule.h"

typedef struct {
  cpu_function *f;
  cpu_slots slots;
  ir_value scratch; // where the slots end
} program;

static ir_value slot_address(const program *p, int64_t slot) {
  return cpu_locate(p->f, cpu_frame_field(p->f, FRAME_WORKSPACE), cpu_slot(p->slots, slot));
}

static int64_t spare_slot(const node *carry) {
  return ir_int_item(ir_get(carry->op, PLAN_SPARES), ir_position(carry->value) - 1);
}

static int64_t slot_of(const node *n) {
  if (n->kind == NODE_OUTCOME)
    return n->home == n ? ir_int_item(ir_get(n->op, PLAN_OUTCOMES), ir_position(n->value)) : -1;
  return n->kind == NODE_CARRY ? spare_slot(n) : ir_get_int(n->op, PLAN_SLOT, -1);
}

static void emit_body(program *p, const graph_body *body);

// Each step computes a carry's next value into its spare, and the two buffers then change places.
static void emit_loop(program *p, const node *loop) {
  cpu_function *f = p->f;
  ir_builder *b = f->b;
  const graph_body *body = loop->inner;
  LIST(ir_value) pairs = {0}, swapped = {0};
  EACH (carry, body->arguments)
    if (spare_slot(carry) >= 0) {
      PUSH(b->arena, pairs, cpu_address(f, loop->inputs.at[carry_at].source->home));
      PUSH(b->arena, pairs, slot_address(p, spare_slot(carry)));
    }
  bool flag_stays = body->arguments.count && spare_slot(body->arguments.at[0]) < 0;
  ir_values pointers =
      cpu_open_loop(f, loop, (ir_values){pairs.at, pairs.count},
                    flag_stays ? cpu_address(f, loop->inputs.at[0].source->home) : IR_NONE);
  EACH (carry, body->arguments) {
    ir_value present = cpu_address(f, loop->inputs.at[carry_at].source->home), next = present;
    if (spare_slot(carry) >= 0) {
      present = pointers.at[swapped.count];
      next = pointers.at[swapped.count + 1];
      PUSH(b->arena, swapped, next);
      PUSH(b->arena, swapped, present);
    }
    cpu_set_address(f, body->end->inputs.at[carry_at].source->home, next);
    cpu_set_address(f, carry, present);
  }
  emit_body(p, body);
  ir_value steps = cpu_close_loop(f, (ir_values){swapped.at, swapped.count});

  // After an odd number of steps, the last values are in the spares.
  ir_value parity = ir_and(b, steps, ir_i64(b, 1));
  ir_if(b, ir_compare(b, IR_NE, parity, ir_i64(b, 0)));
  EACH (carry, body->arguments)
    if (spare_slot(carry) >= 0)
      ir_copy_bytes(b, cpu_address(f, loop->inputs.at[carry_at].source->home),
                    slot_address(p, spare_slot(carry)), cpu_size_of(f, carry));
  ir_end(b, NO_VALUES);
}

static void emit_side(void *data, const graph_body *side) {
  const program *p = data;
  EACH (outcome, side->owner->outcomes)
    cpu_set_address(p->f, side->end->inputs.at[outcome_at].source->home,
                    cpu_address(p->f, outcome));
  emit_body(data, side);
}

static void emit_call(cpu_function *f, const node *call) {
  LIST(ir_value) addresses = {0};
  EACH (input, call->inputs)
    PUSH(f->b->arena, addresses, cpu_address(f, input.source->home));
  EACH (outcome, call->outcomes)
    PUSH(f->b->arena, addresses, cpu_address(f, outcome));
  cpu_call_host(f, call, (ir_values){addresses.at, addresses.count});
}

static void emit_body(program *p, const graph_body *body) {
  group_list groups = groups_of(p->f->b->arena, body);
  cpu_closure part = {0};
  EACH (g, groups) {
    cpu_next_part(p->f, &part);
    const node *first = g.stages.at[0]->node;
    p->f->b->location = mlirOperationGetLocation(first->op);
    if (first->kind == NODE_LOOP)
      emit_loop(p, first);
    else if (first->kind == NODE_BRANCH)
      cpu_branch(p->f, first, emit_side, p);
    else if (first->kind == NODE_CALL)
      emit_call(p->f, first);
    else
      emit_group(p->f, g, p->scratch);
    if (p->f->target->timed)
      cpu_emit_lap(p->f, g);
    ir_fence(p->f->b);
  }
  cpu_end_part(p->f, &part);
}

void cpu_emit_scheduled(cpu_function *f) {
  program p = {f};
  EACH (n, f->graph->nodes)
    if (slot_of(n) >= 0)
      cpu_slot_holds(f, &p.slots, slot_of(n), cpu_size_of(f, n));
  cpu_place_slots(f, p.slots, &f->workspace);
  p.scratch = f->workspace;
  EACH (n, f->graph->nodes)
    if (n->kind != NODE_CARRY && slot_of(n) >= 0)
      cpu_set_address(f, n, slot_address(&p, slot_of(n)));
  EACH (result, f->graph->body->end->inputs)
    cpu_set_address(f, result.source->home, cpu_result_address(f, result_at));
  emit_body(&p, f->graph->body);
}
