// Making and comparing ints, and their sums and products.
#include "ppy.h"

#include <math.h>
#include <string.h>

#include "bigint.h"

static size_t bigint_size(int64_t capacity) { return sizeof(ppy_bigint) + capacity * sizeof(limb); }

static void clear_int(ppy_value self) { ppy_free((void *)self, bigint_size(PPY_AS(ppy_bigint, self)->capacity)); }

static int compare_ints(ppy_value left, ppy_value right, int comparison) {
  return ppy_order_satisfies(ppy_int_order(left, right), comparison);
}

const ppy_layout ppy_int_layout = {.clear = clear_int, .hash = ppy_int_hash, .compare = compare_ints};

ppy_bigint *ppy_bigint_alloc(int64_t capacity) {
  if (PPY_UNLIKELY(capacity > __INT32_MAX__)) return (ppy_bigint *)ppy_raise_no_memory();
  if (capacity == 0) capacity = 1;
  ppy_bigint *big = ppy_new_plain(PPY_CLASS_int, bigint_size(capacity));
  if (big) big->capacity = capacity;
  return big;
}

ppy_value ppy_bigint_finish(ppy_bigint *big, int64_t count, bool negative) {
  count = ppy_limbs_trim(big->limbs, count);
  // A short result of long operands must not keep their room.
  if (count <= 1 || big->capacity > 2 * count + 8) {
    ppy_value fitted = ppy_int_from_limbs(big->limbs, count, negative);
    clear_int((ppy_value)big);
    return fitted;
  }
  big->size = negative ? -count : count;
  return (ppy_value)big;
}

ppy_value ppy_int_from_limbs(const limb *limbs, int64_t count, bool negative) {
  count = ppy_limbs_trim(limbs, count);
  if (count <= 1) return int_from_double_limb(count ? limbs[0] : 0, negative);
  ppy_bigint *big = ppy_bigint_alloc(count);
  if (!big) return PPY_NULL;
  memcpy(big->limbs, limbs, count * sizeof(limb));
  big->size = negative ? -count : count;
  return (ppy_value)big;
}

ppy_value ppy_int_from_i64(int64_t n) { return int_from_double_limb(n < 0 ? -(limb)n : (limb)n, n < 0); }
ppy_value ppy_int_from_u64(uint64_t n) { return int_from_double_limb(n, false); }

ppy_value ppy_int_exact(ppy_value n) {
  if (ppy_is_small(n) || ppy_is_exactly(n, PPY_CLASS_int)) return ppy_retain(n);
  VIEW_INT(view, n);
  return ppy_int_from_limbs(view.limbs, view.count, view.negative);
}

ppy_value ppy_int_of_subclass(ppy_value cls, ppy_value n) {
  uint32_t id = ppy_subclass_id(cls, PPY_CLASS_int);
  if (!id) return PPY_NULL;
  if (id == PPY_CLASS_bool) return ppy_raise(PPY_CLASS_TypeError, "int.__new__(bool) is not safe, use bool.__new__()");
  VIEW_INT(view, n);
  ppy_bigint *big = ppy_bigint_alloc(view.count);
  if (!big) return PPY_NULL;
  memcpy(big->limbs, view.limbs, big->capacity * sizeof(limb));
  big->size = view.negative ? -view.count : view.count;
  big->head.class_id = id;
  return (ppy_value)big;
}

bool ppy_int_as_i64(ppy_value n, int64_t *result) {
  VIEW_INT(view, n);
  if (view.count > 1 || view.limbs[0] > (limb)__INT64_MAX__ + view.negative) return false;
  *result = view.negative ? -view.limbs[0] : view.limbs[0];
  return true;
}

double ppy_int_fraction(ppy_value n, int64_t *exponent) {
  VIEW_INT(view, n);
  int64_t last = view.count - 1;
  int shift = __builtin_clzll(view.limbs[last]);
  double_limb top = ((double_limb)view.limbs[last] << 64 | (last ? view.limbs[last - 1] : 0)) << shift;
  // The lowest bit stands for all that is dropped, so that converting rounds only once.
  bool inexact = (limb)top != 0 || ppy_limbs_trim(view.limbs, last - 1) > 0;
  *exponent = view.count * 64 - shift;
  return (double)((limb)(top >> 64) | inexact) * 0x1p-64;
}

double ppy_int_to_double(ppy_value n) {
  if (ppy_is_small(n)) return ppy_small_value(n);
  VIEW_INT(view, n);
  double magnitude = view.limbs[0];
  if (view.count > 1) {
    int64_t exponent;
    double fraction = ppy_int_fraction(n, &exponent);
    magnitude = exponent > 1024 ? INFINITY : ldexp(fraction, exponent);
    if (isinf(magnitude)) {
      ppy_raise(PPY_CLASS_OverflowError, "int too large to convert to float");
      return -1;
    }
  }
  return view.negative ? -magnitude : magnitude;
}

