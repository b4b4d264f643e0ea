// System calls that only POSIX has: owners, process groups, exec and file systems.
#include "os_calls.h"

#ifdef _WIN32
#define POSIX(call) (errno = ENOSYS, -1)
#else
#include <grp.h>
#include <pwd.h>
#include <sys/statvfs.h>
#include <sys/times.h>
#define POSIX(call) (call)
#endif

void ppy_os_abort(void) { abort(); }
void ppy_os_new_session(void) { ppy_os_checked(POSIX(setsid())); }
int64_t ppy_os_process_group(int64_t process) { return ppy_os_checked(POSIX(getpgid(process))); }
void ppy_os_set_process_group(int64_t process, int64_t group) { ppy_os_checked(POSIX(setpgid(process, group))); }
void ppy_os_change_descriptor_mode(int64_t descriptor, int64_t mode) { ppy_os_checked(POSIX(fchmod(descriptor, mode))); }
void ppy_os_make_fifo(ppy_value path, int64_t mode) { ppy_os_checked(POSIX(mkfifo(ppy_c_string(path), mode))); }

void ppy_os_change_owner(ppy_value path, int64_t user, int64_t group, int follow, ppy_value name) {
  ppy_os_result(POSIX((follow ? chown : lchown)(ppy_c_string(path), user, group)), name, PPY_NONE);
}

// Tells whether a child would inherit the descriptor, after setting that unless `wanted` is None.
int ppy_os_inheritable(int64_t descriptor, ppy_value wanted) {
  if (wanted != PPY_NONE && ppy_os_checked(POSIX(fcntl(descriptor, F_SETFD, wanted == PPY_TRUE ? 0 : FD_CLOEXEC))) < 0) return -1;
  int64_t flags = ppy_os_checked(POSIX(fcntl(descriptor, F_GETFD)));
  return flags < 0 ? -1 : !(flags & FD_CLOEXEC);
}

#ifdef _WIN32

static ppy_value absent(void) { return ppy_raise_os_error(ENOSYS, PPY_NONE, PPY_NONE); }
ppy_value ppy_os_wait_for(int64_t process, int64_t options) { return absent(); }
ppy_value ppy_os_login_name(void) { return absent(); }
ppy_value ppy_os_times(void) { return absent(); }
ppy_value ppy_os_file_system(ppy_value path, ppy_value name) { return absent(); }
ppy_value ppy_os_user(ppy_value key) { return PPY_NONE; }
ppy_value ppy_os_group(ppy_value key) { return PPY_NONE; }

#else

static ppy_value integers(int count, const uint64_t *numbers) {
  ppy_value list = ppy_list_from(0, 0);
  for (int i = 0; i < count; i++) ppy_list_append(list, ppy_int_from_u64(numbers[i]));
  return list;
}

// The process and its wait status. The options are Linux's WNOHANG and WUNTRACED, which macOS shares.
ppy_value ppy_os_wait_for(int64_t process, int64_t options) {
  int status = 0;
  int64_t found = ppy_os_checked(PPY_BLOCKING(waitpid(process, &status, options)));
  return found < 0 ? PPY_NULL : integers(2, (uint64_t[]){found, status});
}

ppy_value ppy_os_login_name(void) {
  const char *name = getlogin();
  return name ? ppy_os_bytes(name) : ppy_raise_os_error(errno, PPY_NONE, PPY_NONE);
}

// The five clocks of os.times, then their ticks in a second.
ppy_value ppy_os_times(void) {
  struct tms used;
  clock_t elapsed = times(&used);
  return integers(6, (uint64_t[]){used.tms_utime, used.tms_stime, used.tms_cutime, used.tms_cstime, elapsed, sysconf(_SC_CLK_TCK)});
}

ppy_value ppy_os_file_system(ppy_value path, ppy_value name) {
  struct statvfs s;
  if (ppy_os_result(statvfs(ppy_c_string(path), &s), name, PPY_NONE) < 0) return PPY_NULL;
  return integers(10, (uint64_t[]){s.f_bsize, s.f_frsize, s.f_blocks, s.f_bfree, s.f_bavail, s.f_files, s.f_ffree, s.f_favail, s.f_flag, s.f_namemax});
}

static ppy_value text(const char *field) { return ppy_os_bytes(field ? field : ""); }

// The fields of the account with that number or name, or None.
ppy_value ppy_os_user(ppy_value key) {
  struct passwd *user = ppy_is_small(key) ? getpwuid(ppy_small_value(key)) : getpwnam(ppy_c_string(key));
  if (!user) return PPY_NONE;
  ppy_value list = ppy_list_from(0, 0);
  ppy_value fields[] = {text(user->pw_name),  text(user->pw_passwd), ppy_small(user->pw_uid), ppy_small(user->pw_gid),
                        text(user->pw_gecos), text(user->pw_dir),    text(user->pw_shell)};
  for (int i = 0; i < 7; i++) ppy_list_append(list, fields[i]);
  return list;
}

// The name, password, number and members of the group with that number or name, or None.
ppy_value ppy_os_group(ppy_value key) {
  struct group *group = ppy_is_small(key) ? getgrgid(ppy_small_value(key)) : getgrnam(ppy_c_string(key));
  if (!group) return PPY_NONE;
  ppy_value list = ppy_list_from(0, 0);
  ppy_list_append(list, text(group->gr_name));
  ppy_list_append(list, text(group->gr_passwd));
  ppy_list_append(list, ppy_small(group->gr_gid));
  for (char **member = group->gr_mem; *member; member++) ppy_list_append(list, text(*member));
  return list;
}

#endif
