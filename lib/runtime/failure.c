#include "runtime/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void write_at(ct_failure *failure, size_t position,
                                                           const char *format, va_list arguments) {
  vsnprintf(failure->message + position, sizeof failure->message - position, format, arguments);
}

void failure_set(ct_failure *failure, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (failure)
    write_at(failure, 0, format, arguments);
  va_end(arguments);
}

void failure_append(ct_failure *failure, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (failure)
    write_at(failure, strlen(failure->message), format, arguments);
  va_end(arguments);
}
