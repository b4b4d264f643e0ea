// Proxies: how compiled code holds and calls an object of the interpreter.
//
// Each Python class gets a class here, which is stored as its built-in base is. An instance keeps the
// object in its last word, or in the table of exports if instances differ in size.
#include "hosted.h"

#include <string.h>

ppy_value ppy_class_new(ppy_value metaclass, ppy_value name, ppy_value bases, ppy_value namespace, ppy_value keywords);

static ppy_layout layouts[PPY_FIRST_PROGRAM_CLASS];
static const ppy_class *opaque_class;

static void clear_proxy(ppy_value self) {
  const ppy_class *cls = ppy_class_of(self);
  PyObject *object = cls->size ? *ppy_proxy_slot(self, cls) : (PyObject *)ppy_table_find(&ppy_exported, self);
  if (cls->size) *ppy_proxy_slot(self, cls) = NULL;
  else ppy_table_remove(&ppy_exported, self, (uint64_t)object);
  ppy_table_remove(&ppy_imported, (uint64_t)object, self);
  if (cls->layout_id == PPY_CLASS_bytearray) PPY_AS(ppy_bytearray, self)->data = NULL;
  const ppy_layout *base = ppy_native_classes[cls->layout_id].layout;
  if (base->clear) base->clear(self);
  py_release(object);
}

static void make_room_for_object(ppy_class *cls) {
  ppy_layout *layout = &layouts[cls->layout_id];
  *layout = *ppy_native_classes[cls->layout_id].layout;
  layout->starts_zeroed = false;
  layout->clear = clear_proxy;
  cls->layout = layout;
  cls->size += cls->size ? sizeof(PyObject *) : 0;
  cls->traced = layout->traverse || cls->field_count;
  ppy_update_slots(cls);
}

// Gives a class's instances to the interpreter. Those of a metaclass are in the table of exports already.
void ppy_hosted_mark(ppy_value cls) {
  if (PPY_CLASS(cls)->layout_id != PPY_CLASS_type) make_room_for_object(PPY_CLASS(cls));
  PPY_CLASS(cls)->flags = (PPY_CLASS(cls)->flags & ~PPY_CLOSED_CLASS) | PPY_HOSTED_CLASS;
}

// The bases give storage and slots. The ancestors then take their place, for tests of derivation alone.
ppy_value ppy_hosted_class(ppy_value metaclass, ppy_value name, ppy_value bases, ppy_value members, ppy_value ancestors) {
  ppy_value prepared = ppy_dict_find(members, PPY_STR("__classcell__"));
  if (ppy_is_class(prepared)) ppy_replace(&PPY_CLASS(prepared)->declared_fields, ppy_retain(PPY_EMPTY_TUPLE));
  ppy_value cls = ppy_class_new(metaclass, name, bases, members, PPY_NONE);
  if (!cls) return PPY_NULL;
  ppy_hosted_mark(cls);
  int64_t count = ppy_tuple_length(ancestors);
  ppy_tuple *mro = ppy_tuple_alloc(PPY_CLASS_tuple, count + 1);
  if (!mro) return PPY_NULL;
  for (int64_t i = 0; i <= count; i++) mro->items[i] = ppy_retain(i ? PPY_ITEMS(ancestors)[i - 1] : cls);
  ppy_replace(&PPY_CLASS(cls)->mro, (ppy_value)mro);
  ppy_member_epoch++;
  return cls;
}

static ppy_value hold(const ppy_class *cls, PyObject *owned) {
  bool is_bare = cls->size == sizeof(ppy_object) + sizeof owned && !cls->traced;
  ppy_value proxy = is_bare ? (ppy_value)ppy_new_plain(cls->id, sizeof(ppy_object) + sizeof owned) : ppy_instance_alloc(cls);
  *ppy_proxy_slot(proxy, cls) = owned;
  return proxy;
}

ppy_value ppy_proxy_new(const ppy_class *cls, PyObject *object) {
  ppy_value proxy = hold(cls, py_retain(object));
  if (cls->layout_id == PPY_CLASS_float) PPY_AS(ppy_float_box, proxy)->value = ((PyFloat *)object)->value;
  if (cls->layout_id == PPY_CLASS_BaseException) PPY_AS(ppy_exception, proxy)->args = ppy_retain(PPY_EMPTY_TUPLE);
  ppy_table_set(&ppy_imported, (uint64_t)object, proxy);
  return proxy;
}

void ppy_proxy_adopt(ppy_value instance, PyObject *object) {
  ppy_table_set(&ppy_exported, instance, (uint64_t)py_retain(object));
  ppy_table_set(&ppy_imported, (uint64_t)object, instance);
}

ppy_value ppy_opaque(PyObject *owned) { return owned ? hold(opaque_class, owned) : ppy_raise_inward(); }

// Passes a value to the interpreter as a handle.
ppy_value ppy_hosted_box(ppy_value v) { return ppy_opaque(ppy_handle_new(v, 0)); }

