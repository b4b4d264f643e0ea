// The properties of characters, and the normal forms of text.
#include "ppy.h"

#include "text.h"
#include "unicode_properties.h"

#include <stdlib.h>

#define LOOK_UP(table, code) table##_rows[table##_blocks[table##_pages[(code) >> 9] * 32 + ((code) >> 4 & 31)] * 16 + ((code) & 15)]

// A form is the sum of these. Bit MAY_CHANGE + form of a character's properties is set if that form may change it.
enum { COMPOSED = 1, COMPATIBLE = 2, MAY_CHANGE = 14, RANK = 18 };
// A Hangul syllable is one of 19 initials, one of 21 vowels and maybe one of 27 finals.
enum { SYLLABLE = 0xac00, SYLLABLES = 19 * 21 * 28, INITIAL = 0x1100, VOWEL = 0x1161, NO_FINAL = 0x11a7 };

PPY_INLINE uint32_t properties(uint32_t code) { return property_words[LOOK_UP(property, code)]; }
PPY_INLINE uint32_t rank(uint32_t code) { return code < 0x300 ? 0 : properties(code) >> RANK; }
static ppy_value name(const char *text) { return ppy_str_from_ascii(text, strlen(text)); }

ppy_value ppy_char_category(int64_t code) { return name(category_names[properties(code) & 31]); }
ppy_value ppy_char_direction(int64_t code) { return name(bidirectional_names[properties(code) >> 5 & 31]); }
ppy_value ppy_char_width(int64_t code) { return name(east_asian_width_names[properties(code) >> 10 & 7]); }
int64_t ppy_char_mirrored(int64_t code) { return properties(code) >> 13 & 1; }
int64_t ppy_char_rank(int64_t code) { return rank(code); }

// Gives the tag's number times 256 plus the count, then the parts; or zero. `room` may hold the result.
static const uint32_t *parts_of(uint32_t code, uint32_t room[4]) {
  uint32_t syllable = code - SYLLABLE;
  if (syllable >= SYLLABLES) return decomposition_pool + LOOK_UP(decomposition, code);
  room[0] = syllable % 28 ? 3 : 2;
  room[1] = INITIAL + syllable / 28 / 21, room[2] = VOWEL + syllable / 28 % 21, room[3] = NO_FINAL + syllable % 28;
  return room;
}

// The tag, then the codes of the parts.
ppy_value ppy_char_decomposition(int64_t code) {
  uint32_t room[4];
  const uint32_t *parts = parts_of(code, room);
  ppy_value list = ppy_list_from(0, 0);
  ppy_list_append(list, name(decomposition_tags[parts[0] >> 8]));
  for (uint32_t i = 1; i <= (parts[0] & 255); i++) ppy_list_append(list, ppy_small(parts[i]));
  return list;
}

static uint32_t *decompose(uint32_t code, int form, uint32_t *to) {
  uint32_t room[4];
  const uint32_t *parts = parts_of(code, room);
  if (!parts[0] || (parts[0] >> 8 && !(form & COMPATIBLE))) {
    *to = code;
    return to + 1;
  }
  for (uint32_t i = 1; i <= (parts[0] & 255); i++) to = decompose(parts[i], form, to);
  return to;
}

// Sorts each run of marks by rank, keeping the order of equals. `spare` has room for all the codes.
static void order_marks(uint32_t *codes, int64_t count, uint32_t *spare) {
  for (int64_t start = 0, end; start < count; start = end + 1) {
    bool sorted = true;
    for (end = start; end < count && rank(codes[end]); end++) sorted &= end == start || rank(codes[end - 1]) <= rank(codes[end]);
    if (sorted) continue;
    int64_t places[257] = {0};
    for (int64_t i = start; i < end; i++) places[rank(codes[i]) + 1]++;
    for (int i = 1; i < 256; i++) places[i] += places[i - 1];
    for (int64_t i = start; i < end; i++) spare[places[rank(codes[i])]++] = codes[i];
    memcpy(codes + start, spare, (end - start) * sizeof *codes);
  }
}

static int compare_pairs(const void *a, const void *b) {
  const uint32_t *left = a, *right = b;
  return left[0] != right[0] ? (int)(left[0] - right[0]) : (int)(left[1] - right[1]);
}

// Gives zero if the two make no character.
static uint32_t composite(uint32_t first, uint32_t second) {
  if (first - INITIAL < 19 && second - VOWEL < 21) return SYLLABLE + ((first - INITIAL) * 21 + second - VOWEL) * 28;
  if (first - SYLLABLE < SYLLABLES && (first - SYLLABLE) % 28 == 0 && second - NO_FINAL - 1 < 27) return first + second - NO_FINAL;
  const uint32_t *found = bsearch((uint32_t[]){first, second}, compositions, sizeof compositions / sizeof *compositions, sizeof *compositions, compare_pairs);
  return found ? found[2] : 0;
}

// Gives the new count.
static int64_t compose(uint32_t *codes, int64_t count) {
  int64_t kept = 0, base = -1;
  for (int64_t i = 0; i < count; i++) {
    uint32_t code = codes[i], joined = 0;
    bool may_join = base >= 0 && code >= 0x300 && properties(code) >> (MAY_CHANGE + COMPOSED) & 1;
    if (may_join && (base == kept - 1 || rank(codes[kept - 1]) < rank(code))) joined = composite(codes[base], code);
    if (joined) {
      codes[base] = joined;
      continue;
    }
    if (!rank(code)) base = kept;
    codes[kept++] = code;
  }
  return kept;
}

static bool is_surely_normal(ppy_text text, int form) {
  uint32_t previous = 0;
  for (int64_t i = 0; i < text.length; i++) {
    uint32_t code = ppy_at(text, i), word = code < 0xa0 ? 0 : properties(code);
    if (word >> (MAY_CHANGE + form) & 1 || (word >> RANK && word >> RANK < previous)) return false;
    previous = word >> RANK;
  }
  return true;
}

ppy_value ppy_str_normalize(ppy_value s, int64_t form) {
  enum { MOST_PARTS = 18 };
  ppy_text text = ppy_str_view(s);
  if (text.ascii || is_surely_normal(text, form)) return ppy_part(text, 0, text.length);
  int64_t count = 0, capacity = 0;
  uint32_t *codes = 0;
  for (int64_t i = 0; i < text.length; i++) {
    if (PPY_UNLIKELY(count + MOST_PARTS > capacity)) {
      capacity = count + count / 2 + (text.length - i) + 2 * MOST_PARTS;
      uint32_t *grown = realloc(codes, 2 * capacity * sizeof *codes);  // the second half is for sorting
      if (!grown) return free(codes), ppy_raise_no_memory();
      codes = grown;
    }
    uint32_t code = ppy_at(text, i);
    if (code < 0xa0) codes[count++] = code;
    else count = decompose(code, form, codes + count) - codes;
  }
  order_marks(codes, count, codes + capacity);
  ppy_value result = ppy_str_from_codes((uint8_t *)codes, 4, form & COMPOSED ? compose(codes, count) : count);
  free(codes);
  return result;
}
