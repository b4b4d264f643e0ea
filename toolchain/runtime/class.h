// Classes: their layouts, members and special-method slots.
#pragma once

#include "value.h"

typedef void (*ppy_visitor)(ppy_value child);

// How the instances of a native class, and of its subclasses, are stored.
typedef struct {
  // Bytes of the C struct, after which a subclass's fields follow. Zero where instances differ in
  // size; their attributes then live in a side table.
  uint32_t size;
  // Whether all-zero bytes are a valid instance, so that object.__new__ can make one.
  bool starts_zeroed;
  // Releases what the C struct holds, fields aside. With a fixed size, it leaves a valid empty
  // instance: the cycle pass calls it on live objects. Otherwise it frees the object too.
  void (*clear)(ppy_value self);
  // Visits each reference that the C struct owns; PPY_NULL may be among them. A layout with
  // this hook allocates with ppy_new_traced, one without it with ppy_new_plain.
  void (*traverse)(ppy_value self, ppy_visitor visit);
  // Optional short cuts, used while a class has not overridden __hash__ or any comparison.
  // Both operands have this layout. Each gives -1 after raising.
  int64_t (*hash)(ppy_value self);
  int (*compare)(ppy_value left, ppy_value right, int comparison);
} ppy_layout;

// clang-format off
#define PPY_BINARY_OPERATORS(X) \
  X(add, "+") X(sub, "-") X(mul, "*") X(matmul, "@") X(truediv, "/") X(floordiv, "//") X(mod, "%") \
  X(pow, "** or pow()") X(lshift, "<<") X(rshift, ">>") X(and, "&") X(or, "|") X(xor, "^") X(divmod, "divmod()")
#define PPY_OTHER_SLOTS(X) \
  X(lt) X(le) X(eq) X(ne) X(gt) X(ge) X(neg) X(pos) X(invert) X(bool) X(len) X(hash) X(index) X(float) \
  X(getitem) X(setitem) X(delitem) X(contains) X(iter) X(next) X(step) X(call) X(new) X(init) X(del) \
  X(repr) X(str) X(format) X(getattribute) X(getattr) X(setattr) X(delattr) X(get) X(set) X(delete) \
  X(instancecheck) X(subclasscheck)
// clang-format on

enum {
#define X(name, symbol) PPY_SLOT_##name, PPY_SLOT_r##name, PPY_SLOT_i##name,
  PPY_BINARY_OPERATORS(X)
#undef X
#define X(name) PPY_SLOT_##name,
  PPY_OTHER_SLOTS(X)
#undef X
  PPY_SLOT_COUNT
};

enum {
  PPY_LIBRARY_CLASS = 1,
  PPY_CLOSED_CLASS = 2,   // has no attributes but its fields
  PPY_GENERIC_CLASS = 4,  // can be subscripted
  PPY_BUILTIN_CLASS = 8,
  PPY_OPEN_CLASS = 16,  // may gain special methods
};

typedef struct ppy_class {
  ppy_object head;
  uint32_t id;         // zero until the class statement has run
  uint32_t layout_id;  // the native class whose storage it shares
  uint32_t size;       // of an instance, or zero where instances differ
  uint16_t first_field, field_count;  // in words from the instance's start
  uint16_t early_fields, initial_fields;  // see ir.EarlyFieldsShift
  bool traced;
  bool plain_release;  // only fields to release: no layout hook, finaliser or side table
  bool hook_release;   // only the layout's hook to run
  bool has_side_attributes;
  bool native_hash, native_compare;
  bool identity_compare;  // no comparison is overridden
  bool prepared;          // its statement has begun, and type.__new__ has not yet finished it
  bool abstract;
  uint8_t flags;
  const ppy_layout *layout;
  int (*compare)(ppy_value left, ppy_value right, int comparison);  // if native_compare
  ppy_value (*step)(ppy_value method, ppy_value self);              // takes the slot of __step__, if there is one
  ppy_value name, qualified_name;
  ppy_value bases, mro;       // tuples of classes
  ppy_value members;          // dict
  ppy_value declared_fields;  // tuple of the names that its own body gives to instances
  ppy_value fields;           // tuple of all its instances' fields, in storage order
  ppy_value subclasses;       // list
  // The inherited value of each special method, borrowed, or PPY_NULL. The slots of object's
  // defaults for attribute access and construction stay PPY_NULL.
  ppy_value slots[PPY_SLOT_COUNT];
} ppy_class;

