// The names of a tensor's axes. A type spells them as its encoding:
//
//   tensor<?x3xf32, "batch, channel[red, green, blue]">
//
// A graph that expands composites works on positions alone, and its values have no names.
#ifndef COTAN_DIALECT_NAMES_H
#define COTAN_DIALECT_NAMES_H

#include "dialect/graph.h"

typedef LIST(const char *) word_list;

struct axis_name {
  const char *name; // null for none
  word_list labels; // one for each position, or none
};

// Reads "a, b". Fails on anything else.
word_list words_parse(ct_builder *b, const char *text);
// The place of a word, or -1.
int words_find(word_list words, const char *word);

// One for each axis, or null when the text names none. Fails unless they fit the type.
const axis_name *names_parse(ct_builder *b, const char *text, ir_type type);
// The text in a type; "" for none.
const char *names_in_type(ir_type type);
const char *names_text(ct_value x);

// Whether two named axes have one name, and the same labels if both have any.
bool names_agree(const axis_name *a, const axis_name *b);

// The position of a named axis, and of a label along an axis. Each fails when there is none.
int64_t names_find_axis(ct_builder *b, ir_type type, const char *name);
int64_t names_find_label(ct_builder *b, ir_type type, int64_t axis, const char *label);

// Gives a primitive's result the names that follow from its operands'. Fails where they disagree.
bool names_infer(const ct_node *op);
// Gives a composite's result those of its operand's names that its expansion loses.
void names_inherit(const ct_node *op);
// `x` with the names of its declared type. If `derived`, those must not contradict its own.
ct_value names_conform(ct_value x, ir_type type, bool derived);

#endif
