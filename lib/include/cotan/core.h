// Contexts, errors, types, and programs as text.
//
// A step that fails returns null and leaves its error in the context. Every step accepts a null in
// place of a handle and passes it along, so a host checks once, at the end.
#ifndef COTAN_CORE_H
#define COTAN_CORE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// A context owns its modules and their functions. One thread at a time may use it.
typedef struct ct_context ct_context;
typedef struct ct_module ct_module;
typedef struct ct_function ct_function;

typedef enum {
  CT_OK,
  CT_INVALID_PROGRAM,  // the IR is malformed, or cannot be differentiated or compiled
  CT_INVALID_ARGUMENT, // a name, tensor or option is wrong
  CT_RUNTIME_ERROR,    // a kernel's check failed, such as an index out of range
  CT_IO_ERROR,
  CT_OUT_OF_MEMORY,
  CT_FOUND_NAN, // a kernel that was compiled with debug_nans gave one
  CT_STOPPED,   // the host set the flag of ct_call_until
} ct_status;

// Returns null when out of memory.
ct_context *ct_context_create(void);
void ct_context_destroy(ct_context *context);

// The first error since the last one was read, or null. Reading it makes room for the next. The
// text lasts until that next error.
const char *ct_error(ct_context *context);
// The kind of error that ct_error would return, which stays unread.
ct_status ct_error_status(const ct_context *context);

// Types

typedef enum {
  CT_BOOL,
  CT_I8,
  CT_I16,
  CT_I32,
  CT_I64,
  CT_U8,
  CT_U16,
  CT_U32,
  CT_U64,
  CT_F16,  // IEEE binary16
  CT_BF16, // the high half of an f32
  CT_F32,
  CT_F64,
  CT_DTYPE_COUNT,
} ct_dtype;

// "bool", "i32", "ui8", "bf16" and so on.
const char *ct_dtype_name(ct_dtype dtype);
// The bytes that one element takes.
size_t ct_dtype_size(ct_dtype dtype);

enum { CT_MAX_RANK = 32, CT_DYNAMIC = -1 };

// A list of integers that a call borrows: CT_INTS(0, 1).
typedef struct {
  int count;
  const int64_t *items;
} ct_ints;

#define CT_INTS(...)                                                                               \
  ((ct_ints){sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t),                             \
             (const int64_t[]){__VA_ARGS__}})

// An extent is CT_DYNAMIC where the IR says `?`.
typedef struct {
  ct_dtype dtype;
  int rank;
  int64_t extents[CT_MAX_RANK];
} ct_type;

// CT_TYPE(CT_F32, CT_DYNAMIC, 784) is tensor<?x784xf32>, and CT_SCALAR(CT_F32) is tensor<f32>.
#define CT_TYPE(dtype, ...) ((ct_type){(dtype), CT_INTS(__VA_ARGS__).count, {__VA_ARGS__}})
#define CT_SCALAR(dtype) ((ct_type){(dtype), 0, {0}})

// Modules and functions

ct_module *ct_module_create(ct_context *context);
// Reads MLIR text or bytecode.
ct_module *ct_load(ct_context *context, const char *path);
ct_module *ct_parse(ct_context *context, const char *text);
// Frees a module and its functions before their context does. Compiled kernels stay valid.
void ct_module_destroy(ct_module *module);

ct_function *ct_lookup(ct_module *module, const char *name);

// IR that ct_parse and tensor-opt read. The text lasts until the module is next printed.
const char *ct_module_text(ct_module *module);

typedef struct {
  const char *name;
  int argument_count, result_count;
  const ct_type *arguments, *results;
} ct_signature;

// Lasts as long as the function.
const ct_signature *ct_function_signature(const ct_function *function);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
