#include "dialect/read_attributes.h"

#include "dialect/names.h"
#include "dialect/types.h"

#include <string.h>

// What the IR or a host says about an op, besides its operands.
typedef struct {
  ir_attr given[CT_MAX_ATTRIBUTES];
  ir_type result; // null for none
  LIST(ct_value *) holes;
} statement;

static bool is_integer(ir_attr attr) {
  return mlirAttributeIsAInteger(attr) && ir_bits(mlirAttributeGetType(attr)) <= 64;
}

static bool is_extent(ir_attr attr) {
  return is_integer(attr) || (mlirAttributeIsAString(attr) &&
                              mlirStringRefEqual(mlirStringAttrGetValue(attr), ir_string("?")));
}

static bool is_list_of(ir_attr attr, bool (*is_item)(ir_attr)) {
  bool fits = mlirAttributeIsAArray(attr);
  for (int i = 0; fits && i < ir_length(attr); i++)
    fits = is_item(ir_item(attr, i));
  return fits;
}

// What the attribute should have been, or null when it is right.
static const char *expected(ir_attr attr, ct_attribute_kind kind) {
  switch (kind) {
  case ATTRIBUTE_FLAG:
    return mlirAttributeIsAUnit(attr) || is_integer(attr) ? NULL : "true or false";
  case ATTRIBUTE_INTEGERS:
  case ATTRIBUTE_AXES:
    return is_list_of(attr, is_integer) ? NULL : "a list of integers, such as [0, 1]";
  case ATTRIBUTE_EXTENT:
    return is_extent(attr) ? NULL : "an integer or \"?\"";
  case ATTRIBUTE_EXTENTS:
    return is_list_of(attr, is_extent) ? NULL : "a list of integers and \"?\"";
  case ATTRIBUTE_TEXT:
    return mlirAttributeIsAString(attr) ? NULL : "a string";
  case ATTRIBUTE_FUNCTION:
    return mlirAttributeIsAFlatSymbolRef(attr) ? NULL : "a function, such as @loss";
  case ATTRIBUTE_ELEMENTS:
    return is_integer(attr) || mlirAttributeIsAFloat(attr) || mlirAttributeIsADenseElements(attr)
               ? NULL
               : "a number or dense<...>";
  default:
    return is_integer(attr) ? NULL : "an integer";
  }
}

static ct_ints read_ints(arena *a, ir_attr list) {
  int64_t *items = NEW(a, int64_t, ir_length(list));
  for (int i = 0; i < ir_length(list); i++)
    items[i] = ir_int_item(list, i);
  return (ct_ints){ir_length(list), items};
}

static ct_values read_extents(ct_builder *b, statement *s, ir_attr attr) {
  bool is_list = mlirAttributeIsAArray(attr);
  int count = is_list ? ir_length(attr) : 1;
  ct_value *extents = ct_new_values(b, count);
  for (int i = 0; i < count; i++) {
    ir_attr item = is_list ? ir_item(attr, i) : attr;
    if (is_integer(item))
      extents[i] = ct_size(b, ir_int_value(item));
    else
      PUSH(b->arena, s->holes, &extents[i]);
  }
  return (ct_values){count, extents};
}

static ct_values read_shape(ct_builder *b, statement *s) {
  ct_value *extents = ct_new_values(b, ir_rank(s->result));
  for (int axis = 0; axis < ir_rank(s->result); axis++)
    if (ir_extent(s->result, axis) == IR_DYNAMIC)
      PUSH(b->arena, s->holes, &extents[axis]);
    else
      extents[axis] = ct_size(b, ir_extent(s->result, axis));
  return (ct_values){ir_rank(s->result), extents};
}

static bool is_unsigned(ir_attr integer) {
  ir_type type = mlirAttributeGetType(integer);
  return mlirTypeIsAInteger(type) && mlirIntegerTypeIsUnsigned(type);
}

ct_setting elements_setting(ir_attr attr) {
  if (mlirAttributeIsADenseElements(attr)) {
    if (!mlirElementsAttrGetNumElements(attr))
      return (ct_setting){0};
    if (!mlirDenseElementsAttrIsSplat(attr))
      return (ct_setting){.elements = attr};
    attr = mlirDenseElementsAttrGetSplatValue(attr);
  }
  if (!is_integer(attr))
    return (ct_setting){.number.real = mlirFloatAttrGetValueDouble(attr)};
  int64_t integer = ir_int_value(attr);
  double real = is_unsigned(attr) ? (double)(uint64_t)integer : (double)integer;
  return (ct_setting){.number = {real, integer}};
}

