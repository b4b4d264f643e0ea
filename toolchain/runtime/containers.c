// The generic operations on containers and iterators.
#include "core.h"

int64_t ppy_len_result(ppy_value result) {
  ppy_value n = ppy_index(result);
  if (!n) return -1;
  if (ppy_is_small(n) && ppy_small_value(n) >= 0) return ppy_small_value(n);
  if (ppy_is_small(n) || PPY_AS(ppy_bigint, n)->size < 0) {
    ppy_raise(PPY_CLASS_ValueError, "__len__() should return >= 0");
  } else {
    ppy_raise(PPY_CLASS_OverflowError, "cannot fit 'int' into an index-sized integer");
  }
  ppy_release(n);
  return -1;
}

int64_t ppy_len(ppy_value v) {
  const ppy_class *cls = ppy_class_of(v);
  // Every native container starts with its length.
  if (cls->id >= PPY_CLASS_str && cls->id <= PPY_CLASS_frozenset) return PPY_AS(ppy_tuple, v)->length;
  ppy_value method = cls->slots[PPY_SLOT_len];
  ppy_value result = method ? ppy_call_slot1(method, v) : ppy_raise(PPY_CLASS_TypeError, "object of type '%T' has no len()", v);
  int64_t length = result ? ppy_len_result(result) : -1;
  ppy_release_nullable(result);
  return length;
}

static bool is_list_position(ppy_value container, ppy_value key) {
  return ppy_is_small(key) && ppy_is_exactly(container, PPY_CLASS_list) && (uint64_t)ppy_small_value(key) < (uint64_t)ppy_list_length(container);
}

ppy_value ppy_get_item(ppy_value container, ppy_value key) {
  if (is_list_position(container, key)) return ppy_retain(ppy_list_item(container, ppy_small_value(key)));
  ppy_value method = ppy_class_of(container)->slots[PPY_SLOT_getitem];
  if (method) return ppy_call_slot2(method, container, key);
  if (ppy_is_class(container)) return PPY_SUPPORT("subscript_class", container, key);
  return ppy_raise(PPY_CLASS_TypeError, "'%T' object is not subscriptable", container);
}

void ppy_set_item(ppy_value container, ppy_value key, ppy_value item) {
  if (is_list_position(container, key)) return ppy_replace(&PPY_AS(ppy_list, container)->items[ppy_small_value(key)], ppy_retain(item));
  ppy_value method = ppy_class_of(container)->slots[PPY_SLOT_setitem];
  if (!method) return (void)ppy_raise(PPY_CLASS_TypeError, "'%T' object does not support item assignment", container);
  ppy_release_nullable(ppy_call_slot3(method, container, key, item));
}

void ppy_delete_item(ppy_value container, ppy_value key) {
  const ppy_class *cls = ppy_class_of(container);
  if (cls->slots[PPY_SLOT_delitem]) return ppy_release_nullable(ppy_call_slot2(cls->slots[PPY_SLOT_delitem], container, key));
  bool is_position = ppy_has_layout(key, PPY_CLASS_int) && cls->slots[PPY_SLOT_len];
  ppy_raise(PPY_CLASS_TypeError, "'%T' object %s support item deletion", container, is_position ? "doesn't" : "does not");
}

static bool is_iterable(const ppy_class *cls) {
  return cls->slots[PPY_SLOT_iter] ? cls->slots[PPY_SLOT_iter] != PPY_NONE : cls->slots[PPY_SLOT_getitem] != PPY_NULL;
}

int ppy_contains(ppy_value container, ppy_value item) {
  const ppy_class *cls = ppy_class_of(container);
  ppy_value result, method = cls->slots[PPY_SLOT_contains];
  if (method == PPY_NONE) {
    result = ppy_raise(PPY_CLASS_TypeError, "'%T' object is not a container", container);
  } else if (method) {
    result = ppy_call_slot2(method, container, item);
  } else if (is_iterable(cls)) {
    result = PPY_SUPPORT("search", container, item);
  } else {
    result = ppy_raise(PPY_CLASS_TypeError, "argument of type '%T' is not a container or iterable", container);
  }
  int truth = result ? ppy_truth(result) : -1;
  ppy_release_nullable(result);
  return truth;
}

