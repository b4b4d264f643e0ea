// What the kernel of a parallel loop calls; see compiler/kernel. A kernel runs a chunk of a range
// without the lock, and returns True, or False to give up.
#pragma once

#include "ppy.h"

typedef union {
  int64_t whole;  // also a bool, or an address
  double real;
} ppy_kernel_word;

typedef struct {
  ppy_kernel_word value;  // for a buffer, its items
  int64_t format;         // zero for value words, or else a letter of the array module
  int64_t length;
  int64_t low, high;      // the items that this chunk may touch
  int64_t scale, offset;  // from the kernel: iteration i owns |scale| items from scale*i + offset
} ppy_kernel_input;

typedef struct {
  ppy_kernel_word value;
  bool is_set;
  double *terms;  // of a reduction whose order matters
  int64_t count, capacity;
} ppy_kernel_output;

typedef struct {
  int64_t first, step, count;
  ppy_kernel_input *inputs;
  ppy_kernel_output *outputs;
} ppy_chunk;

#define PPY_CHUNK(chunk) PPY_AS(ppy_chunk, chunk)

#define X(name) PPY_INLINE int64_t ppy_kernel_chunk_##name(ppy_value chunk) { return PPY_CHUNK(chunk)->name; }
X(first) X(step) X(count)
#undef X
#define X(type, name, member) PPY_INLINE type ppy_kernel_input_##name(ppy_value chunk, int64_t i) { return PPY_CHUNK(chunk)->inputs[i].member; }
X(int64_t, int, value.whole) X(int, bool, value.whole) X(double, float, value.real)
X(int64_t, format, format) X(int64_t, length, length) X(int64_t, low, low) X(int64_t, high, high)
#undef X
#define X(type, name, member)                                                                            \
  PPY_INLINE void ppy_kernel_output_##name(ppy_value chunk, int64_t i, int is_set, type value) { \
    PPY_CHUNK(chunk)->outputs[i] = (ppy_kernel_output){{.member = value}, is_set};                       \
  }
X(int64_t, int, whole) X(int, bool, whole) X(int64_t, row, whole) X(double, float, real)
#undef X

PPY_INLINE void ppy_kernel_describe_window(ppy_value chunk, int64_t i, int64_t scale, int64_t offset) {
  PPY_CHUNK(chunk)->inputs[i].scale = scale;
  PPY_CHUNK(chunk)->inputs[i].offset = offset;
}

bool ppy_kernel_grow_terms(ppy_kernel_output *output);
PPY_INLINE int ppy_kernel_add_term(ppy_value chunk, int64_t i, double term) {
  ppy_kernel_output *output = &PPY_CHUNK(chunk)->outputs[i];
  if (PPY_UNLIKELY(output->count == output->capacity) && !ppy_kernel_grow_terms(output)) return 0;
  output->terms[output->count++] = term;
  return 1;
}

// False once a signal has come or another chunk has given up. Both raise the stack's limit.
bool ppy_kernel_must_stop(void);
PPY_INLINE int ppy_kernel_goes_on(ppy_value chunk) { return PPY_LIKELY(ppy_stack_limit != (char *)-1) || !ppy_kernel_must_stop(); }

// Integers. Each operator is valid where its test holds.
#define X(name, result) PPY_INLINE int64_t ppy_kernel_##name(int64_t a, int64_t b) { return result; }
X(add, a + b) X(sub, a - b) X(mul, a * b) X(and, a & b) X(or, a | b) X(xor, a ^ b)
X(lshift, (uint64_t)a << b) X(rshift, a >> (b < 63 ? b : 63))
X(floordiv, a / b - (a % b != 0 && (a ^ b) < 0)) X(mod, a % b + (a % b != 0 && (a ^ b) < 0 ? b : 0))
X(position, a < 0 ? a + b : a)
#undef X
#define X(name, holds) PPY_INLINE int ppy_kernel_##name(int64_t a, int64_t b) { return holds; }
X(add_fits, PPY_FITS(add, a, b)) X(sub_fits, PPY_FITS(sub, a, b)) X(mul_fits, PPY_FITS(mul, a, b))
X(lshift_fits, (uint64_t)b < 63 && ppy_kernel_lshift(a, b) >> b == a) X(rshift_fits, b >= 0)
X(floordiv_fits, b > 0 || (b < 0 && a > -__INT64_MAX__)) X(mod_fits, ppy_kernel_floordiv_fits(a, b))
X(pow_fits, ppy_fits_small(a) && ppy_fits_small(b) && ppy_small_pow(ppy_small(a), ppy_small(b)))
X(less, a < b)
#undef X
PPY_INLINE int64_t ppy_kernel_pow(int64_t a, int64_t b) { return ppy_small_value(ppy_small_pow(ppy_small(a), ppy_small(b))); }

PPY_INLINE int ppy_kernel_compare(int64_t a, int64_t b, int64_t how) {
  return how == PPY_LT ? a < b : how == PPY_LE ? a <= b : how == PPY_EQ ? a == b : how == PPY_NE ? a != b : how == PPY_GT ? a > b : a >= b;
}

