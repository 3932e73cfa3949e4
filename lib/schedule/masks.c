// Skipping the columns of a tile that a mask rules out.
//
// A *sheet* has a group's tiled axes and one more, the columns. Where a select gives a sheet's fill
// value in all rows of a tile, what follows from it is the same in each such column, so one of them
// stands for all. That is exact for a maximum. It is exact for a sum or a contraction if the terms
// there are zero, as they are after the exponential of a large negative fill. This step finds what
// must be zero, and what must be finite for it to stay so; the code checks both as it runs.
#include "ir/arith.h"
#include "schedule/stage.h"

#include <string.h>

// What a value does across the columns that are ruled out.
typedef struct {
  bool uniform;  // it is the same in all
  bool tame;     // it is a polynomial in the results of contractions
  bool vanishes; // it is zero if the sheets in `zeros` are, and those of `products` are finite
  node_list zeros, products;
} tail;

typedef struct {
  arena *arena;
  group group;
  int depth, column; // how many loops are tiled, and a sheet's last axis
  node_input mask;
  bool fills_if; // the mask's value in a column that is ruled out
  map tails;     // by sheet
  node_list sheets, zeros, products;
  map columns; // by stage: its loop over the columns, plus one
} analysis;

static bool is_own(const analysis *an, const node *n) {
  return n->stage && n->stage->group == an->group.id;
}

static bool is_contraction(const node *n) {
  return node_is_contraction(n, &(contraction){0});
}

static bool has_columns(const analysis *an, node_input input) {
  for (int axis = 0; axis < input.source->rank; axis++)
    if (loop_of_expression(mlirAffineMapGetResult(input.map, axis)) == an->column)
      return true;
  return false;
}

static bool is_sheet_shaped(const analysis *an, const node *n) {
  if (n->kind != NODE_GENERIC || n->rank != an->column + 1 ||
      an->column - __builtin_popcountll(node_unrolled(n) & (LOOP(n->rank) - 1)) != an->depth ||
      nominal_points(n, node_unrolled(n)) > 1 || n->shape[an->column].size == 1)
    return false;
  for (int axis = 0; axis < n->rank; axis++)
    if (n->loop_of_axis[axis] != axis)
      return false;
  return n->reduced ? is_own(an, n) && is_contraction(n) : !n->stage || is_own(an, n);
}

static bool reads_plainly(const analysis *an, node_input input) {
  for (int axis = 0; axis < input.source->rank; axis++)
    if (input.source->shape[axis].size != 1 &&
        loop_of_expression(mlirAffineMapGetResult(input.map, axis)) != axis)
      return false;
  return input.source->rank == an->column + 1;
}

// The input that a select tests, or null.
static const node_input *condition_of(const node *n, ir_op select) {
  ir_op narrowing = ir_is(select, "arith.select") ? ir_definition(ir_operand(select, 0)) : select;
  if (IR_SAME(narrowing, select) || !ir_is(narrowing, "arith.trunci") ||
      !mlirValueIsABlockArgument(ir_operand(narrowing, 0)))
    return NULL;
  return &n->inputs.at[ir_position(ir_operand(narrowing, 0))];
}

static node_list joined(arena *a, node_list x, node_list y) {
  node_list both = {0};
  for (int side = 0; side < 2; side++)
    EACH (n, (side ? y : x)) {
      bool is_new = true;
      EACH (other, both)
        is_new &= other != n;
      if (is_new)
        PUSH(a, both, n);
    }
  return both;
}

static tail tail_of(analysis *an, node *n);

static tail tail_of_input(analysis *an, node_input input) {
  if (!has_columns(an, input))
    return (tail){true, true};
  return reads_plainly(an, input) ? tail_of(an, input.source) : (tail){0};
}

// Of a value that is zero when both of two are.
static tail either(arena *a, tail x, tail y) {
  return (tail){false, x.tame && y.tame, x.vanishes && y.vanishes, joined(a, x.zeros, y.zeros),
                joined(a, x.products, y.products)};
}

static tail product(arena *a, tail x, tail y) {
  return (tail){false, x.tame && y.tame, (x.vanishes && y.tame) || (y.vanishes && x.tame),
                x.vanishes ? x.zeros : y.zeros, joined(a, x.products, y.products)};
}

static bool is_masked(const analysis *an, const node *n, ir_op op) {
  const node_input *condition = condition_of(n, op);
  return condition && condition->source == an->mask.source &&
         mlirAffineMapEqual(condition->map, an->mask.map);
}

