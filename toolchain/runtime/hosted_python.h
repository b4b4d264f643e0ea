// The part of CPython 3.14's binary interface that the bridge uses. It is declared here and found
// when the program runs, so no build needs Python.h or libpython.
#pragma once

#include "value.h"

typedef struct PyObject {
  int32_t count;  // negative if the object is immortal
  uint32_t flags;
  struct PyObject *type;
} PyObject;

typedef struct { PyObject head; double value; } PyFloat;
typedef struct { PyObject head; PyObject *inner; } PyHolder;  // a cell, or a module with its dict
typedef struct { PyObject head; int64_t length; } PySized;  // str, list, dict and bytearray start so
typedef struct { PyObject head; int64_t length, hash; char data[]; } PyBytes;
typedef struct { PyObject head; int64_t length, hash; PyObject *items[]; } PyTuple;
typedef struct { PyObject head; int64_t length; PyObject **items; } PyList;
typedef struct { PyObject head; int64_t fill, length; } PySet;

typedef struct {
  void *data;
  PyObject *owner;
  int64_t length, item_size;
  int is_readonly, dimensions;
  void *format, *shape, *strides, *suboffsets, *internal;
} PyBuffer;

typedef PyObject *(*PyFastFunction)(PyObject *self, PyObject *const *arguments, int64_t count);
typedef struct { const char *name; PyFastFunction function; int flags; const char *doc; } PyMethodDef;
typedef struct { const char *name; int type; int64_t offset; int flags; const char *doc; } PyMemberDef;
typedef struct { int number; void *value; } PySlot;
typedef struct { const char *name; int size, item_size; unsigned flags; PySlot *slots; } PyTypeSpec;

// A callee may overwrite the word before the arguments.
#define PY_ARGUMENTS_OFFSET ((size_t)1 << 63)

// clang-format off
#define PY_FUNCTIONS(X) \
  X(void, _Py_Dealloc, PyObject *) \
  X(int, _PySet_NextEntry, PyObject *, int64_t *, PyObject **, int64_t *) \
  X(int, PyBuffer_FillInfo, PyBuffer *, PyObject *, void *, int64_t, int, int) \
  X(void, PyBuffer_Release, PyBuffer *) \
  X(char *, PyByteArray_AsString, PyObject *) \
  X(int, PyByteArray_Resize, PyObject *, int64_t) \
  X(PyObject *, PyBytes_FromStringAndSize, const void *, int64_t) \
  X(PyObject *, PyCFunction_NewEx, PyMethodDef *, PyObject *, PyObject *) \
  X(void, PyDict_Clear, PyObject *) \
  X(PyObject *, PyDict_GetItemString, PyObject *, const char *) \
  X(PyObject *, PyDict_GetItem, PyObject *, PyObject *) \
  X(PyObject *, PyDict_New, void) \
  X(int, PyDict_Next, PyObject *, int64_t *, PyObject **, PyObject **) \
  X(int, PyDict_SetItem, PyObject *, PyObject *, PyObject *) \
  X(int, PyDict_SetItemString, PyObject *, const char *, PyObject *) \
  X(int, PyErr_CheckSignals, void) \
  X(PyObject *, PyErr_GetRaisedException, void) \
  X(PyObject *, PyErr_NoMemory, void) \
  X(void, PyErr_Print, void) \
  X(void, PyErr_SetRaisedException, PyObject *) \
  X(void, PyErr_SetString, PyObject *, const char *) \
  X(void, PyEval_RestoreThread, void *) \
  X(void *, PyEval_SaveThread, void) \
  X(PyObject *, PyFloat_FromDouble, double) \
  X(PyObject *, PyFrozenSet_New, PyObject *) \
  X(PyObject *, PyFunction_GetClosure, PyObject *) \
  X(void, PyFunction_SetVectorcall, PyObject *, void *) \
  X(int, PyGILState_Ensure, void) \
  X(void, PyGILState_Release, int) \
  X(void *, PyInitConfig_Create, void) \
  X(void, PyInitConfig_Free, void *) \
  X(int, PyInitConfig_GetError, void *, const char **) \
  X(int, PyInitConfig_SetInt, void *, const char *, int64_t) \
  X(int, PyInitConfig_SetStr, void *, const char *, const char *) \
  X(PyObject *, PyList_New, int64_t) \
  X(int, PyList_SetSlice, PyObject *, int64_t, int64_t, PyObject *) \
  X(int64_t, PyLong_AsLongLongAndOverflow, PyObject *, int *) \
  X(PyObject *, PyLong_FromLongLong, int64_t) \
  X(PyObject *, PyMethod_New, PyObject *, PyObject *) \
  X(PyObject *, PyModuleDef_Init, void *) \
  X(void, PyObject_CallFinalizer, PyObject *) \
  X(void, PyObject_Free, void *) \
  X(int, PyObject_GetBuffer, PyObject *, PyBuffer *, int) \
  X(PyObject *, PyObject_Vectorcall, PyObject *, PyObject *const *, size_t, PyObject *) \
  X(PyObject *, PyObject_VectorcallMethod, PyObject *, PyObject *const *, size_t, PyObject *) \
  X(PyObject *, PyRun_StringFlags, const char *, int, PyObject *, PyObject *, void *) \
  X(int, PySet_Add, PyObject *, PyObject *) \
  X(int, PySet_Clear, PyObject *) \
  X(PyObject *, PySlice_New, PyObject *, PyObject *, PyObject *) \
  X(void *, PyThreadState_Get, void) \
  X(PyObject *, PyTuple_New, int64_t) \
  X(PyObject *, PyType_FromSpec, PyTypeSpec *) \
  X(PyObject *, PyType_GenericAlloc, PyObject *, int64_t) \
  X(int, PyType_IsSubtype, PyObject *, PyObject *) \
  X(void *, PyUnicode_DATA, PyObject *) \
  X(PyObject *, PyUnicode_FromKindAndData, int, const void *, int64_t) \
  X(void, PyUnicode_InternInPlace, PyObject **) \
  X(int, PyUnicode_KIND, PyObject *) \
  X(int, PyUnstable_ThreadState_SetStackProtection, void *, void *, size_t) \
  X(PyObject *, PyVectorcall_Call, PyObject *, PyObject *, PyObject *) \
  X(PyObject *, PyWeakref_NewRef, PyObject *, PyObject *) \
  X(int, Py_FinalizeEx, void) \
  X(int, Py_InitializeFromInitConfig, void *)
#define PY_OBJECTS(X) \
  X(PyByteArray_Type) X(PyBytes_Type) X(PyDict_Type) X(PyFloat_Type) X(PyFrozenSet_Type) X(PyList_Type) X(PyLong_Type) \
  X(PyModule_Type) X(PySet_Type) X(PyTuple_Type) X(PyUnicode_Type) X(_Py_EllipsisObject) X(_Py_FalseStruct) X(_Py_NoneStruct) \
  X(_Py_NotImplementedStruct) X(_Py_TrueStruct)
#define PY_VARIABLES(X) X(PyExc_KeyboardInterrupt) X(PyExc_MemoryError) X(PyExc_RecursionError) X(PyExc_TypeError)
// clang-format on

typedef struct {
#define X(result, name, ...) result (*name)(__VA_ARGS__);
  PY_FUNCTIONS(X)
#undef X
#define X(name) PyObject *name;
  PY_OBJECTS(X)
#undef X
#define X(name) PyObject **name;
  PY_VARIABLES(X)
#undef X
} ppy_python_interface;

extern ppy_python_interface ppy_python;
#define py ppy_python
