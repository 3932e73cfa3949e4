#include "autodiff/halves.h"

#include "autodiff/autodiff.h"
#include "autodiff/loops.h"
#include "autodiff/residuals.h"
#include "autodiff/snapshots.h"
#include "autodiff/split.h"
#include "cotan/control.h"
#include "dialect/context.h"
#include "dialect/read.h"
#include "dialect/types.h"

#include <stdlib.h>
#include <string.h>

static void find_residuals(halves *h) {
  ct_builder *b = h->body->builder;
  map seen = {0};
  EACH (node, h->body->nodes) {
    if (!any_in(&h->linear, node->results))
      continue;
    PUSH(b->arena, h->linear_nodes, node);
    ct_values inputs = node_inputs(node);
    for (int i = 0; i < inputs.count; i++) {
      ct_value x = ct_unrepeated(inputs.items[i]);
      if (is_active(&h->linear, inputs.items[i]) || is_active(&seen, x) || x->is_extent ||
          ct_defined_by(x, &ct_op_constant))
        continue;
      activate(&seen, x);
      PUSH(b->arena, h->residuals, x);
    }
  }
}

bool cut_in_halves(ct_builder *b, const char *name, ct_ints wrt, halves *h) {
  *h = (halves){0};
  ct_setting attributes[CT_MAX_ATTRIBUTES] = {{.text = name}, {.ints = wrt}};
  ct_node op = {.op = &ct_op_grad,
                .builder = b,
                .operands = values_of(b->arguments),
                .attributes = attributes};
  op.body = derivative_read_callee(&op) ? improve_loops(op.body, op.body->results) : NULL;
  if (!op.body)
    return false;
  h->result_count = op.body->results.count;
  h->body = linearize(&op, float_values(b, op.body->results), &h->linear);
  if (h->body)
    find_residuals(h);
  return h->body;
}

// The node that computes `x`, or each slice of it if a loop stacks it.
static const ct_node *origin(ct_value x) {
  const ct_node *node = x->node;
  if (!node || !node->body)
    return node;
  int i = result_position(x);
  const ct_node *inner = i < scan_carry_count(node) ? NULL : origin(node->body->results.items[i]);
  return inner ? inner : node;
}

typedef struct {
  ct_function *function;
  ct_ints wrt;
  LIST(const char *) lines;
  size_t length;
} report;

static const char *argument_name(ct_value x) {
  int position = 0;
  while (x->builder->arguments.at[position] != x)
    position++;
  return text_format(x->builder->arena, "argument %d", position);
}

static void add_line(report *r, const ct_node *node, ct_value x) {
  if (!x)
    return;
  arena *a = x->builder->arena;
  const char *place = node ? ir_location_text(a, node->location) : "";
  const char *size = mlirShapedTypeHasStaticShape(type_to_ir(x))
                         ? text_format(a, "%.0f bytes", estimated_bytes(x))
                         : "of dynamic size";
  const char *line = text_format(a, "%s%s%s: %s, %s\n", place, *place ? ": " : "",
                                 node ? text_format(a, "ct.%s", node->op->name) : argument_name(x),
                                 ct_type_text(x), size);
  PUSH(a, r->lines, line);
  r->length += strlen(line);
}

static bool write_report(arena *a, void *data) {
  report *r = data;
  ct_module *module = r->function->module;
  ct_builder *b =
      graph_create(a, module->op, mlirOperationGetLocation(r->function->op), autodiff_mode);
  halves h;
  read_arguments(b, r->function->op);
  if (b->failed || !cut_in_halves(b, r->function->signature.name, r->wrt, &h))
    return false;
  EACH (x, h.residuals)
    add_line(r, origin(x), x);
  EACH (node, h.linear_nodes) {
    int carries = node->body && keeps_snapshots(node, &h.linear) ? scan_carry_count(node) : 0;
    ct_value places = carries ? ct_add(snapshots_count(node, &h.linear), ct_size(b, 1)) : NULL;
    for (int i = 0; i < carries; i++)
      if (!is_active(&h.linear, node->results.items[i]))
        add_line(r, node, stack_of_zeros(node->results.items[i], places));
  }
  free(module->text);
  char *end = module->text = calloc(r->length + 1, 1);
  if (!end)
    return context_fail(module->context, CT_OUT_OF_MEMORY, "out of memory");
  EACH (line, r->lines)
    end = stpcpy(end, line);
  return true;
}

const char *ct_saved_values(ct_function *function, ct_ints arguments) {
  if (!function ||
      !context_run(function->module->context, write_report, &(report){function, arguments}))
    return NULL;
  return function->module->text;
}
