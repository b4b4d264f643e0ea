// Exact conversion between doubles and decimal digits.
#include "ppy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "number_text.h"

#define HIDDEN_BIT ((uint64_t)1 << 52)
#define LOWEST_EXPONENT (-1074)
// Every double with at most this many significant digits reads back as those digits, unless it is subnormal.
#define FAITHFUL_DIGITS 15
// The powers of ten up to this one are doubles.
#define EXACT_POWERS 22

// A magnitude, as mantissa * 2**exponent.
typedef struct {
  uint64_t mantissa;
  int exponent;
} binary_number;

static binary_number decompose(double d) { return (binary_number){ppy_float_mantissa(d), ppy_float_exponent(d)}; }

// Multiplies by 5**power, and returns the new count.
static int64_t scale_by_fives(limb *limbs, int64_t count, int power) {
  for (; power > 0; power -= 19) {
    int step = power < 19 ? power : 19;
    limbs[count] = ppy_limbs_scale(limbs, limbs, count, ppy_powers_of_ten[step] >> step, 0);
    count += limbs[count] != 0;
  }
  return count;
}

// The top 128 bits of 10**power, rounded up. They are those of 5**power.
static PPY_COLD double_limb compute_power(int power) {
  limb limbs[20] = {0};
  int64_t count = power >= 0 ? 3 : 18;
  limbs[count - 1] = 1;
  count = scale_by_fives(limbs, count, power);
  for (int i = power; i < 0; i++) ppy_limbs_divide_by_limb(limbs, limbs, count, 5);
  count = ppy_limbs_trim(limbs, count);
  ppy_limbs_shift_left(limbs, limbs, count, __builtin_clzll(limbs[count - 1]));
  bool inexact = power < 0 || ppy_limbs_trim(limbs, count - 2) > 0;
  return ((double_limb)limbs[count - 1] << 64 | limbs[count - 2]) + inexact;
}

#define WIDEST_POWER 330

// A program meets few exponents, so each entry is computed when first needed.
static double_limb power_bits(int power) {
  static double_limb table[2 * WIDEST_POWER + 1];
  double_limb *entry = &table[power + WIDEST_POWER];
  return PPY_LIKELY(*entry) ? *entry : (*entry = compute_power(power));
}

static int floor_log2_of_power(int power) { return power * 1741647 >> 19; }

// The top 128 of the 192 bits of a product.
static double_limb top_of_product(double_limb bits, limb factor) {
  return (bits >> 64) * factor + ((double_limb)(limb)bits * factor >> 64);
}

// Its top limb, made odd if it is not exact.
static limb scale_to_odd(double_limb bits, limb factor) {
  double_limb product = top_of_product(bits, factor);
  return (limb)(product >> 64) | ((limb)product > 1);
}

static void set_digits(decimal_number *result, char *start, int64_t exponent) {
  result->digits = start;
  result->count = result->room + sizeof result->room - start;
  result->point = result->count + exponent;
  while (result->count > 0 && start[result->count - 1] == '0') result->count--;
  if (result->count == 0) result->point = 1;
}

static void set_word(decimal_number *result, limb n, int64_t exponent) {
  set_digits(result, ppy_write_decimal(result->room + sizeof result->room, n), exponent);
}

// Giulietti's Schubfach method. It scales the interval that rounds to d until it holds at least one integer and
// at most one multiple of ten. All three points are in quarters.
void ppy_shortest_digits(decimal_number *result, double d) {
  binary_number x = decompose(d);
  if (fabs(d) < 0x1p53 && d == (int64_t)d) return set_word(result, (int64_t)fabs(d), 0);
  bool narrow_below = x.mantissa == HIDDEN_BIT && x.exponent > LOWEST_EXPONENT, open = x.mantissa & 1;
  int exponent = (x.exponent * 1262611 - (narrow_below ? 524031 : 0)) >> 22;
  int shift = x.exponent + floor_log2_of_power(-exponent) + 1;
  double_limb scale = power_bits(-exponent);
  limb low = scale_to_odd(scale, (4 * x.mantissa - 2 + narrow_below) << shift) + open;
  limb center = scale_to_odd(scale, 4 * x.mantissa << shift);
  limb high = scale_to_odd(scale, (4 * x.mantissa + 2) << shift) - open;

  limb units = center / 4, tens = units / 10;
  bool floor_fits = low <= 40 * tens, ceiling_fits = 40 * tens + 40 <= high;
  if (floor_fits != ceiling_fits && tens > 0) return set_word(result, tens + ceiling_fits, exponent + 1);
  floor_fits = low <= 4 * units, ceiling_fits = 4 * units + 4 <= high;
  bool ceiling_is_nearer = center + (units & 1) > 4 * units + 2;
  set_word(result, units + (floor_fits != ceiling_fits ? ceiling_fits : ceiling_is_nearer), exponent);
}

