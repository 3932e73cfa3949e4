// Strings in an arena.
#ifndef COTAN_SUPPORT_TEXT_H
#define COTAN_SUPPORT_TEXT_H

#include "support/arena.h"

#include <stdarg.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

PRINTF_LIKE(2) char *text_format(arena *a, const char *format, ...);
char *text_vformat(arena *a, const char *format, va_list arguments);
// "1 operand", "2 operands"
char *text_counted(arena *a, int count, const char *noun);

#endif
