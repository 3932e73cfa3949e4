#include "jit/plugins.h"

#include "autodiff/activity.h"
#include "cotan/plugin.h"
#include "dialect/context.h"
#include "dialect/write.h"
#include "jit/pipeline.h"
#include "runtime/failure.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLUGINS = 64 };

// Only ever grows, so readers take no lock.
static _Atomic(const ct_plugin *) plugins[MAX_PLUGINS + 1];

const ct_pass *pass_at(int index) {
  const ct_pass *const *passes = pipeline_passes;
  for (int next = 0;; passes = plugins[next++]->passes) {
    for (; passes && *passes; passes++)
      if (index-- == 0)
        return *passes;
    if (!plugins[next])
      return NULL;
  }
}

static const ct_pass *pass_named(const char *name) {
  int index = 0;
  while (pass_at(index) && strcmp(pass_at(index)->name, name) != 0)
    index++;
  return pass_at(index);
}

static bool check_op(const ct_op *const *ops, int index, ct_failure *failure) {
  const ct_op *op = ops[index];
  if (!op->name || !op->summary || !op->operands)
    return FAIL(failure, false, "op %d needs a name, a summary and operands", index);
  bool taken = op_named(op->name) || strcmp(op->name, "yield") == 0;
  for (int i = 0; i < index; i++)
    taken |= strcmp(ops[i]->name, op->name) == 0;
  if (taken)
    return FAIL(failure, false, "there already is an op ct.%s", op->name);
  if (op->has_body || op->no_results)
    return FAIL(failure, false, "ct.%s must have a result and no body", op->name);
  bool whole = op->shape ? op->lower || ct_is_elementwise(op) : op->expand || op->expand_all;
  return whole ||
         FAIL(failure, false, "ct.%s needs an expansion, or a shape and a lowering", op->name);
}

static bool check_pass(const ct_pass *const *passes, int index, ct_failure *failure) {
  const ct_pass *pass = passes[index];
  if (!pass->name || !pass->summary || !pass->run)
    return FAIL(failure, false, "pass %d needs a name, a summary and a function", index);
  bool taken = pass_named(pass->name);
  for (int i = 0; i < index; i++)
    taken |= strcmp(passes[i]->name, pass->name) == 0;
  return !taken || FAIL(failure, false, "there already is a pass %s", pass->name);
}

static bool add(const ct_plugin *plugin, ct_failure *failure) {
  if (!plugin)
    return FAIL(failure, false, "it is not a plug-in: it lacks CT_PLUGIN");
  if (plugin->layout != CT_PLUGIN_LAYOUT)
    return FAIL(failure, false, "it was built for another version of Cotan");
  int place = 0;
  for (; plugins[place]; place++)
    if (plugins[place] == plugin)
      return true;
  for (int i = 0; plugin->ops && plugin->ops[i]; i++)
    if (!check_op(plugin->ops, i, failure))
      return false;
  for (int i = 0; plugin->passes && plugin->passes[i]; i++)
    if (!check_pass(plugin->passes, i, failure))
      return false;
  if (place == MAX_PLUGINS || !table_extend(plugin->ops))
    return FAIL(failure, false, "the process has too many plug-ins or ops");
  plugins[place] = plugin;
  return true;
}

ct_status ct_load_plugin(const char *path, ct_failure *failure) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  // dlopen would search the system's folders for a bare name.
  char resolved[PATH_MAX];
  if (!path || !realpath(path, resolved))
    return FAIL(failure, CT_IO_ERROR, "%s: %m", path ? path : "a null path");
  void *library = dlopen(resolved, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return FAIL(failure, CT_IO_ERROR, "%s", dlerror());
  ct_failure cause;
  pthread_mutex_lock(&lock);
  bool added = add(dlsym(library, "cotan_plugin"), &cause);
  pthread_mutex_unlock(&lock);
  if (added)
    return CT_OK;
  dlclose(library);
  return FAIL(failure, CT_INVALID_ARGUMENT, "%s: %s", path, cause.message);
}

ct_function *ct_transform(ct_function *function, const char *name, const char *options) {
  if (!function)
    return NULL;
  ct_context *context = function->module->context;
  const ct_pass *pass = name ? pass_named(name) : NULL;
  if (!pass) {
    context_fail(context, CT_INVALID_ARGUMENT, "there is no pass '%s'", name ? name : "");
    return NULL;
  }
  ct_module *copy = module_adopt(context, function_extract(function));
  bool ran = copy && pass_run(pass, copy->op, options) && mlirOperationVerify(copy->op);
  if (!ran)
    context_fail(context, CT_INVALID_PROGRAM, "the pass %s failed", name);
  ct_function *result =
      ran ? ct_import(function->module, ct_lookup(copy, function->signature.name)) : NULL;
  ct_module_destroy(copy);
  return result;
}

static ir_op write_rewritten(ct_builder *b, ir_builder at, const char *name, ct_values results) {
  const ct_rewriter *rewriter = b->mode.data;
  b->root->parameters = values_of(b->arguments);
  body_list(b->root, results);
  if (rewriter->prepare)
    rewriter->prepare(b->root, rewriter->data);
  results = replay_function(b, results, &(map){0}, rewriter->rewrite, rewriter->data);
  return graph_check_values(b, results, "result") && !b->failed
             ? write_function(b, at, name, results)
             : (ir_op){0};
}

bool ct_rewrite(pass_job *job, const ct_rewriter *rewriter) {
  graph_mode mode = {.expands = rewriter->expands, .data = rewriter};
  return rewrite_functions(job->arena, job->module, mode, write_rewritten);
}

map ct_activity(const ct_body *function, ct_values varied) {
  map active = {0};
  map_all(function->builder, &active, varied, varied);
  activity_of_body(function, &active, THROUGH_DERIVATIVES);
  return active;
}