static bool fits_in(ir_attr attr, ir_type type) {
  if (mlirAttributeIsADenseElements(attr))
    return IR_SAME(mlirAttributeGetType(attr), type);
  if (ir_is_float(type) || !is_integer(attr))
    return ir_is_float(type);
  ct_dtype dtype = CT_I64;
  dtype_from_ir(ir_element(type), &dtype);
  int64_t integer = ir_int_value(attr);
  return is_unsigned(attr) && integer < 0 ? dtype == CT_U64 : dtype_holds(dtype, integer);
}

static ct_setting read_elements(ct_builder *b, const statement *s, ir_attr attr) {
  if (fits_in(attr, s->result))
    return elements_setting(attr);
  bool dense = mlirAttributeIsADenseElements(attr);
  ct_fail(b, "the value, %s, does not fit %s",
          dense ? ir_type_text(b->arena, mlirAttributeGetType(attr)) : ir_attr_text(b->arena, attr),
          ir_type_text(b->arena, s->result));
  return (ct_setting){0};
}

static void read_setting(ct_builder *b, statement *s, ir_attr attr, const ct_attribute_spec *spec,
                         ct_setting *setting) {
  const char *wanted = expected(attr, spec->kind);
  if (wanted)
    ct_fail(b, "'%s' must be %s, and is %s", spec->name, wanted, ir_attr_text(b->arena, attr));
  else if (spec->kind == ATTRIBUTE_FLAG)
    setting->integer = mlirAttributeIsAUnit(attr) || ir_int_value(attr);
  else if (spec->kind == ATTRIBUTE_INTEGERS || spec->kind == ATTRIBUTE_AXES)
    setting->ints = read_ints(b->arena, attr);
  else if (spec->kind == ATTRIBUTE_EXTENT || spec->kind == ATTRIBUTE_EXTENTS)
    setting->extents = read_extents(b, s, attr);
  else if (spec->kind == ATTRIBUTE_TEXT || spec->kind == ATTRIBUTE_FUNCTION)
    setting->text = ir_text_value(attr);
  else if (spec->kind == ATTRIBUTE_ELEMENTS)
    *setting = read_elements(b, s, attr);
  else
    setting->integer = ir_int_value(attr);
}

static bool is_in_type(ct_attribute_kind kind) {
  return kind == ATTRIBUTE_SHAPE || kind == ATTRIBUTE_DTYPE;
}

static void read_from_type(ct_builder *b, statement *s, ct_attribute_kind kind,
                           ct_setting *setting) {
  if (IR_NULL(s->result) || (kind == ATTRIBUTE_SHAPE && !ir_is_tensor(s->result)))
    ct_fail(b, "reads its result's type, so it needs one, with a rank");
  else if (kind == ATTRIBUTE_SHAPE)
    setting->extents = read_shape(b, s);
  else
    dtype_from_ir(ir_element(s->result), &setting->dtype);
}

// With too few operands the holes stay null, for the op to infer or to refuse.
static void fill_holes(ct_node *draft, const statement *s) {
  const char *roles = draft->op->operands;
  int least = (int)strlen(roles) - (strchr(roles, '*') ? 2 : 0);
  int tensors = draft->operands.count - s->holes.count;
  if (tensors < least)
    return;
  for (int i = 0; i < s->holes.count; i++)
    *s->holes.at[i] = ct_operand(draft, tensors + i);
  draft->operands.count = tensors;
}

static bool read_statement(ct_node *draft, statement *s) {
  ct_builder *b = draft->builder;
  for (int i = 0; i < attribute_count(draft->op) && !b->failed; i++) {
    const ct_attribute_spec *spec = &draft->op->attributes[i];
    if (is_in_type(spec->kind))
      read_from_type(b, s, spec->kind, &draft->attributes[i]);
    else if (!IR_NULL(s->given[i]))
      read_setting(b, s, s->given[i], spec, &draft->attributes[i]);
    else if (!spec->optional)
      ct_fail(b, "needs the attribute '%s'", spec->name);
    else if (spec->kind == ATTRIBUTE_INTEGERS || spec->kind == ATTRIBUTE_AXES)
      draft->attributes[i].ints.count = -1;
  }
  fill_holes(draft, s);
  return !b->failed;
}

// The attribute's place in the definition, or -1 after an error.
static int find_attribute(const ct_node *draft, const char *name) {
  const char *known = "";
  for (int i = 0; i < attribute_count(draft->op); i++) {
    const ct_attribute_spec *spec = &draft->op->attributes[i];
    if (is_in_type(spec->kind))
      continue;
    if (strcmp(spec->name, name) == 0)
      return i;
    known = text_format(draft->builder->arena, "%s%s%s", known, *known ? ", " : "", spec->name);
  }
  ct_fail(draft->builder, "has no attribute '%s'; it takes %s", name, *known ? known : "none");
  return -1;
}

