// One function as text, or as a Graphviz graph.
#include "autodiff/autodiff.h"
#include "cotan/bind.h"
#include "dialect/context.h"
#include "support/map.h"

#include <string.h>

// In a graph of a value and its gradients, what the value does not need is the adjoint.
static const char forward_color[] = "#dbe9f6", adjoint_color[] = "#fbe3cf", port_color[] = "white";

enum { LONGEST_ATTRIBUTE = 40 };

typedef struct {
  arena *arena;
  FILE *out;
  ir_op module;
  map forward; // the ops that the first result needs
  map names;   // from a value to its node
  map ports;   // from a terminator to a node for each of its operands
  int node_count;
} drawing;

static void mark(drawing *d, ir_op root) {
  LIST(ir_op) found = {0};
  PUSH(d->arena, found, root);
  EACH (op, found) {
    if (IR_NULL(op) || map_get(&d->forward, op.ptr))
      continue;
    map_put(d->arena, &d->forward, op.ptr, op.ptr);
    for (int i = 0; i < ir_operand_count(op); i++)
      PUSH(d->arena, found, ir_definition(ir_operand(op, i)));
    for (int i = 0; i < mlirOperationGetNumRegions(op); i++)
      IR_EACH_OP (inner, mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i)))
        PUSH(d->arena, found, inner);
  }
}

static const char *draw_node(drawing *d, const char *label, const char *color) {
  const char *name = text_format(d->arena, "n%d", d->node_count++);
  (void)fprintf(d->out, "  %s [fillcolor=\"%s\", label=\"", name, color);
  for (; *label; label++) {
    if (strchr("\"\\\n", *label))
      (void)fputc('\\', d->out);
    (void)fputc(*label == '\n' ? 'n' : *label, d->out);
  }
  (void)fputs("\"];\n", d->out);
  return name;
}

static void draw_edge(const drawing *d, ir_value from, const char *to) {
  (void)fprintf(d->out, "  %s -> %s;\n", (const char *)map_get(&d->names, from.ptr), to);
}

static const char *port_label(const drawing *d, const char *role, int number, ir_value value) {
  return text_format(d->arena, "%s %d\n%s", role, number,
                     ir_type_text(d->arena, ir_type_of(value)));
}

static const char *op_label(arena *a, ir_op op) {
  const char *label = strchr(ir_name(op), '.') + 1;
  const char *name = ir_location_name(mlirOperationGetLocation(op));
  if (name)
    label = text_format(a, "%s: %s", name, label);
  for (int i = 0; i < mlirOperationGetNumAttributes(op); i++) {
    MlirNamedAttribute attr = mlirOperationGetAttribute(op, i);
    const char *text = ir_attr_text(a, attr.attribute);
    if (strlen(text) <= LONGEST_ATTRIBUTE)
      label = text_format(a, "%s\n%s = %s", label, mlirIdentifierStr(attr.name).data, text);
  }
  for (int i = 0; i < ir_result_count(op); i++)
    label = text_format(a, "%s\n%s", label, ir_type_text(a, ir_type_of(ir_result(op, i))));
  return label;
}

static void draw_block(drawing *d, ir_block block, const char *input, const char *output);

static void draw_op(drawing *d, ir_op op) {
  int regions = (int)mlirOperationGetNumRegions(op);
  if (regions)
    (void)fprintf(d->out, "  subgraph cluster%d {\n", d->node_count);
  const char *color = map_get(&d->forward, op.ptr) ? forward_color : adjoint_color;
  const char *name = draw_node(d, op_label(d->arena, op), color);
  for (int i = 0; i < regions; i++)
    draw_block(d, mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i)), "parameter", "yield");
  if (regions)
    (void)fputs("  }\n", d->out);
  for (int i = 0; i < ir_result_count(op); i++)
    map_put(d->arena, &d->names, ir_result(op, i).ptr, name);
}

// Nodes come before all edges, since an edge inside a cluster would pull its ends into it.
static void draw_block(drawing *d, ir_block block, const char *input, const char *output) {
  for (int i = 0; i < ir_argument_count(block); i++) {
    ir_value argument = ir_argument(block, i);
    map_put(d->arena, &d->names, argument.ptr,
            draw_node(d, port_label(d, input, i, argument), port_color));
  }
  ir_op end = ir_terminator(block);
  IR_EACH_OP (op, block)
    if (ir_result_count(op))
      draw_op(d, op);
  const char **ports = NEW(d->arena, const char *, ir_operand_count(end));
  for (int i = 0; i < ir_operand_count(end); i++)
    ports[i] = draw_node(d, port_label(d, output, i, ir_operand(end, i)), port_color);
  map_put(d->arena, &d->ports, end.ptr, (void *)ports);
}

static void draw_edges(const drawing *d, ir_block block) {
  IR_EACH_OP (op, block) {
    const char **ports = (const char **)map_get(&d->ports, op.ptr);
    const char *name = ir_result_count(op) ? map_get(&d->names, ir_result(op, 0).ptr) : NULL;
    for (int i = 0; (ports || name) && i < ir_operand_count(op); i++)
      draw_edge(d, ir_operand(op, i), ports ? ports[i] : name);
    for (int i = 0; i < mlirOperationGetNumRegions(op); i++)
      draw_edges(d, mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i)));
  }
}

static bool draw_function(arena *a, void *data) {
  drawing *d = data;
  d->arena = a;
  ir_block body = ir_body(mlirBlockGetFirstOperation(ir_body(d->module)));
  if (ir_operand_count(ir_terminator(body)))
    mark(d, ir_definition(ir_operand(ir_terminator(body), 0)));
  (void)fputs("digraph {\n  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, "
              "fontsize=10];\n",
              d->out);
  draw_block(d, body, "argument", "result");
  draw_edges(d, body);
  (void)fputs("}\n", d->out);
  return true;
}

static bool draw(ct_context *context, ir_op module, FILE *out) {
  return pass_run(&ct_pass_autodiff, module, "inline") &&
         context_run(context, draw_function, &(drawing){.out = out, .module = module});
}

const char *ct_show(ct_function *function, ct_view view) {
  ir_op module = function ? function_extract(function) : (ir_op){0};
  if (IR_NULL(module))
    return NULL;
  op_printer *print = view == CT_SHOW_LOCATED ? print_located : print_plain;
  const char *text = module_print(function->module, module, view == CT_SHOW_GRAPH ? draw : print);
  mlirOperationDestroy(module);
  return text;
}
