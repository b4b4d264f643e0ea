// The Mersenne Twister MT19937, whose state the random module keeps in a bytearray.
#include "ppy.h"

#include "bigint.h"

#define WORDS 624
#define OFFSET 397

typedef struct {
  uint32_t words[WORDS], position;
} twister;

PPY_INLINE twister *twister_in(ppy_value state) { return (twister *)PPY_AS(ppy_bytearray, state)->data; }

PPY_INLINE uint32_t twist(uint32_t word, uint32_t next, uint32_t distant) {
  uint32_t joined = (word & 0x80000000) | (next & 0x7fffffff);
  return distant ^ joined >> 1 ^ (-(next & 1) & 0x9908b0df);
}

static __attribute__((noinline)) void refill(twister *t) {
  uint32_t *w = t->words;
  for (int i = 0; i < WORDS - OFFSET; i++) w[i] = twist(w[i], w[i + 1], w[i + OFFSET]);
  for (int i = WORDS - OFFSET; i < WORDS - 1; i++) w[i] = twist(w[i], w[i + 1], w[i + OFFSET - WORDS]);
  w[WORDS - 1] = twist(w[WORDS - 1], w[0], w[OFFSET - 1]);
  t->position = 0;
}

PPY_INLINE uint32_t draw(twister *t) {
  if (PPY_UNLIKELY(t->position >= WORDS)) refill(t);
  uint32_t word = t->words[t->position++];
  word ^= word >> 11;
  word ^= word << 7 & 0x9d2c5680;
  word ^= word << 15 & 0xefc60000;
  return word ^ word >> 18;
}

// From 1 to 64 bits.
PPY_INLINE uint64_t draw_bits(twister *t, int count) {
  uint64_t low = draw(t);
  return count <= 32 ? low >> (32 - count) : (uint64_t)(draw(t) >> (64 - count)) << 32 | low;
}

static int next_to_mix(uint32_t *words, int i) {
  if (i + 1 < WORDS) return i + 1;
  words[0] = words[WORDS - 1];
  return 1;
}

// The key is the 32-bit words of the seed's magnitude.
void ppy_twister_seed(ppy_value state, ppy_value seed) {
  VIEW_INT(key, seed);
  int64_t key_words = key.count ? (view_bit_length(&key) + 31) / 32 : 1;
  uint32_t *w = twister_in(state)->words;
  w[0] = 19650218;
  for (int i = 1; i < WORDS; i++) w[i] = 1812433253 * (w[i - 1] ^ w[i - 1] >> 30) + i;
  int i = 1;
  for (int64_t round = 0; round < WORDS || round < key_words; round++, i = next_to_mix(w, i)) {
    int64_t j = round < key_words ? round : round % key_words;
    w[i] = (w[i] ^ (w[i - 1] ^ w[i - 1] >> 30) * 1664525) + (uint32_t)(key.limbs[j / 2] >> j % 2 * 32) + j;
  }
  for (int round = 1; round < WORDS; round++, i = next_to_mix(w, i))
    w[i] = (w[i] ^ (w[i - 1] ^ w[i - 1] >> 30) * 1566083941) - i;
  w[0] = 0x80000000;
  twister_in(state)->position = WORDS;
}

double ppy_twister_fraction(ppy_value state) {
  twister *t = twister_in(state);
  int64_t high = draw(t) >> 5, low = draw(t) >> 6;
  return (high << 26 | low) * 0x1p-53;
}

// The limit is positive.
int64_t ppy_twister_below(ppy_value state, int64_t limit) {
  int count = 64 - __builtin_clzll(limit);
  for (;;) {
    int64_t candidate = draw_bits(twister_in(state), count);
    if (candidate < limit) return candidate;
  }
}

// The count is not negative.
ppy_value ppy_twister_bits(ppy_value state, int64_t count) {
  if (count <= 64) return int_from_double_limb(count ? draw_bits(twister_in(state), count) : 0, false);
  int64_t limbs = (count - 1) / 64 + 1;
  ppy_bigint *big = ppy_bigint_alloc(limbs);
  if (!big) return PPY_NULL;
  for (int64_t i = 0; i < limbs; i++, count -= 64) big->limbs[i] = draw_bits(twister_in(state), count < 64 ? count : 64);
  return ppy_bigint_finish(big, limbs, false);
}

// The word after the last is the position.
int64_t ppy_twister_word(ppy_value state, int64_t index) { return ((uint32_t *)twister_in(state))[index]; }
void ppy_twister_set_word(ppy_value state, int64_t index, int64_t word) { ((uint32_t *)twister_in(state))[index] = word; }
