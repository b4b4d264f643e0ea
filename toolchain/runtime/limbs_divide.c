// Dividing magnitudes.
#include "ppy.h"

#include "limbs.h"

// From this many limbs, preparing a one-limb divisor pays for itself.
#define PREPARED_LIMBS 32
// From this many limbs of quotient, dividing recurses.
#define RECURSIVE_LIMBS 48
#define STREAMS 4

// Remainders by multiplying: with powers[i] = 2**(64 * (i + 1)) % divisor, several limbs fold into a two-limb
// sum that is congruent to them. The divisor's limit keeps that sum from overflowing.
#define FOLDED_LIMBS 8
#define FOLDING_LIMIT ((limb)1 << 60)
typedef struct {
  limb divisor, powers[FOLDED_LIMBS + 1];
} folder;

static folder prepare_folder(limb divisor) {
  folder f = {divisor, {-divisor % divisor}};
  for (int i = 1; i <= FOLDED_LIMBS; i++) ppy_limb_divide(f.powers[i - 1], 0, divisor, &f.powers[i]);
  return f;
}

// The remainder of `a` with the limb `above` on top. The count is a multiple of FOLDED_LIMBS.
static limb fold(const folder *f, limb above, const limb *a, int64_t count) {
  double_limb sum = above;
  for (int64_t i = count - FOLDED_LIMBS; i >= 0; i -= FOLDED_LIMBS) {
    double_limb fresh = a[i];
#pragma GCC unroll 8
    for (int j = 1; j < FOLDED_LIMBS; j++) fresh += (double_limb)a[i + j] * f->powers[j - 1];
    // Keeps the compiler from putting these additions after the ones that wait for the last round.
    limb low = fresh, high = fresh >> 64;
    __asm__("" : "+r"(low), "+r"(high));
    sum = ((double_limb)high << 64 | low) + (double_limb)(limb)sum * f->powers[FOLDED_LIMBS - 1] +
          (sum >> 64) * f->powers[FOLDED_LIMBS];
  }
  limb remainder;
  ppy_limb_divide((limb)(sum >> 64) % f->divisor, sum, f->divisor, &remainder);
  return remainder;
}

limb ppy_limbs_mod_limb(const limb *a, int64_t count, limb divisor) {
  int64_t folded = count >= PREPARED_LIMBS && divisor < FOLDING_LIMIT ? count & -FOLDED_LIMBS : 0;
  limb remainder = 0;
  for (int64_t i = count - 1; i >= folded; i--) ppy_limb_divide(remainder, a[i], divisor, &remainder);
  if (folded == 0) return remainder;
  folder f = prepare_folder(divisor);
  return fold(&f, remainder, a, folded);
}

static limb divide_limb_by_limb(limb *quotient, const limb *a, int64_t count, limb divisor) {
  limb remainder = 0;
  for (int64_t i = count - 1; i >= 0; i--) quotient[i] = ppy_limb_divide(remainder, a[i], divisor, &remainder);
  return remainder;
}

// Each step of a long division waits for the one before. But once the remainder below a stretch of limbs is
// known, that stretch divides exactly, by the divisor's inverse and apart from the others, so several overlap.
static limb divide_by_odd_limb(limb *quotient, const limb *a, int64_t count, limb divisor) {
  int64_t stretch = count / STREAMS & -FOLDED_LIMBS, bulk = stretch * STREAMS;
  limb remainder = divide_limb_by_limb(quotient + bulk, a + bulk, count - bulk, divisor);
  folder f = prepare_folder(divisor);
  limb owed[STREAMS], inverse = ppy_limb_inverse(divisor);
  for (int s = STREAMS - 1; s >= 0; s--) owed[s] = remainder = fold(&f, remainder, a + s * stretch, stretch);
  for (int64_t i = 0; i < stretch; i++) {
#pragma GCC unroll 4
    for (int s = 0; s < STREAMS; s++) {
      limb rest, borrow = __builtin_sub_overflow(a[s * stretch + i], owed[s], &rest);
      limb digit = quotient[s * stretch + i] = rest * inverse;
      owed[s] = (limb)((double_limb)digit * divisor >> 64) + borrow;
    }
  }
  return remainder;
}

