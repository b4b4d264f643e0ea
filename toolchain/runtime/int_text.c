// Ints to text and back.
#include "ppy.h"

#include <string.h>

#include "number_text.h"

// The decimal digits that always fit a limb.
#define LIMB_DIGITS 19
// Numbers longer than this many limbs are converted in halves.
#define SPLIT_LIMBS 24

const uint64_t ppy_powers_of_ten[20] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                        1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

static int64_t max_str_digits = 4300;

int64_t ppy_int_max_str_digits(void) { return max_str_digits; }
void ppy_int_set_max_str_digits(int64_t limit) { max_str_digits = limit; }

static bool exceeds_limit(int64_t digits) { return max_str_digits > 0 && digits > max_str_digits; }

#define DECADE(tens) tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
static const char digit_pairs[] = DECADE("0") DECADE("1") DECADE("2") DECADE("3") DECADE("4") DECADE("5") DECADE("6")
    DECADE("7") DECADE("8") DECADE("9");

char *ppy_write_decimal(char *end, uint64_t n) {
  for (; n >= 100; n /= 100) memcpy(end -= 2, digit_pairs + n % 100 * 2, 2);
  if (n >= 10) return memcpy(end - 2, digit_pairs + n * 2, 2);
  *--end = '0' + n;
  return end;
}

static char *write_binary_digits(char *end, const int_view *view, int base) {
  int width = __builtin_ctz(base);
  int64_t bits = view_bit_length(view), bit = 0;
  do {
    int64_t at = bit / 64;
    double_limb window = (double_limb)(at + 1 < view->count ? view->limbs[at + 1] : 0) << 64 | view->limbs[at];
    *--end = "0123456789abcdef"[window >> bit % 64 & (base - 1)];
  } while ((bit += width) < bits);
  return end;
}

char *ppy_write_limb(char *end, limb n, int base) {
  if (base == 10) return ppy_write_decimal(end, n);
  do *--end = "0123456789abcdef"[n & (base - 1)];
  while (n >>= __builtin_ctz(base));
  return end;
}

static char *fill_zeros(char *start, char *written) { return memset(start, '0', written - start); }

char *ppy_write_limbs(char *end, limb *limbs, int64_t count) {
  while ((count = ppy_limbs_trim(limbs, count)) > 1) {
    limb low = ppy_limbs_divide_by_limb(limbs, limbs, count, ppy_powers_of_ten[LIMB_DIGITS]);
    end = fill_zeros(end - LIMB_DIGITS, ppy_write_decimal(end, low));
  }
  return ppy_write_decimal(end, limbs[0]);
}

// A limb's worth of digits, as a power of the base, and its repeated squares, made when first needed.
typedef struct {
  int64_t digits;
  int count;
  ppy_value squares[40];
} power_ladder;

// The base to the power digits << level, borrowed; PPY_NULL after raising.
static ppy_value ladder_power(power_ladder *ladder, int level) {
  for (; ladder->count <= level; ladder->count++) {
    ppy_value last = ladder->squares[ladder->count - 1];
    if (!(ladder->squares[ladder->count] = ppy_int_mul(last, last))) return PPY_NULL;
  }
  return ladder->squares[level];
}

static void release_ladder(power_ladder *ladder) {
  for (int i = 0; i < ladder->count; i++) ppy_release(ladder->squares[i]);
}

// The level that splits a number of so many limbs most evenly.
static int middle_level(int64_t limbs) { return 63 - __builtin_clzll(limbs * 2 / 3); }

// Writes n, which is not negative; NULL after raising.
static char *write_in_halves(char *end, ppy_value n, power_ladder *ladder) {
  VIEW_INT(view, n);
  if (view.count <= SPLIT_LIMBS) {
    limb copy[SPLIT_LIMBS];
    memcpy(copy, view.limbs, (view.count ? view.count : 1) * sizeof(limb));
    return ppy_write_limbs(end, copy, view.count);
  }
  int level = middle_level(view.count);
  ppy_value power = ladder_power(ladder, level), high, low;
  if (!power || !ppy_int_divide(n, power, &high, &low)) return 0;
  char *start = write_in_halves(end, low, ladder);
  if (start) start = write_in_halves(fill_zeros(end - (ladder->digits << level), start), high, ladder);
  ppy_release(high);
  ppy_release(low);
  return start;
}

