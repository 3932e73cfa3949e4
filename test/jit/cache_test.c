// The cache on disk. A miss replaces an entry's file, so a hit is known by its inode.
#include "cotan.h"
#include "jit/cache.h"
#include "test/testing.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[64];
static ct_context *context;

static int begin(void **state) {
  (void)state;
  strcpy(folder, "/tmp/cotan-test-XXXXXX");
  context = ct_context_create();
  return !mkdtemp(folder) || chdir(folder) || setenv("COTAN_CACHE_DIR", "cache", true);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static int end(void **state) {
  (void)state;
  ct_context_destroy(context);
  return nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

// Counts the files that match, and names the first.
static size_t find(const char *pattern, char *first) {
  glob_t found;
  size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
  if (count && first)
    (void)snprintf(first, PATH_MAX, "%s", found.gl_pathv[0]);
  globfree(&found);
  return count;
}

static size_t entries(char *first) {
  return find("cache/*/*", first);
}

static struct stat status_of(const char *path) {
  struct stat status;
  assert_int_equal(lstat(path, &status), 0);
  return status;
}

// table[index] * factor
typedef struct {
  const char *name;
  double factor;
  int pick_line, scale_line;
} source;

static const source PLAIN = {"f", 2, 1, 2};

static ct_kernel *compile(source s, ct_options options) {
  ct_builder *f = ct_define(ct_module_create(context), s.name);
  ct_value table = ct_argument(f, CT_TYPE(CT_F64, 3)), index = ct_argument(f, CT_TYPE(CT_I64, 1));
  ct_locate(f, "model.c", s.pick_line);
  ct_value picked = ct_take_along_axis(table, index, 0);
  ct_locate(f, "model.c", s.scale_line);
  ct_kernel *kernel = ct_compile(
      ct_return(f, CT_VALUES(ct_mul(picked, ct_constant(f, CT_SCALAR(CT_F64), &s.factor)))),
      &options);
  if (!kernel)
    fail_msg("%s", ct_error(context));
  return kernel;
}

static void check_with(source s, ct_options options) {
  ct_kernel *kernel = compile(s, options);
  assert_string_equal(ct_kernel_signature(kernel)->name, s.name);
  int64_t index = 1, one = 1, three = 3;
  double result = 0;
  DLTensor inputs[] = {ct_tensor((double[]){4, 5, 6}, CT_F64, 1, &three),
                       ct_tensor(&index, CT_I64, 1, &one)};
  DLTensor output = ct_tensor(&result, CT_F64, 1, &one);
  assert_int_equal(ct_call(kernel, inputs, 2, &output, 1, NULL), CT_OK);
  assert_true(result == 5 * s.factor);

  ct_failure failure;
  char place[32];
  (void)snprintf(place, sizeof place, "model.c:%d:", s.pick_line);
  index = 3;
  assert_int_equal(ct_call(kernel, inputs, 2, &output, 1, &failure), CT_RUNTIME_ERROR);
  assert_contains(failure.message, place);
  ct_kernel_destroy(kernel);
}

static void check(source s) {
  check_with(s, (ct_options){.cache = true});
}

static bool hits(source s, const char *path) {
  ino_t before = status_of(path).st_ino;
  check(s);
  return status_of(path).st_ino == before;
}

TEST(is_off_until_asked_for) {
  check_with(PLAIN, (ct_options){0});
  check_with(PLAIN, (ct_options){.cache = true, .cache_dir = ""});
  setenv("COTAN_CACHE_DIR", "", true);
  check(PLAIN);
  assert_int_equal(find("*", NULL), 0);
}

TEST(takes_its_folder_from_the_options_then_the_environment) {
  check_with(PLAIN, (ct_options){.cache = true, .cache_dir = "a b/c"});
  assert_int_equal(find("a b/c/*/*", NULL), 1);
  unsetenv("COTAN_CACHE_DIR");
  setenv("HOME", folder, true);
  setenv("XDG_CACHE_HOME", "not/absolute", true);
  check(PLAIN);
  assert_int_equal(find(".cache/cotan/*/*", NULL), 1);
  setenv("XDG_CACHE_HOME", folder, true);
  check(PLAIN);
  assert_int_equal(find("cotan/*/*", NULL), 1);
}

TEST(serves_an_equal_function_under_any_name_and_on_other_lines) {
  char path[PATH_MAX];
  check(PLAIN);
  assert_int_equal(entries(path), 1);
  assert_true(hits(PLAIN, path));
  assert_true(hits((source){"g", 2, 1, 9}, path));
  assert_int_equal(entries(NULL), 1);
}

TEST(tells_apart_all_that_changes_the_code) {
  check(PLAIN);
  check((source){"f", 2 + 0x1p-51, 1, 2});
  check((source){"f", 2, 7, 2});
  check_with(PLAIN, (ct_options){.cache = true, .oracle = true});
  check_with(PLAIN, (ct_options){.cache = true, .threads = 101});
  assert_int_equal(entries(NULL), 5);
#ifdef __x86_64__
  check_with(PLAIN, (ct_options){.cache = true, .threads = 102, .target = "x86-64"});
  check_with(PLAIN, (ct_options){.cache = true, .threads = 102, .target = "cpu"});
  assert_int_equal(entries(NULL), 7);
#endif
}

TEST(is_private_to_the_user) {
  char path[PATH_MAX];
  mode_t mask = umask(0);
  check(PLAIN);
  umask(mask);
  entries(path);
  assert_int_equal(status_of("cache").st_mode & 0777, 0700);
  assert_int_equal(status_of(path).st_mode & 0777, 0600);
  assert_int_equal(chmod(path, 0666), 0);
  assert_false(hits(PLAIN, path));
  assert_int_equal(status_of(path).st_mode & 0777, 0600);
}

static void flip_byte(const char *path, off_t at) {
  int file = open(path, O_RDWR | O_CLOEXEC);
  char byte = 0;
  assert_int_equal(pread(file, &byte, 1, at), 1);
  byte = (char)~byte;
  assert_int_equal(pwrite(file, &byte, 1, at), 1);
  close(file);
}

TEST(compiles_a_damaged_entry_again) {
  char path[PATH_MAX];
  check(PLAIN);
  entries(path);
  off_t size = status_of(path).st_size;
  const off_t places[] = {0, 32, 35, 36, 287, size / 2, size - 1};
  for (int i = 0; i < COUNT_OF(places); i++) {
    flip_byte(path, places[i]);
    assert_false(hits(PLAIN, path));
  }
  const off_t sizes[] = {0, 10, size / 2, size - 1, size + 1};
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    assert_int_equal(truncate(path, sizes[i]), 0);
    assert_false(hits(PLAIN, path));
  }
  assert_true(hits(PLAIN, path));
  assert_int_equal(entries(NULL), 1);
}

TEST(refuses_another_entry_under_its_name) {
  char path[PATH_MAX], other[PATH_MAX];
  check(PLAIN);
  entries(path);
  check_with((source){"f", 3, 1, 2}, (ct_options){.cache = true, .cache_dir = "other"});
  find("other/*/*", other);
  assert_int_equal(rename(other, path), 0);
  assert_false(hits(PLAIN, path));
}

static void create(const char *path, off_t size, time_t used) {
  int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  assert_int_equal(ftruncate(file, size), 0);
  close(file);
  assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{used}, {used}}, 0), 0);
}

