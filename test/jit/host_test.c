// What a host adds to a program: functions, plug-ins, totals, and names.
#include "cotan.h"
#include "test/testing.h"

#include <math.h>
#include <stdio.h>

static ct_context *context;
static const int64_t three[] = {3};

static ct_builder *define(const char *name) {
  return ct_define(ct_module_create(context), name);
}

// Runs a function of three f64 that gives a scalar and its gradient.
static ct_status run(ct_function *function, ct_options options, double x[3], double results[4],
                     ct_failure *failure) {
  ct_kernel *kernel = ct_compile(ct_value_and_grad(function, CT_ARGS(0)), &options);
  if (!kernel)
    fail_msg("%s", ct_error(context));
  DLTensor input = ct_tensor(x, CT_F64, 1, three);
  DLTensor outputs[] = {ct_tensor(results, CT_F64, 0, NULL),
                        ct_tensor(results + 1, CT_F64, 1, three)};
  ct_status status = ct_call(kernel, &input, 1, outputs, 2, failure);
  ct_kernel_destroy(kernel);
  return status;
}

static void assert_results(const double results[4], const double expected[4]) {
  for (int i = 0; i < 4; i++)
    assert_true(results[i] == expected[i]);
}

static int cube(const double *x, double *y, void *calls) {
  ++*(int *)calls;
  for (int i = 0; i < 3; i++)
    y[i] = x[i] * x[i] * x[i];
  return isnan(x[0]) ? 7 : 0;
}

static int cube_pullback(const double *x, const double *dy, double *dx, void *unused) {
  (void)unused;
  for (int i = 0; i < 3; i++)
    dx[i] = 3 * x[i] * x[i] * dy[i];
  return 0;
}

// The sum of the cubes, with the host computing both sweeps.
static ct_function *sum_of_cubes(void) {
  ct_module *module = ct_module_create(context);
  ct_type type = CT_TYPE(CT_F64, 3);
  ct_function *parts[3];
  for (int i = 0; i < 2; i++) {
    ct_builder *b = ct_define(module, i ? "forward" : "cube");
    ct_value x = ct_argument(b, type), y = ct_host_call(b, "cube", CT_VALUES(x), type);
    parts[i] = ct_return(b, i ? CT_VALUES(y, x) : CT_VALUES(y));
  }
  ct_builder *b = ct_define(module, "backward");
  ct_value x = ct_argument(b, type), dy = ct_argument(b, type);
  parts[2] = ct_return(b, CT_VALUES(ct_host_call_like("pullback", CT_VALUES(x, dy), x)));
  b = ct_define(module, "total");
  x = ct_argument(b, type);
  ct_values cubes = ct_invoke(b, ct_custom_vjp(parts[0], parts[1], parts[2]), CT_VALUES(x));
  return ct_return(b, CT_VALUES(ct_sum(ct_at(cubes, 0), CT_ALL)));
}

TEST(calls_plain_functions_with_their_rules) {
  for (int oracle = 0; oracle < 2; oracle++) {
    int calls = 0;
    ct_host_function functions[] = {{"cube", (ct_code)cube, .data = &calls},
                                    {"pullback", (ct_code)cube_pullback}};
    ct_options options = {.oracle = oracle, .host_functions = functions, .host_function_count = 2};
    double results[4];
    ct_failure failure;
    assert_int_equal(run(sum_of_cubes(), options, (double[]){1, 2, 3}, results, NULL), CT_OK);
    assert_results(results, (double[]){36, 3, 12, 27});
    assert_int_equal(calls, 1);
    assert_int_equal(run(sum_of_cubes(), options, (double[]){NAN, 2, 3}, results, &failure),
                     CT_RUNTIME_ERROR);
    assert_contains(failure.message, "the host's function 'cube' failed: it returned 7");
  }
}

TEST(refuses_a_wrong_list_of_functions) {
  ct_options options = {.host_functions = &(ct_host_function){"cube"}, .host_function_count = 1};
  assert_null(ct_compile(sum_of_cubes(), &options));
  assert_contains(ct_error(context), "host function 0 needs either `code` or `call`");
  options.host_function_count = -1;
  assert_null(ct_compile(sum_of_cubes(), &options));
  assert_contains(ct_error(context), "the count of host functions is negative");
}

