// The storage of sets, and the operations between two of them.
#include "ppy.h"

#include <string.h>

#include "items.h"

#define SET(v) PPY_AS(ppy_set, v)
#define SMALLEST_SIZE 8
#define NEIGHBOURS 9

enum { ABSENT = -1, FAILED = -2 };

// The slots to try for a hash: a run of neighbours where the table has room for one, then a jump.
typedef struct {
  uint64_t slot, run_start, run_end, unused_bits, mask;
} probe;

PPY_INLINE void start_run(probe *p, uint64_t slot) {
  p->slot = p->run_start = slot & p->mask;
  p->run_end = p->slot + NEIGHBOURS <= p->mask ? p->slot + NEIGHBOURS : p->slot;
}

PPY_INLINE probe first_probe(const ppy_set *self, int64_t hash) {
  probe p = {.unused_bits = hash, .mask = self->size - 1};
  start_run(&p, hash);
  return p;
}

PPY_INLINE void advance(probe *p) {
  if (p->slot++ < p->run_end) return;
  p->unused_bits >>= 5;
  start_run(p, p->run_start * 5 + 1 + p->unused_bits);
}

// The slot of a key, FAILED, or ABSENT with the slot where it belongs in *vacancy, if there is a table.
PPY_INLINE int64_t locate(const ppy_set *self, ppy_value key, int64_t hash, int64_t *vacancy) {
restart:
  if (!self->size) return ABSENT;
  int64_t reusable = -1;
  for (probe p = first_probe(self, hash);; advance(&p)) {
    ppy_set_entry entry = self->table[p.slot];
    if (entry.key == key) return p.slot;
    if (!entry.key) {
      if (entry.hash) {
        reusable = p.slot;
        continue;
      }
      *vacancy = reusable >= 0 && !self->table[reusable].key ? reusable : (int64_t)p.slot;
      return ABSENT;
    }
    if (entry.hash != hash) continue;
    int same = ppy_keys_same(entry.key, key);
    if (same < 0) return FAILED;
    if (PPY_UNLIKELY((uint64_t)self->size != p.mask + 1 || self->table[p.slot].key != entry.key)) goto restart;
    if (same) return p.slot;
  }
}

static int64_t find(const ppy_set *self, ppy_value key, int64_t hash) {
  int64_t vacancy;
  return locate(self, key, hash, &vacancy);
}

static int contains(const ppy_set *self, ppy_value key, int64_t hash) {
  int64_t slot = find(self, key, hash);
  return slot == FAILED ? -1 : slot >= 0;
}

// The table has no removed slots and no equal key.
PPY_INLINE void place(ppy_set *self, ppy_set_entry entry) {
  probe p = first_probe(self, entry.hash);
  while (self->table[p.slot].key) advance(&p);
  self->table[p.slot] = entry;
}

// The slots with a key, found 64 at a time, since a branch on each would be mispredicted.
typedef struct {
  int64_t next_group, slot;
  uint64_t waiting;
} walk;

// The set may change between two steps.
PPY_INLINE bool step_on(walk *w, const ppy_set *self) {
  do {
    for (; !w->waiting; w->next_group += 64) {
      if (w->next_group >= self->size) return false;
      const ppy_set_entry *group = self->table + w->next_group;
      for (int64_t i = self->size < 64 ? self->size : 64; i-- > 0;) w->waiting = 2 * w->waiting + (group[i].key != PPY_NULL);
    }
    w->slot = w->next_group - 64 + __builtin_ctzll(w->waiting);
    w->waiting &= w->waiting - 1;
  } while (PPY_UNLIKELY(w->slot >= self->size || !self->table[w->slot].key));
  return true;
}

// Moves the keys to the smallest table with more slots than the limit.
static bool rebuild(ppy_set *self, int64_t limit) {
  int64_t size = SMALLEST_SIZE;
  while (size <= limit) size *= 2;
  if (size == SMALLEST_SIZE && self->size == size && self->used == self->length) return true;
  ppy_set_entry *table = ppy_alloc(size * sizeof(ppy_set_entry));
  if (!table) return false;
  ppy_set old = *self;
  self->table = memset(table, 0, size * sizeof(ppy_set_entry));
  self->size = size;
  self->used = self->length;
  for (walk w = {0}; step_on(&w, &old);) place(self, old.table[w.slot]);
  if (old.size) ppy_free(old.table, old.size * sizeof(ppy_set_entry));
  return true;
}

