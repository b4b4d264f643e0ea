// Raising and handling exceptions.
#include "core.h"

#include <stdarg.h>
#include <stdio.h>

#include "error_text.h"

ppy_value ppy_pending;
ppy_value ppy_handled = PPY_NONE;

#define EXCEPTION(v) PPY_AS(ppy_exception, v)

// The fields of the class `traceback`. The location is a pointer with the tag of an integer.
typedef struct {
  ppy_object head;
  ppy_value next, line, location, locals;
} traceback;

static bool is_exception(ppy_value v) { return ppy_is_pointer(v) && v && ppy_has_layout(v, PPY_CLASS_BaseException); }
static bool is_exception_class(ppy_value v) { return ppy_is_class(v) && PPY_CLASS(v)->layout_id == PPY_CLASS_BaseException; }

static ppy_value instantiate(ppy_value v, const char *complaint) {
  ppy_value exception = is_exception_class(v) ? ppy_call0(v) : ppy_retain(v);
  if (!exception || is_exception(exception)) return exception;
  ppy_value made = ppy_type(exception);
  ppy_release(exception);
  if (is_exception_class(v)) return ppy_raise(PPY_CLASS_TypeError, "calling %R should have returned an instance of BaseException, not %R", v, made);
  return ppy_raise(PPY_CLASS_TypeError, "%s must derive from BaseException", complaint);
}

// A chain of contexts can be made circular by hand, so the search for a loop has a bound.
#define LONGEST_CHAIN 1000

static ppy_value raise_owned(ppy_value exception) {
  if (!exception) return PPY_NULL;
  if (ppy_handled != PPY_NONE && ppy_handled != exception) {
    ppy_value link = ppy_handled;
    for (int i = 0; i < LONGEST_CHAIN && is_exception(link); i++, link = EXCEPTION(link)->context) {
      if (EXCEPTION(link)->context == exception) ppy_replace(&EXCEPTION(link)->context, PPY_NONE);
    }
    ppy_replace(&EXCEPTION(exception)->context, ppy_retain(ppy_handled));
  }
  ppy_replace(&ppy_pending, exception);
  return PPY_NULL;
}

void ppy_chain_pending(void) { raise_owned(ppy_catch()); }

void ppy_throw(ppy_value raised, ppy_value cause) {
  if (raised == PPY_MISSING) {
    if (ppy_handled != PPY_NONE) return ppy_rethrow(ppy_retain(ppy_handled));
    return (void)ppy_raise(PPY_CLASS_RuntimeError, "No active exception to reraise");
  }
  ppy_value exception = instantiate(raised, "exceptions");
  if (exception && cause != PPY_MISSING) {
    if (cause != PPY_NONE && !(cause = instantiate(cause, "exception causes"))) return ppy_release(exception);
    ppy_replace(&EXCEPTION(exception)->cause, cause);
    ppy_replace(&EXCEPTION(exception)->suppress_context, PPY_TRUE);
  }
  raise_owned(exception);
}

ppy_value ppy_raise_with(uint32_t class_id, ppy_value argument) {
  if (!ppy_classes[class_id]->slots[PPY_SLOT_new]) {
    ppy_fatal(ppy_is_exactly(argument, PPY_CLASS_str) ? (const char *)PPY_AS(ppy_str, argument)->data : "ppy: the builtins did not load");
  }
  ppy_replace(&ppy_pending, PPY_NULL);
  return raise_owned(ppy_call1((ppy_value)ppy_classes[class_id], argument));
}

static ppy_value from_c_string(const char *text) { return ppy_str_from_utf8(text, strlen(text)); }

static ppy_value message_name(ppy_value v) {
  const ppy_class *cls = ppy_class_of(v);
  if (cls->id == PPY_CLASS_function && PPY_AS(ppy_function, v)->code->flags & PPY_CODE_BUILTIN) return ppy_retain(PPY_STR("builtin_function_or_method"));
  bool is_plain = (cls->flags & (PPY_LIBRARY_CLASS | PPY_BUILTIN_CLASS)) != PPY_LIBRARY_CLASS;
  return is_plain ? ppy_retain(cls->name) : PPY_SUPPORT("message_name", (ppy_value)cls);
}

static ppy_value format_piece(char directive, va_list *arguments) {
  switch (directive) {
    case 's': return from_c_string(va_arg(*arguments, const char *));
    case 'd': {
      char digits[24];
      snprintf(digits, sizeof digits, "%lld", (long long)va_arg(*arguments, int64_t));
      return from_c_string(digits);
    }
    case 'S': return ppy_to_str(va_arg(*arguments, ppy_value));
    case 'R': return ppy_repr(va_arg(*arguments, ppy_value));
    case 'T': return message_name(va_arg(*arguments, ppy_value));
    default: return ppy_str_from_utf8(&directive, 1);
  }
}

ppy_value ppy_raise(uint32_t class_id, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ppy_replace(&ppy_pending, PPY_NULL);
  ppy_value message = ppy_retain(PPY_EMPTY_STR);
  while (*format && message) {
    size_t plain = strcspn(format, "%");
    ppy_value piece = plain ? ppy_str_from_utf8(format, plain) : format_piece(format[1], &arguments);
    format += plain ? plain : 2;
    ppy_replace(&message, piece ? ppy_str_build(2, (ppy_value[]){message, piece}) : PPY_NULL);
    ppy_release_nullable(piece);
  }
  va_end(arguments);
  if (message) ppy_raise_with(class_id, message);
  ppy_release_nullable(message);
  return PPY_NULL;
}

