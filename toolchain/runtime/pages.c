// Pages for the allocator, cut from chunks that the system maps.
#include "pages.h"

#define FIRST_CHUNK ((size_t)1 << 20)
#define LATER_CHUNK ((size_t)2 << 20)

size_t ppy_spare_bytes;

static page *spare_pages;
static char *first_chunk;

page *ppy_take_page(void) {
  static char *chunk, *chunk_end;
  page *p = spare_pages;
  if (p) {
    spare_pages = p->next;
    ppy_spare_bytes -= PAGE_BYTES;
    return p;
  }
  if (chunk == chunk_end) {
    size_t size = first_chunk ? LATER_CHUNK : FIRST_CHUNK;
    if (!(chunk = ppy_map_pages(size))) ppy_fatal("MemoryError");
    if (!first_chunk) first_chunk = chunk;
    chunk_end = chunk + size;
  }
  chunk += PAGE_BYTES;
  return (page *)(chunk - PAGE_BYTES);
}

void ppy_spare_page(page *p) {
  p->next = spare_pages;
  spare_pages = p;
  ppy_spare_bytes += PAGE_BYTES;
}

// The first page of a page's chunk.
static page *chunk_of(page *p) {
  return (page *)((size_t)p - (size_t)first_chunk < FIRST_CHUNK ? (size_t)first_chunk : (size_t)p & -LATER_CHUNK);
}

void ppy_release_spare_chunks(void) {
  for (page *p = spare_pages; p; p = p->next) chunk_of(p)->spare_in_chunk = 0;
  for (page *p = spare_pages; p; p = p->next) chunk_of(p)->spare_in_chunk++;
  page *unused = NULL;
  for (page **link = &spare_pages, *p; (p = *link);) {
    if (chunk_of(p)->spare_in_chunk < LATER_CHUNK / PAGE_BYTES) {
      link = &p->next;
      continue;
    }
    *link = p->next;
    if (p != chunk_of(p)) continue;
    p->next = unused;
    unused = p;
  }
  for (page *next; unused; unused = next) {
    next = unused->next;
    ppy_unmap_pages(unused, LATER_CHUNK);
    ppy_spare_bytes -= LATER_CHUNK;
  }
}
