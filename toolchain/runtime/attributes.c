// Reading, setting and deleting attributes. Names are exact strs.
#include "core.h"

#include <string.h>

static bool is_hosted(ppy_value object) { return ppy_class_of(object)->flags & PPY_HOSTED_CLASS; }

// The library's "__x" stands for state that CPython keeps in C, which no hook of a subclass sees.
static bool passes_hooks(ppy_value object, ppy_value name) {
  static const char prefix[] = "_PPy__";  // see scope.LibraryPrivate
  if (ppy_str_length(name) < (int64_t)sizeof prefix || memcmp(PPY_AS(ppy_str, name)->data, prefix, sizeof prefix - 1)) return false;
  const ppy_member *member = ppy_find_member(ppy_class_of(object), name);
  return (member->field || member->kind) && !is_hosted(object);  // a proxy still forwards it
}

// What goes past an object's own hooks, the class of a proxy does by a method of that name.
#define ASK_PROXY(method, proxy, ...) \
  ppy_call_bound(ppy_find_member(ppy_class_of(proxy), PPY_STR(method))->value, proxy, PPY_NULL, \
                 sizeof((ppy_value[]){__VA_ARGS__}) / sizeof(ppy_value), (ppy_value[]){__VA_ARGS__})

static ppy_value class_attribute(const ppy_class *cls, ppy_value name) {
  const ppy_member *member = ppy_find_member(cls, name);
  return member->kind ? ppy_bind(member->value, PPY_NULL, cls) : PPY_MISSING;
}

// super(cls, self) keeps those two as its fields.
static ppy_value super_attribute(ppy_value proxy, ppy_value name) {
  ppy_value after = PPY_FIELD(proxy, 1), self = PPY_FIELD(proxy, 2);
  if (!after || !self || !ppy_is_class(after)) return PPY_MISSING;
  if (is_hosted(self)) return ASK_PROXY("__get_inherited__", self, after, name);
  bool is_class_call = ppy_is_class(self) && ppy_derives_from(PPY_CLASS(self), PPY_CLASS(after));
  const ppy_class *start = is_class_call ? PPY_CLASS(self) : ppy_class_of(self);
  bool passed = false;
  for (int64_t i = 0; i < ppy_tuple_length(start->mro); i++) {
    ppy_value cls = PPY_ITEMS(start->mro)[i];
    ppy_value member = passed ? ppy_dict_find(PPY_CLASS(cls)->members, name) : PPY_MISSING;
    if (member != PPY_MISSING) return ppy_bind(member, is_class_call ? PPY_NULL : self, start);
    passed |= cls == after;
  }
  if (passed) return PPY_MISSING;
  return ppy_raise(PPY_CLASS_TypeError, "super(type, obj): obj (%s %S) is not an instance or subtype of type (%S).",
                   ppy_is_class(self) ? "type" : "instance of", (ppy_is_class(self) ? PPY_CLASS(self) : start)->name, PPY_CLASS(after)->name);
}

// What the object itself holds under a name that is not a field, or PPY_MISSING.
static ppy_value own_attribute(ppy_value object, const ppy_class *cls, ppy_value name) {
  if (cls->layout_id == PPY_CLASS_type) return class_attribute(PPY_CLASS(object), name);
  if (cls->id == PPY_CLASS_super) return super_attribute(object, name);
  ppy_value *global = cls->id == PPY_CLASS_module ? ppy_module_slot(PPY_AS(ppy_module, object), name) : NULL;
  if (global) return *global ? ppy_retain(*global) : PPY_MISSING;
  return ppy_retain(ppy_side_attribute(object, name));
}

