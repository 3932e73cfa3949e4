// The ct dialect: the table of ops, as MLIR and hosts see it.
#ifndef COTAN_DIALECT_TABLE_H
#define COTAN_DIALECT_TABLE_H

#include "dialect/bridge.h"
#include "dialect/op.h"

extern const bridge_dialect ct_dialect;

// Null for an op of another dialect, and for ct.yield.
const ct_op *op_definition(ir_op op);
// Null past either end of the table.
const ct_op *op_at(int index);
// The name is without "ct.". Null when there is none.
const ct_op *op_named(const char *name);

// Adds ops, up to a null, or none if there is no room. One thread at a time may call it.
bool table_extend(const ct_op *const *more);

#endif
