// Writing IR: a builder, ops of any name, functions, cloning, loops and conditionals.
#ifndef COTAN_IR_BUILD_H
#define COTAN_IR_BUILD_H

#include "ir/ir.h"
#include "support/map.h"

typedef struct {
  arena *arena;
  MlirContext context;
  MlirLocation location; // given to each new op
  ir_block block;
  ir_op before;               // null for the block's end
  struct ir_sharing *sharing; // see ir_share
} ir_builder;

// These take their location from the op, or from the block's parent.
ir_builder ir_before(arena *a, ir_op op);
ir_builder ir_after(arena *a, ir_op op);
ir_builder ir_at_start(arena *a, ir_block block);
ir_builder ir_at_end(arena *a, ir_block block);

typedef struct {
  const char *name;
  ir_attr value; // a null one is left out
} ir_named;

enum { IR_SPEC_ATTRS = 8 };

typedef struct {
  const char *name;
  ir_values operands;
  ir_types results;
  ir_named attrs[IR_SPEC_ATTRS];
  int regions; // they start empty: see ir_add_block
} ir_spec;

ir_op ir_create(ir_builder *b, const ir_spec *spec);
#define IR_CREATE(b, ...) ir_create(b, &(ir_spec){.name = __VA_ARGS__})

// An op with one result, no region and no effect, which a sharing builder may reuse or hoist.
ir_value ir_pure(ir_builder *b, const ir_spec *spec);
#define IR_PURE(b, ...) ir_pure(b, &(ir_spec){.name = __VA_ARGS__})

ir_block ir_add_block(ir_op op, int region, ir_types arguments);
ir_types ir_types_of(arena *a, ir_values values);
// The `operandSegmentSizes` of an op with several lists of operands.
ir_named ir_segments(MlirContext context, int count, const int32_t *sizes);

// A func.func with an empty entry block.
ir_op ir_function(ir_builder *b, const char *name, ir_types arguments, ir_types results);
// Ends a function's block, and sets its type from the block's arguments and these results.
void ir_return(ir_builder *b, ir_values results);

// A `map` from values to values. An unmapped value stands for itself.
ir_value ir_mapped(const map *values, ir_value value);
void ir_map(arena *a, map *values, ir_value from, ir_value to);
// Inserts a deep copy with its operands mapped, and maps the op's results to the copy's.
ir_op ir_clone(ir_builder *b, ir_op op, map *values);

// Control flow. Each call moves the builder into the new block, and ir_end moves it back.

// scf.for. The block's arguments are the index, then the carried values.
ir_block ir_for(ir_builder *b, ir_value from, ir_value to, ir_value step, ir_values carried);
// scf.if with no results.
void ir_if(ir_builder *b, ir_value condition);
void ir_else(ir_builder *b);
// scf.while. The builder goes into its test, whose arguments are the carried values; ir_do ends
// that and goes into the body, which has the same arguments.
ir_block ir_while(ir_builder *b, ir_values carried);
ir_block ir_do(ir_builder *b, ir_value condition);
// Ends the block that the builder is in with scf.yield, and returns its op.
ir_op ir_end(ir_builder *b, ir_values yielded);

// For a sharing builder: writes into another function's block, and returns. Only i64 values and
// pointers are hoisted out of it (see ir_capture).
void ir_enter(ir_builder *b, ir_block block);
void ir_leave(ir_builder *b);
// About how many ops the function that it is writing has.
int ir_function_size(const ir_builder *b);

// From now on, ir_pure gives one value for equal ops, and places each in the outermost open block
// that has its operands. An emitter can then recompute freely, and compare values by identity.
void ir_share(ir_builder *b);
// Makes a pure op of a read of memory: it is shared and hoisted as far back as the last fence.
ir_value ir_pure_read(ir_builder *b, const ir_spec *spec);
// Says that memory which later reads will see has been written.
void ir_fence(ir_builder *b);

#endif
