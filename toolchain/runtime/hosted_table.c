// The tables that pair the objects of two heaps. They are open, and probed linearly.
#include "hosted.h"

#include <stdlib.h>

static struct ppy_table_entry nothing[1];

ppy_table ppy_exported = {nothing}, ppy_imported = {nothing}, ppy_proxy_classes = {nothing};

static void grow(ppy_table *table) {
  ppy_table old = *table;
  table->mask = 2 * old.mask + 1;
  if (!(table->entries = calloc(table->mask + 1, sizeof *table->entries))) ppy_fatal("MemoryError");
  for (size_t i = 0; i <= old.mask; i++) {
    if (old.entries[i].key) *ppy_table_probe(table, old.entries[i].key) = old.entries[i];
  }
  if (old.entries != nothing) free(old.entries);
}

void ppy_table_set(ppy_table *table, uint64_t key, uint64_t value) {
  if (3 * table->used >= table->mask) grow(table);
  struct ppy_table_entry *entry = ppy_table_probe(table, key);
  table->used += !entry->key;
  *entry = (struct ppy_table_entry){key, value};
}

void ppy_table_remove(ppy_table *table, uint64_t key, uint64_t value) {
  struct ppy_table_entry *entries = table->entries;
  size_t mask = table->mask, hole = ppy_table_probe(table, key) - entries;
  if (!entries[hole].key || entries[hole].value != value) return;
  for (size_t i = (hole + 1) & mask; entries[i].key; i = (i + 1) & mask) {
    if (((i - ppy_table_home(table, entries[i].key)) & mask) < ((i - hole) & mask)) continue;
    entries[hole] = entries[i];
    hole = i;
  }
  entries[hole] = (struct ppy_table_entry){0};
  table->used--;
}
