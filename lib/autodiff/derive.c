// New functions that are derivatives of others: --ct-grad, and a host's ct_grad and its kin.
#include "autodiff/autodiff.h"
#include "dialect/context.h"
#include "dialect/read.h"
#include "simplify/simplify.h"

#include <stdlib.h>

// Applies a derivative op to all of the builder's arguments.
static ct_values derive(ct_builder *b, const ct_op *op, const char *callee, ct_ints wrt) {
  ct_setting attributes[] = {{.text = callee}, {.ints = wrt}};
  return ct_apply(&(ct_node){
      .op = op, .builder = b, .operands = values_of(b->arguments), .attributes = attributes});
}

// Reads "0,1". A count of 0 stands for anything else.
static ct_ints parse_positions(arena *a, const char *text) {
  LIST(int64_t) positions = {0};
  for (char *end = NULL; !end || *end; text = end + 1) {
    int64_t position = strtoll(text, &end, 10);
    if (end == text || (*end && *end != ','))
      return (ct_ints){0};
    PUSH(a, positions, position);
  }
  return (ct_ints){positions.count, positions.at};
}

static bool run_grad(pass_job *job) {
  arena *a = job->arena;
  const char *callee = pass_option(job, "func"), *positions = pass_option(job, "wrt");
  ct_ints wrt = parse_positions(a, positions ? positions : "0");
  if (!callee)
    return pass_error(job, "name the function, as in --ct-grad=\"func=loss wrt=0,1\"");
  if (!wrt.count)
    return pass_error(job, "wrt must list positions of arguments, such as 0,1, and is '%s'",
                      positions);
  const char *name = text_format(a, "%s_grad", callee);
  if (!IR_NULL(module_symbol(job->module, name)))
    return pass_error(job, "the module already has @%s", name);
  ct_builder *b =
      graph_create(a, job->module, mlirOperationGetLocation(job->module), autodiff_mode);
  ir_op function = find_function(b, callee);
  if (IR_NULL(function))
    return false;
  b->location = mlirOperationGetLocation(function);
  read_arguments(b, function);
  ct_values results = derive(b, &ct_op_value_and_grad, callee, wrt);
  return !b->failed && !IR_NULL(write_pruned(b, ir_after(a, function), name, results));
}

const ct_pass ct_pass_grad = {
    .name = "ct-grad",
    .summary = "Add @F_grad, which returns the results of @F, then its gradients",
    .options = "func wrt",
    .run = run_grad,
};

typedef struct {
  ct_builder *b;
  const ct_function *function;
  const ct_op *op;
  ct_ints wrt;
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
  for (int i = 0; r->op == &ct_op_vjp && i < signature->result_count; i++)
    if (ct_is_float(signature->results[i].dtype))
      ct_argument(r->b, signature->results[i]);
}

static bool build(arena *a, void *data) {
  request *r = data;
  ct_builder *b = r->b;
  b->name = unused_name(a, r);
  b->mode = autodiff_mode;
  b->location = mlirOperationGetLocation(r->function->op);
  read_arguments(b, r->function->op);
  declare_seeds(r);
  r->results = derive(b, r->op, r->function->signature.name, r->wrt);
  if (!b->failed)
    prune_loops(b->root, r->results);
  return true;
}

static ct_function *derivative(ct_function *function, const ct_op *op, ct_ints wrt) {
  if (!function)
    return NULL;
  request r = {ct_define(function->module, op->name), function, op, wrt};
  graph_run(r.b, build, &r);
  return ct_return(r.b, r.results);
}

ct_function *ct_grad(ct_function *function, ct_ints arguments) {
  return derivative(function, &ct_op_grad, arguments);
}

ct_function *ct_value_and_grad(ct_function *function, ct_ints arguments) {
  return derivative(function, &ct_op_value_and_grad, arguments);
}

ct_function *ct_jvp(ct_function *function, ct_ints arguments) {
  return derivative(function, &ct_op_jvp, arguments);
}

ct_function *ct_vjp(ct_function *function, ct_ints arguments) {
  return derivative(function, &ct_op_vjp, arguments);
}
