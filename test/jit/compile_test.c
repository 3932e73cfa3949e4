// The C API from text to results, as a host uses it.
#include "cotan.h"
#include "test/testing.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// Enough work to be divided among threads.
enum { LARGE = 1 << 18, HOSTS = 4 };

static ct_context *context;

static ct_builder *define(const char *name) {
  return ct_define(ct_module_create(context), name);
}

static ct_kernel *compile(ct_function *function, ct_options options) {
  ct_kernel *kernel = ct_compile(function, &options);
  if (!kernel)
    fail_msg("%s", ct_error(context));
  return kernel;
}

static void assert_error(ct_kernel *kernel, ct_status status, const char *message) {
  assert_null(kernel);
  assert_int_equal(ct_error_status(context), status);
  assert_contains(ct_error(context), message);
}

// x -> (x . x, 2x)
static ct_function *square_and_gradient(int64_t count) {
  ct_builder *f = define("square");
  ct_value x = ct_argument(f, CT_TYPE(CT_F64, count));
  return ct_value_and_grad(ct_return(f, CT_VALUES(ct_sum(ct_mul(x, x), CT_ALL))), CT_ARGS(0));
}

// Small whole numbers add exactly in any order.
static bool squares_rightly(const ct_kernel *kernel, int64_t count, int seed) {
  double *x = calloc((size_t)(2 * count) + 1, sizeof *x);
  double *dx = x + count;
  double value = -1, expected = 0;
  for (int64_t i = 0; i < count; i++) {
    x[i] = (double)((i + seed) % 7);
    expected += x[i] * x[i];
  }
  DLTensor input = ct_tensor(x, CT_F64, 1, &count);
  DLTensor outputs[] = {ct_tensor(&value, CT_F64, 0, NULL), ct_tensor(dx, CT_F64, 1, &count)};
  bool right = ct_call(kernel, &input, 1, outputs, 2, NULL) == CT_OK && value == expected;
  for (int64_t i = 0; i < count; i++)
    right = right && dx[i] == 2 * x[i];
  free(x);
  return right;
}

TEST(runs_at_any_size_under_every_option) {
  const ct_options options[] = {
      {0}, {.oracle = true}, {.threads = 1}, {.threads = 5}, {.target = "cpu"}};
  const int64_t sizes[] = {0, 1, 17, 1000, LARGE + 3};
  for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
    ct_kernel *kernel = compile(square_and_gradient(CT_DYNAMIC), options[i]);
    for (size_t j = 0; j < sizeof sizes / sizeof *sizes; j++)
      assert_true(squares_rightly(kernel, sizes[j], 1));
    ct_kernel_destroy(kernel);
  }
}

TEST(omits_repeated_results_when_asked) {
  ct_builder *f = define("repeats");
  ct_value x = ct_argument(f, CT_TYPE(CT_F64, 1)), square = ct_mul(x, x);
  ct_function *function = ct_return(f, CT_VALUES(x, square, square, ct_add(x, x)));
  ct_kernel *whole = compile(function, (ct_options){0});
  assert_memory_equal(ct_kernel_holders(whole), ((int[]){1, 2, 3, 4}), 4 * sizeof(int));
  ct_kernel_destroy(whole);

  ct_kernel *kernel = compile(function, (ct_options){.omits_repeats = true});
  assert_memory_equal(ct_kernel_holders(kernel), ((int[]){0, 1, 1, 2}), 4 * sizeof(int));
  double values[] = {3, 0, 0};
  int64_t one = 1;
  DLTensor tensors[3];
  for (int i = 0; i < 3; i++)
    tensors[i] = ct_tensor(&values[i], CT_F64, 1, &one);
  assert_int_equal(ct_call(kernel, tensors, 1, tensors + 1, 2, NULL), CT_OK);
  assert_true(values[1] == 9 && values[2] == 6);
  ct_kernel_destroy(kernel);
}

TEST(outlives_its_context) {
  ct_kernel *kernel = compile(square_and_gradient(CT_DYNAMIC), (ct_options){0});
  ct_context_destroy(context);
  context = ct_context_create();
  const ct_signature *signature = ct_kernel_signature(kernel);
  assert_contains(signature->name, "square");
  assert_int_equal(signature->result_count, 2);
  assert_int_equal(signature->results[1].extents[0], CT_DYNAMIC);
  assert_true(squares_rightly(kernel, 5, 0));
  ct_kernel_destroy(kernel);
}

