// A hash map in an arena, either from pointers or from byte strings, to pointers. Empty when
// zeroed.
#ifndef COTAN_SUPPORT_MAP_H
#define COTAN_SUPPORT_MAP_H

#include "support/arena.h"

typedef struct {
  struct map_entry *entries;
  size_t count, capacity;
} map;

// Null when the key is absent.
void *map_get(const map *m, const void *key);
void map_put(arena *a, map *m, const void *key, const void *value);

// The same, with keys compared by content. The map copies them. A struct that serves as a key must
// have no padding.
void *map_get_bytes(const map *m, const void *key, size_t size);
void map_put_bytes(arena *a, map *m, const void *key, size_t size, const void *value);

#endif
