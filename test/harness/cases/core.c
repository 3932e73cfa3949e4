// Arithmetic, views, indexing, reductions, loops and derivatives.
#include "../cases.h"

#define UNARY(op) BODY(op##_body, ct_##op(x))
#define BINARY(op) BODY(op##_body, ct_##op(x, y))
#define REDUCTION(op)                                                                              \
  BODY(op##_rows, ct_##op(x, CT_INTS(-1)))                                                         \
  BODY(op##_columns, ct_##op(x, CT_INTS(0)))                                                       \
  BODY(op##_all, ct_##op(x, CT_ALL))

// clang-format off
UNARY(negate) UNARY(square) UNARY(reciprocal) UNARY(exp) UNARY(log) UNARY(tanh) UNARY(sqrt)
UNARY(logical_not) UNARY(stop_gradient)
BINARY(add) BINARY(sub) BINARY(mul) BINARY(div) BINARY(floor_div) BINARY(maximum) BINARY(minimum)
BINARY(equal) BINARY(not_equal) BINARY(less) BINARY(less_equal) BINARY(greater)
BINARY(greater_equal) BINARY(logical_and) BINARY(logical_or) BINARY(matmul) BINARY(broadcast_like)
REDUCTION(sum) REDUCTION(mean) REDUCTION(max) REDUCTION(min) REDUCTION(any)
    // clang-format on

    BODY(abs_body, by_name("abs", CT_VALUES(x), (ct_attributes){0}, NULL)) BODY(
        where_body, ct_where(x, y, z)) BODY(to_bool, ct_cast(x, CT_BOOL)) BODY(to_i32,
                                                                               ct_cast(x, CT_I32))
        BODY(to_i64, ct_cast(x, CT_I64)) BODY(to_f32, ct_cast(x, CT_F32)) BODY(
            to_f64, ct_cast(x, CT_F64)) BODY(check_body, ct_check(x, ct_equal(x, x), "x is NaN"))
            BODY(iota_body, ct_iota(ct_dim(x, 1), ct_type_of(x).dtype)) BODY(
                dim_body, ct_mul(x, ct_cast(ct_dim(x, -1), ct_type_of(x).dtype)))
                BODY(reshape_joining, ct_reshape(x, CT_INTS(CT_DYNAMIC))) BODY(
                    reshape_splitting, ct_reshape(x, CT_INTS(CT_DYNAMIC, 2, 3)))
                    BODY(transpose_body, ct_transpose(x, CT_INTS(2, 0, 1))) BODY(
                        expand_dims_body, ct_expand_dims(x, 1)) BODY(squeeze_body, ct_squeeze(x, 1))
                        BODY(slice_strided, ct_slice(x, 1, 1, -1, 2))
                            BODY(slice_backward, ct_slice(x, 1, -2, INT64_MIN, -3))
                                BODY(pad_body, ct_pad(x, y, CT_INTS(1, 3), CT_INTS(0, 2)))
                                    BODY(concat_rows, ct_concat(CT_VALUES(x, y), 0))
                                        BODY(concat_columns, ct_concat(CT_VALUES(x, y, z), 1))
                                            BODY(flip_body, ct_flip(x, CT_INTS(0, 1))) BODY(
                                                roll_rows, ct_roll(x, -1, 0)) BODY(roll_columns,
                                                                                   ct_roll(x, 5, 1))
                                                BODY(take_in_rows, ct_take_along_axis(x, y, 1))
                                                    BODY(take_in_columns,
                                                         ct_take_along_axis(x, y, 0))
                                                        BODY(sum_apart, ct_sum(x, CT_INTS(0, 2)))
                                                            BODY(cubed_sum,
                                                                 ct_sum(ct_mul(ct_square(x), x),
                                                                        CT_ALL))
                                                                BODY(mixed_rows,
                                                                     ct_mul(ct_tanh(x),
                                                                            ct_sum(x, CT_INTS(0))))

                                                                    static ct_value
    constant_body(const ct_value *in) {
  array *elements = array_random(&(rng){3}, like(in[0], CT_TYPE(0, 5)), -9, 9);
  return ct_mul(in[0], ct_constant(ct_builder_of(in[0]), elements->type, elements->data));
}

static ct_value broadcast_body(const ct_value *in) {
  ct_type type = like(in[0], CT_TYPE(0, 5, 3, 7, 17));
  return by_name("broadcast", CT_VALUES(in[0]), CT_ATTRIBUTES(ATTRIBUTE("axes", 1, 3)), &type);
}

static ct_value slice_body(const ct_value *in) {
  ct_type type = like(in[0], CT_TYPE(0, 2, 3));
  return by_name("slice", CT_VALUES(in[0]),
                 CT_ATTRIBUTES(ATTRIBUTE("starts", 1, 8), ATTRIBUTE("steps", 2, -3)), &type);
}

static ct_value scatter_slice_body(const ct_value *in) {
  return by_name("scatter_slice", CT_VALUES(in[0], in[1]),
                 CT_ATTRIBUTES(ATTRIBUTE("starts", 0, 1), ATTRIBUTE("steps", 1, 2)), NULL);
}

// Half of the indices are negative, and so clamped.
BODY(gather_rows, by_name("gather", CT_VALUES(x, y), CT_ATTRIBUTES(ATTRIBUTE("axes", 0)), NULL))
BODY(gather_points,
     by_name("gather", CT_VALUES(x, y, z), CT_ATTRIBUTES(ATTRIBUTE("axes", 0, 1)), NULL))
BODY(scatter_in_rows,
     by_name("scatter", CT_VALUES(x, y, z), CT_ATTRIBUTES(ATTRIBUTE("axes", 1)), NULL))
BODY(scatter_in_columns,
     by_name("scatter", CT_VALUES(x, y, z), CT_ATTRIBUTES(ATTRIBUTE("axes", 0)), NULL))

static ct_value dot_body(const ct_value *in) {
  return by_name("dot", CT_VALUES(in[0], in[1]),
                 CT_ATTRIBUTES(ATTRIBUTE("lhs", 0, 1, 2), ATTRIBUTE("rhs", 3, 2, 0),
                               ATTRIBUTE("result", 3, 1)),
                 NULL);
}

static void step(const ct_value *in, ct_value *out, void *unused) {
  (void)unused;
  out[0] = ct_add(ct_mul(in[0], in[1]), in[1]);
  out[1] = ct_mul(in[0], in[0]);
}

static ct_value scanned(const ct_value *in, bool reverse, int result) {
  ct_scan_options loop = {CT_VALUES(in[0]), CT_VALUES(in[1]), .y_count = 1, .reverse = reverse,
                          .step = step};
  return ct_at(ct_scan(ct_builder_of(in[0]), loop), result);
}

BODY(scan_carry, scanned(in, false, 0))
BODY(scan_stack, scanned(in, true, 1))

#define X {ANY, "ab"}
#define ROW {ANY, "b"}
#define COMPARISON(op)                                                                             \
  {                                                                                                \
    ALL, {                                                                                         \
      #op, op##_body, {                                                                            \
        {FEW, "ab"}, {FEW, "a1"}                                                                   \
      }                                                                                            \
    }                                                                                              \
  }

static const op_case cases[] = {
    {ALL, {"constant", constant_body, {{ANY, "a5"}}}},
    {NUMBERS, {"iota", iota_body, {X}}},
    {NUMBERS, {"dim", dim_body, {X}}},

    {ALL, {"add", add_body, {X, ROW}}},
    {NUMBERS, {"sub", sub_body, {{ANY, "a1"}, ROW}}},
    {ALL, {"mul", mul_body, {X, X}}},
    {NUMBERS, {"div", div_body, {X, {POSITIVE, "a1"}}}},
    {INTEGERS, {"floor_div", floor_div_body, {X, X}}},
    {NUMBERS, {"negate", negate_body, {X}}},
    {NUMBERS, {"abs", abs_body, {X}}},
    {NUMBERS, {"square", square_body, {X}}},
    {FLOATS, {"reciprocal", reciprocal_body, {{POSITIVE, "ab"}}}},
    {FLOATS, {"exp", exp_body, {X}}},
    {FLOATS, {"log", log_body, {{POSITIVE, "ab"}}}},
    {FLOATS, {"tanh", tanh_body, {X}}},
    {FLOATS, {"sqrt", sqrt_body, {{POSITIVE, "ab"}}}},
    {ALL, {"maximum", maximum_body, {X, ROW}}},
    {ALL, {"minimum", minimum_body, {X, {ANY, ""}}}},
    COMPARISON(equal),
    COMPARISON(not_equal),
    COMPARISON(less),
    COMPARISON(less_equal),
    COMPARISON(greater),
    COMPARISON(greater_equal),
    {BOOLS, {"logical_and", logical_and_body, {X, ROW}}},
    {BOOLS, {"logical_or", logical_or_body, {X, X}}},
    {BOOLS, {"logical_not", logical_not_body, {X}}},
    {ALL, {"where", where_body, {{MASK, "ab"}, X, ROW}}},
    {ALL, {"cast: to bool", to_bool, {{FEW, "ab"}}}},
    {ALL, {"cast: to i32", to_i32, {{POSITIVE, "ab"}}}},
    {ALL, {"cast: to i64", to_i64, {{POSITIVE, "ab"}}}},
    {ALL, {"cast: to f32", to_f32, {X}, .uses_f32 = true}},
    {ALL, {"cast: to f64", to_f64, {X}}},
    {FLOATS, {"stop_gradient", stop_gradient_body, {X}, .skip_differences = true}},
    {ALL, {"check", check_body, {X}}},
    // The builder requires that the `?` extents of the two operands be equal.
    {FLOATS, {"require", add_body, {X, X}}},

    {ALL, {"broadcast", broadcast_body, {{ANY, "57"}}}},
    {ALL, {"broadcast_to", broadcast_like_body, {{ANY, "a1"}, {ANY, "cab"}}}},
    {ALL, {"reshape: joining", reshape_joining, {X}}},
    {ALL, {"reshape: splitting", reshape_splitting, {{ANY, "b6"}}}},
    {ALL, {"transpose", transpose_body, {{ANY, "abc"}}}},
    {FLOATS, {"expand_dims", expand_dims_body, {X}}},
    {FLOATS, {"squeeze", squeeze_body, {{ANY, "a1b"}}}},
    {ALL, {"slice", slice_body, {{ANY, "49"}}}},
    {ALL, {"slice_axis: strided", slice_strided, {X}}},
    {ALL, {"slice_axis: backward", slice_backward, {X}}},
    {ALL, {"scatter_slice", scatter_slice_body, {{ANY, "b9"}, {ANY, "b4"}}}},
    {ALL, {"pad", pad_body, {X, {ANY, ""}}}},
    {ALL, {"concat: rows", concat_rows, {X, {ANY, "cb"}}}},
    {ALL, {"concat: columns", concat_columns, {X, {ANY, "a1"}, {ANY, "ac"}}}},
    {ALL, {"flip", flip_body, {X}}},
    {FLOATS, {"roll: rows", roll_rows, {X}}},
    {ALL, {"roll: columns", roll_columns, {X}}},
    {ALL, {"gather: rows", gather_rows, {X, {INDEX32, "cb", 'a'}}, "a"}},
    {ALL, {"gather: points", gather_points, {X, {INDEX64, "c", 'b'}, {INDEX32, "c", 'a'}}, "ab"}},
    {ALL, {"scatter: in rows", scatter_in_rows, {X, {ANY, "ac"}, {INDEX64, "ac", 'b'}}, "b"}},
    {ALL, {"scatter: in columns", scatter_in_columns, {X, {ANY, "cb"}, {INDEX32, "cb", 'a'}}, "a"}},
    {ALL, {"take_along_axis: in rows", take_in_rows, {X, {INDEX32, "ac", 'b'}}, "b"}},
    {FLOATS, {"take_along_axis: broadcast", take_in_columns, {X, {INDEX64, "c1", 'a'}}, "a"}},

    {ALL, {"sum: rows", sum_rows, {X}}},
    {ALL, {"sum: columns", sum_columns, {X}}},
    {ALL, {"sum: all", sum_all, {X}}},
    {FLOATS, {"sum: axes apart", sum_apart, {{ANY, "abc"}}}},
    {NUMBERS, {"mean: rows", mean_rows, {X}, "b"}},
    {FLOATS, {"mean: columns", mean_columns, {X}, "a"}},
    {FLOATS, {"mean: all", mean_all, {X}, "ab"}},
    {ALL, {"max: rows", max_rows, {X}, "b"}},
    {ALL, {"max: columns", max_columns, {X}, "a"}},
    {FLOATS, {"max: all", max_all, {X}, "ab"}},
    {ALL, {"min: rows", min_rows, {X}, "b"}},
    {FLOATS, {"min: columns", min_columns, {X}, "a"}},
    {ALL, {"min: all", min_all, {X}, "ab"}},
    {BOOLS, {"any: rows", any_rows, {{ANY, "b2"}}}},
    {BOOLS, {"any: columns", any_columns, {X}}},
    {BOOLS, {"any: all", any_all, {X}}},
    {ALL, {"dot", dot_body, {{ANY, "abc"}, {ANY, "dca"}}}},
    {NUMBERS, {"matmul: matrices", matmul_body, {{ANY, "ac"}, {ANY, "cb"}}}},
    {FLOATS, {"matmul: batched", matmul_body, {{ANY, "d1ab"}, {ANY, "2bc"}}}},
    {FLOATS, {"matmul: by a vector", matmul_body, {X, ROW}}},
    {FLOATS, {"matmul: a vector by", matmul_body, {{ANY, "a"}, X}}},

    {ALL, {"scan: carry", scan_carry, {ROW, X}}},
    {ALL, {"scan: stack", scan_stack, {ROW, X}}},
    {FLOATS, {"grad", cubed_sum, {X}, .derivative = ct_grad}},
    {FLOATS, {"value_and_grad", cubed_sum, {X}, .derivative = ct_value_and_grad}},
    {FLOATS, {"jvp", mixed_rows, {X, X}, .derivative = ct_jvp, .seeded = true}},
    {FLOATS, {"vjp", mixed_rows, {X, X}, .derivative = ct_vjp, .seeded = true}},
};

CASES(cases)
