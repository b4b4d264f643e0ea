// The format mini-language, for ints, floats, complex numbers and strs.
#include "ppy.h"

#include <math.h>
#include <string.h>

#include "number_text.h"
#include "text.h"

// An option that the spec leaves out is zero, or -1 for the precision.
typedef struct {
  uint32_t fill, code;
  char align, sign, separator, fraction_separator;
  bool alternate, no_negative_zero;
  int64_t width, precision;
} format_spec;

typedef struct {
  ppy_text text;
  int64_t position;
} spec_reader;

#define END_OF_SPEC 0xffffffff

PPY_INLINE uint32_t peek(const spec_reader *reader, int offset) {
  int64_t at = reader->position + offset;
  return at < reader->text.length ? ppy_at(reader->text, at) : END_OF_SPEC;
}

PPY_INLINE bool accept(spec_reader *reader, uint32_t c) { return peek(reader, 0) == c && ++reader->position; }
PPY_INLINE bool is_alignment(uint32_t c) { return c == '<' || c == '>' || c == '^' || c == '='; }

static PPY_COLD bool refuse(const char *message) { return ppy_raise(PPY_CLASS_ValueError, "%s", message); }

// Leaves *count alone if there are no digits.
PPY_INLINE bool read_count(spec_reader *reader, int64_t *count) {
  int64_t n = 0;
  for (uint32_t digit; (digit = peek(reader, 0) - '0') <= 9; reader->position++) {
    if (__builtin_mul_overflow(n, 10, &n) || __builtin_add_overflow(n, digit, &n))
      return refuse("Too many decimal digits in format string");
    *count = n;
  }
  return true;
}

PPY_INLINE bool read_separator(spec_reader *reader, char *separator) {
  uint32_t c = peek(reader, 0);
  if (c != ',' && c != '_') return true;
  reader->position++;
  *separator = c;
  return peek(reader, 0) != (c == ',' ? '_' : ',') || refuse("Cannot specify both ',' and '_'.");
}

// A format code as messages show it, at the end of `room`.
static const char *show_code(char room[16], uint32_t code) {
  room[15] = 0;
  if (code > 32 && code < 128) return memset(room + 14, code, 1);
  return memcpy(ppy_write_limb(room + 15, code, 16) - 2, "\\x", 2);
}

static PPY_COLD bool refuse_separator(char separator, uint32_t code) {
  char room[16];
  return ppy_raise(PPY_CLASS_ValueError, "Cannot specify '%s' with '%s'.", (char[]){separator, 0}, show_code(room, code));
}

static PPY_COLD ppy_value refuse_code(ppy_value value, uint32_t code) {
  char room[16];
  return ppy_raise(PPY_CLASS_ValueError, "Unknown format code '%s' for object of type '%T'", show_code(room, code), value);
}

static bool is_float_code(uint32_t code) { return (code | 32) == 'f' || (code | 32) == 'e' || (code | 32) == 'g' || code == '%'; }
static int base_of(uint32_t code) { return (code | 32) == 'x' ? 16 : code == 'o' ? 8 : code == 'b' ? 2 : 10; }

static bool parse_afresh(format_spec *spec, ppy_value text, ppy_value value, uint32_t default_code) {
  *spec = (format_spec){.fill = ' ', .code = default_code, .precision = -1};
  spec_reader reader = {ppy_str_view(text), 0};
  bool has_fill = is_alignment(peek(&reader, 1)), is_number = default_code != 's';
  if (has_fill) spec->fill = peek(&reader, 0);
  if (is_alignment(peek(&reader, has_fill))) {
    spec->align = peek(&reader, has_fill);
    reader.position = has_fill + 1;
  }
  spec->sign = accept(&reader, '+') ? '+' : accept(&reader, '-') ? '-' : accept(&reader, ' ') ? ' ' : 0;
  spec->no_negative_zero = accept(&reader, 'z');
  spec->alternate = accept(&reader, '#');
  if (!has_fill && accept(&reader, '0')) {
    spec->fill = '0';
    if (!spec->align && is_number) spec->align = '=';
  }
  if (!spec->align) spec->align = is_number ? '>' : '<';
  if (!read_count(&reader, &spec->width) || !read_separator(&reader, &spec->separator)) return false;
  if (accept(&reader, '.')) {
    if (!read_count(&reader, &spec->precision) || !read_separator(&reader, &spec->fraction_separator)) return false;
    if (spec->precision < 0 && !spec->fraction_separator) return refuse("Format specifier missing precision");
  }
  if (peek(&reader, 1) != END_OF_SPEC)
    return ppy_raise(PPY_CLASS_ValueError, "Invalid format specifier '%S' for object of type '%T'", text, value);
  if (peek(&reader, 0) != END_OF_SPEC) spec->code = peek(&reader, 0);

  uint32_t code = spec->code;
  if (spec->separator && code != 'd' && code != 0 && !is_float_code(code) && (spec->separator != '_' || base_of(code) == 10))
    return refuse_separator(spec->separator, code);
  if (spec->fraction_separator && code == 'n') return refuse_separator(spec->fraction_separator, code);
  return spec->width >> 48 == 0 || ppy_raise_no_memory();
}

