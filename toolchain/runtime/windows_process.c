// The process, clocks and text of windows_posix.h, and what os_startup.c leaves to Windows.
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#define _CRT_RAND_S
#include <windows.h>

#include <shellapi.h>

#include "os_system.h"

#include "core.h"

#define BILLION 1000000000

void *ppy_win_allocate(size_t size) {
  void *memory = calloc(size, 1);
  if (!memory) ppy_fatal("MemoryError");
  return memory;
}

wchar_t *ppy_win_wide(const char *text) {
  int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
  wchar_t *wide = ppy_win_allocate(length * sizeof *wide);
  MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
  return wide;
}

char *ppy_win_narrow(const wchar_t *text) {
  int length = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
  char *narrow = ppy_win_allocate(length);
  WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, length, NULL, NULL);
  return narrow;
}

char **ppy_win_arguments(void) {
  int count;
  wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
  char **arguments = ppy_win_allocate((count + 1) * sizeof *arguments);
  for (int i = 0; i < count; i++) arguments[i] = ppy_win_narrow(wide[i]);
  LocalFree(wide);
  return arguments;
}

char **ppy_win_environment(void) {
  wchar_t *block = GetEnvironmentStringsW();
  size_t count = 0;
  for (wchar_t *entry = block; *entry; entry += wcslen(entry) + 1) count++;
  char **variables = ppy_win_allocate((count + 1) * sizeof *variables), **next = variables;
  for (wchar_t *entry = block; *entry; entry += wcslen(entry) + 1) {
    // The others hold each drive's current folder.
    if (*entry != L'=') *next++ = ppy_win_narrow(entry);
  }
  FreeEnvironmentStringsW(block);
  return variables;
}

int ppy_win_setenv(const char *name, const char *value) {
  wchar_t *wide_name = ppy_win_wide(name), *wide_value = ppy_win_wide(value ? value : "");
  int error = _wputenv_s(wide_name, wide_value);
  free(wide_name);
  free(wide_value);
  return (errno = error) ? -1 : 0;
}

int ppy_win_processor_count(void) { return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS); }

int uname(struct utsname *names) {
  *names = (struct utsname){.sysname = "Windows", .machine = "AMD64"};
  return ppy_win_result(GetComputerNameA(names->nodename, &(DWORD){sizeof names->nodename}));
}

int getentropy(void *data, size_t size) {
  for (size_t done = 0; done < size; done += sizeof(unsigned)) {
    unsigned word;
    if (rand_s(&word)) return ppy_win_absent();
    memcpy((char *)data + done, &word, size - done < sizeof word ? size - done : sizeof word);
  }
  return 0;
}

void *memmem(const void *text, size_t length, const void *part, size_t part_length) {
  const char *at = text, *end = at + length;
  if (part_length == 0) return (void *)at;
  while ((size_t)(end - at) >= part_length && (at = memchr(at, *(const char *)part, end - at - part_length + 1))) {
    if (!memcmp(at, part, part_length)) return (void *)at;
    at++;
  }
  return NULL;
}

int ppy_win_clock(clockid_t clock, struct timespec *reading) {
  if (clock == CLOCK_REALTIME) return timespec_get(reading, TIME_UTC) ? 0 : ppy_win_absent();
  LARGE_INTEGER ticks, rate = {.QuadPart = BILLION / 100};
  if (clock == CLOCK_MONOTONIC) {
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
  } else {
    union { FILETIME time; int64_t ticks; } unused, kernel, user;
    GetProcessTimes(GetCurrentProcess(), &unused.time, &unused.time, &kernel.time, &user.time);
    ticks.QuadPart = kernel.ticks + user.ticks;
  }
  *reading = (struct timespec){ticks.QuadPart / rate.QuadPart, ticks.QuadPart % rate.QuadPart * BILLION / rate.QuadPart};
  return 0;
}

int ppy_win_clock_resolution(clockid_t clock, struct timespec *reading) {
  *reading = (struct timespec){0, 100};
  return 0;
}

int ppy_win_sleep(const struct timespec *time) {
  for (int64_t left = time->tv_sec * 1000 + (time->tv_nsec + 999999) / 1000000; left > 0; left -= INT_MAX) {
    Sleep(left < INT_MAX ? left : INT_MAX);
  }
  return 0;
}

