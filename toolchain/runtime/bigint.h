// How the runtime's own C reads and builds ints of any size.
#pragma once

#include "ints.h"
#include "limbs.h"

// The sign and magnitude of any int. It can point into itself, so it is never copied.
typedef struct {
  const limb *limbs;  // the first is readable also when count is zero
  int64_t count;
  bool negative;
  limb own;
} int_view;

PPY_INLINE void view_int(int_view *view, ppy_value n) {
  if (ppy_is_pointer(n)) {
    const ppy_bigint *big = PPY_AS(ppy_bigint, n);
    view->limbs = big->limbs;
    view->negative = big->size < 0;
    view->count = view->negative ? -big->size : big->size;
    return;
  }
  int64_t small = ppy_is_small(n) ? ppy_small_value(n) : n == PPY_TRUE;
  view->own = small < 0 ? -small : small;
  view->limbs = &view->own;
  view->count = small != 0;
  view->negative = small < 0;
}

#define VIEW_INT(name, n) \
  int_view name;          \
  view_int(&name, n)

PPY_INLINE int64_t view_bit_length(const int_view *view) {
  return view->count ? view->count * 64 - __builtin_clzll(view->limbs[view->count - 1]) : 0;
}

// Reports whether n is from 0 to 2**64 - 1. It may decline a bool or zero in a subclass.
PPY_INLINE bool int_as_limb(ppy_value n, limb *result) {
  if (ppy_is_small(n)) {
    *result = ppy_small_value(n);
    return (int64_t)n >= 0;
  }
  if (!ppy_is_pointer(n)) return false;
  *result = PPY_AS(ppy_bigint, n)->limbs[0];
  return PPY_AS(ppy_bigint, n)->size == 1;
}

// The same up to 2**128 - 1.
PPY_INLINE bool int_as_double_limb(ppy_value n, double_limb *result) {
  if (ppy_is_pointer(n) && PPY_AS(ppy_bigint, n)->size == 2) {
    *result = (double_limb)PPY_AS(ppy_bigint, n)->limbs[1] << 64 | PPY_AS(ppy_bigint, n)->limbs[0];
    return true;
  }
  limb low = 0;
  bool fits = int_as_limb(n, &low);
  *result = low;
  return fits;
}

PPY_INLINE ppy_value int_from_double_limb(double_limb magnitude, bool negative) {
  if (magnitude <= (limb)PPY_SMALL_MAX + negative) return ppy_small(negative ? -(int64_t)magnitude : (int64_t)magnitude);
  ppy_bigint *big = ppy_new_plain(PPY_CLASS_int, sizeof(ppy_bigint) + 2 * sizeof(limb));
  int count = magnitude >> 64 ? 2 : 1;
  big->size = negative ? -count : count;
  big->capacity = 2;
  big->limbs[0] = magnitude;
  big->limbs[1] = magnitude >> 64;
  return (ppy_value)big;
}

// Room for at least one limb, to fill and then pass to ppy_bigint_finish; NULL after raising.
ppy_bigint *ppy_bigint_alloc(int64_t capacity);
// Takes over `big`, whose first `count` limbs are filled, and gives the int in its proper form.
ppy_value ppy_bigint_finish(ppy_bigint *big, int64_t count, bool negative);
ppy_value ppy_int_from_limbs(const limb *limbs, int64_t count, bool negative);

// Floor division. Either result may be unwanted, with NULL for its address. False after raising.
bool ppy_int_divide(ppy_value a, ppy_value b, ppy_value *quotient, ppy_value *remainder);
// |n| is about the result, which is from 0.5 to 1 and correctly rounded, times 2**exponent. n is not zero.
double ppy_int_fraction(ppy_value n, int64_t *exponent);

// An operator on a first operand that it takes over, and that is PPY_NULL after an earlier failure.
PPY_INLINE ppy_value int_then(ppy_value owned, ppy_value (*operation)(ppy_value, ppy_value), ppy_value operand) {
  if (!owned) return PPY_NULL;
  ppy_value result = operation(owned, operand);
  ppy_release(owned);
  return result;
}
