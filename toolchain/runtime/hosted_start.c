// Loading CPython, running the bridge's Python on it, and ending it.
#include "os_system.h"

#include "hosted.h"

ppy_python_interface ppy_python;
struct ppy_guest ppy_guest;

#ifndef _WIN32
#include <dlfcn.h>
#include <pthread.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

const char *ppy_find_python(void *library) {
#define FIND(name) if (!(*(void **)&py.name = dlsym(library, #name))) return #name;
#define X(result, name, ...) FIND(name)
  PY_FUNCTIONS(X)
#undef X
  PY_OBJECTS(FIND)
  PY_VARIABLES(FIND)
#undef FIND
  return NULL;
}

static void *attach(void) { return (void *)(size_t)py.PyGILState_Ensure(); }
static void detach(void *state) { py.PyGILState_Release((size_t)state); }

static int run_signal_handlers(void) {
  int status = py.PyErr_CheckSignals();
  ppy_claim_thread();
  if (status) ppy_raise_inward();
  return status;
}

// The interpreter cannot ask compiled code for its lock, or tell it of a signal, so this does both.
static void *tick(void *unused) {
  for (const struct timespec interval = {0, 5000000};; nanosleep(&interval, NULL)) ppy_request(PPY_WANT_SWITCH | PPY_WANT_SIGNAL_HANDLERS);
}

static void start_ticking(void) {
  sigset_t all, usual;
  pthread_t ticker;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  if (pthread_create(&ticker, NULL, tick, NULL)) ppy_fatal("ppy: a thread could not be started");
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
}

static void end_interpreter(void) { py.Py_FinalizeEx(); }

static const char *initialise(const char *executable, bool is_isolated) {
  // Past this depth of C, the interpreter raises RecursionError.
  const size_t most_stack = (size_t)64 << 20;
  void *config = py.PyInitConfig_Create();
  const struct { const char *name; int value; } options[] = {
      {"isolated", is_isolated}, {"use_environment", !is_isolated}, {"user_site_directory", !is_isolated},
      {"install_signal_handlers", 1}, {"configure_locale", 1}, {"utf8_mode", 1}};
  int status = py.PyInitConfig_SetStr(config, "executable", executable);
  for (size_t i = 0; !status && i < sizeof options / sizeof *options; i++) status = py.PyInitConfig_SetInt(config, options[i].name, options[i].value);
  if (signal(SIGINT, SIG_DFL) == SIG_IGN) signal(SIGINT, SIG_IGN);  // it takes over only the default
  const char *complaint = "it gave no reason";
  if (status || py.Py_InitializeFromInitConfig(config)) return py.PyInitConfig_GetError(config, &complaint), complaint;
  py.PyInitConfig_Free(config);
  size_t size = ppy_main_thread.stack_size < most_stack ? ppy_main_thread.stack_size : most_stack;
  py.PyUnstable_ThreadState_SetStackProtection(py.PyThreadState_Get(), ppy_main_thread.stack_top - size, size);
  return NULL;
}

// Both paths are bytes.
void ppy_hosted_load(ppy_value library_path, ppy_value executable, int is_isolated) {
  void *library = dlopen((const char *)ppy_bytes_data(library_path), RTLD_NOW | RTLD_GLOBAL);
  if (!library) return (void)ppy_raise(PPY_CLASS_ImportError, "%s", dlerror());
  const char *complaint = ppy_find_python(library);
  if (complaint) return (void)ppy_raise(PPY_CLASS_ImportError, "%s lacks %s", ppy_bytes_data(library_path), complaint);
  if ((complaint = initialise((const char *)ppy_bytes_data(executable), is_isolated))) return (void)ppy_raise(PPY_CLASS_ImportError, "%s", complaint);
  ppy_run_signal_handlers = run_signal_handlers;
  ppy_bridge.end = end_interpreter;
  start_ticking();
}

ppy_value ppy_hosted_own_path(void) {
  char path[4096] = "";
#ifdef __APPLE__
  _NSGetExecutablePath(path, &(uint32_t){sizeof path});
#else
  if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) path[0] = 0;