// A program's specs are nearly all constants, which are never freed, so their addresses identify them.
PPY_INLINE bool parse_spec(format_spec *spec, ppy_value text, ppy_value value, uint32_t default_code) {
  static struct {
    ppy_value text;
    uint32_t default_code;
    format_spec spec;
  } recent[64];
  __auto_type entry = &recent[(text / 32 + default_code) % 64];
  if (PPY_LIKELY(entry->text == text && entry->default_code == default_code)) return *spec = entry->spec, true;
  if (!parse_afresh(spec, text, value, default_code)) return false;
  if (PPY_HEAD(text)->count > PPY_STATIC_COUNT / 2) *entry = (__typeof__(*entry)){text, default_code, *spec};
  return true;
}

PPY_INLINE ppy_text ascii_characters(const char *start, const char *end) {
  return (ppy_text){.data = (uint8_t *)start, .length = end - start, .width = 1, .ascii = true};
}

PPY_INLINE void fill_run(ppy_text out, int64_t start, int64_t count, uint32_t c) {
  if (count == 0) return;
  if (out.width != 1)
    for (int64_t i = 0; i < count; i++) ppy_put(out, start + i, c);
  else if (count <= 16)
    ppy_copy_bytes(out.data + start, (const uint8_t *)(uint64_t[]){c * 0x0101010101010101, c * 0x0101010101010101}, count);
  else
    memset(out.data + start, c, count);
}

// The head is a sign and a prefix, which "=" keeps before the padding.
PPY_INLINE ppy_value pad(const format_spec *spec, const char *head, int64_t head_length, ppy_text body) {
  int64_t length = head_length + body.length, padding = spec->width > length ? spec->width - length : 0;
  if (length + padding == 0) return ppy_retain(PPY_EMPTY_STR);
  ppy_text out = ppy_str_draft(length + padding, ppy_ceiling(body) | (padding ? spec->fill : 0));
  if (!out.value) return PPY_NULL;
  int64_t before = spec->align == '>' ? padding : spec->align == '^' ? padding / 2 : 0;
  int64_t inside = spec->align == '=' ? padding : 0;
  fill_run(out, 0, before, spec->fill);
  for (int64_t i = 0; i < head_length; i++) ppy_put(out, before + i, head[i]);
  fill_run(out, before + head_length, inside, spec->fill);
  int64_t end = ppy_copy_text(out, before + head_length + inside, body, 0, body.length);
  fill_run(out, end, padding - before - inside, spec->fill);
  return out.value;
}

static ppy_value pad_ascii(const format_spec *spec, const char *head, int64_t head_length, const char *start,
                           const char *end) {
  return pad(spec, head, head_length, ascii_characters(start, end));
}

// Takes over an exact str, or PPY_NULL.
static ppy_value pad_str(const format_spec *spec, ppy_value s) {
  if (!s || ppy_str_length(s) >= spec->width) return s;
  ppy_value padded = pad(spec, "", 0, ppy_str_view(s));
  ppy_release(s);
  return padded;
}

// A number's text: whole digits from start to point, then the fraction and whatever else follows.
typedef struct {
  char head[3];
  int head_length;
  const char *start, *point, *end;
} number_parts;

static void set_sign(number_parts *parts, const format_spec *spec, bool negative) {
  parts->head[0] = negative ? '-' : spec->sign;
  parts->head_length = negative || spec->sign == '+' || spec->sign == ' ';
}

static const char *skip_digits(const char *text, const char *end) {
  while (text < end && *text >= '0' && *text <= '9') text++;
  return text;
}

// Copies what follows the whole digits, with separators in its fraction.
static char *group_fraction(char *out, const char *text, const char *end, char separator) {
  const char *digits = text + 1, *digits_end = separator && text < end && *text == '.' ? skip_digits(digits, end) : text;
  for (; text < end; text++) {
    if (text > digits && text < digits_end && (text - digits) % 3 == 0) *out++ = separator;
    *out++ = *text;
  }
  return out;
}

