#include "cases.h"

static op_case *first, **end = &first;

void cases_add(op_case *c) {
  *end = c;
  end = &c->next;
}

const op_case *first_case(void) {
  return first;
}
