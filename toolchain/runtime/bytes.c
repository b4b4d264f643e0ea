// The storage of bytes and byte arrays.
#include "ppy.h"

#include "hash_memo.h"
#include "text.h"

static size_t bytes_size(int64_t length) { return sizeof(ppy_bytes) + length + 1; }

#define LONG_BYTES 256
static ppy_hash_memo hashes[PPY_MEMO_SIZE];

static void free_bytes(ppy_value v) {
  if (ppy_bytes_length(v) > LONG_BYTES) ppy_forget_hash(hashes, v);
  ppy_free((void *)v, bytes_size(ppy_bytes_length(v)));
}

static int64_t hash_data(ppy_value v) { return ppy_hash_bytes(PPY_AS(ppy_bytes, v)->data, ppy_bytes_length(v)); }

int64_t ppy_bytes_hash(ppy_value v) { return ppy_bytes_length(v) > LONG_BYTES ? ppy_remembered_hash(hashes, v, hash_data) : hash_data(v); }

// Takes bytes or byte arrays.
int ppy_bytes_compare(ppy_value a, ppy_value b, int64_t comparison) {
  ppy_text left = ppy_view(a), right = ppy_view(b);
  if (left.length != right.length && (comparison == PPY_EQ || comparison == PPY_NE)) return comparison == PPY_NE;
  int order = memcmp(left.data, right.data, left.length < right.length ? left.length : right.length);
  return ppy_order_satisfies(order ? order : left.length - right.length, comparison);
}

static int compare_bytes(ppy_value a, ppy_value b, int comparison) { return ppy_bytes_compare(a, b, comparison); }

static void clear_bytearray(ppy_value v) {
  ppy_bytearray *array = PPY_AS(ppy_bytearray, v);
  if (array->data) ppy_free(array->data - array->skipped, array->skipped + array->capacity);
  array->data = 0;
  array->length = array->capacity = array->skipped = 0;
}

const ppy_layout ppy_bytes_layout = {.clear = free_bytes, .hash = ppy_bytes_hash, .compare = compare_bytes};
const ppy_layout ppy_bytearray_layout = {
    .size = sizeof(ppy_bytearray), .starts_zeroed = true, .clear = clear_bytearray, .compare = compare_bytes};

ppy_value ppy_bytes_new(const void *data, int64_t length) {
  if (length > PPY_MAX_TEXT_LENGTH) return ppy_raise_no_memory();
  ppy_bytes *bytes = ppy_new_plain(PPY_CLASS_bytes, bytes_size(length));
  if (!bytes) return PPY_NULL;
  bytes->length = length;
  bytes->data[length] = 0;
  if (data) ppy_copy_bytes(bytes->data, data, length);
  return (ppy_value)bytes;
}

ppy_value ppy_bytes_of_kind(uint32_t kind, const uint8_t *data, int64_t length) {
  if (kind == PPY_CLASS_bytes) return ppy_bytes_new(data, length);
  ppy_value array = ppy_instance_alloc(&ppy_native_classes[PPY_CLASS_bytearray]);
  if (!ppy_bytearray_set_length(array, length)) {
    ppy_release(array);
    return PPY_NULL;
  }
  if (data) ppy_copy_bytes(PPY_AS(ppy_bytearray, array)->data, data, length);
  return array;
}

// A copy of a range of bytes or of a byte array, as an instance of bytes or of a subclass.
ppy_value ppy_bytes_as_class(ppy_value cls, ppy_value source, int64_t start, int64_t end) {
  uint32_t id = ppy_subclass_id(cls, PPY_CLASS_bytes);
  ppy_value copy = id ? ppy_bytes_new(ppy_view(source).data + start, end - start) : PPY_NULL;
  if (copy) PPY_HEAD(copy)->class_id = id;
  return copy;
}

ppy_value ppy_bytes_concat(ppy_value a, ppy_value b) {
  ppy_text left = ppy_view(a), right = ppy_view(b), result = ppy_draft(left.kind, left.length + right.length, 0);
  if (result.value) ppy_copy_text(result, ppy_copy_text(result, 0, left, 0, left.length), right, 0, right.length);
  return result.value;
}

// The table has 256 bytes.
ppy_value ppy_bytes_translate(ppy_value value, ppy_value table) {
  ppy_text bytes = ppy_view(value), result = ppy_draft(bytes.kind, bytes.length, 0);
  const uint8_t *mapping = ppy_bytes_data(table);
  for (int64_t i = 0; i < result.length; i++) result.data[i] = mapping[bytes.data[i]];
  return result.value;
}

static bool may_resize(const ppy_bytearray *array) {
  if (array->exports) ppy_raise(PPY_CLASS_BufferError, "Existing exports of data: object cannot be re-sized");
  return array->exports == 0;
}

