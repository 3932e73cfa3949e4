// An op's settings, from the IR or from a host's list of integers.
#ifndef COTAN_DIALECT_READ_ATTRIBUTES_H
#define COTAN_DIALECT_READ_ATTRIBUTES_H

#include "dialect/graph.h"

// Both fill in the draft's attributes, and move its trailing operands into those that have a `?`.
bool read_attributes(ct_node *draft, ir_op op);
bool read_host_attributes(ct_node *draft, ct_attributes attributes, const ct_type *type);

// For a number or for dense elements.
ct_setting elements_setting(ir_attr attr);
// Reports a type that a host has filled in wrongly.
bool check_host_type(ct_builder *b, const ct_type *type);

#endif
