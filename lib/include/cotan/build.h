// Programs written in C.
//
//   ct_builder *f = ct_define(module, "loss");
//   ct_value w = ct_argument(f, CT_TYPE(CT_F32, 3, 2));
//   ct_value x = ct_argument(f, CT_TYPE(CT_F32, CT_DYNAMIC, 3));
//   ct_function *loss = ct_return(f, CT_VALUES(ct_sum(ct_tanh(ct_matmul(x, w)), CT_ALL)));
//   ct_function *step = ct_value_and_grad(loss, CT_ARGS(0));
//
// Ops broadcast as NumPy's do, and promote as JAX's do. An op that fails gives a null value, as
// does an op on one, and ct_return then gives a null function.
#ifndef COTAN_BUILD_H
#define COTAN_BUILD_H

#include "cotan/core.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// A function under construction, and a tensor in it. Both last until ct_return.
typedef struct ct_builder ct_builder;
typedef struct ct_variable *ct_value;

typedef struct {
  int count;
  const ct_value *items;
} ct_values;

#define CT_VALUES(...)                                                                             \
  ((ct_values){sizeof((const ct_value[]){__VA_ARGS__}) / sizeof(ct_value),                         \
               (const ct_value[]){__VA_ARGS__}})

// Item `index`, or null when there is none, as after a failure.
ct_value ct_at(ct_values values, int index);

// Functions

ct_builder *ct_define(ct_module *module, const char *name);
ct_value ct_argument(ct_builder *builder, ct_type type);
// Adds the function to its module, and frees the builder whether or not it succeeds.
ct_function *ct_return(ct_builder *builder, ct_values results);

// Errors in the ops that follow, at run time too, name this place.
void ct_locate(ct_builder *builder, const char *file, int line);
ct_builder *ct_builder_of(ct_value x);
ct_type ct_type_of(ct_value x);

// Calls a function of the same module, and gives its results.
ct_values ct_invoke(ct_builder *builder, ct_function *callee, ct_values arguments);

// The positions of the arguments to differentiate by.
#define CT_ARGS CT_INTS

// A function of the same arguments that returns the gradients of `function`'s first result, which
// is a float scalar. ct_value_and_grad's returns all of `function`'s results, then the gradients.
ct_function *ct_grad(ct_function *function, ct_ints arguments);
ct_function *ct_value_and_grad(ct_function *function, ct_ints arguments);
// Takes `function`'s arguments, then a tangent for each of `arguments`. Returns its results, then a
// tangent for each float result.
ct_function *ct_jvp(ct_function *function, ct_ints arguments);
// Takes `function`'s arguments, then a cotangent for each float result. Returns its results, then a
// cotangent for each of `arguments`.
ct_function *ct_vjp(ct_function *function, ct_ints arguments);
// As ct_vjp, but returns only the cotangents. `function` must be linear in `arguments`, whose
// elements are not read.
ct_function *ct_linear_transpose(ct_function *function, ct_ints arguments);

// Creation

// Scalars that take the dtype of the tensor they meet, and until then have 64 bits.
ct_value ct_float(ct_builder *builder, double number);
ct_value ct_int(ct_builder *builder, int64_t number);
// Copies row-major elements. The type is static.
ct_value ct_constant(ct_builder *builder, ct_type type, const void *elements);
ct_value ct_full_like(ct_value x, double number);
// 0, 1, ... up to `count`, which is an integer constant or is computed from ct_dim.
ct_value ct_iota(ct_value count, ct_dtype dtype);
// An extent, as an i64 scalar.
ct_value ct_dim(ct_value x, int64_t axis);

// Elementwise

