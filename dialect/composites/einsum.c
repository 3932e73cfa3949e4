// NumPy's einsum. Each operand first loses its repeated labels and those that only it has; dots
// then join the operands, two at a time.
#include "cotan/contract.h"
#include "dialect/composites/einsum_order.h"
#include "dialect/op.h"

#include <string.h>

enum { EQUATION };

// What a `?` counts as when the order is chosen.
static const double nominal_extent = 1024;

// A symbol is a letter or, below the letters, an axis of the ellipsis counted from its end.
enum { SYMBOLS = 'z' + 1 };

typedef struct {
  ct_value value;
  int rank;
  int64_t labels[MAX_LABELS];
} factor;

typedef struct {
  ct_builder *b;
  const char *text, *at;
  int ellipsis_rank; // the largest
  int uses[SYMBOLS], label_of[SYMBOLS];
  int label_count;
  char symbol_of[MAX_LABELS];
  ct_value extents[MAX_LABELS], owners[MAX_LABELS];
} expansion;

static ct_ints labels_of(const factor *f) {
  return (ct_ints){f->rank, f->labels};
}

static label_set set_of(const factor *f) {
  label_set set = 0;
  for (int axis = 0; axis < f->rank; axis++)
    set |= ct_axis(f->labels[axis]);
  return set;
}

static int axis_of(const factor *f, int64_t label) {
  int axis = 0;
  while (f->labels[axis] != label)
    axis++;
  return axis;
}

// Parsing