ppy_value ppy_int_from_double(double d) {
  if (PPY_LIKELY(fabs(d) < 0x1p62)) return ppy_small((int64_t)d);
  if (isnan(d)) return ppy_raise(PPY_CLASS_ValueError, "cannot convert float NaN to integer");
  if (isinf(d)) return ppy_raise(PPY_CLASS_OverflowError, "cannot convert float infinity to integer");
  int exponent;
  int64_t mantissa = frexp(d, &exponent) * 0x1p53;
  return ppy_int_lshift(ppy_small(mantissa), ppy_small(exponent - 53));
}

int64_t ppy_int_sign(ppy_value n) {
  VIEW_INT(view, n);
  return view.negative ? -1 : view.count != 0;
}

PPY_INLINE int64_t order_magnitudes(const int_view *a, const int_view *b) {
  return a->count != b->count ? a->count - b->count : ppy_limbs_order(a->limbs, b->limbs, a->count);
}

int64_t ppy_int_order(ppy_value a, ppy_value b) {
  VIEW_INT(x, a);
  VIEW_INT(y, b);
  if (x.negative != y.negative) return x.negative ? -1 : 1;
  return x.negative ? order_magnitudes(&y, &x) : order_magnitudes(&x, &y);
}

int64_t ppy_int_hash(ppy_value n) {
  if (ppy_is_small(n)) return ppy_small_hash(ppy_small_value(n));
  VIEW_INT(view, n);
  limb residue = 0;
  for (int64_t i = view.count - 1; i >= 0; i--) {
    // 2**64 is 8 modulo the prime.
    double_limb sum = (double_limb)residue * 8 + view.limbs[i];
    residue = ((limb)sum & PPY_HASH_MODULUS) + (limb)(sum >> 61);
    if (residue >= PPY_HASH_MODULUS) residue -= PPY_HASH_MODULUS;
  }
  return ppy_signed_hash(residue, view.negative);
}

ppy_value ppy_int_neg(ppy_value n) {
  VIEW_INT(view, n);
  return ppy_int_from_limbs(view.limbs, view.count, !view.negative);
}

ppy_value ppy_int_abs(ppy_value n) { return ppy_int_sign(n) < 0 ? ppy_int_neg(n) : ppy_int_exact(n); }
ppy_value ppy_int_invert(ppy_value n) { return ppy_int_sub(ppy_small(-1), n); }

static __attribute__((noinline)) ppy_value add_signed(ppy_value a, ppy_value b, bool subtract) {
  VIEW_INT(x, a);
  VIEW_INT(y, b);
  y.negative ^= subtract;
  const int_view *larger = &x, *smaller = &y;
  if (order_magnitudes(&x, &y) < 0) larger = &y, smaller = &x;
  bool same_sign = x.negative == y.negative;
  int64_t count = larger->count;
  if (count <= 1) {
    double_limb first = larger->limbs[0], second = smaller->limbs[0];
    return int_from_double_limb(same_sign ? first + second : first - second, larger->negative);
  }
  ppy_bigint *sum = ppy_bigint_alloc(count + 1);
  if (!sum) return PPY_NULL;
  sum->limbs[count] = (same_sign ? ppy_limbs_add : ppy_limbs_sub)(sum->limbs, larger->limbs, count, smaller->limbs,
                                                                  smaller->count);
  return ppy_bigint_finish(sum, count + 1, larger->negative);
}

ppy_value ppy_int_add(ppy_value a, ppy_value b) {
  double_limb x, y;
  if (int_as_double_limb(a, &x) && int_as_double_limb(b, &y) && x + y >= x) return int_from_double_limb(x + y, false);
  return add_signed(a, b, false);
}

ppy_value ppy_int_sub(ppy_value a, ppy_value b) {
  double_limb x, y;
  if (int_as_double_limb(a, &x) && int_as_double_limb(b, &y) && x >= y) return int_from_double_limb(x - y, false);
  return add_signed(a, b, true);
}

static __attribute__((noinline)) ppy_value multiply(ppy_value a, ppy_value b) {
  VIEW_INT(x, a);
  VIEW_INT(y, b);
  bool negative = x.negative != y.negative;
  if (x.count <= 1 && y.count <= 1) return int_from_double_limb((double_limb)x.limbs[0] * y.limbs[0], negative);
  if (x.count == 0 || y.count == 0) return ppy_small(0);
  if (a == ppy_small(1)) return ppy_int_exact(b);
  if (b == ppy_small(1)) return ppy_int_exact(a);
  limb *scratch = 0;
  size_t scratch_size = ppy_limbs_mul_scratch(x.count > y.count ? x.count : y.count) * sizeof(limb);
  if (x.count >= PPY_KARATSUBA_LIMBS && y.count >= PPY_KARATSUBA_LIMBS && !(scratch = ppy_alloc(scratch_size)))
    return PPY_NULL;
  ppy_bigint *product = ppy_bigint_alloc(x.count + y.count);
  if (product) ppy_limbs_mul(product->limbs, x.limbs, x.count, y.limbs, y.count, scratch);
  if (scratch) ppy_free(scratch, scratch_size);
  return product ? ppy_bigint_finish(product, x.count + y.count, negative) : PPY_NULL;
}

ppy_value ppy_int_mul(ppy_value a, ppy_value b) {
  limb x, y;
  if (int_as_limb(a, &x) && int_as_limb(b, &y)) return int_from_double_limb((double_limb)x * y, false);
  return multiply(a, b);
}
