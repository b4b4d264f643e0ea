// System calls on file descriptors.
#include "os_calls.h"

// The library uses Linux's values on every system.
static int system_flags(int64_t flags) {
  static const struct { int ours, theirs; } table[] = {
      {01, O_WRONLY},   {02, O_RDWR},      {0100, O_CREAT},     {0200, O_EXCL},         {0400, O_NOCTTY},
      {01000, O_TRUNC}, {02000, O_APPEND}, {04000, O_NONBLOCK}, {0200000, O_DIRECTORY}, {0400000, O_NOFOLLOW}};
  int result = O_CLOEXEC;
#ifdef _WIN32
  if (flags & 020000000) result |= _O_TEMPORARY;  // see tempfile.ppy
#endif
  for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
    if (flags & table[i].ours) result |= table[i].theirs;
  }
  return result;
}

int64_t ppy_os_open(ppy_value path, int64_t flags, int64_t mode, ppy_value name) {
  return ppy_os_result(PPY_BLOCKING(open(ppy_c_string(path), system_flags(flags), (mode_t)mode)), name, PPY_NONE);
}

void ppy_os_close(int64_t descriptor) { ppy_os_checked(close(descriptor)); }

// A thread keeps the lock through a call that will not block, so that buffered streams need none of their own.
static bool would_block(int descriptor, int event) {
  return ppy_lock.release && poll((&(struct pollfd){descriptor, event}), 1, 0) <= 0;
}

ppy_value ppy_os_read(int64_t descriptor, int64_t size) {
  ppy_value block = ppy_bytes_new(0, size);
  if (!block) return PPY_NULL;
  uint8_t *data = PPY_AS(ppy_bytes, block)->data;
  int64_t count = ppy_os_checked(PPY_BLOCKING_IF(would_block(descriptor, POLLIN), read(descriptor, data, size)));
  if (count == size) return block;
  ppy_value result = count < 0 ? PPY_NULL : ppy_bytes_new(data, count);
  ppy_release(block);
  return result;
}

static int64_t write_part(int descriptor, ppy_value bytes, int64_t start, int64_t most) {
  int64_t size = ppy_bytes_length(bytes) - start;
  return size > 0 ? write(descriptor, ppy_bytes_data(bytes) + start, size < most ? size : most) : 0;
}

// Writes from a byte array to a pipe or terminal while other threads run. They may add to the array, or write it too.
#ifdef _WIN32
// Nothing tells whether a pipe has room, so one thread at a time writes a copy.
static int64_t write_shared(int descriptor, ppy_value array, int64_t start) {
  static bool is_busy[8192];  // the C library has no more descriptors
  while (is_busy[descriptor]) (void)PPY_BLOCKING(nanosleep((&(struct timespec){0, 1000000}), NULL));
  ppy_value copy = ppy_bytes_new(ppy_bytes_data(array), ppy_bytes_length(array));
  if (!copy) return -1;
  is_busy[descriptor] = true;
  int64_t count = PPY_BLOCKING(write_part(descriptor, copy, start, INT64_MAX));
  is_busy[descriptor] = false;
  ppy_release(copy);
  return count;
}
#else
// Waits for room, and then with the lock held writes no more than surely fits.
static int64_t write_shared(int descriptor, ppy_value array, int64_t start) {
  while (would_block(descriptor, POLLOUT) && !(fcntl(descriptor, F_GETFL) & O_NONBLOCK)) {
    if (PPY_BLOCKING(poll(&(struct pollfd){descriptor, POLLOUT}, 1, -1)) < 0) return -1;
  }
  return PPY_BLOCKING_IF(false, write_part(descriptor, array, start, PIPE_BUF));
}
#endif

int64_t ppy_os_write(int64_t descriptor, ppy_value bytes, int64_t start) {
  if (ppy_has_layout(bytes, PPY_CLASS_bytes)) {
    int64_t size = ppy_bytes_length(bytes) - start;
    const uint8_t *data = ppy_bytes_data(bytes) + start;
    return size > 0 ? ppy_os_checked(PPY_BLOCKING(write(descriptor, data, size))) : 0;
  }
  struct stat status;
  if (ppy_lock.release && fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode)) return ppy_os_checked(write_shared(descriptor, bytes, start));
  // A signal handler may shorten the array between attempts.
  return ppy_os_checked(PPY_BLOCKING_IF(false, write_part(descriptor, bytes, start, INT64_MAX)));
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

// How much of a regular file lies ahead; zero for anything else.
int64_t ppy_os_remaining(int64_t descriptor) {
  struct stat status;
  if (fstat(descriptor, &status) < 0 || !S_ISREG(status.st_mode)) return 0;
  int64_t position = lseek(descriptor, 0, SEEK_CUR);
  return position < 0 || position > status.st_size ? 0 : status.st_size - position;
}

int64_t ppy_os_duplicate(int64_t descriptor) { return ppy_os_checked(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)); }

int64_t ppy_os_duplicate_to(int64_t descriptor, int64_t target) { return ppy_os_checked(dup2(descriptor, target)); }

ppy_value ppy_os_pipe(void) {
  int ends[2];
  if (ppy_os_checked(pipe(ends)) < 0) return PPY_NULL;
  for (int i = 0; i < 2; i++) fcntl(ends[i], F_SETFD, FD_CLOEXEC);
  return ppy_tuple_from(2, (ppy_value[]){ppy_small(ends[0]), ppy_small(ends[1])});
}
