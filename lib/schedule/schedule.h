// The scheduler's passes. They read the lowered IR, and record their decisions as attributes.
#ifndef COTAN_SCHEDULE_SCHEDULE_H
#define COTAN_SCHEDULE_SCHEDULE_H

#include "ir/pass.h"

// --ct-fuse: what is stored, which loops are shared, and how they are tiled and vectorised.
extern const ct_pass ct_pass_fuse;

// --ct-plan-memory: where each stored tensor lives. Tensors with one number share their memory.
extern const ct_pass ct_pass_plan_memory;

// On an op: its tensor is whole, in this slot of the workspace.
#define PLAN_SLOT "ct.slot"
// On an op: one tile of its tensor at a time is in this slot of a task's scratch.
#define PLAN_SCRATCH "ct.scratch"
// On a loop, for each carry: the slot that takes turns with it, or -1 if it is updated in place.
#define PLAN_SPARES "ct.spares"
// On a branch or call, for each result: its slot, or -1 if the memory comes from elsewhere.
#define PLAN_OUTCOMES "ct.outcomes"
// On a function: how many slots the workspace has.
#define PLAN_SLOTS "ct.slots"

#endif
