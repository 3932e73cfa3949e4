#include "runtime/buffers.h"

#include "cotan/run.h"
#include "runtime/abi.h"
#include "test/testing.h"

#include <unistd.h>

TEST(aligns_every_size) {
  for (size_t size = 0; size < 1 << 23; size = (3 * size) + 1) {
    char *buffer = buffer_acquire(size);
    assert_non_null(buffer);
    assert_int_equal((uintptr_t)buffer % WORKSPACE_ALIGNMENT, 0);
    memset(buffer, 1, size);
    buffer_release(buffer);
  }
}

TEST(reuses_a_buffer_for_a_nearby_size) {
  ct_trim_memory();
  void *first = buffer_acquire(1000000);
  buffer_release(first);
  assert_in_range(buffers_idle_size(), 1000000, 1250000);
  void *second = buffer_acquire(1000100);
  assert_ptr_equal(first, second);
  assert_int_equal(buffers_idle_size(), 0);
  buffer_release(second);
  ct_trim_memory();
  assert_int_equal(buffers_idle_size(), 0);
}

// The pages are never touched, so they cost nothing.
TEST(keeps_at_most_an_eighth_of_memory) {
  enum { COUNT = 8 };
  size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
  void *buffers[COUNT];
  for (int i = 0; i < COUNT; i++) {
    buffers[i] = buffer_acquire(memory / 32);
    assert_non_null(buffers[i]);
  }
  for (int i = 0; i < COUNT; i++)
    buffer_release(buffers[i]);
  assert_in_range(buffers_idle_size(), memory / 16, memory / 8);
  ct_trim_memory();
}

TEST(refuses_a_tensor_that_cannot_exist) {
  const struct {
    int64_t shape[2];
    ct_status status;
    const char *message;
  } cases[] = {
      {{1 << 26, 1 << 26}, CT_OUT_OF_MEMORY, "out of memory: tensor<67108864x67108864xf32> needs"},
      {{INT64_MAX, INT64_MAX}, CT_INVALID_ARGUMENT, "too many elements"},
      {{3, -2}, CT_INVALID_ARGUMENT, "negative extent"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    DLTensor tensor;
    ct_failure failure;
    assert_int_equal(ct_tensor_allocate(&tensor, CT_F32, 2, cases[i].shape, &failure),
                     cases[i].status);
    assert_contains(failure.message, cases[i].message);
    assert_null(tensor.data);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(aligns_every_size),
      cmocka_unit_test(reuses_a_buffer_for_a_nearby_size),
      cmocka_unit_test(keeps_at_most_an_eighth_of_memory),
      cmocka_unit_test(refuses_a_tensor_that_cannot_exist),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
