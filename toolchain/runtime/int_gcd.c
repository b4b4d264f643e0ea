// Greatest common divisors of long ints, by Lehmer's method.
#include "ppy.h"

#include <string.h>

#include "bigint.h"

int64_t ppy_math_word_gcd(int64_t a, int64_t b);

// What some of Euclid's steps make of a pair (a, b): (xa * a + xb * b, ya * a + yb * b).
typedef struct {
  int64_t xa, xb, ya, yb;
} steps;

// Runs the steps on the top 62 bits, for as long as those decide the quotients. Both have `count` limbs, at least two.
static steps decided_steps(const limb *a, const limb *b, int64_t count) {
  int shift = 66 - __builtin_clzll(a[count - 1]);
  int64_t x = ((double_limb)a[count - 1] << 64 | a[count - 2]) >> shift, y = ((double_limb)b[count - 1] << 64 | b[count - 2]) >> shift;
  steps s = {1, 0, 0, 1};
  while (y + s.ya > 0 && y + s.yb > 0) {
    int64_t quotient = (x + s.xa) / (y + s.ya), rest = x - quotient * y;
    __int128 other_rest = x + s.xb - (__int128)quotient * (y + s.yb);
    if (other_rest < 0 || other_rest >= y + s.yb) break;
    s = (steps){s.ya, s.yb, s.xa - quotient * s.ya, s.xb - quotient * s.yb};
    x = y, y = rest;
  }
  return s;
}

static void apply(steps s, limb *a, limb *b, int64_t count) {
  __int128 x = 0, y = 0;
  for (int64_t i = 0; i < count; i++, x >>= 64, y >>= 64) {
    x += (__int128)s.xa * a[i] + (__int128)s.xb * b[i];
    y += (__int128)s.ya * a[i] + (__int128)s.yb * b[i];
    a[i] = x, b[i] = y;
  }
}

// Of the magnitudes.
ppy_value ppy_int_gcd(ppy_value first, ppy_value second) {
  VIEW_INT(x, first);
  VIEW_INT(y, second);
  bool in_order = x.count != y.count ? x.count > y.count : ppy_limbs_order(x.limbs, y.limbs, x.count) >= 0;
  const int_view *larger = in_order ? &x : &y, *smaller = in_order ? &y : &x;
  int64_t room = larger->count + 1, a_count = larger->count, b_count = smaller->count;
  size_t size = (4 * room + ppy_limbs_divide_scratch(room, room)) * sizeof(limb);
  limb *block = ppy_alloc(size);
  if (!block) return PPY_NULL;
  limb *a = memcpy(block, larger->limbs, a_count * sizeof(limb)), *b = block + room, *spare = b + room;
  memcpy(memset(b, 0, room * sizeof(limb)), smaller->limbs, b_count * sizeof(limb));
  while (b_count > 1) {
    steps s = decided_steps(a, b, a_count);
    if (s.xb) {
      apply(s, a, b, a_count);
    } else {
      ppy_limbs_divide(block + 3 * room, spare, a, a_count, b, b_count, block + 4 * room);
      limb *old = a;
      a = b, b = spare, spare = old, a_count = b_count;
    }
    b_count = ppy_limbs_trim(b, a_count);
    a_count = ppy_limbs_trim(a, a_count);
  }
  if (b_count) {
    limb high = b[0], low = ppy_limbs_mod_limb(a, a_count, high);
    for (limb rest; low && high >> 63; high = low, low = rest) rest = high % low;
    a[0] = low ? (limb)ppy_math_word_gcd(high, low) : high, a_count = 1;
  }
  ppy_value divisor = ppy_int_from_limbs(a, a_count, false);
  ppy_free(block, size);
  return divisor;
}
