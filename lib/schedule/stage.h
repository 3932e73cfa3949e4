// A schedule: what is stored, in which loops, and where. docs/architecture.md describes it.
//
// A stage computes one node into memory; other nodes are recomputed inside their readers. Stages
// that share every loop form a nest, and nests that share a loop over tiles form a group.
// Where a tile is too large for the L1 cache, runs of its nests form bands, which tile it again.
#ifndef COTAN_SCHEDULE_STAGE_H
#define COTAN_SCHEDULE_STAGE_H

#include "schedule/loops.h"

typedef LIST(int64_t) int_list;
typedef struct stage stage;
typedef LIST(stage *) stage_list;

// How a position along one axis follows a stage's loops.
typedef struct {
  loop_set loops; // that it depends on
  loop_set unit;  // that move it by one
  int64_t step;   // unless 0, it moves by this much with one loop alone
  int64_t offset;
  bool linear; // it is step * loop + offset, with no unknown part
} place;

// Where a node writes along each axis as these loops move and its others stand still. Returns those
// of them whose steps never meet.
loop_set node_writes(const node *n, loop_set moving, place *at);
// The loops whose steps may write the same element: a reduction's, or a scatter's.
loop_set node_combined_loops(const node *n);

typedef struct {
  const node *source; // in memory
  int input;          // which input of the stage's node leads to it
  const place *at;    // null when the whole is taken
} stage_read;

// A value of a loop from which a view reads another source.
typedef struct {
  int loop;
  int64_t at;
} stage_break;

// A stage that must run after another of the same body, usually because it reads it.
typedef struct {
  stage *producer, *reader;
  int aligned; // over this many leading loops, each iteration reads only what its twin wrote
} stage_link;

struct stage {
  node *node; // a loop, branch or call is a stage too, with a group of its own

  // Decisions, which the IR records.
  int group, band, nest;
  int_list loops;      // those that are not unrolled, outermost first
  int_list tile;       // a tile's extent along each of the first loops
  int split;           // how many of those tasks divide; each takes all tiles along the others
  int_list inner_tile; // the same within a band; empty if the band is not tiled
  int vector;          // the loop across a vector's lanes, or -1; a contraction reads B along it
  int turn;            // the loop that it is written along, if not that one; else -1
  int skips;           // the loop that keeps to the columns which a mask leaves; else -1
  int_list breaks;     // where the vector loop should be split
  int cost;            // of one iteration

  // What schedule_trace finds.
  LIST(stage_read) reads;
  LIST(stage_break) all_breaks;
  LIST(stage_link) producers, readers;

  int tileable; // how many of the first loops may be tiled,
  int shared;   // and how many of those its group or band has in common
  struct cluster *cluster;
};

// How much of a tensor or a loop is in view.
typedef enum { WHOLE, ONE_TILE, ONE_INNER_TILE, SCOPES } scope;

stage *stage_add(arena *a, node *n);
extent stage_extent(const stage *s, int position);
// Of its loops from a position on, and of the unrolled ones.
double stage_points(const stage *s, int from);
double stage_total_cost(const stage *s, const target *t);
int stage_lanes(const stage *s, const target *t);
// Whether a tiled loop is reduced, so that no tile has a finished element.
bool stage_spans_tiles(const stage *s);
// Whether each task then needs an accumulator of its own. A contraction may sum in place instead.
bool stage_spans_tasks(const stage *s);
// The points of the largest buffer that one step of its first `depth` loops fills.
double stage_row_points(const stage *s, int depth);
// Whether all that an input leads to lies in order along a loop, or does not vary with it.
bool stage_reads_along(const stage *s, int input, int loop);
// The loop along which an input is cheapest to read.
int stage_operand_loop(const stage *s, int input);
// The position of its last reduced loop, if its vector loop is not reduced; else -1.
int stage_column_loop(const stage *s);
// The same for all the reductions in a list, if they agree.
int nest_column_loop(stage_list stages);
int_list stage_tile(const stage *s, scope within);
// The least part of a stage that is enough for its readers at any one time.
scope stage_scope(const stage *s);
// The stage itself if it is in this body, else the loop or branch there that holds it.
stage *stage_within(stage *s, const graph_body *body);
// Its own node, and those that it recomputes.
node_list stage_nodes(arena *a, const stage *s);
stage_list stages_of(arena *a, const graph_body *body);

typedef struct {
  int id;            // groups run in this order, and a loop's own come straight after it
  stage_list stages; // by nest
} group;

typedef LIST(group) group_list;

group_list groups_of(arena *a, const graph_body *body);
// The most points that one step of the first `depth` loops has in any stage.
double group_row_points(group g, int depth);
// A group's bands, and the nests of a group or band, in order.
group_list bands_of(arena *a, group g);
group_list nests_of(arena *a, group g);

// Whether to write it past the caches, which saves reading each line first, in a call where the
// tensors that its group reads and leaves in memory reach BYPASS_BYTES.
bool stage_may_bypass_cache(const stage *s);
node_list group_traffic(arena *a, group g);

// While a group's costliest nest works on a tile, these tensors' next tile is fetched. They have
// that nest's shape.
typedef struct {
  int nest;
  node_list sources;
} prefetches;

prefetches group_prefetches(arena *a, group g);

// The steps of --ct-fuse, in order.

// Inserts the copies that let scatters, loops and results take over their inputs' memory. Returns
// the function's graph afterwards, or null after reporting an error.
graph *schedule_copies(arena *a, ir_op function);
// Makes the stages.
void schedule_stores(graph *g, const target *t);
bool node_has_guard(const node *n);
bool node_must_be_stored(const node *n);
void schedule_loop_order(arena *a, stage *s, const target *t);
// Finds what each stage reads.
void schedule_trace(graph *g);
void schedule_vector_loop(stage *s, const target *t);
void schedule_groups(graph *g, const target *t);
// Gives groups their own copies of the large stages that are better made again than kept. True if
// it has changed the IR, so that the graph is out of date.
bool schedule_recomputation(graph *g);
void schedule_tiles(arena *a, group g, const target *t);
void schedule_bands(arena *a, group g, const target *t);
void schedule_inner_tiles(arena *a, group band, const target *t);
// Numbers a band's nests from `first`, and returns the next number. Also drops the stages that only
// their own nest reads.
int schedule_nests(arena *a, group band, int first);
void schedule_masks(arena *a, group g);

// Decisions as attributes.

// On the select whose mask rules columns out: the mask's value in those.
#define SKIP_MASK "ct.mask"
// On a value that must be zero in those columns, and a contraction whose operands must be finite.
#define SKIP_ZERO "ct.zero"
#define SKIP_FINITE "ct.finite"

void schedule_record(const graph *g, const target *t);
bool schedule_is_recorded(ir_op function);
// Restores the stages with their reads, and the thread count. False after reporting an error.
bool schedule_restore(graph *g, target *t);

#endif