static ppy_value lay_out_grouped(const format_spec *spec, const number_parts *parts) {
  int64_t digits = parts->point - parts->start, group = base_of(spec->code) == 10 ? 3 : 4;
  // Zeros that pad a number are grouped like its digits.
  int64_t width = spec->fill == '0' && spec->align == '=' && digits > 0 ? spec->width - parts->head_length : 0;
  int64_t left_room = 2 * digits + (width > 0 ? width : 0) + 2, size = left_room + 2 * (parts->end - parts->point);
  char *buffer = ppy_alloc(size);
  if (!buffer) return PPY_NULL;
  char *start = buffer + left_room, *end = group_fraction(start, parts->point, parts->end, spec->fraction_separator);
  for (int64_t i = 0, run = 0; i < digits || end - start < width; i++, run++) {
    if (run == group && spec->separator) *--start = spec->separator, run = 0;
    *--start = i < digits ? parts->point[-1 - i] : '0';
  }
  ppy_value result = pad_ascii(spec, parts->head, parts->head_length, start, end);
  ppy_free(buffer, size);
  return result;
}

static ppy_value lay_out(const format_spec *spec, const number_parts *parts) {
  if (spec->separator || spec->fraction_separator) return lay_out_grouped(spec, parts);
  return pad_ascii(spec, parts->head, parts->head_length, parts->start, parts->end);
}

static bool shows_zero(const number_parts *parts) {
  const char *text = parts->start;
  while (text < parts->end && (*text == '0' || *text == '.')) text++;
  return text > parts->start && skip_digits(text, parts->end) == text;
}

// `plain_flags` apply where the spec has no code.
static ppy_value format_double(const format_spec *spec, double d, int plain_flags) {
  if (spec->precision > __INT32_MAX__) return refuse("precision too big");
  int code = spec->code, flags = (spec->alternate ? FLOAT_ALTERNATE : 0) | (code ? 0 : plain_flags);
  if (code == 0 || code == 'n') code = code == 0 && spec->precision < 0 ? 'r' : 'g';
  if (code == '%') code = 'f', d *= 100;
  int64_t precision = spec->precision < 0 ? 6 : spec->precision;
  char *buffer = ppy_alloc(FLOAT_TEXT_ROOM + precision);
  if (!buffer) return PPY_NULL;
  char *end = ppy_write_float(buffer, d, code, precision, flags);
  if (spec->code == '%') *end++ = '%';
  number_parts parts = {.start = buffer, .point = skip_digits(buffer, end), .end = end};
  set_sign(&parts, spec, signbit(d) && !isnan(d) && !(spec->no_negative_zero && shows_zero(&parts)));
  ppy_value result = lay_out(spec, &parts);
  ppy_free(buffer, FLOAT_TEXT_ROOM + precision);
  return result;
}

// The common case of the code f: the digits, with those after the point, fit a word.
static ppy_value format_scaled(const format_spec *spec, limb digits, bool negative) {
  char room[48], *end = room + sizeof room, *point = end;
  number_parts parts;
  set_sign(&parts, spec, negative && (digits || !spec->no_negative_zero));
  for (int64_t i = 0; i < spec->precision; i++, digits /= 10) *--point = '0' + digits % 10;
  *--point = '.';
  parts.start = ppy_write_decimal(point, digits), parts.point = point, parts.end = end;
  return lay_out(spec, &parts);
}

ppy_value ppy_format_float(ppy_value x, ppy_value text) {
  if (PPY_AS(ppy_str, text)->length == 0) return ppy_to_str(x);
  format_spec spec;
  if (!parse_spec(&spec, text, x, 0)) return PPY_NULL;
  if (spec.code != 0 && spec.code != 'n' && !is_float_code(spec.code)) return refuse_code(x, spec.code);
  double d = ppy_float_value(x);
  limb scaled;
  bool is_fixed = spec.code == 'f' && spec.precision > 0 && ppy_scale_to_word(d, spec.precision, &scaled);
  return is_fixed ? format_scaled(&spec, scaled, signbit(d)) : format_double(&spec, d, FLOAT_SHOWS_FRACTION);
}

static ppy_value format_character(const format_spec *spec, ppy_value n) {
  if (spec->sign) return refuse("Sign not allowed with integer format specifier 'c'");
  if (spec->alternate) return refuse("Alternate form (#) not allowed with integer format specifier 'c'");
  int64_t wide;
  if (!ppy_int_as_i64(n, &wide)) return ppy_raise(PPY_CLASS_OverflowError, "Python int too large to convert to C long");
  if (wide < 0 || wide > 0x10ffff) return ppy_raise(PPY_CLASS_OverflowError, "%%c arg not in range(0x110000)");
  return pad_str(spec, ppy_str_from_code(wide));
}

