// Programs built from C: their types, their text, and their errors.
#include "../testing.h"
#include "cotan/control.h"

static ct_context *context;
static ct_module *module;
static ct_builder *f;

static int set_up(__attribute__((unused)) void **state) {
  context = ct_context_create();
  module = ct_module_create(context);
  f = ct_define(module, "f");
  return !f;
}

static int tear_down(__attribute__((unused)) void **state) {
  ct_return(f, (ct_values){0});
  ct_context_destroy(context);
  return 0;
}

static ct_function *finish(ct_values results) {
  ct_function *function = ct_return(f, results);
  f = NULL;
  return function;
}

static ct_value vector(ct_dtype dtype, int64_t extent) {
  return ct_argument(f, CT_TYPE(dtype, extent));
}

static void assert_type(ct_type actual, ct_type expected) {
  assert_null(ct_error(context));
  assert_int_equal(actual.dtype, expected.dtype);
  assert_int_equal(actual.rank, expected.rank);
  assert_memory_equal(actual.extents, expected.extents, sizeof actual.extents);
}

// Checks that building `x` failed with this message, and starts another function.
static void assert_refused(ct_value x, const char *message) {
  assert_null(x);
  assert_null(finish(CT_VALUES(x)));
  assert_int_equal(ct_error_status(context), CT_INVALID_PROGRAM);
  assert_contains(ct_error(context), message);
  f = ct_define(module, "f");
}

TEST(text_parses_again) {
  ct_value w = ct_argument(f, CT_TYPE(CT_F32, 3, 2));
  ct_value x = ct_argument(f, CT_TYPE(CT_F32, CT_DYNAMIC, 3));
  assert_non_null(finish(CT_VALUES(ct_mean(ct_tanh(ct_matmul(x, w)), CT_INTS(-1)))));
  const char *text = ct_module_text(module);
  assert_contains(text, "ct.matmul %arg1, %arg0");
  const ct_signature *signature = ct_function_signature(ct_lookup(ct_parse(context, text), "f"));
  assert_string_equal(signature->name, "f");
  assert_int_equal(signature->argument_count, 2);
  assert_type(signature->arguments[1], CT_TYPE(CT_F32, CT_DYNAMIC, 3));
  assert_type(signature->results[0], CT_TYPE(CT_F32, CT_DYNAMIC));
}

TEST(weak_scalars_take_a_dtype) {
  ct_value small = vector(CT_I32, 2), single = vector(CT_F32, 2);
  assert_type(ct_type_of(ct_add(small, ct_int(f, 1))), CT_TYPE(CT_I32, 2));
  assert_type(ct_type_of(ct_mul(single, ct_exp(ct_float(f, 1)))), CT_TYPE(CT_F32, 2));
  ct_value still_weak = ct_add(small, ct_float(f, 0.5));
  assert_type(ct_type_of(still_weak), CT_TYPE(CT_F64, 2));
  assert_type(ct_type_of(ct_add(still_weak, single)), CT_TYPE(CT_F32, 2));
  assert_type(ct_type_of(ct_add(ct_cast(still_weak, CT_F64), single)), CT_TYPE(CT_F64, 2));
  assert_refused(ct_add(small, ct_int(f, INT64_C(1) << 31)), "2147483648 does not fit in i32");
}

TEST(equal_ops_are_one_value) {
  ct_value x = ct_argument(f, CT_TYPE(CT_F32, 2, 3));
  assert_ptr_equal(ct_sum(x, CT_INTS(-1, 0)), ct_sum(x, CT_ALL));
  assert_ptr_not_equal(ct_add(x, ct_float(f, 0.0)), ct_add(x, ct_float(f, -0.0)));
}

