#include "autodiff/shared.h"

#include "autodiff/autodiff.h"
#include "autodiff/loops.h"
#include "dialect/context.h"
#include "dialect/read.h"
#include "dialect/types.h"
#include "simplify/simplify.h"

#include <string.h>

// With WRT, the node stands for the callee's tangents, and takes theirs after the arguments. Their
// function is made only if forward mode turns out to need it.
enum { CALLEE, WRT };

static ir_type signature_of(ir_op function) {
  return mlirTypeAttrGetValue(ir_get(function, "function_type"));
}

static bool shape(ct_node *op) {
  ct_builder *b = op->builder;
  ir_op function = find_function(b, op->attributes[CALLEE].text);
  for (int i = 0; !b->failed && i < mlirFunctionTypeGetNumResults(signature_of(function)); i++) {
    ct_type type = type_from_ir(mlirFunctionTypeGetResult(signature_of(function), i));
    ct_value room[CT_MAX_RANK];
    ct_values extents = ct_sizes(b, (ct_ints){type.rank, type.extents}, room);
    if (op->attributes[WRT].ints.count < 0 || ct_is_float(type.dtype))
      ct_result(op, type.dtype, ct_join(b, extents, CT_NONE));
  }
  return !b->failed;
}

const ct_op shared_call = {
    .name = "func.call",
    .operands = "a*",
    .attributes = {{"callee", ATTRIBUTE_FUNCTION}, {"wrt", ATTRIBUTE_INTEGERS, .optional = true}},
    .effects = true,
    .shape = shape,
};

static ct_values apply(ct_builder *b, const char *callee, ct_ints wrt, ct_values operands) {
  ct_setting attributes[] = {[CALLEE].text = callee, [WRT].ints = wrt};
  return ct_apply(
      &(ct_node){.op = &shared_call, .builder = b, .operands = operands, .attributes = attributes});
}

static bool is_static(ir_type type) {
  return is_supported_type(type) && ir_is_tensor(type) && mlirShapedTypeHasStaticShape(type);
}

// The mode's data maps a callee's name to its only call, or to itself if it has several.
static ct_values keep_call(ct_builder *b, ir_op function, ct_values arguments) {
  const char *name = ir_get_text(function, "sym_name");
  const void *site = map_get_bytes(b->mode.data, name, strlen(name));
  ir_type type = signature_of(function);
  bool keeps = !site || site == b->mode.data; // a derived function is not in the map
  // The callee may make a shape of an extent, which it could not of an argument.
  for (int i = 0; keeps && i < arguments.count; i++)
    keeps = is_static(mlirFunctionTypeGetInput(type, i)) && !arguments.items[i]->is_extent;
  for (int i = 0; keeps && i < mlirFunctionTypeGetNumResults(type); i++)
    keeps = is_static(mlirFunctionTypeGetResult(type, i));
  return keeps && mlirFunctionTypeGetNumResults(type) ? apply(b, name, CT_ALL, arguments) : CT_NONE;
}

// Also says whether anything prints, which a derived function would do again.
static bool find_sites(arena *a, ir_op parent, map *sites) {
  bool prints = ir_is(parent, "ct.print");
  for (int i = 0; i < mlirOperationGetNumRegions(parent); i++) {
    ir_block block = mlirRegionGetFirstBlock(mlirOperationGetRegion(parent, i));
    if (IR_NULL(block))
      continue;
    IR_EACH_OP (op, block) {
      const char *name = ir_is(op, "func.call") ? ir_get_text(op, "callee") : NULL;
      if (name)
        map_put_bytes(a, sites, name, strlen(name),
                      map_get_bytes(sites, name, strlen(name)) ? sites : op.ptr);
      prints |= find_sites(a, op, sites);
    }
  }
  return prints;
}

graph_mode sharing_mode(const pass_job *job) {
  map *sites = NEW(job->arena, map, 1);
  graph_mode mode = autodiff_mode;
  mode.call = find_sites(job->arena, job->module, sites) ? NULL : keep_call;
  mode.data = sites;
  return mode;
}

