// Checks an op's attributes against its definition, and gives each its one spelling.
#include "dialect/graph.h"

int attribute_count(const ct_op *op) {
  int count = 0;
  while (count < CT_MAX_ATTRIBUTES && op->attributes[count].name)
    count++;
  return count;
}

bool ct_wrap_axis(ct_builder *b, int64_t *axis, int rank) {
  if (*axis < -rank || *axis >= rank)
    return ct_fail(b, "axis %lld is out of range for rank %d", (long long)*axis, rank);
  *axis += *axis < 0 ? rank : 0;
  return true;
}

bool ct_add_axis(ct_builder *b, ct_axes *axes, int64_t *axis, int rank) {
  if (!ct_wrap_axis(b, axis, rank))
    return false;
  if (*axes & ct_axis(*axis))
    return ct_fail(b, "axis %lld is repeated", (long long)*axis);
  *axes |= ct_axis(*axis);
  return true;
}

static bool check_axes(ct_builder *b, ct_setting *s, int rank) {
  if (s->ints.count < 0)
    s->axes = ct_first_axes(rank);
  for (int i = 0; i < s->ints.count; i++) {
    int64_t axis = s->ints.items[i];
    if (!ct_add_axis(b, &s->axes, &axis, rank))
      return false;
  }
  s->ints = (ct_ints){0};
  return true;
}

static ct_value checked_extent(ct_builder *b, ct_value extent, const ct_attribute_spec *spec) {
  ct_number number;
  if (extent && ct_known(extent, &number) && CT_INTEGERS >> extent->dtype & 1)
    return extent->weak || extent->dtype != CT_I64 ? ct_size(b, number.integer) : extent;
  if (!extent || extent->builder != b || !extent->is_extent || extent->dtype != CT_I64) {
    ct_fail(b,
            extent ? "an extent in '%s' must be a tensor<i64> computed from constants and ct.dim"
                   : "needs a trailing operand for each ? in its %s",
            spec->name);
    return NULL;
  }
  return ct_canonical(extent);
}

static bool check_extents(ct_builder *b, ct_setting *s, const ct_attribute_spec *spec) {
  if (s->extents.count < 0 || s->extents.count > CT_MAX_RANK)
    return ct_fail(b, "rank %d is not between 0 and %d", s->extents.count, CT_MAX_RANK);
  ct_value *extents = ct_new_values(b, s->extents.count);
  bool is_size = spec->kind != ATTRIBUTE_EXTENTS;
  for (int i = 0; i < s->extents.count; i++) {
    if (!s->extents.items[i] && spec->optional && spec->kind == ATTRIBUTE_SHAPE)
      continue; // the op infers it
    ct_value extent = extents[i] = checked_extent(b, s->extents.items[i], spec);
    ct_number number;
    if (!extent)
      return false;
    if (is_size && !extent->is_size && !(ct_known(extent, &number) && number.integer >= 0) &&
        !ct_require(ct_less_equal(ct_size(b, 0), extent), "the extent {} is negative",
                    CT_VALUES(extent)))
      return false;
  }
  s->extents.items = extents;
  return true;
}

// `rank` is what axes count in.
static bool check_attribute(ct_builder *b, ct_setting *s, const ct_attribute_spec *spec, int rank) {
  switch (spec->kind) {
  case ATTRIBUTE_AXIS:
    return ct_wrap_axis(b, &s->integer, rank);
  case ATTRIBUTE_AXES:
    return check_axes(b, s, rank);
  case ATTRIBUTE_EXTENT:
  case ATTRIBUTE_EXTENTS:
  case ATTRIBUTE_SHAPE:
    return check_extents(b, s, spec);
  case ATTRIBUTE_DTYPE:
    return (unsigned)s->dtype < CT_DTYPE_COUNT || ct_fail(b, "%d is not a dtype", (int)s->dtype);
  case ATTRIBUTE_TEXT:
  case ATTRIBUTE_FUNCTION:
    s->text = !s->text && spec->optional ? "" : s->text;
    if (!s->text)
      return ct_fail(b, "'%s' is null", spec->name);
    // The context keeps one copy of each string, so equal texts have one address.
    s->text = mlirIdentifierStr(mlirIdentifierGet(b->context, ir_string(s->text))).data;
    s->text = s->text ? s->text : "";
    return true;
  default:
    return true;
  }
}

bool check_attributes(ct_node *op) {
  int rank = op->operands.count ? ct_rank(ct_operand(op, 0)) : 0;
  for (int i = 0; i < attribute_count(op->op); i++) {
    if (!check_attribute(op->builder, &op->attributes[i], &op->op->attributes[i], rank))
      return false;
    if (op->op->attributes[i].kind == ATTRIBUTE_SHAPE)
      rank = op->attributes[i].extents.count;
  }
  return true;
}
