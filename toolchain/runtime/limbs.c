// Adding, shifting and multiplying magnitudes.
#include "ppy.h"

#include <string.h>

#include "limbs.h"

// Runs one of the machine's own loops on as many whole rounds as there are, and gives the limbs that it covered.
#if defined(__x86_64__)
#include "limbs_x86.h"
#define IN_ROUNDS(available, count, statement) ((count) >= 4 && (available) ? (statement), (count) & ~3 : 0)
#else
#define IN_ROUNDS(available, count, statement) 0
#endif

limb ppy_limbs_add_limb(limb *result, const limb *a, int64_t count, limb addend) {
  int64_t i = 0;
  for (; addend && i < count; i++) addend = __builtin_add_overflow(a[i], addend, &result[i]);
  if (result != a && i < count) memcpy(result + i, a + i, (count - i) * sizeof(limb));
  return addend;
}

limb ppy_limbs_sub_limb(limb *result, const limb *a, int64_t count, limb subtrahend) {
  int64_t i = 0;
  for (; subtrahend && i < count; i++) subtrahend = __builtin_sub_overflow(a[i], subtrahend, &result[i]);
  if (result != a && i < count) memcpy(result + i, a + i, (count - i) * sizeof(limb));
  return subtrahend;
}

limb ppy_limbs_add(limb *result, const limb *a, int64_t a_count, const limb *b, int64_t b_count) {
  limb carry = 0;
  for (int64_t i = IN_ROUNDS(true, b_count, carry = add_rounds(result, a, b, b_count / 4)); i < b_count; i++) {
    double_limb sum = (double_limb)a[i] + b[i] + carry;
    result[i] = sum;
    carry = sum >> 64;
  }
  return ppy_limbs_add_limb(result + b_count, a + b_count, a_count - b_count, carry);
}

limb ppy_limbs_sub(limb *result, const limb *a, int64_t a_count, const limb *b, int64_t b_count) {
  limb borrow = 0;
  for (int64_t i = IN_ROUNDS(true, b_count, borrow = sub_rounds(result, a, b, b_count / 4)); i < b_count; i++) {
    double_limb difference = (double_limb)a[i] - b[i] - borrow;
    result[i] = difference;
    borrow = difference >> 127;
  }
  return ppy_limbs_sub_limb(result + b_count, a + b_count, a_count - b_count, borrow);
}

limb ppy_limbs_scale(limb *result, const limb *a, int64_t count, limb factor, limb addend) {
  int64_t i = IN_ROUNDS(has_two_carries(), count, addend = scale_rounds(result, a, count / 4, factor, addend));
  for (; i < count; i++) {
    double_limb product = (double_limb)a[i] * factor + addend;
    result[i] = product;
    addend = product >> 64;
  }
  return addend;
}

limb ppy_limbs_add_scaled(limb *result, const limb *a, int64_t count, limb factor) {
  limb carry = 0;
  int64_t i = IN_ROUNDS(has_two_carries(), count, carry = add_scaled_rounds(result, a, count / 4, factor, 0));
  for (; i < count; i++) {
    double_limb sum = (double_limb)a[i] * factor + result[i] + carry;
    result[i] = sum;
    carry = sum >> 64;
  }
  return carry;
}

limb ppy_limbs_sub_scaled(limb *result, const limb *a, int64_t count, limb factor) {
  limb borrow = 0;
  int64_t i = IN_ROUNDS(has_two_carries(), count, borrow = sub_scaled_rounds(result, a, count / 4, factor, 0));
  for (; i < count; i++) {
    double_limb product = (double_limb)a[i] * factor + borrow;
    borrow = (limb)(product >> 64) + __builtin_sub_overflow(result[i], (limb)product, &result[i]);
  }
  return borrow;
}

limb ppy_limbs_shift_left(limb *result, const limb *a, int64_t count, int bits) {
  if (bits == 0) {
    memmove(result, a, count * sizeof(limb));
    return 0;
  }
  limb out = a[count - 1] >> (64 - bits);
  for (int64_t i = count - 1; i > 0; i--) result[i] = a[i] << bits | a[i - 1] >> (64 - bits);
  result[0] = a[0] << bits;
  return out;
}

void ppy_limbs_shift_right(limb *result, const limb *a, int64_t count, int bits) {
  if (bits == 0) {
    memmove(result, a, count * sizeof(limb));
    return;
  }
  for (int64_t i = 0; i < count - 1; i++) result[i] = a[i] >> bits | a[i + 1] << (64 - bits);
  result[count - 1] = a[count - 1] >> bits;
}

