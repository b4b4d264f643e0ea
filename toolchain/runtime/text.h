// One view of str, bytes and bytearray, so that their methods share code. Emitted C never sees it.
//
// A function named ppy_text_* takes any of the three, and gives results of the same kind. Bounds
// named start and end count as a slice's do.
#pragma once

#include "ppy.h"

#include <string.h>

typedef struct {
  ppy_value value;  // PPY_NULL after a failed allocation
  uint8_t *data;
  int64_t length;
  uint32_t kind;  // PPY_CLASS_str, PPY_CLASS_bytes or PPY_CLASS_bytearray
  uint8_t width;
  bool ascii;  // false of all bytes
} ppy_text;

#define PPY_MAX_TEXT_LENGTH ((int64_t)1 << 58)

PPY_INLINE ppy_text ppy_str_view(ppy_value v) {
  ppy_str *s = PPY_AS(ppy_str, v);
  return (ppy_text){v, s->data, s->length, PPY_CLASS_str, s->width, s->ascii};
}

PPY_INLINE ppy_text ppy_view(ppy_value v) {
  uint32_t kind = PPY_HEAD(v)->class_id;
  if (PPY_UNLIKELY(kind != PPY_CLASS_str)) kind = ppy_classes[kind]->layout_id;
  if (PPY_LIKELY(kind == PPY_CLASS_str)) return ppy_str_view(v);
  uint8_t *data = ppy_bytes_data(v);
  return (ppy_text){v, data ? data : ppy_short_strs[256].data, ppy_bytes_length(v), kind, 1, false};
}

PPY_INLINE uint32_t ppy_at(ppy_text text, int64_t index) { return ppy_code_at(text.data, text.width, index); }

PPY_INLINE void ppy_put(ppy_text text, int64_t index, uint32_t code) {
  if (PPY_LIKELY(text.width == 1)) text.data[index] = (uint8_t)code;
  else if (text.width == 2) ((uint16_t *)text.data)[index] = (uint16_t)code;
  else ((uint32_t *)text.data)[index] = code;
}

// A "ceiling" is any number in the same range as the largest code: ASCII, Latin-1, 16 bits or more.
// Ceilings combine with "|".
PPY_INLINE uint32_t ppy_ceiling(ppy_text text) { return text.ascii ? 0 : text.width == 1 ? 0x80 : text.width == 2 ? 0x100 : 0x10000; }
uint32_t ppy_measure_ceiling(const uint8_t *data, int width, int64_t length);

PPY_INLINE size_t ppy_str_size(int64_t data_size) { return sizeof(ppy_str) + ((data_size + 8) & ~(size_t)7); }

// A new str for the caller to fill.
PPY_INLINE ppy_text ppy_str_draft(int64_t length, uint32_t ceiling) {
  if (PPY_UNLIKELY(length > PPY_MAX_TEXT_LENGTH)) return (ppy_text){ppy_raise_no_memory()};
  int width = ceiling <= 0xff ? 1 : ceiling <= 0xffff ? 2 : 4;
  size_t size = ppy_str_size(length * width);
  ppy_str *s = ppy_new_plain(PPY_CLASS_str, size);
  if (PPY_UNLIKELY(s == 0)) return (ppy_text){PPY_NULL};
  s->length = length;
  s->hash = 0;
  s->width = width;
  s->ascii = ceiling < 0x80;
  s->spare = 0;
  memset((char *)s + size - 8, 0, 8);
  return (ppy_text){(ppy_value)s, s->data, length, PPY_CLASS_str, width, ceiling < 0x80};
}

ppy_value ppy_bytes_of_kind(uint32_t kind, const uint8_t *data, int64_t length);

PPY_INLINE ppy_text ppy_draft(uint32_t kind, int64_t length, uint32_t ceiling) {
  if (PPY_LIKELY(kind == PPY_CLASS_str)) return ppy_str_draft(length, ceiling);
  ppy_value bytes = ppy_bytes_of_kind(kind, 0, length);
  return bytes ? ppy_view(bytes) : (ppy_text){PPY_NULL};
}