static PPY_COLD ppy_value raise_too_long_to_write(void) {
  return ppy_raise(PPY_CLASS_ValueError,
                   "Exceeds the limit (%d digits) for integer string conversion; "
                   "use sys.set_int_max_str_digits() to increase the limit",
                   max_str_digits);
}

static char *write_long_decimal(char *end, ppy_value n) {
  ppy_value magnitude = ppy_int_abs(n);
  if (!magnitude) return 0;
  power_ladder ladder;
  ladder.digits = LIMB_DIGITS;
  ladder.count = 1;
  ladder.squares[0] = ppy_int_from_u64(ppy_powers_of_ten[LIMB_DIGITS]);
  char *start = write_in_halves(end, magnitude, &ladder);
  release_ladder(&ladder);
  ppy_release(magnitude);
  return start && exceeds_limit(end - start) ? (char *)raise_too_long_to_write() : start;
}

static ppy_value long_text(ppy_value n, const int_view *view, int base) {
  int64_t bits = view_bit_length(view);
  if (base == 10 && exceeds_limit(bits * 3 / 10)) return raise_too_long_to_write();
  size_t size = (base == 2 ? bits : bits / 3) + 4;
  char *buffer = ppy_alloc(size);
  if (!buffer) return PPY_NULL;
  char *end = buffer + size, *start = base == 10 ? write_long_decimal(end, n) : write_binary_digits(end, view, base);
  if (start && view->negative) *--start = '-';
  ppy_value text = start ? ppy_str_from_ascii(start, end - start) : PPY_NULL;
  ppy_free(buffer, size);
  return text;
}

ppy_value ppy_int_text(ppy_value n, int64_t base) {
  VIEW_INT(view, n);
  if (view.count > 1) return long_text(n, &view, base);
  char buffer[72], *end = buffer + sizeof buffer, *start = ppy_write_limb(end, view.limbs[0], base);
  if (view.negative) *--start = '-';
  return ppy_str_from_ascii(start, end - start);
}

ppy_value ppy_int_to_str(ppy_value n) { return ppy_int_text(n, 10); }

// The rest reads digits whose values, not characters, are in an array.
static ppy_value from_binary_digits(const uint8_t *digits, int64_t count, int base) {
  int width = __builtin_ctz(base), held = 0;
  ppy_bigint *big = ppy_bigint_alloc(count * width / 64 + 1);
  if (!big) return PPY_NULL;
  int64_t filled = 0;
  double_limb bits = 0;
  for (int64_t i = count - 1; i >= 0; i--) {
    bits |= (double_limb)digits[i] << held;
    if ((held += width) < 64) continue;
    big->limbs[filled++] = bits;
    bits >>= 64;
    held -= 64;
  }
  big->limbs[filled] = bits;
  return ppy_bigint_finish(big, filled + 1, false);
}

static ppy_value from_few_digits(const uint8_t *digits, int64_t count, int base, int64_t per_limb) {
  limb limbs[SPLIT_LIMBS];
  int64_t filled = 0;
  for (int64_t i = 0; i < count; filled++) {
    limb chunk = 0, factor = 1;
    for (int64_t j = 0; j < per_limb && i < count; j++, factor *= base) chunk = chunk * base + digits[i++];
    limbs[filled] = ppy_limbs_scale(limbs, limbs, filled, factor, chunk);
  }
  return ppy_int_from_limbs(limbs, filled, false);
}

static ppy_value from_halves(const uint8_t *digits, int64_t count, int base, power_ladder *ladder) {
  if (count <= SPLIT_LIMBS * ladder->digits) return from_few_digits(digits, count, base, ladder->digits);
  int level = middle_level(count / ladder->digits);
  int64_t low_count = ladder->digits << level;
  ppy_value power = ladder_power(ladder, level);
  ppy_value low = power ? from_halves(digits + count - low_count, low_count, base, ladder) : PPY_NULL;
  if (!low) return PPY_NULL;
  ppy_value high = int_then(from_halves(digits, count - low_count, base, ladder), ppy_int_mul, power);
  ppy_value whole = int_then(high, ppy_int_add, low);
  ppy_release(low);
  return whole;
}

