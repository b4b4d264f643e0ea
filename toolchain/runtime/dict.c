// The storage of dicts.
#include "core.h"

#include <string.h>

#include "items.h"

#define DICT(v) PPY_AS(ppy_dict, v)
#define REMOVED 0xffffffffu
#define SMALLEST_SIZE 8
#define LARGEST_SIZE ((int64_t)1 << 31)

enum { ABSENT = -1, FAILED = -2 };

static int64_t capacity_for(int64_t size) { return size * 2 / 3; }
static size_t block_size(int64_t size) { return size * sizeof(uint32_t) + capacity_for(size) * sizeof(ppy_dict_entry); }

// The first probe is the hash itself, so that neighbouring integers stay neighbours. The later
// ones start from all its bits, so that integers with a common stride scatter.
PPY_INLINE uint32_t next_probe(uint32_t probe, uint32_t attempt, int64_t hash, uint32_t mask) {
  if (attempt > 1) return (probe + attempt - 1) & mask;
  unsigned __int128 product = (unsigned __int128)(uint64_t)hash * 0x9e3779b97f4a7c15u;
  uint64_t mixed = (uint64_t)product ^ (uint64_t)(product >> 64);
  return (uint32_t)(mixed >> 32 ^ mixed) & mask;
}

PPY_INLINE uint32_t slot_for(const ppy_dict *self, int64_t hash, uint32_t position) {
  return ((uint32_t)hash & ~self->mask) | (position + 1);
}

PPY_INLINE void link_entry(ppy_dict *self, int64_t hash, uint32_t position) {
  uint32_t probe = hash & self->mask;
  for (uint32_t attempt = 1; self->slots[probe] && self->slots[probe] != REMOVED; attempt++) {
    probe = next_probe(probe, attempt, hash, self->mask);
  }
  self->slots[probe] = slot_for(self, hash, position);
}

static uint32_t *slot_of(ppy_dict *self, uint32_t position) {
  int64_t hash = self->entries[position].hash;
  uint32_t probe = hash & self->mask, wanted = slot_for(self, hash, position);
  for (uint32_t attempt = 1; self->slots[probe] != wanted; attempt++) probe = next_probe(probe, attempt, hash, self->mask);
  return &self->slots[probe];
}

// The position of a key, ABSENT or FAILED.
PPY_INLINE int64_t locate(const ppy_dict *self, ppy_value key, int64_t hash) {
restart:
  if (!self->length) return ABSENT;
  uint32_t mask = self->mask, probe = hash & mask;
  for (uint32_t attempt = 1; self->slots[probe]; probe = next_probe(probe, attempt++, hash, mask)) {
    uint32_t position = (self->slots[probe] ^ ((uint32_t)hash & ~mask)) - 1;
    if (position >= self->end) continue;
    ppy_value candidate = self->entries[position].key;
    if (candidate == key) return position;
    if (self->entries[position].hash != hash) continue;
    int same = ppy_keys_same(candidate, key);
    if (same < 0) return FAILED;
    if (PPY_UNLIKELY(self->mask != mask || position >= self->end || self->entries[position].key != candidate)) goto restart;
    if (same) return position;
  }
  return ABSENT;
}

static int64_t locate_hashed(const ppy_dict *self, ppy_value key, int64_t hash) {
  return hash == -1 ? FAILED : locate(self, key, hash);
}

PPY_INLINE int64_t hash_of(ppy_value key) { return ppy_key_hash(key, "dict key"); }

static __attribute__((noinline)) int64_t locate_made(const ppy_dict *self, int count, const ppy_value *items) {
  ppy_value key = ppy_key_of(count, items);
  int64_t position = locate_hashed(self, key, hash_of(key));
  ppy_release(key);
  return position;
}

// As locate, for a key that ppy_matches_items takes. It calls nothing unless it meets another key of that hash.
PPY_INLINE int64_t locate_items(const ppy_dict *self, int64_t hash, int count, const ppy_value *items) {
  if (!self->length) return ABSENT;
  uint32_t mask = self->mask, probe = hash & mask;
  for (uint32_t attempt = 1; self->slots[probe]; probe = next_probe(probe, attempt++, hash, mask)) {
    uint32_t position = (self->slots[probe] ^ ((uint32_t)hash & ~mask)) - 1;
    if (position >= self->end || self->entries[position].hash != hash) continue;
    return PPY_LIKELY(ppy_matches_items(self->entries[position].key, count, items)) ? position : locate_made(self, count, items);
  }
  return ABSENT;
}

