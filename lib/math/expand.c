#include "math/expand.h"

#include "math/function.h"

#include <string.h>

#define ENTRY(name) {"math." #name, math_##name},

static const struct {
  const char *op_name;
  math_function *expand;
} functions[] = {MATH_FUNCTIONS(ENTRY)};

static math_function *function_named(const char *op_name) {
  for (int i = 0; i < COUNT_OF(functions); i++)
    if (!strcmp(functions[i].op_name, op_name))
      return functions[i].expand;
  return NULL;
}

ir_value math_expand(ir_builder *b, const char *op_name, ir_values operands,
                     const math_target *target) {
  math_function *expand = function_named(op_name);
  if (!expand)
    return (ir_value){0};
  ir_type real = ir_element(ir_type_of(operands.at[0]));
  bool single = mlirTypeIsAF32(real);
  if (!single && !mlirTypeIsAF64(real))
    return (ir_value){0};
  math_context m = {.b = b,
                    .target = target,
                    .real = real,
                    .integer = ir_int_type(b, ir_bits(real)),
                    .single = single,
                    .mantissa_bits = single ? 23 : 52,
                    .exponent_bias = single ? 127 : 1023};
  return expand(&m, operands);
}
