// The table of classes, the native ones, and making instances.
#include "core.h"

#include <stdlib.h>
#include <string.h>

ppy_class ppy_native_classes[PPY_FIRST_PROGRAM_CLASS];
ppy_class **ppy_classes;
uint32_t ppy_class_count;

const uint8_t ppy_singleton_classes[8] = {PPY_CLASS_NoneType, PPY_CLASS_NotImplementedType, PPY_CLASS_bool,  PPY_CLASS_bool,
                                          PPY_CLASS_ellipsis, PPY_CLASS_object,             PPY_CLASS_object};

static size_t table_capacity;

static const ppy_layout object_layout = {.size = sizeof(ppy_object), .starts_zeroed = true, .hash = ppy_hash_address};
static const ppy_layout static_layout = {.hash = ppy_hash_address};

static const ppy_layout *native_layout(uint32_t id) {
  switch (id) {
    case PPY_CLASS_bool: case PPY_CLASS_int: return &ppy_int_layout;
    case PPY_CLASS_float: return &ppy_float_layout;
    case PPY_CLASS_str: return &ppy_str_layout;
    case PPY_CLASS_bytes: return &ppy_bytes_layout;
    case PPY_CLASS_bytearray: return &ppy_bytearray_layout;
    case PPY_CLASS_tuple: return &ppy_tuple_layout;
    case PPY_CLASS_list: return &ppy_list_layout;
    case PPY_CLASS_dict: return &ppy_dict_layout;
    case PPY_CLASS_set: return &ppy_set_layout;
    case PPY_CLASS_frozenset: return &ppy_frozenset_layout;
    case PPY_CLASS_function: return &ppy_function_layout;
    case PPY_CLASS_method: return &ppy_method_layout;
    case PPY_CLASS_generator: case PPY_CLASS_coroutine: case PPY_CLASS_async_generator: return &ppy_generator_layout;
    case PPY_CLASS_type: case PPY_CLASS_module: case PPY_CLASS_NoneType: case PPY_CLASS_NotImplementedType:
    case PPY_CLASS_ellipsis: return &static_layout;
    default: return &object_layout;
  }
}

static uint32_t native_layout_id(uint32_t id) {
  if (id >= PPY_CLASS_BaseException) return PPY_CLASS_BaseException;
  if (id == PPY_CLASS_bool) return PPY_CLASS_int;
  return native_layout(id) == &object_layout ? PPY_CLASS_object : id;
}

void ppy_register_class(ppy_class *cls) {
  if (!cls->id) cls->id = ppy_class_count++;
  if (ppy_class_count > table_capacity) {
    table_capacity = 2 * ppy_class_count + 256;
    ppy_class **grown = calloc(table_capacity, sizeof *grown);
    if (!grown) ppy_fatal("MemoryError");
    if (ppy_classes) memcpy(grown, ppy_classes, cls->id * sizeof *grown);
    free(ppy_classes);
    ppy_classes = grown;
  }
  ppy_classes[cls->id] = cls;
}

// The native classes work before the library has completed them, since it needs them to do so.
void ppy_start_classes(uint32_t numbered) {
#define X(name) PPY_STR(#name),
  const ppy_value names[] = {PPY_NULL, PPY_NATIVE_CLASSES(X)};
#undef X
  ppy_class_count = PPY_FIRST_PROGRAM_CLASS + numbered;
  for (uint32_t id = PPY_CLASS_object; id < PPY_FIRST_PROGRAM_CLASS; id++) {
    ppy_class *cls = &ppy_native_classes[id];
    const ppy_layout *layout = native_layout(id);
    cls->head = (ppy_object)PPY_STATIC_HEAD(PPY_CLASS_type);
    cls->id = id;
    cls->layout = layout;
    cls->layout_id = native_layout_id(id);
    cls->size = layout->size;
    cls->traced = layout->traverse || layout == &object_layout;
    cls->native_hash = layout->hash;
    cls->compare = layout->compare;
    cls->native_compare = layout->compare;
    ppy_choose_step(cls);
    cls->name = ppy_retain(names[id]);
    ppy_register_class(cls);
  }
  for (uint32_t id = PPY_CLASS_object; id < PPY_FIRST_PROGRAM_CLASS; id++) {
    ppy_class *cls = &ppy_native_classes[id];
    cls->mro = ppy_tuple_from(id == PPY_CLASS_object ? 1 : 2, (ppy_value[]){(ppy_value)cls, PPY_NATIVE_CLASS(object)});
    cls->members = ppy_dict_new();
    cls->fields = ppy_retain(PPY_EMPTY_TUPLE);
    cls->declared_fields = ppy_retain(PPY_EMPTY_TUPLE);
    cls->subclasses = ppy_list_from(0, NULL);
  }
}

