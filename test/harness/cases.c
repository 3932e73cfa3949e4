#include "cases.h"

typedef struct {
  const op_case *cases;
  int count;
} table;

enum { MAX_TABLES = 256 };

static table tables[MAX_TABLES];
static int table_count;

void cases_add(const op_case *cases, int count) {
  tables[table_count++] = (table){cases, count};
}

const op_case *case_at(int index) {
  for (int i = 0; i < table_count; index -= tables[i++].count)
    if (index < tables[i].count)
      return &tables[i].cases[index];
  return NULL;
}
