// Case mappings and character classes of strings and bytes.
#include "ppy.h"

#include "text.h"

enum { CASED = PPY_CHAR_LOWER | PPY_CHAR_UPPER | PPY_CHAR_TITLE };

// The first four are the mappings of single characters.
enum { LOWER = PPY_TO_LOWER, UPPER = PPY_TO_UPPER, TITLE = PPY_TO_TITLE, FOLD = PPY_TO_FOLDED, CAPITALIZE, SWAP };

PPY_INLINE int flags_at(ppy_text text, int64_t index) { return ppy_flags_in(text, ppy_at(text, index)); }

int ppy_text_all_have(ppy_value value, int64_t flags) {
  ppy_text text = ppy_view(value);
  if (text.ascii) {
    for (int64_t i = 0; i < text.length; i++) {
      if (!(ppy_latin1_flags[text.data[i]] & flags)) return 0;
    }
  } else {
    for (int64_t i = 0; i < text.length; i++) {
      if (!(flags_at(text, i) & flags)) return 0;
    }
  }
  return text.length > 0;
}

// Whether there are cased characters, and all are of that case.
int ppy_text_is_all_in_case(ppy_value value, int64_t flag) {
  ppy_text text = ppy_view(value);
  int seen = 0;
  for (int64_t i = 0; i < text.length && !(seen & ~flag); i++) seen |= flags_at(text, i) & CASED;
  return seen == flag;
}

int ppy_text_is_title(ppy_value value) {
  ppy_text text = ppy_view(value);
  int seen = 0, previous = 0;
  for (int64_t i = 0; i < text.length; i++) {
    int cased = flags_at(text, i) & CASED;
    if (cased && (cased == PPY_CHAR_LOWER) != (previous != 0)) return 0;
    seen |= previous = cased;
  }
  return seen != 0;
}

PPY_INLINE bool is_ascii_upper(uint8_t c) { return (uint8_t)(c - 'A') < 26; }
PPY_INLINE bool is_ascii_lower(uint8_t c) { return (uint8_t)(c - 'a') < 26; }

// Flips the case of those letters of an ASCII word that lie in the alphabet from `first`.
PPY_INLINE uint64_t flip_letters(uint64_t word, uint8_t first) {
  const uint64_t ones = 0x0101010101010101;
  uint64_t within = (word + (0x80 - first) * ones) & ~(word + (0x80 - first - 26) * ones) & 0x80 * ones;
  return word ^ within >> 2;
}

static ppy_value convert_ascii_words(ppy_text text, int conversion) {
  uint8_t first = conversion == UPPER ? 'a' : 'A';
  if (text.length == 1) return ppy_str_from_code(flip_letters(text.data[0], conversion == CAPITALIZE ? 'a' : first));
  ppy_text result = ppy_str_draft(text.length, 0);
  if (!result.value) return PPY_NULL;
  for (int64_t i = 0; i < text.length; i += 8) {
    uint64_t word = flip_letters(ppy_load_word(text.data + i), first);
    memcpy(result.data + i, &word, sizeof word);
  }
  if (conversion == CAPITALIZE && is_ascii_lower(result.data[0])) result.data[0] ^= 0x20;
  return result.value;
}

// The mapping that a conversion applies to the character at an index.
PPY_INLINE int mapping_at(ppy_text text, int64_t index, int conversion) {
  if (conversion == CAPITALIZE) return index == 0 ? TITLE : LOWER;
  if (conversion == TITLE) return index > 0 && flags_at(text, index - 1) & CASED ? LOWER : TITLE;
  if (conversion != SWAP) return conversion;
  int flags = flags_at(text, index);
  return flags & PPY_CHAR_UPPER ? LOWER : flags & PPY_CHAR_LOWER ? UPPER : -1;
}

