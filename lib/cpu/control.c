#include "cpu/control.h"

#include "cpu/merge.h"
#include "runtime/abi.h"

enum { PART_OPS = 3000, ORDERED_STEPS = 24 };

cpu_closure cpu_open_closure(cpu_function *f, const char *kind) {
  ir_builder *b = f->b;
  cpu_closure closure = {cpu_symbol(f, kind)};
  closure.body = ir_native_function(b, closure.name, false,
                                    IR_TYPES(ir_pointer_type(b), ir_int_type(b, 64)), (ir_type){0});
  ir_enter(b, closure.body);
  return closure;
}

ir_value cpu_close_closure(cpu_function *f, cpu_closure *closure) {
  IR_CREATE(f->b, "llvm.return");
  ir_leave(f->b);
  ir_value captures = ir_capture(f->b, closure->body);
  closure->name =
      merge_function(f->b->arena, &f->closures, mlirBlockGetParentOperation(closure->body));
  return captures;
}

void cpu_call_closure(cpu_function *f, cpu_closure closure) {
  ir_value captures = cpu_close_closure(f, &closure);
  ir_call(f->b, ir_address_of(f->b, closure.name), IR_VALUES(captures, ir_i64(f->b, 0)));
  ir_fence(f->b);
}

void cpu_next_part(cpu_function *f, cpu_closure *part) {
  // LLVM's scheduler takes cubic time over a run of accesses that it is free to reorder.
  if (++part->steps % ORDERED_STEPS == 0)
    ir_keep_order(f->b);
  if (ir_function_size(f->b) < PART_OPS)
    return;
  cpu_end_part(f, part);
  *part = cpu_open_closure(f, "part");
}

void cpu_end_part(cpu_function *f, cpu_closure *part) {
  if (!part->name)
    return;
  cpu_call_closure(f, *part);
  part->name = NULL;
}

static ir_values after(ir_builder *b, ir_value first, ir_values others) {
  ir_value *all = NEW(b->arena, ir_value, others.count + 1);
  all[0] = first;
  EACH (value, others)
    all[value_at + 1] = value;
  return (ir_values){all, others.count + 1};
}

ir_values cpu_open_loop(cpu_function *f, const node *loop, ir_values pointers, ir_value flag) {
  ir_builder *b = f->b;
  ir_value steps = cpu_scalar(f, ir_operand(loop->op, 1));
  ir_value stop = cpu_frame_field(f, FRAME_STOP);
  ir_type stop_type = ir_int_type(b, 8 * sizeof(sig_atomic_t));
  ir_block test = ir_while(b, after(b, ir_i64(b, 0), pointers));
  ir_value goes_on = ir_compare(b, IR_LT, ir_argument(test, 0), steps);
  goes_on =
      ir_and(b, goes_on,
             ir_compare(b, IR_EQ, ir_load_volatile(b, stop_type, stop), ir_zero(b, stop_type)));
  if (ir_has(loop->op, "ctl.while")) {
    ir_type type = loop->inputs.at[0].source->element;
    ir_value condition = ir_load(b, type, IR_NULL(flag) ? ir_argument(test, 1) : flag, IR_NONE);
    goes_on = ir_and(b, goes_on, ir_compare(b, IR_NE, condition, ir_zero(b, type)));
  }
  ir_values arguments = ir_arguments(b->arena, ir_do(b, goes_on));
  ir_fence(b);
  ir_map(b->arena, &f->scalars, ir_argument(loop->inner->block, 0), arguments.at[0]);
  cpu_emit_scalars(f, loop->inner->block);
  return (ir_values){arguments.at + 1, pointers.count};
}

ir_value cpu_close_loop(cpu_function *f, ir_values pointers) {
  ir_builder *b = f->b;
  ir_value next = ir_add(b, ir_argument(b->block, 0), ir_i64(b, 1));
  return ir_result(ir_end(b, after(b, next, pointers)), 0);
}

void cpu_branch(cpu_function *f, const node *branch,
                void (*emit)(void *data, const graph_body *side), void *data) {
  ir_if(f->b, cpu_scalar(f, ir_operand(branch->op, 0)));
  for (const graph_body *side = branch->inner; side; side = side->other) {
    ir_fence(f->b);
    cpu_emit_scalars(f, side->block);
    emit(data, side);
    if (side->other)
      ir_else(f->b);
  }
  ir_end(f->b, (ir_values){0});
}

void cpu_call_host(cpu_function *f, const node *call, ir_values addresses) {
  ir_builder *b = f->b;
  LIST(ir_value) extents = {0};
  for (int i = 0; i < addresses.count; i++) {
    int operands = call->inputs.count;
    const node *n = i < operands ? call->inputs.at[i].source : call->outcomes.at[i - operands];
    for (int axis = 0; axis < n->rank; axis++)
      PUSH(b->arena, extents, cpu_extent(f, n->shape[axis]));
  }
  ir_value name = ir_global_text(b, cpu_symbol(f, "callee"), ir_get_text(call->op, "callee"));
  ir_call(b, cpu_frame_field(f, FRAME_CALL),
          IR_VALUES(f->frame, name, ir_stack_of(b, addresses),
                    ir_stack_of(b, (ir_values){extents.at, extents.count})));
}

static ir_value key_count(cpu_function *f, const node *n) {
  return cpu_extent(f, n->inputs.at[0].source->shape[n->along]);
}

void cpu_sort_row(cpu_function *f, const node *n, ir_value keys, ir_value order, ir_value scratch) {
  ir_value key_bytes = ir_i64(f->b, ir_bytes(n->inputs.at[0].source->element));
  ir_call(f->b, cpu_frame_field(f, FRAME_SORT),
          IR_VALUES(keys, key_bytes, key_count(f, n), order, cpu_extent(f, n->shape[n->along]),
                    scratch));
}

ir_value cpu_sort_scratch(cpu_function *f, const node *n) {
  return cpu_size_product(f, ir_i64(f->b, SORT_SCRATCH_BYTES), key_count(f, n));
}