TEST(extents_are_values) {
  ct_value x = ct_argument(f, CT_TYPE(CT_F32, CT_DYNAMIC, 6));
  assert_type(ct_type_of(ct_iota(ct_dim(x, 1), CT_I32)), CT_TYPE(CT_I32, 6));
  assert_ptr_equal(ct_dim(ct_iota(ct_dim(x, 0), CT_F32), 0), ct_dim(ct_exp(x), 0));
  assert_type(ct_type_of(ct_reshape(x, CT_INTS(2, CT_DYNAMIC))), CT_TYPE(CT_F32, 2, CT_DYNAMIC));
  assert_type(ct_type_of(ct_slice(x, 1, INT64_MAX, INT64_MIN, -4)), CT_TYPE(CT_F32, CT_DYNAMIC, 2));
  assert_refused(ct_iota(ct_argument(f, CT_SCALAR(CT_I64)), CT_F32), "computed from constants");
}

TEST(the_first_error_names_its_place) {
  ct_value x = vector(CT_F32, 3), y = vector(CT_F32, 4);
  ct_locate(f, "model.c", 12);
  ct_value sum = ct_add(x, y);
  assert_null(ct_sum(x, CT_INTS(7)));
  assert_refused(ct_exp(sum),
                 "model.c:12:1: error: ct.add: cannot broadcast tensor<3xf32> with tensor<4xf32>");
  assert_null(ct_error(context));
  assert_non_null(finish(CT_VALUES(vector(CT_F32, 3))));
}

TEST(nulls_pass_along) {
  assert_null(ct_define(NULL, "f"));
  assert_null(ct_argument(NULL, CT_SCALAR(CT_F32)));
  assert_null(ct_pad(NULL, NULL, CT_INTS(1), CT_INTS(1)));
  assert_null(ct_reshape(NULL, CT_INTS(CT_DYNAMIC)));
  assert_null(ct_iota(NULL, CT_F32));
  assert_null(ct_full_like(NULL, 1));
  assert_null(ct_at(ct_scan(NULL, (ct_scan_options){0}), 0));
  assert_null(ct_at(ct_invoke(f, NULL, (ct_values){0}), 0));
  assert_null(ct_grad(NULL, CT_ARGS(0)));
  assert_null(ct_error(context));
  assert_refused(ct_add(vector(CT_F32, 1), NULL), "ct_return: result 0 is null");
}

TEST(bad_arguments_are_refused) {
  int64_t ones[CT_MAX_RANK + 1];
  for (int i = 0; i <= CT_MAX_RANK; i++)
    ones[i] = 1;
  assert_refused(vector(CT_F32, -2), "the extent -2 is negative");
  assert_refused(vector(CT_DTYPE_COUNT, 1), "is not a dtype");
  assert_refused(ct_cast(vector(CT_F32, 1), CT_DTYPE_COUNT), "is not a dtype");
  assert_refused(ct_argument(f, (ct_type){CT_F32, 33}), "rank 33 is not between 0 and 32");
  assert_refused(ct_reshape(vector(CT_F32, 1), (ct_ints){33, ones}), "rank 33 is not between");
  assert_refused(ct_expand_dims(ct_reshape(vector(CT_F32, 1), (ct_ints){32, ones}), 0), "rank 33");
  assert_refused(ct_constant(f, CT_TYPE(CT_I64, CT_DYNAMIC), ones), "no dynamic extent");
  assert_refused(ct_constant(f, CT_TYPE(CT_I64, 2), NULL), "the elements are null");
  assert_refused(ct_check(vector(CT_F32, 1), vector(CT_BOOL, 1), NULL), "'message' is null");
}

