// Between strings and bytes: UTF-8 and Latin-1.
#include "ppy.h"

#include "text.h"

// Reads the sequence at data, of which `size` bytes are there. Gives its length, or, if it is
// invalid or cut short, minus the length of the part to skip.
PPY_INLINE int read_sequence(const uint8_t *data, int64_t size, uint32_t *code) {
  uint8_t lead = *code = data[0];
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return -1;
  int length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  // The second byte's range rules out overlong forms, surrogates and codes beyond Unicode.
  uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80, high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  *code = lead & (0x7f >> length);
  for (int i = 1; i < length; i++, low = 0x80, high = 0xbf) {
    if (i >= size || data[i] < low || data[i] > high) return -i;
    *code = *code << 6 | (data[i] & 0x3f);
  }
  return length;
}

PPY_INLINE uint32_t next_or_replacement(const uint8_t *data, int64_t size, int64_t *position) {
  uint32_t code;
  int length = read_sequence(data + *position, size - *position, &code);
  *position += length < 0 ? -length : length;
  return length < 0 ? 0xfffd : code;
}

ppy_value ppy_str_from_utf8(const char *text, int64_t size) {
  const uint8_t *data = (const uint8_t *)text;
  if (ppy_measure_ceiling(data, 1, size) == 0) return ppy_str_from_ascii(text, size);
  int64_t length = 0;
  uint32_t ceiling = 0;
  for (int64_t read = 0; read < size; length++) ceiling |= next_or_replacement(data, size, &read);
  ppy_text result = ppy_str_draft(length, ceiling);
  for (int64_t i = 0, read = 0; i < result.length; i++) ppy_put(result, i, next_or_replacement(data, size, &read));
  return result.value;
}

// The end of the valid UTF-8 that begins at start.
int64_t ppy_utf8_valid_end(ppy_value value, int64_t start) {
  ppy_text bytes = ppy_view(value);
  while (start < bytes.length) {
    uint32_t code;
    bool ascii_word = bytes.length - start >= 8 && !(ppy_load_word(bytes.data + start) & 0x8080808080808080);
    int length = ascii_word ? 8 : read_sequence(bytes.data + start, bytes.length - start, &code);
    if (length < 0) break;
    start += length;
  }
  return start;
}

int64_t ppy_utf8_invalid_length(ppy_value value, int64_t start) {
  ppy_text bytes = ppy_view(value);
  uint32_t code;
  return -read_sequence(bytes.data + start, bytes.length - start, &code);
}

ppy_value ppy_utf8_decode(ppy_value bytes, int64_t start, int64_t end) {
  return ppy_str_from_utf8((const char *)ppy_view(bytes).data + start, end - start);
}

ppy_value ppy_latin1_decode(ppy_value bytes, int64_t start, int64_t end) {
  return ppy_str_from_codes(ppy_view(bytes).data + start, 1, end - start);
}

// Every code between start and end is below 256.
ppy_value ppy_latin1_encode(ppy_value s, int64_t start, int64_t end) {
  ppy_text result = ppy_draft(PPY_CLASS_bytes, end - start, 0);
  if (result.value) ppy_copy_text(result, 0, ppy_str_view(s), start, end - start);
  return result.value;
}

// The first surrogate from start, or the length.
int64_t ppy_str_find_surrogate(ppy_value s, int64_t start) {
  ppy_text text = ppy_str_view(s);
  if (text.width == 1) return text.length;
  while (start < text.length && ppy_at(text, start) >> 11 != 0xd800 >> 11) start++;
  return start;
}

PPY_INLINE int encoded_length(uint32_t code) { return 1 + (code > 0x7f) + (code > 0x7ff) + (code > 0xffff); }

// Encodes surrogates like any other code.
ppy_value ppy_utf8_encode(ppy_value s, int64_t start, int64_t end) {
  ppy_text text = ppy_str_view(s);
  if (text.ascii) return ppy_bytes_new(text.data + start, end - start);
  int64_t size = 0;
  for (int64_t i = start; i < end; i++) size += encoded_length(ppy_at(text, i));
  ppy_value result = ppy_bytes_new(0, size);
  if (!result) return PPY_NULL;
  uint8_t *to = PPY_AS(ppy_bytes, result)->data;
  for (int64_t i = start; i < end; i++) {
    uint32_t code = ppy_at(text, i);
    int length = encoded_length(code);
    for (int n = length - 1; n > 0; n--, code >>= 6) to[n] = 0x80 | (code & 0x3f);
    to[0] = length == 1 ? code : (0xf00 >> length | code) & 0xff;
    to += length;
  }
  return result;
}
