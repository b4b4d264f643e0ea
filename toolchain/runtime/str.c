// Making, comparing and joining strings.
#include "ppy.h"

#include "text.h"

#define SHORT_1(c) {PPY_STATIC_HEAD(PPY_CLASS_str), 1, 0, 1, (c) < 0x80, 0, {c}},
#define SHORT_4(c) SHORT_1(c) SHORT_1(c + 1) SHORT_1(c + 2) SHORT_1(c + 3)
#define SHORT_16(c) SHORT_4(c) SHORT_4(c + 4) SHORT_4(c + 8) SHORT_4(c + 12)
#define SHORT_64(c) SHORT_16(c) SHORT_16(c + 16) SHORT_16(c + 32) SHORT_16(c + 48)

ppy_short_str ppy_short_strs[257] = {
    SHORT_64(0) SHORT_64(64) SHORT_64(128) SHORT_64(192){PPY_STATIC_HEAD(PPY_CLASS_str), 0, 0, 1, 1, 0, {0}}};

// A growing string's block has one of four sizes per power of two, which `spare` numbers.
static size_t roomy_size(int spare) { return (size_t)(4 + (spare & 3)) << (spare >> 2); }

static int spare_above(size_t size) {
  int shift = 61 - __builtin_clzll(size);
  return (shift << 2 | (size >> shift & 3)) + 2;
}

static size_t block_size(const ppy_str *s) { return s->spare ? roomy_size(s->spare) : ppy_str_size(s->length * s->width); }

void ppy_str_free(ppy_value v) { ppy_free((void *)v, block_size(PPY_AS(ppy_str, v))); }

static int64_t hash_str(ppy_value v) { return ppy_str_hash(v); }

static int compare_strs(ppy_value left, ppy_value right, int comparison) {
  if (comparison == PPY_EQ || comparison == PPY_NE) return ppy_str_equal(left, right) == (comparison == PPY_EQ);
  return ppy_order_satisfies(ppy_str_order(left, right), comparison);
}

const ppy_layout ppy_str_layout = {.clear = ppy_str_free, .hash = hash_str, .compare = compare_strs};

int64_t ppy_str_order(ppy_value a, ppy_value b) {
  ppy_text left = ppy_str_view(a), right = ppy_str_view(b);
  int64_t common = left.length < right.length ? left.length : right.length;
  if (PPY_LIKELY((left.width | right.width) == 1)) {
    // The zeros after the end sort before every character but NUL, which the lengths then settle.
    uint64_t x = __builtin_bswap64(ppy_load_word(left.data)), y = __builtin_bswap64(ppy_load_word(right.data));
    if (x != y) return x < y ? -1 : 1;
    int order = common > 8 ? memcmp(left.data + 8, right.data + 8, common - 8) : 0;
    return order ? order : left.length - right.length;
  }
  for (int64_t i = 0; i < common; i++) {
    int64_t order = (int64_t)ppy_at(left, i) - ppy_at(right, i);
    if (order) return order;
  }
  return left.length - right.length;
}

uint32_t ppy_measure_ceiling(const uint8_t *data, int width, int64_t length) {
  uint32_t ceiling = 0;
  if (width == 1) {
    uint64_t bits = 0;
    int64_t i = 0;
    for (; i + 8 <= length; i += 8) bits |= ppy_load_word(data + i);
    for (; i < length; i++) bits |= data[i];
    return bits & 0x8080808080808080 ? 0x80 : 0;
  }
  for (int64_t i = 0; width == 2 && i < length; i++) ceiling |= ppy_code_at(data, 2, i);
  for (int64_t i = 0; width == 4 && i < length; i++) ceiling |= ppy_code_at(data, 4, i);
  return ceiling;
}

PPY_INLINE void convert_width(uint8_t *to, int to_width, const uint8_t *from, int from_width, int64_t count) {
  ppy_text target = {.data = to, .width = to_width};
  for (int64_t i = 0; i < count; i++) ppy_put(target, i, ppy_code_at(from, from_width, i));
}

void ppy_convert_width(uint8_t *to, int to_width, const uint8_t *from, int from_width, int64_t count) {
  if (from_width == 1 && to_width == 2) convert_width(to, 2, from, 1, count);
  else if (from_width == 2 && to_width == 1) convert_width(to, 1, from, 2, count);
  else convert_width(to, to_width, from, from_width, count);
}

ppy_value ppy_str_from_codes(const uint8_t *data, int width, int64_t length) {
  if (length <= 1) return length ? ppy_str_from_code(ppy_code_at(data, width, 0)) : ppy_retain(PPY_EMPTY_STR);
  ppy_text result = ppy_str_draft(length, ppy_measure_ceiling(data, width, length));
  if (result.value) ppy_copy_text(result, 0, (ppy_text){.data = (uint8_t *)data, .width = width}, 0, length);
  return result.value;
}

