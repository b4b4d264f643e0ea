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
// Takes over the item, also when it fails.
void ppy_list_append(ppy_value list, ppy_value item);

// The optimiser knows these two by name. The index is in range, and the item is borrowed.
PPY_INLINE int64_t ppy_list_length(ppy_value list) { return PPY_AS(ppy_list, list)->length; }
PPY_INLINE ppy_value ppy_list_item(ppy_value list, int64_t index) { return PPY_AS(ppy_list, list)->items[index]; }
