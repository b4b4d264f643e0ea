// The elements of NumPy's arrays, and arithmetic on its scalars, without the interpreter. See
// compiler/lower/scalars.go.
//
// A scalar is a kind and a double, which holds every integer that is handled here. Whatever NumPy
// would warn of, refuse or promote in a rarer way has no kind, and goes to NumPy itself.
#pragma once

#include "ppy.h"

// NumPy's own are one more than its type numbers.
enum {
  PPY_NO_SCALAR, PPY_SCALAR_BOOL, PPY_SCALAR_INT8, PPY_SCALAR_UINT8, PPY_SCALAR_INT16, PPY_SCALAR_UINT16, PPY_SCALAR_INT32,
  PPY_SCALAR_UINT32, PPY_SCALAR_INT64, PPY_SCALAR_FLOAT32 = 12, PPY_SCALAR_FLOAT64, PPY_SCALAR_INT, PPY_SCALAR_FLOAT,
};
// clang-format off
#define PPY_ELEMENT_TYPES(X) \
  X(INT64, int64_t) X(FLOAT32, float) X(UINT8, uint8_t) X(INT32, int32_t) X(INT8, int8_t) X(INT16, int16_t) \
  X(UINT16, uint16_t) X(UINT32, uint32_t)
// clang-format on

// The operators after the comparisons, as the lowering numbers them.
enum { PPY_ADD = PPY_GE + 1, PPY_SUB, PPY_MUL, PPY_TRUEDIV, PPY_FLOORDIV, PPY_MOD, PPY_POW, PPY_AND, PPY_OR, PPY_XOR, PPY_RSHIFT };

// The start of PyArrayObject and of its descriptor, which NumPy keeps stable.
typedef struct {
  void *head[2];
  char *data;
  int dimensions;
  int64_t *lengths, *strides;
  void *base;
  struct { void *head[3]; char kind, letter, byte_order, unused; int number; } *type;
  uint32_t flags;
} ppy_ndarray;

// The start of the interpreter's array.array, whose items are Python's own numbers.
typedef struct {
  void *head[2];
  int64_t length;
  char *data;
  int64_t capacity;
  struct { char letter; int size; } *type;
} ppy_plain_array;

// The classes of their proxies. Each is zero until one has crossed.
extern uint32_t ppy_ndarray_class, ppy_plain_array_class;
// The descriptors that nearly every array of float64, and of int64, has.
extern void *ppy_usual_types[2];

#define PPY_NDARRAY(proxy) ((ppy_ndarray *)PPY_FIELD(proxy, 1))
#define PPY_PLAIN_ARRAY(proxy) ((ppy_plain_array *)PPY_FIELD(proxy, 1))
#define PPY_IS_NDARRAY(v) PPY_LIKELY(ppy_is_exactly(v, ppy_ndarray_class))
#define PPY_NO_INDEX (-__INT64_MAX__)
#define PPY_EXACT_LIMIT 0x1p53

PPY_INLINE int ppy_array_is_one(ppy_value v) { return PPY_IS_NDARRAY(v) ? PPY_NDARRAY(v)->dimensions > 0 : ppy_is_exactly(v, ppy_plain_array_class); }

PPY_INLINE int ppy_array_has(ppy_value v, int64_t index) {
  return PPY_IS_NDARRAY(v) ? PPY_NDARRAY(v)->dimensions && index < PPY_NDARRAY(v)->lengths[0] : index < PPY_PLAIN_ARRAY(v)->length;
}

