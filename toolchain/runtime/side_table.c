// What few objects have, kept apart from them: attributes that are not fields, and whether the
// finaliser has run. It is an open hash table by address.
#include "core.h"

#include <stdlib.h>

static ppy_side_entry *entries;
static size_t capacity, used;

static size_t home(ppy_value object) { return (object * 0x9e3779b97f4a7c15) >> 32 & (capacity - 1); }

static ppy_side_entry *probe(ppy_value object) {
  size_t i = home(object);
  while (entries[i].object && entries[i].object != object) i = (i + 1) & (capacity - 1);
  return &entries[i];
}

ppy_side_entry *ppy_side_find(ppy_value object) {
  ppy_side_entry *entry = used ? probe(object) : NULL;
  return entry && entry->object ? entry : NULL;
}

static void grow(void) {
  ppy_side_entry *old = entries;
  size_t old_capacity = capacity;
  capacity = capacity ? 2 * capacity : 64;
  if (!(entries = calloc(capacity, sizeof *entries))) ppy_fatal("MemoryError");
  for (size_t i = 0; i < old_capacity; i++) {
    if (old[i].object) *probe(old[i].object) = old[i];
  }
  free(old);
}

ppy_side_entry *ppy_side_add(ppy_value object) {
  if (2 * used >= capacity) grow();
  ppy_side_entry *entry = probe(object);
  if (!entry->object) {
    ppy_class *cls = ppy_class_of(object);
    ppy_member_epoch += !cls->has_side_attributes;
    cls->has_side_attributes = true;
    cls->plain_release = cls->hook_release = false;
    *entry = (ppy_side_entry){object};
    used++;
  }
  return entry;
}

void ppy_side_remove(ppy_value object) {
  ppy_side_entry *entry = ppy_side_find(object);
  if (!entry) return;
  ppy_value attributes = entry->attributes;
  size_t mask = capacity - 1, hole = entry - entries;
  for (size_t i = (hole + 1) & mask; entries[i].object; i = (i + 1) & mask) {
    if (((i - home(entries[i].object)) & mask) >= ((i - hole) & mask)) {
      entries[hole] = entries[i];
      hole = i;
    }
  }
  entries[hole] = (ppy_side_entry){0};
  used--;
  ppy_release_nullable(attributes);
}

void ppy_walk_side_table(ppy_visitor visit) {
  for (size_t i = 0; i < capacity; i++) {
    if (entries[i].object) visit(entries[i].object);
  }
}

void ppy_side_clear_all(void) {
  while (used) {
    for (size_t i = 0; i < capacity; i++) {
      if (entries[i].object) ppy_side_remove(entries[i].object);
    }
  }
}

ppy_value ppy_side_attribute(ppy_value object, ppy_value name) {
  const ppy_side_entry *entry = ppy_class_of(object)->has_side_attributes ? ppy_side_find(object) : NULL;
  return entry && entry->attributes ? ppy_dict_find(entry->attributes, name) : PPY_MISSING;
}