TEST(does_without_a_folder_that_cannot_be_made) {
  create("cache", 0, 1);
  check(PLAIN);
  assert_int_equal(find("*", NULL), 1);
}

// A file in an entry's subfolder, which was last used at this time.
static const char *neighbour(const char *entry, const char *prefix, int used) {
  static char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%.9s%s%064d", entry, prefix, used);
  return path;
}

TEST(keeps_to_its_limits_and_removes_only_its_own_oldest_files) {
  char path[PATH_MAX];
  check(PLAIN);
  entries(path);
  create(neighbour(path, "users-", 1), CACHE_FOLDER_BYTES, 1);
  for (int used = 1; used <= CACHE_FOLDER_ENTRIES; used++)
    create(neighbour(path, "cotan-", used), 1, used);
  unlink(path);
  check(PLAIN);
  assert_int_equal(entries(NULL), CACHE_FOLDER_ENTRIES + 1);
  assert_int_equal(find(neighbour(path, "cotan-", 1), NULL), 0);

  create(neighbour(path, "cotan-", 1000), CACHE_FOLDER_BYTES / 2, 1000);
  create(neighbour(path, "cotan-", 1001), CACHE_FOLDER_BYTES / 2, 1001);
  unlink(path);
  check(PLAIN);
  assert_int_equal(entries(NULL), 3);
  assert_int_equal(find(neighbour(path, "cotan-", 1001), NULL), 1);
  assert_int_equal(find(neighbour(path, "users-", 1), NULL), 1);

  create(path, status_of(path).st_size, 1);
  assert_true(hits(PLAIN, path));
  assert_true(status_of(path).st_mtime > 1001);
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_A_FOLDER(is_off_until_asked_for),
      IN_A_FOLDER(takes_its_folder_from_the_options_then_the_environment),
      IN_A_FOLDER(serves_an_equal_function_under_any_name_and_on_other_lines),
      IN_A_FOLDER(tells_apart_all_that_changes_the_code),
      IN_A_FOLDER(is_private_to_the_user),
      IN_A_FOLDER(compiles_a_damaged_entry_again),
      IN_A_FOLDER(refuses_another_entry_under_its_name),
      IN_A_FOLDER(does_without_a_folder_that_cannot_be_made),
      IN_A_FOLDER(keeps_to_its_limits_and_removes_only_its_own_oldest_files),
  };
  return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
