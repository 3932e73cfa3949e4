// What MLIR's C API cannot do: register dialects and passes that are written in C.
//
// Every op of such a dialect has one syntax: operands, regions, attributes, then a function type,
// or one type when all agree.
//
//   %y = ct.tanh %x : tensor<3xf32>
//   %r = ct.scan %init (%carry: tensor<f32>) { ... } {length = 3} : tensor<f32>
#ifndef COTAN_DIALECT_BRIDGE_H
#define COTAN_DIALECT_BRIDGE_H

#include <mlir-c/IR.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const char *name;       // without the dialect's prefix
  const void *definition; // the dialect's own record of the op
  bool effects;           // else it has only its regions' effects, and may be merged or erased
  bool terminator;
  bool no_results; // always so for a terminator
} bridge_op;

typedef struct {
  const char *name;
  // Describes the op at `index`; false past the last.
  bool (*describe)(int index, bridge_op *op);
  // Runs after the op's regions have been verified. False after reporting an error.
  bool (*verify)(MlirOperation op, const void *definition);
} bridge_dialect;

typedef struct {
  const char *name, *summary;
  const void *definition;
  bool (*run)(const void *definition, MlirOperation module, const char *options);
} bridge_pass;

// Adds the upstream dialects that Cotan uses, with their conversions and translations to LLVM.
void bridge_insert_upstream(MlirDialectRegistry registry);
// The dialect's record must outlive the registry and its contexts.
void bridge_insert_dialect(MlirDialectRegistry registry, const bridge_dialect *dialect);
// Registers the ops that a loaded dialect has gained since the context last looked.
void bridge_update_dialect(MlirContext context, const bridge_dialect *dialect);
// The `definition` of an op of this dialect; null for any other op.
const void *bridge_definition(MlirOperation op, const bridge_dialect *dialect);

// Parses and verifies a builtin.module from text or bytecode, which a NUL must follow. Locations
// take `name` as their file. Null after reporting an error.
MlirOperation bridge_parse(MlirContext context, MlirStringRef source, const char *name);

// For the command line: both affect the whole process.
void bridge_register_pass(bridge_pass pass);
// Destroys the registry. `admit` sees the input before MLIR does, and gives where the program
// starts in it, or null and the reason.
int bridge_opt_main(int argc, char **argv, const char *title, MlirDialectRegistry registry,
                    const char *(*admit)(const char *text, const char **refusal));

#ifdef __cplusplus
}
#endif

#endif
