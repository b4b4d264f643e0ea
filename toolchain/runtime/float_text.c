// Floats to text and back.
#include "ppy.h"

#include <math.h>
#include <string.h>

#include "number_text.h"

// Writes the digits at positions `from` up to `to`, counted from the first; zeros lie on both sides of them.
static char *write_span(char *out, const decimal_number *n, int64_t from, int64_t to) {
  for (int64_t i = from; i < to; i++) *out++ = (uint64_t)i < (uint64_t)n->count ? n->digits[i] : '0';
  return out;
}

static char *write_exponent(char *out, int64_t exponent, bool upper) {
  *out++ = upper ? 'E' : 'e';
  *out++ = exponent < 0 ? '-' : '+';
  if (exponent < 0) exponent = -exponent;
  char *end = out + (exponent >= 100 ? 3 : 2);
  *out = '0';
  ppy_write_decimal(end, exponent);
  return end;
}

char *ppy_write_float(char *out, double d, int code, int64_t precision, int flags) {
  bool upper = code < 'a';
  if (!isfinite(d)) return (char *)memcpy(out, isnan(d) ? (upper ? "NAN" : "nan") : (upper ? "INF" : "inf"), 3) + 3;
  code |= 32;
  decimal_number n;
  bool scientific = code == 'e';
  int64_t places = precision;
  if (code == 'e' || code == 'f') {
    ppy_rounded_digits(&n, d, !scientific, precision + scientific);
  } else {
    int64_t significant = precision ? precision : 1, widest = 16;
    if (code == 'r') {
      ppy_shortest_digits(&n, d);
    } else {
      ppy_rounded_digits(&n, d, false, significant);
      widest = flags & FLOAT_SHOWS_FRACTION ? significant - 1 : significant;
    }
    if (code == 'r' || !(flags & FLOAT_ALTERNATE)) significant = n.count;
    scientific = n.point <= -4 || n.point > widest;
    places = significant - (scientific ? 1 : n.point);
    if (places <= 0) places = !scientific && flags & FLOAT_SHOWS_FRACTION;
  }
  int64_t point = scientific ? 1 : n.point;
  out = write_span(out, &n, point > 0 ? 0 : point - 1, point);
  if (places > 0 || flags & FLOAT_ALTERNATE) *out++ = '.';
  out = write_span(out, &n, point, point + places);
  return scientific ? write_exponent(out, n.point - 1, upper) : out;
}

static ppy_value signed_text(char *buffer, double d, int code, int64_t precision, int flags) {
  buffer[0] = '-';
  char *end = ppy_write_float(buffer + (signbit(d) && !isnan(d)), d, code, precision, flags);
  return ppy_str_from_ascii(buffer, end - buffer);
}

ppy_value ppy_float_repr(double d) {
  char buffer[32];
  return signed_text(buffer, d, 'r', 0, FLOAT_SHOWS_FRACTION);
}

ppy_value ppy_float_text(double d, int64_t code, int64_t precision, int alternate) {
  if (precision < 0 || precision > __INT32_MAX__) return ppy_raise(PPY_CLASS_ValueError, "precision too big");
  char *buffer = ppy_alloc(FLOAT_TEXT_ROOM + precision);
  if (!buffer) return PPY_NULL;
  ppy_value text = signed_text(buffer, d, code, precision, alternate ? FLOAT_ALTERNATE : 0);
  ppy_free(buffer, FLOAT_TEXT_ROOM + precision);
  return text;
}

static bool digit_at(const number_reader *reader, int offset) {
  return reader->end - reader->next > offset && (unsigned)(reader->next[offset] - '0') <= 9;
}

// Copies digits, which may have single underscores between them, and returns their number.
PPY_INLINE int64_t read_digit_run(number_reader *reader, char *out) {
  int64_t count = 0;
  while (digit_at(reader, 0)) {
    out[count++] = *reader->next++;
    if (digit_at(reader, 1)) read_char(reader, '_');
  }
  return count;
}

static bool spells(number_reader reader, const char *word) {
  for (; *word; word++)
    if (!read_char(&reader, *word) && !read_char(&reader, *word - 32)) return false;
  return reader.next == reader.end;
}

static bool read_magnitude(number_reader reader, char *digits, double *result) {
  int64_t whole = read_digit_run(&reader, digits);
  int64_t places = read_char(&reader, '.') ? read_digit_run(&reader, digits + whole) : 0;
  int64_t count = whole + places, exponent = 0;
  if (count == 0) return false;
  if (read_char(&reader, 'e') || read_char(&reader, 'E')) {
    bool negative = read_sign(&reader);
    int64_t length = read_digit_run(&reader, digits + count);
    if (length == 0) return false;
    // An exponent beyond any text's length gives zero or infinity, whatever its other digits.
    for (int64_t i = 0; i < length && exponent >> 48 == 0; i++) exponent = exponent * 10 + (digits[count + i] - '0');
    if (negative) exponent = -exponent;
  }
  if (reader.next != reader.end) return false;
  *result = ppy_digits_to_double(digits, count, exponent - places);
  return true;
}

// The float that a str or bytes spells, or None.
ppy_value ppy_float_parse(ppy_value text) {
  number_reader reader = read_number(text);
  bool negative = read_sign(&reader);
  size_t size = reader.end - reader.next + 24;
  char *digits = ppy_alloc(size);
  if (!digits) return PPY_NULL;
  double magnitude;
  bool is_decimal = read_magnitude(reader, digits, &magnitude);
  ppy_free(digits, size);
  if (!is_decimal) {
    if (spells(reader, "inf") || spells(reader, "infinity"))
      magnitude = INFINITY;
    else if (spells(reader, "nan"))
      magnitude = ppy_distinct_nan(NAN);
    else
      return PPY_NONE;
  }
  return ppy_float(negative ? -magnitude : magnitude);
}
