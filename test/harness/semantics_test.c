// What Cotan computes at the edges, as literal values: on every target, with static and `?`
// extents.
#include "io/literal.h"
#include "program.h"
#include "test.h"

#include <math.h>
#include <string.h>

static ct_value flipped(ct_value matrix) {
  return ct_transpose(matrix, CT_INTS(1, 0));
}

// Of one image with one kernel.
static ct_value correlation(ct_value image, ct_value kernel) {
  ct_value y = ct_conv(ct_index(image, "None, None", (ct_values){0}, NULL),
                       ct_index(kernel, "None, None", (ct_values){0}, NULL), (ct_conv_options){0});
  return ct_squeeze(ct_squeeze(y, 0), 0);
}

static void give(const ct_value *in, ct_value *out, void *value) {
  (void)in;
  out[0] = value;
}

static void give_root(const ct_value *in, ct_value *out, void *value) {
  (void)in;
  out[0] = ct_sqrt(value);
}

static ct_value first_of(ct_values values) {
  return ct_at(values, 0);
}

static void accumulate(const ct_value *in, ct_value *out, void *unused) {
  (void)unused;
  out[0] = ct_add(in[0], in[1]);
}

static ct_value scan_sum(ct_value first, ct_value xs) {
  ct_scan_options loop = {CT_VALUES(first), CT_VALUES(xs), .step = accumulate};
  return ct_at(ct_scan(ct_builder_of(xs), loop), 0);
}

