// From IR to a graph. Each op is built again, so reading checks it and refines its type, and each
// call is inlined. After an error, which has been reported, the builder has failed.
#ifndef COTAN_DIALECT_READ_H
#define COTAN_DIALECT_READ_H

#include "dialect/graph.h"

typedef LIST(ir_op) function_list;

// The verifier: builds one op on operands of which only the types are known.
bool read_verify(ir_op op);

// Notes the functions that the module holds now; find_function does so on its first use.
void index_functions(ct_builder *b);
// A function of the builder's module that has a body, or null after an error.
ir_op find_function(ct_builder *b, const char *name);
// The function and all that it refers to. Fails on recursion, and past the graph's limits.
function_list find_reachable(ct_builder *b, ir_op function);

// Declares the function's arguments as the builder's.
ct_values read_arguments(ct_builder *b, ir_op function);
typedef ct_values function_reader(ct_builder *b, ir_op function, ct_values arguments);
// Inlines a call, and gives its results.
function_reader read_inlined;
// The same, but a function with derivative rules of its own becomes a ct.call.
function_reader read_call;
// Either of those, with the calls inside inlined whatever the mode says.
ct_values read_flattened(ct_builder *b, ir_op function, ct_values arguments, function_reader *read);

// The attributes by which a function names its rules, up to a null.
extern const char *const rule_names[];

#endif