static ppy_value convert_ascii_letters(ppy_text text, int conversion) {
  ppy_text result = ppy_draft(text.kind, text.length, 0);
  if (conversion == LOWER || conversion == UPPER) {
    uint8_t first = conversion == UPPER ? 'a' : 'A';
    for (int64_t i = 0; i < result.length; i++) result.data[i] = text.data[i] ^ ((uint8_t)(text.data[i] - first) < 26) << 5;
    return result.value;
  }
  for (int64_t i = 0; i < result.length; i++) {
    uint8_t c = text.data[i];
    bool flips = mapping_at(text, i, conversion) == LOWER ? is_ascii_upper(c) : is_ascii_lower(c);
    result.data[i] = flips ? c ^ 0x20 : c;
  }
  return result.value;
}

static bool has_cased_neighbour(ppy_text text, int64_t index, int direction) {
  for (index += direction; index >= 0 && index < text.length; index += direction) {
    int flags = flags_at(text, index);
    if (!(flags & PPY_CHAR_CASE_IGNORABLE)) return flags & CASED;
  }
  return false;
}

PPY_INLINE int convert_character(ppy_text text, int64_t index, int conversion, uint32_t result[3]) {
  enum { CAPITAL_SIGMA = 0x3a3, FINAL_SIGMA = 0x3c2 };
  int mapping = mapping_at(text, index, conversion);
  uint32_t code = result[0] = ppy_at(text, index);
  if (mapping < 0) return 1;
  if (code < 0x80) {
    result[0] = flip_letters(code, mapping == UPPER || mapping == TITLE ? 'a' : 'A');
    return 1;
  }
  if (code == CAPITAL_SIGMA && mapping == LOWER && has_cased_neighbour(text, index, -1) && !has_cased_neighbour(text, index, 1)) {
    result[0] = FINAL_SIGMA;
    return 1;
  }
  return ppy_map_case(code, mapping, result);
}

// Converts in one pass, as long as each character becomes one that fits the text's width. Else gives None.
PPY_INLINE ppy_value convert_in_width(ppy_text text, int width, int conversion) {
  ppy_text result = ppy_str_draft(text.length, ppy_ceiling(text));
  text.width = result.width = width;
  for (int64_t i = 0; i < result.length; i++) {
    uint32_t mapped[3] = {ppy_at(text, i)};
    if (mapped[0] < 0x80) {
      mapped[0] ^= (mapped[0] - (conversion == UPPER ? 'a' : 'A') < 26) << 5;
    } else if (convert_character(text, i, conversion, mapped) > 1 || mapped[0] >> 8 * width) {
      ppy_release(result.value);
      return PPY_NONE;
    }
    ppy_put(result, i, mapped[0]);
  }
  return result.value ? ppy_narrow(result) : PPY_NULL;
}

static ppy_value convert_unicode(ppy_text text, int conversion) {
  if (text.width < 4 && (conversion == LOWER || conversion == UPPER || conversion == FOLD)) {
    ppy_value result = text.width == 1 ? convert_in_width(text, 1, conversion) : convert_in_width(text, 2, conversion);
    if (result != PPY_NONE) return result;
  }
  uint32_t mapped[3], ceiling = 0;
  int64_t length = 0;
  for (int64_t i = 0; i < text.length; i++) {
    for (int n = convert_character(text, i, conversion, mapped); n-- > 0; length++) ceiling |= mapped[n];
  }
  ppy_text result = ppy_str_draft(length, ceiling);
  for (int64_t i = 0, written = 0; written < result.length; i++) {
    int count = convert_character(text, i, conversion, mapped);
    for (int n = 0; n < count; n++) ppy_put(result, written++, mapped[n]);
  }
  return result.value;
}

ppy_value ppy_text_convert_case(ppy_value value, int64_t conversion) {
  ppy_text text = ppy_view(value);
  if (text.ascii && conversion != TITLE && conversion != SWAP) return convert_ascii_words(text, conversion);
  if (text.ascii || text.kind != PPY_CLASS_str) return convert_ascii_letters(text, conversion);
  return convert_unicode(text, conversion);
}
