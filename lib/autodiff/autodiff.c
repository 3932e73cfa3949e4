// The derivative ops, from the two transformations: forward mode, and its transpose.
#include "autodiff/autodiff.h"

#include "autodiff/batch.h"
#include "autodiff/forward.h"
#include "autodiff/loops.h"
#include "autodiff/shared.h"
#include "autodiff/split.h"
#include "autodiff/transpose.h"
#include "simplify/simplify.h"

static ct_values chosen_operands(const ct_node *op) {
  ct_ints positions = derivative_wrt(op);
  ct_value *operands = ct_new_values(op->builder, positions.count);
  for (int i = 0; i < positions.count; i++)
    operands[i] = ct_operand(op, (int)positions.items[i]);
  return (ct_values){positions.count, operands};
}

// The callee's results, then the tangents of `outputs`, which are among them.
static ct_values push_forward(const ct_node *op, ct_values tangents, ct_values outputs) {
  ct_builder *b = op->builder;
  const ct_body *callee = op->body;
  forward f = {.b = b};
  map_all(b, &f.primals, callee->parameters, chosen_operands(op));
  map_all(b, &f.tangents, callee->parameters, tangents);
  forward_body(&f, callee);
  value_list results = {0};
  push_all(b, &results, mapped_all(b, &f.primals, callee->results));
  for (int i = 0; i < outputs.count; i++)
    PUSH(b->arena, results, forward_tangent_or_zeros(&f, outputs.items[i]));
  return values_of(results);
}

ct_body *linearize(const ct_node *op, ct_values outputs, map *linear) {
  ct_builder *b = op->builder;
  ct_values primals = op->body->parameters;
  body_open(b, false);
  ct_value *tangents = ct_new_values(b, primals.count);
  for (int i = 0; i < primals.count; i++)
    activate(linear, tangents[i] = graph_parameter_like(primals.items[i]));
  ct_values parameters = {primals.count, tangents};
  ct_body *joint = body_close(b, parameters, push_forward(op, parameters, outputs));
  if (!joint)
    return NULL;
  prune_loops(joint, joint->results);
  joint = split_loops(joint, linear);
  b->location = op->location;
  if (joint && any_in(linear, ct_part(joint->results, 0, op->body->results.count)))
    ct_fail(b, "a rule's output depends on its tangents, so it has no reverse mode");
  return b->failed ? NULL : joint;
}

// The callee's results, then the cotangents of its parameters, given those of `outputs`.
static ct_values pull_back(const ct_node *op, ct_values outputs, ct_values cotangents) {
  ct_builder *b = op->builder;
  map marks = {0};
  const ct_body *linear = linearize(op, outputs, &marks);
  if (!linear)
    return CT_NONE;
  int count = op->body->results.count;
  transposer t = {b, &marks};
  ct_values pulled = transpose_function(
      &t, linear, ct_join(b, (ct_values){count, ct_new_values(b, count)}, cotangents));
  return ct_join(b, mapped_all(b, &t.values, ct_part(linear->results, 0, count)), pulled);
}

static ct_values differentiate(const ct_node *given) {
  ct_builder *b = given->builder;
  if (given->op == &ct_op_call || given->op == &ct_op_pullback)
    return CT_NONE; // they stay, for any derivative that follows
  ct_node *op = arena_copy(b->arena, given, 1, sizeof *op);
  op->body = improve_loops(op->body, op->body->results);
  if (!op->body)
    return CT_NONE;
  ct_values primals = op->body->results, results;
  if (op->op == &ct_op_vmap)
    results = batch_body(op->body, chosen_operands(op));
  else if (op->op == &ct_op_jvp)
    results = push_forward(op, derivative_seeds(op), float_values(b, primals));
  else if (op->op == &ct_op_linear_transpose)
    results = transpose_linear(op->body, derivative_seeds(op));
  else if (op->op == &ct_op_vjp)
    results = pull_back(op, float_values(b, primals), derivative_seeds(op));
  else
    results = pull_back(op, ct_part(primals, 0, 1), CT_VALUES(ct_scalar_like(primals.items[0], 1)));
  b->location = op->location;
  return op->op == &ct_op_grad ? ct_part(results, primals.count, results.count) : results;
}

const graph_mode autodiff_mode = {
    .expands = true, .simplifies = true, .differentiate = differentiate};

static bool run_autodiff(pass_job *job) {
  graph_mode mode = pass_option(job, "inline") ? autodiff_mode : sharing_mode(job);
  return rewrite_functions(job->arena, job->module, mode, write_sharing);
}

const ct_pass ct_pass_autodiff = {
    .name = "ct-autodiff",
    .summary = "Replace the derivative ops and ct.vmap by the ops that compute them",
    .options = "inline",
    .run = run_autodiff,
};
