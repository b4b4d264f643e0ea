// Sorting. Keys that are all small integers, floats or narrow strings, or tuples with such
// columns, become ranks of 64 bits, which are sorted without comparisons; ties go on to the next
// part of the key. Everything else is merged.
#include "ppy.h"

#include <string.h>

#include "items.h"
#include "sort.h"

#define INSERTION_LIMIT 24
#define MAX_DIGIT_BITS 11
#define MAX_DEPTH 16
#define SIGN_BIT ((uint64_t)1 << 63)
// A string's rank is this many characters, then how many were left, up to one more than these.
#define RANK_CHARACTERS 7

typedef ppy_sort_entry entry;

// The part of each key to sort by next: the characters from an offset, of a column or of the key itself.
typedef struct {
  int64_t column, offset;
  int depth;
} key_part;

enum { WHOLE_KEY = -1 };
typedef enum { UNRANKED, INTEGERS, FLOATS, STRINGS } rank_kind;

static void insertion_sort(entry *entries, int64_t count) {
  for (int64_t i = 1; i < count; i++) {
    entry newcomer = entries[i];
    int64_t place = i;
    for (; place > 0 && entries[place - 1].key > newcomer.key; place--) entries[place] = entries[place - 1];
    entries[place] = newcomer;
  }
}

// Distributes by the highest bits in which the ranks differ. The count fits 32 bits.
static void radix_sort(entry *entries, int64_t count, entry *scratch) {
  uint64_t low = entries[0].key, high = low;
  for (int64_t i = 1; i < count; i++) {
    if (entries[i].key < low) low = entries[i].key;
    if (entries[i].key > high) high = entries[i].key;
  }
  if (low == high) return;
  int spread = 64 - __builtin_clzll(high - low), bits = 64 - __builtin_clzll(count);
  if (bits > MAX_DIGIT_BITS) bits = MAX_DIGIT_BITS;
  int shift = spread > bits ? spread - bits : 0;
  uint32_t ends[1 << MAX_DIGIT_BITS], buckets = ((high - low) >> shift) + 1;
  memset(ends, 0, buckets * sizeof *ends);
  for (int64_t i = 0; i < count; i++) ends[(entries[i].key - low) >> shift]++;
  for (uint32_t bucket = 0, start = 0; bucket < buckets; bucket++) {
    uint32_t size = ends[bucket];
    ends[bucket] = start;
    start += size;
  }
  for (int64_t i = 0; i < count; i++) scratch[ends[(entries[i].key - low) >> shift]++] = entries[i];
  memcpy(entries, scratch, count * sizeof *entries);
  if (!shift) return;
  for (uint32_t bucket = 0, start = 0; bucket < buckets; start = ends[bucket++]) {
    if (ends[bucket] - start > INSERTION_LIMIT) radix_sort(entries + start, ends[bucket] - start, scratch);
  }
  insertion_sort(entries, count);
}

PPY_INLINE bool is_plain_tuple(ppy_value key) {
  if (!ppy_is_pointer(key)) return false;
  const ppy_class *cls = ppy_class_of(key);
  return cls->layout_id == PPY_CLASS_tuple && cls->native_compare;
}

PPY_INLINE rank_kind rank_of(ppy_value key, key_part part, uint64_t *rank) {
  if (part.column != WHOLE_KEY) {
    if (!is_plain_tuple(key) || ppy_tuple_length(key) <= part.column) return UNRANKED;
    key = ppy_tuple_item(key, part.column);
  }
  if (ppy_is_small(key) || ppy_is_bool(key)) {
    *rank = (ppy_is_small(key) ? ppy_small_value(key) : key == PPY_TRUE) ^ SIGN_BIT;
    return INTEGERS;
  }
  if (ppy_is_exact_float(key)) {
    double number = ppy_float_value(key) + 0.0;  // one rank for both zeros
    memcpy(rank, &number, sizeof number);
    *rank = *rank & SIGN_BIT ? ~*rank : *rank | SIGN_BIT;
    return number == number ? FLOATS : UNRANKED;
  }
  if (!ppy_is_exactly(key, PPY_CLASS_str) || PPY_AS(ppy_str, key)->width != 1) return UNRANKED;
  const ppy_str *text = PPY_AS(ppy_str, key);
  int64_t left = text->length - part.offset;
  *rank = left > RANK_CHARACTERS ? RANK_CHARACTERS + 1 : left;
  for (int64_t i = 0; i < left && i < RANK_CHARACTERS; i++) *rank |= (uint64_t)text->data[part.offset + i] << (56 - 8 * i);
  return STRINGS;
}

