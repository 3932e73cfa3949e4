// The steps of a random function that have steps inside them.
#include "draft.h"

enum { DEPTH_LIMIT = 2, LONG_LOOP = 40, SHORT_LOOP = 4 };

typedef struct {
  draft *draft;
  node in[3]; // the carries, then a scan's slice if it has one
  int carry_count, in_count;
  node output;    // of a scan's step
  ct_value bound; // on a while loop's trips
  bool watches;   // whether it also stops on its carry's value
} region;

// Puts the region's inputs in scope, and takes some steps. Gives the number of nodes outside.
static int enter(region *r, const ct_value *in) {
  draft *d = r->draft;
  int outer_count = d->node_count;
  for (int i = r->in_count - 1; i >= 0; i--) {
    if (in)
      r->in[i].value = in[i];
    d->nodes[d->node_count++] = r->in[i];
  }
  d->depth++;
  take_steps(d, choose(d, 4));
  d->depth--;
  return outer_count;
}

// Each is a contraction of its carry, so that errors do not grow with the steps.
static void next_carries(region *r, ct_value *out) {
  draft *d = r->draft;
  for (int i = 0; i < r->carry_count; i++) {
    node carry = r->in[i];
    ct_value change = tamed(d, conformed(d, any_node(d), carry.shape)).value;
    if (r->in_count > r->carry_count && choose(d, 2))
      change = ct_add(change, conformed(d, r->in[r->carry_count], carry.shape).value);
    change = ct_mul(change, draft_number(d, 0.1));
    out[i] = ct_add(ct_mul(carry.value, draft_number(d, 0.6)), change);
  }
  if (r->carry_count == 2 && one_in(&d->random, 3)) {
    int to = choose(d, 2);
    out[to] = r->in[choose(d, 2)].value; // unchanged, or swapped
  }
}

// With null `in`, this is a branch, which reads the carries from outside.
static void advance(region *r, const ct_value *in, ct_value *out) {
  int outer_count = enter(r, in);
  next_carries(r, out);
  r->draft->node_count = outer_count;
}

static node one_carry(region *r, ct_values results) {
  return (node){ct_at(results, choose(r->draft, r->carry_count)), r->in[0].shape, 3};
}

static void scan_step(const ct_value *in, ct_value *out, void *data) {
  region *r = data;
  int outer_count = enter(r, in);
  next_carries(r, out);
  r->output = any_node(r->draft);
  out[r->carry_count] = r->output.value;
  r->draft->node_count = outer_count;
}

static node scanned(draft *d, region *r) {
  ct_value carries[] = {r->in[0].value, r->in[1].value};
  ct_scan_options options = {{r->carry_count, carries}, .y_count = 1, .step = scan_step, .data = r};
  options.reverse = one_in(&d->random, 3);
  options.snapshots = one_in(&d->random, 6) ? 2 : 0;
  node xs = tamed(d, any_node(d));
  extent length = fixed_extent(choose(d, SHORT_LOOP + 1));
  bool costly = d->depth || 8 * most_elements(r->in[0].shape) > d->element_limit;
  if (xs.shape.rank && choose(d, 4) &&
      most_elements((shape){1, {xs.shape.axes[0]}}) <= (costly ? SHORT_LOOP : LONG_LOOP)) {
    length = xs.shape.axes[0];
    options.xs = (ct_values){1, &xs.value};
    r->in[r->in_count++] = (node){NULL, shape_without(xs.shape, 0), xs.size};
  } else {
    options.length = ct_int(d->builder, length.in[0]);
  }
  ct_values results = ct_scan(d->builder, options);

  node last = one_carry(r, results), stack = r->output;
  if (stack.shape.rank == RANK_LIMIT || one_in(&d->random, 3))
    return last;
  stack.value = ct_at(results, r->carry_count);
  stack.shape = shape_with(stack.shape, 0, length);
  if (!fits(d, stack.shape))
    return last;
  return choose(d, 2) ? stack : combined(d, last, conformed(d, stack, last.shape));
}

// From -1 to 4, and unknown until the call if there is room for an argument.
static ct_value small_integer(draft *d) {
  if (!can_add_argument(d))
    return ct_cast(ct_int(d->builder, 2), CT_I32);
  return ct_add(draft_argument(d, CT_I32, (shape){0}, fixed_extent(3)), ct_int(d->builder, 2));
}

// A while loop carries its count of trips first, as a fori loop's step receives its index.

static void while_condition(const ct_value *in, ct_value *out, void *data) {
  region *r = data;
  out[0] = ct_less(in[0], r->bound);
  if (r->watches)
    out[0] = ct_logical_and(out[0], ct_any(ct_less(draft_number(r->draft, 0.2913), in[1]), CT_ALL));
}

static void while_step(const ct_value *in, ct_value *out, void *data) {
  out[0] = ct_add(in[0], ct_int(ct_builder_of(in[0]), 1));
  advance(data, in + 1, out + 1);
}

static void fori_step(const ct_value *in, ct_value *out, void *data) {
  region *r = data;
  advance(r, in + 1, out);
  out[0] = ct_add(out[0], ct_mul(ct_cast(in[0], r->draft->dtype), draft_number(r->draft, 0.05)));
}

static node repeated(draft *d, region *r) {
  r->bound = small_integer(d);
  r->watches = choose(d, 2);
  int snapshots = choose(d, 2) ? 0 : 2 + choose(d, 2);
  ct_value zero = ct_cast(ct_int(d->builder, 0), CT_I32);
  ct_value carries[] = {zero, r->in[0].value, r->in[1].value};
  if (one_in(&d->random, 3))
    return one_carry(r, ct_fori(zero, r->bound, (ct_values){r->carry_count, carries + 1},
                                (ct_block){fori_step, r}, snapshots));
  ct_values results =
      ct_while(d->builder, (ct_values){r->carry_count + 1, carries}, (ct_block){while_condition, r},
               (ct_block){while_step, r}, snapshots);
  return (node){ct_at(results, 1 + choose(d, r->carry_count)), r->in[0].shape, 3};
}

static void branch(const ct_value *in, ct_value *out, void *data) {
  (void)in;
  advance(data, NULL, out);
}

static node branched(draft *d, region *r) {
  ct_block block = {branch, r}, blocks[] = {block, block, block};
  int count = r->carry_count;
  switch (choose(d, 4)) {
  case 0:
    return one_carry(r, ct_checkpoint(d->builder, count, block));
  case 1:
    return one_carry(r, ct_switch(small_integer(d), count, LENGTH(blocks), blocks));
  default:
    return one_carry(r, ct_cond(condition(d, partner(d, (shape){0})), count, block, block));
  }
}

node controlled(draft *d, node x) {
  static node (*const kinds[])(draft *, region *) = {scanned, repeated, branched};
  if (d->depth == DEPTH_LIMIT)
    return NOTHING;
  x = tamed(d, x);
  region r = {.draft = d, .in = {x}};
  r.in_count = r.carry_count = 1 + one_in(&d->random, 3);
  if (r.carry_count == 2)
    r.in[1] = tamed(d, unary(d, x));
  return kinds[choose(d, LENGTH(kinds))](d, &r);
}
