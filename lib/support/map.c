#include "support/map.h"

#include <stdint.h>
#include <string.h>

// Open addressing with linear probing, at most half full. A free entry has no key.
typedef struct map_entry {
  const void *key;
  size_t size;
  uint64_t hash;
  const void *value;
} map_entry;

static uint64_t hash_bytes(const char *bytes, size_t size) {
  const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
    hash = (hash ^ word) * golden_ratio;
    hash ^= hash >> 32;
  }
  return hash;
}

static map_entry *find(const map *m, const void *key, size_t size, uint64_t hash) {
  for (size_t at = hash;; at++) {
    map_entry *entry = &m->entries[at & (m->capacity - 1)];
    if (!entry->key ||
        (entry->hash == hash && entry->size == size && memcmp(entry->key, key, size) == 0))
      return entry;
  }
}

static void grow(arena *a, map *m) {
  map old = *m;
  m->capacity = old.capacity ? 2 * old.capacity : 16;
  m->entries = NEW(a, map_entry, m->capacity);
  for (size_t i = 0; i < old.capacity; i++) {
    map_entry entry = old.entries[i];
    if (entry.key)
      *find(m, entry.key, entry.size, entry.hash) = entry;
  }
}

void *map_get_bytes(const map *m, const void *key, size_t size) {
  return m->count ? (void *)find(m, key, size, hash_bytes(key, size))->value : NULL;
}

void map_put_bytes(arena *a, map *m, const void *key, size_t size, const void *value) {
  if (2 * m->count >= m->capacity)
    grow(a, m);
  uint64_t hash = hash_bytes(key, size);
  map_entry *entry = find(m, key, size, hash);
  if (!entry->key) {
    *entry = (map_entry){.key = arena_copy(a, key, size, 1), .size = size, .hash = hash};
    m->count++;
  }
  entry->value = value;
}

void *map_get(const map *m, const void *key) {
  return map_get_bytes(m, (const void *)&key, sizeof key);
}

void map_put(arena *a, map *m, const void *key, const void *value) {
  map_put_bytes(a, m, (const void *)&key, sizeof key, value);
}
