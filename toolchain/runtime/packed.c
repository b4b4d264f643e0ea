// Numbers in 1, 2, 4 or 8 bytes of either order, for the struct and array modules. Every offset is in range.
#include "ppy.h"

#include <math.h>
#include <string.h>

static uint64_t read_bits(ppy_value data, int64_t offset, int64_t size, bool little_endian) {
  const uint8_t *bytes = ppy_bytes_data(data) + offset;
  uint64_t bits = 0;
  for (int64_t i = 0; i < size; i++) bits = bits << 8 | bytes[little_endian ? size - 1 - i : i];
  return bits;
}

static void write_bits(ppy_value array, int64_t offset, int64_t size, bool little_endian, uint64_t bits) {
  uint8_t *bytes = PPY_AS(ppy_bytearray, array)->data + offset;
  for (int64_t i = 0; i < size; i++, bits >>= 8) bytes[little_endian ? i : size - 1 - i] = bits;
}

ppy_value ppy_packed_read_int(ppy_value data, int64_t offset, int64_t size, int little_endian, int is_signed) {
  uint64_t bits = read_bits(data, offset, size, little_endian);
  int unused = 64 - 8 * size;
  return is_signed ? ppy_int_from_i64((int64_t)(bits << unused) >> unused) : ppy_int_from_u64(bits);
}

void ppy_packed_write_int(ppy_value array, int64_t offset, int64_t size, int little_endian, ppy_value n) {
  write_bits(array, offset, size, little_endian, ppy_int_low_bits(n));
}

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

double ppy_packed_read_float(ppy_value data, int64_t offset, int64_t size, int little_endian) {
  uint64_t bits = read_bits(data, offset, size, little_endian);
  return ppy_distinct_nan(size == 8 ? (double_bits){bits}.wide : size == 4 ? (single_bits){bits}.narrow : from_half(bits));
}

// Reports whether d was in range.
int ppy_packed_write_float(ppy_value array, int64_t offset, int64_t size, int little_endian, double d) {
  uint64_t bits = size == 8   ? (double_bits){.wide = ppy_without_serial(d)}.bits
                  : size == 4 ? (single_bits){.narrow = d}.bits
                              : to_half_magnitude(fabs(d)) | (signbit(d) ? 0x8000 : 0);
  write_bits(array, offset, size, little_endian, bits);
  return isinf(d) || size == 8 || (size == 4 ? !isinf((float)d) : (bits & 0x7fff) != HALF_INFINITY);
}
