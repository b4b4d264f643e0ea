// The allocator: pages of equal blocks, and malloc for the rest.
#include "pages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_CYCLE_THRESHOLD ((size_t)2 << 20)
#define LEAST_RECLAIM_INTERVAL ((size_t)4 << 20)

// What precedes a traced block from malloc, and with PPY_CHECKED every block.
typedef struct large {
  struct large *previous, *next;
#ifdef PPY_CHECKED
  size_t size;
  bool is_object;
#endif
} large;

void *ppy_free_lists[2][PPY_SIZE_CLASSES];

static page *pages[2];
static large large_blocks[2] = {{&large_blocks[0], &large_blocks[0]}, {&large_blocks[1], &large_blocks[1]}};
static size_t bytes_held, cycle_threshold = LEAST_CYCLE_THRESHOLD;
static bool cycle_pass_is_paused;

void ppy_pause_cycle_pass(int paused) { cycle_pass_is_paused = paused; }
int ppy_cycle_pass_is_paused(void) { return cycle_pass_is_paused; }

static int64_t blocks_until_pass = 500;  // only with PPY_CHECKED

static void note_growth(size_t size) {
  if ((bytes_held += size) <= cycle_threshold || cycle_pass_is_paused) return;
  cycle_threshold = -1;
  ppy_request(PPY_WANT_CYCLE_PASS);
}

static char *first_block(page *p) { return (char *)(p + 1); }
static size_t block_count(const page *p) { return (PAGE_BYTES - sizeof(page)) / p->block_size; }
static page *page_of(void *block) { return (page *)((size_t)block & -PAGE_BYTES); }

static bool is_empty(const page *p) { return p->free_count == block_count(p); }

// Returns the bytes that stay in the pool's free lists.
static size_t reclaim_pool(int pool) {
  size_t still_free = 0;
  for (size_t size_class = 1; size_class < PPY_SIZE_CLASSES; size_class++) {
    void **link = &ppy_free_lists[pool][size_class];
    for (void **block = *link; block; block = *block) page_of(block)->free_count++;
    for (void **block = *link; block; block = *block) {
      if (is_empty(page_of(block))) continue;
      *link = block;
      link = block;
      still_free += size_class * 8;
    }
    *link = NULL;
  }
  for (page **link = &pages[pool], *p; (p = *link);) {
    if (is_empty(p)) {
      *link = p->next;
      ppy_spare_page(p);
      bytes_held -= PAGE_BYTES;
    } else {
      p->free_count = 0;
      link = &p->next;
    }
  }
  return still_free;
}

static size_t growth_until_reclaim = LEAST_RECLAIM_INTERVAL;

// Makes the empty pages spare, and returns the bytes that stay in free lists. The next time is
// far enough off for growth to pay for it.
static size_t reclaim_pages(void) {
  size_t still_free = reclaim_pool(PPY_PLAIN_POOL) + reclaim_pool(PPY_TRACED_POOL);
  growth_until_reclaim = LEAST_RECLAIM_INTERVAL + bytes_held / 8 + 2 * still_free;
  return still_free;
}

// Before memory passes its peak, what an earlier phase of the program has freed is put to use.
static void prepare_growth(size_t size, bool is_page) {
  static size_t peak;
  growth_until_reclaim -= size < growth_until_reclaim ? size : growth_until_reclaim;
  if ((is_page && ppy_spare_bytes) || bytes_held + ppy_spare_bytes + size <= peak) return;
  if (!growth_until_reclaim) {
    reclaim_pages();
    if (!is_page) ppy_release_spare_chunks();
  }
  size_t footprint = bytes_held + ppy_spare_bytes + size;
  if (footprint > peak) peak = footprint;
}

static bool has_header(int pool) {
#ifdef PPY_CHECKED
  return true;
#else
  return pool == PPY_TRACED_POOL;
#endif
}

static void *alloc_large(int pool, size_t size) {
  size_t extra = has_header(pool) ? sizeof(large) : 0;
  if (size > (size_t)PPY_SMALL_MAX) return (void *)ppy_raise_no_memory();
  prepare_growth(size, false);
  large *header = malloc(size + extra);
  if (!header) return (void *)ppy_raise_no_memory();
  note_growth(size);
  ppy_expect_filling(header, size);
  if (!extra) return header;
  *header = (large){&large_blocks[pool], large_blocks[pool].next};
  header->previous->next = header->next->previous = header;
#ifdef PPY_CHECKED
  header->size = size;
  memset(header + 1, 0xa8, size < 4096 ? size : 4096);
#endif
  return header + 1;
}

#ifdef PPY_CHECKED

#define QUARANTINE 65536

// The cycle pass runs often here, so that it meets objects at every stage of their making.
void *ppy_alloc_slow(int pool, size_t size) {
  if (pool == PPY_TRACED_POOL && --blocks_until_pass == 0 && !cycle_pass_is_paused) ppy_request(PPY_WANT_CYCLE_PASS);
  return alloc_large(pool, size);
}

void ppy_note_object(void *block) { ((large *)block - 1)->is_object = true; }

// A freed block is poisoned, and not reused for a while.
static void free_large(large *header, size_t size) {
  static large *quarantine[QUARANTINE];
  static size_t next;
  if ((header->size + 7) / 8 != (size + 7) / 8) ppy_fatal("ppy: a block was freed twice, or with the wrong size");
  header->size = 0;
  if (size > 4096) return free(header);
  memset(header + 1, 0, size < 8 ? size : 8);
  if (size > 8) memset((char *)(header + 1) + 8, 0xd8, size - 8);
  free(quarantine[next]);
  quarantine[next] = header;
  next = (next + 1) % QUARANTINE;
}

