// Exact integers of any size.
#pragma once

#include "heap.h"

// An exact int has this form only outside the small range; an instance of a subclass always has it.
typedef struct {
  ppy_object head;
  int32_t size;  // limbs in use, negated for a negative number
  uint32_t capacity;
  uint64_t limbs[];  // least significant first
} ppy_bigint;

extern const ppy_layout ppy_int_layout;

// An "int" below is any value with int's layout: small, big, a bool or an instance of a subclass.
// Results are exact ints.
ppy_value ppy_int_from_i64(int64_t n);
ppy_value ppy_int_from_u64(uint64_t n);
ppy_value ppy_int_exact(ppy_value n);
// Reports whether n fits, without raising.
bool ppy_int_as_i64(ppy_value n, int64_t *result);
// Raises OverflowError if n is too large.
double ppy_int_to_double(ppy_value n);
ppy_value ppy_int_to_str(ppy_value n);

// The operators, with their errors. ppy_int_pow gives a float for a negative exponent.
ppy_value ppy_int_add(ppy_value a, ppy_value b);
ppy_value ppy_int_sub(ppy_value a, ppy_value b);
ppy_value ppy_int_mul(ppy_value a, ppy_value b);
ppy_value ppy_int_truediv(ppy_value a, ppy_value b);
ppy_value ppy_int_floordiv(ppy_value a, ppy_value b);
ppy_value ppy_int_mod(ppy_value a, ppy_value b);
ppy_value ppy_int_pow(ppy_value a, ppy_value b);
ppy_value ppy_int_lshift(ppy_value a, ppy_value b);
ppy_value ppy_int_rshift(ppy_value a, ppy_value b);
ppy_value ppy_int_and(ppy_value a, ppy_value b);
ppy_value ppy_int_or(ppy_value a, ppy_value b);
ppy_value ppy_int_xor(ppy_value a, ppy_value b);
ppy_value ppy_int_divmod(ppy_value a, ppy_value b);
ppy_value ppy_int_neg(ppy_value n);
ppy_value ppy_int_abs(ppy_value n);
ppy_value ppy_int_invert(ppy_value n);
// a * b % modulus.
ppy_value ppy_int_mulmod(ppy_value a, ppy_value b, ppy_value modulus);

// Negative, zero or positive, as a - b is.
int64_t ppy_int_order(ppy_value a, ppy_value b);
// -1, 0 or 1.
int64_t ppy_int_sign(ppy_value n);
int64_t ppy_int_bit_length(ppy_value n);
// Truncates, and raises for an infinity or a NaN.
ppy_value ppy_int_from_double(double d);

// n modulo 2**64.
PPY_INLINE uint64_t ppy_int_low_bits(ppy_value n) {
  if (ppy_is_small(n)) return ppy_small_value(n);
  if (!ppy_is_pointer(n)) return n == PPY_TRUE;
  const ppy_bigint *big = PPY_AS(ppy_bigint, n);
  return big->size > 0 ? big->limbs[0] : big->size < 0 ? -big->limbs[0] : 0;
}

// Equal numbers of any type hash alike: as their value modulo this prime.
#define PPY_HASH_MODULUS (((uint64_t)1 << 61) - 1)

PPY_INLINE int64_t ppy_signed_hash(uint64_t residue, bool negative) {
  return !negative ? (int64_t)residue : residue == 1 ? -2 : -(int64_t)residue;
}

PPY_INLINE int64_t ppy_small_hash(int64_t n) {
  if (PPY_LIKELY((uint64_t)n < PPY_HASH_MODULUS)) return n;
  return ppy_signed_hash((n < 0 ? -(uint64_t)n : (uint64_t)n) % PPY_HASH_MODULUS, n < 0);
}

int64_t ppy_int_hash(ppy_value n);

// Writes n so that it ends just before `end`, and returns its start.
char *ppy_write_decimal(char *end, uint64_t n);
// In base 2, 8, 10 or 16, with a minus sign but no prefix.
ppy_value ppy_int_text(ppy_value n, int64_t base);
// int.__format__, for a spec with str's layout.
ppy_value ppy_format_int(ppy_value n, ppy_value spec);

// What the library calls in inner loops.
PPY_INLINE int64_t ppy_word_bit_length(int64_t n) { return n ? 64 - __builtin_clzll(n < 0 ? -n : n) : 0; }
PPY_INLINE int64_t ppy_word_bit_count(int64_t n) { return __builtin_popcountll(n < 0 ? -n : n); }
