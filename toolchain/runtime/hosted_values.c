// Values and exceptions on their way between the heaps: what is common here, the rest in Python.
#include "hosted.h"

#include "text.h"

static PyObject *export_str(ppy_value v) {
  PyObject *text = ppy_is_static(v) ? (PyObject *)ppy_table_find(&ppy_exported, v) : NULL;
  if (text) return py_retain(text);
  const ppy_str *s = PPY_AS(ppy_str, v);
  text = py.PyUnicode_FromKindAndData(s->width, s->data, s->length);
  if (!text || !ppy_is_static(v)) return text;
  py.PyUnicode_InternInPlace(&text);
  ppy_table_set(&ppy_exported, v, (uint64_t)py_retain(text));
  return text;
}

static PyObject *export_items(int64_t count, const ppy_value *items) {
  if (ppy_poll()) return ppy_raise_outward();
  PyObject *tuple = py.PyTuple_New(count);
  for (int64_t i = 0; tuple && i < count; i++) {
    if ((PY_ITEMS(tuple)[i] = ppy_export_quickly(items[i]))) continue;
    py_release(tuple);
    return NULL;
  }
  return tuple;
}

PyObject *ppy_export_names(ppy_value names) {
  PyObject *tuple = (PyObject *)ppy_table_find(&ppy_exported, names);
  if (tuple) return py_retain(tuple);
  if (!ppy_is_exactly(names, PPY_CLASS_tuple)) return ppy_export(names);
  tuple = export_items(ppy_tuple_length(names), PPY_ITEMS(names));
  if (tuple && ppy_is_static(names)) ppy_table_set(&ppy_exported, names, (uint64_t)py_retain(tuple));
  return tuple;
}

static PyObject *export_slice(ppy_value slice) {
  PyObject *start = ppy_export(PPY_FIELD(slice, 1)), *stop = start ? ppy_export(PPY_FIELD(slice, 2)) : NULL;
  PyObject *step = stop ? ppy_export(PPY_FIELD(slice, 3)) : NULL, *result = step ? py.PySlice_New(start, stop, step) : NULL;
  py_release(start);
  py_release(stop);
  py_release(step);
  return result;
}

// The same few slices come again and again, as CPython makes them constants.
static PyObject *export_usual_slice(ppy_value slice) {
  static struct { ppy_value start, stop; PyObject *object; } recent[32];
  ppy_value start = PPY_FIELD(slice, 1), stop = PPY_FIELD(slice, 2);
  if (ppy_is_pointer(start) || ppy_is_pointer(stop) || PPY_FIELD(slice, 3) != PPY_NONE) return export_slice(slice);
  __auto_type entry = &recent[(start * 7 + stop) / 2 % 32];
  if (entry->start == start && entry->stop == stop) return py_retain(entry->object);
  PyObject *made = export_slice(slice), *old = entry->object;
  if (!made) return NULL;
  entry->start = start;
  entry->stop = stop;
  entry->object = py_retain(made);
  py_release(old);
  return made;
}

static PyObject *export_container(ppy_value v, PyObject *type) {
  PyObject *object = py_call(type, 0, NULL);
  if (!object || ppy_link_outward(v, object, false)) return object;
  py_release(object);
  return NULL;
}

// Values of one sort are exported alike: those of a class, and the closures of a def that have nothing of their own.
static int64_t sort_of(ppy_value v) {
  const ppy_function *function = PPY_AS(ppy_function, v);
  bool is_bare = ppy_is_exactly(v, PPY_CLASS_function) && !ppy_is_static(v) && !function->defaults && !ppy_side_find(v);
  return is_bare ? -(int64_t)function->code : ppy_class_id(v);
}

static PyObject *export_by_hook(ppy_value v) {
  PyObject *arguments[] = {ppy_handle_new(v, 0), py.PyLong_FromLongLong(sort_of(v))};
  PyObject *result = arguments[0] && arguments[1] ? py_call(ppy_guest.export_value, 2, arguments) : NULL;
  py_release(arguments[0]);
  py_release(arguments[1]);
  return result;
}

