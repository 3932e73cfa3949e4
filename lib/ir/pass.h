// A pass over a module, written in C. The JIT runs it directly, and tensor-opt through the bridge.
#ifndef COTAN_IR_PASS_H
#define COTAN_IR_PASS_H

#include "ir/ir.h"

typedef struct ct_pass ct_pass;

typedef struct {
  const ct_pass *pass;
  arena *arena; // freed when the pass ends
  ir_op module;
  const char *options; // "func=loss wrt=0,1"
} pass_job;

struct ct_pass {
  const char *name; // "ct-grad"
  const char *summary;
  const char *options;        // the names that it takes, "func wrt"; null for none
  bool (*run)(pass_job *job); // false after reporting an error
};

// Refuses options that the pass does not take, and reports a lack of memory.
bool pass_run(const ct_pass *pass, ir_op module, const char *options);

// The value of an option; null when it is not given.
const char *pass_option(const pass_job *job, const char *name);
// Reports an error that starts with the pass's name, and returns false.
PRINTF_LIKE(2) bool pass_error(const pass_job *job, const char *format, ...);

#endif
