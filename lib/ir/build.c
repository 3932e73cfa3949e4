#include "ir/build.h"

#include <mlir-c/Dialect/LLVM.h>
#include <string.h>

// What the builder knows of a function, until it leaves it.
typedef struct {
  int size; // in ops
  map shared;
} open_function;

// A block that the builder has entered and not yet ended.
typedef struct {
  ir_block block;
  int floor;      // the outermost scope that a pure op may be hoisted to from here
  int read_floor; // the same for a read
  open_function *function;
} scope;

typedef struct ir_sharing {
  LIST(scope) scopes;
  uintptr_t fences;
} ir_sharing;

static ir_builder builder(arena *a, ir_op model, ir_block block, ir_op before) {
  return (ir_builder){.arena = a,
                      .context = mlirOperationGetContext(model),
                      .location = mlirOperationGetLocation(model),
                      .block = block,
                      .before = before};
}

ir_builder ir_before(arena *a, ir_op op) {
  return builder(a, op, mlirOperationGetBlock(op), op);
}

ir_builder ir_after(arena *a, ir_op op) {
  return builder(a, op, mlirOperationGetBlock(op), ir_next(op));
}

ir_builder ir_at_start(arena *a, ir_block block) {
  return builder(a, mlirBlockGetParentOperation(block), block, mlirBlockGetFirstOperation(block));
}

ir_builder ir_at_end(arena *a, ir_block block) {
  return builder(a, mlirBlockGetParentOperation(block), block, (ir_op){0});
}

static scope *innermost(const ir_sharing *s) {
  return &s->scopes.at[s->scopes.count - 1];
}

ir_op ir_create(ir_builder *b, const ir_spec *spec) {
  if (b->sharing)
    innermost(b->sharing)->function->size++;
  MlirOperationState state = mlirOperationStateGet(ir_string(spec->name), b->location);
  if (spec->operands.count)
    mlirOperationStateAddOperands(&state, spec->operands.count, spec->operands.at);
  if (spec->results.count)
    mlirOperationStateAddResults(&state, spec->results.count, spec->results.at);
  for (int i = 0; i < spec->regions; i++) {
    MlirRegion region = mlirRegionCreate();
    mlirOperationStateAddOwnedRegions(&state, 1, &region);
  }
  ir_op op = mlirOperationCreate(&state);
  for (int i = 0; i < IR_SPEC_ATTRS; i++)
    if (!IR_NULL(spec->attrs[i].value))
      ir_set(op, spec->attrs[i].name, spec->attrs[i].value);
  mlirBlockInsertOwnedOperationBefore(b->block, b->before, op);
  return op;
}

ir_block ir_add_block(ir_op op, int region, ir_types arguments) {
  ir_block block = mlirBlockCreate(0, NULL, NULL);
  EACH (type, arguments)
    mlirBlockAddArgument(block, type, mlirOperationGetLocation(op));
  mlirRegionAppendOwnedBlock(mlirOperationGetRegion(op, region), block);
  return block;
}

ir_types ir_types_of(arena *a, ir_values values) {
  ir_type *types = NEW(a, ir_type, values.count);
  for (int i = 0; i < values.count; i++)
    types[i] = ir_type_of(values.at[i]);
  return (ir_types){types, values.count};
}

ir_named ir_segments(MlirContext context, int count, const int32_t *sizes) {
  return (ir_named){"operandSegmentSizes", mlirDenseI32ArrayGet(context, count, sizes)};
}

static void set_function_type(ir_op function, ir_types arguments, ir_types results) {
  ir_type type = mlirFunctionTypeGet(mlirOperationGetContext(function), arguments.count,
                                     arguments.at, results.count, results.at);
  ir_set(function, "function_type", mlirTypeAttrGet(type));
}

ir_op ir_function(ir_builder *b, const char *name, ir_types arguments, ir_types results) {
  ir_op function = IR_CREATE(b, "func.func", .regions = 1,
                             .attrs = {{"sym_name", ir_text_attr(b->context, name)}});
  set_function_type(function, arguments, results);
  ir_add_block(function, 0, arguments);
  return function;
}

