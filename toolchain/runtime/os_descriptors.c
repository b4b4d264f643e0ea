// System calls on file descriptors.
#include "os_calls.h"

// The library uses Linux's values on every system.
static int system_flags(int64_t flags) {
  static const struct { int ours, theirs; } table[] = {
      {01, O_WRONLY},   {02, O_RDWR},      {0100, O_CREAT},     {0200, O_EXCL},         {0400, O_NOCTTY},
      {01000, O_TRUNC}, {02000, O_APPEND}, {04000, O_NONBLOCK}, {0200000, O_DIRECTORY}, {0400000, O_NOFOLLOW}};
  int result = O_CLOEXEC;
  for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
    if (flags & table[i].ours) result |= table[i].theirs;
  }
  return result;
}

int64_t ppy_os_open(ppy_value path, int64_t flags, int64_t mode, ppy_value name) {
  return ppy_os_result(PPY_BLOCKING(open(ppy_c_string(path), system_flags(flags), (mode_t)mode)), name, PPY_NONE);
}

void ppy_os_close(int64_t descriptor) { ppy_os_checked(close(descriptor)); }

ppy_value ppy_os_read(int64_t descriptor, int64_t size) {
  ppy_value block = ppy_bytes_new(0, size);
  if (!block) return PPY_NULL;
  uint8_t *data = PPY_AS(ppy_bytes, block)->data;
  int64_t count = ppy_os_checked(PPY_BLOCKING(read(descriptor, data, size)));
  if (count == size) return block;
  ppy_value result = count < 0 ? PPY_NULL : ppy_bytes_new(data, count);
  ppy_release(block);
  return result;
}

int64_t ppy_os_write(int64_t descriptor, ppy_value bytes, int64_t start) {
  // A signal handler may shorten a byte array between attempts.
  return ppy_os_checked(PPY_BLOCKING(
      start < ppy_bytes_length(bytes) ? write(descriptor, ppy_bytes_data(bytes) + start, ppy_bytes_length(bytes) - start) : 0));
}

int64_t ppy_os_seek(int64_t descriptor, int64_t offset, int64_t whence) { return ppy_os_checked(lseek(descriptor, offset, whence)); }

void ppy_os_truncate(int64_t descriptor, int64_t size) { ppy_os_checked(PPY_BLOCKING(ftruncate(descriptor, size))); }

void ppy_os_sync(int64_t descriptor) { ppy_os_checked(PPY_BLOCKING(fsync(descriptor))); }

int ppy_os_is_terminal(int64_t descriptor) { return isatty(descriptor); }

// The type and permission bits, or -1 if the descriptor is not open.
int64_t ppy_os_descriptor_mode(int64_t descriptor) {
  struct stat status;
  return fstat(descriptor, &status) < 0 ? -1 : (int64_t)status.st_mode;
}

int64_t ppy_os_duplicate(int64_t descriptor) { return ppy_os_checked(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)); }

int64_t ppy_os_duplicate_to(int64_t descriptor, int64_t target) { return ppy_os_checked(dup2(descriptor, target)); }

ppy_value ppy_os_pipe(void) {
  int ends[2];
  if (ppy_os_checked(pipe(ends)) < 0) return PPY_NULL;
  for (int i = 0; i < 2; i++) fcntl(ends[i], F_SETFD, FD_CLOEXEC);
  return ppy_tuple_from(2, (ppy_value[]){ppy_small(ends[0]), ppy_small(ends[1])});
}
