// Tile fusion: which stages share a loop over tiles, and the order of the groups that they form.
//
// Every stage starts alone. Two groups merge when their first loops have equal extents, every read
// between them stays inside an iteration of those loops, and no third group has to run in between.
#include "schedule/stage.h"

typedef struct cluster {
  stage_list stages;
  int depth; // how many of the first loops all its stages can share
  double cost;
  int visit;
  bool expanded, numbered;
} cluster;

typedef struct {
  arena *arena;
  const target *target;
  LIST(cluster *) stack;
  int visit;
  int horizon; // no later node is part of a merge yet
  int groups;
} fusion;

static int least(int x, int y) {
  return x < y ? x : y;
}

static int shared_depth(const cluster *x, const cluster *y) {
  int depth = 0;
  while (depth < least(x->depth, y->depth) &&
         extent_equal(stage_extent(x->stages.at[0], depth), stage_extent(y->stages.at[0], depth)))
    depth++;
  EACH (s, x->stages) {
    EACH (link, s->producers)
      if (link.producer->cluster == y)
        depth = least(depth, link.aligned);
    EACH (link, s->readers)
      if (link.reader->cluster == y)
        depth = least(depth, link.aligned);
  }
  return depth;
}

// Whether `to` depends on `from` through some other cluster.
static bool has_detour(fusion *f, cluster *from, const cluster *to) {
  from->visit = ++f->visit;
  f->stack.count = 0;
  PUSH(f->arena, f->stack, from);
  EACH (here, f->stack)
    EACH (s, here->stages)
      EACH (link, s->readers) {
        cluster *next = link.reader->cluster;
        if (next == to && here != from)
          return true;
        if (next != to && next->visit != f->visit && link.reader->node->id <= f->horizon) {
          next->visit = f->visit;
          PUSH(f->arena, f->stack, next);
        }
      }
  return false;
}

static bool starves_threads(const fusion *f, const cluster *c, int depth) {
  const stage *s = c->stages.at[0];
  double tiles = 1;
  for (int i = 0; i < depth; i++)
    tiles *= nominal(stage_extent(s, i));
  return depth < c->depth && tiles < f->target->threads && c->cost > tiles * TASK_COST;
}

static void try_merge(fusion *f, cluster *x, cluster *y) {
  if (x->stages.count > y->stages.count) {
    try_merge(f, y, x);
    return;
  }
  if (x == y || x->stages.count + y->stages.count > MAX_GROUP_STAGES)
    return;
  int depth = shared_depth(x, y);
  if (!depth || starves_threads(f, x, depth) || starves_threads(f, y, depth) ||
      has_detour(f, x, y) || has_detour(f, y, x))
    return;
  EACH (s, x->stages) {
    s->cluster = y;
    PUSH(f->arena, y->stages, s);
  }
  y->depth = depth;
  y->cost += x->cost;
}

// The larger a producer, the more it saves to keep it in cache, so it has the first chance.
static void merge_with_producers(fusion *f, stage *s) {
  f->horizon = s->node->id;
  for (int pass = 0; pass < 2; pass++)
    for (int i = s->producers.count - 1; i >= 0; i--) {
      stage_link link = s->producers.at[i];
      if (link.aligned && (link.aligned == s->loops.count) == (pass == 0))
        try_merge(f, s->cluster, link.producer->cluster);
    }
}

static bool sweeps(const stage *s, stage_read read) {
  for (int axis = 0; read.at && s->loops.count && axis < read.source->rank; axis++)
    if (read.at[axis].loops)
      return read.at[axis].loops == LOOP(s->loops.at[0]);
  return false;
}

// Stages that go through the same tensor row by row can share its trip from memory.
static void merge_siblings(fusion *f, stage_list stages) {
  map last_reader = {0};
  EACH (s, stages)
    EACH (read, s->reads) {
      if (!sweeps(s, read))
        continue;
      stage *sibling = map_get(&last_reader, read.source);
      if (sibling)
        try_merge(f, s->cluster, sibling->cluster);
      map_put(f->arena, &last_reader, read.source, s);
    }
}

static void fuse_body(fusion *f, const graph_body *body);

// Numbers a cluster after all that it reads. Program order decides the rest.
static void number_from(fusion *f, cluster *root) {
  LIST(cluster *) path = {0};
  PUSH(f->arena, path, root);
  while (path.count) {
    cluster *c = path.at[path.count - 1];
    if (!c->expanded) {
      c->expanded = true;
      EACH (s, c->stages)
        EACH (link, s->producers)
          if (!link.producer->cluster->expanded)
            PUSH(f->arena, path, link.producer->cluster);
      continue;
    }
    path.count--;
    if (c->numbered)
      continue;
    c->numbered = true;
    EACH (s, c->stages)
      s->group = f->groups;
    f->groups++;
    for (const graph_body *inner = c->stages.at[0]->node->inner; inner; inner = inner->other)
      fuse_body(f, inner);
  }
}

static void fuse_body(fusion *f, const graph_body *body) {
  stage_list stages = stages_of(f->arena, body);
  EACH (s, stages) {
    s->cluster = NEW(f->arena, cluster, 1);
    s->cluster->depth = s->tileable;
    s->cluster->cost = stage_total_cost(s, f->target);
    PUSH(f->arena, s->cluster->stages, s);
  }
  EACH (s, stages)
    merge_with_producers(f, s);
  merge_siblings(f, stages);
  EACH (s, stages) {
    s->tileable = s->cluster->depth;
    number_from(f, s->cluster);
  }
}

void schedule_groups(graph *g, const target *t) {
  fuse_body(&(fusion){g->arena, t}, g->body);
}
