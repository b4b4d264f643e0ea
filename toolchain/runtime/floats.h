// What floats need beyond the machine's arithmetic.
#pragma once

#include "heap.h"

extern const ppy_layout ppy_float_layout;

// Python's // and %, for a divisor that is not zero.
double ppy_float_floordiv(double a, double b);
double ppy_float_mod(double a, double b);
// Python's **, with its errors, unless the result is complex: a finite negative base with a fractional exponent.
double ppy_float_pow(double base, double exponent);

// pow(), kept out of line so that the C compiler cannot swap in exp2 or sqrt, whose last bit may differ.
double ppy_float_c_pow(double base, double exponent);

// pow(d, 2), which can differ from d * d when the exact square is within 0.02 units of a rounding tie.
PPY_INLINE double ppy_float_square(double d) {
  double square = d * d, spread = d * (0x1p27 + 1), top = spread - (spread - d), bottom = d - top;
  double error = top * top - square + 2 * top * bottom + bottom * bottom;
  bool is_certain = square + error * 1.04 == square && square < 0x1p128 && (square > 0x1p-128 || d == 0);
  return PPY_LIKELY(is_certain) ? square : ppy_float_c_pow(d, 2);
}

// A finite |d| is its mantissa, of up to 53 bits, times two to its exponent.
PPY_INLINE int64_t ppy_float_exponent(double d) {
  union { double d; uint64_t bits; } pun = {d};
  int biased = pun.bits >> 52 & 0x7ff;
  return (biased ? biased : 1) - 1075;
}

PPY_INLINE int64_t ppy_float_mantissa(double d) {
  union { double d; uint64_t bits; } pun = {d};
  return (pun.bits & 0xfffffffffffff) | (uint64_t)((pun.bits >> 52 & 0x7ff) != 0) << 52;
}

// A float is identical to any with the same bits. So that a NaN, which equals nothing, is only found as itself,
// each that is read from text or bytes has a serial number in its low bits. Packing it leaves that out.
#define PPY_NAN_MARK 0x7ff8000010000000
#define PPY_NAN_SERIAL 0xfffffff
double ppy_distinct_nan(double d);

PPY_INLINE double ppy_without_serial(double d) {
  union { double d; uint64_t bits; } pun = {d};
  if (PPY_UNLIKELY(d != d) && (pun.bits & ~PPY_NAN_SERIAL) << 1 == (uint64_t)PPY_NAN_MARK << 1) pun.bits &= ~(uint64_t)(2 * PPY_NAN_SERIAL + 1);
  return pun.d;
}

int64_t ppy_float_hash(double d);
// The exact order of a float and an int: -1, 0, 1, or PPY_UNORDERED for a NaN.
#define PPY_UNORDERED 2
int64_t ppy_float_order_int(double d, ppy_value n);

ppy_value ppy_float_repr(double d);
// float.__format__, for a spec with str's layout.
ppy_value ppy_format_float(ppy_value x, ppy_value spec);

// What the library calls in inner loops.
PPY_INLINE double ppy_float_add(double a, double b) { return a + b; }
PPY_INLINE double ppy_float_sub(double a, double b) { return a - b; }
PPY_INLINE double ppy_float_mul(double a, double b) { return a * b; }
PPY_INLINE double ppy_float_truediv(double a, double b) { return a / b; }
PPY_INLINE double ppy_float_abs(double d) { return __builtin_fabs(d); }
PPY_INLINE double ppy_float_neg(double d) { return -d; }
PPY_INLINE double ppy_float_copysign(double magnitude, double sign) { return __builtin_copysign(magnitude, sign); }
PPY_INLINE double ppy_float_sqrt(double d) { return __builtin_sqrt(d); }
PPY_INLINE double ppy_float_of(ppy_value x) { return ppy_float_value(x); }
PPY_INLINE double ppy_float_from_word(int64_t n) { return (double)n; }

// The next four need a magnitude below 2**62.
PPY_INLINE int64_t ppy_float_trunc_word(double d) { return (int64_t)d; }
PPY_INLINE int64_t ppy_float_floor_word(double d) { return (int64_t)d - (d < (double)(int64_t)d); }
PPY_INLINE int64_t ppy_float_ceil_word(double d) { return (int64_t)d + (d > (double)(int64_t)d); }

PPY_INLINE int64_t ppy_float_round_word(double d) {
  // At 2**52 a double has no fraction, so the sum rounds, half to even.
  double bias = __builtin_fabs(d) < 0x1p52 ? __builtin_copysign(0x1p52, d) : 0;
  return (int64_t)(d + bias - bias);
}
