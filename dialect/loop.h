// Building a ct.scan, the one op with a body. Branches, while loops and checkpoints are forms of
// it.
#ifndef COTAN_DIALECT_LOOP_H
#define COTAN_DIALECT_LOOP_H

#include "dialect/graph.h"

typedef struct {
  // An extent: the most steps, and the length of its stacks. A loop without one has no stacks.
  ct_value length;
  // An i64 scalar: only this many steps run, and the rest of each stack is zero.
  ct_value count;
  bool reverse;
  bool stops;        // before any step at which its first carry, a bool, is false
  bool branch;       // no work moves out of it, as it may well not run
  bool recomputes;   // likewise, and reverse mode stores nothing from inside it
  int64_t snapshots; // if not 0, reverse mode keeps only this many sets of carries
} loop_form;

loop_form scan_form(const ct_node *scan);
// The same, with its count mapped.
loop_form mapped_form(const ct_node *scan, const map *values);
// How many steps a loop takes, unless it stops early.
ct_value steps_of(ct_builder *b, loop_form form);
// How many of its first operands are carried.
int scan_carry_count(const ct_node *scan);
ct_values scan_apply(ct_body *body, ct_values operands, loop_form form);
// A parameter for one step's slice of `stack`.
ct_value scan_slice_parameter(ct_value stack);

// Where a result of the loop goes: `key` in `into`, unless that is null.
typedef struct {
  ct_value yielded;
  map *into;
  ct_value key;
} loop_output;

enum { LOOP_CARRIED, LOOP_STACKED };

// A loop under construction. Carries and stacks may be added in any mix; the nth loop_next belongs
// to the nth loop_carry.
typedef struct {
  ct_builder *b;
  loop_form form;
  value_list parameters[2], operands[2];
  LIST(loop_output) outputs[2];
} loop;

// Opens its body.
loop loop_begin(ct_builder *b, loop_form form);
// Each gives the parameter.
ct_value loop_carry(loop *l, ct_value first);
ct_value loop_slice(loop *l, ct_value stack);
// Makes a carry of a parameter that the body already has.
void loop_adopt(loop *l, ct_value parameter, ct_value first);
ct_values loop_carry_all(loop *l, ct_values first);
void loop_next(loop *l, loop_output next);
void loop_next_all(loop *l, ct_values next);
void loop_stack(loop *l, loop_output slice);
// Closes the body, and gives the last carries, then the stacks.
ct_values loop_end(loop *l);

// Slice `index` of a stack, and the stack with it replaced or added to. The index is clamped.
ct_value stack_get(ct_value stack, ct_value index);
ct_value stack_set(ct_value stack, ct_value slice, ct_value index);
ct_value stack_add(ct_value stack, ct_value slice, ct_value index);
// Zeros, for `length` slices of x's type.
ct_value stack_of_zeros(ct_value x, ct_value length);

// The bodies of an op, whether they are IR or a host's callbacks.
struct ct_regions {
  int count;
  // Builds one in the open body, and gives its results.
  ct_values (*run)(const struct ct_regions *regions, int index, ct_values parameters);
  const void *data;
  // For the IR: whether the first region declares this parameter as a slice of `operand`.
  bool (*is_slice)(const struct ct_regions *regions, int parameter, ct_value operand);
};

// A loop whose step is the first region, with each carry promoted to what the step returns for it.
ct_values loop_promoting(ct_builder *b, const ct_regions *step, ct_values carries, ct_values stacks,
                         loop_form form);

#endif
