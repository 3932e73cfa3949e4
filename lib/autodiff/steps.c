// The steps of differentiation as passes. Each adds functions beside the one that it reads.
#include "autodiff/autodiff.h"

#include "autodiff/halves.h"
#include "autodiff/shared.h"
#include "autodiff/split.h"
#include "autodiff/transpose.h"
#include "dialect/context.h"
#include "dialect/read.h"

#include <mlir-c/Dialect/Func.h>
#include <stdlib.h>

#define LINEAR_MARK "ct.linear"

// A pass's function, with its arguments read.
typedef struct {
  const pass_job *job;
  ct_builder *b;
  const char *name;
  ir_op last; // the function, or the last one added after it
  ct_ints wrt;
} subject;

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

static bool open_subject(const pass_job *job, graph_mode mode, subject *s) {
  const char *positions = pass_option(job, "wrt");
  *s = (subject){
      job, graph_create(job->arena, job->module, mlirOperationGetLocation(job->module), mode),
      pass_option(job, "func"), .wrt = parse_positions(job->arena, positions ? positions : "0")};
  if (!s->name)
    return pass_error(job, "name the function, as in --%s=\"func=loss\"", job->pass->name);
  if (!s->wrt.count)
    return pass_error(job, "wrt must list positions of arguments, such as 0,1, and is '%s'",
                      positions);
  s->last = find_function(s->b, s->name);
  if (IR_NULL(s->last))
    return false;
  s->b->location = mlirOperationGetLocation(s->last);
  read_arguments(s->b, s->last);
  return !s->b->failed;
}

static bool add_function(subject *s, const char *suffix, ct_values results) {
  const char *name = text_format(s->b->arena, "%s_%s", s->name, suffix);
  if (s->b->failed)
    return false;
  if (!IR_NULL(module_symbol(s->job->module, name)))
    return pass_error(s->job, "the module already has @%s", name);
  s->last = write_sharing(s->b, ir_after(s->b->arena, s->last), name, results);
  return !IR_NULL(s->last);
}

static bool run_grad(pass_job *job) {
  subject s;
  return open_subject(job, sharing_mode(job), &s) &&
         add_function(&s, "grad", derive(s.b, &ct_op_value_and_grad, s.name, s.wrt));
}

const ct_pass ct_pass_grad = {
    .name = "ct-grad",
    .summary = "Add @F_grad, which returns the results of @F, then its gradients",
    .options = "func wrt",
    .run = run_grad,
};

// The op reports a position that is out of range.
static void add_tangents(ct_builder *b, ct_ints wrt) {
  int count = b->arguments.count;
  for (int i = 0; i < wrt.count; i++)
    if (wrt.items[i] >= 0 && wrt.items[i] < count)
      add_argument_like(b->arguments.at[wrt.items[i]]);
}

static bool run_jvp(pass_job *job) {
  subject s;
  if (!open_subject(job, sharing_mode(job), &s))
    return false;
  add_tangents(s.b, s.wrt);
  return add_function(&s, "jvp", derive(s.b, &ct_op_jvp, s.name, s.wrt));
}

const ct_pass ct_pass_jvp = {
    .name = "ct-jvp",
    .summary = "Add @F_jvp, which takes tangents too, and returns the results of @F, then theirs",
    .options = "func wrt",
    .run = run_jvp,
};

// An argument with a `?` stays even where its elements are not needed, as it gives the extent.
static bool gives_extents(ct_value x) {
  ct_number number;
  for (int axis = 0; axis < ct_rank(x); axis++)
    if (!ct_known(x->shape.items[axis], &number))
      return true;
  return false;
}

static void mark_linear_arguments(ir_op function, int first) {
  MlirContext context = mlirOperationGetContext(function);
  for (int i = first; i < ir_argument_count(ir_body(function)); i++)
    mlirFuncSetArgAttr(function, i, ir_string(LINEAR_MARK), mlirUnitAttrGet(context));
}