static bool rebuild_roomily(ppy_set *self) { return rebuild(self, self->length * (self->length > 50000 ? 2 : 4)); }

PPY_INLINE bool is_crowded(const ppy_set *self, int64_t extra) {
  return (self->used + extra) * 5 >= ((self->size ? self->size : SMALLEST_SIZE) - 1) * 3;
}

static bool reserve(ppy_set *self, int64_t extra) {
  if (is_crowded(self, extra)) return rebuild(self, (self->length + extra) * 2);
  return self->size || rebuild(self, 0);
}

// Like the other actions on one key, this gives -1 after raising.
PPY_INLINE int add_in_line(ppy_set *self, ppy_value key, int64_t hash) {
  int64_t vacancy = hash & (SMALLEST_SIZE - 1), slot = locate(self, key, hash, &vacancy);
  if (slot != ABSENT) return slot == FAILED ? -1 : 0;
  if (!self->size) {
    rebuild(self, 0);
    vacancy = hash & (SMALLEST_SIZE - 1);
  }
  bool fresh = !self->table[vacancy].hash;
  // Only a failure to grow leaves a table this full, and probing needs a free slot to end at.
  if (PPY_UNLIKELY(fresh && self->used + 2 > self->size)) return ppy_raise_no_memory(), -1;
  self->table[vacancy] = (ppy_set_entry){ppy_retain(key), hash};
  self->length++;
  self->used += fresh;
  return fresh && is_crowded(self, 0) && !rebuild_roomily(self) ? -1 : 0;
}

static int add(ppy_set *self, ppy_value key, int64_t hash) { return add_in_line(self, key, hash); }

static ppy_value take(ppy_set *self, int64_t slot) {
  ppy_value key = self->table[slot].key;
  self->table[slot] = (ppy_set_entry){PPY_NULL, -1};
  self->length--;
  return key;
}

// Whether the key was there.
static int discard(ppy_set *self, ppy_value key, int64_t hash) {
  int64_t slot = find(self, key, hash);
  if (slot < 0) return slot == FAILED ? -1 : 0;
  ppy_release(take(self, slot));
  return 1;
}

static int toggle(ppy_set *self, ppy_value key, int64_t hash) {
  int found = discard(self, key, hash);
  return found ? found : add(self, key, hash);
}

// Applies an action to each key of a set or a dict.
PPY_INLINE void for_each_key(ppy_set *self, ppy_value source, int (*action)(ppy_set *, ppy_value, int64_t)) {
  bool is_dict = ppy_has_layout(source, PPY_CLASS_dict);
  walk w = {.slot = -1};
  while (is_dict ? (w.slot = ppy_dict_seek(source, w.slot + 1)) >= 0 : step_on(&w, SET(source))) {
    ppy_value key = ppy_retain(is_dict ? ppy_dict_key_at(source, w.slot) : ppy_set_key_at(source, w.slot));
    int outcome = action(self, key, is_dict ? PPY_AS(ppy_dict, source)->entries[w.slot].hash : SET(source)->table[w.slot].hash);
    ppy_release(key);
    if (outcome < 0) return;
  }
}

static int64_t hash_contents(const ppy_set *self) {
  uint64_t hash = 0;
  for (int64_t i = 0; i < self->size; i++) {
    uint64_t item = self->table[i].hash;
    if (self->table[i].key) hash ^= (item ^ 89869747 ^ item << 16) * 3644798167u;
  }
  hash ^= ((uint64_t)self->length + 1) * 1927868237;
  hash = (hash ^ hash >> 11 ^ hash >> 25) * 69069 + 907133923;
  return (int64_t)hash == -1 ? 590923713 : (int64_t)hash;
}

static int64_t hash_frozen(ppy_value set) {
  if (!SET(set)->memo) SET(set)->memo = hash_contents(SET(set));
  return SET(set)->memo;
}

ppy_value ppy_frozenset_hash_value(ppy_value set) { return ppy_int_from_i64(hash_frozen(set)); }

