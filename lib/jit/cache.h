// Object code on disk, under a digest of all that it was made from. Nothing here can fail: an entry
// that cannot be read or trusted is absent, and one that cannot be written is not kept.
#ifndef COTAN_JIT_CACHE_H
#define COTAN_JIT_CACHE_H

#include "jit/codegen.h"

#include <limits.h>

enum {
  CACHE_KEY_BYTES = 32,
  // Each subfolder has its own limits, so that keeping to them takes no look at the others.
  CACHE_FOLDERS = 64,
  CACHE_FOLDER_BYTES = 8 << 20,
  CACHE_FOLDER_ENTRIES = 256,
};

typedef struct {
  uint8_t key[CACHE_KEY_BYTES];
  char path[PATH_MAX];
} cache_entry;

// The entry for a module of lowered IR under complete options. False if there can be none.
bool cache_find(ir_op module, const ct_options *options, cache_entry *entry);

bool cache_read(const cache_entry *entry, object_list *objects);
// Also removes the entries beside it that were used longest ago, down to the limits.
void cache_write(const cache_entry *entry, const object_list *objects);

// Fills in the key. False if the library or LLVM was linked without a build ID.
bool cache_key(ir_op module, const ct_options *options, uint8_t *key);

#endif
