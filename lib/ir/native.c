#include "ir/native.h"

#include <mlir-c/Dialect/LLVM.h>
#include <string.h>

ir_type ir_pointer_type(const ir_builder *b) {
  return mlirLLVMPointerTypeGet(b->context, 0);
}

ir_value ir_offset(ir_builder *b, ir_value pointer, ir_type element, ir_value count) {
  if (ir_is_int(count, 0))
    return pointer;
  const int32_t from_operand = INT32_MIN; // LLVM::GEPOp::kDynamicIndex
  ir_type type = ir_vector_type(ir_pointer_type(b), ir_lanes(ir_type_of(count)));
  return IR_PURE(
      b, "llvm.getelementptr", IR_VALUES(pointer, count), IR_TYPES(type),
      .attrs = {{"rawConstantIndices", mlirDenseI32ArrayGet(b->context, 1, &from_operand)},
                {"elem_type", mlirTypeAttrGet(element)}});
}

ir_value ir_offset_bytes(ir_builder *b, ir_value pointer, ir_value bytes) {
  return ir_offset(b, pointer, ir_int_type(b, 8), bytes);
}

// The masked intrinsics take it as an i32, and plain accesses as an i64.
static ir_named alignment(ir_builder *b, ir_type type, bool masked) {
  int bytes = IR_SAME(type, ir_pointer_type(b)) ? (int)sizeof(void *) : ir_bytes(type);
  return (ir_named){"alignment", mlirIntegerAttrGet(ir_int_type(b, masked ? 32 : 64), bytes)};
}

static bool is_scattered(ir_value address) {
  return ir_lanes(ir_type_of(address)) > 1;
}

// A gather or scatter always has a mask.
static ir_value mask_for(ir_builder *b, ir_value address, ir_value mask) {
  if (!IR_NULL(mask) || !is_scattered(address))
    return mask;
  return ir_int(b, ir_vector_type(ir_int_type(b, 1), ir_lanes(ir_type_of(address))), 1);
}

static ir_value in_place(ir_builder *b, const ir_spec *spec) {
  return ir_result(ir_create(b, spec), 0);
}

static ir_value load(ir_builder *b, ir_value (*create)(ir_builder *, const ir_spec *), ir_type type,
                     ir_value address, ir_value mask) {
  mask = mask_for(b, address, mask);
  if (IR_NULL(mask))
    return create(b, &(ir_spec){"llvm.load", IR_VALUES(address), IR_TYPES(type),
                                .attrs = {alignment(b, type, false)}});
  const char *name = is_scattered(address) ? "llvm.intr.masked.gather" : "llvm.intr.masked.load";
  return create(b, &(ir_spec){name, IR_VALUES(address, mask, ir_zero(b, type)), IR_TYPES(type),
                              .attrs = {alignment(b, type, true)}});
}

ir_value ir_load(ir_builder *b, ir_type type, ir_value address, ir_value mask) {
  return load(b, in_place, type, address, mask);
}

ir_value ir_load_volatile(ir_builder *b, ir_type type, ir_value address) {
  return in_place(b, &(ir_spec){"llvm.load", IR_VALUES(address), IR_TYPES(type),
                                .attrs = {{"volatile_", mlirUnitAttrGet(b->context)}}});
}

ir_value ir_read(ir_builder *b, ir_type type, ir_value address, ir_value mask) {
  return load(b, ir_pure_read, type, address, mask);
}

ir_value ir_read_item(ir_builder *b, ir_type type, ir_value array, int64_t i) {
  return load(b, ir_pure, type, ir_offset(b, array, type, ir_i64(b, i)), IR_NONE);
}

void ir_store(ir_builder *b, ir_value value, ir_value address, ir_value mask) {
  mask = mask_for(b, address, mask);
  ir_named aligned = alignment(b, ir_type_of(value), !IR_NULL(mask));
  if (IR_NULL(mask))
    IR_CREATE(b, "llvm.store", IR_VALUES(value, address), .attrs = {aligned});
  else
    IR_CREATE(b, is_scattered(address) ? "llvm.intr.masked.scatter" : "llvm.intr.masked.store",
              IR_VALUES(value, address, mask), .attrs = {aligned});
}

