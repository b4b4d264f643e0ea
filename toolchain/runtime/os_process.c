// System calls about this process.
#include "os_calls.h"

#ifdef __linux__
#include <sched.h>
#endif

#ifdef _WIN32
#define ppy_argv ppy_win_arguments()  // those of main are not UTF-8
#else
extern char **ppy_argv;
#endif

static ppy_value bytes_list(char **strings) {
  ppy_value list = ppy_list_from(0, 0);
  for (; strings && *strings; strings++) ppy_list_append(list, ppy_os_bytes(*strings));
  return list;
}

ppy_value ppy_os_arguments(void) { return bytes_list(ppy_argv); }

ppy_value ppy_os_environment(void) { return bytes_list(environ); }

// With None for the value, removes the variable.
void ppy_os_set_variable(ppy_value name, ppy_value value) {
  ppy_os_checked(value == PPY_NONE ? unsetenv(ppy_c_string(name)) : setenv(ppy_c_string(name), ppy_c_string(value), 1));
}

// The value of a variable whose name is ASCII, or "".
ppy_value ppy_os_setting(ppy_value name) {
  const char *value = getenv((const char *)PPY_AS(ppy_str, name)->data);
  return ppy_str_from_utf8(value ? value : "", value ? strlen(value) : 0);
}

// In such a locale, CPython lets undecodable bytes through its standard streams.
int ppy_os_has_plain_locale(void) {
  const char *names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
  for (int i = 0; i < 3; i++) {
    const char *locale = getenv(names[i]);
    if (locale && *locale) return !strcmp(locale, "C") || !strcmp(locale, "POSIX") || !strncmp(locale, "C.", 2);
  }
  return 1;
}

ppy_value ppy_os_platform(void) {
#ifdef __APPLE__
  return ppy_retain(PPY_STR("darwin"));
#elif defined(_WIN32)
  return ppy_retain(PPY_STR("win32"));
#else
  return ppy_retain(PPY_STR("linux"));
#endif
}

int ppy_os_is_windows(void) {
#ifdef _WIN32
  return true;
#else
  return false;
#endif
}

// The five fields of uname.
ppy_value ppy_os_system_names(void) {
  struct utsname names;
  if (ppy_os_checked(uname(&names)) < 0) return PPY_NULL;
  return bytes_list((char *[]){names.sysname, names.nodename, names.release, names.version, names.machine, 0});
}

ppy_value ppy_os_error_text(int64_t number) {
  const char *text = ppy_error_text(number);
  return ppy_str_from_utf8(text, strlen(text));
}

// The processors that this process may run on.
int64_t ppy_os_usable_processor_count(void) {
#ifdef __linux__
  cpu_set_t usable;
  if (sched_getaffinity(0, sizeof usable, &usable) == 0) return CPU_COUNT(&usable);
#endif
  return sysconf(_SC_NPROCESSORS_ONLN);
}

void ppy_os_exit(int64_t status) { _exit(status); }
int64_t ppy_os_process_id(void) { return getpid(); }
int64_t ppy_os_parent_id(void) { return getppid(); }
int64_t ppy_os_user_id(int effective) { return effective ? geteuid() : getuid(); }
int64_t ppy_os_group_id(int effective) { return effective ? getegid() : getgid(); }
int64_t ppy_os_processor_count(void) { return sysconf(_SC_NPROCESSORS_ONLN); }
void ppy_os_kill(int64_t process, int64_t signal_number) {
  if (ppy_os_checked(kill(process, signal_number)) == 0) ppy_poll();
}

ppy_value ppy_os_random_bytes(int64_t size) {
  enum { MOST_PER_CALL = 256 };
  ppy_value bytes = ppy_bytes_new(0, size);
  for (int64_t done = 0; bytes && done < size; done += MOST_PER_CALL) {
    if (ppy_os_checked(getentropy(ppy_bytes_data(bytes) + done, size - done < MOST_PER_CALL ? size - done : MOST_PER_CALL)) < 0) {
      ppy_release(bytes);
      return PPY_NULL;
    }
  }
  return bytes;
}

// Columns times 65536, plus lines.
int64_t ppy_os_terminal_size(int64_t descriptor) {
  struct winsize size;
  return ppy_os_checked(ioctl(descriptor, TIOCGWINSZ, &size)) < 0 ? -1 : (int64_t)size.ws_col << 16 | size.ws_row;
}