BODY(add, ct_add(x, y))
BODY(multiply, ct_mul(x, y))
BODY(divide, ct_div(x, y))
BODY(negate, ct_negate(x))
BODY(floor_divide, ct_floor_div(x, y))
BODY(modulo, ct_mod(x, y))
BODY(maximum, ct_maximum(x, y))
BODY(minimum, ct_minimum(x, y))
BODY(equal, ct_equal(x, y))
BODY(unequal, ct_not_equal(x, y))
BODY(exponential, ct_exp(x))
BODY(logarithm, ct_log(x))
BODY(hyperbolic, ct_tanh(x))
BODY(root, ct_sqrt(x))
BODY(to_bool, ct_cast(x, CT_BOOL))
BODY(to_i32, ct_cast(x, CT_I32))
BODY(to_i64, ct_cast(x, CT_I64))
BODY(to_f64, ct_cast(x, CT_F64))
BODY(through_integer, ct_cast(ct_cast(x, CT_I32), CT_F32))
BODY(step_function, ct_cast(ct_greater(x, ct_int(b, 0)), CT_F32))
BODY(plus_zero, ct_add(x, ct_float(b, 0)))
BODY(times_zero, ct_mul(x, ct_float(b, 0)))
BODY(minus_itself, ct_sub(x, x))
BODY(plus_half, ct_add(x, ct_float(b, 0.5)))
BODY(plus_weak_sum, ct_add(x, ct_add(ct_int(b, 2), ct_int(b, 3))))
BODY(plus_huge, ct_add(x, ct_int(b, INT64_C(1) << 40)))
BODY(matmul, ct_matmul(x, y))
BODY(matmul_transposed, ct_matmul(flipped(x), flipped(y)))
BODY(roll_2, ct_roll(x, 2, 0))
BODY(roll_back, ct_roll(x, -1, 0))
BODY(roll_5, ct_roll(x, 5, 0))
BODY(roll_last, ct_roll(x, 1, -1))
BODY(flip, ct_flip(x, CT_INTS(1)))
BODY(sum, ct_sum(x, CT_ALL))
BODY(max, ct_max(x, CT_ALL))
BODY(mean, ct_mean(x, CT_ALL))
BODY(take, ct_take_along_axis(x, y, 0))
BODY(take_unused, (ct_take_along_axis(x, y, 0), x))
BODY(first_part, ct_sum(first_of(ct_split(x, 3, 0)), CT_ALL))
BODY(affine_squared, ct_square(ct_mul(ct_add(x, y), z)))
BODY(ramp, ct_maximum(x, ct_int(b, 0)))
BODY(guarded_root, ct_where(ct_less(x, ct_int(b, 1)), x, ct_sqrt(x)))
BODY(guarded_view, ct_where(ct_less(x, ct_int(b, 1)), x, ct_roll(ct_log(ct_roll(x, 1, 0)), -1, 0)))
BODY(guarded_by_maximum, ct_maximum(ct_sqrt(x), ct_int(b, 1)))
BODY(magnitude, ct_build(b, "abs", CT_VALUES(x), (ct_attributes){0}, NULL))
BODY(root_squared, ct_square(ct_sqrt(x)))
BODY(softplus, ct_softplus(x))
BODY(sigmoid, ct_sigmoid(x))
BODY(correlate, correlation(x, y))
BODY(argmax, ct_argmax(x, 0, CT_I64))
BODY(argmax_as_float, ct_cast(ct_argmax(x, 0, CT_I64), CT_F32))
BODY(product, ct_prod(x, CT_ALL))
BODY(contract_flat, ct_tensordot(x, y, CT_INTS(0, 1), CT_INTS(0)))
BODY(contract_both, ct_tensordot(x, y, CT_INTS(0, 1), CT_INTS(0, 1)))
BODY(relu, ct_relu(x))
BODY(norm, ct_norm(x, CT_ALL))
BODY(power, ct_pow(x, y))
BODY(rounded, ct_round(x))
BODY(log_sum_of_three, ct_logaddexp(ct_logaddexp(x, y), z))
BODY(index_by, ct_index(x, "?", CT_VALUES(y), NULL))
BODY(index_clipped, ct_index(x, "?", CT_VALUES(y), "clip"))
BODY(index_filled, ct_index(x, "?", CT_VALUES(y), "fill"))
BODY(update, ct_update(x, "?", CT_VALUES(y), "add", z, NULL))
BODY(update_dropped, ct_update(x, "?", CT_VALUES(y), "add", z, "drop"))
BODY(segment_sum, ct_segment_sum(x, y, ct_int(b, 2)))
BODY(one_hot, ct_one_hot(x, ct_int(b, 2), CT_F32))
BODY(dynamic_pair, ct_dynamic_slice(x, CT_VALUES(y), CT_VALUES(ct_int(b, 2))))
BODY(switched, first_of(ct_switch(x, 1, 2, (ct_block[]){{give, y}, {give, z}})))
BODY(guarded_by_cond,
     first_of(ct_cond(ct_less(x, ct_int(b, 1)), 1, (ct_block){give, x}, (ct_block){give_root, x})))
BODY(guarded_by_case, ct_case(CT_VALUES(ct_less(x, ct_int(b, 1)), x, ct_sqrt(x))))
BODY(guarded_by_minimum, ct_minimum(ct_reciprocal(x), ct_int(b, 1)))
BODY(guarded_by_clip, ct_clip(ct_log(x), ct_int(b, -1), ct_int(b, 1)))
BODY(running_sum, scan_sum(x, y))

enum { MAX_INPUTS = 3 };

// A tensor is a dtype and a literal.
typedef struct {
  const char *name;
  ct_value (*body)(const ct_value *in);
  const char *inputs[MAX_INPUTS];
  const char *value;
  const char *gradients[MAX_INPUTS]; // by the inputs that have one here
  const char *cotangent;             // ones, unless given
  const char *error;                 // part of the message, for a program that must fail
  double tolerance;                  // relative; without it, even a zero's sign must match
  bool twice;                        // the function is the gradient of the body's sum
} row;

#define SQUARE "i32 [[1,2,3],[4,5,6],[7,8,9]]"
#define ROLLED "i32 [[4,5,6],[7,8,9],[1,2,3]]"
#define WIDE "f32 [[1,2,3],[4,5,6]]"
#define TALL "f32 [[7,8],[9,10],[11,12]]"

