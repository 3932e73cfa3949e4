#include "dialect/table.h"

#include "dialect/read.h"

#include <stdatomic.h>
#include <string.h>

static const ct_op *const ops[] = {
#define OP(name) &ct_op_##name,
#include "dialect/op_list.h"
#undef OP
};

enum { OP_COUNT = sizeof ops / sizeof(const ct_op *) };

enum { MAX_ADDED_OPS = 4096 };

// Plug-ins' ops. The list only grows, so readers take no lock.
static const ct_op *added[MAX_ADDED_OPS];
static atomic_int added_count;

bool table_extend(const ct_op *const *more) {
  int count = added_count;
  for (; more && *more; more++) {
    if (count == MAX_ADDED_OPS)
      return false;
    added[count++] = *more;
  }
  added_count = count;
  return true;
}

static bool describe(int index, bridge_op *op) {
  const ct_op *found = op_at(index - 1);
  if (found)
    *op = (bridge_op){.name = found->name,
                      .definition = found,
                      .effects = found->effects,
                      .no_results = found->no_results};
  else
    *op = (bridge_op){.name = "yield", .terminator = true};
  return found || !index;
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
  if (index < 0 || index >= OP_COUNT + added_count)
    return NULL;
  return index < OP_COUNT ? ops[index] : added[index - OP_COUNT];
}

const ct_op *op_named(const char *name) {
  for (int i = 0; op_at(i); i++)
    if (strcmp(op_at(i)->name, name) == 0)
      return op_at(i);
  return NULL;
}

ct_op_info ct_op_at(int index) {
  const ct_op *op = op_at(index);
  return op ? (ct_op_info){op->name, op->summary, op->operands} : (ct_op_info){0};
}