TEST(functions_keep_apart) {
  ct_builder *g = ct_define(module, "g");
  ct_value foreign = ct_argument(g, CT_SCALAR(CT_F32));
  assert_refused(ct_add(vector(CT_F32, 1), foreign), "operand 1 belongs to another function");
  ct_function *callee = ct_return(g, CT_VALUES(ct_exp(foreign)));

  assert_type(ct_type_of(ct_at(ct_invoke(f, callee, CT_VALUES(ct_float(f, 1))), 0)),
              CT_SCALAR(CT_F32));
  assert_refused(ct_at(ct_invoke(f, callee, CT_VALUES(vector(CT_F32, 2))), 0),
                 "@g's argument 0 is tensor<2xf32>, but is declared as tensor<f32>");
  ct_function *elsewhere = ct_lookup(ct_parse(context, ct_module_text(module)), "g");
  assert_refused(ct_at(ct_invoke(f, elsewhere, (ct_values){0}), 0), "@g is in another module");

  assert_null(ct_return(ct_define(module, "g"), (ct_values){0}));
  assert_contains(ct_error(context), "the module already has @g");
  assert_null(ct_define(module, ""));
  assert_contains(ct_error(context), "a function needs a name");
}

TEST(ops_build_by_name) {
  ct_value x = ct_argument(f, CT_TYPE(CT_F32, CT_DYNAMIC, 3));
  ct_attributes none = {0};
  assert_ptr_equal(ct_build(f, "roll", CT_VALUES(x),
                            CT_ATTRIBUTES({"axis", CT_INTS(-1)}, {"shift", CT_INTS(2)}), NULL),
                   ct_roll(x, 2, 1));
  assert_ptr_equal(ct_build(f, "iota", CT_VALUES(ct_dim(x, 0)), none, &CT_TYPE(CT_I32, CT_DYNAMIC)),
                   ct_iota(ct_dim(x, 0), CT_I32));
  assert_refused(ct_build(f, "cast", CT_VALUES(x), none, NULL), "ct.cast: reads its result's type");
  assert_refused(ct_build(f, "cot", (ct_values){0}, none, NULL), "there is no op 'cot'");
  assert_refused(ct_build(f, "scan", (ct_values){0}, none, NULL), "has a body; call ct_scan");
}

TEST(the_table_describes_each_op) {
  int count = 0;
  for (ct_op_info op; (op = ct_op_at(count)).name; count++) {
    assert_int_equal(op.summary[strlen(op.summary) - 1], '.');
    assert_int_equal(strspn(op.operands, "tcia*"), strlen(op.operands));
    for (int earlier = 0; earlier < count; earlier++)
      assert_string_not_equal(ct_op_at(earlier).name, op.name);
  }
  assert_true(count > 0);
  assert_null(ct_op_at(-1).name);
}

// Adds each slice to the carry, and keeps that slice in `data`.
static void accumulate(const ct_value *in, ct_value *out, void *data) {
  out[0] = out[1] = ct_add(in[0], in[1]);
  *(ct_value *)data = in[1];
}

static void forget_output(const ct_value *in, ct_value *out, void *data) {
  (void)in, (void)out, (void)data;
}

static void add_argument(const ct_value *in, ct_value *out, void *data) {
  (void)in, (void)data;
  out[0] = vector(CT_F32, 1);
}

static ct_value scan_with(void (*step)(const ct_value *, ct_value *, void *), ct_value stack) {
  ct_value slice;
  return ct_at(ct_scan(f, (ct_scan_options){CT_VALUES(ct_int(f, 0)), CT_VALUES(stack), .y_count = 1,
                                            .step = step, .data = &slice}),
               0);
}

TEST(a_scan_promotes_its_carry) {
  ct_value slice, stack = vector(CT_F32, CT_DYNAMIC);
  ct_values results =
      ct_scan(f, (ct_scan_options){CT_VALUES(ct_int(f, 0)), CT_VALUES(stack), .y_count = 1,
                                   .step = accumulate, .data = &slice});
  assert_type(ct_type_of(ct_at(results, 0)), CT_SCALAR(CT_F32));
  assert_ptr_equal(ct_dim(ct_at(results, 1), 0), ct_dim(stack, 0));
  assert_refused(ct_exp(slice), "operand 0 belongs to the step of a loop that has ended");
}