// Gives every entry its rank, if all are of one kind.
static rank_kind assign_ranks(entry *entries, int64_t count, const ppy_value *keys, key_part part) {
  rank_kind kind = rank_of(keys[entries[0].origin], part, &entries[0].key);
  for (int64_t i = 1; i < count && kind != UNRANKED; i++) {
    if (rank_of(keys[entries[i].origin], part, &entries[i].key) != kind) return UNRANKED;
  }
  return kind;
}

static int64_t count_descents(const entry *entries, int64_t count) {
  int64_t descents = 0;
  for (int64_t i = 1; i < count; i++) descents += entries[i].key < entries[i - 1].key;
  return descents;
}

// Whether a key is ordered without running a program's code, and consistently.
static bool compares_quietly(ppy_value key, int depth) {
  if (ppy_is_exact_float(key)) return ppy_float_value(key) == ppy_float_value(key);
  if (!ppy_is_pointer(key)) return true;
  if (!is_plain_tuple(key)) return ppy_class_of(key)->native_compare && !ppy_class_of(key)->traced;
  for (int64_t i = 0; i < ppy_tuple_length(key); i++) {
    if (depth == MAX_DEPTH || !compares_quietly(ppy_tuple_item(key, i), depth + 1)) return false;
  }
  return true;
}

// Merges keys that tie so far, unless a program could tell that from a merge of the whole list.
static bool merge_quietly(entry *entries, int64_t count, const ppy_value *keys, entry *scratch) {
  for (int64_t i = 0; i < count; i++) {
    if (!compares_quietly(entries[i].key = keys[entries[i].origin], 0)) return false;
  }
  if (ppy_merge_sort(entries, count, scratch)) return true;
  ppy_swallow(PPY_CLASS_TypeError);
  return false;
}

// Declines, with no code run, where the whole list must be merged.
static bool sort_by_part(entry *entries, int64_t count, const ppy_value *keys, key_part part, entry *scratch) {
  rank_kind kind = part.depth < MAX_DEPTH && count >> 32 == 0 ? assign_ranks(entries, count, keys, part) : UNRANKED;
  int64_t descents = kind == UNRANKED ? 0 : count_descents(entries, count);
  // A few long runs merge faster than they are distributed.
  if (kind == UNRANKED || (descents && descents < 4 && count > INSERTION_LIMIT)) {
    return part.depth && merge_quietly(entries, count, keys, scratch);
  }
  if (count <= INSERTION_LIMIT) {
    insertion_sort(entries, count);
  } else if (descents) {
    radix_sort(entries, count, scratch);
  }
  if (part.column == WHOLE_KEY && kind != STRINGS) return true;
  for (int64_t start = 0, end; start < count; start = end) {
    for (end = start + 1; end < count && entries[end].key == entries[start].key;) end++;
    bool text_goes_on = kind == STRINGS && (entries[start].key & 0xff) > RANK_CHARACTERS;
    if (end - start == 1 || (!text_goes_on && part.column == WHOLE_KEY)) continue;
    key_part next = {part.column + !text_goes_on, text_goes_on ? part.offset + RANK_CHARACTERS : 0, part.depth + 1};
    if (!sort_by_part(entries + start, end - start, keys, next, scratch)) return false;
  }
  return true;
}

static bool are_ascending_integers(const ppy_value *keys, int64_t count) {
  int64_t length = 1;
  while (length < count && ppy_is_small(keys[length - 1] & keys[length]) && (int64_t)keys[length - 1] <= (int64_t)keys[length]) length++;
  return length == count;
}

// Sorts a list by a list of as many keys, which may be the same list. No Python code can reach
// either. After raising, the list is as far sorted as CPython leaves it.
void ppy_list_sort(ppy_value list, ppy_value key_list, int descending) {
  int64_t count = ppy_list_length(list);
  if (count < 2 || (!descending && are_ascending_integers(PPY_AS(ppy_list, key_list)->items, count))) return;
  size_t size = 2 * count * sizeof(entry);
  entry *entries = ppy_alloc(size);
  if (!entries) return;
  for (int64_t i = 0; i < count; i++) entries[i].origin = descending ? count - 1 - i : i;
  const ppy_value *keys = PPY_AS(ppy_list, key_list)->items;
  key_part part = {is_plain_tuple(keys[0]) ? 0 : WHOLE_KEY, 0, 0};
  if (!sort_by_part(entries, count, keys, part, entries + count) && !ppy_failed()) {
    for (int64_t i = 0; i < count; i++) entries[i].key = keys[entries[i].origin = descending ? count - 1 - i : i];
    ppy_merge_sort(entries, count, entries + count);
  }
  ppy_value *items = PPY_AS(ppy_list, list)->items;
  for (int64_t i = 0; i < count; i++) entries[i].key = items[entries[i].origin];
  for (int64_t i = 0; i < count; i++) items[descending ? count - 1 - i : i] = entries[i].key;
  ppy_free(entries, size);
}
