// A lowered function (docs/lowered-ir.md) as a graph of the tensors that its results need.
#ifndef COTAN_STRUCTURED_GRAPH_H
#define COTAN_STRUCTURED_GRAPH_H

#include "structured/structured.h"

#include <mlir-c/AffineExpr.h>

enum { MAX_LOOPS = 64 };

// A set of an op's loops.
typedef uint64_t loop_set;
#define LOOP(d) (UINT64_C(1) << (d))

typedef struct {
  int64_t size;   // IR_DYNAMIC when it is known only at run time,
  ir_value value; // as this index
} extent;

bool extent_equal(extent x, extent y);

typedef enum {
  NODE_ARGUMENT,
  NODE_CONSTANT,
  NODE_EMPTY,
  NODE_SPLAT,
  NODE_GENERIC,
  NODE_VIEW,    // inputs: the sources, then the symbols that are tensors
  NODE_SCATTER, // inputs: the destination, the updates, then the symbols that are tensors
  NODE_CUMULATIVE,
  NODE_SORT,
  NODE_RESHAPE,
  NODE_CARRY,   // what a step of a loop receives
  NODE_OUTCOME, // a result of one of the next three, which is its input
  // These are not tensors.
  NODE_LOOP, // inputs: the first values of its carries
  NODE_BRANCH,
  NODE_CALL,
  NODE_END, // inputs: what a body returns or yields
} node_kind;

typedef struct node node;
typedef LIST(node *) node_list;

typedef struct {
  node *source;
  MlirAffineMap map; // from the reader's loops to the source's axes; null if it takes the whole
} node_input;

// The block of a function, of a loop, or of one side of a branch.
typedef struct graph_body {
  ir_block block;
  node *owner;              // null for a function
  struct graph_body *other; // the else that follows a then
  node_list arguments;
  node_list nodes; // in program order, with the arguments first and `end` last
  node *end;
} graph_body;

struct node {
  node_kind kind;
  int id; // rises in program order
  ir_op op;
  ir_value value;
  graph_body *body;
  LIST(node_input) inputs;
  node_list needs; // tensors of rank 0 that its scalars are computed from
  node_list users; // one entry for each use, the last in program order first
  bool live, effects;

  ir_type element;
  int rank;
  extent *shape;
  // The node whose memory this one takes over or shares: the first in a chain of scatters,
  // reshapes and loops. Any other node is its own home.
  node *home;

  // The loops that compute it: a scatter has those of its updates.
  int loop_count;
  extent *domain;
  loop_set reduced;
  int *loop_of_axis; // the loop that is exactly this axis, else -1

  const char *combine; // the scalar op of a reduction, scatter or cumulative, else null
  int source_count;    // of a view
  ir_values symbols;   // of a view or a scatter
  int along;           // the axis of a cumulative or a sort, else -1
  bool reverses;       // a cumulative starts from its end
  graph_body *inner;   // of a loop or branch
  node_list outcomes;

  struct stage *stage; // set by the scheduler if the node is computed into memory
};

typedef struct {
  arena *arena;
  ir_op function;
  graph_body *body;
  node_list nodes; // of every body, in program order
  map by_value;
  map sources; // of each scalar that depends on data: a node_list of the tensors that it needs
} graph;

// Whether the op is a function with a body.
bool graph_is_function(ir_op op);
// Null after reporting that the function is not in the lowered form.
graph *graph_read(arena *a, ir_op function);
// Null for a value that is not a tensor.
node *graph_node(const graph *g, ir_value value);

// Whether it is a loop, a branch or a call: a step of its body that is not a tensor.
bool node_is_control(const node *n);
// Whether the user writes into this input's memory: a scatter's destination, or a loop's carry.
bool node_overwrites(const node *user, int input);
// The node that takes over this one's memory once all its other users have run, else null.
node *node_heir(const node *n);

// The scalar that fills a splat, or that a reduction or cumulative starts from.
ir_value node_fill(const node *n);
// The scalar that a generic's body computes for each point: what it yields, or a reduction's term.
ir_value node_term(const node *n);

// The loop that an expression is exactly, else -1.
int loop_of_expression(MlirAffineExpr expression);

#endif
