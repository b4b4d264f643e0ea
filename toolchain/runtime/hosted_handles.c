// Handles, by which the interpreter holds and calls a value, and the primitives of the bridge's Python.
#include "hosted.h"

PyObject *ppy_handle_type;

#define HANDLE(object) ((ppy_handle *)(object))

PPY_INLINE ppy_value call_imported(const ppy_handle *self, PyObject *const *arguments, int64_t count, PyObject *keywords) {
  enum { FEW = 8 };
  size_t size = count * sizeof(ppy_value);
  ppy_value few[FEW], *all = count <= FEW ? few : ppy_alloc(size), result = PPY_NULL;
  if (!all) return (ppy_value)ppy_raise_outward();
  // The interpreter may lend a variable's only reference, so no argument counts as fresh.
  ppy_import_mode mode = self->flags & PPY_LENDING_HANDLE ? PPY_LENT_OBJECT : PPY_SHARED_OBJECT;
  int64_t done = 0;
  while (done < count && (all[done] = ppy_import_object(arguments[done], mode))) done++;
  ppy_value names = keywords && done == count ? ppy_import_items(keywords, PPY_SHARED_OBJECT, 0) : PPY_NULL;
  if (done == count && !names == !keywords && !(result = ppy_call(self->value, names, count, all))) ppy_raise_outward();
  ppy_release_nullable(names);
  while (done) ppy_release(all[--done]);
  if (all != few) ppy_free(all, size);
  return result;
}

// Comes before any compiled code that the interpreter starts.
PPY_INLINE void enter(void) {
  ppy_claim_thread();
  ppy_has_guest_threads |= ppy_running_thread != &ppy_main_thread;
  ppy_link_open_loan();
}

static PyObject *call(ppy_handle *self, PyObject *const *arguments, size_t positional, PyObject *keywords) {
  enter();
  ppy_value outer = ppy_catch();  // a finaliser can run while an exception is on its way
  int64_t serial = ppy_link_serial, count = (positional & ~PY_ARGUMENTS_OFFSET) + (keywords ? PY_LENGTH(keywords) : 0);
  bool is_loud = !(self->flags & PPY_QUIET_HANDLE);
  ppy_value v = ppy_sync_links(serial, is_loud) ? call_imported(self, arguments, count, keywords && PY_LENGTH(keywords) ? keywords : NULL) : PPY_NULL;
  PyObject *result = !v ? NULL : self->flags & PPY_BOXING_HANDLE ? ppy_handle_new(v, 0) : ppy_export_quickly(v);
  ppy_release_nullable(v);
  if (PPY_UNLIKELY(ppy_last_link)) result = ppy_sync_links_after(result, serial, is_loud);
  ppy_rethrow(outer);
  return result;
}

PyObject *ppy_handle_new(ppy_value v, int flags) {
  ppy_handle *handle = HANDLE(py.PyType_GenericAlloc(ppy_handle_type, 0));
  if (!handle) return NULL;
  handle->call = call;
  handle->value = ppy_retain(v);
  handle->flags = flags;
  return &handle->head;
}

static void destroy(ppy_handle *self) {
  ppy_value v = self->value;
  py.PyObject_Free(self);
  py_release(ppy_handle_type);
  if (!ppy_is_pointer(v)) return;
  if (PPY_HEAD(v)->count == 1) enter();
  ppy_release(v);
}

// A handle in a class is a method, as a function would be.
static PyObject *bind(PyObject *self, PyObject *instance, PyObject *owner) {
  return instance && instance != py._Py_NoneStruct ? py.PyMethod_New(self, instance) : py_retain(self);
}

