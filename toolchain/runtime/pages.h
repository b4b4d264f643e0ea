// Pages for the allocator, cut from chunks that the system maps.
#pragma once

#include "core.h"

#define PAGE_BYTES ((size_t)8 << 10)

typedef struct page {
  struct page *next;
  uint16_t block_size, free_count;
  uint16_t spare_in_chunk;  // in a chunk's first page, while chunks are given back
} page;

extern size_t ppy_spare_bytes;

// A spare page if there is one, else a new one.
page *ppy_take_page(void);
void ppy_spare_page(page *p);
// Gives the system each chunk whose pages are all spare.
void ppy_release_spare_chunks(void);
