// The end of an object: its finaliser, its references and its memory.
#include "core.h"

#include <stdlib.h>

// Objects below this depth wait in a list, so that freeing a long chain does not recurse.
#define MAX_DEPTH 200
// A longer tuple may have a hash to forget.
#define SHORT_TUPLE 8

bool ppy_finalisers_exist, ppy_heap_has_finalisers, ppy_finalisers_stopped;

static int depth;
static ppy_value *waiting;
static size_t waiting_count, waiting_capacity;

void ppy_traverse(ppy_value object, ppy_visitor visit) {
  const ppy_class *cls = ppy_classes[PPY_HEAD(object)->class_id];
  for (int i = 0; i < cls->field_count; i++) visit(PPY_FIELD(object, cls->first_field + i));
  if (cls->layout->traverse) cls->layout->traverse(object, visit);
  const ppy_side_entry *side = cls->has_side_attributes ? ppy_side_find(object) : NULL;
  if (side) visit(side->attributes);
}

// Drops the references that can be changed, of which every cycle has one.
void ppy_clear(ppy_value object) {
  const ppy_class *cls = ppy_classes[PPY_HEAD(object)->class_id];
  if (cls->has_side_attributes) {
    ppy_side_entry *side = ppy_side_find(object);
    if (side) ppy_replace(&side->attributes, PPY_NULL);
  }
  for (int i = 0; i < cls->field_count; i++) ppy_replace(&PPY_FIELD(object, cls->first_field + i), PPY_NULL);
  if (cls->size && cls->layout->clear) cls->layout->clear(object);
  if (cls->layout == &ppy_generator_layout) ppy_generator_drop_frame(PPY_AS(ppy_generator, object));
}

static bool must_close(ppy_value object, const ppy_class *cls) {
  const ppy_generator *generator = PPY_AS(ppy_generator, object);
  return cls->layout == &ppy_generator_layout && generator->code->handles && generator->state > PPY_UNSTARTED;
}

bool ppy_finalise(ppy_value object) {
  ppy_class *cls = ppy_classes[PPY_HEAD(object)->class_id];
  if (ppy_finalisers_stopped || !(cls->slots[PPY_SLOT_del] || must_close(object, cls))) return false;
  ppy_side_entry *side = ppy_side_add(object);
  if (side->finalised) return false;
  side->finalised = true;
  ppy_value pending = ppy_catch();
  ppy_value result = cls->slots[PPY_SLOT_del] ? ppy_call_slot1(cls->slots[PPY_SLOT_del], object) : PPY_SUPPORT("close_dropped", object);
  if (!result) {
    ppy_value error = ppy_catch();
    result = PPY_SUPPORT("report_ignored", object, error);
    ppy_release(error);
  }
  ppy_release_nullable(result);
  ppy_replace(&ppy_pending, pending);
  return true;
}

static void destroy_unusual(ppy_value object, const ppy_class *cls) {
  if (cls->slots[PPY_SLOT_del] || must_close(object, cls)) {
    PPY_HEAD(object)->count = 1;
    ppy_finalise(object);
    if (--PPY_HEAD(object)->count) return;
  }
  if (cls->has_side_attributes) ppy_side_remove(object);
  for (int i = 0; i < cls->field_count; i++) ppy_replace(&PPY_FIELD(object, cls->first_field + i), PPY_NULL);
  if (cls->layout->clear) cls->layout->clear(object);
  if (cls->size) ppy_pool_free(cls->traced, (void *)object, cls->size);
}

static PPY_COLD void postpone(ppy_value object) {
  if (waiting_count == waiting_capacity) {
    waiting_capacity = 2 * waiting_capacity + 16;
    if (!(waiting = realloc(waiting, waiting_capacity * sizeof *waiting))) ppy_fatal("MemoryError");
  }
  waiting[waiting_count++] = object;
}

static PPY_COLD void destroy_waiting(void) {
  depth++;
  while (waiting_count) ppy_destroy(waiting[--waiting_count]);
  depth--;
}

PPY_INLINE void leave_level(void) {
  if (--depth == 0 && PPY_UNLIKELY(waiting_count)) destroy_waiting();
}

static __attribute__((noinline)) void destroy_holder(ppy_value object, const ppy_class *cls) {
  if (PPY_UNLIKELY(depth >= MAX_DEPTH)) return postpone(object);
  depth++;
  if (cls->hook_release) {
    cls->layout->clear(object);
    if (cls->size) ppy_pool_free(cls->traced, (void *)object, cls->size);
  } else {
    destroy_unusual(object, cls);
  }
  leave_level();
}

// Releases an object's words from one on, forwards or backwards, and frees it.
static __attribute__((noinline)) void destroy_words(ppy_value object, size_t size, ppy_value *word, ppy_value *end, int step) {
  bool is_too_deep = ++depth >= MAX_DEPTH;
  for (; word != end; word += step) {
    if (PPY_UNLIKELY(is_too_deep) && *word && ppy_is_pointer(*word) && PPY_HEAD(*word)->count == 1) {
      PPY_HEAD(*word)->count = 0;
      postpone(*word);
    } else {
      ppy_release_nullable(*word);
    }
  }
  ppy_free_traced((void *)object, size);
  leave_level();
}

// The same without a frame, for as long as nothing else dies.
PPY_INLINE void destroy_plain(ppy_value object, size_t size, ppy_value *word, ppy_value *end, int step) {
  for (; word != end; word += step) {
    if (!ppy_is_pointer(*word) || !*word) continue;
    ppy_check_alive(*word);
    if (PPY_HEAD(*word)->count == 1) return destroy_words(object, size, word, end, step);
    PPY_HEAD(*word)->count--;
  }
  ppy_free_traced((void *)object, size);
}

void ppy_destroy(ppy_value object) {
  uint32_t id = PPY_HEAD(object)->class_id;
  if (id == PPY_CLASS_str) return ppy_str_free(object);
  if (id == PPY_CLASS_tuple && ppy_tuple_length(object) <= SHORT_TUPLE) {
    ppy_tuple *tuple = PPY_AS(ppy_tuple, object);
    return destroy_plain(object, sizeof *tuple + tuple->length * sizeof(ppy_value), tuple->items + tuple->length - 1, tuple->items - 1, -1);
  }
  const ppy_class *cls = ppy_classes[id];
  if (cls->plain_release) return destroy_plain(object, cls->size, &PPY_FIELD(object, 1), &PPY_FIELD(object, 1 + cls->field_count), 1);
  if (id == PPY_CLASS_int) return cls->layout->clear(object);
  destroy_holder(object, cls);
}

// An object on its way out has a count of zero and still holds references.
bool ppy_is_destroying(void) { return depth > 0; }
