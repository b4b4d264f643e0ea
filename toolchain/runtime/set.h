// Sets and frozen sets. A set iterates in table order, so slots and sizes are chosen as CPython chooses them.
#pragma once

#include "dict.h"

typedef struct {
  ppy_value key;  // PPY_NULL in a free slot
  int64_t hash;   // in a free slot: -1 if it has been used, or else zero
} ppy_set_entry;

typedef struct {
  ppy_object head;
  int64_t length;
  ppy_set_entry *table;
  int64_t size;  // zero until the first insertion
  int64_t used;  // slots that hold a key or once did
  int64_t memo;  // where a set's next pop starts; a frozen set's hash, or zero
} ppy_set;

extern const ppy_layout ppy_set_layout, ppy_frozenset_layout;

PPY_INLINE int64_t ppy_set_length(ppy_value set) { return PPY_AS(ppy_set, set)->length; }

// The operator "in", also for a tuple of some items.
int ppy_set_has(ppy_value set, ppy_value key);
int ppy_set_has2(ppy_value set, ppy_value a, ppy_value b);
int ppy_set_has3(ppy_value set, ppy_value a, ppy_value b, ppy_value c);

// The first slot with a key from this one on, or -1.
PPY_INLINE int64_t ppy_set_seek(ppy_value set, int64_t slot) {
  const ppy_set *self = PPY_AS(ppy_set, set);
  for (; slot < self->size; slot++) {
    if (self->table[slot].key) return slot;
  }
  return -1;
}

// The slot has a key, which is borrowed.
PPY_INLINE ppy_value ppy_set_key_at(ppy_value set, int64_t slot) { return PPY_AS(ppy_set, set)->table[slot].key; }

int ppy_set_search(ppy_value set, ppy_value key);

// Gives -1 after raising.
PPY_INLINE int ppy_set_contains(ppy_value set, ppy_value key) {
  const ppy_set *self = PPY_AS(ppy_set, set);
  int64_t hash;
  if (ppy_known_hash(key, &hash) && self->size) {
    const ppy_set_entry *entry = &self->table[hash & (self->size - 1)];
    if (entry->key == key || !(entry->key | entry->hash)) return entry->key == key;
  }
  return ppy_set_search(set, key);
}