TEST(refuses_a_call_past_its_limits) {
  enum { MANY = 129, LONG = 256 };
  ct_builder *b = define("f");
  ct_value values[MANY];
  for (int i = 0; i < MANY; i++)
    values[i] = ct_int(b, i);
  ct_print(b, "", (ct_values){MANY, values});
  assert_null(ct_return(b, CT_VALUES(values[0])));
  assert_contains(ct_error(context), "ct.print: passes 129 tensors, and the limit is 128");
  char name[LONG + 1] = {0};
  b = define("f");
  ct_value y = ct_host_call(b, memset(name, 'n', LONG), (ct_values){0}, CT_SCALAR(CT_F32));
  assert_null(ct_return(b, CT_VALUES(y)));
  assert_contains(ct_error(context), "ct.host_call: a name has at most 255 bytes");
  assert_null(ct_parse(context, "func.func @f() {\n"
                                "  ct.host_call {name = \"g\", more = 1} : () -> tensor<f32>\n"
                                "  return\n}"));
  assert_contains(ct_error(context), "'more' must be between 0 and the number of operands");
}

static bool log_first(void *log, const ct_host_request *request, ct_failure *failure) {
  (void)failure;
  return snprintf(log, 32, "%s %g", request->message, *(double *)request->inputs[0].data) > 0;
}

TEST(prints_a_value_that_nothing_else_reads) {
  ct_builder *b = define("f");
  ct_value x = ct_argument(b, CT_TYPE(CT_F64, 3));
  ct_print(b, "largest", CT_VALUES(ct_max(x, CT_ALL)));
  char log[32] = "";
  ct_options options = {.host_functions = &(ct_host_function){.call = log_first, .data = log},
                        .host_function_count = 1};
  run(ct_return(b, CT_VALUES(ct_sum(x, CT_ALL))), options, (double[]){1, 5, 3}, (double[4]){0},
      NULL);
  assert_string_equal(log, "largest 5");
}

typedef struct {
  volatile sig_atomic_t stop;
  int steps, last_step;
} countdown;

static int count_step(const double *x, double *y, void *data) {
  countdown *c = data;
  *y = *x + 1;
  c->stop = ++c->steps == c->last_step;
  return 0;
}

static void call_count_step(const ct_value *in, ct_value *out, void *unused) {
  (void)unused;
  out[0] = ct_host_call_like("count", CT_VALUES(in[1]), in[1]);
}

TEST(stops_a_loop_after_the_step_that_sets_the_flag) {
  ct_builder *b = define("f");
  ct_value x = ct_argument(b, CT_SCALAR(CT_F64));
  ct_function *f = ct_return(
      b, ct_fori(ct_int(b, 0), ct_int(b, 10), CT_VALUES(x), (ct_block){call_count_step}, 0));
  for (int oracle = 0; oracle < 2; oracle++) {
    countdown c = {.last_step = 3};
    ct_host_function count = {"count", (ct_code)count_step, .data = &c};
    ct_kernel *kernel = ct_compile(
        f, &(ct_options){.oracle = oracle, .host_functions = &count, .host_function_count = 1});
    double first = 0, last = 0;
    DLTensor in = ct_tensor(&first, CT_F64, 0, NULL), out = ct_tensor(&last, CT_F64, 0, NULL);
    assert_int_equal(ct_call_until(kernel, &in, 1, &out, 1, &c.stop, NULL), CT_STOPPED);
    assert_int_equal(c.steps, 3);
    c.stop = 0;
    assert_int_equal(ct_call_until(kernel, &in, 1, &out, 1, &c.stop, NULL), CT_OK);
    assert_true(last == 10);
    ct_kernel_destroy(kernel);
  }
}

TEST(finds_a_nan) {
  ct_builder *b = define("f");
  ct_value y = ct_sum(ct_log(ct_argument(b, CT_TYPE(CT_F64, 3))), CT_ALL);
  ct_failure failure;
  assert_int_equal(run(ct_return(b, CT_VALUES(y)), (ct_options){.debug_nans = true},
                       (double[]){1, -1, 1}, (double[4]){0}, &failure),
                   CT_FOUND_NAN);
  assert_contains(failure.message, "ct.log made a NaN");
}

