// Sine, cosine and tangent, from x = q pi / 2 + r with |r| <= 1.
//
// The reduction is Payne and Hanek's. With x = 2^e n and n whole, the bits of 2 / pi that come
// before some place only add multiples of 4 to q, and a window of those that follow gives r.
#include "math/coefficients.h"
#include "math/pair.h"

typedef struct {
  ir_value quadrant; // q, in the top two bits
  ir_value r;
} reduction;

// An f32 needs one of a few windows, and f64 arithmetic holds the product.
static reduction reduce_single(const math_context *m, ir_value x) {
  ir_builder *b = m->b;
  const math_context wide = math_context_for(b, m->target, 64), *w = &wide;
  x = ir_resize(b, x, w->real);
  ir_value high = math_real(w, two_over_pi_windows[0][0]);
  ir_value low = math_real(w, two_over_pi_windows[0][1]);
  for (int k = 1; k < COUNT_OF(two_over_pi_windows); k++) {
    ir_value reached = math_is(w, x, IR_GE, ldexp(1, k * WINDOW_STEP + m->mantissa_bits + 1));
    high = math_unless(w, high, reached, two_over_pi_windows[k][0]);
    low = math_unless(w, low, reached, two_over_pi_windows[k][1]);
  }
  math_rounded q = math_round(w, ir_mul(b, x, high), 1, 0);
  ir_value turns = math_mul_add(w, x, low, math_negate(w, pair_residual(w, x, high, q.real)));
  return (reduction){math_shift_left(m, ir_resize(b, q.biased, m->integer), 30),
                     ir_resize(b, math_times(w, turns, M_PI_2), m->real)};
}

// An f64 has a window of its own for each exponent, and multiplies it as integers.
enum { WORD_BITS = 64, WINDOW_WORDS = 3, WINDOW_STARTS = 16 };

// Shifts the bits of 2 / pi left by the exponent, one of its bits at a time.
static void find_window(const math_context *m, ir_value exponent, ir_value *words) {
  int lead = m->mantissa_bits + 2; // the places before the point that matter for an exponent of 0
  for (int i = 0; i < WINDOW_STARTS + WINDOW_WORDS; i++)
    words[i] = math_integer(
        m, (int64_t)(two_over_pi[i] << (WORD_BITS - lead) | two_over_pi[i + 1] >> lead));
  for (int step = WINDOW_STARTS / 2; step; step /= 2) {
    ir_value moves = math_has_bit(m, exponent, __builtin_ctz((unsigned)step * WORD_BITS));
    for (int i = 0; i < step + WINDOW_WORDS; i++)
      words[i] = ir_select(m->b, moves, words[i + step], words[i]);
  }
  for (int i = 0; i < WINDOW_WORDS; i++)
    words[i] =
        ir_apply(m->b, "llvm.intr.fshl", m->integer, IR_VALUES(words[i], words[i + 1], exponent));
}

// Two words of x y from products of half words, which every vector unit has. x has bits to spare.
static ir_value wide_product(const math_context *m, ir_value x, ir_value y, ir_value *low) {
  ir_builder *b = m->b;
  int half = WORD_BITS / 2;
  int64_t lower = (INT64_C(1) << half) - 1;
  ir_value x0 = math_mask(m, x, lower), x1 = math_shift_right(m, x, half);
  ir_value y0 = math_mask(m, y, lower), y1 = math_shift_right(m, y, half);
  ir_value least = ir_mul(b, x0, y0);
  ir_value carried = ir_fma(b, x0, y1, math_shift_right(m, least, half));
  ir_value middle = ir_fma(b, x1, y0, math_mask(m, carried, lower));
  *low = ir_or(b, math_shift_left(m, middle, half), math_mask(m, least, lower));
  return ir_fma(b, x1, y1,
                ir_add(b, math_shift_right(m, carried, half), math_shift_right(m, middle, half)));
}

static ir_value to_real(const math_context *m, ir_value integer) {
  return ir_apply(m->b, "arith.sitofp", m->real, IR_VALUES(integer));
}

