// Cutting strings and bytes into parts.
#include "ppy.h"

#include "text.h"

ppy_value ppy_text_slice(ppy_value value, int64_t start, int64_t end) {
  ppy_text text = ppy_view(value);
  ppy_clamp(text.length, &start, &end);
  return ppy_part(text, start < end ? start : end, end);
}

// Takes `count` characters, all in range, `step` apart.
ppy_value ppy_text_stride(ppy_value value, int64_t start, int64_t step, int64_t count) {
  ppy_text text = ppy_view(value), result = ppy_draft(text.kind, count, ppy_ceiling(text));
  if (!result.value) return PPY_NULL;
  for (int64_t i = 0; i < count; i++) ppy_put(result, i, ppy_at(text, start + i * step));
  return ppy_narrow(result);
}

PPY_INLINE bool is_space(ppy_text text, int64_t index) { return ppy_flags_in(text, ppy_at(text, index)) & PPY_CHAR_SPACE; }

PPY_INLINE bool is_among(ppy_text set, uint32_t code) {
  for (int64_t i = 0; i < set.length; i++) {
    if (ppy_at(set, i) == code) return true;
  }
  return false;
}

// Without characters, strips white space.
ppy_value ppy_text_strip(ppy_value value, ppy_value characters, int left, int right) {
  ppy_text text = ppy_view(value);
  int64_t start = 0, end = text.length;
  if (characters == PPY_NONE) {
    while (left && start < end && is_space(text, start)) start++;
    while (right && start < end && is_space(text, end - 1)) end--;
  } else {
    ppy_text set = ppy_view(characters);
    while (left && start < end && is_among(set, ppy_at(text, start))) start++;
    while (right && start < end && is_among(set, ppy_at(text, end - 1))) end--;
  }
  return ppy_part(text, start, end);
}

PPY_INLINE bool add_part(ppy_value list, ppy_text text, int64_t start, int64_t end) {
  ppy_value part = ppy_part(text, start, end);
  if (PPY_LIKELY(part)) ppy_list_append(list, part);
  return !ppy_failed();
}

static ppy_value unless_failed(ppy_value list) {
  if (!ppy_failed()) return list;
  ppy_release(list);
  return PPY_NULL;
}

// Passes over whole words of ASCII text, up to the first code below a bound.
PPY_INLINE int64_t skip_to_code_below(uint8_t bound, const uint8_t *data, int64_t start, int64_t length) {
  for (; start + 8 <= length; start += 8) {
    uint64_t low = ~(ppy_load_word(data + start) + (0x80 - bound) * 0x0101010101010101) & 0x8080808080808080;
    if (low) return start + (__builtin_ctzll(low) >> 3);
  }
  return start;
}

PPY_INLINE void split_words(ppy_value list, ppy_text text, int64_t limit) {
  for (int64_t start = 0, end;; start = end, limit--) {
    while (start < text.length && is_space(text, start)) start++;
    if (start == text.length) return;
    end = limit == 0 ? text.length : text.ascii ? skip_to_code_below('!', text.data, start, text.length) : start;
    while (end < text.length && !is_space(text, end)) end++;
    if (!add_part(list, text, start, end)) return;
  }
}

// The separator is None or not empty, and a negative limit is none.
ppy_value ppy_text_split(ppy_value value, ppy_value separator, int64_t limit) {
  ppy_text text = ppy_view(value);
  ppy_value list = ppy_list_from(0, 0);
  if (limit < 0) limit = PPY_SMALL_MAX;
  if (separator == PPY_NONE) {
    // The first call compiles to a loop for ASCII alone.
    if (text.ascii) split_words(list, (ppy_text){value, text.data, text.length, PPY_CLASS_str, 1, true}, limit);
    else split_words(list, text, limit);
    return unless_failed(list);
  }
  ppy_text mark = ppy_view(separator);
  int64_t start = 0, end;
  for (; limit > 0 && (end = ppy_search(&text, &mark, start, text.length)) >= 0; limit--) {
    if (!add_part(list, text, start, end)) return unless_failed(list);
    start = end + mark.length;
  }
  add_part(list, text, start, text.length);
  return unless_failed(list);
}

__attribute__((noinline)) static bool add_rare_part(ppy_value list, const ppy_text *text, int64_t start, int64_t end) {
  return add_part(list, *text, start, end);
}

// As ppy_text_split from the right, with the last part first.
ppy_value ppy_text_split_back(ppy_value value, ppy_value separator, int64_t limit) {
  ppy_text text = ppy_view(value);
  ppy_value list = ppy_list_from(0, 0);
  if (limit < 0) limit = PPY_SMALL_MAX;
  int64_t start, end = text.length;
  if (separator == PPY_NONE) {
    for (;; end = start, limit--) {
      while (end > 0 && is_space(text, end - 1)) end--;
      start = limit == 0 ? 0 : end;
      while (start > 0 && !is_space(text, start - 1)) start--;
      if (end == 0 || !add_rare_part(list, &text, start, end)) return unless_failed(list);
    }
  }
  ppy_text mark = ppy_view(separator);
  for (; limit > 0 && (start = ppy_search_back(&text, &mark, 0, end)) >= 0; limit--, end = start) {
    if (!add_rare_part(list, &text, start + mark.length, end)) return unless_failed(list);
  }
  add_rare_part(list, &text, 0, end);
  return unless_failed(list);
}

ppy_value ppy_text_split_lines(ppy_value value, int keep_ends) {
  ppy_text text = ppy_view(value);
  ppy_value list = ppy_list_from(0, 0);
  for (int64_t start = 0, next; start < text.length; start = next) {
    int64_t end = text.ascii ? skip_to_code_below(' ', text.data, start, text.length) : start;
    while (end < text.length && !(ppy_flags_in(text, ppy_at(text, end)) & PPY_CHAR_LINE_BREAK)) end++;
    next = end < text.length ? end + 1 : end;
    if (next < text.length && ppy_at(text, end) == '\r' && ppy_at(text, next) == '\n') next++;
    if (!add_rare_part(list, &text, start, keep_ends ? next : end)) break;
  }
  return unless_failed(list);
}
