// Powers of ints, plain and modular.
#include "ppy.h"

#include <string.h>

#include "bigint.h"

static ppy_value float_power(ppy_value a, ppy_value b) {
  double base = ppy_int_to_double(a);
  if (ppy_failed()) return PPY_NULL;
  double exponent = ppy_int_to_double(b);
  if (ppy_failed()) return PPY_NULL;
  double power = ppy_float_pow(base, exponent);
  return ppy_failed() ? PPY_NULL : ppy_float(power);
}

static bool word_power(int64_t base, limb exponent, int64_t *power) {
  for (*power = 1;; ) {
    if (exponent & 1 && __builtin_mul_overflow(*power, base, power)) return false;
    if ((exponent >>= 1) == 0) return true;
    if (__builtin_mul_overflow(base, base, &base)) return false;
  }
}

ppy_value ppy_int_pow(ppy_value a, ppy_value b) {
  VIEW_INT(x, a);
  VIEW_INT(y, b);
  if (y.negative) return float_power(a, b);
  if (y.count == 0) return ppy_small(1);
  limb exponent = y.limbs[0];
  int64_t bits = view_bit_length(&x), word;
  if (bits <= 1) return ppy_small(x.negative && exponent & 1 ? -1 : bits);
  if (y.count > 1 || (double_limb)(bits - 1) * exponent / 64 > __INT32_MAX__) return ppy_raise_no_memory();
  if (ppy_is_small(a) && word_power(ppy_small_value(a), exponent, &word)) return ppy_int_from_i64(word);

  // Factors of two are cheaper to shift in at the end.
  int64_t twos = x.limbs[0] ? __builtin_ctzll(x.limbs[0]) : 64;
  ppy_value base = ppy_int_rshift(a, ppy_small(twos));
  if (!base) return PPY_NULL;
  ppy_value power = ppy_retain(base);
  for (int bit = 62 - __builtin_clzll(exponent); bit >= 0; bit--) {
    power = int_then(power, ppy_int_mul, power);
    if (exponent >> bit & 1) power = int_then(power, ppy_int_mul, base);
  }
  ppy_release(base);
  return twos ? int_then(power, ppy_int_lshift, ppy_small(twos * exponent)) : power;
}

// a * b / 2**64 modulo an odd modulus: Montgomery's product, which needs no division.
PPY_INLINE limb montgomery_product(limb a, limb b, limb modulus, limb inverse) {
  double_limb product = (double_limb)a * b;
  limb high = product >> 64, excess = (double_limb)((limb)product * inverse) * modulus >> 64;
  return high < excess ? high - excess + modulus : high - excess;
}

static limb word_modular_power(limb base, const int_view *exponent, limb modulus) {
  bool odd = modulus & 1;
  limb power = 1 % modulus, inverse = ppy_limb_inverse(modulus);
  // With only the base scaled by 2**64, the power comes out unscaled.
  if (odd) ppy_limb_divide(base, 0, modulus, &base);
  int64_t bits = view_bit_length(exponent);
  for (int64_t bit = 0; bit < bits; bit++) {
    limb product = odd ? montgomery_product(power, base, modulus, inverse) : ppy_limb_mulmod(power, base, modulus);
    base = odd ? montgomery_product(base, base, modulus, inverse) : ppy_limb_mulmod(base, base, modulus);
    // A branch on this bit would be mispredicted half of the time.
    power ^= (power ^ product) & -(exponent->limbs[bit / 64] >> bit % 64 & 1);
  }
  return power;
}

// Residues of `count` limbs. With an odd modulus they are scaled by 2**(64 * count), for Montgomery's reduction.
typedef struct {
  const limb *modulus;
  int64_t count;
  bool scaled;
  limb negated_inverse;
  limb *wide, *quotient, *scratch;
} residue_ring;

