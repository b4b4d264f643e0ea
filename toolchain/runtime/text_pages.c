// Single-byte encodings. What a page lacks stops the conversion, is skipped, or becomes `substitute`.
#include "ppy.h"

#include "text.h"

enum { STOP = -1, SKIP = -2, UNDEFINED = 0xfffe };

PPY_INLINE int64_t decode_into(uint16_t *to, const uint8_t *data, int64_t count, const uint16_t *table, int64_t substitute) {
  int64_t written = 0;
  for (int64_t i = 0; i < count; i++) {
    uint16_t code = table[data[i]];
    if (PPY_LIKELY(code != UNDEFINED)) to[written++] = code;
    else if (substitute == STOP) break;
    else if (substitute != SKIP) to[written++] = substitute;
  }
  return written;
}

// `characters` has one for each byte.
ppy_value ppy_page_decode(ppy_value bytes, int64_t start, ppy_value characters, int64_t substitute) {
  ppy_text source = ppy_view(bytes), page = ppy_str_view(characters);
  uint16_t table[256];
  ppy_copy_text((ppy_text){.data = (uint8_t *)table, .width = 2}, 0, page, 0, 256);
  int64_t count = source.length - start;
  // Stopping early must not cost the whole length, since an error handler goes on from there.
  for (int64_t i = 0; substitute == STOP && i < count && i < 4096; i++) {
    if (table[source.data[start + i]] == UNDEFINED) count = i;
  }
  ppy_text result = ppy_str_draft(count, 0x100);
  if (!result.value) return PPY_NULL;
  int64_t written = decode_into((uint16_t *)result.data, source.data + start, count, table, substitute);
  if (written == count) return ppy_narrow(result);
  ppy_value part = ppy_str_from_codes(result.data, 2, written);
  ppy_release(result.value);
  return part;
}

PPY_INLINE int64_t encode_into(uint8_t *to, ppy_text text, int width, int64_t start, ppy_text codes, int64_t substitute) {
  int64_t written = 0;
  for (int64_t i = start; i < text.length; i++) {
    uint32_t code = ppy_code_at(text.data, width, i);
    uint8_t byte = code < codes.length ? codes.data[code] : 0;
    if (PPY_LIKELY(byte || !code)) to[written++] = byte;
    else if (substitute == STOP) break;
    else if (substitute != SKIP) to[written++] = substitute;
  }
  return written;
}

// `bytes_of_codes` holds the byte of each code, or zero.
ppy_value ppy_page_encode(ppy_value s, int64_t start, ppy_value bytes_of_codes, int64_t substitute) {
  ppy_text text = ppy_str_view(s), codes = ppy_view(bytes_of_codes), result = ppy_draft(PPY_CLASS_bytes, text.length - start, 0);
  if (!result.value) return PPY_NULL;
  int64_t written = text.width == 1   ? encode_into(result.data, text, 1, start, codes, substitute)
                    : text.width == 2 ? encode_into(result.data, text, 2, start, codes, substitute)
                                      : encode_into(result.data, text, 4, start, codes, substitute);
  if (written == result.length) return result.value;
  ppy_value part = ppy_bytes_new(result.data, written);
  ppy_release(result.value);
  return part;
}
