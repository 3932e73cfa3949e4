// cmocka, with the headers that it needs first, and a check of messages.
#ifndef COTAN_TEST_TESTING_H
#define COTAN_TEST_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

// Declares a test. cmocka's state goes unused.
#define TEST(name) static void name(__attribute__((unused)) void **state)

static inline void assert_contains(const char *text, const char *part) {
  if (!text || !strstr(text, part))
    fail_msg("\"%s\" lacks \"%s\"", text ? text : "(null)", part);
}

#endif
