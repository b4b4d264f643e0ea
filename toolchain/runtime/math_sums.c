// The parts of the math module that need more than a double's precision, or a machine word's tricks.
#include "ppy.h"

#include <math.h>

// A number held as an unevaluated sum.
typedef struct {
  double high, low;
} double_double;

PPY_INLINE double_double exact_sum(double a, double b) {
  double high = a + b, b_share = high - a;
  return (double_double){high, (a - (high - b_share)) + (b - b_share)};
}

// For a magnitude near one. The halves have 26 bits each, so their products are exact.
PPY_INLINE double_double exact_square(double x) {
  double spread = x * (0x1p27 + 1), top = spread - (spread - x), bottom = x - top, high = x * x;
  return (double_double){high, top * top - high + 2 * top * bottom + bottom * bottom};
}

PPY_INLINE double norm(const double *coordinates, int64_t count) {
  double largest = 0;
  bool has_nan = false;
  for (int64_t i = 0; i < count; i++) {
    has_nan |= isnan(coordinates[i]);
    if (fabs(coordinates[i]) > largest) largest = fabs(coordinates[i]);
  }
  if (isinf(largest)) return largest;
  if (has_nan) return NAN;
  if (largest == 0) return 0;
  double scale = largest > 0x1p300 ? 0x1p-600 : largest < 0x1p-300 ? 0x1p700 : 1;
  double total = 0, error = 0;
  for (int64_t i = 0; i < count; i++) {
    double_double square = exact_square(coordinates[i] * scale), sum = exact_sum(total, square.high);
    total = sum.high;
    error += sum.low + square.low;
  }
  // One step of Newton's method takes in what the root of the rounded sum missed.
  double root = sqrt(total + error);
  double_double square = exact_square(root);
  return (root + (total - square.high - square.low + error) / (2 * root)) / scale;
}

double ppy_math_hypot(double x, double y) { return norm((double[]){x, y}, 2); }
double ppy_math_hypot3(double x, double y, double z) { return norm((double[]){x, y, z}, 3); }

// The distance between two tuples of one length; or from the origin, with None for the second.
double ppy_math_distance(ppy_value p, ppy_value q) {
  int64_t count = ppy_tuple_length(p);
  size_t size = (count + 1) * sizeof(double);
  double *gaps = ppy_alloc(size);
  if (!gaps) return 0;
  for (int64_t i = 0; i < count && !ppy_failed(); i++) {
    gaps[i] = ppy_to_f64(ppy_tuple_item(p, i));
    if (q != PPY_NONE && !ppy_failed()) gaps[i] -= ppy_to_f64(ppy_tuple_item(q, i));
  }
  double length = ppy_failed() ? 0 : norm(gaps, count);
  ppy_free(gaps, size);
  return length;
}

// An exact sum, as Shewchuk's expansion: parts of rising size that share no bit position.
#define MOST_PARTS 2100
typedef struct {
  int64_t count;
  double infinities, specials;  // sums of the infinite terms, and of those and the NaNs
  double parts[MOST_PARTS];
} expansion;

static void add_term(expansion *sum, double term) {
  if (!isfinite(term)) {
    if (isinf(term)) sum->infinities += term;
    sum->specials += term;
    sum->count = 0;
    return;
  }
  int64_t kept = 0;
  for (int64_t i = 0; i < sum->count; i++) {
    double_double added = exact_sum(term, sum->parts[i]);
    if (added.low != 0) sum->parts[kept++] = added.low;
    term = added.high;
  }
  if (term != 0) sum->parts[kept++] = term;
  sum->count = kept;
  if (!isfinite(term)) ppy_raise(PPY_CLASS_OverflowError, "intermediate overflow in fsum");
}

static double round_expansion(const expansion *sum) {
  if (isnan(sum->infinities)) return ppy_raise(PPY_CLASS_ValueError, "-inf + inf in fsum");
  if (sum->specials != 0) return sum->specials;
  double_double total = {0, 0};
  int64_t left = sum->count;
  while (left > 0 && total.low == 0) total = exact_sum(total.high, sum->parts[--left]);
  // If that rounded a tie, the next part says on which side of it the sum really lies.
  double across = total.high + 2 * total.low;
  bool pulls_across = left > 0 && (total.low < 0) == (sum->parts[left - 1] < 0);
  return pulls_across && across - total.high == 2 * total.low ? across : total.high;
}