// Gives PPY_MISSING if there is no such attribute.
static ppy_value find_generically(ppy_value object, const ppy_class *cls, ppy_value name) {
  ppy_member member = *ppy_find_member(cls, name);
  if (member.field) {
    if (PPY_FIELD(object, member.field)) return ppy_retain(PPY_FIELD(object, member.field));
  } else if (member.kind != PPY_DATA_DESCRIPTOR) {
    ppy_value own = own_attribute(object, cls, name);
    if (own != PPY_MISSING) return own;
  }
  return member.kind ? ppy_bind(member.value, object, cls) : PPY_MISSING;
}

static ppy_value find(ppy_value object, ppy_value name) {
  const ppy_class *cls = ppy_class_of(object);
  ppy_value custom = cls->slots[PPY_SLOT_getattribute], fallback = cls->slots[PPY_SLOT_getattr];
  ppy_value result = custom && !passes_hooks(object, name) ? ppy_call_slot2(custom, object, name) : find_generically(object, cls, name);
  if (fallback && (result == PPY_MISSING || (!result && ppy_swallow(PPY_CLASS_AttributeError)))) {
    return ppy_call_slot2(fallback, object, name);
  }
  return result;
}

ppy_value ppy_refuse_attribute(ppy_value object, ppy_value name) { return PPY_SUPPORT("refuse_attribute", object, name); }

// The class of a named tuple's descriptors, each of which keeps a position as its field.
static const ppy_class *item_getter;

void ppy_set_item_getter(ppy_value cls) { item_getter = PPY_CLASS(cls); }

// The item of a tuple that a member stands for, borrowed, or PPY_NULL.
PPY_INLINE ppy_value named_item(ppy_value object, const ppy_class *cls, const ppy_member *member) {
  if (cls->layout_id != PPY_CLASS_tuple || member->kind != PPY_DATA_DESCRIPTOR || ppy_class_of(member->value) != item_getter) return PPY_NULL;
  ppy_value position = PPY_FIELD(member->value, item_getter->first_field);
  bool is_in_range = ppy_is_small(position) && (uint64_t)ppy_small_value(position) < (uint64_t)ppy_tuple_length(object);
  return is_in_range ? PPY_ITEMS(object)[ppy_small_value(position)] : PPY_NULL;
}

ppy_value ppy_get_attribute(ppy_value object, ppy_value name) {
  const ppy_class *cls = ppy_class_of(object);
  const ppy_member *member = ppy_find_member(cls, name);
  ppy_value held = member->field ? PPY_FIELD(object, member->field) : named_item(object, cls, member);
  if (held && !cls->slots[PPY_SLOT_getattribute]) return ppy_retain(held);
  ppy_value result = find(object, name);
  return result == PPY_MISSING ? ppy_refuse_attribute(object, name) : result;
}

ppy_value ppy_generic_get_attribute(ppy_value object, ppy_value name) {
  if (is_hosted(object)) return ASK_PROXY("__get_directly__", object, name);
  ppy_value result = find_generically(object, ppy_class_of(object), name);
  return result == PPY_MISSING ? ppy_refuse_attribute(object, name) : result;
}

ppy_value ppy_find_attribute(ppy_value object, ppy_value name) {
  // After a star import each use of a builtin misses here, and the module's hook would only word an error.
  bool skips_hook = ppy_is_exactly(object, PPY_CLASS_module) && !ppy_str_equal(name, PPY_STR("__name__"));
  ppy_value result = skips_hook ? find_generically(object, ppy_class_of(object), name) : find(object, name);
  return !result && ppy_swallow(PPY_CLASS_AttributeError) ? PPY_MISSING : result;
}

ppy_value ppy_find_special(ppy_value object, ppy_value name) {
  const ppy_class *cls = ppy_class_of(object);
  const ppy_member *member = ppy_find_member(cls, name);
  return member->kind ? ppy_bind(member->value, object, cls) : PPY_MISSING;
}

