// What an op's definition holds, and what its rules may call. docs/dialect.md shows how to add one.
//
// Rules build with the functions of cotan/build.h and those below. Each gives null when an operand
// is null, so a rule checks nothing on the way.
#ifndef COTAN_DIALECT_OP_H
#define COTAN_DIALECT_OP_H

#include "cotan/arrays.h"
#include "cotan/build.h"
#include "ir/arith.h"
#include "support/dtype.h"

typedef struct ct_op ct_op;
typedef struct ct_node ct_node;
typedef struct ct_body ct_body;
typedef struct ct_lowering ct_lowering;
typedef struct ct_regions ct_regions;
typedef struct axis_name axis_name;

// Values and nodes

// A set of axes: bit i stands for axis i.
typedef uint64_t ct_axes;

// So that an offset in bytes fits in 63 bits.
#define CT_MAX_ELEMENTS (INT64_C(1) << 59)

// A scalar. The field that its dtype does not use is zero; a bool is the integer 0 or 1, and a
// ui64 is its bits.
typedef struct {
  double real;
  int64_t integer;
} ct_number;

struct ct_variable {
  ct_builder *builder;
  ct_node *node;               // null for a parameter
  ct_body *body;               // the innermost one that it depends on
  const char *name;            // the user's, or null
  const axis_name *axis_names; // one for each axis, or null: see names.h
  ct_dtype dtype;
  ct_values shape; // an extent for each axis; its count is the rank
  bool weak;       // takes the dtype of a tensor that it meets
  bool is_extent;  // a scalar that follows from the arguments' shapes alone
  bool is_size;    // an extent that is not negative
  ct_value equal;  // an extent that is known to equal this one
};

typedef enum {
  ATTRIBUTE_INTEGER,  // `integer`
  ATTRIBUTE_FLAG,     // `integer`, 0 or 1
  ATTRIBUTE_INTEGERS, // `ints`
  ATTRIBUTE_AXIS,     // `integer`: an axis of the op's shape attribute, else of its first operand
  ATTRIBUTE_AXES,     // `axes`, likewise; `ints` is turned into it
  ATTRIBUTE_EXTENT,   // `extents`, one of them
  ATTRIBUTE_EXTENTS,  // `extents`; the IR holds "?" for each that a trailing operand gives
  ATTRIBUTE_SHAPE,    // `extents`, which the IR holds in the result's type
  ATTRIBUTE_DTYPE,    // `dtype`, likewise
  ATTRIBUTE_TEXT,     // `text`
  ATTRIBUTE_FUNCTION, // `text`, the name of a function in the module
  ATTRIBUTE_ELEMENTS, // `elements`, or else `number` everywhere
} ct_attribute_kind;

// An attribute's value: the field that its kind names. An absent list of integers has a count of
// -1.
typedef struct {
  int64_t integer;
  ct_ints ints;
  ct_axes axes;
  ct_values extents;
  ct_dtype dtype;
  const char *text;
  ir_attr elements;
  ct_number number;
} ct_setting;

// One use of an op.
struct ct_node {
  const ct_op *op;
  ct_builder *builder;
  ct_values operands, results;
  ct_setting *attributes; // in the op's order
  ct_body *body;          // its region
  ct_dtype dtype;         // of its promoted operands
  bool weak;
  const ct_value *notes; // extents that its shape function leaves for its other rules
  MlirLocation location;
  int order; // after every node that it reads
  int result_capacity;
  bool copied; // from another node, and not stated by a program
};

// Definitions

typedef struct {
  const ct_node *node;
  const ct_value *operands;
  const ct_value *tangents; // null for zero
  ct_value result;
} ct_jvp_args;

typedef struct {
  const ct_node *node;
  const ct_value *operands;
  const bool *batched; // the operand has the lanes as its first axis, as the result will
  ct_value lanes;      // their number
} ct_batch_args;

enum { CT_MAX_ATTRIBUTES = 8 };

typedef struct {
  const char *name;
  ct_attribute_kind kind;
  bool optional; // an absent set of axes is all of them, and an absent integer is 0, a text ""
} ct_attribute_spec;

