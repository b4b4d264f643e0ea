// The rows of itertools' products, combinations and permutations. The picks are a list of small
// integers that nothing else holds: the positions in the pool of the last row's items.
#include "ppy.h"

#define PICKS(list) PPY_AS(ppy_list, list)->items
#define ONE_MORE 2  // added to a small integer's word

// The first `length` picks from a tuple, or with `several` each from its own in a tuple of tuples.
ppy_value ppy_picked_row(ppy_value pool, ppy_value picks, int64_t length, int several) {
  if (!length) return ppy_retain((ppy_value)&ppy_empty_tuple);
  ppy_tuple *row = ppy_tuple_alloc(PPY_CLASS_tuple, length);
  for (int64_t i = 0; row && i < length; i++) {
    row->items[i] = ppy_retain(ppy_tuple_item(several ? ppy_tuple_item(pool, i) : pool, ppy_small_value(PICKS(picks)[i])));
  }
  return (ppy_value)row;
}

// Each of these moves the picks on, and reports whether there was a next row.

int ppy_advance_product(ppy_value pools, ppy_value picks) {
  for (int64_t i = ppy_list_length(picks); i-- > 0;) {
    PICKS(picks)[i] += ONE_MORE;
    if (ppy_small_value(PICKS(picks)[i]) < ppy_tuple_length(ppy_tuple_item(pools, i))) return 1;
    PICKS(picks)[i] = PPY_SMALL(0);
  }
  return 0;
}

// Each pick exceeds the one before by at least the gap, which is 0 or 1.
int ppy_advance_combination(ppy_value pool, ppy_value picks, int64_t gap) {
  int64_t length = ppy_list_length(picks);
  for (int64_t i = length; i-- > 0;) {
    int64_t pick = ppy_small_value(PICKS(picks)[i]) + 1;
    if (pick + (length - 1 - i) * gap >= ppy_tuple_length(pool)) continue;
    for (; i < length; i++, pick += gap) PICKS(picks)[i] = ppy_small(pick);
    return 1;
  }
  return 0;
}

// After the row's picks come the unused ones, in rising order.
int ppy_advance_permutation(ppy_value picks, int64_t length) {
  ppy_value *order = PICKS(picks);
  int64_t last = ppy_list_length(picks) - 1;
  for (int64_t i = length; i-- > 0;) {
    ppy_value pick = order[i];
    int64_t place = i;
    // It changes places with the next larger unused pick, or else joins them as their largest.
    if (pick < order[last]) {
      while (order[place] <= pick) place++;
      order[i] = order[place];
      order[place] = pick;
      return 1;
    }
    for (; place < last; place++) order[place] = order[place + 1];
    order[last] = pick;
  }
  return 0;
}