// The name of a function that takes the callee's arguments and these seeds, and gives what `op`
// gives after the callee's own results. Null after an error.
static const char *derived(const ct_node *call, const ct_op *op, ct_values seeds) {
  ct_builder *outer = call->builder;
  const char *callee = call->attributes[CALLEE].text;
  const char *name = text_format(outer->arena, "%s.%s", callee, op->name);
  ct_ints wrt = call->attributes[WRT].ints;
  for (int i = 0; i < wrt.count; i++)
    name = text_format(outer->arena, "%s.%lld", name, (long long)wrt.items[i]);
  ir_op function = find_function(outer, callee), added = module_symbol(outer->module, name);
  if (IR_NULL(added) && !outer->failed) {
    ct_builder *b =
        graph_create(outer->arena, outer->module, mlirOperationGetLocation(function), outer->mode);
    read_arguments(b, function);
    for (int i = 0; i < seeds.count; i++) {
      ct_type type = ct_type_of(seeds.items[i]);
      graph_argument(b, &type);
    }
    ct_values results = derive(b, op, callee, wrt);
    int own = (int)mlirFunctionTypeGetNumResults(signature_of(function));
    added =
        write_sharing(b, ir_after(b->arena, function), name, ct_part(results, own, results.count));
    if (!IR_NULL(added))
      ir_set(added, "sym_visibility", ir_text_attr(b->context, "private"));
  }
  outer->failed |= IR_NULL(added);
  return outer->failed ? NULL : ir_get_text(added, "sym_name");
}

static ct_values tangents_of(const ct_node *call) {
  int count = call->operands.count;
  return ct_part(call->operands, count - call->attributes[WRT].ints.count, count);
}

static const char *function_of(const ct_node *call) {
  return call->attributes[WRT].ints.count < 0 ? call->attributes[CALLEE].text
                                              : derived(call, &ct_op_jvp, tangents_of(call));
}

void shared_forward(forward *f, const ct_node *call) {
  ct_builder *b = f->b;
  value_list operands = {0};
  LIST(int64_t) wrt = {0};
  push_all(b, &operands, mapped_all(b, &f->primals, call->operands));
  for (int i = 0; i < call->operands.count; i++)
    if (map_get(&f->tangents, ct_operand(call, i))) {
      PUSH(b->arena, wrt, i);
      PUSH(b->arena, operands, map_get(&f->tangents, ct_operand(call, i)));
    }
  replay_node(call, &f->primals);
  ct_values floats = float_values(b, call->results);
  const char *callee = floats.count ? function_of(call) : NULL;
  if (callee)
    map_all(b, &f->tangents, floats,
            apply(b, callee, (ct_ints){wrt.count, wrt.at}, values_of(operands)));
}

ct_values shared_backward(const ct_node *call, ct_values operands, ct_values cotangents) {
  ct_builder *b = call->builder;
  ct_values arguments = ct_part(operands, 0, operands.count - tangents_of(call).count);
  const char *callee = b->failed ? NULL : derived(call, &ct_op_vjp, cotangents);
  return callee ? apply(b, callee, CT_ALL, ct_join(b, arguments, cotangents)) : CT_NONE;
}

static void resolve_calls(const ct_body *body) {
  EACH (node, body->nodes) {
    if (node->body)
      resolve_calls(node->body);
    if (node->op != &shared_call)
      continue;
    const char *callee = function_of(node);
    node->attributes[CALLEE].text = callee ? callee : node->attributes[CALLEE].text;
    node->attributes[WRT].ints = CT_ALL;
  }
}

ir_op write_sharing(ct_builder *b, ir_builder at, const char *name, ct_values results) {
  if (!b->failed && improve_loops(b->root, results))
    resolve_calls(b->root);
  return b->failed ? (ir_op){0} : write_pruned(b, at, name, b->root->results);
}
