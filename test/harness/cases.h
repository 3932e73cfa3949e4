// The cases that ops_test runs. Each file in cases/ ends with CASES(its table).
//
//   BODY(tanh_body, ct_tanh(x))
//   static const op_case cases[] = {{FLOATS, {"tanh", tanh_body, {{ANY, "ab"}}}}};
//   CASES(cases)
//
// COTAN_HARNESS_ONLY='tanh*' build/test/ops_test runs one op's cases.
#ifndef COTAN_TEST_HARNESS_CASES_H
#define COTAN_TEST_HARNESS_CASES_H

#include "program.h"

enum {
  BOOLS = CT_BOOLS,
  INTEGERS = CT_INTEGERS,
  FLOATS = CT_FLOATS,
  NUMBERS = CT_NUMBERS,
  ALL = BOOLS | NUMBERS,
};

// A case's name is its op's, up to a colon.
typedef struct {
  unsigned dtypes;
  program program;
} op_case;

void cases_add(const op_case *cases, int count);
// Null past the last.
const op_case *case_at(int index);

#define CASES(table)                                                                               \
  __attribute__((constructor)) static void add_cases(void) {                                       \
    cases_add(table, LENGTH(table));                                                               \
  }

// For ops that have no function of their own.

#define ATTRIBUTE(name, ...) {name, CT_INTS(__VA_ARGS__)}

static inline ct_value by_name(const char *name, ct_values operands, ct_attributes attributes,
                               const ct_type *type) {
  return ct_build(ct_builder_of(operands.items[0]), name, operands, attributes, type);
}

// These extents, with x's dtype.
static inline ct_type like(ct_value x, ct_type extents) {
  extents.dtype = ct_type_of(x).dtype;
  return extents;
}

#endif
