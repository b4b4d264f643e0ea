// Finding, counting and replacing parts of strings and bytes.
#include "os_system.h"

#include "ppy.h"

#include "text.h"

PPY_INLINE int64_t matching_length(ppy_text text, int64_t position, ppy_text part) {
  int64_t i = 0;
  while (i < part.length && ppy_at(text, position + i) == ppy_at(part, i)) i++;
  return i;
}

PPY_INLINE int64_t find_code(ppy_text text, uint32_t code, int64_t start, int64_t end) {
  if (text.width == 1 && end - start > 8) {
    const uint8_t *found = memchr(text.data + start, code, end - start);
    return found ? found - text.data : -1;
  }
  for (; start < end; start++) {
    if (ppy_at(text, start) == code) return start;
  }
  return -1;
}

// The C library's search takes linear time on any input. Gives -2 without memory.
static int64_t search_linearly(ppy_text text, ppy_text part, int64_t start, int64_t end) {
  int64_t size = part.length * text.width;
  uint8_t *wanted = malloc(size);
  if (!wanted) return -2;
  ppy_convert_width(wanted, text.width, part.data, part.width, part.length);
  const uint8_t *at = text.data + start * text.width, *limit = text.data + end * text.width;
  while ((at = memmem(at, limit - at, wanted, size)) && (at - text.data) % text.width) at++;
  free(wanted);
  return at ? (at - text.data) / text.width : -1;
}

int64_t ppy_search(const ppy_text *text, const ppy_text *part, int64_t start, int64_t end) {
  if (end - start < part->length || part->width > text->width) return -1;
  if (part->length == 0) return start;
  uint32_t first = ppy_at(*part, 0);
  int64_t allowance = 512;
  for (;; start++) {
    start = find_code(*text, first, start, end - part->length + 1);
    if (start < 0 || part->length == 1) return start;
    int64_t matched = matching_length(*text, start, *part);
    if (matched == part->length) return start;
    allowance -= matched + 8;
    if (allowance < 0) {
      int64_t found = search_linearly(*text, *part, start, end);
      if (found != -2) return found;
    }
  }
}

int64_t ppy_search_back(const ppy_text *text, const ppy_text *part, int64_t start, int64_t end) {
  int64_t last = part->length - 1;
  for (int64_t position = end - part->length; position >= start; position--) {
    if (last >= 0 && ppy_at(*text, position + last) != ppy_at(*part, last)) continue;
    if (matching_length(*text, position, *part) == part->length) return position;
  }
  return -1;
}

int64_t ppy_text_find(ppy_value value, ppy_value wanted, int64_t start, int64_t end) {
  ppy_text text = ppy_view(value), part = ppy_view(wanted);
  ppy_clamp(text.length, &start, &end);
  if (part.length == 1 && part.width == 1) return find_code(text, part.data[0], start, end);
  return ppy_search(&text, &part, start, end);
}

int64_t ppy_text_rfind(ppy_value value, ppy_value wanted, int64_t start, int64_t end) {
  ppy_text text = ppy_view(value), part = ppy_view(wanted);
  ppy_clamp(text.length, &start, &end);
  return ppy_search_back(&text, &part, start, end);
}

static int64_t count_parts(const ppy_text *text, const ppy_text *part, int64_t start, int64_t end, int64_t limit) {
  if (end - start < part->length) return 0;
  int64_t count = 0;
  if (part->length == 0) {
    count = end - start + 1;
  } else if (part->length == 1 && (text->width | part->width) == 1 && limit >= end - start) {
    const uint8_t *data = text->data, wanted = part->data[0];
    while (start < end) {
      // A byte-sized sum lets the compiler compare a vector at a time.
      int64_t stop = end - start > 224 ? start + 224 : end;
      uint8_t sum = 0;
      for (; start < stop; start++) sum += data[start] == wanted;
      count += sum;
    }
  } else {
    for (; count < limit && (start = ppy_search(text, part, start, end)) >= 0; start += part->length) count++;
  }
  return count < limit ? count : limit;
}

int64_t ppy_text_count(ppy_value value, ppy_value wanted, int64_t start, int64_t end) {
  ppy_text text = ppy_view(value), part = ppy_view(wanted);
  ppy_clamp(text.length, &start, &end);
  return count_parts(&text, &part, start, end, PPY_SMALL_MAX);
}

int ppy_text_has_affix(ppy_value value, ppy_value affix, int64_t start, int64_t end, int at_end) {
  ppy_text text = ppy_view(value), part = ppy_view(affix);
  ppy_clamp(text.length, &start, &end);
  if (end - start < part.length) return 0;
  if (at_end) start = end - part.length;
  if (part.length > 8 && text.width == part.width) {
    return memcmp(text.data + start * text.width, part.data, part.length * part.width) == 0;
  }
  return matching_length(text, start, part) == part.length;
}

ppy_value ppy_text_replace(ppy_value value, ppy_value old_value, ppy_value new_value, int64_t limit) {
  ppy_text text = ppy_view(value), old = ppy_view(old_value), new = ppy_view(new_value);
  int64_t count = count_parts(&text, &old, 0, text.length, limit < 0 ? PPY_SMALL_MAX : limit), growth;
  if (count == 0) return ppy_part(text, 0, text.length);
  if (__builtin_mul_overflow(count, new.length - old.length, &growth) || growth > PPY_MAX_TEXT_LENGTH) {
    return ppy_raise_no_memory();
  }
  ppy_text result = ppy_draft(text.kind, text.length + growth, ppy_ceiling(text) | ppy_ceiling(new));
  if (!result.value) return PPY_NULL;
  if (limit < 0 && old.length == 1 && new.length == 1 && result.width == 1) {
    const uint8_t *source = text.data, from = old.data[0], to = new.data[0];
    for (int64_t i = 0; i < result.length; i++) result.data[i] = source[i] == from ? to : source[i];
    return ppy_narrow(result);
  }
  int64_t read = 0, written = 0;
  for (int64_t i = 0; i < count; i++) {
    int64_t found = old.length ? ppy_search(&text, &old, read, text.length) : i;
    written = ppy_copy_text(result, written, text, read, found - read);
    written = ppy_copy_text(result, written, new, 0, new.length);
    read = found + old.length;
  }
  ppy_copy_text(result, written, text, read, text.length - read);
  return ppy_narrow(result);
}

// The first position from start whose code is above the limit, or the length.
int64_t ppy_text_find_above(ppy_value value, int64_t limit, int64_t start) {
  ppy_text text = ppy_view(value);
  if (text.ascii && limit >= 0x7f) return text.length;
  while (start < text.length && ppy_at(text, start) <= limit) start++;
  return start;
}