static bool has_suffix(const char *text, const char *suffix) {
  return strlen(text) >= strlen(suffix) &&
         strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

static ir_attr axis_position(ct_builder *b, ir_type type, ir_attr axis) {
  return mlirAttributeIsAString(axis)
             ? ir_int_attr(b->context, names_find_axis(b, type, ir_text_value(axis)))
             : axis;
}

// Turns names into positions. An attribute whose name ends in "axis" or "axes" may name axes of the
// first operand, or of the second if it starts with "rhs". An integer after an axis may be a label.
static void resolve_names(const ct_node *draft, statement *s, ir_op op) {
  ct_builder *b = draft->builder;
  for (int i = 0; i < attribute_count(draft->op); i++) {
    const ct_attribute_spec *spec = &draft->op->attributes[i];
    int operand = strncmp(spec->name, "rhs", 3) == 0;
    ir_attr *attr = &s->given[i];
    if (IR_NULL(*attr) || operand >= ir_operand_count(op))
      continue;
    ir_type type = ir_type_of(ir_operand(op, operand));
    if (has_suffix(spec->name, "axes") && mlirAttributeIsAArray(*attr)) {
      ir_attr *axes = NEW(b->arena, ir_attr, ir_length(*attr));
      for (int item = 0; item < ir_length(*attr); item++)
        axes[item] = axis_position(b, type, ir_item(*attr, item));
      *attr = mlirArrayAttrGet(b->context, ir_length(*attr), axes);
    } else if (has_suffix(spec->name, "axis")) {
      *attr = axis_position(b, type, *attr);
    } else if (spec->kind == ATTRIBUTE_INTEGER && mlirAttributeIsAString(*attr) &&
               draft->op->attributes[0].kind == ATTRIBUTE_AXIS && !IR_NULL(s->given[0]) &&
               is_integer(s->given[0])) {
      *attr = ir_int_attr(
          b->context, names_find_label(b, type, ir_int_value(s->given[0]), ir_text_value(*attr)));
    }
  }
}

bool read_attributes(ct_node *draft, ir_op op) {
  statement s = {.result = ir_result_count(op) ? ir_type_of(ir_result(op, 0)) : (ir_type){0}};
  for (int i = 0; i < mlirOperationGetNumAttributes(op); i++) {
    MlirNamedAttribute attr = mlirOperationGetAttribute(op, i);
    const char *name = mlirIdentifierStr(attr.name).data;
    // A name with a dot belongs to some other dialect or tool.
    int place = strchr(name, '.') ? -1 : find_attribute(draft, name);
    if (place >= 0)
      s.given[place] = attr.attribute;
  }
  resolve_names(draft, &s, op);
  return read_statement(draft, &s);
}

bool check_host_type(ct_builder *b, const ct_type *type) {
  if ((unsigned)type->dtype >= CT_DTYPE_COUNT)
    return ct_fail(b, "%d is not a dtype", (int)type->dtype);
  if (type->rank < 0 || type->rank > CT_MAX_RANK)
    return ct_fail(b, "rank %d is not between 0 and %d", type->rank, CT_MAX_RANK);
  for (int axis = 0; axis < type->rank; axis++)
    if (type->extents[axis] < CT_DYNAMIC)
      return ct_fail(b, "the extent %lld is negative", (long long)type->extents[axis]);
  return true;
}

static ir_attr host_attribute(ct_builder *b, ct_ints value, ct_attribute_kind kind) {
  bool is_list = kind == ATTRIBUTE_INTEGERS || kind == ATTRIBUTE_AXES || kind == ATTRIBUTE_EXTENTS;
  if (value.count < 0)
    return (ir_attr){0};
  return !is_list && value.count == 1
             ? ir_int_attr(b->context, value.items[0])
             : ir_ints_attr(b->arena, b->context, value.count, value.items);
}

bool read_host_attributes(ct_node *draft, ct_attributes attributes, const ct_type *type) {
  ct_builder *b = draft->builder;
  if (type && !check_host_type(b, type))
    return false;
  statement s = {.result = type ? host_type_to_ir(b->context, type) : (ir_type){0}};
  for (int i = 0; i < attributes.count; i++) {
    const char *name = attributes.items[i].name;
    int place = find_attribute(draft, name ? name : "");
    if (place >= 0)
      s.given[place] =
          host_attribute(b, attributes.items[i].value, draft->op->attributes[place].kind);
  }
  return read_statement(draft, &s);
}