// memcpy, without the call for the short sizes that most text has.
PPY_INLINE void ppy_copy_bytes(uint8_t *to, const uint8_t *from, int64_t size) {
  if (size >= 8) {
    if (size > 16) {
      memcpy(to, from, size);
    } else {
      memcpy(to, from, 8);
      memcpy(to + size - 8, from + size - 8, 8);
    }
  } else if (size >= 4) {
    memcpy(to, from, 4);
    memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size >> 1] = from[size >> 1];
    to[size - 1] = from[size - 1];
  }
}

void ppy_convert_width(uint8_t *to, int to_width, const uint8_t *from, int from_width, int64_t count);

// Gives the position after the copy.
PPY_INLINE int64_t ppy_copy_text(ppy_text to, int64_t position, ppy_text from, int64_t start, int64_t count) {
  uint8_t *target = to.data + position * to.width, *source = from.data + start * from.width;
  if (PPY_LIKELY(to.width == from.width)) ppy_copy_bytes(target, source, count * to.width);
  else ppy_convert_width(target, to.width, source, from.width, count);
  return position + count;
}

// A new str of these code points, which need not have the narrowest width.
ppy_value ppy_str_from_codes(const uint8_t *data, int width, int64_t length);

// The part between two positions in range, of exactly the kind's class.
PPY_INLINE ppy_value ppy_part(ppy_text text, int64_t start, int64_t end) {
  int64_t length = end - start;
  if (PPY_UNLIKELY(text.kind != PPY_CLASS_str)) {
    if (length == text.length && PPY_HEAD(text.value)->class_id == PPY_CLASS_bytes) return ppy_retain(text.value);
    return ppy_bytes_of_kind(text.kind, text.data + start, length);
  }
  if (length == text.length && PPY_HEAD(text.value)->class_id == PPY_CLASS_str) return ppy_retain(text.value);
  if (PPY_UNLIKELY(!text.ascii)) return ppy_str_from_codes(text.data + start * text.width, text.width, length);
  if (length <= 1) return ppy_retain(length ? PPY_CHAR(text.data[start]) : PPY_EMPTY_STR);
  ppy_text part = ppy_str_draft(length, 0);
  if (PPY_LIKELY(part.value)) ppy_copy_bytes(part.data, text.data + start, length);
  return part.value;
}

// Takes over a draft whose ceiling may have been too high.
ppy_value ppy_narrow(ppy_text draft);

// Afterwards 0 <= start and 0 <= end <= length; start may lie beyond end.
PPY_INLINE void ppy_clamp(int64_t length, int64_t *start, int64_t *end) {
  if (*end > length) *end = length;
  else if (*end < 0) *end = *end + length < 0 ? 0 : *end + length;
  if (*start < 0) *start = *start + length < 0 ? 0 : *start + length;
}

// Bytes know ASCII alone, and fewer spaces and line breaks.
PPY_INLINE int ppy_flags_in(ppy_text text, uint32_t code) {
  if (PPY_LIKELY(text.kind == PPY_CLASS_str)) return (int)ppy_char_flags(code);
  if (code >= 0x80 || (code >= 0x1c && code < 0x20)) return 0;
  return code == '\v' || code == '\f' ? PPY_CHAR_SPACE : ppy_latin1_flags[code];
}

// The first or last position of part within start and end, which are in range, or -1.
int64_t ppy_search(const ppy_text *text, const ppy_text *part, int64_t start, int64_t end);
int64_t ppy_search_back(const ppy_text *text, const ppy_text *part, int64_t start, int64_t end);

enum { PPY_TO_LOWER, PPY_TO_UPPER, PPY_TO_TITLE, PPY_TO_FOLDED };
// Writes the one to three characters that a character becomes, and gives their number.
int ppy_map_case(uint32_t code, int mapping, uint32_t result[3]);