static PyObject *export_other(ppy_value v, uint32_t class_id) {
  if (ppy_open_loan && ppy_open_loan->list == v) ppy_close_loan(true);
  uint64_t known = ppy_table_find(&ppy_exported, v);
  if (known & PPY_LINK_TAG) {
    PyObject *object = ppy_sync_link((ppy_link *)(known - PPY_LINK_TAG));
    return object ? py_retain(object) : NULL;
  }
  // An object with no references left is waiting to be freed.
  if (known && ((PyObject *)known)->count) return py_retain((PyObject *)known);
  int64_t n;
  switch (class_id) {
    case PPY_CLASS_int: return ppy_int_as_i64(v, &n) ? py.PyLong_FromLongLong(n) : export_by_hook(v);
    case PPY_CLASS_list: return export_container(v, py.PyList_Type);
    case PPY_CLASS_dict: return export_container(v, py.PyDict_Type);
    case PPY_CLASS_set: return export_container(v, py.PySet_Type);
    case PPY_CLASS_bytearray: return export_container(v, py.PyByteArray_Type);
    case PPY_CLASS_frozenset: return ppy_export_frozenset(v);
  }
  return export_by_hook(v);
}

PyObject *ppy_export(ppy_value v) {
  if (ppy_is_small(v)) return py.PyLong_FromLongLong(ppy_small_value(v));
  const ppy_class *cls = ppy_class_of(v);
  if (cls->flags & PPY_HOSTED_CLASS && cls->size) {
    PyObject *object = *ppy_proxy_slot(v, cls);  // NULL once the cycle pass has cleared it
    return py_retain(object ? object : py._Py_NoneStruct);
  }
  switch (cls->id) {
    case PPY_CLASS_float: return py.PyFloat_FromDouble(ppy_without_serial(ppy_float_value(v)));
    case PPY_CLASS_str: return export_str(v);
    case PPY_CLASS_bytes: return py.PyBytes_FromStringAndSize(ppy_bytes_data(v), ppy_bytes_length(v));
    case PPY_CLASS_tuple: return export_items(ppy_tuple_length(v), PPY_ITEMS(v));
    default: return cls->id == ppy_guest.slice_class && PPY_FIELD(v, 3) ? export_usual_slice(v) : export_other(v, cls->id);
  }
}

static ppy_value checked(ppy_value made) { return made ? made : (ppy_value)ppy_raise_outward(); }

ppy_value ppy_import_items(PyObject *tuple, ppy_import_mode mode, int holders) {
  int64_t count = PY_LENGTH(tuple);
  if (!count) return ppy_retain(PPY_EMPTY_TUPLE);
  ppy_value result = checked(ppy_poll() ? PPY_NULL : (ppy_value)ppy_tuple_alloc(PPY_CLASS_tuple, count));
  for (int64_t i = 0; result && i < count; i++) PPY_ITEMS(result)[i] = PPY_NONE;
  for (int64_t i = 0; result && i < count; i++) {
    PyObject *item = PY_ITEMS(tuple)[i];
    ppy_value imported = ppy_import_object(item, mode == PPY_FRESH_OBJECT && item->count > holders ? PPY_SHARED_OBJECT : mode);
    if (imported) PPY_ITEMS(result)[i] = imported;
    else ppy_replace(&result, PPY_NULL);
  }
  return result;
}

// The result is a handle, or something that C can import.
static ppy_value import_through(PyObject *hook, PyObject *object) {
  PyObject *result = py_call(hook, 1, &object);
  ppy_value v = result ? ppy_import_object(result, PPY_SHARED_OBJECT) : PPY_NULL;
  py_release(result);
  return v;
}

static ppy_value import_known(ppy_value v) {
  ppy_retain(v);
  bool may_be_linked = ppy_last_link && ppy_class_of(v)->layout_id >= PPY_CLASS_bytearray;
  uint64_t link = may_be_linked ? ppy_table_find(&ppy_exported, v) : 0;
  if (link & PPY_LINK_TAG && !ppy_sync_link((ppy_link *)(link - PPY_LINK_TAG))) ppy_replace(&v, PPY_NULL);
  return v;
}

