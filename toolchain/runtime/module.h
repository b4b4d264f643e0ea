// Modules and their globals.
#pragma once

#include "heap.h"

typedef struct ppy_module {
  ppy_object head;
  ppy_value name;
  struct ppy_module *parent;
  ppy_value (*body)(ppy_value unused);  // NULL for a package without __init__
  ppy_value names;                      // tuple of the globals' names; the first is __name__
  const char *fixed;                    // per global, '1' if nothing outside may rebind it
  ppy_value *globals;
  bool loaded;
  ppy_value index;  // dict from name to position, made when it is first needed
  struct ppy_module *loaded_before;
} ppy_module;

void ppy_import(ppy_value module);
ppy_value ppy_import_name(ppy_value module, ppy_value name, ppy_value submodule);
ppy_value ppy_get_builtin(ppy_value name);
// Retains a global's value, or if it is unset gets the builtin.
ppy_value ppy_get_global(ppy_value v, ppy_value name);

// Runs a program, whose optimiser has numbered that many classes.
int ppy_main(int argc, char **argv, ppy_module *module, uint32_t numbered_classes);