TEST(reports_a_failed_step_and_carries_on) {
  ct_function *malformed = ct_lookup(ct_parse(context, "func.func @f("), "f");
  assert_error(ct_compile(ct_value_and_grad(malformed, CT_ARGS(0)), NULL), CT_INVALID_PROGRAM,
               "error: expected");
  assert_error(ct_compile(ct_lookup(ct_load(context, "no-such-file.mlir"), "f"), NULL), CT_IO_ERROR,
               "no-such-file.mlir");
  ct_function *good = square_and_gradient(3);
  assert_error(ct_compile(good, &(ct_options){.threads = -1}), CT_INVALID_ARGUMENT, "thread count");
  assert_error(ct_compile(good, &(ct_options){.target = "warp-drive"}), CT_INVALID_ARGUMENT,
               "unknown target 'warp-drive'; there are cpu, x86-64, avx2, avx512, aarch64");
#ifdef __x86_64__
  assert_error(ct_compile(good, &(ct_options){.target = "aarch64"}), CT_INVALID_ARGUMENT,
               "cannot run code for aarch64: it has no neon");
#endif
  ct_kernel *kernel = compile(good, (ct_options){0});
  assert_true(squares_rightly(kernel, 3, 0));
  ct_kernel_destroy(kernel);
}

TEST(reports_an_index_out_of_range_and_carries_on) {
  for (int oracle = 0; oracle < 2; oracle++) {
    ct_builder *f = define("pick");
    ct_value table = ct_argument(f, CT_TYPE(CT_F32, 3));
    ct_value indices = ct_argument(f, CT_TYPE(CT_I64, 1));
    ct_locate(f, "model.c", 12);
    ct_kernel *kernel = compile(ct_return(f, CT_VALUES(ct_take_along_axis(table, indices, 0))),
                                (ct_options){.oracle = oracle});
    float picked = 0;
    int64_t index = 0;
    DLTensor inputs[] = {ct_tensor((float[]){4, 5, 6}, CT_F32, 1, (int64_t[]){3}),
                         ct_tensor(&index, CT_I64, 1, (int64_t[]){1})};
    DLTensor output = ct_tensor(&picked, CT_F32, 1, (int64_t[]){1});
    const int64_t outside[] = {3, -4, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++) {
      ct_failure failure;
      index = outside[i];
      assert_int_equal(ct_call(kernel, inputs, 2, &output, 1, &failure), CT_RUNTIME_ERROR);
      assert_contains(failure.message, "model.c:12");
      assert_contains(failure.message, "out of range");
    }
    index = -1;
    assert_int_equal(ct_call(kernel, inputs, 2, &output, 1, NULL), CT_OK);
    assert_true(picked == 6);
    ct_kernel_destroy(kernel);
  }
}

typedef int objective(const double *x, double *value, double *dx, void *workspace);

TEST(is_a_plain_c_function) {
  ct_kernel *kernel = compile(square_and_gradient(3), (ct_options){.threads = 1});
  objective *f = (objective *)ct_kernel_code(kernel, NULL);
  assert_non_null(f);
  size_t size = 0;
  assert_int_equal(ct_plan(kernel, NULL, 0, NULL, &size, NULL), CT_OK);
  void *workspaces[] = {NULL, test_malloc(size)};
  for (int i = 0; i < 2; i++) {
    double value = 0, dx[3] = {0};
    assert_int_equal(f((double[]){1, 2, -3}, &value, dx, workspaces[i]), CT_OK);
    assert_true(value == 14);
    assert_memory_equal(dx, ((double[]){2, 4, -6}), sizeof dx);
  }
  test_free(workspaces[1]);
  ct_kernel_destroy(kernel);
}

TEST(returns_an_error_from_a_plain_c_function) {
  ct_builder *f = define("positive");
  ct_value x = ct_argument(f, CT_SCALAR(CT_F32));
  x = ct_check(x, ct_greater(x, ct_float(f, 0)), "not positive");
  ct_kernel *kernel = compile(ct_return(f, CT_VALUES(x)), (ct_options){0});
  int (*code)(const float *, float *, void *) =
      (int (*)(const float *, float *, void *))ct_kernel_code(kernel, NULL);
  float result = 0;
  assert_int_equal(code(&(float){-1}, &result, NULL), CT_RUNTIME_ERROR);
  assert_int_equal(code(&(float){2}, &result, NULL), CT_OK);
  assert_true(result == 2);
  ct_kernel_destroy(kernel);
}

