// Whole programs, where fusion, tiling and threads have something to get wrong.
#include "program.h"
#include "test.h"

static ct_value number(ct_value like, double value) {
  return ct_float(ct_builder_of(like), value);
}

static ct_value scaled(double factor, ct_value x) {
  return ct_mul(number(x, factor), x);
}

static ct_value total(ct_value x) {
  return ct_sum(x, CT_ALL);
}

static ct_value kept(ct_value (*reduce)(ct_value, ct_ints), ct_value x, int64_t axis) {
  return ct_expand_dims(reduce(x, CT_INTS(axis)), axis);
}

static ct_value normalised(ct_value x, int64_t axis) {
  ct_value centred = ct_sub(x, kept(ct_mean, x, axis));
  ct_value variance = kept(ct_mean, ct_square(centred), axis);
  return ct_div(centred, ct_sqrt(ct_add(variance, number(x, 0.01))));
}

static ct_value gelu(ct_value x) {
  ct_value inner = scaled(0.7978845608, ct_add(x, scaled(0.044715, ct_mul(x, ct_square(x)))));
  return ct_mul(scaled(0.5, x), ct_add(number(x, 1), ct_tanh(inner)));
}

static ct_value sigmoid(ct_value x) {
  return ct_reciprocal(ct_add(number(x, 1), ct_exp(ct_negate(x))));
}

static ct_value softmax(ct_value x) {
  ct_value e = ct_exp(ct_sub(x, kept(ct_max, x, -1)));
  return ct_div(e, kept(ct_sum, e, -1));
}

static ct_value mean_surprise(ct_value logits, ct_value labels) {
  ct_value top = kept(ct_max, logits, 1);
  ct_value spread = ct_add(ct_log(kept(ct_sum, ct_exp(ct_sub(logits, top)), 1)), top);
  return ct_mean(ct_sub(spread, ct_take_along_axis(logits, labels, 1)), CT_ALL);
}

// Reductions that feed the adjoint

static ct_value batch_norm(const ct_value *in) {
  return total(ct_mul(ct_tanh(ct_add(ct_mul(normalised(in[0], 0), in[1]), in[2])), in[3]));
}

static ct_value layer_norm(const ct_value *in) {
  return total(ct_mul(gelu(ct_add(ct_mul(normalised(in[0], -1), in[1]), in[2])), in[3]));
}

static ct_value log_of_sum(const ct_value *in) {
  return ct_log(total(ct_exp(ct_mul(in[0], in[1]))));
}

// Rows, then columns, then everything: no one tiled axis serves all three.
static ct_value balancing(const ct_value *in) {
  ct_value rows = ct_div(in[0], kept(ct_mean, in[0], 1));
  ct_value columns = ct_div(rows, kept(ct_mean, rows, 0));
  return ct_div(columns, ct_max(columns, CT_ALL));
}

static ct_value cross_entropy(const ct_value *in) {
  return mean_surprise(scaled(8, in[0]), in[1]);
}

// Contractions

static ct_value perceptron(const ct_value *in) {
  ct_value hidden = ct_maximum(ct_add(ct_matmul(in[0], in[1]), in[2]), number(in[0], 0));
  return mean_surprise(ct_add(scaled(0.1, ct_matmul(hidden, in[3])), in[4]), in[5]);
}

static ct_value gram_matrix(const ct_value *in) {
  ct_value x = ct_tanh(in[0]);
  return ct_matmul(ct_transpose(x, CT_INTS(1, 0)), x);
}

static ct_value attention(const ct_value *in) {
  ct_value scores = scaled(0.25, ct_matmul(in[0], ct_transpose(in[1], CT_INTS(0, 2, 1))));
  ct_value i = ct_iota(ct_dim(in[0], 1), CT_I32);
  ct_value visible = ct_greater_equal(ct_expand_dims(i, 1), ct_expand_dims(i, 0));
  return ct_matmul(softmax(ct_where(visible, scores, number(scores, -1e30))), in[2]);
}

static ct_value pairwise_distances(const ct_value *in) {
  ct_value d = ct_sub(ct_expand_dims(in[0], 1), ct_expand_dims(in[0], 0));
  return total(ct_reciprocal(ct_sqrt(ct_add(ct_sum(ct_square(d), CT_INTS(-1)), number(d, 0.1)))));
}

// Loops

