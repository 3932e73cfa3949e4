// A host's functions that are derivatives of others: ct_grad and its kin. Each holds one
// derivative op, which is expanded when it is compiled.
#include "autodiff/autodiff.h"
#include "cotan/control.h"
#include "dialect/context.h"
#include "dialect/read.h"

#include <string.h>

ct_values derive(ct_builder *b, const ct_op *op, const char *callee, ct_ints wrt) {
  ct_setting attributes[] = {{.text = callee}, {.ints = wrt}};
  return ct_apply(&(ct_node){
      .op = op, .builder = b, .operands = values_of(b->arguments), .attributes = attributes});
}

ct_value add_argument_like(ct_value x) {
  ct_value argument = graph_parameter_like(x);
  PUSH(x->builder->arena, x->builder->arguments, argument);
  return argument;
}

typedef struct {
  ct_builder *b;
  const ct_function *function;
  const ct_op *op;
  ct_ints wrt;
  int64_t lanes; // for ct.vmap
  ct_values results;
} request;

static const char *unused_name(arena *a, const request *r) {
  const char *stem = text_format(a, "%s_%s", r->function->signature.name,
                                 r->op == &ct_op_value_and_grad ? "grad" : r->op->name);
  const char *name = stem;
  for (int number = 2; !IR_NULL(module_symbol(r->b->module, name)); number++)
    name = text_format(a, "%s_%d", stem, number);
  return name;
}

static void declare_seeds(const request *r) {
  const ct_signature *signature = &r->function->signature;
  ct_ints wrt = r->wrt.count < 0 ? ct_range(r->b, signature->argument_count) : r->wrt;
  // The op reports a position that is out of range.
  for (int i = 0; r->op == &ct_op_jvp && i < wrt.count; i++)
    if (wrt.items[i] >= 0 && wrt.items[i] < signature->argument_count)
      ct_argument(r->b, signature->arguments[wrt.items[i]]);
  bool pulls = r->op == &ct_op_vjp || r->op == &ct_op_linear_transpose;
  for (int i = 0; pulls && i < signature->result_count; i++)
    if (ct_is_float(signature->results[i].dtype))
      ct_argument(r->b, signature->results[i]);
}

static void declare_with_lanes(const request *r) {
  const ct_signature *signature = &r->function->signature;
  for (int i = 0; i < signature->argument_count; i++) {
    ct_type type = signature->arguments[i];
    bool mapped = r->wrt.count < 0;
    for (int k = 0; k < r->wrt.count; k++)
      mapped |= r->wrt.items[k] == i;
    if (mapped && type.rank++ < CT_MAX_RANK) {
      memmove(type.extents + 1, type.extents, (size_t)(type.rank - 1) * sizeof *type.extents);
      type.extents[0] = r->lanes;
    }
    ct_argument(r->b, type);
  }
}

static bool build(arena *a, void *data) {
  request *r = data;
  ct_builder *b = r->b;
  b->name = unused_name(a, r);
  b->location = mlirOperationGetLocation(r->function->op);
  if (r->op == &ct_op_vmap)
    declare_with_lanes(r);
  else
    read_arguments(b, r->function->op);
  declare_seeds(r);
  r->results = derive(b, r->op, r->function->signature.name, r->wrt);
  return true;
}

static ct_function *derivative(ct_function *function, const ct_op *op, ct_ints wrt, int64_t lanes) {
  if (!function)
    return NULL;
  request r = {ct_define(function->module, op->name), function, op, wrt, lanes};
  graph_run(r.b, build, &r);
  return ct_return(r.b, r.results);
}

ct_function *ct_grad(ct_function *function, ct_ints arguments) {
  return derivative(function, &ct_op_grad, arguments, 0);
}

ct_function *ct_value_and_grad(ct_function *function, ct_ints arguments) {
  return derivative(function, &ct_op_value_and_grad, arguments, 0);
}

ct_function *ct_jvp(ct_function *function, ct_ints arguments) {
  return derivative(function, &ct_op_jvp, arguments, 0);
}

ct_function *ct_vjp(ct_function *function, ct_ints arguments) {
  return derivative(function, &ct_op_vjp, arguments, 0);
}

ct_function *ct_linear_transpose(ct_function *function, ct_ints arguments) {
  return derivative(function, &ct_op_linear_transpose, arguments, 0);
}

ct_function *ct_vmap(ct_function *function, ct_ints arguments, int64_t size) {
  return derivative(function, &ct_op_vmap, arguments, size);
}
