// Sums and extremes of lists of plain numbers. Each gives PPY_MISSING for any other list.
#include "ppy.h"

ppy_value ppy_list_sum(ppy_value list) {
  const ppy_value *item = PPY_AS(ppy_list, list)->items;
  int64_t left = ppy_list_length(list), whole = 0;
  for (; left && ppy_is_small(*item); item++, left--) {
    if (__builtin_add_overflow(whole, ppy_small_value(*item), &whole)) return PPY_MISSING;
  }
  if (!left) return ppy_int_from_i64(whole);
  if (!ppy_is_exact_float(*item)) return PPY_MISSING;
  double total = (double)whole + ppy_float_value(*item), error = 0;
  while (--left) {
    if (!ppy_is_exact_float(*++item)) return PPY_MISSING;
    double term = ppy_float_value(*item), rounded = total + term, part_of_term = rounded - total;
    error += (total - (rounded - part_of_term)) + (term - part_of_term);
    total = rounded;
  }
  return ppy_float(error != 0 && error - error == 0 ? total + error : total);
}

PPY_INLINE ppy_value extreme(ppy_value list, bool greatest) {
  const ppy_value *items = PPY_AS(ppy_list, list)->items;
  int64_t length = ppy_list_length(list);
  if (!length) return PPY_MISSING;
  ppy_value best = items[0], tags = best;
  if (ppy_is_small(best)) {
    for (int64_t i = 1; i < length; i++) {
      tags &= items[i];
      if (greatest ? (int64_t)items[i] > (int64_t)best : (int64_t)items[i] < (int64_t)best) best = items[i];
    }
    return ppy_is_small(tags) ? best : PPY_MISSING;
  }
  double record = ppy_inline_float_value(best);
  for (int64_t i = 0; i < length; i++) {
    if (!ppy_is_inline_float(items[i])) return PPY_MISSING;
    double number = ppy_inline_float_value(items[i]);
    if (greatest ? number > record : number < record) {
      record = number;
      best = items[i];
    }
  }
  return best;
}

ppy_value ppy_list_extreme(ppy_value list, int greatest) { return greatest ? extreme(list, true) : extreme(list, false); }