static void diffuse(const ct_value *in, ct_value *out, void *rate) {
  ct_value u = in[0];
  ct_value around = ct_add(ct_add(ct_roll(u, 1, 0), ct_roll(u, -1, 0)),
                           ct_add(ct_roll(u, 1, 1), ct_roll(u, -1, 1)));
  out[0] = ct_add(u, ct_mul(rate, ct_sub(around, scaled(4, u))));
}

static ct_value periodic_stencil(const ct_value *in) {
  ct_builder *b = ct_builder_of(in[0]);
  ct_scan_options loop = {CT_VALUES(in[0]), .length = ct_int(b, 5), .step = diffuse,
                          .data = scaled(0.1, in[1])};
  return total(ct_square(ct_at(ct_scan(b, loop), 0)));
}

static void propagate(const ct_value *in, ct_value *out, void *speed) {
  ct_value now = in[0], before = in[1];
  ct_value walled = ct_pad(now, number(now, 0), CT_INTS(1), CT_INTS(1));
  ct_value around = ct_add(ct_slice(walled, 0, 2, INT64_MAX, 1), ct_slice(walled, 0, 0, -2, 1));
  ct_value pull = ct_mul(speed, ct_sub(around, scaled(2, now)));
  out[0] = ct_add(ct_sub(scaled(2, now), before), ct_add(pull, in[2]));
  out[1] = now;
  out[2] = total(ct_square(now));
}

static ct_value walled_stencil(const ct_value *in) {
  ct_scan_options loop = {CT_VALUES(in[0], in[0]), CT_VALUES(in[2]), .y_count = 1,
                          .step = propagate, .data = scaled(0.2, in[1])};
  return ct_at(ct_scan(ct_builder_of(in[0]), loop), 2);
}

static void gated_cell(const ct_value *in, ct_value *out, void *weights) {
  ct_value z = ct_matmul(ct_concat(CT_VALUES(in[1], in[0]), 1), weights);
  ct_value gate = sigmoid(ct_roll(z, 1, 1));
  out[0] = out[1] = ct_add(ct_mul(gate, in[0]), ct_mul(ct_sub(number(z, 1), gate), ct_tanh(z)));
}

static ct_value recurrence(const ct_value *in) {
  ct_scan_options loop = {CT_VALUES(in[0]), CT_VALUES(in[1]), .y_count = 1, .step = gated_cell,
                          .data = scaled(0.2, ct_concat(CT_VALUES(in[2], in[3]), 0))};
  return ct_at(ct_scan(ct_builder_of(in[0]), loop), 1);
}

static void decay(const ct_value *in, ct_value *out, void *unused) {
  (void)unused;
  out[0] = out[1] = ct_add(scaled(0.5, ct_tanh(in[0])), in[1]);
}

static void along_row(const ct_value *in, ct_value *out, void *unused) {
  (void)unused;
  ct_scan_options loop = {CT_VALUES(in[0]), CT_VALUES(in[1]), .y_count = 1, .reverse = true,
                          .step = decay};
  ct_values row = ct_scan(ct_builder_of(in[0]), loop);
  out[0] = ct_at(row, 0);
  out[1] = ct_at(row, 1);
}

static ct_value nested_loops(const ct_value *in) {
  ct_scan_options loop = {CT_VALUES(in[0]), CT_VALUES(in[1]), .y_count = 1, .step = along_row};
  return ct_at(ct_scan(ct_builder_of(in[0]), loop), 1);
}

enum { SIZE_COUNT = 3 };

typedef struct {
  program program;
  sizes runs[SIZE_COUNT]; // the first is large enough to be tiled and threaded
} entry;

