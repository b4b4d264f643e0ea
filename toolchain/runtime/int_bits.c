// Ints as two's-complement bits and bytes.
#include "ppy.h"

#include <string.h>

#include "bigint.h"

int64_t ppy_int_bit_length(ppy_value n) {
  VIEW_INT(view, n);
  return view_bit_length(&view);
}

int64_t ppy_int_bit_count(ppy_value n) {
  VIEW_INT(view, n);
  int64_t total = 0;
  for (int64_t i = 0; i < view.count; i++) total += __builtin_popcountll(view.limbs[i]);
  return total;
}

static PPY_COLD ppy_value raise_negative_shift(void) { return ppy_raise(PPY_CLASS_ValueError, "negative shift count"); }

ppy_value ppy_int_lshift(ppy_value a, ppy_value b) {
  VIEW_INT(x, a);
  VIEW_INT(y, b);
  if (y.negative) return raise_negative_shift();
  if (x.count == 0) return ppy_small(0);
  if (y.count > 1) return ppy_raise(PPY_CLASS_OverflowError, "too many digits in integer");
  limb shift = y.limbs[0];
  if (x.count == 1 && shift <= 64) return int_from_double_limb((double_limb)x.limbs[0] << shift, x.negative);
  int64_t zeros = shift / 64, count = zeros + x.count + 1;
  ppy_bigint *result = ppy_bigint_alloc(count);
  if (!result) return PPY_NULL;
  memset(result->limbs, 0, zeros * sizeof(limb));
  result->limbs[count - 1] = ppy_limbs_shift_left(result->limbs + zeros, x.limbs, x.count, shift % 64);
  return ppy_bigint_finish(result, count, x.negative);
}

static __attribute__((noinline)) ppy_value shift_right(ppy_value a, ppy_value b) {
  VIEW_INT(x, a);
  VIEW_INT(y, b);
  if (y.negative) return raise_negative_shift();
  int64_t dropped = y.limbs[0] / 64, count = x.count - dropped;
  if (y.count > 1 || count <= 0) return ppy_small(-(int64_t)x.negative);
  int bits = y.limbs[0] % 64;
  ppy_bigint *result = ppy_bigint_alloc(count + 1);
  if (!result) return PPY_NULL;
  ppy_limbs_shift_right(result->limbs, x.limbs + dropped, count, bits);
  bool rounds_down = x.negative && (x.limbs[dropped] & (((limb)1 << bits) - 1) || ppy_limbs_trim(x.limbs, dropped));
  result->limbs[count] = ppy_limbs_add_limb(result->limbs, result->limbs, count, rounds_down);
  return ppy_bigint_finish(result, count + 1, x.negative);
}

ppy_value ppy_int_rshift(ppy_value a, ppy_value b) {
  double_limb x;
  if (ppy_is_small(b) && b < ppy_small(128) && int_as_double_limb(a, &x))
    return int_from_double_limb(x >> ppy_small_value(b), false);
  return shift_right(a, b);
}

// Reads an int's limbs in two's complement, from the lowest on and without end.
typedef struct {
  const int_view *view;
  limb carry;
} complement_reader;

PPY_INLINE complement_reader read_complement(const int_view *view) { return (complement_reader){view, view->negative}; }

PPY_INLINE limb complement_limb(complement_reader *reader, int64_t position) {
  limb bits = position < reader->view->count ? reader->view->limbs[position] : 0;
  reader->carry = __builtin_add_overflow(bits ^ -(limb)reader->view->negative, reader->carry, &bits);
  return bits;
}

static ppy_value finish_complement(ppy_bigint *big, int64_t count, bool negative) {
  if (negative) {
    for (int64_t i = 0; i < count; i++) big->limbs[i] = ~big->limbs[i];
    ppy_limbs_add_limb(big->limbs, big->limbs, count, 1);
  }
  return ppy_bigint_finish(big, count, negative);
}

#define COMBINE(operator, a, b) ((operator) == '&' ? (a) & (b) : (operator) == '|' ? (a) | (b) : (a) ^ (b))

