#include "cpu/function.h"

#include "math/expand.h"
#include "runtime/abi.h"

// Beyond any address space, and small enough that adding a few such sizes cannot overflow.
static const int64_t TOO_LARGE = INT64_C(1) << 58;

const char *cpu_symbol(cpu_function *f, const char *kind) {
  return text_format(f->b->arena, "%s.%s%d", ir_get_text(f->graph->function, "sym_name"), kind,
                     f->symbols++);
}

ir_value cpu_frame_field(cpu_function *f, int field) {
  return ir_read_item(f->b, ir_pointer_type(f->b), f->frame, field);
}

// Scalars

ir_value cpu_scalar(cpu_function *f, ir_value lowered) {
  if (!map_get(&f->graph->sources, lowered.ptr))
    return ir_mapped(&f->scalars, lowered);
  // One that depends on data is computed where it is used, when that data is sure to be there.
  ir_op op = ir_definition(lowered);
  if (!ir_is(op, "tensor.extract"))
    return cpu_apply(f, op, cpu_scalar_operands(f, op));
  const node *source = graph_node(f->graph, ir_operand(op, 0));
  return f->target ? ir_read(f->b, source->element, cpu_address(f, source->home), IR_NONE)
                   : ir_load(f->b, source->element, cpu_address(f, source), IR_NONE);
}

ir_value cpu_extent(cpu_function *f, extent e) {
  return e.size == IR_DYNAMIC ? cpu_scalar(f, e.value) : ir_i64(f->b, e.size);
}

ir_value cpu_apply(cpu_function *f, ir_op op, ir_values operands) {
  ir_builder *b = f->b;
  ir_type type = ir_type_of(ir_result(op, 0));
  if (ir_is(op, "arith.constant"))
    return mlirTypeIsAIndex(type) ? ir_i64(b, ir_get_int(op, "value", 0))
                                  : ir_constant(b, ir_get(op, "value"));
  if (ir_is(op, "arith.index_cast"))
    return ir_resize(b, operands.at[0], ir_int_type(b, ir_bits(type)));
  ir_value inline_math = f->target ? math_expand(b, ir_name(op), operands, &f->target->math)
                                   : math_reference(b, ir_name(op), operands);
  return IR_NULL(inline_math) ? ir_apply_like(b, op, operands) : inline_math;
}

static ir_value argument_extent(cpu_function *f, ir_op dim) {
  int64_t position = 0;
  ir_known(ir_operand(dim, 1), &position);
  for (int i = 0; i < ir_position(ir_operand(dim, 0)); i++)
    position += f->graph->body->arguments.at[i]->rank;
  return ir_read_item(f->b, ir_int_type(f->b, 64), cpu_frame_field(f, FRAME_EXTENTS), position);
}

ir_values cpu_scalar_operands(cpu_function *f, ir_op op) {
  int count = ir_operand_count(op);
  ir_value *operands = NEW(f->b->arena, ir_value, count);
  for (int i = 0; i < count; i++)
    operands[i] = cpu_scalar(f, ir_operand(op, i));
  return (ir_values){operands, count};
}

void cpu_emit_scalars(cpu_function *f, ir_block block) {
  IR_EACH_OP (op, block) {
    if (ir_result_count(op) != 1 || ir_is_tensor(ir_type_of(ir_result(op, 0))) ||
        map_get(&f->graph->sources, ir_result(op, 0).ptr))
      continue;
    ir_value value = ir_is(op, "tensor.dim") ? argument_extent(f, op)
                                             : cpu_apply(f, op, cpu_scalar_operands(f, op));
    ir_map(f->b->arena, &f->scalars, ir_result(op, 0), value);
  }
}

// Errors

static void call_fail(cpu_function *f, ir_op check, int64_t site, ir_value lane,
                      ir_values details) {
  ir_builder *b = f->b;
  ir_value *numbers = NEW(b->arena, ir_value, details.count);
  EACH (detail, details)
    numbers[detail_at] = ir_resize(b, ir_lane(b, detail, lane), ir_int_type(b, 64));
  ir_value cells = ir_stack_of(b, (ir_values){numbers, details.count});
  const char *place = ir_location_text(b->arena, mlirOperationGetLocation(check));
  ir_call(b, cpu_frame_field(f, FRAME_FAIL),
          IR_VALUES(f->frame, ir_i64(b, site), ir_global_text(b, cpu_symbol(f, "place"), place),
                    ir_global_text(b, cpu_symbol(f, "message"), ir_get_text(check, "message")),
                    cells));
}