void ir_return(ir_builder *b, ir_values results) {
  IR_CREATE(b, "func.return", results);
  set_function_type(mlirBlockGetParentOperation(b->block),
                    ir_types_of(b->arena, ir_arguments(b->arena, b->block)),
                    ir_types_of(b->arena, results));
}

ir_value ir_mapped(const map *values, ir_value value) {
  const void *mapped = map_get(values, value.ptr);
  return mapped ? (ir_value){mapped} : value;
}

void ir_map(arena *a, map *values, ir_value from, ir_value to) {
  map_put(a, values, from.ptr, to.ptr);
}

static MlirWalkResult map_operands(ir_op op, void *values) {
  for (int i = 0; i < ir_operand_count(op); i++)
    mlirOperationSetOperand(op, i, ir_mapped(values, ir_operand(op, i)));
  return MlirWalkResultAdvance;
}

ir_op ir_clone(ir_builder *b, ir_op op, map *values) {
  ir_op copy = mlirOperationClone(op);
  mlirBlockInsertOwnedOperationBefore(b->block, b->before, copy);
  mlirOperationWalk(copy, map_operands, values, MlirWalkPreOrder);
  for (int i = 0; i < ir_result_count(op); i++)
    ir_map(b->arena, values, ir_result(op, i), ir_result(copy, i));
  return copy;
}

static void enter(ir_builder *b, ir_block block) {
  b->block = block;
  b->before = (ir_op){0};
  if (!b->sharing)
    return;
  scope inner = *innermost(b->sharing);
  inner.block = block;
  PUSH(b->arena, b->sharing->scopes, inner);
}

ir_block ir_for(ir_builder *b, ir_value from, ir_value to, ir_value step, ir_values carried) {
  ir_value *operands = NEW(b->arena, ir_value, carried.count + 3);
  operands[0] = from;
  operands[1] = to;
  operands[2] = step;
  for (int i = 0; i < carried.count; i++)
    operands[i + 3] = carried.at[i];
  ir_types arguments = ir_types_of(b->arena, (ir_values){operands + 2, carried.count + 1});
  ir_op loop = IR_CREATE(b, "scf.for", {operands, carried.count + 3},
                         {arguments.at + 1, carried.count}, .regions = 1);
  enter(b, ir_add_block(loop, 0, arguments));
  return b->block;
}

void ir_if(ir_builder *b, ir_value condition) {
  ir_op op = IR_CREATE(b, "scf.if", IR_VALUES(condition), .regions = 2);
  enter(b, ir_add_block(op, 0, (ir_types){0}));
}

static ir_op end_with(ir_builder *b, const char *terminator, ir_values operands) {
  IR_CREATE(b, terminator, operands);
  ir_op op = mlirBlockGetParentOperation(b->block);
  b->block = mlirOperationGetBlock(op);
  b->before = ir_next(op);
  if (b->sharing)
    b->sharing->scopes.count--;
  return op;
}

ir_op ir_end(ir_builder *b, ir_values yielded) {
  return end_with(b, "scf.yield", yielded);
}

void ir_else(ir_builder *b) {
  enter(b, ir_add_block(ir_end(b, (ir_values){0}), 1, (ir_types){0}));
}

ir_block ir_while(ir_builder *b, ir_values carried) {
  ir_types types = ir_types_of(b->arena, carried);
  enter(b, ir_add_block(IR_CREATE(b, "scf.while", carried, types, .regions = 2), 0, types));
  return b->block;
}

ir_block ir_do(ir_builder *b, ir_value condition) {
  ir_values carried = ir_arguments(b->arena, b->block);
  LIST(ir_value) operands = {0};
  PUSH(b->arena, operands, condition);
  EACH (value, carried)
    PUSH(b->arena, operands, value);
  ir_op loop = end_with(b, "scf.condition", (ir_values){operands.at, operands.count});
  enter(b, ir_add_block(loop, 1, ir_types_of(b->arena, carried)));
  return b->block;
}

void ir_enter(ir_builder *b, ir_block block) {
  int depth = b->sharing->scopes.count;
  enter(b, block);
  *innermost(b->sharing) = (scope){block, depth, depth, NEW(b->arena, open_function, 1)};
}