struct ct_op {
  const char *name, *summary;
  const char *operands; // as in ct_op_info
  bool has_predicates;  // every other operand but the last is a `c`, from the first on
  // What the promoted operands may be; 0 for anything. An op on CT_FLOATS converts the rest.
  // f16 and bf16 become f32 around any primitive that computes, as it is lowered, and around the
  // expansion of a composite on CT_FLOATS.
  unsigned dtypes;
  bool counts_bools; // it takes bools alone as i32
  ct_attribute_spec attributes[CT_MAX_ATTRIBUTES];
  bool has_body, effects, no_results;
  bool kept; // each use of it runs, even if nothing reads its result: see body_keep

  // A composite has this rule alone. Its shape and its errors are those of its expansion.
  ct_value (*expand)(const ct_node *op);
  ct_values (*expand_all)(const ct_node *op); // in its place, for several results

  // An op with bodies builds itself from them: see loop.h.
  ct_values (*build)(const ct_node *op, const ct_regions *regions);

  // Checks the op, fills in its defaults and calls ct_result.
  bool (*shape)(ct_node *op);
  // The result on scalar constants.
  ct_number (*evaluate)(const ct_node *op, const ct_number *x);
  // A simpler value that is the same in every bit, or null.
  ct_value (*simplify)(const ct_node *op);

  // The result's tangent; null for zero. A linear op needs none: it is applied to the tangents.
  ct_value (*jvp)(const ct_jvp_args *op);
  bool linear;   // in all of its float operands together
  bool view;     // it only moves or adds elements, so its transpose serves for a mask as well
  bool combines; // a view that does arithmetic on elements, as a scatter adds them
  // The cotangent of an operand in which the op is linear. Only that operand's type may be read.
  ct_value (*transpose)(const ct_node *op, int operand, ct_value cotangent);
  // In its place, for an op that reads part of its first operand: `sum` plus that cotangent.
  ct_value (*transpose_into)(const ct_node *op, ct_value cotangent, ct_value sum);
  // Where the result takes this operand, for an op that chooses between them.
  ct_value (*selects)(const ct_node *op, int operand);
  // For an update of f16 or bf16: the same value without converting all of the destination, or
  // null.
  ct_value (*update_halves)(const ct_node *op);
  bool costly; // a loop's adjoint stores its result, and recomputes those of other ops

  // The op on many lanes at once: ct_batch_leading serves most, and an elementwise op needs none.
  // Without it, or where it gives null, the op runs in a loop over the lanes.
  ct_value (*batch)(const ct_batch_args *op);

  // An elementwise op names its scalar op, or emits it. Any other lowers itself: see lowering.h.
  const char *scalar;
  ir_value (*emit)(ir_builder *b, const ct_node *op, const ir_value *x);
  ir_value (*lower)(ct_lowering *l, const ct_node *op);
};

#define OP(name) extern const ct_op ct_op_##name;
#include "dialect/op_list.h"
#undef OP

static inline bool ct_is_elementwise(const ct_op *op) {
  return op->scalar || op->emit;
}

// Building

// Checks an op and adds it, or finds its equal. `draft` needs an op, its operands and attributes,
// and a builder if it has no operand. Gives no results after an error.
ct_values ct_apply(const ct_node *draft);

// The first result of an op; the settings of its attributes follow its operands.
#define CT_APPLY_IN(b, name, values, ...)                                                          \
  ct_at(ct_apply(&(ct_node){.op = &ct_op_##name,                                                   \
                            .builder = (b),                                                        \
                            .operands = (values),                                                  \
                            .attributes = (ct_setting[CT_MAX_ATTRIBUTES]){__VA_ARGS__}}),          \
        0)
#define CT_APPLY(name, values, ...) CT_APPLY_IN(NULL, name, values, __VA_ARGS__)
#define CT_APPLY_ALL(name, values, ...)                                                            \
  ct_apply(&(ct_node){.op = &ct_op_##name,                                                         \
                      .operands = (values),                                                        \
                      .attributes = (ct_setting[CT_MAX_ATTRIBUTES]){__VA_ARGS__}})
#define CT_PLAIN(name, ...) CT_APPLY(name, CT_VALUES(__VA_ARGS__), {0})
#define CT_NONE ((ct_values){0})

// The first result of an op whose operands are two lists. A host's function may call it.
ct_value ct_apply_joined(const ct_op *op, ct_values first, ct_values more, ct_setting *attributes);
// The same op and attributes, on other operands.
ct_values ct_reapply(const ct_node *op, ct_values operands);

