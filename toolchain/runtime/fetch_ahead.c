// Loading the objects of a long list before a loop needs them. After a sort or a grouping they lie
// scattered, and each would cost a wait for memory.
#include "ppy.h"

#define NEARBY 1024  // bytes
#define FETCHED_WORDS 6

PPY_INLINE bool is_object(ppy_value v) { return ppy_is_pointer(v) && v; }

PPY_INLINE void fetch(ppy_value v) {
  if (!is_object(v)) return;
  __builtin_prefetch(&PPY_FIELD(v, 0));
  __builtin_prefetch(&PPY_FIELD(v, FETCHED_WORDS - 1));
}

PPY_INLINE void fetch_parts(ppy_value object) {
  const ppy_class *cls = ppy_class_of(object);
  int64_t word = cls->first_field, end = word + cls->field_count;
  if (cls->layout_id == PPY_CLASS_tuple) word = sizeof(ppy_tuple) / sizeof(ppy_value), end = word + ppy_tuple_length(object);
  for (; word < end && word < FETCHED_WORDS; word++) fetch(PPY_FIELD(object, word));
}

void ppy_fetch_ahead(const ppy_value *item, int64_t step) {
  // The processor finds neighbours by itself.
  if (!is_object(*item) || item[step] - *item + NEARBY < 2 * NEARBY) return;
  const ppy_value *next = item + step * PPY_FETCH_BATCH, *later = next + step * PPY_FETCH_BATCH;
  for (int64_t i = 0; i < PPY_FETCH_BATCH; i++) fetch(later[i * step]);
  for (int64_t i = 0; i < PPY_FETCH_BATCH; i++) {
    if (is_object(next[i * step])) fetch_parts(next[i * step]);
  }
}
