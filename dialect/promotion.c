// JAX's promotion lattice, with 64-bit types on. Two types promote to their least upper bound.
#include "dialect/graph.h"

enum { WEAK_INTEGER = CT_DTYPE_COUNT, WEAK_FLOAT, TYPE_COUNT };

// The types just above each one.
static const unsigned successors[TYPE_COUNT] = {
    [CT_BOOL] = 1 << WEAK_INTEGER,
    [WEAK_INTEGER] = 1 << CT_I8 | 1 << CT_U8,
    [CT_I8] = 1 << CT_I16,
    [CT_I16] = 1 << CT_I32,
    [CT_I32] = 1 << CT_I64,
    [CT_I64] = 1 << WEAK_FLOAT,
    [CT_U8] = 1 << CT_I16 | 1 << CT_U16,
    [CT_U16] = 1 << CT_I32 | 1 << CT_U32,
    [CT_U32] = 1 << CT_I64 | 1 << CT_U64,
    [CT_U64] = 1 << WEAK_FLOAT,
    [WEAK_FLOAT] = 1 << CT_F16 | 1 << CT_BF16,
    [CT_F16] = 1 << CT_F32,
    [CT_BF16] = 1 << CT_F32,
    [CT_F32] = 1 << CT_F64,
};

static unsigned upper_bounds(int type) {
  unsigned bounds = 1U << type;
  for (unsigned rest = successors[type]; rest; rest &= ~bounds)
    bounds |= upper_bounds(__builtin_ctz(rest));
  return bounds;
}

static int join(int x, int y) {
  if (x == y)
    return x;
  unsigned common = upper_bounds(x) & upper_bounds(y), least = common;
  for (unsigned rest = common; rest; rest &= rest - 1)
    least &= ~successors[__builtin_ctz(rest)];
  return __builtin_ctz(least);
}

static int lattice_type(ct_value x) {
  if (!x->weak || x->dtype == CT_BOOL)
    return (int)x->dtype;
  return ct_is_float(x->dtype) ? WEAK_FLOAT : WEAK_INTEGER;
}

ct_dtype promoted_dtype(ct_values values, bool *weak) {
  int type = values.count ? lattice_type(values.items[0]) : CT_BOOL;
  for (int i = 1; i < values.count; i++)
    type = join(type, lattice_type(values.items[i]));
  *weak = type >= WEAK_INTEGER;
  if (*weak)
    return type == WEAK_FLOAT ? CT_F64 : CT_I64;
  return (ct_dtype)type;
}
