// Dicts.
#pragma once

#include "heap.h"

typedef struct {
  ppy_object head;
  int64_t length;
} ppy_dict;

extern const ppy_layout ppy_dict_layout;

ppy_value ppy_dict_new(void);
// The value, borrowed; PPY_MISSING if there is none; PPY_NULL after raising.
ppy_value ppy_dict_find(ppy_value dict, ppy_value key);
// Borrows both.
void ppy_dict_set(ppy_value dict, ppy_value key, ppy_value value);
// Removes a key and returns its value, or PPY_MISSING.
ppy_value ppy_dict_remove(ppy_value dict, ppy_value key);
// Steps through the entries from a position of zero. Key and value are borrowed.
bool ppy_dict_next(ppy_value dict, int64_t *position, ppy_value *key, ppy_value *value);
