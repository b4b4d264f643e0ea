// The storage, hash and order of tuples.
#include "ppy.h"

#include "hash_memo.h"
#include "items.h"

#define TUPLE(v) PPY_AS(ppy_tuple, v)

ppy_tuple ppy_empty_tuple = {PPY_STATIC_HEAD(PPY_CLASS_tuple), 0};

// A tuple whose items are for the caller to fill, or NULL.
PPY_INLINE ppy_tuple *allocate(int64_t length) {
  return length ? ppy_tuple_alloc(PPY_CLASS_tuple, length) : TUPLE(ppy_retain((ppy_value)&ppy_empty_tuple));
}

ppy_value ppy_tuple_from(int64_t length, const ppy_value *items) {
  ppy_tuple *self = allocate(length);
  if (self) ppy_copy_items(self->items, items, length);
  return (ppy_value)self;
}

// The source is a list or a tuple.
ppy_value ppy_tuple_of(ppy_value source) { return ppy_tuple_from(ppy_sequence_length(source), ppy_sequence_items(source)); }

ppy_value ppy_tuple_of_class(ppy_value cls, ppy_value source) {
  uint32_t id = ppy_subclass_id(cls, PPY_CLASS_tuple);
  if (!id) return PPY_NULL;
  if (id == PPY_CLASS_tuple) return ppy_tuple_of(source);
  ppy_tuple *self = ppy_tuple_alloc(id, ppy_sequence_length(source));
  if (self) ppy_copy_items(self->items, ppy_sequence_items(source), self->length);
  return (ppy_value)self;
}

ppy_value ppy_tuple_concat(ppy_value left, ppy_value right) {
  const ppy_tuple *a = TUPLE(left), *b = TUPLE(right);
  if (!b->length && a->head.class_id == PPY_CLASS_tuple) return ppy_retain(left);
  if (!a->length && b->head.class_id == PPY_CLASS_tuple) return ppy_retain(right);
  ppy_tuple *self = allocate(a->length + b->length);
  if (!self) return PPY_NULL;
  ppy_copy_items(self->items, a->items, a->length);
  ppy_copy_items(self->items + a->length, b->items, b->length);
  return (ppy_value)self;
}

ppy_value ppy_tuple_repeat(ppy_value tuple, int64_t times) {
  if (times == 1 && ppy_is_exactly(tuple, PPY_CLASS_tuple)) return ppy_retain(tuple);
  int64_t total = ppy_repeated_length(TUPLE(tuple)->length, times);
  ppy_tuple *self = total < 0 ? 0 : allocate(total);
  if (self) ppy_repeat_items(self->items, total, TUPLE(tuple)->items, TUPLE(tuple)->length);
  return (ppy_value)self;
}

ppy_value ppy_tuple_slice(ppy_value tuple, ppy_value start, ppy_value stop, ppy_value step) {
  ppy_span span;
  if (!ppy_span_read(&span, start, stop, step)) return PPY_NULL;
  ppy_span_clip(&span, TUPLE(tuple)->length);
  if (span.step == 1 && span.count == TUPLE(tuple)->length && ppy_is_exactly(tuple, PPY_CLASS_tuple)) return ppy_retain(tuple);
  ppy_tuple *self = allocate(span.count);
  if (self) ppy_copy_span(self->items, TUPLE(tuple)->items, &span);
  return (ppy_value)self;
}

PPY_INLINE int64_t hash_items(ppy_value tuple) {
  const ppy_tuple *self = TUPLE(tuple);
  uint64_t state = PPY_TUPLE_HASH_START;
  for (int64_t i = 0; i < self->length; i++) {
    int64_t hash;
    if (!ppy_known_hash(self->items[i], &hash) && (ppy_poll() || (hash = ppy_hash(self->items[i])) == -1)) return -1;
    state = ppy_tuple_hash_round(state, hash);
  }
  return ppy_tuple_hash_end(state, self->length);
}

#define LONG_TUPLE 32
static ppy_hash_memo hashes[PPY_MEMO_SIZE];

static __attribute__((noinline)) int64_t hash_long(ppy_value tuple) { return ppy_remembered_hash(hashes, tuple, hash_items); }

int64_t ppy_tuple_hash(ppy_value tuple) { return PPY_UNLIKELY(TUPLE(tuple)->length > LONG_TUPLE) ? hash_long(tuple) : hash_items(tuple); }

int ppy_tuple_compare(ppy_value left, ppy_value right, int comparison) {
  const ppy_tuple *a = TUPLE(left), *b = TUPLE(right);
  int64_t shared = a->length < b->length ? a->length : b->length;
  for (int64_t i = 0; i < shared; i++) {
    ppy_value x = a->items[i], y = b->items[i];
    if (x == y) continue;
    if (ppy_is_small(x & y)) return ppy_order_satisfies((int64_t)x < (int64_t)y ? -1 : 1, comparison);
    int same = ppy_poll() ? -1 : ppy_items_same(x, y);
    if (same < 0) return -1;
    if (same) continue;
    return comparison == PPY_EQ || comparison == PPY_NE ? comparison == PPY_NE : ppy_compare_truth(x, y, comparison);
  }
  return ppy_order_satisfies(a->length - b->length, comparison);
}

int ppy_tuple_satisfies(ppy_value left, ppy_value right, int64_t comparison) {
  return ppy_tuple_compare(left, right, comparison);
}

ppy_value ppy_tuple_hash_value(ppy_value tuple) {
  int64_t hash = ppy_tuple_hash(tuple);
  return hash == -1 ? PPY_NULL : ppy_int_from_i64(hash);
}

static void clear(ppy_value tuple) {
  ppy_tuple *self = TUPLE(tuple);
  if (PPY_UNLIKELY(self->length > LONG_TUPLE)) ppy_forget_hash(hashes, tuple);
  for (int64_t i = self->length; i-- > 0;) ppy_release(self->items[i]);
  ppy_free_traced(self, sizeof(ppy_tuple) + self->length * sizeof(ppy_value));
}

static void traverse(ppy_value tuple, ppy_visitor visit) {
  for (int64_t i = 0; i < TUPLE(tuple)->length; i++) visit(TUPLE(tuple)->items[i]);
}

const ppy_layout ppy_tuple_layout = {
    .clear = clear, .traverse = traverse, .hash = ppy_tuple_hash, .compare = ppy_tuple_compare};