void ppy_check_iterator(ppy_value result) {
  if (!ppy_class_of(result)->slots[PPY_SLOT_next]) ppy_raise(PPY_CLASS_TypeError, "iter() returned non-iterator of type '%T'", result);
}

ppy_value ppy_iter(ppy_value iterable) {
  const ppy_class *cls = ppy_class_of(iterable);
  if (!is_iterable(cls)) return ppy_raise(PPY_CLASS_TypeError, "'%T' object is not iterable", iterable);
  if (!cls->slots[PPY_SLOT_iter]) return PPY_SUPPORT("SequenceIterator", iterable);
  ppy_value iterator = ppy_call_slot1(cls->slots[PPY_SLOT_iter], iterable);
  if (iterator) ppy_check_iterator(iterator);
  if (ppy_failed()) ppy_replace(&iterator, PPY_NULL);
  return iterator;
}

static ppy_value step_generator(ppy_value method, ppy_value generator) { return ppy_generator_step(generator); }

static ppy_value step_by_slots(ppy_value method, ppy_value iterator) {
  const ppy_class *cls = ppy_class_of(iterator);
  if (method) return ppy_call_slot1(method, iterator);
  if (!cls->slots[PPY_SLOT_next]) return ppy_raise(PPY_CLASS_TypeError, "'%T' object is not an iterator", iterator);
  ppy_value item = ppy_call_slot1(cls->slots[PPY_SLOT_next], iterator);
  return !item && ppy_swallow(PPY_CLASS_StopIteration) ? PPY_DONE : item;
}

void ppy_choose_step(ppy_class *cls) {
  ppy_value method = cls->slots[PPY_SLOT_step];
  cls->step = cls->id == PPY_CLASS_generator ? step_generator : method && PPY_TAKES(method, 1) ? PPY_ENTRY(method, ppy_value) : step_by_slots;
}

ppy_value ppy_step(ppy_value iterator) { return ppy_step_inline(iterator); }

ppy_value ppy_unpack(ppy_value iterable, int64_t before, int64_t after) {
  const ppy_class *cls = ppy_class_of(iterable);
  bool is_plain_tuple = cls->slots[PPY_SLOT_iter] == ppy_native_classes[PPY_CLASS_tuple].slots[PPY_SLOT_iter] && cls->layout_id == PPY_CLASS_tuple;
  if (after < 0 && is_plain_tuple && ppy_tuple_length(iterable) == before) {
    return cls->id == PPY_CLASS_tuple ? ppy_retain(iterable) : ppy_tuple_from(before, PPY_ITEMS(iterable));
  }
  if (after < 0 && cls->id == PPY_CLASS_list && ppy_list_length(iterable) == before) return ppy_tuple_from(before, PPY_AS(ppy_list, iterable)->items);
  if (!is_iterable(cls)) return ppy_raise(PPY_CLASS_TypeError, "cannot unpack non-iterable %T object", iterable);
  return PPY_SUPPORT("unpack", iterable, ppy_small(before), ppy_small(after));
}

ppy_value ppy_zip_dict(ppy_value keys, ppy_value values) {
  ppy_value dict = ppy_dict_new();
  for (int64_t i = 0; i < ppy_tuple_length(keys) && !ppy_failed(); i++) ppy_dict_set(dict, PPY_ITEMS(keys)[i], PPY_ITEMS(values)[i]);
  if (ppy_failed()) ppy_replace(&dict, PPY_NULL);
  return dict;
}

ppy_value ppy_match_name(ppy_value cls, int64_t index, int64_t count) {
  return PPY_SUPPORT("match_name", cls, ppy_small(index), ppy_small(count));
}

ppy_value ppy_next(ppy_value iterator) {
  const ppy_class *cls = ppy_class_of(iterator);
  // StopIteration can carry a value, except from a Stepper.
  if (cls->slots[PPY_SLOT_next] && !cls->slots[PPY_SLOT_step]) return ppy_call_slot1(cls->slots[PPY_SLOT_next], iterator);
  ppy_value item = ppy_step(iterator);
  if (item != PPY_DONE) return item;
  ppy_throw(PPY_NATIVE_CLASS(StopIteration), PPY_MISSING);
  return PPY_NULL;
}
