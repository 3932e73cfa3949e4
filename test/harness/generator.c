#include "generator.h"

#include "draft.h"

enum { TINY_LIMIT = 200, SMALL_LIMIT = 6000, LARGE_LIMIT = 200000, RESULT_LIMIT = 4 };

// Around the widths of vectors and of tiles.
static int64_t any_size(rng *r, bool large) {
  static const int64_t small[] = {1, 2, 3, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 31, 33, 64, 67};
  static const int64_t big[] = {48, 65, 100, 128, 131, 256, 257, 400, 1031, 4099};
  if (one_in(r, 40))
    return 0;
  return large && !one_in(r, 3) ? big[random_below(r, LENGTH(big))]
                                : small[random_below(r, LENGTH(small))];
}

// Chooses the extents to draw on, and adds the first argument.
static void begin(draft *d, bool large) {
  bool dynamic = one_in(&d->random, 2);
  d->trial->run_count = dynamic ? RUNS : 1;
  for (int i = 0; i < PALETTE; i++) {
    d->palette[i] = fixed_extent(any_size(&d->random, large));
    if (dynamic && !one_in(&d->random, 3))
      d->palette[i].in[1] = any_size(&d->random, false);
  }
  d->nodes[d->node_count++] = new_node(d, any_shape(d));
}

// The last node, those that nothing uses, and now and then one from the middle.
static int choose_results(draft *d, node *results) {
  int count = 0;
  for (int i = d->node_count - 1; i >= 0 && count < RESULT_LIMIT; i--)
    if (!count || !d->used[i] || one_in(&d->random, 8))
      results[count++] = d->nodes[i];
  return count;
}

static ct_function *gradient_of(ct_function *loss) {
  if (!loss)
    return NULL;
  const ct_signature *signature = ct_function_signature(loss);
  int64_t positions[MAX_ARRAYS];
  return ct_value_and_grad(
      loss, floats_among(signature->arguments, signature->argument_count, positions));
}

static ct_function *finish(draft *d, bool as_loss) {
  node results[RESULT_LIMIT];
  ct_value values[RESULT_LIMIT];
  int count = choose_results(d, results);
  for (int i = 0; i < count; i++) {
    values[i] = results[i].value;
    if (as_loss) {
      ct_value term = ct_sum(ct_square(tamed(d, results[i]).value), CT_ALL);
      values[0] = i ? ct_add(values[0], term) : term;
    }
  }
  ct_function *f = ct_return(d->builder, (ct_values){as_loss ? 1 : count, values});
  return as_loss ? gradient_of(f) : f;
}

static ct_function *for_scheduler(draft *d) {
  static const ct_dtype dtypes[] = {CT_F32, CT_F32, CT_F32, CT_F32, CT_F32, CT_F64, CT_F64,
                                    CT_F64, CT_F64, CT_F64, CT_I32, CT_I64, CT_I8,  CT_U16};
  trial *t = d->trial;
  d->dtype = dtypes[choose(d, LENGTH(dtypes))];
  bool large = one_in(&d->random, 3), as_loss = one_in(&d->random, 2) && ct_is_float(d->dtype);
  t->precision = one_in(&d->random, 8) || d->dtype == CT_F32 ? CT_F32 : CT_F64;
  t->order = !as_loss;
  t->skip_calculus = true;
  t->thorough = true;
  d->element_limit = large ? LARGE_LIMIT : SMALL_LIMIT;
  begin(d, large);
  take_steps(d, 2 + choose(d, 11));
  return finish(d, as_loss);
}

static ct_function *for_calculus(draft *d) {
  trial *t = d->trial;
  d->dtype = CT_F64;
  t->order = 3;
  t->batched = true;
  d->element_limit = TINY_LIMIT;
  begin(d, false);
  take_steps(d, choose(d, 2));
  d->wants_control = true;
  take_steps(d, 1 + choose(d, 2));
  return finish(d, false);
}

trial generate(family kind, uint64_t seed, uint32_t skipped) {
  trial t = trial_begin();
  draft d = {
      .trial = &t, .builder = ct_define(t.module, "f"), .skipped = skipped, .random = {seed}};
  t.targets = 1U << tuned_in_turn((unsigned)seed);
  t.function = kind == FOR_SCHEDULER ? for_scheduler(&d) : for_calculus(&d);
  return t;
}