void ppy_check_alive(ppy_value object) {
  if (!object || PPY_HEAD(object)->count == 0) ppy_fatal("ppy: an object was used after it was freed");
}

int64_t ppy_report_leaks(void) {
  int64_t leaked = 0;
  for (int pool = 0; pool < 2; pool++) {
    for (large *header = large_blocks[pool].next; header != &large_blocks[pool]; header = header->next) {
      if (!header->is_object || ++leaked > 10) continue;
      ppy_value object = (ppy_value)(header + 1);
      ppy_value text = ppy_is_exactly(object, PPY_CLASS_str) ? object : PPY_EMPTY_STR;
      fprintf(stderr, "ppy: leaked a %s with a count of %u %.40s\n", PPY_AS(ppy_str, ppy_class_of(object)->name)->data,
              PPY_HEAD(object)->count, PPY_AS(ppy_str, text)->data);
    }
  }
  return leaked;
}

#else

void *ppy_alloc_slow(int pool, size_t size) {
  if (size > PPY_MAX_POOLED_SIZE) return alloc_large(pool, size);
  size_t size_class = (size + 7) / 8;
  prepare_growth(PAGE_BYTES, true);
  page *p = ppy_take_page();
  *p = (page){.next = pages[pool], .block_size = size_class * 8};
  pages[pool] = p;
  note_growth(PAGE_BYTES);
  char *first = first_block(p), *last = first + (block_count(p) - 1) * p->block_size;
  for (char *block = first; block < last; block += p->block_size) *(void **)block = block + p->block_size;
  *(void **)last = NULL;
  ppy_free_lists[pool][size_class] = *(void **)first;
  return first;
}

static void free_large(large *header, size_t size) { free(header); }

#endif

void ppy_free_slow(int pool, void *block, size_t size) {
  bytes_held -= size < bytes_held ? size : bytes_held;
  if (!has_header(pool)) return free(block);
  large *header = (large *)block - 1;
  header->previous->next = header->next;
  header->next->previous = header->previous;
  free_large(header, size);
}

void *ppy_resize(void *block, size_t old_size, size_t new_size) {
  if (!has_header(PPY_PLAIN_POOL) && old_size > PPY_MAX_POOLED_SIZE && new_size > PPY_MAX_POOLED_SIZE) {
    if (new_size > (size_t)PPY_SMALL_MAX) return (void *)ppy_raise_no_memory();
    if (new_size > old_size) prepare_growth(new_size - old_size, false);
    void *moved = realloc(block, new_size);
    if (!moved) return (void *)ppy_raise_no_memory();
    note_growth(new_size - old_size);
    ppy_expect_filling(moved, new_size);
    return moved;
  }
  void *moved = ppy_alloc(new_size);
  if (moved && old_size) {
    memcpy(moved, block, old_size < new_size ? old_size : new_size);
#ifdef PPY_CHECKED
    ((large *)moved - 1)->is_object = ((large *)block - 1)->is_object;
#endif
    ppy_free(block, old_size);
  }
  return moved;
}

// During a walk, a free traced block starts with zero, which no object does.
void ppy_begin_heap_walk(void) {
  for (size_t size_class = 1; size_class < PPY_SIZE_CLASSES; size_class++) {
    void **list = &ppy_free_lists[PPY_TRACED_POOL][size_class];
    for (void **block; (block = *list); *block = NULL) *list = *block;
  }
}

void ppy_walk_heap(ppy_visitor visit) {
  for (page *p = pages[PPY_TRACED_POOL]; p; p = p->next) {
    char *block = first_block(p);
    for (size_t left = block_count(p); left; left--, block += p->block_size) {
      if (*(void **)block) visit((ppy_value)block);
    }
  }
  large *ring = &large_blocks[PPY_TRACED_POOL];
  for (large *header = ring->previous; header != ring; header = header->previous) visit((ppy_value)(header + 1));
}

// The lists come back in the order of addresses, which keeps new objects together.
void ppy_end_heap_walk(void) {
  for (page *p = pages[PPY_TRACED_POOL]; p; p = p->next) {
    for (size_t i = block_count(p); i--;) {
      char *block = first_block(p) + i * p->block_size;
      if (!*(void **)block) ppy_free_traced(block, p->block_size);
    }
  }
}

void ppy_tidy_heap(size_t examined, size_t freed) {
  bool was_productive = freed > examined / 16;
  blocks_until_pass = 500 + examined - freed;
  size_t unused = reclaim_pages();
  size_t live = bytes_held > unused ? bytes_held - unused : 0;
  // A program that makes no cycles should seldom pay for looking.
  size_t allowance = was_productive ? live : 3 * live;
  cycle_threshold = bytes_held + (allowance > LEAST_CYCLE_THRESHOLD ? allowance : LEAST_CYCLE_THRESHOLD);
}

void ppy_retain_slowly(ppy_value v) { ppy_retain_nullable(v); }
void ppy_release_slowly(ppy_value v) { ppy_release_nullable(v); }
void ppy_replace_slowly(ppy_value *slot, ppy_value owned) { ppy_replace(slot, owned); }
