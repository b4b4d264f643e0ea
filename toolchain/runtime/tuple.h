// Tuples.
#pragma once

#include "heap.h"

typedef struct {
  ppy_object head;
  int64_t length;
  ppy_value items[];
} ppy_tuple;

#define PPY_DEFINE_TUPLE(symbol, count, ...) \
  struct { ppy_object head; int64_t length; ppy_value items[count]; } symbol = {PPY_STATIC_HEAD(PPY_CLASS_tuple), count, {__VA_ARGS__}}

extern const ppy_layout ppy_tuple_layout;
extern ppy_tuple ppy_empty_tuple;

// The caller fills the items before any Python code runs. The length is not zero.
PPY_INLINE ppy_tuple *ppy_tuple_alloc(uint32_t class_id, int64_t length) {
  size_t size = sizeof(ppy_tuple) + length * sizeof(ppy_value);
  ppy_tuple *tuple = ppy_new_traced(class_id, size);
  if (size <= PPY_MAX_POOLED_SIZE || tuple) tuple->length = length;
  return tuple;
}

// Retains the items.
ppy_value ppy_tuple_from(int64_t length, const ppy_value *items);

// The optimiser knows these two by name. The index is in range, and the item is borrowed.
PPY_INLINE int64_t ppy_tuple_length(ppy_value tuple) { return PPY_AS(ppy_tuple, tuple)->length; }
PPY_INLINE ppy_value ppy_tuple_item(ppy_value tuple, int64_t index) { return PPY_AS(ppy_tuple, tuple)->items[index]; }