static const row rows[] = {
    {"matmul", matmul, {WIDE, TALL}, "f32 [[58,64],[139,154]]"},
    {"matmul transposed",
     matmul_transposed,
     {WIDE, TALL},
     "f32 [[39,49,59],[54,68,82],[69,87,105]]"},
    {"roll by 2", roll_2, {SQUARE}, ROLLED},
    {"roll by -1", roll_back, {SQUARE}, ROLLED},
    {"roll by 5", roll_5, {SQUARE}, ROLLED},
    {"roll the last axis", roll_last, {SQUARE}, "i32 [[3,1,2],[6,4,5],[9,7,8]]"},
    {"flip", flip, {WIDE}, "f32 [[3,2,1],[6,5,4]]"},
    {"mod", modulo, {"i32 -7", "i32 3"}, "i32 2"},
    {"floor_div rounds down",
     floor_divide,
     {"i64 [-7,7,-7,7,-6]", "i64 [3,-3,-3,3,3]"},
     "i64 [-3,-3,2,2,-2]"},
    {"floor_div never traps",
     floor_divide,
     {"i32 [5,-5,-2147483648]", "i32 [0,0,-1]"},
     "i32 [0,0,-2147483648]"},
    {"empty sum", sum, {"f32 []"}, "f32 0"},
    {"empty product", product, {"f32 []"}, "f32 1"},
    {"argmax takes the first", argmax, {"f32 [1,3,3]"}, "i64 1"},
    {"mod by zero", modulo, {"i32 [5,-2147483648]", "i32 [0,-1]"}, "i32 [0,0]"},
    {"tensordot flattens", contract_flat, {WIDE, "f32 [1,10,100,1000,10000,100000]"}, "f32 654321"},
    {"tensordot keeps pairs", contract_both, {WIDE, TALL}, .error = "ct.tensordot"},
    {"empty max", max, {"f32 []"}, .error = "ct.max"},
    {"correlate",
     correlate,
     {"f64 [[1,2,5],[-1,4,-2],[-2,3,4]]", "f64 [[-1,3],[2,3]]"},
     "f64 [[15,15],[18,8]]",
     {NULL, "f64 [[6,9],[4,9]]"}},

    {"integers wrap", add, {"i32 [2147483647]", "i32 [1]"}, "i32 [-2147483648]"},
    {"products wrap",
     multiply,
     {"i64 [4294967296,3]", "i64 [4294967297,-2]"},
     "i64 [4294967296,-6]"},
    {"cast to i32 saturates",
     to_i32,
     {"f32 [nan,inf,-inf,3e9,-3e9,-1.9]"},
     "i32 [0,2147483647,-2147483648,2147483647,-2147483648,-1]"},
    {"cast to i64 saturates",
     to_i64,
     {"f64 [nan,1e19,-1e19,2.9]"},
     "i64 [0,9223372036854775807,-9223372036854775808,2]"},
    {"cast to bool", to_bool, {"f32 [0,-0.0,0.5,nan]"}, "bool [false,false,true,true]"},
    {"f16 sums in f32", sum, {"f16 [2048,1,1,1,1]"}, "f16 2052"},
    {"bf16 contracts in f32", matmul, {"bf16 [256,1,1,1,1]", "bf16 [1,1,1,1,1]"}, "bf16 260"},
    {"weak float with halves", plus_half, {"bf16 [1]"}, "bf16 [1.5]"},
    {"weak float", plus_half, {"f32 [1]"}, "f32 [1.5]"},
    {"weak float with integers", plus_half, {"i32 [1]"}, "f64 [1.5]"},
    {"weak types propagate", plus_weak_sum, {"i32 [1]"}, "i32 [6]"},
    {"a literal must fit", plus_huge, {"i32 [1]"}, .error = "1099511627776"},
    {"a carry is promoted", running_sum, {"i32 1", "f32 [0.5,0.25]"}, "f32 1.75"},
    {"a loop of no steps", running_sum, {"f32 3", "f32 []"}, "f32 3", {"f32 1", "f32 []"}},
    {"extents must agree", add, {"f32 [1,2]", "f32 [1,2,3]"}, .error = "ct.add"},

    {"negative indices wrap", take, {"f32 [1,2,3]", "i32 [-1,-3,1]"}, "f32 [3,1,2]"},
    {"index past the end", take, {"f32 [1,2,3]", "i64 [0,3]"}, .error = "range"},
    {"index before the start", take, {"f32 [1,2,3]", "i32 [-4]"}, .error = "range"},
    {"index far away", take, {"f32 [1,2,3]", "i64 [4611686018427387904]"}, .error = "range"},
    {"index into nothing", take, {"f32 []", "i32 [0]"}, .error = "empty axis"},
    {"an update past the end", update, {"f32 [1,2]", "i32 [2]", "f32 [5]"}, .error = "range"},
    {"clipped indices", index_clipped, {"f32 [1,2,3]", "i32 [7,-1,-9]"}, "f32 [3,3,1]"},
    {"filled indices",
     index_filled,
     {"f32 [1,2,3]", "i32 [7,-1,-9]"},
     "f32 [nan,3,nan]",
     {"f32 [0,0,1]"}},
    {"dropped updates",
     update_dropped,
     {"f32 [1,2]", "i32 [2,-1,-3]", "f32 [5,6,7]"},
     "f32 [1,8]",
     {"f32 [1,1]", NULL, "f32 [0,1,0]"}},
    {"segment_sum drops ids",
     segment_sum,
     {"f32 [1,2,4,8]", "i32 [1,-1,2,1]"},
     "f32 [0,9]",
     {"f32 [1,0,0,1]"}},
    {"one_hot drops ids", one_hot, {"i32 [1,-1,2]"}, "f32 [[0,1],[0,0],[0,0]]"},
    {"dynamic_slice clamps", dynamic_pair, {"f32 [1,2,3]", "i32 7"}, "f32 [2,3]"},
    {"switch clamps above", switched, {"i32 7", "f32 1", "f32 2"}, "f32 2"},
    {"switch clamps below", switched, {"i32 -1", "f32 1", "f32 2"}, "f32 1"},
    {"unused index", take_unused, {"f32 [1,2,3]", "i32 [7]"}, "f32 [1,2,3]"},

    {"negate keeps signs", negate, {"f32 [0,-0.0,inf,nan,1e-45]"}, "f32 [-0.0,0,-inf,nan,-1e-45]"},
    {"x + 0 is not x", plus_zero, {"f64 [-0.0,1e-320]"}, "f64 [0,1e-320]"},
    {"x * 0 is not 0", times_zero, {"f32 [-1,inf,nan]"}, "f32 [-0.0,nan,nan]"},
    {"x - x is not 0", minus_itself, {"f32 [1,inf,nan]"}, "f32 [0,nan,nan]"},
    {"division", divide, {"f32 [1,-1,0,1e-40]", "f32 [0,0,0,1e-40]"}, "f32 [inf,-inf,nan,1]"},
    {"maximum keeps NaN", maximum, {"f32 [nan,1,-inf]", "f32 [1,nan,2]"}, "f32 [nan,nan,2]"},
    {"minimum keeps NaN", minimum, {"f64 [nan,1,inf]", "f64 [1,nan,2]"}, "f64 [nan,nan,2]"},
    {"max keeps NaN", max, {"f32 [1,nan,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9]"}, "f32 nan"},
    {"max of zeros", max, {"f32 [-0.0,0,-0.0,-1]"}, "f32 0"},
    {"max of negative zeros", max, {"f64 [-0.0,-1,-0.0]"}, "f64 -0.0"},
    {"max keeps a NaN among negatives", max, {"f64 [-1,nan,-3]"}, "f64 nan"},
    {"max of negatives", max, {"f32 [-inf,-inf,-inf]"}, "f32 -inf"},
    {"sum keeps infinity", sum, {"f32 [1,inf,3]"}, "f32 inf"},
    {"matmul keeps NaN", matmul, {"f32 [[0,1],[1,1]]", "f32 [[inf],[1]]"}, "f32 [[nan],[inf]]"},
    {"NaN equals nothing", equal, {"f32 [nan,0]", "f32 [nan,-0.0]"}, "bool [false,true]"},
    {"NaN differs from all", unequal, {"f32 [nan,0]", "f32 [nan,-0.0]"}, "bool [true,false]"},
    {"exp", exponential, {"f32 [-inf,-103.5,0,89,nan]"}, "f32 [0,1e-45,1,inf,nan]"},
    {"log", logarithm, {"f64 [-1,-0.0,1,inf,nan]"}, "f64 [nan,-inf,0,inf,nan]"},
    {"tanh", hyperbolic, {"f32 [-inf,-0.0,1e-40,50,nan]"}, "f32 [-1,-0.0,1e-40,1,nan]"},
    {"sqrt", root, {"f32 [-1,-0.0,4,inf]"}, "f32 [nan,-0.0,2,inf]"},

    {"a chain",
     affine_squared,
     {"f32 3", "f32 -4", "f32 2"},
     "f32 4",
     {"f32 -8", "f32 -8", "f32 4"}},
    {"a part's sum", first_part, {"f32 [1,2,3,4,5,6]"}, "f32 3", {"f32 [1,1,0,0,0,0]"}},
    {"mean",
     mean,
     {"f64 [1,2,3,4,5,6]"},
     "f64 3.5",
     {"f64 [0.16666667,0.16666667,0.16666667,0.16666667,0.16666667,0.16666667]"},
     .tolerance = 1e-7},
    {"a quotient",
     divide,
     {"f32 2.5", "f32 3.1"},
     "f32 0.80645",
     {"f32 0.32258", "f32 -0.26015"},
     .tolerance = 2e-5},
    {"a cotangent is cast back", to_f64, {"f32 [2]"}, "f64 [2]", {"f32 [0.1]"}, "f64 [0.1]"},
    {"an integer has no slope", through_integer, {"f32 [2.5]"}, "f32 [2]", {"f32 [0]"}},
    {"a comparison has no slope", step_function, {"f32 [-1,1]"}, "f32 [0,1]", {"f32 [0,0]"}},
    {"no slope by an integer", plus_half, {"i32 1"}, .gradients = {"i32 0"}, .error = "i32"},
    {"mod's slopes", modulo, {"f64 -7", "f64 3"}, "f64 2", {"f64 1", "f64 3"}},
    {"rounding has no slope", rounded, {"f32 [0.5,1.7]"}, "f32 [0,2]", {"f32 [0,0]"}},
    {"argmax has no slope", argmax_as_float, {"f32 [1,3]"}, "f32 1", {"f32 [0,0]"}},
    {"relu at 0", relu, {"f32 [-2,0,2]"}, "f32 [0,0,2]", {"f32 [0,0,1]"}},
    {"norm at 0", norm, {"f32 [0,0]"}, "f32 0", {"f32 [0,0]"}},
    {"pow at 0", power, {"f32 0", "f32 1"}, "f32 0", {"f32 1", "f32 0"}},
    {"a product with a zero", product, {"f32 [2,0,3,4]"}, "f32 0", {"f32 [0,24,0,0]"}},
    {"logaddexp of nothing",
     log_sum_of_three,
     {"f64 -inf", "f64 -inf", "f64 2"},
     "f64 2",
     {"f64 0", "f64 0", "f64 1"}},
    {"a branch that cond leaves", guarded_by_cond, {"f32 0"}, "f32 0", {"f32 1"}},
    {"a branch that case leaves",
     guarded_by_case,
     {"f32 [0,-1,4]"},
     "f32 [0,-1,2]",
     {"f32 [1,1,0.25]"}},
    {"a branch that minimum leaves",
     guarded_by_minimum,
     {"f32 [0,2]"},
     "f32 [1,0.5]",
     {"f32 [0,-0.25]"}},
    {"a branch that clip leaves", guarded_by_clip, {"f32 [0,1]"}, "f32 [-1,0]", {"f32 [0,1]"}},
    {"a branch not taken, twice",
     guarded_root,
     {"f32 [0,-1,4]"},
     "f32 [1,1,0.25]",
     {"f32 [0,0,-0.03125]"},
     .twice = true},
    {"a branch that cond leaves, twice",
     guarded_by_cond,
     {"f32 0"},
     "f32 1",
     {"f32 0"},
     .twice = true},
    {"a branch that clip leaves, twice",
     guarded_by_clip,
     {"f32 [0,1]"},
     "f32 [0,1]",
     {"f32 [0,-1]"},
     .twice = true},
    {"abs at 0", magnitude, {"f32 [-2,0,2]"}, "f32 [2,0,2]", {"f32 [-1,0,1]"}},
    {"max shares a tie", max, {"f32 [1,1]"}, "f32 1", {"f32 [0.5,0.5]"}},
    {"maximum shares a tie", ramp, {"f32 [-1,0,1]"}, "f32 [0,0,1]", {"f32 [0,0.5,1]"}},
    {"a branch not taken", guarded_root, {"f32 [0,-1,4]"}, "f32 [0,-1,2]", {"f32 [1,1,0.25]"}},
    {"a branch not taken, through views",
     guarded_view,
     {"f64 [0,1,-2]"},
     "f64 [0,0,-2]",
     {"f64 [1,1,1]"}},
    {"a branch that maximum leaves",
     guarded_by_maximum,
     {"f32 [0,4]"},
     "f32 [1,2]",
     {"f32 [0,0.25]"}},
    {"an undefined slope", root_squared, {"f32 0"}, "f32 0", {"f32 nan"}},
    {"softplus", softplus, {"f64 0"}, "f64 0.69314718", {"f64 0.5"}, .tolerance = 1e-8},
    {"sigmoid's tail", sigmoid, {"f64 37.43"}, "f64 1", {"f64 5.55e-17"}, .tolerance = 1e-3},
    {"repeated indices add",
     index_by,
     {"f64 [1,2]", "i32 [0,0]"},
     "f64 [1,1]",
     {"f64 [0.5,0]"},
     "f64 [0.2,0.3]"},
};

