// What an op's `lower` rule may call, to write the form of docs/lowered-ir.md.
#ifndef COTAN_DIALECT_LOWERING_H
#define COTAN_DIALECT_LOWERING_H

#include "dialect/op.h"

#include <mlir-c/AffineExpr.h>

struct ct_lowering {
  ct_builder *graph;
  ir_builder at;  // where tensor ops go
  ir_builder top; // where extents go
  map tensors, extents, seen_extents;
  LIST(ir_value) symbols; // of the view or scatter being put together
};

// The element that a tensor of this dtype stores: i8 for bool.
ir_type lower_element(MlirContext context, ct_dtype dtype);
// The type that an `emit` rule sees and gives: i1 for bool. Integers are signless in both.
ir_type lower_scalar_type(MlirContext context, ct_dtype dtype);
ir_value lower_tensor(ct_lowering *l, ct_value x);
// An `index`, or an i1 for a condition.
ir_value lower_extent(ct_lowering *l, ct_value extent);
// An integer scalar, which may come from data, as an `index`.
ir_value lower_index(ct_lowering *l, ct_value x);
// A tensor of x's type, with no contents or with one number everywhere.
ir_value lower_empty(ct_lowering *l, ct_value x);
ir_value lower_splat(ct_lowering *l, ct_value x, ct_number number);
void lower_define(ct_lowering *l, ct_value x, ir_value tensor);
// Lowers a body's nodes, and gives its results.
ir_values lower_body(ct_lowering *l, const ct_body *body);

// Generics

typedef ir_value lower_emitter(ir_builder *b, const ct_node *op, const ir_value *x);

// A tensor of this dtype and shape, from one element of each operand. An operand has that shape or
// is a scalar.
ir_value lower_pointwise(ct_lowering *l, const ct_node *op, ct_dtype dtype, ct_values shape,
                         ct_values operands, lower_emitter *emit);
// The op's result: `combine` over the product of its operands. `loops` gives the loop of each axis,
// for each operand and then for the result; the other loops reduce.
ir_value lower_reduction(ct_lowering *l, const ct_node *op, const ct_ints *loops,
                         const char *combine, ct_number identity);

// A way to join two stored elements.
typedef enum { COMBINE_ADD, COMBINE_MUL, COMBINE_MIN, COMBINE_MAX } combining;

typedef struct {
  const char *name; // of the scalar op
  ct_number identity;
} combiner;

combiner lower_combiner(combining kind, ct_dtype dtype);
// Running totals of the op's first operand.
ir_value lower_cumulative(ct_lowering *l, const ct_node *op, combining kind, int64_t axis,
                          bool reverse);
ir_value lower_sort(ct_lowering *l, ct_value result, ir_value keys);
// The scalar op that adds two stored elements.
const char *lower_addition(ct_dtype dtype);
// The one that keeps the largest, or else the smallest.
const char *lower_extreme(ct_dtype dtype, bool largest);
// A cast's arithmetic, for an `emit` rule.
ir_value lower_cast(ir_builder *b, ir_value x, ct_dtype from, ct_dtype to);

// Views and scatters. A position is an affine function of an index into the result or the updates.

typedef MlirAffineExpr position;

// Positions for `rank` axes, which start as the same axes of the index.
position *lower_positions(ct_lowering *l, int rank);
// For a stack: `first`, then the `rank` axes of the index.
position *lower_slice_positions(ct_lowering *l, position first, int rank);
position lower_axis(ct_lowering *l, int64_t axis);
position lower_offset(ct_lowering *l, ct_value extent);
// An `index`, or a tensor of i64 that is read at the index.
position lower_symbol(ct_lowering *l, ir_value value);
position lower_times(position p, int64_t factor);
position lower_plus(position p, position q);
position lower_minus(position p, position q);

typedef struct {
  ir_value tensor;
  const position *at;
} lower_source;

// A tensor of result's type. Each element comes from the first source that has one at its position.
ir_value lower_view(ct_lowering *l, ct_value result, int count, const lower_source *sources);
// A view of the op's first operand.
ir_value lower_simple_view(ct_lowering *l, const ct_node *op, const position *at);
ir_value lower_reshape(ct_lowering *l, ct_value result, ir_value source);
// `combine` is null to replace elements.
ir_value lower_scatter(ct_lowering *l, ir_value destination, ir_value updates, const position *at,
                       const char *combine);

#endif
