// docs/ops.md, from the op table and each op's first case. With --write this prints it; otherwise
// it checks that the file is current.
#include "cases.h"
#include "test/testing.h"

#include "dialect/context.h"
#include "dialect/read.h"
#include "dialect/table.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_FORMULA = 90, MOST_SHOWN = 24 };

static const char introduction[] =
    "# The ops\n\n"
    "`make docs` writes this page from the op table, and runs each example. "
    "[dialect.md](dialect.md)\n"
    "has the syntax, and the rules that all ops share. In Python an op is `cotan.ops.NAME`.\n\n"
    "- **Takes** lists the operands, then the attributes. Tensors are promoted to one dtype, and "
    "an op on\n"
    "  floats converts integers.\n"
    "- **Shape** is for the example's attributes. Extents with one letter must be equal; none is "
    "below 0.\n"
    "- **Derivative** gives the result's tangent, from the operands x, y, z and their tangents dx, "
    "dy, dz.\n"
    "  Reverse mode is its transpose.\n";

typedef struct {
  FILE *out;
  const ct_op *op;
  const program *program;
  trial trial;
  arena *arena;
  map names; // of values in formulas
} entry;

// Constraints

static const char *dtypes_text(unsigned dtypes) {
  switch (dtypes) {
  case CT_FLOATS:
    return " of floats";
  case CT_INTEGERS:
    return " of integers";
  case CT_NUMBERS:
    return " of numbers";
  case CT_BOOLS:
    return " of bools";
  case CT_BOOLS | CT_INTEGERS:
    return " of bools or integers";
  default:
    return "";
  }
}

static void write_constraints(const entry *e) {
  static const char *const kinds[] = {[ATTRIBUTE_INTEGER] = "integer",
                                      [ATTRIBUTE_FLAG] = "flag",
                                      [ATTRIBUTE_INTEGERS] = "integers",
                                      [ATTRIBUTE_AXIS] = "axis",
                                      [ATTRIBUTE_AXES] = "axes",
                                      [ATTRIBUTE_EXTENT] = "extent",
                                      [ATTRIBUTE_EXTENTS] = "extents",
                                      [ATTRIBUTE_SHAPE] = "from the result's type",
                                      [ATTRIBUTE_DTYPE] = "from the result's type",
                                      [ATTRIBUTE_TEXT] = "text",
                                      [ATTRIBUTE_FUNCTION] = "function",
                                      [ATTRIBUTE_ELEMENTS] = "elements"};
  const ct_op *op = e->op;
  (void)fprintf(e->out, "- **Takes:** %s", *op->operands ? "" : "no operand");
  for (const char *role = op->operands; *role;) {
    int count = (int)strspn(role, (char[]){*role, 0});
    bool repeats = role[count] == '*';
    const char *tensors = repeats ? text_format(e->arena, "%d or more tensors", count - 1)
                                  : text_counted(e->arena, count, "tensor");
    unsigned fixed = *role == 'c' ? CT_BOOLS : CT_INTEGERS;
    unsigned promoted = *role == 't' ? op->dtypes : 0;
    (void)fprintf(e->out, "%s%s%s", role == op->operands ? "" : ", then ", tensors,
                  dtypes_text(strchr("ci", *role) ? fixed : promoted));
    role += count + repeats;
  }
  for (int i = 0; i < attribute_count(op); i++)
    (void)fprintf(e->out, "%s `%s` (%s%s)", i ? "," : ";", op->attributes[i].name,
                  op->attributes[i].optional ? "optional, " : "", kinds[op->attributes[i].kind]);
  (void)fputc('\n', e->out);
}

// Formulas

static const char *symbol_of(const ct_op *op, int *precedence) {
  static const char *const symbols[][2] = {{"less", "<"}, {"equal", "=="}, {"add", "+"},
                                           {"sub", "-"},  {"mul", "*"},    {"div", "/"}};
  for (int i = 0; i < LENGTH(symbols); i++) {
    *precedence = 1 + i / 2;
    if (strcmp(op->name, symbols[i][0]) == 0)
      return symbols[i][1];
  }
  return NULL;
}