static ppy_value import_other(PyObject *object, ppy_import_mode mode) {
  PyObject *type = object->type;
  ppy_value known = ppy_table_find(&ppy_imported, object);
  if (known && (!ppy_is_pointer(known) || PPY_HEAD(known)->count)) return import_known(known);
  if (mode != PPY_SHARED_OBJECT) {
    if (type == py.PyList_Type) return ppy_import_container(object, PPY_CLASS_list, mode);
    if (type == py.PyDict_Type) return ppy_import_container(object, PPY_CLASS_dict, mode);
  }
  const ppy_class *cls = (const ppy_class *)ppy_table_find(&ppy_proxy_classes, type);
  if (cls) return checked(ppy_proxy_new(cls, object));
  if (type == ppy_handle_type) return ppy_retain(((ppy_handle *)object)->value);
  if (type == py.PyBytes_Type) return checked(ppy_bytes_new(((PyBytes *)object)->data, PY_LENGTH(object)));
  if (type == py.PySet_Type) return ppy_import_container(object, PPY_CLASS_set, mode);
  if (type == py.PyByteArray_Type) return ppy_import_container(object, PPY_CLASS_bytearray, mode);
  if (type == py.PyFrozenSet_Type) return ppy_import_container(object, PPY_CLASS_frozenset, mode);
  return import_through(ppy_guest.import_value, object);
}

ppy_value ppy_import_slowly(PyObject *object, ppy_import_mode mode) {
  PyObject *type = object->type;
  if (type == py.PyLong_Type) {
    int overflow;
    int64_t n = py.PyLong_AsLongLongAndOverflow(object, &overflow);
    return overflow ? import_through(ppy_guest.import_value, object) : ppy_fits_small(n) ? ppy_small(n) : ppy_int_from_i64(n);
  }
  if (type == py.PyUnicode_Type) return checked(ppy_str_from_codes(py.PyUnicode_DATA(object), py.PyUnicode_KIND(object), PY_LENGTH(object)));
  return type == py.PyTuple_Type ? ppy_import_items(object, mode, 1) : import_other(object, mode);
}

ppy_value ppy_import_result(PyObject *owned) {
  ppy_value v = owned ? ppy_import_object(owned, owned->count == 1 ? PPY_FRESH_OBJECT : PPY_SHARED_OBJECT) : PPY_NULL;
  if (!v) ppy_raise_inward();
  py_release(owned);
  return v;
}

// Converting an exception runs code on both sides, which can itself raise when the stack is short.
#define DEEPEST_CONVERSION 8
static _Thread_local int conversions;

ppy_value ppy_raise_inward(void) {
  PyObject *error = py.PyErr_GetRaisedException();
  ppy_value converted = conversions++ < DEEPEST_CONVERSION ? import_through(ppy_guest.raised_inward, error) : PPY_NULL;
  conversions--;
  PyObject *fault = converted ? NULL : py.PyErr_GetRaisedException();
  if (converted) {
    ppy_rethrow(converted);
    ppy_value context = PPY_AS(ppy_exception, converted)->context;
    if (!context || context == PPY_NONE) ppy_chain_pending();
  } else if (!fault || fault->type == *py.PyExc_RecursionError) {
    ppy_raise(PPY_CLASS_RecursionError, "maximum recursion depth exceeded");
  } else if (fault->type == *py.PyExc_KeyboardInterrupt) {
    ppy_throw(PPY_NATIVE_CLASS(KeyboardInterrupt), PPY_MISSING);
  } else if (fault->type == *py.PyExc_MemoryError) {
    ppy_raise_no_memory();
  } else {
    py.PyErr_SetRaisedException(py_retain(fault));
    py.PyErr_Print();
    ppy_claim_thread();
    ppy_raise(PPY_CLASS_RuntimeError, "an exception of the interpreter could not be converted");
  }
  py_release(fault);
  py_release(error);
  return PPY_NULL;
}

PyObject *ppy_raise_outward(void) {
  ppy_value error = ppy_catch();
  if (conversions++ >= DEEPEST_CONVERSION) {
    py.PyErr_SetString(*py.PyExc_RecursionError, "maximum recursion depth exceeded");
  } else {
    PyObject *handle = ppy_handle_new(error, 0), *converted = handle ? py_call(ppy_guest.raised_outward, 1, &handle) : NULL;
    py_release(handle);
    if (converted) py.PyErr_SetRaisedException(converted);
  }
  conversions--;
  ppy_release(error);
  return NULL;
}
