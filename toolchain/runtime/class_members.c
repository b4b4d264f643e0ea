// Finding what a class gives a name: the cache, the special-method slots, and descriptors.
#include "core.h"

#include <string.h>

ppy_member ppy_member_cache[PPY_MEMBER_CACHE_SIZE];
uint32_t ppy_member_epoch;

static ppy_member_kind kind_of(ppy_value member) {
  if (member == PPY_MISSING) return PPY_NO_MEMBER;
  const ppy_class *cls = ppy_class_of(member);
  switch (cls->id) {
    case PPY_CLASS_function: return PPY_AS(ppy_function, member)->code->flags & PPY_CODE_BUILTIN ? PPY_PLAIN_MEMBER : PPY_METHOD_MEMBER;
    case PPY_CLASS_staticmethod: case PPY_CLASS_classmethod: return PPY_DESCRIPTOR;
  }
  if (cls->slots[PPY_SLOT_set] || cls->slots[PPY_SLOT_delete]) return PPY_DATA_DESCRIPTOR;
  return cls->slots[PPY_SLOT_get] ? PPY_DESCRIPTOR : PPY_PLAIN_MEMBER;
}

static ppy_value inherited(const ppy_class *cls, ppy_value name, const ppy_class **owner) {
  for (int64_t i = 0; i < ppy_tuple_length(cls->mro); i++) {
    *owner = PPY_CLASS(PPY_ITEMS(cls->mro)[i]);
    ppy_value member = ppy_dict_find((*owner)->members, name);
    if (member != PPY_MISSING) return member;
  }
  return PPY_MISSING;
}

// The name is an exact str. Only a static one stays in the cache, since the key is its address.
const ppy_member *ppy_find_member_slowly(const ppy_class *cls, ppy_value name, ppy_member *entry) {
  const ppy_class *owner;
  ppy_value member = inherited(cls, name, &owner);
  *entry = (ppy_member){ppy_is_static(name) ? name : PPY_NULL, member, cls->id, ppy_member_epoch, 0, kind_of(member)};
  for (int i = 0; i < cls->field_count && entry->kind != PPY_DATA_DESCRIPTOR; i++) {
    if (ppy_str_equal(PPY_ITEMS(cls->fields)[i], name)) entry->field = cls->first_field + i;
  }
  return entry;
}

ppy_value ppy_find_class_constant(ppy_constant_cache *cache, ppy_value cls, ppy_value name, bool through_instance) {
  bool may_be_hidden = through_instance ? PPY_CLASS(cls)->has_side_attributes : ppy_find_member(ppy_class_of(cls), name)->kind == PPY_DATA_DESCRIPTOR;
  const ppy_member *member = ppy_find_member(PPY_CLASS(cls), name);
  *cache = (ppy_constant_cache){member->kind == PPY_PLAIN_MEMBER && !may_be_hidden ? member->value : PPY_NULL, ppy_member_epoch};
  return cache->value;
}

ppy_value ppy_find_enum_member(ppy_value cls, ppy_value name) {
  ppy_value member = ppy_find_class_constant(&(ppy_constant_cache){0}, cls, name, false);
  if (!member || ppy_type(member) != cls) return PPY_NULL;
  return PPY_CLASS(cls)->layout_id != PPY_CLASS_int || ppy_holds_small(member) ? member : PPY_NULL;
}

#define X(name, symbol) #name, "r" #name, "i" #name,
#define Y(name) #name,
static const char slot_names[][16] = {PPY_BINARY_OPERATORS(X) PPY_OTHER_SLOTS(Y)};
#undef X
#undef Y

// The place of a padded name in a hash table, which holds its slot plus one, or zero.
static uint8_t *slot_entry(const char name[16]) {
  static uint8_t table[256];
  uint64_t start;
  memcpy(&start, name, sizeof start);
  uint8_t place = start * 0x9e3779b97f4a7c15 >> 56;
  while (table[place] && memcmp(slot_names[table[place] - 1], name, 16)) place++;
  return &table[place];
}

