// The CPU that code is scheduled and emitted for, and the constants that tune it.
#ifndef COTAN_SCHEDULE_TARGET_H
#define COTAN_SCHEDULE_TARGET_H

#include "ir/pass.h"
#include "math/expand.h"

typedef struct {
  int threads;
  int vector_bytes, registers;
  bool converts_f16; // to and from f32, with instructions
  math_target math;
  bool timed; // the code reports each group as it ends
} target;

// `target` names a processor (processor.h). Without them, both options describe the host.
#define TARGET_OPTIONS "threads target"

struct processor;
target target_for(const struct processor *p, int threads);
// False after reporting an error.
bool target_from_options(const pass_job *job, target *t);

// Costs are in simple vector instructions, of which a core retires about two a cycle.
enum {
  // What a `?` is taken to be when a decision depends on a size.
  NOMINAL_EXTENT = 1024,
  // A loop this short is unrolled, so that another can be the vector axis.
  SMALL_EXTENT = 4,
  // The most copies of an op that such unrolling may make.
  MAX_UNROLLED = 16,

  DIVIDE_COST = 6,
  SORT_COST = 40,
  // A value with several readers is recomputed if that costs no more than a store and a load would.
  RECOMPUTE_COST = 4,
  // A value this large goes to memory and back if it outlives its group, so it is recomputed from
  // small tensors unless that costs more than this.
  RECOMPUTE_BYTES = 4 << 20,
  MAX_RECOMPUTED_COST = 192,
  // A contraction is worth doing again only to spare more than the L3 cache would hold.
  RECOMPUTE_PRODUCT_BYTES = 16 << 20,
  // A value made from positions alone, such as a mask, is recomputed up to this cost.
  MAX_INDEX_COST = 12,
  // A copy in a better layout pays once it is read this many times.
  READS_PER_COPY = 16,
  // A longer expression is cut by a store, which bounds spills and the compiler's recursion.
  MAX_INLINE_COST = 256,
  // More stages in one loop run out of registers and of the prefetcher's streams.
  MAX_NEST_STAGES = 12,
  // A larger group's scratch outgrows the cache, and each merge takes longer to check.
  MAX_GROUP_STAGES = 128,

  // A short loop body works on this many registers at once, to hide latency. A longer one has
  // enough to overlap already, and would spill: its cost is at most this for each register there
  // is.
  MAX_VECTOR_REGISTERS = 4,
  VECTOR_BODY_COST = 14,
  // Each split of a loop at a view's break points repeats its body.
  MAX_SEGMENTS = 5,
  // A reduction down columns reads this many rows at once, which the prefetcher can still follow.
  COLUMN_ROWS = 16,
  // An f32 accumulator adds this many terms before it is added to an f64 one.
  SUM_BLOCK_TERMS = 32,

  // The points of a tile's largest op: a few such f32 buffers fit in a 32 KB L1 cache.
  TILE_POINTS = 2048,
  // A larger tile is tiled again, where its stages allow.
  MAX_BAND_POINTS = 8192,
  // A row this long is padded in scratch, at a cost of at most a quarter.
  PADDED_EXTENT = 128,
  // A row is cut into tiles only when a few of them would overflow the L2 cache.
  MAX_ROW_POINTS = 32768,
  // The rows of a tile with a contraction: a multiple of every micro-kernel's, up to a number that
  // repays packing the right operand well.
  CONTRACTION_ROW_UNIT = 48,
  CONTRACTION_TILE_ROWS = 288,
  // However long they are, it takes this many units to repay fetching that operand from afar.
  FAR_ROW_UNITS = 2,
  // The points of such a tile's largest buffer. A few stay in the L2 cache, if that operand does.
  NEAR_TILE_POINTS = 32768,
  FAR_TILE_POINTS = 512 << 10,
  // With fewer rows than this for each thread, the threads share out the columns of a large
  // right operand.
  MIN_CONTRACTION_ROWS = 16,
  // Up to this many rows read a contiguous right operand where it is, as packing would not pay.
  UNPACKED_ROWS = 48,
  // A tensor this small stays in the L2 cache beside the others that a loop uses.
  CACHED_BYTES = 256 << 10,
  // A packed block of a right operand stays in the L2 cache, beside the next as it is fetched.
  BLOCK_BYTES = 128 << 10,
  // Its steps of k: enough to repay loading and storing the sums, and a strip still fits in L1.
  BLOCK_STEPS = 256,
  // The fewest steps of k that repay a stop to prefetch.
  MIN_FETCH_STEPS = 8,
  MAX_BLOCK_COLUMNS = 1024,
  // The rows of a large B that the prefetcher can follow at once, where it is not packed.
  STREAMED_STEPS = 64,
  // A transposed left operand is packed if more columns than this read it.
  UNPACKED_COLUMNS = 64,
  // Other reduced loops run inside a micro-kernel while they leave room in a panel for steps of k.
  MAX_KERNEL_TAPS = 32,
  // A micro-kernel has an address register for each of its rows.
  MAX_KERNEL_ROWS = 8,
  TYPICAL_KERNEL_ROWS = 6,
  // Columns are skipped a few vectors at a time, so a shorter row gains nothing.
  MIN_SKIPPED_COLUMNS = 192,
  // An input this large comes from beyond the L2 cache, and is worth fetching ahead.
  PREFETCH_BYTES = 2 << 20,
  // About what memory delivers to a core while one request is under way.
  PREFETCH_DISTANCE = 2048,
  // A group that moves this much would push its results out of the L3 cache anyway.
  BYPASS_BYTES = 28 << 20,
  // A transposing stage's lines are too far apart to be fetched ahead, so it gains sooner.
  TURN_BYPASS_BYTES = 8 << 20,
  // A transposing stage repeats its body for each lane, so it must be this cheap.
  MAX_TURN_COST = 12,
  MIN_TURN_EXTENT = 16,
  // Handing work to a thread costs about a microsecond, so a task gets at least that.
  TASK_COST = 8192,
  // Longer work is cut into more shares than tasks, if their accumulators are this small.
  SHARE_COST = 48 * TASK_COST,
  SHARES_PER_TASK = 16,
  SHARED_ACCUMULATOR_BYTES = 32768,
  // A band that costs this much on each tile does not notice being called as a function.
  CALLED_BAND_COST = 512,
  // Per-task accumulators this small always pay; larger ones need this many terms from each task.
  SMALL_ACCUMULATOR_BYTES = 16384,
  TERMS_PER_ACCUMULATOR = 16,
};

#endif
