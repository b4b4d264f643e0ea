// What the files of the bridge to CPython share. See docs/hosted.md.
//
// To "export" a value is to give its form in the interpreter, and to "import" an object the reverse.
// Either fails with the interpreter's exception set and none pending here. The runtime's lock is
// the interpreter's, which any Python code can drop, so ppy_claim_thread follows whatever runs some.
#pragma once

#include "core.h"
#include "hosted_python.h"

PPY_INLINE PyObject *py_retain(PyObject *object) {
  if (object->count >= 0) object->count++;
  return object;
}

// Takes NULL too.
PPY_INLINE void py_release(PyObject *object) {
  if (!object || object->count < 0 || --object->count) return;
  py._Py_Dealloc(object);
  ppy_claim_thread();
}

PPY_INLINE PyObject *py_call(PyObject *callee, int64_t count, PyObject *const *arguments) {
  PyObject *result = py.PyObject_Vectorcall(callee, arguments, count, 0);
  ppy_claim_thread();
  return result;
}

#define PY_ITEMS(tuple) (((PyTuple *)(tuple))->items)
#define PY_LENGTH(object) (((PySized *)(object))->length)

// hosted_table.c: hash tables from one word to another, neither of which is zero.
typedef struct {
  struct ppy_table_entry { uint64_t key, value; } *entries;
  size_t mask, used;
} ppy_table;

PPY_INLINE size_t ppy_table_home(const ppy_table *table, uint64_t key) { return (key * 0x9e3779b97f4a7c15) >> 32 & table->mask; }

PPY_INLINE struct ppy_table_entry *ppy_table_probe(const ppy_table *table, uint64_t key) {
  size_t i = ppy_table_home(table, key);
  while (table->entries[i].key && table->entries[i].key != key) i = (i + 1) & table->mask;
  return &table->entries[i];
}

#define ppy_table_find(table, key) (ppy_table_probe(table, (uint64_t)(key))->value)
void ppy_table_set(ppy_table *table, uint64_t key, uint64_t value);
// Removes a key only if it has that value.
void ppy_table_remove(ppy_table *table, uint64_t key, uint64_t value);

// What stands for what in the other heap. An entry owns nothing, and its maker removes it.
extern ppy_table ppy_exported;       // value → object, or → link with PPY_LINK_TAG
extern ppy_table ppy_imported;       // object → value
extern ppy_table ppy_proxy_classes;  // Python class → the class of its instances' proxies, if C can make them
#define PPY_LINK_TAG 1

// hosted_start.c: the Python functions that take over where C has no rule.
extern struct ppy_guest {
  PyObject *export_value, *import_value, *raised_inward, *raised_outward, *refill, *find;
  uint32_t slice_class;
} ppy_guest;
// Finds the interface in a library from dlopen. Gives the name of a symbol that it lacks, or NULL.
const char *ppy_find_python(void *library);

// hosted_values.c
typedef enum {
  PPY_SHARED_OBJECT,  // others may hold it: a list or dict gets a proxy
  PPY_FRESH_OBJECT,   // only the caller does: a container is copied
  PPY_LENT_OBJECT,    // a container is copied, and linked to its copy
} ppy_import_mode;
PyObject *ppy_export(ppy_value v);
PPY_INLINE PyObject *ppy_export_quickly(ppy_value v) {
  if (ppy_is_small(v)) return py.PyLong_FromLongLong(ppy_small_value(v));
  return ppy_is_inline_float(v) ? py.PyFloat_FromDouble(ppy_without_serial(ppy_inline_float_value(v))) : ppy_export(v);
}
// For the name of a method, or those of keyword arguments.
PyObject *ppy_export_names(ppy_value names);
ppy_value ppy_import_slowly(PyObject *object, ppy_import_mode mode);
PPY_INLINE ppy_value ppy_import_object(PyObject *object, ppy_import_mode mode) {
  return object->type == py.PyFloat_Type ? ppy_float(((PyFloat *)object)->value) : ppy_import_slowly(object, mode);
}
// Imports a tuple. Of a fresh one, an item is fresh if it has no more than that many references.
ppy_value ppy_import_items(PyObject *tuple, ppy_import_mode mode, int holders);
// Imports and releases a result, or raises the exception here if that is NULL.
ppy_value ppy_import_result(PyObject *owned);
// Each moves the current exception to the other side, and returns nothing.
PPY_COLD ppy_value ppy_raise_inward(void);
PPY_COLD PyObject *ppy_raise_outward(void);

