// What the cmath module gives for infinities and NaNs, which is what glibc's complex functions give.
#include "ppy.h"

#include <complex.h>
#include <math.h>

#define HALF_PI 1.5707963267948966

// The functions are numbered as in cmath.ppy.
enum { SQRT, EXP, LOG, ACOS, ACOSH, ASINH, ATANH, COSH, SINH, TANH };

// Other C libraries go wrong in the inverse functions, and for a NaN beside a zero.
static double complex limit(int64_t function, double x, double y) {
  static double complex (*const from_libc[])(double complex) = {csqrt, cexp, clog, [COSH] = ccosh, csinh, ctanh};
  bool is_infinite = isinf(x) || isinf(y);
  double size = is_infinite ? INFINITY : NAN, angle = x == 0 && isnan(y) ? HALF_PI : atan2(y, x);
  switch (function) {
    case ACOS: return __builtin_complex(fabs(angle), isnan(y) ? size : copysign(size, -y));
    case ACOSH: return __builtin_complex(size, angle);
    case ASINH: return __builtin_complex(copysign(size, x), y == 0 ? y : atan2(y, fabs(x)));
    case ATANH: return __builtin_complex(is_infinite || x == 0 ? copysign(0, x) : size, is_infinite && !isnan(y) ? copysign(HALF_PI, y) : NAN);
    case TANH:
      if (x == 0 ? isnan(y) : isnan(x) && y == 0) return __builtin_complex(x, y);
  }
  return from_libc[function](__builtin_complex(x, y));
}

double ppy_complex_limit(int64_t function, double real, double imaginary, int wants_imaginary) {
  double complex result = limit(function, real, imaginary);
  return wants_imaginary ? cimag(result) : creal(result);
}
