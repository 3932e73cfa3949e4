#include "autodiff/cotangent.h"

static ct_value value_under(term t, bool strict) {
  if (!t.mask || t.applied || !(strict || t.strict))
    return t.value;
  return ct_where(t.mask, t.value, ct_scalar_like(t.value, 0));
}

ct_value term_value(term t) {
  return value_under(t, false);
}

term term_where(term t, ct_value condition) {
  return (term){t.value, t.strict ? ct_logical_and(t.mask, condition) : condition, .strict = true};
}

term term_union(term a, term b) {
  ct_value mask = ct_logical_or(a.mask, b.mask);
  if (!mask || ct_is_number(ct_unrepeated(mask), true))
    return (term){0};
  bool strict = a.strict || b.strict;
  return (term){.mask = mask, .strict = strict, .applied = strict || (a.applied && b.applied)};
}

void cotangent_add(cotangent_sum *sum, term t) {
  term old = sum->dense;
  if (!old.value || !t.value) {
    sum->dense = old.value ? old : t;
  } else if (old.mask == t.mask) {
    sum->dense = (term){ct_add(old.value, t.value), t.mask, old.strict || t.strict,
                        old.applied && t.applied};
  } else {
    sum->dense = term_union(old, t);
    sum->dense.value =
        ct_add(value_under(old, sum->dense.strict), value_under(t, sum->dense.strict));
  }
}

ct_value uniform_mask(ct_value x, bool holds) {
  return ct_broadcast_to(ct_scalar(x->builder, CT_BOOL, (ct_number){.integer = holds}), x->shape);
}

term cotangent_settle(const cotangent_sum *sum, ct_value x) {
  if (!sum->pending.count)
    return sum->dense;
  term t = sum->dense;
  if (!t.value)
    t = (term){ct_full_like(x, 0), uniform_mask(x, false), .applied = true};
  bool strict = t.strict, applied = t.applied;
  EACH (u, sum->pending) {
    strict |= t.mask && u.cotangent.strict;
    applied &= !u.cotangent.mask || u.cotangent.applied;
  }
  t = (term){value_under(t, strict), t.mask, strict, strict || applied};
  EACH (u, sum->pending) {
    const ct_op *op = u.node->op;
    x->builder->location = u.node->location;
    t.value = op->transpose_into(u.node, value_under(u.cotangent, strict), t.value);
    ct_value read =
        u.cotangent.mask ? u.cotangent.mask : uniform_mask(u.node->results.items[0], true);
    t.mask = op->transpose_into(u.node, read, t.mask);
  }
  return t;
}