// Moves the entries to a table of at least that many slots, leaving `gap` free positions before them.
static bool rebuild(ppy_dict *self, int64_t least_size, uint32_t gap) {
  int64_t size = SMALLEST_SIZE;
  while (size < least_size) size *= 2;
  if (size > LARGEST_SIZE) return ppy_raise_no_memory();
  uint32_t *slots = ppy_alloc(block_size(size));
  if (!slots) return false;
  memset(slots, 0, size * sizeof(uint32_t) + gap * sizeof(ppy_dict_entry));
  ppy_dict old = *self;
  ppy_dict fresh = {old.head, old.length, slots, (ppy_dict_entry *)(slots + size), size - 1, gap, gap, 0};
  for (uint32_t i = old.first; i < old.end; i++) {
    if (!old.entries[i].key) continue;
    fresh.entries[fresh.end] = old.entries[i];
    link_entry(&fresh, old.entries[i].hash, fresh.end++);
  }
  fresh.room = capacity_for(size) - fresh.end;
  *self = fresh;
  if (old.slots) ppy_free(old.slots, block_size((int64_t)old.mask + 1));
  return true;
}

PPY_INLINE bool make_room(ppy_dict *self) {
  if (PPY_LIKELY(self->room)) return true;
  if (self->slots) return rebuild(self, self->length * 3, 0);
  self->slots = memset(ppy_alloc(block_size(SMALLEST_SIZE)), 0, SMALLEST_SIZE * sizeof(uint32_t));
  self->entries = (ppy_dict_entry *)(self->slots + SMALLEST_SIZE);
  self->mask = SMALLEST_SIZE - 1;
  self->room = capacity_for(SMALLEST_SIZE);
  return true;
}

// The key is absent.
PPY_INLINE bool append(ppy_dict *self, ppy_value key, int64_t hash, ppy_value value) {
  if (!make_room(self)) return false;
  self->entries[self->end] = (ppy_dict_entry){hash, ppy_retain(key), ppy_retain(value)};
  link_entry(self, hash, self->end++);
  self->room--;
  self->length++;
  return true;
}

PPY_INLINE void store(ppy_dict *self, ppy_value key, int64_t hash, ppy_value value) {
  int64_t position = locate(self, key, hash);
  if (position >= 0) {
    ppy_replace(&self->entries[position].value, ppy_retain(value));
  } else if (position == ABSENT) {
    append(self, key, hash, value);
  }
}

static void vacate(ppy_dict *self, uint32_t position) {
  self->entries[position].key = self->entries[position].value = PPY_NULL;
  while (self->first < self->end && !self->entries[self->first].key) self->first++;
}

// The caller takes over the key and the value.
static ppy_dict_entry take(ppy_dict *self, uint32_t position) {
  ppy_dict_entry entry = self->entries[position];
  *slot_of(self, position) = REMOVED;
  vacate(self, position);
  self->length--;
  return entry;
}

ppy_value ppy_dict_new(void) {
  ppy_dict *self = ppy_new_traced(PPY_CLASS_dict, sizeof(ppy_dict));
  *self = (ppy_dict){.head = self->head};
  return (ppy_value)self;
}

ppy_value ppy_dict_with_room(int64_t count) {
  ppy_value dict = ppy_dict_new();
  if (count) rebuild(DICT(dict), (count * 3 + 1) / 2, 0);
  return dict;
}

int64_t ppy_dict_search(ppy_value dict, ppy_value key) {
  if (!ppy_is_exactly(key, PPY_CLASS_str)) return locate_hashed(DICT(dict), key, hash_of(key));
  return locate_items(DICT(dict), ppy_str_hash(key), 0, &key);
}

PPY_INLINE int64_t position_of_tuple(ppy_value dict, int count, const ppy_value *items) {
  int64_t hash;
  if (PPY_LIKELY(ppy_hash_scalars(count, items, &hash))) return locate_items(DICT(dict), hash, count, items);
  return locate_made(DICT(dict), count, items);
}

int64_t ppy_dict_position2(ppy_value dict, ppy_value a, ppy_value b) { return position_of_tuple(dict, 2, (ppy_value[]){a, b}); }

