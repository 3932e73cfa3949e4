#include "check.h"

#include "io/npy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Two correct results may differ by this many roundings, both of the result and of the inputs.
// Halves accumulate in f32, so theirs do not pile up.
enum { ROUNDINGS = 64, HALF_ROUNDINGS = 2 };

#define COMPLAIN(...) ((void)fprintf(stderr, __VA_ARGS__), (void)fputc('\n', stderr), false)

trial trial_begin(void) {
  ct_context *context = ct_context_create();
  return (trial){.context = context, .module = ct_module_create(context), .precision = CT_F64};
}

void trial_end(trial *t) {
  ct_context_destroy(t->context);
  release_guarded_memory();
}

static double epsilon(const trial *t) {
  return dtype_epsilon(t->precision);
}

// Reproducers

static FILE *create_in(const char *folder, const char *name) {
  char path[4096];
  (void)snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "wb");
  if (!file) {
    perror(path);
    abort();
  }
  return file;
}

static void keep(const trial *t, target where, const arrays *inputs) {
  const char *folder = getenv("COTAN_HARNESS_KEEP");
  if (!folder)
    return;
  FILE *file = create_in(folder, "case.mlir");
  (void)fprintf(file, "// For %s:\n// tensor-run case.mlir --entry %s", target_name(where),
                ct_function_signature(t->function)->name);
  for (int i = 0; i < inputs->count; i++) {
    char name[32];
    (void)snprintf(name, sizeof name, "%d.npy", i);
    (void)fprintf(file, " --input %s", name);
    FILE *npy = create_in(folder, name);
    DLTensor tensor = array_tensor(inputs->at[i]);
    npy_write(npy, &tensor);
    (void)fclose(npy);
  }
  (void)fprintf(file, "%s\n%s", where == ORACLE ? " -O0" : "", ct_module_text(t->module));
  (void)fclose(file);
}

static bool blame(const trial *t, target where, const arrays *inputs) {
  (void)fprintf(stderr, "  in @%s for %s, on", ct_function_signature(t->function)->name,
                target_name(where));
  for (int i = 0; i < inputs->count; i++)
    (void)fprintf(stderr, " %s", type_text(&inputs->at[i]->type));
  keep(t, where, inputs);
  return COMPLAIN("%s", "");
}

// Running

typedef struct {
  const trial *trial;
  target where;
  ct_kernel *kernel;
} runner;

static bool prepare(runner *r, const trial *t, target where) {
  *r = (runner){t, where, NULL};
  if (!t->function)
    return COMPLAIN("cannot build: %s", ct_error(t->context));
  keep(t, where, &t->runs[0]);
  r->kernel = compile_for(t->function, where);
  return r->kernel || COMPLAIN("cannot compile: %s", ct_error(t->context)) ||
         blame(t, where, &t->runs[0]);
}

static bool run_as(const runner *r, const arrays *inputs, bool strided, arrays *outputs) {
  keep(r->trial, r->where, inputs);
  ct_failure failure;
  return call_guarded(r->kernel, inputs, strided, outputs, &failure) == CT_OK ||
         COMPLAIN("the call failed: %s", failure.message) || blame(r->trial, r->where, inputs);
}

static bool run(const runner *r, const arrays *inputs, arrays *outputs) {
  return run_as(r, inputs, false, outputs);
}

static uint64_t fingerprint(const arrays *list) {
  uint64_t hash = 0;
  for (int i = 0; i < list->count; i++) {
    const unsigned char *bytes = list->at[i]->data;
    size_t size = (size_t)list->at[i]->count * ct_dtype_size(list->at[i]->type.dtype);
    for (size_t at = 0; at < size; at++)
      hash = hash * 31 + bytes[at];
  }
  return hash;
}

static bool run_twice(const runner *r, const arrays *inputs, arrays *outputs) {
  uint64_t before = fingerprint(inputs);
  arrays again;
  if (!run(r, inputs, outputs) || !run_as(r, inputs, true, &again))
    return false;
  if (fingerprint(inputs) != before)
    return COMPLAIN("the call wrote to an input") || blame(r->trial, r->where, inputs);
  if (fingerprint(outputs) != fingerprint(&again))
    return COMPLAIN("a second call gave other bits") || blame(r->trial, r->where, inputs);
  return true;
}

// Comparing

// The oracle's results on one run, and how far from each a correct result may be.
typedef struct {
  arrays results;
  double slack[MAX_ARRAYS];
} reference;

