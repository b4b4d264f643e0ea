// Strings and bytes as quoted literals and as hexadecimal digits.
#include "ppy.h"

#include "text.h"

static const char hex_digits[] = "0123456789abcdef";

// Writes the escape of a character and gives its length, which is zero if it needs none.
PPY_INLINE int escape(ppy_text text, uint32_t code, char quote, char result[10]) {
  result[0] = '\\';
  result[1] = code == '\n' ? 'n' : code == '\r' ? 'r' : code == '\t' ? 't' : code == '\\' ? '\\' : code == quote ? quote : 0;
  if (result[1]) return 2;
  if (ppy_flags_in(text, code) & PPY_CHAR_PRINTABLE) return 0;
  int digits = code <= 0xff ? 2 : code <= 0xffff ? 4 : 8;
  result[1] = digits == 2 ? 'x' : digits == 4 ? 'u' : 'U';
  for (int i = digits + 1; i > 1; i--, code >>= 4) result[i] = hex_digits[code & 15];
  return digits + 2;
}

// The literal without its prefix, as a str.
ppy_value ppy_text_quote(ppy_value value) {
  ppy_text text = ppy_view(value);
  bool has_single = false, has_double = false;
  for (int64_t i = 0; i < text.length; i++) {
    has_single |= ppy_at(text, i) == '\'';
    has_double |= ppy_at(text, i) == '"';
  }
  char quote = has_single && !has_double ? '"' : '\'', escaped[10];
  char escaped_quote = text.kind == PPY_CLASS_bytearray ? '\'' : quote;
  int64_t length = 2;
  uint32_t ceiling = 0;
  for (int64_t i = 0; i < text.length; i++) {
    int size = escape(text, ppy_at(text, i), escaped_quote, escaped);
    length += size ? size : 1;
    if (!size) ceiling |= ppy_at(text, i);
  }
  ppy_text result = ppy_str_draft(length, ceiling);
  if (!result.value) return PPY_NULL;
  ppy_put(result, 0, quote);
  ppy_put(result, length - 1, quote);
  if (length == text.length + 2) {
    ppy_copy_text(result, 1, text, 0, text.length);
    return result.value;
  }
  for (int64_t i = 0, written = 1; i < text.length; i++) {
    int size = escape(text, ppy_at(text, i), escaped_quote, escaped);
    if (!size) ppy_put(result, written++, ppy_at(text, i));
    for (int n = 0; n < size; n++) ppy_put(result, written++, escaped[n]);
  }
  return result.value;
}

ppy_value ppy_bytes_hex(ppy_value value) {
  ppy_text bytes = ppy_view(value), result = ppy_str_draft(2 * bytes.length, 0);
  for (int64_t i = 0; i < result.length / 2; i++) {
    uint8_t byte = bytes.data[i];
    result.data[2 * i] = hex_digits[byte >> 4];
    result.data[2 * i + 1] = hex_digits[byte & 15];
  }
  return result.value;
}

// The source is ASCII or bytes. Appends the bytes that pairs of digits, maybe with spaces between them, stand for. Gives the
// position of the first character that fits neither, the length if a digit is missing, or -1.
int64_t ppy_bytearray_add_hex(ppy_value array, ppy_value source) {
  ppy_text text = ppy_view(source);
  static const uint8_t values_plus_one[256] = {['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ['A'] = 11, 12, 13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
  int64_t written = ppy_bytes_length(array), bad = -1;
  if (!ppy_bytearray_set_length(array, written + text.length / 2)) return -1;
  uint8_t *to = PPY_AS(ppy_bytearray, array)->data;
  for (int64_t i = 0; i < text.length;) {
    uint8_t code = text.data[i], high = values_plus_one[code], low = i + 1 < text.length ? values_plus_one[text.data[i + 1]] : 0;
    if (PPY_LIKELY(high && low)) {
      to[written++] = high * 16 + low - 17;
      i += 2;
    } else if (code == ' ' || (uint8_t)(code - '\t') < 5) {
      i++;
    } else {
      bad = high ? i + 1 : i;
      break;
    }
  }
  ppy_bytearray_set_length(array, written);
  return bad;
}