TEST(bad_scans_are_refused) {
  assert_refused(scan_with(NULL, vector(CT_F32, 2)), "ct.scan: needs a callback for each body");
  assert_refused(scan_with(accumulate, ct_float(f, 1)), "stack 0 is a scalar");
  assert_refused(scan_with(forget_output, vector(CT_F32, 2)), "ct.scan: output 0 is null");
  assert_refused(scan_with(add_argument, vector(CT_F32, 2)),
                 "cannot add an argument from the step");
}

TEST(derivatives_have_their_signatures) {
  ct_value x = vector(CT_F32, CT_DYNAMIC), n = vector(CT_I32, 2), y = vector(CT_F64, 3);
  ct_function *loss = finish(CT_VALUES(ct_sum(ct_exp(x), CT_ALL), n, y));
  const ct_signature *grad = ct_function_signature(ct_grad(loss, CT_ARGS(2, 0)));
  assert_int_equal(grad->result_count, 2);
  assert_type(grad->results[0], CT_TYPE(CT_F64, 3));
  const ct_signature *both = ct_function_signature(ct_value_and_grad(loss, CT_ARGS(0)));
  assert_int_equal(both->result_count, 4);
  assert_string_not_equal(both->name, grad->name);
  const ct_signature *jvp = ct_function_signature(ct_jvp(loss, CT_ARGS(0)));
  assert_int_equal(jvp->argument_count, 4);
  assert_int_equal(jvp->result_count, 5);
  const ct_signature *vjp = ct_function_signature(ct_vjp(loss, CT_ARGS(0)));
  assert_int_equal(vjp->argument_count, 5);
  assert_type(vjp->results[3], CT_TYPE(CT_F32, CT_DYNAMIC));
  assert_non_null(ct_parse(context, ct_module_text(module)));

  assert_null(ct_jvp(loss, CT_ARGS(1)));
  assert_contains(ct_error(context), "cannot differentiate by argument 1 of @f, tensor<2xi32>");
  assert_null(ct_jvp(loss, CT_ARGS(3)));
  assert_contains(ct_error(context), "@f has no argument 3");
}

static void add_index(const ct_value *in, ct_value *out, __attribute__((unused)) void *data) {
  out[0] = ct_add(in[1], in[0]);
}

TEST(bad_control_flow_is_refused) {
  ct_block step = {add_index}, nothing = {0};
  ct_value x = vector(CT_F32, 2);
  assert_refused(ct_at(ct_fori(ct_int(f, 0), x, CT_VALUES(x), step, 0), 0),
                 "the bounds must be integer scalars, and are tensor<i64> and tensor<2xf32>");
  x = vector(CT_F32, 2);
  assert_refused(ct_at(ct_fori(ct_int(f, 0), ct_int(f, 3), CT_VALUES(x), step, -1), 0),
                 "'snapshots' must be between 0 and 2^31");
  assert_refused(ct_at(ct_switch(ct_int(f, 0), 1, 1, &nothing), 0), "needs a callback");
  assert_refused(ct_at(ct_switch(ct_int(f, 0), 1, 0, NULL), 0), "needs a body, and has 0");

  ct_function *own = finish(CT_VALUES(vector(CT_F32, 2)));
  ct_builder *other = ct_define(ct_module_create(context), "rule");
  assert_null(ct_custom_jvp(own, ct_return(other, (ct_values){0})));
  assert_contains(ct_error(context), "the rule @rule is in another module than @f");
}

int main(void) {
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
  const struct CMUnitTest tests[] = {
      CASE(text_parses_again),
      CASE(weak_scalars_take_a_dtype),
      CASE(equal_ops_are_one_value),
      CASE(extents_are_values),
      CASE(the_first_error_names_its_place),
      CASE(nulls_pass_along),
      CASE(bad_arguments_are_refused),
      CASE(functions_keep_apart),
      CASE(ops_build_by_name),
      CASE(the_table_describes_each_op),
      CASE(a_scan_promotes_its_carry),
      CASE(bad_scans_are_refused),
      CASE(bad_control_flow_is_refused),
      CASE(derivatives_have_their_signatures),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