arena *ct_arena(const ct_builder *b);
ct_value *ct_new_values(ct_builder *b, int count);
// 0, 1, ... count - 1.
ct_ints ct_range(ct_builder *b, int count);
ct_values ct_join(ct_builder *b, ct_values first, ct_values second);
ct_values ct_part(ct_values values, int from, int to);
ct_values ct_with_item(ct_values values, int64_t index, ct_value item);
ct_values ct_inserted(ct_builder *b, ct_values values, int64_t index, ct_values items);

ct_value ct_scalar(ct_builder *b, ct_dtype dtype, ct_number number);
// A scalar of x's dtype.
ct_value ct_scalar_like(ct_value x, double number);
ct_value ct_size(ct_builder *b, int64_t extent);
// A host's extents, in `room`. An op refuses a list that is too long before it reads an item.
ct_values ct_sizes(ct_builder *b, ct_ints extents, ct_value room[CT_MAX_RANK]);
// The same, with a null for each CT_DYNAMIC.
ct_values ct_open_sizes(ct_builder *b, ct_ints extents, ct_value room[CT_MAX_RANK]);
// `x` with new axes at these places of `shape`.
ct_value ct_broadcast(ct_value x, ct_values shape, ct_axes axes);
// As NumPy broadcasts.
ct_value ct_broadcast_to(ct_value x, ct_values shape);
ct_value ct_reshape_to(ct_value x, ct_values shape);
// The same elements, stored in row-major order.
ct_value ct_contiguous(ct_value x);
// Drops axes of extent 1.
ct_value ct_squeeze_axes(ct_value x, ct_axes axes);
// The elements from `starts` on that fill `shape`.
ct_value ct_window_at(ct_value x, ct_values starts, ct_values shape);
// x moved one place along an axis, or one place back, with this number in the gap.
ct_value ct_shifted(ct_value x, int64_t axis, bool back, double fill);
// Each element's position along an axis of `shape`.
ct_value ct_positions(ct_builder *b, ct_values shape, int64_t axis, ct_dtype dtype);
// The largest, or where there is nothing, the dtype's lowest value.
ct_value ct_max_or_lowest(ct_value x, ct_axes axes);
// The sum, which for bools is `any`.
ct_value ct_total(ct_value x, ct_axes axes);
// The same, in x's own dtype.
ct_value ct_sum_in_dtype(ct_value x, ct_axes axes);
// The product of operands whose axes have these labels, summed over those that the result lacks.
ct_value ct_dot(ct_value x, ct_value y, ct_ints x_labels, ct_ints y_labels, ct_ints labels);

// Reading

static inline ct_value ct_operand(const ct_node *op, int i) {
  return op->operands.items[i];
}

static inline int ct_rank(ct_value x) {
  return x->shape.count;
}

// x < y, on two scalars of one dtype.
static inline bool ct_number_less(ct_dtype dtype, ct_number x, ct_number y) {
  return dtype == CT_U64 ? (uint64_t)x.integer < (uint64_t)y.integer
                         : x.real < y.real || x.integer < y.integer;
}

static inline ct_axes ct_axis(int64_t axis) {
  return (ct_axes)1 << axis;
}

static inline ct_axes ct_first_axes(int count) {
  return ct_axis(count) - 1;
}

static inline bool ct_has_axis(ct_axes axes, int axis) {
  return axes >> axis & 1;
}

static inline int ct_axis_count(ct_axes axes) {
  return __builtin_popcountll(axes);
}

// The node that gives `x`, if it is this op.
const ct_node *ct_defined_by(ct_value x, const ct_op *op);
// The axes that a broadcast added to make `x`; for a scalar, every axis.
ct_axes ct_repeated_axes(ct_value x);
// `x` before any such broadcast.
ct_value ct_unrepeated(ct_value x);
ct_ints ct_transposed_axes(const ct_node *transpose);
// Where an operand of a concat, or the first of a pad, starts in the result.
ct_values ct_concat_starts(const ct_node *concat, int operand);
ct_values ct_pad_starts(const ct_node *pad);
ct_axes ct_flipped_axes(const ct_node *flip);
// The labels of a dot's operand. Those of its result are 0, 1, and so on.
ct_ints ct_dot_labels(const ct_node *dot, int operand);
// An elementwise op's result on small constant tensors, or null.
ct_value ct_evaluate_elements(const ct_node *op);
// Whether `x` is a scalar constant.
bool ct_known(ct_value x, ct_number *number);
// Whether it is this constant. Zeros of either sign differ.
bool ct_is_number(ct_value x, double number);