// An instance of a subclass of bytearray, over the memory of the contiguous memoryview that a function returns.
ppy_value ppy_hosted_borrow(ppy_value cls, ppy_value make_view, ppy_value source) {
  if (PPY_CLASS(cls)->layout->clear != clear_proxy) make_room_for_object(PPY_CLASS(cls));
  PyObject *function = ppy_export(make_view), *object = ppy_export(source), *view = object ? py_call(function, 1, &object) : NULL;
  py_release(function);
  py_release(object);
  PyBuffer buffer;
  if (!view || py.PyObject_GetBuffer(view, &buffer, 0)) {
    py_release(view);
    return ppy_raise_inward();
  }
  ppy_bytearray *array = PPY_AS(ppy_bytearray, hold(PPY_CLASS(cls), view));
  array->data = buffer.data;
  array->length = array->capacity = buffer.length;
  array->exports = 1;
  py.PyBuffer_Release(&buffer);  // the view keeps the memory
  return (ppy_value)array;
}

// The fields by which an exception has a traceback and a chain. Reads if `v` is MISSING.
ppy_value ppy_hosted_chain(ppy_value error, int64_t which, ppy_value v) {
  ppy_expect_layout(error, PPY_CLASS_BaseException);
  if (ppy_failed()) return PPY_NULL;
  ppy_value *field = &PPY_AS(ppy_exception, error)->traceback + which;
  if (v != PPY_MISSING) ppy_replace(field, ppy_retain(v));
  return ppy_retain(*field ? *field : PPY_NONE);
}

// What a traceback keeps of a function. Both texts must last.
int64_t ppy_hosted_location(ppy_value file, ppy_value name) {
  ppy_location *location = ppy_alloc(sizeof *location);
  *location = (ppy_location){(const char *)ppy_bytes_data(file), (const char *)ppy_bytes_data(name)};
  return (int64_t)location >> 1;
}

PPY_INLINE PyObject *call_exported(PyObject **all, ppy_value name, ppy_value names, int64_t count) {
  PyObject *keywords = names ? ppy_export_names(names) : NULL, *method = name ? ppy_export_names(name) : NULL, *result = NULL;
  size_t positional = (count - (names ? ppy_tuple_length(names) : 0)) | PY_ARGUMENTS_OFFSET;
  if (!names == !keywords && !name == !method) {
    PyObject *callee = !method ? all[0] : all[0]->type == py.PyModule_Type ? py.PyDict_GetItem(((PyHolder *)all[0])->inner, method) : NULL;
    result = callee ? py.PyObject_Vectorcall(py_retain(callee), all + 1, positional, keywords)
                    : py.PyObject_VectorcallMethod(method, all, positional + 1, keywords);
    ppy_claim_thread();
    py_release(callee);
  }
  py_release(keywords);
  py_release(method);
  return result;
}

PPY_INLINE PyObject *export_argument(ppy_value v, ppy_loan *loan) {
  if (ppy_is_pointer(v)) {
    const ppy_class *cls = ppy_class_of(v);
    if (cls->flags & PPY_HOSTED_CLASS && cls->size && *ppy_proxy_slot(v, cls)) return py_retain(*ppy_proxy_slot(v, cls));
    PyObject *lent = cls->id == PPY_CLASS_list ? ppy_open_loan_of(loan, v) : NULL;
    if (lent) return lent;
  }
  return ppy_export_quickly(v);
}

// Calls a proxy, or its method if there is a name.
static ppy_value call(ppy_value self, ppy_value name, ppy_value names, int64_t count, const ppy_value *arguments) {
  enum { FEW = 8 };
  int64_t serial = ppy_link_serial, done = 0;
  if (!ppy_sync_links(serial, true)) return ppy_raise_inward();
  size_t size = (count + 2) * sizeof(PyObject *);
  PyObject *few[FEW + 2], **block = count <= FEW ? few : ppy_alloc(size);
  if (!block) return PPY_NULL;
  PyObject **all = block + 1;
  ppy_loan loan;
  while (done <= count && (all[done] = export_argument(done ? arguments[done - 1] : self, &loan))) done++;
  PyObject *result = done > count ? call_exported(all, name, names, count) : NULL;
  while (done) py_release(all[--done]);
  if (ppy_open_loan == &loan) ppy_close_loan(false);
  if (block != few) ppy_free(block, size);
  return ppy_import_result(ppy_last_link ? ppy_sync_links_after(result, serial, true) : result);
}

ppy_value ppy_hosted_send(ppy_value receiver, ppy_value name, ppy_value arguments) {
  return call(receiver, name, PPY_NULL, ppy_tuple_length(arguments), PPY_ITEMS(arguments));
}

int ppy_hosted_is_proxy(ppy_value v) { return (ppy_class_of(v)->flags & PPY_HOSTED_CLASS) != 0; }
int ppy_hosted_is_static(ppy_value v) { return ppy_is_static(v); }

void ppy_start_proxies(ppy_value opaque) {
  ppy_hosted_mark(opaque);
  opaque_class = PPY_CLASS(opaque);
  ppy_bridge.call = call;
}

// Finalises the objects that proxies still hold, as the end of a module would: files are flushed.
void ppy_hosted_finalise_held(void) {
  ppy_value held = ppy_list_from(0, NULL);
  for (size_t i = 0; i <= ppy_imported.mask; i++) {
    ppy_value v = ppy_imported.entries[i].value;
    if (v && ppy_hosted_is_proxy(v) && ppy_class_of(v)->size && PPY_HEAD(v)->count) ppy_list_append(held, ppy_retain(v));
  }
  for (int64_t i = 0; i < ppy_list_length(held); i++) {
    PyObject *object = ppy_export(ppy_list_item(held, i));
    if (object->count == 2) py.PyObject_CallFinalizer(object);
    ppy_claim_thread();
    py_release(object);
  }
  ppy_release(held);
}
