// Scanning and writing JSON strings.
#include "ppy.h"

#include "text.h"

PPY_INLINE bool is_special(uint32_t code) { return code < ' ' || code == '"' || code == '\\'; }

// The first quote, backslash or control character from start, or the length.
int64_t ppy_json_plain_end(ppy_value s, int64_t start) {
  ppy_text text = ppy_str_view(s);
  while (start < text.length && !is_special(ppy_at(text, start))) start++;
  return start;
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

ppy_value ppy_json_quote(ppy_value s, int ascii_only) {
  ppy_text text = ppy_str_view(s);
  uint32_t highest = ascii_only ? '~' : 0x10ffff;
  int64_t length = text.length + 2;
  char escaped[12];
  for (int64_t i = 0; i < text.length; i++) {
    uint32_t code = ppy_at(text, i);
    if (is_special(code) || code > highest) length += escape(code, escaped) - 1;
  }
  ppy_text result = ppy_str_draft(length, ascii_only ? 0 : ppy_ceiling(text));
  if (!result.value) return PPY_NULL;
  ppy_put(result, 0, '"');
  ppy_put(result, length - 1, '"');
  if (length == text.length + 2) {
    ppy_copy_text(result, 1, text, 0, text.length);
    return result.value;
  }
  for (int64_t i = 0, written = 1; i < text.length; i++) {
    uint32_t code = ppy_at(text, i);
    int size = is_special(code) || code > highest ? escape(code, escaped) : 0;
    if (!size) ppy_put(result, written++, code);
    for (int n = 0; n < size; n++) ppy_put(result, written++, escaped[n]);
  }
  return result.value;
}
