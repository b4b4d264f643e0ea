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
