// tensor-run's command line.
#ifndef COTAN_TENSOR_RUN_REQUEST_H
#define COTAN_TENSOR_RUN_REQUEST_H

#include "cotan.h"
#include "support/text.h"

typedef struct {
  const char *file, *entry, *expression;
  LIST(const char *) inputs, outputs, plugins, passes;
  LIST(int64_t) grad;
  bool check_grads, saved, bench, fortran_order, help;
  const char *dump;
  const char *emit, *emitted; // The kind of code to write in place of running it, and its file.
  ct_options options;
} request;

extern const char REQUEST_HELP[];

// False after complaining.
bool request_parse(arena *a, int argc, char **argv, request *parsed);

// Prints an error, and returns false.
PRINTF_LIKE(1) bool complain(const char *format, ...);
// The same for an error of the library, which may start with a place of its own.
bool complain_of(const char *message);

#endif
