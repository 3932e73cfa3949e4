// What a plug-in is written against: a shared library that adds ops and passes. It has the same
// means as Cotan's own, in the headers below. docs/plugins.md shows one.
#ifndef COTAN_PLUGIN_H
#define COTAN_PLUGIN_H

#include "cotan.h"            // IWYU pragma: export
#include "dialect/graph.h"    // IWYU pragma: export
#include "dialect/lowering.h" // IWYU pragma: export
#include "dialect/op.h"       // IWYU pragma: export
#include "dialect/table.h"    // IWYU pragma: export
#include "ir/pass.h"          // IWYU pragma: export

typedef struct {
  uint64_t layout;
  const ct_op *const *ops;      // up to a null; or null for none
  const ct_pass *const *passes; // likewise
} ct_plugin;

// Tells a plug-in that was built against other headers.
#define CT_PLUGIN_LAYOUT                                                                           \
  ((uint64_t)sizeof(ct_op) << 48 | (uint64_t)sizeof(ct_node) << 32 |                               \
   (uint64_t)sizeof(ct_builder) << 16 | sizeof(struct ct_variable))

// What the loader looks for.
__attribute__((visibility("default"))) extern const ct_plugin cotan_plugin;

// CT_PLUGIN(.ops = ops, .passes = passes), once in a plug-in.
#define CT_PLUGIN(...) const ct_plugin cotan_plugin = {CT_PLUGIN_LAYOUT, __VA_ARGS__}

typedef struct {
  // Sees each function before it is rewritten, to walk or analyse it. May be null.
  void (*prepare)(const ct_body *function, void *data);
  // Gives each node's new results, inside loops too. ct_apply(draft) keeps the node. To override a
  // rule, give the draft one of the plug-in's ops: a renamed copy with that rule changed.
  node_rewriter *rewrite;
  bool expands; // the rewriter sees primitives alone
  void *data;
} ct_rewriter;

// The body of a pass: rewrites each public function of the module, with its calls inlined.
bool ct_rewrite(pass_job *job, const ct_rewriter *rewriter);

// The values whose tangent may not be zero when that of each of `varied` is not. map_get asks.
map ct_activity(const ct_body *function, ct_values varied);

#endif
