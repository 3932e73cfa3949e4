// Loops, branches and calls out, which the oracle and the scheduled path emit alike.
#ifndef COTAN_CPU_CONTROL_H
#define COTAN_CPU_CONTROL_H

#include "cpu/function.h"

// A function that shares the values of the one that calls it, through its first argument.
typedef struct {
  const char *name;
  ir_block body;
  int steps; // of a part, so far
} cpu_closure;

// Moves the builder into a new one, whose second argument is an i64.
cpu_closure cpu_open_closure(cpu_function *f, const char *kind);
// Moves it back, and returns the first argument to pass. The name may become an equal function's.
ir_value cpu_close_closure(cpu_function *f, cpu_closure *closure);
// Moves it back, and calls the function there.
void cpu_call_closure(cpu_function *f, cpu_closure closure);

// LLVM's time grows faster than a function's size, so a long body is emitted in parts. Call the
// first before each step and the second after the last, with a part that starts zeroed.
void cpu_next_part(cpu_function *f, cpu_closure *part);
void cpu_end_part(cpu_function *f, cpu_closure *part);

// Moves the builder into a loop's body, whose scalars it emits, and returns the pointers that are
// carried. A while reads its condition at `flag`, or if that is null, at the first of them.
ir_values cpu_open_loop(cpu_function *f, const node *loop, ir_values pointers, ir_value flag);
// Returns the number of steps that were taken.
ir_value cpu_close_loop(cpu_function *f, ir_values pointers);

// Calls `emit` inside each side of a branch, after that side's scalars.
void cpu_branch(cpu_function *f, const node *branch,
                void (*emit)(void *data, const graph_body *side), void *data);

// `addresses` has one for each operand, then each result.
void cpu_call_host(cpu_function *f, const node *call, ir_values addresses);

// Has the runtime sort one row for a ctl.sort, with scratch of the size that cpu_sort_scratch
// gives.
void cpu_sort_row(cpu_function *f, const node *n, ir_value keys, ir_value order, ir_value scratch);
ir_value cpu_sort_scratch(cpu_function *f, const node *n);

#endif