static void reduce_by_dividing(const residue_ring *ring, limb *result) {
  ppy_limbs_divide(ring->quotient, result, ring->wide, 2 * ring->count, ring->modulus, ring->count, ring->scratch);
}

static void reduce(const residue_ring *ring, limb *result) {
  if (!ring->scaled) return reduce_by_dividing(ring, result);
  int64_t count = ring->count;
  limb *wide = ring->wide;
  // Each row clears one limb, which then keeps that row's carry.
  for (int64_t i = 0; i < count; i++)
    wide[i] = ppy_limbs_add_scaled(wide + i, ring->modulus, count, wide[i] * ring->negated_inverse);
  if (ppy_limbs_add(result, wide + count, count, wide, count) || ppy_limbs_order(result, ring->modulus, count) >= 0)
    ppy_limbs_sub(result, result, count, ring->modulus, count);
}

static void multiply_residues(const residue_ring *ring, limb *result, const limb *a, const limb *b) {
  ppy_limbs_mul(ring->wide, a, ring->count, b, ring->count, ring->scratch);
  reduce(ring, result);
}

static void load_wide(const residue_ring *ring, int64_t offset, const limb *limbs, int64_t count) {
  memset(ring->wide, 0, 2 * ring->count * sizeof(limb));
  memcpy(ring->wide + offset, limbs, count * sizeof(limb));
}

// The base is below the modulus, and the exponent is not zero.
static ppy_value long_modular_power(const int_view *base, const int_view *exponent, const int_view *modulus) {
  int64_t count = modulus->count, bits = view_bit_length(exponent);
  int window = bits > 32 ? 4 : 1;
  int64_t table_size = count << window;
  size_t size = (table_size + 3 * count + 1 + ppy_limbs_divide_scratch(2 * count, count)) * sizeof(limb);
  limb *table = ppy_alloc(size);
  if (!table) return PPY_NULL;
  limb *power = table, *wide = table + table_size;  // entry zero is free, since a zero digit multiplies by nothing
  residue_ring ring = {modulus->limbs, count, modulus->limbs[0] & 1, -ppy_limb_inverse(modulus->limbs[0]),
                       wide, wide + 2 * count, wide + 3 * count + 1};
  load_wide(&ring, ring.scaled ? count : 0, base->limbs, base->count);
  reduce_by_dividing(&ring, table + count);
  for (int64_t i = 2 * count; i < table_size; i += count) multiply_residues(&ring, table + i, table + i - count, table + count);

  int64_t top = (bits - 1) / window * window;
  for (int64_t bit = top; bit >= 0; bit -= window) {
    int64_t digit = exponent->limbs[bit / 64] >> bit % 64 & ((1 << window) - 1);
    if (bit == top) {
      memcpy(power, table + digit * count, count * sizeof(limb));
      continue;
    }
    for (int i = 0; i < window; i++) multiply_residues(&ring, power, power, power);
    if (digit) multiply_residues(&ring, power, power, table + digit * count);
  }
  load_wide(&ring, 0, power, count);
  reduce(&ring, power);
  ppy_value result = ppy_int_from_limbs(power, count, false);
  ppy_free(table, size);
  return result;
}

// The exponent is not negative, and the modulus is positive.
ppy_value ppy_int_modular_power(ppy_value base, ppy_value exponent, ppy_value modulus) {
  VIEW_INT(e, exponent);
  VIEW_INT(m, modulus);
  if (e.count == 0) return ppy_small(modulus != ppy_small(1));
  bool is_reduced = ppy_is_small(base & modulus) && base < modulus;
  ppy_value reduced = is_reduced ? base : ppy_int_mod(base, modulus);
  if (!reduced) return PPY_NULL;
  VIEW_INT(b, reduced);
  ppy_value power = m.count == 1 ? int_from_double_limb(word_modular_power(b.limbs[0], &e, m.limbs[0]), false)
                                 : long_modular_power(&b, &e, &m);
  ppy_release(reduced);
  return power;
}