int ir_function_size(const ir_builder *b) {
  return innermost(b->sharing)->function->size;
}

void ir_leave(ir_builder *b) {
  b->sharing->scopes.count--;
  b->block = innermost(b->sharing)->block;
  b->before = (ir_op){0};
}

void ir_share(ir_builder *b) {
  b->sharing = NEW(b->arena, ir_sharing, 1);
  PUSH(b->arena, b->sharing->scopes,
       (scope){.block = b->block, .function = NEW(b->arena, open_function, 1)});
}

void ir_fence(ir_builder *b) {
  ir_sharing *s = b->sharing;
  s->fences++;
  innermost(s)->read_floor = s->scopes.count - 1;
}

static int depth_of(const ir_sharing *s, ir_value value) {
  ir_block block = ir_block_of(value);
  int depth = s->scopes.count - 1;
  while (depth > 0 && !IR_SAME(s->scopes.at[depth].block, block))
    depth--;
  return depth;
}

enum { SHARED_OPERANDS = 4, SHARED_NAME_BYTES = 32 };

// Only the words in use count: the block, fences and type, the operands, the attributes, the name.
typedef struct {
  uintptr_t words[4 + SHARED_OPERANDS + IR_SPEC_ATTRS + (SHARED_NAME_BYTES / sizeof(uintptr_t))];
  size_t bytes;
} op_key;

static op_key key_of(const ir_spec *spec, ir_block block, uintptr_t fences) {
  op_key key = {{(uintptr_t)block.ptr, fences, (uintptr_t)spec->results.at[0].ptr}};
  int count = 3;
  EACH (operand, spec->operands)
    key.words[count++] = (uintptr_t)operand.ptr;
  int attrs = IR_SPEC_ATTRS;
  while (attrs && IR_NULL(spec->attrs[attrs - 1].value))
    attrs--;
  for (int i = 0; i < attrs; i++)
    key.words[count++] = (uintptr_t)spec->attrs[i].value.ptr;
  char *end = stpcpy((char *)&key.words[count], spec->name);
  key.bytes = (size_t)(end - (char *)key.words);
  return key;
}

static ir_value share(ir_builder *b, const ir_spec *spec, int floor, uintptr_t fences) {
  ir_sharing *s = b->sharing;
  if (spec->operands.count > SHARED_OPERANDS || strlen(spec->name) > SHARED_NAME_BYTES)
    return ir_result(ir_create(b, spec), 0);

  int depth = floor;
  EACH (operand, spec->operands) {
    int operand_depth = depth_of(s, operand);
    depth = operand_depth > depth ? operand_depth : depth;
  }
  op_key key = key_of(spec, s->scopes.at[depth].block, fences);
  map *shared = &s->scopes.at[depth].function->shared;
  ir_value value = {map_get_bytes(shared, key.words, key.bytes)};
  if (!IR_NULL(value))
    return value;
  ir_builder at = *b;
  if (depth + 1 < s->scopes.count) {
    at.block = s->scopes.at[depth].block;
    // The next scope is either inside the last op of this one, or another function.
    ir_op holder = mlirBlockGetParentOperation(s->scopes.at[depth + 1].block);
    at.before = IR_SAME(mlirOperationGetBlock(holder), at.block) ? holder : (ir_op){0};
  }
  value = ir_result(ir_create(&at, spec), 0);
  map_put_bytes(b->arena, shared, key.words, key.bytes, value.ptr);
  return value;
}

ir_value ir_pure(ir_builder *b, const ir_spec *spec) {
  if (!b->sharing)
    return ir_result(ir_create(b, spec), 0);
  ir_type type = spec->results.at[0];
  bool is_word = mlirTypeIsALLVMPointerType(type) ||
                 (mlirTypeIsAInteger(type) && mlirIntegerTypeGetWidth(type) == 64);
  return share(b, spec, is_word ? 0 : innermost(b->sharing)->floor, 0);
}

ir_value ir_pure_read(ir_builder *b, const ir_spec *spec) {
  if (!b->sharing)
    return ir_result(ir_create(b, spec), 0);
  return share(b, spec, innermost(b->sharing)->read_floor, b->sharing->fences);
}