// The slot that a name stands for, or -1.
static int slot_named(ppy_value name) {
  static int entered;
  for (; entered < PPY_SLOT_COUNT; entered++) *slot_entry(slot_names[entered]) = entered + 1;
  const ppy_str *text = PPY_AS(ppy_str, name);
  int64_t length = text->length - 4;
  if (length < 2 || length >= 16 || !text->ascii || memcmp(text->data, "__", 2) || memcmp(text->data + 2 + length, "__", 2)) return -1;
  char wanted[16] = {0};
  memcpy(wanted, text->data + 2, length);
  return *slot_entry(wanted) - 1;
}

static bool is_ordering(int slot) { return slot >= PPY_SLOT_lt && slot <= PPY_SLOT_ge && slot != PPY_SLOT_eq && slot != PPY_SLOT_ne; }

// C does these itself unless a class overrides them.
static bool is_default_slot(const ppy_class *owner, int slot) {
  if (owner->id == PPY_CLASS_type) return slot == PPY_SLOT_call || slot == PPY_SLOT_instancecheck || slot == PPY_SLOT_subclasscheck;
  return owner->id == PPY_CLASS_object && (is_ordering(slot) || slot == PPY_SLOT_new || slot == PPY_SLOT_init || slot == PPY_SLOT_getattribute ||
                                           slot == PPY_SLOT_setattr || slot == PPY_SLOT_delattr);
}

static void apply_own_slots(ppy_class *cls, const ppy_class *owner) {
  bool is_native = owner->id < PPY_FIRST_PROGRAM_CLASS, has_step = false;
  ppy_value name, member;
  for (int64_t position = 0; ppy_dict_next(owner->members, &position, &name, &member);) {
    int slot = slot_named(name);
    if (slot < 0) continue;
    if (slot == PPY_SLOT_new && ppy_is_exactly(member, PPY_CLASS_staticmethod)) member = PPY_FIELD(member, 1);
    cls->slots[slot] = is_default_slot(owner, slot) ? PPY_NULL : member;
    has_step |= slot == PPY_SLOT_step;
    if (slot == PPY_SLOT_next && !has_step) cls->slots[PPY_SLOT_step] = PPY_NULL;
    if (slot == PPY_SLOT_hash) {
      bool has_own_hash = owner->id == PPY_CLASS_method || owner->id == PPY_CLASS_NoneType;
      cls->native_hash = is_native && member != PPY_NONE && cls->layout->hash && !has_own_hash;
    }
    if (slot >= PPY_SLOT_lt && slot <= PPY_SLOT_ge && owner->id != PPY_CLASS_object) {
      cls->identity_compare = false;
      cls->native_compare &= is_native;
    }
  }
}

void ppy_update_slots(ppy_class *cls) {
  int64_t last = ppy_tuple_length(cls->mro) - 1;
  const ppy_class *base = last > 0 ? PPY_CLASS(PPY_ITEMS(cls->mro)[1]) : NULL;
  if (base && ppy_tuple_length(base->mro) == last && base->layout == cls->layout) {
    memcpy(cls->slots, base->slots, sizeof cls->slots);
    cls->native_hash = base->native_hash;
    cls->native_compare = base->native_compare;
    cls->identity_compare = base->identity_compare;
    last = 0;
  } else {
    memset(cls->slots, 0, sizeof cls->slots);
    cls->native_compare = cls->layout->compare;
    cls->identity_compare = true;
  }
  cls->compare = cls->layout->compare;
  for (int64_t i = last; i >= 0; i--) apply_own_slots(cls, PPY_CLASS(PPY_ITEMS(cls->mro)[i]));
  ppy_choose_step(cls);
  bool is_usual = !cls->slots[PPY_SLOT_del] && !cls->has_side_attributes && cls->layout != &ppy_generator_layout;
  cls->plain_release = is_usual && cls->layout == ppy_native_classes[PPY_CLASS_object].layout;
  cls->hook_release = is_usual && cls->layout->clear && !cls->field_count;
  ppy_member_epoch++;
  for (int64_t i = 0; i < ppy_list_length(cls->subclasses); i++) ppy_update_slots(PPY_CLASS(ppy_list_item(cls->subclasses, i)));
}

