#include "program.h"

#include <stdio.h>
#include <string.h>

static int64_t extent_of(const program *p, const sizes *run, char name) {
  if (name <= '9')
    return name - '0';
  int64_t size = run->of[name - 'a'];
  return size == 0 && p->nonempty && strchr(p->nonempty, name) ? 1 : size;
}

static array *input_for(rng *r, const program *p, ct_dtype dtype, const sizes *run, argument a) {
  ct_type type = {.dtype = dtype, .rank = (int)strlen(a.shape)};
  for (int axis = 0; axis < type.rank; axis++)
    type.extents[axis] = extent_of(p, run, a.shape[axis]);
  bool real = ct_is_float(dtype);
  switch (a.kind) {
  case MASK:
    type.dtype = CT_BOOL;
    return array_random(r, type, 0, 1);
  case INDEX32:
  case INDEX64: {
    type.dtype = a.kind == INDEX32 ? CT_I32 : CT_I64;
    double extent = (double)extent_of(p, run, a.within);
    return array_random(r, type, -extent, extent);
  }
  case POSITIVE:
    return real ? array_random(r, type, 0.5, 2) : array_random(r, type, 1, 9);
  case FEW: {
    array *few = array_new(type);
    for (int64_t i = 0; i < few->count; i++)
      array_set(few, i, random_between(r, -1, 1));
    return few;
  }
  default:
    if (a.least < a.most)
      return array_random(r, type, a.least, a.most);
    return real ? array_random(r, type, -1, 1) : array_random(r, type, -9, 9);
  }
}

static ct_function *build(const program *p, const trial *t, const char *name, const arrays *inputs,
                          const char *dynamic) {
  ct_builder *builder = ct_define(t->module, name);
  ct_value in[MAX_ARGUMENTS] = {0};
  for (int i = 0; i < inputs->count - p->seeded; i++) {
    ct_type type = inputs->at[i]->type;
    for (int axis = 0; axis < type.rank; axis++)
      if (strchr(dynamic, p->arguments[i].shape[axis]))
        type.extents[axis] = CT_DYNAMIC;
    in[i] = ct_argument(builder, type);
  }
  ct_function *f = ct_return(builder, CT_VALUES(p->body(in)));
  return p->derivative ? p->derivative(f, CT_ARGS(0)) : f;
}

trial program_trial(const program *p, ct_dtype dtype, const sizes *runs, int run_count) {
  trial t = trial_begin();
  t.run_count = run_count;
  t.precision = ct_is_float(dtype) ? dtype : CT_F64;
  if ((p->uses_f32 && t.precision == CT_F64) || !ct_is_float(dtype))
    t.precision = CT_F32;
  t.skip_differences = p->skip_differences;
  rng r = {0};
  for (int run = 0; run < run_count; run++)
    for (int i = 0; i < MAX_ARGUMENTS && p->arguments[i].kind; i++)
      arrays_add(&t.runs[run], input_for(&r, p, dtype, &runs[run], p->arguments[i]));
  t.function = build(p, &t, "f", &t.runs[0], "abcd");
  return t;
}

ct_function *program_fixed(const program *p, const trial *t, int run, const char *dynamic) {
  return build(p, t, "fixed", &t->runs[run], dynamic);
}

bool program_passes(const program *p, trial *t) {
  bool ok = trial_passes(t);
  if (!ok)
    (void)fprintf(stderr, "%s fails:\n%s\n", p->name, ct_module_text(t->module));
  trial_end(t);
  return ok;
}
