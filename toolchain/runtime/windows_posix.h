// The part of POSIX that the runtime uses, for Windows. Paths are UTF-8 and files are binary.
// What has no counterpart, such as fork, fails with ENOSYS.
#pragma once

#include <io.h>
#include <wchar.h>

static inline int ppy_win_absent(void) {
  errno = ENOSYS;
  return -1;
}

// Sets errno from GetLastError if `succeeded` is false, and gives 0 or -1.
int ppy_win_result(int succeeded);
// These give memory for the caller to free, and end the program if there is none.
void *ppy_win_allocate(size_t size);
wchar_t *ppy_win_wide(const char *text);
char *ppy_win_narrow(const wchar_t *text);

// Descriptors

#define O_CLOEXEC _O_NOINHERIT
#define O_NOCTTY 0
#define O_NONBLOCK 0
#define O_DIRECTORY 0
#define O_NOFOLLOW 0
#define FD_CLOEXEC 1
enum { F_SETFD, F_DUPFD_CLOEXEC, TIOCGWINSZ };
enum { POLLIN, POLLOUT };
struct pollfd {
  int fd, events, revents;
};
struct winsize {
  int ws_row, ws_col;
};

int ppy_win_open(const char *path, int flags, int mode);
int ppy_win_write(int descriptor, const void *data, unsigned size);
int ppy_win_terminal_size(int descriptor, struct winsize *size);
#define open(path, flags, mode) ppy_win_open(path, flags, mode)
#define ioctl(descriptor, request, size) ppy_win_terminal_size(descriptor, size)
#define fcntl(descriptor, command, argument) ((command) == F_DUPFD_CLOEXEC ? _dup(descriptor) : 0)
#define dup2(descriptor, target) (_dup2(descriptor, target) < 0 ? -1 : (target))
#define pipe(ends) _pipe(ends, 1 << 16, _O_BINARY | _O_NOINHERIT)
#define read(descriptor, data, size) _read(descriptor, data, (size) < INT_MAX ? (size) : INT_MAX)
#define write(descriptor, data, size) ppy_win_write(descriptor, data, (size) < INT_MAX ? (size) : INT_MAX)
#undef lseek
#define lseek _lseeki64
#undef ftruncate
#define ftruncate(descriptor, size) ((errno = _chsize_s(descriptor, size)) ? -1 : 0)
#define poll(...) ppy_win_absent()
#define fsync _commit

// Paths

struct ppy_win_stat {
  int64_t st_mode, st_ino, st_dev, st_nlink, st_uid, st_gid, st_size, st_blksize, st_blocks, st_rdev;
  struct timespec st_atim, st_mtim, st_ctim;
};
struct dirent {
  char *d_name;
  int d_type;
};
typedef struct ppy_win_folder DIR;
#undef PATH_MAX
#define PATH_MAX 4096
enum { AT_FDCWD, AT_SYMLINK_NOFOLLOW };

int ppy_win_stat(const char *path, struct ppy_win_stat *status);
int ppy_win_lstat(const char *path, struct ppy_win_stat *status);
int ppy_win_fstat(int descriptor, struct ppy_win_stat *status);
DIR *ppy_win_opendir(const char *path);
struct dirent *ppy_win_readdir(DIR *folder);
void ppy_win_closedir(DIR *folder);
char *ppy_win_getcwd(char *path, size_t size);
int ppy_win_access(const char *path, int mode);
int ppy_win_chdir(const char *path);
int ppy_win_mkdir(const char *path);
int ppy_win_rmdir(const char *path);
int ppy_win_unlink(const char *path);
int ppy_win_chmod(const char *path, int mode);
int ppy_win_rename(const char *from, const char *to, int replaces);
int ppy_win_link(const char *from, const char *to);
int ppy_win_set_times(const char *path, const struct timespec *times);
int ppy_win_symlink(const char *from, const char *to, int is_folder);
int64_t readlink(const char *path, char *target, size_t size);
// Gives the absolute form of a path or, with `follow`, the true name of the file that is there.
int ppy_win_resolve(const char *path, int follow, char *resolved, size_t size);
#undef stat
#undef fstat
#define stat ppy_win_stat
#define lstat ppy_win_lstat
#define fstat ppy_win_fstat
#define opendir ppy_win_opendir
#define readdir ppy_win_readdir
#define closedir ppy_win_closedir
#define getcwd ppy_win_getcwd
#define access ppy_win_access
#define chdir ppy_win_chdir
#define mkdir(path, mode) ppy_win_mkdir(path)
#define rmdir ppy_win_rmdir
#define unlink ppy_win_unlink
#define chmod ppy_win_chmod
#define link ppy_win_link
#define utimensat(folder, path, times, flags) ppy_win_set_times(path, times)

// Processes

struct utsname {
  char sysname[8], nodename[64], release[1], version[1], machine[8];
};
#define ESHUTDOWN EPIPE

char **ppy_win_arguments(void);
char **ppy_win_environment(void);
int ppy_win_setenv(const char *name, const char *value);
int ppy_win_kill(int64_t process, int64_t number);
int ppy_win_processor_count(void);
int uname(struct utsname *names);
int getentropy(void *data, size_t size);
void *memmem(const void *text, size_t length, const void *part, size_t part_length);
#undef environ
#define environ ppy_win_environment()
#define setenv(name, value, overwrite) ppy_win_setenv(name, value)
#define unsetenv(name) ppy_win_setenv(name, NULL)
#define sysconf(name) ppy_win_processor_count()
#define getppid() 0
#define getuid() 0
#define geteuid() 0
#define getgid() 0
#define getegid() 0
#define kill ppy_win_kill

// Time

struct ppy_win_tm {
  int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;  // as in struct tm
  long tm_gmtoff;
  const char *tm_zone;
};

int ppy_win_clock(clockid_t clock, struct timespec *reading);
int ppy_win_clock_resolution(clockid_t clock, struct timespec *reading);
int ppy_win_sleep(const struct timespec *time);
struct ppy_win_tm *ppy_win_localtime(const time_t *moment, struct ppy_win_tm *parts);
struct ppy_win_tm *ppy_win_gmtime(const time_t *moment, struct ppy_win_tm *parts);
time_t ppy_win_mktime(struct ppy_win_tm *parts);
typedef struct tm ppy_win_system_tm;
#define tm ppy_win_tm
#define clock_gettime ppy_win_clock
#define clock_getres ppy_win_clock_resolution
#define nanosleep(time, left) ppy_win_sleep(time)
#define localtime_r ppy_win_localtime
#define gmtime_r ppy_win_gmtime
#define mktime ppy_win_mktime
