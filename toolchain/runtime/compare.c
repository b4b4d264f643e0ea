// Comparison, truth and hashing.
#include "core.h"

// What a comparison gives without calling a method, or UNDECIDED.
#define UNDECIDED 2

PPY_INLINE int compare_natively(ppy_value left, ppy_value right, int comparison) {
  if (ppy_is_small(left & right)) return ppy_order_satisfies(ppy_small_value(left) - ppy_small_value(right), comparison);
  if (ppy_is_inline_float(left) && ppy_is_inline_float(right)) {
    double x = ppy_inline_float_value(left), y = ppy_inline_float_value(right);
    return x != x || y != y ? comparison == PPY_NE : ppy_order_satisfies((x > y) - (x < y), comparison);
  }
  const ppy_class *a = ppy_class_of(left), *b = ppy_class_of(right);
  if (a->native_compare && b->native_compare && a->layout_id == b->layout_id) return a->compare(left, right, comparison);
  // A native class never equals an object that keeps object's comparisons.
  bool by_identity = (a->identity_compare && (b->identity_compare || b->native_compare)) || (a->native_compare && b->identity_compare);
  if (by_identity && (comparison == PPY_EQ || comparison == PPY_NE)) return (left == right) == (comparison == PPY_EQ);
  return UNDECIDED;
}

static ppy_value attempt(ppy_value self, ppy_value other, int comparison) {
  ppy_value method = ppy_class_of(self)->slots[PPY_SLOT_lt + comparison];
  return method ? ppy_call_slot2(method, self, other) : PPY_NOT_IMPLEMENTED;
}

static const int mirrored[] = {PPY_GT, PPY_GE, PPY_EQ, PPY_NE, PPY_LT, PPY_LE};

static ppy_value compare_by_default(ppy_value left, ppy_value right, int comparison) {
  static const char *const symbols[] = {"<", "<=", "==", "!=", ">", ">="};
  if (comparison == PPY_EQ || comparison == PPY_NE) return ppy_bool((left == right) == (comparison == PPY_EQ));
  return ppy_raise(PPY_CLASS_TypeError, "'%s' not supported between instances of '%T' and '%T'", symbols[comparison], left, right);
}

ppy_value ppy_compare_declined(ppy_value left, ppy_value right, int64_t comparison) {
  ppy_value result = attempt(right, left, mirrored[comparison]);
  return result == PPY_NOT_IMPLEMENTED ? compare_by_default(left, right, comparison) : result;
}

static ppy_value compare_by_methods(ppy_value left, ppy_value right, int comparison) {
  bool right_first = ppy_type(left) != ppy_type(right) && ppy_is_derived(right, ppy_type(left));
  ppy_value result = right_first ? attempt(right, left, mirrored[comparison]) : PPY_NOT_IMPLEMENTED;
  if (result == PPY_NOT_IMPLEMENTED) result = attempt(left, right, comparison);
  if (result != PPY_NOT_IMPLEMENTED) return result;
  return right_first ? compare_by_default(left, right, comparison) : ppy_compare_declined(left, right, comparison);
}

ppy_value ppy_compare(ppy_value left, ppy_value right, int64_t comparison) {
  int holds = compare_natively(left, right, comparison);
  if (holds == UNDECIDED) return compare_by_methods(left, right, comparison);
  return holds < 0 ? PPY_NULL : ppy_bool(holds);
}

static __attribute__((noinline)) int truth_of_result(ppy_value owned) {
  if (ppy_is_bool(owned)) return owned == PPY_TRUE;
  int truth = owned ? ppy_truth(owned) : -1;
  ppy_release_nullable(owned);
  return truth;
}

int ppy_compare_truth(ppy_value left, ppy_value right, int64_t comparison) {
  int holds = compare_natively(left, right, comparison);
  return holds == UNDECIDED ? truth_of_result(compare_by_methods(left, right, comparison)) : holds;
}

// The truth of left < right, for two objects of one class that has the method.
int ppy_less_by_method(ppy_value left, ppy_value right, ppy_value method) {
  ppy_retain_object(left);
  ppy_retain_object(right);
  ppy_value result = ppy_call_slot2(method, left, right);
  if (PPY_UNLIKELY(result == PPY_NOT_IMPLEMENTED)) result = ppy_compare_declined(left, right, PPY_LT);
  int holds = PPY_LIKELY(ppy_is_bool(result)) ? result == PPY_TRUE : truth_of_result(result);
  ppy_release_object(left);
  ppy_release_object(right);
  return holds;
}

