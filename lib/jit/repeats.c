#include "jit/repeats.h"

#include "ir/build.h"

void drop_repeats(arena *a, ir_op function, int *holders) {
  map known = {0};
  ir_values arguments = ir_arguments(a, ir_body(function));
  EACH (argument, arguments)
    map_put(a, &known, argument.ptr, arena_copy(a, &argument_at, 1, sizeof(int)));
  LIST(ir_value) kept = {0};
  ir_op end = ir_terminator(ir_body(function));
  ir_values results = ir_operands(a, end);
  EACH (result, results) {
    const int *holder = map_get(&known, result.ptr);
    holders[result_at] = holder ? *holder : arguments.count + kept.count;
    if (!holder) {
      map_put(a, &known, result.ptr, &holders[result_at]);
      PUSH(a, kept, result);
    }
  }
  ir_builder b = ir_before(a, end);
  ir_return(&b, (ir_values){kept.at, kept.count});
  mlirOperationDestroy(end);
}