static bool move_to_block(ppy_bytearray *array, int64_t capacity) {
  uint8_t *block = array->data;
  if (array->skipped) {
    block = memmove(array->data - array->skipped, array->data, array->length);
    array->data = block;
    array->capacity += array->skipped;
    array->skipped = 0;
  }
  block = ppy_resize(block, array->capacity, capacity);
  if (!block) return false;
  array->data = block;
  array->capacity = capacity;
  return true;
}

bool ppy_bytearray_set_length(ppy_value v, int64_t length) {
  ppy_bytearray *array = PPY_AS(ppy_bytearray, v);
  if (length == array->length) return true;
  if (!may_resize(array)) return false;
  if (length > PPY_MAX_TEXT_LENGTH) return ppy_raise_no_memory();
  int64_t block_size = array->skipped + array->capacity;
  if (length > array->capacity) {
    int64_t grown = array->length + array->length / 2 + 16;
    if (!move_to_block(array, length > grown ? length : grown)) return false;
  } else if (block_size > 1 << 18 && length < block_size / 4) {
    array->length = length;
    return move_to_block(array, 2 * length + 16);
  }
  array->length = length;
  return true;
}

// New bytes are zero.
void ppy_bytearray_resize(ppy_value v, int64_t length) {
  ppy_bytearray *array = PPY_AS(ppy_bytearray, v);
  int64_t before = array->length;
  if (ppy_bytearray_set_length(v, length) && length > before) memset(array->data + before, 0, length - before);
}

// Appends bytes, a byte array (maybe itself) or a str of Latin-1, and gives the new length.
int64_t ppy_bytearray_extend(ppy_value v, ppy_value source) {
  ppy_bytearray *array = PPY_AS(ppy_bytearray, v);
  int64_t before = array->length, count = ppy_bytes_length(source);
  if (PPY_LIKELY(before + count <= array->capacity && array->exports == 0)) array->length += count;
  else if (!ppy_bytearray_set_length(v, before + count)) return -1;
  if (count) ppy_copy_bytes(array->data + before, ppy_view(source).data, count);
  return before + count;
}

// Replaces the bytes between two positions in range by those of another object.
void ppy_bytearray_splice(ppy_value v, int64_t start, int64_t end, ppy_value source) {
  ppy_bytearray *array = PPY_AS(ppy_bytearray, v);
  ppy_text items = ppy_view(source);
  int64_t growth = items.length - (end - start), tail = array->length - end;
  if (growth != 0 && !may_resize(array)) return;
  if (growth < 0 && start == 0) {
    array->data -= growth;
    array->skipped -= growth;
    array->capacity += growth;
    array->length += growth;
  } else if (growth != 0) {
    if (growth > 0 && !ppy_bytearray_set_length(v, array->length + growth)) return;
    memmove(array->data + end + growth, array->data + end, tail);
    if (growth < 0 && !ppy_bytearray_set_length(v, array->length + growth)) return;
  }
  if (items.length) memcpy(array->data + start, items.data, items.length);
}

// Stores the source's bytes `step` apart, all in range.
void ppy_bytearray_scatter(ppy_value array, int64_t start, int64_t step, ppy_value source) {
  ppy_text items = ppy_view(source);
  uint8_t *data = PPY_AS(ppy_bytearray, array)->data;
  for (int64_t i = 0; i < items.length; i++) data[start + i * step] = items.data[i];
}

void ppy_bytearray_add_exports(ppy_value array, int64_t change) { PPY_AS(ppy_bytearray, array)->exports += change; }

// The number of `size` bytes, in the machine's order, at an offset in range.
ppy_value ppy_bytes_load_int(ppy_value bytes, int64_t offset, int64_t size, int is_signed) {
  if (size == 1 && !is_signed) return ppy_small(ppy_bytes_data(bytes)[offset]);
  uint64_t bits = 0;
  memcpy(&bits, ppy_bytes_data(bytes) + offset, size);
  int unused = 64 - 8 * size;
  return is_signed ? ppy_int_from_i64((int64_t)(bits << unused) >> unused) : ppy_int_from_u64(bits);
}

double ppy_bytes_load_float(ppy_value bytes, int64_t offset, int64_t size) {
  union { float single; double full; } number;
  memcpy(&number, ppy_bytes_data(bytes) + offset, size);
  return size == 4 ? number.single : number.full;
}

void ppy_bytearray_store_float(ppy_value array, int64_t offset, int64_t size, double value) {
  float single = (float)value;
  memcpy(ppy_bytes_data(array) + offset, size == 4 ? (void *)&single : (void *)&value, size);
}
