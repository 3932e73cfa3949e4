// Modules from text and from files.
#include "../testing.h"
#include "cotan/core.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static ct_context *context;

static int set_up(__attribute__((unused)) void **state) {
  context = ct_context_create();
  return !context;
}

static int tear_down(__attribute__((unused)) void **state) {
  ct_context_destroy(context);
  return 0;
}

static void assert_fails(const void *result, ct_status status, const char *message) {
  assert_null(result);
  assert_int_equal(ct_error_status(context), status);
  assert_contains(ct_error(context), message);
  assert_int_equal(ct_error_status(context), CT_OK);
}

// Loads the text from a file, after this many blank lines.
static ct_module *load(const char *start, int blank_lines, const char *text) {
  char path[] = P_tmpdir "/cotan modèle XXXXXX.mlir";
  FILE *file = fdopen(mkstemps(path, 5), "w");
  assert_true(file && fputs(start, file) >= 0);
  for (int i = 0; file && i < blank_lines; i++)
    assert_true(fputs("\r\n", file) >= 0);
  assert_true(file && fputs(text, file) >= 0);
  assert_true(file && fclose(file) == 0);
  ct_module *module = ct_load(context, path);
  unlink(path);
  return module;
}

TEST(files_load_as_editors_save_them) {
  const char *text = "func.func @f(%x: tensor<2xf32>) -> tensor<*xf32> {\r\n"
                     "  %r = ct.sum %x : (tensor<2xf32>) -> tensor<*xf32>\r\n"
                     "  return %r : tensor<*xf32>\r\n}";
  ct_module *module = load("\xEF\xBB\xBF", BUFSIZ, text);
  assert_string_equal(ct_module_text(module), ct_module_text(ct_parse(context, text)));
  assert_ptr_equal(ct_lookup(module, "f"), ct_lookup(module, "f"));
  assert_int_equal(ct_function_signature(ct_lookup(module, "f"))->results[0].rank, 0);
  ct_module_destroy(module);
}

TEST(errors_name_the_file_and_line) {
  const char *text = "func.func @f(%x: tensor<2xf32>) {\n"
                     "  %r = ct.sum %x {axes = [1]} : tensor<2xf32>\n"
                     "  return\n}";
  assert_fails(load("", 2, text), CT_INVALID_PROGRAM, ".mlir:4:8: error: ct.sum: axis 1 is out of");
  assert_fails(ct_parse(context, "func.func @f("), CT_INVALID_PROGRAM, "<text>:1:");
}

TEST(deep_nesting_is_refused) {
  static char text[20000] = "// ";
  memset(text + 3, '(', sizeof text - 4);
  assert_non_null(ct_parse(context, text));
  memset(text, '[', 3);
  assert_fails(ct_parse(context, text), CT_INVALID_PROGRAM, "brackets nest more than 256 deep");
}

TEST(unreadable_files_say_why) {
  assert_fails(ct_load(context, "absent.mlir"), CT_IO_ERROR, "absent.mlir: No such file");
  assert_fails(ct_load(context, "."), CT_IO_ERROR, ".: Is a directory");
  assert_fails(ct_load(context, NULL), CT_INVALID_ARGUMENT, "the path is null");
  assert_fails(ct_parse(context, NULL), CT_INVALID_ARGUMENT, "the text is null");
}

TEST(a_failed_lookup_lists_the_functions) {
  ct_module *module = ct_parse(context, "func.func @f() { return } func.func private @g()");
  assert_fails(ct_lookup(module, "h"), CT_INVALID_ARGUMENT, "no function @h; it has @f, @g");
  assert_fails(ct_lookup(module, "g"), CT_INVALID_PROGRAM, "@g has no body");
  assert_fails(ct_lookup(ct_parse(context, ""), "f"), CT_INVALID_ARGUMENT, "it has none");
}

TEST(the_first_error_is_kept) {
  ct_function *function = ct_lookup(ct_load(context, "absent.mlir"), "f");
  assert_null(ct_parse(context, "}"));
  assert_fails(ct_function_signature(function), CT_IO_ERROR, "absent.mlir");
  assert_null(ct_lookup(ct_parse(NULL, ""), "f"));
  assert_int_equal(ct_error_status(NULL), CT_OUT_OF_MEMORY);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(files_load_as_editors_save_them),
      cmocka_unit_test(errors_name_the_file_and_line),
      cmocka_unit_test(deep_nesting_is_refused),
      cmocka_unit_test(unreadable_files_say_why),
      cmocka_unit_test(a_failed_lookup_lists_the_functions),
      cmocka_unit_test(the_first_error_is_kept),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