// It runs no Python code, since an allocation can fail while an object is half made.
ppy_value ppy_raise_no_memory(void) {
  ppy_value exception = ppy_instance_alloc(&ppy_native_classes[PPY_CLASS_MemoryError]);
  EXCEPTION(exception)->args = ppy_retain(PPY_EMPTY_TUPLE);
  return raise_owned(exception);
}

ppy_value ppy_raise_os_error(int64_t error_number, ppy_value filename, ppy_value filename2) {
  ppy_value text = from_c_string(ppy_error_text(error_number));
  ppy_value arguments[] = {ppy_small(error_number), text, filename, PPY_NONE, filename2};
  int count = filename == PPY_NONE ? 2 : filename2 == PPY_NONE ? 3 : 5;
#ifdef _WIN32
  if (error_number >= PPY_WIN_ERROR) {
    arguments[0] = ppy_small(ppy_win_errno(error_number - PPY_WIN_ERROR));
    arguments[3] = ppy_small(error_number - PPY_WIN_ERROR);
    count = 5;
  }
#endif
  raise_owned(ppy_call(PPY_NATIVE_CLASS(OSError), PPY_NULL, count, arguments));
  ppy_release(text);
  return PPY_NULL;
}

void ppy_raise_unbound(int64_t kind, ppy_value name) {
  static const char *const formats[] = {
      "cannot access local variable '%S' where it is not associated with a value",
      "cannot access free variable '%S' where it is not associated with a value in enclosing scope",
      "name '%S' is not defined",
  };
  ppy_raise(kind == PPY_UNBOUND_LOCAL ? PPY_CLASS_UnboundLocalError : PPY_CLASS_NameError, formats[kind], name);
  if (kind == PPY_UNBOUND_LOCAL) return;
  ppy_value error = ppy_catch();
  ppy_generic_set_attribute(error, PPY_STR("name"), name);
  ppy_replace(&ppy_pending, error);
}

bool ppy_swallow(uint32_t class_id) {
  if (!ppy_pending || !ppy_is_derived(ppy_pending, (ppy_value)ppy_classes[class_id])) return false;
  ppy_release(ppy_catch());
  return true;
}

ppy_value ppy_begin_handling(ppy_value exception) {
  ppy_value previous = ppy_handled;
  ppy_handled = ppy_retain(exception);
  return previous;
}

void ppy_end_handling(ppy_value owned_previous) { ppy_replace(&ppy_handled, owned_previous); }
ppy_value ppy_handled_exception(void) { return ppy_retain(ppy_handled); }

int ppy_exception_matches(ppy_value exception, ppy_value classes) {
  bool is_tuple = ppy_has_layout(classes, PPY_CLASS_tuple), matches = false;
  const ppy_value *items = is_tuple ? PPY_ITEMS(classes) : &classes;
  for (int64_t i = 0; i < (is_tuple ? ppy_tuple_length(classes) : 1); i++) {
    if (!is_exception_class(items[i])) {
      ppy_raise(PPY_CLASS_TypeError, "catching classes that do not inherit from BaseException is not allowed");
      return -1;
    }
    matches |= ppy_is_derived(exception, items[i]);
  }
  return matches;
}

static traceback *newest_entry(void) {
  ppy_value head = EXCEPTION(ppy_pending)->traceback;
  return head && ppy_is_exactly(head, PPY_CLASS_traceback) ? PPY_AS(traceback, head) : NULL;
}

static traceback *add_entry(void) {
  traceback *entry = ppy_new_traced(PPY_CLASS_traceback, sizeof *entry);
  ppy_value *head = &EXCEPTION(ppy_pending)->traceback;
  entry->next = *head ? *head : PPY_NONE;
  entry->line = entry->location = entry->locals = PPY_NULL;
  *head = (ppy_value)entry;
  return entry;
}

// Runaway recursion goes far deeper here than on CPython, so its traceback keeps only as many repeats.
static bool is_needless(const traceback *newest, const ppy_location *function, int64_t line) {
  enum { MOST_REPEATS = 998 };
  static int64_t repeats;
  bool is_repeat = newest && newest->location == ((ppy_value)function | 1) && newest->line == ppy_small(line);
  repeats = is_repeat ? repeats + 1 : 0;
  return repeats > MOST_REPEATS;
}

void ppy_trace(const ppy_location *function, int64_t line) {
  traceback *entry = newest_entry();
  if (PPY_HEAD(ppy_pending)->class_id == PPY_CLASS_RecursionError && is_needless(entry, function, line)) return;
  if (!entry || entry->location) entry = add_entry();
  entry->line = ppy_small(line);
  entry->location = (ppy_value)function | 1;
}

// It may come just before the frame's ppy_trace, which then completes the entry.
void ppy_release_unwinding(ppy_value local) {
  if (!ppy_finalisers_exist || !local || !ppy_is_pointer(local)) return ppy_release_nullable(local);
  traceback *entry = newest_entry() ? newest_entry() : add_entry();
  if (!entry->locals) entry->locals = ppy_list_from(0, NULL);
  ppy_list_append(entry->locals, local);
}

ppy_value ppy_traceback_place(ppy_value entry, int function_name) {
  if (!ppy_is_exactly(entry, PPY_CLASS_traceback) || !PPY_AS(traceback, entry)->location) return ppy_retain(PPY_STR("?"));
  const ppy_location *location = (const ppy_location *)(PPY_AS(traceback, entry)->location - 1);
  return from_c_string(function_name ? location->name : location->file);
}
