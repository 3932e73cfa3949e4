// Divides a module of the LLVM dialect into several that compile apart, and link again.
#ifndef COTAN_JIT_SHARDS_H
#define COTAN_JIT_SHARDS_H

#include "ir/ir.h"

enum { MAX_SHARDS = 64 };

typedef struct {
  ir_op at[MAX_SHARDS];
  int count;
} shard_list;

// Moves the module's functions and globals to new modules of about equal size, as many as repay
// this many threads. The caller destroys those. False when out of memory.
bool shards_take(ir_op module, int threads, shard_list *shards);

#endif
