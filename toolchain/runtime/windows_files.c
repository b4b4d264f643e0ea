// The files and folders of windows_posix.h.
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <winioctl.h>

#include "os_system.h"

#define TICKS_PER_SECOND 10000000
#define TICKS_BEFORE_1970 116444736000000000
#define S_IFLNK 0120000
#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

static void free_wide(wchar_t **text) {
  int error = errno;
  free(*text);
  errno = error;
}

// Declares a wide copy of a path that lasts until the function returns.
#define WIDE(name, path) __attribute__((cleanup(free_wide))) wchar_t *name = ppy_win_wide(path)

static HANDLE open_handle(const char *path, DWORD access, int follow) {
  WIDE(wide, path);
  DWORD flags = FILE_FLAG_BACKUP_SEMANTICS | (follow ? 0 : FILE_FLAG_OPEN_REPARSE_POINT);
  HANDLE file = CreateFileW(wide, access, SHARE_ALL, NULL, OPEN_EXISTING, flags, NULL);
  return ppy_win_result(file != INVALID_HANDLE_VALUE) ? NULL : file;
}

int ppy_win_open(const char *path, int flags, int mode) {
  WIDE(wide, path);
  return _wopen(wide, flags | _O_BINARY, _S_IREAD | (mode & _S_IWRITE));
}

// The C library takes a short write to a pipe for a failure.
int ppy_win_write(int descriptor, const void *data, unsigned size) {
  intptr_t file = _get_osfhandle(descriptor);
  if (file < 0 || GetFileType((HANDLE)file) != FILE_TYPE_PIPE) return _write(descriptor, data, size);
  DWORD written;
  if (WriteFile((HANDLE)file, data, size, &written, NULL)) return written;
  errno = GetLastError() == ERROR_ACCESS_DENIED ? EBADF : EINVAL;
  return -1;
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

// A junction counts as a symbolic link, so that nothing walks or deletes through one.
static int is_link(HANDLE file) {
  FILE_ATTRIBUTE_TAG_INFO facts;
  return GetFileInformationByHandleEx(file, FileAttributeTagInfo, &facts, sizeof facts) &&
         facts.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT && IsReparseTagNameSurrogate(facts.ReparseTag);
}

static int describe_path(const char *path, int follow, struct ppy_win_stat *status) {
  HANDLE file = open_handle(path, FILE_READ_ATTRIBUTES, follow);
  if (!file) return -1;
  int result = describe(file, status);
  if (!follow && is_link(file)) status->st_mode = S_IFLNK | (status->st_mode & 0777);
  CloseHandle(file);
  const char *extension = strrchr(path, '.'), *programs[] = {".exe", ".com", ".bat", ".cmd"};
  for (int i = 0; extension && i < 4; i++) status->st_mode |= _stricmp(extension, programs[i]) ? 0 : 0111;
  return result;
}

int ppy_win_stat(const char *path, struct ppy_win_stat *status) { return describe_path(path, 1, status); }
int ppy_win_lstat(const char *path, struct ppy_win_stat *status) { return describe_path(path, 0, status); }

int ppy_win_set_times(const char *path, const struct timespec *times) {
  HANDLE file = open_handle(path, FILE_WRITE_ATTRIBUTES, 1);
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
  size_t length = strlen(path);
  char *pattern = strcpy(ppy_win_allocate(length + sizeof "/*"), path);
  WIDE(wide, length == 0 ? pattern : strcat(pattern, strchr("/\\:", path[length - 1]) ? "*" : "/*"));
  free(pattern);
  DIR *folder = ppy_win_allocate(sizeof *folder);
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
  DWORD kind = folder->found.dwFileAttributes;
  folder->entry.d_type = kind & FILE_ATTRIBUTE_REPARSE_POINT ? 0 : (kind & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR : S_IFREG) >> 12;
  return &folder->entry;
}

void ppy_win_closedir(DIR *folder) {
  FindClose(folder->search);
  free(folder->entry.d_name);
  free(folder);
}

// Takes the result of a call that fills PATH_MAX characters: zero, the length, or the room that it lacked.
static int narrow_path(const wchar_t *wide, DWORD length, char *path, size_t size) {
  if (length >= PATH_MAX) SetLastError(ERROR_FILENAME_EXCED_RANGE);
  return ppy_win_result(length > 0 && length < PATH_MAX && WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, size, NULL, NULL));
}

