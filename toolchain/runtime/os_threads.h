// The system's threads, mutexes and condition variables. Include it before any other header.
#pragma once

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#endif

#include "os_system.h"

#include "core.h"

#ifdef _WIN32

typedef SRWLOCK os_mutex;
typedef CONDITION_VARIABLE os_condition;
typedef DWORD os_thread;
#define OS_MUTEX_INIT SRWLOCK_INIT
#define OS_THREAD_RESULT DWORD WINAPI
#define os_lock AcquireSRWLockExclusive
#define os_unlock ReleaseSRWLockExclusive
#define os_condition_init InitializeConditionVariable
#define os_condition_destroy(condition) ((void)0)
#define os_notify WakeConditionVariable
#define os_self GetCurrentThreadId

static inline bool os_wait(os_condition *condition, os_mutex *mutex, int64_t nanoseconds) {
  return SleepConditionVariableSRW(condition, mutex, nanoseconds < 0 ? INFINITE : (nanoseconds + 999999) / 1000000, 0);
}

static inline bool os_start(DWORD(WINAPI *body)(void *), void *argument, size_t stack_size) {
  HANDLE handle = CreateThread(NULL, stack_size, body, argument, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
  return handle && CloseHandle(handle);
}

#else
#include <pthread.h>

typedef pthread_mutex_t os_mutex;
typedef pthread_cond_t os_condition;
typedef pthread_t os_thread;
#define OS_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define OS_THREAD_RESULT void *
#define os_lock pthread_mutex_lock
#define os_unlock pthread_mutex_unlock
#define os_condition_destroy pthread_cond_destroy
#define os_notify pthread_cond_signal
#define os_self pthread_self

static inline void os_condition_init(os_condition *condition) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
#ifndef __APPLE__
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
#endif
  pthread_cond_init(condition, &attributes);
  pthread_condattr_destroy(&attributes);
}

// Gives false if the time ran out. A negative time has no end.
static inline bool os_wait(os_condition *condition, os_mutex *mutex, int64_t nanoseconds) {
  enum { BILLION = 1000000000 };
  if (nanoseconds < 0) return pthread_cond_wait(condition, mutex) == 0;
#ifdef __APPLE__
  return pthread_cond_timedwait_relative_np(condition, mutex, &(struct timespec){nanoseconds / BILLION, nanoseconds % BILLION}) == 0;
#else
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  nanoseconds += now.tv_nsec;
  return pthread_cond_timedwait(condition, mutex, &(struct timespec){now.tv_sec + nanoseconds / BILLION, nanoseconds % BILLION}) == 0;
#endif
}

// Starts a thread that nothing will join.
static inline bool os_start(void *(*body)(void *), void *argument, size_t stack_size) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  bool started = !pthread_attr_setstacksize(&attributes, stack_size) && !pthread_create(&thread, &attributes, body, argument);
  pthread_attr_destroy(&attributes);
  return started;
}

#endif

// The system's name for a thread that has started one, or was started by the program.
os_thread ppy_system_thread(int64_t identity);
