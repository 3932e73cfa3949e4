// The cases that ops_test runs. A case is one statement in a file of cases/:
//
//   CASE("tanh", FLOATS, ct_tanh(x), "np.tanh(x)", {{ANY, "ab"}});
//
// That is its name, which is its op's up to a colon; the dtypes to try; its body; the same in NumPy
// or JAX, for test/python/test_op_values.py; then the rest of a `program`, from its arguments on.
//
// COTAN_HARNESS_ONLY='tanh*' build/test/ops_test runs one op's cases.
#ifndef COTAN_TEST_HARNESS_CASES_H
#define COTAN_TEST_HARNESS_CASES_H

#include "program.h"

enum {
  I32 = 1 << CT_I32,
  F32 = 1 << CT_F32,
  F64 = 1 << CT_F64,
  BOOLS = CT_BOOLS,
  INTEGERS = CT_INTEGERS,
  FLOATS = CT_FLOATS,
  NUMBERS = CT_NUMBERS,
  ALL = BOOLS | NUMBERS,
};

#define X {ANY, "ab"}
#define ROW {ANY, "b"}
#define SCALAR {ANY, ""}

typedef struct op_case {
  unsigned dtypes;
  const char *reference;
  program program;
  struct op_case *next;
} op_case;

void cases_add(op_case *c);
const op_case *first_case(void);
// An op's first case, which is also its example in docs/ops.md. Null for none.
const op_case *case_of(const char *op);

#define CASE(...) CASE_ON_LINE(__LINE__, __VA_ARGS__)
#define CASE_ON_LINE(line, ...) DEFINE_CASE(line, __VA_ARGS__)
#define DEFINE_CASE(line, name, dtypes, expression, reference, ...)                                \
  BODY(body_##line, expression)                                                                    \
  static op_case case_##line;                                                                      \
  __attribute__((constructor)) static void add_##line(void) {                                      \
    cases_add(&case_##line);                                                                       \
  }                                                                                                \
  static op_case case_##line = {dtypes, reference, {name, body_##line, __VA_ARGS__}}

// An op that has no function of its own, and then its attributes.
#define BY_NAME(name, operands, type, ...)                                                         \
  ct_build(b, name, operands, CT_ATTRIBUTES(__VA_ARGS__), type)
#define PLAIN(name, ...) ct_build(b, name, CT_VALUES(__VA_ARGS__), (ct_attributes){0}, NULL)
#define ATTRIBUTE(name, ...) {name, CT_INTS(__VA_ARGS__)}

// x's dtype, and a type that has it.
#define DTYPE ct_type_of(x).dtype
#define SHAPED(...) &CT_TYPE(DTYPE, __VA_ARGS__)

#endif
