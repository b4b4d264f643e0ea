// Quotients and remainders of ints.
#include "ppy.h"

#include <math.h>
#include <string.h>

#include "bigint.h"

static PPY_COLD ppy_value raise_zero_division(void) { return ppy_raise(PPY_CLASS_ZeroDivisionError, "division by zero"); }

static bool divide_magnitudes(limb *quotient, limb *remainder, const limb *a, int64_t a_count, const limb *d,
                              int64_t d_count) {
  if (d_count == 1) {
    remainder[0] = ppy_limbs_divide_by_limb(quotient, a, a_count, d[0]);
    return true;
  }
  size_t size = ppy_limbs_divide_scratch(a_count, d_count) * sizeof(limb);
  limb *scratch = ppy_alloc(size);
  if (!scratch) return false;
  ppy_limbs_divide(quotient, remainder, a, a_count, d, d_count, scratch);
  ppy_free(scratch, size);
  return true;
}

// Divides x by y without the lowest `ignored` limbs of either, into room for the longest results.
static bool divide_tops(limb *quotient, limb *remainder, const int_view *x, const int_view *y, int64_t ignored) {
  if (x->count >= y->count)
    return divide_magnitudes(quotient, remainder, x->limbs + ignored, x->count - ignored, y->limbs + ignored,
                             y->count - ignored);
  quotient[0] = 0;
  memcpy(remainder, x->limbs, x->count * sizeof(limb));
  memset(remainder + x->count, 0, (y->count - x->count) * sizeof(limb));
  return true;
}

static void discard(ppy_bigint *unfinished) {
  if (unfinished) ppy_bigint_finish(unfinished, 0, false);
}

static bool divide_views(const int_view *x, const int_view *y, int64_t ignored, ppy_value *quotient,
                         ppy_value *remainder) {
  int64_t q_count = x->count >= y->count ? x->count - y->count + 1 : 1, r_count = y->count - ignored;
  ppy_bigint *q = ppy_bigint_alloc(q_count + 1), *r = q ? ppy_bigint_alloc(r_count) : 0;
  bool divided = r && divide_tops(q->limbs, r->limbs, x, y, ignored);
  // The ignored limbs can lower the quotient only if the remainder of the tops is no larger than it.
  if (!divided || (ignored && ppy_limbs_trim(r->limbs, r_count) <= q_count)) {
    discard(q);
    discard(r);
    return divided && divide_views(x, y, 0, quotient, remainder);
  }
  bool negative = x->negative != y->negative;
  q->limbs[q_count] = 0;
  if (negative && ppy_limbs_trim(r->limbs, r_count)) {
    ppy_limbs_add_limb(q->limbs, q->limbs, q_count + 1, 1);
    if (remainder) ppy_limbs_sub(r->limbs, y->limbs, r_count, r->limbs, r_count);
  }
  ppy_value whole = ppy_bigint_finish(q, quotient ? q_count + 1 : 0, negative);
  ppy_value rest = ppy_bigint_finish(r, remainder ? r_count : 0, y->negative);
  if (!whole || !rest) {
    ppy_release_nullable(whole);
    ppy_release_nullable(rest);
    return false;
  }
  if (quotient) *quotient = whole;
  if (remainder) *remainder = rest;
  return true;
}

bool ppy_int_divide(ppy_value a, ppy_value b, ppy_value *quotient, ppy_value *remainder) {
  VIEW_INT(x, a);
  VIEW_INT(y, b);
  if (y.count == 0) return raise_zero_division();
  bool negative = x.negative != y.negative;
  if (y.count == 1 && (x.count <= 1 || !quotient)) {
    limb divisor = y.limbs[0];
    limb rest = x.count <= 1 ? x.limbs[0] % divisor : ppy_limbs_mod_limb(x.limbs, x.count, divisor);
    bool rounds_down = negative && rest;
    if (quotient) *quotient = int_from_double_limb(x.limbs[0] / divisor + rounds_down, negative);
    if (remainder) *remainder = int_from_double_limb(rounds_down ? divisor - rest : rest, y.negative);
    return true;
  }
  // A short quotient depends on the top limbs alone, nearly always.
  int64_t ignored = y.count - (x.count - y.count + 3);
  return divide_views(&x, &y, !remainder && x.count >= y.count && ignored > 0 ? ignored : 0, quotient, remainder);
}

