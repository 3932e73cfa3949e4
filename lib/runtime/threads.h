// The process's thread pool. Its workers start when first needed, and again in a forked child.
#ifndef COTAN_RUNTIME_THREADS_H
#define COTAN_RUNTIME_THREADS_H

#include "runtime/abi.h"

enum { MAX_THREADS = 256 };

// COTAN_NUM_THREADS, or else the number of cores that the process may use, and at most MAX_THREADS.
// Gives 0 when the variable holds anything but a positive whole number.
int threads_default_count(void);

// Runs tasks 0 to count - 1, and returns when all have finished. The caller works too, and never
// waits for a worker to turn up: if the pool is busy, asleep or could not be started, the caller
// runs the tasks itself. Task i goes to thread i when it can, so its data stays in that cache.
void threads_run(task_function *task, void *captures, int64_t count);

// The same on the caller's thread alone, with no lock or system call.
void threads_run_serially(task_function *task, void *captures, int64_t count);

// One step of a spin wait.
static inline void threads_pause(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

#endif
