// Putting strings and bytes together.
#include "ppy.h"

#include "text.h"

static ppy_value join_any(ppy_value separator, const ppy_value *items, int64_t count) {
  ppy_text mark = ppy_view(separator);
  int64_t length = 0;
  uint32_t ceiling = count > 1 ? ppy_ceiling(mark) : 0;
  for (int64_t i = 0; i < count; i++) {
    if (mark.kind == PPY_CLASS_str && !ppy_has_layout(items[i], PPY_CLASS_str)) {
      return ppy_raise(PPY_CLASS_TypeError, "sequence item %d: expected str instance, %T found", i, items[i]);
    }
    ppy_text item = ppy_view(items[i]);
    length += item.length + (i ? mark.length : 0);
    if (length > PPY_MAX_TEXT_LENGTH) return ppy_raise_no_memory();
    ceiling |= ppy_ceiling(item);
  }
  ppy_text result = ppy_draft(mark.kind, length, ceiling);
  if (!result.value) return PPY_NULL;
  for (int64_t i = 0, written = 0; i < count; i++) {
    ppy_text item = ppy_view(items[i]);
    if (i) written = ppy_copy_text(result, written, mark, 0, mark.length);
    written = ppy_copy_text(result, written, item, 0, item.length);
  }
  return result.value;
}

// For bytes, the caller has checked the list's items.
ppy_value ppy_bytes_join(ppy_value separator, ppy_value list) {
  return join_any(separator, PPY_AS(ppy_list, list)->items, ppy_list_length(list));
}

// Copies a word at a time where the target has room, since a string's data is padded to words.
PPY_INLINE uint8_t *write_ascii(uint8_t *to, const uint8_t *limit, const ppy_str *s) {
  int64_t length = s->length;
  if (PPY_LIKELY(length <= 8 && limit - to >= 8)) memcpy(to, s->data, 8);
  else ppy_copy_bytes(to, s->data, length);
  return to + length;
}

ppy_value ppy_str_join(ppy_value separator, ppy_value list) {
  const ppy_value *items = PPY_AS(ppy_list, list)->items;
  const ppy_str *mark = PPY_AS(ppy_str, separator);
  int64_t count = ppy_list_length(list), length = 0;
  if (count == 0) return ppy_retain(PPY_EMPTY_STR);
  if (!mark->ascii || mark->length > 0xffff) return join_any(separator, items, count);
  for (int64_t i = 0; i < count; i++) {
    if (PPY_UNLIKELY(!ppy_is_exactly(items[i], PPY_CLASS_str) || !ppy_str_is_ascii(items[i]))) {
      return join_any(separator, items, count);
    }
    length += ppy_str_length(items[i]);
    if (PPY_UNLIKELY(length > PPY_MAX_TEXT_LENGTH)) return ppy_raise_no_memory();
  }
  if (count == 1) return ppy_retain(items[0]);
  length += (count - 1) * mark->length;
  ppy_text result = ppy_str_draft(length, 0);
  if (!result.value) return PPY_NULL;
  const uint8_t *limit = (uint8_t *)result.value + ppy_str_size(length);
  uint8_t *to = write_ascii(result.data, limit, PPY_AS(ppy_str, items[0]));
  for (int64_t i = 1; i < count; i++) to = write_ascii(write_ascii(to, limit, mark), limit, PPY_AS(ppy_str, items[i]));
  return result.value;
}

static void fill(ppy_text text, int64_t start, int64_t count, uint32_t code) {
  if (text.width == 1 && count > 2) memset(text.data + start, code, count);
  else for (int64_t i = 0; i < count; i++) ppy_put(text, start + i, code);
}

ppy_value ppy_text_repeat(ppy_value value, int64_t count) {
  ppy_text text = ppy_view(value);
  int64_t length;
  if (count <= 1 || text.length == 0) return ppy_part(text, 0, count == 1 ? text.length : 0);
  if (__builtin_mul_overflow(text.length, count, &length)) {
    if (text.kind == PPY_CLASS_bytearray) return ppy_raise_no_memory();
    return ppy_raise(PPY_CLASS_OverflowError, text.kind == PPY_CLASS_str ? "repeated string is too long" : "repeated bytes are too long");
  }
  ppy_text result = ppy_draft(text.kind, length, ppy_ceiling(text));
  if (!result.value) return PPY_NULL;
  if (text.length == 1) {
    fill(result, 0, count, ppy_at(text, 0));
    return result.value;
  }
  int64_t written = ppy_copy_text(result, 0, text, 0, text.length);
  while (written < length) written = ppy_copy_text(result, written, result, 0, written < length - written ? written : length - written);
  return result.value;
}

// Adds fill characters on both sides. A negative count adds none.
ppy_value ppy_text_pad(ppy_value value, int64_t left, int64_t right, int64_t code) {
  ppy_text text = ppy_view(value);
  if (left < 0) left = 0;
  if (right < 0) right = 0;
  if (left > PPY_MAX_TEXT_LENGTH || right > PPY_MAX_TEXT_LENGTH) return ppy_raise_no_memory();
  if (left + right == 0) return ppy_part(text, 0, text.length);
  ppy_text result = ppy_draft(text.kind, left + text.length + right, ppy_ceiling(text) | code);
  if (!result.value) return PPY_NULL;
  fill(result, 0, left, code);
  fill(result, ppy_copy_text(result, left, text, 0, text.length), right, code);
  return result.value;
}
