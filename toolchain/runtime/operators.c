// The generic arithmetic operators.
#include "core.h"

#define X(name, symbol) symbol,
static const char *const symbols[] = {PPY_BINARY_OPERATORS(X)};
#undef X

// Each operator has three slots in a row.
enum { REFLECTED = 1, IN_PLACE = 2 };

static bool is_sequence(ppy_value v) {
  uint32_t layout = ppy_class_of(v)->layout_id;
  return layout >= PPY_CLASS_str && layout <= PPY_CLASS_list;
}

static PPY_COLD ppy_value refuse(ppy_value left, ppy_value right, int slot, bool in_place) {
  uint32_t layout = ppy_class_of(left)->layout_id;
  if (slot == PPY_SLOT_add && (layout == PPY_CLASS_bytes || layout == PPY_CLASS_bytearray)) {
    return ppy_raise(PPY_CLASS_TypeError, "can't concat %T to %T", right, left);
  }
  if (slot == PPY_SLOT_add && is_sequence(left)) {
    ppy_value kind = ppy_classes[layout]->name;
    return ppy_raise(PPY_CLASS_TypeError, "can only concatenate %S (not \"%T\") to %S", kind, right, kind);
  }
  if (slot == PPY_SLOT_mul && (is_sequence(left) || is_sequence(right))) {
    return ppy_raise(PPY_CLASS_TypeError, "can't multiply sequence by non-int of type '%T'", is_sequence(left) ? right : left);
  }
  const char *symbol = in_place == true && slot == PPY_SLOT_pow ? "**" : symbols[slot / 3];
  return ppy_raise(PPY_CLASS_TypeError, "unsupported operand type(s) for %s%s: '%T' and '%T'", symbol, in_place ? "=" : "", left, right);
}

static ppy_value attempt(ppy_value method, ppy_value self, ppy_value other) {
  return method ? ppy_call_slot2(method, self, other) : PPY_NOT_IMPLEMENTED;
}

enum { IN_PLACE_DECLINED = 2 };

static __attribute__((noinline)) ppy_value dispatch(ppy_value left, ppy_value right, int slot, int in_place) {
  const ppy_class *a = ppy_class_of(left), *b = ppy_class_of(right);
  ppy_value reflected = a == b ? PPY_NULL : b->slots[slot + REFLECTED];
  // A subclass that overrides the reflected method goes first. A sequence's + and * go last.
  bool sequence_waits = a->id < PPY_FIRST_PROGRAM_CLASS && b->id >= PPY_FIRST_PROGRAM_CLASS && is_sequence(left) &&
                        (slot == PPY_SLOT_add || slot == PPY_SLOT_mul) && !is_sequence(right);
  ppy_value result = PPY_NOT_IMPLEMENTED;
  if (sequence_waits) {
    result = attempt(reflected, right, left);
    reflected = PPY_NULL;
  }
  if (result == PPY_NOT_IMPLEMENTED && in_place == true) result = attempt(a->slots[slot + IN_PLACE], left, right);
  if (result == PPY_NOT_IMPLEMENTED && reflected && reflected != a->slots[slot + REFLECTED] && ppy_is_derived(right, (ppy_value)a)) {
    result = attempt(reflected, right, left);
    reflected = PPY_NULL;
  }
  if (result == PPY_NOT_IMPLEMENTED) result = attempt(a->slots[slot], left, right);
  if (result == PPY_NOT_IMPLEMENTED) result = attempt(reflected, right, left);
  return result == PPY_NOT_IMPLEMENTED ? refuse(left, right, slot, in_place) : result;
}

ppy_value ppy_declined(ppy_value left, ppy_value right, int slot, int in_place) {
  if (in_place == IN_PLACE_DECLINED) return dispatch(left, right, slot, in_place);
  ppy_value result = ppy_type(left) == ppy_type(right) ? PPY_NOT_IMPLEMENTED : attempt(ppy_class_of(right)->slots[slot + REFLECTED], right, left);
  return result == PPY_NOT_IMPLEMENTED ? refuse(left, right, slot, in_place) : result;
}

// Whether v is a float, or a small integer that one holds exactly.
PPY_INLINE bool as_double(ppy_value v, double *d) {
  if (ppy_is_small(v)) {
    *d = ppy_small_to_float(v);
    return ppy_float_holds(v);
  }
  if (ppy_is_inline_float(v)) *d = ppy_inline_float_value(v);
  return ppy_is_inline_float(v);
}

