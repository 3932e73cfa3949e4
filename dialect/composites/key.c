// A key's text, such as "?, 1:-1, None, ..., ::2".
#include "dialect/composites/subscript.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  ct_builder *b;
  const char *at;
  ct_values operands;
  int holes;
} parser;

static bool accept(parser *p, const char *word) {
  p->at += strspn(p->at, " ");
  bool found = strncmp(p->at, word, strlen(word)) == 0;
  p->at += found ? strlen(word) : 0;
  return found;
}

static bool accept_integer(parser *p, int64_t *integer) {
  char *end;
  errno = 0;
  int64_t read = strtoll(p->at, &end, 10);
  if (errno || end == p->at)
    return false;
  p->at = end;
  *integer = read;
  return true;
}

// Null if there is none.
static ct_value accept_value(parser *p) {
  int64_t integer;
  if (!accept(p, "?"))
    return accept_integer(p, &integer) ? ct_size(p->b, integer) : NULL;
  ct_value operand = ct_at(p->operands, p->holes++);
  return operand ? operand : ct_size(p->b, 0);
}

static bool parse_item(parser *p, key_item *item) {
  if (accept(p, "None")) {
    item->kind = ITEM_NEW_AXIS;
  } else if (accept(p, "...")) {
    item->kind = ITEM_ELLIPSIS;
  } else {
    item->start = accept_value(p);
    if (!accept(p, ":")) {
      item->kind = ITEM_INDEX;
      return item->start;
    }
    item->stop = accept_value(p);
    if (accept(p, ":"))
      accept_integer(p, &item->step);
  }
  return true;
}

static bool at_end(const parser *p) {
  return !p->at[strspn(p->at, " ")];
}

bool key_parse(ct_builder *b, const char *text, ct_values operands, key_items *items) {
  parser p = {b, text, operands};
  while (!at_end(&p)) {
    key_item item = {.step = 1};
    if (!parse_item(&p, &item) || !(accept(&p, ",") || at_end(&p)))
      return ct_fail(b, "cannot read the key \"%s\" from \"%s\" on", text, p.at);
    PUSH(ct_arena(b), *items, item);
  }
  return p.holes == operands.count ||
         ct_fail(b, "needs an integer operand for each ? of its key: %d, not %d", p.holes,
                 operands.count);
}

key_items key_along(ct_builder *b, int64_t axis, key_item item) {
  key_items items = {0};
  while (items.count < axis)
    PUSH(ct_arena(b), items, (key_item){.step = 1});
  PUSH(ct_arena(b), items, item);
  return items;
}

bool index_mode_parse(ct_builder *b, const char *text, index_mode *mode) {
  if (strcmp(text, "fill") == 0 || strcmp(text, "drop") == 0)
    *mode = MODE_DROP;
  else
    *mode = *text ? MODE_CLIP : MODE_CHECK;
  return *mode != MODE_CLIP || strcmp(text, "clip") == 0 ||
         ct_fail(b, "the mode must be \"clip\", \"fill\" or \"drop\", and is \"%s\"", text);
}