int ppy_bool_result(ppy_value result) {
  if (ppy_is_bool(result)) return result == PPY_TRUE;
  ppy_raise(PPY_CLASS_TypeError, "__bool__ should return bool, returned %T", result);
  return -1;
}

int ppy_truth(ppy_value v) {
  if (ppy_is_small(v)) return v != ppy_small(0);
  if (v == PPY_NONE || ppy_is_bool(v)) return v == PPY_TRUE;
  const ppy_class *cls = ppy_class_of(v);
  if (cls->id >= PPY_CLASS_str && cls->id <= PPY_CLASS_frozenset) return PPY_AS(ppy_tuple, v)->length != 0;
  if (cls->slots[PPY_SLOT_bool]) {
    ppy_value result = ppy_call_slot1(cls->slots[PPY_SLOT_bool], v);
    int truth = result ? ppy_bool_result(result) : -1;
    ppy_release_nullable(result);
    return truth;
  }
  if (!cls->slots[PPY_SLOT_len]) return 1;
  int64_t length = ppy_len(v);
  return length < 0 ? -1 : length != 0;
}

int64_t ppy_hash(ppy_value v) {
  if (ppy_is_small(v)) return ppy_small_hash(ppy_small_value(v));
  const ppy_class *cls = ppy_class_of(v);
  if (cls->native_hash) return cls->layout->hash(v);
  ppy_value method = cls->slots[PPY_SLOT_hash];
  ppy_value result = method && method != PPY_NONE ? ppy_call_slot1(method, v) : ppy_raise(PPY_CLASS_TypeError, "unhashable type: '%T'", v);
  if (PPY_LIKELY(ppy_is_small(result) && result != ppy_small(-1))) return ppy_small_value(result);
  if (!result) return -1;
  int64_t hash = -1;
  if (!ppy_has_layout(result, PPY_CLASS_int)) {
    ppy_raise(PPY_CLASS_TypeError, "__hash__ method should return an integer");
  } else if (!ppy_int_as_i64(result, &hash)) {
    hash = ppy_int_layout.hash(result);
  } else if (hash == -1) {
    hash = -2;
  }
  ppy_release(result);
  return hash;
}

ppy_value ppy_hash_value(ppy_value v) {
  int64_t hash = ppy_hash(v);
  return hash == -1 ? PPY_NULL : ppy_int_from_i64(hash);
}

bool ppy_classes_can_pose;

// Whether an object's own __class__ names a subclass of cls.
static int poses_as(ppy_value subject, ppy_value cls) {
  if (PPY_LIKELY(!ppy_classes_can_pose) || ppy_class_of(subject)->flags & PPY_LIBRARY_CLASS) return 0;
  ppy_value claimed = ppy_find_attribute(subject, PPY_STR("__class__"));
  if (!claimed) return -1;
  bool derives = ppy_is_class(claimed) && ppy_derives_from(PPY_CLASS(claimed), PPY_CLASS(cls));
  ppy_release(claimed);
  return derives;
}

static int test_classes(ppy_value subject, ppy_value classes, int slot) {
  const ppy_class *kind = ppy_class_of(classes);
  bool of_instance = slot == PPY_SLOT_instancecheck;
  if (of_instance && ppy_type(subject) == classes) return 1;
  if (kind->slots[slot]) return truth_of_result(ppy_call_slot2(kind->slots[slot], classes, subject));
  if (kind->layout_id == PPY_CLASS_type && of_instance) return ppy_is_derived(subject, classes) ? 1 : poses_as(subject, classes);
  if (kind->layout_id == PPY_CLASS_type && ppy_is_class(subject)) return ppy_derives_from(PPY_CLASS(subject), PPY_CLASS(classes));
  if (kind->layout_id != PPY_CLASS_tuple) return truth_of_result(PPY_SUPPORT("test_classes", subject, classes, ppy_bool(of_instance)));
  int found = ppy_poll();
  for (int64_t i = 0; !found && i < ppy_tuple_length(classes); i++) found = test_classes(subject, PPY_ITEMS(classes)[i], slot);
  return found;
}

int ppy_isinstance(ppy_value v, ppy_value classes) { return test_classes(v, classes, PPY_SLOT_instancecheck); }
int ppy_issubclass(ppy_value cls, ppy_value classes) { return test_classes(cls, classes, PPY_SLOT_subclasscheck); }
