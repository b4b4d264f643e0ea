// The generic operations of Python's data model. Each can run any Python code. A result of type
// int is 0, 1, or -1 after raising.
#pragma once

#include "class.h"

int ppy_truth(ppy_value v);
int64_t ppy_len(ppy_value v);
// As hash(v); -1 only after raising.
int64_t ppy_hash(ppy_value v);

// The operator, with whatever it returns.
ppy_value ppy_compare(ppy_value left, ppy_value right, int64_t comparison);
// Goes on after the left operand's method has returned NotImplemented.
ppy_value ppy_compare_declined(ppy_value left, ppy_value right, int64_t comparison);
// The truth of the operator's result.
int ppy_compare_truth(ppy_value left, ppy_value right, int64_t comparison);
// As containers compare: "left is right or left == right".
PPY_INLINE int ppy_same(ppy_value left, ppy_value right) {
  if (left == right) return 1;
  if (ppy_is_small(left & right)) return 0;
  return ppy_compare_truth(left, right, PPY_EQ);
}

ppy_value ppy_repr(ppy_value v);
ppy_value ppy_to_str(ppy_value v);
ppy_value ppy_format(ppy_value v, ppy_value spec);

// As operator.index: an exact int.
ppy_value ppy_index(ppy_value v);
// What i64 and f64 parameters of natives go through. Test ppy_failed() after them.
int64_t ppy_to_i64(ppy_value v);
double ppy_to_f64(ppy_value v);
// Raises TypeError unless v has that layout.
void ppy_expect_layout(ppy_value v, int64_t layout_id);
#define ppy_expect_subclass(cls, layout_id) ((void)ppy_subclass_id(cls, layout_id))

ppy_value ppy_get_item(ppy_value container, ppy_value key);
void ppy_set_item(ppy_value container, ppy_value key, ppy_value item);
void ppy_delete_item(ppy_value container, ppy_value key);
int ppy_contains(ppy_value container, ppy_value item);

ppy_value ppy_iter(ppy_value iterable);
// The next item, or PPY_DONE.
ppy_value ppy_step(ppy_value iterator);
PPY_INLINE ppy_value ppy_step_inline(ppy_value iterator) {
  const ppy_class *cls = ppy_class_of(iterator);
  return cls->step(cls->slots[PPY_SLOT_step], iterator);
}
// A tuple of exactly `before + after` items, with a list between them if `after` is not negative.
ppy_value ppy_unpack(ppy_value iterable, int64_t before, int64_t after);

// These check what a special method returned, and give it as the operation's result.
int ppy_bool_result(ppy_value result);
int64_t ppy_len_result(ppy_value result);
void ppy_check_iterator(ppy_value result);

int ppy_isinstance(ppy_value v, ppy_value classes);
int ppy_issubclass(ppy_value cls, ppy_value classes);

ppy_value ppy_get_attribute(ppy_value object, ppy_value name);
PPY_COLD ppy_value ppy_refuse_attribute(ppy_value object, ppy_value name);
// Gives PPY_MISSING in place of raising AttributeError.
ppy_value ppy_find_attribute(ppy_value object, ppy_value name);
void ppy_set_attribute(ppy_value object, ppy_value name, ppy_value v);
void ppy_delete_attribute(ppy_value object, ppy_value name);
// A special method, looked up on the class alone and bound, or PPY_MISSING.
ppy_value ppy_find_special(ppy_value object, ppy_value name);
// As object.__setattr__.
void ppy_generic_set_attribute(ppy_value object, ppy_value name, ppy_value v);

// A member of a class that is no descriptor, borrowed, or PPY_NULL. Each place remembers its own.
typedef struct {
  ppy_value value;
  uint32_t epoch;
} ppy_constant_cache;
extern uint32_t ppy_member_epoch;
ppy_value ppy_find_class_constant(ppy_constant_cache *cache, ppy_value cls, ppy_value name, bool through_instance);
#define ppy_class_constant(cls, name, through_instance)                                                              \
  ({                                                                                                                 \
    static ppy_constant_cache cache;                                                                                 \
    PPY_LIKELY(cache.epoch == ppy_member_epoch) ? cache.value : ppy_find_class_constant(&cache, cls, name, through_instance); \
  })

// A class constant that is never rebound, or PPY_NULL unless it is an instance of the class, and small if it is an int.
ppy_value ppy_find_enum_member(ppy_value cls, ppy_value name);
#define PPY_REMEMBER(expression) ({ static ppy_value known; PPY_LIKELY(known) ? known : (known = (expression)); })
#define ppy_enum_member(cls, name) PPY_REMEMBER(ppy_find_enum_member(cls, name))
#define ppy_enum_value(cls, name) PPY_REMEMBER(ppy_held_small(ppy_find_enum_member(cls, name)))

ppy_value ppy_match_name(ppy_value cls, int64_t index, int64_t count);
ppy_value ppy_zip_dict(ppy_value keys, ppy_value values);
