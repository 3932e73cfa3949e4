// Contexts, their errors, and modules as text.
#include "dialect/context.h"

#include "dialect/table.h"

#include <errno.h>
#include <mlir-c/Diagnostics.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool context_fail(ct_context *context, ct_status status, const char *format, ...) {
  if (context->status != CT_OK)
    return false;
  context->status = status;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(context->error, sizeof context->error, format, arguments);
  va_end(arguments);
  return false;
}

bool context_run(ct_context *context, bool (*job)(arena *, void *), void *data) {
  arena_outcome outcome = arena_scope(job, data);
  if (outcome == ARENA_OUT_OF_MEMORY)
    context_fail(context, CT_OUT_OF_MEMORY, "out of memory");
  return outcome == ARENA_DONE;
}

static void append_to_error(MlirStringRef part, void *data) {
  ct_context *context = data;
  size_t used = strlen(context->error), room = sizeof context->error - used;
  if (part.length)
    (void)snprintf(context->error + used, room, "%.*s",
                   (int)(part.length < room ? part.length : room), part.data);
}

typedef struct {
  ct_context *context;
  MlirDiagnostic diagnostic;
} report;

static bool record(arena *a, void *data) {
  const report *r = data;
  const char *place = ir_location_text(a, mlirDiagnosticGetLocation(r->diagnostic));
  context_fail(r->context, CT_INVALID_PROGRAM, "%s%serror: ", place, *place ? ": " : "");
  mlirDiagnosticPrint(r->diagnostic, append_to_error, r->context);
  return true;
}

static MlirLogicalResult handle(MlirDiagnostic diagnostic, void *data) {
  ct_context *context = data;
  if (mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError && context->status == CT_OK)
    context_run(context, record, &(report){context, diagnostic});
  return mlirLogicalResultSuccess();
}

ct_context *context_create(MlirDialectRegistry registry) {
  ct_context *context = calloc(1, sizeof *context);
  if (!context)
    return NULL;
  context->mlir = mlirContextCreateWithRegistry(registry, false);
  mlirContextLoadAllAvailableDialects(context->mlir);
  mlirContextAttachDiagnosticHandler(context->mlir, handle, context, NULL);
  return context;
}

void ct_context_destroy(ct_context *context) {
  if (!context)
    return;
  for (ct_module *module = context->modules, *next; module; module = next) {
    next = module->next;
    ct_module_destroy(module);
  }
  mlirContextDestroy(context->mlir);
  free(context);
}

const char *ct_error(ct_context *context) {
  if (!context)
    return "there is no context: out of memory";
  ct_status status = context->status;
  context->status = CT_OK;
  return status == CT_OK ? NULL : context->error;
}

ct_status ct_error_status(const ct_context *context) {
  return context ? context->status : CT_OUT_OF_MEMORY;
}

ct_module *module_adopt(ct_context *context, ir_op op) {
  if (IR_NULL(op))
    return NULL;
  ct_module *module = calloc(1, sizeof *module);
  if (!module) {
    mlirOperationDestroy(op);
    context_fail(context, CT_OUT_OF_MEMORY, "out of memory");
    return NULL;
  }
  *module = (ct_module){.context = context, .op = op, .next = context->modules};
  return context->modules = module;
}

ct_module *ct_module_create(ct_context *context) {
  if (!context)
    return NULL;
  return module_adopt(context, mlirModuleGetOperation(
                                   mlirModuleCreateEmpty(mlirLocationUnknownGet(context->mlir))));
}

void ct_module_destroy(ct_module *module) {
  if (!module)
    return;
  ct_module **link = &module->context->modules;
  while (*link != module)
    link = &(*link)->next;
  *link = module->next;
  while (module->functions) {
    ct_function *next = module->functions->next;
    free(module->functions);
    module->functions = next;
  }
  mlirOperationDestroy(module->op);
  free(module->text);
  free(module);
}

// Where a string or a comment that starts at `at` ends, or else `at`.
static const char *skip_text(const char *at) {
  if (at[0] == '/' && at[1] == '/')
    return at + strcspn(at, "\r\n");
  if (*at != '"')
    return at;
  for (at++; *at && *at != '"' && *at != '\n'; at++)
    at += at[0] == '\\' && at[1];
  return at;
}

