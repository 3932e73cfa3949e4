#include "io/literal.h"

#include "runtime/tensor.h"
#include "test/testing.h"

static void assert_reads(const char *text, ct_type wanted, const char *type, const char *printed) {
  DLTensor tensor;
  assert_int_equal(literal_parse(text, &wanted, &tensor, NULL), CT_OK);
  assert_string_equal(tensor_type_name(&tensor).text, type);
  char line[256] = "";
  FILE *stream = fmemopen(line, sizeof line, "w");
  literal_print(stream, &tensor);
  assert_int_equal(fclose(stream), 0);
  line[strcspn(line, "\n")] = '\0';
  assert_string_equal(line, printed);
  ct_tensor_free(&tensor);
}

static void assert_refused(const char *text, ct_dtype dtype, const char *message) {
  DLTensor tensor;
  ct_failure failure;
  assert_int_equal(literal_parse(text, &CT_SCALAR(dtype), &tensor, &failure), CT_INVALID_ARGUMENT);
  assert_contains(failure.message, message);
  assert_null(tensor.data);
}

TEST(reads_nested_lists) {
  ct_type i32 = CT_SCALAR(CT_I32);
  assert_reads("-7", i32, "tensor<i32>", "-7");
  assert_reads(" [ [1,2 ,3],\r\n\t[4, 5, +6,], ] ", i32, "tensor<2x3xi32>",
               "[[1, 2, 3], [4, 5, 6]]");
  assert_reads("[True, false, 1, 0]", CT_SCALAR(CT_BOOL), "tensor<4xi1>",
               "[true, false, true, false]");
}

TEST(takes_hidden_extents_from_the_wanted_type) {
  assert_reads("[]", CT_TYPE(CT_F32, CT_DYNAMIC, 3), "tensor<0x3xf32>", "[]");
  assert_reads("[[],[]]", CT_TYPE(CT_F32, 2, 0), "tensor<2x0xf32>", "[[], []]");
}

TEST(keeps_every_bit) {
  const char *f32 = "[0.1, 16777215, -0, nan, -inf, 3.4028235e+38, 1.4013e-45]";
  const char *f64 = "[0.1, 0.30000000000000004, 1.7976931348623157e+308]";
  const char *i64 = "[9007199254740993, -9223372036854775808]";
  assert_reads(f32, CT_SCALAR(CT_F32), "tensor<7xf32>", f32);
  assert_reads(f64, CT_SCALAR(CT_F64), "tensor<3xf64>", f64);
  assert_reads(i64, CT_SCALAR(CT_I64), "tensor<2xi64>", i64);
  const char *u64 = "[0, 18446744073709551615]", *f16 = "[0.1, 1000, 65500, 5.96e-08, -inf, nan]";
  assert_reads(u64, CT_SCALAR(CT_U64), "tensor<2xui64>", u64);
  assert_reads(f16, CT_SCALAR(CT_F16), "tensor<6xf16>", f16);
  assert_reads("[-128, 127]", CT_SCALAR(CT_I8), "tensor<2xi8>", "[-128, 127]");
  assert_reads("[3.14159, -0]", CT_SCALAR(CT_BF16), "tensor<2xbf16>", "[3.14, -0]");
}

TEST(refuses_bad_elements) {
  assert_refused("[1, 2.5]", CT_I32, "at character 5: '2.5' is not an i32");
  assert_refused("2147483648", CT_I32, "does not fit in an i32");
  assert_refused("9223372036854775808", CT_I64, "does not fit in an i64");
  assert_refused("256", CT_U8, "does not fit in a ui8");
  assert_refused("-1", CT_U64, "does not fit in a ui64");
  assert_refused("18446744073709551616", CT_U64, "does not fit in a ui64");
  assert_refused("65520", CT_F16, "does not fit in an f16");
  assert_refused("1e39", CT_F32, "does not fit in an f32");
  assert_refused("1.5x", CT_F64, "is not an f64");
  assert_refused("2", CT_BOOL, "is not a bool");
}

TEST(refuses_bad_lists) {
  assert_refused("", CT_F32, "expected a number or '['");
  assert_refused("[1,,2]", CT_F32, "at character 4: expected a number");
  assert_refused("[1 2]", CT_F32, "expected ',' or ']'");
  assert_refused("[[1, 2]", CT_F32, "expected ',' or ']'");
  assert_refused("1,5", CT_F32, "expected the end");
  assert_refused("[[1, 2], [3]]", CT_F32, "this list has length 1, and an earlier one 2");
  assert_refused("[[1], 2]", CT_F32, "one depth");
  assert_refused("[1, []]", CT_F32, "one depth");
  assert_refused("[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[1", CT_F32, "at most 32 axes");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_nested_lists),
      cmocka_unit_test(takes_hidden_extents_from_the_wanted_type),
      cmocka_unit_test(keeps_every_bit),
      cmocka_unit_test(refuses_bad_elements),
      cmocka_unit_test(refuses_bad_lists),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
