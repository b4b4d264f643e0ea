// Functions, closures and calls.
#pragma once

#include "errors.h"
#include "heap.h"

// Compiled code takes its function object and then one word per parameter. With more parameters
// than this it takes the function object and an array.
#define PPY_MAX_DIRECT_PARAMETERS 8

enum {
  PPY_CODE_VAR_POSITIONAL = 1,
  PPY_CODE_VAR_KEYWORD = 2,
  PPY_CODE_BUILTIN = 4,  // does not bind as a method
  PPY_CODE_COROUTINE = 8,
  PPY_CODE_GENERATOR = 16,
  PPY_CODE_ASYNC_GENERATOR = 32,
};

// What all closures of one def share. Parameters are stored in this order: positional,
// keyword-only, *args, **kwargs.
typedef struct {
  uint16_t positional_only, positional, keyword_only, flags;
  ppy_value names;  // tuple of the parameters' names
  ppy_value name, qualified_name, doc;
  ppy_value *module_name;
} ppy_code;

typedef struct {
  ppy_object head;
  int32_t arity;  // the number of positional arguments that need no binding, or -1
  uint32_t capture_count;
  void (*entry)(void);
  const ppy_code *code;
  ppy_value defaults;  // a tuple with a default or PPY_DONE per parameter, or PPY_NULL
  ppy_value captures[];
} ppy_function;

typedef struct {
  ppy_object head;
  ppy_value function, self;
} ppy_method;

// `names` is PPY_NULL or a tuple that names the last arguments.
ppy_value ppy_call(ppy_value callee, ppy_value names, int64_t count, const ppy_value *arguments);
// callee(*positional, **keywords), for a tuple and a dict or None.
ppy_value ppy_apply(ppy_value callee, ppy_value positional, ppy_value keywords);

ppy_value ppy_call0(ppy_value callee);
ppy_value ppy_call1(ppy_value callee, ppy_value a);
ppy_value ppy_call2(ppy_value callee, ppy_value a, ppy_value b);
ppy_value ppy_call3(ppy_value callee, ppy_value a, ppy_value b, ppy_value c);

// The same for hot code, where each place has a jump of its own to predict.
#define PPY_HAS_ARITY(callee, count) PPY_LIKELY(ppy_is_exactly(callee, PPY_CLASS_function) && PPY_AS(ppy_function, callee)->arity == (count))
#define PPY_ENTRY(function, ...) ((ppy_value(*)(ppy_value, ##__VA_ARGS__))PPY_AS(ppy_function, function)->entry)

PPY_INLINE ppy_value ppy_call0_inline(ppy_value callee) {
  return PPY_HAS_ARITY(callee, 0) ? PPY_ENTRY(callee)(callee) : ppy_call(callee, PPY_NULL, 0, 0);
}

PPY_INLINE ppy_value ppy_call1_inline(ppy_value callee, ppy_value a) {
  return PPY_HAS_ARITY(callee, 1) ? PPY_ENTRY(callee, ppy_value)(callee, a) : ppy_call(callee, PPY_NULL, 1, (ppy_value[]){a});
}

PPY_INLINE ppy_value ppy_call2_inline(ppy_value callee, ppy_value a, ppy_value b) {
  return PPY_HAS_ARITY(callee, 2) ? PPY_ENTRY(callee, ppy_value, ppy_value)(callee, a, b) : ppy_call(callee, PPY_NULL, 2, (ppy_value[]){a, b});
}

PPY_INLINE ppy_value ppy_call3_inline(ppy_value callee, ppy_value a, ppy_value b, ppy_value c) {
  if (PPY_HAS_ARITY(callee, 3)) return PPY_ENTRY(callee, ppy_value, ppy_value, ppy_value)(callee, a, b, c);
  return ppy_call(callee, PPY_NULL, 3, (ppy_value[]){a, b, c});
}

// The attribute, or PPY_MISSING if it is a method of the receiver's class, which cannot change.
ppy_value ppy_load_method(ppy_value receiver, ppy_value name);
// The first argument is the receiver. If `loaded` is PPY_MISSING, the name is looked up now.
ppy_value ppy_call_method(ppy_value loaded, ppy_value name, ppy_value names, int64_t count, const ppy_value *arguments);
void ppy_check_init(ppy_value result);

// The caller fills the captures. It takes over the defaults.
PPY_INLINE ppy_function *ppy_function_new(void (*entry)(void), const ppy_code *code, int32_t arity, uint32_t capture_count,
                                          ppy_value defaults) {
  ppy_function *function = ppy_new_traced(PPY_CLASS_function, sizeof(ppy_function) + capture_count * sizeof(ppy_value));
  function->arity = arity;
  function->capture_count = capture_count;
  function->entry = entry;
  function->code = code;
  function->defaults = defaults;
  return function;
}

void ppy_set_defaults(ppy_value function, ppy_value owned_defaults);
#define ppy_default(function, index) (PPY_AS(ppy_tuple, PPY_AS(ppy_function, function)->defaults)->items[index])
#define ppy_capture(function, index) (PPY_AS(ppy_function, function)->captures[index])
ppy_value ppy_make_super(ppy_value cls, ppy_value self);
