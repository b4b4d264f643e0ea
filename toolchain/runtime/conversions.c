// Turning any value into text or a number.
#include "core.h"

static ppy_value expect_str(ppy_value result, const char *complaint) {
  if (!result || ppy_has_layout(result, PPY_CLASS_str)) return result;
  ppy_raise(PPY_CLASS_TypeError, complaint, result);
  ppy_release(result);
  return PPY_NULL;
}

ppy_value ppy_repr(ppy_value v) {
  if (ppy_is_small(v)) return ppy_int_to_str(v);
  return expect_str(ppy_call_slot1(ppy_class_of(v)->slots[PPY_SLOT_repr], v), "__repr__ returned non-string (type %T)");
}

ppy_value ppy_to_str(ppy_value v) {
  if (ppy_is_exactly(v, PPY_CLASS_str)) return ppy_retain(v);
  if (ppy_is_small(v)) return ppy_int_to_str(v);
  return expect_str(ppy_call_slot1(ppy_class_of(v)->slots[PPY_SLOT_str], v), "__str__ returned non-string (type %T)");
}

ppy_value ppy_format(ppy_value v, ppy_value spec) {
  if (spec == PPY_EMPTY_STR && (ppy_is_small(v) || ppy_is_exactly(v, PPY_CLASS_str))) return ppy_to_str(v);
  return expect_str(ppy_call_slot2(ppy_class_of(v)->slots[PPY_SLOT_format], v, spec), "__format__ must return a str, not %T");
}

ppy_value ppy_index(ppy_value v) {
  if (ppy_is_small(v)) return v;
  if (ppy_has_layout(v, PPY_CLASS_int)) return ppy_int_exact(v);
  ppy_value method = ppy_class_of(v)->slots[PPY_SLOT_index];
  if (!method) return ppy_raise(PPY_CLASS_TypeError, "'%T' object cannot be interpreted as an integer", v);
  ppy_value result = ppy_call_slot1(method, v);
  if (!result) return PPY_NULL;
  bool is_int = ppy_has_layout(result, PPY_CLASS_int);
  ppy_replace(&result, is_int ? ppy_int_exact(result) : ppy_raise(PPY_CLASS_TypeError, "__index__ returned non-int (type %T)", result));
  return result;
}

int64_t ppy_to_i64(ppy_value v) {
  ppy_value n = ppy_index(v);
  int64_t result = -1;
  if (n && !ppy_int_as_i64(n, &result)) ppy_raise(PPY_CLASS_OverflowError, "Python int too large to convert to C ssize_t");
  ppy_release_nullable(n);
  return result;
}

double ppy_to_f64(ppy_value v) {
  if (ppy_is_small(v)) return ppy_small_to_float(v);
  if (ppy_has_layout(v, PPY_CLASS_float)) return ppy_float_value(v);
  const ppy_class *cls = ppy_class_of(v);
  ppy_value method = cls->slots[PPY_SLOT_float];
  if (!method && !cls->slots[PPY_SLOT_index]) return ppy_raise(PPY_CLASS_TypeError, "must be real number, not %T", v);
  ppy_value number = method ? ppy_call_slot1(method, v) : ppy_index(v);
  if (!number) return 0;
  double result = 0;
  if (!method) {
    result = ppy_int_to_double(number);
  } else if (ppy_has_layout(number, PPY_CLASS_float)) {
    result = ppy_float_value(number);
  } else {
    ppy_raise(PPY_CLASS_TypeError, "%T.__float__ returned non-float (type %T)", v, number);
  }
  ppy_release(number);
  return result;
}