// MLIR's parser recurses at each bracket, with no limit but the stack.
static bool nests_too_deep(const char *text) {
  enum { MAX_NESTING = 256 };
  int depth = 0;
  for (const char *at = text; *(at = skip_text(at)); at++) {
    if (strchr("([{<", *at) && ++depth > MAX_NESTING)
      return true;
    bool is_arrow = *at == '>' && at > text && at[-1] == '-';
    depth -= depth && strchr(")]}>", *at) && !is_arrow;
  }
  return false;
}

const char *program_start(const char *text, const char **refusal) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF", bytecode_mark[] = "ML\xEFR";
  if (strncmp(text, "\xFF\xFE", 2) == 0 || strncmp(text, "\xFE\xFF", 2) == 0)
    *refusal = "the file is in UTF-16; save it as UTF-8";
  else if (strncmp(text, bytecode_mark, 4) != 0 && nests_too_deep(text))
    *refusal = "brackets nest more than 256 deep";
  else
    return strncmp(text, byte_order_mark, 3) == 0 ? text + 3 : text;
  return NULL;
}

static ct_module *parse(ct_context *context, const char *text, size_t size, const char *name) {
  const char *refusal, *start = program_start(text, &refusal);
  if (!start) {
    context_fail(context, CT_INVALID_PROGRAM, "%s: error: %s", name, refusal);
    return NULL;
  }
  bridge_update_dialect(context->mlir, &ct_dialect);
  ir_op op =
      bridge_parse(context->mlir, mlirStringRefCreate(start, size - (size_t)(start - text)), name);
  if (IR_NULL(op))
    context_fail(context, CT_INVALID_PROGRAM, "%s: error: cannot be parsed", name);
  return module_adopt(context, op);
}

ct_module *ct_parse(ct_context *context, const char *text) {
  if (context && !text)
    context_fail(context, CT_INVALID_ARGUMENT, "ct_parse: the text is null");
  return context && text ? parse(context, text, strlen(text), "<text>") : NULL;
}

// Gives all of a file, which may be a pipe, with a NUL after it. Null on failure, with errno set.
static char *read_all(FILE *file, size_t *size) {
  char *text = NULL;
  *size = 0;
  for (size_t capacity = BUFSIZ;; capacity *= 2) {
    char *grown = realloc(text, capacity);
    if (!grown)
      break;
    text = grown;
    *size += fread(text + *size, 1, capacity - 1 - *size, file);
    text[*size] = '\0';
    if (ferror(file))
      break;
    if (feof(file))
      return text;
  }
  free(text);
  return NULL;
}

ct_module *ct_load(ct_context *context, const char *path) {
  if (context && !path)
    context_fail(context, CT_INVALID_ARGUMENT, "ct_load: the path is null");
  if (!context || !path)
    return NULL;
  size_t size = 0;
  FILE *file = fopen(path, "rbe");
  char *text = file ? read_all(file, &size) : NULL;
  if (!text) // NOLINTNEXTLINE(clang-analyzer-unix.Errno): realloc sets it too
    context_fail(context, errno == ENOMEM ? CT_OUT_OF_MEMORY : CT_IO_ERROR, "%s: %m", path);
  if (file)
    (void)fclose(file);
  ct_module *module = text ? parse(context, text, size, path) : NULL;
  free(text);
  return module;
}

static void print_to_stream(MlirStringRef part, void *stream) {
  if (part.length)
    (void)fwrite(part.data, 1, part.length, stream);
}

bool print_plain(ct_context *context, ir_op op, FILE *out) {
  (void)context;
  mlirOperationPrint(op, print_to_stream, out);
  return true;
}

bool print_located(ct_context *context, ir_op op, FILE *out) {
  (void)context;
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsEnableDebugInfo(flags, true, false);
  mlirOperationPrintWithFlags(op, flags, print_to_stream, out);
  mlirOpPrintingFlagsDestroy(flags);
  return true;
}

const char *module_print(ct_module *module, ir_op op, op_printer *print) {
  free(module->text);
  module->text = NULL;
  size_t size;
  FILE *stream = open_memstream(&module->text, &size);
  if (stream) {
    bool whole = print(module->context, op, stream) && !ferror(stream);
    if (fclose(stream) == 0 && whole && module->text)
      return module->text;
  }
  context_fail(module->context, CT_OUT_OF_MEMORY, "out of memory");
  return NULL;
}

const char *ct_module_text(ct_module *module) {
  return module ? module_print(module, module->op, print_plain) : NULL;
}
