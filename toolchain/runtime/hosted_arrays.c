// NumPy's scalars as objects, to and from the form that loops keep them in.
#include "hosted_arrays.h"

#include "hosted.h"

uint32_t ppy_ndarray_class, ppy_plain_array_class;
void *ppy_usual_types[2];

// By kind. A scalar's number follows its head.
static PyObject *scalar_types[PPY_SCALAR_FLOAT64 + 1];
static ppy_value false_and_true[2];

#define NUMBER_OF(object) ((int64_t)((object) + 1))

// The types are in the order of their numbers.
void ppy_hosted_learn_arrays(ppy_value array_class, ppy_value types, ppy_value usual, ppy_value no, ppy_value yes) {
  for (int64_t i = 0; i < ppy_tuple_length(types) && i < PPY_SCALAR_FLOAT64; i++) scalar_types[i + 1] = ppy_export(PPY_ITEMS(types)[i]);
  for (int i = 0; i < 2; i++) ppy_usual_types[i] = ppy_export(PPY_ITEMS(usual)[i]);
  false_and_true[0] = ppy_retain(no);
  false_and_true[1] = ppy_retain(yes);
  ppy_ndarray_class = PPY_CLASS(array_class)->id;
}

void ppy_hosted_learn_plain_arrays(ppy_value array_class) { ppy_plain_array_class = PPY_CLASS(array_class)->id; }

int64_t ppy_scalar_kind_of_object(ppy_value v) {
  const ppy_class *cls = ppy_class_of(v);
  if (cls->id == PPY_CLASS_float) return PPY_SCALAR_FLOAT;
  PyObject *object = cls->flags & PPY_HOSTED_CLASS && cls->size && cls->id != ppy_ndarray_class ? *ppy_proxy_slot(v, cls) : NULL;
  for (int64_t kind = PPY_SCALAR_FLOAT64; object && kind; kind = kind == PPY_SCALAR_FLOAT32 ? PPY_SCALAR_INT64 : kind - 1) {
    if (object->type == scalar_types[kind]) return kind != PPY_SCALAR_INT64 || ppy_scalar_fits(kind, ppy_scalar_at(NUMBER_OF(object), kind)) ? kind : 0;
  }
  return PPY_NO_SCALAR;
}

double ppy_scalar_value_of_object(ppy_value v, int64_t kind) {
  return kind == PPY_SCALAR_FLOAT ? ppy_float_value(v) : ppy_scalar_at(NUMBER_OF(*ppy_proxy_slot(v, ppy_class_of(v))), kind);
}

ppy_value ppy_scalar_box(int64_t kind, double x) {
  if (kind == PPY_SCALAR_FLOAT) return ppy_float(x);
  if (kind == PPY_SCALAR_INT) return ppy_small((int64_t)x);
  if (kind == PPY_SCALAR_BOOL) return ppy_retain(false_and_true[x != 0]);
  PyObject *object = py.PyType_GenericAlloc(scalar_types[kind], 0);
  if (object && kind == PPY_SCALAR_FLOAT64) PPY_UNALIGNED(double, NUMBER_OF(object)) = ppy_without_serial(x);
#define X(name, type) if (object && kind == PPY_SCALAR_##name) PPY_UNALIGNED(type, NUMBER_OF(object)) = (type)x;
  PPY_ELEMENT_TYPES(X)
#undef X
  return ppy_import_result(object);
}
