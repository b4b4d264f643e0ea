// Comparing, searching, slicing and repeating, for lists and tuples alike.
#include "ppy.h"

#include "items.h"

void ppy_explain_unhashable(ppy_value key, const char *role) {
  if (!ppy_is_exactly(ppy_pending, PPY_CLASS_TypeError)) return;
  ppy_value error = ppy_catch();
  ppy_raise(PPY_CLASS_TypeError, "cannot use '%T' as a %s (%S)", key, role, error);
  ppy_release(error);
}

int ppy_compare_held(ppy_value a, ppy_value b, int comparison) {
  ppy_retain(a);
  ppy_retain(b);
  int result = ppy_are_exactly(a, b, PPY_CLASS_tuple) ? ppy_tuple_compare(a, b, comparison)
                                                      : ppy_compare_truth(a, b, comparison);
  ppy_release(a);
  ppy_release(b);
  return result;
}

// The first position of an item from start up to stop, which are not negative, or -1.
int64_t ppy_sequence_find(ppy_value sequence, ppy_value item, int64_t start, int64_t stop) {
  for (int64_t i = start;; i++) {
    const ppy_value *items = ppy_sequence_items(sequence);
    int64_t end = stop < ppy_sequence_length(sequence) ? stop : ppy_sequence_length(sequence);
    if (ppy_is_small(item)) {
      while (i < end && items[i] != item && ppy_is_small(items[i])) i++;
    } else if (ppy_is_exactly(item, PPY_CLASS_str)) {
      while (i < end && items[i] != item && ppy_is_exactly(items[i], PPY_CLASS_str) && !ppy_str_equal(items[i], item)) i++;
    }
    if (i >= end) return -1;
    int same = ppy_items_same(items[i], item);
    if (same) return same > 0 ? i : -1;
  }
}

int64_t ppy_repeated_length(int64_t length, int64_t times) {
  if (times <= 0 || length == 0) return 0;
  int64_t total;
  if (!__builtin_mul_overflow(length, times, &total) && total <= PPY_MAX_ITEMS) return total;
  ppy_raise_no_memory();
  return -1;
}

void ppy_repeat_items(ppy_value *target, int64_t total, const ppy_value *source, int64_t length) {
  if (length == 1 && !ppy_is_pointer(source[0])) {
    ppy_value item = source[0];
    for (int64_t i = 0; i < total; i++) target[i] = item;
    return;
  }
  for (int64_t i = 0; i < total; i += length) ppy_copy_items(target + i, source, length);
}

// Leaves *bound as it is for None, and saturates what is beyond the small integers.
static bool read_bound(ppy_value part, int64_t *bound) {
  if (ppy_is_small(part)) {
    *bound = ppy_small_value(part);
    return true;
  }
  if (part == PPY_NONE) return true;
  if (!ppy_class_of(part)->slots[PPY_SLOT_index]) {
    ppy_raise(PPY_CLASS_TypeError, "slice indices must be integers or None or have an __index__ method");
    return false;
  }
  ppy_value n = ppy_index(part);
  if (!n) return false;
  *bound = ppy_is_small(n) ? ppy_small_value(n) : PPY_AS(ppy_bigint, n)->size < 0 ? PPY_SMALL_MIN : PPY_SMALL_MAX;
  ppy_release(n);
  return true;
}

bool ppy_span_read(ppy_span *span, ppy_value start, ppy_value stop, ppy_value step) {
  span->step = 1;
  if (!read_bound(step, &span->step)) return false;
  if (span->step == 0) {
    ppy_raise(PPY_CLASS_ValueError, "slice step cannot be zero");
    return false;
  }
  span->start = span->step > 0 ? 0 : PPY_SMALL_MAX;
  span->stop = span->step > 0 ? PPY_SMALL_MAX : PPY_SMALL_MIN;
  return read_bound(start, &span->start) && read_bound(stop, &span->stop);
}

static int64_t clip_bound(int64_t bound, int64_t length, int64_t lowest) {
  if (bound < 0) bound += length;
  return bound < lowest ? lowest : bound > length + lowest ? length + lowest : bound;
}

void ppy_span_clip(ppy_span *span, int64_t length) {
  bool backward = span->step < 0;
  span->start = clip_bound(span->start, length, -backward);
  span->stop = clip_bound(span->stop, length, -backward);
  int64_t distance = backward ? span->start - span->stop : span->stop - span->start;
  int64_t stride = backward ? -span->step : span->step;
  span->count = distance <= 0 ? 0 : stride == 1 ? distance : (distance - 1) / stride + 1;
}

void ppy_copy_span(ppy_value *target, const ppy_value *source, const ppy_span *span) {
  int64_t count = span->count, step = span->step;
  for (int64_t i = 0, from = span->start; i < count; i++, from += step) target[i] = ppy_retain(source[from]);
}