PPY_INLINE int ppy_kernel_range_fits(int64_t start, int64_t stop, int64_t step) {
  return step && ppy_fits_small(start) && ppy_fits_small(stop) && ppy_fits_small(step);
}

PPY_INLINE int64_t ppy_kernel_range_count(int64_t start, int64_t stop, int64_t step) {
  int64_t distance = step > 0 ? stop - start : start - stop;
  return distance > 0 ? (distance - 1) / (step > 0 ? step : -step) + 1 : 0;
}

// Conversions.
PPY_INLINE int64_t ppy_kernel_bool_to_int(int b) { return b; }
PPY_INLINE double ppy_kernel_int_to_float(int64_t n) { return n; }
PPY_INLINE int ppy_kernel_float_holds(int64_t n) { return (uint64_t)n + ((uint64_t)1 << 53) <= (uint64_t)1 << 54; }
PPY_INLINE double ppy_kernel_magnitude(double d) { return __builtin_fabs(d); }
PPY_INLINE int ppy_kernel_is_finite(double d) { return __builtin_isfinite(d); }
PPY_INLINE int ppy_kernel_int_holds(double d) { return __builtin_fabs(d) < 0x1p62; }
PPY_INLINE int64_t ppy_kernel_round_int(double d) { return d; }
PPY_INLINE int64_t ppy_kernel_round_floor(double d) { return (int64_t)d - (d < (int64_t)d); }
PPY_INLINE int64_t ppy_kernel_round_ceil(double d) { return (int64_t)d + (d > (int64_t)d); }

// Items. A load is valid where its test holds, and a store reports whether it could be made.
#define PPY_ITEM(type) (((type *)data)[at])
#define PPY_ITEM_ARGUMENTS int64_t data, int64_t format, int64_t at

PPY_INLINE int ppy_kernel_within(int64_t position, int64_t low, int64_t high) { return (uint64_t)position - low < (uint64_t)high - low; }
PPY_INLINE int64_t ppy_kernel_load_row(int64_t data, int64_t at) { return PPY_ITEM(ppy_value); }
PPY_INLINE int64_t ppy_kernel_row_length(int64_t row) { return PPY_AS(ppy_list, row)->length; }
PPY_INLINE int64_t ppy_kernel_row_data(int64_t row) { return (int64_t)PPY_AS(ppy_list, row)->items; }

PPY_INLINE int ppy_kernel_holds_bool(PPY_ITEM_ARGUMENTS) { return !format && ppy_is_bool(PPY_ITEM(ppy_value)); }
PPY_INLINE int ppy_kernel_load_bool(PPY_ITEM_ARGUMENTS) { return PPY_ITEM(ppy_value) == PPY_TRUE; }

PPY_INLINE int ppy_kernel_holds_float(PPY_ITEM_ARGUMENTS) { return format ? format == 'd' || format == 'f' : ppy_is_exact_float(PPY_ITEM(ppy_value)); }
PPY_INLINE double ppy_kernel_load_float(PPY_ITEM_ARGUMENTS) {
  return !format ? ppy_float_value(PPY_ITEM(ppy_value)) : format == 'd' ? PPY_ITEM(double) : PPY_ITEM(float);
}

PPY_INLINE int ppy_kernel_holds_int(PPY_ITEM_ARGUMENTS) { return format ? format != 'd' && format != 'f' : ppy_is_small(PPY_ITEM(ppy_value)); }
PPY_INLINE int64_t ppy_kernel_load_int(PPY_ITEM_ARGUMENTS) {
  if (!format) return ppy_small_value(PPY_ITEM(ppy_value));
#define X(letter, type) if (format == letter) return PPY_ITEM(type);
  X('q', int64_t) PPY_PACKED_WORDS(X)
#undef X
  __builtin_unreachable();
}

// A word that holds a reference would need a release.
PPY_INLINE int ppy_kernel_store_word(int64_t data, int64_t at, ppy_value word) {
  return !ppy_is_pointer(PPY_ITEM(ppy_value)) && (PPY_ITEM(ppy_value) = word, 1);
}

PPY_INLINE int ppy_kernel_store_float(PPY_ITEM_ARGUMENTS, double d) {
  if (format) return d == d && (format == 'd' ? (PPY_ITEM(double) = d, 1) : format == 'f' && (PPY_ITEM(float) = d, 1));
  uint64_t biased = (ppy_kernel_word){.real = d}.whole + PPY_FLOAT_BIAS, word = biased << 4 | biased >> 60;
  return ppy_is_inline_float(word) && ppy_kernel_store_word(data, at, word);
}

PPY_INLINE int ppy_kernel_store_int(PPY_ITEM_ARGUMENTS, int64_t n) {
  if (!format) return ppy_fits_small(n) && ppy_kernel_store_word(data, at, ppy_small(n));
#define X(letter, type) if (format == letter) return (type)n == n && (PPY_ITEM(type) = n, 1);
  X('q', int64_t) PPY_PACKED_WORDS(X)
#undef X
  return ppy_kernel_store_float(data, format, at, n);
}

PPY_INLINE int ppy_kernel_store_bool(PPY_ITEM_ARGUMENTS, int b) {
  return format ? ppy_kernel_store_int(data, format, at, b) : ppy_kernel_store_word(data, at, ppy_bool(b));
}
