// The cycle pass: trial deletion over the whole traced pool.
//
// It takes the references among traced objects out of their counts. What still has a count is
// held from outside, and so is all that it reaches. The rest is garbage.
#include "core.h"

#include <stdlib.h>

#define REACHED (1u << 31)

typedef struct {
  ppy_value *items;
  size_t count, capacity;
} stack;

static stack to_scan, garbage;
static size_t examined;

static void push(stack *s, ppy_value v) {
  if (s->count == s->capacity) {
    s->capacity = 2 * s->capacity + 1024;
    if (!(s->items = realloc(s->items, s->capacity * sizeof v))) ppy_fatal("MemoryError");
  }
  s->items[s->count++] = v;
}

static void drop(stack *s) {
  free(s->items);
  *s = (stack){0};
}

static bool is_traced(ppy_value v) {
  return ppy_is_pointer(v) && v && ppy_classes[PPY_HEAD(v)->class_id]->traced &&
         (PPY_HEAD(v)->count & ~REACHED) < PPY_STATIC_COUNT / 2;
}

static void uncount(ppy_value child) {
  if (is_traced(child)) PPY_HEAD(child)->count--;
}

static void recount(ppy_value child) {
  if (is_traced(child)) PPY_HEAD(child)->count++;
}

static void reach(ppy_value child) {
  if (!is_traced(child)) return;
  if (!(PPY_HEAD(child)->count & REACHED)) push(&to_scan, child);
  PPY_HEAD(child)->count = (PPY_HEAD(child)->count + 1) | REACHED;
}

static void uncount_children(ppy_value object) {
  examined++;
  ppy_traverse(object, uncount);
}

static void scan_if_held(ppy_value object) {
  if (PPY_HEAD(object)->count == 0 || PPY_HEAD(object)->count & REACHED) return;
  PPY_HEAD(object)->count |= REACHED;
  ppy_traverse(object, reach);
  while (to_scan.count) ppy_traverse(to_scan.items[--to_scan.count], reach);
}

static void sort_out(ppy_value object) {
  if (PPY_HEAD(object)->count & REACHED) {
    PPY_HEAD(object)->count &= ~REACHED;
  } else {
    push(&garbage, object);
  }
}

// Leaves each piece of garbage with one reference more.
static void find_garbage(void) {
  examined = 0;
  ppy_begin_heap_walk();
  ppy_walk_heap(uncount_children);
  ppy_walk_heap(scan_if_held);
  ppy_walk_heap(sort_out);
  ppy_end_heap_walk();
  for (size_t i = 0; i < garbage.count; i++) {
    ppy_traverse(garbage.items[i], recount);
    PPY_HEAD(garbage.items[i])->count++;
  }
}

static void release_garbage(void) {
  for (size_t i = 0; i < garbage.count; i++) ppy_release(garbage.items[i]);
  garbage.count = 0;
}

int64_t ppy_collect_cycles(void) {
  static bool running;
  if (running) return 0;
  if (ppy_is_destroying()) {
    ppy_request(PPY_WANT_CYCLE_PASS);
    return 0;
  }
  running = true;
  // A finaliser can make garbage reachable again, so what is garbage after them is found anew.
  for (bool finalised = true; finalised;) {
    release_garbage();
    find_garbage();
    finalised = false;
    for (size_t i = 0; i < garbage.count; i++) finalised |= ppy_finalise(garbage.items[i]);
  }
  size_t found = garbage.count;
  for (size_t i = 0; i < found; i++) ppy_clear(garbage.items[i]);
  release_garbage();
  drop(&garbage);
  drop(&to_scan);
  ppy_tidy_heap(examined, found);
  running = false;
  return found;
}

static void gather(ppy_value object) { push(&garbage, ppy_retain(object)); }

// Runs the finalisers of all that is still alive, as the end of a program does.
void ppy_finalise_all(void) {
  if (ppy_heap_has_finalisers || ppy_generators_that_handle) {
    ppy_begin_heap_walk();
    ppy_walk_heap(gather);
    ppy_end_heap_walk();
  } else {
    ppy_walk_side_table(gather);
  }
  stack alive = garbage;
  garbage = (stack){0};
  // Users' finalisers may still write to the library's files.
  for (int library = 0; library <= PPY_LIBRARY_CLASS; library++) {
    for (size_t i = 0; i < alive.count; i++) {
      const ppy_class *cls = ppy_class_of(alive.items[i]);
      if (library || !(cls->flags & PPY_LIBRARY_CLASS) || cls->layout == &ppy_generator_layout) ppy_finalise(alive.items[i]);
    }
  }
  for (size_t i = 0; i < alive.count; i++) ppy_release(alive.items[i]);
  drop(&alive);
}
