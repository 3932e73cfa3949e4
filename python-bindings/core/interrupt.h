// Ctrl-C during a call. Python would notice it only once the kernel had returned.
#ifndef COTAN_PYTHON_INTERRUPT_H
#define COTAN_PYTHON_INTERRUPT_H

#include "core.h"

#include <signal.h>

// A flag that SIGINT sets until end_watch. Null if that signal would not raise KeyboardInterrupt in
// this thread, as in any but the main one, or under a handler of the program's own.
const volatile sig_atomic_t *start_watch(struct sigaction *replaced);
void end_watch(const struct sigaction *replaced);

#endif