static void exact_digits(decimal_number *result, binary_number x) {
  limb limbs[42] = {0};
  int64_t count;
  if (x.exponent >= 0) {
    count = x.exponent / 64 + 2;
    limbs[count - 1] = ppy_limbs_shift_left(limbs + count - 2, &x.mantissa, 1, x.exponent % 64);
  } else {
    limbs[0] = x.mantissa;
    count = scale_by_fives(limbs, 1, -x.exponent);
  }
  set_digits(result, ppy_write_limbs(result->room + sizeof result->room, limbs, count), x.exponent < 0 ? x.exponent : 0);
}

static bool is_tie(const decimal_number *n, int64_t kept) { return kept >= 0 && n->count == kept + 1 && n->digits[kept] == '5'; }

static void round_digits(decimal_number *n, int64_t kept) {
  if (kept >= n->count) return;
  bool up = is_tie(n, kept) ? kept > 0 && n->digits[kept - 1] & 1 : kept >= 0 && n->digits[kept] >= '5';
  n->count = kept > 0 ? kept : 0;
  while (n->count > 0 && n->digits[n->count - 1] == (up ? '9' : '0')) n->count--;
  if (n->count > 0) {
    n->digits[n->count - 1] += up;
  } else if (up) {
    n->digits[n->count++] = '1';
    n->point++;
  } else {
    n->point = 1;
  }
}

// Rounds x * 10**places to an integer, if two limbs suffice for the work and one for the result.
PPY_INLINE bool round_in_words(binary_number x, int64_t places, limb *result) {
  if ((uint64_t)places > 19 || x.exponent >= 0 || x.exponent <= -128) return false;
  double_limb scaled = (double_limb)x.mantissa * ppy_powers_of_ten[places];
  int shift = -x.exponent;
  scaled = (scaled + ((double_limb)1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift;
  *result = scaled;
  return scaled >> 64 == 0;
}

bool ppy_scale_to_word(double d, int64_t places, limb *result) { return round_in_words(decompose(d), places, result); }

void ppy_rounded_digits(decimal_number *result, double d, bool fixed, int64_t places) {
  binary_number x = decompose(d);
  limb word;
  if (fixed && round_in_words(x, places, &word)) return set_word(result, word, -places);
  // No halfway point lies between d and its shortest digits: it would be as short, and nearer.
  ppy_shortest_digits(result, d);
  int64_t kept = fixed ? result->point + places : places;
  bool suffices = kept < result->count ? !is_tie(result, kept) : kept <= FAITHFUL_DIGITS && x.mantissa >= HIDDEN_BIT;
  if (!suffices && d != 0) exact_digits(result, x);
  round_digits(result, fixed ? result->point + places : places);
}

static const double exact_powers[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// Declines where the product's error could change its rounding, and near the ends of the range.
static bool word_to_double(limb n, int64_t exponent, double *result) {
  if (n <= 2 * HIDDEN_BIT && exponent >= -EXACT_POWERS && exponent <= EXACT_POWERS) {
    *result = exponent < 0 ? (int64_t)n / exact_powers[-exponent] : (int64_t)n * exact_powers[exponent];
    return true;
  }
  if (n == 0 || exponent < -300 || exponent > 280) return false;
  int zeros = __builtin_clzll(n);
  double_limb product = top_of_product(power_bits(exponent), n << zeros);
  int dropped = 74 + (int)(product >> 127);
  double_limb half = (double_limb)1 << (dropped - 1), rest = product & (2 * half - 1);
  if (rest + 2 >= half && rest <= half + 2) return false;
  *result = ldexp((int64_t)(product >> dropped) + (rest > half), dropped + floor_log2_of_power(exponent) - 63 - zeros);
  return true;
}

double ppy_digits_to_double(char *digits, int64_t count, int64_t exponent) {
  while (count > 0 && *digits == '0') digits++, count--;
  if (count == 0) return 0;
  if (count <= 19) {
    limb n = 0;
    for (int64_t i = 0; i < count; i++) n = n * 10 + (digits[i] - '0');
    double result;
    if (word_to_double(n, exponent, &result)) return result;
  }
  // With no decimal point in the text, the locale does not matter.
  char text[24], *end = text + sizeof text - 1, *start = ppy_write_decimal(end, llabs(exponent));
  *end = 0;
  *--start = exponent < 0 ? '-' : '+';
  *--start = 'e';
  memcpy(digits + count, start, end + 1 - start);
  return strtod(digits, 0);
}

static __attribute__((noinline)) double round_by_digits(double d, int64_t places) {
  if (!isfinite(d) || places > 323) return d;
  decimal_number n;
  ppy_rounded_digits(&n, d, true, places);
  char digits[sizeof n.room + 24];
  double rounded = ppy_digits_to_double(memcpy(digits, n.digits, n.count), n.count, n.point - n.count);
  if (isinf(rounded)) ppy_raise(PPY_CLASS_OverflowError, "rounded value too large to represent");
  return copysign(rounded, d);
}

double ppy_float_round(double d, int64_t places) {
  limb word;
  if (round_in_words(decompose(d), places, &word) && word <= 2 * HIDDEN_BIT)
    return copysign((int64_t)word / exact_powers[places], d);
  return round_by_digits(d, places);
}