void ir_store_streaming(ir_builder *b, ir_value value, ir_value address, ir_value streams) {
  ir_value number = IR_PURE(b, "llvm.ptrtoint", IR_VALUES(address), IR_TYPES(ir_int_type(b, 64)));
  ir_value bits = ir_select(b, streams, ir_i64(b, CACHE_LINE_BYTES - 1), ir_i64(b, -1));
  ir_value misalignment = ir_and(b, number, bits); // no address is 0
  ir_if(b, ir_compare(b, IR_EQ, misalignment, ir_i64(b, 0)));
  IR_CREATE(b, "llvm.store", IR_VALUES(value, address),
            .attrs = {{"alignment", ir_int_attr(b->context, CACHE_LINE_BYTES)},
                      {"nontemporal", mlirUnitAttrGet(b->context)}});
  ir_else(b);
  ir_store(b, value, address, IR_NONE);
  ir_end(b, (ir_values){0});
}

static void fence(ir_builder *b, ir_attr scope) {
  const int sequentially_consistent = 7; // LLVM::AtomicOrdering::seq_cst
  IR_CREATE(b, "llvm.fence",
            .attrs = {{"ordering", ir_int_attr(b->context, sequentially_consistent)},
                      {"syncscope", scope}});
}

// LLVM's x86 fence is a locked instruction or an mfence, and either drains streaming stores.
void ir_await_stores(ir_builder *b) {
  fence(b, (ir_attr){0});
}

void ir_keep_order(ir_builder *b) {
  fence(b, ir_text_attr(b->context, "singlethread"));
}

ir_value ir_claim(ir_builder *b, ir_value address) {
  enum { ADD = 1, MONOTONIC = 2 };
  return ir_result(IR_CREATE(b, "llvm.atomicrmw", IR_VALUES(address, ir_i64(b, 1)),
                             IR_TYPES(ir_int_type(b, 64)),
                             .attrs = {{"bin_op", ir_int_attr(b->context, ADD)},
                                       {"ordering", ir_int_attr(b->context, MONOTONIC)}}),
                   0);
}

void ir_prefetch(ir_builder *b, ir_value address) {
  ir_type i32 = ir_int_type(b, 32);
  IR_CREATE(b, "llvm.intr.prefetch", IR_VALUES(address),
            .attrs = {{"rw", mlirIntegerAttrGet(i32, 0)},
                      {"hint", mlirIntegerAttrGet(i32, 2)},
                      {"cache", mlirIntegerAttrGet(i32, 1)}});
}

void ir_copy_bytes(ir_builder *b, ir_value to, ir_value from, ir_value bytes) {
  IR_CREATE(b, "llvm.intr.memcpy", IR_VALUES(to, from, bytes),
            .attrs = {{"isVolatile", mlirBoolAttrGet(b->context, false)}});
}

static ir_op enclosing(ir_block block, const char *name) {
  ir_op op = mlirBlockGetParentOperation(block);
  while (!ir_is(op, name))
    op = mlirOperationGetParentOperation(op);
  return op;
}

ir_value ir_stack_of(ir_builder *b, ir_values values) {
  ir_builder entry = ir_at_start(b->arena, ir_body(enclosing(b->block, "llvm.func")));
  ir_type cell = ir_int_type(b, 64);
  ir_value cells =
      IR_PURE(&entry, "llvm.alloca", IR_VALUES(ir_i64(&entry, values.count)),
              IR_TYPES(ir_pointer_type(b)), .attrs = {{"elem_type", mlirTypeAttrGet(cell)}});
  // Being volatile fixes their order, which LLVM would otherwise search for in quadratic time.
  EACH (value, values)
    IR_CREATE(b, "llvm.store", IR_VALUES(value, ir_offset(b, cells, cell, ir_i64(b, value_at))),
              .attrs = {{"volatile_", mlirUnitAttrGet(b->context)}});
  return cells;
}

