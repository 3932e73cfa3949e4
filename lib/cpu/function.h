// What both CPU emitters share: a function's frame, scalars, memory and errors (runtime/abi.h).
#ifndef COTAN_CPU_FUNCTION_H
#define COTAN_CPU_FUNCTION_H

#include "ir/native.h"
#include "schedule/target.h"
#include "structured/graph.h"

typedef struct {
  ir_builder *b; // shares, and appends to `f.run`
  const graph *graph;
  const target *target; // null for the oracle, whose math functions are libm's
  ir_value frame;
  map scalars;        // from those of the lowered IR; an index becomes an i64
  map addresses;      // from nodes
  ir_value workspace; // the bytes that are needed so far
  map closures;       // see merge_function
  int symbols;
} cpu_function;

// Adds `f.plan` and `f.run` to the module, with `emit` writing the work of the second.
void cpu_emit_function(const graph *g, const target *t, void (*emit)(cpu_function *));

// A fresh name in the module.
const char *cpu_symbol(cpu_function *f, const char *kind);
ir_value cpu_frame_field(cpu_function *f, int field);

// Emits a block's scalar ops. Those of the function's own block are emitted already.
void cpu_emit_scalars(cpu_function *f, ir_block block);
// A scalar op on other operands, which may be vectors.
ir_value cpu_apply(cpu_function *f, ir_op op, ir_values operands);
ir_value cpu_scalar(cpu_function *f, ir_value lowered);
ir_values cpu_scalar_operands(cpu_function *f, ir_op op);
ir_value cpu_extent(cpu_function *f, extent e);
// Reports the error of a ctl.guard or ctl.require if any lane has `failed`.
void cpu_report(cpu_function *f, ir_op check, ir_value failed, ir_values details);

// Arithmetic on sizes, which sticks at a value that no allocator grants.
ir_value cpu_size_product(cpu_function *f, ir_value size, ir_value factor);
ir_value cpu_size_of(cpu_function *f, const node *n);
// Returns the offset of `bytes` more bytes after `*end`, aligned, and moves `*end` past them.
ir_value cpu_append(cpu_function *f, ir_value *end, ir_value bytes);
// The address at such an offset from a place in the workspace.
ir_value cpu_locate(cpu_function *f, ir_value base, ir_value offset);
// The address of that many bytes more of the workspace.
ir_value cpu_reserve(cpu_function *f, ir_value bytes);

// The size of each slot of a memory plan, and once they are placed, its offset.
typedef LIST(ir_value) cpu_slots;

void cpu_slot_holds(cpu_function *f, cpu_slots *slots, int64_t slot, ir_value bytes);
void cpu_place_slots(cpu_function *f, cpu_slots slots, ir_value *end);
ir_value cpu_slot(cpu_slots slots, int64_t slot);

ir_value cpu_result_address(cpu_function *f, int result);
// Arguments and constants have their addresses from the start; any other is null until it is set.
ir_value cpu_address(const cpu_function *f, const node *n);
void cpu_set_address(cpu_function *f, const node *n, ir_value address);

#endif