// How an array stores its elements, as the kind of NumPy's that is stored so.
PPY_INLINE int64_t ppy_array_storage(ppy_value v) {
  if (PPY_IS_NDARRAY(v)) {
    if (PPY_LIKELY(PPY_NDARRAY(v)->type == ppy_usual_types[0])) return PPY_SCALAR_FLOAT64;
    if (PPY_LIKELY(PPY_NDARRAY(v)->type == ppy_usual_types[1])) return PPY_SCALAR_INT64;
    return PPY_NDARRAY(v)->type->byte_order == '>' ? PPY_NO_SCALAR : PPY_NDARRAY(v)->type->number + 1;
  }
  char letter = PPY_PLAIN_ARRAY(v)->type->letter;
  return letter == 'd' ? PPY_SCALAR_FLOAT64 : letter == 'q' ? PPY_SCALAR_INT64 : letter == 'B' ? PPY_SCALAR_UINT8 : letter == 'b' ? PPY_SCALAR_INT8 : 0;
}

PPY_INLINE int64_t ppy_array_next(int64_t index) { return index + 1; }
PPY_INLINE int64_t ppy_array_index(ppy_value v) { return PPY_LIKELY(ppy_is_small(v)) ? ppy_small_value(v) : PPY_NO_INDEX; }

PPY_INLINE bool ppy_array_step(const ppy_ndarray *array, int dimension, int64_t index, char **address) {
  int64_t length = array->lengths[dimension];
  if (PPY_UNLIKELY((uint64_t)index >= (uint64_t)length) && (index >= 0 || (index += length) < 0)) return false;
  *address += index * array->strides[dimension];
  return true;
}

// The address of an element, given that many indexes, or zero.
PPY_INLINE int64_t ppy_array_address(ppy_value v, int64_t count, int64_t i, int64_t j, int64_t k) {
  if (!PPY_IS_NDARRAY(v)) {
    bool is_inside = count == 1 && ppy_is_exactly(v, ppy_plain_array_class) && (uint64_t)i < (uint64_t)PPY_PLAIN_ARRAY(v)->length;
    return is_inside ? (int64_t)PPY_PLAIN_ARRAY(v)->data + i * PPY_PLAIN_ARRAY(v)->type->size : 0;
  }
  if (PPY_UNLIKELY(PPY_NDARRAY(v)->dimensions != count)) return 0;
  const ppy_ndarray *array = PPY_NDARRAY(v);
  char *address = array->data;
  bool is_inside = ppy_array_step(array, 0, i, &address) && (count < 2 || ppy_array_step(array, 1, j, &address)) &&
                   (count < 3 || ppy_array_step(array, 2, k, &address));
  if (PPY_UNLIKELY(!is_inside)) return 0;
  if (!address) __builtin_unreachable();
  return (int64_t)address;
}

#define PPY_UNALIGNED(type, address) (((struct __attribute__((packed)) { type item; } *)(address))->item)

// The kind of an ndarray's element that is stored so.
PPY_INLINE int64_t ppy_scalar_kind_at(int64_t address, int64_t kind) {
  if (PPY_LIKELY(kind == PPY_SCALAR_FLOAT64)) return kind;
  if (PPY_LIKELY(kind == PPY_SCALAR_INT64 && __builtin_fabs((double)PPY_UNALIGNED(int64_t, address)) < PPY_EXACT_LIMIT)) return kind;
  return (uint64_t)kind < PPY_SCALAR_INT64 || kind == PPY_SCALAR_FLOAT32 ? kind : PPY_NO_SCALAR;
}

PPY_INLINE int64_t ppy_array_kind(ppy_value v, int64_t address) {
  int64_t kind = PPY_LIKELY(address) ? ppy_scalar_kind_at(address, ppy_array_storage(v)) : PPY_NO_SCALAR;
  return PPY_IS_NDARRAY(v) || !kind ? kind : kind == PPY_SCALAR_FLOAT64 ? PPY_SCALAR_FLOAT : PPY_SCALAR_INT;
}

// What a loop over an ndarray of one dimension reads once: its length, data, stride and storage. Of
// anything else, each is zero. The loop holds NumPy's own iterator, which forbids resizing.
PPY_INLINE int64_t ppy_array_part(ppy_value v, int64_t which) {
  if (!PPY_IS_NDARRAY(v) || PPY_NDARRAY(v)->dimensions != 1) return 0;
  const ppy_ndarray *array = PPY_NDARRAY(v);
  return which == 0 ? array->lengths[0] : which == 1 ? (int64_t)array->data : which == 2 ? array->strides[0] : ppy_array_storage(v);
}

