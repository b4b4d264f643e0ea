// What the system calls in os_*.c share.
#pragma once

#include "os_system.h"

#include "threads.h"

// A path or other C string, from bytes that the library has checked for zeros.
PPY_INLINE const char *ppy_c_string(ppy_value bytes) { return (const char *)PPY_AS(ppy_bytes, bytes)->data; }

// Passes a result on, raising OSError for a negative one. The names are for the message.
PPY_INLINE int64_t ppy_os_result(int64_t result, ppy_value name, ppy_value other_name) {
  if (result < 0 && !ppy_failed()) ppy_raise_os_error(errno, name, other_name);
  return result;
}

// An embedded interpreter's handlers do not ask for a poll.
PPY_INLINE int ppy_poll_after_signal(void) {
  if (ppy_run_signal_handlers) ppy_request(PPY_WANT_SIGNAL_HANDLERS);
  return ppy_poll();
}

// Makes a call that can block, again after each signal whose handler does not raise. Other threads
// run meanwhile, so the call may touch no mutable object, and its native has the effect "any".
#define PPY_BLOCKING(call) PPY_BLOCKING_IF(true, call)
#define PPY_BLOCKING_IF(may_block, call)                        \
  ({                                                            \
    int64_t outcome;                                            \
    do {                                                        \
      void *token = (may_block) ? ppy_release_lock() : NULL;    \
      outcome = (call);                                         \
      ppy_retake_lock(token);                                   \
    } while (outcome < 0 && errno == EINTR && ppy_poll_after_signal() == 0); \
    outcome;                                                    \
  })

PPY_INLINE int64_t ppy_os_checked(int64_t result) { return ppy_os_result(result, PPY_NONE, PPY_NONE); }

PPY_INLINE ppy_value ppy_os_bytes(const char *text) { return ppy_bytes_new(text, __builtin_strlen(text)); }
