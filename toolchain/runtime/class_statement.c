// Running a class statement: bases, metaclass, method resolution order and the layout of fields.
#include "core.h"

#include <stdlib.h>

ppy_value ppy_prepare_class(ppy_class *storage, uint32_t id, ppy_value qualified_name, ppy_value fields, int64_t flags) {
  // Classes are never freed: instances name theirs by number.
  ppy_class *cls = storage ? storage : calloc(1, sizeof *cls);
  if (!cls) ppy_fatal("MemoryError");
  if (!cls->head.count) {
    cls->head = (ppy_object)PPY_STATIC_HEAD(PPY_CLASS_type);
    cls->id = id;
    cls->name = ppy_retain(qualified_name);
    cls->mro = ppy_retain(PPY_EMPTY_TUPLE);
    cls->fields = ppy_retain(PPY_EMPTY_TUPLE);
    cls->subclasses = ppy_list_from(0, NULL);
    ppy_register_class(cls);
  }
  ppy_replace(&cls->qualified_name, ppy_retain(qualified_name));
  ppy_replace(&cls->declared_fields, ppy_retain(fields));
  cls->flags = flags;
  cls->early_fields = flags >> 16;
  cls->initial_fields = flags >> 32;
  cls->prepared = true;
  return (ppy_value)cls;
}

ppy_value ppy_namespace(ppy_value names, int64_t count, const ppy_value *values) {
  ppy_value namespace = ppy_dict_with_room(count);
  for (int64_t i = 0; i < count && !ppy_failed(); i++) {
    if (values[i]) ppy_dict_set(namespace, PPY_ITEMS(names)[i], values[i]);
  }
  if (ppy_failed()) ppy_replace(&namespace, PPY_NULL);
  return namespace;
}

static ppy_value tuple_of_list(ppy_value owned_list) {
  ppy_value tuple = ppy_tuple_from(ppy_list_length(owned_list), PPY_AS(ppy_list, owned_list)->items);
  ppy_release(owned_list);
  return tuple;
}

static int64_t position_in(ppy_value tuple, int64_t from, ppy_value item) {
  for (int64_t i = from; i < ppy_tuple_length(tuple); i++) {
    if (PPY_ITEMS(tuple)[i] == item) return i;
  }
  return -1;
}

// The C3 merge of the bases' orders and the bases themselves.
static ppy_value linearise(ppy_value cls, ppy_value bases) {
  int64_t count = ppy_tuple_length(bases) + 1;
  ppy_value orders[count], merged = ppy_list_from(1, &cls);
  int64_t taken[count];
  for (int64_t i = 0; i < count; i++) {
    orders[i] = i + 1 < count ? PPY_CLASS(PPY_ITEMS(bases)[i])->mro : bases;
    taken[i] = 0;
  }
  for (;;) {
    ppy_value next = PPY_NULL;
    bool unfinished = false;
    for (int64_t i = 0; i < count && !next; i++) {
      if (taken[i] == ppy_tuple_length(orders[i])) continue;
      unfinished = true;
      next = PPY_ITEMS(orders[i])[taken[i]];
      for (int64_t k = 0; k < count && next; k++) {
        if (position_in(orders[k], taken[k] + 1, next) >= 0) next = PPY_NULL;
      }
    }
    if (!unfinished) return tuple_of_list(merged);
    if (!next) {
      ppy_release(merged);
      return PPY_SUPPORT("refuse_bases", bases);
    }
    ppy_list_append(merged, ppy_retain(next));
    for (int64_t i = 0; i < count; i++) taken[i] += position_in(orders[i], taken[i], next) == taken[i];
  }
}

static bool is_final(const ppy_class *cls) {
  return cls->id == PPY_CLASS_bool || (cls->id >= PPY_CLASS_NoneType && cls->id <= PPY_CLASS_ellipsis) ||
         (cls->id >= PPY_CLASS_function && cls->id <= PPY_CLASS_async_generator);
}

static bool inherit_layout(ppy_class *cls, ppy_value bases) {
  if (cls->id < PPY_FIRST_PROGRAM_CLASS) return true;
  const ppy_class *chosen = &ppy_native_classes[PPY_CLASS_object];
  for (int64_t i = 0; i < ppy_tuple_length(bases); i++) {
    ppy_value base = PPY_ITEMS(bases)[i];
    if (!ppy_is_class(base) || PPY_CLASS(base)->prepared) return ppy_raise(PPY_CLASS_TypeError, "bases must be types");
    if (is_final(PPY_CLASS(base))) return ppy_raise(PPY_CLASS_TypeError, "type '%S' is not an acceptable base type", PPY_CLASS(base)->name);
    if (PPY_CLASS(base)->layout_id == PPY_CLASS_object) continue;
    if (chosen->layout_id != PPY_CLASS_object && chosen->layout_id != PPY_CLASS(base)->layout_id) {
      return ppy_raise(PPY_CLASS_TypeError, "multiple bases have instance lay-out conflict");
    }
    chosen = PPY_CLASS(base);
  }
  cls->layout = chosen->layout;
  cls->layout_id = chosen->layout_id;
  return true;
}

