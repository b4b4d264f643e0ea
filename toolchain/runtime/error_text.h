// The wording of the system's errors.
#pragma once

#include <string.h>

#if defined(__linux__) && !defined(__GLIBC__)
#define PPY_MUSL
const char *ppy_error_text(int number);
#elif defined(_WIN32)
// An errno above this is one of GetLastError's codes, which an OSError shows as its `winerror`.
#define PPY_WIN_ERROR 0x10000
int ppy_win_errno(int code);
const char *ppy_error_text(int number);
#else
#define ppy_error_text strerror
#endif
