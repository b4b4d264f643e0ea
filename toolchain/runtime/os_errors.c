// This system's numbers for the errors that the errno module names.
#include "os_calls.h"

// clang-format off
#define ERRORS(X) \
  X(EPERM) X(ENOENT) X(ESRCH) X(EINTR) X(EIO) X(ENXIO) X(E2BIG) X(ENOEXEC) X(EBADF) X(ECHILD) X(EWOULDBLOCK) \
  X(EAGAIN) X(ENOMEM) X(EACCES) X(EFAULT) X(EBUSY) X(EEXIST) X(EXDEV) X(ENODEV) X(ENOTDIR) X(EISDIR) X(EINVAL) \
  X(ENFILE) X(EMFILE) X(ENOTTY) X(EFBIG) X(ENOSPC) X(ESPIPE) X(EROFS) X(EMLINK) X(EPIPE) X(EDOM) X(ERANGE) \
  X(ENAMETOOLONG) X(ENOSYS) X(ENOTEMPTY) X(ELOOP) X(EOVERFLOW) X(EILSEQ) X(ENOTSUP) X(EADDRINUSE) X(ECONNABORTED) \
  X(ECONNRESET) X(ENOTCONN) X(ETIMEDOUT) X(ECONNREFUSED) X(EHOSTUNREACH) X(EALREADY) X(EINPROGRESS) X(ECANCELED)
// clang-format on

// Gives -1 for any other name.
int64_t ppy_os_error_number(ppy_value name) {
#define X(error) {#error, error},
  static const struct { const char *name; int number; } errors[] = {ERRORS(X)};
#undef X
  for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
    if (!strcmp(errors[i].name, (const char *)PPY_AS(ppy_str, name)->data)) return errors[i].number;
  }
  return -1;
}
