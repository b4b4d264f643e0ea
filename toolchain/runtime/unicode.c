// Looks characters up in the generated tables.
#include "ppy.h"

#include "text.h"

// A mapping of at least LONG_MAPPING is a row of long_mappings; any other is a distance.
typedef struct {
  int32_t mappings[4];
  uint16_t flags;
  int8_t decimal;
} character;

#include "unicode_tables.h"

static const character *look_up(uint32_t code) {
  int block = character_blocks[character_pages[code >> 9] * 32 + (code >> 4 & 31)];
  return &characters[character_rows[block * 16 + (code & 15)]];
}

int64_t ppy_wide_char_flags(int64_t code) { return look_up(code)->flags; }

int64_t ppy_char_decimal(int64_t code) { return look_up(code)->decimal; }

int ppy_map_case(uint32_t code, int mapping, uint32_t result[3]) {
  int32_t distance = look_up(code)->mappings[mapping];
  if (distance < LONG_MAPPING) {
    result[0] = code + distance;
    return 1;
  }
  const uint16_t *codes = long_mappings[distance - LONG_MAPPING];
  for (int i = 0; i < 3; i++) result[i] = codes[i];
  return codes[2] ? 3 : 2;
}
