#include "support/text.h"

#include <stdio.h>

char *text_vformat(arena *a, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);
  char *text = NEW(a, char, size);
  (void)vsnprintf(text, size, format, arguments);
  return text;
}

char *text_format(arena *a, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = text_vformat(a, format, arguments);
  va_end(arguments);
  return text;
}

char *text_counted(arena *a, int count, const char *noun) {
  return text_format(a, "%d %s%s", count, noun, count == 1 ? "" : "s");
}
