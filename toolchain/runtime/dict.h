// Dicts: entries in insertion order, and an open-addressed table of their positions.
#pragma once

#include "heap.h"
#include "str.h"

typedef struct {
  int64_t hash;
  ppy_value key, value;  // both PPY_NULL once removed
} ppy_dict_entry;

typedef struct {
  ppy_object head;
  int64_t length;
  // A slot is zero, or all ones once its key is removed. Otherwise the bits under the mask are an
  // entry's position plus one, and the rest are those of its hash, which spares most visits to it.
  uint32_t *slots;
  ppy_dict_entry *entries;  // in the same block
  uint32_t mask;
  uint32_t first, end;  // no entry outside these positions is live
  uint32_t room;        // insertions left before the table is rebuilt
} ppy_dict;

extern const ppy_layout ppy_dict_layout;

// Gives the hash of an integer that is its own hash, or of a str that has been hashed before.
PPY_INLINE bool ppy_known_hash(ppy_value v, int64_t *hash) {
  if (ppy_is_small(v)) {
    *hash = ppy_small_value(v);
    return PPY_LIKELY((uint64_t)*hash < ((uint64_t)1 << 61) - 1);
  }
  if (!ppy_is_exactly(v, PPY_CLASS_str)) return false;
  *hash = PPY_AS(ppy_str, v)->hash;
  return PPY_LIKELY(*hash != 0);
}

ppy_value ppy_dict_new(void);
// An empty dict, also after raising MemoryError.
ppy_value ppy_dict_with_room(int64_t count);
int64_t ppy_dict_search(ppy_value dict, ppy_value key);

// The position of a key; -1 if there is none; -2 after raising.
PPY_INLINE int64_t ppy_dict_position(ppy_value dict, ppy_value key) {
  const ppy_dict *self = PPY_AS(ppy_dict, dict);
  int64_t hash;
  if (ppy_known_hash(key, &hash)) {
    if (!self->length) return -1;
    uint32_t slot = self->slots[hash & self->mask];
    uint32_t position = (slot ^ ((uint32_t)hash & ~self->mask)) - 1;
    if (PPY_LIKELY(position < self->end && self->entries[position].key == key)) return position;
    if (!slot) return -1;
  }
  return ppy_dict_search(dict, key);
}

// The same for a tuple of these items.
int64_t ppy_dict_position2(ppy_value dict, ppy_value a, ppy_value b);
int64_t ppy_dict_position3(ppy_value dict, ppy_value a, ppy_value b, ppy_value c);
#define ppy_is_position(position) ((position) >= 0)

// The value, borrowed; PPY_MISSING if there is none; PPY_NULL after raising.
PPY_INLINE ppy_value ppy_dict_find(ppy_value dict, ppy_value key) {
  int64_t position = ppy_dict_position(dict, key);
  return position >= 0 ? PPY_AS(ppy_dict, dict)->entries[position].value : position == -1 ? PPY_MISSING : PPY_NULL;
}

// Takes over the value.
PPY_INLINE void ppy_dict_store_at(ppy_value dict, int64_t position, ppy_value value) {
  ppy_value *slot = &PPY_AS(ppy_dict, dict)->entries[position].value, old = *slot;
  *slot = value;
  ppy_release(old);
}

// ppy_dict_set for a key that is not there.
void ppy_dict_append(ppy_value dict, ppy_value key, ppy_value value);

// Borrows both.
void ppy_dict_set(ppy_value dict, ppy_value key, ppy_value value);
// Removes a key and returns its value, or PPY_MISSING.
ppy_value ppy_dict_remove(ppy_value dict, ppy_value key);
// Steps through the entries from a position of zero. Key and value are borrowed.
bool ppy_dict_next(ppy_value dict, int64_t *position, ppy_value *key, ppy_value *value);

PPY_INLINE int64_t ppy_dict_length(ppy_value dict) { return PPY_AS(ppy_dict, dict)->length; }
PPY_INLINE int64_t ppy_dict_first(ppy_value dict) { return PPY_AS(ppy_dict, dict)->first; }

// The first live position from this one on, or -1.
PPY_INLINE int64_t ppy_dict_seek(ppy_value dict, int64_t position) {
  const ppy_dict *self = PPY_AS(ppy_dict, dict);
  for (; position < self->end; position++) {
    if (PPY_LIKELY(self->entries[position].key)) return position;
  }
  return -1;
}

// The position is live, and the result borrowed.
PPY_INLINE ppy_value ppy_dict_key_at(ppy_value dict, int64_t position) { return PPY_AS(ppy_dict, dict)->entries[position].key; }
PPY_INLINE ppy_value ppy_dict_value_at(ppy_value dict, int64_t position) { return PPY_AS(ppy_dict, dict)->entries[position].value; }
