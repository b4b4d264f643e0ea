// The files and folders of windows_posix.h.
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "os_system.h"

#define TICKS_PER_SECOND 10000000
#define TICKS_BEFORE_1970 116444736000000000
#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

static void free_wide(wchar_t **text) {
  int error = errno;
  free(*text);
  errno = error;
}

// Declares a wide copy of a path that lasts until the function returns.
#define WIDE(name, path) __attribute__((cleanup(free_wide))) wchar_t *name = ppy_win_wide(path)

int ppy_win_result(int succeeded) {
  static const struct { DWORD theirs; int ours; } table[] = {
      {ERROR_FILE_NOT_FOUND, ENOENT}, {ERROR_PATH_NOT_FOUND, ENOENT},    {ERROR_INVALID_NAME, ENOENT},
      {ERROR_ACCESS_DENIED, EACCES},  {ERROR_SHARING_VIOLATION, EACCES}, {ERROR_FILE_EXISTS, EEXIST},
      {ERROR_ALREADY_EXISTS, EEXIST}, {ERROR_DIR_NOT_EMPTY, ENOTEMPTY},  {ERROR_DIRECTORY, ENOTDIR},
      {ERROR_NOT_SAME_DEVICE, EXDEV}, {ERROR_DISK_FULL, ENOSPC},         {ERROR_INVALID_HANDLE, EBADF}};
  if (succeeded) return 0;
  errno = EINVAL;
  for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
    if (table[i].theirs == GetLastError()) errno = table[i].ours;
  }
  return -1;
}

