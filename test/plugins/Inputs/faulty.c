// A plug-in with whichever fault the environment's FAULT names.
#include <cotan/plugin.h>
#include <stdlib.h>
#include <string.h>

static ct_value same(const ct_node *node) {
  return ct_operand(node, 0);
}

static bool succeed(pass_job *job) {
  return job;
}

static ct_op op = {.name = "same", .summary = "x itself.", .operands = "a", .expand = same};
static ct_pass pass = {.name = "succeed", .summary = "Do nothing", .run = succeed};

CT_PLUGIN(.ops = (const ct_op *[]){&op, NULL}, .passes = (const ct_pass *[]){&pass, NULL});

static bool has_fault(const char *name) {
  const char *fault = getenv("FAULT");
  return fault && strcmp(fault, name) == 0;
}

__attribute__((constructor)) static void add_fault(void) {
  op.summary = has_fault("summary") ? NULL : op.summary;
  op.name = has_fault("op") ? "add" : op.name;
  op.has_body = has_fault("body");
  op.expand = has_fault("rules") ? NULL : op.expand;
  pass.run = has_fault("run") ? NULL : pass.run;
  pass.name = has_fault("pass") ? "ct-expand" : pass.name;
}
