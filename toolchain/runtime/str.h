// Strings: arrays of code points, each of the narrowest width that holds them all.
#pragma once

#include "heap.h"

typedef struct {
  ppy_object head;
  int64_t length;
  uint32_t hash;  // zero until it is first needed
  uint8_t width;  // 1, 2 or 4
  uint8_t ascii;
  uint16_t spare;  // zero in a constant
  uint8_t data[];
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
// Both have str's layout. Neither raises. A hash is never -1.
int ppy_str_equal(ppy_value a, ppy_value b);
int64_t ppy_str_hash(ppy_value s);
// An f-string: each part has str's layout, or is a small integer, which is written in decimal.
ppy_value ppy_str_build(int64_t count, const ppy_value *parts);
// "left += right" on exact strs. It takes over left, also when it fails, and grows it in place
// if nothing else holds it.
ppy_value ppy_str_append(ppy_value left, ppy_value right);
