// Expressions as text, with Python's operators and their precedence. A function is any op of the
// table that needs only its operands.
#include "cotan/names.h"
#include "dialect/names.h"
#include "dialect/table.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT, VARIABLES };
enum { MAX_NESTING = 200 };
enum { COMPARISON = 1, OR, AND, SUM, PRODUCT, UNARY, POWER };

typedef struct {
  const char *symbol, *op;
  int precedence;
} infix;

// A symbol comes before any that it starts with.
static const infix infixes[] = {
    {"**", "pow", POWER},
    {"*", "mul", PRODUCT},
    {"//", "floor_div", PRODUCT},
    {"/", "div", PRODUCT},
    {"%", "mod", PRODUCT},
    {"@", "matmul", PRODUCT},
    {"+", "add", SUM},
    {"-", "sub", SUM},
    {"&", "logical_and", AND},
    {"|", "logical_or", OR},
    {"==", "equal", COMPARISON},
    {"!=", "not_equal", COMPARISON},
    {"<=", "less_equal", COMPARISON},
    {">=", "greater_equal", COMPARISON},
    {"<", "less", COMPARISON},
    {">", "greater", COMPARISON},
};

typedef struct {
  ct_builder *b;
  const char *text, *at;
  ct_values operands;
  word_list variables;
  int depth;
} parser;

PRINTF_LIKE(3) static ct_value refuse(const parser *p, const char *where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *problem = text_vformat(p->b->arena, format, arguments);
  va_end(arguments);
  ct_fail(p->b, "at character %td: %s", where - p->text + 1, problem);
  return NULL;
}

static const char *skip_spaces(parser *p) {
  return p->at += strspn(p->at, " \t\r\n");
}

static bool take(parser *p, const char *token) {
  bool found = strncmp(skip_spaces(p), token, strlen(token)) == 0;
  p->at += found ? strlen(token) : 0;
  return found;
}

static bool expect(parser *p, const char *token) {
  return take(p, token) || refuse(p, p->at, "expected '%s'", token);
}

static ct_value call(parser *p, const char *where, const char *name, ct_values arguments) {
  const ct_op *op = op_named(name);
  if (!op || op->has_body || op->kept)
    return refuse(p, where, "there is no function '%s'", name);
  ct_setting attributes[CT_MAX_ATTRIBUTES] = {0};
  for (int i = 0; i < attribute_count(op); i++) {
    ct_attribute_kind kind = op->attributes[i].kind;
    if (!op->attributes[i].optional || kind == ATTRIBUTE_SHAPE)
      return refuse(p, where, "'%s' needs its %s, which an expression cannot give", name,
                    op->attributes[i].name);
    if (kind == ATTRIBUTE_INTEGERS || kind == ATTRIBUTE_AXES)
      attributes[i].ints = CT_ALL;
  }
  // An error names the function, unless an outer op has the blame.
  const ct_op *blamed = p->b->blamed;
  p->b->blamed = blamed == &ct_op_expr ? op : blamed;
  ct_values results = ct_apply(&(ct_node){op, p->b, arguments, .attributes = attributes});
  p->b->blamed = blamed;
  return results.count == 1 ? results.items[0]
                            : refuse(p, where, "'%s' does not give one result", name);
}

static ct_value parse_expression(parser *p, int lowest);

// The host's locale may write a decimal comma.
static ct_value parse_number(parser *p) {
  const char *start = p->at;
  locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
  if (!plain)
    return refuse(p, start, "out of memory");
  char *end = NULL, *whole_end = NULL;
  double real = strtod_l(start, &end, plain);
  freelocale(plain);
  errno = 0;
  int64_t whole = strtoll(start, &whole_end, 10);
  p->at = end;
  if (end == start)
    return refuse(p, start, "expected a number");
  if (whole_end == end ? errno == ERANGE : isinf(real))
    return refuse(p, start, "the number is too large");
  return whole_end == end ? ct_int(p->b, whole) : ct_float(p->b, real);
}

static ct_value parse_operand(parser *p, const char *start) {
  char *end = NULL;
  if (!isdigit((unsigned char)*skip_spaces(p)))
    return refuse(p, p->at, "expected an operand's position");
  long long position = strtoll(p->at, &end, 10);
  p->at = end;
  if (position >= p->operands.count)
    return refuse(p, start, "I[%lld] is out of range for %s", position,
                  text_counted(p->b->arena, p->operands.count, "operand"));
  return expect(p, "]") ? p->operands.items[position] : NULL;
}