static reduction reduce_double(const math_context *m, ir_value x) {
  ir_builder *b = m->b;
  int64_t unit = INT64_C(1) << m->mantissa_bits;
  ir_value bits = math_bits(m, x), words[WINDOW_STARTS + WINDOW_WORDS], low;
  ir_value n = ir_or(b, math_mask(m, bits, unit - 1), math_integer(m, unit));
  find_window(m, ir_add(b, math_shift_right(m, bits, m->mantissa_bits), math_integer(m, 1)), words);

  // 2 x / pi mod 4 is 2^-62 (top + fraction). Both are signed, so that neither cancels.
  ir_value top = ir_fma(b, n, words[0], wide_product(m, n, words[1], &low));
  top = ir_add(b, top, math_shift_right(m, low, WORD_BITS - 1));
  ir_value quadrant = ir_add(b, top, math_integer(m, INT64_C(1) << (WORD_BITS - 3)));
  top = ir_binary(b, "arith.shrsi", math_shift_left(m, top, 2), math_integer(m, 2));
  ir_value last = math_times(m, to_real(m, math_shift_right(m, words[2], 1)), ldexp(2, -WORD_BITS));
  ir_value fraction = math_mul_add(m, to_real(m, n), last, to_real(m, low));

  ir_value high = to_real(m, top);
  ir_value lost = ir_sub(b, top, ir_apply(b, "arith.fptosi", m->integer, IR_VALUES(high)));
  pair turns = {high,
                math_mul_add(m, fraction, math_real(m, ldexp(1, -WORD_BITS)), to_real(m, lost))};
  pair r = pair_mul(m, turns, pair_constant(m, ldexpl(PAIR_PI, 1 - WORD_BITS)));
  ir_value small = math_is(m, x, IR_LT, 1);
  // Adding 0 x gives NaN unless x is finite.
  return (reduction){
      ir_select(b, small, math_integer(m, 0), quadrant),
      ir_select(b, small, x, ir_add(b, math_mul_add(m, x, math_real(m, 0), r.high), r.low))};
}

typedef struct {
  ir_value quadrant;
  ir_value sine, cosine; // of r
} angle;

// Of |x|. A sine and a cosine of one argument share all of this.
static angle angle_of(const math_context *m, ir_value x) {
  reduction reduced = (m->single ? reduce_single : reduce_double)(m, math_abs(m, x));
  ir_value z = ir_mul(m->b, reduced.r, reduced.r);
  ir_value slope = math_mul_add(m, math_evaluate(m, &cos_rest, z), z, math_real(m, -0.5));
  return (angle){reduced.quadrant, math_evaluate_odd(m, &sin_rest, reduced.r, z),
                 math_mul_add(m, slope, z, math_real(m, 1))};
}

// -x where the top bit of `sign` is set.
static ir_value flipped(const math_context *m, ir_value x, ir_value sign) {
  sign = ir_and(m->b, sign, math_bits(m, math_real(m, -0.0)));
  return ir_bitcast(m->b, ir_binary(m->b, "arith.xori", math_bits(m, x), sign), m->real);
}

static ir_value is_odd(const math_context *m, ir_value quadrant) {
  return math_has_bit(m, quadrant, ir_bits(m->real) - 2);
}

static ir_value sine_of(const math_context *m, angle a) {
  return flipped(m, ir_select(m->b, is_odd(m, a.quadrant), a.cosine, a.sine), a.quadrant);
}

static ir_value cosine_of(const math_context *m, angle a) {
  a.quadrant = ir_add(m->b, a.quadrant, math_integer(m, INT64_C(1) << (ir_bits(m->real) - 2)));
  return sine_of(m, a);
}

ir_value math_sin(const math_context *m, ir_values operands) {
  return flipped(m, sine_of(m, angle_of(m, operands.at[0])), math_bits(m, operands.at[0]));
}

ir_value math_cos(const math_context *m, ir_values operands) {
  return cosine_of(m, angle_of(m, operands.at[0]));
}

ir_value math_tan(const math_context *m, ir_values operands) {
  angle a = angle_of(m, operands.at[0]);
  return flipped(m, ir_div(m->b, sine_of(m, a), cosine_of(m, a)), math_bits(m, operands.at[0]));
}

void pair_sincospi(const math_context *m, ir_value r, pair *sine, pair *cosine) {
  ir_builder *b = m->b;
  ir_value steep = math_is(m, r, IR_GT, 0.25);
  pair y =
      pair_mul(m, PAIR(ir_select(b, steep, math_from(m, 0.5, r), r)), pair_constant(m, PAIR_PI));
  pair z = pair_mul(m, y, y);
  pair s = pair_mul(m, pair_mul(m, y, z), PAIR(math_evaluate(m, &sin_rest, z.high)));
  s = pair_add_smaller(m, y, s);
  pair slope = pair_add_smaller(m, PAIR(math_real(m, -0.5)),
                                PAIR(ir_mul(b, z.high, math_evaluate(m, &cos_rest, z.high))));
  pair c = pair_add_smaller(m, PAIR(math_real(m, 1)), pair_mul(m, z, slope));
  *sine = pair_select(m, steep, c, s);
  *cosine = pair_select(m, steep, s, c);
}
