#include "dialect/write.h"

#include "dialect/types.h"

#include <string.h>

typedef struct {
  ct_builder *b;
  ir_builder top; // where extents go: ahead of every other op
  map values, seen_extents;
} writer;

typedef LIST(ir_value) operand_list;

_Static_assert(+CT_MAX_ATTRIBUTES <= +IR_SPEC_ATTRS, "a spec holds any op's attributes");

static void write_node(writer *w, ir_builder *at, const ct_node *node);

static ir_value written(writer *w, ct_value x) {
  if (x->is_extent) {
    node_list nodes = body_trace(w->b, x->body, CT_VALUES(x), &w->seen_extents, NULL);
    EACH (node, nodes)
      write_node(w, &w->top, node);
  }
  return (ir_value){map_get(&w->values, x)};
}

static operand_list written_all(writer *w, ct_values values) {
  operand_list list = {0};
  for (int i = 0; i < values.count; i++)
    PUSH(w->b->arena, list, written(w, values.items[i]));
  return list;
}

// A constant, or "?" and one more operand.
static ir_attr write_extent(writer *w, ct_value extent, operand_list *operands) {
  ct_number number;
  if (ct_known(ct_canonical(extent), &number))
    return ir_int_attr(w->b->context, number.integer);
  PUSH(w->b->arena, *operands, written(w, ct_canonical(extent)));
  return ir_text_attr(w->b->context, "?");
}

static ir_attr write_extents(writer *w, ct_values extents, operand_list *operands) {
  ir_attr *items = NEW(w->b->arena, ir_attr, extents.count);
  for (int i = 0; i < extents.count; i++)
    items[i] = write_extent(w, extents.items[i], operands);
  return mlirArrayAttrGet(w->b->context, extents.count, items);
}

static ir_attr write_axes(const ct_builder *b, ct_axes axes) {
  int64_t items[CT_MAX_RANK];
  int count = 0;
  for (int axis = 0; axis < CT_MAX_RANK; axis++)
    if (ct_has_axis(axes, axis))
      items[count++] = axis;
  return ir_ints_attr(b->arena, b->context, count, items);
}

static ir_attr write_number(ct_value x, ct_number number) {
  MlirContext context = x->builder->context;
  ir_type element = dtype_to_ir(context, x->dtype);
  if (x->dtype == CT_BOOL)
    return mlirBoolAttrGet(context, (int)number.integer);
  return ct_is_float(x->dtype) ? mlirFloatAttrDoubleGet(context, element, number.real)
                               : mlirIntegerAttrGet(element, number.integer);
}

// Null for an attribute that the op's text leaves out.
static ir_attr write_attribute(writer *w, const ct_node *node, int i, operand_list *operands) {
  const ct_builder *b = w->b;
  const ct_setting *s = &node->attributes[i];
  switch (node->op->attributes[i].kind) {
  case ATTRIBUTE_INTEGER:
    return node->op->attributes[i].optional && !s->integer ? (ir_attr){0}
                                                           : ir_int_attr(b->context, s->integer);
  case ATTRIBUTE_AXIS:
    return ir_int_attr(b->context, s->integer);
  case ATTRIBUTE_FLAG:
    return s->integer ? mlirUnitAttrGet(b->context) : (ir_attr){0};
  case ATTRIBUTE_INTEGERS:
    return s->ints.count < 0 ? (ir_attr){0}
                             : ir_ints_attr(b->arena, b->context, s->ints.count, s->ints.items);
  case ATTRIBUTE_AXES:
    return write_axes(b, s->axes);
  case ATTRIBUTE_EXTENT:
    return s->extents.count ? write_extent(w, s->extents.items[0], operands) : (ir_attr){0};
  case ATTRIBUTE_EXTENTS:
    return write_extents(w, s->extents, operands);
  case ATTRIBUTE_SHAPE:
    write_extents(w, s->extents, operands);
    return (ir_attr){0};
  case ATTRIBUTE_TEXT:
    return *s->text || !node->op->attributes[i].optional ? ir_text_attr(b->context, s->text)
                                                         : (ir_attr){0};
  case ATTRIBUTE_FUNCTION:
    return ir_symbol_attr(b->context, s->text);
  case ATTRIBUTE_ELEMENTS:
    return IR_NULL(s->elements) ? write_number(node->results.items[0], s->number) : s->elements;
  default:
    return (ir_attr){0};
  }
}

static ir_types types_of(const writer *w, ct_values values) {
  ir_type *types = NEW(w->b->arena, ir_type, values.count);
  for (int i = 0; i < values.count; i++)
    types[i] = type_to_ir(values.items[i]);
  return (ir_types){types, values.count};
}

static void define(writer *w, ct_values values, ir_values as) {
  for (int i = 0; i < as.count; i++)
    map_put(w->b->arena, &w->values, values.items[i], as.at[i].ptr);
}

// Gives the body's results.
static ir_values write_body(writer *w, ir_builder *at, const ct_body *body) {
  EACH (node, body->nodes)
    if (!node->results.items[0]->is_extent)
      write_node(w, at, node);
  operand_list results = written_all(w, body->results);
  return (ir_values){results.at, results.count};
}

static void write_node(writer *w, ir_builder *at, const ct_node *node) {
  arena *a = w->b->arena;
  operand_list operands = written_all(w, node->operands);
  if (node->op == &ct_op_after) {
    define(w, node->results, (ir_values){operands.at, operands.count > 0});
    return;
  }
  const char *name = node->op->name; // a pass's own op may be of another dialect
  ir_spec spec = {.name = strchr(name, '.') ? name : text_format(a, "ct.%s", name),
                  .results = types_of(w, node->results),
                  .regions = node->op->has_body};
  if (node->body && node->body->count)
    PUSH(a, operands, written(w, node->body->count));
  ir_attr attributes[CT_MAX_ATTRIBUTES];
  int count = attribute_count(node->op);
  for (int i = 0; i < count; i++)
    attributes[i] = write_attribute(w, node, i, &operands);
  spec.operands = (ir_values){operands.at, operands.count};
  at->location = node->location;
  ir_op op = ir_create(at, &spec);
  for (int i = 0; i < count; i++)
    if (!IR_NULL(attributes[i]))
      ir_set(op, node->op->attributes[i].name, attributes[i]);
  define(w, node->results, ir_results(a, op));
  if (at != &w->top && IR_NULL(w->top.before))
    w->top.before = op;
  if (node->body) {
    ir_builder inside = ir_at_end(a, ir_add_block(op, 0, types_of(w, node->body->parameters)));
    define(w, node->body->parameters, ir_arguments(a, inside.block));
    ir_values results = write_body(w, &inside, node->body);
    IR_CREATE(&inside, "ct.yield", results);
  }
}

ir_op write_function(ct_builder *b, ir_builder at, const char *name, ct_values results) {
  ir_op function = ir_function(&at, name, argument_types(b, dtype_to_ir), (ir_types){0});
  ir_builder inside = ir_at_end(b->arena, ir_body(function));
  writer w = {.b = b, .top = inside};
  define(&w, values_of(b->arguments), ir_arguments(b->arena, inside.block));
  EACH (requirement, b->requirements)
    write_node(&w, &w.top, requirement);
  body_list(b->root, results);
  ir_return(&inside, write_body(&w, &inside, b->root));
  return function;
}