// A set may be looked for, as the frozen set that it equals.
PPY_INLINE int64_t hash_to_find(ppy_value key) {
  int64_t hash = ppy_key_hash(key, "set element");
  if (PPY_UNLIKELY(hash == -1) && ppy_has_layout(key, PPY_CLASS_set) && ppy_swallow(PPY_CLASS_TypeError)) {
    return hash_contents(SET(key));
  }
  return hash;
}

// Gives back a key, unless it is a set that would be looked for in that way.
ppy_value ppy_set_require_hashable(ppy_value key) {
  return ppy_has_layout(key, PPY_CLASS_set) && ppy_key_hash(key, "set element") == -1 ? PPY_NULL : ppy_retain(key);
}

int ppy_set_search(ppy_value set, ppy_value key) {
  int64_t vacancy, hash = hash_to_find(key);
  int64_t slot = hash == -1 ? FAILED : locate(SET(set), key, hash, &vacancy);
  return slot == FAILED ? -1 : slot >= 0;
}

static __attribute__((noinline)) int has_made(ppy_value set, int count, const ppy_value *items) {
  ppy_value key = ppy_key_of(count, items);
  int found = ppy_set_contains(set, key);
  ppy_release(key);
  return found;
}

// For a key that ppy_matches_items takes. It calls nothing unless it meets another key of that hash.
PPY_INLINE int has_items(ppy_value set, int64_t hash, int count, const ppy_value *items) {
  if (!SET(set)->size) return 0;
  for (probe p = first_probe(SET(set), hash);; advance(&p)) {
    ppy_set_entry entry = SET(set)->table[p.slot];
    if (entry.hash == hash && entry.key) return PPY_LIKELY(ppy_matches_items(entry.key, count, items)) ? 1 : has_made(set, count, items);
    if (!entry.key && !entry.hash) return 0;
  }
}

PPY_INLINE int has_tuple(ppy_value set, int count, const ppy_value *items) {
  int64_t hash;
  return PPY_LIKELY(ppy_hash_scalars(count, items, &hash)) ? has_items(set, hash, count, items) : has_made(set, count, items);
}

int ppy_set_has(ppy_value set, ppy_value key) {
  if (ppy_is_small(key)) return has_items(set, ppy_small_hash(ppy_small_value(key)), 0, &key);
  return ppy_is_exactly(key, PPY_CLASS_str) ? has_items(set, ppy_str_hash(key), 0, &key) : ppy_set_contains(set, key);
}

int ppy_set_has2(ppy_value set, ppy_value a, ppy_value b) { return has_tuple(set, 2, (ppy_value[]){a, b}); }
int ppy_set_has3(ppy_value set, ppy_value a, ppy_value b, ppy_value c) { return has_tuple(set, 3, (ppy_value[]){a, b, c}); }

void ppy_set_add(ppy_value set, ppy_value key) {
  int64_t hash = ppy_key_hash(key, "set element");
  if (hash != -1) add_in_line(SET(set), key, hash);
}

void ppy_set_add_items(ppy_value set, ppy_value list) {
  for (int64_t i = 0; i < ppy_list_length(list); i++) {
    ppy_value key = ppy_retain(ppy_list_item(list, i));
    int64_t hash = ppy_key_hash(key, "set element");
    int outcome = hash == -1 ? -1 : add_in_line(SET(set), key, hash);
    ppy_release(key);
    if (outcome < 0) return;
  }
}

int ppy_set_discard(ppy_value set, ppy_value key) {
  int64_t hash = hash_to_find(key);
  return hash == -1 ? -1 : discard(SET(set), key, hash);
}

ppy_value ppy_set_pop(ppy_value set) {
  ppy_set *self = SET(set);
  if (!self->length) return ppy_raise(PPY_CLASS_KeyError, "pop from an empty set");
  int64_t slot = ppy_set_seek(set, self->memo & (self->size - 1));
  if (slot < 0) slot = ppy_set_seek(set, 0);
  self->memo = slot + 1;
  return take(self, slot);
}

void ppy_set_swap_contents(ppy_value left, ppy_value right) {
  ppy_set a = *SET(left), b = *SET(right);
  *SET(left) = (ppy_set){a.head, b.length, b.table, b.size, b.used, a.memo};
  *SET(right) = (ppy_set){b.head, a.length, a.table, a.size, a.used, b.memo};
}