// In brackets if it binds less tightly than `least`. Null if it is too long to help.
static const char *formula(const entry *e, ct_value x, int least, int depth) {
  x = x->is_extent ? ct_canonical(x) : x;
  const ct_node *node = x->node;
  ct_number number;
  if (ct_known(x, &number))
    return text_format(e->arena, "%.4g",
                       ct_is_float(x->dtype) ? number.real : (double)number.integer);
  if (map_get(&e->names, x) || !node || node->body || depth > 8)
    return map_get(&e->names, x);
  bool clamps = x->is_extent && node->op == &ct_op_maximum && ct_is_number(ct_operand(node, 1), 0);
  if (clamps || node->op == &ct_op_broadcast || node->op == &ct_op_cast)
    return formula(e, ct_operand(node, 0), least, depth + 1);
  int precedence;
  const char *symbol = symbol_of(node->op, &precedence), *text = "";
  const char *between = symbol ? text_format(e->arena, " %s ", symbol) : ", ";
  for (int i = 0; i < node->operands.count; i++) {
    const char *operand = formula(e, ct_operand(node, i), symbol ? precedence + i : 0, depth + 1);
    if (!operand)
      return NULL;
    text = text_format(e->arena, "%s%s%s", text, i ? between : "", operand);
  }
  if (node->op == &ct_op_polygamma)
    text = text_format(e->arena, "%s, %lld", text, (long long)node->attributes[0].integer);
  if (!symbol || precedence < least)
    text = text_format(e->arena, "%s(%s)", symbol ? "" : node->op->name, text);
  return strlen(text) <= LONGEST_FORMULA ? text : NULL;
}

static void write_shapes(const entry *e, ct_values values) {
  for (int i = 0; i < values.count; i++) {
    (void)fputs(i ? ", [" : "[", e->out);
    for (int axis = 0; axis < ct_rank(values.items[i]); axis++) {
      const char *extent = formula(e, ct_extent(values.items[i], axis), 0, 0);
      (void)fprintf(e->out, "%s%s", axis ? ", " : "", extent ? extent : "?");
    }
    (void)fputc(']', e->out);
  }
}

// The rule, run on fresh tangents.
static const char *tangent_text(entry *e, const ct_node *node) {
  ct_builder *b = node->builder;
  ct_value *tangents = ct_new_values(b, node->operands.count);
  map_put(e->arena, &e->names, node->results.items[0], "result");
  for (int i = 0; i < node->operands.count && i < 3; i++) {
    ct_value x = ct_operand(node, i);
    map_put(e->arena, &e->names, x, text_format(e->arena, "%c", 'x' + i));
    tangents[i] = ct_is_float(x->dtype) ? graph_parameter_like(x) : NULL;
    if (tangents[i])
      map_put(e->arena, &e->names, tangents[i], text_format(e->arena, "d%c", 'x' + i));
  }
  ct_value tangent =
      node->op->jvp(&(ct_jvp_args){node, node->operands.items, tangents, node->results.items[0]});
  const char *text = tangent ? formula(e, tangent, 0, 0) : NULL;
  return text ? text_format(e->arena, "`%s`", text) : "a rule of its own";
}

static const char *derivative_text(entry *e, const ct_node *node) {
  const ct_op *op = e->op;
  if (op->has_body || op->attributes[0].kind == ATTRIBUTE_FUNCTION)
    return "see [autodiff.md](autodiff.md)";
  if (op == &ct_op_host_call)
    return "only from a custom rule";
  if (node && !float_values(node->builder, node->results).count)
    return "zero";
  if (!op->shape)
    return "that of the ops that it expands to";
  if (op->linear)
    return "it is linear, so the same op on the tangents";
  if (!op->jvp || op->jvp == ct_jvp_zero)
    return "zero";
  return node ? tangent_text(e, node) : "a rule of its own";
}

static void write_rules(entry *e) {
  ct_function *f = e->trial.function;
  ct_builder *b =
      graph_create(e->arena, f->module->op, mlirOperationGetLocation(f->op), (graph_mode){0});
  body_list(b->root, read_inlined(b, f->op, read_arguments(b, f->op)));
  EACH (x, b->arguments)
    for (int axis = 0; axis < ct_rank(x) && axis < (int)strlen(e->program->arguments[x_at].shape);
         axis++)
      map_put(e->arena, &e->names, ct_extent(x, axis),
              text_format(e->arena, "%c", e->program->arguments[x_at].shape[axis]));
  const ct_node *found = NULL;
  EACH (node, b->root->nodes)
    found = !found && node->op == e->op ? node : found;
  if (found) {
    (void)fputs("- **Shape:** `", e->out);
    write_shapes(e, found->operands);
    (void)fputs(found->operands.count ? " -> " : "-> ", e->out);
    write_shapes(e, found->results);
    (void)fputs("`\n", e->out);
  }
  (void)fprintf(e->out, "- **Derivative:** %s\n", derivative_text(e, found));
}

// The example

static void write_elements(FILE *out, const array *x, int axis, int64_t *next) {
  if (axis == x->type.rank) {
    double value = array_get(x, (*next)++);
    if (x->type.dtype == CT_BOOL)
      (void)fputs(value != 0 ? "true" : "false", out);
    else
      (void)fprintf(out, "%.10g", isnan(value) ? NAN : round(value * 1000) / 1000 + 0.0);
    return;
  }
  (void)fputc('[', out);
  for (int64_t i = 0; i < x->type.extents[axis]; i++) {
    (void)fputs(i ? ", " : "", out);
    write_elements(out, x, axis + 1, next);
  }
  (void)fputc(']', out);
}

