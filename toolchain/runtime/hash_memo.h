// The hashes of a few long tuples or bytes, by address. Those objects have no room for their own.
#pragma once

#include "value.h"

#define PPY_MEMO_SIZE 64

typedef struct {
  ppy_value object;
  int64_t hash;
} ppy_hash_memo;

PPY_INLINE ppy_hash_memo *ppy_memo_of(ppy_hash_memo *table, ppy_value object) { return &table[object * 0x9e3779b97f4a7c15 >> 58]; }

// Goes with freeing the object.
PPY_INLINE void ppy_forget_hash(ppy_hash_memo *table, ppy_value object) {
  if (ppy_memo_of(table, object)->object == object) ppy_memo_of(table, object)->object = PPY_NULL;
}

PPY_INLINE int64_t ppy_remembered_hash(ppy_hash_memo *table, ppy_value object, int64_t (*compute)(ppy_value)) {
  ppy_hash_memo *memo = ppy_memo_of(table, object);
  if (memo->object == object) return memo->hash;
  int64_t hash = compute(object);
  if (hash != -1) *memo = (ppy_hash_memo){object, hash};
  return hash;
}
