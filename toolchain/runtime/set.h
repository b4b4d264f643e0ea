// Sets and frozen sets.
#pragma once

#include "heap.h"

typedef struct {
  ppy_object head;
  int64_t length;
} ppy_set;

extern const ppy_layout ppy_set_layout, ppy_frozenset_layout;