// A handle of bytes or a bytearray lends its memory.
static int lend_memory(ppy_handle *self, PyBuffer *view, int flags) {
  bool is_array = ppy_has_layout(self->value, PPY_CLASS_bytearray);
  if (!is_array && !ppy_has_layout(self->value, PPY_CLASS_bytes)) return py.PyErr_SetString(*py.PyExc_TypeError, "not a buffer"), -1;
  int64_t length = ppy_bytes_length(self->value);
  if (py.PyBuffer_FillInfo(view, &self->head, length ? ppy_bytes_data(self->value) : (void *)"", length, !is_array, flags)) return -1;
  if (is_array) PPY_AS(ppy_bytearray, self->value)->exports++;
  return 0;
}

static void end_loan(ppy_handle *self, PyBuffer *view) {
  if (ppy_has_layout(self->value, PPY_CLASS_bytearray)) PPY_AS(ppy_bytearray, self->value)->exports--;
}

void ppy_pin(PyObject *object, ppy_value v) {
  if (!ppy_table_find(&ppy_exported, v)) ppy_table_set(&ppy_exported, ppy_retain(v), (uint64_t)py_retain(object));
  if (!ppy_table_find(&ppy_imported, object)) ppy_table_set(&ppy_imported, (uint64_t)py_retain(object), ppy_retain(v));
}

// What a weak reference calls when the object that stood for a value has gone.
static PyObject *untie(ppy_handle *tie, PyObject *const *arguments, size_t count, PyObject *keywords) {
  PyObject *watcher = tie->watcher;
  tie->watcher = NULL;
  ppy_table_remove(&ppy_exported, tie->value, (uint64_t)tie->owner);
  ppy_table_remove(&ppy_imported, (uint64_t)tie->owner, tie->value);
  py_release(watcher);
  return py._Py_NoneStruct;
}

static PyObject *tie(PyObject *object, ppy_value v, bool both_ways) {
  ppy_handle *tie = HANDLE(ppy_handle_new(v, 0));
  if (!tie) return NULL;
  tie->call = untie;
  tie->owner = object;
  PyObject *watcher = tie->watcher = py.PyWeakref_NewRef(object, &tie->head);
  py_release(&tie->head);
  if (!watcher) return NULL;
  ppy_table_set(&ppy_exported, v, (uint64_t)object);
  if (both_ways) ppy_table_set(&ppy_imported, (uint64_t)object, v);
  return py._Py_NoneStruct;
}

// Each primitive takes an object and a handle, and `known` the object alone.
//
//   pin, attach, attach_outward   pair the two: for good, while the object lives, or for exports alone
//   known, known_outward          the other half of a pair, or None
//   bypass                        makes a function call the handle in its closure, without a frame
//   link                          fills an empty container, and keeps it in step
//   wrap                          a proxy for the object, of a class or made of an instance
//   learn                         has C make the proxies for a class's instances
//   flagged                       another handle, with these flags
#define PRIMITIVES(X) X(attach) X(attach_outward) X(bypass) X(flagged) X(known) X(known_outward) X(learn) X(link) X(pin) X(wrap)

static PyObject *known(PyObject *object, ppy_value unused) {
  ppy_value v = ppy_table_find(&ppy_imported, object);
  return v && (!ppy_is_pointer(v) || PPY_HEAD(v)->count) ? ppy_handle_new(v, 0) : py._Py_NoneStruct;
}

static PyObject *known_outward(PyObject *unused, ppy_value v) {
  uint64_t object = ppy_table_find(&ppy_exported, v);
  bool is_paired = ppy_class_of(v)->flags & PPY_HOSTED_CLASS || (object && !(object & PPY_LINK_TAG) && ((PyObject *)object)->count);
  return is_paired ? ppy_export(v) : py._Py_NoneStruct;
}

static PyObject *attach(PyObject *object, ppy_value v) { return tie(object, v, true); }
static PyObject *attach_outward(PyObject *object, ppy_value v) { return tie(object, v, false); }

static PyObject *call_closure(PyObject *function, PyObject *const *arguments, size_t positional, PyObject *keywords) {
  PyObject *handle = ((PyHolder *)PY_ITEMS(py.PyFunction_GetClosure(function))[0])->inner;
  if (!handle || handle->type != ppy_handle_type) return py.PyErr_SetString(*py.PyExc_TypeError, "a compiled function has lost its code"), NULL;
  return call(HANDLE(handle), arguments, positional, keywords);
}