static ir_builder at_module_end(const ir_builder *b) {
  ir_builder end = ir_at_end(b->arena, ir_body(enclosing(b->block, "builtin.module")));
  end.location = b->location;
  return end;
}

static ir_named linkage(const ir_builder *b, MlirLLVMLinkage kind) {
  return (ir_named){"linkage", mlirLLVMLinkageAttrGet(b->context, kind)};
}

static ir_value global(ir_builder *b, const char *name, ir_type element, int64_t count,
                       ir_attr value) {
  ir_builder end = at_module_end(b);
  IR_CREATE(
      &end, "llvm.mlir.global", .regions = 1,
      .attrs = {{"sym_name", ir_text_attr(b->context, name)},
                {"global_type", mlirTypeAttrGet(mlirLLVMArrayTypeGet(element, (unsigned)count))},
                {"constant", mlirUnitAttrGet(b->context)},
                {"value", value},
                linkage(b, MlirLLVMLinkagePrivate)});
  return ir_address_of(b, name);
}

ir_value ir_global(ir_builder *b, const char *name, ir_attr dense) {
  ir_type element = ir_element(mlirAttributeGetType(dense));
  int64_t count = mlirElementsAttrGetNumElements(dense);
  return global(b, name, element, count,
                mlirDenseElementsAttrReshapeGet(dense, ir_tensor_type(element, 1, &count)));
}

ir_value ir_global_text(ir_builder *b, const char *name, const char *text) {
  size_t bytes = strlen(text) + 1;
  return global(b, name, ir_int_type(b, 8), (int64_t)bytes,
                mlirStringAttrGet(b->context, mlirStringRefCreate(text, bytes)));
}

ir_block ir_native_function(ir_builder *b, const char *name, bool exported, ir_types arguments,
                            ir_type result) {
  ir_type type = mlirLLVMFunctionTypeGet(IR_NULL(result) ? mlirLLVMVoidTypeGet(b->context) : result,
                                         arguments.count, arguments.at, false);
  ir_builder end = at_module_end(b);
  ir_op function = IR_CREATE(
      &end, "llvm.func", .regions = 1,
      .attrs = {{"sym_name", ir_text_attr(b->context, name)},
                {"function_type", mlirTypeAttrGet(type)},
                linkage(b, exported ? MlirLLVMLinkageExternal : MlirLLVMLinkageInternal)});
  return ir_add_block(function, 0, arguments);
}

void ir_import(ir_builder *b, ir_op symbol) {
  ir_named external = linkage(b, MlirLLVMLinkageExternal);
  ir_set(symbol, external.name, external.value);
  const char *type = ir_is(symbol, "llvm.func") ? "function_type" : "global_type";
  IR_CREATE(b, ir_name(symbol), .regions = 1,
            .attrs = {{"sym_name", ir_get(symbol, "sym_name")},
                      {type, ir_get(symbol, type)},
                      {"constant", ir_get(symbol, "constant")},
                      external});
}

const char *ir_referenced_symbol(ir_op op) {
  if (ir_is(op, "llvm.mlir.addressof"))
    return ir_get_text(op, "global_name");
  return ir_is(op, "llvm.call") ? ir_get_text(op, "callee") : NULL;
}

ir_value ir_address_of(ir_builder *b, const char *name) {
  return IR_PURE(b, "llvm.mlir.addressof", .results = IR_TYPES(ir_pointer_type(b)),
                 .attrs = {{"global_name", ir_symbol_attr(b->context, name)}});
}

void ir_call(ir_builder *b, ir_value function, ir_values arguments) {
  LIST(ir_value) operands = {0};
  PUSH(b->arena, operands, function);
  EACH (argument, arguments)
    PUSH(b->arena, operands, argument);
  IR_CREATE(b, "llvm.call", {operands.at, operands.count},
            .attrs = {ir_segments(b->context, 2, (int32_t[]){operands.count, 0}),
                      {"op_bundle_sizes", mlirDenseI32ArrayGet(b->context, 0, NULL)}});
}

