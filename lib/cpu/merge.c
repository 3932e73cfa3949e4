// A function's digest covers all but its name and locations. Names, types and attributes are unique
// within a context, so their addresses stand for them.
#include "cpu/merge.h"

#include <llvm-c/blake3.h>

typedef struct {
  ir_op function;
  uint8_t digest[LLVM_BLAKE3_OUT_LEN];

  arena *arena;
  LIST(uintptr_t) words;
  map numbers; // of values
} reading;

static void add_word(reading *r, uintptr_t word) {
  PUSH(r->arena, r->words, word);
}

static void define(reading *r, ir_value value) {
  add_word(r, (uintptr_t)ir_type_of(value).ptr);
  int *number = NEW(r->arena, int, 1);
  *number = r->words.count;
  map_put(r->arena, &r->numbers, value.ptr, number);
}

static void read_attributes(reading *r, ir_op op) {
  intptr_t count = mlirOperationGetNumAttributes(op);
  add_word(r, (uintptr_t)count);
  for (intptr_t i = 0; i < count; i++) {
    MlirNamedAttribute named = mlirOperationGetAttribute(op, i);
    add_word(r, (uintptr_t)named.name.ptr);
    add_word(r, (uintptr_t)named.attribute.ptr);
  }
}

// Each list is written after its length or before a zero, so no two blocks give the same words.
static void read_block(reading *r, ir_block block) {
  add_word(r, (uintptr_t)ir_argument_count(block));
  for (int i = 0; i < ir_argument_count(block); i++)
    define(r, ir_argument(block, i));
  IR_EACH_OP (op, block) {
    add_word(r, (uintptr_t)mlirOperationGetName(op).ptr);
    read_attributes(r, op);
    for (int i = 0; i < ir_operand_count(op); i++)
      add_word(r, (uintptr_t)*(int *)map_get(&r->numbers, ir_operand(op, i).ptr));
    add_word(r, 0);
    for (int i = 0; i < ir_result_count(op); i++)
      define(r, ir_result(op, i));
    add_word(r, 0);
    for (int i = 0; i < mlirOperationGetNumRegions(op); i++) {
      ir_block inner = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i));
      add_word(r, !IR_NULL(inner));
      if (!IR_NULL(inner))
        read_block(r, inner);
    }
  }
  add_word(r, 0);
}

static bool read_function(arena *a, void *data) {
  reading *r = data;
  r->arena = a;
  read_block(r, ir_body(r->function));
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init(&hasher);
  llvm_blake3_hasher_update(&hasher, r->words.at, (size_t)r->words.count * sizeof *r->words.at);
  llvm_blake3_hasher_finalize(&hasher, r->digest, sizeof r->digest);
  return true;
}

const char *merge_function(arena *a, map *known, ir_op function) {
  const char *name = ir_get_text(function, "sym_name");
  reading r = {function};
  if (arena_scope(read_function, &r) != ARENA_DONE)
    return name;
  const char *equal = map_get_bytes(known, r.digest, sizeof r.digest);
  if (equal)
    mlirOperationDestroy(function);
  else
    map_put_bytes(a, known, r.digest, sizeof r.digest, name);
  return equal ? equal : name;
}
