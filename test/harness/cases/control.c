// Control flow, batching, and calls with rules of their own.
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

BODY(if_body, ct_at(ct_cond(z, 1, block(product, in), block(square, in)), 0))
BODY(switch_body,
     ct_at(ct_switch(z, 1, 3, (ct_block[]){block(product, in), block(keep, in), block(square, in)}),
           0))
BODY(checkpoint_body, ct_at(ct_checkpoint(b, 1, block(product, in)), 0))

static void is_small(const ct_value *in, ct_value *out, void *data) {
  (void)data;
  out[0] = ct_less(in[0], ct_int(ct_builder_of(in[0]), 4));
}

static void count_and_mix(const ct_value *in, ct_value *out, void *data) {
  out[0] = ct_add(in[0], ct_int(ct_builder_of(in[0]), 1));
  out[1] = ct_mul(in[1], ((const ct_value *)data)[1]);
}

BODY(while_body,
     ct_at(ct_while(b, CT_VALUES(z, x), block(is_small, in), block(count_and_mix, in), 2), 1))

BODY(get_body, by_name("stack_get", CT_VALUES(x, y), (ct_attributes){0}, NULL))
BODY(set_body, by_name("stack_set", CT_VALUES(x, y, z), (ct_attributes){0}, NULL))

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

static ct_value vmap_body(const ct_value *in) {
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

BODY(call_body, square_by_rule(x, false))
BODY(pullback_body, ct_sum(ct_tanh(square_by_rule(x, true)), CT_ALL))

#define X {ANY, "ab"}
#define CHOICE {INDEX32, "", '3'}

static const op_case cases[] = {
    {FLOATS, {"if", if_body, {X, X, {MASK, ""}}}},
    {FLOATS, {"switch", switch_body, {X, X, CHOICE}}},
    {FLOATS, {"checkpoint", checkpoint_body, {X, X}}},
    {FLOATS, {"while", while_body, {X, X, CHOICE}}},
    {FLOATS, {"vmap", vmap_body, {X, {ANY, "b"}}}},
    {FLOATS, {"call", call_body, {X}}},
    {FLOATS, {"pullback", pullback_body, {X}, .derivative = ct_grad}},
    {ALL, {"stack_get", get_body, {X, CHOICE}}},
    {ALL, {"stack_set", set_body, {X, {ANY, "b"}, CHOICE}}},
};

CASES(cases)