static array *parse(const char *text) {
  ct_type type = {0};
  size_t length = strcspn(text, " ");
  while (strncmp(text, ct_dtype_name(type.dtype), length) != 0)
    type.dtype++;
  const char *literal = text + length + 1;
  type.rank = (int)strspn(literal, "[");
  DLTensor tensor;
  ct_failure failure;
  if (literal_parse(literal, &type, &tensor, &failure) != CT_OK)
    fail_msg("%s: %s", text, failure.message);
  for (int axis = 0; axis < type.rank; axis++)
    type.extents[axis] = tensor.shape[axis];
  array *a = array_new(type);
  memcpy(a->data, tensor.data, (size_t)a->count * ct_dtype_size(type.dtype));
  ct_tensor_free(&tensor);
  return a;
}

// A derivative's zero may have either sign.
static bool is_expected(double found, double expected, double tolerance, bool signed_zero) {
  if (isnan(expected))
    return isnan(found);
  if (found == expected)
    return !signed_zero || !signbit(found) == !signbit(expected);
  return fabs(found - expected) < tolerance * fabs(expected);
}

static void expect(const array *found, const char *text, const row *r, target where) {
  const array *expected = parse(text);
  if (!same_type(&found->type, &expected->type))
    fail_msg("%s gives a %s, not %s", target_name(where), type_text(&found->type), text);
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each row has its results
  if (!ct_is_float(found->type.dtype) && found->count)
    assert_memory_equal(found->data, expected->data,
                        found->count * ct_dtype_size(found->type.dtype));
  for (int64_t i = 0; i < found->count; i++)
    if (!is_expected(array_get(found, i), array_get(expected, i), r->tolerance,
                     text == r->value && !r->twice))
      fail_msg("%s gives %.17g at [%d] of %s", target_name(where), array_get(found, i), (int)i,
               text);
}

