// Starting other programs and waiting for them.
#ifndef _WIN32  // see windows_children.c
#include "os_calls.h"

#ifdef __linux__
#include <sys/syscall.h>
// The child only prepares descriptors and calls exec, so it can borrow our memory.
#define fork vfork
#endif

static char **c_strings(ppy_value list) {
  char **strings = calloc(ppy_list_length(list) + 1, sizeof *strings);
  for (int64_t i = 0; strings && i < ppy_list_length(list); i++) strings[i] = (char *)ppy_c_string(ppy_list_item(list, i));
  return strings;
}

// Keeps the next program from inheriting any descriptor above the standard three.
static void hide_descriptors(void) {
#ifdef __linux__
  enum { CLOSE_RANGE = 436, ON_EXEC = 4 };  // since Linux 5.11
  if (syscall(CLOSE_RANGE, 3, ~0u, ON_EXEC) == 0) return;
#endif
  enum { MOST = 1 << 16 };
  long limit = sysconf(_SC_OPEN_MAX);
  for (int i = 3; i < limit && i < MOST; i++) fcntl(i, F_SETFD, FD_CLOEXEC);
}

// Gives errno if none of the programs can be run.
static int execute(char **programs, char **arguments, char **variables) {
  int error = ENOENT;
  for (; *programs; programs++) {
    execve(*programs, arguments, variables);
    if (error == ENOENT && errno != ENOTDIR) error = errno;
  }
  return error;
}

// The places in ppy_os_spawn's `settings`. The descriptors to pass on follow them.
enum { NEW_SESSION, PROCESS_GROUP, UMASK, CLOSES_DESCRIPTORS, RESTORES_SIGNALS, PASSED };

// Runs in the child. Gives errno if it returns, negated if the folder is to blame.
__attribute__((noinline)) static int become(char **programs, char **arguments, char **variables, ppy_value folder, ppy_value streams,
                                            ppy_value settings) {
#define SETTING(place) ppy_small_value(ppy_list_item(settings, place))
  int sources[3];
  // Copies above the standard three keep one redirection from overwriting the next one's source.
  for (int i = 0; i < 3; i++) {
    int source = ppy_small_value(ppy_list_item(streams, i));
    sources[i] = source < 0 ? -1 : fcntl(source, F_DUPFD_CLOEXEC, 3);
    if (source >= 0 && sources[i] < 0) return errno;
  }
  for (int i = 0; i < 3; i++) {
    if (sources[i] >= 0 && dup2(sources[i], i) < 0) return errno;
  }
  if (folder != PPY_NONE && chdir(ppy_c_string(folder)) < 0) return -errno;
  if (SETTING(CLOSES_DESCRIPTORS)) hide_descriptors();
  for (int64_t i = PASSED; i < ppy_list_length(settings); i++) {
    if (fcntl(SETTING(i), F_SETFD, 0) < 0) return errno;
  }
  if (SETTING(UMASK) >= 0) umask(SETTING(UMASK));
  if (SETTING(NEW_SESSION) && setsid() < 0) return errno;
  if (SETTING(PROCESS_GROUP) >= 0 && setpgid(0, SETTING(PROCESS_GROUP)) < 0) return errno;
  if (SETTING(RESTORES_SIGNALS)) {
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
  }
  return execute(programs, arguments, variables);
}

// Replaces this process with the first of the programs that exists.
void ppy_os_execute(ppy_value programs, ppy_value arguments, ppy_value variables, ppy_value name) {
  char **lists[] = {c_strings(programs), c_strings(arguments), variables == PPY_NONE ? 0 : c_strings(variables)};
  bool made = lists[0] && lists[1] && (variables == PPY_NONE || lists[2]);
  ppy_raise_os_error(made ? execute(lists[0], lists[1], lists[2] ? lists[2] : environ) : ENOMEM, name, PPY_NONE);
  for (int i = 0; i < 3; i++) free(lists[i]);
}

// Starts the first of the programs that exists, and gives its process id. The first three lists hold
// bytes, and `variables` may be None; `streams` has three descriptors, of which -1 inherits.
int64_t ppy_os_spawn(ppy_value programs, ppy_value arguments, ppy_value variables, ppy_value folder, ppy_value streams,
                     ppy_value settings, ppy_value program_name, ppy_value folder_name) {
  char **lists[] = {c_strings(programs), c_strings(arguments), variables == PPY_NONE ? 0 : c_strings(variables)};
  int report[2], error = 0;
  pid_t child = -1;
  if (!lists[0] || !lists[1] || (variables != PPY_NONE && !lists[2])) {
    ppy_raise_no_memory();
  } else if (ppy_os_checked(pipe(report)) == 0) {
    fcntl(report[0], F_SETFD, FD_CLOEXEC);
    fcntl(report[1], F_SETFD, FD_CLOEXEC);
    child = fork();
    if (child == 0) {
      int failure = become(lists[0], lists[1], lists[2] ? lists[2] : environ, folder, streams, settings);
      _exit(write(report[1], &failure, sizeof failure) < 0 ? 126 : 127);
    }
    ppy_os_checked(child);
    close(report[1]);
    while (read(report[0], &error, sizeof error) < 0 && errno == EINTR) continue;
    close(report[0]);
  }
  for (int i = 0; i < 3; i++) free(lists[i]);
  if (error == 0) return child;
  waitpid(child, 0, 0);
  ppy_raise_os_error(abs(error), error < 0 ? folder_name : program_name, PPY_NONE);
  return -1;
}

// The wait status, or -1 if the child still runs and `block` is false.
int64_t ppy_os_wait(int64_t process, int block) {
  int status;
  return ppy_os_checked(PPY_BLOCKING(waitpid(process, &status, block ? 0 : WNOHANG))) > 0 ? status : -1;
}

// Waits until one descriptor can be written or one of two can be read, and gives a bit for each that is
// ready. A negative descriptor is ignored, and a negative time has no end.
int64_t ppy_os_await_pipes(int64_t input, int64_t output, int64_t errors, int64_t milliseconds) {
  struct pollfd pipes[] = {{input, POLLOUT}, {output, POLLIN}, {errors, POLLIN}};
  if (ppy_os_checked(PPY_BLOCKING(poll(pipes, 3, milliseconds))) < 0) return -1;
  return (pipes[0].revents != 0) | (pipes[1].revents != 0) << 1 | (pipes[2].revents != 0) << 2;
}

int64_t ppy_os_system(ppy_value command) { return PPY_BLOCKING(system(ppy_c_string(command))); }
#endif
