// The stack check, and the work that waits for it.
#include "core.h"

// Frames have no fixed size, so the recursion limit is a budget of bytes. It is at least as deep
// as CPython's for frames of up to this size.
#define BYTES_PER_LEVEL 1024
#define BASE_BUDGET ((size_t)4 << 20)
// Room to make the RecursionError, and for C that runs between two polls.
#define RESERVE ((size_t)512 << 10)

char *volatile ppy_stack_limit;

static char *stack_top, *true_limit;
static size_t stack_size;
static int64_t recursion_limit = 1000;
static int requests;

static void restore_limit(void) {
  ppy_stack_limit = true_limit;
  if (__atomic_load_n(&requests, __ATOMIC_SEQ_CST)) ppy_stack_limit = (char *)-1;
}

int64_t ppy_recursion_limit(void) { return recursion_limit; }

void ppy_set_recursion_limit(int64_t limit) {
  size_t budget = BASE_BUDGET + (size_t)(limit < __INT32_MAX__ ? limit : __INT32_MAX__) * BYTES_PER_LEVEL;
  recursion_limit = limit;
  true_limit = stack_top - (budget < stack_size - 2 * RESERVE ? budget : stack_size - 2 * RESERVE);
  restore_limit();
}

void ppy_set_stack(char *top, size_t size) {
  stack_top = top;
  stack_size = size;
  ppy_set_recursion_limit(recursion_limit);
}

// Safe in a signal handler.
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

int ppy_interrupted(void) {
  if ((char *)__builtin_frame_address(0) < true_limit) return raise_recursion_error();
  // A generator polls on its way to raising what was thrown into it.
  if (ppy_failed()) return 0;
  int wanted = __atomic_exchange_n(&requests, 0, __ATOMIC_SEQ_CST);
  restore_limit();
  if (wanted & PPY_WANT_CYCLE_PASS) ppy_collect_cycles();
  if (!(wanted & PPY_WANT_KEYBOARD_INTERRUPT)) return 0;
  ppy_throw(PPY_NATIVE_CLASS(KeyboardInterrupt), PPY_MISSING);
  return -1;
}
