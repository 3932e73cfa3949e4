#include "dialect/table.h"

#include "dialect/read.h"

#include <string.h>

static const ct_op *const ops[] = {
#define OP(name) &ct_op_##name,
#include "dialect/op_list.h"
#undef OP
};

enum { OP_COUNT = sizeof ops / sizeof(const ct_op *) };

static bool describe(int index, bridge_op *op) {
  if (index < OP_COUNT)
    *op = (bridge_op){.name = ops[index]->name,
                      .definition = ops[index],
                      .effects = ops[index]->effects,
                      .no_results = ops[index]->no_results};
  else
    *op = (bridge_op){.name = "yield", .terminator = true};
  return index <= OP_COUNT;
}

static bool verify(ir_op op, const void *definition) {
  if (definition)
    return read_verify(op);
  const ct_op *parent = op_definition(mlirOperationGetParentOperation(op));
  return (parent && parent->has_body && !ir_result_count(op)) ||
         ir_error(op, "ends the body of a loop, and has no results");
}

const bridge_dialect ct_dialect = {.name = "ct", .describe = describe, .verify = verify};

const ct_op *op_definition(ir_op op) {
  return bridge_definition(op, &ct_dialect);
}

const ct_op *op_at(int index) {
  return index >= 0 && index < OP_COUNT ? ops[index] : NULL;
}

const ct_op *op_named(const char *name) {
  for (int i = 0; i < OP_COUNT; i++)
    if (strcmp(ops[i]->name, name) == 0)
      return ops[i];
  return NULL;
}

ct_op_info ct_op_at(int index) {
  if (index < 0 || index >= OP_COUNT)
    return (ct_op_info){0};
  return (ct_op_info){ops[index]->name, ops[index]->summary, ops[index]->operands};
}
