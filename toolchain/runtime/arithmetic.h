// The operators: generic, and raw for the optimiser. The raw ones are macros, which the C compiler
// gets through faster than inline functions.
#pragma once

#include "floats.h"
#include "ints.h"

// ppy_iadd and ppy_add_taking take over their left operand.
#define X(name, symbol) ppy_value ppy_##name(ppy_value left, ppy_value right), ppy_i##name(ppy_value left, ppy_value right);
PPY_BINARY_OPERATORS(X)
#undef X
ppy_value ppy_add_taking(ppy_value left, ppy_value right);
// Goes on after the left operand's method has returned NotImplemented.
ppy_value ppy_declined(ppy_value left, ppy_value right, int slot, int in_place);
ppy_value ppy_neg(ppy_value v), ppy_pos(ppy_value v), ppy_invert(ppy_value v);

#define ppy_identical(a, b) ((a) == (b))
#define ppy_not(a) (!(a))
#define ppy_bool_to_small(a) ((ppy_value)((a) == PPY_TRUE) << 1 | 1)
#define ppy_small_to_float(a) ((double)((int64_t)(a) >> 1))
#define ppy_float_holds(a) ((a) + ((ppy_value)1 << 54) < (ppy_value)1 << 55)

#define ppy_both_small(a, b) ((a) & (b) & 1)
#define ppy_is_real(v) (PPY_LIKELY(ppy_is_inline_float(v)) || (ppy_is_small(v) ? ppy_float_holds(v) : ppy_is_exactly(v, PPY_CLASS_float)))
PPY_INLINE double ppy_real_value(ppy_value v) {
  if (PPY_LIKELY(ppy_is_inline_float(v))) return ppy_inline_float_value(v);
  return ppy_is_small(v) ? ppy_small_to_float(v) : PPY_AS(ppy_float_box, v)->value;
}

// On small integers, still tagged. Each is valid where its test holds.
#define PPY_FITS(operation, a, b) ({ int64_t result; !__builtin_##operation##_overflow((int64_t)(a), (int64_t)(b), &result); })
#define ppy_small_add_fits(a, b) PPY_FITS(add, a, (b) - 1)
#define ppy_small_add(a, b) ((a) + ((b) - 1))
#define ppy_small_sub_fits(a, b) PPY_FITS(sub, a, (b) - 1)
#define ppy_small_sub(a, b) ((a) - ((b) - 1))
#define ppy_small_mul_fits(a, b) PPY_FITS(mul, (a) - 1, (int64_t)(b) >> 1)
#define ppy_small_mul(a, b) (((a) - 1) * (ppy_value)((int64_t)(b) >> 1) | 1)
#define ppy_small_floordiv_fits(a, b) ((int64_t)(b) > 1)
#define ppy_small_floordiv(a, b) PPY_SMALL(PPY_FLOOR_QUOTIENT(a, b))
#define ppy_small_mod_fits(a, b) ((int64_t)(b) > 1)
#define ppy_small_mod(a, b) ((a) - PPY_FLOOR_QUOTIENT(a, b) * ((b) - 1))
#define ppy_small_lshift_fits(a, b) ((b) < PPY_SMALL(62) && (int64_t)(((a) - 1) << ((b) >> 1)) >> ((b) >> 1) == (int64_t)((a) - 1))
#define ppy_small_lshift(a, b) (((a) - 1) << ((b) >> 1) | 1)
#define ppy_small_rshift_fits(a, b) ((b) < PPY_SMALL(64))
#define ppy_small_rshift(a, b) ((ppy_value)((int64_t)(a) >> ((b) >> 1)) | 1)
#define ppy_small_pow_fits(a, b) (ppy_small_pow(a, b) != PPY_NULL)
__attribute__((const)) ppy_value ppy_small_pow(ppy_value a, ppy_value b);
#define ppy_small_and(a, b) ((a) & (b))
#define ppy_small_or(a, b) ((a) | (b))
#define ppy_small_xor(a, b) (((a) ^ (b)) | 1)

// The complement of a negative dividend divides without a sign, and so rounds down.
#define PPY_SIGN_MASK(a) ((uint64_t)((int64_t)(a) >> 63))
#define PPY_FLOOR_QUOTIENT(a, b) (PPY_SIGN_MASK(a) ^ (((a) ^ PPY_SIGN_MASK(a)) >> 1) / ((b) >> 1))

// On exact ints of any size. They stand where nothing can raise, so running out of memory is fatal.
#define X(name) ppy_value ppy_exact_##name(ppy_value a, ppy_value b);
#define PPY_EXACT_OPERATORS X(add) X(sub) X(mul) X(lshift) X(xor) X(or)
PPY_EXACT_OPERATORS
#undef X

ppy_value ppy_multiply_modulo_slowly(ppy_value a, ppy_value b, ppy_value c, ppy_value modulus);
PPY_INLINE ppy_value ppy_multiply_modulo(ppy_value a, ppy_value b, ppy_value c, ppy_value modulus) {
  uint64_t total;
  if (PPY_UNLIKELY(!ppy_is_small(a & b & c) || (int64_t)(a | b | c) < 0 || __builtin_mul_overflow(a >> 1, b >> 1, &total) ||
                   __builtin_add_overflow(total, c >> 1, &total))) {
    return ppy_multiply_modulo_slowly(a, b, c, modulus);
  }
  return PPY_SMALL(total % (modulus >> 1));
}

PPY_INLINE bool ppy_holds_small(ppy_value v) {
  const ppy_bigint *big = PPY_AS(ppy_bigint, v);
  return ppy_is_small(v) || big->size == 0 || ((big->size == 1 || big->size == -1) && big->limbs[0] <= PPY_SMALL_MAX);
}
#define ppy_held_small(v) PPY_SMALL(ppy_int_low_bits(v))

#define ppy_fits_word(v) (ppy_is_small(v) ? (int64_t)(v) > 0 : ppy_is_exactly(v, PPY_CLASS_int) && PPY_AS(ppy_bigint, v)->size == 1)
#define ppy_box_word(a) ((uint64_t)(a) <= PPY_SMALL_MAX ? PPY_SMALL(a) : ppy_int_from_u64(a))
#define ppy_word_add(a, b) ((uint64_t)(a) + (b))
#define ppy_word_sub(a, b) ((uint64_t)(a) - (b))
#define ppy_word_mul(a, b) ((uint64_t)(a) * (b))
#define ppy_word_lshift(a, b) ((uint64_t)(a) << (b))
#define ppy_word_rshift(a, b) ((uint64_t)(a) >> (b))
#define ppy_word_xor(a, b) ((a) ^ (b))
#define ppy_word_or(a, b) ((a) | (b))
#define ppy_word_and(a, b) ((a) & (b))
#define ppy_word_mod(a, b) ((uint64_t)(a) % (b))

#define ppy_raw_add(a, b) ((a) + (b))
#define ppy_raw_sub(a, b) ((a) - (b))
#define ppy_raw_mul(a, b) ((a) * (b))
#define ppy_raw_truediv(a, b) ((a) / (b))
#define ppy_raw_floordiv ppy_float_floordiv
#define ppy_raw_square ppy_float_square
#define ppy_raw_mod ppy_float_mod
#define ppy_raw_neg(a) (-(a))

PPY_INLINE double ppy_float_from_bits(uint64_t bits) {
  union { uint64_t bits; double d; } pun = {bits};
  return pun.d;
}
