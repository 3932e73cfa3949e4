// Every op in the table, through its cases (cases.h), at awkward static and dynamic sizes.
// With --values it writes their results instead, for test/python/test_op_values.py to check.
#include "cases.h"
#include "io/npy.h"
#include "test.h"

#include <string.h>

// Nothing, one, primes, and just over one and four vectors of each width. The last is threaded.
static const sizes runs[] = {
    {{3, 17, 5, 2}}, {{1, 1, 1, 1}},  {{0, 5, 3, 2}},   {{2, 0, 0, 1}},
    {{5, 67, 9, 3}}, {{33, 3, 2, 7}}, {{16, 64, 4, 1}}, {{131, 521, 2, 3}},
};

enum { SMALL_RUNS = 6, OTHER_DTYPES = 2 };

static void add_twin(const program *p, trial *t, unsigned turn) {
  t->twin.run = (int)(turn / 4 % (unsigned)t->run_count);
  t->twin.function = program_fixed(p, t, t->twin.run, "");
  t->twin.where = tuned_in_turn(turn + 2);
}

// The rules of derivatives do not depend on the dtype, so f64 checks them, to the second order.
static void check_dtype(const program *p, ct_dtype dtype, bool foremost, unsigned turn) {
  bool all = is_exhaustive();
  trial t = program_trial(p, dtype, runs, foremost || all ? LENGTH(runs) : SMALL_RUNS);
  t.order = dtype == CT_F64 ? 2 : 1;
  t.skip_calculus = dtype != CT_F64;
  t.thorough = all;
  bool dynamic = turn % 3 == 0;
  if (foremost || all || dynamic)
    t.targets = all ? ALL_TUNED : 1U << tuned_in_turn(turn);
  if (foremost || all || !dynamic)
    add_twin(p, &t, turn);
  assert_true(program_passes(p, &t));
}

// Some extents are static and others dynamic: a choice made for the first must suit any second.
static void check_mixed(const program *p, ct_dtype dtype, unsigned turn) {
  static const char *const mixes[] = {"a", "b", "c", "ab", "ac", "bc"};
  static const sizes shapes[] = {{{18, 70, 6, 2}}, {{67, 4, 33, 3}}};
  unsigned count = LENGTH(mixes) * LENGTH(shapes);
  for (unsigned i = turn; i < turn + (is_exhaustive() ? count : 1); i++) {
    trial t = program_trial(p, dtype, &shapes[i % count / LENGTH(mixes)], 1);
    t.order = 1;
    t.skip_calculus = true;
    t.twin.function = program_fixed(p, &t, 0, mixes[i % LENGTH(mixes)]);
    t.twin.where = tuned_in_turn(turn);
    assert_true(program_passes(p, &t));
  }
}

// If the op takes scalars at all.
static void check_scalars(program p, ct_dtype dtype, unsigned turn) {
  for (int i = 0; i < MAX_ARGUMENTS; i++)
    p.arguments[i].shape = "";
  trial t = program_trial(&p, dtype, runs, 1);
  t.order = 1;
  t.skip_calculus = true;
  t.targets = 1U << tuned_in_turn(turn);
  if (t.function)
    assert_true(program_passes(&p, &t));
  else
    trial_end(&t);
}

static void passes(void **state) {
  const op_case *c = *state;
  // Where it starts among the targets, sizes and dtypes. Other cases have no bearing on that.
  unsigned turn = hash_text(c->program.name) % (1 << 16);
  ct_dtype others[CT_DTYPE_COUNT];
  unsigned other_count = 0;
  for (ct_dtype dtype = 0; dtype < CT_DTYPE_COUNT; dtype++)
    if (c->dtypes >> dtype & 1 && dtype != CT_F32 && dtype != CT_F64)
      others[other_count++] = dtype;
  bool has_f32 = c->dtypes >> CT_F32 & 1, has_f64 = c->dtypes >> CT_F64 & 1;
  if (has_f32)
    check_dtype(&c->program, CT_F32, true, turn);
  if (has_f64)
    check_dtype(&c->program, CT_F64, !has_f32, turn + 1);
  for (unsigned i = 0; i < other_count && (i < OTHER_DTYPES || is_exhaustive()); i++)
    check_dtype(&c->program, others[(turn + i) % other_count], !i && !has_f32 && !has_f64,
                turn + 2 + i);
  ct_dtype usual = has_f32 ? CT_F32 : (ct_dtype)__builtin_ctz(c->dtypes);
  check_mixed(&c->program, usual, turn);
  check_scalars(c->program, usual, turn);
}

static void every_op_has_a_case(void **state) {
  (void)state;
  assert_non_null(ct_op_at(0).name);
  int missing = 0;
  for (int i = 0; ct_op_at(i).name; i++)
    if (!case_of(ct_op_at(i).name)) {
      print_error("ct.%s has no case in test/harness/cases\n", ct_op_at(i).name);
      missing++;
    }
  assert_int_equal(missing, 0);
}

static bool write_run(const op_case *c, const ct_kernel *kernel, const arrays *inputs) {
  arrays outputs, all = *inputs;
  if (!kernel || call_guarded(kernel, inputs, false, &outputs, NULL) != CT_OK)
    return false;
  arrays_add(&all, outputs.at[outputs.count - 1]);
  bool ok = printf("%s\t%s\t%d\n", c->program.name, c->reference, inputs->count) > 0;
  for (int i = 0; ok && i < all.count; i++) {
    DLTensor tensor = array_tensor(all.at[i]);
    ok = npy_write(stdout, &tensor);
  }
  return ok;
}

// For each small run of the oracle, in a float dtype and in another: a line with the name, the
// reference and the number of inputs; then each input and the last result, as NumPy saves them.
static bool write_values(const op_case *c) {
  static const ct_dtype preferred[] = {CT_F64, CT_F32, CT_I32, CT_I64, CT_U8, CT_BOOL};
  bool ok = true, written = false, seen[2] = {0};
  for (int i = 0; i < LENGTH(preferred); i++) {
    ct_dtype dtype = preferred[i];
    if (!(c->dtypes >> dtype & 1) || seen[ct_is_float(dtype)])
      continue;
    seen[ct_is_float(dtype)] = true;
    trial t = program_trial(&c->program, dtype, runs, SMALL_RUNS);
    ct_kernel *kernel = compile_for(t.function, ORACLE);
    for (int run = 0; ok && run < t.run_count; run++)
      written = ok = write_run(c, kernel, &t.runs[run]);
    ct_kernel_destroy(kernel);
    trial_end(&t);
  }
  if (!written)
    (void)fprintf(stderr, "%s gave no values\n", c->program.name);
  return written;
}

int main(int argc, char **argv) {
  if (argc == 2 && !strcmp(argv[1], "--values")) {
    for (const op_case *c = first_case(); c; c = c->next)
      if (!write_values(c))
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
  }
  int count = 1;
  for (const op_case *c = first_case(); c; c = c->next)
    count++;
  struct CMUnitTest *tests = calloc((size_t)count, sizeof *tests), *next = tests;
  if (!tests)
    return EXIT_FAILURE;
  *next++ = (struct CMUnitTest)cmocka_unit_test(every_op_has_a_case);
  for (const op_case *c = first_case(); c; c = c->next)
    *next++ = test_of(c->program.name, passes, c);
  int failures = run_tests_in("ops", tests, count);
  free(tests);
  return failures != 0;
}