static const entry entries[] = {
    {{"batch norm", batch_norm, {{ANY, "ab"}, {ANY, "b"}, {ANY, "b"}, {ANY, "ab"}}},
     {{{1031, 131}}, {{7, 17}}, {{1, 1}}}},
    {{"layer norm", layer_norm, {{ANY, "ab"}, {ANY, "b"}, {ANY, "b"}, {ANY, "ab"}}},
     {{{263, 521}}, {{5, 33}}, {{0, 3}}}},
    {{"log of a sum", log_of_sum, {{ANY, "a"}, {ANY, ""}}}, {{{200003}}, {{17}}, {{1}}}},
    {{"balancing", balancing, {{POSITIVE, "ab"}}}, {{{301, 401}}, {{3, 65}}, {{9, 2}}}},
    {{"cross-entropy", cross_entropy, {{ANY, "ab"}, {INDEX32, "a1", 'b'}}},
     {{{67, 2053}}, {{33, 10}}, {{1, 1}}}},
    {{"perceptron",
      perceptron,
      {{ANY, "ab"}, {ANY, "bc"}, {ANY, "c"}, {ANY, "cd"}, {ANY, "d"}, {INDEX64, "a1", 'd'}}},
     {{{67, 401, 131, 10}}, {{5, 3, 17, 2}}, {{1, 1, 1, 1}}}},
    {{"Gram matrix", gram_matrix, {{ANY, "ab"}}}, {{{1201, 67}}, {{3, 35}}, {{0, 2}}}},
    {{"attention", attention, {{ANY, "abc"}, {ANY, "abc"}, {ANY, "abd"}}},
     {{{3, 131, 33, 24}}, {{2, 5, 3, 17}}, {{1, 1, 1, 1}}}},
    {{"pairwise distances", pairwise_distances, {{ANY, "a3"}}}, {{{263}}, {{17}}, {{1}}}},
    {{"periodic stencil", periodic_stencil, {{ANY, "ab"}, {POSITIVE, "ab"}}},
     {{{131, 257}}, {{2, 17}}, {{1, 1}}}},
    {{"walled stencil", walled_stencil, {{ANY, "a"}, {POSITIVE, "a"}, {ANY, "ba"}}},
     {{{20011, 4}}, {{9, 11}}, {{1, 0}}}},
    {{"recurrence", recurrence, {{ANY, "ab"}, {ANY, "cad"}, {ANY, "db"}, {ANY, "bb"}}},
     {{{13, 67, 11, 33}}, {{2, 3, 1, 5}}, {{1, 1, 0, 1}}}},
    {{"nested loops", nested_loops, {{ANY, ""}, {ANY, "ab"}}}, {{{31, 37}}, {{2, 0}}, {{1, 1}}}},
};

// Static extents in f32 are what most programs have, so the large size gets them.
static void passes(void **state) {
  const entry *e = *state;
  unsigned turn = (unsigned)(e - entries);
  trial t = program_trial(&e->program, CT_F32, e->runs, SIZE_COUNT);
  t.order = 1;
  t.skip_calculus = true;
  t.targets = is_exhaustive() ? ALL_TUNED : 1U << tuned_in_turn(turn);
  t.twin.function = program_fixed(&e->program, &t, 0, "");
  t.twin.where = HOST_THREADED;
  assert_true(program_passes(&e->program, &t));

  t = program_trial(&e->program, CT_F64, e->runs + 1, SIZE_COUNT - 1);
  t.order = 2;
  t.thorough = is_exhaustive();
  t.twin.function = program_fixed(&e->program, &t, 0, "");
  t.twin.where = tuned_in_turn(turn + 2);
  assert_true(program_passes(&e->program, &t));
}

static ct_value framed(ct_value x, int64_t step, ct_ints before, ct_ints after) {
  ct_value columns = ct_slice(x, 1, step > 0 ? 0 : -1, step > 0 ? INT64_MAX : INT64_MIN, step);
  return ct_pad(columns, number(x, 0), before, after);
}

BODY(wide_frame, framed(x, 1, CT_INTS(2, 17), CT_INTS(1, 30)))
BODY(strided_frame, framed(x, 3, CT_INTS(1, 5), CT_INTS(3, 2)))
BODY(backward_frame, framed(x, -2, CT_INTS(0, 1), CT_INTS(3, 2)))

// A row that may be padding, and whole registers of lanes that always are: masks that LLVM folds.
TEST(frames) {
  static const entry cases[] = {
      {{"wide frame", wide_frame, {{ANY, "ab"}}}, {{{9, 133}}}},
      {{"strided frame", strided_frame, {{ANY, "ab"}}}, {{{40, 40}}}},
      {{"backward frame", backward_frame, {{ANY, "ab"}}}, {{{67, 130}}}},
  };
  for (int i = 0; i < 2 * LENGTH(cases); i++) {
    const entry *e = &cases[i / 2];
    trial t = program_trial(&e->program, i % 2 ? CT_F64 : CT_F32, e->runs, 1);
    t.twin.function = program_fixed(&e->program, &t, 0, "a");
    t.twin.where = AVX2_THREADED;
    assert_true(program_passes(&e->program, &t));
  }
}

int main(void) {
  struct CMUnitTest tests[LENGTH(entries) + 1] = {[LENGTH(entries)] = cmocka_unit_test(frames)};
  for (int i = 0; i < LENGTH(entries); i++)
    tests[i] = test_of(entries[i].program.name, passes, &entries[i]);
  return run_tests_in("programs", tests, LENGTH(tests));
}
