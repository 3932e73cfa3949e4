// Calls from a kernel back to its host, which supplies the functions in ct_options.
#ifndef COTAN_HOST_H
#define COTAN_HOST_H

#include "cotan/build.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// The result of the host's function `name` on these operands. The function must be pure: the call
// is dropped if its result is unused, and equal calls are made once. It has no derivative but a
// custom rule. The result's type is static, or is that of `like`.
ct_value ct_host_call(ct_builder *builder, const char *name, ct_values operands, ct_type type);
ct_value ct_host_call_like(const char *name, ct_values operands, ct_value like);

// Passes the message and the values to the host's function "print", each time that the function,
// loop step or branch being built runs.
void ct_print(ct_builder *builder, const char *message, ct_values values);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