// Leaves the function, or its vjp, in the trial with one run.
static void build(trial *t, const row *r, bool dynamic) {
  ct_builder *builder = ct_define(t->module, "f");
  ct_value in[MAX_INPUTS] = {0};
  int64_t positions[MAX_INPUTS];
  ct_ints wrt = {0, positions};
  for (int i = 0; i < MAX_INPUTS && r->inputs[i]; i++) {
    arrays_add(&t->runs[0], parse(r->inputs[i]));
    ct_type type = t->runs[0].at[i]->type;
    for (int axis = 0; dynamic && axis < type.rank; axis++)
      type.extents[axis] = CT_DYNAMIC;
    in[i] = ct_argument(builder, type);
    if (r->gradients[i])
      positions[wrt.count++] = i;
  }
  ct_value y = r->body(in);
  t->function = ct_return(builder, CT_VALUES(r->twice ? ct_sum(y, CT_ALL) : y));
  if (r->twice)
    t->function = ct_grad(t->function, wrt);
  if (!wrt.count)
    return;
  t->function = ct_vjp(t->function, wrt);
  if (!r->value)
    return;
  array *cotangent = parse(r->cotangent ? r->cotangent : r->value);
  for (int64_t i = 0; !r->cotangent && i < cotangent->count; i++)
    array_set(cotangent, i, 1);
  arrays_add(&t->runs[0], cotangent);
}

