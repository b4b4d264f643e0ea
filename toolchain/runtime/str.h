// Strings: arrays of code points, each of the narrowest width that holds them all.
#pragma once

#include "heap.h"

typedef struct {
  ppy_object head;
  int64_t length;
  uint32_t hash;  // zero until it is first needed
  uint8_t width;  // 1, 2 or 4
  uint8_t ascii;
  uint16_t spare;  // zero in a constant; else encodes the size of a block with room to grow
  uint8_t data[];  // followed by at least one zero byte, and by zeros up to a multiple of eight
} ppy_str;

// Defines a constant. The rest is a string literal, or the code points in braces.
#define PPY_DEFINE_STR(symbol, count, is_ascii, unit, ...)                                                  \
  struct { ppy_object head; int64_t length; uint32_t hash; uint8_t width, ascii; uint16_t spare; unit data[(count) + 1]; } \
  symbol = {PPY_STATIC_HEAD(PPY_CLASS_str), count, 0, sizeof(unit), is_ascii, 0, __VA_ARGS__}

// A borrowed constant from an ASCII literal, for the runtime's own use.
#define PPY_STR(literal)                                                                        \
  ({                                                                                            \
    static _Alignas(8) PPY_DEFINE_STR(constant, sizeof(literal) - 1, 1, uint8_t, literal);      \
    (ppy_value) & constant;                                                                     \
  })

// The empty string and the 256 of one Latin-1 character, which are static. PPY_CHAR(c) and
// PPY_EMPTY_STR are borrowed, and constant expressions.
typedef struct {
  ppy_object head;
  int64_t length;
  uint32_t hash;
  uint8_t width, ascii;
  uint16_t spare;
  uint8_t data[8];
} ppy_short_str;
extern ppy_short_str ppy_short_strs[257];
#define PPY_CHAR(c) ((ppy_value)&ppy_short_strs[c])
#define PPY_EMPTY_STR PPY_CHAR(256)

extern const ppy_layout ppy_str_layout;

// Invalid bytes become U+FFFD.
ppy_value ppy_str_from_utf8(const char *text, int64_t size);
// The text is ASCII. With NULL for it, the contents are for the caller to fill.
ppy_value ppy_str_from_ascii(const char *text, int64_t length);
// An f-string: each part has str's layout, or is a small integer, which is written in decimal.
ppy_value ppy_str_build(int64_t count, const ppy_value *parts);
// "left += right" on exact strs. It takes over left, also when it fails, and grows it in place
// if nothing else holds it.
ppy_value ppy_str_append(ppy_value left, ppy_value right);
ppy_value ppy_str_concat(ppy_value left, ppy_value right);
// The same text as an instance of str or of a subclass.
ppy_value ppy_str_as_class(ppy_value cls, ppy_value s);

// From here on, each argument has str's layout, each index is in range, and nothing raises.

PPY_INLINE int64_t ppy_str_length(ppy_value s) { return PPY_AS(ppy_str, s)->length; }
PPY_INLINE int ppy_str_is_ascii(ppy_value s) { return PPY_AS(ppy_str, s)->ascii; }

PPY_INLINE uint32_t ppy_code_at(const uint8_t *data, int width, int64_t index) {
  if (PPY_LIKELY(width == 1)) return data[index];
  return width == 2 ? ((const uint16_t *)data)[index] : ((const uint32_t *)data)[index];
}

PPY_INLINE int64_t ppy_str_code(ppy_value s, int64_t index) {
  return ppy_code_at(PPY_AS(ppy_str, s)->data, PPY_AS(ppy_str, s)->width, index);
}

ppy_value ppy_str_from_wide_code(int64_t code);

PPY_INLINE ppy_value ppy_str_from_code(int64_t code) {
  if (PPY_UNLIKELY(code > 0xff)) return ppy_str_from_wide_code(code);
  ppy_retain_object(PPY_CHAR(code));
  return PPY_CHAR(code);
}

PPY_INLINE ppy_value ppy_str_item(ppy_value s, int64_t index) { return ppy_str_from_code(ppy_str_code(s, index)); }