// Shapes

// The one value that stands for all the extents known to equal this one.
ct_value ct_canonical(ct_value extent);
ct_value ct_extent(ct_value x, int64_t axis);
// CT_DYNAMIC for an extent that is not a constant.
int64_t ct_static(ct_value extent);
bool ct_same_extent(ct_value a, ct_value b);
bool ct_same_shape(ct_values a, ct_values b);
// Which of the axes that `kept` holds are in `axes`, once the others are gone.
ct_axes ct_axes_within(ct_axes axes, ct_axes kept);
ct_axes ct_unit_axes(ct_values shape);
ct_values ct_without_axes(ct_builder *b, ct_values shape, ct_axes axes);
// The narrower of i32 and i64 that is sure to hold this extent.
ct_dtype ct_position_dtype(ct_value extent);
// The product of these axes' extents.
ct_value ct_count(ct_builder *b, ct_values shape, ct_axes axes);
// The shape that x's and `shape`, which is `owner`'s or part of it, broadcast to.
ct_values ct_broadcast_shapes(ct_values shape, ct_value owner, ct_values other, ct_value x);

// Adds a result to the op.
bool ct_result(ct_node *op, ct_dtype dtype, ct_values shape);
// Shape functions: the operands broadcast together, giving their dtype or bool; or the first's
// type.
bool ct_shape_elementwise(ct_node *op);
bool ct_shape_predicate(ct_node *op);
bool ct_shape_same(ct_node *op);

// Errors. Each starts with the name of the op that the user wrote, and gives false.

PRINTF_LIKE(2) bool ct_fail(ct_builder *b, const char *format, ...);
// "tensor<?x3xf32>"
const char *ct_type_text(ct_value x);
// Fails now, or when the function is called, unless the extent `ok` holds. In the message, each
// `{}` stands for the next value, an extent, and each `{type}` for the next value's type.
bool ct_require(ct_value ok, const char *message, ct_values values);
// The same for two extents that must be equal, for the shapes of two tensors, and for their types.
bool ct_unify(ct_value a, ct_value b, const char *message, ct_values values);
bool ct_unify_shapes(ct_value x, ct_value y, const char *message, ct_values values);
bool ct_unify_types(ct_value x, ct_value y, const char *message, ct_values values);
// Fails now, with such a message.
bool ct_refuse(ct_builder *b, const char *message, ct_values values);
// Wraps a negative axis, and checks it.
bool ct_wrap_axis(ct_builder *b, int64_t *axis, int rank);
// The same, and adds it to a set that must not hold it.
bool ct_add_axis(ct_builder *b, ct_axes *axes, int64_t *axis, int rank);

// Batching

// An operand with the lanes as its first axis, repeated along it if need be.
ct_value ct_batched_operand(const ct_batch_args *op, int operand);
// The op's attributes for one more leading axis: axes move up, a shape gains the lanes, a list of
// extents gains a 0, and a list of integers is taken for axes, and gains axis 0.
void ct_batch_settings(const ct_batch_args *op, ct_setting settings[CT_MAX_ATTRIBUTES]);
// The op with these attributes, on operands that all have the lanes.
ct_value ct_batch_with(const ct_batch_args *op, ct_setting *settings);
// Both of those.
ct_value ct_batch_leading(const ct_batch_args *op);
// Exchanges the first two axes.
ct_value ct_swap_leading(ct_value x);
// `first`, then each of `ints` plus `shift`.
ct_ints ct_prepend(ct_builder *b, int64_t first, ct_ints ints, int64_t shift);

// Derivatives

// The sum of two tangents, either of which may be zero.
ct_value ct_add_tangents(ct_value a, ct_value b);
// Declares that the derivative is zero.
ct_value ct_jvp_zero(const ct_jvp_args *op);
ct_value ct_transpose_identity(const ct_node *op, int operand, ct_value cotangent);
ct_value ct_transpose_self(const ct_node *op, int operand, ct_value cotangent);

#endif
