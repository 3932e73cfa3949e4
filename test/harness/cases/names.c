// Names, expression strings, and calls of the functions that kernel.c supplies.
#include "../cases.h"

CASE("named", F64, ct_named(x, "weights"), "x", {X});
CASE("name_axes", F64, ct_name_axes(x, "batch, _"), "x", {X});
CASE("expr", F32 | F64, ct_expr(b, "tanh(I[0])*7**I[1]", NULL, CT_VALUES(x, y)),
     "np.tanh(x) * 7**y", {X, ROW});
CASE("host_call", INTEGERS, ct_host_call_like("copy", CT_VALUES(ct_square(x)), x), "x * x", {X});
CASE("print", F64, (ct_print(b, "squares", CT_VALUES(ct_square(x))), ct_square(x)), "x * x", {X});
