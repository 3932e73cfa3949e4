// Names as text.
#include "dialect/names.h"

#include "cotan/names.h"
#include "dialect/types.h"

#include <string.h>

static bool take(const char **at, char token) {
  *at += strspn(*at, " ");
  bool found = **at == token;
  *at += found && token;
  return found;
}

// A word may hold spaces, but no character that the syntax or a message needs.
static const char *take_word(ct_builder *b, const char **at) {
  const char *word = *at + strspn(*at, " ");
  size_t length = strcspn(word, ",[]{}");
  *at = word + length;
  while (length && word[length - 1] == ' ')
    length--;
  return length ? text_format(b->arena, "%.*s", (int)length, word) : NULL;
}

int words_find(word_list words, const char *word) {
  EACH (other, words)
    if (strcmp(other, word) == 0)
      return other_at;
  return -1;
}

static bool take_words(ct_builder *b, const char **at, char end, word_list *words) {
  map seen = {0};
  do {
    const char *word = take_word(b, at);
    if (!word)
      return false;
    if (map_get_bytes(&seen, word, strlen(word)))
      return ct_fail(b, "'%s' is repeated", word);
    map_put_bytes(b->arena, &seen, word, strlen(word), word);
    PUSH(b->arena, *words, word);
  } while (take(at, ','));
  return take(at, end);
}

word_list words_parse(ct_builder *b, const char *text) {
  word_list words = {0};
  const char *at = text;
  if (!take(&at, '\0') && !take_words(b, &at, '\0', &words))
    ct_fail(b, "\"%s\" is not a list of names, such as \"a, b\"", text);
  return words;
}

static bool check_fit(ct_builder *b, const axis_name *names, int count, ir_type type) {
  if (count != ir_rank(type))
    return ct_fail(b, "rank %d needs as many names, not %d; _ leaves an axis unnamed",
                   ir_rank(type), count);
  for (int axis = 0; axis < count; axis++) {
    const axis_name *n = &names[axis];
    if (n->labels.count && (!n->name || n->labels.count != ir_extent(type, axis)))
      return ct_fail(b, "axis %d has %s, so it needs a name and that static extent", axis,
                     text_counted(b->arena, n->labels.count, "label"));
    for (int other = 0; n->name && other < axis; other++)
      if (names[other].name && strcmp(names[other].name, n->name) == 0)
        return ct_fail(b, "two axes are named '%s'", n->name);
  }
  return true;
}

const axis_name *names_parse(ct_builder *b, const char *text, ir_type type) {
  LIST(axis_name) names = {0};
  const char *at = text;
  bool any = false, well_formed = true;
  if (take(&at, '\0'))
    return NULL;
  do {
    axis_name n = {take_word(b, &at)};
    well_formed = n.name && (!take(&at, '[') || take_words(b, &at, ']', &n.labels));
    n.name = n.name && strcmp(n.name, "_") != 0 ? n.name : NULL;
    any |= n.name != NULL;
    PUSH(b->arena, names, n);
  } while (well_formed && take(&at, ','));
  if (!well_formed || !take(&at, '\0'))
    ct_fail(b, "\"%s\" is not a list of axes, such as \"batch, side[left, right]\"", text);
  return !b->failed && check_fit(b, names.at, names.count, type) && any ? names.at : NULL;
}

const char *names_in_type(ir_type type) {
  ir_attr encoding = ir_is_tensor(type) ? mlirRankedTensorTypeGetEncoding(type) : (ir_attr){0};
  return IR_NULL(encoding) || !mlirAttributeIsAString(encoding) ? "" : ir_text_value(encoding);
}

typedef LIST(char) letters;

static void append(arena *a, letters *text, const char *first, const char *second) {
  for (const char *c = text_format(a, "%s%s", first, second); *c; c++)
    PUSH(a, *text, *c);
}

const char *names_text(ct_value x) {
  arena *a = ct_arena(x->builder);
  letters text = {0};
  for (int axis = 0; x->axis_names && axis < ct_rank(x); axis++) {
    const axis_name *n = &x->axis_names[axis];
    append(a, &text, axis ? ", " : "", n->name ? n->name : "_");
    EACH (label, n->labels)
      append(a, &text, label_at ? ", " : "[", label);
    append(a, &text, "", n->labels.count ? "]" : "");
  }
  PUSH(a, text, '\0');
  return text.at;
}

int64_t names_find_axis(ct_builder *b, ir_type type, const char *name) {
  const axis_name *names = names_parse(b, names_in_type(type), type);
  for (int axis = 0; names && axis < ir_rank(type); axis++)
    if (names[axis].name && strcmp(names[axis].name, name) == 0)
      return axis;
  return ct_fail(b, "%s has no axis named '%s'", ir_type_text(b->arena, type), name);
}

int64_t names_find_label(ct_builder *b, ir_type type, int64_t axis, const char *label) {
  const axis_name *names = names_parse(b, names_in_type(type), type);
  int place =
      names && ct_wrap_axis(b, &axis, ir_rank(type)) ? words_find(names[axis].labels, label) : -1;
  return place >= 0 ? place
                    : ct_fail(b, "axis %lld of %s has no label '%s'", (long long)axis,
                              ir_type_text(b->arena, type), label);
}

ct_value names_conform(ct_value x, ir_type type, bool derived) {
  ct_builder *b = x->builder;
  const char *text = names_in_type(type);
  if (b->mode.expands || !ir_is_tensor(type) || (!*text && !x->axis_names))
    return x;
  const axis_name *declared = names_parse(b, text, type);
  for (int axis = 0; derived && declared && x->axis_names && axis < ct_rank(x); axis++) {
    const axis_name *said = &declared[axis], *found = &x->axis_names[axis];
    if (said->name && found->name && !names_agree(said, found))
      ct_fail(b, "the result is %s, but is declared as %s", ct_type_text(x),
              ir_type_text(b->arena, type));
  }
  return strcmp(text, names_text(x)) == 0 ? x : ct_name_axes(x, text);
}

bool names_agree(const axis_name *a, const axis_name *b) {
  bool same = strcmp(a->name, b->name) == 0;
  if (!a->labels.count || !b->labels.count)
    return same;
  same = same && a->labels.count == b->labels.count;
  for (int i = 0; same && i < a->labels.count; i++)
    same = strcmp(a->labels.at[i], b->labels.at[i]) == 0;
  return same;
}