static double distance(double x, double y) {
  if (x == y || (isnan(x) && isnan(y)))
    return 0;
  return isfinite(x) && isfinite(y) ? fabs(x - y) : INFINITY;
}

// The inputs, with each float changed by a few roundings.
static arrays nudged(const trial *t, const arrays *inputs) {
  rng r = {1};
  arrays result = *inputs;
  for (int i = 0; i < inputs->count; i++) {
    const array *x = inputs->at[i];
    if (!ct_is_float(x->type.dtype))
      continue;
    array *moved = array_new(x->type);
    for (int64_t j = 0; j < x->count; j++)
      array_set(moved, j, array_get(x, j) * (1 + epsilon(t) * random_real(&r, -2, 2)));
    result.at[i] = moved;
  }
  return result;
}

// Cancellation can make any fixed tolerance too tight or too loose, so the oracle measures how much
// each result moves with its inputs. Inputs are of order 1, which bounds a result's scale below.
static bool consult(const runner *oracle, const arrays *inputs, reference *expected) {
  arrays near = nudged(oracle->trial, inputs), moved;
  if (!run(oracle, inputs, &expected->results) || !run(oracle, &near, &moved))
    return false;
  for (int i = 0; i < moved.count && i < expected->results.count; i++) {
    const array *y = expected->results.at[i];
    double shift = 0;
    for (int64_t j = 0; j < y->count; j++) {
      double d = distance(array_get(y, j), array_get(moved.at[i], j));
      shift = isfinite(d) && d > shift ? d : shift;
    }
    int roundings = ct_is_half(oracle->trial->precision) ? HALF_ROUNDINGS : ROUNDINGS;
    expected->slack[i] = roundings * (shift + epsilon(oracle->trial) * fmax(array_scale(y), 1));
  }
  return true;
}

static bool element_matches(const array *found, const array *expected, int64_t j, double slack) {
  size_t size = ct_dtype_size(found->type.dtype);
  if (ct_is_float(found->type.dtype))
    return distance(array_get(found, j), array_get(expected, j)) <= slack;
  return !memcmp((const char *)found->data + j * size, (const char *)expected->data + j * size,
                 size);
}

static bool matches(const arrays *results, const reference *expected) {
  for (int i = 0; i < results->count; i++) {
    const array *found = results->at[i], *y = expected->results.at[i];
    if (!same_type(&found->type, &y->type))
      return COMPLAIN("result %d is %s, but the oracle's is %s", i, type_text(&found->type),
                      type_text(&y->type));
    int64_t wrong = 0, first = 0;
    for (int64_t j = y->count - 1; j >= 0; j--)
      if (!element_matches(found, y, j, expected->slack[i])) {
        wrong++;
        first = j;
      }
    if (wrong)
      return COMPLAIN("result %d (%s) has %lld wrong: [%lld] is %.17g, not %.17g within %.2g", i,
                      type_text(&y->type), (long long)wrong, (long long)first,
                      array_get(found, first), array_get(y, first), expected->slack[i]);
  }
  return true;
}

// A function, with the oracle's kernel and its answers.
typedef struct {
  trial trial;
  runner oracle;
  reference expected[MAX_RUNS];
} subject;

static bool consult_all(subject *s) {
  bool ok = prepare(&s->oracle, &s->trial, ORACLE);
  for (int i = 0; ok && i < s->trial.run_count; i++)
    ok = consult(&s->oracle, &s->trial.runs[i], &s->expected[i]);
  return ok;
}

static bool agrees_on(const trial *t, target where, const reference *expected) {
  runner r;
  bool ok = prepare(&r, t, where);
  for (int i = 0; ok && i < t->run_count; i++) {
    arrays results;
    ok = run_twice(&r, &t->runs[i], &results) &&
         (matches(&results, &expected[i]) || blame(t, where, &t->runs[i]));
  }
  ct_kernel_destroy(r.kernel);
  return ok;
}

static bool targets_agree(const subject *s) {
  const trial *t = &s->trial;
  for (target where = ORACLE + 1; where < TARGET_COUNT; where++)
    if (t->targets >> where & 1 && !agrees_on(t, where, s->expected))
      return false;
  if (t->twin.where == ORACLE)
    return true;
  trial twin = *t;
  twin.function = t->twin.function;
  twin.runs[0] = t->runs[t->twin.run];
  twin.run_count = 1;
  return agrees_on(&twin, t->twin.where, &s->expected[t->twin.run]);
}