static void write_array(FILE *out, const char *label, const array *x) {
  (void)fprintf(out, "// %s ", label);
  if (x->count <= MOST_SHOWN)
    write_elements(out, x, 0, &(int64_t){0});
  else
    (void)fprintf(out, "%lld elements", (long long)x->count);
  (void)fputc('\n', out);
}

// A function that stands alone is shown as its ops, without its first and last lines.
static void write_ir(FILE *out, const char *module) {
  bool alone = !strstr(strstr(module, "func.func") + 1, "func.func");
  size_t indent = alone ? 4 : 2;
  for (const char *line = module; *line;) {
    size_t length = strcspn(line, "\n");
    if (strspn(line, " ") >= indent && !(alone && strncmp(line, "    return", 10) == 0))
      (void)fprintf(out, "%.*s\n", (int)(length - indent), line + indent);
    line += length + (line[length] != 0);
  }
}

static bool write_example(const entry *e) {
  const arrays *inputs = &e->trial.runs[0];
  (void)fputs("\n```mlir\n", e->out);
  for (int i = 0; i < inputs->count; i++) {
    // Quarters are short to read, and exact in any order of summing.
    array *x = (array *)inputs->at[i];
    for (int64_t at = 0; ct_is_float(x->type.dtype) && at < x->count; at++)
      array_set(x, at, copysign(fmax(floor(4 * fabs(array_get(x, at))), 1) / 4, array_get(x, at)));
    write_array(e->out, text_format(e->arena, "%%arg%d =", i), x);
  }
  ct_function *fixed = program_fixed(e->program, &e->trial, 0, "");
  ct_kernel *kernel = compile_for(fixed, ORACLE);
  arrays outputs = {0};
  bool ran = kernel && call_guarded(kernel, inputs, false, &outputs, NULL) == CT_OK;
  ct_kernel_destroy(kernel);
  if (ran)
    write_ir(e->out, ct_show(fixed, CT_SHOW_IR));
  for (int i = 0; ran && i < outputs.count; i++)
    write_array(e->out, "gives", outputs.at[i]);
  (void)fputs("```\n", e->out);
  return ran;
}

static bool write_entry(arena *a, void *data) {
  entry *e = data;
  e->arena = a;
  (void)fprintf(e->out, "\n## %s\n\n%s\n\n", e->op->name, e->op->summary);
  write_constraints(e);
  write_rules(e);
  return write_example(e);
}

static bool write_op(FILE *out, const ct_op *op) {
  static const ct_dtype preferred[] = {CT_F64, CT_F32, CT_I32, CT_I64, CT_U32, CT_U8, CT_BOOL};
  const op_case *c = case_of(op->name);
  int choice = 0;
  while (c && choice + 1 < LENGTH(preferred) && !(c->dtypes >> preferred[choice] & 1))
    choice++;
  if (!c)
    return false;
  entry e = {out, op, &c->program,
             program_trial(&c->program, preferred[choice], &(sizes){{2, 3, 2, 2}}, 1)};
  bool written = e.trial.function && arena_scope(write_entry, &e) == ARENA_DONE;
  trial_end(&e.trial);
  return written;
}

static int by_name(const void *x, const void *y) {
  return strcmp(op_at(*(const int *)x)->name, op_at(*(const int *)y)->name);
}

static bool write_reference(FILE *out) {
  int count = 1;
  while (op_at(count))
    count++;
  int *order = calloc((size_t)count, sizeof *order);
  if (!order)
    return false;
  for (int i = 0; i < count; i++)
    order[i] = i;
  qsort(order, (size_t)count, sizeof *order, by_name);
  (void)fputs(introduction, out);
  bool whole = true;
  for (int i = 0; i < count; i++)
    if (!write_op(out, op_at(order[i])))
      whole = !fprintf(stderr, "ct.%s has no example that runs\n", op_at(order[i])->name);
  free(order);
  return whole;
}

TEST(the_reference_is_current) {
  char *fresh = NULL, *stored = NULL;
  size_t size = 0, room = 0;
  FILE *stream = open_memstream(&fresh, &size), *file = fopen(REFERENCE, "r");
  bool written = stream && write_reference(stream);
  written = stream && fclose(stream) == 0 && written;
  bool same = written && file && getdelim(&stored, &room, '\0', file) > 0 && !strcmp(fresh, stored);
  free(fresh);
  free(stored);
  if (file)
    (void)fclose(file);
  if (!same)
    fail_msg("%s is out of date: run `make docs`", REFERENCE);
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "--write") == 0)
    return !write_reference(stdout) || fflush(stdout) != 0;
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_reference_is_current)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
