#include "support/map.h"

#include <stdint.h>
#include <string.h>

// Open addressing with linear probing, at most half full. A pointer is its own key, plus one, and a
// byte string's is the address of its copy. A free entry has the key 0.
typedef struct map_entry {
  uintptr_t key;
  const void *value;
} map_entry;

typedef struct {
  uint64_t hash;
  size_t size;
  char bytes[];
} string;

static uint64_t mixed(uint64_t word) {
  word *= 0x9e3779b97f4a7c15; // 2^64 over the golden ratio
  return word ^ (word >> 32);
}

static uint64_t hash_bytes(const char *bytes, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
    hash = mixed(hash ^ word);
  }
  return hash;
}

static const string *string_of(map_entry entry) {
  return (const string *)entry.key; // NOLINT(performance-no-int-to-ptr): it was one
}

static map_entry *find(const map *m, uintptr_t key, uint64_t hash) {
  for (size_t at = hash;; at++) {
    map_entry *entry = &m->entries[at & (m->capacity - 1)];
    if (!entry->key || entry->key == key)
      return entry;
  }
}

static map_entry *find_bytes(const map *m, const void *bytes, size_t size, uint64_t hash) {
  for (size_t at = hash;; at++) {
    map_entry *entry = &m->entries[at & (m->capacity - 1)];
    const string *s = string_of(*entry);
    if (!s || (s->hash == hash && s->size == size && memcmp(s->bytes, bytes, size) == 0))
      return entry;
  }
}

static void make_room(arena *a, map *m, bool has_strings) {
  if (2 * m->count < m->capacity)
    return;
  map old = *m;
  m->capacity = old.capacity ? 2 * old.capacity : 16;
  m->entries = NEW(a, map_entry, m->capacity);
  for (size_t i = 0; i < old.capacity; i++) {
    map_entry entry = old.entries[i];
    if (entry.key)
      *find(m, entry.key, has_strings ? string_of(entry)->hash : mixed(entry.key)) = entry;
  }
}

void *map_get(const map *m, const void *key) {
  uintptr_t word = (uintptr_t)key + 1;
  return m->count ? (void *)find(m, word, mixed(word))->value : NULL;
}

void map_put(arena *a, map *m, const void *key, const void *value) {
  make_room(a, m, false);
  uintptr_t word = (uintptr_t)key + 1;
  map_entry *entry = find(m, word, mixed(word));
  m->count += !entry->key;
  *entry = (map_entry){word, value};
}

void *map_get_bytes(const map *m, const void *key, size_t size) {
  return m->count ? (void *)find_bytes(m, key, size, hash_bytes(key, size))->value : NULL;
}

void map_put_bytes(arena *a, map *m, const void *key, size_t size, const void *value) {
  make_room(a, m, true);
  uint64_t hash = hash_bytes(key, size);
  map_entry *entry = find_bytes(m, key, size, hash);
  if (!entry->key) {
    string *copy = arena_alloc(a, 1, sizeof *copy + size);
    copy->hash = hash;
    copy->size = size;
    memcpy(copy->bytes, key, size);
    entry->key = (uintptr_t)copy;
    m->count++;
  }
  entry->value = value;
}
