// cmocka, for tests that come from a table.
#ifndef COTAN_TEST_HARNESS_TEST_H
#define COTAN_TEST_HARNESS_TEST_H

#include "../testing.h"

#include <stdbool.h>
#include <stdlib.h>

static inline struct CMUnitTest test_of(const char *name, CMUnitTestFunction run, const void *row) {
  return (struct CMUnitTest){name, run, .initial_state = (void *)row};
}

// To stay quick, cases take turns at dtypes, targets and sizes, unless COTAN_HARNESS_ALL is set.
static inline bool is_exhaustive(void) {
  return getenv("COTAN_HARNESS_ALL");
}

// COTAN_HARNESS_ONLY holds a pattern, such as "roll*", for the names of the tests to run.
static inline int run_tests_in(const char *group, const struct CMUnitTest *tests, int count) {
  cmocka_set_test_filter(getenv("COTAN_HARNESS_ONLY"));
  return _cmocka_run_group_tests(group, tests, (size_t)count, NULL, NULL);
}

#endif