// Null for success. The text lasts until the next call.
static const char *evaluate(const trial *t, target where, arrays *outputs) {
  static ct_failure failure;
  ct_kernel *kernel = compile_for(t->function, where);
  if (!kernel)
    return ct_error(t->context);
  ct_status status = call_guarded(kernel, &t->runs[0], false, outputs, &failure);
  ct_kernel_destroy(kernel);
  return status == CT_OK ? NULL : failure.message;
}

static void check_row(const row *r, bool dynamic, target where) {
  trial t = trial_begin();
  build(&t, r, dynamic);
  arrays outputs = {0};
  const char *error = evaluate(&t, where, &outputs);
  if (r->error ? !error || !strstr(error, r->error) : error != NULL)
    fail_msg("%s, on %s extents: %s", target_name(where), dynamic ? "dynamic" : "static",
             error ? error : "no error");
  if (!error) {
    expect(outputs.at[0], r->value, r, where);
    for (int i = 0, next = 1; i < MAX_INPUTS; i++)
      if (r->gradients[i])
        expect(outputs.at[next++], r->gradients[i], r, where);
  }
  trial_end(&t);
}

// Rows take turns at the tuned targets.
static void holds(void **state) {
  const row *r = *state;
  unsigned turn = (unsigned)(r - rows);
  check_row(r, turn / 4 % 2, ORACLE);
  for (unsigned i = 0; i < (is_exhaustive() ? TARGET_COUNT - 1 : 1); i++) {
    check_row(r, false, tuned_in_turn(turn + i));
    check_row(r, true, tuned_in_turn(turn + i + 2));
  }
}

