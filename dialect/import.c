// Copying a function from one module to another.
#include "cotan/bind.h"
#include "dialect/context.h"
#include "dialect/table.h"

#include <string.h>

typedef struct {
  ct_module *module;
  ir_op copy;  // a module, in the same context
  ir_op entry; // the function in it that was asked for
} move;

static const char *unused_name(arena *a, const move *m, const char *stem) {
  const char *name = stem;
  for (int number = 2;
       !IR_NULL(module_symbol(m->module->op, name)) || !IR_NULL(module_symbol(m->copy, name));
       number++)
    name = text_format(a, "%s_%d", stem, number);
  return name;
}

static bool move_functions(arena *a, void *data) {
  const move *m = data;
  IR_EACH_OP (function, ir_body(m->copy)) {
    const char *old = ir_get_text(function, "sym_name");
    const char *name = unused_name(a, m, text_format(a, "%s.imported", old));
    mlirSymbolTableReplaceAllSymbolUses(ir_string(old), ir_string(name), m->copy);
    ir_set(function, "sym_name", ir_text_attr(m->module->context->mlir, name));
  }
  IR_EACH_OP (function, ir_body(m->copy)) {
    mlirOperationRemoveFromParent(function);
    mlirBlockAppendOwnedOperation(ir_body(m->module->op), function);
  }
  return true;
}

// An op belongs to its context, so a function travels as text.
ct_function *ct_import(ct_module *module, ct_function *function) {
  if (!module || !function)
    return NULL;
  const char *text = ct_show(function, CT_SHOW_LOCATED);
  if (!text) {
    ct_context *source = function->module->context;
    if (source != module->context) {
      ct_status status = ct_error_status(source);
      context_fail(module->context, status, "%s", ct_error(source));
    }
    return NULL;
  }
  bridge_update_dialect(module->context->mlir, &ct_dialect);
  move m = {module, bridge_parse(module->context->mlir, ir_string(text), "<import>")};
  if (IR_NULL(m.copy))
    return NULL;
  m.entry = module_symbol(m.copy, function->signature.name);
  bool moved = context_run(module->context, move_functions, &m);
  mlirOperationDestroy(m.copy);
  return moved ? module_function(module, m.entry) : NULL;
}

const char *ct_public_name(ct_module *module, int index) {
  if (!module)
    return NULL;
  IR_EACH_OP (op, ir_body(module->op)) {
    const char *visibility = ir_get_text(op, "sym_visibility");
    bool is_public = !visibility || strcmp(visibility, "private") != 0;
    if (ir_is(op, "func.func") && is_public && index-- == 0)
      return ir_get_text(op, "sym_name");
  }
  return NULL;
}
