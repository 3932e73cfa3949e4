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
  NODE_LOOP,    // no tensor; inputs: the first values of its carries
  NODE_CARRY,   // what a step of a loop receives
  NODE_OUTCOME, // a result of a loop; input: the loop
  NODE_END,     // no tensor; inputs: what a body returns or yields
} node_kind;

typedef struct node node;
typedef LIST(node *) node_list;

typedef struct {
  node *source;
  MlirAffineMap map; // from the reader's loops to the source's axes; null if it takes the whole
} node_input;

// The block of a function or of a loop.
typedef struct {
  ir_block block;
  node *loop; // null for a function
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
  node_list users; // one entry for each use
  bool live;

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
  graph_body *inner;   // of a loop

  struct stage *stage; // set by the scheduler if the node is computed into memory
};

typedef struct {
  arena *arena;
  ir_op function;
  graph_body *body;
  node_list nodes; // of every body, in program order
  map by_value;
} graph;

// Whether the op is a function with a body.
bool graph_is_function(ir_op op);
// Null after reporting that the function is not in the lowered form.
graph *graph_read(arena *a, ir_op function);
// Null for a value that is not a tensor.
node *graph_node(const graph *g, ir_value value);

// The scalar that fills a splat, or that a reduction or cumulative starts from.
ir_value node_fill(const node *n);
// The scalar that a generic's body computes for each point: what it yields, or a reduction's term.
ir_value node_term(const node *n);

// The loop that an expression is exactly, else -1.
int loop_of_expression(MlirAffineExpr expression);

#endif
