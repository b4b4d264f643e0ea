// The hash functions of hashlib: MD5 (RFC 1321), SHA-1 and SHA-2 (FIPS 180-4), SHA-3 (FIPS 202) and BLAKE2
// (RFC 7693). A running hash is kept in a bytearray. Words are loaded as on a little-endian machine.
#include "ppy.h"

#include <string.h>

enum { MD5, SHA1, SHA256, SHA512, SHA3, SHAKE, BLAKE2S, BLAKE2B };

typedef struct {
  union {
    uint32_t narrow[8];
    uint64_t wide[25];
    uint8_t bytes[200];
  };
  uint64_t compressed;  // bytes so far
  uint8_t family, block_size, held, last_node;
  uint8_t block[168];
} digest;

// The fractions of the square roots of the first primes. SHA-256 takes their top halves.
static const uint64_t square_roots[16] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1, 0x510e527fade682d1,
    0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179, 0xcbbb9d5dc1059ed8, 0x629a292a367cd507,
    0x9159015a3070dd17, 0x152fecd8f70e5939, 0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7,
    0x47b5481dbefa4fa4,
};

// The same of their cube roots.
static const uint64_t cube_roots[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc, 0x3956c25bf348b538,
    0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118, 0xd807aa98a3030242, 0x12835b0145706fbe,
    0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2, 0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235,
    0xc19bf174cf692694, 0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5, 0x983e5152ee66dfab,
    0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4, 0xc6e00bf33da88fc2, 0xd5a79147930aa725,
    0x06ca6351e003826f, 0x142929670a0e6e70, 0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed,
    0x53380d139d95b3df, 0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30, 0xd192e819d6ef5218,
    0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8, 0x19a4c116b8d2d0c8, 0x1e376c085141ab53,
    0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8, 0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373,
    0x682e6ff3d6b2b8a3, 0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b, 0xca273eceea26619c,
    0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178, 0x06f067aa72176fba, 0x0a637dc5a2c898a6,
    0x113f9804bef90dae, 0x1b710b35131c471b, 0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc,
    0x431d67c49c100d4c, 0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
};

// The fractions of |sin(1)|, |sin(2)| and so on.
static const uint32_t sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501, 0x698098d8,
    0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340,
    0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87,
    0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c,
    0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039,
    0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92,
    0xffeff47d, 0x85845dd1, 0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
    0xeb86d391,
};

