// The storage of functions and bound methods.
#include "core.h"

// The static functions that hold objects, for the leak check.
ppy_value ppy_functions_with_defaults;

static void traverse_function(ppy_value self, ppy_visitor visit) {
  const ppy_function *function = PPY_AS(ppy_function, self);
  visit(function->defaults);
  for (uint32_t i = 0; i < function->capture_count; i++) visit(function->captures[i]);
}

static void free_function(ppy_value self) {
  const ppy_function *function = PPY_AS(ppy_function, self);
  ppy_release_nullable(function->defaults);
  for (uint32_t i = 0; i < function->capture_count; i++) ppy_release_nullable(function->captures[i]);
  ppy_free_traced((void *)self, sizeof(ppy_function) + function->capture_count * sizeof(ppy_value));
}

static void traverse_method(ppy_value self, ppy_visitor visit) {
  visit(PPY_AS(ppy_method, self)->function);
  visit(PPY_AS(ppy_method, self)->self);
}

static void free_method(ppy_value self) {
  traverse_method(self, ppy_release_slowly);
  ppy_free_traced((void *)self, sizeof(ppy_method));
}

const ppy_layout ppy_function_layout = {.clear = free_function, .traverse = traverse_function};
const ppy_layout ppy_method_layout = {.clear = free_method, .traverse = traverse_method};

ppy_value ppy_method_new(ppy_value function, ppy_value self) {
  ppy_method *method = ppy_new_traced(PPY_CLASS_method, sizeof *method);
  method->function = ppy_retain(function);
  method->self = ppy_retain(self);
  return (ppy_value)method;
}

void ppy_set_defaults(ppy_value function, ppy_value owned_defaults) {
  ppy_replace(&PPY_AS(ppy_function, function)->defaults, owned_defaults);
#ifdef PPY_CHECKED
  if (!ppy_functions_with_defaults) ppy_functions_with_defaults = ppy_list_from(0, NULL);
  ppy_list_append(ppy_functions_with_defaults, ppy_retain(function));
#endif
}

ppy_value ppy_function_part(ppy_value self, int64_t which) {
  ppy_expect_layout(self, PPY_CLASS_function);
  if (ppy_failed()) return PPY_NULL;
  const ppy_function *function = PPY_AS(ppy_function, self);
  const ppy_code *code = function->code;
  const ppy_value parts[] = {code->name,
                             code->qualified_name,
                             code->doc,
                             *code->module_name,
                             code->names,
                             function->defaults,
                             ppy_small(code->positional_only),
                             ppy_small(code->positional),
                             ppy_small(code->keyword_only),
                             ppy_small(code->flags)};
  return parts[which] ? ppy_retain(parts[which]) : PPY_NONE;
}

ppy_value ppy_method_part(ppy_value self, int receiver) {
  ppy_expect_layout(self, PPY_CLASS_method);
  if (ppy_failed()) return PPY_NULL;
  return ppy_retain(receiver ? PPY_AS(ppy_method, self)->self : PPY_AS(ppy_method, self)->function);
}