PPY_INLINE int ppy_array_is_before(int64_t index, int64_t length) { return index < length; }
PPY_INLINE int64_t ppy_array_offset(int64_t data, int64_t stride, int64_t index) { return data + index * stride; }

PPY_INLINE double ppy_scalar_at(int64_t address, int64_t kind) {
  if (PPY_LIKELY(kind == PPY_SCALAR_FLOAT64)) return PPY_UNALIGNED(double, address);
  if (PPY_LIKELY(kind == PPY_SCALAR_INT64)) return PPY_UNALIGNED(int64_t, address);
#define X(name, type) if (kind == PPY_SCALAR_##name) return PPY_UNALIGNED(type, address);
  PPY_ELEMENT_TYPES(X)
#undef X
  return kind == PPY_SCALAR_BOOL && *(char *)address;
}

PPY_INLINE double ppy_array_load(ppy_value v, int64_t address, int64_t kind) {
  return PPY_LIKELY(kind) ? ppy_scalar_at(address, PPY_IS_NDARRAY(v) ? kind : ppy_array_storage(v)) : 0;
}

PPY_INLINE bool ppy_scalar_is_whole(int64_t kind) { return (kind && kind <= PPY_SCALAR_INT64) || kind == PPY_SCALAR_INT; }
PPY_INLINE bool ppy_scalar_is_finite(double x) { return __builtin_fabs(x) < __builtin_inf(); }

PPY_INLINE bool ppy_scalar_fits(int64_t kind, double x) {
  static const double lowest[] = {0, 0, -0x1p7, 0, -0x1p15, 0, -0x1p31, 0}, beyond[] = {0, 2, 0x1p7, 0x1p8, 0x1p15, 0x1p16, 0x1p31, 0x1p32};
  return kind >= PPY_SCALAR_INT64 ? __builtin_fabs(x) < PPY_EXACT_LIMIT : x >= lowest[kind] && x < beyond[kind];
}

// Reports whether it has stored the scalar.
PPY_INLINE int ppy_array_store(ppy_value v, int64_t address, int64_t kind, double x) {
  const uint32_t writeable = 0x400, warns_on_write = 1u << 31;
  if (PPY_UNLIKELY(!address || !kind)) return 0;
  if (PPY_UNLIKELY(PPY_IS_NDARRAY(v) ? (PPY_NDARRAY(v)->flags & (writeable | warns_on_write)) != writeable : kind == PPY_SCALAR_BOOL)) return 0;
  int64_t stored = ppy_array_storage(v);
  if (PPY_LIKELY(stored == PPY_SCALAR_FLOAT64)) return PPY_UNALIGNED(double, address) = ppy_without_serial(x), 1;
  if (PPY_LIKELY(stored == PPY_SCALAR_INT64 && kind == stored)) return PPY_UNALIGNED(int64_t, address) = (int64_t)x, 1;
  if (stored == PPY_SCALAR_BOOL) return *(char *)address = x != 0, 1;
  if (stored == PPY_SCALAR_FLOAT32 ? !ppy_scalar_is_finite((float)x) : (uint64_t)stored > PPY_SCALAR_INT64 || !ppy_scalar_is_whole(kind) || !ppy_scalar_fits(stored, x)) return 0;
#define X(name, type) if (stored == PPY_SCALAR_##name) return PPY_UNALIGNED(type, address) = (type)x, 1;
  PPY_ELEMENT_TYPES(X)
#undef X
  return 0;
}

__attribute__((pure)) int64_t ppy_scalar_kind_of_object(ppy_value v);
__attribute__((pure)) double ppy_scalar_value_of_object(ppy_value v, int64_t kind);

