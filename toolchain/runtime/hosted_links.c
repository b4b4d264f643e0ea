// Containers that both heaps hold. Each has a copy, and a link remembers what both held when they
// last agreed, so that the side that has changed since can be copied over the other.
//
// Either side is "flattened" to a tuple of its items, a dict's keys and values by turns, or to bytes.
#include "hosted.h"

#include <stdlib.h>
#include <string.h>

void ppy_list_swap_contents(ppy_value left, ppy_value right);
void ppy_dict_clear(ppy_value dict);
void ppy_set_clear(ppy_value set);
void ppy_set_add(ppy_value set, ppy_value key);

struct ppy_link {
  ppy_link *previous, *next;
  ppy_value value, flat_value;
  PyObject *object, *flat_object;
  int64_t serial, weight;
  uint32_t layout;
  int users;  // sweeps that stand at it
  bool is_busy, is_lasting, is_lent;
};

ppy_link *ppy_last_link;
int64_t ppy_link_serial;

// Comparing every link at every crossing could take quadratic time. So crossings and new links earn
// credit, in items compared, and the older links wait while there is too little.
#define MOST_CREDIT 20000000
#define CREDIT_PER_CROSSING 16
#define WEIGHT_OF_LINK 8
static int64_t credit = MOST_CREDIT, total_weight;

static int64_t value_size(ppy_value v, uint32_t layout) { return PPY_AS(ppy_tuple, v)->length << (layout == PPY_CLASS_dict); }

static int64_t object_size(PyObject *object, uint32_t layout) {
  return layout >= PPY_CLASS_set ? ((PySet *)object)->length : PY_LENGTH(object) << (layout == PPY_CLASS_dict);
}

// Each of these two stores a container's items, borrowed, or else tests that they are those given.
static bool walk_value(ppy_value v, uint32_t layout, ppy_value *items, bool stores) {
#define VISIT(item) if (stores) *items++ = (item); else if (*items++ != (item)) return false
  if (layout == PPY_CLASS_list) {
    for (int64_t i = 0; i < ppy_list_length(v); i++) { VISIT(ppy_list_item(v, i)); }
  } else if (layout == PPY_CLASS_dict) {
    ppy_value key, item;
    for (int64_t position = 0; ppy_dict_next(v, &position, &key, &item);) { VISIT(key); VISIT(item); }
  } else {
    for (int64_t slot = 0; (slot = ppy_set_seek(v, slot)) >= 0; slot++) { VISIT(ppy_set_key_at(v, slot)); }
  }
  return true;
}

static bool walk_object(PyObject *object, uint32_t layout, PyObject **items, bool stores) {
  PyObject *key, *item;
  if (layout == PPY_CLASS_list) {
    for (int64_t i = 0; i < PY_LENGTH(object); i++) { VISIT(((PyList *)object)->items[i]); }
  } else if (layout == PPY_CLASS_dict) {
    for (int64_t position = 0; py.PyDict_Next(object, &position, &key, &item);) { VISIT(key); VISIT(item); }
  } else {
    for (int64_t position = 0, hash; py._PySet_NextEntry(object, &position, &key, &hash) > 0;) { VISIT(key); }
  }
  return true;
#undef VISIT
}

static ppy_value flatten_value(ppy_value v, uint32_t layout) {
  int64_t size = value_size(v, layout);
  ppy_value flat = layout == PPY_CLASS_bytearray ? ppy_bytes_new(ppy_bytes_data(v), size)
                   : size                        ? (ppy_value)ppy_tuple_alloc(PPY_CLASS_tuple, size)
                                                 : ppy_retain(PPY_EMPTY_TUPLE);
  if (!flat) return (ppy_value)ppy_raise_outward();
  if (layout == PPY_CLASS_bytearray) return flat;
  walk_value(v, layout, PPY_ITEMS(flat), true);
  for (int64_t i = 0; i < size; i++) ppy_retain(PPY_ITEMS(flat)[i]);
  return flat;
}

static PyObject *flatten_object(PyObject *object, uint32_t layout) {
  int64_t size = object_size(object, layout);
  if (layout == PPY_CLASS_bytearray) return py.PyBytes_FromStringAndSize(py.PyByteArray_AsString(object), size);
  PyObject *flat = py.PyTuple_New(size);
  if (flat) walk_object(object, layout, PY_ITEMS(flat), true);
  for (int64_t i = 0; flat && i < size; i++) py_retain(PY_ITEMS(flat)[i]);
  return flat;
}