// The one result of the trial's function.
static const array *result_of(const trial *t, target where) {
  arrays outputs = {0};
  const char *error = evaluate(t, where, &outputs);
  if (error)
    fail_msg("%s: %s", target_name(where), error);
  return outputs.at[0];
}

// The sum of all products x[i] * x[j].
static trial outer_sum(ct_dtype dtype, int64_t count, double element) {
  trial t = trial_begin();
  array *input = array_new(CT_TYPE(dtype, count));
  for (int64_t i = 0; i < count; i++)
    array_set(input, i, element);
  arrays_add(&t.runs[0], input);
  ct_builder *b = ct_define(t.module, "f");
  ct_value x = ct_argument(b, input->type);
  t.function = ct_return(b, CT_VALUES(ct_sum(ct_mul(ct_expand_dims(x, 1), x), CT_ALL)));
  return t;
}

static void assert_accurate(const trial *t, double exact) {
  for (target where = HOST_SERIAL; where < TARGET_COUNT; where++) {
    const array *result = result_of(t, where);
    for (int64_t i = 0; i < result->count; i++)
      if (!(fabs(array_get(result, i) - exact) <= 1e-6 * exact))
        fail_msg("%s gives %.9g, not %.9g", target_name(where), array_get(result, i), exact);
  }
}