static ct_value parse_call(parser *p, const char *start, const char *name) {
  value_list arguments = {0};
  do
    PUSH(p->b->arena, arguments, parse_expression(p, COMPARISON));
  while (!p->b->failed && take(p, ","));
  return expect(p, ")") ? call(p, start, name, values_of(arguments)) : NULL;
}

static bool is_in_name(char c) {
  return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static ct_value parse_name(parser *p) {
  static const struct {
    const char *name;
    double value;
  } constants[] = {{"pi", M_PI}, {"e", M_E}, {"inf", INFINITY}, {"nan", NAN}};
  const char *start = p->at;
  while (is_in_name(*p->at))
    p->at++;
  const char *name = text_format(p->b->arena, "%.*s", (int)(p->at - start), start);
  if (take(p, "("))
    return parse_call(p, start, name);
  if (strcmp(name, "I") == 0 && take(p, "["))
    return parse_operand(p, start);
  int place = words_find(p->variables, name);
  if (place >= 0)
    return p->operands.items[place];
  for (int i = 0; i < COUNT_OF(constants); i++)
    if (strcmp(name, constants[i].name) == 0)
      return ct_float(p->b, constants[i].value);
  return refuse(p, start, "there is no variable '%s'", name);
}

static ct_value parse_term(parser *p) {
  const char *start = skip_spaces(p);
  if (take(p, "+"))
    return parse_expression(p, UNARY);
  if (take(p, "-") || take(p, "~")) {
    ct_value x = parse_expression(p, UNARY);
    return call(p, start, *start == '-' ? "negate" : "logical_not", CT_VALUES(x));
  }
  if (take(p, "(")) {
    ct_value inner = parse_expression(p, COMPARISON);
    return expect(p, ")") ? inner : NULL;
  }
  if (isdigit((unsigned char)*start) || *start == '.')
    return parse_number(p);
  return is_in_name(*start) ? parse_name(p) : refuse(p, start, "expected a value");
}

static const infix *next_infix(parser *p) {
  for (int i = 0; i < COUNT_OF(infixes); i++)
    if (strncmp(skip_spaces(p), infixes[i].symbol, strlen(infixes[i].symbol)) == 0)
      return &infixes[i];
  return NULL;
}

// Reads operators of at least this precedence.
static ct_value parse_expression(parser *p, int lowest) {
  if (p->depth == MAX_NESTING)
    return refuse(p, p->at, "the expression nests more than %d deep", MAX_NESTING);
  p->depth++;
  ct_value left = parse_term(p);
  bool compared = false;
  for (const infix *op; left && (op = next_infix(p)) && op->precedence >= lowest;) {
    const char *where = p->at;
    if (compared)
      return refuse(p, where, "comparisons do not chain; write (a < b) & (b < c)");
    compared = op->precedence == COMPARISON;
    take(p, op->symbol);
    ct_value right = parse_expression(p, op->precedence == POWER ? UNARY : op->precedence + 1);
    left = call(p, where, op->op, CT_VALUES(left, right));
  }
  p->depth--;
  return left;
}

static ct_value expand(const ct_node *op) {
  ct_builder *b = op->builder;
  const char *text = op->attributes[TEXT].text;
  parser p = {b, text, text, op->operands, words_parse(b, op->attributes[VARIABLES].text)};
  if (p.variables.count && p.variables.count != op->operands.count)
    ct_fail(b, "has %s for %s", text_counted(b->arena, p.variables.count, "variable"),
            text_counted(b->arena, op->operands.count, "operand"));
  ct_value result = b->failed ? NULL : parse_expression(&p, COMPARISON);
  if (!*skip_spaces(&p))
    return result;
  return refuse(&p, p.at, *p.at == '^' ? "a power is written **" : "expected an operator");
}

const ct_op ct_op_expr = {
    .name = "expr",
    .summary = "An expression such as \"tanh(I[0]) * 7**I[1]\", or one in these variables.",
    .operands = "a*",
    .attributes = {{"text", ATTRIBUTE_TEXT}, {"variables", ATTRIBUTE_TEXT, .optional = true}},
    .expand = expand,
};

ct_value ct_expr(ct_builder *builder, const char *text, const char *variables, ct_values operands) {
  return CT_APPLY_IN(builder, expr, operands, {.text = text}, {.text = variables ? variables : ""});
}
