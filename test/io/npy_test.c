#include "io/npy.h"

#include "runtime/tensor.h"
#include "test/testing.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  char bytes[512];
  size_t size;
} image;

static image make_file(int version, const char *header, const void *data, size_t size) {
  image file = {"\x93NUMPY"};
  size_t start = version == 1 ? 10 : 12;
  file.bytes[6] = (char)version;
  file.bytes[8] = (char)strlen(header);
  file.size = (size_t)(stpcpy(file.bytes + start, header) - file.bytes);
  memcpy(file.bytes + file.size, data, size);
  file.size += size;
  return file;
}

static ct_status read_image(image file, bool piped, DLTensor *tensor, ct_failure *failure) {
  int ends[2];
  if (piped) {
    assert_int_equal(pipe(ends), 0);
  } else {
    ends[0] = memfd_create("npy", 0);
    ends[1] = ends[0];
  }
  assert_int_equal(write(ends[1], file.bytes, file.size), file.size);
  if (piped)
    close(ends[1]);
  char path[32];
  (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
  ct_status status = npy_read(path, tensor, failure);
  close(ends[0]);
  return status;
}

static void assert_reads(image file, const char *type, const void *elements) {
  for (int piped = 0; piped < 2; piped++) {
    DLTensor tensor;
    assert_int_equal(read_image(file, piped, &tensor, NULL), CT_OK);
    assert_string_equal(tensor_type_name(&tensor).text, type);
    assert_memory_equal(tensor.data, elements, tensor_size(&tensor));
    ct_tensor_free(&tensor);
  }
}

static void assert_refused(image file, const char *message) {
  for (int piped = 0; piped < 2; piped++) {
    DLTensor tensor;
    ct_failure failure;
    assert_int_equal(read_image(file, piped, &tensor, &failure), CT_IO_ERROR);
    assert_contains(failure.message, "/dev/fd/");
    assert_contains(failure.message, message);
    assert_null(tensor.data);
  }
}

static const int32_t SIX[] = {1, 2, 3, 4, 5, 6};
static const char MATRIX[] = "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 3), }\n";

TEST(reads_every_version) {
  for (int version = 1; version <= 3; version++)
    assert_reads(make_file(version, MATRIX, SIX, sizeof SIX), "tensor<2x3xi32>", SIX);
  assert_refused(make_file(4, MATRIX, SIX, sizeof SIX), "its version is 4.0");
}

TEST(reads_headers_as_other_writers_spell_them) {
  const char *headers[] = {
      "{\"shape\":(2,3),\"fortran_order\":False,\"descr\":\"<i4\"}",
      "{'descr': '<i4', 'fortran_order': False, 'shape': (2L, 3L), }",
      " { 'descr' : '=i4' ,\t'fortran_order' : False , 'shape' : ( 2 , 3 , ) }\r\n",
  };
  for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
    assert_reads(make_file(1, headers[i], SIX, sizeof SIX), "tensor<2x3xi32>", SIX);
}

TEST(reads_fortran_order) {
  const char *header = "{'descr': '<i4', 'fortran_order': True, 'shape': (2, 1, 3)}";
  assert_reads(make_file(1, header, SIX, sizeof SIX), "tensor<2x1x3xi32>",
               (int32_t[]){1, 3, 5, 2, 4, 6});
}

TEST(reads_big_endian) {
  const char *header = "{'descr': '>f8', 'fortran_order': False, 'shape': ()}";
  assert_reads(make_file(1, header, "\xc0\x04\0\0\0\0\0\0", 8), "tensor<f64>", &(double){-2.5});
}

TEST(reads_any_nonzero_byte_as_true) {
  const char *header = "{'descr': '|b1', 'fortran_order': False, 'shape': (3,)}";
  assert_reads(make_file(1, header, "\0\1\xff", 3), "tensor<3xi1>", "\0\1\1");
}

TEST(refuses_a_file_cut_off_anywhere) {
  image file = make_file(2, MATRIX, SIX, sizeof SIX);
  file.size--;
  assert_refused(file, "cut off: tensor<2x3xi32> needs 24 bytes of data, and it has 23");
  for (; file.size; file.size--)
    assert_refused(file, "cut off");
  assert_refused(file, "it is empty");
}

TEST(refuses_bad_headers) {
  const char *cases[][2] = {
      {"'descr': '<c8', 'shape': ()", "its dtype '<c8' is not one of"},
      {"'descr': '|O', 'shape': ()", "its dtype '|O' is not one of"},
      {"'descr': [('a', '<f4')], 'shape': ()", "records"},
      {"'descr': '<f4'", "lacks"},
      {"'descr': '<f4' 'shape': ()", "malformed"},
      {"'descr': '<f4', 'shape': (), 'extra': 1", "malformed"},
      {"'descr': '<f4', 'shape': (-1,)", "not a tuple of extents"},
      {"'descr': '<f4', 'shape': (1.5,)", "not a tuple of extents"},
      {"'descr': '<f4', 'shape': (99999999999999999999,)", "too many elements"},
      {"'shape': (1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)", "32 axes"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    char header[128];
    (void)snprintf(header, sizeof header, "{'fortran_order': False, %s}", cases[i][0]);
    assert_refused(make_file(1, header, SIX, sizeof SIX), cases[i][1]);
  }
  assert_refused((image){"\x93NUMPY\2\0\xff\xff\xff\xff", 12}, "the limit is 10000");
  assert_refused((image){"1,2,3\n4,5,6\n", 12}, "not a .npy file");
  assert_refused((image){"PK\3\4rest", 8}, ".npz");
}

TEST(survives_any_one_damaged_byte) {
  image whole = make_file(1, MATRIX, SIX, sizeof SIX);
  for (size_t at = 0; at < whole.size; at++) {
    for (const char *damage = "'\"(),:{}9 \xff"; *damage; damage++) {
      image file = whole;
      file.bytes[at] = *damage;
      DLTensor tensor;
      ct_status status = read_image(file, false, &tensor, NULL);
      assert_true(status == CT_OK ? tensor_size(&tensor) <= sizeof SIX : status == CT_IO_ERROR);
      ct_tensor_free(&tensor);
    }
  }
}

TEST(reads_what_it_writes) {
  const char elements[48] = {1, 0, 1, 1, 0, 1};
  const ct_ints shapes[] = {{0}, CT_INTS(6), CT_INTS(2, 3), CT_INTS(4, 0, 1000000)};
  for (int dtype = 0; dtype < CT_DTYPE_COUNT; dtype++) {
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
      DLTensor tensor =
          ct_tensor((void *)elements, (ct_dtype)dtype, shapes[i].count, shapes[i].items);
      image file = {0};
      FILE *stream = fmemopen(file.bytes, sizeof file.bytes, "w");
      assert_true(npy_write(stream, &tensor));
      file.size = (size_t)ftell(stream);
      assert_int_equal(fclose(stream), 0);
      assert_int_equal((file.size - tensor_size(&tensor)) % 64, 0);
      assert_reads(file, tensor_type_name(&tensor).text, elements);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_every_version),
      cmocka_unit_test(reads_headers_as_other_writers_spell_them),
      cmocka_unit_test(reads_fortran_order),
      cmocka_unit_test(reads_big_endian),
      cmocka_unit_test(reads_any_nonzero_byte_as_true),
      cmocka_unit_test(refuses_a_file_cut_off_anywhere),
      cmocka_unit_test(refuses_bad_headers),
      cmocka_unit_test(survives_any_one_damaged_byte),
      cmocka_unit_test(reads_what_it_writes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
