// Loading plug-ins, and running passes. cotan/plugin.h is for writing them.
#ifndef COTAN_EXTEND_H
#define COTAN_EXTEND_H

#include "cotan/run.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Adds a shared library's ops and passes to the process for good, as dlopen does its code. Modules
// and builders that start later may use them. Loading one again does nothing.
ct_status ct_load_plugin(const char *path, ct_failure *failure);

// A new function in the same module: this one after the named pass, which keeps it in ct: Cotan's
// own or a plug-in's. `options` is null, or as tensor-opt takes them: "limit=1 wrt=0".
ct_function *ct_transform(ct_function *function, const char *name, const char *options);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
