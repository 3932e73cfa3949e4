// Calls of a kernel written in C against runtime/abi.h, so that no compiler is involved. It adds
// two tensor<?x2xf32> by way of its workspace, and fails on a negative element.
#include "runtime/kernel.h"

#include "test/testing.h"

static int64_t plan(call_frame *frame, int64_t *result_extents) {
  int64_t rows[] = {frame->extents[0], frame->extents[2]};
  if (rows[0] != rows[1])
    (frame->fail)(frame, 0, "{}.mlir:1:2", "rows differ: {} and {}", rows);
  result_extents[0] = rows[0];
  result_extents[1] = 2;
  return rows[0] * 2 * (int64_t)sizeof(float);
}

static void run(call_frame *frame) {
  const float *x = frame->buffers[0], *y = frame->buffers[1];
  float *sums = frame->workspace;
  assert_int_equal((uintptr_t)sums % WORKSPACE_ALIGNMENT, 0);
  for (int i = 0; i < 3; i++)
    assert_true(frame->buffers[i] && (uintptr_t)frame->buffers[i] % sizeof(float) == 0);
  for (int64_t i = frame->extents[0] * 2; i-- > 0;) {
    sums[i] = x[i] + y[i];
    if (x[i] < 0)
      (frame->fail)(frame, (int64_t)-x[i], "", "element {} is negative", &i);
  }
  memcpy(frame->buffers[2], sums, (size_t)frame->extents[0] * 2 * sizeof(float));
}

static const ct_type types[] = {{CT_F32, 2, {CT_DYNAMIC, 2}}, {CT_F32, 2, {CT_DYNAMIC, 2}}};
static const ct_kernel add = {.signature = {"add", 2, 1, types, types},
                              .input_extent_count = 4,
                              .output_extent_count = 2,
                              .threads = 1,
                              .plan = plan,
                              .run = run};

static const int64_t SQUARE[] = {2, 2};
static const float SUMS[] = {11, 22, 33, 44};

typedef struct {
  float x[4], y[4], z[4];
  DLTensor inputs[2], output;
  ct_failure failure;
} operands;

static void prepare(operands *o) {
  *o = (operands){{1, 2, 3, 4}, {10, 20, 30, 40}};
  o->inputs[0] = ct_tensor(o->x, CT_F32, 2, SQUARE);
  o->inputs[1] = ct_tensor(o->y, CT_F32, 2, SQUARE);
  o->output = ct_tensor(o->z, CT_F32, 2, SQUARE);
}

static ct_status call(operands *o) {
  return ct_call(&add, o->inputs, 2, &o->output, 1, &o->failure);
}

// Leaves the operands good again.
static void assert_refused(operands *o, const char *message) {
  assert_int_equal(call(o), CT_INVALID_ARGUMENT);
  assert_string_equal(o->failure.message, message);
  assert_memory_equal(o->z, (float[4]){0}, sizeof o->z);
  assert_int_equal(ct_call(&add, o->inputs, 2, &o->output, 1, NULL), CT_INVALID_ARGUMENT);
  prepare(o);
}

TEST(takes_any_strides) {
  operands o;
  prepare(&o);
  o.inputs[0].strides = (int64_t[]){1, 2};
  o.inputs[1].strides = (int64_t[]){0, 1};
  o.output.strides = (int64_t[]){-2, 1};
  o.output.byte_offset = 2 * sizeof(float);
  assert_int_equal(call(&o), CT_OK);
  assert_memory_equal(o.z, ((float[]){12, 24, 11, 23}), sizeof o.z);
}

TEST(takes_unaligned_data) {
  operands o;
  prepare(&o);
  float room[5];
  o.inputs[0].data = memcpy((char *)room + 1, o.x, sizeof o.x);
  assert_int_equal(call(&o), CT_OK);
  assert_memory_equal(o.z, SUMS, sizeof o.z);
}

TEST(takes_empty_tensors_without_data) {
  DLTensor empty = ct_tensor(NULL, CT_F32, 2, (int64_t[]){0, 2});
  assert_int_equal(ct_call(&add, (DLTensor[]){empty, empty}, 2, &empty, 1, NULL), CT_OK);
}

TEST(takes_interleaved_tensors) {
  float table[2][4] = {{1, 2}, {3, 4}};
  DLTensor left = ct_tensor(table, CT_F32, 2, SQUARE);
  left.strides = (int64_t[]){4, 1};
  DLTensor right = left;
  right.data = &table[0][2];
  assert_int_equal(ct_call(&add, (DLTensor[]){left, left}, 2, &right, 1, NULL), CT_OK);
  assert_memory_equal(table, ((float[]){1, 2, 2, 4, 3, 4, 6, 8}), sizeof table);
}

