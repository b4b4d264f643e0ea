// The hash of strings and bytes. Both operands of every multiplication are masked with random
// keys, so input that collides in one process does not in the next.
#define _DEFAULT_SOURCE
#include "os_system.h"

#include "ppy.h"

static uint64_t keys[4];

PPY_INLINE uint64_t fold(uint64_t a, uint64_t b) {
  unsigned __int128 product = (unsigned __int128)a * b;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

__attribute__((constructor)) static void choose_keys(void) {
  if (getentropy(keys, sizeof keys) == 0) return;
  // A sandbox may forbid the call; a weak key is better than not starting.
  uint64_t state = (uint64_t)time(0) << 20 ^ getpid() ^ (uint64_t)&state;
  for (int i = 0; i < 4; i++) keys[i] = state = fold(state + i, 0x9e3779b97f4a7c15);
}

PPY_INLINE uint64_t load_half(const uint8_t *data) {
  uint32_t half;
  memcpy(&half, data, sizeof half);
  return half;
}

int64_t ppy_hash_bytes(const uint8_t *data, int64_t size) {
  if (size == 0) return 0;
  uint64_t state = keys[0], first, second;
  if (size >= 8) {
    const uint8_t *last = data + (size > 16 ? size - 16 : 0);
    for (const uint8_t *at = data; at < last; at += 16) {
      state += fold(ppy_load_word(at) ^ keys[1], ppy_load_word(at + 8) ^ state);
    }
    first = ppy_load_word(last);
    second = ppy_load_word(data + size - 8);
  } else if (size >= 4) {
    first = load_half(data);
    second = load_half(data + size - 4);
  } else {
    first = data[0];
    second = data[size >> 1] << 8 | data[size - 1];
  }
  uint32_t hash = fold(fold(first ^ keys[1], second ^ state) ^ keys[2], size ^ keys[3]);
  return hash ? hash : 1;
}
