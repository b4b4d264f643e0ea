// Adding, shifting and multiplying magnitudes.
#include "ppy.h"

#include <string.h>

#include "limbs.h"

// Four limbs a round let the compiler keep the carry in the processor's flag.
#define CARRY_CHAIN(operation, result, a, b, count)                                                \
  ({                                                                                               \
    unsigned long long carry = 0;                                                                  \
    int64_t i = 0;                                                                                 \
    for (; i + 4 <= count; i += 4) {                                                               \
      _Pragma("unroll") for (int j = 0; j < 4; j++) result[i + j] = operation(a[i + j], b[i + j], carry, &carry); \
    }                                                                                              \
    for (; i < count; i++) result[i] = operation(a[i], b[i], carry, &carry);                       \
    carry;                                                                                         \
  })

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
  limb out = CARRY_CHAIN(__builtin_addcll, result, a, b, b_count);
  return ppy_limbs_add_limb(result + b_count, a + b_count, a_count - b_count, out);
}

limb ppy_limbs_sub(limb *result, const limb *a, int64_t a_count, const limb *b, int64_t b_count) {
  limb out = CARRY_CHAIN(__builtin_subcll, result, a, b, b_count);
  return ppy_limbs_sub_limb(result + b_count, a + b_count, a_count - b_count, out);
}

// Four limbs of a * factor + *high, leaving the fifth in *high.
PPY_INLINE void scale_four(limb product[4], const limb *a, limb factor, limb *high) {
  double_limb parts[4];
#pragma unroll
  for (int j = 0; j < 4; j++) parts[j] = (double_limb)a[j] * factor;
  unsigned long long carry = 0;
#pragma unroll
  for (int j = 0; j < 4; j++) product[j] = __builtin_addcll(parts[j], j ? parts[j - 1] >> 64 : *high, carry, &carry);
  *high = (limb)(parts[3] >> 64) + carry;
}

limb ppy_limbs_scale(limb *result, const limb *a, int64_t count, limb factor, limb addend) {
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) scale_four(result + i, a + i, factor, &addend);
  for (; i < count; i++) {
    double_limb product = (double_limb)a[i] * factor + addend;
    result[i] = product;
    addend = product >> 64;
  }
  return addend;
}

#define ACCUMULATE_SCALED(operation, result, a, count, factor)                                     \
  ({                                                                                               \
    limb high = 0;                                                                                 \
    int64_t i = 0;                                                                                 \
    for (; i + 4 <= count; i += 4) {                                                               \
      limb product[4];                                                                             \
      scale_four(product, a + i, factor, &high);                                                   \
      unsigned long long carry = 0;                                                                \
      _Pragma("unroll") for (int j = 0; j < 4; j++) result[i + j] = operation(result[i + j], product[j], carry, &carry); \
      high += carry;                                                                               \
    }                                                                                              \
    for (; i < count; i++) {                                                                       \
      double_limb product = (double_limb)a[i] * factor + high;                                     \
      unsigned long long carry;                                                                    \
      result[i] = operation(result[i], product, 0, &carry);                                        \
      high = (limb)(product >> 64) + carry;                                                        \
    }                                                                                              \
    high;                                                                                          \
  })

limb ppy_limbs_add_scaled(limb *result, const limb *a, int64_t count, limb factor) {
  return ACCUMULATE_SCALED(__builtin_addcll, result, a, count, factor);
}

limb ppy_limbs_sub_scaled(limb *result, const limb *a, int64_t count, limb factor) {
  return ACCUMULATE_SCALED(__builtin_subcll, result, a, count, factor);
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
  unsigned long long carry = 0;
  for (int64_t i = 0; i < count; i++) {
    double_limb square = (double_limb)a[i] * a[i];
    result[2 * i] = __builtin_addcll(result[2 * i], square, carry, &carry);
    result[2 * i + 1] = __builtin_addcll(result[2 * i + 1], square >> 64, carry, &carry);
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
