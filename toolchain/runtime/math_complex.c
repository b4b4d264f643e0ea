// What the cmath module gives for infinities and NaNs, which is what C's complex functions give.
#include "ppy.h"

#include <complex.h>

// The functions are numbered as in cmath.ppy.
double ppy_complex_limit(int64_t function, double real, double imaginary, int wants_imaginary) {
  static double complex (*const functions[])(double complex) = {csqrt, cexp,  clog,   cacos, cacosh,
                                                                casinh, catanh, ccosh, csinh, ctanh};
  double complex result = functions[function](__builtin_complex(real, imaginary));
  return wants_imaginary ? cimag(result) : creal(result);
}
