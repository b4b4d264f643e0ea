// Lists.
#pragma once

#include "heap.h"

typedef struct {
  ppy_object head;
  int64_t length, capacity;
  ppy_value *items;
} ppy_list;

extern const ppy_layout ppy_list_layout;

// Retains the items.
ppy_value ppy_list_from(int64_t length, const ppy_value *items);
void ppy_list_grow_and_append(ppy_value list, ppy_value item);

// Takes over the item, also when it fails.
PPY_INLINE void ppy_list_append(ppy_value list, ppy_value item) {
  ppy_list *self = PPY_AS(ppy_list, list);
  int64_t length = self->length;
  if (PPY_LIKELY(length < self->capacity)) {
    self->items[length] = item;
    self->length = length + 1;
  } else {
    ppy_list_grow_and_append(list, item);
  }
}

// The optimiser knows these two by name. The index is in range, and the item is borrowed.
PPY_INLINE int64_t ppy_list_length(ppy_value list) { return PPY_AS(ppy_list, list)->length; }
PPY_INLINE ppy_value ppy_list_item(ppy_value list, int64_t index) { return PPY_AS(ppy_list, list)->items[index]; }

#define PPY_FETCH_BATCH 16
#define PPY_FETCH_FROM 1024  // a list's first items are likely to be in the cache

// Starts to load the objects of the next two batches after an item, in the direction of the step.
void ppy_fetch_ahead(const ppy_value *item, int64_t step);

// As ppy_list_item, for a loop that goes forwards and looks inside each item.
PPY_INLINE ppy_value ppy_list_item_in_turn(ppy_value list, int64_t index) {
  if (PPY_UNLIKELY(index >= PPY_FETCH_FROM) && PPY_UNLIKELY(index % PPY_FETCH_BATCH == 0) &&
      index + 3 * PPY_FETCH_BATCH <= ppy_list_length(list)) {
    ppy_fetch_ahead(PPY_AS(ppy_list, list)->items + index, 1);
  }
  return ppy_list_item(list, index);
}

// The index is in range. Takes over the item.
PPY_INLINE void ppy_list_store(ppy_value list, int64_t index, ppy_value item) {
  ppy_value *slot = &PPY_AS(ppy_list, list)->items[index];
  ppy_value old = *slot;
  *slot = item;
  ppy_release(old);
}

// The list is not empty.
PPY_INLINE ppy_value ppy_list_pop_last(ppy_value list) {
  ppy_list *self = PPY_AS(ppy_list, list);
  return self->items[--self->length];
}