#define SMALL_PATH(name) \
  if (ppy_is_small(left & right) && ppy_small_##name##_fits(left, right)) return ppy_small_##name(left, right);
#define INT_PATH(name) \
  if (ppy_is_exact_int(left) && ppy_is_exact_int(right)) return ppy_int_##name(left, right);
#define FLOAT_PATH(name, condition) \
  double x, y;                      \
  if (!ppy_is_small(left & right) && as_double(left, &x) && as_double(right, &y) && (condition)) return ppy_float(ppy_raw_##name(x, y));
#define BIT_PATH(name) \
  if (ppy_is_small(left & right)) return ppy_small_##name(left, right);

#define OPERATOR(name, ...)                                                                   \
  PPY_INLINE ppy_value apply_##name(ppy_value left, ppy_value right, bool in_place) {         \
    __VA_ARGS__ return dispatch(left, right, PPY_SLOT_##name, in_place);                      \
  }                                                                                           \
  ppy_value ppy_##name(ppy_value left, ppy_value right) { return apply_##name(left, right, false); }
#define OPERATORS(name, ...) \
  OPERATOR(name, __VA_ARGS__) ppy_value ppy_i##name(ppy_value left, ppy_value right) { return apply_##name(left, right, true); }

OPERATOR(add, SMALL_PATH(add) FLOAT_PATH(add, true) INT_PATH(add))
OPERATORS(sub, SMALL_PATH(sub) FLOAT_PATH(sub, true) INT_PATH(sub))
OPERATORS(mul, SMALL_PATH(mul) FLOAT_PATH(mul, true) INT_PATH(mul))
OPERATORS(matmul, )
OPERATORS(truediv, FLOAT_PATH(truediv, y != 0) INT_PATH(truediv))
OPERATORS(floordiv, SMALL_PATH(floordiv) FLOAT_PATH(floordiv, y != 0) INT_PATH(floordiv))
OPERATORS(mod, SMALL_PATH(mod) FLOAT_PATH(mod, y != 0) INT_PATH(mod))
OPERATORS(pow, SMALL_PATH(pow) INT_PATH(pow))
OPERATORS(lshift, SMALL_PATH(lshift) INT_PATH(lshift))
OPERATORS(rshift, SMALL_PATH(rshift) INT_PATH(rshift))
OPERATORS(and, BIT_PATH(and) INT_PATH(and))
OPERATORS(or, BIT_PATH(or) INT_PATH(or))
OPERATORS(xor, BIT_PATH(xor) INT_PATH(xor))
OPERATOR(divmod, )

PPY_INLINE ppy_value add_taking(ppy_value left, ppy_value right, bool in_place) {
  if (ppy_is_exactly(left, PPY_CLASS_str) && ppy_is_exactly(right, PPY_CLASS_str)) return ppy_str_append(left, right);
  ppy_value result = apply_add(left, right, in_place);
  ppy_release(left);
  return result;
}

ppy_value ppy_iadd(ppy_value left, ppy_value right) { return add_taking(left, right, true); }
ppy_value ppy_add_taking(ppy_value left, ppy_value right) { return add_taking(left, right, false); }

ppy_value ppy_small_pow(ppy_value a, ppy_value b) {
  int64_t base = ppy_small_value(a), exponent = ppy_small_value(b), result = 1;
  if (exponent < 0) return PPY_NULL;
  for (; exponent; exponent >>= 1) {
    if (exponent & 1 && __builtin_mul_overflow(result, base, &result)) return PPY_NULL;
    if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return PPY_NULL;
  }
  return ppy_fits_small(result) ? ppy_small(result) : PPY_NULL;
}

#define X(name)                                            \
  ppy_value ppy_exact_##name(ppy_value a, ppy_value b) {   \
    ppy_value result = apply_##name(a, b, false);          \
    if (!result) ppy_fatal("MemoryError");                 \
    return result;                                         \
  }
PPY_EXACT_OPERATORS
#undef X

ppy_value ppy_multiply_modulo_slowly(ppy_value a, ppy_value b, ppy_value c, ppy_value modulus) {
  if (ppy_is_small(a & b & c)) {
    int64_t m = ppy_small_value(modulus), rest = ((__int128)ppy_small_value(a) * ppy_small_value(b) + ppy_small_value(c)) % m;
    return ppy_small(rest < 0 ? rest + m : rest);
  }
  ppy_value product = ppy_exact_mul(a, b), total = ppy_exact_add(product, c), rest = ppy_int_mod(total, modulus);
  if (!rest) ppy_fatal("MemoryError");
  ppy_release(product);
  ppy_release(total);
  return rest;
}

static ppy_value unary(ppy_value v, int slot, const char *symbol) {
  ppy_value method = ppy_class_of(v)->slots[slot];
  return method ? ppy_call_slot1(method, v) : ppy_raise(PPY_CLASS_TypeError, "bad operand type for unary %s: '%T'", symbol, v);
}

ppy_value ppy_neg(ppy_value v) { return unary(v, PPY_SLOT_neg, "-"); }
ppy_value ppy_pos(ppy_value v) { return unary(v, PPY_SLOT_pos, "+"); }
ppy_value ppy_invert(ppy_value v) { return unary(v, PPY_SLOT_invert, "~"); }
