// Base64 and checksums, for the binascii module. Each input is bytes or a bytearray.
#include "ppy.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

ppy_value ppy_base64_encode(ppy_value data, int newline) {
  int64_t length = ppy_bytes_length(data);
  ppy_value result = ppy_bytes_new(0, (length + 2) / 3 * 4 + newline);
  if (!result) return PPY_NULL;
  const uint8_t *in = ppy_bytes_data(data);
  uint8_t *out = ppy_bytes_data(result);
  for (; length > 0; length -= 3, in += 3, out += 4) {
    uint32_t group = in[0] << 16 | (length > 1 ? in[1] << 8 : 0) | (length > 2 ? in[2] : 0);
    out[0] = alphabet[group >> 18];
    out[1] = alphabet[group >> 12 & 63];
    out[2] = length > 1 ? alphabet[group >> 6 & 63] : '=';
    out[3] = length > 2 ? alphabet[group & 63] : '=';
  }
  if (newline) *out = '\n';
  return result;
}

// Appends to `out`, and gives NULL or what is wrong. *digits counts the characters that carried data.
static const char *decode_base64(const uint8_t *in, int64_t length, bool strict, uint8_t *out, int64_t *digits) {
  static uint8_t successors[256];  // each digit's value plus one
  if (!successors['/'])
    for (int i = 0; i < 64; i++) successors[(int)alphabet[i]] = i + 1;
  int64_t count = 0, pads = 0;
  uint32_t bits = 0;
  for (int64_t i = 0; i < length; i++) {
    int place = count % 4;
    for (; place == 0 && pads == 0 && i + 4 < length; i += 4, count += 4, out += 3) {
      // A character that is no digit makes the group negative.
      int32_t group = 0;
      for (int j = 0; j < 4; j++) group |= (successors[in[i + j]] - 1) * (1 << (18 - 6 * j));
      if (group < 0) break;
      out[0] = group >> 16, out[1] = group >> 8, out[2] = group;
    }
    if (PPY_LIKELY(successors[in[i]])) {
      if (PPY_UNLIKELY(pads) && strict) return place + pads == 4 ? "Excess data after padding" : "Discontinuous padding not allowed";
      bits = bits << 6 | (successors[in[i]] - 1);
      if (place) *out++ = bits >> (6 - 2 * place);
      count++;
      pads = 0;
    } else if (in[i] != '=') {
      if (strict) return "Only base64 data is allowed";
    } else if (pads++, strict && (place < 2 || place + pads > 4)) {
      if (place == 1) break;
      return i == 0 ? "Leading padding not allowed" : "Excess padding not allowed";
    }
  }
  *digits = count;
  return count % 4 >= 2 && count % 4 + pads < 4 ? "Incorrect padding" : 0;
}

// The bytes; or a str that says what is wrong; or the number of digits, if that leaves one over.
ppy_value ppy_base64_decode(ppy_value data, int strict) {
  int64_t length = ppy_bytes_length(data), digits = 0;
  uint8_t *room = ppy_alloc(length + 1);
  if (!room) return PPY_NULL;
  const char *fault = decode_base64(ppy_bytes_data(data), length, strict, room, &digits);
  ppy_value result = fault             ? ppy_str_from_ascii(fault, __builtin_strlen(fault))
                     : digits % 4 == 1 ? ppy_small(digits)
                                       : ppy_bytes_new(room, digits * 3 / 4);
  ppy_free(room, length + 1);
  return result;
}

// Gives None unless all are hexadecimal digits, of which there is an even number.
ppy_value ppy_hex_decode(ppy_value digits) {
  int64_t length = ppy_bytes_length(digits) / 2;
  ppy_value result = ppy_bytes_new(0, length);
  if (!result) return PPY_NULL;
  static uint8_t successors[256];  // each digit's value plus one
  if (!successors['F'])
    for (int i = 0; i < 16; i++) successors[(int)"0123456789abcdef"[i]] = successors[(int)"0123456789ABCDEF"[i]] = i + 1;
  const uint8_t *in = ppy_bytes_data(digits);
  uint8_t *out = ppy_bytes_data(result);
  int faults = 0;
  for (int64_t i = 0; i < length; i++) {
    int byte = (successors[in[2 * i]] - 1) * 16 | (successors[in[2 * i + 1]] - 1);
    out[i] = byte;
    faults |= byte;
  }
  return faults < 0 ? ppy_release(result), PPY_NONE : result;
}

// Words that lie this many apart have a remainder of their own, so that the processor can overlap their work.
#define STRANDS 4
// remainders[k][b] is that of the byte b with k zero bytes after it.
static uint32_t remainders[8 * STRANDS][256];

PPY_INLINE uint32_t word_remainder(uint64_t word, int zero_words) {
  uint32_t crc = 0;
#pragma GCC unroll 8
  for (int i = 0; i < 8; i++) crc ^= remainders[8 * zero_words + 7 - i][word >> 8 * i & 255];
  return crc;
}

static void fill_remainders(void) {
  for (int byte = 0; byte < 256; byte++) {
    uint32_t rest = byte;
    for (int bit = 0; bit < 8; bit++) remainders[0][byte] = rest = rest >> 1 ^ (-(rest & 1) & 0xedb88320);
  }
  for (int k = 1; k < 8 * STRANDS; k++)
    for (int byte = 0; byte < 256; byte++) remainders[k][byte] = remainders[k - 1][byte] >> 8 ^ remainders[0][remainders[k - 1][byte] & 255];
}

int64_t ppy_crc32(ppy_value data, int64_t start) {
  if (!remainders[0][255]) fill_remainders();
  const uint8_t *in = ppy_bytes_data(data);
  int64_t length = ppy_bytes_length(data);
  uint32_t strands[STRANDS] = {~(uint32_t)start}, crc = 0;
  for (; length >= 16 * STRANDS; length -= 8 * STRANDS, in += 8 * STRANDS) {
#pragma GCC unroll 4
    for (int i = 0; i < STRANDS; i++) strands[i] = word_remainder(ppy_load_word(in + 8 * i) ^ strands[i], STRANDS - 1);
  }
  if (length < 8 * STRANDS) crc = strands[0], strands[0] = 0;
  for (int i = 0; length >= 8; length -= 8, in += 8, i++) crc = word_remainder(ppy_load_word(in) ^ crc ^ (i < STRANDS ? strands[i] : 0), 0);
  for (; length > 0; length--) crc = crc >> 8 ^ remainders[0][(crc ^ *in++) & 255];
  return ~crc;
}

int64_t ppy_crc_ccitt(ppy_value data, int64_t start) {
  const uint8_t *in = ppy_bytes_data(data);
  uint16_t crc = start;
  for (int64_t i = 0; i < ppy_bytes_length(data); i++) {
    uint8_t top = crc >> 8 ^ in[i];
    top ^= top >> 4;
    crc = crc << 8 ^ top << 12 ^ top << 5 ^ top;
  }
  return crc;
}
