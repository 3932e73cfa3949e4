#include "simplify/simplify.h"

static bool infer_shapes(pass_job *job) {
  return rewrite_functions(job->arena, job->module, (graph_mode){0}, write_function);
}

const ct_pass ct_pass_infer_shapes = {
    .name = "ct-infer-shapes",
    .summary = "Refine dynamic and unranked results from their operands",
    .run = infer_shapes,
};

static bool expand(pass_job *job) {
  return rewrite_functions(job->arena, job->module, (graph_mode){.expands = true}, write_function);
}

const ct_pass ct_pass_expand = {
    .name = "ct-expand",
    .summary = "Replace composites by primitives",
    .run = expand,
};

ir_op write_pruned(ct_builder *b, ir_builder at, const char *name, ct_values results) {
  prune_loops(b->root, results);
  absorb_transposes(b->root);
  return write_function(b, at, name, results);
}

static bool simplify(pass_job *job) {
  graph_mode mode = {.expands = true, .simplifies = true};
  return rewrite_functions(job->arena, job->module, mode, write_pruned);
}

const ct_pass ct_pass_simplify = {
    .name = "ct-simplify",
    .summary = "Fold constants, merge views and equal ops, and drop dead work",
    .run = simplify,
};
