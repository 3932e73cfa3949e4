// f16 and bf16 on a CPU, where they are only stored and converted.
#ifndef COTAN_CPU_HALVES_H
#define COTAN_CPU_HALVES_H

#include "ir/ir.h"

// Makes every f16 and bf16 of a lowered function an i16, and writes its conversions out inline, so
// that none becomes a library call. `converts_f16` says that the machine has instructions for f16.
// False after reporting an op that computes on them.
bool halves_to_bits(arena *a, ir_op function, bool converts_f16);

#endif
