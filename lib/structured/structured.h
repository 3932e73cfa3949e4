// The ops of the lowered IR (docs/lowered-ir.md): the ctl dialect, and how to read and build them.
#ifndef COTAN_STRUCTURED_STRUCTURED_H
#define COTAN_STRUCTURED_STRUCTURED_H

#include "dialect/bridge.h"
#include "ir/build.h"

extern const bridge_dialect ctl_dialect;

// A linalg.generic with an empty body, whose arguments are an element of each input and then of
// `output`. There is a map for each of those; bit d of `reductions` marks loop d as a reduction.
ir_op structured_generic(ir_builder *b, ir_values inputs, ir_value output,
                         const MlirAffineMap *maps, uint64_t reductions);
uint64_t structured_reductions(ir_op generic);

// The map of operand `i` of a generic or of source `i` of a view; a scatter's only map.
MlirAffineMap structured_map(ir_op op, int i);

#endif
