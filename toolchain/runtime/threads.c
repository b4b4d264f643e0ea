// Starting threads, the lock that they share, and putting one to sleep until another wakes it.
#include "os_threads.h"

#ifdef __linux__
#include <sys/syscall.h>
#endif

#define MILLISECOND ((int64_t)1000000)
// A signal cannot end the wait on a condition variable, so the main thread looks up this often.
#define SIGNAL_LATENCY (20 * MILLISECOND)
#define LONGEST_WAIT (1000000 * MILLISECOND)
// Address space only. It leaves room to raise the recursion limit in a thread that runs.
#define USUAL_STACK ((size_t)64 << 20)
#define LEAST_STACK ((size_t)4 << 20)

typedef struct ppy_sleeper {
  os_condition wakeup;
  os_thread handle;
  struct ppy_sleeper *next;  // in the queue for the lock
  bool has_lock, is_woken;
  const ppy_module *awaited;
} sleeper;

// Guards the sleepers and the three variables after it.
static os_mutex guard = OS_MUTEX_INIT;
static bool is_held;
static sleeper *first, *last;

static int64_t switch_interval = 5 * MILLISECOND;

int64_t ppy_switch_interval(void) { return switch_interval; }
void ppy_set_switch_interval(int64_t nanoseconds) { switch_interval = nanoseconds < LONGEST_WAIT ? nanoseconds : LONGEST_WAIT; }

// The caller holds the lock.
static sleeper *sleeper_of(ppy_thread *thread) {
  if (!thread->sleeper) {
    if (!(thread->sleeper = calloc(1, sizeof(sleeper)))) ppy_fatal("MemoryError");
    os_condition_init(&thread->sleeper->wakeup);
  }
  return thread->sleeper;
}

// The lock goes straight to the thread that has waited longest.
static void *release(void) {
  sleeper *self = sleeper_of(ppy_this_thread);
  os_lock(&guard);
  self->has_lock = false;
  is_held = first;
  if (first) {
    first->has_lock = true;
    os_notify(&first->wakeup);
    if ((first = first->next)) os_notify(&first->wakeup);  // it now keeps the time
  }
  os_unlock(&guard);
  return self;
}

static void acquire(void *token) {
  sleeper *self = token;
  os_lock(&guard);
  if (is_held) {
    self->next = NULL;
    last = *(first ? &last->next : &first) = self;
    while (!self->has_lock) {
      bool timed_out = !os_wait(&self->wakeup, &guard, first == self ? switch_interval : -1);
      if (timed_out && !self->has_lock) ppy_request(PPY_WANT_SWITCH);
    }
  }
  is_held = true;
  os_unlock(&guard);
}

static void *attach(void) {
  acquire(ppy_this_thread->sleeper);
  return NULL;
}

static void detach(void *token) { release(); }

// Sleeps until ppy_thread_wake, for at most that long unless it is negative. It may return early.
void ppy_thread_sleep(int64_t nanoseconds) {
  int64_t most = ppy_running_thread == &ppy_main_thread ? SIGNAL_LATENCY : LONGEST_WAIT;
  sleeper *self = sleeper_of(ppy_running_thread);
  void *token = ppy_release_lock();
  os_lock(&guard);
  if (!self->is_woken) os_wait(&self->wakeup, &guard, nanoseconds < 0 || nanoseconds > most ? most : nanoseconds);
  self->is_woken = false;
  os_unlock(&guard);
  ppy_retake_lock(token);
  ppy_poll();
}

void ppy_thread_wake(int64_t identity) {
  sleeper *other = sleeper_of((ppy_thread *)identity);
  os_lock(&guard);
  other->is_woken = true;
  os_notify(&other->wakeup);
  os_unlock(&guard);
}

static ppy_thread *loader_of(const ppy_module *module) {
  const ppy_loading *loading = ppy_loadings;
  while (loading && loading->module != module) loading = loading->next;
  return loading && module != ppy_main_module ? loading->thread : NULL;
}