// Fields follow the layout's storage: first those of the native class, then the rest from the
// most general class down. The optimiser computes the same order.
static void place_fields(ppy_class *cls) {
  if (!cls->layout->size) {
    cls->traced = cls->layout->traverse;
    return;
  }
  ppy_value fields = ppy_list_from(0, NULL), seen = ppy_dict_new();
  int64_t length = ppy_tuple_length(cls->mro);
  for (int64_t i = length; i >= 0; i--) {
    ppy_value declared = (i == length ? &ppy_native_classes[cls->layout_id] : PPY_CLASS(PPY_ITEMS(cls->mro)[i]))->declared_fields;
    for (int64_t k = 0; k < ppy_tuple_length(declared); k++) {
      if (ppy_dict_find(seen, PPY_ITEMS(declared)[k]) != PPY_MISSING) continue;
      ppy_dict_set(seen, PPY_ITEMS(declared)[k], PPY_NONE);
      ppy_list_append(fields, ppy_retain(PPY_ITEMS(declared)[k]));
    }
  }
  ppy_release(seen);
  ppy_replace(&cls->fields, tuple_of_list(fields));
  cls->first_field = cls->layout->size / sizeof(ppy_value);
  cls->field_count = ppy_tuple_length(cls->fields);
  cls->size = cls->layout->size + cls->field_count * sizeof(ppy_value);
  cls->traced = ppy_native_classes[cls->layout_id].traced || cls->id >= PPY_FIRST_PROGRAM_CLASS;
}

static void wrap_function(ppy_value members, ppy_value name, ppy_value wrapper) {
  ppy_value member = ppy_dict_find(members, name);
  if (!ppy_is_exactly(member, PPY_CLASS_function)) return;
  ppy_value wrapped = ppy_instance_alloc(PPY_CLASS(wrapper));
  PPY_FIELD(wrapped, 1) = ppy_retain(member);
  ppy_dict_set(members, name, wrapped);
  ppy_release(wrapped);
}

static void adopt_members(ppy_class *cls, ppy_value namespace) {
  ppy_value members = ppy_dict_with_room(ppy_dict_length(namespace)), key, value;
  for (int64_t position = 0; ppy_dict_next(namespace, &position, &key, &value);) {
    if (!ppy_is_exactly(key, PPY_CLASS_str) || ppy_str_equal(key, PPY_STR("__classcell__"))) continue;
    if (ppy_str_equal(key, PPY_STR("__qualname__")) && ppy_is_exactly(value, PPY_CLASS_str)) {
      ppy_replace(&cls->qualified_name, ppy_retain(value));
      if (cls->flags & PPY_LIBRARY_CLASS) ppy_replace(&cls->name, ppy_retain(value));
    } else {
      ppy_dict_set(members, key, value);
    }
  }
  wrap_function(members, PPY_STR("__new__"), PPY_NATIVE_CLASS(staticmethod));
  wrap_function(members, PPY_STR("__init_subclass__"), PPY_NATIVE_CLASS(classmethod));
  wrap_function(members, PPY_STR("__class_getitem__"), PPY_NATIVE_CLASS(classmethod));
  if (ppy_dict_find(members, PPY_STR("__eq__")) != PPY_MISSING && ppy_dict_find(members, PPY_STR("__hash__")) == PPY_MISSING) {
    ppy_dict_set(members, PPY_STR("__hash__"), PPY_NONE);
  }
  if (!(cls->flags & PPY_LIBRARY_CLASS)) ppy_classes_can_pose |= ppy_dict_find(members, PPY_STR("__class__")) != PPY_MISSING;
  ppy_replace(&cls->members, members);
}

static bool has_only_slots(const ppy_class *cls) {
  ppy_value slots = ppy_dict_find(cls->members, PPY_STR("__slots__"));
  bool is_sequence = ppy_is_exactly(slots, PPY_CLASS_tuple) || ppy_is_exactly(slots, PPY_CLASS_list);
  return slots != PPY_MISSING && (cls->flags & PPY_LIBRARY_CLASS || !is_sequence || !ppy_contains(slots, PPY_STR("__dict__")));
}

