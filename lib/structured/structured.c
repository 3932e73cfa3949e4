#include "structured/structured.h"

static ir_attr iterator(MlirContext context, bool reduces) {
  return mlirAttributeParseGet(context, ir_string(reduces ? "#linalg.iterator_type<reduction>"
                                                          : "#linalg.iterator_type<parallel>"));
}

ir_op structured_generic(ir_builder *b, ir_values inputs, ir_value output,
                         const MlirAffineMap *maps, uint64_t reductions) {
  int count = inputs.count + 1;
  ir_value *operands = NEW(b->arena, ir_value, count);
  ir_type *elements = NEW(b->arena, ir_type, count);
  ir_attr *map_attrs = NEW(b->arena, ir_attr, count);
  for (int i = 0; i < count; i++) {
    operands[i] = i < inputs.count ? inputs.at[i] : output;
    elements[i] = ir_element(ir_type_of(operands[i]));
    map_attrs[i] = mlirAffineMapAttrGet(maps[i]);
  }
  int loops = (int)mlirAffineMapGetNumDims(maps[0]);
  ir_attr *iterators = NEW(b->arena, ir_attr, loops);
  ir_attr kinds[2] = {0};
  for (int d = 0; d < loops; d++) {
    bool reduces = reductions >> d & 1;
    if (IR_NULL(kinds[reduces]))
      kinds[reduces] = iterator(b->context, reduces);
    iterators[d] = kinds[reduces];
  }
  ir_op generic =
      IR_CREATE(b, "linalg.generic", {operands, count}, IR_TYPES(ir_type_of(output)), .regions = 1,
                .attrs = {{"indexing_maps", mlirArrayAttrGet(b->context, count, map_attrs)},
                          {"iterator_types", mlirArrayAttrGet(b->context, loops, iterators)},
                          ir_segments(b->context, 2, (int32_t[]){inputs.count, 1})});
  ir_add_block(generic, 0, (ir_types){elements, count});
  return generic;
}

uint64_t structured_reductions(ir_op generic) {
  // The output's map is a projected permutation, which leaves out just the loops that reduce.
  MlirAffineMap output = structured_map(generic, ir_operand_count(generic) - 1);
  uint64_t reductions = 0;
  for (int d = 0; d < mlirAffineMapGetNumDims(output); d++)
    reductions |= UINT64_C(1) << d;
  for (int axis = 0; axis < mlirAffineMapGetNumResults(output); axis++)
    reductions &=
        ~(UINT64_C(1) << mlirAffineDimExprGetPosition(mlirAffineMapGetResult(output, axis)));
  return reductions;
}

MlirAffineMap structured_map(ir_op op, int i) {
  if (ir_is(op, "ctl.scatter"))
    return mlirAffineMapAttrGetValue(ir_get(op, "map"));
  return mlirAffineMapAttrGetValue(
      ir_item(ir_get(op, ir_is(op, "ctl.view") ? "maps" : "indexing_maps"), i));
}