static ppy_value format_digits(const format_spec *spec, ppy_value n) {
  VIEW_INT(view, n);
  int base = base_of(spec->code);
  char room[64], *start, *end = room + sizeof room;
  ppy_value text = PPY_NULL;
  if (view.count <= 1) {
    start = ppy_write_limb(end, view.limbs[0], base);
  } else {
    if (!(text = ppy_int_text(n, base))) return PPY_NULL;
    start = (char *)PPY_AS(ppy_str, text)->data + view.negative;
    end = (char *)PPY_AS(ppy_str, text)->data + PPY_AS(ppy_str, text)->length;
  }
  if (spec->code == 'X')
    for (char *digit = start; digit < end; digit++) *digit -= *digit >= 'a' ? 32 : 0;
  number_parts parts = {.start = start, .point = end, .end = end};
  set_sign(&parts, spec, view.negative);
  if (spec->alternate && base != 10) {
    parts.head[parts.head_length++] = '0';
    parts.head[parts.head_length++] = spec->code;
  }
  ppy_value result = lay_out(spec, &parts);
  ppy_release_nullable(text);
  return result;
}

ppy_value ppy_format_int(ppy_value n, ppy_value text) {
  if (PPY_AS(ppy_str, text)->length == 0) return ppy_to_str(n);
  format_spec spec;
  if (!parse_spec(&spec, text, n, 'd')) return PPY_NULL;
  if (spec.code != 'd' && is_float_code(spec.code)) {
    double d = ppy_to_f64(n);
    return ppy_failed() ? PPY_NULL : format_double(&spec, d, 0);
  }
  if (spec.code != 'd' && spec.code != 'n' && spec.code != 'c' && base_of(spec.code) == 10) return refuse_code(n, spec.code);
  if (spec.precision >= 0) return refuse("Precision not allowed in integer format specifier");
  if (spec.no_negative_zero) return refuse("Negative zero coercion (z) not allowed in integer format specifier");
  return spec.code == 'c' ? format_character(&spec, n) : format_digits(&spec, n);
}

static char *append_part(char *out, ppy_value part) {
  const ppy_str *s = PPY_AS(ppy_str, part);
  return (char *)memcpy(out, s->data, s->length) + s->length;
}

static ppy_value join_complex(const format_spec *spec, ppy_value real, ppy_value imaginary, bool parenthesized) {
  size_t size = PPY_AS(ppy_str, real)->length + PPY_AS(ppy_str, imaginary)->length + 3;
  char *buffer = ppy_alloc(size), *end = buffer;
  if (!buffer) return PPY_NULL;
  if (parenthesized) *end++ = '(';
  end = append_part(append_part(end, real), imaginary);
  *end++ = 'j';
  if (parenthesized) *end++ = ')';
  ppy_value result = pad_ascii(spec, "", 0, buffer, end);
  ppy_free(buffer, size);
  return result;
}

// With an empty spec, this is repr.
ppy_value ppy_format_complex(ppy_value z, double real, double imaginary, ppy_value text) {
  format_spec spec;
  if (!parse_spec(&spec, text, z, 0)) return PPY_NULL;
  if (spec.code != 0 && spec.code != 'n' && (!is_float_code(spec.code) || spec.code == '%')) return refuse_code(z, spec.code);
  if (spec.fill == '0') return refuse("Zero padding is not allowed in complex format specifier");
  if (spec.align == '=') return refuse("'=' alignment flag is not allowed in complex format specifier");
  bool shows_real = spec.code != 0 || real != 0 || signbit(real);
  format_spec part = spec;
  part.width = 0;
  ppy_value first = shows_real ? format_double(&part, real, 0) : ppy_retain(PPY_EMPTY_STR);
  if (shows_real) part.sign = '+';
  ppy_value second = first ? format_double(&part, imaginary, 0) : PPY_NULL;
  ppy_value result = second ? join_complex(&spec, first, second, shows_real && spec.code == 0) : PPY_NULL;
  ppy_release_nullable(first);
  ppy_release_nullable(second);
  return result;
}

ppy_value ppy_format_str(ppy_value value, ppy_value text) {
  if (PPY_AS(ppy_str, text)->length == 0) return ppy_to_str(value);
  format_spec spec;
  if (!parse_spec(&spec, text, value, 's')) return PPY_NULL;
  if (spec.code != 's') return refuse_code(value, spec.code);
  if (spec.sign == ' ') return refuse("Space not allowed in string format specifier");
  if (spec.sign) return refuse("Sign not allowed in string format specifier");
  if (spec.no_negative_zero) return refuse("Negative zero coercion (z) not allowed in string format specifier");
  if (spec.alternate) return refuse("Alternate form (#) not allowed in string format specifier");
  if (spec.align == '=') return refuse("'=' alignment not allowed in string format specifier");
  ppy_text whole = ppy_str_view(value);
  bool is_cut = spec.precision >= 0 && spec.precision < whole.length;
  return pad_str(&spec, ppy_part(whole, 0, is_cut ? spec.precision : whole.length));
}
