// Names for values, for axes, and for positions along an axis; and expressions as text.
//
//   x = ct_name_axes(x, "batch, channel[red, green, blue]");
//   ct_value mean = ct_mean(x, CT_INTS(ct_axis_named(x, "batch")));
//   ct_value green = ct_select(mean, "channel", "green");
#ifndef COTAN_NAMES_H
#define COTAN_NAMES_H

#include "cotan/build.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Gives `x`, under a name that errors and graphs show.
ct_value ct_named(ct_value x, const char *name);

// Gives `x` with these names for its axes, in place of any it had. `_` leaves an axis unnamed, and
// "" all of them. Labels for an axis's positions follow its name in brackets.
ct_value ct_name_axes(ct_value x, const char *names);
// The same spelling of x's names, which lasts as long as its context.
const char *ct_axis_names(ct_value x);
// The position of a named axis. If there is none, the builder fails.
int64_t ct_axis_named(ct_value x, const char *name);

// The slice at one position of an axis, without that axis; or at one label of a named axis.
ct_value ct_index_axis(ct_value x, int64_t axis, int64_t index);
ct_value ct_select(ct_value x, const char *axis, const char *label);
// Contracts the axes that two lists name, such as "height, width". The result has x's other axes,
// then y's, which must not share a name.
ct_value ct_tensordot_named(ct_value x, ct_value y, const char *x_axes, const char *y_axes);

// Builds an expression such as "tanh(I[0]) * 7**I[1]", where I[k] is operand k. `variables` is
// null, or names the operands, as in "x, y".
ct_value ct_expr(ct_builder *builder, const char *text, const char *variables, ct_values operands);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
