// Types, between the graph and the IR.
#ifndef COTAN_DIALECT_TYPES_H
#define COTAN_DIALECT_TYPES_H

#include "dialect/op.h"

// False for an element type that is no dtype.
bool dtype_from_ir(ir_type element, ct_dtype *dtype);
ir_type dtype_to_ir(MlirContext context, ct_dtype dtype);

// Whether the type is a tensor of a dtype, ranked or not, within the limit on rank.
bool is_supported_type(ir_type type);
// For a supported, ranked type.
ct_type type_from_ir(ir_type type);
// With every extent that is known to be constant.
ir_type tensor_type_of(ir_type element, ct_values shape);
ir_type type_to_ir(ct_value x);
ir_type host_type_to_ir(MlirContext context, const ct_type *type);
// The function's arguments as they were declared, with these elements.
ir_types argument_types(const ct_builder *b, ir_type (*element)(MlirContext, ct_dtype));

#endif
