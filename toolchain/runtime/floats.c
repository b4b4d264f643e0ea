// Float objects, and the arithmetic in which Python differs from the machine.
#include "ppy.h"

#include <errno.h>
#include <math.h>

#include "error_text.h"

static int64_t hash_float(ppy_value self) { return ppy_float_hash(ppy_float_value(self)); }

static int compare_floats(ppy_value left, ppy_value right, int comparison) {
  double a = ppy_float_value(left), b = ppy_float_value(right);
  return isunordered(a, b) ? comparison == PPY_NE : ppy_order_satisfies((a > b) - (a < b), comparison);
}

const ppy_layout ppy_float_layout = {.size = sizeof(ppy_float_box), .hash = hash_float, .compare = compare_floats};

ppy_value ppy_box_float(double d) {
  ppy_float_box *box = ppy_new_plain(PPY_CLASS_float, sizeof *box);
  box->value = d;
  return (ppy_value)box;
}

ppy_value ppy_float_of_subclass(ppy_value cls, double d) {
  if (!ppy_subclass_id(cls, PPY_CLASS_float)) return PPY_NULL;
  ppy_value instance = ppy_instance_alloc(PPY_AS(ppy_class, cls));
  if (instance) PPY_AS(ppy_float_box, instance)->value = d;
  return instance;
}

// As fmod, which is slow. Whole numbers that fit a word divide exactly.
static double truncated_remainder(double a, double b) {
  if (fabs(a) < fabs(b)) return a;
  if (fabs(a) < 0x1p53 && b == (int64_t)(fabs(b) < 0x1p53 ? b : 0)) {
    int64_t whole = a;
    return (double)(whole % (int64_t)b) + (a - whole);
  }
  return fmod(a, b);
}

double ppy_float_mod(double a, double b) {
  double rest = truncated_remainder(a, b);
  if (rest == 0) return copysign(0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

double ppy_float_floordiv(double a, double b) {
  double rest = truncated_remainder(a, b), quotient = (a - rest) / b;
  if (rest != 0 && (rest < 0) != (b < 0)) quotient -= 1;
  if (quotient == 0) return copysign(0, a / b);
  // The quotient is whole but for the rounding of its division.
  double whole = floor(quotient);
  return quotient - whole > 0.5 ? whole + 1 : whole;
}

static PPY_COLD void raise_infinite_power(double base) {
  if (base == 0) {
    ppy_raise(PPY_CLASS_ZeroDivisionError, "zero to a negative power");
    return;
  }
  const char *reason = ppy_error_text(ERANGE);
  ppy_value message = ppy_str_from_utf8(reason, strlen(reason));
  ppy_value error = ppy_call2(PPY_NATIVE_CLASS(OverflowError), ppy_small(ERANGE), message);
  ppy_release(message);
  if (!error) return;
  ppy_throw(error, PPY_MISSING);
  ppy_release(error);
}

double ppy_float_c_pow(double base, double exponent) { return pow(base, exponent); }

double ppy_float_pow(double base, double exponent) {
  double power = pow(base, exponent);
  if (PPY_UNLIKELY(isinf(power)) && isfinite(base) && isfinite(exponent)) raise_infinite_power(base);
  return power;
}

// Leaves alone any other float, and a NaN with a payload of its own.
double ppy_distinct_nan(double d) {
  static uint64_t serial;
  union { double d; uint64_t bits; } pun = {d};
  if (pun.bits << 1 == (uint64_t)0x7ff8 << 49) pun.bits |= PPY_NAN_MARK | (serial++ & PPY_NAN_SERIAL);
  return pun.d;
}

int64_t ppy_float_hash(double d) {
  if (!isfinite(d)) return isnan(d) ? (int64_t)ppy_float_mantissa(d) : d > 0 ? 314159 : -314159;
  uint64_t mantissa = ppy_float_mantissa(d);
  // Doubling rotates 61 bits, modulo the prime.
  unsigned turn = (unsigned)(ppy_float_exponent(d) + 61 * 18) % 61;
  return ppy_signed_hash((mantissa << turn & PPY_HASH_MODULUS) | mantissa >> (61 - turn), d < 0);
}

int64_t ppy_float_order_int(double d, ppy_value n) {
  if (isnan(d)) return PPY_UNORDERED;
  if (ppy_is_small(n)) {
    // Rounding keeps the order, so only a tie needs a closer look.
    int64_t exact = ppy_small_value(n);
    double rounded = exact;
    return d != rounded ? (d > rounded) - (d < rounded) : ((int64_t)d > exact) - ((int64_t)d < exact);
  }
  if (isinf(d)) return d > 0 ? 1 : -1;
  ppy_value whole = ppy_int_from_double(d);
  int64_t order = ppy_int_order(whole, n);
  ppy_release(whole);
  return order ? (order > 0) - (order < 0) : (d > trunc(d)) - (d < trunc(d));
}

// A comparison of a float with anything: a bool, or NotImplemented.
ppy_value ppy_float_compare(ppy_value self, ppy_value other, int64_t comparison) {
  if (ppy_has_layout(other, PPY_CLASS_float)) return ppy_bool(compare_floats(self, other, comparison));
  if (!ppy_has_layout(other, PPY_CLASS_int)) return PPY_NOT_IMPLEMENTED;
  int64_t order = ppy_float_order_int(ppy_float_value(self), other);
  return ppy_bool(order == PPY_UNORDERED ? comparison == PPY_NE : ppy_order_satisfies(order, comparison));
}
