// Between strings and bytes: Latin-1 and the UTF encodings.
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

PPY_INLINE bool decode_into(ppy_text result, int width, const uint8_t *data, const uint8_t *end) {
  result.width = width;
  for (int64_t i = 0; data < end; i++) {
    uint32_t code = *data;
    int length = PPY_LIKELY(code < 0x80) ? 1 : read_sequence(data, end - data, &code);
    if (length < 0) return false;
    ppy_put(result, i, code);
    data += length;
  }
  return true;
}

// Gives None unless all between the positions is valid.
ppy_value ppy_utf8_decode(ppy_value bytes, int64_t start, int64_t end) {
  const uint8_t *data = ppy_view(bytes).data + start;
  int64_t size = end - start, length = size;
  if (ppy_measure_ceiling(data, 1, size) == 0) return ppy_str_from_ascii((const char *)data, size);
  // The largest first byte of a sequence settles the width.
  uint8_t largest = 0;
  for (int64_t i = 0; i < size;) {
    uint8_t continuations = 0;
    for (int64_t stop = size - i > 224 ? i + 224 : size; i < stop; i++) {
      continuations += (int8_t)data[i] < -0x40;
      largest = data[i] > largest ? data[i] : largest;
    }
    length -= continuations;
  }
  ppy_text result = ppy_str_draft(length, largest < 0xc4 ? 0x80 : largest < 0xf0 ? 0x100 : 0x10000);
  if (!result.value) return PPY_NULL;
  if (result.width == 2 ? decode_into(result, 2, data, data + size) : decode_into(result, result.width, data, data + size)) return result.value;
  ppy_release(result.value);
  return PPY_NONE;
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
  for (; text.width == 2 && start + 32 <= text.length; start += 32) {
    uint16_t found = 0;
    for (int i = 0; i < 32; i++) found |= ((uint16_t *)text.data)[start + i] >> 11 == 0xd800 >> 11;
    if (found) break;
  }
  while (start < text.length && ppy_at(text, start) >> 11 != 0xd800 >> 11) start++;
  return start;
}

PPY_INLINE int encoded_length(uint32_t code) { return 1 + (code > 0x7f) + (code > 0x7ff) + (code > 0xffff); }

PPY_INLINE ppy_value encode_utf8(const uint8_t *data, int width, int64_t start, int64_t end) {
  int64_t size = 0;
  for (int64_t i = start; i < end;) {
    uint16_t block_size = 0;
    for (int64_t stop = end - i > 4096 ? i + 4096 : end; i < stop; i++) block_size += encoded_length(ppy_code_at(data, width, i));
    size += block_size;
  }
  ppy_value result = ppy_bytes_new(0, size);
  if (!result) return PPY_NULL;
  uint8_t *to = PPY_AS(ppy_bytes, result)->data;
  for (int64_t i = start; i < end; i++) {
    uint32_t code = ppy_code_at(data, width, i);
    if (PPY_LIKELY(code < 0x80)) {
      *to++ = code;
      continue;
    }
    if (code < 0x800) {
      *to++ = 0xc0 | code >> 6;
    } else {
      if (code > 0xffff) *to++ = 0xf0 | code >> 18;
      *to++ = code > 0xffff ? 0x80 | (code >> 12 & 0x3f) : 0xe0 | code >> 12;
      *to++ = 0x80 | (code >> 6 & 0x3f);
    }
    *to++ = 0x80 | (code & 0x3f);
  }
  return result;
}

// Encodes surrogates like any other code, as the next function does too.
ppy_value ppy_utf8_encode(ppy_value s, int64_t start, int64_t end) {
  ppy_text text = ppy_str_view(s);
  if (text.ascii) return ppy_bytes_new(text.data + start, end - start);
  if (text.width == 1) return encode_utf8(text.data, 1, start, end);
  return text.width == 2 ? encode_utf8(text.data, 2, start, end) : encode_utf8(text.data, 4, start, end);
}

static void reverse_units(uint8_t *data, int64_t size, int unit_size) {
  for (int64_t i = 0; i < size / unit_size; i++) {
    if (unit_size == 2) ((uint16_t *)data)[i] = __builtin_bswap16(((uint16_t *)data)[i]);
    else ((uint32_t *)data)[i] = __builtin_bswap32(((uint32_t *)data)[i]);
  }
}

// UTF-16 or UTF-32.
ppy_value ppy_units_encode(ppy_value s, int64_t start, int64_t end, int64_t unit_size, int big_endian) {
  ppy_text text = ppy_str_view(s);
  int64_t count = end - start;
  for (int64_t i = start; text.width > unit_size && i < end; i++) count += ppy_at(text, i) > 0xffff;
  ppy_text result = ppy_draft(PPY_CLASS_bytes, count * unit_size, 0);
  if (!result.value) return PPY_NULL;
  result.width = unit_size;
  if (count == end - start) ppy_copy_text(result, 0, text, start, count);
  for (int64_t i = start, written = 0; count > end - start && i < end; i++) {
    uint32_t code = ppy_at(text, i);
    if (code > 0xffff) ppy_put(result, written++, 0xd7c0 + (code >> 10));
    ppy_put(result, written++, code > 0xffff ? 0xdc00 + (code & 0x3ff) : code);
  }
  if (big_endian) reverse_units(result.data, result.length, unit_size);
  return result.value;
}

// The whole units from start, each as one character. Gives None if one lies beyond Unicode.
ppy_value ppy_units_as_str(ppy_value bytes, int64_t start, int64_t unit_size, int big_endian) {
  int64_t count = (ppy_bytes_length(bytes) - start) / unit_size;
  if (unit_size == 2 && !big_endian && start % 2 == 0) return ppy_str_from_codes(ppy_bytes_data(bytes) + start, 2, count);
  ppy_value aligned = ppy_bytes_new(ppy_bytes_data(bytes) + start, count * unit_size);
  if (!aligned) return PPY_NULL;
  uint8_t *data = ppy_bytes_data(aligned);
  if (big_endian) reverse_units(data, count * unit_size, unit_size);
  bool beyond = false;
  for (int64_t i = 0; unit_size == 4 && i < count; i++) beyond |= ((uint32_t *)data)[i] > 0x10ffff;
  ppy_value result = beyond ? PPY_NONE : ppy_str_from_codes(data, unit_size, count);
  ppy_release(aligned);
  return result;
}
