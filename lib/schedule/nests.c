// Loop fusion inside a tile: stages with the same loops run in one nest, and pass values to each
// other in registers.
#include "schedule/stage.h"

static bool stands_alone(const stage *s) {
  contraction c;
  return s->node->kind == NODE_SCATTER || s->node->along >= 0 || s->turn >= 0 ||
         node_is_contraction(s->node, &c);
}

static bool has_same_loops(const stage *x, const stage *y) {
  if (stands_alone(x) || stands_alone(y) || x->loops.count != y->loops.count)
    return false;
  for (int i = 0; i < x->loops.count; i++)
    if (!extent_equal(stage_extent(x, i), stage_extent(y, i)) ||
        (x->loops.at[i] == x->vector) != (y->loops.at[i] == y->vector))
      return false;
  return true;
}

static bool may_join(const stage *s, stage_list nest) {
  return nest.count && nest.count < MAX_NEST_STAGES && has_same_loops(s, nest.at[0]);
}

static int earliest_nest(const stage *s, int earliest) {
  EACH (link, s->producers) {
    const stage *p = link.producer;
    bool same_point = node_is_pointwise(p->node) && link.aligned == p->loops.count;
    if (p->group == s->group && p->band == s->band && p->nest + !same_point > earliest)
      earliest = p->nest + !same_point;
  }
  return earliest;
}

static bool is_read_elsewhere(const stage *s) {
  EACH (link, s->readers)
    if (link.reader->group != s->group || link.reader->band != s->band ||
        link.reader->nest != s->nest)
      return true;
  return false;
}

int schedule_nests(arena *a, group band, int first) {
  stage_list *nests = NEW(a, stage_list, band.stages.count);
  int count = first;
  EACH (s, band.stages) {
    // The latest nest that will do is the likeliest to hold the stage's readers too.
    int earliest = earliest_nest(s, first);
    s->nest = count - 1;
    while (s->nest >= earliest && !may_join(s, nests[s->nest - first]))
      s->nest--;
    if (s->nest < earliest)
      s->nest = count++;
    PUSH(a, nests[s->nest - first], s);
  }
  EACH (s, band.stages)
    if (!node_must_be_stored(s->node) && !is_read_elsewhere(s)) {
      s->readers.at[0].reader->cost += s->cost;
      s->node->stage = NULL;
    }
  return count;
}