void cpu_report(cpu_function *f, ir_op check, ir_value failed, ir_values details) {
  ir_builder *b = f->b;
  int lanes = ir_lanes(ir_type_of(failed));
  ir_value bits = failed, lane = ir_i64(b, 0);
  if (lanes > 1)
    bits = IR_PURE(b, "llvm.bitcast", IR_VALUES(failed), IR_TYPES(ir_int_type(b, lanes)));
  ir_if(b, ir_compare(b, IR_NE, bits, ir_zero(b, ir_type_of(bits))));
  if (lanes > 1) {
    lane = ir_unary(b, "math.cttz", bits);
    if (lanes < 64)
      lane = ir_apply(b, "arith.extui", ir_int_type(b, 64), IR_VALUES(lane));
  }
  // A ctl.require has no site. Symbols are numbered in program order, so the first of them wins.
  call_fail(f, check, ir_get_int(check, "site", f->symbols), lane, details);
  ir_end(b, (ir_values){0});
}

// Memory

ir_value cpu_size_product(cpu_function *f, ir_value size, ir_value factor) {
  ir_builder *b = f->b;
  ir_value limit = ir_i64(b, TOO_LARGE);
  factor = ir_min(b, ir_max(b, factor, ir_i64(b, 0)), limit);
  ir_value most = ir_div_up(b, limit, ir_max(b, factor, ir_i64(b, 1)));
  return ir_mul(b, ir_min(b, size, most), factor);
}

ir_value cpu_size_of(cpu_function *f, const node *n) {
  ir_value size = ir_i64(f->b, ir_bytes(n->element));
  for (int axis = 0; axis < n->rank; axis++)
    size = cpu_size_product(f, size, cpu_extent(f, n->shape[axis]));
  return size;
}

ir_value cpu_append(cpu_function *f, ir_value *end, ir_value bytes) {
  ir_builder *b = f->b;
  ir_value start = *end, line = ir_i64(b, WORKSPACE_ALIGNMENT);
  // The spare line lets a masked-off read touch an empty buffer, and keeps buffers whose size is a
  // power of two out of each other's cache sets.
  ir_value padded = ir_add(b, ir_mul(b, ir_div_up(b, bytes, line), line), line);
  *end = ir_min(b, ir_add(b, start, padded), ir_i64(b, TOO_LARGE));
  return start;
}

ir_value cpu_locate(cpu_function *f, ir_value base, ir_value offset) {
  int64_t known;
  ir_value address = ir_offset_bytes(f->b, base, offset);
  if (ir_known(offset, &known))
    return address;
  // This changes no bit. It hides the sum of all earlier sizes from LLVM's loop optimiser, which
  // takes exponential time over it.
  return IR_PURE(f->b, "llvm.intr.ptrmask", IR_VALUES(address, ir_i64(f->b, -WORKSPACE_ALIGNMENT)),
                 IR_TYPES(ir_type_of(address)));
}

ir_value cpu_reserve(cpu_function *f, ir_value bytes) {
  return cpu_locate(f, cpu_frame_field(f, FRAME_WORKSPACE), cpu_append(f, &f->workspace, bytes));
}

void cpu_slot_holds(cpu_function *f, cpu_slots *slots, int64_t slot, ir_value bytes) {
  while (slots->count <= slot)
    PUSH(f->b->arena, *slots, ir_i64(f->b, 0));
  slots->at[slot] = ir_max(f->b, slots->at[slot], bytes);
}

void cpu_place_slots(cpu_function *f, cpu_slots slots, ir_value *end) {
  EACH (bytes, slots)
    slots.at[bytes_at] = cpu_append(f, end, bytes);
}

ir_value cpu_slot(cpu_slots slots, int64_t slot) {
  return slots.at[slot];
}

