// Contractions: sums of products. ct_matmul is in cotan/build.h.
#ifndef COTAN_CONTRACT_H
#define COTAN_CONTRACT_H

#include "cotan/build.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// ct_matmul, with the last two axes of either operand swapped first.
ct_value ct_matmul_transposed(ct_value x, ct_value y, bool transpose_a, bool transpose_b);
// NumPy's, as in ct_einsum("...ij,...jk->...ik", CT_VALUES(x, y)), on at most 64 operands.
ct_value ct_einsum(const char *equation, ct_values operands);
// Sums over pairs of axes, and gives x's other axes, then y's. A single axis may also meet several
// that hold as many elements, which it takes in row-major order.
ct_value ct_tensordot(ct_value x, ct_value y, ct_ints x_axes, ct_ints y_axes);
// These two flatten their operands.
ct_value ct_vdot(ct_value x, ct_value y);
ct_value ct_outer(ct_value x, ct_value y);
// Of vectors along the last axis. Those of extent 2 lie in the plane z = 0; two such give only z.
ct_value ct_cross(ct_value x, ct_value y);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
