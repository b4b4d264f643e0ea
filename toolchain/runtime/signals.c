// Signals. The system's handler only takes note, and the main thread runs the program's at a poll.
#include "os_threads.h"

#include "os_calls.h"

#ifndef _WIN32
#include <sys/time.h>
#endif

// What is done about a signal; see signal.ppy.
enum { USE_DEFAULT, DISREGARD, TAKE_NOTE };

static volatile sig_atomic_t arrived[NSIG + 1];
static volatile sig_atomic_t wakeup_descriptor = -1;
static ppy_value dispatch;  // a module's function, which is static

static void take_note(int number) {
  int error = errno;
#ifdef _WIN32
  signal(number, take_note);
#endif
  arrived[number] = 1;
  ppy_request(PPY_WANT_SIGNAL_HANDLERS);
  if (wakeup_descriptor >= 0) (void)!write(wakeup_descriptor, &(uint8_t){number}, 1);
  errno = error;
}

static int run_handlers(void) {
  for (int number = 1; number < NSIG; number++) {
    if (!arrived[number]) continue;
    arrived[number] = 0;
    ppy_release_nullable(ppy_call1(dispatch, ppy_small(number)));
    if (!ppy_failed()) continue;
    ppy_request(PPY_WANT_SIGNAL_HANDLERS);  // for those after it
    return -1;
  }
  return 0;
}

void ppy_signal_dispatch_to(ppy_value function) {
  dispatch = function;
  if (!ppy_run_signal_handlers) ppy_run_signal_handlers = run_handlers;  // or else an interpreter has them
}

int64_t ppy_signal_limit(void) { return NSIG; }

int64_t ppy_signal_swap_wakeup(int64_t descriptor) {
  int previous = wakeup_descriptor;
  wakeup_descriptor = descriptor;
  return previous;
}

void ppy_signal_raise(int64_t number) {
  if (ppy_os_checked(raise(number)) == 0) ppy_poll();
}

// Gives -1 for a name that this system lacks.
int64_t ppy_signal_constant(ppy_value name) {
#define X(name) {#name, name},
  const struct { const char *name; int value; } constants[] = {
      X(SIGABRT) X(SIGFPE) X(SIGILL) X(SIGINT) X(SIGSEGV) X(SIGTERM)
#ifdef _WIN32
      X(SIGBREAK)
#else
      X(SIGALRM) X(SIGBUS) X(SIGCHLD) X(SIGCONT) X(SIGHUP) X(SIGIO) X(SIGKILL) X(SIGPIPE) X(SIGPROF) X(SIGQUIT) X(SIGSTOP) X(SIGSYS)
      X(SIGTRAP) X(SIGTSTP) X(SIGTTIN) X(SIGTTOU) X(SIGURG) X(SIGUSR1) X(SIGUSR2) X(SIGVTALRM) X(SIGWINCH) X(SIGXCPU) X(SIGXFSZ)
      X(SIG_BLOCK) X(SIG_UNBLOCK) X(SIG_SETMASK)
#endif
#ifdef __linux__
      X(SIGPWR) X(SIGRTMAX) X(SIGRTMIN) X(SIGSTKFLT)
#endif
  };
#undef X
  for (size_t i = 0; i < sizeof constants / sizeof *constants; i++) {
    if (!strcmp(constants[i].name, (const char *)PPY_AS(ppy_str, name)->data)) return constants[i].value;
  }
  return -1;
}

#ifdef _WIN32

void ppy_signal_set(int64_t number, int64_t action) {
  if (signal(number, action == TAKE_NOTE ? take_note : action == DISREGARD ? SIG_IGN : SIG_DFL) == SIG_ERR) ppy_os_checked(-1);
}

int ppy_signal_is_ignored(int64_t number) { return false; }
ppy_value ppy_signal_text(int64_t number) { return ppy_retain(PPY_EMPTY_STR); }

// The module does not call these here, but they must link.
#define ABSENT(result, name, ...) \
  result name(__VA_ARGS__) { return (result)ppy_raise_os_error(ENOSYS, PPY_NONE, PPY_NONE); }