TEST(accumulates_gradients_across_calls) {
  ct_builder *b = define("f");
  ct_value w = ct_argument(b, CT_TYPE(CT_F32, 3)), i = ct_argument(b, CT_TYPE(CT_I32, 1));
  ct_function *f =
      ct_return(b, CT_VALUES(ct_sum(ct_square(ct_take_along_axis(w, i, 0)), CT_ALL), i));
  ct_kernel *kernel = ct_compile(ct_value_and_grad(f, CT_ARGS(0)), NULL);
  float loss = 0, spaced[5] = {100, -1, 0, -1, 0};
  int32_t index = 0, last = 0;
  DLTensor inputs[] = {ct_tensor((float[]){1, 2, 3}, CT_F32, 1, three),
                       ct_tensor(&index, CT_I32, 1, (int64_t[]){1})};
  DLTensor totals[] = {ct_tensor(&loss, CT_F32, 0, NULL),
                       ct_tensor(&last, CT_I32, 1, (int64_t[]){1}),
                       ct_tensor(spaced, CT_F32, 1, three)};
  totals[2].strides = (int64_t[]){2};
  const int32_t indices[] = {0, 2, 2, 9};
  for (int k = 0; k < 4; k++) {
    index = indices[k];
    assert_int_equal(ct_call_accumulating(kernel, inputs, 2, totals, 3, NULL),
                     index < 3 ? CT_OK : CT_RUNTIME_ERROR);
  }
  assert_true(loss == 19 && last == 2);
  assert_memory_equal(spaced, ((float[]){102, -1, 0, -1, 12}), sizeof spaced);
  totals[2] = inputs[0];
  assert_int_equal(ct_call_accumulating(kernel, inputs, 2, totals, 3, NULL), CT_INVALID_ARGUMENT);
  ct_kernel_destroy(kernel);
}

TEST(converts_between_rows_and_columns) {
  const int64_t shape[] = {2, 3};
  int64_t strides[2];
  int16_t rows[] = {1, 2, 3, 4, 5, 6}, columns[6];
  DLTensor from = ct_tensor(rows, CT_I16, 2, shape);
  DLTensor to = ct_tensor_column_major(columns, CT_I16, 2, shape, strides);
  assert_int_equal(ct_tensor_copy(&to, &from, NULL), CT_OK);
  assert_memory_equal(columns, ((int16_t[]){1, 4, 2, 5, 3, 6}), sizeof columns);

  ct_failure failure;
  to.data = rows;
  ct_tensor_copy(&to, &from, &failure);
  assert_contains(failure.message, "the destination overlaps");
  to.data = NULL;
  ct_tensor_copy(&to, &from, &failure);
  assert_contains(failure.message, "its data is null");
  to = ct_tensor(columns, CT_I16, 1, three);
  ct_tensor_copy(&to, &from, &failure);
  assert_contains(failure.message, "cannot copy tensor<2x3xi16> to tensor<3xi16>");
}

TEST(selects_and_contracts_by_name) {
  ct_builder *b = define("f");
  ct_value x = ct_name_axes(ct_argument(b, CT_TYPE(CT_F64, 3)), "channel[red,green,blue]");
  ct_value squares = ct_expr(b, "v**2", "v", CT_VALUES(x));
  assert_string_equal(ct_axis_names(squares), "channel[red, green, blue]");
  assert_int_equal(ct_axis_named(squares, "channel"), 0);
  ct_value dot = ct_tensordot_named(x, ct_name_axes(x, "k"), "channel", "k");
  ct_value y = ct_named(ct_sub(dot, ct_select(squares, "channel", "green")), "others");
  double results[4];
  run(ct_return(b, CT_VALUES(y)), (ct_options){0}, (double[]){1, 2, 3}, results, NULL);
  assert_results(results, (double[]){10, 2, 0, 6});
}

TEST(loads_a_plugin_into_a_context_in_use) {
  assert_int_equal(ct_load_plugin(EXAMPLE_PLUGIN, NULL), CT_OK);
  ct_builder *b = define("f");
  ct_value x = ct_argument(b, CT_TYPE(CT_F64, 3));
  ct_value y = ct_sum(ct_build(b, "softsign", CT_VALUES(x), (ct_attributes){0}, NULL), CT_ALL);
  ct_function *f = ct_transform(ct_return(b, CT_VALUES(y)), "clip-gradients", "limit=0.5");
  double results[4];
  run(f, (ct_options){0}, (double[]){0, 1, -3}, results, NULL);
  assert_results(results, (double[]){-0.25, 0.5, 0.125, 0.03125});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(calls_plain_functions_with_their_rules),
      cmocka_unit_test(refuses_a_wrong_list_of_functions),
      cmocka_unit_test(refuses_a_call_past_its_limits),
      cmocka_unit_test(prints_a_value_that_nothing_else_reads),
      cmocka_unit_test(stops_a_loop_after_the_step_that_sets_the_flag),
      cmocka_unit_test(finds_a_nan),
      cmocka_unit_test(accumulates_gradients_across_calls),
      cmocka_unit_test(converts_between_rows_and_columns),
      cmocka_unit_test(selects_and_contracts_by_name),
      cmocka_unit_test(loads_a_plugin_into_a_context_in_use),
  };
  context = ct_context_create();
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  ct_context_destroy(context);
  return failures != 0;
}
