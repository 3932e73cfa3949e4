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

// Null when there is none.
static MlirLocation innermost_position(arena *a, MlirLocation location) {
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
      return (MlirLocation){0};
    }
  }
  return location;
}

ir_line ir_location_line(arena *a, MlirLocation location) {
  location = innermost_position(a, location);
  if (IR_NULL(location))
    return (ir_line){0};
  MlirStringRef file = mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location));
  return (ir_line){file.length ? file.data : "", mlirLocationFileLineColRangeGetStartLine(location),
                   mlirLocationFileLineColRangeGetStartColumn(location)};
}

static const char *position_text(arena *a, MlirLocation location) {
  ir_line line = ir_location_line(a, location);
  return line.file ? text_format(a, "%s:%d:%d", line.file, line.number, line.column) : "";
}

static MlirLocation noted(MlirLocation location) {
  mlirLocationFusedGetLocations(location, &location);
  return location;
}

MlirLocation ir_location_with_note(MlirLocation location, const char *note) {
  MlirContext context = mlirLocationGetContext(location);
  return ir_location_note(location)
             ? location
             : mlirLocationFusedGet(context, 1, &location, ir_text_attr(context, note));
}

const char *ir_location_note(MlirLocation location) {
  if (!mlirLocationIsAFused(location) || mlirLocationFusedGetNumLocations(location) != 1)
    return NULL;
  ir_attr note = mlirLocationFusedGetMetadata(location);
  return !IR_NULL(note) && mlirAttributeIsAString(note) ? ir_text_value(note) : NULL;
}

const char *ir_location_name(MlirLocation location) {
  if (ir_location_note(location))
    location = noted(location);
  return mlirLocationIsAName(location) ? mlirIdentifierStr(mlirLocationNameGetName(location)).data
                                       : NULL;
}

const char *ir_location_text(arena *a, MlirLocation location) {
  const char *position = position_text(a, location), *name = ir_location_name(location);
  return name ? text_format(a, "%s%sin '%s'", position, *position ? ": " : "", name) : position;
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