static tail tail_of_op(analysis *an, node *n, map *known, ir_op op);

// Of a scalar in a sheet's body, which may use it many times over.
static tail tail_of_scalar(analysis *an, node *n, map *known, ir_value value) {
  if (!IR_SAME(ir_block_of(value), ir_body(n->op)) || ir_is(ir_definition(value), "arith.constant"))
    return (tail){true, true, ir_is_zero(value)};
  if (mlirValueIsABlockArgument(value))
    return tail_of_input(an, n->inputs.at[ir_position(value)]);
  tail *found = map_get(known, value.ptr);
  if (!found) {
    found = NEW(an->arena, tail, 1);
    *found = tail_of_op(an, n, known, ir_definition(value));
    map_put(an->arena, known, value.ptr, found);
  }
  return *found;
}

// A uniform one that follows from the mask may prove to be zero.
static tail tail_of_op(analysis *an, node *n, map *known, ir_op op) {
  tail x = {0}, y = {0}; // the last two operands
  bool uniform = !ir_is(op, "linalg.index"), follows_mask = is_masked(an, n, op);
  for (int i = 0; i < ir_operand_count(op); i++) {
    x = y;
    y = tail_of_scalar(an, n, known, ir_operand(op, i));
    uniform &= y.uniform;
    follows_mask |= y.zeros.count > 0;
  }
  if (is_masked(an, n, op)) {
    y = an->fills_if ? x : y;
    uniform = y.uniform;
    if (!uniform)
      return y;
  }
  if (uniform)
    return (tail){true,
                  true,
                  follows_mask,
                  {arena_copy(an->arena, (void *)&n, 1, sizeof(node *)), follows_mask}};
  if (ir_is(op, "arith.mulf"))
    return product(an->arena, x, y);
  if (ir_is(op, "arith.negf"))
    return y;
  if (ir_is(op, "arith.divf") && y.uniform)
    return x;
  if (ir_is(op, "arith.addf") || ir_is(op, "arith.subf") || ir_is(op, "arith.select"))
    return either(an->arena, x, y);
  return (tail){0};
}

static tail tail_of_sheet(analysis *an, node *n) {
  node_list itself = {0};
  PUSH(an->arena, itself, n);
  if (n->reduced)
    return (tail){.tame = true, .products = itself};
  // What a check can read is a whole node, so a body of several ops counts only if it is uniform.
  tail t = tail_of_scalar(an, n, &(map){0}, node_term(n));
  EACH (zero, t.zeros)
    t.vanishes &= t.uniform || zero != n;
  return t;
}

static tail tail_of(analysis *an, node *n) {
  if (!is_sheet_shaped(an, n))
    return (tail){0};
  tail *known = map_get(&an->tails, n);
  if (!known) {
    known = NEW(an->arena, tail, 1);
    *known = tail_of_sheet(an, n);
    map_put(an->arena, &an->tails, n, known);
  }
  return *known;
}

static bool limit(analysis *an, const node *n, int loop) {
  const int *known = map_get(&an->columns, n);
  if (!is_own(an, n) || loop < 0 || node_unrolled(n) & LOOP(loop) || (known && *known != loop) ||
      n->stage->inner_tile.count > an->depth || n->stage->turn >= 0)
    return false;
  for (int i = 0; i < an->depth; i++)
    if (n->stage->loops.at[i] == loop)
      return false;
  map_put(an->arena, &an->columns, n, arena_copy(an->arena, &loop, 1, sizeof loop));
  return true;
}

// Whether a reduction or contraction gives the same without the columns of its input.
static bool may_skip(analysis *an, node *n, node_input input) {
  int loop = loop_of_expression(mlirAffineMapGetResult(input.map, an->column));
  if (!limit(an, n, loop))
    return false;
  for (int axis = 0, i = 0; axis < an->column; axis++)
    if (input.source->shape[axis].size != 1 &&
        loop_of_expression(mlirAffineMapGetResult(input.map, axis)) != n->stage->loops.at[i++])
      return false;
  tail t = tail_of(an, input.source);
  bool reduces_columns = n->reduced & LOOP(loop), contracts = is_contraction(n);
  if (!contracts && (n->inputs.count > 1 || !mlirValueIsABlockArgument(node_term(n)) ||
                     !reads_plainly(an, input)))
    return false;
  if (strcmp(n->combine, "arith.maximumf") == 0 || strcmp(n->combine, "arith.minimumf") == 0)
    return t.uniform && reduces_columns;
  if (strcmp(n->combine, "arith.addf") != 0 || !t.vanishes ||
      (!reduces_columns && !stage_spans_tiles(n->stage)) || (contracts && !input.source->stage))
    return false;
  an->zeros =
      joined(an->arena, joined(an->arena, an->zeros, t.zeros), (node_list){&input.source, 1});
  an->products =
      joined(an->arena, joined(an->arena, an->products, t.products), (node_list){&n, contracts});
  return true;
}

