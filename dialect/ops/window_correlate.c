// The overlapped sum of windows y[i, k] = signal[i] * filter[k], as another contraction.
//
// With a stride s, position s * q + r receives offset s * j + r of window q - j. So the filter is
// split into s phases r, and each is reversed and slid over the padded signal:
//
//   sum[q, r] = signal[q - j] * filter[j, r], summed over j
#include "dialect/ops/window.h"

// A dot's labels are below this, so adding it gives a new one.
enum { PHASE = 2 * CT_MAX_RANK };

typedef struct {
  ct_value value;
  LIST(int64_t) labels;
} factor;

static ct_ints labels_of(const factor *f) {
  return (ct_ints){f->labels.count, f->labels.at};
}

static int axis_of(const factor *f, int64_t label) {
  EACH (own, f->labels)
    if (own == label)
      return own_at;
  return -1;
}

static factor factor_of(const ct_node *dot, int operand) {
  factor f = {ct_operand(dot, operand)};
  for (int axis = 0; axis < ct_rank(f.value); axis++)
    PUSH(ct_arena(dot->builder), f.labels, ct_dot_labels(dot, operand).items[axis]);
  return f;
}

static void insert_label(arena *a, factor *f, int axis, int64_t label) {
  PUSH(a, f->labels, label);
  for (int i = f->labels.count - 1; i > axis; i--)
    f->labels.at[i] = f->labels.at[i - 1];
  f->labels.at[axis] = label;
}

// A dot labels each axis of its result by its place, so an offset's label follows its position's.
static bool separates(const factor *signal, const factor *filter, window w) {
  ct_axes offsets = window_offset_axes(w.axes);
  for (int k = 1, i = 0; k < CT_MAX_RANK; k++) {
    if (!ct_has_axis(offsets, k))
      continue;
    if (axis_of(signal, k) >= 0 || axis_of(filter, k - 1) >= 0 ||
        (w.strides.items[i] > 1 && w.dilations.items[i] > 1))
      return false;
    i++;
  }
  return true;
}

static ct_value divided_up(ct_value extent, int64_t divisor) {
  ct_builder *b = extent->builder;
  return ct_floor_div(ct_add(extent, ct_size(b, divisor - 1)), ct_size(b, divisor));
}

// Zeros to put around a tensor.
typedef struct {
  ct_value before[CT_MAX_RANK], after[CT_MAX_RANK];
} margins;

static ct_value padded(ct_value x, margins m) {
  for (int axis = 0; axis < ct_rank(x); axis++) {
    m.before[axis] = m.before[axis] ? m.before[axis] : ct_size(x->builder, 0);
    m.after[axis] = m.after[axis] ? m.after[axis] : ct_size(x->builder, 0);
  }
  return CT_APPLY(pad, CT_VALUES(x, ct_scalar_like(x, 0)), {.extents = {ct_rank(x), m.before}},
                  {.extents = {ct_rank(x), m.after}});
}

// One axis that the windows slide along.
typedef struct {
  int64_t position, stride, dilation; // the first is a label
  ct_value taps;                      // in each phase
  ct_value length;                    // of each phase of the sum
} slide;

static bool split_filter(factor *f, slide s) {
  ct_builder *b = f->value->builder;
  int axis = axis_of(f, s.position + 1);
  if (s.stride > 1) {
    ct_value stride = ct_size(b, s.stride);
    ct_values shape = f->value->shape;
    margins m = {0};
    m.after[axis] = ct_sub(ct_mul(s.taps, stride), ct_extent(f->value, axis));
    shape = ct_join(b, ct_join(b, ct_part(shape, 0, axis), CT_VALUES(s.taps, stride)),
                    ct_part(shape, axis + 1, shape.count));
    f->value = ct_reshape_to(padded(f->value, m), shape);
    insert_label(ct_arena(b), f, axis + 1, PHASE + s.position);
  }
  f->value = ct_flip(f->value, CT_INTS(axis));
  return f->value;
}

