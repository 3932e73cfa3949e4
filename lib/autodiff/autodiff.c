// The derivative ops, from the two transformations: forward mode, and its transpose.
#include "autodiff/autodiff.h"

#include "autodiff/forward.h"
#include "autodiff/transpose.h"
#include "simplify/simplify.h"

// The callee's results, then the tangents of `outputs`, which are among them.
static ct_values push_forward(const ct_node *op, ct_values tangents, ct_values outputs,
                              bool linearizes) {
  ct_builder *b = op->builder;
  const ct_body *callee = op->body;
  forward f = {.b = b, .linearizes = linearizes};
  for (int i = 0; i < callee->parameters.count; i++)
    forward_define(&f, callee->parameters.items[i],
                   ct_operand(op, (int)derivative_wrt(op).items[i]), tangents.items[i]);
  forward_body(&f, callee);
  value_list results = {0};
  push_all(b, &results, mapped_all(b, &f.primals, callee->results));
  for (int i = 0; i < outputs.count; i++)
    PUSH(b->arena, results, forward_tangent_or_zeros(&f, outputs.items[i]));
  return values_of(results);
}

// A body that gives what push_forward does, and is linear in its parameters, the tangents.
static ct_body *linearize(const ct_node *op, ct_values outputs) {
  ct_builder *b = op->builder;
  ct_values primals = op->body->parameters;
  body_open(b);
  ct_value *tangents = ct_new_values(b, primals.count);
  for (int i = 0; i < primals.count; i++)
    tangents[i] = graph_parameter_like(primals.items[i]);
  ct_values parameters = {primals.count, tangents};
  ct_body *linear = body_close(b, parameters, push_forward(op, parameters, outputs, true));
  if (linear)
    prune_loops(linear, linear->results);
  return linear;
}

// The callee's results, then the cotangents of its parameters, given those of `outputs`.
static ct_values pull_back(const ct_node *op, ct_values outputs, ct_values cotangents) {
  ct_builder *b = op->builder;
  const ct_body *linear = linearize(op, outputs);
  if (!linear)
    return CT_NONE;
  int count = op->body->results.count;
  transposer t = {.b = b};
  for (int i = 0; i < linear->parameters.count; i++)
    transpose_mark_linear(&t, linear->parameters.items[i]);
  transpose_body(&t, linear, ct_join(b, (ct_values){count, ct_new_values(b, count)}, cotangents));
  value_list results = {0};
  push_all(b, &results, mapped_all(b, &t.values, ct_part(linear->results, 0, count)));
  for (int i = 0; i < linear->parameters.count; i++)
    PUSH(b->arena, results, transpose_take_dense(&t, linear->parameters.items[i]));
  return values_of(results);
}

static ct_values differentiate(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_values primals = op->body->results, results;
  prune_loops(op->body, primals);
  if (op->op == &ct_op_jvp)
    results = push_forward(op, derivative_seeds(op), floats_among(b, primals), false);
  else if (op->op == &ct_op_vjp)
    results = pull_back(op, floats_among(b, primals), derivative_seeds(op));
  else
    results = pull_back(op, ct_part(primals, 0, 1), CT_VALUES(ct_scalar_like(primals.items[0], 1)));
  b->location = op->location;
  return op->op == &ct_op_grad ? ct_part(results, primals.count, results.count) : results;
}

const graph_mode autodiff_mode = {
    .expands = true, .simplifies = true, .differentiate = differentiate};

static bool run_autodiff(pass_job *job) {
  return rewrite_functions(job->arena, job->module, autodiff_mode, write_pruned);
}

const ct_pass ct_pass_autodiff = {
    .name = "ct-autodiff",
    .summary = "Replace ct.grad, ct.value_and_grad, ct.jvp and ct.vjp by the ops that compute them",
    .run = run_autodiff,
};
