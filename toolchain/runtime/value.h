// The value word: a small integer, a float, a singleton or a pointer to an object.
//
//   ...1  63-bit integer       ..10  float       .100  singleton       .000  pointer
#pragma once

typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
typedef __SIZE_TYPE__ size_t;
#ifndef bool
#define bool _Bool
#define true 1
#define false 0
#endif

#define PPY_COLD __attribute__((cold, noinline))
#define PPY_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PPY_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#ifdef __clang__
#define PPY_UNOPTIMISED __attribute__((optnone, noinline))
// Without lines of its own, inlined code counts towards the line of the source that it serves.
#define PPY_INLINE static inline __attribute__((always_inline, unused, nodebug))
#define PPY_FAST_MATH _Pragma("clang fp reassociate(on) reciprocal(on) contract(on)")
#else
#define PPY_INLINE static inline __attribute__((always_inline, unused))
#define PPY_FAST_MATH
#define PPY_UNOPTIMISED __attribute__((optimize("O0")))
#endif
// A constant that several objects define, of which the linker keeps one.
#define PPY_SHARED __attribute__((weak, aligned(8)))

typedef uint64_t ppy_value;

// No value: an unset variable or field, or the result of a call that raised.
#define PPY_NULL ((ppy_value)0)
#define PPY_NONE ((ppy_value)0x04)
#define PPY_NOT_IMPLEMENTED ((ppy_value)0x0c)
#define PPY_FALSE ((ppy_value)0x14)
#define PPY_TRUE ((ppy_value)0x1c)
#define PPY_ELLIPSIS ((ppy_value)0x24)
// What an exhausted iterator gives.
#define PPY_DONE ((ppy_value)0x2c)
// An argument that was not passed, or a key that was not found.
#define PPY_MISSING ((ppy_value)0x34)

typedef struct {
  uint32_t count;
  uint32_t class_id;
} ppy_object;

// Static objects are counted like any other, from a number that never falls to zero.
#define PPY_STATIC_COUNT (1u << 30)
#define PPY_STATIC_HEAD(class_id) {PPY_STATIC_COUNT, class_id}

// The classes that C knows by number. The library completes each with @native_class(name).
// clang-format off
#define PPY_NATIVE_CLASSES(X) \
  X(object) X(type) X(NoneType) X(NotImplementedType) X(ellipsis) X(bool) X(int) X(float) \
  X(str) X(bytes) X(bytearray) X(tuple) X(list) X(dict) X(set) X(frozenset) \
  X(function) X(method) X(cell) X(module) X(generator) X(coroutine) X(async_generator) \
  X(property) X(staticmethod) X(classmethod) X(super) X(traceback) \
  X(BaseException) X(AttributeError) X(BufferError) X(GeneratorExit) X(ImportError) X(IndexError) \
  X(KeyError) X(KeyboardInterrupt) X(MemoryError) X(NameError) X(OSError) X(OverflowError) \
  X(RecursionError) X(RuntimeError) X(StopAsyncIteration) X(StopIteration) X(TypeError) \
  X(UnboundLocalError) X(ValueError) X(ZeroDivisionError)
// clang-format on

enum {
  PPY_NO_CLASS,
#define X(name) PPY_CLASS_##name,
  PPY_NATIVE_CLASSES(X)
#undef X
  PPY_FIRST_PROGRAM_CLASS
};

#define PPY_SMALL_MAX ((int64_t)0x3fffffffffffffff)
#define PPY_SMALL_MIN (-PPY_SMALL_MAX - 1)
#define PPY_SMALL(n) ((ppy_value)(n) << 1 | 1)

PPY_INLINE bool ppy_is_small(ppy_value v) { return v & 1; }
PPY_INLINE bool ppy_fits_small(int64_t n) { return n >= PPY_SMALL_MIN && n <= PPY_SMALL_MAX; }
PPY_INLINE ppy_value ppy_small(int64_t n) { return PPY_SMALL(n); }
PPY_INLINE int64_t ppy_small_value(ppy_value v) { return (int64_t)v >> 1; }

PPY_INLINE ppy_value ppy_bool(bool b) { return b ? PPY_TRUE : PPY_FALSE; }
PPY_INLINE bool ppy_is_bool(ppy_value v) { return (v | 8) == PPY_TRUE; }

// True of PPY_NULL as well.
PPY_INLINE bool ppy_is_pointer(ppy_value v) { return (v & 7) == 0; }
#define PPY_AS(type, v) ((type *)(v))
#define PPY_HEAD(v) PPY_AS(ppy_object, v)

// Whether v is a pointer to an object of exactly that class.
PPY_INLINE bool ppy_is_exactly(ppy_value v, uint32_t class_id) {
  return ppy_is_pointer(v) && PPY_HEAD(v)->class_id == class_id;
}

// A float is its own word when its exponent's top four bits are 0000, 0111, 1000 or 1111: zero,
// infinity, NaN and every magnitude from 1e-38 to 1e38. The bias turns just those into the tag.
// The rest, and instances of subclasses, are boxed.
typedef struct {
  ppy_object head;
  double value;
} ppy_float_box;

#define PPY_FLOAT_BIAS (((uint64_t)1 << 59) + ((uint64_t)2 << 60))

PPY_COLD ppy_value ppy_box_float(double d);

PPY_INLINE bool ppy_is_inline_float(ppy_value v) { return (v & 3) == 2; }

PPY_INLINE double ppy_inline_float_value(ppy_value v) {
  union { uint64_t bits; double d; } pun = {(v >> 4 | v << 60) - PPY_FLOAT_BIAS};
  return pun.d;
}

PPY_INLINE ppy_value ppy_float(double d) {
  union { double d; uint64_t bits; } pun = {d};
  uint64_t biased = pun.bits + PPY_FLOAT_BIAS;
  ppy_value word = biased << 4 | biased >> 60;
  return PPY_LIKELY(ppy_is_inline_float(word)) ? word : ppy_box_float(d);
}

PPY_INLINE bool ppy_is_exact_float(ppy_value v) {
  return PPY_LIKELY(ppy_is_inline_float(v)) || ppy_is_exactly(v, PPY_CLASS_float);
}

// v is a float, or an instance of a subclass.
PPY_INLINE double ppy_float_value(ppy_value v) {
  return PPY_LIKELY(v & 2) ? ppy_inline_float_value(v) : PPY_AS(ppy_float_box, v)->value;
}

// The comparisons, in the order of their slots.
enum { PPY_LT, PPY_LE, PPY_EQ, PPY_NE, PPY_GT, PPY_GE };

// Whether a comparison holds of two things whose order is negative, zero or positive.
PPY_INLINE bool ppy_order_satisfies(int64_t order, int comparison) {
  // A bit for each comparison that holds of: less, equal, greater.
  return (order < 0 ? 0x0b : order == 0 ? 0x26 : 0x38) >> comparison & 1;
}