int64_t ppy_dict_position3(ppy_value dict, ppy_value a, ppy_value b, ppy_value c) { return position_of_tuple(dict, 3, (ppy_value[]){a, b, c}); }

void ppy_dict_append(ppy_value dict, ppy_value key, ppy_value value) {
  int64_t hash = hash_of(key);
  if (hash != -1) append(DICT(dict), key, hash, value);
}

void ppy_dict_set(ppy_value dict, ppy_value key, ppy_value value) {
  int64_t hash = hash_of(key);
  if (hash != -1) store(DICT(dict), key, hash, value);
}

ppy_value ppy_dict_set_default(ppy_value dict, ppy_value key, ppy_value value) {
  int64_t hash = hash_of(key), position = locate_hashed(DICT(dict), key, hash);
  if (position >= 0) return ppy_retain(DICT(dict)->entries[position].value);
  return position == ABSENT && append(DICT(dict), key, hash, value) ? ppy_retain(value) : PPY_NULL;
}

// Adds one to the count of each key that an iterator gives.
void ppy_dict_tally(ppy_value dict, ppy_value iterator) {
  ppy_dict *self = DICT(dict);
  for (ppy_value key; !ppy_failed() && (key = ppy_step(iterator)) && key != PPY_DONE; ppy_release(key)) {
    int64_t hash = ppy_item_hash(key), position = locate_hashed(self, key, hash);
    if (position == ABSENT) append(self, key, hash, PPY_SMALL(1));
    if (position < 0) continue;
    ppy_value count = self->entries[position].value;
    if (PPY_LIKELY(ppy_is_small(count) && count != PPY_SMALL(PPY_SMALL_MAX))) {
      self->entries[position].value = ppy_small(ppy_small_value(count) + 1);
      continue;
    }
    ppy_value next = ppy_add(ppy_retain(count), PPY_SMALL(1));
    ppy_release(count);
    if (next) ppy_dict_set(dict, key, next);
    ppy_release_nullable(next);
  }
}

ppy_value ppy_dict_remove(ppy_value dict, ppy_value key) {
  int64_t position = locate_hashed(DICT(dict), key, hash_of(key));
  if (position < 0) return position == ABSENT ? PPY_MISSING : PPY_NULL;
  ppy_dict_entry entry = take(DICT(dict), position);
  ppy_release(entry.key);
  return entry.value;
}

bool ppy_dict_next(ppy_value dict, int64_t *position, ppy_value *key, ppy_value *value) {
  int64_t live = ppy_dict_seek(dict, *position);
  if (live < 0) return false;
  *key = ppy_dict_key_at(dict, live);
  *value = ppy_dict_value_at(dict, live);
  *position = live + 1;
  return true;
}

// The last live position up to this one, or -1.
int64_t ppy_dict_seek_back(ppy_value dict, int64_t position) {
  const ppy_dict *self = DICT(dict);
  if (position >= self->end) position = (int64_t)self->end - 1;
  for (; position >= self->first; position--) {
    if (self->entries[position].key) return position;
  }
  return -1;
}

// A number that changes when a key is added, removed or moved.
int64_t ppy_dict_stamp(ppy_value dict) {
  const ppy_dict *self = DICT(dict);
  return ((uint64_t)self->room << 42 ^ (uint64_t)self->first << 21 ^ self->length) & PPY_SMALL_MAX;
}

// Removes the last or the first entry of a dict that is not empty, and returns it as a pair.
ppy_value ppy_dict_pop_end(ppy_value dict, int last) {
  ppy_dict *self = DICT(dict);
  uint32_t position = last ? ppy_dict_seek_back(dict, self->end) : self->first;
  ppy_dict_entry entry = take(self, position);
  if (last) self->end = position;
  if (self->first > self->end) self->first = self->end;
  ppy_tuple *pair = ppy_tuple_alloc(PPY_CLASS_tuple, 2);
  pair->items[0] = entry.key;
  pair->items[1] = entry.value;
  return (ppy_value)pair;
}

