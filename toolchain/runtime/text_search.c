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

typedef uint8_t byte_vector __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t word_vector __attribute__((vector_size(16)));

// The first position from start to last at which the low bytes of a part's two ends fit, or one
// near last from which the caller must look itself.
PPY_INLINE int64_t skip_to_candidate(ppy_text text, ppy_text part, int64_t start, int64_t last) {
  uint8_t head = ppy_at(part, 0), tail = ppy_at(part, part.length - 1);
  int shift = text.width >> 1;
  int64_t at = start << shift, distance = (part.length - 1) << shift;
  uint64_t low_bytes = text.width == 1 ? ~(uint64_t)0 : text.width == 2 ? 0x00ff00ff00ff00ff : 0x000000ff000000ff;
  for (; at + 16 <= (last + 1) << shift; at += 16) {
    const uint8_t *here = text.data + at;
    word_vector fits = (word_vector)((*(byte_vector *)here == head) & (*(byte_vector *)(here + distance) == tail)) & low_bytes;
    if (fits[0] | fits[1]) return (at + (fits[0] ? __builtin_ctzll(fits[0]) : 64 + __builtin_ctzll(fits[1])) / 8) >> shift;
  }
  return at >> shift;
}

int64_t ppy_search(const ppy_text *text, const ppy_text *part, int64_t start, int64_t end) {
  if (end - start < part->length || part->width > text->width) return -1;
  if (part->length == 0) return start;
  if (part->length == 1 && text->width == 1) return find_code(*text, part->data[0], start, end);
  // Comparing in vain may cost a few times the distance covered, and no more.
  int64_t last = end - part->length, wasted = 4 * start - 512;
  for (; (start = skip_to_candidate(*text, *part, start, last)) <= last; start++) {
    int64_t matched = matching_length(*text, start, *part);
    if (matched == part->length) return start;
    wasted += matched;
    if (wasted > 4 * start) {
      int64_t found = search_linearly(*text, *part, start, end);
      if (found != -2) return found;
    }
  }
  return -1;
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

// str.translate for ASCII text and a dict. Gives None unless each character becomes one of ASCII, or none.
ppy_value ppy_str_translate_ascii(ppy_value s, ppy_value table) {
  enum { UNKNOWN = 0xff, DELETED = 0xfe };
  uint8_t known[128];
  memset(known, UNKNOWN, sizeof known);
  ppy_text text = ppy_str_view(s), draft = ppy_str_draft(text.length, 0);
  if (!draft.value) return PPY_NULL;
  int64_t read = 0, written = 0;
  for (; read < text.length; read++) {
    uint8_t code = text.data[read];
    if (PPY_UNLIKELY(known[code] == UNKNOWN)) {
      ppy_value found = ppy_dict_find(table, ppy_small(code));
      if (found == PPY_NULL) break;
      uint64_t mapped = found == PPY_MISSING ? code : ppy_is_small(found) ? ppy_small_value(found) : UNKNOWN;
      if (ppy_is_exactly(found, PPY_CLASS_str) && ppy_str_length(found) == 1) mapped = ppy_str_code(found, 0);
      if (mapped >= 0x80 && found != PPY_NONE) break;
      known[code] = found == PPY_NONE ? DELETED : mapped;
    }
    draft.data[written] = known[code];
    written += known[code] != DELETED;
  }
  ppy_value result = read == text.length ? ppy_part(draft, 0, written) : ppy_failed() ? PPY_NULL : PPY_NONE;
  ppy_release(draft.value);
  return result;
}