// The word may be PPY_NULL.
PPY_INLINE int64_t ppy_scalar_kind(ppy_value v) {
  if (ppy_is_inline_float(v)) return PPY_SCALAR_FLOAT;
  if (ppy_is_small(v)) return ppy_float_holds(v) ? PPY_SCALAR_INT : PPY_NO_SCALAR;
  return v && ppy_is_pointer(v) ? ppy_scalar_kind_of_object(v) : PPY_NO_SCALAR;
}

PPY_INLINE double ppy_scalar_value(ppy_value v, int64_t kind) {
  return ppy_is_inline_float(v) ? ppy_inline_float_value(v) : ppy_is_small(v) ? ppy_small_to_float(v) : kind ? ppy_scalar_value_of_object(v, kind) : 0;
}

ppy_value ppy_scalar_box(int64_t kind, double x);

PPY_INLINE int ppy_scalar_is_known(int64_t kind) { return kind != PPY_NO_SCALAR; }
PPY_INLINE int ppy_scalar_is_integer(int64_t kind) { return kind != PPY_SCALAR_BOOL && ppy_scalar_is_whole(kind); }
PPY_INLINE int ppy_scalar_truncates(int64_t kind, double x) { return kind && __builtin_fabs(x) < PPY_EXACT_LIMIT; }
PPY_INLINE int64_t ppy_scalar_truncated(double x) { return (int64_t)x; }
PPY_INLINE int64_t ppy_scalar_index(int64_t kind, double x) {
  return PPY_LIKELY(kind == PPY_SCALAR_INT64) || ppy_scalar_is_integer(kind) ? (int64_t)x : PPY_NO_INDEX;
}
PPY_INLINE int ppy_scalar_truth(double x) { return x != 0; }

PPY_INLINE int64_t ppy_scalar_compared_kind(int64_t a, int64_t b) { return a >= PPY_SCALAR_INT && b >= PPY_SCALAR_INT ? PPY_SCALAR_FLOAT64 : a; }

// The kind in which an operator works on two scalars. Python's own numbers yield to NumPy's.
PPY_INLINE int64_t ppy_scalar_common(int64_t operator, int64_t a, int64_t b) {
  if (PPY_LIKELY(a == PPY_SCALAR_FLOAT64 ? b : b == PPY_SCALAR_FLOAT64 && a)) return PPY_SCALAR_FLOAT64;
  if (PPY_LIKELY(a == PPY_SCALAR_INT64 ? b == a || b == PPY_SCALAR_INT : b == PPY_SCALAR_INT64 && a == PPY_SCALAR_INT)) {
    return operator == PPY_TRUEDIV ? PPY_SCALAR_FLOAT64 : PPY_SCALAR_INT64;
  }
  int64_t low = a < b ? a : b, high = a < b ? b : a;
  if (!low) return PPY_NO_SCALAR;
  if (low >= PPY_SCALAR_INT) return operator <= PPY_GE ? PPY_NO_SCALAR : operator == PPY_TRUEDIV ? PPY_SCALAR_FLOAT : high;
  if (low == PPY_SCALAR_FLOAT32) return low;
  if (high == PPY_SCALAR_FLOAT32) return low <= PPY_SCALAR_UINT16 ? high : PPY_SCALAR_FLOAT64;
  if (high == PPY_SCALAR_FLOAT || operator <= PPY_GE) return PPY_SCALAR_FLOAT64;
  if (high == PPY_SCALAR_BOOL) return operator >= PPY_AND && operator <= PPY_XOR ? high : PPY_NO_SCALAR;
  if (operator == PPY_TRUEDIV) return PPY_SCALAR_FLOAT64;
  if (high == PPY_SCALAR_INT) return low == PPY_SCALAR_BOOL ? (operator == PPY_POW ? PPY_NO_SCALAR : PPY_SCALAR_INT64) : low;
  return low == high || low == PPY_SCALAR_BOOL || high == PPY_SCALAR_INT64 ? high : PPY_NO_SCALAR;
}