ppy_value ppy_int_floordiv(ppy_value a, ppy_value b) {
  ppy_value quotient;
  return ppy_int_divide(a, b, &quotient, 0) ? quotient : PPY_NULL;
}

PPY_INLINE ppy_value mod_double_limb(double_limb x, limb modulus) {
  limb high = x >> 64, rest;
  ppy_limb_divide(high < modulus ? high : high % modulus, x, modulus, &rest);
  return int_from_double_limb(rest, false);
}

ppy_value ppy_int_mod(ppy_value a, ppy_value b) {
  double_limb x, y;
  if (int_as_double_limb(a, &x) && int_as_double_limb(b, &y) && y != 0) {
    if ((y & (y - 1)) == 0) return int_from_double_limb(x & (y - 1), false);
    if (y >> 64 == 0) return mod_double_limb(x, y);
  }
  ppy_value remainder;
  return ppy_int_divide(a, b, 0, &remainder) ? remainder : PPY_NULL;
}

ppy_value ppy_int_mulmod(ppy_value a, ppy_value b, ppy_value modulus) {
  limb x, y, m;
  if (int_as_limb(a, &x) && int_as_limb(b, &y) && int_as_limb(modulus, &m) && m != 0)
    return mod_double_limb((double_limb)x * y, m);
  return int_then(ppy_int_mul(a, b), ppy_int_mod, modulus);
}

ppy_value ppy_int_divmod(ppy_value a, ppy_value b) {
  ppy_value quotient, remainder;
  if (!ppy_int_divide(a, b, &quotient, &remainder)) return PPY_NULL;
  ppy_tuple *pair = ppy_tuple_alloc(PPY_CLASS_tuple, 2);
  pair->items[0] = quotient;
  pair->items[1] = remainder;
  return (ppy_value)pair;
}

// |a / b|, correctly rounded, for a quotient within a factor of two of 2**scale.
static double divide_to_nearest(ppy_value a, ppy_value b, int64_t scale) {
  // The whole quotient gets two or three bits more than the result keeps, which is fewer for a subnormal.
  int64_t shift = (scale > -1021 ? scale : -1021) - 55;
  ppy_value top = int_then(ppy_int_abs(a), ppy_int_lshift, ppy_small(shift < 0 ? -shift : 0));
  ppy_value bottom = top ? int_then(ppy_int_abs(b), ppy_int_lshift, ppy_small(shift > 0 ? shift : 0)) : PPY_NULL;
  ppy_value quotient, remainder;
  bool divided = bottom && ppy_int_divide(top, bottom, &quotient, &remainder);
  ppy_release_nullable(top);
  ppy_release_nullable(bottom);
  if (!divided) return 0;
  limb bits = ppy_small_value(quotient) | (remainder != ppy_small(0));
  ppy_release(remainder);
  limb unit = bits >> 55 ? 8 : 4;
  limb rounded = (bits + unit / 2 - ((bits & unit) == 0)) & -unit;
  return ldexp(rounded, shift);
}

ppy_value ppy_int_truediv(ppy_value a, ppy_value b) {
  VIEW_INT(x, a);
  VIEW_INT(y, b);
  if (y.count == 0) return raise_zero_division();
  int64_t a_bits = view_bit_length(&x), b_bits = view_bit_length(&y), scale = a_bits - b_bits;
  double magnitude;
  if (a_bits <= 53 && b_bits <= 53)
    magnitude = (double)x.limbs[0] / (double)y.limbs[0];
  else if (a_bits == 0 || scale < -1076)
    magnitude = 0;
  else
    magnitude = scale > 1025 ? INFINITY : divide_to_nearest(a, b, scale);
  if (ppy_failed()) return PPY_NULL;
  if (isinf(magnitude)) return ppy_raise(PPY_CLASS_OverflowError, "integer division result too large for a float");
  return ppy_float(x.negative != y.negative ? -magnitude : magnitude);
}