// The C library knows the years from 1970 to 3000, and the calendar repeats every 400 years.
#define CYCLE_YEARS 400
#define CYCLE_SECONDS (146097 * (int64_t)86400)

static int64_t whole_cycles(int64_t amount, int64_t cycle) { return amount / cycle - (amount % cycle < 0); }

static struct ppy_win_tm *split(time_t moment, bool local, struct ppy_win_tm *parts) {
  const int64_t margin = 2 * 86400;  // for the zone's offset
  int64_t cycles = whole_cycles(moment, CYCLE_SECONDS);
  moment %= CYCLE_SECONDS;
  moment += moment < 0 ? CYCLE_SECONDS : 0;
  if (moment < margin) moment += CYCLE_SECONDS, cycles--;
  if ((errno = (local ? _localtime64_s : _gmtime64_s)((ppy_win_system_tm *)parts, &moment))) return NULL;
  ppy_win_system_tm as_utc = *(ppy_win_system_tm *)parts;
  parts->tm_gmtoff = _mkgmtime64(&as_utc) - moment;
  parts->tm_zone = local ? _tzname[parts->tm_isdst > 0] : "UTC";
  if (!__builtin_add_overflow(parts->tm_year, cycles * CYCLE_YEARS, &parts->tm_year)) return parts;
  errno = EINVAL;
  return NULL;
}

struct ppy_win_tm *ppy_win_gmtime(const time_t *moment, struct ppy_win_tm *parts) { return split(*moment, false, parts); }
struct ppy_win_tm *ppy_win_localtime(const time_t *moment, struct ppy_win_tm *parts) { return split(*moment, true, parts); }

time_t ppy_win_mktime(struct ppy_win_tm *parts) {
  int64_t cycles = whole_cycles(parts->tm_year - (int64_t)72, CYCLE_YEARS);
  parts->tm_year -= cycles * CYCLE_YEARS;
  return _mktime64((ppy_win_system_tm *)parts) + cycles * CYCLE_SECONDS;
}

// The result is aligned to the size, which is a power of two.
void *ppy_map_pages(size_t size) {
  char *start = VirtualAlloc(NULL, 2 * size, MEM_RESERVE, PAGE_NOACCESS);
  return start ? VirtualAlloc(start + (-(size_t)start & (size - 1)), size, MEM_COMMIT, PAGE_READWRITE) : NULL;
}

void ppy_unmap_pages(void *start, size_t size) {
  MEMORY_BASIC_INFORMATION region;
  if (VirtualQuery(start, &region, sizeof region)) VirtualFree(region.AllocationBase, 0, MEM_RELEASE);
}

#define STACK_SIZE ((size_t)1 << 30)

static void WINAPI run_fiber(void *body) {
  // The bottom holds Windows' guard pages.
  ppy_set_stack(__builtin_frame_address(0), STACK_SIZE - (1 << 20));
  ((void (*)(void))body)();
}

static void ignore_bad_argument(const wchar_t *test, const wchar_t *function, const wchar_t *file, unsigned line, uintptr_t unused) {}

void ppy_run_on_own_stack(void (*body)(void)) {
  // Otherwise a closed descriptor ends the process, where it should set errno.
  _set_invalid_parameter_handler(ignore_bad_argument);
  for (int descriptor = 0; descriptor < 3; descriptor++) _setmode(descriptor, _O_BINARY);
  SetConsoleOutputCP(CP_UTF8);
  void *fiber = ConvertThreadToFiber(NULL) ? CreateFiberEx(0, STACK_SIZE, 0, run_fiber, body) : NULL;
  if (!fiber) ppy_fatal("MemoryError");
  SwitchToFiber(fiber);
  __builtin_unreachable();
}

static BOOL WINAPI on_interrupt(DWORD event) {
  if (event == CTRL_C_EVENT) ppy_request(PPY_WANT_KEYBOARD_INTERRUPT);
  return event == CTRL_C_EVENT;
}

void ppy_catch_interrupts(void) { SetConsoleCtrlHandler(on_interrupt, TRUE); }
#endif
