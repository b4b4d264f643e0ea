// Binary heaps in lists. A program can see the list, so items move as they do in CPython.
#include "ppy.h"

#include "items.h"

// Whether the item at one position belongs above the item at another; -1 after raising.
PPY_INLINE int outranks(const ppy_list *heap, int64_t length, int64_t one, int64_t other, bool greatest_first) {
  int result = ppy_items_less(heap->items[greatest_first ? other : one], heap->items[greatest_first ? one : other]);
  if (PPY_LIKELY(heap->length == length) || result < 0) return result;
  ppy_raise(PPY_CLASS_RuntimeError, "list changed size during iteration");
  return -1;
}

PPY_INLINE void exchange(ppy_list *heap, int64_t one, int64_t other) {
  ppy_value item = heap->items[one];
  heap->items[one] = heap->items[other];
  heap->items[other] = item;
}

PPY_INLINE void lift(ppy_list *heap, int64_t position, int64_t top, bool greatest_first) {
  for (int64_t length = heap->length; position > top; position = (position - 1) >> 1) {
    if (outranks(heap, length, position, (position - 1) >> 1, greatest_first) <= 0) return;
    exchange(heap, position, (position - 1) >> 1);
  }
}

// Most items belong near the bottom, so going all the way down and then back up compares least.
PPY_INLINE void sink(ppy_list *heap, int64_t top, bool greatest_first) {
  int64_t length = heap->length, position = top;
  for (int64_t child; (child = 2 * position + 1) < length; position = child) {
    if (child + 1 < length) {
      int left_wins = outranks(heap, length, child, child + 1, greatest_first);
      if (left_wins < 0) return;
      child += !left_wins;
    }
    exchange(heap, position, child);
  }
  lift(heap, position, top, greatest_first);
}

// The position is in range.
void ppy_heap_sink(ppy_value heap, int64_t position, int greatest_first) {
  if (greatest_first) {
    sink(PPY_AS(ppy_list, heap), position, true);
  } else {
    sink(PPY_AS(ppy_list, heap), position, false);
  }
}

void ppy_heap_push(ppy_value heap, ppy_value item, int greatest_first) {
  ppy_list_append(heap, ppy_retain(item));
  if (!ppy_failed()) lift(PPY_AS(ppy_list, heap), ppy_list_length(heap) - 1, 0, greatest_first);
}

// Takes over the item, and returns the one that it displaces from the top of a heap that is not empty.
static ppy_value displace_top(ppy_value heap, ppy_value item, int greatest_first) {
  ppy_value top = ppy_list_item(heap, 0);
  PPY_AS(ppy_list, heap)->items[0] = item;
  ppy_heap_sink(heap, 0, greatest_first);
  if (!ppy_failed()) return top;
  ppy_release(top);
  return PPY_NULL;
}

ppy_value ppy_heap_replace(ppy_value heap, ppy_value item, int greatest_first) {
  if (!ppy_list_length(heap)) return ppy_raise(PPY_CLASS_IndexError, "index out of range");
  return displace_top(heap, ppy_retain(item), greatest_first);
}

ppy_value ppy_heap_pop(ppy_value heap, int greatest_first) {
  if (!ppy_list_length(heap)) return ppy_raise(PPY_CLASS_IndexError, "index out of range");
  ppy_value last = ppy_list_pop_last(heap);
  return ppy_list_length(heap) ? displace_top(heap, last, greatest_first) : last;
}
