// Passes that read each ct function into a graph and write it again. All of them inline calls, make
// broadcasting and promotion explicit, merge equal ops and drop unused ones.
#ifndef COTAN_SIMPLIFY_SIMPLIFY_H
#define COTAN_SIMPLIFY_SIMPLIFY_H

#include "dialect/write.h"
#include "ir/pass.h"

extern const ct_pass ct_pass_infer_shapes, ct_pass_expand, ct_pass_simplify;

// Removes the carries and stacks that these results do not need, from the loops inside their body.
void prune_loops(ct_body *body, ct_values results);
// write_function, after that.
function_writer write_pruned;
// Folds transposes into the dots before them, in a body whose nodes are listed.
void absorb_transposes(ct_body *body);

#endif