// Whether a member is a def of the class's own body, rather than a variable that holds a function.
static bool is_code(const ppy_class *owner, ppy_value member) {
  uint32_t id = ppy_class_id(member);
  if (id == PPY_CLASS_staticmethod || id == PPY_CLASS_classmethod) member = PPY_FIELD(member, 1);
  if (!member || !ppy_is_exactly(member, PPY_CLASS_function)) return id == PPY_CLASS_property;
  const ppy_code *code = PPY_AS(ppy_function, member)->code;
  return ppy_dict_find(owner->members, code->name) != PPY_MISSING && !ppy_str_equal(code->name, code->qualified_name);
}

// Compiled code relies on methods and fields being what their class statements made them. Only
// the orderings can be supplied later, as functools.total_ordering does.
static bool can_change(const ppy_class *cls, ppy_value name, ppy_value v) {
  const ppy_class *owner;
  ppy_value old = inherited(cls, name, &owner);
  int slot = slot_named(name);
  if (cls->flags & PPY_OPEN_CLASS && slot >= 0 && (owner != cls || old == PPY_NONE)) return true;
  if (is_ordering(slot)) return owner->id == PPY_CLASS_object;
  if (slot >= 0 || is_code(owner, old)) return false;
  return !v || kind_of(v) != PPY_DATA_DESCRIPTOR || !ppy_find_member(cls, name)->field;
}

void ppy_set_class_attribute(ppy_class *cls, ppy_value name, ppy_value v) {
  if (cls->id < PPY_FIRST_PROGRAM_CLASS || cls->prepared) {
    return (void)ppy_raise(PPY_CLASS_TypeError, "cannot set %R attribute of immutable type '%S'", name, cls->name);
  }
  if (!can_change(cls, name, v)) return (void)ppy_raise(PPY_CLASS_TypeError, "cannot rebind %R of compiled class '%S'", name, cls->name);
  ppy_value old = v ? ppy_retain(ppy_dict_find(cls->members, name)) : ppy_dict_remove(cls->members, name);
  if (v) ppy_dict_set(cls->members, name, v);
  ppy_member_epoch++;
  if (slot_named(name) >= 0) ppy_update_slots(cls);
  if (!v && old == PPY_MISSING) ppy_raise(PPY_CLASS_AttributeError, "type object '%S' has no attribute %R", cls->name, name);
  if (ppy_str_equal(name, PPY_STR("__abstractmethods__"))) cls->abstract = v && ppy_truth(v) > 0;
  ppy_release(old);
}

ppy_value ppy_bind(ppy_value member, ppy_value instance, const ppy_class *owner) {
  const ppy_class *kind = ppy_class_of(member);
  ppy_value wrapped = kind->id >= PPY_CLASS_property && kind->id <= PPY_CLASS_classmethod ? PPY_FIELD(member, 1) : PPY_NULL;
  if (kind->id == PPY_CLASS_function) {
    return instance && kind_of(member) == PPY_METHOD_MEMBER ? ppy_method_new(member, instance) : ppy_retain(member);
  }
  if (wrapped && kind->id == PPY_CLASS_staticmethod) return ppy_retain(wrapped);
  if (wrapped && kind->id == PPY_CLASS_classmethod) return ppy_method_new(wrapped, (ppy_value)owner);
  if (!kind->slots[PPY_SLOT_get]) return ppy_retain(member);
  ppy_retain(member);
  ppy_value result = wrapped && instance && ppy_is_exactly(wrapped, PPY_CLASS_function)
                         ? ppy_call1(wrapped, instance)
                         : ppy_call_slot3(kind->slots[PPY_SLOT_get], member, instance ? instance : PPY_NONE, (ppy_value)owner);
  ppy_release(member);
  return result;
}

ppy_value ppy_bind_member(ppy_value member, ppy_value instance, ppy_value owner) {
  return ppy_bind(member, instance == PPY_MISSING ? PPY_NULL : instance, PPY_CLASS(owner));
}
