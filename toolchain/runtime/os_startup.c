// What the core needs from the operating system: memory, a stack and signals.
#include "os_system.h"

#include "core.h"

#define HUGE_PAGE ((size_t)2 << 20)

#ifdef __GLIBC__
#include <malloc.h>

// A fault for each small page, and again after each trimming, would cost a tenth of the time of a
// program that fills tables. One that stays small keeps its small pages.
void ppy_expect_filling(void *block, size_t size) {
  static char *start, *advised;
  if (size >= 2 * HUGE_PAGE) madvise((void *)((size_t)block & -4096), size + ((size_t)block & 4095), MADV_HUGEPAGE);
  // Beside an interpreter, malloc's heap is mostly another's, and the kernel would fill its gaps bit by bit.
  if (ppy_bridge.module) return;
  char *end = sbrk(0);
  if (!start) start = advised = end;
  if (end < advised) advised = end;
  if (end == advised || end - start < (long)HUGE_PAGE) return;
  mallopt(M_TOP_PAD, 2 * HUGE_PAGE);
  mallopt(M_TRIM_THRESHOLD, 16 * HUGE_PAGE);
  mallopt(M_MMAP_THRESHOLD, 2 * HUGE_PAGE);
  madvise(advised, end - advised, MADV_HUGEPAGE);
  advised = end;
}
#else
void ppy_expect_filling(void *block, size_t size) {}
#endif

#ifndef _WIN32  // see windows_process.c
#define USED_AT_START ((size_t)192 << 10)
#define LARGEST_STACK ((size_t)8 << 30)

static char *map(size_t size) {
  char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? NULL : start;
}

// One call costs less than a fault for each page. A kernel before Linux 5.14 refuses it, which does no harm.
static void fill_now(char *start, size_t size) {
#ifdef __linux__
  const int populate_for_writing = 23;
  madvise((void *)((size_t)start & -4096), size, populate_for_writing);
#endif
}

// The result is aligned to the size, which is a power of two.
void *ppy_map_pages(size_t size) {
  char *start = map(2 * size);
  if (!start) return NULL;
  char *aligned = start + (-(size_t)start & (size - 1));
  if (aligned > start) munmap(start, aligned - start);
  munmap(aligned + size, start + size - aligned);
#ifdef MADV_HUGEPAGE
  if (size >= HUGE_PAGE) madvise(aligned, size, MADV_HUGEPAGE);
#endif
  if (size < HUGE_PAGE) fill_now(aligned, USED_AT_START);
  return aligned;
}

void ppy_unmap_pages(void *start, size_t size) { munmap(start, size); }

// Tells a debugger that no frame lies beyond this one.
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define LAST_FRAME(return_address) ".cfi_undefined " return_address "\n"
#else
#define LAST_FRAME(return_address)
#endif

// The recursion limit can then be raised at any time: pages cost nothing until they are touched.
void ppy_run_on_own_stack(void (*body)(void)) {
#ifdef __GLIBC__
  extern char __data_start[], _end[];
  fill_now(__data_start, _end - __data_start);  // the library's constants have counts
#endif
  size_t size = LARGEST_STACK;
  char *bottom;
  while (!(bottom = map(size))) {
    if ((size /= 8) < HUGE_PAGE) ppy_fatal("MemoryError");
  }
#ifdef MADV_NOHUGEPAGE
  madvise(bottom, size, MADV_NOHUGEPAGE);
#endif
  ppy_set_stack(bottom + size, size);
#if defined(__x86_64__)
  __asm__ volatile(LAST_FRAME("rip") "mov %0, %%rsp\n call *%1" : : "r"(bottom + size), "r"(body) : "memory");
#else
  __asm__ volatile(LAST_FRAME("x30") "mov sp, %0\n blr %1" : : "r"(bottom + size), "r"(body) : "memory");
#endif
  __builtin_unreachable();
}

static void on_interrupt(int number) { ppy_request(PPY_WANT_KEYBOARD_INTERRUPT); }

void ppy_catch_interrupts(void) {
  struct sigaction action = {.sa_handler = on_interrupt}, inherited;
  sigaction(SIGINT, NULL, &inherited);
  if (inherited.sa_handler != SIG_IGN) sigaction(SIGINT, &action, NULL);
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}
#endif

void ppy_die_of_interrupt(void) {
  signal(SIGINT, SIG_DFL);
  raise(SIGINT);
}

void ppy_fatal(const char *message) {
  fprintf(stderr, "%s\n", message);
  abort();
}

// Which subclass of OSError an errno value has; see _builtins/exceptions.ppy.
int64_t ppy_errno_kind(int64_t number) {
  static const int numbers[][3] = {{0}, {EAGAIN, EALREADY, EINPROGRESS}, {ECHILD}, {EPIPE, ESHUTDOWN}, {ECONNABORTED}, {ECONNREFUSED},
                                   {ECONNRESET}, {EEXIST}, {ENOENT}, {EINTR}, {EISDIR}, {ENOTDIR}, {EACCES, EPERM}, {ESRCH}, {ETIMEDOUT}};
  for (size_t kind = 0; kind < sizeof numbers / sizeof *numbers; kind++) {
    if (number == numbers[kind][0] || number == numbers[kind][1] || number == numbers[kind][2]) return kind;
  }
  return 0;
}
