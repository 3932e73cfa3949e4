// Reverse mode through a loop in bounded memory, on Griewank's binomial schedule.
//
// A tape holds a few snapshots of the loop's primal carries, and the step that each comes before.
// To reverse a step, the adjoint runs forward to it from the last snapshot, leaving others on the
// way. All of this is ordinary ct IR, so it has derivatives too.
#ifndef COTAN_AUTODIFF_SNAPSHOTS_H
#define COTAN_AUTODIFF_SNAPSHOTS_H

#include "autodiff/activity.h"

typedef struct {
  const ct_node *scan;
  const map *linear;
  map *values; // takes the old primal values to new ones
  ct_value snapshots;
  ct_value steps; // how many the loop took
  ct_values tape; // as the adjoint's first step finds it
} schedule;

// How many the loop keeps, as an extent.
ct_value snapshots_count(const ct_node *scan, const map *linear);
// Each runs the loop's primal part, and maps its primal results. The first is for a loop without
// stacks, and gives the number of steps that it took.
ct_value snapshots_count_steps(const ct_node *scan, const map *linear, map *values);
schedule *snapshots_forward(const ct_node *scan, const map *linear, map *values);

// For the adjoint of step `step`: maps the body's primal parameters to their values there, and
// gives the tape for the step before.
ct_values snapshots_restore(const schedule *s, ct_values tape, ct_value step);
// Where that step's slices lie in the loop's stacks.
ct_value snapshots_position(const schedule *s, ct_value step);

#endif
