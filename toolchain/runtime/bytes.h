// Bytes and byte arrays.
#pragma once

#include "heap.h"

typedef struct {
  ppy_object head;
  int64_t length;
  uint8_t data[];  // with a zero byte after the end
} ppy_bytes;

#define PPY_DEFINE_BYTES(symbol, count, literal) \
  struct { ppy_object head; int64_t length; uint8_t data[(count) + 1]; } symbol = {PPY_STATIC_HEAD(PPY_CLASS_bytes), count, literal}

typedef struct {
  ppy_object head;
  int64_t length, capacity;
  uint8_t *data;
  int64_t skipped;  // bytes of the block before data, which deleting from the front leaves behind
  int64_t exports;  // views that forbid resizing
} ppy_bytearray;

extern const ppy_layout ppy_bytes_layout, ppy_bytearray_layout;

// With NULL for data, the contents are for the caller to fill.
ppy_value ppy_bytes_new(const void *data, int64_t length);

// Sets the length, leaving new bytes uninitialised. Gives false after raising.
bool ppy_bytearray_set_length(ppy_value array, int64_t length);

// These two take bytes or a byte array.
PPY_INLINE int64_t ppy_bytes_length(ppy_value v) { return PPY_AS(ppy_bytes, v)->length; }

PPY_INLINE uint8_t *ppy_bytes_data(ppy_value v) {
  return ppy_classes[PPY_HEAD(v)->class_id]->layout_id == PPY_CLASS_bytes ? PPY_AS(ppy_bytes, v)->data : PPY_AS(ppy_bytearray, v)->data;
}

// The index is in range.
PPY_INLINE int64_t ppy_bytes_item(ppy_value bytes, int64_t index) { return PPY_AS(ppy_bytes, bytes)->data[index]; }
PPY_INLINE int64_t ppy_bytearray_item(ppy_value array, int64_t index) { return PPY_AS(ppy_bytearray, array)->data[index]; }

PPY_INLINE void ppy_bytearray_set_item(ppy_value array, int64_t index, int64_t byte) {
  PPY_AS(ppy_bytearray, array)->data[index] = (uint8_t)byte;
}

PPY_INLINE void ppy_bytearray_append(ppy_value v, int64_t byte) {
  ppy_bytearray *array = PPY_AS(ppy_bytearray, v);
  int64_t length = array->length;
  if (PPY_LIKELY(length < array->capacity && array->exports == 0)) array->length = length + 1;
  else if (!ppy_bytearray_set_length(v, length + 1)) return;
  array->data[length] = (uint8_t)byte;
}