static void multiply_by_rows(limb *result, const limb *a, int64_t a_count, const limb *b, int64_t b_count) {
  result[a_count] = ppy_limbs_scale(result, a, a_count, b[0], 0);
  for (int64_t i = 1; i < b_count; i++) result[a_count + i] = ppy_limbs_add_scaled(result + i, a, a_count, b[i]);
}

// Each product of two different limbs is computed once, and doubled.
static void square_by_rows(limb *result, const limb *a, int64_t count) {
  result[0] = 0;
  result[count] = ppy_limbs_scale(result + 1, a + 1, count - 1, a[0], 0);
  for (int64_t i = 1; i < count; i++)
    result[count + i] = ppy_limbs_add_scaled(result + 2 * i + 1, a + i + 1, count - i - 1, a[i]);
  ppy_limbs_shift_left(result, result, 2 * count, 1);
  limb carry = 0;
  for (int64_t i = 0; i < count; i++) {
    double_limb low = (double_limb)a[i] * a[i] + result[2 * i] + carry;
    result[2 * i] = low;
    carry = __builtin_add_overflow(result[2 * i + 1], (limb)(low >> 64), &result[2 * i + 1]);
  }
}

// Fills a_count limbs with |a - b|, and reports whether b is the larger.
static bool distance(limb *result, const limb *a, int64_t a_count, const limb *b, int64_t b_count) {
  if (ppy_limbs_trim(a, a_count) > b_count || ppy_limbs_order(a, b, b_count) >= 0) {
    ppy_limbs_sub(result, a, a_count, b, b_count);
    return false;
  }
  ppy_limbs_sub(result, b, b_count, a, b_count);
  memset(result + b_count, 0, (a_count - b_count) * sizeof(limb));
  return true;
}

static void multiply_by_halves(limb *result, const limb *a, int64_t a_count, const limb *b, int64_t b_count,
                               limb *scratch) {
  int64_t half = (a_count + 1) / 2, total = a_count + b_count;
  limb *a_gap = scratch, *b_gap = a_gap, *gaps = scratch + 2 * half, *deeper = scratch + 4 * half;
  bool a_rises = distance(a_gap, a, half, a + half, a_count - half), b_rises = a_rises;
  if (a != b || a_count != b_count) {
    b_gap = scratch + half;
    b_rises = distance(b_gap, b, half, b + half, b_count - half);
  }
  ppy_limbs_mul(gaps, a_gap, half, b_gap, half, deeper);
  ppy_limbs_mul(result, a, half, b, half, deeper);
  ppy_limbs_mul(result + 2 * half, a + half, a_count - half, b + half, b_count - half, deeper);

  limb *middle = scratch;
  limb top = ppy_limbs_add(middle, result, 2 * half, result + 2 * half, total - 2 * half);
  if (a_rises == b_rises)
    top -= ppy_limbs_sub(middle, middle, 2 * half, gaps, 2 * half);
  else
    top += ppy_limbs_add(middle, middle, 2 * half, gaps, 2 * half);
  ppy_limbs_add(result + half, result + half, total - half, middle, 2 * half);
  ppy_limbs_add_limb(result + 3 * half, result + 3 * half, total - 3 * half, top);
}

// For an `a` much longer than `b`: pieces of b's length keep each product balanced.
static void multiply_by_pieces(limb *result, const limb *a, int64_t a_count, const limb *b, int64_t b_count,
                               limb *scratch) {
  ppy_limbs_mul(result, a, b_count, b, b_count, scratch);
  for (int64_t done = b_count; done < a_count; done += b_count) {
    int64_t piece = a_count - done < b_count ? a_count - done : b_count;
    ppy_limbs_mul(scratch, a + done, piece, b, b_count, scratch + 2 * b_count);
    ppy_limbs_add(result + done, scratch, piece + b_count, result + done, b_count);
  }
}

void ppy_limbs_mul(limb *result, const limb *a, int64_t a_count, const limb *b, int64_t b_count, limb *scratch) {
  if (a_count < b_count)
    ppy_limbs_mul(result, b, b_count, a, a_count, scratch);
  else if (a == b && a_count == b_count && a_count >= 8 && a_count < 2 * PPY_KARATSUBA_LIMBS)
    square_by_rows(result, a, a_count);
  else if (b_count < PPY_KARATSUBA_LIMBS)
    multiply_by_rows(result, a, a_count, b, b_count);
  else if (b_count > (a_count + 1) / 2)
    multiply_by_halves(result, a, a_count, b, b_count, scratch);
  else
    multiply_by_pieces(result, a, a_count, b, b_count, scratch);
}