// The method of the receiver's class that the name means, borrowed, or PPY_NULL.
static ppy_value plain_method(ppy_value receiver, ppy_value name) {
  const ppy_class *cls = ppy_class_of(receiver);
  const ppy_member *member = ppy_find_member(cls, name);
  bool can_be_hidden = member->field || cls->slots[PPY_SLOT_getattribute] || cls->layout_id == PPY_CLASS_type ||
                       cls->id == PPY_CLASS_super || cls->id == PPY_CLASS_module;
  return member->kind == PPY_METHOD_MEMBER && !can_be_hidden ? member->value : PPY_NULL;
}

ppy_value ppy_load_method(ppy_value receiver, ppy_value name) {
  return is_hosted(receiver) || plain_method(receiver, name) ? PPY_MISSING : ppy_get_attribute(receiver, name);
}

ppy_value ppy_call_method(ppy_value loaded, ppy_value name, ppy_value names, int64_t count, const ppy_value *arguments) {
  if (loaded != PPY_MISSING) return ppy_call(loaded, names, count - 1, arguments + 1);
  if (is_hosted(arguments[0])) return ppy_bridge.call(arguments[0], name, names, count - 1, arguments + 1);
  ppy_value method = plain_method(arguments[0], name);
  if (method && ppy_is_static(method)) return ppy_call_function(method, names, count, arguments);
  ppy_value callee = method ? ppy_retain(method) : ppy_get_attribute(arguments[0], name);
  if (!callee) return PPY_NULL;
  ppy_value result = ppy_call(callee, names, count - !method, arguments + !method);
  ppy_release(callee);
  return result;
}

static void store_through_descriptor(ppy_value descriptor, ppy_value object, ppy_value v) {
  ppy_value method = ppy_class_of(descriptor)->slots[v ? PPY_SLOT_set : PPY_SLOT_delete];
  if (!method) return (void)ppy_raise(PPY_CLASS_AttributeError, v ? "__set__" : "__delete__");
  ppy_retain(descriptor);
  ppy_release_nullable(v ? ppy_call_slot3(method, descriptor, object, v) : ppy_call_slot2(method, descriptor, object));
  ppy_release(descriptor);
}

static void store_in_slot(ppy_value *slot, ppy_value object, ppy_value name, ppy_value v) {
  if (!v && !*slot) return (void)ppy_refuse_attribute(object, name);
  ppy_replace(slot, ppy_retain_nullable(v));
}

static void store_aside(ppy_value object, ppy_value name, ppy_value v) {
  ppy_side_entry *side = ppy_side_add(object);
  if (!side->attributes) side->attributes = ppy_dict_new();
  if (v) return ppy_dict_set(side->attributes, name, v);
  ppy_value old = ppy_dict_remove(side->attributes, name);
  if (old == PPY_MISSING) ppy_refuse_attribute(object, name);
  ppy_release(old);
}

// Deletes if v is PPY_NULL.
void ppy_generic_set_attribute(ppy_value object, ppy_value name, ppy_value v) {
  if (is_hosted(object)) return ppy_release_nullable(ASK_PROXY("__set_directly__", object, name, v ? v : PPY_MISSING));
  const ppy_class *cls = ppy_class_of(object);
  ppy_member member = *ppy_find_member(cls, name);
  if (member.field) return store_in_slot(&PPY_FIELD(object, member.field), object, name, v);
  if (member.kind == PPY_DATA_DESCRIPTOR) return store_through_descriptor(member.value, object, v);
  if (cls->layout_id == PPY_CLASS_type) return ppy_set_class_attribute(PPY_CLASS(object), name, v);
  ppy_module *module = PPY_AS(ppy_module, object);
  ppy_value *global = cls->id == PPY_CLASS_module ? ppy_module_slot(module, name) : NULL;
  if (global && (!v || module->fixed[global - module->globals] == '1')) {
    return (void)ppy_raise(PPY_CLASS_TypeError, "cannot rebind %R of compiled module '%S'", name, module->name);
  }
  if (global) return store_in_slot(global, object, name, v);
  // Instances of varying size keep even their declared fields aside.
  bool is_closed = cls->flags & PPY_CLOSED_CLASS && (cls->size || !ppy_tuple_length(cls->declared_fields));
  if (cls->flags & PPY_LIBRARY_CLASS && cls->id >= PPY_FIRST_PROGRAM_CLASS && ppy_str_length(name) && ppy_str_code(name, 0) == '_') {
    is_closed = false;  // the library's own business
  }
  if (is_closed || !ppy_is_pointer(object)) {
    if (member.kind) return (void)ppy_raise(PPY_CLASS_AttributeError, "'%T' object attribute %R is read-only", object, name);
    return (void)ppy_raise(PPY_CLASS_AttributeError, "'%T' object has no attribute %R and no __dict__ for setting new attributes", object, name);
  }
  if (member.kind == PPY_METHOD_MEMBER) return (void)ppy_raise(PPY_CLASS_TypeError, "cannot rebind %R of compiled class '%T'", name, object);
  store_aside(object, name, v);
}

