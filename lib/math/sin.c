// Sine, cosine and tangent, from x = q pi / 2 + r with |r| <= 1.
//
// The reduction is Payne and Hanek's. With x = 2^e n and n whole, the bits of 2 / pi that come
// before some place only add multiples of 4 to q, and three words from there on give r in full.
#include "math/coefficients.h"
#include "math/pair.h"

enum { WINDOW_WORDS = 3, MOST_WORDS = 16 + WINDOW_WORDS };

// A word of 2 / pi, where the first starts at the place that matters first for x in [1, 2).
static int64_t word_of(const math_context *m, int index) {
  int width = ir_bits(m->real), start = 64 - (m->mantissa_bits + 2) + index * width;
  uint64_t bits = 0;
  for (int at = start; at < start + width; at++)
    bits = bits << 1 | (two_over_pi[at / 64] >> (63 - at % 64) & 1);
  return (int64_t)bits;
}

// Shifts those words left by the exponent, one of its bits at a time.
static void find_window(const math_context *m, ir_value exponent, ir_value *words) {
  int width = ir_bits(m->real), starts = (m->exponent_bias + 1) / width;
  for (int i = 0; i < starts + WINDOW_WORDS; i++)
    words[i] = math_integer(m, word_of(m, i));
  for (int step = starts / 2; step; step /= 2) {
    ir_value moves = math_has_bit(m, exponent, __builtin_ctz((unsigned)(step * width)));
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
  int half = ir_bits(m->real) / 2;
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

typedef struct {
  ir_value quadrant; // q, in the top two bits
  ir_value sine, cosine;
} angle;

// For x >= 1, gives r and sets the quadrant.
static ir_value reduce(const math_context *m, ir_value x, ir_value *quadrant) {
  ir_builder *b = m->b;
  int width = ir_bits(m->real);
  int64_t unit = INT64_C(1) << m->mantissa_bits;
  ir_value bits = math_bits(m, x), words[MOST_WORDS], low;
  ir_value n = ir_or(b, math_mask(m, bits, unit - 1), math_integer(m, unit));
  find_window(m, ir_add(b, math_shift_right(m, bits, m->mantissa_bits), math_integer(m, 1)), words);

  // 2 x / pi mod 4 is 2^(2 - width) (top + fraction). Both are signed, so that neither cancels.
  ir_value top = ir_fma(b, n, words[0], wide_product(m, n, words[1], &low));
  top = ir_add(b, top, math_shift_right(m, low, width - 1));
  *quadrant = ir_add(b, top, math_integer(m, INT64_C(1) << (width - 3)));
  top = ir_binary(b, "arith.shrsi", math_shift_left(m, top, 2), math_integer(m, 2));
  ir_value last = math_times(m, to_real(m, math_shift_right(m, words[2], 1)), ldexp(2, -width));
  ir_value fraction = math_mul_add(m, to_real(m, n), last, to_real(m, low));

  ir_value high = to_real(m, top);
  ir_value lost = ir_sub(b, top, ir_apply(b, "arith.fptosi", m->integer, IR_VALUES(high)));
  pair turns = {high, math_mul_add(m, fraction, math_real(m, ldexp(1, -width)), to_real(m, lost))};
  pair r = pair_mul(m, turns, pair_constant(m, ldexpl(PAIR_PI, 1 - width)));
  return ir_add(b, r.high, r.low);
}

// Of |x|. A sine and a cosine of one argument share all of this.
static angle angle_of(const math_context *m, ir_value x) {
  ir_builder *b = m->b;
  ir_value size = math_abs(m, x), small = math_is(m, size, IR_LT, 1), quadrant;
  ir_value r = ir_select(b, small, size, reduce(m, size, &quadrant));
  r = math_mul_add(m, size, math_real(m, 0), r); // NaN unless x is finite
  ir_value z = ir_mul(b, r, r);
  ir_value slope = math_mul_add(m, math_evaluate(m, &cos_rest, z), z, math_real(m, -0.5));
  return (angle){ir_select(b, small, math_integer(m, 0), quadrant),
                 math_evaluate_odd(m, &sin_rest, r, z), math_mul_add(m, slope, z, math_real(m, 1))};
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
