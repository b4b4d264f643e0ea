// The ring buffer of a deque. It lives in a list, so that the heap needs no layout for it. Each
// operation is one call, which no other thread can interrupt.
#include "ppy.h"

// The list's items. The numbers are small integers, and a free place holds None.
typedef struct {
  ppy_value head, length, changes;
  ppy_value places[];
} ring;

#define HEADER_WORDS 3
#define SMALLEST_CAPACITY 8

PPY_INLINE ring *ring_of(ppy_value list) { return (ring *)PPY_AS(ppy_list, list)->items; }
PPY_INLINE int64_t capacity_of(ppy_value list) { return ppy_list_length(list) - HEADER_WORDS; }

PPY_INLINE ppy_value *place(ppy_value list, int64_t index) {
  return &ring_of(list)->places[(ppy_small_value(ring_of(list)->head) + index) & (capacity_of(list) - 1)];
}

PPY_INLINE void add_to(ppy_value *number, int64_t amount) { *number += 2 * amount; }

int64_t ppy_ring_length(ppy_value list) { return ppy_small_value(ring_of(list)->length); }
int64_t ppy_ring_changes(ppy_value list) { return ppy_small_value(ring_of(list)->changes); }

static bool set_capacity(ppy_value list, int64_t capacity) {
  ring *fresh = ppy_alloc((HEADER_WORDS + capacity) * sizeof(ppy_value));
  if (!fresh) return false;
  ppy_list *storage = PPY_AS(ppy_list, list);
  int64_t length = storage->items ? ppy_ring_length(list) : 0;
  *fresh = (ring){PPY_SMALL(0), ppy_small(length), storage->items ? ring_of(list)->changes : PPY_SMALL(0)};
  for (int64_t i = 0; i < capacity; i++) fresh->places[i] = i < length ? *place(list, i) : PPY_NONE;
  if (storage->items) ppy_free(storage->items, storage->capacity * sizeof(ppy_value));
  storage->items = (ppy_value *)fresh;
  storage->length = storage->capacity = HEADER_WORDS + capacity;
  return true;
}

ppy_value ppy_ring_new(void) {
  ppy_value list = ppy_list_from(0, 0);
  set_capacity(list, SMALLEST_CAPACITY);
  return list;
}

// Gives PPY_MISSING if the ring is empty.
ppy_value ppy_ring_pop(ppy_value list, int at_front) {
  ring *self = ring_of(list);
  if (self->length == PPY_SMALL(0)) return PPY_MISSING;
  add_to(&self->length, -1);
  add_to(&self->changes, 1);
  ppy_value *slot = place(list, at_front ? 0 : ppy_small_value(self->length)), item = *slot;
  *slot = PPY_NONE;
  add_to(&self->head, at_front);
  return item;
}

// Takes over the item. Past a limit that is not negative, it drops one from the other end.
void ppy_ring_push(ppy_value list, ppy_value item, int at_front, int64_t limit) {
  int64_t length = ppy_ring_length(list);
  if (PPY_UNLIKELY(length == capacity_of(list)) && !set_capacity(list, length * 2)) {
    ppy_release(item);
    return;
  }
  ring *self = ring_of(list);
  add_to(&self->head, -at_front);
  add_to(&self->length, 1);
  add_to(&self->changes, 1);
  *place(list, at_front ? 0 : length) = item;
  if (length == limit) ppy_release(ppy_ring_pop(list, !at_front));
}

// Both take an index in range. The result is borrowed.
ppy_value ppy_ring_item(ppy_value list, int64_t index) { return *place(list, index); }
void ppy_ring_store(ppy_value list, int64_t index, ppy_value item) { ppy_replace(place(list, index), ppy_retain(item)); }

// Moves items from the back to the front, or the other way for a negative number.
void ppy_ring_rotate(ppy_value list, int64_t steps) {
  int64_t length = ppy_ring_length(list);
  if (length <= 1) return;
  steps %= length;
  if (steps > length / 2) steps -= length;
  if (steps < -length / 2) steps += length;
  add_to(&ring_of(list)->changes, 1);
  for (; steps > 0; steps--) ppy_ring_push(list, ppy_ring_pop(list, false), true, -1);
  for (; steps < 0; steps++) ppy_ring_push(list, ppy_ring_pop(list, true), false, -1);
}
