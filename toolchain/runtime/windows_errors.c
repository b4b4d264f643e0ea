// The codes of GetLastError, as errno values and as text.
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "os_system.h"

int ppy_win_result(int succeeded) {
  if (!succeeded) errno = PPY_WIN_ERROR + GetLastError();
  return succeeded ? 0 : -1;
}

int ppy_win_errno(int code) {
  static const struct { int ours, theirs[8]; } table[] = {
      {ENOENT, {ERROR_FILE_NOT_FOUND, ERROR_PATH_NOT_FOUND, ERROR_INVALID_DRIVE, ERROR_BAD_NETPATH, ERROR_BAD_NET_NAME,
                ERROR_BAD_PATHNAME, ERROR_FILENAME_EXCED_RANGE}},
      {EACCES, {ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_CURRENT_DIRECTORY, ERROR_WRITE_PROTECT,
                ERROR_NOT_READY, ERROR_NETWORK_ACCESS_DENIED}},
      {EEXIST, {ERROR_FILE_EXISTS, ERROR_ALREADY_EXISTS}},
      {ENOEXEC, {ERROR_BAD_FORMAT, ERROR_BAD_EXE_FORMAT}},
      {EPIPE, {ERROR_BROKEN_PIPE, ERROR_NO_DATA}},
      {ENOTEMPTY, {ERROR_DIR_NOT_EMPTY}},
      {ENOTDIR, {ERROR_DIRECTORY}},
      {EXDEV, {ERROR_NOT_SAME_DEVICE}},
      {ENOSPC, {ERROR_DISK_FULL}},
      {ENOMEM, {ERROR_NOT_ENOUGH_MEMORY}},
      {EMFILE, {ERROR_TOO_MANY_OPEN_FILES}},
      {EBADF, {ERROR_INVALID_HANDLE}}};
  for (size_t row = 0; row < sizeof table / sizeof *table; row++) {
    for (const int *theirs = table[row].theirs; *theirs; theirs++) {
      if (*theirs == code) return table[row].ours;
    }
  }
  return EINVAL;
}

const char *ppy_error_text(int number) {
  enum { LONGEST = 512 };
  static char text[3 * LONGEST];
  if (number < PPY_WIN_ERROR) return strerror(number);
  wchar_t wide[LONGEST];
  DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, number - PPY_WIN_ERROR, 0, wide, LONGEST, NULL);
  while (length > 0 && (wide[length - 1] <= L' ' || wide[length - 1] == L'.')) wide[--length] = 0;
  if (length == 0) snprintf(text, sizeof text, "Windows Error 0x%x", number - PPY_WIN_ERROR);
  else WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL);
  return text;
}
#endif
