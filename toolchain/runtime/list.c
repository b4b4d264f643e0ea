// The storage of lists.
#include "ppy.h"

#include <string.h>

#include "items.h"

#define LIST(v) PPY_AS(ppy_list, v)

static bool set_capacity(ppy_list *self, int64_t capacity) {
  if (capacity > PPY_MAX_ITEMS) return ppy_raise_no_memory();
  size_t size = capacity * sizeof(ppy_value);
  ppy_value *items = self->capacity ? ppy_resize(self->items, self->capacity * sizeof(ppy_value), size) : ppy_alloc(size);
  if (!items) return false;
  self->items = items;
  self->capacity = capacity;
  return true;
}

static bool reserve(ppy_list *self, int64_t length) {
  if (length <= self->capacity) return true;
  int64_t grown = self->capacity < 4 ? 4 : self->capacity < 1024 ? self->capacity * 2 : self->capacity * 3 / 2;
  return set_capacity(self, length > grown ? length : grown);
}

// A list whose items are for the caller to fill, or NULL.
PPY_INLINE ppy_list *allocate(int64_t length) {
  ppy_value *items = 0;
  if (length && !(items = ppy_alloc(length * sizeof(ppy_value)))) return 0;
  ppy_list *self = ppy_new_traced(PPY_CLASS_list, sizeof(ppy_list));
  self->length = self->capacity = length;
  self->items = items;
  return self;
}

ppy_value ppy_list_from(int64_t length, const ppy_value *items) {
  ppy_list *self = allocate(length);
  if (self) ppy_copy_items(self->items, items, length);
  return (ppy_value)self;
}

void ppy_list_clear(ppy_value list) {
  ppy_list *self = LIST(list), old = *self;
  if (!old.capacity) return;
  self->length = self->capacity = 0;
  self->items = 0;
  while (old.length >= PPY_FETCH_FROM) {
    ppy_fetch_ahead(old.items + old.length - 1, -1);
    for (int i = 0; i < PPY_FETCH_BATCH; i++) ppy_release(old.items[--old.length]);
  }
  while (old.length > 0) ppy_release(old.items[--old.length]);
  ppy_free(old.items, old.capacity * sizeof(ppy_value));
}

void ppy_list_grow_and_append(ppy_value list, ppy_value item) {
  ppy_list *self = LIST(list);
  if (reserve(self, self->length + 1)) {
    self->items[self->length++] = item;
  } else {
    ppy_release(item);
  }
}

// The source is a list, maybe this one, or a tuple.
void ppy_list_extend(ppy_value list, ppy_value source) {
  ppy_list *self = LIST(list);
  int64_t count = ppy_sequence_length(source);
  if (!count || !reserve(self, self->length + count)) return;
  ppy_copy_items(self->items + self->length, ppy_sequence_items(source), count);
  self->length += count;
}

void ppy_list_insert(ppy_value list, int64_t index, ppy_value item) {
  ppy_list *self = LIST(list);
  if (!reserve(self, self->length + 1)) return;
  if (index < 0) index += self->length;
  index = index < 0 ? 0 : index > self->length ? self->length : index;
  memmove(self->items + index + 1, self->items + index, (self->length++ - index) * sizeof(ppy_value));
  self->items[index] = ppy_retain(item);
}

// The index is in range.
ppy_value ppy_list_pop_at(ppy_value list, int64_t index) {
  ppy_list *self = LIST(list);
  ppy_value item = self->items[index];
  memmove(self->items + index, self->items + index + 1, (--self->length - index) * sizeof(ppy_value));
  return item;
}

ppy_value ppy_list_copy(ppy_value list) { return ppy_list_from(LIST(list)->length, LIST(list)->items); }

ppy_value ppy_list_concat(ppy_value left, ppy_value right) {
  const ppy_list *a = LIST(left), *b = LIST(right);
  if (!b->length) return ppy_list_copy(left);
  ppy_list *self = allocate(a->length + b->length);
  if (!self) return PPY_NULL;
  ppy_copy_items(self->items, a->items, a->length);
  ppy_copy_items(self->items + a->length, b->items, b->length);
  return (ppy_value)self;
}

ppy_value ppy_list_repeat(ppy_value list, int64_t times) {
  int64_t total = ppy_repeated_length(LIST(list)->length, times);
  ppy_list *self = total < 0 ? 0 : allocate(total);
  if (self) ppy_repeat_items(self->items, total, LIST(list)->items, LIST(list)->length);
  return (ppy_value)self;
}