static void add_item(expansion *sum, ppy_value owned) {
  double term = ppy_is_inline_float(owned) ? ppy_inline_float_value(owned) : ppy_to_f64(owned);
  ppy_release(owned);
  if (!ppy_failed()) add_term(sum, term);
}

// Floats of ordinary size are added as integers, each in the bin for its exponent's high bits.
#define LOWEST_BINNED_EXPONENT 896
#define BINS 8

// Adds the ordinary floats and zeros at the start of a list, and counts them.
static int64_t add_ordinary(expansion *sum, ppy_value list) {
  __int128 bins[BINS] = {0};
  int64_t taken = 0;
  for (; taken < ppy_list_length(list) && ppy_is_inline_float(ppy_list_item(list, taken)); taken++) {
    union { double d; int64_t bits; } term = {ppy_inline_float_value(ppy_list_item(list, taken))};
    uint64_t place = (term.bits >> 52 & 2047) - LOWEST_BINNED_EXPONENT;
    if (term.d == 0) continue;
    if (place >= 32 * BINS) break;
    int64_t size = (term.bits & (((int64_t)1 << 52) - 1)) | (int64_t)1 << 52;
    bins[place / 32] += (__int128)(term.bits < 0 ? -size : size) * ((int64_t)1 << place % 32);
  }
  for (int bin = 0; bin < BINS; bin++) {
    for (int shift = 0; bins[bin]; shift += 48) {
      int64_t piece = (int64_t)((uint64_t)bins[bin] << 16) >> 16;
      add_term(sum, ldexp(piece, LOWEST_BINNED_EXPONENT - 1075 + 32 * bin + shift));
      bins[bin] = (bins[bin] - piece) >> 48;
    }
  }
  return taken;
}

static void add_items(expansion *sum, ppy_value iterable) {
  if (ppy_is_exactly(iterable, PPY_CLASS_list)) {
    int64_t i = ppy_list_length(iterable) > 16 ? add_ordinary(sum, iterable) : 0;
    for (; i < ppy_list_length(iterable) && !ppy_failed(); i++) add_item(sum, ppy_retain(ppy_list_item(iterable, i)));
    return;
  }
  ppy_value iterator = ppy_iter(iterable);
  for (ppy_value item; !ppy_failed() && (item = ppy_step(iterator)) && item != PPY_DONE;) add_item(sum, item);
  ppy_release_nullable(iterator);
}

double ppy_math_fsum(ppy_value iterable) {
  expansion *sum = ppy_alloc(sizeof *sum);
  if (!sum) return 0;
  sum->count = sum->infinities = sum->specials = 0;
  add_items(sum, iterable);
  double total = ppy_failed() ? 0 : round_expansion(sum);
  ppy_free(sum, sizeof *sum);
  return total;
}

// Neither is negative.
int64_t ppy_math_word_gcd(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return a | b;
  // One division first, since the binary method is slow on numbers of unlike size.
  if (a >> 8 > b && (a %= b) == 0) return b;
  if (b >> 8 > a && (b %= a) == 0) return a;
  int shared = __builtin_ctzll(a | b);
  a >>= __builtin_ctzll(a);
  b >>= __builtin_ctzll(b);
  while (a != b) {
    int64_t gap = a - b;
    b = a < b ? a : b;
    a = (gap < 0 ? -gap : gap) >> __builtin_ctzll(gap);
  }
  return a << shared;
}

double ppy_math_ldexp(double x, int64_t exponent) { return ldexp(x, exponent); }

// Moves x by a number of representable values toward y, stopping there. Neither is a NaN.
double ppy_math_step_toward(double x, double y, ppy_value steps) {
  union { double d; uint64_t bits; } from = {x}, to = {y};
  const uint64_t sign = (uint64_t)1 << 63;
  uint64_t count = ppy_int_bit_length(steps) > 64 ? ~(uint64_t)0 : ppy_int_low_bits(steps);
  uint64_t here = from.bits & ~sign, there = to.bits & ~sign;
  bool crosses = (from.bits ^ to.bits) & sign, shrinks = crosses || there < here;
  if (count >= (crosses ? here + there : shrinks ? here - there : there - here)) return y;
  from.bits = !shrinks ? from.bits + count : count <= here ? from.bits - count : (to.bits & sign) | (count - here);
  return from.d;
}
