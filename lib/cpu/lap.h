// What timed code tells the profiler (runtime/abi.h).
#ifndef COTAN_CPU_LAP_H
#define COTAN_CPU_LAP_H

#include "cpu/function.h"
#include "schedule/stage.h"

// Reports that a group has ended, with its work and the lines that it came from.
void cpu_emit_lap(cpu_function *f, group g);

#endif