// hosted_links.c
typedef struct ppy_link ppy_link;
extern ppy_link *ppy_last_link;
extern int64_t ppy_link_serial;
// Fills an empty object from a container, and keeps the two in step. A lasting link outlives our references.
bool ppy_link_outward(ppy_value container, PyObject *empty, bool is_lasting);
ppy_value ppy_import_container(PyObject *object, uint32_t class_id, ppy_import_mode mode);
PyObject *ppy_export_frozenset(ppy_value set);
// Brings the two sides in step, and gives the object, borrowed.
PyObject *ppy_sync_link(ppy_link *link);
bool ppy_sweep_links(int64_t since, bool older_too);
// Syncs the links made since a serial number, and the older ones if that is affordable.
PPY_INLINE bool ppy_sync_links(int64_t since, bool older_too) { return PPY_LIKELY(!ppy_last_link) || ppy_sweep_links(since, older_too); }
// The same at the end of a call, whose owned result or exception it passes on.
PyObject *ppy_sync_links_after(PyObject *result, int64_t since, bool older_too);

// A short list of plain values goes into a call as a "loan", which costs less than a link. It becomes
// one as soon as compiled code runs, or if the call changes or keeps the copy.
#define PPY_LONGEST_LOAN 16
typedef struct ppy_loan {
  ppy_value list;
  int64_t length;
  PyObject *copy, *items[PPY_LONGEST_LOAN];
} ppy_loan;
extern ppy_loan *ppy_open_loan;
// Set once a thread of the interpreter's has run compiled code, which it may resume unannounced.
extern bool ppy_has_guest_threads;
// Gives the copy, or NULL if the list cannot be lent.
PyObject *ppy_open_loan_of(ppy_loan *loan, ppy_value list);
void ppy_close_loan(bool must_link);
PPY_INLINE void ppy_link_open_loan(void) {
  if (PPY_UNLIKELY(ppy_open_loan)) ppy_close_loan(true);
}

// hosted_proxies.c
PPY_INLINE PyObject **ppy_proxy_slot(ppy_value proxy, const ppy_class *cls) { return (PyObject **)(proxy + cls->size) - 1; }
ppy_value ppy_proxy_new(const ppy_class *cls, PyObject *object);
// Makes an instance of a proxy class of varying size stand for an object.
void ppy_proxy_adopt(ppy_value instance, PyObject *object);
void ppy_start_proxies(ppy_value opaque_class);
// Wraps an owned object so that it goes back unchanged, or raises here if it is NULL.
ppy_value ppy_opaque(PyObject *owned);

// hosted_handles.c: how the interpreter holds and calls a value.
enum {
  PPY_QUIET_HANDLE = 1,    // the bridge's own: a call leaves the older links alone
  PPY_BOXING_HANDLE = 2,   // a call gives a handle
  PPY_LENDING_HANDLE = 4,  // a call's containers are copied and linked
};
typedef struct {
  PyObject head;
  void *call;
  ppy_value value;
  int flags;
  PyObject *owner, *watcher;  // the object that stands for the value, and a weak reference to it
} ppy_handle;
extern PyObject *ppy_handle_type;
PyObject *ppy_handle_new(ppy_value v, int flags);
// Puts the handles' class and the primitives in a dict.
bool ppy_start_handles(PyObject *scope);
void ppy_pin(PyObject *object, ppy_value v);
