#include "cases.h"

#include <string.h>

static op_case *first, **end = &first;

void cases_add(op_case *c) {
  *end = c;
  end = &c->next;
}

const op_case *first_case(void) {
  return first;
}

const op_case *case_of(const char *op) {
  const op_case *c = first;
  while (c && (strcspn(c->program.name, ":") != strlen(op) ||
               strncmp(c->program.name, op, strlen(op)) != 0))
    c = c->next;
  return c;
}
