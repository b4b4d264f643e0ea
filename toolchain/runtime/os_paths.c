// System calls on paths. Each `name` is the path as the program gave it, for error messages.
#include "os_calls.h"

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

static int64_t checked(int64_t result, ppy_value name) { return ppy_os_result(result, name, PPY_NONE); }

static int read_status(ppy_value path, int follow, struct stat *status) {
  if (ppy_is_small(path)) return fstat(ppy_small_value(path), status);
  return (follow ? stat : lstat)(ppy_c_string(path), status);
}

// The ten items of os.stat_result, the nanoseconds of its three times, block size, blocks and device.
// The path may be a descriptor.
ppy_value ppy_os_status(ppy_value path, int follow, ppy_value name) {
  struct stat s;
  if (checked(read_status(path, follow, &s), name) < 0) return PPY_NULL;
  int64_t fields[] = {s.st_mode,         s.st_ino,         s.st_dev,         s.st_nlink,       s.st_uid,          s.st_gid,
                      s.st_size,         s.st_atim.tv_sec, s.st_mtim.tv_sec, s.st_ctim.tv_sec, s.st_atim.tv_nsec, s.st_mtim.tv_nsec,
                      s.st_ctim.tv_nsec, s.st_blksize,     s.st_blocks,      s.st_rdev};
  ppy_value list = ppy_list_from(0, 0);
  for (int i = 0; i < 16; i++) ppy_list_append(list, i == 1 || i == 2 ? ppy_int_from_u64(fields[i]) : ppy_int_from_i64(fields[i]));
  return list;
}

// The type and permission bits, or zero if they cannot be read.
int64_t ppy_os_mode(ppy_value path, int follow) {
  struct stat status;
  return read_status(path, follow, &status) < 0 ? 0 : status.st_mode;
}

// Each entry's name, then its type as the top bits of a mode, or zero if the folder does not say.
ppy_value ppy_os_list(ppy_value path, ppy_value name) {
  DIR *folder = opendir(ppy_c_string(path));
  if (!folder) return ppy_raise_os_error(errno, name, PPY_NONE);
  ppy_value list = ppy_list_from(0, 0);
  for (struct dirent *entry; !ppy_failed() && (errno = 0, entry = readdir(folder));) {
    if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
    ppy_list_append(list, ppy_os_bytes(entry->d_name));
    ppy_list_append(list, ppy_small(entry->d_type));
  }
  checked(errno ? -1 : 0, name);
  closedir(folder);
  if (!ppy_failed()) return list;
  ppy_release(list);
  return PPY_NULL;
}

ppy_value ppy_os_working_folder(void) {
  char path[PATH_MAX];
  return getcwd(path, sizeof path) ? ppy_os_bytes(path) : ppy_raise_os_error(errno, PPY_NONE, PPY_NONE);
}

ppy_value ppy_os_read_link(ppy_value path, ppy_value name) {
  char target[PATH_MAX];
  int64_t size = checked(readlink(ppy_c_string(path), target, sizeof target), name);
  return size < 0 ? PPY_NULL : ppy_bytes_new(target, size);
}

int ppy_os_access(ppy_value path, int64_t mode) { return access(ppy_c_string(path), mode) == 0; }
int64_t ppy_os_umask(int64_t mask) { return umask(mask); }
void ppy_os_change_folder(ppy_value path, ppy_value name) { checked(chdir(ppy_c_string(path)), name); }
void ppy_os_make_folder(ppy_value path, int64_t mode, ppy_value name) { checked(mkdir(ppy_c_string(path), mode), name); }
void ppy_os_remove_folder(ppy_value path, ppy_value name) { checked(rmdir(ppy_c_string(path)), name); }
void ppy_os_unlink(ppy_value path, ppy_value name) { checked(unlink(ppy_c_string(path)), name); }
void ppy_os_change_mode(ppy_value path, int64_t mode, ppy_value name) { checked(chmod(ppy_c_string(path), mode), name); }

// Only Windows can be told not to replace a file, and must be told that a symbolic link leads to a folder.
#ifdef _WIN32
#define RENAME ppy_win_rename
#define SYMLINK ppy_win_symlink
#else
#define RENAME(from, to, replaces) rename(from, to)
#define SYMLINK(from, to, is_folder) symlink(from, to)
#endif

void ppy_os_rename(ppy_value from, ppy_value to, int replaces, ppy_value name, ppy_value other_name) {
  ppy_os_result(RENAME(ppy_c_string(from), ppy_c_string(to), replaces), name, other_name);
}

void ppy_os_link(ppy_value from, ppy_value to, ppy_value name, ppy_value other_name) {
  ppy_os_result(link(ppy_c_string(from), ppy_c_string(to)), name, other_name);
}

void ppy_os_symbolic_link(ppy_value from, ppy_value to, int is_folder, ppy_value name, ppy_value other_name) {
  ppy_os_result(SYMLINK(ppy_c_string(from), ppy_c_string(to), is_folder), name, other_name);
}

// See ppy_win_resolve. Other systems leave this to the library.
ppy_value ppy_os_resolve(ppy_value path, int follow, ppy_value name) {
#ifdef _WIN32
  char resolved[PATH_MAX];
  return checked(ppy_win_resolve(ppy_c_string(path), follow, resolved, sizeof resolved), name) < 0 ? PPY_NULL : ppy_os_bytes(resolved);
#else
  return ppy_raise_os_error(ENOSYS, name, PPY_NONE);
#endif
}

// Seconds and nanoseconds of access and of modification. Negative nanoseconds mean now.
void ppy_os_set_times(ppy_value path, int64_t accessed, int64_t accessed_ns, int64_t modified, int64_t modified_ns, int follow,
                      ppy_value name) {
  struct timespec times[] = {{accessed, accessed_ns}, {modified, modified_ns}};
  checked(utimensat(AT_FDCWD, ppy_c_string(path), accessed_ns < 0 ? 0 : times, follow ? 0 : AT_SYMLINK_NOFOLLOW), name);
}