static ir_value frame_buffer(cpu_function *f, int buffer) {
  return ir_read_item(f->b, ir_pointer_type(f->b), cpu_frame_field(f, FRAME_BUFFERS), buffer);
}

ir_value cpu_result_address(cpu_function *f, int result) {
  return frame_buffer(f, f->graph->body->arguments.count + result);
}

ir_value cpu_address(const cpu_function *f, const node *n) {
  return (ir_value){map_get(&f->addresses, n)};
}

void cpu_set_address(cpu_function *f, const node *n, ir_value address) {
  map_put(f->b->arena, &f->addresses, n, address.ptr);
}

// The two entry points

static void begin(cpu_function *f, const char *suffix, ir_types arguments, ir_type result) {
  arena *a = f->graph->arena;
  ir_op source = f->graph->function;
  *f->b = ir_before(a, source);
  const char *name = text_format(a, "%s.%s", ir_get_text(source, "sym_name"), suffix);
  *f->b = ir_at_end(a, ir_native_function(f->b, name, true, arguments, result));
  ir_share(f->b);
  f->frame = ir_argument(f->b->block, 0);
  f->scalars = (map){0};
  cpu_emit_scalars(f, f->graph->body->block);
}

// Repeats the ops of another function's block that `value` depends on.
static ir_value recompute(ir_builder *b, ir_value value, map *values) {
  LIST(ir_op) ops = {0};
  IR_EACH_OP (op, ir_block_of(value))
    PUSH(b->arena, ops, op);
  map needed = {0};
  map_put(b->arena, &needed, ir_definition(value).ptr, b);
  for (int i = ops.count - 1; i >= 0; i--)
    for (int k = 0; map_get(&needed, ops.at[i].ptr) && k < ir_operand_count(ops.at[i]); k++)
      if (!IR_NULL(ir_definition(ir_operand(ops.at[i], k))))
        map_put(b->arena, &needed, ir_definition(ir_operand(ops.at[i], k)).ptr, b);
  EACH (op, ops)
    if (map_get(&needed, op.ptr))
      ir_clone(b, op, values);
  return ir_mapped(values, value);
}

static void emit_plan(cpu_function *f) {
  ir_builder *b = f->b;
  ir_value run_frame = f->frame;
  ir_type i64 = ir_int_type(b, 64), pointer = ir_pointer_type(b);
  begin(f, "plan", IR_TYPES(pointer, pointer), i64);
  IR_EACH_OP (op, f->graph->body->block)
    if (ir_is(op, "ctl.require")) {
      ir_values operands = cpu_scalar_operands(f, op);
      cpu_report(f, op, ir_not(b, operands.at[0]),
                 (ir_values){operands.at + 1, operands.count - 1});
    }
  int written = 0;
  EACH (result, f->graph->body->end->inputs)
    for (int axis = 0; axis < result.source->rank; axis++)
      ir_store(b, cpu_extent(f, result.source->shape[axis]),
               ir_offset(b, ir_argument(b->block, 1), i64, ir_i64(b, written++)), IR_NONE);

  map values = {0};
  ir_map(b->arena, &values, run_frame, f->frame);
  ir_value bytes = recompute(b, f->workspace, &values);
  ir_value fits = ir_compare(b, IR_LT, bytes, ir_i64(b, TOO_LARGE));
  IR_CREATE(b, "llvm.return", IR_VALUES(ir_select(b, fits, bytes, ir_i64(b, INT64_MAX))));
}

void cpu_emit_function(const graph *g, const target *t, void (*emit)(cpu_function *)) {
  ir_builder b = ir_before(g->arena, g->function);
  cpu_function f = {&b, g, t};
  begin(&f, "run", IR_TYPES(ir_pointer_type(&b)), (ir_type){0});
  f.workspace = ir_i64(&b, 0);
  EACH (n, g->nodes) {
    if (n->kind == NODE_ARGUMENT)
      cpu_set_address(&f, n, frame_buffer(&f, ir_position(n->value)));
    if (n->kind == NODE_CONSTANT)
      cpu_set_address(&f, n, ir_global(&b, cpu_symbol(&f, "constant"), ir_get(n->op, "value")));
  }
  emit(&f);
  IR_CREATE(&b, "llvm.return");
  emit_plan(&f);
}