static void add_sheet(analysis *an, node *n) {
  an->sheets = joined(an->arena, an->sheets, (node_list){&n, 1});
}

// The sheets of this group that a sheet is made from have no need of those columns either.
static void add_sources(analysis *an, const node *n) {
  EACH (input, n->inputs)
    if (!n->reduced && reads_plainly(an, input) && is_sheet_shaped(an, input.source)) {
      if (input.source->stage)
        add_sheet(an, input.source);
      else
        add_sources(an, input.source);
    }
}

static bool users_may_skip(analysis *an, const node *n) {
  EACH (user, n->users) {
    bool reads_it = false;
    EACH (input, user->inputs) {
      if (input.source != n || user->kind != NODE_GENERIC)
        continue;
      reads_it = true;
      if (user->reduced ? !may_skip(an, user, input)
                        : !is_sheet_shaped(an, user) || !reads_plainly(an, input))
        return false;
      if (!user->reduced)
        add_sheet(an, user);
    }
    if (!reads_it)
      return false;
  }
  return true;
}

static bool needs_group(const analysis *an, const node *n) {
  if (n->stage || !node_is_computed(n))
    return is_own(an, n);
  EACH (input, n->inputs)
    if (needs_group(an, input.source))
      return true;
  return false;
}

static int column_loop(const analysis *an, const stage *s) {
  const int *loop = map_get(&an->columns, s->node);
  return loop ? *loop : -1;
}

// A nest has one set of loops.
static bool nests_agree(const analysis *an) {
  EACH (s, an->group.stages)
    EACH (other, an->group.stages)
      if (s->nest == other->nest && (column_loop(an, s) < 0) != (column_loop(an, other) < 0))
        return false;
  return true;
}

static bool analyse(analysis *an, node *select) {
  ir_op op = ir_definition(node_term(select));
  if (!is_sheet_shaped(an, select) || !condition_of(select, op) ||
      condition_of(select, op) != select->inputs.at ||
      nominal(select->shape[an->column]) < MIN_SKIPPED_COLUMNS)
    return false;
  an->mask = select->inputs.at[0];
  an->fills_if = !tail_of_scalar(an, select, &(map){0}, ir_operand(op, 2)).uniform;
  if (!has_columns(an, an->mask) || needs_group(an, an->mask.source))
    return false;
  an->tails = (map){0};
  if (!tail_of(an, select).uniform)
    return false;
  add_sheet(an, select);
  for (int i = 0; i < an->sheets.count; i++) {
    node *n = an->sheets.at[i];
    add_sources(an, n);
    if ((n->stage && !limit(an, n, an->column)) || !users_may_skip(an, n))
      return false;
  }
  return an->products.count && nests_agree(an);
}

// If a check fails, the task starts again without skipping.
static bool may_run_twice(group g) {
  EACH (s, g.stages)
    if (s->node->kind == NODE_SCATTER || node_has_guard(s->node) ||
        (s->node->body->owner && node_is_pointwise(s->node) && node_is_pinned(s->node)))
      return false;
  return true;
}

static void mark(const node *n, const char *name, int value) {
  ir_set(n->op, name, ir_int_attr(mlirOperationGetContext(n->op), value));
}

static bool try_mask(arena *a, group g, node *n) {
  analysis an = {a, g, g.stages.at[0]->tile.count, n->rank - 1};
  if (n->kind != NODE_GENERIC || n->rank < 2 || n->reduced || !analyse(&an, n))
    return false;
  mark(n, SKIP_MASK, an.fills_if);
  EACH (zero, an.zeros)
    mark(zero, SKIP_ZERO, 1);
  EACH (finite, an.products)
    mark(finite, SKIP_FINITE, 1);
  EACH (s, g.stages)
    s->skips = column_loop(&an, s);
  return true;
}

void schedule_masks(arena *a, group g) {
  if (!g.stages.at[0]->tile.count || !may_run_twice(g))
    return;
  EACH (s, g.stages) {
    node_list nodes = stage_nodes(a, s);
    EACH (n, nodes)
      if (try_mask(a, g, n))
        return;
  }
}
