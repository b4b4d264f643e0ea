// Exceptions. A function that raises leaves the exception pending, and returns PPY_NULL or -1.
#pragma once

#include "value.h"

// The first fields of every exception. Python code can store anything in them; all but args
// may be PPY_NULL.
typedef struct {
  ppy_object head;
  ppy_value args, traceback, context, cause, suppress_context;
} ppy_exception;

extern ppy_value ppy_pending;  // the exception on its way up, or PPY_NULL
extern ppy_value ppy_handled;  // the exception that an except block is handling, or None

PPY_INLINE bool ppy_failed(void) { return PPY_UNLIKELY(ppy_pending != PPY_NULL); }

// Raises a native exception class, and returns PPY_NULL. The format takes %s (UTF-8 C string),
// %d (int64_t), %S (str() of a value), %R (its repr), %T (the name of its class) and %%.
PPY_COLD ppy_value ppy_raise(uint32_t class_id, const char *format, ...);
// Raises class(argument), as KeyError(key).
PPY_COLD ppy_value ppy_raise_with(uint32_t class_id, ppy_value argument);
PPY_COLD ppy_value ppy_raise_no_memory(void);
// Raises the OSError subclass for an errno value. Either file name may be None.
PPY_COLD ppy_value ppy_raise_os_error(int64_t error_number, ppy_value filename, ppy_value filename2);

// If the pending exception is of that class, drops it and returns true.
bool ppy_swallow(uint32_t class_id);

// The raise statement. The cause is PPY_MISSING without "from".
PPY_COLD void ppy_throw(ppy_value exception, ppy_value cause);
// Makes an owned exception pending again, unchanged.
PPY_INLINE void ppy_rethrow(ppy_value exception) { ppy_pending = exception; }

// Makes the handled exception the context of the pending one.
PPY_COLD void ppy_chain_pending(void);

PPY_INLINE ppy_value ppy_catch(void) {
  ppy_value exception = ppy_pending;
  ppy_pending = PPY_NULL;
  return exception;
}

// Makes an exception the handled one, and returns the one before, for ppy_end_handling.
ppy_value ppy_begin_handling(ppy_value exception);
void ppy_end_handling(ppy_value owned_previous);
int ppy_exception_matches(ppy_value exception, ppy_value classes);

// What a traceback shows of a function.
typedef struct {
  const char *file, *name;
} ppy_location;

// Adds a frame to the pending exception's traceback.
PPY_COLD void ppy_trace(const ppy_location *function, int64_t line);
// Releases a local of the frame just traced, or leaves it to the traceback, as CPython's frames do.
PPY_COLD void ppy_release_unwinding(ppy_value local);

enum { PPY_UNBOUND_LOCAL, PPY_UNBOUND_FREE, PPY_UNBOUND_GLOBAL };
PPY_COLD void ppy_raise_unbound(int64_t kind, ppy_value name);
#define ppy_check_bound(v, kind, name) ((v) ? (void)0 : ppy_raise_unbound(kind, name))

// One word serves the stack check and every request to interrupt: a request raises it to the top.
extern char *volatile ppy_stack_limit;
PPY_COLD int ppy_interrupted(void);
PPY_COLD int ppy_interrupted_or_switched(void);

PPY_INLINE bool ppy_must_interrupt(void) {
  char *here;
#if defined(__x86_64__)
  __asm__("mov %%rsp, %0" : "=r"(here));
#elif defined(__aarch64__)
  __asm__("mov %0, sp" : "=r"(here));
#else
  here = __builtin_frame_address(0);
#endif
  return PPY_UNLIKELY(here < ppy_stack_limit);
}

// Gives -1 after raising RecursionError, or what a signal handler raised. It can run the cycle
// pass and any Python code. C that recurses on Python data calls it at each level.
PPY_INLINE int ppy_poll(void) { return ppy_must_interrupt() ? ppy_interrupted() : 0; }
// The poll of users' code, at which other threads may also run.
PPY_INLINE int ppy_poll_or_switch(void) { return ppy_must_interrupt() ? ppy_interrupted_or_switched() : 0; }
