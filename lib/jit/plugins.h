// The passes of the process: the pipeline's, then those of its plug-ins.
#ifndef COTAN_JIT_PLUGINS_H
#define COTAN_JIT_PLUGINS_H

#include "ir/pass.h"

// Null past the last.
const ct_pass *pass_at(int index);

#endif