// Threads that would wait for each other see an unfinished module, as an import cycle does.
static bool must_wait_for(const ppy_module *module) {
  ppy_thread *loader = loader_of(module);
  for (ppy_thread *link = loader; link; link = loader_of(sleeper_of(link)->awaited)) {
    if (link == ppy_running_thread) return false;
  }
  return loader;
}

static void await_module(const ppy_module *module) {
  while (!ppy_failed() && must_wait_for(module)) {
    sleeper_of(ppy_running_thread)->awaited = module;
    ppy_thread_sleep(MILLISECOND);
    ppy_running_thread->sleeper->awaited = NULL;
  }
}

typedef struct {
  ppy_thread thread;
  ppy_value body;
} launch;

static void discard(launch *plan) {
  os_condition_destroy(&plan->thread.sleeper->wakeup);
  free(plan->thread.sleeper);
  free(plan);
}

static OS_THREAD_RESULT run(void *argument) {
  launch *plan = argument;
  ppy_this_thread = &plan->thread;
  plan->thread.stack_top = __builtin_frame_address(0);
  void *token = ppy_lock.attach();
  plan->thread.sleeper->handle = os_self();
  ppy_claim_thread();
  ppy_release_nullable(ppy_bridge.in_frame ? ppy_call1(ppy_bridge.in_frame, plan->body) : ppy_call0(plan->body));
  ppy_replace(&ppy_pending, PPY_NULL);
  ppy_release(plan->body);
  ppy_started_threads--;
  static ppy_thread nobody;
  ppy_running_thread = &nobody;
  ppy_lock.detach(token);
  discard(plan);
  return 0;
}

// Calls body() in a new thread, whose stack has at least that size if the system can give it.
void ppy_thread_start(ppy_value body, int64_t stack_size) {
  if (!ppy_lock.attach) {
    ppy_lock = (ppy_lock_hooks){release, acquire, attach, detach};
    is_held = true;
  }
  ppy_await_module = await_module;
  sleeper_of(ppy_running_thread)->handle = os_self();
  launch *plan = calloc(1, sizeof *plan);
  if (!plan) return (void)ppy_raise_no_memory();
  *plan = (launch){{.handled = PPY_NONE}, body};
  sleeper_of(&plan->thread);
  size_t size = USUAL_STACK;
  while (size < (size_t)stack_size || size < ppy_stack_wanted()) size *= 2;
  for (; size >= LEAST_STACK; size /= 2) {
    // The system keeps some of it for guard pages and its own data.
    plan->thread.stack_size = size - LEAST_STACK / 4;
    if (!os_start(run, plan, size)) continue;
    ppy_retain(body);
    ppy_started_threads++;
    return;
  }
  discard(plan);
  ppy_raise(PPY_CLASS_RuntimeError, "can't start new thread");
}

os_thread ppy_system_thread(int64_t identity) {
  return identity == (int64_t)ppy_running_thread ? os_self() : sleeper_of((ppy_thread *)identity)->handle;
}

int64_t ppy_thread_native_id(void) {
#ifdef _WIN32
  return GetCurrentThreadId();
#elif defined(__APPLE__)
  uint64_t id;
  pthread_threadid_np(NULL, &id);
  return id;
#else
  return syscall(SYS_gettid);
#endif
}

void ppy_find_stack(ppy_thread *thread) {
#ifdef _WIN32
  ULONG_PTR bottom, top;
  GetCurrentThreadStackLimits(&bottom, &top);
  thread->stack_top = (char *)top;
  thread->stack_size = top - bottom;
#elif defined(__APPLE__)
  thread->stack_top = pthread_get_stackaddr_np(pthread_self());
  thread->stack_size = pthread_get_stacksize_np(pthread_self());
#else
  pthread_attr_t attributes;
  void *bottom;
  if (pthread_getattr_np(pthread_self(), &attributes)) ppy_fatal("ppy: the stack's bounds are unknown");
  pthread_attr_getstack(&attributes, &bottom, &thread->stack_size);
  pthread_attr_destroy(&attributes);
  thread->stack_top = (char *)bottom + thread->stack_size;
#endif
}
