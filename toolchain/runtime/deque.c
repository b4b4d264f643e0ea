// What a deque does to many items of its ring.
#include "ppy.h"

#include "items.h"

#define SMALLEST_CAPACITY 8

bool ppy_ring_set_capacity(ppy_value list, int64_t capacity) {
  ppy_ring *fresh = ppy_alloc((PPY_RING_HEADER_WORDS + capacity) * sizeof(ppy_value));
  if (!fresh) return false;
  ppy_list *storage = PPY_AS(ppy_list, list);
  int64_t length = storage->items ? ppy_ring_length(list) : 0;
  *fresh = (ppy_ring){PPY_SMALL(0), ppy_small(length), storage->items ? PPY_RING(list)->changes : PPY_SMALL(0)};
  for (int64_t i = 0; i < length; i++) fresh->places[i] = ppy_ring_item(list, i);
  for (int64_t i = length; i < capacity; i++) fresh->places[i] = PPY_NONE;
  if (storage->items) ppy_free(storage->items, storage->capacity * sizeof(ppy_value));
  storage->items = (ppy_value *)fresh;
  storage->length = storage->capacity = PPY_RING_HEADER_WORDS + capacity;
  return true;
}

ppy_value ppy_ring_new(void) {
  ppy_value list = ppy_list_from(0, 0);
  ppy_ring_set_capacity(list, SMALLEST_CAPACITY);
  return list;
}

// The index is in range.
void ppy_ring_store(ppy_value list, int64_t index, ppy_value item) { ppy_replace(ppy_ring_place(list, index), ppy_retain(item)); }

// Appends the items of a list or tuple.
void ppy_ring_extend(ppy_value list, ppy_value sequence) {
  int64_t length = ppy_ring_length(list), count = ppy_sequence_length(sequence), capacity = ppy_ring_capacity(list);
  while (capacity < length + count) capacity *= 2;
  if (!count || (capacity > ppy_ring_capacity(list) && !ppy_ring_set_capacity(list, capacity))) return;
  ppy_ring *self = PPY_RING(list);
  const ppy_value *items = ppy_sequence_items(sequence);
  int64_t end = ppy_small_value(self->head) + length;
  for (int64_t i = 0; i < count; i++) self->places[(end + i) & (capacity - 1)] = ppy_retain(items[i]);
  self->length = ppy_small(length + count);
  self->changes += 2;
}

// Moves items from the back to the front, or the other way for a negative number.
void ppy_ring_rotate(ppy_value list, int64_t steps) {
  int64_t length = ppy_ring_length(list);
  if (length <= 1) return;
  if (steps > length / 2 || steps < -length / 2) steps %= length;
  if (steps > length / 2) steps -= length;
  if (steps < -length / 2) steps += length;
  PPY_RING(list)->changes += 2;
  for (; steps > 0; steps--) ppy_ring_push(list, ppy_ring_pop(list, false), true);
  for (; steps < 0; steps++) ppy_ring_push(list, ppy_ring_pop(list, true), false);
}
