// What the handles of cotan/core.h hold, for the library's own use.
#ifndef COTAN_DIALECT_CONTEXT_H
#define COTAN_DIALECT_CONTEXT_H

#include "cotan/core.h"
#include "ir/ir.h"

#include <stdio.h>

enum { CONTEXT_ERROR_BYTES = 4096 };

// An error diagnostic in `mlir` becomes the context's error, as CT_INVALID_PROGRAM.
struct ct_context {
  MlirContext mlir;
  ct_status status; // CT_OK once the error has been read
  char error[CONTEXT_ERROR_BYTES];
  ct_module *modules;
};

struct ct_module {
  ct_context *context;
  ir_op op;
  ct_module *next;
  ct_function *functions;
  char *text;
};

struct ct_function {
  ct_module *module;
  ir_op op;
  ct_function *next;
  ct_signature signature;
};

// A context that has loaded every dialect of the registry. Null when out of memory.
ct_context *context_create(MlirDialectRegistry registry);

// Records an error, unless one is waiting to be read, and returns false.
PRINTF_LIKE(3) bool context_fail(ct_context *context, ct_status status, const char *format, ...);

// Runs a job in an arena, and records a lack of memory.
bool context_run(ct_context *context, bool (*job)(arena *, void *), void *data);

// Writes an op as text. False after recording an error.
typedef bool op_printer(ct_context *context, ir_op op, FILE *out);
op_printer print_plain, print_located;
// What `print` makes of an op, kept until the module is next printed. Null after recording an
// error.
const char *module_print(ct_module *module, ir_op op, op_printer *print);

// A module that takes over `op`. Null if that is null, or after recording an error.
ct_module *module_adopt(ct_context *context, ir_op op);
// The op of a builtin.module that has this name; null when there is none.
ir_op module_symbol(ir_op module, const char *name);
// The handle of a func.func of the module. Null after recording an error.
ct_function *module_function(ct_module *module, ir_op op);

// A new builtin.module, which the caller destroys, with a copy of the function and private copies
// of those that it refers to. The pipeline compiles it to that function alone. Null after recording
// an error.
ir_op function_extract(const ct_function *function);

// Where the program starts in a file's text, past any byte order mark. Null, with the reason, for a
// text that MLIR's parser must not get.
const char *program_start(const char *text, const char **refusal);

#endif
