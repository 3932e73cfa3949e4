// The CPU back end.
#ifndef COTAN_CPU_CPU_H
#define COTAN_CPU_CPU_H

#include "ir/pass.h"

// --ct-to-cpu: from the lowered IR to the LLVM dialect, as runtime/abi.h describes. It follows the
// scheduler's decisions where a function has them, and else writes the plain loops of the oracle.
extern const ct_pass ct_pass_to_cpu;

#endif