// Makes a key the last or the first. Gives its value, borrowed, or PPY_MISSING.
ppy_value ppy_dict_move_to_end(ppy_value dict, ppy_value key, int last) {
  ppy_dict *self = DICT(dict);
  int64_t position = locate_hashed(self, key, hash_of(key));
  if (position < 0) return position == ABSENT ? PPY_MISSING : PPY_NULL;
  ppy_dict_entry entry = self->entries[position];
  if (position == (last ? self->end - 1 : self->first)) return entry.value;
  if (last ? !self->room : !self->first) {
    if (!rebuild(self, self->length * 3, last ? 0 : self->length / 2)) return PPY_NULL;
    for (position = self->first; self->entries[position].key != entry.key;) position++;
  }
  uint32_t target = last ? self->end++ : --self->first;
  self->room -= last;
  *slot_of(self, position) = slot_for(self, entry.hash, target);
  self->entries[target] = entry;
  vacate(self, position);
  return entry.value;
}

void ppy_dict_clear(ppy_value dict) {
  ppy_dict old = *DICT(dict);
  if (!old.slots) return;
  *DICT(dict) = (ppy_dict){.head = old.head};
  for (uint32_t i = old.first; i < old.end; i++) {
    if (!old.entries[i].key) continue;
    ppy_release(old.entries[i].key);
    ppy_release(old.entries[i].value);
  }
  ppy_free(old.slots, block_size((int64_t)old.mask + 1));
}

// Copies a table as it stands, into a dict that has none.
static void clone(ppy_dict *self, const ppy_dict *source) {
  int64_t size = (int64_t)source->mask + 1;
  uint32_t *slots = ppy_alloc(block_size(size));
  if (!slots) return;
  memcpy(slots, source->slots, size * sizeof(uint32_t) + source->end * sizeof(ppy_dict_entry));
  *self = (ppy_dict){self->head, source->length, slots, (ppy_dict_entry *)(slots + size), source->mask, 0, source->end, source->room};
  for (uint32_t i = 0; i < self->end; i++) {
    ppy_retain(self->entries[i].key);
    ppy_retain(self->entries[i].value);
  }
}

static ppy_dict_entry hold_entry(const ppy_dict *self, int64_t position) {
  ppy_retain(self->entries[position].key);
  ppy_retain(self->entries[position].value);
  return self->entries[position];
}

static void release_entry(ppy_dict_entry entry) {
  ppy_release(entry.key);
  ppy_release(entry.value);
}

void ppy_dict_merge(ppy_value dict, ppy_value other) {
  ppy_dict *self = DICT(dict);
  const ppy_dict *source = DICT(other);
  if (self == source || !source->length) return;
  if (!self->slots && source->length == source->end && source->length * 4 >= source->mask) {
    clone(self, source);
    return;
  }
  if (capacity_for((int64_t)self->mask + 1) < source->length && !rebuild(self, ((self->length + source->length) * 3 + 1) / 2, 0)) return;
  uint32_t end = source->end;
  for (int64_t i = source->first; (i = ppy_dict_seek(other, i)) >= 0; i++) {
    ppy_dict_entry entry = hold_entry(source, i);
    store(self, entry.key, entry.hash, entry.value);
    release_entry(entry);
    if (ppy_failed()) return;
    if (source->end != end) {
      ppy_raise(PPY_CLASS_RuntimeError, "dict mutated during update");
      return;
    }
  }
}

int ppy_dict_equal(ppy_value left, ppy_value right) {
  if (PPY_UNLIKELY(ppy_class_of(right)->flags & PPY_HOSTED_CLASS)) return ppy_compare_truth(right, left, PPY_EQ);
  if (DICT(left)->length != DICT(right)->length) return 0;
  if (ppy_poll()) return -1;
  int same = 1;
  for (int64_t i = DICT(left)->first; same > 0 && (i = ppy_dict_seek(left, i)) >= 0; i++) {
    ppy_dict_entry entry = hold_entry(DICT(left), i);
    int64_t position = locate_hashed(DICT(right), entry.key, entry.hash);
    same = position >= 0 ? ppy_items_same(entry.value, ppy_dict_value_at(right, position)) : position == ABSENT ? 0 : -1;
    release_entry(entry);
  }
  return same;
}

static void traverse(ppy_value dict, ppy_visitor visit) {
  for (uint32_t i = DICT(dict)->first; i < DICT(dict)->end; i++) {
    visit(DICT(dict)->entries[i].key);
    visit(DICT(dict)->entries[i].value);
  }
}

const ppy_layout ppy_dict_layout = {
    .size = sizeof(ppy_dict), .starts_zeroed = true, .clear = ppy_dict_clear, .traverse = traverse};
