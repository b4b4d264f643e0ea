// Helper threads that share out numbered tasks. They never touch an object, and the caller keeps the lock.
#include "os_threads.h"

#include "thread_pool.h"

#define MOST_THREADS 64
#define HELPER_STACK ((size_t)2 << 20)

// Guards all that follows.
static os_mutex guard = OS_MUTEX_INIT;
static os_condition has_work, has_finished;
static void (*perform)(int64_t task);
static int64_t next_task, task_count, running;

// Called and left with the guard held.
static void take_tasks(void) {
  while (next_task < task_count) {
    int64_t task = next_task++;
    if (next_task < task_count) os_notify(&has_work);
    running++;
    os_unlock(&guard);
    perform(task);
    os_lock(&guard);
    running--;
  }
}

static OS_THREAD_RESULT help(void *unused) {
  os_lock(&guard);
  for (;;) {
    take_tasks();
    if (!running) os_notify(&has_finished);
    os_wait(&has_work, &guard, -1);
  }
}

int64_t ppy_pool_size(void) {
  static int64_t size;
  if (size) return size;
  const char *setting = getenv("PPY_THREADS");
  int64_t wanted = setting && atoi(setting) > 0 ? atoi(setting) : sysconf(_SC_NPROCESSORS_ONLN);
  os_condition_init(&has_work);
  os_condition_init(&has_finished);
  for (size = 1; size < wanted && size < MOST_THREADS && os_start(help, NULL, HELPER_STACK);) size++;
  return size;
}

void ppy_pool_run(void (*task)(int64_t), int64_t count) {
  os_lock(&guard);
  perform = task;
  next_task = 0;
  task_count = count;
  take_tasks();
  while (running) os_wait(&has_finished, &guard, -1);
  os_unlock(&guard);
}