static bool is_value_changed(const ppy_link *link) {
  int64_t size = value_size(link->value, link->layout);
  if (size != ppy_tuple_length(link->flat_value)) return true;
  if (link->layout == PPY_CLASS_bytearray) return size && memcmp(ppy_bytes_data(link->value), ppy_bytes_data(link->flat_value), size);
  return !walk_value(link->value, link->layout, PPY_ITEMS(link->flat_value), false);
}

static bool is_object_changed(const ppy_link *link) {
  int64_t size = object_size(link->object, link->layout);
  if (size != PY_LENGTH(link->flat_object)) return true;
  if (link->layout == PPY_CLASS_bytearray) return memcmp(py.PyByteArray_AsString(link->object), ((PyBytes *)link->flat_object)->data, size);
  return !walk_object(link->object, link->layout, PY_ITEMS(link->flat_object), false);
}

static bool refill_object(PyObject *object, uint32_t layout, PyObject *flat) {
  int64_t size = PY_LENGTH(flat);
  int status = 0;
  if (layout == PPY_CLASS_list) {
    status = py.PyList_SetSlice(object, 0, PY_LENGTH(object), flat);
  } else if (layout == PPY_CLASS_bytearray) {
    if (!(status = py.PyByteArray_Resize(object, size))) memcpy(py.PyByteArray_AsString(object), ((PyBytes *)flat)->data, size);
  } else if (layout == PPY_CLASS_set) {
    status = py.PySet_Clear(object);
    for (int64_t i = 0; !status && i < size; i++) status = py.PySet_Add(object, PY_ITEMS(flat)[i]);
  } else if (object->type == py.PyDict_Type) {
    py.PyDict_Clear(object);
    for (int64_t i = 0; !status && i < size; i += 2) status = py.PyDict_SetItem(object, PY_ITEMS(flat)[i], PY_ITEMS(flat)[i + 1]);
  } else {
    PyObject *result = py_call(ppy_guest.refill, 2, (PyObject *[]){object, flat});
    status = !result;
    py_release(result);
  }
  ppy_claim_thread();
  return !status;
}

static bool refill_value(ppy_value v, uint32_t layout, ppy_value flat) {
  int64_t size = ppy_tuple_length(flat);
  if (layout == PPY_CLASS_list) {
    ppy_value other = ppy_list_from(size, PPY_ITEMS(flat));
    if (other) ppy_list_swap_contents(v, other);
    ppy_release_nullable(other);
  } else if (layout == PPY_CLASS_bytearray) {
    if (ppy_bytearray_set_length(v, size) && size) memcpy(ppy_bytes_data(v), ppy_bytes_data(flat), size);
  } else if (layout == PPY_CLASS_dict) {
    ppy_dict_clear(v);
    for (int64_t i = 0; !ppy_failed() && i < size; i += 2) ppy_dict_set(v, PPY_ITEMS(flat)[i], PPY_ITEMS(flat)[i + 1]);
  } else {
    ppy_set_clear(v);
    for (int64_t i = 0; !ppy_failed() && i < size; i++) ppy_set_add(v, PPY_ITEMS(flat)[i]);
  }
  return !ppy_failed() || ppy_raise_outward();
}

// Takes over both flat forms, or fails if one is missing. Where the order of items can differ from
// that in which they went in, the container is flattened anew.
static bool remember(ppy_link *link, ppy_value flat_value, PyObject *flat_object, bool was_pushed) {
  if (flat_value && flat_object && link->layout >= PPY_CLASS_dict) {
    if (was_pushed) {
      py_release(flat_object);
      flat_object = flatten_object(link->object, link->layout);
    } else {
      ppy_replace(&flat_value, flatten_value(link->value, link->layout));
    }
  }
  bool is_whole = flat_value && flat_object;
  if (is_whole) {
    int64_t weight = WEIGHT_OF_LINK + (ppy_tuple_length(flat_value) >> (link->layout == PPY_CLASS_bytearray ? 4 : 0));
    total_weight += weight - link->weight;
    link->weight = weight;
    credit += 2 * weight;
    PyObject *old_object = link->flat_object;
    ppy_value old_value = link->flat_value;
    link->flat_object = flat_object;
    link->flat_value = flat_value;
    flat_object = old_object;
    flat_value = old_value;
  }
  py_release(flat_object);
  ppy_release_nullable(flat_value);
  return is_whole;
}