TEST(refuses_wrong_types) {
  operands o;
  prepare(&o);
  o.inputs[1] = ct_tensor(o.y, CT_I32, 2, SQUARE);
  assert_refused(&o, "@add: input 1: expected tensor<?x2xf32>, got tensor<2x2xi32>");
  o.inputs[0].ndim = 1;
  assert_refused(&o, "@add: input 0: expected tensor<?x2xf32>, got tensor<2xf32>");
  o.inputs[0].dtype.lanes = 4;
  assert_refused(&o, "@add: input 0: expected tensor<?x2xf32>, got "
                     "tensor<2x2x(DLPack code 2, 32 bits, 4 lanes)>");
  o.output.shape = (int64_t[]){1, 2};
  assert_refused(&o, "@add: output 0: expected tensor<2x2xf32>, got tensor<1x2xf32>");
  o.inputs[1].shape = (int64_t[]){1, 2};
  assert_refused(&o, "{}.mlir:1:2: error: rows differ: 2 and 1");
  o.inputs[0].device.device_type = kDLCUDA;
  assert_refused(&o,
                 "@add: input 0: it is on DLPack device type 2, and the kernel runs on the CPU");
}

TEST(refuses_broken_descriptors) {
  operands o;
  prepare(&o);
  o.inputs[0].data = NULL;
  assert_refused(&o, "@add: input 0: its data is null");
  o.inputs[0].shape = NULL;
  assert_refused(&o, "@add: input 0: its shape is null");
  o.inputs[0].ndim = 33;
  assert_refused(&o, "@add: input 0: its rank is not between 0 and 32");
  o.inputs[0].shape = (int64_t[]){CT_DYNAMIC, 2};
  assert_refused(&o, "@add: input 0: it has a negative extent");
  o.inputs[0].shape = (int64_t[]){INT64_MAX, 2};
  assert_refused(&o, "@add: input 0: it has too many elements");
  o.inputs[0].strides = (int64_t[]){INT64_MIN, 1};
  assert_refused(&o, "@add: input 0: its strides reach beyond any memory");
}

TEST(refuses_overlap) {
  operands o;
  prepare(&o);
  o.output.data = &o.x[1];
  assert_refused(&o, "@add: output 0 overlaps input 0");
  o.output.strides = (int64_t[]){1, 1};
  assert_refused(&o, "@add: output 0: its strides make its elements overlap");
}

TEST(refuses_wrong_counts) {
  operands o;
  prepare(&o);
  assert_int_equal(ct_call(&add, o.inputs, 1, &o.output, 1, &o.failure), CT_INVALID_ARGUMENT);
  assert_string_equal(o.failure.message, "@add: expected 2 inputs, got 1");
  assert_int_equal(ct_call(&add, o.inputs, 2, NULL, 1, &o.failure), CT_INVALID_ARGUMENT);
  assert_string_equal(o.failure.message, "@add: the array of outputs is null");
  assert_int_equal(ct_call(NULL, o.inputs, 2, &o.output, 1, &o.failure), CT_INVALID_ARGUMENT);
  assert_string_equal(o.failure.message, "the kernel is null");
}

TEST(reports_the_lowest_site) {
  operands o;
  prepare(&o);
  memcpy(o.x, (float[]){-7, -3, 1, -5}, sizeof o.x);
  assert_int_equal(call(&o), CT_RUNTIME_ERROR);
  assert_string_equal(o.failure.message, "element 1 is negative");
  prepare(&o);
  assert_int_equal(call(&o), CT_OK);
}

TEST(allocates_outputs) {
  operands o;
  prepare(&o);
  assert_int_equal(ct_allocate_outputs(&add, o.inputs, 2, &o.output, 1, NULL), CT_OK);
  assert_int_equal(call(&o), CT_OK);
  assert_memory_equal(o.output.data, SUMS, sizeof SUMS);
  ct_tensor_free(&o.output);
  ct_tensor_free(&o.output);
}

TEST(works_in_the_hosts_workspace) {
  operands o;
  prepare(&o);
  size_t size = 0;
  int64_t extents[2];
  assert_int_equal(ct_plan(&add, o.inputs, 2, extents, &size, NULL), CT_OK);
  assert_memory_equal(extents, SQUARE, sizeof extents);
  for (size_t offset = 0; offset < WORKSPACE_ALIGNMENT; offset++) {
    // cmocka checks the bytes around its blocks.
    char *room = test_malloc(offset + size);
    prepare(&o);
    assert_int_equal(
        ct_call_in_workspace(&add, o.inputs, 2, &o.output, 1, room + offset, size - 1, &o.failure),
        CT_INVALID_ARGUMENT);
    assert_contains(o.failure.message, "the workspace has");
    assert_int_equal(
        ct_call_in_workspace(&add, o.inputs, 2, &o.output, 1, room + offset, size, NULL), CT_OK);
    assert_memory_equal(o.z, SUMS, sizeof SUMS);
    test_free(room);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(takes_any_strides),
      cmocka_unit_test(takes_unaligned_data),
      cmocka_unit_test(takes_empty_tensors_without_data),
      cmocka_unit_test(takes_interleaved_tensors),
      cmocka_unit_test(refuses_wrong_types),
      cmocka_unit_test(refuses_broken_descriptors),
      cmocka_unit_test(refuses_overlap),
      cmocka_unit_test(refuses_wrong_counts),
      cmocka_unit_test(reports_the_lowest_site),
      cmocka_unit_test(allocates_outputs),
      cmocka_unit_test(works_in_the_hosts_workspace),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