static bool is_declared(ir_block module, const char *name) {
  IR_EACH_OP (op, module)
    if (ir_is(op, "llvm.func") && !strcmp(ir_get_text(op, "sym_name"), name))
      return true;
  return false;
}

ir_value ir_call_library(ir_builder *b, const char *name, ir_values arguments, ir_type result) {
  ir_builder end = at_module_end(b);
  ir_type type =
      mlirLLVMFunctionTypeGet(result, arguments.count, ir_types_of(b->arena, arguments).at, false);
  if (!is_declared(end.block, name))
    IR_CREATE(&end, "llvm.func", .regions = 1,
              .attrs = {{"sym_name", ir_text_attr(b->context, name)},
                        {"function_type", mlirTypeAttrGet(type)}});
  return IR_PURE(b, "llvm.call", arguments, IR_TYPES(result),
                 .attrs = {{"callee", ir_symbol_attr(b->context, name)},
                           ir_segments(b->context, 2, (int32_t[]){arguments.count, 0}),
                           {"op_bundle_sizes", mlirDenseI32ArrayGet(b->context, 0, NULL)}});
}

typedef struct {
  ir_builder entry;
  ir_op function;
  map inside;
  LIST(ir_value) captured;
} closure;

// A constant, or a step from one other value. LLVM folds these into addresses and ranges if it sees
// them, where each would otherwise take a register. An offset in bytes is a buffer's place, which
// is all that sets many functions apart.
static bool is_worth_repeating(const closure *c, ir_op op) {
  int64_t known;
  if (ir_is(op, "llvm.getelementptr"))
    return !IR_SAME(mlirTypeAttrGetValue(ir_get(op, "elem_type")), ir_int_type(&c->entry, 8));
  return strncmp(ir_name(op), "arith.", 6) == 0 && ir_operand_count(op) == 2 &&
         (ir_known(ir_operand(op, 0), &known) || ir_known(ir_operand(op, 1), &known));
}

enum { MOST_REPEATED_STEPS = 6 };

static ir_value captured(closure *c, ir_value value, int steps) {
  if (IR_SAME(enclosing(ir_block_of(value), "llvm.func"), c->function) ||
      map_get(&c->inside, value.ptr))
    return ir_mapped(&c->inside, value);
  ir_op op = ir_definition(value);
  if (!IR_NULL(op) &&
      (!ir_operand_count(op) || (steps < MOST_REPEATED_STEPS && is_worth_repeating(c, op)))) {
    for (int i = 0; i < ir_operand_count(op); i++)
      captured(c, ir_operand(op, i), steps + 1);
    return ir_result(ir_clone(&c->entry, op, &c->inside), 0);
  }
  ir_builder *b = &c->entry;
  ir_value cell =
      ir_offset(b, ir_argument(b->block, 0), ir_int_type(b, 64), ir_i64(b, c->captured.count));
  PUSH(b->arena, c->captured, value);
  ir_map(b->arena, &c->inside, value, ir_load(b, ir_type_of(value), cell, IR_NONE));
  return ir_mapped(&c->inside, value);
}

static void capture_in(closure *c, ir_block block) {
  IR_EACH_OP (op, block) {
    // As late as is sure to come before all uses, so that few values are live at once.
    if (IR_SAME(block, c->entry.block))
      c->entry.before = op;
    for (int i = 0; i < ir_operand_count(op); i++)
      mlirOperationSetOperand(op, i, captured(c, ir_operand(op, i), 0));
    for (int i = 0; i < mlirOperationGetNumRegions(op); i++) {
      ir_block inner = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i));
      if (!IR_NULL(inner))
        capture_in(c, inner);
    }
  }
}

ir_value ir_capture(ir_builder *b, ir_block body) {
  closure c = {ir_at_start(b->arena, body), mlirBlockGetParentOperation(body)};
  capture_in(&c, body);
  return ir_stack_of(b, (ir_values){c.captured.at, c.captured.count});
}