static bool add_linear_function(subject *s, const halves *h) {
  ct_builder *b = s->b;
  map values = {0};
  b->arguments = (value_list){0};
  EACH (x, h->residuals)
    if (!x->node) // one of the function's arguments
      PUSH(b->arena, b->arguments, x);
    else
      map_put(b->arena, &values, x, add_argument_like(x));
  for (int i = 0; i < h->body->parameters.count; i++)
    map_put(b->arena, &values, h->body->parameters.items[i],
            add_argument_like(h->body->parameters.items[i]));
  EACH (node, h->linear_nodes) {
    ct_values inputs = node_inputs(node);
    for (int i = 0; i < inputs.count; i++)
      if (!is_active(&h->linear, inputs.items[i]) &&
          ct_unrepeated(inputs.items[i]) != inputs.items[i])
        replay_node(inputs.items[i]->node, &values);
    replay_node(node, &values);
  }
  ct_values tangents = ct_part(h->body->results, h->result_count, h->body->results.count);
  if (!add_function(s, "lin", mapped_all(b, &values, tangents)))
    return false;
  mark_linear_arguments(s->last, h->residuals.count);
  return true;
}

static bool run_linearize(pass_job *job) {
  subject s;
  halves h;
  if (!open_subject(job, autodiff_mode, &s) || !cut_in_halves(s.b, s.name, s.wrt, &h))
    return false;
  ct_builder *b = s.b;
  map primals = {0}, listed = {0};
  EACH (x, h.residuals)
    activate(&listed, x);
  EACH (x, b->arguments)
    if (gives_extents(x) && !is_active(&listed, x))
      PUSH(b->arena, h.residuals, x);
  replay_primal(h.body, &h.linear, &primals);
  ct_values results =
      ct_join(b, ct_part(h.body->results, 0, h.result_count), values_of(h.residuals));
  return add_function(&s, "fwd", mapped_all(b, &primals, results)) && add_linear_function(&s, &h);
}

const ct_pass ct_pass_linearize = {
    .name = "ct-linearize",
    .summary = "Add @F_fwd, which returns results and residuals, and @F_lin, the map of tangents",
    .options = "func wrt",
    .run = run_linearize,
};

static bool is_marked_linear(ir_op function, int argument) {
  ir_attr all = ir_get(function, "arg_attrs");
  return argument < ir_length(all) && !IR_NULL(mlirDictionaryAttrGetElementByName(
                                          ir_item(all, argument), ir_string(LINEAR_MARK)));
}

// The function as a body whose parameters are its linear arguments. Those leave the builder's.
static ct_body *read_linear(subject *s) {
  ct_builder *b = s->b;
  value_list all = b->arguments, given = {0}, parameters = {0};
  b->arguments = (value_list){0};
  body_open(b, false);
  EACH (x, all) {
    bool is_linear = is_marked_linear(s->last, x_at);
    if (is_linear && !ct_is_float(x->dtype))
      ct_fail(b, "argument %d is marked " LINEAR_MARK ", and holds no floats", x_at);
    if (!is_linear || gives_extents(x))
      PUSH(b->arena, b->arguments, x);
    if (is_linear)
      PUSH(b->arena, parameters, x = graph_parameter_like(x));
    PUSH(b->arena, given, x);
  }
  if (!parameters.count)
    ct_fail(b, "@%s has no argument marked " LINEAR_MARK, s->name);
  return body_close(b, values_of(parameters), read_inlined(b, s->last, values_of(given)));
}

static bool run_transpose(pass_job *job) {
  subject s;
  ct_body *body = open_subject(job, autodiff_mode, &s) ? read_linear(&s) : NULL;
  if (!body)
    return false;
  ct_values floats = float_values(s.b, body->results);
  int first = s.b->arguments.count;
  for (int i = 0; i < floats.count; i++)
    add_argument_like(floats.items[i]);
  ct_values cotangents = ct_part(values_of(s.b->arguments), first, s.b->arguments.count);
  if (!add_function(&s, "transpose", transpose_linear(body, cotangents)))
    return false;
  mark_linear_arguments(s.last, first);
  return true;
}

const ct_pass ct_pass_transpose = {
    .name = "ct-transpose",
    .summary = "Add @F_transpose, the transpose of @F in its arguments marked ct.linear",
    .options = "func",
    .run = run_transpose,
};