ppy_value ppy_narrow(ppy_text draft) {
  if (draft.kind != PPY_CLASS_str || draft.ascii) return draft.value;
  if (ppy_measure_ceiling(draft.data, draft.width, draft.length) >= ppy_ceiling(draft)) return draft.value;
  ppy_value result = ppy_str_from_codes(draft.data, draft.width, draft.length);
  ppy_release(draft.value);
  return result;
}

ppy_value ppy_str_from_wide_code(int64_t code) {
  ppy_text result = ppy_str_draft(1, code);
  ppy_put(result, 0, code);
  return result.value;
}

ppy_value ppy_str_from_ascii(const char *text, int64_t length) {
  if (text && length == 1) return ppy_str_from_code(text[0]);
  ppy_text result = ppy_str_draft(length, 0);
  if (text && result.value) ppy_copy_bytes(result.data, (const uint8_t *)text, length);
  return result.value;
}

ppy_value ppy_str_as_class(ppy_value cls, ppy_value s) {
  uint32_t id = ppy_subclass_id(cls, PPY_CLASS_str);
  if (id == 0) return PPY_NULL;
  ppy_text text = ppy_str_view(s);
  if (id == PPY_CLASS_str) return ppy_part(text, 0, text.length);
  ppy_text copy = ppy_str_draft(text.length, ppy_ceiling(text));
  if (!copy.value) return PPY_NULL;
  ppy_copy_text(copy, 0, text, 0, text.length);
  PPY_HEAD(copy.value)->class_id = id;
  return copy.value;
}

ppy_value ppy_str_concat(ppy_value a, ppy_value b) {
  ppy_text left = ppy_str_view(a), right = ppy_str_view(b);
  if (right.length == 0 && PPY_HEAD(a)->class_id == PPY_CLASS_str) return ppy_retain(a);
  if (left.length == 0 && PPY_HEAD(b)->class_id == PPY_CLASS_str) return ppy_retain(b);
  ppy_text result = ppy_str_draft(left.length + right.length, ppy_ceiling(left) | ppy_ceiling(right));
  if (!result.value) return PPY_NULL;
  ppy_copy_text(result, 0, left, 0, left.length);
  ppy_copy_text(result, left.length, right, 0, right.length);
  return result.value;
}

ppy_value ppy_str_append(ppy_value left, ppy_value right) {
  ppy_str *s = PPY_AS(ppy_str, left);
  ppy_text tail = ppy_str_view(right);
  if (s->head.count != 1 || tail.width > s->width || left == right) {
    ppy_value result = ppy_str_concat(left, right);
    ppy_release_object(left);
    return result;
  }
  int64_t length = s->length;
  size_t used = ppy_str_size(length * s->width), needed = ppy_str_size((length + tail.length) * s->width);
  if (needed > used) {
    if (needed > block_size(s)) {
      int spare = spare_above(needed);
      ppy_str *moved = ppy_resize(s, block_size(s), roomy_size(spare));
      if (!moved) {
        ppy_release_object(left);
        return PPY_NULL;
      }
      s = moved;
      s->spare = spare;
    }
    memset((char *)s + needed - 8, 0, 8);
  }
  s->length = length + tail.length;
  s->hash = 0;
  s->ascii &= tail.ascii;
  ppy_copy_text(ppy_str_view((ppy_value)s), length, tail, 0, tail.length);
  return (ppy_value)s;
}

static int decimal_length(int64_t n) {
  int length = n < 0 ? 2 : 1;
  uint64_t magnitude = n < 0 ? -n : n;
  for (uint64_t bound = 10; magnitude >= bound; bound *= 10) length++;
  return length;
}

ppy_value ppy_str_build(int64_t count, const ppy_value *parts) {
  if (count == 1 && ppy_is_exactly(parts[0], PPY_CLASS_str)) return ppy_retain(parts[0]);
  int64_t length = 0;
  uint32_t ceiling = 0;
  for (int64_t i = 0; i < count; i++) {
    if (ppy_is_small(parts[i])) {
      length += decimal_length(ppy_small_value(parts[i]));
    } else {
      length += ppy_str_length(parts[i]);
      ceiling |= ppy_ceiling(ppy_str_view(parts[i]));
    }
  }
  ppy_text result = ppy_str_draft(length, ceiling);
  if (!result.value) return PPY_NULL;
  // Backwards, which is the order in which digits come.
  for (int64_t i = count; i-- > 0;) {
    if (ppy_is_small(parts[i])) {
      int64_t n = ppy_small_value(parts[i]);
      uint64_t magnitude = n < 0 ? -n : n;
      do ppy_put(result, --length, '0' + magnitude % 10);
      while (magnitude /= 10);
      if (n < 0) ppy_put(result, --length, '-');
    } else {
      ppy_text part = ppy_str_view(parts[i]);
      length -= part.length;
      ppy_copy_text(result, length, part, 0, part.length);
    }
  }
  return result.value;
}
