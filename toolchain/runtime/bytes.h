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
} ppy_bytearray;

extern const ppy_layout ppy_bytes_layout, ppy_bytearray_layout;

// With NULL for data, the contents are for the caller to fill.
ppy_value ppy_bytes_new(const void *data, int64_t length);
