// What the cmath module gives for infinities and NaNs, which is what C's complex functions give.
#include "ppy.h"

#include <complex.h>

// The functions are numbered as in cmath.ppy.
double ppy_complex_limit(int64_t function, double real, double imaginary, int wants_imaginary) {
  static double complex (*const functions[])(double complex) = {csqrt, cexp,  clog,   cacos, cacosh,
                                                                casinh, catanh, ccosh, csinh, ctanh};
  // C libraries disagree on a NaN beside a zero, so these are as in glibc.
  enum { ACOSH = 4, TANH = 9 };
  if (function == ACOSH && real == 0 && imaginary != imaginary) return wants_imaginary ? 1.5707963267948966 : imaginary;
  if (function == TANH && (real == 0 ? imaginary != imaginary : real != real && imaginary == 0)) return wants_imaginary ? imaginary : real;
  double complex result = functions[function](__builtin_complex(real, imaginary));
  return wants_imaginary ? cimag(result) : creal(result);
}
