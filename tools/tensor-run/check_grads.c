// A probe moves an argument both ways along a direction, and compares the change in the value with
// the change that the gradient predicts. Some directions are single elements; the others move every
// element, so that a large argument is covered by a few calls.
#include "invocation.h"

#include "runtime/tensor.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  ELEMENT_PROBES = 32,
  // A step that is too long meets curvature or a kink, so steps shorten until two agree.
  STEPS = 8,
  STEP_RATIO = 8,
  // The error allowed in the value itself, in units in the last place.
  VALUE_ULPS = 4,
};

// Directions that are not an element's index.
enum { RANDOM = -1, UPHILL = -2 };

typedef struct {
  const invocation *call;
  const DLTensor *argument, *gradient;
  double *original;
  int64_t count;
  double epsilon; // Of the coarser of the argument and the value.
  double scale;   // The argument's root mean square, or 1 if that is 0.
} subject;

// Slopes along one direction.
typedef struct {
  double predicted, observed;
  double noise; // What rounding the value can add to `observed`.
} probe;

static double epsilon_of(const DLTensor *tensor) {
  return dtype_epsilon(tensor_dtype(tensor));
}

// Sets the argument to its original plus `step` along the direction, and gives the value there and
// the change in it that the gradient predicts. Both are for the elements as they were rounded.
static bool evaluate(const subject *s, int64_t direction, double step, double *value,
                     double *change) {
  unsigned short seed[3] = {1, 2, 3};
  int64_t first = direction < 0 ? 0 : direction;
  int64_t end = direction < 0 ? s->count : direction + 1;
  *change = 0;
  for (int64_t i = first; i < end; i++) {
    if (!isfinite(s->original[i]))
      continue;
    double slope = tensor_get(s->gradient, i);
    double weight = direction < 0 ? (2 * erand48(seed)) - 1 : 1;
    if (direction == UPHILL)
      weight = copysign(weight, slope);
    double size = fmax(fabs(s->original[i]), s->scale);
    tensor_set(s->argument, i, s->original[i] + (step * weight * size));
    *change += slope * (tensor_get(s->argument, i) - s->original[i]);
  }
  bool ran = invocation_run(s->call);
  if (ran)
    *value = tensor_get(&s->call->outputs[0], 0);
  for (int64_t i = first; i < end; i++)
    tensor_set(s->argument, i, s->original[i]);
  return ran;
}

static bool measure(const subject *s, int64_t direction, double step, probe *result) {
  double high = 0, low = 0, rise = 0, fall = 0;
  if (!evaluate(s, direction, step, &high, &rise) || !evaluate(s, direction, -step, &low, &fall))
    return false;
  double run = 2 * step * (direction < 0 ? s->scale : fmax(fabs(s->original[direction]), s->scale));
  *result = (probe){(rise - fall) / run, (high - low) / run,
                    VALUE_ULPS * s->epsilon * fmax(fabs(high), fabs(low)) / run};
  return true;
}

// A central difference errs by step^2 from curvature and epsilon / step from rounding. The cube
// root of epsilon balances the two, and leaves them far below itself.
static bool agrees(const subject *s, probe p, double slope) {
  double allowed = (cbrt(s->epsilon) * fabs(p.observed)) + p.noise;
  return isfinite(allowed) && fabs(slope - p.observed) <= allowed;
}

static bool check_direction(const subject *s, int64_t position, int64_t direction) {
  probe last = {0};
  for (int i = 0; i < STEPS; i++) {
    probe p;
    if (!measure(s, direction, cbrt(s->epsilon) / pow(STEP_RATIO, i), &p))
      return false;
    if (agrees(s, p, p.predicted))
      return true;
    if (i && agrees(s, p, last.observed))
      break;
    last = p;
  }
  char where[64] = "along a random direction";
  if (direction >= 0)
    (void)snprintf(where, sizeof where, "at element %" PRId64, direction);
  return complain("argument %" PRId64 ", %s: the gradient gives %g, and finite differences %g",
                  position, where, last.predicted, last.observed);
}

static bool check_argument(arena *a, const invocation *call, int64_t position,
                           const DLTensor *gradient) {
  const DLTensor *argument = &call->inputs[position];
  int64_t count = tensor_element_count(argument);
  subject s = {call,     argument,
               gradient, NEW(a, double, count),
               count,    fmax(epsilon_of(argument), epsilon_of(&call->outputs[0]))};
  for (int64_t i = 0; i < count; i++) {
    s.original[i] = tensor_get(argument, i);
    if (isfinite(s.original[i]))
      s.scale = hypot(s.scale, s.original[i]);
  }
  s.scale = s.scale > 0 ? s.scale / sqrt((double)count) : 1;

  int64_t probes = count < ELEMENT_PROBES ? count : ELEMENT_PROBES;
  for (int64_t i = 0; i < probes; i++)
    if (!check_direction(&s, position, probes > 1 ? i * (count - 1) / (probes - 1) : 0))
      return false;
  if (count > probes &&
      !(check_direction(&s, position, RANDOM) && check_direction(&s, position, UPHILL)))
    return false;
  printf("argument %" PRId64 ": the gradient agrees with finite differences\n", position);
  return true;
}

bool invocation_check_grads(arena *a, const invocation *call, ct_ints wrt,
                            const DLTensor *gradients) {
  double value = tensor_get(&call->outputs[0], 0);
  if (!isfinite(value))
    return complain("the value is %g, which has no finite differences", value);
  bool ok = true;
  for (int i = 0; i < wrt.count; i++)
    ok = check_argument(a, call, wrt.items[i], &gradients[i]) && ok;
  return ok && invocation_run(call);
}