void ppy_list_reverse(ppy_value list) { ppy_reverse_items(LIST(list)->items, LIST(list)->length); }

void ppy_list_swap_contents(ppy_value left, ppy_value right) {
  ppy_list a = *LIST(left), b = *LIST(right);
  *LIST(left) = (ppy_list){a.head, b.length, b.capacity, b.items};
  *LIST(right) = (ppy_list){b.head, a.length, a.capacity, a.items};
}

ppy_value ppy_list_slice(ppy_value list, ppy_value start, ppy_value stop, ppy_value step) {
  ppy_span span;
  if (!ppy_span_read(&span, start, stop, step)) return PPY_NULL;
  ppy_span_clip(&span, LIST(list)->length);
  ppy_list *self = allocate(span.count);
  if (self) ppy_copy_span(self->items, LIST(list)->items, &span);
  return (ppy_value)self;
}

// Moves the span's items to a new list, so that they are released once this one is whole again.
static ppy_value take_span(ppy_list *self, const ppy_span *span) {
  ppy_list *taken = allocate(span->count);
  for (int64_t i = 0; taken && i < span->count; i++) taken->items[i] = self->items[span->start + i * span->step];
  return (ppy_value)taken;
}

// The source is a tuple or another list.
void ppy_list_assign_slice(ppy_value list, ppy_value start, ppy_value stop, ppy_value step, ppy_value source) {
  ppy_list *self = LIST(list);
  ppy_span span;
  if (!ppy_span_read(&span, start, stop, step)) return;
  ppy_span_clip(&span, self->length);
  int64_t count = ppy_sequence_length(source), growth = count - span.count;
  if (growth && span.step != 1) {
    ppy_raise(PPY_CLASS_ValueError, "attempt to assign sequence of size %d to extended slice of size %d", count, span.count);
    return;
  }
  ppy_value old = reserve(self, self->length + growth) ? take_span(self, &span) : PPY_NULL;
  if (!old) return;
  if (growth) {
    ppy_value *tail = self->items + span.start + span.count;
    memmove(tail + growth, tail, (self->length - span.start - span.count) * sizeof(ppy_value));
    self->length += growth;
  }
  const ppy_value *items = ppy_sequence_items(source);
  for (int64_t i = 0; i < count; i++) self->items[span.start + i * span.step] = ppy_retain(items[i]);
  ppy_release(old);
}

void ppy_list_delete_slice(ppy_value list, ppy_value start, ppy_value stop, ppy_value step) {
  ppy_list *self = LIST(list);
  ppy_span span;
  if (!ppy_span_read(&span, start, stop, step)) return;
  ppy_span_clip(&span, self->length);
  if (!span.count) return;
  if (span.step < 0) {
    span.start += (span.count - 1) * span.step;
    span.step = -span.step;
  }
  ppy_value old = take_span(self, &span);
  if (!old) return;
  for (int64_t removed = span.step == 1 ? span.count : 1; removed <= span.count; removed++) {
    int64_t from = span.start + (removed - 1) * span.step + 1;
    int64_t kept = removed == span.count ? self->length - from : span.step - 1;
    memmove(self->items + from - removed, self->items + from, kept * sizeof(ppy_value));
  }
  self->length -= span.count;
  ppy_release(old);
}

static int compare(ppy_value left, ppy_value right, int comparison) {
  const ppy_list *a = LIST(left), *b = LIST(right);
  bool equality = comparison == PPY_EQ || comparison == PPY_NE;
  if (equality && a->length != b->length) return comparison == PPY_NE;
  if (ppy_poll()) return -1;
  for (int64_t i = 0; i < a->length && i < b->length; i++) {
    int same = ppy_items_same(a->items[i], b->items[i]);
    if (same < 0) return -1;
    if (same) continue;
    if (i >= a->length || i >= b->length) break;
    return equality ? comparison == PPY_NE : ppy_compare_held(a->items[i], b->items[i], comparison);
  }
  return ppy_order_satisfies(a->length - b->length, comparison);
}

int ppy_list_compare(ppy_value left, ppy_value right, int64_t comparison) { return compare(left, right, comparison); }

static void traverse(ppy_value list, ppy_visitor visit) {
  for (int64_t i = 0; i < LIST(list)->length; i++) {
    if (ppy_is_pointer(LIST(list)->items[i])) visit(ppy_list_item_in_turn(list, i));
  }
}

const ppy_layout ppy_list_layout = {
    .size = sizeof(ppy_list), .starts_zeroed = true, .clear = ppy_list_clear, .traverse = traverse, .compare = compare};