char *ppy_win_getcwd(char *path, size_t size) {
  wchar_t wide[PATH_MAX];
  return narrow_path(wide, GetCurrentDirectoryW(PATH_MAX, wide), path, size) ? NULL : path;
}

int ppy_win_resolve(const char *path, int follow, char *resolved, size_t size) {
  wchar_t result[PATH_MAX];
  WIDE(wide, path);
  if (!follow) return narrow_path(result, GetFullPathNameW(wide, PATH_MAX, result, NULL), resolved, size);
  HANDLE file = open_handle(path, 0, 1);
  if (!file) return -1;
  int status = narrow_path(result, GetFinalPathNameByHandleW(file, result, PATH_MAX, 0), resolved, size);
  CloseHandle(file);
  return status;
}

int ppy_win_access(const char *path, int mode) {
  WIDE(wide, path);
  return _waccess(wide, mode & (R_OK | W_OK));
}

static int crt_result(int result) {
  if (result < 0) errno = PPY_WIN_ERROR + _doserrno;
  return result;
}

int ppy_win_chmod(const char *path, int mode) {
  WIDE(wide, path);
  return crt_result(_wchmod(wide, _S_IREAD | (mode & _S_IWRITE)));
}

static int on_path(int (*call)(const wchar_t *), const char *path) {
  WIDE(wide, path);
  return crt_result(call(wide));
}

int ppy_win_chdir(const char *path) { return on_path(_wchdir, path); }
int ppy_win_mkdir(const char *path) { return on_path(_wmkdir, path); }
int ppy_win_rmdir(const char *path) { return on_path(_wrmdir, path); }

static int has_attributes(const wchar_t *path, DWORD wanted) {
  DWORD attributes = GetFileAttributesW(path);
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & wanted) == wanted;
}

int ppy_win_unlink(const char *path) {
  WIDE(wide, path);
  int links_to_folder = has_attributes(wide, FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT);
  return ppy_win_result(links_to_folder ? RemoveDirectoryW(wide) : DeleteFileW(wide));
}

int ppy_win_rename(const char *from, const char *to, int replaces) {
  WIDE(old_path, from);
  WIDE(new_path, to);
  return ppy_win_result(MoveFileExW(old_path, new_path, replaces ? MOVEFILE_REPLACE_EXISTING : 0));
}

int ppy_win_symlink(const char *from, const char *to, int is_folder) {
  WIDE(target, from);
  WIDE(path, to);
  DWORD flags = SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE | (is_folder ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0);
  return ppy_win_result(CreateSymbolicLinkW(path, target, flags));
}

int64_t readlink(const char *path, char *target, size_t size) {
  // REPARSE_DATA_BUFFER, which only the headers for drivers declare. A junction's text starts at `flags`.
  struct {
    DWORD tag;
    WORD unused[2], offset, length, shown[2];
    DWORD flags;
    wchar_t text[MAXIMUM_REPARSE_DATA_BUFFER_SIZE / 2];
  } link;
  HANDLE file = open_handle(path, 0, 0);
  if (!file) return -1;
  int failed = ppy_win_result(DeviceIoControl(file, FSCTL_GET_REPARSE_POINT, NULL, 0, &link, sizeof link, &(DWORD){0}, NULL));
  CloseHandle(file);
  if (failed) return -1;
  if (link.tag != IO_REPARSE_TAG_SYMLINK && link.tag != IO_REPARSE_TAG_MOUNT_POINT) return errno = EINVAL, -1;
  wchar_t *text = (wchar_t *)((link.tag == IO_REPARSE_TAG_SYMLINK ? (char *)link.text : (char *)&link.flags) + link.offset);
  if (!wcsncmp(text, L"\\??\\", 4)) text[1] = L'\\';  // the kernel's prefix becomes Win32's
  int length = WideCharToMultiByte(CP_UTF8, 0, text, link.length / sizeof *text, target, size, NULL, NULL);
  return ppy_win_result(length > 0) ? -1 : length;
}

int ppy_win_link(const char *from, const char *to) {
  WIDE(old_path, from);
  WIDE(new_path, to);
  return ppy_win_result(CreateHardLinkW(new_path, old_path, NULL));
}
#endif
