// Threads share one lock, and the runtime's globals are those of the thread that holds it.
//
// The lock changes hands around a blocking call, and at a poll in users' code. So the library's
// code is atomic, as CPython's C is, except where it blocks or calls back.
#pragma once

#include "ppy.h"

typedef struct {
  ppy_value pending, handled;  // while another thread runs
  char *stack_top;
  size_t stack_size;
  struct ppy_sleeper *sleeper;  // see threads.c
} ppy_thread;

extern ppy_thread ppy_main_thread;
extern ppy_thread *ppy_running_thread;  // whose state the globals hold
extern _Thread_local ppy_thread *ppy_this_thread;
extern int64_t ppy_started_threads;  // those that have not ended

// All are NULL until a second thread starts. An embedded interpreter puts its own lock here first.
typedef struct {
  void *(*release)(void);
  void (*acquire)(void *token);
  // The first and the last act of a new thread. They take and release the lock.
  void *(*attach)(void);
  void (*detach)(void *token);
} ppy_lock_hooks;
extern ppy_lock_hooks ppy_lock;

// Swaps the globals. A thread that something else started gets its record here.
void ppy_switch_to_this_thread(void);
// Gives that record the stack's bounds.
void ppy_find_stack(ppy_thread *thread);

// Follows each taking of the lock, by whatever way.
PPY_INLINE void ppy_claim_thread(void) {
  if (PPY_UNLIKELY(ppy_running_thread != ppy_this_thread)) ppy_switch_to_this_thread();
}

// Between these two, code may read immutable objects that it holds, and touch no others.
PPY_INLINE void *ppy_release_lock(void) { return ppy_lock.release ? ppy_lock.release() : 0; }
// It keeps errno.
void ppy_retake_lock(void *token);

enum { PPY_WANT_CYCLE_PASS = 1, PPY_WANT_KEYBOARD_INTERRUPT = 2, PPY_WANT_SWITCH = 4, PPY_WANT_SIGNAL_HANDLERS = 8 };
// Asks for work at the next poll. Any thread or signal handler may call it, without the lock.
void ppy_request(int what);
bool ppy_is_requested(int what);
// Set by the signal module. Gives -1 after raising.
extern int (*ppy_run_signal_handlers)(void);
// The size of stack that the recursion limit calls for.
size_t ppy_stack_wanted(void);
// Set once threads exist. Waits while another of them runs a module's body.
extern void (*ppy_await_module)(const ppy_module *module);

// A module's body that is running. The list is in module.c.
typedef struct ppy_loading {
  const ppy_module *module;
  ppy_thread *thread;
  struct ppy_loading *next;
} ppy_loading;
extern ppy_loading *ppy_loadings;
