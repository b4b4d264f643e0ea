// What floats need beyond the machine's arithmetic.
#pragma once

#include "heap.h"

extern const ppy_layout ppy_float_layout;

// Python's // and %, for a divisor that is not zero.
double ppy_float_floordiv(double a, double b);
double ppy_float_mod(double a, double b);
