// Whole CSV lines in the usual dialects: doubled quotes, no escape character, minimal quoting.
#include "ppy.h"

#include "text.h"

static ppy_value without_doubling(ppy_text line, int64_t start, int64_t end, int64_t doubled, uint32_t quote) {
  ppy_text field = ppy_str_draft(end - start - doubled, ppy_ceiling(line));
  for (int64_t written = 0; written < field.length; written++) {
    ppy_put(field, written, ppy_at(line, start));
    start += ppy_at(line, start) == quote ? 2 : 1;
  }
  return field.value ? ppy_narrow(field) : PPY_NULL;
}

// Gives false if the line is not one whole, regular row.
PPY_INLINE bool split_into(ppy_value row, ppy_text line, int width, uint32_t delimiter, uint32_t quote) {
  int64_t length = line.length;
  line.width = width;
  while (length > 0 && (ppy_at(line, length - 1) == '\n' || ppy_at(line, length - 1) == '\r')) length--;
  for (int64_t start = 0, end; length > 0 && start <= length; start = end + 1) {
    ppy_value field;
    if (start < length && ppy_at(line, start) == quote) {
      int64_t doubled = 0;
      for (end = start + 1;; end += 2, doubled++) {
        while (end < length && ppy_at(line, end) != quote) end++;
        if (end + 1 >= length || ppy_at(line, end + 1) != quote) break;
      }
      if (end >= length || (end + 1 < length && ppy_at(line, end + 1) != delimiter)) return false;
      field = doubled ? without_doubling(line, start + 1, end, doubled, quote) : ppy_part(line, start + 1, end);
      end++;
    } else {
      for (end = start; end < length && ppy_at(line, end) != delimiter; end++) {
        if (PPY_UNLIKELY(ppy_at(line, end) <= '\r') && (ppy_at(line, end) == '\r' || ppy_at(line, end) == '\n')) return false;
      }
      field = ppy_part(line, start, end);
    }
    if (!field) return false;
    ppy_list_append(row, field);
  }
  return true;
}

// The fields, or None if the line needs the general reader.
ppy_value ppy_csv_split(ppy_value s, int64_t delimiter, int64_t quote) {
  ppy_text line = ppy_str_view(s);
  ppy_value row = ppy_list_from(0, 0);
  bool regular = line.width == 1 ? split_into(row, line, 1, delimiter, quote) : split_into(row, line, line.width, delimiter, quote);
  if (regular && !ppy_failed()) return row;
  ppy_release(row);
  return ppy_failed() ? PPY_NULL : PPY_NONE;
}

// How many quotes writing a field adds.
PPY_INLINE int64_t added_quotes(ppy_text field, uint32_t delimiter, uint32_t quote) {
  int64_t quotes = 0;
  bool special = false;
  for (int64_t i = 0; i < field.length; i++) {
    uint32_t code = ppy_at(field, i);
    quotes += code == quote;
    special |= (code == delimiter) | (code == '\n') | (code == '\r');
  }
  return quotes || special ? quotes + 2 : 0;
}

// The line of a list of str, or None if an item is something else. The delimiter and the quote are ASCII,
// and the ending is made of line breaks.
ppy_value ppy_csv_join(ppy_value fields, int64_t delimiter, int64_t quote, ppy_value ending) {
  int64_t count = ppy_list_length(fields), length = (count ? count - 1 : 0) + ppy_str_length(ending), written = 0;
  uint32_t ceiling = 0;
  uint64_t plain = 0;  // a bit for each of the first fields that needs no quotes
  for (int64_t i = 0; i < count; i++) {
    if (!ppy_is_exactly(ppy_list_item(fields, i), PPY_CLASS_str)) return PPY_NONE;
    ppy_text field = ppy_str_view(ppy_list_item(fields, i));
    int64_t quotes = added_quotes(field, delimiter, quote);
    if (i < 64 && !quotes) plain |= (uint64_t)1 << i;
    if ((length += field.length + quotes) > PPY_MAX_TEXT_LENGTH) return ppy_raise_no_memory();
    ceiling |= ppy_ceiling(field);
  }
  ppy_text line = ppy_str_draft(length, ceiling);
  if (!line.value) return PPY_NULL;
  for (int64_t i = 0; i < count; i++) {
    ppy_text field = ppy_str_view(ppy_list_item(fields, i));
    if (i) ppy_put(line, written++, delimiter);
    if (i < 64 ? plain >> i & 1 : !added_quotes(field, delimiter, quote)) {
      written = ppy_copy_text(line, written, field, 0, field.length);
      continue;
    }
    ppy_put(line, written++, quote);
    for (int64_t k = 0; k < field.length; k++) {
      if (ppy_at(field, k) == quote) ppy_put(line, written++, quote);
      ppy_put(line, written++, ppy_at(field, k));
    }
    ppy_put(line, written++, quote);
  }
  ppy_copy_text(line, written, ppy_str_view(ending), 0, ppy_str_length(ending));
  return line.value;
}
