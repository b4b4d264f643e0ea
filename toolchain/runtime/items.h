// What the containers do to their items, with short cuts for the commonest classes. Emitted C does not see this.
#pragma once

#include "ppy.h"

int64_t ppy_tuple_hash(ppy_value tuple);
int ppy_tuple_compare(ppy_value left, ppy_value right, int comparison);

PPY_INLINE bool ppy_are_exactly(ppy_value a, ppy_value b, uint32_t class_id) {
  return ppy_is_pointer(a | b) && PPY_HEAD(a)->class_id == class_id && PPY_HEAD(b)->class_id == class_id;
}

PPY_INLINE bool ppy_are_inline_floats(ppy_value a, ppy_value b) {
  return ppy_is_inline_float(a) && ppy_is_inline_float(b);
}

PPY_INLINE int64_t ppy_item_hash(ppy_value v) {
  int64_t hash;
  if (ppy_known_hash(v, &hash)) return hash;
  if (ppy_is_exactly(v, PPY_CLASS_tuple)) return ppy_tuple_hash(v);
  const ppy_class *cls = ppy_class_of(v);
  return cls->native_hash && cls->layout_id == PPY_CLASS_object ? ppy_hash_address(v) : ppy_hash(v);
}

// Rewords the TypeError of a failed hash. The role is "dict key" or "set element".
PPY_COLD void ppy_explain_unhashable(ppy_value key, const char *role);

PPY_INLINE int64_t ppy_key_hash(ppy_value key, const char *role) {
  int64_t hash = ppy_item_hash(key);
  if (PPY_UNLIKELY(hash == -1)) ppy_explain_unhashable(key, role);
  return hash;
}

// Compares two items that the comparison itself may remove from their containers.
int ppy_compare_held(ppy_value a, ppy_value b, int comparison);

// As ppy_same, for items that only their containers hold.
PPY_INLINE int ppy_items_same(ppy_value a, ppy_value b) {
  if (a == b) return 1;
  if (ppy_is_small(a & b)) return 0;
  if (ppy_are_inline_floats(a, b)) return ppy_inline_float_value(a) == ppy_inline_float_value(b);
  if (ppy_are_exactly(a, b, PPY_CLASS_str)) return ppy_str_equal(a, b);
  return ppy_compare_held(a, b, PPY_EQ);
}

// The same for two keys of equal hash, which are nearly always equal.
PPY_INLINE int ppy_keys_same(ppy_value a, ppy_value b) {
  if (ppy_are_exactly(a, b, PPY_CLASS_tuple) && ppy_tuple_length(a) == ppy_tuple_length(b)) {
    int64_t left = ppy_tuple_length(a);
    while (left && ppy_tuple_item(a, left - 1) == ppy_tuple_item(b, left - 1)) left--;
    if (!left) return 1;
  }
  return ppy_items_same(a, b);
}

// A round of xxHash64 for each item of a tuple. The values decide the order of sets, so they are CPython's.
#define PPY_TUPLE_HASH_START 2870177450012600261u

PPY_INLINE uint64_t ppy_tuple_hash_round(uint64_t state, int64_t hash) {
  state += hash * 14029467366897019727u;
  return (state << 31 | state >> 33) * 11400714785074694791u;
}

PPY_INLINE int64_t ppy_tuple_hash_end(uint64_t state, int64_t length) {
  state += length ^ PPY_TUPLE_HASH_START ^ 3527539;
  return (int64_t)state == -1 ? 1546275796 : (int64_t)state;
}

// Gives the hash of a tuple of these items, if they are small integers and exact strs.
PPY_INLINE bool ppy_hash_scalars(int count, const ppy_value *items, int64_t *hash) {
  uint64_t state = PPY_TUPLE_HASH_START;
  for (int i = 0; i < count; i++) {
    if (!ppy_is_small(items[i]) && !ppy_is_exactly(items[i], PPY_CLASS_str)) return false;
    state = ppy_tuple_hash_round(state, ppy_is_small(items[i]) ? ppy_small_hash(ppy_small_value(items[i])) : ppy_str_hash(items[i]));
  }
  *hash = ppy_tuple_hash_end(state, count);
  return true;
}

PPY_INLINE bool ppy_scalars_match(ppy_value a, ppy_value b) {
  return a == b || (ppy_are_exactly(a, b, PPY_CLASS_str) && ppy_str_equal(a, b));
}

