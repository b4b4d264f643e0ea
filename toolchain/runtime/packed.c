// Numbers in 1, 2, 4 or 8 bytes of either order, for the struct and array modules. Every offset is in range.
#include "ppy.h"

#include <math.h>
#include <string.h>

// The machine is little-endian.
PPY_INLINE uint64_t reordered(uint64_t bits, int64_t size, bool little_endian) {
  return little_endian ? bits : __builtin_bswap64(bits) >> (64 - 8 * size);
}

// A copy of a constant size is one instruction.
PPY_INLINE void copy_word(void *target, const void *source, int64_t size) {
  if (size == 4) memcpy(target, source, 4);
  else if (size == 8) memcpy(target, source, 8);
  else if (size == 2) memcpy(target, source, 2);
  else memcpy(target, source, 1);
}

PPY_INLINE uint64_t read_bits(const uint8_t *bytes, int64_t size, bool little_endian) {
  uint64_t bits = 0;
  copy_word(&bits, bytes, size);
  return reordered(bits, size, little_endian);
}

PPY_INLINE void write_bits(uint8_t *bytes, int64_t size, bool little_endian, uint64_t bits) {
  bits = reordered(bits, size, little_endian);
  copy_word(bytes, &bits, size);
}

PPY_INLINE ppy_value int_at(const uint8_t *bytes, int64_t size, bool little_endian, bool is_signed) {
  uint64_t bits = read_bits(bytes, size, little_endian);
  if (size == 8) return is_signed ? ppy_int_from_i64(bits) : ppy_int_from_u64(bits);
  int unused = 64 - 8 * size;
  return ppy_small(is_signed ? (int64_t)(bits << unused) >> unused : (int64_t)bits);
}

void ppy_packed_write_int(ppy_value array, int64_t offset, int64_t size, int little_endian, ppy_value n) {
  write_bits(ppy_bytes_data(array) + offset, size, little_endian, ppy_int_low_bits(n));
}

int64_t ppy_packed_address(ppy_value array) { return (int64_t)ppy_bytes_data(array); }

// A half-precision float has a sign, five bits of exponent and ten of fraction.
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00

static double from_half(uint64_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                                    : ldexp(exponent ? fraction + 1024 : fraction, (exponent ? exponent : 1) - 25);
  return bits >> 15 ? -magnitude : magnitude;
}

static uint64_t to_half_magnitude(double d) {
  if (isnan(d)) return HALF_NAN;
  if (d >= 65520) return HALF_INFINITY;
  int exponent = d < 0x1p-14 ? -14 : ilogb(d);
  // The leading bit, and any carry from rounding, add to the exponent.
  return ((exponent + 14) << 10) + ppy_float_round_word(ldexp(d, 10 - exponent));
}

typedef union {
  uint64_t bits;
  double wide;
} double_bits;

typedef union {
  uint32_t bits;
  float narrow;
} single_bits;

static double float_at(const uint8_t *bytes, int64_t size, bool little_endian) {
  uint64_t bits = read_bits(bytes, size, little_endian);
  return ppy_distinct_nan(size == 8 ? (double_bits){bits}.wide : size == 4 ? (single_bits){bits}.narrow : from_half(bits));
}

// Reports whether d was in range.
static bool put_float(uint8_t *bytes, int64_t size, bool little_endian, double d) {
  uint64_t bits = size == 8   ? (double_bits){.wide = ppy_without_serial(d)}.bits
                  : size == 4 ? (single_bits){.narrow = d}.bits
                              : to_half_magnitude(fabs(d)) | (signbit(d) ? 0x8000 : 0);
  write_bits(bytes, size, little_endian, bits);
  return isinf(d) || size == 8 || (size == 4 ? !isinf((float)d) : (bits & 0x7fff) != HALF_INFINITY);
}

int ppy_struct_float_fits(double d, int64_t size) { return put_float((uint8_t[8]){0}, size, true, d); }

// A struct's plan is a tuple of small integers: its size, its number of items, whether it is
// little-endian, and then these for each run of items. A complex number counts as two floats.
typedef struct {
  ppy_value code, offset, size, count;
} item_run;

enum { PLAN_SIZE, PLAN_ITEMS, PLAN_LITTLE_ENDIAN, PLAN_RUNS };

#define FOR_EACH_RUN(run, plan)                                                         \
  for (const item_run *run = (const item_run *)(PPY_AS(ppy_tuple, plan)->items + PLAN_RUNS), \
                      *end = (const item_run *)(PPY_AS(ppy_tuple, plan)->items + ppy_tuple_length(plan)); run < end; run++)

PPY_INLINE int64_t plan_part(ppy_value plan, int which) { return ppy_small_value(ppy_tuple_item(plan, which)); }