static bool push(ppy_link *link) {
  ppy_value flat = flatten_value(link->value, link->layout);
  PyObject *converted = flat ? ppy_export(flat) : NULL;
  if (converted && !refill_object(link->object, link->layout, converted)) ppy_replace(&flat, PPY_NULL);
  return remember(link, flat, converted, true);
}

// An item is held by the container and by the flat form.
static ppy_value import_flat(PyObject *flat, ppy_import_mode mode) {
  return flat->type == py.PyTuple_Type ? ppy_import_items(flat, mode, 2) : ppy_import_object(flat, mode);
}

static bool pull(ppy_link *link) {
  PyObject *flat = flatten_object(link->object, link->layout);
  ppy_import_mode mode = link->is_lent ? PPY_LENT_OBJECT : link->object->count == 1 ? PPY_FRESH_OBJECT : PPY_SHARED_OBJECT;
  ppy_value converted = flat ? import_flat(flat, mode) : PPY_NULL;
  if (converted && !refill_value(link->value, link->layout, converted)) ppy_replace(&converted, PPY_NULL);
  return remember(link, converted, flat, false);
}

// It is busy until it has been filled.
static ppy_link *link_new(ppy_value v, PyObject *object) {
  ppy_link *link = ppy_alloc(sizeof *link);
  *link = (ppy_link){.previous = ppy_last_link, .value = ppy_retain(v), .object = py_retain(object), .serial = ppy_link_serial++,
                     .layout = ppy_class_of(v)->layout_id, .is_busy = true};
  if (ppy_last_link) ppy_last_link->next = link;
  ppy_last_link = link;
  ppy_table_set(&ppy_exported, v, (uint64_t)link + PPY_LINK_TAG);
  ppy_table_set(&ppy_imported, (uint64_t)object, v);
  return link;
}

static void drop(ppy_link *link) {
  ppy_link old = *link;
  if (old.previous) old.previous->next = old.next;
  *(old.next ? &old.next->previous : &ppy_last_link) = old.previous;
  ppy_table_remove(&ppy_exported, old.value, (uint64_t)link + PPY_LINK_TAG);
  ppy_table_remove(&ppy_imported, (uint64_t)old.object, old.value);
  total_weight -= old.weight;
  ppy_free(link, sizeof *link);
  py_release(old.flat_object);
  py_release(old.object);
  ppy_release_nullable(old.flat_value);
  ppy_release(old.value);
}

// A link that could not be filled has no flat forms.
static bool finish(ppy_link *link, bool is_filled) {
  link->is_busy = false;
  if (!is_filled && !link->users) drop(link);
  return is_filled;
}

bool ppy_link_outward(ppy_value container, PyObject *empty, bool is_lasting) {
  ppy_link *link = link_new(container, empty);
  link->is_lasting = is_lasting;
  return finish(link, push(link));
}

ppy_value ppy_import_container(PyObject *object, uint32_t class_id, ppy_import_mode mode) {
  ppy_value v = ppy_instance_alloc(ppy_classes[class_id]);
  bool is_filled;
  if (mode == PPY_FRESH_OBJECT || class_id == PPY_CLASS_frozenset) {
    PyObject *flat = flatten_object(object, class_id);
    ppy_value converted = flat ? import_flat(flat, mode) : PPY_NULL;
    is_filled = converted && refill_value(v, class_id, converted);
    ppy_release_nullable(converted);
    py_release(flat);
  } else {
    ppy_link *link = link_new(v, object);
    link->is_lent = mode == PPY_LENT_OBJECT;
    is_filled = finish(link, pull(link));
  }
  if (!is_filled) ppy_replace(&v, PPY_NULL);
  return v;
}

PyObject *ppy_export_frozenset(ppy_value set) {
  ppy_value flat = flatten_value(set, PPY_CLASS_frozenset);
  PyObject *items = flat ? ppy_export(flat) : NULL, *result = items ? py.PyFrozenSet_New(items) : NULL;
  ppy_claim_thread();
  py_release(items);
  ppy_release_nullable(flat);
  return result;
}

ppy_loan *ppy_open_loan;
bool ppy_has_guest_threads;
// By length, a copy that came back from a loan, with None for its items.
static PyObject *spare_lists[PPY_LONGEST_LOAN + 1];