// A NaN stands for a result that is not computed here.
PPY_INLINE double ppy_scalar_on_integers(int64_t operator, int64_t x, int64_t y) {
  switch (operator) {
    case PPY_FLOORDIV: return y > 0 ? x / y - (x % y < 0) : __builtin_nan("");
    case PPY_MOD: return y > 0 ? x % y + (x % y < 0 ? y : 0) : __builtin_nan("");
    case PPY_POW: return y == 2 ? (double)x * x : __builtin_nan("");
    case PPY_AND: return x & y;
    case PPY_OR: return x | y;
    case PPY_XOR: return x ^ y;
    default: return y >= 0 && y < 8 ? x >> y : __builtin_nan("");
  }
}

PPY_INLINE double ppy_scalar_apply(int64_t operator, int64_t common, double x, double y) {
  if (PPY_UNLIKELY(common == PPY_SCALAR_FLOAT32)) x = (float)x, y = (float)y;
  double result;
  switch (operator) {
    case PPY_LT: return x < y;
    case PPY_LE: return x <= y;
    case PPY_EQ: return x == y;
    case PPY_NE: return x != y;
    case PPY_GT: return x > y;
    case PPY_GE: return x >= y;
    case PPY_ADD: result = x + y; break;
    case PPY_SUB: result = x - y; break;
    case PPY_MUL: result = x * y; break;
    case PPY_TRUEDIV: result = x / y; break;
    default:
      if (ppy_scalar_is_whole(common)) return ppy_scalar_on_integers(operator, (int64_t)x, (int64_t)y);
      return operator == PPY_POW && y == 2 && common != PPY_SCALAR_FLOAT32 ? ppy_float_square(x) : __builtin_nan("");
  }
  if (PPY_LIKELY(common == PPY_SCALAR_FLOAT64)) return result;
  if (common == PPY_SCALAR_FLOAT32) return (float)result;
  return operator == PPY_MUL && common != PPY_SCALAR_FLOAT ? result + 0.0 : result;  // an integer has no negative zero
}

// The kind of an operator's result, if that is what NumPy gives without a warning.
PPY_INLINE int64_t ppy_scalar_result(int64_t operator, int64_t common, double x, double y, double result) {
  if (operator <= PPY_GE) {
    bool overflows = common == PPY_SCALAR_FLOAT32 && (__builtin_fabs(x) > __FLT_MAX__ || __builtin_fabs(y) > __FLT_MAX__);
    return common && !overflows ? PPY_SCALAR_BOOL : PPY_NO_SCALAR;
  }
  if (PPY_LIKELY(common == PPY_SCALAR_FLOAT64)) {
    return PPY_LIKELY(ppy_scalar_is_finite(result)) || (operator <= PPY_TRUEDIV && (x != x || y != y)) ? common : PPY_NO_SCALAR;
  }
  if (PPY_LIKELY(common == PPY_SCALAR_INT64)) return PPY_LIKELY(__builtin_fabs(result) < PPY_EXACT_LIMIT) ? common : PPY_NO_SCALAR;
  if (common == PPY_SCALAR_FLOAT32 && __builtin_fabs(y) > __FLT_MAX__) return PPY_NO_SCALAR;
  if (!ppy_scalar_is_whole(common)) return ppy_scalar_is_finite(result) ? common : PPY_NO_SCALAR;
  bool operands_fit = common >= PPY_SCALAR_INT64 || (ppy_scalar_fits(common, x) && ppy_scalar_fits(common, y));
  return operands_fit && ppy_scalar_fits(common, result) ? common : PPY_NO_SCALAR;
}

// Negation, or the absolute value.
PPY_INLINE double ppy_scalar_apply_sign(int64_t is_absolute, int64_t kind, double x) {
  return is_absolute ? __builtin_fabs(x) : ppy_scalar_is_whole(kind) ? 0 - x : -x;
}

PPY_INLINE int64_t ppy_scalar_sign_result(int64_t kind, double result) {
  return kind == PPY_SCALAR_BOOL || (ppy_scalar_is_whole(kind) && !ppy_scalar_fits(kind, result)) ? PPY_NO_SCALAR : kind;
}