bool ppy_derives_from(const ppy_class *cls, const ppy_class *base) {
  for (int64_t i = 0; i < ppy_tuple_length(cls->mro); i++) {
    if (PPY_ITEMS(cls->mro)[i] == (ppy_value)base) return true;
  }
  return false;
}

static bool is_finished_class(ppy_value v) { return ppy_is_class(v) && !PPY_CLASS(v)->prepared; }

uint32_t ppy_subclass_id(ppy_value cls, uint32_t layout_id) {
  ppy_value native = ppy_native_classes[layout_id].name;
  if (!is_finished_class(cls)) return ppy_raise(PPY_CLASS_TypeError, "%S.__new__(X): X is not a type object (%T)", native, cls);
  if (PPY_CLASS(cls)->layout_id == layout_id && cls != PPY_NATIVE_CLASS(bool)) return PPY_CLASS(cls)->id;
  ppy_value name = PPY_CLASS(cls)->name;
  return ppy_raise(PPY_CLASS_TypeError, "%S.__new__(%S): %S is not a subtype of %S", native, name, name, native);
}

ppy_value ppy_instance_alloc(const ppy_class *cls) {
  ppy_value *words = ppy_pool_new(cls->traced, cls->id, cls->size);
  if (words) memset(words + 1, 0, cls->size - sizeof(ppy_object));
  return (ppy_value)words;
}

void ppy_check_concrete(ppy_value cls) {
  if (PPY_UNLIKELY(PPY_CLASS(cls)->abstract)) ppy_release_nullable(PPY_SUPPORT("refuse_abstract", cls));
}

ppy_value ppy_instance_new(ppy_value cls) {
  if (!is_finished_class(cls)) return ppy_raise(PPY_CLASS_TypeError, "object.__new__(X): X is not a type object (%T)", cls);
  if (!PPY_CLASS(cls)->layout->starts_zeroed) return ppy_raise(PPY_CLASS_TypeError, "cannot create '%S' instances", PPY_CLASS(cls)->name);
  ppy_check_concrete(cls);
  ppy_value instance = ppy_failed() ? PPY_NULL : ppy_instance_alloc(PPY_CLASS(cls));
  if (!instance || !PPY_CLASS(cls)->slots[PPY_SLOT_del]) return instance;
  // Every program has files, so the end of one finds them without a walk of the heap.
  if (PPY_CLASS(cls)->flags & PPY_LIBRARY_CLASS) ppy_side_add(instance);
  ppy_finalisers_exist = true;
  ppy_heap_has_finalisers |= !(PPY_CLASS(cls)->flags & PPY_LIBRARY_CLASS);
  return instance;
}

void ppy_expect_layout(ppy_value v, int64_t layout_id) {
  const ppy_class *native = &ppy_native_classes[layout_id];
  if (!ppy_has_layout(v, native->layout_id)) ppy_raise(PPY_CLASS_TypeError, "expected %S, not %T", native->name, v);
}

// The natives of the class `type`.

ppy_value ppy_class_part(ppy_value cls, int64_t which) {
  const ppy_class *c = PPY_CLASS(cls);
  const ppy_value parts[] = {c->name, c->qualified_name, c->bases, c->mro, c->members, c->fields, c->subclasses, ppy_small(c->flags),
                             ppy_small(c->early_fields), ppy_small(c->initial_fields)};
  return parts[which] ? ppy_retain(parts[which]) : PPY_NONE;
}

void ppy_rename_class(ppy_value cls, ppy_value name, int qualified) {
  ppy_replace(qualified ? &PPY_CLASS(cls)->qualified_name : &PPY_CLASS(cls)->name, ppy_retain(name));
}

int ppy_class_derives(ppy_value cls, ppy_value base) { return !PPY_CLASS(cls)->prepared && ppy_derives_from(PPY_CLASS(cls), PPY_CLASS(base)); }
int ppy_is_callable(ppy_value v) {
  return ppy_class_of(v)->slots[PPY_SLOT_call] || ppy_is_class(v);
}
ppy_value ppy_identity(ppy_value v) { return ppy_int_from_u64(v); }
int64_t ppy_address_hash(ppy_value v) { return ppy_hash_address(v) & PPY_SMALL_MAX; }
