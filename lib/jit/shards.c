#include "jit/shards.h"

#include "ir/native.h"

#include <stdlib.h>

enum {
  // Fewer ops than this compile in less time than it takes to set LLVM up for them.
  LEAST_SHARD_OPS = 200,
  // A count of ops foretells the time only roughly, so a thread that finishes early takes more.
  SHARDS_PER_THREAD = 2,
};

typedef struct {
  ir_op op;
  int position, size;
  int shard;         // -1 until it has one
  uint64_t declared; // the set of other shards that know it
  LIST(const char *) references;
} symbol;

typedef struct {
  ir_op module;
  int threads;
  shard_list *shards;
  arena *arena;
  LIST(symbol *) symbols;
  map by_name; // equal strings of a context have one address
} division;

static void measure(arena *a, symbol *s, ir_block block) {
  for (; !IR_NULL(block); block = mlirBlockGetNextInRegion(block))
    IR_EACH_OP (op, block) {
      s->size++;
      const char *name = ir_referenced_symbol(op);
      if (name)
        PUSH(a, s->references, name);
    }
}

static int larger_first(const void *x, const void *y) {
  const symbol *p = *(symbol *const *)x, *q = *(symbol *const *)y;
  return p->size != q->size ? q->size - p->size : p->position - q->position;
}

static void move(const division *d, symbol *s, int shard) {
  s->shard = shard;
  mlirOperationRemoveFromParent(s->op);
  mlirBlockAppendOwnedOperation(ir_body(d->shards->at[shard]), s->op);
}

static void create_shards(const division *d, int64_t ops, int functions) {
  int64_t count = d->threads > 1 ? (int64_t)d->threads * SHARDS_PER_THREAD : 1;
  const int64_t limits[] = {ops / LEAST_SHARD_OPS, functions, MAX_SHARDS};
  for (int i = 0; i < COUNT_OF(limits); i++)
    count = limits[i] < count ? limits[i] : count;
  do {
    MlirModule shard = mlirModuleCreateEmpty(mlirOperationGetLocation(d->module));
    d->shards->at[d->shards->count++] = mlirModuleGetOperation(shard);
  } while (d->shards->count < count);
}

// The largest function that is left goes to the shard that has least.
static void place_functions(const division *d) {
  int64_t sizes[MAX_SHARDS] = {0};
  EACH (s, d->symbols) {
    int least = 0;
    for (int i = 1; i < d->shards->count; i++)
      least = sizes[i] < sizes[least] ? i : least;
    sizes[least] += s->size;
    if (s->size)
      move(d, s, least);
  }
}

// Anything else goes to the first shard that refers to it.
static void make_known(const division *d, symbol *s, int shard) {
  if (s->shard < 0)
    move(d, s, shard);
  if (s->shard == shard || s->declared >> shard & 1)
    return;
  s->declared |= UINT64_C(1) << shard;
  ir_builder end = ir_at_end(d->arena, ir_body(d->shards->at[shard]));
  ir_import(&end, s->op);
}

static bool divide(arena *a, void *data) {
  division *d = data;
  d->arena = a;
  int64_t ops = 0;
  int functions = 0;
  IR_EACH_OP (op, ir_body(d->module)) {
    symbol *s = NEW(a, symbol, 1);
    *s = (symbol){op, d->symbols.count, .shard = -1};
    measure(a, s, ir_body(op));
    PUSH(a, d->symbols, s);
    map_put(a, &d->by_name, ir_get_text(op, "sym_name"), s);
    ops += s->size;
    functions += s->size >= LEAST_SHARD_OPS / 2;
  }
  qsort((void *)d->symbols.at, (size_t)d->symbols.count, sizeof(symbol *), larger_first);
  create_shards(d, ops, functions);
  place_functions(d);
  EACH (s, d->symbols)
    EACH (name, s->references)
      make_known(d, map_get(&d->by_name, name), s->shard);
  return true;
}

bool shards_take(ir_op module, int threads, shard_list *shards) {
  shards->count = 0;
  return arena_scope(divide, &(division){module, threads, shards}) == ARENA_DONE;
}
