// Importing modules, and reaching their globals by name.
#include "core.h"

ppy_module *ppy_last_loaded;
ppy_loading *ppy_loadings;
void (*ppy_await_module)(const ppy_module *module);

ppy_value *ppy_module_slot(ppy_module *module, ppy_value name) {
  if (!module->globals) return NULL;
  if (PPY_UNLIKELY(!module->index)) {
    module->index = ppy_dict_new();
    for (int64_t i = 0; i < ppy_tuple_length(module->names); i++) ppy_dict_set(module->index, PPY_ITEMS(module->names)[i], ppy_small(i));
  }
  ppy_value position = ppy_dict_find(module->index, name);
  return ppy_is_small(position) ? &module->globals[ppy_small_value(position)] : NULL;
}

void ppy_run_module(ppy_module *module, ppy_value name) {
  if (!module->loaded_before && module != ppy_last_loaded && module != &ppy_module_builtins) {
    module->loaded_before = ppy_last_loaded ? ppy_last_loaded : &ppy_module_builtins;
    ppy_last_loaded = module;
  }
  module->loaded = true;
  if (!module->body) return;
  ppy_replace(&module->globals[0], ppy_retain(name));
  ppy_loading loading = {module, ppy_running_thread, ppy_loadings}, **link = &ppy_loadings;
  ppy_loadings = &loading;
  module->loaded = module->body(PPY_NULL) != PPY_NULL;
  while (*link != &loading) link = &(*link)->next;
  *link = loading.next;
}

static void bind_in_parent(ppy_module *module) {
  const ppy_str *dotted = PPY_AS(ppy_str, module->name);
  int64_t start = ppy_str_length(module->parent->name) + 1;
  ppy_value name = ppy_retain(PPY_EMPTY_STR);
  for (int64_t i = start; i < dotted->length; i++) {
    ppy_value character = ppy_str_item(module->name, i);
    name = ppy_str_append(name, character);
    ppy_release(character);
  }
  ppy_value *global = ppy_module_slot(module->parent, name);
  if (global) {
    ppy_replace(global, ppy_retain((ppy_value)module));
  } else {
    ppy_generic_set_attribute((ppy_value)module->parent, name, (ppy_value)module);
  }
  ppy_release(name);
}

static void load(ppy_module *module) {
  if (!module->loaded && module->parent) load(module->parent);
  if (PPY_UNLIKELY(ppy_await_module)) ppy_await_module(module);
  if (ppy_failed() || module->loaded) return;
  ppy_run_module(module, module->name);
  if (module->loaded && module->parent) bind_in_parent(module);
  if (module->loaded && ppy_bridge.import_watcher) ppy_release_nullable(ppy_call1(ppy_bridge.import_watcher, (ppy_value)module));
}

void ppy_import(ppy_value v) {
  ppy_module *module = PPY_AS(ppy_module, v);
  if (module == ppy_main_module && !ppy_str_equal(module->name, PPY_STR("__main__"))) {
    // The back end makes the second copy that this needs, unless it compiles the importer apart.
    return (void)ppy_raise(PPY_CLASS_ImportError, "%R is the main module, so an unoptimised build cannot import it from another target: move what is shared to another", module->name);
  }
  load(module);
}

ppy_value ppy_import_name(ppy_value module, ppy_value name, ppy_value submodule) {
  ppy_value *global = ppy_module_slot(PPY_AS(ppy_module, module), name);
  if (global && *global) return ppy_retain(*global);
  if (!submodule) return PPY_SUPPORT("import_name", module, name);
  ppy_import(submodule);
  return ppy_failed() ? PPY_NULL : ppy_retain(submodule);
}

ppy_value ppy_get_builtin(ppy_value name) {
  ppy_value *global = ppy_module_slot(&ppy_module_builtins, name);
  if (global && *global) return ppy_retain(*global);
  ppy_raise_unbound(PPY_UNBOUND_GLOBAL, name);
  return PPY_NULL;
}

ppy_value ppy_get_global(ppy_value v, ppy_value name) { return PPY_LIKELY(v) ? ppy_retain(v) : ppy_get_builtin(name); }

ppy_value ppy_call_support(ppy_value name, int64_t count, const ppy_value *arguments) {
  ppy_value *function = ppy_module_slot(&ppy_module__0builtins_1support, name);
  if (!function || !*function) ppy_fatal((const char *)PPY_AS(ppy_str, name)->data);
  return ppy_call(*function, PPY_NULL, count, arguments);
}

ppy_value ppy_module_name(ppy_value module) {
  ppy_expect_layout(module, PPY_CLASS_module);
  return ppy_failed() ? PPY_NULL : ppy_retain(PPY_AS(ppy_module, module)->name);
}
