// What the two halves of sorting share. Emitted C does not see this.
#pragma once

#include "ppy.h"

// An item's original position, with its key or a number that stands for part of it.
typedef struct {
  uint64_t key;
  int64_t origin;
} ppy_sort_entry;

// Sorts stably by comparing the keys. The scratch space has as many entries. Returns false after raising.
bool ppy_merge_sort(ppy_sort_entry *entries, int64_t count, ppy_sort_entry *scratch);
