// The start and end of a program.
#include "core.h"

#include <stdio.h>
#include <stdlib.h>

int ppy_argc;
char **ppy_argv;

ppy_module *ppy_main_module;
struct ppy_bridge ppy_bridge;

// What _builtins.support.report returns for a KeyboardInterrupt.
#define INTERRUPTED (-2)

#ifdef PPY_CHECKED

static void forget_module(ppy_module *module) {
  for (int64_t i = 0; module->globals && i < ppy_tuple_length(module->names); i++) ppy_replace(&module->globals[i], PPY_NULL);
  ppy_replace(&module->index, PPY_NULL);
}

static void forget_class(ppy_class *cls) {
  ppy_value *parts[] = {&cls->qualified_name, &cls->bases, &cls->mro, &cls->members, &cls->declared_fields, &cls->fields, &cls->subclasses};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) ppy_replace(parts[i], PPY_NULL);
  if (!ppy_is_static(cls->name)) ppy_replace(&cls->name, PPY_STR("dynamically named class"));
}

// Drops every root. What is left then has a count that is too high.
static bool has_leaks(void) {
  ppy_finalisers_stopped = true;
  ppy_replace(&ppy_pending, PPY_NULL);
  ppy_release(ppy_take_returned());
  for (ppy_module *module = ppy_last_loaded; module; module = module->loaded_before) forget_module(module);
  for (int64_t i = 0; ppy_functions_with_defaults && i < ppy_list_length(ppy_functions_with_defaults); i++) {
    ppy_replace(&PPY_AS(ppy_function, ppy_list_item(ppy_functions_with_defaults, i))->defaults, PPY_NULL);
  }
  ppy_replace(&ppy_functions_with_defaults, PPY_NULL);
  ppy_side_clear_all();
  for (uint32_t id = 0; id < ppy_class_count; id++) {
    if (ppy_classes[id]) forget_class(ppy_classes[id]);
  }
  ppy_collect_cycles();
  return ppy_report_leaks();
}

#endif

static void finalise_survivors(void) {
  for (int64_t i = 0; i < ppy_tuple_length(ppy_main_module->names); i++) {
    ppy_value global = ppy_main_module->globals[i];
    if (!global || !ppy_is_pointer(global) || ppy_class_of(global)->flags & PPY_LIBRARY_CLASS) continue;
    ppy_finalise(ppy_retain(global));
    ppy_release(global);
  }
  if (ppy_finalisers_exist) ppy_finalise_all();
}

// If even reporting has failed, this shows what it can without the library.
static int64_t status_from(ppy_value result) {
  if (result) return ppy_small_value(result);
  ppy_value error = ppy_catch(), text = ppy_repr(error);
  if (text && PPY_AS(ppy_str, text)->ascii) fprintf(stderr, "%s\n", PPY_AS(ppy_str, text)->data);
  ppy_release_nullable(text);
  ppy_release(error);
  ppy_replace(&ppy_pending, PPY_NULL);
  return 1;
}

static void run(void) {
  ppy_import((ppy_value)&ppy_module_builtins);
  if (!ppy_failed()) ppy_import((ppy_value)&ppy_module__0builtins_1support);
  if (ppy_failed()) ppy_fatal("ppy: the builtins did not load");
  if (ppy_bridge.module) ppy_import((ppy_value)ppy_bridge.module);
  else ppy_run_module(ppy_main_module, PPY_STR("__main__"));
  if (ppy_bridge.in_frame) ppy_release_nullable(ppy_call1(ppy_bridge.in_frame, PPY_NONE));
  ppy_value error = ppy_catch();
  int64_t status = error ? status_from(PPY_SUPPORT("report", error)) : 0;
  ppy_release_nullable(error);
  // Exit callbacks need their files still open, and a finaliser may register one more.
  status = status_from(PPY_SUPPORT("finish", ppy_small(status)));
  ppy_lock.release = NULL;  // daemon threads never run again
  finalise_survivors();
  status = status_from(PPY_SUPPORT("finish", ppy_small(status)));
  if (ppy_bridge.end) ppy_bridge.end();
#ifdef PPY_CHECKED
  if (!ppy_started_threads && !ppy_bridge.module && has_leaks()) status = 99;
#endif
  if (status == INTERRUPTED) ppy_die_of_interrupt();
  exit(status);
}

int ppy_main(int argc, char **argv, ppy_module *module, uint32_t numbered_classes) {
  ppy_argc = argc;
  ppy_argv = argv;
  ppy_main_module = module;
  ppy_catch_interrupts();
  ppy_start_classes(numbered_classes);
  ppy_run_on_own_stack(run);
  return 1;
}