static PyObject *bypass(PyObject *function, ppy_value unused) { return py.PyFunction_SetVectorcall(function, call_closure), py._Py_NoneStruct; }
static PyObject *flagged(PyObject *flags, ppy_value v) { return ppy_handle_new(v, py.PyLong_AsLongLongAndOverflow(flags, &(int){0})); }
static PyObject *link(PyObject *empty, ppy_value v) { return ppy_link_outward(v, empty, true) ? py._Py_NoneStruct : NULL; }
static PyObject *pin(PyObject *object, ppy_value v) { return ppy_pin(object, v), py._Py_NoneStruct; }

static PyObject *learn(PyObject *type, ppy_value cls) {
  ppy_table_set(&ppy_proxy_classes, (uint64_t)py_retain(type), cls);
  return py._Py_NoneStruct;
}

static PyObject *wrap(PyObject *object, ppy_value class_or_instance) {
  ppy_value proxy = ppy_table_find(&ppy_imported, object);
  if (proxy && PPY_HEAD(proxy)->count) return ppy_handle_new(proxy, 0);
  if (ppy_is_class(class_or_instance)) proxy = ppy_proxy_new(PPY_CLASS(class_or_instance), object);
  else ppy_proxy_adopt(proxy = ppy_retain(class_or_instance), object);
  PyObject *handle = ppy_handle_new(proxy, 0);
  ppy_release(proxy);
  return handle;
}

#define X(name)                                                                                  \
  static PyObject *call_##name(PyObject *unused, PyObject *const *arguments, int64_t count) {    \
    ppy_claim_thread();                                                                          \
    if (count == 2 && arguments[1]->type == ppy_handle_type) return name(arguments[0], HANDLE(arguments[1])->value); \
    if (count == 1 && name == known) return name(arguments[0], PPY_NULL);                        \
    py.PyErr_SetString(*py.PyExc_TypeError, #name "() takes an object and a handle");            \
    return NULL;                                                                                 \
  }
PRIMITIVES(X)
#undef X

bool ppy_start_handles(PyObject *scope) {
  enum { GET_BUFFER = 1, RELEASE_BUFFER = 2, CALL = 50, DEALLOC = 52, DESCRIPTOR_GET = 54, MEMBERS = 72 };
  enum { NO_INSTANTIATION = 1 << 7, IMMUTABLE = 1 << 8, HAS_VECTORCALL = 1 << 11, FAST_CALL = 0x80, SIZE_MEMBER = 19, READ_ONLY = 1 };
  static PyMemberDef members[] = {{"__vectorcalloffset__", SIZE_MEMBER, offsetof(ppy_handle, call), READ_ONLY}, {0}};
  PySlot slots[] = {{GET_BUFFER, lend_memory}, {RELEASE_BUFFER, end_loan}, {CALL, py.PyVectorcall_Call}, {DEALLOC, destroy},
                    {DESCRIPTOR_GET, bind},    {MEMBERS, members},         {0}};
  ppy_handle_type = py.PyType_FromSpec(&(PyTypeSpec){"ppy.Handle", sizeof(ppy_handle), 0, NO_INSTANTIATION | IMMUTABLE | HAS_VECTORCALL, slots});
  if (!ppy_handle_type || py.PyDict_SetItemString(scope, "Handle", ppy_handle_type)) return false;
#define X(name) {#name, call_##name, FAST_CALL},
  static PyMethodDef primitives[] = {PRIMITIVES(X)};
#undef X
  for (size_t i = 0; i < sizeof primitives / sizeof *primitives; i++) {
    PyObject *function = py.PyCFunction_NewEx(&primitives[i], NULL, NULL);
    if (!function || py.PyDict_SetItemString(scope, primitives[i].name, function)) return false;
  }
  return true;
}