extern ppy_class ppy_native_classes[PPY_FIRST_PROGRAM_CLASS];
extern ppy_class **ppy_classes;  // by id
extern const uint8_t ppy_singleton_classes[8];

#define PPY_NATIVE_CLASS(name) ((ppy_value)&ppy_native_classes[PPY_CLASS_##name])

PPY_INLINE uint32_t ppy_class_id(ppy_value v) {
  if (PPY_LIKELY(ppy_is_pointer(v))) return PPY_HEAD(v)->class_id;
  return v & 1 ? PPY_CLASS_int : v & 2 ? PPY_CLASS_float : ppy_singleton_classes[v >> 3];
}

PPY_INLINE ppy_class *ppy_class_of(ppy_value v) { return ppy_classes[ppy_class_id(v)]; }
PPY_INLINE ppy_value ppy_type(ppy_value v) { return (ppy_value)ppy_class_of(v); }

// Whether v is stored as that native class is: an instance of it or of a subclass. A bool has
// the layout of int. Every exception has the layout of BaseException.
PPY_INLINE bool ppy_has_layout(ppy_value v, uint32_t layout_id) {
  uint32_t id = ppy_class_id(v);
  return PPY_LIKELY(id == layout_id) || ppy_classes[id]->layout_id == layout_id;
}

// Allocations are eight bytes apart, and a hash is never -1.
PPY_INLINE int64_t ppy_hash_address(ppy_value self) { return self >> 3; }

#define PPY_FIELD(object, word) (((ppy_value *)(object))[word])

// By the method resolution order alone.
__attribute__((pure)) bool ppy_derives_from(const ppy_class *cls, const ppy_class *base);

PPY_INLINE bool ppy_is_derived(ppy_value v, ppy_value cls) {
  const ppy_class *own = ppy_class_of(v), *base = PPY_AS(ppy_class, cls);
  if (own == base) return true;
  // Most classes that fail are stored differently, or are native and so have no such base.
  if (base->layout_id != PPY_CLASS_object && base->layout_id != own->layout_id) return false;
  return (own->id >= PPY_FIRST_PROGRAM_CLASS || base->id < PPY_FIRST_PROGRAM_CLASS || base->layout_id == PPY_CLASS_BaseException) &&
         ppy_derives_from(own, base);
}

// The id for an instance of cls, or zero after raising TypeError if cls is no class with that
// layout. The __new__ of a native class starts with this.
uint32_t ppy_subclass_id(ppy_value cls, uint32_t layout_id);

// A zeroed instance, as object.__new__ makes it.
ppy_value ppy_instance_new(ppy_value cls);
// The same without the checks, for any class of fixed size.
ppy_value ppy_instance_alloc(const ppy_class *cls);

void ppy_check_concrete(ppy_value cls);

// A class statement is these three. `storage` is its static object, or NULL; `id` is the number
// that the optimiser gave it, or zero.
ppy_value ppy_prepare_class(ppy_class *storage, uint32_t id, ppy_value qualified_name, ppy_value fields, int64_t flags);
ppy_value ppy_namespace(ppy_value names, int64_t count, const ppy_value *values);
ppy_value ppy_build_class(ppy_value name, ppy_value bases, ppy_value namespace, ppy_value keywords);
void ppy_expect_same(ppy_value built, ppy_value prepared);
