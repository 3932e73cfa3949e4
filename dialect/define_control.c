// A host's loops and branches, whose bodies are callbacks.
#include "cotan/control.h"
#include "dialect/loop.h"

typedef struct {
  ct_builder *b;
  const ct_op *op;
  ct_values operands, stacks, results;
  loop_form form;
  const ct_block *blocks;
  int block_count;
  int out_count;         // of each block, but for a while loop's condition
  ct_value lower, upper; // of ct_fori
} request;

// The host's code runs outside the job, so that a lack of memory never unwinds through it.
static ct_values run_block(const ct_regions *regions, int index, ct_values in) {
  const request *r = regions->data;
  ct_builder *b = r->b;
  int count = r->op == &ct_op_while && index == 0 ? 1 : r->out_count;
  ct_value *out = ct_new_values(b, count);
  MlirLocation location = b->location;
  b->blamed = NULL;
  b->in_job = false;
  r->blocks[index].build(in.items, out, r->blocks[index].data);
  b->in_job = true;
  b->blamed = r->op;
  b->location = location;
  bool whole = !b->failed && graph_check_values(b, (ct_values){count, out}, "output");
  return whole ? (ct_values){count, out} : CT_NONE;
}

static bool check_request(const request *r) {
  ct_builder *b = r->b;
  bool whole =
      r->out_count >= 0 && r->block_count >= 0 && r->operands.count >= 0 && r->stacks.count >= 0;
  for (int i = 0; whole && i < r->block_count; i++)
    whole = r->blocks && r->blocks[i].build;
  if (!whole)
    return ct_fail(b, "needs a callback for each body, and counts that are not negative");
  if (b->body->depth >= GRAPH_MAX_DEPTH)
    return ct_fail(b, "calls and loops nest more than %d deep", GRAPH_MAX_DEPTH);
  if (!graph_check_values(b, r->operands, "operand") || !graph_check_values(b, r->stacks, "stack"))
    return false;
  for (int i = 0; i < r->stacks.count; i++)
    if (!ct_rank(r->stacks.items[i]))
      return ct_fail(b, "stack %d is a scalar, and has no axis to scan", i);
  return true;
}

static bool is_integer_scalar(ct_value x) {
  return !ct_rank(x) && CT_INTEGERS >> x->dtype & 1;
}

// The loop carries the index, first.
static ct_values fori_step(const ct_regions *regions, int index, ct_values in) {
  ct_value next = ct_add(in.items[0], ct_int(in.items[0]->builder, 1));
  return ct_join(in.items[0]->builder, CT_VALUES(next), run_block(regions, index, in));
}

static ct_values build_fori(request *r) {
  ct_builder *b = r->b;
  if (!graph_check_values(b, CT_VALUES(r->lower, r->upper), "bound"))
    return CT_NONE;
  if (!is_integer_scalar(r->lower) || !is_integer_scalar(r->upper)) {
    ct_fail(b, "the bounds must be integer scalars, and are %s and %s", ct_type_text(r->lower),
            ct_type_text(r->upper));
    return CT_NONE;
  }
  ct_value trips = ct_sub(ct_cast(r->upper, CT_I64), ct_cast(r->lower, CT_I64));
  trips = ct_maximum(trips, ct_size(b, 0));
  ct_value first = ct_add(r->lower, ct_sub(r->upper, r->upper)); // in the bounds' common dtype
  if (!first || !trips)
    return CT_NONE;
  *(trips->is_extent ? &r->form.length : &r->form.count) = trips;
  ct_values results = loop_promoting(b, &(ct_regions){1, fori_step, r},
                                     ct_join(b, CT_VALUES(first), r->operands), CT_NONE, r->form);
  return ct_part(results, 1, results.count);
}

static bool build(arena *a, void *data) {
  (void)a;
  request *r = data;
  ct_builder *b = r->b;
  ct_regions regions = {r->block_count, run_block, r};
  ct_setting snapshots = {.integer = r->form.snapshots};
  ct_node node = {.op = r->op, .builder = b, .operands = r->operands, .attributes = &snapshots};
  b->blamed = r->op;
  if (!check_request(r))
    r->results = CT_NONE;
  else if (r->op != &ct_op_scan)
    r->results = r->op->build(&node, &regions);
  else
    r->results =
        r->lower ? build_fori(r) : loop_promoting(b, &regions, r->operands, r->stacks, r->form);
  b->blamed = NULL;
  return true;
}

static ct_values submit(request r) {
  return graph_run(r.b, build, &r) ? r.results : CT_NONE;
}

ct_values ct_scan(ct_builder *builder, ct_scan_options options) {
  return submit(
      (request){builder, &ct_op_scan, options.carries, options.xs,
                .form = {.length = options.length,
                         .reverse = options.reverse,
                         .snapshots = options.snapshots},
                .blocks = &(ct_block){options.step, options.data}, .block_count = 1,
                .out_count = options.y_count < 0 ? -1 : options.carries.count + options.y_count});
}

ct_values ct_cond(ct_value condition, int result_count, ct_block then, ct_block otherwise) {
  return submit((request){ct_builder_of(condition), &ct_op_if, CT_VALUES(condition),
                          .blocks = (ct_block[]){then, otherwise}, .block_count = 2,
                          .out_count = result_count});
}

ct_values ct_switch(ct_value index, int result_count, int branch_count, const ct_block *branches) {
  return submit((request){ct_builder_of(index), &ct_op_switch, CT_VALUES(index), .blocks = branches,
                          .block_count = branch_count, .out_count = result_count});
}

ct_values ct_while(ct_builder *builder, ct_values carries, ct_block condition, ct_block step,
                   int64_t snapshots) {
  return submit((request){builder, &ct_op_while, carries, .form.snapshots = snapshots,
                          .blocks = (ct_block[]){condition, step}, .block_count = 2,
                          .out_count = carries.count});
}

ct_values ct_fori(ct_value lower, ct_value upper, ct_values carries, ct_block step,
                  int64_t snapshots) {
  return submit((request){ct_builder_of(lower), &ct_op_scan, carries, .form.snapshots = snapshots,
                          .blocks = &step, .block_count = 1, .out_count = carries.count,
                          .lower = lower, .upper = upper});
}

ct_values ct_checkpoint(ct_builder *builder, int result_count, ct_block block) {
  return submit((request){builder, &ct_op_checkpoint, .blocks = &block, .block_count = 1,
                          .out_count = result_count});
}