TEST(has_no_plain_c_function_for_dynamic_extents) {
  ct_kernel *kernel = compile(square_and_gradient(CT_DYNAMIC), (ct_options){0});
  ct_failure failure;
  assert_null(ct_kernel_code(kernel, &failure));
  assert_contains(failure.message, "dynamic extents");
  ct_kernel_destroy(kernel);
}

// More tensors than a call's tables hold on the stack.
TEST(takes_many_tensors) {
  enum { COUNT = 150 };
  ct_builder *f = define("total");
  ct_value total = ct_int(f, 0);
  int32_t terms[COUNT], sum = 0;
  DLTensor inputs[COUNT], output = ct_tensor(&sum, CT_I32, 0, NULL);
  for (int i = 0; i < COUNT; i++) {
    total = ct_add(total, ct_argument(f, CT_SCALAR(CT_I32)));
    terms[i] = i;
    inputs[i] = ct_tensor(&terms[i], CT_I32, 0, NULL);
  }
  ct_kernel *kernel = compile(ct_return(f, CT_VALUES(total)), (ct_options){0});
  assert_int_equal(ct_call(kernel, inputs, COUNT, &output, 1, NULL), CT_OK);
  assert_int_equal(sum, COUNT * (COUNT - 1) / 2);
  size_t size = 0;
  assert_int_equal(ct_plan(kernel, inputs, COUNT, NULL, &size, NULL), CT_OK);
  void *workspace = test_malloc(size);
  terms[0] = -sum;
  assert_int_equal(ct_call_in_workspace(kernel, inputs, COUNT, &output, 1, workspace, size, NULL),
                   CT_OK);
  assert_int_equal(sum, 0);
  test_free(workspace);
  ct_kernel_destroy(kernel);
}

typedef struct {
  pthread_t thread;
  const ct_kernel *shared;
  int seed;
  bool right;
} host;

static void *call_and_compile(void *data) {
  host *self = data;
  ct_context *own = ct_context_create();
  ct_builder *f = ct_define(ct_module_create(own), "square");
  ct_value x = ct_argument(f, CT_TYPE(CT_F64, 9));
  ct_kernel *kernel =
      ct_compile(ct_return(f, CT_VALUES(ct_sum(ct_square(x), CT_ALL), ct_add(x, x))), NULL);
  self->right = squares_rightly(kernel, 9, self->seed);
  for (int i = 0; i < 5; i++)
    self->right = self->right && squares_rightly(self->shared, LARGE, self->seed + i);
  ct_kernel_destroy(kernel);
  ct_context_destroy(own);
  return NULL;
}

TEST(serves_many_threads) {
  ct_kernel *kernel = compile(square_and_gradient(LARGE), (ct_options){.threads = 2});
  host hosts[HOSTS];
  for (int i = 0; i < HOSTS; i++) {
    hosts[i] = (host){.shared = kernel, .seed = i};
    assert_int_equal(pthread_create(&hosts[i].thread, NULL, call_and_compile, &hosts[i]), 0);
  }
  for (int i = 0; i < HOSTS; i++) {
    assert_int_equal(pthread_join(hosts[i].thread, NULL), 0);
    assert_true(hosts[i].right);
  }
  ct_kernel_destroy(kernel);
}

TEST(serves_a_forked_child) {
  ct_kernel *kernel = compile(square_and_gradient(LARGE), (ct_options){.threads = 2});
  assert_true(squares_rightly(kernel, LARGE, 0));
  pid_t child = fork();
  if (!child) {
    alarm(120);
    ct_kernel *fresh = ct_compile(square_and_gradient(4), NULL);
    _exit(!squares_rightly(kernel, LARGE, 1) || !squares_rightly(fresh, 4, 1));
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  ct_kernel_destroy(kernel);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(runs_at_any_size_under_every_option),
      cmocka_unit_test(omits_repeated_results_when_asked),
      cmocka_unit_test(outlives_its_context),
      cmocka_unit_test(reports_a_failed_step_and_carries_on),
      cmocka_unit_test(reports_an_index_out_of_range_and_carries_on),
      cmocka_unit_test(is_a_plain_c_function),
      cmocka_unit_test(returns_an_error_from_a_plain_c_function),
      cmocka_unit_test(has_no_plain_c_function_for_dynamic_extents),
      cmocka_unit_test(takes_many_tensors),
      cmocka_unit_test(serves_many_threads),
      cmocka_unit_test(serves_a_forked_child),
  };
  context = ct_context_create();
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  ct_context_destroy(context);
  return failures;
}
