// Machine numbers kept in a bytearray, as the array module holds them. Every index is in range.
#pragma once

#include "bytes.h"
#include "floats.h"
#include "ints.h"

// clang-format off
#define PPY_PACKED_WORDS(X) \
  X('b', int8_t) X('B', uint8_t) X('h', int16_t) X('H', uint16_t) X('i', int32_t) X('I', uint32_t)
// clang-format on

#define PPY_PACKED(type, array, index) (((type *)PPY_AS(ppy_bytearray, array)->data)[index])

// The kind is one of the letters above, or q, Q, f or d.
PPY_INLINE ppy_value ppy_packed_item(ppy_value array, int64_t index, int64_t kind) {
  if (kind == 'd') return ppy_float(PPY_PACKED(double, array, index));
  if (kind == 'q') {
    int64_t n = PPY_PACKED(int64_t, array, index);
    return PPY_LIKELY(ppy_fits_small(n)) ? ppy_small(n) : ppy_int_from_i64(n);
  }
  switch (kind) {
#define X(letter, type) \
  case letter: return ppy_small(PPY_PACKED(type, array, index));
    PPY_PACKED_WORDS(X)
#undef X
    case 'f': return ppy_float(PPY_PACKED(float, array, index));
    default: return ppy_int_from_u64(PPY_PACKED(uint64_t, array, index));
  }
}

// Stores an exact float or a small int that the kind can hold, and declines anything else.
PPY_INLINE int ppy_packed_try_store(ppy_value array, int64_t index, int64_t kind, ppy_value item) {
  if (!ppy_is_small(item)) {
    if (!ppy_is_exact_float(item)) return 0;
    if (kind == 'd') PPY_PACKED(double, array, index) = ppy_without_serial(ppy_float_value(item));
    if (kind == 'f') PPY_PACKED(float, array, index) = (float)ppy_float_value(item);
    return kind == 'd' || kind == 'f';
  }
  int64_t n = ppy_small_value(item);
  if (kind == 'q' || (kind == 'Q' && n >= 0)) return PPY_PACKED(int64_t, array, index) = n, 1;
  switch (kind) {
#define X(letter, type) \
  case letter: return (type)n == n ? PPY_PACKED(type, array, index) = (type)n, 1 : 0;
    PPY_PACKED_WORDS(X)
#undef X
    default: return 0;
  }
}

PPY_INLINE int64_t ppy_packed_count(ppy_value array, int64_t shift) { return PPY_AS(ppy_bytearray, array)->length >> shift; }

// Declines in the same cases, and while a view forbids resizing.
PPY_INLINE int ppy_packed_try_append(ppy_value array, int64_t shift, int64_t kind, ppy_value item) {
  ppy_bytearray *bytes = PPY_AS(ppy_bytearray, array);
  int64_t length = bytes->length, grown = length + ((int64_t)1 << shift);
  if (bytes->exports) return 0;
  if (PPY_UNLIKELY(grown > bytes->capacity) && !ppy_bytearray_set_length(array, grown)) return -1;
  int stored = ppy_packed_try_store(array, length >> shift, kind, item);
  bytes->length = stored ? grown : length;
  return stored;
}
