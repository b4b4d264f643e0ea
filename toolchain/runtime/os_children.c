// Starting other programs and waiting for them.
#include "os_calls.h"

static char **c_strings(ppy_value list) {
  char **strings = calloc(ppy_list_length(list) + 1, sizeof *strings);
  for (int64_t i = 0; strings && i < ppy_list_length(list); i++) strings[i] = (char *)ppy_c_string(ppy_list_item(list, i));
  return strings;
}

// Runs in the child. Gives errno if it returns, negated if the folder is to blame.
static int become(char **programs, char **arguments, char **variables, ppy_value folder, ppy_value streams, int new_session) {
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
  if (new_session) setsid();
  signal(SIGPIPE, SIG_DFL);
  int error = ENOENT;
  for (; *programs; programs++) {
    execve(*programs, arguments, variables);
    if (error == ENOENT && errno != ENOTDIR) error = errno;
  }
  return error;
}

// Starts the first of the programs that exists, and gives its process id. The first three lists hold
// bytes, and `variables` may be None; `streams` has three descriptors, of which -1 inherits.
int64_t ppy_os_spawn(ppy_value programs, ppy_value arguments, ppy_value variables, ppy_value folder, ppy_value streams,
                     int new_session, ppy_value program_name, ppy_value folder_name) {
  char **lists[] = {c_strings(programs), c_strings(arguments), variables == PPY_NONE ? 0 : c_strings(variables)};
  int report[2], error = 0;
  pid_t child = -1;
  if (!lists[0] || !lists[1] || (variables != PPY_NONE && !lists[2])) {
    ppy_raise_no_memory();
  } else if (ppy_os_checked(pipe(report)) == 0) {
    fcntl(report[0], F_SETFD, FD_CLOEXEC);
    fcntl(report[1], F_SETFD, FD_CLOEXEC);
    child = ppy_os_checked(fork());
    if (child == 0) {
      error = become(lists[0], lists[1], lists[2] ? lists[2] : environ, folder, streams, new_session);
      _exit(write(report[1], &error, sizeof error) < 0 ? 126 : 127);
    }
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
