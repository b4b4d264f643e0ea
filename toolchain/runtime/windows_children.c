// What os_children.c does elsewhere: starting other programs and waiting for them.
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "os_calls.h"

// The children that have not been waited for. An open handle keeps an id from being used again.
static struct child {
  DWORD id;
  HANDLE handle;
  struct child *next;
} *children;

static wchar_t *wide_or_null(ppy_value bytes) { return bytes == PPY_NONE ? NULL : ppy_win_wide(ppy_c_string(bytes)); }

// Each variable ends with a zero, and so does the whole.
static wchar_t *environment_block(ppy_value variables) {
  size_t room = 2;
  for (int64_t i = 0; i < ppy_list_length(variables); i++) room += ppy_bytes_length(ppy_list_item(variables, i)) + 1;
  wchar_t *block = ppy_win_allocate(room * sizeof *block), *next = block;
  for (int64_t i = 0; i < ppy_list_length(variables); i++) {
    next += MultiByteToWideChar(CP_UTF8, 0, ppy_c_string(ppy_list_item(variables, i)), -1, next, block + room - next);
  }
  return block;
}

// Gives null if this process lacks the stream too.
static HANDLE inheritable_stream(ppy_value streams, int number) {
  int64_t descriptor = ppy_small_value(ppy_list_item(streams, number));
  intptr_t original = _get_osfhandle(descriptor < 0 ? number : descriptor);
  if (original < 0 && descriptor >= 0) ppy_os_checked((errno = EBADF, -1));
  HANDLE self = GetCurrentProcess(), copy;
  return original >= 0 && DuplicateHandle(self, (HANDLE)original, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS) ? copy : NULL;
}

// `arguments` holds the command line, and `programs` is empty if that names the program. The only
// setting is the flags of CreateProcess.
int64_t ppy_os_spawn(ppy_value programs, ppy_value arguments, ppy_value variables, ppy_value folder, ppy_value streams,
                     ppy_value settings, ppy_value program_name, ppy_value folder_name) {
  wchar_t *texts[] = {wide_or_null(ppy_list_length(programs) ? ppy_list_item(programs, 0) : PPY_NONE),
                      wide_or_null(ppy_list_item(arguments, 0)), variables == PPY_NONE ? NULL : environment_block(variables),
                      wide_or_null(folder)};
  HANDLE handles[3];
  for (int i = 0; i < 3; i++) handles[i] = inheritable_stream(streams, i);
  STARTUPINFOW startup = {sizeof startup, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = handles[0], .hStdOutput = handles[1],
                          .hStdError = handles[2]};
  DWORD flags = CREATE_UNICODE_ENVIRONMENT | ppy_small_value(ppy_list_item(settings, 0));
  PROCESS_INFORMATION started;
  if (!ppy_failed()) {
    ppy_os_checked(ppy_win_result(CreateProcessW(texts[0], texts[1], NULL, NULL, TRUE, flags, texts[2], texts[3], &startup, &started)));
  }
  for (int i = 0; i < 4; i++) free(texts[i]);
  for (int i = 0; i < 3; i++) CloseHandle(handles[i]);
  if (ppy_failed()) return -1;
  CloseHandle(started.hThread);
  struct child *child = ppy_win_allocate(sizeof *child);
  *child = (struct child){started.dwProcessId, started.hProcess, children};
  return (children = child)->id;
}

void ppy_os_execute(ppy_value programs, ppy_value arguments, ppy_value variables, ppy_value name) {
  ppy_os_result(ppy_win_absent(), name, PPY_NONE);
}

static struct child **find_child(int64_t id) {
  struct child **link = &children;
  while (*link && (*link)->id != id) link = &(*link)->next;
  return link;
}

// The exit code times 256, or -1 if the child still runs and `block` is false.
int64_t ppy_os_wait(int64_t process, int block) {
  enum { MILLISECONDS_PER_POLL = 50 };  // an interrupt does not end a wait
  struct child **link, *child;
  // Another thread may change the list during each wait.
  while ((child = *(link = find_child(process))) && WaitForSingleObject(child->handle, 0) == WAIT_TIMEOUT) {
    if (!block) return -1;
    HANDLE own = OpenProcess(SYNCHRONIZE, FALSE, process);
    PPY_BLOCKING((WaitForSingleObject(own, MILLISECONDS_PER_POLL), 0));
    CloseHandle(own);
    if (ppy_poll()) return -1;
  }
  if (!child) return ppy_os_checked((errno = ECHILD, -1));
  DWORD code = 0;
  GetExitCodeProcess(child->handle, &code);
  CloseHandle(child->handle);
  *link = child->next;
  free(child);
  return (int64_t)code << 8;
}

// The end of a pipe counts as readable too.
static bool is_readable(int64_t descriptor) {
  DWORD waiting;
  return descriptor >= 0 && (!PeekNamedPipe((HANDLE)_get_osfhandle(descriptor), NULL, 0, NULL, &waiting, NULL) || waiting > 0);
}

// Windows cannot wait for pipes, nor tell whether one has room. So the input is always ready, and a
// write to it takes nothing where it would block.
int64_t ppy_os_await_pipes(int64_t input, int64_t output, int64_t errors, int64_t milliseconds) {
  if (input >= 0) SetNamedPipeHandleState((HANDLE)_get_osfhandle(input), &(DWORD){PIPE_NOWAIT}, NULL, NULL);
  for (uint64_t start = GetTickCount64();;) {
    int ready = (input >= 0) | is_readable(output) << 1 | is_readable(errors) << 2;
    if (ready || (milliseconds >= 0 && GetTickCount64() - start >= (uint64_t)milliseconds)) return ready;
    PPY_BLOCKING((Sleep(1), 0));
    if (ppy_poll()) return -1;
  }
}

int64_t ppy_os_system(ppy_value command) {
  wchar_t *wide = wide_or_null(command);
  int64_t status = PPY_BLOCKING(_wsystem(wide));
  free(wide);
  return status;
}

// Any number but those of the console's two events ends the process, as its exit code. A negative one gives the code 1.
int ppy_win_kill(int64_t process, int64_t number) {
  if (number == CTRL_C_EVENT || number == CTRL_BREAK_EVENT) return ppy_win_result(GenerateConsoleCtrlEvent(number, process));
  HANDLE handle = OpenProcess(PROCESS_TERMINATE | SYNCHRONIZE, FALSE, process);
  if (ppy_win_result(handle != NULL)) return -1;
  int result = ppy_win_result(TerminateProcess(handle, number < 0 ? 1 : number) || WaitForSingleObject(handle, 0) == WAIT_OBJECT_0);
  CloseHandle(handle);
  return result;
}
#endif
