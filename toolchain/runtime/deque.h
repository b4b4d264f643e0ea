// The ring buffer of a deque. It lives in a list, so that the heap needs no layout for it.
#pragma once

#include "list.h"

// The list's items. The numbers are small integers, and a free place holds None.
typedef struct {
  ppy_value head, length, changes;
  ppy_value places[];
} ppy_ring;

#define PPY_RING_HEADER_WORDS 3
#define PPY_RING(list) ((ppy_ring *)PPY_AS(ppy_list, list)->items)

bool ppy_ring_set_capacity(ppy_value list, int64_t capacity);

PPY_INLINE int64_t ppy_ring_capacity(ppy_value list) { return ppy_list_length(list) - PPY_RING_HEADER_WORDS; }
PPY_INLINE int64_t ppy_ring_length(ppy_value list) { return ppy_small_value(PPY_RING(list)->length); }
PPY_INLINE int64_t ppy_ring_changes(ppy_value list) { return ppy_small_value(PPY_RING(list)->changes); }

PPY_INLINE ppy_value *ppy_ring_place(ppy_value list, int64_t index) {
  return &PPY_RING(list)->places[(ppy_small_value(PPY_RING(list)->head) + index) & (ppy_ring_capacity(list) - 1)];
}

// The index is in range, and the result borrowed.
PPY_INLINE ppy_value ppy_ring_item(ppy_value list, int64_t index) { return *ppy_ring_place(list, index); }

// The ring is not empty.
PPY_INLINE ppy_value ppy_ring_pop(ppy_value list, int at_front) {
  ppy_ring *self = PPY_RING(list);
  ppy_value *place = ppy_ring_place(list, at_front ? 0 : ppy_ring_length(list) - 1), item = *place;
  *place = PPY_NONE;
  self->head += 2 * at_front;
  self->length -= 2;
  self->changes += 2;
  return item;
}

// Takes over the item.
PPY_INLINE void ppy_ring_push(ppy_value list, ppy_value item, int at_front) {
  int64_t length = ppy_ring_length(list);
  if (PPY_UNLIKELY(length == ppy_ring_capacity(list)) && !ppy_ring_set_capacity(list, length * 2)) return ppy_release_slowly(item);
  ppy_ring *self = PPY_RING(list);
  *ppy_ring_place(list, at_front ? -1 : length) = item;
  self->head -= 2 * at_front;
  self->length += 2;
  self->changes += 2;
}
