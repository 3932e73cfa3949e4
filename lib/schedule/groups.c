// Tile fusion: which stages share a loop over tiles, and the order of the groups that they form.
//
// Every stage starts alone. Two groups merge when their first loops have equal extents, every read
// between them stays inside an iteration of those loops, and no third group has to run in between.
// Bands are formed in the same way, among one group's stages and along deeper loops.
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
  int least_depth;
  bool forms_bands;
  int count; // of those numbered so far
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
        if (next && next != to && next->visit != f->visit && link.reader->node->id <= f->horizon) {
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
  return !f->forms_bands && depth < c->depth && tiles < f->target->threads &&
         c->cost > tiles * TASK_COST;
}

// Bands make up for a tile that is too large, but not around a contraction.
static bool outgrows_cache(const cluster *c, int depth) {
  bool contracts = false;
  EACH (s, c->stages)
    contracts |= depth < c->depth && node_is_contraction(s->node, &(contraction){0});
  return contracts && group_row_points((group){0, c->stages}, depth) > FAR_TILE_POINTS / 2.0;
}

static bool loses_by(const fusion *f, const cluster *c, int depth) {
  return starves_threads(f, c, depth) || outgrows_cache(c, depth);
}

static void try_merge(fusion *f, cluster *x, cluster *y) {
  if (x->stages.count > y->stages.count) {
    try_merge(f, y, x);
    return;
  }
  if (x == y || x->stages.count + y->stages.count > MAX_GROUP_STAGES)
    return;
  int depth = shared_depth(x, y);
  if (depth < f->least_depth || loses_by(f, x, depth) || loses_by(f, y, depth) ||
      has_detour(f, x, y) || has_detour(f, y, x))
    return;
  EACH (s, x->stages) {
    s->cluster = y;
    PUSH(f->arena, y->stages, s);
  }
  y->depth = depth;
  y->cost += x->cost;
}

// It belongs with its readers.
static bool is_copy(const stage *s) {
  return ir_has(s->node->op, SCHEDULE_AGAIN);
}

// The larger a producer, the more it saves to keep it in cache, so it has the first chance.
static void merge_with_producers(fusion *f, stage *s) {
  f->horizon = s->node->id;
  for (int pass = 0; pass < 2; pass++)
    for (int i = s->producers.count - 1; i >= 0; i--) {
      stage_link link = s->producers.at[i];
      if (link.producer->cluster && link.aligned && (!is_copy(s) || is_copy(link.producer)) &&
          (link.aligned == s->loops.count) == (pass == 0))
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

static void fuse(fusion *f, stage_list stages);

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
          if (link.producer->cluster && !link.producer->cluster->expanded)
            PUSH(f->arena, path, link.producer->cluster);
      continue;
    }
    path.count--;
    if (c->numbered)
      continue;
    c->numbered = true;
    EACH (s, c->stages)
      *(f->forms_bands ? &s->band : &s->group) = f->count;
    f->count++;
    for (const graph_body *inner = c->stages.at[0]->node->inner; inner; inner = inner->other)
      fuse(f, stages_of(f->arena, inner));
  }
}

// An inner tile neither packs a contraction's operand again, nor adds an accumulator.
static int inner_tileable(const stage *s) {
  contraction c;
  int depth = 0;
  while (depth < s->tileable && !node_is_contraction(s->node, &c) &&
         (stage_spans_tiles(s) || !(node_combined_loops(s->node) & LOOP(s->loops.at[depth]))))
    depth++;
  return depth;
}

// Only these stages have a cluster meanwhile, so links to others are passed over.
static void fuse(fusion *f, stage_list stages) {
  EACH (s, stages) {
    s->cluster = NEW(f->arena, cluster, 1);
    s->cluster->depth = f->forms_bands ? inner_tileable(s) : s->tileable;
    s->cluster->cost = stage_total_cost(s, f->target);
    PUSH(f->arena, s->cluster->stages, s);
  }
  EACH (s, stages)
    merge_with_producers(f, s);
  merge_siblings(f, stages);
  EACH (s, stages) {
    s->shared = s->cluster->depth;
    number_from(f, s->cluster);
  }
  EACH (s, stages)
    s->cluster = NULL;
}

void schedule_groups(graph *g, const target *t) {
  fuse(&(fusion){g->arena, t, .least_depth = 1}, stages_of(g->arena, g->body));
}

void schedule_bands(arena *a, group g, const target *t) {
  int_list tile = g.stages.at[0]->tile;
  if (!tile.count ||
      group_row_points(g, tile.count) * (double)tile.at[tile.count - 1] <= MAX_BAND_POINTS) {
    EACH (s, g.stages)
      s->shared = 0;
    return;
  }
  int depth = tile.count + (tile.at[tile.count - 1] == 1);
  fuse(&(fusion){a, t, .least_depth = depth, .forms_bands = true}, g.stages);
}
