// Functions that are called from several places are differentiated once.
//
// A call of @f stays a call. Its tangents come from a call of @f.jvp.0, for the arguments that have
// tangents, and their transpose is a call of @f.vjp.0. Both compute again what they need of @f, so
// no signature grows with the depth of the calls; once inlined, that work merges with the first.
#ifndef COTAN_AUTODIFF_SHARED_H
#define COTAN_AUTODIFF_SHARED_H

#include "autodiff/forward.h"
#include "dialect/write.h"
#include "ir/pass.h"

// autodiff_mode, but it keeps the calls of such functions, if their types are static.
graph_mode sharing_mode(const pass_job *job);
// write_pruned, after improve_loops. It also adds the derived functions that the graph calls.
function_writer write_sharing;

extern const ct_op shared_call;

void shared_forward(forward *f, const ct_node *call);
// The cotangents of a call's tangents, from its operands and its results' cotangents.
ct_values shared_backward(const ct_node *call, ct_values operands, ct_values cotangents);

#endif
