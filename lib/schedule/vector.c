// Which loop of a stage runs across the lanes of a vector.
#include "schedule/stage.h"

#include <math.h>

// In instructions, for a vector whose lanes are this far apart.
enum { CONTIGUOUS_COST = 1, SHUFFLED_COST = 4, TURN_COST = 6 };
// And for each lane of a scatter that updates one element at a time.
enum { SERIAL_UPDATE_COST = 5 };

static double cost_of_access(const node *n, const place *at, int loop, int lanes) {
  int axes[MAX_LOOPS];
  node_layout(n, node_is_pinned(n), axes);
  double stride = 0, elements = 1;
  for (int i = n->rank - 1; i >= 0; i--) {
    place p = at[axes[i]];
    if (p.unit & LOOP(loop))
      stride += elements;
    else if (p.loops & LOOP(loop))
      stride += p.step ? elements * fabs((double)p.step) : INFINITY;
    elements *= nominal(n->shape[axes[i]]);
  }
  if (stride <= 1)
    return stride * CONTIGUOUS_COST;
  return stride <= SMALL_EXTENT ? SHUFFLED_COST : 2 * lanes;
}

// The share of a stage's points that a read serves: less than all for a part of a concat.
static double share_of(const stage *s, stage_read read) {
  double share = 1;
  for (int axis = 0; axis < read.source->rank; axis++)
    if (read.at[axis].linear && read.at[axis].unit)
      share *= fmin(1, nominal(read.source->shape[axis]) /
                           fmax(nominal_points(s->node, read.at[axis].unit), 1));
  return share;
}

// `input` keeps to the reads that one input leads to, or is -1.
static double cost_of_reads(const stage *s, int input, int loop, int lanes) {
  double cost = 0;
  EACH (read, s->reads)
    if (input < 0 || read.input == input)
      cost += share_of(s, read) * cost_of_access(read.source, read.at, loop, lanes);
  return cost;
}

bool stage_reads_along(const stage *s, int input, int loop) {
  EACH (read, s->reads)
    if (read.input == input &&
        cost_of_access(read.source, read.at, loop, MAX_UNROLLED) > CONTIGUOUS_COST)
      return false;
  return true;
}

int stage_operand_loop(const stage *s, int input) {
  int best = -1;
  EACH (loop, s->loops)
    if (node_input_loops(s->node, input) & LOOP(loop) &&
        (best < 0 || cost_of_reads(s, input, (int)loop, MAX_UNROLLED) <=
                         cost_of_reads(s, input, best, MAX_UNROLLED)))
      best = (int)loop;
  return best;
}

// How many lanes are paid for, for each that is active.
static double waste(const node *n, int loop, int lanes) {
  double length = fmax(nominal(n->domain[loop]), 1);
  return ceil(length / lanes) * lanes / length;
}

static void consider_turn(stage *s, int lanes, double least) {
  const node *n = s->node;
  int written = -1;
  for (int axis = 0; axis < n->rank; axis++)
    written = n->shape[axis].size == 1 ? written : n->loop_of_axis[axis];
  EACH (loop, s->loops) {
    double cost = (s->cost + cost_of_reads(s, -1, (int)loop, lanes) + TURN_COST) *
                  waste(n, (int)loop, lanes) * waste(n, written, lanes);
    if (loop != written && cost < least) {
      least = cost;
      s->vector = (int)loop;
      s->turn = written;
    }
  }
}

void schedule_vector_loop(stage *s, const target *t) {
  const node *n = s->node;
  if (!s->loops.count || n->kind == NODE_SORT)
    return;
  s->vector = (int)s->loops.at[0];
  int lanes = stage_lanes(s, t);
  contraction c;
  if (node_is_contraction(n, &c)) {
    bool along_k = cost_of_reads(s, c.b, c.k, lanes) < cost_of_reads(s, c.b, c.n, lanes);
    s->vector = along_k ? c.k : c.n;
    return;
  }

  s->vector = -1;
  int serial = 0;
  double least = INFINITY, copies = nominal_points(n, node_unrolled(n));
  for (int i = 0; i < s->loops.count; i++) {
    int loop = (int)s->loops.at[i];
    place writes[MAX_LOOPS];
    // A scatter that replaces must keep its updates in order, where they may meet.
    if (!(node_writes(n, n->combine ? LOOP(loop) : ALL_LOOPS, writes) & LOOP(loop)) &&
        n->kind == NODE_SCATTER && !n->combine && loop != n->loop_count - 1)
      continue;
    double write = cost_of_access(n, writes, loop, lanes);
    if (n->kind == NODE_SCATTER && (write == 0 || write > SHUFFLED_COST))
      write = SERIAL_UPDATE_COST * lanes;
    double moves = cost_of_reads(s, -1, loop, lanes) + write;
    double cost = (s->cost + moves * copies) * waste(n, loop, lanes);
    // An inner loop walks memory in order, so an outer one has to be clearly better.
    if (cost <= 1.25 * least) {
      least = fmin(cost, least);
      s->vector = loop;
      serial = n->kind == NODE_SCATTER && write > SHUFFLED_COST ? (int)(write * copies) : 0;
    }
  }
  s->cost += serial;
  if (node_is_pointwise(n) && copies == 1 && s->cost <= MAX_TURN_COST)
    consider_turn(s, lanes, least);
}
