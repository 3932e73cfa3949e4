#include "interrupt.h"

#include <unistd.h>

static volatile sig_atomic_t interrupted;
static PyObject *get_handler, *default_handler, *signal_number;

static void on_interrupt(int Py_UNUSED(number)) {
  interrupted = 1;
  PyErr_SetInterrupt();
}

static bool is_main_thread(void) {
  static _Thread_local int known = -1;
  if (known < 0)
    known = gettid() == getpid();
  return known;
}

const volatile sig_atomic_t *start_watch(struct sigaction *replaced) {
  if (!is_main_thread())
    return NULL;
  PyObject *handler = PyObject_CallFunctionObjArgs(get_handler, signal_number, NULL);
  bool raises = handler == default_handler;
  Py_XDECREF(handler);
  struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_ONSTACK};
  return raises && sigaction(SIGINT, &action, replaced) == 0 ? &interrupted : NULL;
}

void end_watch(const struct sigaction *replaced) {
  sigaction(SIGINT, replaced, NULL);
  // A callback's call lies inside another, which must stop too.
  if (replaced->sa_handler != on_interrupt)
    interrupted = 0;
}

bool add_interrupts(PyObject *Py_UNUSED(module)) {
  // The module `signal` wraps these in Python, at several times the cost of a small call.
  PyObject *signals = PyImport_ImportModule("_signal");
  get_handler = signals ? PyObject_GetAttrString(signals, "getsignal") : NULL;
  default_handler = get_handler ? PyObject_GetAttrString(signals, "default_int_handler") : NULL;
  signal_number = default_handler ? PyLong_FromLong(SIGINT) : NULL;
  Py_XDECREF(signals);
  return signal_number;
}