static const uint64_t keccak_rounds[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000, 0x000000000000808b,
    0x0000000080000001, 0x8000000080008081, 0x8000000000008009, 0x000000000000008a, 0x0000000000000088,
    0x0000000080008009, 0x000000008000000a, 0x000000008000808b, 0x800000000000008b, 0x8000000000008089,
    0x8000000000008003, 0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

static const uint8_t keccak_turns[25] = {0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14};

// The order in which each round reads the block, a hexadecimal digit per word.
static const uint64_t blake_orders[10] = {
    0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8, 0x905724afe1bc683d,
    0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0,
};

PPY_INLINE uint32_t right32(uint32_t word, int bits) { return word >> (bits & 31) | word << (-bits & 31); }
PPY_INLINE uint64_t right64(uint64_t word, int bits) { return word >> (bits & 63) | word << (-bits & 63); }
PPY_INLINE uint32_t left32(uint32_t word, int bits) { return right32(word, -bits); }
PPY_INLINE uint64_t left64(uint64_t word, int bits) { return right64(word, -bits); }

static void compress_md5(digest *state, const uint8_t *block) {
  static const uint8_t turns[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  uint32_t words[16], *h = state->narrow, a = h[0], b = h[1], c = h[2], d = h[3];
  memcpy(words, block, sizeof words);
#pragma GCC unroll 80
  for (int i = 0; i < 64; i++) {
    uint32_t mixed = i < 16 ? d ^ (b & (c ^ d)) : i < 32 ? b & d : i < 48 ? b ^ (c ^ d) : c ^ (b | ~d);
    int word = (i < 16 ? i : i < 32 ? 5 * i + 1 : i < 48 ? 3 * i + 5 : 7 * i) % 16;
    // What does not wait for b is added first. The compiler would reorder the sum.
    uint32_t early = a + sines[i] + words[word] + (i / 16 == 1 ? c & ~d : 0);
    __asm__("" : "+r"(early));
    uint32_t fresh = b + left32(early + mixed, turns[i / 16][i % 4]);
    a = d, d = c, c = b, b = fresh;
  }
  h[0] += a, h[1] += b, h[2] += c, h[3] += d;
}

static void compress_sha1(digest *state, const uint8_t *block) {
  static const uint32_t constants[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  uint32_t w[16], *h = state->narrow, a = h[0], b = h[1], c = h[2], d = h[3], e = h[4];
  memcpy(w, block, sizeof w);
#pragma GCC unroll 80
  for (int i = 0; i < 80; i++) {
    w[i % 16] = i < 16 ? __builtin_bswap32(w[i]) : left32(w[(i - 3) % 16] ^ w[(i - 8) % 16] ^ w[(i - 14) % 16] ^ w[i % 16], 1);
    uint32_t mixed = i < 20 ? d ^ (b & (c ^ d)) : i / 20 == 2 ? (b & c) | (d & (b | c)) : b ^ c ^ d;
    uint32_t fresh = left32(a, 5) + mixed + e + constants[i / 20] + w[i % 16];
    e = d, d = c, c = left32(b, 30), b = a, a = fresh;
  }
  h[0] += a, h[1] += b, h[2] += c, h[3] += d, h[4] += e;
}

// `turns` holds the rotations of the standard's two small sigma functions, then those of its two large ones.
#define DEFINE_SHA2(name, bits, member, rounds, ...)                                                      \
  static void name(digest *state, const uint8_t *block) {                                                 \
    static const uint8_t turns[4][3] = {__VA_ARGS__};                                                     \
    uint##bits##_t w[16], v[8];                                                                           \
    memcpy(w, block, sizeof w);                                                                           \
    memcpy(v, state->member, sizeof v);                                                                   \
    for (int i = 0; i < 16; i++) w[i] = __builtin_bswap##bits(w[i]);                                      \
    for (int round = 0; round < rounds; round += 16) {                                                    \
      _Pragma("GCC unroll 16") for (int i = 0; i < 16; i++) {                                                    \
        uint##bits##_t early = w[(i + 1) % 16], late = w[(i + 14) % 16];                                  \
        if (round)                                                                                        \
          w[i] += (right##bits(early, turns[0][0]) ^ right##bits(early, turns[0][1]) ^ early >> turns[0][2]) + \
                  (right##bits(late, turns[1][0]) ^ right##bits(late, turns[1][1]) ^ late >> turns[1][2]) + \
                  w[(i + 9) % 16];                                                                        \
        uint##bits##_t a = v[-i & 7], b = v[(1 - i) & 7], c = v[(2 - i) & 7];                             \
        uint##bits##_t e = v[(4 - i) & 7], f = v[(5 - i) & 7], g = v[(6 - i) & 7];                        \
        uint##bits##_t sum = v[(7 - i) & 7] + w[i] + (cube_roots[round + i] >> (64 - bits)) + (g ^ (e & (f ^ g))) + \
                             (right##bits(e, turns[3][0]) ^ right##bits(e, turns[3][1]) ^ right##bits(e, turns[3][2])); \
        v[(3 - i) & 7] += sum;                                                                            \
        v[(7 - i) & 7] = sum + ((a & b) | (c & (a | b))) +                                                \
                         (right##bits(a, turns[2][0]) ^ right##bits(a, turns[2][1]) ^ right##bits(a, turns[2][2])); \
      }                                                                                                   \
    }                                                                                                     \
    for (int i = 0; i < 8; i++) state->member[i] += v[i];                                                 \
  }

DEFINE_SHA2(compress_sha256, 32, narrow, 64, {7, 18, 3}, {17, 19, 10}, {2, 13, 22}, {6, 11, 25})
DEFINE_SHA2(compress_sha512, 64, wide, 80, {1, 8, 7}, {19, 61, 6}, {28, 34, 39}, {14, 18, 41})

#if defined(__x86_64__) && defined(__clang__)
typedef int quad __attribute__((vector_size(16)));
typedef uint32_t unsigned_quad __attribute__((vector_size(16)));
#define lane_sums(a, b) ((quad)((unsigned_quad)(a) + (unsigned_quad)(b)))

static bool has_sha_instructions(void) {
  static int known;  // one more than the answer; asking is slow in a virtual machine
  if (!known) {
    uint32_t highest = 0, leaf = 7, features, subleaf = 0, unused;
    __asm__("cpuid" : "+a"(highest), "=b"(features), "+c"(subleaf), "=d"(unused));
    subleaf = 0;
    __asm__("cpuid" : "+a"(leaf), "=b"(features), "+c"(subleaf), "=d"(unused));
    known = 1 + (highest >= 7 && features >> 29 & 1);
  }
  return known == 2;
}

// The instructions keep the state as (f, e, b, a) and (h, g, d, c), and take two rounds at a time.
__attribute__((target("sha,sse4.1"))) static void compress_sha256_directly(digest *state, const uint8_t *block) {
  uint32_t *h = state->narrow, words[16];
  memcpy(words, block, sizeof words);
  for (int i = 0; i < 16; i++) words[i] = __builtin_bswap32(words[i]);
  quad w[4], front = {h[5], h[4], h[1], h[0]}, back = {h[7], h[6], h[3], h[2]};
  memcpy(w, words, sizeof w);
#pragma GCC unroll 16
  for (int i = 0; i < 16; i++) {
    quad last = w[(i + 3) % 4], *next = &w[i % 4];
    if (i >= 4) {
      quad middle = __builtin_shufflevector(w[(i + 2) % 4], last, 1, 2, 3, 4);
      *next = __builtin_ia32_sha256msg2(lane_sums(__builtin_ia32_sha256msg1(*next, w[(i + 1) % 4]), middle), last);
    }
    const uint64_t *k = cube_roots + 4 * i;
    quad sums = lane_sums(*next, ((quad){k[0] >> 32, k[1] >> 32, k[2] >> 32, k[3] >> 32}));
    back = __builtin_ia32_sha256rnds2(back, front, sums);
    front = __builtin_ia32_sha256rnds2(front, back, __builtin_shufflevector(sums, sums, 2, 3, 0, 1));
  }
  h[0] += front[3], h[1] += front[2], h[2] += back[3], h[3] += back[2];
  h[4] += front[1], h[5] += front[0], h[6] += back[1], h[7] += back[0];
}
#else
#define has_sha_instructions() false
#define compress_sha256_directly compress_sha256
#endif

static void permute_keccak(uint64_t lanes[25]) {
  for (int round = 0; round < 24; round++) {
    uint64_t columns[5], moved[25];
#pragma GCC unroll 80
    for (int x = 0; x < 5; x++) columns[x] = lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20];
#pragma GCC unroll 80
    for (int i = 0; i < 25; i++) {
      int x = i % 5, y = i / 5;
      uint64_t lane = lanes[i] ^ columns[(x + 4) % 5] ^ left64(columns[(x + 1) % 5], 1);
      moved[y + (2 * x + 3 * y) % 5 * 5] = left64(lane, keccak_turns[i]);
    }
#pragma GCC unroll 80
    for (int i = 0; i < 25; i++) lanes[i] = moved[i] ^ (~moved[i / 5 * 5 + (i + 1) % 5] & moved[i / 5 * 5 + (i + 2) % 5]);
    lanes[0] ^= keccak_rounds[round];
  }
}

#define DEFINE_BLAKE2(name, bits, member, rounds, ...)                                     \
  static void name(digest *state, const uint8_t *block, bool last) {                       \
    static const uint8_t turns[4] = {__VA_ARGS__};                                         \
    uint##bits##_t words[16], v[16];                                                       \
    memcpy(words, block, sizeof words);                                                    \
    for (int i = 0; i < 8; i++) v[i] = state->member[i], v[i + 8] = square_roots[i] >> (64 - bits); \
    v[12] ^= state->compressed;                                                            \
    v[13] ^= (unsigned __int128)state->compressed >> bits;                                 \
    v[14] ^= -(uint64_t)last;                                                              \
    v[15] ^= -(uint64_t)(last && state->last_node);                                        \
    for (int round = 0; round < rounds; round++) {                                         \
      _Pragma("GCC unroll 16") for (int step = 0; step < 16; step++) {                            \
        /* Two steps for each column, then for each diagonal. */                           \
        int a = step / 2 % 4, slant = step / 8;                                            \
        int b = 4 + (a + slant) % 4, c = 8 + (a + 2 * slant) % 4, d = 12 + (a + 3 * slant) % 4; \
        v[a] += v[b] + words[blake_orders[round % 10] >> (60 - 4 * step) & 15];            \
        v[d] = right##bits(v[d] ^ v[a], turns[step % 2 * 2]);                              \
        v[c] += v[d];                                                                      \
        v[b] = right##bits(v[b] ^ v[c], turns[step % 2 * 2 + 1]);                          \
      }                                                                                    \
    }                                                                                      \
    for (int i = 0; i < 8; i++) state->member[i] ^= v[i] ^ v[i + 8];                       \
  }

DEFINE_BLAKE2(compress_blake2s, 32, narrow, 10, 16, 12, 8, 7)
DEFINE_BLAKE2(compress_blake2b, 64, wide, 12, 32, 24, 16, 63)

// The block holds `size` bytes of the message. Only BLAKE2 treats its last block apart.
static void compress(digest *state, const uint8_t *block, int size, bool last) {
  state->compressed += size;
  switch (state->family) {
    case MD5: return compress_md5(state, block);
    case SHA1: return compress_sha1(state, block);
    case SHA256: return has_sha_instructions() ? compress_sha256_directly(state, block) : compress_sha256(state, block);
    case SHA512: return compress_sha512(state, block);
    case BLAKE2S: return compress_blake2s(state, block, last);
    case BLAKE2B: return compress_blake2b(state, block, last);
    default:
      for (int i = 0; i < state->block_size / 8; i++) state->wide[i] ^= ppy_load_word(block + 8 * i);
      permute_keccak(state->wide);
  }
}

static digest *digest_in(ppy_value array) { return (digest *)PPY_AS(ppy_bytearray, array)->data; }

// Starts a hash in an empty bytearray. `parameters` is BLAKE2's parameter block.
void ppy_digest_start(ppy_value array, int64_t family, int64_t digest_size, int64_t block_size, ppy_value parameters,
                      int last_node) {
  static const uint32_t counting[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  if (!ppy_bytearray_set_length(array, sizeof(digest))) return;
  digest *state = digest_in(array);
  *state = (digest){.family = family, .block_size = block_size, .last_node = last_node};
  if (family == MD5 || family == SHA1) memcpy(state->narrow, counting, sizeof counting);
  for (int i = 0; i < 8; i++) {
    if (family == SHA256 || family == BLAKE2S) state->narrow[i] = square_roots[i] >> 32;
    if (family == SHA512 || family == BLAKE2B) state->wide[i] = square_roots[i];
    if (family == SHA256 && digest_size == 28) state->narrow[i] = square_roots[i + 8];
    if (family == SHA512 && digest_size == 48) state->wide[i] = square_roots[i + 8];
  }
  for (int64_t i = 0; i < ppy_bytes_length(parameters); i++) state->bytes[i] ^= ppy_bytes_item(parameters, i);
}

// A full block is held until more follows, since it may be the last.
static void absorb(digest *state, const uint8_t *data, int64_t length) {
  int size = state->block_size;
  while (length > 0) {
    if (state->held == size) compress(state, state->block, size, false), state->held = 0;
    for (; state->held == 0 && length > size; data += size, length -= size) compress(state, data, size, false);
    int64_t taken = length < size - state->held ? length : size - state->held;
    memcpy(state->block + state->held, data, taken);
    state->held += taken, data += taken, length -= taken;
  }
}

void ppy_digest_update(ppy_value array, ppy_value data) {
  absorb(digest_in(array), ppy_bytes_data(data), ppy_bytes_length(data));
}

static void pad_and_compress(digest *state) {
  int size = state->block_size, family = state->family;
  if (family < BLAKE2S) absorb(state, (uint8_t[]){family == SHA3 ? 0x06 : family == SHAKE ? 0x1f : 0x80}, 1);
  memset(state->block + state->held, 0, size - state->held);
  if (family == SHA3 || family == SHAKE) state->block[size - 1] |= 0x80;
  if (family <= SHA512) {
    uint64_t bits = 8 * (state->compressed + state->held - 1);
    if (state->held > size - size / 8) compress(state, state->block, 0, false), memset(state->block, 0, size);
    if (family != MD5) bits = __builtin_bswap64(bits);
    memcpy(state->block + size - 8, &bits, 8);
  }
  compress(state, state->block, state->held, true);
}

// The hash of what has come so far. Only SHAKE's may be longer than its usual size.
ppy_value ppy_digest_finish(ppy_value array, int64_t length) {
  ppy_value result = ppy_bytes_new(0, length);
  if (!result) return PPY_NULL;
  digest state = *digest_in(array);
  pad_and_compress(&state);
  // SHA-1 and SHA-2 write each word with its top byte first.
  int flip = state.family == SHA512 ? 7 : state.family == SHA1 || state.family == SHA256 ? 3 : 0;
  uint8_t *out = PPY_AS(ppy_bytes, result)->data;
  for (int64_t i = 0, place = 0; i < length; i++, place++) {
    if (place == state.block_size) permute_keccak(state.wide), place = 0;
    out[i] = state.bytes[place ^ flip];
  }
  return result;
}

// In a time that depends on the length of `b` alone.
int ppy_digest_equal(ppy_value a, ppy_value b) {
  int64_t length = ppy_bytes_length(b);
  volatile uint8_t difference = ppy_bytes_length(a) != length;
  const volatile uint8_t *left = ppy_bytes_data(difference ? b : a), *right = ppy_bytes_data(b);
  for (int64_t i = 0; i < length; i++) difference |= left[i] ^ right[i];
  return difference == 0;
}