// Batching

// Another valid input: the same elements, backwards. A scalar becomes -1 - x, which keeps an
// index in range.
static const array *reversed(const array *x) {
  array *y = array_new(x->type);
  for (int64_t i = 0; i < x->count; i++)
    array_set(y, i, x->type.rank ? array_get(x, x->count - 1 - i) : -1 - array_get(x, 0));
  return y;
}

static const array *stacked(const array *first, const array *second) {
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each run has every array
  ct_type type = {first->type.dtype, first->type.rank + 1, {2}};
  memcpy(type.extents + 1, first->type.extents, (size_t)first->type.rank * sizeof(int64_t));
  array *both = array_new(type);
  size_t size = (size_t)first->count * ct_dtype_size(type.dtype);
  memcpy(both->data, first->data, size);
  memcpy((char *)both->data + size, second->data, size);
  return both;
}

// Two lanes, which differ in the first argument and in about half of the others.
static bool batching_agrees(const subject *f) {
  trial t = f->trial;
  t.run_count = 1;
  arrays other = t.runs[0];
  int64_t positions[MAX_ARRAYS];
  ct_ints mapped = {0, positions};
  rng r = {hash_text(ct_module_text(t.module))};
  for (int i = 0; i < other.count; i++)
    if (i == 0 || one_in(&r, 2)) {
      positions[mapped.count++] = i;
      other.at[i] = reversed(other.at[i]);
      t.runs[0].at[i] = stacked(t.runs[0].at[i], other.at[i]);
    }
  reference expected;
  if (!consult(&f->oracle, &other, &expected))
    return false;
  for (int i = 0; i < expected.results.count; i++) {
    expected.results.at[i] = stacked(f->expected[0].results.at[i], expected.results.at[i]);
    expected.slack[i] += f->expected[0].slack[i];
  }
  t.function = ct_vmap(t.function, mapped, one_in(&r, 2) ? 2 : CT_DYNAMIC);
  return agrees_on(&t, t.targets && one_in(&r, 2) ? (target)__builtin_ctz(t.targets) : ORACLE,
                   &expected);
}

// Derivatives

// A random array like each float in the list.
static arrays directions_for(rng *r, const arrays *list) {
  arrays directions = {0};
  for (int i = 0; i < list->count; i++)
    if (ct_is_float(list->at[i]->type.dtype))
      arrays_add(&directions, array_random(r, list->at[i]->type, -1, 1));
  return directions;
}

static arrays moved_along(const arrays *inputs, double step, const arrays *directions) {
  arrays moved = *inputs;
  for (int i = 0, next = 0; i < inputs->count; i++)
    if (ct_is_float(inputs->at[i]->type.dtype))
      moved.at[i] = array_moved(inputs->at[i], step, directions->at[next++]);
  return moved;
}

// `jvp` holds the function's results, then their tangents along `directions`. The one-sided slopes
// differ where the step meets a kink, and that difference bounds the error of their mean.
static bool matches_differences(const runner *oracle, const arrays *inputs,
                                const arrays *directions, const reference *jvp) {
  double step = oracle->trial->precision == CT_F32 ? 0x1p-7 : 0x1p-22;
  arrays ahead = moved_along(inputs, step, directions), above;
  arrays behind = moved_along(inputs, -step, directions), below;
  if (!run(oracle, &ahead, &above) || !run(oracle, &behind, &below))
    return false;
  for (int i = 0, next = above.count; i < above.count; i++) {
    const array *y = jvp->results.at[i];
    if (!ct_is_float(y->type.dtype))
      continue;
    const array *tangent = jvp->results.at[next++];
    double noise = jvp->slack[i] / step + step * array_scale(tangent);
    for (int64_t j = 0; j < y->count; j++) {
      double forward = (array_get(above.at[i], j) - array_get(y, j)) / step;
      double backward = (array_get(y, j) - array_get(below.at[i], j)) / step;
      double slope = (forward + backward) / 2, found = array_get(tangent, j);
      if (isfinite(slope) && distance(found, slope) > fabs(forward - backward) + noise)
        return COMPLAIN("result %d [%lld] has the tangent %.9g, but the slopes %.9g and %.9g", i,
                        (long long)j, found, backward, forward);
    }
  }
  return true;
}

typedef struct {
  long double sum, slack;
} product;