// The fields of a class that no statement makes. Borrowed.
static ppy_value slot_names(ppy_value namespace) {
  ppy_value slots = ppy_dict_find(namespace, PPY_STR("__slots__"));
  if (!slots || !ppy_is_exactly(slots, PPY_CLASS_tuple)) return PPY_EMPTY_TUPLE;
  for (int64_t i = 0; i < ppy_tuple_length(slots); i++) {
    if (!ppy_is_exactly(PPY_ITEMS(slots)[i], PPY_CLASS_str)) return PPY_EMPTY_TUPLE;
  }
  return slots;
}

static void settle_flags(ppy_class *cls) {
  bool closed = has_only_slots(cls) || (cls->flags & PPY_CLOSED_CLASS && cls->layout_id != PPY_CLASS_BaseException);
  for (int64_t i = 0; i < ppy_tuple_length(cls->bases); i++) {
    const ppy_class *base = PPY_CLASS(PPY_ITEMS(cls->bases)[i]);
    closed &= base->id == PPY_CLASS_object || base->flags & PPY_CLOSED_CLASS;
    cls->flags |= base->flags & PPY_GENERIC_CLASS;
  }
  if (cls->id == PPY_CLASS_function || cls->id == PPY_CLASS_module || cls->id == PPY_CLASS_property) closed = false;
  cls->flags = (cls->flags & ~PPY_CLOSED_CLASS) | (closed ? PPY_CLOSED_CLASS : 0);
}

// Whether any member has __set_name__, or a base has its own __init_subclass__.
static bool has_hooks(const ppy_class *cls) {
  ppy_value key, value;
  for (int64_t position = 0; ppy_dict_next(cls->members, &position, &key, &value);) {
    const ppy_class *kind = ppy_class_of(value);
    if (kind->id >= PPY_FIRST_PROGRAM_CLASS && ppy_find_member(kind, PPY_STR("__set_name__"))->kind) return true;
  }
  for (int64_t i = 1; i + 1 < ppy_tuple_length(cls->mro); i++) {
    if (ppy_dict_find(PPY_CLASS(PPY_ITEMS(cls->mro)[i])->members, PPY_STR("__init_subclass__")) != PPY_MISSING) return true;
  }
  return false;
}

// type.__new__. The keywords are a dict or None.
ppy_value ppy_class_new(ppy_value metaclass, ppy_value name, ppy_value bases, ppy_value namespace, ppy_value keywords) {
  uint32_t metaclass_id = metaclass == PPY_NATIVE_CLASS(type) ? PPY_CLASS_type : ppy_subclass_id(metaclass, PPY_CLASS_type);
  if (!metaclass_id) return PPY_NULL;
  ppy_value self = ppy_dict_find(namespace, PPY_STR("__classcell__"));
  if (!self) return PPY_NULL;
  if (!ppy_is_class(self) || !PPY_CLASS(self)->prepared) self = ppy_prepare_class(NULL, 0, name, slot_names(namespace), 0);
  ppy_class *cls = PPY_CLASS(self);
  bool derives_from_object = ppy_tuple_length(bases) == 0 && cls->id != PPY_CLASS_object;
  ppy_replace(&cls->bases, derives_from_object ? ppy_tuple_from(1, (ppy_value[]){PPY_NATIVE_CLASS(object)}) : ppy_retain(bases));
  ppy_value mro = inherit_layout(cls, cls->bases) ? linearise(self, cls->bases) : PPY_NULL;
  if (!mro) return PPY_NULL;
  ppy_replace(&cls->mro, mro);
  ppy_replace(&cls->name, ppy_retain(name));
  cls->head.class_id = metaclass_id;
  place_fields(cls);
  adopt_members(cls, namespace);
  settle_flags(cls);
  for (int64_t i = 0; i < ppy_tuple_length(cls->bases); i++) {
    ppy_list_append(PPY_CLASS(PPY_ITEMS(cls->bases)[i])->subclasses, ppy_retain(self));
  }
  cls->prepared = false;
  ppy_update_slots(cls);
  if (has_hooks(cls) || (keywords != PPY_NONE && ppy_truth(keywords))) ppy_release_nullable(PPY_SUPPORT("run_class_hooks", self, keywords));
  return ppy_failed() ? PPY_NULL : ppy_retain(self);
}

ppy_value ppy_build_class(ppy_value name, ppy_value bases, ppy_value namespace, ppy_value keywords) {
  bool is_plain = keywords == PPY_NONE;
  for (int64_t i = 0; i < ppy_tuple_length(bases); i++) is_plain &= ppy_is_exactly(PPY_ITEMS(bases)[i], PPY_CLASS_type);
  if (is_plain) return ppy_class_new(PPY_NATIVE_CLASS(type), name, bases, namespace, PPY_NONE);
  return PPY_SUPPORT("build_class", name, bases, namespace, keywords);
}

void ppy_expect_same(ppy_value built, ppy_value prepared) {
  if (built != prepared) ppy_raise(PPY_CLASS_TypeError, "a metaclass must return the class that it was asked to make");
}
