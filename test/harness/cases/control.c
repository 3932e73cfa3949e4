// Control flow, derivatives, batching, and calls with rules of their own.
#include "cotan/control.h"
#include "../cases.h"
#include "dialect/graph.h"

#include <stdio.h>

// The blocks read the program's arguments from `data`.
static void product(const ct_value *in, ct_value *out, void *data) {
  const ct_value *arguments = data;
  (void)in;
  out[0] = ct_mul(ct_tanh(arguments[0]), arguments[1]);
}

static void square(const ct_value *in, ct_value *out, void *data) {
  (void)in;
  out[0] = ct_square(*(const ct_value *)data);
}

static void keep(const ct_value *in, ct_value *out, void *data) {
  (void)in;
  out[0] = *(const ct_value *)data;
}

static ct_block block(void (*build)(const ct_value *, ct_value *, void *), const ct_value *in) {
  return (ct_block){build, (void *)in};
}

static void is_small(const ct_value *in, ct_value *out, void *data) {
  (void)data;
  out[0] = ct_less(in[0], ct_int(ct_builder_of(in[0]), 4));
}

static void count_and_mix(const ct_value *in, ct_value *out, void *data) {
  out[0] = ct_add(in[0], ct_int(ct_builder_of(in[0]), 1));
  out[1] = ct_mul(in[1], ((const ct_value *)data)[1]);
}

// Defines a function of `count` arguments of one type, beside the one that `x` is in.
static ct_function *beside(ct_value x, const char *role, ct_type type, int count,
                           ct_function *(*finish)(ct_builder *, const ct_value *)) {
  char name[64];
  (void)snprintf(name, sizeof name, "%s_%s", x->builder->name, role);
  ct_builder *b = ct_define(x->builder->host, name);
  ct_value in[2] = {0};
  for (int i = 0; i < count; i++)
    in[i] = ct_argument(b, type);
  return finish(b, in);
}

static ct_function *scaled_row(ct_builder *b, const ct_value *in) {
  return ct_return(b,
                   CT_VALUES(ct_mul(ct_roll(in[0], 1, 0), ct_sum(ct_mul(in[0], in[1]), CT_ALL))));
}

static ct_value scaled_rows(const ct_value *in) {
  ct_function *row = beside(in[0], "row", ct_type_of(in[1]), 2, scaled_row);
  ct_function *rows = ct_vmap(row, CT_ARGS(0), ct_type_of(in[0]).extents[0]);
  return ct_at(ct_invoke(ct_builder_of(in[0]), rows, CT_VALUES(in[0], in[1])), 0);
}

static ct_function *squared(ct_builder *b, const ct_value *in) {
  return ct_return(b, CT_VALUES(ct_square(in[0])));
}

static ct_function *squared_jvp(ct_builder *b, const ct_value *in) {
  return ct_return(b, CT_VALUES(ct_square(in[0]), ct_mul(ct_add(in[0], in[0]), in[1])));
}

static ct_function *squared_forward(ct_builder *b, const ct_value *in) {
  return ct_return(b, CT_VALUES(ct_square(in[0]), ct_add(in[0], in[0])));
}

static ct_function *squared_backward(ct_builder *b, const ct_value *in) {
  return ct_return(b, CT_VALUES(ct_mul(in[0], in[1])));
}

static ct_value square_by_rule(ct_value x, bool reverse) {
  ct_type type = ct_type_of(x);
  ct_function *f = beside(x, "square", type, 1, squared);
  f = reverse ? ct_custom_vjp(f, beside(x, "forward", type, 1, squared_forward),
                              beside(x, "backward", type, 2, squared_backward))
              : ct_custom_jvp(f, beside(x, "jvp", type, 2, squared_jvp));
  return ct_at(ct_invoke(ct_builder_of(x), f, CT_VALUES(x)), 0);
}

static void step(const ct_value *in, ct_value *out, void *unused) {
  (void)unused;
  out[0] = ct_add(ct_mul(in[0], in[1]), in[1]);
  out[1] = ct_mul(in[0], in[0]);
}

static ct_value scanned(const ct_value *in, bool reverse, int result) {
  ct_scan_options loop = {CT_VALUES(in[0]), CT_VALUES(in[1]), .y_count = 1, .reverse = reverse,
                          .step = step};
  return ct_at(ct_scan(ct_builder_of(in[0]), loop), result);
}

#define CHOICE {INDEX32, "", '3'}
#define CUBES ct_sum(ct_mul(ct_square(x), x), CT_ALL)
#define MIXED_ROWS ct_mul(ct_tanh(x), ct_sum(x, CT_INTS(0)))

CASE("scan: carry", ALL, scanned(in, false, 0),
     "jax.lax.scan(lambda c, v: (c * v + v, c), x, y)[0]", {ROW, X});
CASE("scan: stack", ALL, scanned(in, true, 1),
     "jax.lax.scan(lambda c, v: (c * v + v, c * c), x, y, reverse=True)[1]", {ROW, X});
CASE("stack_get", ALL, PLAIN("stack_get", x, y), "x[y.clip(0, len(x) - 1)] if len(x) else x.sum(0)",
     {X, CHOICE});
CASE("stack_set", ALL, PLAIN("stack_set", x, y, z),
     "at(None, x, z.clip(0, len(x) - 1), y) if len(x) else x", {X, ROW, CHOICE});
CASE("if", FLOATS, ct_at(ct_cond(z, 1, block(product, in), block(square, in)), 0),
     "np.tanh(x) * y if z else x * x", {X, X, {MASK, ""}});
CASE("switch", FLOATS,
     ct_at(ct_switch(z, 1, 3, (ct_block[]){block(product, in), block(keep, in), block(square, in)}),
           0),
     "[np.tanh(x) * y, x, x * x][z.clip(0)]", {X, X, CHOICE});
CASE("while", FLOATS,
     ct_at(ct_while(b, CT_VALUES(z, x), block(is_small, in), block(count_and_mix, in), 2), 1),
     "x * y ** (4 - z)", {X, X, CHOICE});
CASE("checkpoint", FLOATS, ct_at(ct_checkpoint(b, 1, block(product, in)), 0), "np.tanh(x) * y",
     {X, X});

CASE("vmap", FLOATS, scaled_rows(in), "np.roll(x, 1, 1) * (x @ y)[:, None]", {X, ROW});
CASE("call", FLOATS, square_by_rule(x, false), "x * x", {X});
CASE("pullback", FLOATS, ct_sum(ct_tanh(square_by_rule(x, true)), CT_ALL),
     "2 * x / np.cosh(x * x) ** 2", {X}, .derivative = ct_grad);
CASE("grad", FLOATS, CUBES, "3 * x * x", {X}, .derivative = ct_grad);
CASE("value_and_grad", FLOATS, CUBES, "3 * x * x", {X}, .derivative = ct_value_and_grad);
CASE("jvp", FLOATS, MIXED_ROWS, "y / np.cosh(x) ** 2 * x.sum(0) + np.tanh(x) * y.sum(0)", {X, X},
     .derivative = ct_jvp, .seeded = true);
CASE("vjp", FLOATS, MIXED_ROWS, "y / np.cosh(x) ** 2 * x.sum(0) + (np.tanh(x) * y).sum(0)", {X, X},
     .derivative = ct_vjp, .seeded = true);
CASE("linear_transpose", FLOATS, ct_cumsum(x, 0, false), "np.cumsum(y[::-1], 0)[::-1]", {X, X},
     .derivative = ct_linear_transpose, .seeded = true);
