// A host's scan, whose step is a callback. The callback runs between jobs, never inside one.
#include "dialect/graph.h"

typedef struct {
  ct_builder *b;
  const ct_scan_options *options;
  ct_value *operands, *in, *out;
  int in_count, out_count;
  bool settled; // the step keeps the dtype of each carry
  ct_values results;
} host_scan;

static bool check_options(arena *a, void *data) {
  (void)a;
  host_scan *s = data;
  const ct_scan_options *o = s->options;
  if (!o->step || o->y_count < 0 || o->carries.count < 0 || o->xs.count < 0)
    return ct_fail(s->b, "ct_scan: needs a step, and counts that are not negative");
  if (s->b->body->depth >= GRAPH_MAX_DEPTH)
    return ct_fail(s->b, "calls and loops nest more than %d deep", GRAPH_MAX_DEPTH);
  if (!graph_check_values(s->b, o->carries, "ct_scan: carry") ||
      !graph_check_values(s->b, o->xs, "ct_scan: stack"))
    return false;
  for (int i = 0; i < o->xs.count; i++)
    if (!ct_rank(o->xs.items[i]))
      return ct_fail(s->b, "ct_scan: stack %d is a scalar, and has no axis to scan", i);
  s->in_count = o->carries.count + o->xs.count;
  s->out_count = o->carries.count + o->y_count;
  s->operands = (ct_value *)ct_join(s->b, o->carries, o->xs).items;
  return true;
}

static bool open_step(arena *a, void *data) {
  (void)a;
  host_scan *s = data;
  body_open(s->b);
  s->in = ct_new_values(s->b, s->in_count);
  s->out = ct_new_values(s->b, s->out_count);
  for (int i = 0; i < s->in_count; i++) {
    ct_value x = s->operands[i];
    s->in[i] = i < s->options->carries.count ? graph_parameter_like(x) : scan_slice_parameter(x);
    if (s->in[i])
      s->in[i]->weak = x->weak;
  }
  return true;
}

// Promotes each carry to what the step returns for it.
static bool close_step(arena *a, void *data) {
  (void)a;
  host_scan *s = data;
  ct_builder *b = s->b;
  if (!graph_check_values(b, (ct_values){s->out_count, s->out}, "ct_scan: output"))
    return false;
  s->settled = true;
  for (int i = 0; i < s->options->carries.count; i++) {
    bool weak;
    ct_value first = s->operands[i];
    ct_dtype dtype = promoted_dtype(CT_VALUES(first, s->out[i]), &weak);
    if (first->dtype != dtype || (first->weak && !weak)) {
      s->operands[i] = ct_cast(graph_adapt(first, dtype), dtype);
      s->settled = false;
    } else if (s->out[i]->dtype != dtype) {
      s->out[i] = ct_cast(graph_adapt(s->out[i], dtype), dtype);
    }
  }
  ct_body *body = body_close(b, (ct_values){s->in_count, s->in}, (ct_values){s->out_count, s->out});
  if (s->settled)
    s->results = scan_apply(body, (ct_values){s->in_count, s->operands}, s->options->length,
                            s->options->reverse);
  return true;
}

ct_values ct_scan(ct_builder *builder, ct_scan_options options) {
  host_scan s = {.b = builder, .options = &options};
  bool ok = graph_run(builder, check_options, &s);
  while (ok && !s.settled && graph_run(builder, open_step, &s)) {
    MlirLocation location = builder->location;
    options.step(s.in, s.out, options.data);
    builder->location = location;
    ok = graph_run(builder, close_step, &s);
  }
  return s.results;
}
