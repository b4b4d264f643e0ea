// What the files that read and write numbers share.
#pragma once

#include "bigint.h"
#include "bytes.h"
#include "str.h"

extern const uint64_t ppy_powers_of_ten[20];

// Writes n in base 2, 8, 10 or 16 so that it ends just before `end`, and returns its start.
char *ppy_write_limb(char *end, limb n, int base);
// Writes a magnitude, which it destroys, in the same way in base 10. The time is quadratic.
char *ppy_write_limbs(char *end, limb *limbs, int64_t count);

// The number 0.DIGITS times 10**point. Zero has no digits, and its point is 1.
typedef struct {
  char *digits;
  int64_t count, point;
  char room[800];
} decimal_number;

// These ignore the sign of d, which is finite. The shortest digits that read back as d:
void ppy_shortest_digits(decimal_number *result, double d);
// And d rounded, half to even, to digits after the point if `fixed`, or else to significant digits.
void ppy_rounded_digits(decimal_number *result, double d, bool fixed, int64_t places);
// Rounds |d| * 10**places to an integer. It may decline, and does if the result does not fit.
bool ppy_scale_to_word(double d, int64_t places, limb *result);
// The double nearest to DIGITS times 10**exponent. `digits` has 24 bytes to spare, which it may overwrite.
double ppy_digits_to_double(char *digits, int64_t count, int64_t exponent);

enum { FLOAT_ALTERNATE = 1, FLOAT_SHOWS_FRACTION = 2 };
// The most that ppy_write_float writes, beyond its precision.
#define FLOAT_TEXT_ROOM 320
// Writes |d| as the format code e, f or g does, in either case, or as repr does for the code r. Returns the end.
char *ppy_write_float(char *out, double d, int code, int64_t precision, int flags);

// The text of a number in a str or bytes, without the spaces around it.
typedef struct {
  const uint8_t *next, *end;
} number_reader;

PPY_INLINE bool is_number_space(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// A str that is not ASCII reads as empty.
PPY_INLINE number_reader read_number(ppy_value text) {
  number_reader reader;
  if (ppy_has_layout(text, PPY_CLASS_str)) {
    const ppy_str *s = PPY_AS(ppy_str, text);
    reader = (number_reader){s->data, s->data + (s->ascii ? s->length : 0)};
  } else {
    const ppy_bytes *b = PPY_AS(ppy_bytes, text);
    reader = (number_reader){b->data, b->data + b->length};
  }
  while (reader.next < reader.end && is_number_space(*reader.next)) reader.next++;
  while (reader.next < reader.end && is_number_space(reader.end[-1])) reader.end--;
  return reader;
}

PPY_INLINE bool read_char(number_reader *reader, int c) {
  if (reader->next == reader->end || *reader->next != c) return false;
  reader->next++;
  return true;
}

// Skips a sign, and reports whether it was a minus.
PPY_INLINE bool read_sign(number_reader *reader) { return !read_char(reader, '+') && read_char(reader, '-'); }
