// Reference counts and size-class free lists.
//
// Arguments are borrowed and results are owned, unless a comment says otherwise. Releasing a
// value can run any code, so store first and release after. The cycle pass runs only at a poll.
#pragma once

#include "class.h"

#define PPY_MAX_POOLED_SIZE 512
#define PPY_SIZE_CLASSES (PPY_MAX_POOLED_SIZE / 8 + 1)

// The cycle pass walks the traced pool, which holds objects alone. The plain pool holds buffers
// and the objects that refer to nothing.
enum { PPY_PLAIN_POOL, PPY_TRACED_POOL };

extern void *ppy_free_lists[2][PPY_SIZE_CLASSES];

void *ppy_alloc_slow(int pool, size_t size);
void ppy_free_slow(int pool, void *block, size_t size);

// Uninitialised memory. Up to PPY_MAX_POOLED_SIZE this never fails; above, it gives NULL after
// raising MemoryError. The size is not zero.
PPY_INLINE void *ppy_pool_alloc(int pool, size_t size) {
#ifndef PPY_CHECKED
  if (PPY_LIKELY(size <= PPY_MAX_POOLED_SIZE)) {
    void **list = &ppy_free_lists[pool][(size + 7) / 8];
    void *block = *list;
    if (PPY_LIKELY(block != 0)) {
      *list = *(void **)block;
      return block;
    }
  }
#endif
  return ppy_alloc_slow(pool, size);
}

// The size is the one that was allocated, give or take rounding up to eight.
PPY_INLINE void ppy_pool_free(int pool, void *block, size_t size) {
#ifndef PPY_CHECKED
  if (PPY_LIKELY(size <= PPY_MAX_POOLED_SIZE)) {
    void **list = &ppy_free_lists[pool][(size + 7) / 8];
    *(void **)block = *list;
    *list = block;
    return;
  }
#endif
  ppy_free_slow(pool, block, size);
}

PPY_INLINE void *ppy_alloc(size_t size) { return ppy_pool_alloc(PPY_PLAIN_POOL, size); }
PPY_INLINE void ppy_free(void *block, size_t size) { ppy_pool_free(PPY_PLAIN_POOL, block, size); }
// Moves a plain block, which is NULL if old_size is zero. On failure the old block stays valid.
void *ppy_resize(void *block, size_t old_size, size_t new_size);

PPY_INLINE void *ppy_pool_new(int pool, uint32_t class_id, size_t size) {
  ppy_object *object = ppy_pool_alloc(pool, size);
  if (size <= PPY_MAX_POOLED_SIZE || object) *object = (ppy_object){1, class_id};
#ifdef PPY_CHECKED
  void ppy_note_object(void *block);
  if (object) ppy_note_object(object);
#endif
  return object;
}

// An object with a count of one and the rest uninitialised. A traced object must be fit for its
// traverse hook before any Python code runs.
PPY_INLINE void *ppy_new_plain(uint32_t class_id, size_t size) { return ppy_pool_new(PPY_PLAIN_POOL, class_id, size); }
PPY_INLINE void *ppy_new_traced(uint32_t class_id, size_t size) { return ppy_pool_new(PPY_TRACED_POOL, class_id, size); }
PPY_INLINE void ppy_free_traced(void *object, size_t size) { ppy_pool_free(PPY_TRACED_POOL, object, size); }

// Finalises and frees an object whose count fell to zero. It keeps a pending exception.
void ppy_destroy(ppy_value object);

// Whether the program has made an object with a finaliser.
extern bool ppy_finalisers_exist;
// The same for instances of users' classes, which only a walk of the heap finds.
extern bool ppy_heap_has_finalisers;

#ifdef PPY_CHECKED
void ppy_check_alive(ppy_value object);
#else
#define ppy_check_alive(object) ((void)0)
#endif

PPY_INLINE void ppy_retain_object(ppy_value object) {
  ppy_check_alive(object);
  PPY_HEAD(object)->count++;
}

PPY_INLINE void ppy_release_object(ppy_value object) {
  ppy_check_alive(object);
  if (--PPY_HEAD(object)->count == 0) ppy_destroy(object);
}

// These two take any value but PPY_NULL.
PPY_INLINE ppy_value ppy_retain(ppy_value v) {
  if (ppy_is_pointer(v)) ppy_retain_object(v);
  return v;
}

PPY_INLINE void ppy_release(ppy_value v) {
  if (ppy_is_pointer(v)) ppy_release_object(v);
}

PPY_INLINE ppy_value ppy_retain_nullable(ppy_value v) { return v ? ppy_retain(v) : v; }

PPY_INLINE void ppy_release_nullable(ppy_value v) {
  if (!ppy_is_pointer(v)) return;
  __asm__("" : "+r"(v));  // two branches cost less than merging their conditions
  if (v) ppy_release_object(v);
}

// Stores an owned value, then releases what the slot held.
PPY_INLINE void ppy_replace(ppy_value *slot, ppy_value owned) {
  ppy_value old = *slot;
  *slot = owned;
  ppy_release_nullable(old);
}

// The same out of line, for code that is cold or not optimised. They take PPY_NULL too.
void ppy_retain_slowly(ppy_value v);
void ppy_release_slowly(ppy_value v);
void ppy_replace_slowly(ppy_value *slot, ppy_value owned);

// Runs the cycle pass, and returns the number of objects that it freed.
int64_t ppy_collect_cycles(void);