PyObject *ppy_open_loan_of(ppy_loan *loan, ppy_value list) {
  int64_t length = ppy_list_length(list), done = 0;
  if (length > PPY_LONGEST_LOAN || ppy_open_loan || ppy_started_threads || ppy_has_guest_threads) return NULL;
  if (ppy_last_link && ppy_table_find(&ppy_exported, list)) return NULL;
  for (int64_t i = 0; i < length; i++) {
    ppy_value item = ppy_list_item(list, i);
    if (ppy_is_pointer(item) && PPY_HEAD(item)->class_id != PPY_CLASS_str && !(ppy_class_of(item)->flags & PPY_HOSTED_CLASS)) return NULL;
  }
  PyObject *copy = spare_lists[length] ? spare_lists[length] : py.PyList_New(length);
  spare_lists[length] = NULL;
  while (copy && done < length && (loan->items[done] = ppy_export_quickly(ppy_list_item(list, done)))) {
    ((PyList *)copy)->items[done] = py_retain(loan->items[done]);
    done++;
  }
  if (!copy || done < length) ppy_fatal("MemoryError");
  loan->list = list;
  loan->length = length;
  loan->copy = py_retain(copy);
  ppy_open_loan = loan;
  return copy;
}

// No compiled code has run since the loan began, so the list is as it was.
void ppy_close_loan(bool must_link) {
  ppy_loan *loan = ppy_open_loan;
  int64_t length = loan->length;
  ppy_open_loan = NULL;
  must_link |= loan->copy->count > 1 || PY_LENGTH(loan->copy) != length;
  for (int64_t i = 0; !must_link && i < length; i++) must_link = ((PyList *)loan->copy)->items[i] != loan->items[i];
  if (must_link) {
    PyObject *flat = py.PyTuple_New(length);
    if (!flat) ppy_fatal("MemoryError");
    for (int64_t i = 0; i < length; i++) PY_ITEMS(flat)[i] = py_retain(loan->items[i]);
    ppy_link *link = link_new(loan->list, loan->copy);
    finish(link, remember(link, flatten_value(loan->list, PPY_CLASS_list), flat, true));
  }
  if (must_link || spare_lists[length]) {
    py_release(loan->copy);
  } else {
    for (int64_t i = 0; i < length; i++) {
      ((PyList *)loan->copy)->items[i] = py._Py_NoneStruct;
      py_release(loan->items[i]);
    }
    spare_lists[length] = loan->copy;
  }
  for (int64_t i = 0; i < length; i++) py_release(loan->items[i]);
}

static bool is_left_by_us(const ppy_link *link) { return PPY_HEAD(link->value)->count == 1 && !link->is_lasting; }

// If both sides have changed, ours wins.
PyObject *ppy_sync_link(ppy_link *link) {
  if (link->is_busy) return link->object;
  link->is_busy = true;
  bool succeeded = !link->flat_value || is_value_changed(link) ? push(link) : !is_object_changed(link) || pull(link);
  link->is_busy = false;
  return succeeded ? link->object : NULL;
}

bool ppy_sweep_links(int64_t since, bool older_too) {
  if (older_too && (credit += CREDIT_PER_CROSSING) >= total_weight) {
    credit = credit - total_weight < MOST_CREDIT ? credit - total_weight : MOST_CREDIT;
    since = 0;
  }
  ppy_link *link = ppy_last_link;
  if (link->serial < since) return true;
  while (link->previous && link->previous->serial >= since) link = link->previous;
  // A container comes before those in it, which so lose its references before they are reached.
  bool succeeded = true;
  for (link->users++; link;) {
    bool is_abandoned = !link->flat_value || (is_left_by_us(link) && link->object->count == 1);
    if (succeeded && !is_abandoned) succeeded = ppy_sync_link(link);
    ppy_link *next = link->next;
    if (next) next->users++;
    if (!--link->users && !link->is_busy && (is_abandoned || is_left_by_us(link) || link->object->count == 1)) drop(link);
    link = next;
  }
  return succeeded;
}

PyObject *ppy_sync_links_after(PyObject *result, int64_t since, bool older_too) {
  PyObject *error = result ? NULL : py.PyErr_GetRaisedException();
  if (ppy_sync_links(since, older_too)) {
    if (error) py.PyErr_SetRaisedException(error);
    return result;
  }
  py_release(result ? result : error);
  return NULL;
}
