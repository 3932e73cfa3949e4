// From a graph to ct IR, and passes that take each function through a graph.
#ifndef COTAN_DIALECT_WRITE_H
#define COTAN_DIALECT_WRITE_H

#include "dialect/graph.h"

// Writes a func.func that returns `results`, or gives null after an error.
typedef ir_op function_writer(ct_builder *b, ir_builder at, const char *name, ct_values results);

function_writer write_function;

// Replaces each public function by what `write` makes of its graph. A private one is replaced if a
// derivative op still names it, and is otherwise erased.
bool rewrite_functions(arena *a, ir_op module, graph_mode mode, function_writer *write);

#endif
