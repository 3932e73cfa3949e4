// Types, attributes and locations as text, and errors made of them.
#include "ir/ir.h"

#include <mlir-c/Diagnostics.h>
#include <stdio.h>
#include <string.h>

// Longer messages are cut. A fixed buffer lets an error be reported when memory has run out.
enum { MESSAGE_BYTES = 2048 };

// Printing runs twice, to measure and then to fill, so that nothing allocates under MLIR's frames.
typedef struct {
  char *text;
  size_t length;
} printout;

static void append(MlirStringRef part, void *data) {
  printout *out = data;
  if (out->text && part.length)
    memcpy(out->text + out->length, part.data, part.length);
  out->length += part.length;
}

const char *ir_attr_text(arena *a, ir_attr attr) {
  printout out = {0};
  mlirAttributePrint(attr, append, &out);
  out = (printout){.text = NEW(a, char, out.length + 1)};
  mlirAttributePrint(attr, append, &out);
  return out.text;
}

const char *ir_type_text(arena *a, ir_type type) {
  return ir_attr_text(a, mlirTypeAttrGet(type));
}

const char *ir_location_text(arena *a, MlirLocation location) {
  while (!mlirLocationIsAFileLineColRange(location)) {
    if (mlirLocationIsACallSite(location)) {
      location = mlirLocationCallSiteGetCallee(location);
    } else if (mlirLocationIsAName(location)) {
      location = mlirLocationNameGetChildLoc(location);
    } else if (mlirLocationIsAFused(location) && mlirLocationFusedGetNumLocations(location)) {
      MlirLocation *parts = NEW(a, MlirLocation, mlirLocationFusedGetNumLocations(location));
      mlirLocationFusedGetLocations(location, parts);
      location = parts[0];
    } else {
      return "";
    }
  }
  MlirStringRef file = mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location));
  return text_format(a, "%.*s:%d:%d", (int)file.length, file.length ? file.data : "",
                     mlirLocationFileLineColRangeGetStartLine(location),
                     mlirLocationFileLineColRangeGetStartColumn(location));
}

bool ir_error_at(MlirLocation location, const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  mlirEmitError(location, message);
  return false;
}

bool ir_error(ir_op op, const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  return ir_error_at(mlirOperationGetLocation(op), "%s: %s", ir_name(op), message);
}