ct_value ct_add(ct_value x, ct_value y);
ct_value ct_sub(ct_value x, ct_value y);
ct_value ct_mul(ct_value x, ct_value y);
ct_value ct_div(ct_value x, ct_value y);
ct_value ct_floor_div(ct_value x, ct_value y);
ct_value ct_maximum(ct_value x, ct_value y);
ct_value ct_minimum(ct_value x, ct_value y);
ct_value ct_negate(ct_value x);
ct_value ct_abs(ct_value x);
ct_value ct_square(ct_value x);
ct_value ct_reciprocal(ct_value x);
ct_value ct_exp(ct_value x);
ct_value ct_log(ct_value x);
ct_value ct_tanh(ct_value x);
ct_value ct_sqrt(ct_value x);
ct_value ct_equal(ct_value x, ct_value y);
ct_value ct_not_equal(ct_value x, ct_value y);
ct_value ct_less(ct_value x, ct_value y);
ct_value ct_less_equal(ct_value x, ct_value y);
ct_value ct_greater(ct_value x, ct_value y);
ct_value ct_greater_equal(ct_value x, ct_value y);
ct_value ct_logical_and(ct_value x, ct_value y);
ct_value ct_logical_or(ct_value x, ct_value y);
ct_value ct_logical_not(ct_value x);
ct_value ct_where(ct_value condition, ct_value x, ct_value y);
ct_value ct_cast(ct_value x, ct_dtype dtype);
ct_value ct_stop_gradient(ct_value x);
// Gives `x`. Where `ok` is false and `x` is used, the call fails with this message, which holds no
// `{}`.
ct_value ct_check(ct_value x, ct_value ok, const char *message);

// Views. A negative axis counts from the end.

ct_value ct_broadcast_like(ct_value x, ct_value like);
// One extent may be CT_DYNAMIC, and takes what the others leave.
ct_value ct_reshape(ct_value x, ct_ints extents);
ct_value ct_transpose(ct_value x, ct_ints axes);
ct_value ct_expand_dims(ct_value x, int64_t axis);
ct_value ct_squeeze(ct_value x, int64_t axis);
// Python's x[start:stop:step] along one axis. INT64_MIN and INT64_MAX lie beyond either end.
ct_value ct_slice(ct_value x, int64_t axis, int64_t start, int64_t stop, int64_t step);
ct_value ct_pad(ct_value x, ct_value fill, ct_ints before, ct_ints after);
ct_value ct_concat(ct_values parts, int64_t axis);
ct_value ct_flip(ct_value x, ct_ints axes);
ct_value ct_roll(ct_value x, int64_t shift, int64_t axis);
ct_value ct_take_along_axis(ct_value x, ct_value indices, int64_t axis);

// Reductions drop their axes; ct_expand_dims puts one back.

#define CT_ALL ((ct_ints){-1, NULL})

ct_value ct_sum(ct_value x, ct_ints axes);
ct_value ct_mean(ct_value x, ct_ints axes);
ct_value ct_max(ct_value x, ct_ints axes);
ct_value ct_min(ct_value x, ct_ints axes);
ct_value ct_any(ct_value x, ct_ints axes);
ct_value ct_matmul(ct_value x, ct_value y);

// Loops

typedef struct {
  ct_values carries; // their values before the first step
  ct_values xs;      // each step takes one slice of each, along axis 0
  ct_value length;   // the number of steps, as for ct_iota; needed only without xs
  int y_count;       // how many outputs each step adds to the stacks
  bool reverse;
  // Builds one step. `in` holds the carries, then the slices; `out` takes the next carries, then
  // the outputs. It may use values from outside. It runs again if it promotes a carry's dtype.
  void (*step)(const ct_value *in, ct_value *out, void *data);
  void *data;
  // If not 0, reverse mode keeps only this many sets of carries, and computes the rest again.
  int64_t snapshots;
} ct_scan_options;

// Gives the last carries, then the stacked outputs.
ct_values ct_scan(ct_builder *builder, ct_scan_options options);

// Any op, by name

typedef struct {
  const char *name; // without "ct."
  const char *summary;
  // A letter for each operand: `t` is promoted with the other `t`s, `c` holds bools, `i` integers
  // and `a` anything. Before a `*`, it stands for any number of them.
  const char *operands;
} ct_op_info;

// The op table, for index 0 and up. The name is null past its end.
ct_op_info ct_op_at(int index);

// An integer or a flag is a list of one.
typedef struct {
  const char *name;
  ct_ints value;
} ct_attribute;

typedef struct {
  int count;
  const ct_attribute *items;
} ct_attributes;

#define CT_ATTRIBUTES(...)                                                                         \
  ((ct_attributes){sizeof((const ct_attribute[]){__VA_ARGS__}) / sizeof(ct_attribute),             \
                   (const ct_attribute[]){__VA_ARGS__}})

// Builds an op as the IR would state it. `type` is for the ops that read their result's type (cast,
// iota, broadcast, reshape), and is otherwise null. Ops with a body, a callee, a message or
// elements have their own functions above.
ct_value ct_build(ct_builder *builder, const char *name, ct_values operands,
                  ct_attributes attributes, const ct_type *type);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
