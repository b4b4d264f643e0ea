// Scanning and writing JSON strings.
#include "ppy.h"

#include "text.h"

PPY_INLINE bool is_special(uint32_t code) { return code < ' ' || code == '"' || code == '\\'; }

// The first quote, backslash or control character from start, or the length.
int64_t ppy_json_plain_end(ppy_value s, int64_t start) {
  ppy_text text = ppy_str_view(s);
  if (PPY_LIKELY(text.width == 1)) {
    while (start < text.length && !is_special(text.data[start])) start++;
  } else {
    while (start < text.length && !is_special(ppy_at(text, start))) start++;
  }
  return start;
}

// A short part of the text, which is one of the 256 `recent` strings if that is equal, and else replaces one.
ppy_value ppy_json_key(ppy_value s, int64_t start, int64_t end, ppy_value recent) {
  ppy_text text = ppy_str_view(s);
  uint32_t mix = 0;
  for (int64_t i = start; i < end; i++) mix = mix * 31 + ppy_at(text, i);
  int64_t place = mix * 0x9e3779b1 >> 24, same = 0;
  ppy_text known = ppy_str_view(ppy_list_item(recent, place));
  while (known.length == end - start && same < known.length && ppy_at(known, same) == ppy_at(text, start + same)) same++;
  if (known.length != end - start || same < known.length) ppy_list_store(recent, place, ppy_part(text, start, end));
  return ppy_retain(ppy_list_item(recent, place));
}

static int write_unit(char *to, uint32_t unit) {
  to[0] = '\\', to[1] = 'u';
  for (int i = 5; i > 1; i--, unit >>= 4) to[i] = "0123456789abcdef"[unit & 15];
  return 6;
}

// Writes the escape of a character and gives its length.
static int escape(uint32_t code, char result[12]) {
  static const char letters[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\'};
  if (code > 0xffff) return write_unit(result, 0xd7c0 + (code >> 10)) + write_unit(result + 6, 0xdc00 + (code & 0x3ff));
  if (code >= sizeof letters || !letters[code]) return write_unit(result, code);
  result[0] = '\\', result[1] = letters[code];
  return 2;
}

ppy_value ppy_json_quote(ppy_value prefix, ppy_value s, ppy_value suffix, int ascii_only) {
  ppy_text before = ppy_str_view(prefix), text = ppy_str_view(s), after = ppy_str_view(suffix);
  uint32_t highest = ascii_only ? '~' : 0x10ffff;
  int64_t growth = 0;
  char escaped[12];
  for (int64_t i = 0; i < text.length; i++) {
    uint32_t code = ppy_at(text, i);
    if (is_special(code) || code > highest) growth += escape(code, escaped) - 1;
  }
  uint32_t ceiling = ppy_ceiling(before) | (ascii_only ? 0 : ppy_ceiling(text)) | ppy_ceiling(after);
  ppy_text result = ppy_str_draft(before.length + text.length + growth + 2 + after.length, ceiling);
  if (!result.value) return PPY_NULL;
  int64_t written = ppy_copy_text(result, 0, before, 0, before.length);
  ppy_put(result, written++, '"');
  if (!growth) written = ppy_copy_text(result, written, text, 0, text.length);
  for (int64_t i = 0; growth && i < text.length; i++) {
    uint32_t code = ppy_at(text, i);
    int size = is_special(code) || code > highest ? escape(code, escaped) : 0;
    if (!size) ppy_put(result, written++, code);
    for (int n = 0; n < size; n++) ppy_put(result, written++, escaped[n]);
  }
  ppy_put(result, written++, '"');
  ppy_copy_text(result, written, after, 0, after.length);
  return result.value;
}