static ppy_value from_digits(const uint8_t *digits, int64_t count, int base) {
  if ((base & (base - 1)) == 0) return from_binary_digits(digits, count, base);
  if (exceeds_limit(count))
    return ppy_raise(PPY_CLASS_ValueError,
                     "Exceeds the limit (%d digits) for integer string conversion: value has %d digits; "
                     "use sys.set_int_max_str_digits() to increase the limit",
                     max_str_digits, count);
  power_ladder ladder;
  limb power = 1;
  for (ladder.digits = 0; (double_limb)power * base >> 64 == 0; ladder.digits++) power *= base;
  ladder.count = 1;
  ladder.squares[0] = ppy_int_from_u64(power);
  ppy_value n = from_halves(digits, count, base, &ladder);
  release_ladder(&ladder);
  return n;
}

static int digit_value(int c) {
  if (c >= '0' && c <= '9') return c - '0';
  return (c | 32) >= 'a' && (c | 32) <= 'z' ? (c | 32) - 'a' + 10 : 36;
}

// Skips a prefix that suits the base, and returns the base that then holds.
static int read_prefix(number_reader *reader, int base) {
  if (reader->end - reader->next < 2 || reader->next[0] != '0') return base;
  int letter = reader->next[1] | 32, named = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
  if (named == 0 || (base != 0 && base != named)) return base;
  reader->next += 2;
  read_char(reader, '_');
  return named;
}

// The number of digits, or zero if the text is anything but digits with single underscores between them.
static int64_t read_digits(number_reader reader, int base, uint8_t *digits) {
  for (int64_t count = 0;; read_char(&reader, '_')) {
    if (reader.next == reader.end || (digits[count++] = digit_value(*reader.next++)) >= base) return 0;
    if (reader.next == reader.end) return count;
  }
}

static __attribute__((noinline)) ppy_value parse_in_full(number_reader reader, int base, bool negative) {
  base = read_prefix(&reader, base);
  bool only_zeros = base == 0 && reader.next < reader.end && *reader.next == '0';
  if (base == 0) base = 10;
  size_t size = reader.end - reader.next + 1;
  uint8_t *digits = ppy_alloc(size);
  if (!digits) return PPY_NULL;
  int64_t count = read_digits(reader, only_zeros ? 1 : base, digits);
  ppy_value n = count ? from_digits(digits, count, base) : PPY_NONE;
  ppy_free(digits, size);
  return negative && count ? int_then(n, ppy_int_mul, ppy_small(-1)) : n;
}

// The int that a str or bytes spells, or None.
ppy_value ppy_int_parse(ppy_value text, int64_t base) {
  number_reader reader = read_number(text);
  bool negative = read_sign(&reader);
  int64_t length = reader.end - reader.next;
  if (base == 10 && length > 0 && length < LIMB_DIGITS) {
    int64_t n = 0, i = 0;
    for (; i < length && (unsigned)(reader.next[i] - '0') <= 9; i++) n = n * 10 + (reader.next[i] - '0');
    if (i == length) return ppy_small(negative ? -n : n);
  }
  return parse_in_full(reader, base, negative);
}

// The value of so many ASCII digits, at most 18, from a position in a str; or -1 if they are not there.
int64_t ppy_digits_at(ppy_value text, int64_t start, int64_t count) {
  if (start + count > ppy_str_length(text)) return -1;
  int64_t n = 0;
  for (int64_t i = start; i < start + count; i++) {
    uint64_t digit = ppy_str_code(text, i) - '0';
    if (digit > 9) return -1;
    n = n * 10 + digit;
  }
  return n;
}

int ppy_has_char_at(ppy_value text, int64_t position, int64_t code) {
  return position < ppy_str_length(text) && ppy_str_code(text, position) == code;
}
