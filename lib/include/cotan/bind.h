// What a binding for another language needs besides: it traces its users' functions, learns the ops
// from their table, and carries on after an error.
#ifndef COTAN_BIND_H
#define COTAN_BIND_H

#include "cotan/build.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Tracing

// As ct_argument, but from the step of a loop too, since a closure shows what it needs only as it
// runs. A weak argument takes the dtype of a tensor that it meets.
ct_value ct_capture(ct_builder *builder, ct_type type, bool weak);
// The same elements, as a weak value.
ct_value ct_weak(ct_value x);
bool ct_is_weak(ct_value x);
// Whether `x` is a scalar that follows from the arguments' shapes alone.
bool ct_is_extent(ct_value x);

// Lets a builder go on after a step that failed. The values from before that step stay valid.
void ct_recover(ct_builder *builder);
// Frees a builder without adding its function.
void ct_discard(ct_builder *builder);

// Copies a function of any context into `module`, with those that it calls. Their names take a
// suffix, which keeps them apart from the module's own.
ct_function *ct_import(ct_module *module, ct_function *function);
// The module's public functions, for index 0 and up. Null, with no error, past the last.
const char *ct_public_name(ct_module *module, int index);

// The op table

// Which field of a ct_parameter an attribute reads.
typedef enum {
  CT_TAKES_INTEGER,  // `integer`; a flag is 0 or 1
  CT_TAKES_INTEGERS, // `ints`
  CT_TAKES_EXTENT,   // `extents`, one of them
  CT_TAKES_EXTENTS,  // `extents`
  CT_TAKES_SHAPE,    // `extents`, none negative; a null one is inferred if the shape is optional
  CT_TAKES_DTYPE,    // `dtype`
  CT_TAKES_TEXT,     // `text`
  CT_TAKES_OTHER,    // none: the op has a function of its own in cotan/build.h
} ct_parameter_kind;

typedef struct {
  const char *name;
  ct_parameter_kind kind;
  bool optional;
} ct_parameter_info;

enum { CT_MAX_PARAMETERS = 8 };

// An attribute of the op ct_op_at(op), for index 0 and up. The name is null past the last.
ct_parameter_info ct_op_parameter(int op, int index);

typedef struct {
  bool given;
  int64_t integer;
  ct_ints ints;
  ct_values extents; // constants, or computed from ct_dim
  ct_dtype dtype;
  const char *text;
} ct_parameter;

// Builds the op ct_op_at(op), with a parameter for each of its attributes, and gives its results.
ct_values ct_build_op(ct_builder *builder, int op, ct_values operands,
                      const ct_parameter *parameters);

// Showing

typedef enum {
  CT_SHOW_IR,      // text that ct_parse and tensor-opt read
  CT_SHOW_LOCATED, // the same, with each op's place in its source
  CT_SHOW_GRAPH,   // Graphviz's DOT, with calls inlined and derivatives worked out
} ct_view;

// One function, with those that it calls. The text lasts until its module is next printed.
const char *ct_show(ct_function *function, ct_view view);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
