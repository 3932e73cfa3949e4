#include "generator.h"

#include "draft.h"

enum { SMALL_LIMIT = 6000, LARGE_LIMIT = 200000, RESULT_LIMIT = 4 };

// Around the widths of vectors and of tiles.
static int64_t any_size(rng *r, bool large) {
  static const int64_t small[] = {1, 2, 3, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 31, 33, 64, 67};
  static const int64_t big[] = {48, 65, 100, 128, 131, 256, 257, 400, 1031, 4099};
  if (one_in(r, 40))
    return 0;
  return large && !one_in(r, 3) ? big[random_below(r, LENGTH(big))]
                                : small[random_below(r, LENGTH(small))];
}

static void choose_palette(draft *d, bool large, bool dynamic) {
  for (int i = 0; i < PALETTE; i++) {
    d->palette[i] = fixed_extent(any_size(&d->random, large));
    if (dynamic && !one_in(&d->random, 3))
      d->palette[i].in[1] = any_size(&d->random, false);
  }
}

// The last node, those that nothing uses, and now and then one from the middle.
static int choose_results(draft *d, node *results) {
  int count = 0;
  for (int i = d->node_count - 1; i >= 0 && count < RESULT_LIMIT; i--)
    if (!count || !d->used[i] || (!d->skipped && one_in(&d->random, 8)))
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

// False for a draft that is spoilt.
static bool write_draft(trial *t, uint64_t seed, uint32_t skipped, argument_types *known) {
  static const ct_dtype dtypes[] = {CT_F32, CT_F32, CT_F32, CT_F32, CT_F64,
                                    CT_F64, CT_F64, CT_F64, CT_I32, CT_I64};
  draft d = {.trial = t,
             .known = known,
             .builder = ct_define(t->module, "f"),
             .skipped = skipped,
             .random = {seed}};
  for (int i = 0; i < known->count; i++)
    d.arguments[i] = ct_argument(d.builder, known->types[i]);
  d.dtype = dtypes[random_below(&d.random, LENGTH(dtypes))];
  bool large = one_in(&d.random, 3), dynamic = one_in(&d.random, 2);
  bool as_loss = one_in(&d.random, 2) && ct_is_float(d.dtype), twice = one_in(&d.random, 4);
  t->precision = one_in(&d.random, 8) || d.dtype == CT_F32 ? CT_F32 : CT_F64;
  t->skip_differences = t->precision == CT_F32;
  t->run_count = dynamic ? RUNS : 1;
  t->targets = 1U << tuned_in_turn((unsigned)seed);
  t->thorough = true;
  t->order = !as_loss || (twice && !large);
  d.element_limit = large ? LARGE_LIMIT : SMALL_LIMIT;
  choose_palette(&d, large, dynamic);
  d.nodes[d.node_count++] = new_node(&d, any_shape(&d));
  take_steps(&d, random_between(&d.random, 2, 12));

  node results[RESULT_LIMIT];
  ct_value values[RESULT_LIMIT];
  int count = choose_results(&d, results);
  for (int i = 0; i < count; i++) {
    values[i] = results[i].value;
    if (as_loss) {
      ct_value term = ct_sum(ct_square(tamed(&d, results[i]).value), CT_ALL);
      values[0] = i ? ct_add(values[0], term) : term;
    }
  }
  t->function = ct_return(d.builder, (ct_values){as_loss ? 1 : count, values});
  if (as_loss)
    t->function = gradient_of(t->function);
  return !d.spoilt;
}

trial generate(uint64_t seed, uint32_t skipped) {
  argument_types known = {0};
  trial t = trial_begin();
  while (!write_draft(&t, seed, skipped, &known)) {
    trial_end(&t);
    t = trial_begin();
  }
  return t;
}
