// The code of one group (schedule/stage.h), as one task runs it on one tile.
#ifndef COTAN_CPU_KERNEL_H
#define COTAN_CPU_KERNEL_H

#include "cpu/buffer.h"
#include "cpu/control.h"
#include "cpu/emit.h"
#include "cpu/sweep.h"

// For a group that skips the columns which a mask rules out.
typedef struct {
  const node *select; // null for any other group
  const stage *stage; // one that computes it
  ir_value flag;      // an offset in the task's scratch
  ir_value is_off;    // an i1: a check has failed, and this is the second attempt
  span columns;       // of the present tile; its fields are null outside one
} skipping;

typedef struct {
  cpu_function *f;
  ir_builder *b;
  const span *tile[SCOPES]; // along each tiled loop; null outside the loop over tiles
  ir_value scratch;         // the task's own memory,
  map tiles, extras;        // and offsets in it, by node: of its tile, and of its working memory
  ir_value blocks;          // and of the packed operands of any contraction
  ir_value totals;          // the share's memory, where `extras` places what spans tasks
  ir_value tile_length;     // the last extent of its tile; null unless a `?` decides it
  prefetches ahead;
  skipping skipping;
  ir_value bypasses_cache; // an i1: whether its results do; null if they never do
} kernel;

// Emits a group, with its tasks' scratch at this offset in the workspace.
void emit_group(cpu_function *f, group g, ir_value scratch);
// Tiles are sized for nominal extents. This fits their last to a call's own; null if there is no
// need.
ir_value tile_length(cpu_function *f, group g);
// Along a stage's first loops.
ir_value tile_count(const kernel *k, const stage *s, int depth);
// Emits the tile with this number along the loops that tasks divide, and all along the others.
void emit_tiles(kernel *k, group g, ir_value number);
void emit_nest(kernel *k, stage_list stages);
void emit_contraction(kernel *k, const stage *s, contraction roles);
void emit_turn(kernel *k, const stage *s);
void emit_rows(kernel *k, const stage *s);

// Skipping

void skip_find_mask(kernel *k, group g);
// A task's work goes between these.
void skip_open_attempts(kernel *k);
void skip_close_attempts(kernel *k);
// Opens an `if` around a tile's work.
void skip_open_tile(kernel *k);
void skip_choose_columns(kernel *k);
// Comes straight after a nest that skips.
void skip_check(kernel *k, stage_list nest);

// Storage

// In bytes, of a task's scratch and of a share's totals.
typedef struct {
  ir_value scratch, totals;
} kernel_sizes;

// Fills in the offsets.
kernel_sizes kernel_lay_out(kernel *k, group g);
// The bytes that a contraction's packed operands take.
int64_t packed_bytes(kernel *k, const stage *s, contraction roles);
// How many steps a tile has along the loop at this position.
ir_value kernel_tile_length(const kernel *k, const stage *s, scope within, int position);
// The part of a stage's loop that this tile covers.
span kernel_span(const kernel *k, const stage *s, int loop);
// Opens those of a stage's loops that are in the set, and puts their indices in `loops`.
step_list kernel_open_loops(const kernel *k, const stage *s, loop_set which, lane_index *loops);
// Where a node is stored.
buffer kernel_buffer(const kernel *k, const node *n);
ir_value kernel_extra(const kernel *k, const stage *s);

// Accumulators, for reductions that do not finish within one pass along their vector loop. Outside
// the loop over tiles these act on the whole tensor.

bool has_accumulator(const stage *s);
// f64 for a long f32 sum, else the node's own.
ir_type total_type(ir_builder *b, const node *n);
buffer accumulator_of(const kernel *k, const stage *s);
// Fills a buffer with the reduction's identity.
void accumulator_clear(kernel *k, const stage *s, const buffer *totals);
// Stores the result: the accumulators of so many shares, `spacing` bytes apart, joined in order.
void accumulator_finish(kernel *k, const stage *s, ir_value shares, ir_value spacing);

// Elements

// One pass through a loop's body. It computes each element once.
typedef struct {
  kernel *k;
  const stage *stage; // any of the nest's: their nodes are recomputed, as they are not stored yet
  map known;
  bool follows_nest; // it comes after that nest, whose stages it therefore loads
  bool prefetches;   // it only starts to fetch what it would read, and takes that as 0
} reader;

ir_value element_at(reader *r, const node *n, const lane_index *at, lane_mask mask);
// Where input `i` of a node is read at a point of its loops, and what is there.
lane_index *input_position(reader *r, const node *n, int i, const lane_index *loops,
                           lane_mask mask);
ir_value input_element(reader *r, const node *n, int i, const lane_index *loops, lane_mask mask);
// Joins a reduction's terms over its unrolled loops to `total`, which may be null.
ir_value reduce_unrolled(reader *r, const node *n, lane_index *loops, lane_mask mask,
                         ir_value total);
// Sets some static loops to the point with this row-major number.
void set_point(ir_builder *b, const node *n, loop_set which, int point, lane_index *loops);
lane_index *output_position(arena *a, const node *n, const lane_index *loops);

#endif