// Of the directions with the last results. Independent errors add in quadrature.
static product dot(const arrays *directions, const reference *derivative) {
  product p = {0};
  int first = derivative->results.count - directions->count;
  for (int i = 0; i < directions->count; i++) {
    const array *v = directions->at[i];
    for (int64_t j = 0; j < v->count; j++)
      p.sum += (long double)array_get(v, j) * array_get(derivative->results.at[first + i], j);
    p.slack += derivative->slack[first + i] * sqrt((double)v->count);
  }
  return p;
}

static bool products_agree(product forward, product reverse) {
  return distance((double)forward.sum, (double)reverse.sum) <= forward.slack + reverse.slack ||
         COMPLAIN("<w, J v> is %.17Lg, but <J' w, v> is %.17Lg", forward.sum, reverse.sum);
}

ct_ints floats_among(const ct_type *types, int count, int64_t *positions) {
  ct_ints floats = {0, positions};
  for (int i = 0; i < count; i++)
    if (ct_is_float(types[i].dtype))
      positions[floats.count++] = i;
  return floats;
}

// Makes f's jvp or vjp, whose runs are f's with random directions added.
static void derive(subject *derivative, const subject *f, bool forward, ct_ints wrt,
                   arrays *directions) {
  ct_function *(*transform)(ct_function *, ct_ints) = forward ? ct_jvp : ct_vjp;
  trial *t = &derivative->trial;
  *t = f->trial;
  t->function = transform(t->function, wrt);
  if (forward)
    t->twin.where = ORACLE;
  else
    t->twin.function = transform(t->twin.function, wrt);
  rng r = {2 * (uint64_t)wrt.count + forward};
  for (int i = 0; i < t->run_count; i++) {
    directions[i] = directions_for(&r, forward ? &t->runs[i] : &f->expected[i].results);
    t->runs[i] = arrays_join(t->runs[i], &directions[i]);
  }
}

static bool calculus_holds(const subject *f, const subject *vjp, const arrays *cotangents,
                           ct_ints wrt) {
  const trial *t = &f->trial;
  subject jvp = {0};
  arrays tangents[MAX_RUNS];
  derive(&jvp, f, true, wrt, tangents);
  bool ok = consult_all(&jvp) && (!t->thorough || targets_agree(&jvp));
  for (int i = 0; ok && i < t->run_count; i++) {
    const reference *forward = &jvp.expected[i];
    ok = (matches(&f->expected[i].results, forward) &&
          (t->skip_differences ||
           matches_differences(&f->oracle, &t->runs[i], &tangents[i], forward)) &&
          products_agree(dot(&cotangents[i], forward), dot(&tangents[i], &vjp->expected[i]))) ||
         blame(&jvp.trial, ORACLE, &jvp.trial.runs[i]);
  }
  ct_kernel_destroy(jvp.oracle.kernel);
  return ok;
}

// The arguments to differentiate by; none if no result is a float.
static ct_ints active_arguments(const trial *t, int64_t *positions) {
  const ct_signature *signature = ct_function_signature(t->function);
  if (!floats_among(signature->results, signature->result_count, positions).count)
    return (ct_ints){0};
  return floats_among(signature->arguments, signature->argument_count, positions);
}

// `f` is the derivative of this order.
static bool passes_from(const subject *f, int order) {
  const trial *t = &f->trial;
  int64_t positions[MAX_ARRAYS];
  ct_ints wrt = order < t->order ? active_arguments(t, positions) : (ct_ints){0};
  bool for_targets = t->thorough || order == 1 || (order == 0 && !wrt.count);
  if (for_targets && !targets_agree(f))
    return false;
  if (t->batched && order <= 1 && !batching_agrees(f))
    return false;
  if (!wrt.count)
    return true;
  subject vjp = {0};
  arrays cotangents[MAX_RUNS];
  derive(&vjp, f, false, wrt, cotangents);
  bool ok = consult_all(&vjp);
  for (int i = 0; ok && i < t->run_count; i++)
    ok = matches(&f->expected[i].results, &vjp.expected[i]) ||
         blame(&vjp.trial, ORACLE, &vjp.trial.runs[i]);
  ok = ok && (t->skip_calculus || calculus_holds(f, &vjp, cotangents, wrt)) &&
       passes_from(&vjp, order + 1);
  ct_kernel_destroy(vjp.oracle.kernel);
  return ok;
}

bool trial_passes(const trial *t) {
  subject f = {*t};
  bool ok = consult_all(&f) && passes_from(&f, 0);
  ct_kernel_destroy(f.oracle.kernel);
  return ok;
}