// Stores the filter with this label last, where the micro-kernel's lanes will run.
static void store_filter(factor *f, int64_t last) {
  int64_t axes[CT_MAX_RANK];
  int rank = f->labels.count, moved = axis_of(f, last);
  for (int axis = 0; axis < rank; axis++)
    axes[axis] = moved < 0 || axis < moved ? axis : axis + 1;
  if (rank && moved >= 0) {
    axes[rank - 1] = moved;
    for (int axis = moved; axis < rank - 1; axis++)
      f->labels.at[axis] = f->labels.at[axis + 1];
    f->labels.at[rank - 1] = last;
  }
  f->value = ct_contiguous(ct_transpose(f->value, (ct_ints){rank, axes}));
}

static void slide_signal(factor *f, const slide *slides, int count) {
  ct_builder *b = f->value->builder;
  margins m = {0};
  for (const slide *s = slides; s < slides + count; s++) {
    int axis = axis_of(f, s->position);
    m.before[axis] = ct_mul(ct_sub(s->taps, ct_size(b, 1)), ct_size(b, s->dilation));
    m.after[axis] = ct_sub(s->length, ct_extent(f->value, axis));
  }
  f->value = padded(f->value, m);
  // One op, so that this window's own transpose is a correlation too.
  ct_value sizes[CT_MAX_RANK];
  int64_t dilations[CT_MAX_RANK];
  window w = {.sizes = {count, sizes}, .strides = CT_ALL, .dilations = {count, dilations}};
  for (int axis = 0, i = 0; i < count; axis++)
    for (const slide *s = slides; s < slides + count; s++)
      // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a slide has a label
      if (f->labels.at[axis + i] == s->position && !ct_has_axis(w.axes, axis)) {
        w.axes |= ct_axis(axis);
        sizes[i] = s->taps;
        dilations[i++] = s->dilation;
        insert_label(ct_arena(b), f, axis + i, s->position + 1);
        break;
      }
  f->value = window_of(f->value, w);
}

static ct_value correlate(factor signal, factor filter, window w, ct_values shape) {
  ct_builder *b = signal.value->builder;
  slide slides[CT_MAX_RANK];
  ct_value merged[CT_MAX_RANK], starts[CT_MAX_RANK];
  factor sum = {0};
  int count = 0;
  for (int axis = 0; axis < shape.count; axis++) {
    int64_t label = axis + count;
    PUSH(ct_arena(b), sum.labels, label);
    starts[axis] = ct_size(b, 0);
    merged[axis] = ct_canonical(shape.items[axis]);
    if (!ct_has_axis(w.axes, axis))
      continue;
    int64_t stride = w.strides.items[count];
    slide s = {label, stride, w.dilations.items[count], divided_up(w.sizes.items[count], stride),
               divided_up(merged[axis], stride)};
    slides[count++] = s;
    merged[axis] = ct_mul(s.length, ct_size(b, stride));
    if (stride > 1)
      PUSH(ct_arena(b), sum.labels, PHASE + label);
    if (!split_filter(&filter, s))
      return NULL;
  }
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a window has an axis
  store_filter(&filter, sum.labels.at[sum.labels.count - 1]);
  slide_signal(&signal, slides, count);
  sum.value =
      ct_dot(signal.value, filter.value, labels_of(&signal), labels_of(&filter), labels_of(&sum));
  return ct_window_at(ct_reshape_to(sum.value, (ct_values){shape.count, merged}),
                      (ct_values){shape.count, starts}, shape);
}

// Several convolutions of one input share its windows, and their cotangents arrive as a sum.
static ct_value correlate_terms(ct_value y, window w, ct_values shape, int depth) {
  enum { MAX_TERMS = 16 };
  const ct_node *add = ct_defined_by(y, &ct_op_add), *dot = ct_defined_by(y, &ct_op_dot);
  if (add && depth < MAX_TERMS) {
    ct_value last = correlate_terms(ct_operand(add, 1), w, shape, MAX_TERMS);
    return last ? ct_add(correlate_terms(ct_operand(add, 0), w, shape, depth + 1), last) : NULL;
  }
  for (int i = 0; dot && i < 2; i++) {
    factor signal = factor_of(dot, i), filter = factor_of(dot, 1 - i);
    if (separates(&signal, &filter, w))
      return correlate(signal, filter, w, shape);
  }
  return NULL;
}

ct_value window_correlate(ct_value y, window w, ct_values shape) {
  return w.axes ? correlate_terms(y, w, shape, 0) : NULL;
}