static __attribute__((noinline)) ppy_value combine_long(char operator, ppy_value a, ppy_value b) {
  VIEW_INT(x, a);
  VIEW_INT(y, b);
  int64_t count = x.count > y.count ? x.count : y.count;
  if (operator == '&' && !x.negative) count = x.count;
  if (operator == '&' && !y.negative && y.count < count) count = y.count;
  ppy_bigint *result = ppy_bigint_alloc(count + 1);
  if (!result) return PPY_NULL;
  int64_t i = 0;
  if (!x.negative && !y.negative) {
    int64_t shared = x.count < y.count ? x.count : y.count;
    for (; i < shared; i++) result->limbs[i] = COMBINE(operator, x.limbs[i], y.limbs[i]);
  }
  complement_reader left = read_complement(&x), right = read_complement(&y);
  for (; i <= count; i++) {
    limb first = complement_limb(&left, i), second = complement_limb(&right, i);
    result->limbs[i] = COMBINE(operator, first, second);
  }
  return finish_complement(result, count + 1, COMBINE(operator, x.negative, y.negative));
}

PPY_INLINE ppy_value combine(char operator, ppy_value a, ppy_value b) {
  if (ppy_is_small(a & b)) return COMBINE(operator, a, b) | 1;
  double_limb x, y;
  if (int_as_double_limb(a, &x) && int_as_double_limb(b, &y)) return int_from_double_limb(COMBINE(operator, x, y), false);
  return combine_long(operator, a, b);
}

ppy_value ppy_int_and(ppy_value a, ppy_value b) {
  limb mask;
  if (int_as_limb(b, &mask)) return int_from_double_limb(ppy_int_low_bits(a) & mask, false);
  return combine('&', a, b);
}

ppy_value ppy_int_or(ppy_value a, ppy_value b) { return combine('|', a, b); }
ppy_value ppy_int_xor(ppy_value a, ppy_value b) { return combine('^', a, b); }

static bool fits_bytes(const int_view *view, int64_t length, bool is_signed) {
  int64_t bits = view_bit_length(view);
  if (!is_signed || bits == 0) return (bits + 7) / 8 <= length;
  bool is_lowest = view->negative && __builtin_popcountll(view->limbs[view->count - 1]) == 1 &&
                   ppy_limbs_trim(view->limbs, view->count - 1) == 0;
  return (bits + !is_lowest + 7) / 8 <= length;
}

ppy_value ppy_int_to_bytes(ppy_value n, int64_t length, int little_endian, int is_signed) {
  VIEW_INT(view, n);
  if (view.negative && !is_signed) return ppy_raise(PPY_CLASS_OverflowError, "can't convert negative int to unsigned");
  if (!fits_bytes(&view, length, is_signed)) return ppy_raise(PPY_CLASS_OverflowError, "int too big to convert");
  ppy_value result = ppy_bytes_new(0, length);
  if (!result) return PPY_NULL;
  uint8_t *data = PPY_AS(ppy_bytes, result)->data;
  complement_reader reader = read_complement(&view);
  limb bits = 0;
  for (int64_t i = 0; i < length; i++, bits >>= 8) {
    if (i % 8 == 0) bits = complement_limb(&reader, i / 8);
    data[little_endian ? i : length - 1 - i] = bits;
  }
  return result;
}

ppy_value ppy_int_from_bytes(ppy_value bytes, int little_endian, int is_signed) {
  const uint8_t *data = PPY_AS(ppy_bytes, bytes)->data;
  int64_t length = PPY_AS(ppy_bytes, bytes)->length, count = length / 8 + 1;
  bool negative = is_signed && length > 0 && data[little_endian ? length - 1 : 0] >> 7;
  ppy_bigint *result = ppy_bigint_alloc(count);
  if (!result) return PPY_NULL;
  limb bits = -(limb)negative;
  result->limbs[count - 1] = bits;
  for (int64_t i = length - 1; i >= 0; i--) {
    bits = bits << 8 | data[little_endian ? i : length - 1 - i];
    if (i % 8 == 0) result->limbs[i / 8] = bits;
  }
  return finish_complement(result, count, negative);
}
