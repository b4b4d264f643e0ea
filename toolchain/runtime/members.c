// What the library asks of a class, without its metaclass or any descriptor taking part.
#include "core.h"

// The member that a class defines or inherits, borrowed, or PPY_MISSING.
ppy_value ppy_inherited_member(ppy_value cls, ppy_value name) {
  ppy_value mro = PPY_AS(ppy_class, cls)->mro;
  for (int64_t i = 0; i < ppy_tuple_length(mro); i++) {
    ppy_value member = ppy_dict_find(PPY_AS(ppy_class, ppy_tuple_item(mro, i))->members, name);
    if (member != PPY_MISSING) return member;
  }
  return PPY_MISSING;
}

int ppy_is_library_class(ppy_value cls) { return PPY_CLASS(cls)->flags & PPY_LIBRARY_CLASS; }

// Borrowed.
ppy_value ppy_declared_fields(ppy_value cls) {
  ppy_value fields = PPY_AS(ppy_class, cls)->declared_fields;
  return fields ? fields : (ppy_value)&ppy_empty_tuple;
}

// The module with that __name__, if it has started to run, or else None. Borrowed.
ppy_value ppy_loaded_module(ppy_value name) {
  for (ppy_module *module = ppy_last_loaded; module; module = module->loaded_before) {
    ppy_value known = module->globals && module->globals[0] ? module->globals[0] : module->name;
    if (ppy_is_exactly(known, PPY_CLASS_str) && ppy_str_equal(known, name)) return (ppy_value)module;
  }
  return PPY_NONE;
}

void ppy_open_class(ppy_value cls) { PPY_AS(ppy_class, cls)->flags |= PPY_OPEN_CLASS; }

void ppy_forbid_instances(ppy_value cls) { PPY_AS(ppy_class, cls)->abstract = true; }
