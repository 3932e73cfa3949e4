// The two ways to write a function's work, and the scalar code that they share.
#ifndef COTAN_CPU_EMIT_H
#define COTAN_CPU_EMIT_H

#include "cpu/function.h"

void cpu_emit_plain(cpu_function *f);
void cpu_emit_scheduled(cpu_function *f);

// One point of a generic's loops, or one for each lane of a vector.
typedef struct {
  const ir_value *elements; // of the inputs
  const ir_value *loops;    // needed only if the body has a linalg.index
  ir_value active;          // the lanes whose guards count; null for all
  uint64_t products;        // bit i: input i is a product that an addition may fuse with
} cpu_point;

// Emits a generic's body as far as its term (see node_term).
ir_value cpu_term(cpu_function *f, const node *n, const cpu_point *point);
// x + y as one fused operation, where y is the result of a multiplication.
ir_value cpu_add_product(ir_builder *b, ir_value x, ir_value y);

#endif
