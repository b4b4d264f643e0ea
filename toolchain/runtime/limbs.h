// Arithmetic on magnitudes: arrays of 64-bit limbs, least significant first. Nothing here allocates.
// A result may share its start with an operand, except where a comment says otherwise.
#pragma once

#include "value.h"

typedef uint64_t limb;
typedef unsigned __int128 double_limb;

// These return the carry, the borrow, or the limb that does not fit.
limb ppy_limbs_add(limb *result, const limb *a, int64_t a_count, const limb *b, int64_t b_count);  // a_count >= b_count
limb ppy_limbs_sub(limb *result, const limb *a, int64_t a_count, const limb *b, int64_t b_count);  // a_count >= b_count
limb ppy_limbs_add_limb(limb *result, const limb *a, int64_t count, limb addend);
limb ppy_limbs_sub_limb(limb *result, const limb *a, int64_t count, limb subtrahend);
limb ppy_limbs_scale(limb *result, const limb *a, int64_t count, limb factor, limb addend);
limb ppy_limbs_add_scaled(limb *result, const limb *a, int64_t count, limb factor);
limb ppy_limbs_sub_scaled(limb *result, const limb *a, int64_t count, limb factor);
// By 0 to 63 bits; count is not zero.
limb ppy_limbs_shift_left(limb *result, const limb *a, int64_t count, int bits);
void ppy_limbs_shift_right(limb *result, const limb *a, int64_t count, int bits);

// Below this many limbs in either factor, multiplying needs no scratch space.
#define PPY_KARATSUBA_LIMBS 28
PPY_INLINE int64_t ppy_limbs_mul_scratch(int64_t longer) { return 4 * longer + 256; }
// Fills a_count + b_count limbs, which overlap neither factor. Neither count is zero.
void ppy_limbs_mul(limb *result, const limb *a, int64_t a_count, const limb *b, int64_t b_count, limb *scratch);

// Both return the remainder.
limb ppy_limbs_divide_by_limb(limb *quotient, const limb *a, int64_t count, limb divisor);
limb ppy_limbs_mod_limb(const limb *a, int64_t count, limb divisor);

PPY_INLINE int64_t ppy_limbs_divide_scratch(int64_t a_count, int64_t d_count) {
  return a_count + 1 + 2 * d_count + (d_count < PPY_KARATSUBA_LIMBS ? 0 : ppy_limbs_mul_scratch(d_count));
}
// Fills a_count - d_count + 1 limbs of quotient and d_count of remainder. a_count >= d_count, and the
// top limb of d is not zero.
void ppy_limbs_divide(limb *quotient, limb *remainder, const limb *a, int64_t a_count, const limb *d, int64_t d_count,
                      limb *scratch);

// The count without leading zeros.
PPY_INLINE int64_t ppy_limbs_trim(const limb *a, int64_t count) {
  while (count > 0 && a[count - 1] == 0) count--;
  return count;
}

PPY_INLINE int ppy_limbs_order(const limb *a, const limb *b, int64_t count) {
  while (count-- > 0)
    if (a[count] != b[count]) return a[count] < b[count] ? -1 : 1;
  return 0;
}

// The inverse of an odd number, modulo 2**64. Each of Newton's steps doubles the correct bits.
PPY_INLINE limb ppy_limb_inverse(limb odd) {
  limb inverse = (3 * odd) ^ 2;
  for (int step = 0; step < 4; step++) inverse *= 2 - odd * inverse;
  return inverse;
}

// Divides two limbs by one, where high < divisor.
PPY_INLINE limb ppy_limb_divide(limb high, limb low, limb divisor, limb *remainder) {
  limb quotient;
#if defined(__x86_64__)
  __asm__ volatile("divq %4" : "=a"(quotient), "=d"(*remainder) : "0"(low), "1"(high), "r"(divisor) : "cc");
#else
  quotient = (limb)(((double_limb)high << 64 | low) / divisor);
  *remainder = low - quotient * divisor;
#endif
  return quotient;
}

// a * b % modulus, where a < modulus.
PPY_INLINE limb ppy_limb_mulmod(limb a, limb b, limb modulus) {
  double_limb product = (double_limb)a * b;
  limb remainder;
  ppy_limb_divide(product >> 64, product, modulus, &remainder);
  return remainder;
}