PPY_INLINE uint64_t ppy_load_word(const uint8_t *data) {
  uint64_t word;
  __builtin_memcpy(&word, data, sizeof word);
  return word;
}

PPY_INLINE int ppy_str_equal(ppy_value a, ppy_value b) {
  const ppy_str *left = PPY_AS(ppy_str, a), *right = PPY_AS(ppy_str, b);
  if (ppy_load_word(left->data) != ppy_load_word(right->data)) return 0;
  if (a == b) return 1;
  if (left->length != right->length || left->width != right->width) return 0;
  int64_t size = left->length * left->width;
  return size <= 8 || __builtin_memcmp(left->data + 8, right->data + 8, size - 8) == 0;
}

// Negative, zero or positive.
__attribute__((pure)) int64_t ppy_str_order(ppy_value a, ppy_value b);

PPY_INLINE int64_t ppy_str_order_quickly(ppy_value a, ppy_value b) {
  const ppy_str *left = PPY_AS(ppy_str, a), *right = PPY_AS(ppy_str, b);
  uint64_t x = __builtin_bswap64(ppy_load_word(left->data)), y = __builtin_bswap64(ppy_load_word(right->data));
  return PPY_LIKELY(x != y && (left->width | right->width) == 1) ? (x > y) - (x < y) : ppy_str_order(a, b);
}

// A hash under this process's random key, in 32 bits. It is zero for no bytes only.
int64_t ppy_hash_bytes(const uint8_t *data, int64_t size);

PPY_INLINE int64_t ppy_str_hash(ppy_value v) {
  ppy_str *s = PPY_AS(ppy_str, v);
  if (PPY_UNLIKELY(s->hash == 0)) s->hash = (uint32_t)ppy_hash_bytes(s->data, s->length * s->width);
  return s->hash;
}

int64_t ppy_text_find(ppy_value text, ppy_value part, int64_t start, int64_t end);

PPY_INLINE int ppy_str_contains(ppy_value text, ppy_value part) {
  const ppy_str *whole = PPY_AS(ppy_str, text), *wanted = PPY_AS(ppy_str, part);
  if (wanted->length == 1 && (wanted->width | whole->width) == 1 && whole->length <= 16 && wanted->data[0] != 0) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t pattern = wanted->data[0] * ones;
    uint64_t first = ppy_load_word(whole->data) ^ pattern;
    uint64_t second = ppy_load_word(whole->data + (whole->length > 8 ? 8 : 0)) ^ pattern;
    return ((((first - ones) & ~first) | ((second - ones) & ~second)) & ones << 7) != 0;
  }
  return ppy_text_find(text, part, 0, whole->length) >= 0;
}

// What str's methods know of a character.
enum {
  PPY_CHAR_ALPHA = 1,
  PPY_CHAR_DECIMAL = 2,
  PPY_CHAR_DIGIT = 4,
  PPY_CHAR_NUMERIC = 8,
  PPY_CHAR_SPACE = 16,
  PPY_CHAR_PRINTABLE = 32,
  PPY_CHAR_LOWER = 64,
  PPY_CHAR_UPPER = 128,
  PPY_CHAR_TITLE = 256,
  PPY_CHAR_NAME_START = 512,
  PPY_CHAR_NAME_PART = 1024,
  PPY_CHAR_LINE_BREAK = 2048,
  PPY_CHAR_CASE_IGNORABLE = 4096,
};

extern const uint16_t ppy_latin1_flags[256];
int64_t ppy_wide_char_flags(int64_t code);
PPY_INLINE int64_t ppy_char_flags(int64_t code) { return code <= 0xff ? ppy_latin1_flags[code] : ppy_wide_char_flags(code); }
// The value of a decimal digit of any script, or -1.
int64_t ppy_char_decimal(int64_t code);

int ppy_text_all_have(ppy_value text, int64_t flags);

// Whether there are characters, and each has one of the flags.
PPY_INLINE int ppy_str_all_have(ppy_value s, int64_t flags) {
  if (ppy_str_length(s) == 1) return (ppy_char_flags(ppy_str_code(s, 0)) & flags) != 0;
  return ppy_text_all_have(s, flags);
}