// Every signed integer has the code q, every other Q, and every float d.
PPY_INLINE ppy_value read_item(const uint8_t *bytes, int code, int64_t size, bool little_endian) {
  switch (code) {
    case 'q':
    case 'Q': return int_at(bytes, size, little_endian, code == 'q');
    case 'd': return ppy_float(float_at(bytes, size, little_endian));
    case '?': return ppy_bool(*bytes);
    case 'p': return size ? ppy_bytes_new(bytes + 1, *bytes < size ? *bytes : size - 1) : ppy_bytes_new(bytes, 0);
    default: return ppy_bytes_new(bytes, size);
  }
}

ppy_value ppy_struct_unpack(ppy_value plan, ppy_value data, int64_t start) {
  int64_t count = plan_part(plan, PLAN_ITEMS);
  ppy_tuple *tuple = count ? ppy_tuple_alloc(PPY_CLASS_tuple, count) : NULL;
  if (!tuple) return count ? PPY_NULL : ppy_tuple_from(0, NULL);
  bool little_endian = plan_part(plan, PLAN_LITTLE_ENDIAN);
  ppy_value *item = tuple->items;
  FOR_EACH_RUN(run, plan) {
    const uint8_t *bytes = ppy_bytes_data(data) + start + ppy_small_value(run->offset);
    int64_t code = ppy_small_value(run->code), size = ppy_small_value(run->size);
    for (int64_t left = ppy_small_value(run->count); left--; bytes += size) {
      *item++ = read_item(bytes, code, size, little_endian) ?: PPY_NONE;
    }
  }
  if (!ppy_failed()) return (ppy_value)tuple;
  ppy_release((ppy_value)tuple);
  return PPY_NULL;
}

static bool int_fits(ppy_value n, int64_t size, bool is_signed) {
  int64_t word, unused = 64 - 8 * size;
  if (ppy_is_small(n)) word = ppy_small_value(n);
  else if (!ppy_has_layout(n, PPY_CLASS_int)) return false;
  else if (!ppy_int_as_i64(n, &word)) return size == 8 && !is_signed && ppy_int_sign(n) > 0 && ppy_int_bit_length(n) == 64;
  return is_signed ? (int64_t)((uint64_t)word << unused) >> unused == word : word >= 0 && (uint64_t)word << unused >> unused == (uint64_t)word;
}

// Declines a value that needs converting or does not fit. The bytes start as zeros.
PPY_INLINE bool write_item(uint8_t *bytes, int code, int64_t size, bool little_endian, ppy_value item) {
  if (code == 'q' || code == 'Q') return int_fits(item, size, code == 'q') && (write_bits(bytes, size, little_endian, ppy_int_low_bits(item)), true);
  if (code == 'd' && ppy_is_small(item)) return put_float(bytes, size, little_endian, ppy_small_value(item));
  if (code == 'd') return ppy_is_exact_float(item) && put_float(bytes, size, little_endian, ppy_float_value(item));
  if (code == '?') return *bytes = item == PPY_TRUE, ppy_is_bool(item);
  if (!ppy_has_layout(item, PPY_CLASS_bytes) || (code == 'c' && ppy_bytes_length(item) != 1)) return false;
  bool counted = code == 'p' && size;
  int64_t length = ppy_bytes_length(item) < size - counted ? ppy_bytes_length(item) : size - counted;
  if (counted) *bytes = length < 255 ? length : 255;
  memcpy(bytes + counted, PPY_AS(ppy_bytes, item)->data, length);
  return true;
}

// Gives None if it declines a value, or their number.
ppy_value ppy_struct_pack(ppy_value plan, ppy_value values) {
  if (ppy_tuple_length(values) != plan_part(plan, PLAN_ITEMS)) return PPY_NONE;
  ppy_value result = ppy_bytes_new(NULL, plan_part(plan, PLAN_SIZE));
  if (!result) return PPY_NULL;
  uint8_t *start = memset(PPY_AS(ppy_bytes, result)->data, 0, plan_part(plan, PLAN_SIZE));
  bool little_endian = plan_part(plan, PLAN_LITTLE_ENDIAN);
  const ppy_value *item = PPY_AS(ppy_tuple, values)->items;
  FOR_EACH_RUN(run, plan) {
    uint8_t *bytes = start + ppy_small_value(run->offset);
    int64_t code = ppy_small_value(run->code), size = ppy_small_value(run->size);
    for (int64_t left = ppy_small_value(run->count); left--; bytes += size) {
      if (!write_item(bytes, code, size, little_endian, *item++)) return ppy_release(result), PPY_NONE;
    }
  }
  return result;
}

void ppy_struct_place(ppy_value array, int64_t offset, ppy_value packed) {
  if (ppy_bytes_length(packed)) memcpy(ppy_bytes_data(array) + offset, ppy_bytes_data(packed), ppy_bytes_length(packed));
}