#endif
  return ppy_bytes_new(path, strlen(path));
}

int ppy_hosted_exists(ppy_value path) { return access((const char *)ppy_bytes_data(path), F_OK) == 0; }

ppy_value ppy_hosted_absolute(ppy_value path) {
  char resolved[PATH_MAX];
  return realpath((const char *)ppy_bytes_data(path), resolved) ? ppy_bytes_new(resolved, strlen(resolved)) : ppy_retain(path);
}

void ppy_use_interpreter(ppy_module *bridge, const char *settings, size_t size) {
  ppy_bridge.module = bridge;
  ppy_bridge.settings = settings;
  ppy_bridge.settings_size = size;
}

// The fields of driver.Interpreter, or None in an extension.
ppy_value ppy_hosted_settings(void) {
  return ppy_bridge.settings ? ppy_bytes_new(ppy_bridge.settings, ppy_bridge.settings_size) : PPY_NONE;
}

static bool add_handles(PyObject *scope, ppy_value values) {
  ppy_value name, v;
  for (int64_t position = 0; ppy_dict_next(values, &position, &name, &v);) {
    PyObject *key = ppy_export(name), *handle = ppy_handle_new(v, PPY_QUIET_HANDLE);
    if (!key || !handle || py.PyDict_SetItem(scope, key, handle)) return false;
  }
  return true;
}

// Runs `loader`, which is bytes, in a scope with the primitives, a handle for each service, and `sources`.
void ppy_hosted_start(ppy_value loader, ppy_value sources, ppy_value services, ppy_value opaque_class, ppy_value slice_class) {
  const int whole_file = 257;
  ppy_lock = (ppy_lock_hooks){py.PyEval_SaveThread, py.PyEval_RestoreThread, attach, detach};
  ppy_pin(py._Py_NoneStruct, PPY_NONE);
  ppy_pin(py._Py_TrueStruct, PPY_TRUE);
  ppy_pin(py._Py_FalseStruct, PPY_FALSE);
  ppy_pin(py._Py_EllipsisObject, PPY_ELLIPSIS);
  ppy_pin(py._Py_NotImplementedStruct, PPY_NOT_IMPLEMENTED);
  ppy_start_proxies(opaque_class);
  ppy_guest.slice_class = PPY_CLASS(slice_class)->id;
  PyObject *scope = py.PyDict_New(), *texts = ppy_export(sources);
  if (!scope || !texts || !ppy_start_handles(scope) || !add_handles(scope, services) || py.PyDict_SetItemString(scope, "sources", texts) ||
      !py.PyRun_StringFlags((const char *)ppy_bytes_data(loader), whole_file, scope, scope, NULL)) {
    py.PyErr_Print();
    return (void)ppy_raise(PPY_CLASS_ImportError, "the bridge to the interpreter did not load");
  }
  py_release(texts);
#define HOOK(name) ppy_guest.name = py.PyDict_GetItemString(scope, #name);
  HOOK(export_value) HOOK(import_value) HOOK(raised_inward) HOOK(raised_outward) HOOK(refill) HOOK(find)
#undef HOOK
}

// An object of the interpreter, to be called.
ppy_value ppy_hosted_find(ppy_value path) {
  PyObject *text = ppy_export(path), *found = text ? py_call(ppy_guest.find, 1, &text) : NULL;
  py_release(text);
  return ppy_opaque(found);
}

void ppy_hosted_install(ppy_value import_watcher, ppy_value in_frame) {
  ppy_bridge.import_watcher = ppy_retain(import_watcher);
  ppy_bridge.in_frame = ppy_retain(in_frame);
}

void ppy_hosted_run_main(void) { ppy_run_module(ppy_main_module, PPY_STR("__main__")); }

// Rebinds even a def or class. Compiled code may still refer to the old value, so that is kept.
void ppy_hosted_rebind(ppy_value module, ppy_value name, ppy_value v) {
  ppy_value *global = ppy_module_slot(PPY_AS(ppy_module, module), name);
  if (global) *global = ppy_retain(v);
}
#endif