// Whether a key certainly equals the tuple of some items, or for a count of zero the first item itself.
PPY_INLINE bool ppy_matches_items(ppy_value key, int count, const ppy_value *items) {
  if (!count) return ppy_scalars_match(key, items[0]);
  if (!ppy_is_exactly(key, PPY_CLASS_tuple) && (ppy_class_of(key)->layout_id != PPY_CLASS_tuple || !ppy_class_of(key)->native_compare)) return false;
  bool matches = ppy_tuple_length(key) == count;
  for (int i = 0; i < count; i++) matches = matches && ppy_scalars_match(ppy_tuple_item(key, i), items[i]);
  return matches;
}

// The key that ppy_matches_items stands for.
PPY_INLINE ppy_value ppy_key_of(int count, const ppy_value *items) { return count ? ppy_tuple_from(count, items) : ppy_retain(items[0]); }

int ppy_less_by_method(ppy_value left, ppy_value right, ppy_value method);

// The truth of a < b, for items that only their containers hold.
PPY_INLINE int ppy_items_less(ppy_value a, ppy_value b) {
  if (ppy_is_small(a & b)) return (int64_t)a < (int64_t)b;
  if (ppy_are_inline_floats(a, b)) return ppy_inline_float_value(a) < ppy_inline_float_value(b);
  if (ppy_are_exactly(a, b, PPY_CLASS_tuple)) {
    const ppy_tuple *left = PPY_AS(ppy_tuple, a), *right = PPY_AS(ppy_tuple, b);
    for (int64_t i = 0; i < left->length && i < right->length; i++) {
      ppy_value x = left->items[i], y = right->items[i];
      if (x == y) continue;
      if (ppy_is_small(x & y)) return (int64_t)x < (int64_t)y;
      if (!ppy_are_inline_floats(x, y) || ppy_inline_float_value(x) == ppy_inline_float_value(y)) break;
      return ppy_inline_float_value(x) < ppy_inline_float_value(y);
    }
  }
  if (ppy_is_pointer(a | b) && PPY_HEAD(a)->class_id == PPY_HEAD(b)->class_id) {
    const ppy_class *cls = ppy_class_of(a);
    if (!cls->native_compare && cls->slots[PPY_SLOT_lt]) return ppy_less_by_method(a, b, cls->slots[PPY_SLOT_lt]);
  }
  return ppy_compare_held(a, b, PPY_LT);
}

// The items of a list or tuple. Those of a list are valid until Python code runs.
PPY_INLINE ppy_value *ppy_sequence_items(ppy_value sequence) {
  return ppy_class_of(sequence)->layout_id == PPY_CLASS_list ? PPY_AS(ppy_list, sequence)->items
                                                             : PPY_AS(ppy_tuple, sequence)->items;
}

_Static_assert(__builtin_offsetof(ppy_list, length) == __builtin_offsetof(ppy_tuple, length), "one length for both");
PPY_INLINE int64_t ppy_sequence_length(ppy_value sequence) { return PPY_AS(int64_t, sequence)[1]; }

PPY_INLINE void ppy_copy_items(ppy_value *target, const ppy_value *source, int64_t count) {
  for (int64_t i = 0; i < count; i++) target[i] = ppy_retain(source[i]);
}

PPY_INLINE void ppy_reverse_items(ppy_value *items, int64_t count) {
  for (int64_t low = 0, high = count - 1; low < high; low++, high--) {
    ppy_value item = items[low];
    items[low] = items[high];
    items[high] = item;
  }
}

// More items than this cannot be allocated, and their size in bytes could overflow.
#define PPY_MAX_ITEMS ((int64_t)1 << 56)

// The length of a repeated sequence, or -1 after raising MemoryError.
int64_t ppy_repeated_length(int64_t length, int64_t times);
// Fills `total` places with copies of `length` items.
void ppy_repeat_items(ppy_value *target, int64_t total, const ppy_value *source, int64_t length);

// The positions that a slice selects.
typedef struct {
  int64_t start, stop, step, count;
} ppy_span;

// Converts a slice's parts, which can run Python code. Returns false after raising.
bool ppy_span_read(ppy_span *span, ppy_value start, ppy_value stop, ppy_value step);
// Fits the span to a sequence, and sets its count.
void ppy_span_clip(ppy_span *span, int64_t length);
void ppy_copy_span(ppy_value *target, const ppy_value *source, const ppy_span *span);
