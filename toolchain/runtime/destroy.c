// The end of an object: its finaliser, its references and its memory.
#include "core.h"

#include <stdlib.h>

// Objects below this depth wait in a list, so that freeing a long chain does not recurse.
#define MAX_DEPTH 200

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

static __attribute__((noinline)) void destroy_holder(ppy_value object) {
  const ppy_class *cls = ppy_classes[PPY_HEAD(object)->class_id];
  if (PPY_UNLIKELY(depth >= MAX_DEPTH)) return postpone(object);
  depth++;
  if (cls->plain_release) {
    ppy_value *field = &PPY_FIELD(object, 1), *end = field + cls->field_count;
    for (; field < end; field++) ppy_release_nullable(*field);
    ppy_free_traced((void *)object, cls->size);
  } else if (cls->hook_release) {
    cls->layout->clear(object);
    if (cls->size) ppy_pool_free(cls->traced, (void *)object, cls->size);
  } else {
    destroy_unusual(object, cls);
  }
  if (--depth == 0 && PPY_UNLIKELY(waiting_count)) destroy_waiting();
}

void ppy_destroy(ppy_value object) {
  // Strings die most often, and hold nothing.
  if (PPY_HEAD(object)->class_id == PPY_CLASS_str) ppy_str_free(object);
  else destroy_holder(object);
}

// An object on its way out has a count of zero and still holds references.
bool ppy_is_destroying(void) { return depth > 0; }
