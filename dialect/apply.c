// Adding an op to a graph: check it, give it a shape, fold it, and find or store it.
#include "dialect/context.h"
#include "dialect/graph.h"
#include "dialect/names.h"
#include "dialect/read.h"

#include <string.h>

ct_builder *graph_create(arena *a, ir_op module, MlirLocation location, graph_mode mode) {
  ct_builder *b = NEW(a, ct_builder, 1);
  *b = (ct_builder){.arena = a,
                    .context = mlirLocationGetContext(location),
                    .module = module,
                    .location = location,
                    .mode = mode,
                    .root = NEW(a, ct_body, 1),
                    .in_job = true};
  b->root->builder = b;
  b->body = b->root->floor = b->root;
  return b;
}

bool graph_run(ct_builder *b, bool (*job)(arena *, void *), void *data) {
  if (!b || b->failed)
    return false;
  if (b->in_job)
    return job(b->arena, data) && !b->failed;
  b->in_job = true;
  arena_outcome outcome = arena_run(b->arena, job, data);
  b->in_job = false;
  if (outcome == ARENA_OUT_OF_MEMORY) {
    context_fail(b->host->context, CT_OUT_OF_MEMORY, "out of memory");
    b->failed = true;
  }
  return outcome == ARENA_DONE && !b->failed;
}

bool ct_fail(ct_builder *b, const char *format, ...) {
  if (b->failed)
    return false;
  b->failed = true;
  va_list arguments;
  va_start(arguments, format);
  const char *message = text_vformat(b->arena, format, arguments);
  va_end(arguments);
  return b->blamed ? ir_error_at(b->location, "ct.%s: %s", b->blamed->name, message)
                   : ir_error_at(b->location, "%s", message);
}

// A backward rule need not be linear, so each use keeps its own cotangent: it is never merged with
// another, nor moved out of its loop.
static bool has_backward_rule(const ct_node *op) {
  return op->op == &ct_op_pullback ||
         (op->op == &ct_op_call && ir_get_text(call_function(op), RULE_BACKWARD));
}

static ct_body *home_of(const ct_node *op) {
  if (op->op->effects || op->body || has_backward_rule(op))
    return op->builder->body;
  // These cost nothing where they are, and are often needed outside.
  bool is_free = op->op == &ct_op_constant || op->op == &ct_op_broadcast ||
                 (op->results.count && op->results.items[0]->is_extent);
  ct_body *home = is_free ? op->builder->root : op->builder->body->floor;
  for (int i = 0; i < op->operands.count; i++)
    if (ct_operand(op, i)->body->depth > home->depth)
      home = ct_operand(op, i)->body;
  return home;
}

static void add_to_key(ct_builder *b, uint64_t word) {
  PUSH(b->arena, b->key, word);
}

static void add_values_to_key(ct_builder *b, ct_values values) {
  add_to_key(b, (uint64_t)values.count);
  for (int i = 0; i < values.count; i++)
    add_to_key(b, (uintptr_t)values.items[i]);
}

static void add_setting_to_key(ct_builder *b, const ct_setting *s) {
  uint64_t real;
  memcpy(&real, &s->number.real, sizeof real);
  // A kind uses one of these at most.
  add_to_key(b, (uint64_t)s->integer | s->axes | s->dtype | real | (uint64_t)s->number.integer);
  add_to_key(b, (uintptr_t)s->text | (uintptr_t)s->elements.ptr);
  add_to_key(b, (uint64_t)s->ints.count);
  for (int i = 0; i < s->ints.count; i++)
    add_to_key(b, (uint64_t)s->ints.items[i]);
  add_values_to_key(b, s->extents);
}

static void make_key(const ct_node *op) {
  ct_builder *b = op->builder;
  b->key.count = 0;
  add_to_key(b, (uintptr_t)op->op);
  add_to_key(b, (uintptr_t)op->body);
  add_to_key(b, (uintptr_t)home_of(op));
  add_to_key(b, op->weak);
  add_values_to_key(b, op->operands);
  for (int i = 0; i < attribute_count(op->op); i++)
    add_setting_to_key(b, &op->attributes[i]);
}

static ct_node *store(const ct_node *draft) {
  ct_builder *b = draft->builder;
  ct_node *op = arena_copy(b->arena, draft, 1, sizeof *op);
  int count = attribute_count(op->op);
  op->operands = ct_join(b, op->operands, CT_NONE);
  op->attributes = arena_copy(b->arena, op->attributes, (size_t)count, sizeof(ct_setting));
  for (ct_setting *s = op->attributes; s < op->attributes + count; s++) {
    s->extents = ct_join(b, s->extents, CT_NONE);
    if (s->ints.count > 0)
      s->ints.items = arena_copy(b->arena, s->ints.items, (size_t)s->ints.count, sizeof(int64_t));
  }
  op->order = b->node_count++;
  ct_body *home = home_of(op);
  for (int i = 0; i < op->results.count; i++) {
    op->results.items[i]->node = op;
    op->results.items[i]->body = home;
  }
  return op;
}

// A condition is required once, with the message of the first op to need it.
static void require(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value condition = ct_operand(op, 0);
  if (ct_is_number(condition, true) || map_get(&b->required, condition))
    return;
  map_put(b->arena, &b->required, condition, condition);
  PUSH(b->arena, b->requirements, store(op));
}

