#include "math/expand.h"

#include "ir/native.h"
#include "math/function.h"

#include <string.h>

typedef struct {
  const char *op_name, *libm;
  math_function *expand;
  int size;
} function;

static ir_value magnitude(const math_context *m, ir_values operands) {
  return math_abs(m, operands.at[0]);
}

#define ENTRY(name, op, libm, size) {op, libm, math_##name, size},

static const function functions[] = {{"math.absf", "fabs", magnitude, 1}, MATH_FUNCTIONS(ENTRY)};

static const function *function_named(const char *op_name) {
  for (int i = 0; i < COUNT_OF(functions); i++)
    if (!strcmp(functions[i].op_name, op_name))
      return &functions[i];
  return NULL;
}

int math_size(const char *op_name) {
  const function *f = function_named(op_name);
  return f ? f->size : 0;
}

static const function *function_for(const char *op_name, ir_values operands) {
  const function *f = function_named(op_name);
  if (!f)
    return NULL;
  ir_type real = ir_element(ir_type_of(operands.at[0]));
  return mlirTypeIsAF32(real) || mlirTypeIsAF64(real) ? f : NULL;
}

ir_value math_expand(ir_builder *b, const char *op_name, ir_values operands,
                     const math_target *target) {
  const function *f = function_for(op_name, operands);
  if (!f)
    return IR_NONE;
  math_context m = math_context_for(b, target, ir_bits(ir_type_of(operands.at[0])));
  return f->expand(&m, operands);
}

ir_value math_reference(ir_builder *b, const char *op_name, ir_values operands) {
  const function *f = function_for(op_name, operands);
  if (!f)
    return IR_NONE;
  math_context m = math_context_for(b, &(math_target){0}, 64);
  ir_value *wide = NEW(b->arena, ir_value, operands.count);
  EACH (x, operands)
    wide[x_at] = ir_is_float(ir_type_of(x)) ? ir_resize(b, x, m.real) : x;
  ir_values arguments = {wide, operands.count};
  ir_value y = f->libm ? ir_call_library(b, f->libm, arguments, m.real) : f->expand(&m, arguments);
  return ir_resize(b, y, ir_type_of(operands.at[0]));
}
