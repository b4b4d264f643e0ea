// The start of a module that CPython imports.
#include "os_system.h"

#include "hosted.h"

#ifndef _WIN32
#include <dlfcn.h>

static ppy_module *own_module;
static uint32_t numbered;

static void start_runtime(void) {
  ppy_start_classes(numbered);
  ppy_import((ppy_value)&ppy_module_builtins);
  if (!ppy_failed()) ppy_import((ppy_value)&ppy_module__0builtins_1support);
  if (!ppy_failed()) ppy_import((ppy_value)ppy_bridge.module);
  if (ppy_failed()) ppy_fatal("ppy: the runtime of an extension did not load");
}

static int fill(PyObject *target) {
  ppy_claim_thread();
  if (!ppy_classes) start_runtime();
  ppy_value opaque = ppy_opaque(py_retain(target));
  ppy_release_nullable(ppy_call2(*ppy_module_slot(ppy_bridge.module, PPY_STR("fill")), opaque, (ppy_value)own_module));
  ppy_release(opaque);
  return ppy_failed() ? ppy_raise_outward(), -1 : 0;
}

void *ppy_extension(ppy_module *module, ppy_module *bridge, uint32_t numbered_classes) {
  enum { EXECUTE = 2, MULTIPLE_INTERPRETERS = 3, VERSION = 0x030e };
  static PySlot slots[] = {{EXECUTE, fill}, {MULTIPLE_INTERPRETERS, NULL}, {0}};
  static struct {
    PyObject head;
    void *init, *index, *copy;
    const char *name, *doc;
    int64_t size;
    void *methods, *slots, *traverse, *clear, *free;
  } definition = {.head = {1}, .name = "ppy extension", .slots = slots};
  const unsigned long *version = dlsym(RTLD_DEFAULT, "Py_Version");
  bool is_free_threaded = dlsym(RTLD_DEFAULT, "_Py_DecRefShared");
  if (!version || *version >> 16 != VERSION || is_free_threaded || ppy_find_python(RTLD_DEFAULT)) {
    void (*set_error)(PyObject *, const char *) = dlsym(RTLD_DEFAULT, "PyErr_SetString");
    set_error(*(PyObject **)dlsym(RTLD_DEFAULT, "PyExc_ImportError"), "this module needs CPython 3.14, from 3.14.1 on, with the GIL");
    return NULL;
  }
  own_module = module;
  ppy_bridge.module = bridge;
  numbered = numbered_classes;
  return py.PyModuleDef_Init(&definition);
}
#endif