limb ppy_limbs_divide_by_limb(limb *quotient, const limb *a, int64_t count, limb divisor) {
  int twos = __builtin_ctzll(divisor);
  limb odd = divisor >> twos;
  if (count < PREPARED_LIMBS || odd >= FOLDING_LIMIT) return divide_limb_by_limb(quotient, a, count, divisor);
  if (twos == 0) return divide_by_odd_limb(quotient, a, count, odd);
  limb low = a[0] & (((limb)1 << twos) - 1);
  ppy_limbs_shift_right(quotient, a, count, twos);
  return odd == 1 ? low : divide_by_odd_limb(quotient, quotient, count, odd) << twos | low;
}

// The next two divide the q_count + d_count limbs of `rest` in place, by a divisor of two limbs or more whose
// top bit is set. They return the quotient's limb above q_count, which is 0 or 1.
static limb divide_by_rows(limb *quotient, int64_t q_count, limb *rest, const limb *d, int64_t d_count) {
  limb top = ppy_limbs_order(rest + q_count, d, d_count) >= 0;
  if (top) ppy_limbs_sub(rest + q_count, rest + q_count, d_count, d, d_count);
  limb first = d[d_count - 1], second = d[d_count - 2];
  for (int64_t i = q_count - 1; i >= 0; i--) {
    limb *window = rest + i, high = window[d_count], digit = ~(limb)0;
    if (high < first) {
      limb left;
      digit = ppy_limb_divide(high, window[d_count - 1], first, &left);
      if ((double_limb)digit * second > ((double_limb)left << 64 | window[d_count - 2])) digit--;
    }
    high -= ppy_limbs_sub_scaled(window, d, d_count, digit);
    for (; high != 0; digit--) high += ppy_limbs_add(window, window, d_count, d, d_count);
    quotient[i] = digit;
  }
  return top;
}

static limb divide_recursively(limb *quotient, int64_t q_count, limb *rest, const limb *d, int64_t d_count,
                               limb *scratch) {
  if (q_count < RECURSIVE_LIMBS || d_count < RECURSIVE_LIMBS) return divide_by_rows(quotient, q_count, rest, d, d_count);
  if (q_count >= d_count) {
    int64_t low = q_count / 2;
    limb top = divide_recursively(quotient + low, q_count - low, rest + low, d, d_count, scratch);
    divide_recursively(quotient, low, rest, d, d_count, scratch);
    return top;
  }
  // The divisor's top limbs give a quotient that is at most slightly too large.
  int64_t ignored = d_count - q_count;
  limb top = divide_recursively(quotient, q_count, rest + ignored, d + ignored, q_count, scratch);
  ppy_limbs_mul(scratch, quotient, q_count, d, ignored, scratch + d_count);
  limb debt = ppy_limbs_sub(rest, rest, d_count, scratch, d_count);
  if (top) debt += ppy_limbs_sub(rest + q_count, rest + q_count, ignored, d, ignored);
  while (debt) {
    top -= ppy_limbs_sub_limb(quotient, quotient, q_count, 1);
    debt -= ppy_limbs_add(rest, rest, d_count, d, d_count);
  }
  return top;
}

void ppy_limbs_divide(limb *quotient, limb *remainder, const limb *a, int64_t a_count, const limb *d, int64_t d_count,
                      limb *scratch) {
  if (d_count == 1) {
    remainder[0] = ppy_limbs_divide_by_limb(quotient, a, a_count, d[0]);
    return;
  }
  int shift = __builtin_clzll(d[d_count - 1]);
  limb *rest = scratch, *divisor = rest + a_count + 1;
  rest[a_count] = ppy_limbs_shift_left(rest, a, a_count, shift);
  ppy_limbs_shift_left(divisor, d, d_count, shift);
  divide_recursively(quotient, a_count + 1 - d_count, rest, divisor, d_count, divisor + d_count);
  ppy_limbs_shift_right(remainder, rest, d_count, shift);
}