void ppy_set_clear(ppy_value set) {
  ppy_set old = *SET(set);
  if (!old.size) return;
  *SET(set) = (ppy_set){.head = old.head, .memo = old.memo};
  // One test passes over both a free slot and a key that is no object, so that the branch can be predicted.
  for (int64_t i = 0; i < old.size; i++) ppy_release(old.table[i].key | !old.table[i].key);
  ppy_free(old.table, old.size * sizeof(ppy_set_entry));
}

void ppy_set_merge(ppy_value set, ppy_value other) {
  ppy_set *self = SET(set);
  const ppy_set *source = SET(other);
  if (self == source || !source->length || !reserve(self, source->length)) return;
  if (self->used) {
    for_each_key(self, other, add);
    return;
  }
  bool same_slots = self->size == source->size && source->used == source->length;
  for (walk w = {0}; step_on(&w, source);) {
    int64_t i = w.slot;
    ppy_retain(source->table[i].key);
    if (same_slots) {
      self->table[i] = source->table[i];
    } else {
      place(self, source->table[i]);
    }
  }
  self->length = self->used = source->length;
}

void ppy_set_merge_keys(ppy_value set, ppy_value dict) {
  if (reserve(SET(set), ppy_dict_length(dict))) for_each_key(SET(set), dict, add);
}

// The other is a set or a dict.
void ppy_set_toggle_all(ppy_value set, ppy_value other) { for_each_key(SET(set), other, toggle); }
void ppy_set_discard_all(ppy_value set, ppy_value other) { for_each_key(SET(set), other, discard); }

// Follows the removal of many keys.
void ppy_set_tidy(ppy_value set) {
  ppy_set *self = SET(set);
  if (self->used - self->length > (self->size - 1) / 4) rebuild_roomily(self);
}

// Adds to the result each key of the source whose presence in the filter is as wanted.
void ppy_set_select(ppy_value result, ppy_value source, ppy_value filter, int wanted) {
  for (walk w = {0}; step_on(&w, SET(source));) {
    ppy_set_entry entry = SET(source)->table[w.slot];
    ppy_retain(entry.key);
    int64_t vacancy, slot = locate(SET(filter), entry.key, entry.hash, &vacancy);
    bool failed = slot == FAILED || ((slot >= 0) == wanted && add_in_line(SET(result), entry.key, entry.hash) < 0);
    ppy_release(entry.key);
    if (failed) return;
  }
}

// Whether the presence in the filter of every key of the source is as wanted.
int ppy_set_all(ppy_value source, ppy_value filter, int wanted) {
  if (ppy_poll()) return -1;
  for (int64_t i = 0; (i = ppy_set_seek(source, i)) >= 0; i++) {
    ppy_value key = ppy_retain(ppy_set_key_at(source, i));
    int found = contains(SET(filter), key, SET(source)->table[i].hash);
    ppy_release(key);
    if (found != wanted) return found < 0 ? -1 : 0;
  }
  return 1;
}

static int compare(ppy_value left, ppy_value right, int comparison) {
  bool negated = comparison == PPY_NE;
  if (!ppy_order_satisfies(SET(left)->length - SET(right)->length, negated ? PPY_EQ : comparison)) return negated;
  int included = comparison == PPY_GT || comparison == PPY_GE ? ppy_set_all(right, left, 1) : ppy_set_all(left, right, 1);
  return included < 0 ? -1 : included != negated;
}

int ppy_set_compare(ppy_value left, ppy_value right, int64_t comparison) { return compare(left, right, comparison); }

// An empty set or frozen set, whichever the model is.
ppy_value ppy_set_new_like(ppy_value model) {
  ppy_set *self = ppy_new_traced(ppy_class_of(model)->layout_id, sizeof(ppy_set));
  *self = (ppy_set){.head = self->head};
  return (ppy_value)self;
}

static void traverse(ppy_value set, ppy_visitor visit) {
  for (int64_t i = 0; i < SET(set)->size; i++) visit(SET(set)->table[i].key);
}

const ppy_layout ppy_set_layout = {
    .size = sizeof(ppy_set), .starts_zeroed = true, .clear = ppy_set_clear, .traverse = traverse, .compare = compare};
const ppy_layout ppy_frozenset_layout = {.size = sizeof(ppy_set), .starts_zeroed = true, .clear = ppy_set_clear,
                                         .traverse = traverse, .hash = hash_frozen, .compare = compare};
