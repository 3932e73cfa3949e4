// The processors that code can be made for, by the names that `--target` takes.
#ifndef COTAN_SCHEDULE_PROCESSOR_H
#define COTAN_SCHEDULE_PROCESSOR_H

#include "cotan/run.h"

// As LLVM spells them: the features are a list such as "+avx2,+fma".
typedef struct processor {
  const char *name, *triple, *model, *features;
} processor;

// A null name stands for COTAN_TARGET, or else for "cpu", the host. Null after explaining.
const processor *processor_named(const char *name, ct_failure *failure);
bool processor_has(const processor *p, const char *feature); // "avx2"
// Whether the host has all its features. If not, names one that it lacks.
bool processor_runs_here(const processor *p, ct_failure *failure);

#endif
