// The inner loops of limbs.c for x86-64, where compilers do not keep a carry in the processor's flag.
// Each takes a positive number of rounds of four limbs.
#pragma once

#include "limbs.h"

#define FOUR_LIMBS(step) step(0, low, high) step(8, high, low) step(16, low, high) step(24, high, low)
#define ADVANCE(pointer) "lea 32(%[" #pointer "]), %[" #pointer "]\n"

#define ADD_STEP(at, x, y) "mov " #at "(%[a]), %[word]\n adc " #at "(%[b]), %[word]\n mov %[word], " #at "(%[result])\n"
#define SUB_STEP(at, x, y) "mov " #at "(%[a]), %[word]\n sbb " #at "(%[b]), %[word]\n mov %[word], " #at "(%[result])\n"

#define DEFINE_CARRY_CHAIN(name, step)                                                                         \
  PPY_INLINE limb name(limb *result, const limb *a, const limb *b, int64_t rounds) {                           \
    limb word;                                                                                                 \
    __asm__ volatile("clc\n 1:" FOUR_LIMBS(step) ADVANCE(a) ADVANCE(b) ADVANCE(result)                         \
                     "dec %[rounds]\n jnz 1b\n adc $0, %[rounds]"                                              \
                     : [result] "+r"(result), [a] "+r"(a), [b] "+r"(b), [rounds] "+r"(rounds), [word] "=&r"(word) \
                     :                                                                                         \
                     : "cc", "memory");                                                                        \
    return rounds;                                                                                             \
  }

DEFINE_CARRY_CHAIN(add_rounds, ADD_STEP)
DEFINE_CARRY_CHAIN(sub_rounds, SUB_STEP)

// Whether the processor has BMI2 and ADX, which the loops below need. Asking is slow in a virtual machine.
PPY_INLINE bool has_two_carries(void) {
  static int answer;
  if (PPY_UNLIKELY(answer == 0)) {
    unsigned leaf = 0, features, c = 0, d;
    __asm__ volatile("cpuid" : "+a"(leaf), "=b"(features), "+c"(c), "=d"(d));
    bool has_leaf = leaf >= 7;
    leaf = 7, c = 0;
    __asm__ volatile("cpuid" : "+a"(leaf), "=b"(features), "+c"(c), "=d"(d));
    answer = has_leaf && features >> 8 & 1 && features >> 19 & 1 ? 1 : -1;
  }
  return answer > 0;
}

// A product's top limb waits in one of two registers, in turn, for the next step. The products are joined through
// the carry flag, and added to the result through the overflow flag.
#define PRODUCT(at, waiting, next) "mulx " #at "(%[a]), %[word], %[" #next "]\n adcx %[" #waiting "], %[word]\n"
#define STORE(at) "mov %[word], " #at "(%[result])\n"
#define ACCUMULATE(at) "adox " #at "(%[result]), %[word]\n" STORE(at)
#define SCALE_STEP(at, waiting, next) PRODUCT(at, waiting, next) STORE(at)
#define ADD_SCALED_STEP(at, waiting, next) PRODUCT(at, waiting, next) ACCUMULATE(at)
// result - product is the complement of (the complement of result) + product.
#define SUB_SCALED_STEP(at, waiting, next)                                                      \
  PRODUCT(at, waiting, next) "mov " #at "(%[result]), %[" #waiting "]\n not %[" #waiting "]\n"  \
  "adox %[" #waiting "], %[word]\n not %[word]\n" STORE(at)

// Counting down the quick way clears the overflow flag.
#define REPEAT "dec %[rounds]\n jnz 1b\n"
#define REPEAT_KEEPING_FLAGS "lea -1(%[rounds]), %[rounds]\n jrcxz 2f\n jmp 1b\n 2:"

#define DEFINE_SCALING(name, step, repeat)                                                                        \
  PPY_INLINE limb name(limb *result, const limb *a, int64_t rounds, limb factor, limb low) {                    \
    limb word, high;                                                                                            \
    __asm__ volatile("xor %k[word], %k[word]\n 1:" FOUR_LIMBS(step) ADVANCE(a) ADVANCE(result)                  \
                     repeat "adcx %[rounds], %[low]\n adox %[rounds], %[low]"                                   \
                     : [result] "+&r"(result), [a] "+&r"(a), [rounds] "+&c"(rounds), [low] "+&r"(low),          \
                       [word] "=&r"(word), [high] "=&r"(high)                                                   \
                     : "d"(factor)                                                                              \
                     : "cc", "memory");                                                                         \
    return low;                                                                                                 \
  }

DEFINE_SCALING(scale_rounds, SCALE_STEP, REPEAT)
DEFINE_SCALING(add_scaled_rounds, ADD_SCALED_STEP, REPEAT_KEEPING_FLAGS)
DEFINE_SCALING(sub_scaled_rounds, SUB_SCALED_STEP, REPEAT_KEEPING_FLAGS)