ABSENT(int64_t, ppy_signal_alarm, int64_t seconds)
ABSENT(int64_t, ppy_signal_mask, int64_t how, int64_t low, int64_t high, int upper_half)
ABSENT(int64_t, ppy_signal_pending, int upper_half)
ABSENT(ppy_value, ppy_signal_timer, int64_t which, int64_t delay, int64_t interval)
ABSENT(int64_t, ppy_signal_await, int64_t low, int64_t high)
ABSENT(int64_t, ppy_signal_pause, void)
ABSENT(int64_t, ppy_signal_thread, int64_t identity, int64_t number)
ABSENT(int64_t, ppy_signal_interrupts, int64_t number, int interrupts)

#else

void ppy_signal_set(int64_t number, int64_t action) {
  struct sigaction wanted = {.sa_handler = action == TAKE_NOTE ? take_note : action == DISREGARD ? SIG_IGN : SIG_DFL};
  ppy_os_checked(sigaction(number, &wanted, NULL));
}

int ppy_signal_is_ignored(int64_t number) {
  struct sigaction present;
  return sigaction(number, NULL, &present) == 0 && present.sa_handler == SIG_IGN;
}

int64_t ppy_signal_interrupts(int64_t number, int interrupts) {
  struct sigaction action = {0};
  sigaction(number, NULL, &action);
  action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
  return ppy_os_checked(sigaction(number, &action, NULL));
}

ppy_value ppy_signal_text(int64_t number) {
  const char *text = strsignal(number);
  return ppy_str_from_utf8(text ? text : "", text ? strlen(text) : 0);
}

int64_t ppy_signal_alarm(int64_t seconds) { return alarm(seconds); }

int64_t ppy_signal_pause(void) {
  void *token = ppy_release_lock();
  pause();
  ppy_retake_lock(token);
  return ppy_poll();
}

int64_t ppy_signal_thread(int64_t identity, int64_t number) {
  return ppy_os_checked((errno = pthread_kill(ppy_system_thread(identity), number)) ? -1 : 0) < 0 ? -1 : ppy_poll();
}

// A set of signals travels as two halves of 32 bits. The lowest bit is signal 1.
static sigset_t join_halves(int64_t low, int64_t high) {
  sigset_t set;
  sigemptyset(&set);
  for (int number = 1; number < NSIG && number <= 64; number++) {
    if (((uint64_t)high << 32 | low) >> (number - 1) & 1) sigaddset(&set, number);
  }
  return set;
}

static int64_t half_of(const sigset_t *set, int upper_half) {
  int64_t bits = 0;
  for (int i = 0, number = 1 + 32 * upper_half; i < 32 && number < NSIG; i++, number++) bits |= (int64_t)(sigismember(set, number) == 1) << i;
  return bits;
}

// Changes this thread's mask, and gives half of the one before.
int64_t ppy_signal_mask(int64_t how, int64_t low, int64_t high, int upper_half) {
  sigset_t set = join_halves(low, high), before;
  if (ppy_os_checked((errno = pthread_sigmask(how, &set, &before)) ? -1 : 0) < 0 || ppy_poll()) return -1;
  return half_of(&before, upper_half);
}

int64_t ppy_signal_pending(int upper_half) {
  sigset_t set;
  sigpending(&set);
  return half_of(&set, upper_half);
}

int64_t ppy_signal_await(int64_t low, int64_t high) {
  sigset_t set = join_halves(low, high);
  int number = 0;
  ppy_os_checked(PPY_BLOCKING((errno = sigwait(&set, &number)) ? -1 : 0));
  return number;
}

#define MILLION 1000000

static ppy_value seconds_of(struct timeval time) { return ppy_float(time.tv_sec + time.tv_usec / (double)MILLION); }

// Sets a timer, in microseconds, unless the delay is negative. Gives what it was set to, or None on failure.
ppy_value ppy_signal_timer(int64_t which, int64_t delay, int64_t interval) {
  struct itimerval wanted = {{interval / MILLION, interval % MILLION}, {delay / MILLION, delay % MILLION}}, before;
  if (delay < 0 ? getitimer(which, &before) : setitimer(which, &wanted, &before)) return PPY_NONE;
  return ppy_tuple_from(2, (ppy_value[]){seconds_of(before.it_value), seconds_of(before.it_interval)});
}

#endif
