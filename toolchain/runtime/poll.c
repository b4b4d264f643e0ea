// The stack check, the work that waits for it, and the state that each thread has of its own.
#include "os_system.h"

#include "core.h"

// Frames have no fixed size, so the recursion limit is a budget of bytes. It is at least as deep
// as CPython's for frames of up to this size.
#define BYTES_PER_LEVEL 1024
#define BASE_BUDGET ((size_t)4 << 20)
// Larger frames add to the budget, for up to this many levels.
#define MOST_LARGE_FRAMES 20000
// Room to make the RecursionError, and for C that runs between two polls.
#define RESERVE ((size_t)1 << 20)

char *volatile ppy_stack_limit;

ppy_thread ppy_main_thread;
ppy_thread *ppy_running_thread = &ppy_main_thread;
_Thread_local ppy_thread *ppy_this_thread;
int64_t ppy_started_threads;
ppy_lock_hooks ppy_lock;
int (*ppy_run_signal_handlers)(void);

static char *true_limit;
static int64_t recursion_limit = 1000;
static size_t largest_frame;
static int requests;

bool ppy_is_requested(int what) { return __atomic_load_n(&requests, __ATOMIC_SEQ_CST) & what; }

// Signals are for the main thread alone.
static int servable(void) { return ppy_running_thread == &ppy_main_thread ? ~0 : PPY_WANT_CYCLE_PASS | PPY_WANT_SWITCH; }

static void restore_limit(void) {
  __atomic_store_n(&ppy_stack_limit, true_limit, __ATOMIC_SEQ_CST);
  if (ppy_is_requested(servable())) ppy_stack_limit = (char *)-1;
}

size_t ppy_stack_wanted(void) {
  size_t for_large_frames = largest_frame * (recursion_limit < MOST_LARGE_FRAMES ? recursion_limit : MOST_LARGE_FRAMES);
  return BASE_BUDGET + (size_t)recursion_limit * BYTES_PER_LEVEL + for_large_frames + RESERVE;
}

static void place_limit(void) {
  size_t size = ppy_running_thread->stack_size < ppy_stack_wanted() ? ppy_running_thread->stack_size : ppy_stack_wanted();
  true_limit = ppy_running_thread->stack_top - size + (RESERVE < size / 3 ? RESERVE : size / 3);
  restore_limit();
}

int64_t ppy_recursion_limit(void) { return recursion_limit; }

void ppy_set_recursion_limit(int64_t limit) {
  recursion_limit = limit < __INT32_MAX__ ? limit : __INT32_MAX__;
  place_limit();
}

// Called on entry by a function whose frame is large.
void ppy_allow_frames_of(size_t size) {
  if (size <= largest_frame) return;
  largest_frame = size;
  place_limit();
}

void ppy_set_stack(char *top, size_t size) {
  ppy_this_thread = &ppy_main_thread;
  ppy_main_thread.stack_top = top;
  ppy_main_thread.stack_size = size;
  place_limit();
}

static ppy_thread *adopt_thread(void) {
  ppy_thread *thread = ppy_main_thread.stack_top ? calloc(1, sizeof *thread) : &ppy_main_thread;
  if (!thread) ppy_fatal("MemoryError");
  thread->handled = PPY_NONE;
  ppy_find_stack(thread);
  return thread;
}

static void swap_in_this_thread(void) {
  ppy_running_thread->pending = ppy_pending;
  ppy_running_thread->handled = ppy_handled;
  ppy_running_thread = ppy_this_thread;
  ppy_pending = ppy_running_thread->pending;
  ppy_handled = ppy_running_thread->handled;
  place_limit();
}

void ppy_switch_to_this_thread(void) {
  if (!ppy_this_thread) ppy_this_thread = adopt_thread();
  swap_in_this_thread();
}

// Whoever gave up the lock has a record. So a program without threads links nothing of theirs.
void ppy_retake_lock(void *token) {
  if (!token) return;
  int error = errno;
  ppy_lock.acquire(token);
  if (ppy_running_thread != ppy_this_thread) swap_in_this_thread();
  errno = error;
}

int64_t ppy_thread_identity(void) { return (int64_t)ppy_running_thread; }

void ppy_request(int what) {
  __atomic_fetch_or(&requests, what, __ATOMIC_SEQ_CST);
  ppy_stack_limit = (char *)-1;
}

static int raise_recursion_error(void) {
  static bool raising;
  if (raising) return 0;
  raising = true;
  ppy_raise(PPY_CLASS_RecursionError, "maximum recursion depth exceeded");
  raising = false;
  return -1;
}

static int serve(int kinds) {
  if ((char *)__builtin_frame_address(0) < true_limit) return raise_recursion_error();
  // A generator polls on its way to raising what was thrown into it.
  if (ppy_failed()) return 0;
  // A switch that this poll must leave keeps the limit raised.
  if (ppy_is_requested(PPY_WANT_SWITCH) && !ppy_is_requested(kinds)) return 0;
  int wanted = __atomic_fetch_and(&requests, ~kinds, __ATOMIC_SEQ_CST) & kinds;
  restore_limit();
  if (wanted & PPY_WANT_CYCLE_PASS) ppy_collect_cycles();
  if (wanted & PPY_WANT_SWITCH) ppy_retake_lock(ppy_release_lock());
  if (wanted & PPY_WANT_SIGNAL_HANDLERS && ppy_run_signal_handlers()) return -1;
  if (!(wanted & PPY_WANT_KEYBOARD_INTERRUPT)) return 0;
  ppy_throw(PPY_NATIVE_CLASS(KeyboardInterrupt), PPY_MISSING);
  return -1;
}

int ppy_interrupted(void) { return serve(servable() & ~PPY_WANT_SWITCH); }
int ppy_interrupted_or_switched(void) { return serve(servable()); }
