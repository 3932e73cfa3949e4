// The builder as a language binding drives it.
#include "cotan/bind.h"

#include "dialect/graph.h"
#include "dialect/read_attributes.h"
#include "dialect/table.h"

_Static_assert(+CT_MAX_ATTRIBUTES <= +CT_MAX_PARAMETERS, "an attribute is a parameter");

typedef struct {
  ct_builder *b;
  const ct_type *type;
  ct_value result;
} capture;

static bool add_capture(arena *a, void *data) {
  (void)a;
  capture *c = data;
  ct_body *innermost = c->b->body;
  while (c->b->body->parent)
    c->b->body = c->b->body->parent;
  c->result = check_host_type(c->b, c->type) ? graph_argument(c->b, c->type) : NULL;
  c->b->body = innermost;
  return c->result;
}

ct_value ct_capture(ct_builder *builder, ct_type type, bool weak) {
  capture c = {builder, &type};
  if (!graph_run(builder, add_capture, &c))
    return NULL;
  c.result->weak = weak;
  return c.result;
}

ct_value ct_weak(ct_value x) {
  if (!x || x->weak)
    return x;
  ct_setting dtype = {.dtype = x->dtype};
  ct_node cast = {.op = &ct_op_cast, .operands = CT_VALUES(x), .attributes = &dtype, .weak = true};
  return ct_at(ct_apply(&cast), 0);
}

bool ct_is_weak(ct_value x) {
  return x && x->weak;
}

bool ct_is_extent(ct_value x) {
  return x && x->is_extent;
}

void ct_recover(ct_builder *builder) {
  if (builder) {
    builder->failed = false;
    builder->blamed = NULL;
  }
}

void ct_discard(ct_builder *builder) {
  if (builder)
    arena_destroy(builder->arena);
}

static ct_parameter_kind parameter_kind(ct_attribute_kind kind) {
  switch (kind) {
  case ATTRIBUTE_INTEGER:
  case ATTRIBUTE_FLAG:
  case ATTRIBUTE_AXIS:
    return CT_TAKES_INTEGER;
  case ATTRIBUTE_INTEGERS:
  case ATTRIBUTE_AXES:
    return CT_TAKES_INTEGERS;
  case ATTRIBUTE_EXTENT:
    return CT_TAKES_EXTENT;
  case ATTRIBUTE_EXTENTS:
    return CT_TAKES_EXTENTS;
  case ATTRIBUTE_SHAPE:
    return CT_TAKES_SHAPE;
  case ATTRIBUTE_DTYPE:
    return CT_TAKES_DTYPE;
  case ATTRIBUTE_TEXT:
    return CT_TAKES_TEXT;
  default:
    return CT_TAKES_OTHER;
  }
}

ct_parameter_info ct_op_parameter(int op, int index) {
  const ct_op *definition = op_at(op);
  if (!definition || index < 0 || index >= attribute_count(definition))
    return (ct_parameter_info){0};
  const ct_attribute_spec *spec = &definition->attributes[index];
  ct_parameter_kind kind = definition->has_body ? CT_TAKES_OTHER : parameter_kind(spec->kind);
  return (ct_parameter_info){spec->name, kind, spec->optional};
}

// The extents behind their ct_weak, so that the builder still knows which are equal.
static ct_values strong_extents(ct_builder *b, ct_values extents) {
  ct_value *items = ct_new_values(b, extents.count);
  for (int i = 0; i < extents.count; i++) {
    const ct_node *cast = ct_defined_by(extents.items[i], &ct_op_cast);
    bool is_weakened = cast && ct_operand(cast, 0)->dtype == extents.items[i]->dtype;
    items[i] = is_weakened ? ct_operand(cast, 0) : extents.items[i];
  }
  return (ct_values){extents.count, items};
}

static bool lacks_one(ct_values extents) {
  for (int i = 0; i < extents.count; i++)
    if (!extents.items[i])
      return true;
  return false;
}

static ct_setting setting_of(ct_builder *b, const ct_attribute_spec *spec, const ct_parameter *p) {
  ct_parameter_kind kind = parameter_kind(spec->kind);
  if (kind == CT_TAKES_OTHER)
    ct_fail(b, "'%s' needs the op's own function", spec->name);
  else if (!p->given && (!spec->optional || kind == CT_TAKES_SHAPE))
    ct_fail(b, "needs the attribute '%s'", spec->name);
  else if (p->given && kind == CT_TAKES_EXTENT && p->extents.count != 1)
    ct_fail(b, "'%s' must be one extent", spec->name);
  else if (kind == CT_TAKES_SHAPE && !spec->optional && lacks_one(p->extents))
    ct_fail(b, "cannot infer an extent, so '%s' must have none that is -1 or missing", spec->name);
  else if (kind == CT_TAKES_INTEGERS)
    return (ct_setting){.ints = p->given ? p->ints : CT_ALL};
  else if (!p->given)
    return (ct_setting){.text = kind == CT_TAKES_TEXT ? "" : NULL};
  else if (kind == CT_TAKES_INTEGER)
    return (ct_setting){.integer = spec->kind == ATTRIBUTE_FLAG ? p->integer != 0 : p->integer};
  else if (kind == CT_TAKES_DTYPE)
    return (ct_setting){.dtype = p->dtype};
  else if (kind == CT_TAKES_TEXT)
    return (ct_setting){.text = p->text};
  else
    return (ct_setting){.extents = strong_extents(b, p->extents)};
  return (ct_setting){0};
}

typedef struct {
  ct_node draft;
  const ct_parameter *parameters;
  ct_values results;
} request;

static bool build(arena *a, void *data) {
  (void)a;
  request *r = data;
  ct_builder *b = r->draft.builder;
  const ct_op *op = r->draft.op;
  if (!op || op->has_body)
    return ct_fail(b, "ct_build_op: the table has no such op without a body");
  b->blamed = op;
  for (int i = 0; i < attribute_count(op); i++)
    r->draft.attributes[i] = setting_of(b, &op->attributes[i], &r->parameters[i]);
  r->results = ct_apply(&r->draft);
  b->blamed = NULL;
  return true;
}

ct_values ct_build_op(ct_builder *builder, int op, ct_values operands,
                      const ct_parameter *parameters) {
  ct_setting attributes[CT_MAX_ATTRIBUTES] = {0};
  request r = {
      {.op = op_at(op), .builder = builder, .operands = operands, .attributes = attributes},
      parameters};
  return graph_run(builder, build, &r) ? r.results : CT_NONE;
}