static ct_values intern(const ct_node *draft) {
  ct_builder *b = draft->builder;
  make_key(draft);
  size_t size = (size_t)b->key.count * sizeof *b->key.at;
  const ct_node *op = map_get_bytes(&b->nodes, b->key.at, size);
  if (!op) {
    op = store(draft);
    map_put_bytes(b->arena, &b->nodes, b->key.at, size, op);
  }
  return op->results;
}

static ct_values only(ct_value value) {
  return value ? ct_join(value->builder, CT_VALUES(value), CT_NONE) : CT_NONE;
}

static ct_values expansion_of(const ct_node *op) {
  if (op->op->dtypes == CT_FLOATS && ct_is_half(op->dtype))
    return apply_in_f32(op);
  return op->op->expand ? only(op->op->expand(op)) : op->op->expand_all(op);
}

static ct_values add_composite(ct_node *op) {
  ct_values expansion = expansion_of(op);
  if (op->builder->failed || !ct_at(expansion, 0))
    return CT_NONE;
  ct_number number;
  bool folded = expansion.items[0]->is_extent || ct_known(expansion.items[0], &number);
  if (op->builder->mode.expands || (expansion.count == 1 && folded))
    return expansion;
  for (int i = 0; i < expansion.count; i++) {
    if (!ct_result(op, expansion.items[i]->dtype, expansion.items[i]->shape))
      return CT_NONE;
    op->weak = op->results.items[i]->weak = expansion.items[i]->weak;
    op->results.items[i]->name = expansion.items[i]->name;
    op->results.items[i]->axis_names = expansion.items[i]->axis_names;
  }
  names_inherit(op);
  return intern(op);
}

static bool computes_on_halves(const ct_node *op) {
  return strchr(op->op->operands, 't') && ct_is_half(op->dtype) &&
         (!op->op->view || op->op->combines);
}

static ct_values widened(ct_node *op) {
  ct_value update = op->op->update_halves && op->op->shape(op) ? op->op->update_halves(op) : NULL;
  return update ? ct_join(op->builder, CT_VALUES(update), CT_NONE) : apply_in_f32(op);
}

static ct_values add_shaped(ct_node *op) {
  // An op that names a function leaves a body that is not its own.
  if (op->body && !op->op->has_body) {
    graph_mode mode = op->builder->mode;
    ct_values results = mode.differentiate ? mode.differentiate(op) : CT_NONE;
    if (results.count || op->builder->failed || !op->results.count)
      return results;
    op->body = NULL;
  }
  if (op->op == &ct_op_require) {
    require(op);
    return CT_NONE;
  }
  if (!names_infer(op))
    return CT_NONE;
  if (op->op->kept || has_backward_rule(op))
    return store(op)->results;
  ct_value simpler = op->results.count == 1 ? fold(op) : NULL;
  return simpler ? only(simpler) : intern(op);
}

static ct_values add_primitive(ct_node *op) {
  if (op->builder->mode.widens && computes_on_halves(op))
    return widened(op);
  if (!op->op->shape(op) || op->builder->failed)
    return CT_NONE;
  bool derives = op->body && !op->op->has_body && op->op != &ct_op_vmap && op->op != &ct_op_call;
  if (derives && op->body->kept.count && op->builder->mode.differentiate)
    derivative_run_kept(op);
  bool kept = !op->copied && (op->op->kept || (op->body && op->body->kept.count));
  ct_values results = add_shaped(op);
  if (kept)
    body_keep(op->builder, ct_at(results, 0));
  return results;
}

static bool add(arena *a, void *data) {
  (void)a;
  ct_node *op = data;
  ct_builder *b = op->builder;
  const ct_op *blamed = b->blamed;
  b->blamed = blamed ? blamed : op->op;
  if (check_operands(op) && check_attributes(op))
    op->results = op->op->shape ? add_primitive(op) : add_composite(op);
  b->blamed = blamed;
  return true;
}

ct_values ct_apply(const ct_node *draft) {
  ct_setting attributes[CT_MAX_ATTRIBUTES] = {0};
  ct_node op = *draft;
  for (int i = 0; i < attribute_count(op.op); i++)
    attributes[i] = op.attributes[i];
  for (int i = 0; i < op.operands.count; i++) {
    if (!ct_operand(&op, i))
      return CT_NONE;
    if (!op.builder)
      op.builder = ct_operand(&op, i)->builder;
  }
  if (!op.builder)
    return CT_NONE;
  op.attributes = attributes;
  op.copied = op.results.count;
  op.results = CT_NONE;
  op.result_capacity = 0;
  op.location = op.builder->location;
  return graph_run(op.builder, add, &op) ? op.results : CT_NONE;
}

ct_values ct_reapply(const ct_node *op, ct_values operands) {
  ct_node draft = *op;
  draft.operands = operands;
  return ct_apply(&draft);
}

typedef struct {
  ct_node draft;
  ct_values more;
} joining;

static bool join_operands(arena *a, void *data) {
  (void)a;
  joining *j = data;
  if (j->more.count < 0)
    return ct_fail(j->draft.builder, "ct.%s: a list has a negative count", j->draft.op->name);
  j->draft.operands = ct_join(j->draft.builder, j->draft.operands, j->more);
  return true;
}

ct_value ct_apply_joined(const ct_op *op, ct_values first, ct_values more, ct_setting *attributes) {
  joining j = {{op, ct_builder_of(first.items[0]), first, .attributes = attributes}, more};
  return graph_run(j.draft.builder, join_operands, &j) ? ct_at(ct_apply(&j.draft), 0) : NULL;
}
