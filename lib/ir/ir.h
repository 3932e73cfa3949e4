// Reading IR: short names for what MLIR's C API spells at length.
#ifndef COTAN_IR_IR_H
#define COTAN_IR_IR_H

#include "support/arena.h"
#include "support/text.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/IR.h>
#include <stdint.h>

typedef MlirOperation ir_op;
typedef MlirValue ir_value;
typedef MlirType ir_type;
typedef MlirAttribute ir_attr;
typedef MlirBlock ir_block;

// A zeroed handle of any kind is null.
#define IR_NULL(handle) (!(handle).ptr)
#define IR_SAME(a, b) ((a).ptr == (b).ptr)

typedef struct {
  const ir_value *at;
  int count;
} ir_values;

typedef struct {
  const ir_type *at;
  int count;
} ir_types;

#define IR_VALUES(...)                                                                             \
  ((ir_values){(const ir_value[]){__VA_ARGS__}, COUNT_OF(((const ir_value[]){__VA_ARGS__}))})
#define IR_TYPES(...)                                                                              \
  ((ir_types){(const ir_type[]){__VA_ARGS__}, COUNT_OF(((const ir_type[]){__VA_ARGS__}))})

static inline MlirStringRef ir_string(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

// Ops. The queries take a null op too where they answer yes or no.

const char *ir_name(ir_op op);
bool ir_is(ir_op op, const char *name);
int ir_operand_count(ir_op op);
ir_value ir_operand(ir_op op, int i);
ir_values ir_operands(arena *a, ir_op op);
int ir_result_count(ir_op op);
ir_value ir_result(ir_op op, int i);
ir_values ir_results(arena *a, ir_op op);
// The first block of the first region; null for an op without one.
ir_block ir_body(ir_op op);
ir_op ir_next(ir_op op);

// Blocks.

int ir_argument_count(ir_block block);
ir_value ir_argument(ir_block block, int i);
ir_values ir_arguments(arena *a, ir_block block);
ir_op ir_terminator(ir_block block);

// Visits a block's ops. The current one may be erased; ops inserted just after it are skipped.
// NOLINTBEGIN(bugprone-macro-parentheses): `op` is a name
#define IR_EACH_OP(op, block)                                                                      \
  for (ir_op op = mlirBlockGetFirstOperation(block), op##_next = ir_next(op); !IR_NULL(op);        \
       op = op##_next, op##_next = ir_next(op))
// NOLINTEND(bugprone-macro-parentheses)

// Values.

ir_type ir_type_of(ir_value value);
// Null for a block's argument.
ir_op ir_definition(ir_value value);
ir_block ir_block_of(ir_value value);
// Which result of its op, or which argument of its block.
int ir_position(ir_value value);
bool ir_is_unused(ir_value value);
bool ir_has_one_use(ir_value value);

// Types.

#define IR_DYNAMIC INT64_MIN // the extent `?`

bool ir_is_tensor(ir_type type); // ranked
int ir_rank(ir_type type);
int64_t ir_extent(ir_type type, int axis);
// The element of a tensor or vector; any other type is its own element.
ir_type ir_element(ir_type type);
bool ir_is_float(ir_type type); // of the element
int ir_bits(ir_type type);      // of the element; 64 for `index`
int ir_bytes(ir_type type);     // of the element
ir_type ir_tensor_type(ir_type element, int rank, const int64_t *extents);

// Attributes.

// Null when the op lacks it.
ir_attr ir_get(ir_op op, const char *name);
bool ir_has(ir_op op, const char *name);
void ir_set(ir_op op, const char *name, ir_attr value);
// The value of an integer or bool attribute that fits 64 bits.
int64_t ir_int_value(ir_attr attr);
int64_t ir_get_int(ir_op op, const char *name, int64_t otherwise);
// The text of a string or of a symbol reference; null when absent or of another kind.
const char *ir_get_text(ir_op op, const char *name);
const char *ir_text_value(ir_attr attr);
// The length of an array attribute; 0 for null.
int ir_length(ir_attr array);
ir_attr ir_item(ir_attr array, int i);
int64_t ir_int_item(ir_attr array, int i);

ir_attr ir_int_attr(MlirContext context, int64_t value);
ir_attr ir_text_attr(MlirContext context, const char *text);
ir_attr ir_symbol_attr(MlirContext context, const char *name);
ir_attr ir_ints_attr(arena *a, MlirContext context, int count, const int64_t *values); // [0, 1]

// Text and errors.

const char *ir_type_text(arena *a, ir_type type);
const char *ir_attr_text(arena *a, ir_attr attr);
// "model.mlir:3:8", for the innermost file position that the location holds; else "". A name
// follows it: "model.mlir:3:8: in 'hidden'".
const char *ir_location_text(arena *a, MlirLocation location);
// The same position in parts. The file is null when there is none.
typedef struct {
  const char *file;
  int number, column;
} ir_line;
ir_line ir_location_line(arena *a, MlirLocation location);
// The user's name for an op, or null.
const char *ir_location_name(MlirLocation location);
// A location may carry one note, the first that it is given. A derivative's says which op's it is.
MlirLocation ir_location_with_note(MlirLocation location, const char *note);
const char *ir_location_note(MlirLocation location);
// Each reports an error as a diagnostic and returns false. The first starts with the op's name.
PRINTF_LIKE(2) bool ir_error(ir_op op, const char *format, ...);
PRINTF_LIKE(2) bool ir_error_at(MlirLocation location, const char *format, ...);

#endif
