// Conditions on extents, and their messages. One that is not yet decided becomes a ct.require.
#include "dialect/graph.h"

#include <string.h>

// A constant goes into the text, and any other extent becomes a detail.
static const char *extent_text(ct_value extent, value_list *details) {
  arena *a = ct_arena(extent->builder);
  ct_number number;
  if (ct_known(ct_canonical(extent), &number))
    return text_format(a, "%lld", (long long)number.integer);
  PUSH(a, *details, ct_canonical(extent));
  return "{}";
}

static const char *type_text(ct_value x, value_list *details) {
  arena *a = ct_arena(x->builder);
  const char *extents = "";
  for (int axis = 0; axis < ct_rank(x); axis++)
    extents = text_format(a, "%s%sx", extents, extent_text(ct_extent(x, axis), details));
  return text_format(a, "tensor<%s%s>%s", extents,
                     x->dtype == CT_BOOL ? "i1" : ct_dtype_name(x->dtype),
                     x->name ? text_format(a, " '%s'", x->name) : "");
}

bool ct_require(ct_value ok, const char *message, ct_values values) {
  if (!ok || ok->builder->failed)
    return false;
  if (ct_is_number(ok, true))
    return true;
  ct_builder *b = ok->builder;
  value_list operands = {0};
  PUSH(b->arena, operands, ok);
  const char *text = b->blamed ? text_format(b->arena, "ct.%s: ", b->blamed->name) : "";
  for (int i = 0; i < values.count; i++) {
    const char *extent = strstr(message, "{}"), *type = strstr(message, "{type}");
    bool is_type = type && (!extent || type < extent);
    const char *hole = is_type ? type : extent;
    text = text_format(b->arena, "%s%.*s%s", text, (int)(hole - message), message,
                       (is_type ? type_text : extent_text)(values.items[i], &operands));
    message = strchr(hole, '}') + 1;
  }
  CT_APPLY(require, values_of(operands), {.text = text_format(b->arena, "%s%s", text, message)});
  return !b->failed;
}

bool ct_unify(ct_value a, ct_value b, const char *message, ct_values values) {
  if (!a || !b)
    return false;
  return ct_same_extent(a, b) ||
         ct_require(ct_equal(ct_canonical(a), ct_canonical(b)), message, values);
}

bool ct_unify_shapes(ct_value x, ct_value y, const char *message, ct_values values) {
  if (ct_rank(x) != ct_rank(y))
    return ct_refuse(x->builder, message, values);
  for (int axis = 0; axis < ct_rank(x); axis++)
    if (!ct_unify(ct_extent(x, axis), ct_extent(y, axis), message, values))
      return false;
  return true;
}

bool ct_unify_types(ct_value x, ct_value y, const char *message, ct_values values) {
  return x->dtype == y->dtype ? ct_unify_shapes(x, y, message, values)
                              : ct_refuse(x->builder, message, values);
}

bool ct_refuse(ct_builder *b, const char *message, ct_values values) {
  return ct_require(ct_scalar(b, CT_BOOL, (ct_number){0}), message, values);
}