// Equal terms are the worst case, for their rounding errors all lean one way.
static void long_sums_are_blocked(void **state) {
  (void)state;
  trial t = outer_sum(CT_F32, 10000, 0.3F);
  assert_accurate(&t, 1e8 * 0.3F * 0.3F);
  trial_end(&t);

  const ct_type types[] = {CT_TYPE(CT_F32, 10000000), CT_TYPE(CT_F32, 500000, 20)};
  for (int i = 0; i < LENGTH(types); i++) {
    t = trial_begin();
    arrays_add(&t.runs[0], array_random(&(rng){0}, types[i], 0.1F, 0.1F));
    ct_builder *b = ct_define(t.module, "f");
    t.function = ct_return(b, CT_VALUES(ct_sum(ct_argument(b, types[i]), CT_INTS(0))));
    assert_accurate(&t, (double)types[i].extents[0] * 0.1F);
    trial_end(&t);
  }
}

static void long_segment_sums_are_blocked(void **state) {
  (void)state;
  trial t = trial_begin();
  arrays_add(&t.runs[0], array_random(&(rng){0}, CT_TYPE(CT_F32, 2000000), 0.1F, 0.1F));
  ct_builder *b = ct_define(t.module, "f");
  ct_value x = ct_argument(b, t.runs[0].at[0]->type), two = ct_int(b, 2);
  t.function =
      ct_return(b, CT_VALUES(ct_segment_sum(x, ct_mod(ct_iota(ct_dim(x, 0), CT_I32), two), two)));
  assert_accurate(&t, 1e6 * 0.1F);
  trial_end(&t);
}

static void counts_pass_32_bits(void **state) {
  (void)state;
  trial t = outer_sum(CT_I64, 46349, 1);
  assert_int_equal(array_get(result_of(&t, HOST_THREADED), 0), INT64_C(46349) * 46349);
  trial_end(&t);
}

static void rank_32(void **state) {
  (void)state;
  trial t = trial_begin();
  ct_type type = {CT_F64, CT_MAX_RANK};
  int64_t reversed[CT_MAX_RANK];
  for (int axis = 0; axis < CT_MAX_RANK; axis++) {
    type.extents[axis] = axis % 6 == 1 ? 2 + axis % 4 / 2 : 1;
    reversed[axis] = CT_MAX_RANK - 1 - axis;
  }
  arrays_add(&t.runs[0], array_random(&(rng){0}, type, -1, 1));
  ct_builder *b = ct_define(t.module, "f");
  ct_value x = ct_transpose(ct_argument(b, type), (ct_ints){CT_MAX_RANK, reversed});
  t.function = ct_return(b, CT_VALUES(ct_sum(ct_tanh(x), CT_INTS(0, -2))));
  t.run_count = 1;
  t.order = 1;
  t.targets = 1 << HOST_THREADED;
  assert_true(trial_passes(&t));
  trial_end(&t);
}

int main(void) {
  struct CMUnitTest tests[LENGTH(rows)];
  for (int i = 0; i < LENGTH(rows); i++)
    tests[i] = test_of(rows[i].name, holds, &rows[i]);
  const struct CMUnitTest rules[] = {
      cmocka_unit_test(long_sums_are_blocked),
      cmocka_unit_test(long_segment_sums_are_blocked),
      cmocka_unit_test(counts_pass_32_bits),
      cmocka_unit_test(rank_32),
  };
  return run_tests_in("values", tests, LENGTH(tests)) + run_tests_in("rules", rules, LENGTH(rules));
}
