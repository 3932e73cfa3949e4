// NumPy's keys: what x[key] picks out of x, and how to read or update it.
#ifndef COTAN_DIALECT_COMPOSITES_SUBSCRIPT_H
#define COTAN_DIALECT_COMPOSITES_SUBSCRIPT_H

#include "dialect/op.h"

typedef enum { ITEM_SLICE, ITEM_INDEX, ITEM_NEW_AXIS, ITEM_ELLIPSIS } item_kind;

// What stands between two commas. A zeroed one with a step of 1 is `:`.
typedef struct {
  item_kind kind;
  ct_value start, stop; // null for an end; an ITEM_INDEX has its indices in `start`
  int64_t step;
} key_item;

typedef LIST(key_item) key_items;

// Each `?` of the text takes the next of `operands`. False after an error.
bool key_parse(ct_builder *b, const char *text, ct_values operands, key_items *items);
// `item` at this axis, and `:` at those before it.
key_items key_along(ct_builder *b, int64_t axis, key_item item);

typedef enum { MODE_CHECK, MODE_CLIP, MODE_DROP } index_mode;

bool index_mode_parse(ct_builder *b, const char *text, index_mode *mode);
// As i64, counted from the end where negative.
ct_value index_wrapped(ct_value indices, ct_value extent);
// The same, and in MODE_CHECK the call fails on one that is out of range.
ct_value index_resolved(ct_value indices, ct_value x, int64_t axis, index_mode mode);
ct_value index_is_inside(ct_value index, ct_value extent);
// What MODE_DROP reads by default.
ct_value index_default_fill(ct_value x);

// Part of a tensor. One without `indices` is a slice; any other is what ct.gather reads.
typedef struct {
  ct_values shape;   // NumPy's, for x[key]
  ct_values picked;  // the primitives', which differs only by extents of 1
  ct_values indices; // of that shape
  ct_setting attributes[CT_MAX_ATTRIBUTES];
  ct_value in_range; // of NumPy's shape; null unless some index may be dropped
  bool may_repeat;
} selection;

bool key_select(ct_value x, key_items items, index_mode mode, selection *part);
// The part's elements, in its `picked` shape.
ct_value selection_pick(const selection *part, ct_value x);
// x[key]. Only MODE_DROP reads `fill`.
ct_value key_read(ct_value x, key_items items, index_mode mode, ct_value fill);

#endif