static bool is_letter(int c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool accept(expansion *e, const char *token) {
  e->at += strspn(e->at, " ");
  bool found = strncmp(e->at, token, strlen(token)) == 0;
  e->at += found ? strlen(token) : 0;
  return found;
}

// The letters of one operand or of the result.
typedef struct {
  LIST(char) letters;
  int ellipsis; // how many letters come before it; -1 without one
} term;

static term read_term(expansion *e) {
  term t = {.ellipsis = -1};
  for (;;) {
    e->at += strspn(e->at, " ");
    if (is_letter(*e->at))
      PUSH(ct_arena(e->b), t.letters, *e->at++);
    else if (t.ellipsis < 0 && accept(e, "..."))
      t.ellipsis = t.letters.count;
    else
      return t;
  }
}

static int symbol_at(term t, int rank, int axis) {
  int spanned = rank - t.letters.count;
  if (t.ellipsis < 0 || axis < t.ellipsis)
    return t.letters.at[axis];
  return axis < t.ellipsis + spanned ? t.ellipsis + spanned - 1 - axis
                                     : t.letters.at[axis - spanned];
}

static bool label_operand(expansion *e, term t, int index, factor *f) {
  f->rank = ct_rank(f->value);
  int spanned = f->rank - t.letters.count;
  if (spanned < 0 || (spanned && t.ellipsis < 0))
    return ct_fail(e->b, "'%s' names %d axes of operand %d, which is %s", e->text, t.letters.count,
                   index, ct_type_text(f->value));
  e->ellipsis_rank = spanned > e->ellipsis_rank ? spanned : e->ellipsis_rank;
  for (int axis = 0; axis < f->rank; axis++) {
    int symbol = symbol_at(t, f->rank, axis);
    if (!e->uses[symbol]++) {
      if (e->label_count == MAX_LABELS)
        return ct_fail(e->b, "'%s' has more than %d different axes", e->text, MAX_LABELS);
      e->symbol_of[e->label_count] = (char)symbol;
      e->label_of[symbol] = e->label_count++;
    }
    f->labels[axis] = e->label_of[symbol];
  }
  return true;
}

// Without an arrow, the result has the ellipsis, then the letters that occur once, in ASCII order.
static term implicit_result(const expansion *e) {
  term t = {0};
  for (int c = 0; c < SYMBOLS; c++)
    if (is_letter(c) && e->uses[c] == 1)
      PUSH(ct_arena(e->b), t.letters, (char)c);
  return t;
}

static bool label_result(const expansion *e, term t, factor *f) {
  int rank = t.letters.count + (t.ellipsis < 0 ? 0 : e->ellipsis_rank);
  for (f->rank = 0; f->rank < rank; f->rank++) {
    int symbol = symbol_at(t, rank, f->rank);
    if (!e->uses[symbol])
      return ct_fail(e->b, "the result of '%s' has '%c', which no operand has", e->text, symbol);
    if (ct_has_axis(set_of(f), e->label_of[symbol]))
      return ct_fail(e->b, "the result of '%s' repeats '%c'", e->text, symbol);
    f->labels[f->rank] = e->label_of[symbol];
  }
  return true;
}

static bool parse(expansion *e, int count, factor *factors, factor *result) {
  LIST(term) terms = {0};
  do
    PUSH(ct_arena(e->b), terms, read_term(e));
  while (accept(e, ","));
  bool is_explicit = accept(e, "->");
  term last = is_explicit ? read_term(e) : (term){0};
  if (*e->at)
    return ct_fail(e->b, "cannot read '%s' from '%s' on; an equation is like '...ij,jk->...ik'",
                   e->text, e->at);
  if (terms.count != count)
    return ct_fail(e->b, "'%s' describes %d operands, and there are %d", e->text, terms.count,
                   count);
  EACH (t, terms)
    if (!label_operand(e, t, t_at, &factors[t_at]))
      return false;
  return label_result(e, is_explicit ? last : implicit_result(e), result);
}

// One operand

// The message for extents that differ along a label.
static const char *mismatch(const expansion *e, int64_t label) {
  char symbol = e->symbol_of[label];
  return text_format(ct_arena(e->b), "extents differ along '%s': {} in {type}, {} in {type}",
                     is_letter(symbol) ? (const char[]){symbol, 0} : "...");
}

// `value` is the factor's own, less these axes.
static bool drop_axes(factor *f, ct_axes axes, ct_value value) {
  int rank = 0;
  for (int axis = 0; axis < f->rank; axis++)
    if (!ct_has_axis(axes, axis))
      f->labels[rank++] = f->labels[axis];
  f->rank = rank;
  f->value = value;
  return value;
}

static bool take_diagonals(const expansion *e, factor *f) {
  ct_value x = f->value;
  for (int axis = 1; axis < f->rank; axis++) {
    int64_t label = f->labels[axis];
    int first = axis_of(f, label);
    if (first == axis)
      continue;
    ct_value rows = ct_extent(f->value, first), columns = ct_extent(f->value, axis);
    ct_unify(rows, columns, mismatch(e, label), CT_VALUES(rows, x, columns, x));
    if (!drop_axes(f, ct_axis(first) | ct_axis(axis), ct_diagonal(f->value, 0, first, axis)))
      return false;
    f->labels[f->rank++] = label;
    axis = 0;
  }
  return true;
}

// Gives each label its extent. One of 1 yields to any other.
static void note_extents(expansion *e, const factor *f, ct_value operand) {
  for (int axis = 0; axis < f->rank; axis++) {
    int64_t label = f->labels[axis];
    ct_value known = e->extents[label], extent = ct_extent(f->value, axis);
    if (!known || ct_static(known) == 1) {
      e->extents[label] = extent;
      e->owners[label] = operand;
    } else if (ct_static(extent) != 1) {
      ct_unify(known, extent, mismatch(e, label),
               CT_VALUES(known, e->owners[label], extent, operand));
    }
  }
}

static bool drop_stretched_axes(const expansion *e, factor *f) {
  ct_axes stretched = ct_unit_axes(f->value->shape);
  for (int axis = 0; axis < f->rank; axis++)
    if (ct_static(e->extents[f->labels[axis]]) == 1)
      stretched &= ~ct_axis(axis);
  return drop_axes(f, stretched, ct_squeeze_axes(f->value, stretched));
}

static bool sum_all_but(factor *f, label_set needed) {
  ct_axes summed = 0;
  for (int axis = 0; axis < f->rank; axis++)
    summed |= ct_has_axis(needed, (int)f->labels[axis]) ? 0 : ct_axis(axis);
  return !summed || drop_axes(f, summed, ct_sum_in_dtype(f->value, summed));
}

// All of them

static void append_labels(factor *to, const factor *from, label_set among) {
  for (int axis = 0; axis < from->rank; axis++)
    if (ct_has_axis(among, (int)from->labels[axis]))
      to->labels[to->rank++] = from->labels[axis];
}

// A matrix product's order suits the micro-kernel: the batch, then the rows, then the columns.
static factor intermediate(const factor *x, const factor *y, label_set kept) {
  factor f = {0};
  append_labels(&f, x, kept & set_of(y));
  append_labels(&f, x, kept & ~set_of(y));
  append_labels(&f, y, kept & ~set_of(x));
  return f;
}

static ct_value permuted(const factor *f, const factor *result) {
  int64_t axes[MAX_LABELS];
  for (int axis = 0; axis < result->rank; axis++)
    axes[axis] = axis_of(f, result->labels[axis]);
  return ct_transpose(f->value, (ct_ints){result->rank, axes});
}

static ct_value contract(const expansion *e, int count, factor *factors, const factor *result) {
  network n = {count, .result = set_of(result)};
  for (int label = 0; label < e->label_count; label++) {
    int64_t extent = ct_static(e->extents[label]);
    n.extents[label] = extent == CT_DYNAMIC ? nominal_extent : (double)extent;
  }
  label_set seen = n.result, shared = 0;
  for (int i = 0; i < count; i++) {
    shared |= seen & set_of(&factors[i]);
    seen |= set_of(&factors[i]);
  }
  for (int i = 0; i < count; i++) {
    if (!sum_all_but(&factors[i], shared))
      return NULL;
    n.factors[i] = set_of(&factors[i]);
  }
  if (count == 1)
    return permuted(factors, result);

  const merge *merges = einsum_order(ct_arena(e->b), n);
  for (int i = 0; i < count - 1; i++) {
    factor *x = &factors[merges[i].first], *y = &factors[merges[i].second];
    factor z = i == count - 2 ? *result : intermediate(x, y, merges[i].kept);
    z.value = ct_dot(x->value, y->value, labels_of(x), labels_of(y), labels_of(&z));
    *x = z;
  }
  return factors[0].value;
}

static ct_value expand(const ct_node *op) {
  const char *text = op->attributes[EQUATION].text;
  expansion e = {op->builder, text, text};
  int count = op->operands.count;
  if (count > MAX_FACTORS) {
    ct_fail(e.b, "takes at most %d operands, not %d", MAX_FACTORS, count);
    return NULL;
  }
  factor *factors = NEW(ct_arena(e.b), factor, count), result = {0};
  for (int i = 0; i < count; i++)
    factors[i].value = ct_operand(op, i);
  if (!parse(&e, count, factors, &result))
    return NULL;
  for (int i = 0; i < count; i++) {
    if (!take_diagonals(&e, &factors[i]))
      return NULL;
    note_extents(&e, &factors[i], ct_operand(op, i));
  }
  for (int i = 0; i < count; i++)
    if (!drop_stretched_axes(&e, &factors[i]))
      return NULL;
  return contract(&e, count, factors, &result);
}

const ct_op ct_op_einsum = {
    .name = "einsum",
    .summary = "NumPy's einsum. Many operands are contracted in an order that takes little work.",
    .operands = "tt*",
    .attributes = {{"equation", ATTRIBUTE_TEXT}},
    .expand = expand,
};

ct_value ct_einsum(const char *equation, ct_values operands) {
  return CT_APPLY(einsum, operands, {.text = equation});
}
