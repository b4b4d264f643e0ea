// Weak references. An object that has some holds a watcher among its side attributes, whose finaliser
// tells them of its end. So other objects pay nothing.
#include "core.h"

// Borrowed, or PPY_MISSING.
ppy_value ppy_weak_watcher(ppy_value object) { return ppy_side_attribute(object, PPY_WATCHER_NAME); }

void ppy_weak_watch(ppy_value object, ppy_value watcher) {
  ppy_side_entry *side = ppy_side_add(object);
  if (!side->attributes) side->attributes = ppy_dict_new();
  ppy_dict_set(side->attributes, PPY_WATCHER_NAME, watcher);
}

// The object at an address that is not yet free, or None if it is on its way out.
ppy_value ppy_weak_revive(int64_t address) { return PPY_HEAD(address)->count ? ppy_retain(address) : PPY_NONE; }

// The same for an address that may be free, since the end of a watcher can be put off.
ppy_value ppy_weak_target(int64_t address, int64_t watcher) {
  const ppy_side_entry *side = ppy_side_find(address);
  bool is_watched = side && side->attributes && ppy_dict_find(side->attributes, PPY_WATCHER_NAME) == (ppy_value)watcher;
  return is_watched ? ppy_weak_revive(address) : PPY_NONE;
}
