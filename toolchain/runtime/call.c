// Calling anything.
#include "core.h"

#define FEW 8

ppy_value ppy_call_bound(ppy_value callee, ppy_value self, ppy_value names, int64_t count, const ppy_value *arguments) {
  size_t size = (count + 1) * sizeof(ppy_value);
  ppy_value few[FEW], *all = count < FEW ? few : ppy_alloc(size);
  if (!all) return PPY_NULL;
  all[0] = self;
  for (int64_t i = 0; i < count; i++) all[i + 1] = arguments[i];
  ppy_value result = ppy_call(callee, names, count + 1, all);
  if (all != few) ppy_free(all, size);
  return result;
}

static ppy_value call_member(ppy_value member, ppy_value self, ppy_value names, int64_t count, const ppy_value *arguments) {
  if (ppy_is_exactly(member, PPY_CLASS_function) && !(PPY_AS(ppy_function, member)->code->flags & PPY_CODE_BUILTIN)) {
    return ppy_call_bound(member, self, names, count, arguments);
  }
  ppy_value bound = ppy_poll() ? PPY_NULL : ppy_bind(member, self, ppy_class_of(self));
  if (!bound) return PPY_NULL;
  ppy_value result = ppy_call(bound, names, count, arguments);
  ppy_release(bound);
  return result;
}

ppy_value ppy_call_slot_slowly(ppy_value member, int64_t count, const ppy_value *arguments) {
  return call_member(member, arguments[0], PPY_NULL, count - 1, arguments + 1);
}

void ppy_check_init(ppy_value result) {
  if (result != PPY_NONE) ppy_raise(PPY_CLASS_TypeError, "__init__() should return None, not '%T'", result);
}

// type.__call__.
static ppy_value construct(ppy_value callee, ppy_value names, int64_t count, const ppy_value *arguments) {
  const ppy_class *cls = PPY_CLASS(callee);
  if (cls->id == PPY_CLASS_type && count == 1 && !names) return ppy_retain(ppy_type(arguments[0]));
  ppy_value new = cls->slots[PPY_SLOT_new];
  if (!new && !cls->slots[PPY_SLOT_init] && count && cls->layout->starts_zeroed) {
    return ppy_raise(PPY_CLASS_TypeError, "%S() takes no arguments", cls->name);
  }
  ppy_value self = new ? ppy_call_bound(new, callee, names, count, arguments) : ppy_instance_new(callee);
  if (!self) return PPY_NULL;
  ppy_value init = ppy_class_of(self)->slots[PPY_SLOT_init];
  if (!init || !ppy_is_derived(self, callee)) return self;
  ppy_value result = call_member(init, self, names, count, arguments);
  if (result) ppy_check_init(result);
  ppy_release_nullable(result);
  if (ppy_failed()) ppy_replace(&self, PPY_NULL);
  return self;
}

ppy_value ppy_call(ppy_value callee, ppy_value names, int64_t count, const ppy_value *arguments) {
  if (PPY_LIKELY(ppy_is_exactly(callee, PPY_CLASS_function))) return ppy_call_function(callee, names, count, arguments);
  const ppy_class *cls = ppy_class_of(callee);
  if (cls->id == PPY_CLASS_method) {
    return ppy_call_bound(PPY_AS(ppy_method, callee)->function, PPY_AS(ppy_method, callee)->self, names, count, arguments);
  }
  if (cls->flags & PPY_HOSTED_CLASS) return ppy_bridge.call(callee, PPY_NULL, names, count, arguments);
  if (cls->slots[PPY_SLOT_call]) return call_member(cls->slots[PPY_SLOT_call], callee, names, count, arguments);
  if (cls->layout_id == PPY_CLASS_type) return construct(callee, names, count, arguments);
  return ppy_raise(PPY_CLASS_TypeError, "'%T' object is not callable", callee);
}

typedef ppy_value (*caller)(ppy_value callee, ppy_value names, int64_t count, const ppy_value *arguments);

static ppy_value apply_through(caller call, ppy_value callee, ppy_value positional, ppy_value keywords) {
  int64_t count = ppy_tuple_length(positional), keyword_count = keywords == PPY_NONE ? 0 : ppy_dict_length(keywords);
  if (!keyword_count) return call(callee, PPY_NULL, count, PPY_ITEMS(positional));
  // Tuples hold the arguments, since the callee might change the dict.
  ppy_tuple *names = ppy_tuple_alloc(PPY_CLASS_tuple, keyword_count);
  if (!names) return PPY_NULL;
  for (int64_t i = 0; i < keyword_count; i++) names->items[i] = PPY_NONE;
  ppy_tuple *all = ppy_tuple_alloc(PPY_CLASS_tuple, count + keyword_count);
  ppy_value key, value, result = PPY_NULL;
  if (all) {
    bool are_strings = true;
    for (int64_t i = 0; i < count; i++) all->items[i] = ppy_retain(PPY_ITEMS(positional)[i]);
    for (int64_t position = 0, i = 0; ppy_dict_next(keywords, &position, &key, &value); i++) {
      are_strings &= ppy_has_layout(key, PPY_CLASS_str);
      names->items[i] = ppy_retain(key);
      all->items[count + i] = ppy_retain(value);
    }
    result = are_strings ? call(callee, (ppy_value)names, all->length, all->items) : ppy_raise(PPY_CLASS_TypeError, "keywords must be strings");
    ppy_release((ppy_value)all);
  }
  ppy_release((ppy_value)names);
  return result;
}

ppy_value ppy_apply(ppy_value callee, ppy_value positional, ppy_value keywords) { return apply_through(ppy_call, callee, positional, keywords); }
ppy_value ppy_construct(ppy_value cls, ppy_value positional, ppy_value keywords) { return apply_through(construct, cls, positional, keywords); }

ppy_value ppy_call0(ppy_value callee) { return ppy_call0_inline(callee); }
ppy_value ppy_call1(ppy_value callee, ppy_value a) { return ppy_call1_inline(callee, a); }
ppy_value ppy_call2(ppy_value callee, ppy_value a, ppy_value b) { return ppy_call2_inline(callee, a, b); }
ppy_value ppy_call3(ppy_value callee, ppy_value a, ppy_value b, ppy_value c) { return ppy_call3_inline(callee, a, b, c); }