static HANDLE open_handle(const char *path, DWORD access) {
  WIDE(wide, path);
  HANDLE file = CreateFileW(wide, access, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
  return ppy_win_result(file != INVALID_HANDLE_VALUE) ? NULL : file;
}

int ppy_win_open(const char *path, int flags, int mode) {
  WIDE(wide, strcmp(path, "/dev/null") ? path : "nul");
  return _wopen(wide, flags | _O_BINARY, _S_IREAD | (mode & _S_IWRITE));
}

int ppy_win_terminal_size(int descriptor, struct winsize *size) {
  CONSOLE_SCREEN_BUFFER_INFO screen;
  if (ppy_win_result(GetConsoleScreenBufferInfo((HANDLE)_get_osfhandle(descriptor), &screen))) return -1;
  *size = (struct winsize){screen.srWindow.Bottom - screen.srWindow.Top + 1, screen.srWindow.Right - screen.srWindow.Left + 1};
  return 0;
}

static int64_t join(DWORD high, DWORD low) { return (uint64_t)high << 32 | low; }

static struct timespec from_file_time(FILETIME time) {
  int64_t ticks = join(time.dwHighDateTime, time.dwLowDateTime);
  return (struct timespec){ticks / TICKS_PER_SECOND - TICKS_BEFORE_1970 / TICKS_PER_SECOND, ticks % TICKS_PER_SECOND * 100};
}

static FILETIME to_file_time(struct timespec time) {
  uint64_t ticks = time.tv_sec * TICKS_PER_SECOND + time.tv_nsec / 100 + TICKS_BEFORE_1970;
  return (FILETIME){ticks, ticks >> 32};
}

static int describe(HANDLE file, struct ppy_win_stat *status) {
  DWORD kind = GetFileType(file);
  *status = (struct ppy_win_stat){.st_mode = kind == FILE_TYPE_CHAR ? S_IFCHR : S_IFIFO, .st_blksize = 4096};
  if (kind != FILE_TYPE_DISK) return ppy_win_result(kind != FILE_TYPE_UNKNOWN);
  BY_HANDLE_FILE_INFORMATION facts;
  if (ppy_win_result(GetFileInformationByHandle(file, &facts))) return -1;
  status->st_mode = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR | 0111 : S_IFREG;
  status->st_mode |= facts.dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0444 : 0666;
  status->st_ino = join(facts.nFileIndexHigh, facts.nFileIndexLow);
  status->st_dev = facts.dwVolumeSerialNumber;
  status->st_nlink = facts.nNumberOfLinks;
  status->st_size = join(facts.nFileSizeHigh, facts.nFileSizeLow);
  status->st_atim = from_file_time(facts.ftLastAccessTime);
  status->st_mtim = from_file_time(facts.ftLastWriteTime);
  status->st_ctim = from_file_time(facts.ftCreationTime);
  return 0;
}

int ppy_win_fstat(int descriptor, struct ppy_win_stat *status) {
  intptr_t file = _get_osfhandle(descriptor);
  if (file >= 0) return describe((HANDLE)file, status);
  errno = EBADF;
  return -1;
}

int ppy_win_stat(const char *path, struct ppy_win_stat *status) {
  HANDLE file = open_handle(path, FILE_READ_ATTRIBUTES);
  if (!file) return -1;
  int result = describe(file, status);
  CloseHandle(file);
  return result;
}

int ppy_win_set_times(const char *path, const struct timespec *times) {
  HANDLE file = open_handle(path, FILE_WRITE_ATTRIBUTES);
  if (!file) return -1;
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  FILETIME accessed = times ? to_file_time(times[0]) : now, modified = times ? to_file_time(times[1]) : now;
  int result = ppy_win_result(SetFileTime(file, NULL, &accessed, &modified));
  CloseHandle(file);
  return result;
}

struct ppy_win_folder {
  HANDLE search;
  WIN32_FIND_DATAW found;
  struct dirent entry;  // its name is null until the first entry is read
};

DIR *ppy_win_opendir(const char *path) {
  struct ppy_win_stat status;
  if (ppy_win_stat(path, &status)) return NULL;
  errno = ENOTDIR;
  if (!S_ISDIR(status.st_mode)) return NULL;
  char pattern[strlen(path) + sizeof "/*"];
  WIDE(wide, strcat(strcpy(pattern, path), "/*"));
  DIR *folder = calloc(1, sizeof *folder);
  if (!folder) return NULL;
  folder->search = FindFirstFileW(wide, &folder->found);
  if (ppy_win_result(folder->search != INVALID_HANDLE_VALUE) == 0) return folder;
  free(folder);
  return NULL;
}

struct dirent *ppy_win_readdir(DIR *folder) {
  if (folder->entry.d_name && !FindNextFileW(folder->search, &folder->found)) {
    ppy_win_result(GetLastError() == ERROR_NO_MORE_FILES);
    return NULL;
  }
  free(folder->entry.d_name);
  folder->entry.d_name = ppy_win_narrow(folder->found.cFileName);
  return &folder->entry;
}

void ppy_win_closedir(DIR *folder) {
  FindClose(folder->search);
  free(folder->entry.d_name);
  free(folder);
}

// Gives "/work" for "C:\work", which names the same folder and suits the library's POSIX paths.
char *ppy_win_getcwd(char *path, size_t size) {
  wchar_t wide[PATH_MAX];
  if (!_wgetcwd(wide, PATH_MAX)) return NULL;
  for (wchar_t *slash; (slash = wcschr(wide, L'\\'));) *slash = L'/';
  return ppy_win_result(WideCharToMultiByte(CP_UTF8, 0, wide + (wide[1] == L':' ? 2 : 0), -1, path, size, NULL, NULL)) ? NULL : path;
}

int ppy_win_access(const char *path, int mode) {
  WIDE(wide, path);
  return _waccess(wide, mode & (R_OK | W_OK));
}

int ppy_win_chmod(const char *path, int mode) {
  WIDE(wide, path);
  return _wchmod(wide, _S_IREAD | (mode & _S_IWRITE));
}

static int on_path(int (*call)(const wchar_t *), const char *path) {
  WIDE(wide, path);
  return call(wide);
}

int ppy_win_chdir(const char *path) { return on_path(_wchdir, path); }
int ppy_win_mkdir(const char *path) { return on_path(_wmkdir, path); }
int ppy_win_rmdir(const char *path) { return on_path(_wrmdir, path); }
int ppy_win_unlink(const char *path) { return on_path(_wunlink, path); }

int ppy_win_rename(const char *from, const char *to) {
  WIDE(old_path, from);
  WIDE(new_path, to);
  return ppy_win_result(MoveFileExW(old_path, new_path, MOVEFILE_REPLACE_EXISTING));
}

int ppy_win_link(const char *from, const char *to) {
  WIDE(old_path, from);
  WIDE(new_path, to);
  return ppy_win_result(CreateHardLinkW(new_path, old_path, NULL));
}
#endif
