// Rounding the coefficient of a decimal, which is an int that is not negative.
#include "ppy.h"

#include <string.h>

#include "bigint.h"
#include "number_text.h"

// As ROUNDINGS of _decimal/rounding.ppy.
enum { UP, DOWN, CEILING, FLOOR, HALF_UP, HALF_DOWN, HALF_EVEN, ZERO_FIVE_UP };

#define LIMB_DIGITS 19

static bool was_inexact;

// `past_half` has the sign of what is dropped, less half a unit.
static bool rounds_away(int64_t rounding, bool negative, const limb *kept, int64_t count, int past_half) {
  switch (rounding) {
    case HALF_EVEN: return past_half + (int)(kept[0] & 1) > 0;
    case HALF_UP: return past_half >= 0;
    case HALF_DOWN: return past_half > 0;
    case ZERO_FIVE_UP: return ppy_limbs_mod_limb(kept, count, 5) == 0;
    default: return rounding == UP || rounding == (negative ? FLOOR : CEILING);
  }
}

// Drops at least one digit, with a pass over the number for each 19. `has_more` says that the true
// value lies a little above the coefficient.
ppy_value ppy_decimal_drop(ppy_value coefficient, int64_t digits, int has_more, int negative, int64_t rounding) {
  VIEW_INT(given, coefficient);
  int64_t count = given.count ? given.count : 1;
  limb word = given.limbs[0], rest = 0, unit = 1;
  ppy_bigint *big = count > 1 ? ppy_bigint_alloc(count) : NULL;
  if (count > 1 && !big) return PPY_NULL;
  limb *kept = big ? memcpy(big->limbs, given.limbs, count * sizeof(limb)) : &word;
  for (; digits > 0; digits -= LIMB_DIGITS) {
    has_more |= rest != 0;
    unit = ppy_powers_of_ten[digits < LIMB_DIGITS ? digits : LIMB_DIGITS];
    rest = 0;
    if (count > 4) rest = ppy_limbs_divide_by_limb(kept, kept, count, unit);
    else for (int64_t i = count; i-- > 0;) kept[i] = ppy_limb_divide(rest, kept[i], unit, &rest);
  }
  was_inexact = has_more || rest;
  int past_half = rest > unit / 2 ? 1 : rest < unit / 2 ? -1 : has_more;
  if (was_inexact && rounds_away(rounding, negative, kept, count, past_half)) ppy_limbs_add_limb(kept, kept, count, 1);
  return big ? ppy_bigint_finish(big, count, false) : ppy_small(word);
}

// Of the last drop. No other thread runs in between.
int ppy_decimal_was_inexact(void) { return was_inexact; }