void ppy_generic_delete_attribute(ppy_value object, ppy_value name) { ppy_generic_set_attribute(object, name, PPY_NULL); }

void ppy_set_attribute(ppy_value object, ppy_value name, ppy_value v) {
  ppy_value custom = ppy_class_of(object)->slots[PPY_SLOT_setattr];
  if (custom && !passes_hooks(object, name)) return ppy_release_nullable(ppy_call_slot3(custom, object, name, v));
  ppy_generic_set_attribute(object, name, v);
}

void ppy_delete_attribute(ppy_value object, ppy_value name) {
  ppy_value custom = ppy_class_of(object)->slots[PPY_SLOT_delattr];
  if (custom && !passes_hooks(object, name)) return ppy_release_nullable(ppy_call_slot2(custom, object, name));
  ppy_generic_delete_attribute(object, name);
}

// A new dict of what the object itself holds.
ppy_value ppy_own_attributes(ppy_value object) {
  const ppy_class *cls = ppy_class_of(object);
  ppy_value result, name, v;
  if (cls->id == PPY_CLASS_module && PPY_AS(ppy_module, object)->globals) {
    const ppy_module *module = PPY_AS(ppy_module, object);
    result = ppy_namespace(module->names, ppy_tuple_length(module->names), module->globals);
  } else {
    result = ppy_namespace(cls->fields, cls->field_count, cls->field_count ? &PPY_FIELD(object, cls->first_field) : NULL);
  }
  const ppy_side_entry *side = ppy_side_find(object);
  ppy_value others = side && result ? side->attributes : PPY_NULL;
  for (int64_t position = 0; others && ppy_dict_next(others, &position, &name, &v);) {
    if (!ppy_str_equal(name, PPY_WATCHER_NAME)) ppy_dict_set(result, name, v);
  }
  return result;
}

int ppy_is_unset_field(ppy_value object, ppy_value name) {
  uint16_t field = ppy_find_member(ppy_class_of(object), name)->field;
  return field && !PPY_FIELD(object, field);
}

ppy_value ppy_make_super(ppy_value cls, ppy_value self) {
  ppy_value proxy = ppy_instance_alloc(&ppy_native_classes[PPY_CLASS_super]);
  PPY_FIELD(proxy, 1) = ppy_retain(cls);
  PPY_FIELD(proxy, 2) = ppy_retain(self);
  return proxy;
}

// Stores into an object's __dict__, past any descriptor.
void ppy_set_own_attribute(ppy_value object, ppy_value name, ppy_value v) {
  const ppy_class *cls = ppy_class_of(object);
  ppy_value exact = ppy_to_str(name);
  if (!exact) return;
  bool is_described = ppy_is_exactly(exact, PPY_CLASS_str) && ppy_find_member(cls, exact)->kind == PPY_DATA_DESCRIPTOR;
  if (is_described) {
    store_aside(object, exact, v);
  } else {
    ppy_generic_set_attribute(object, exact, v);
  }
  ppy_release(exact);
}
