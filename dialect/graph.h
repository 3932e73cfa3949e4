// A function under construction: a graph of nodes, which becomes IR only when it is complete.
//
// Equal nodes are one node. Each lies in the outermost body that has its operands, unless it has
// effects or a body of its own. A node that no result needs is never written. Every pass on ct
// reads a function into a graph and writes it out again.
#ifndef COTAN_DIALECT_GRAPH_H
#define COTAN_DIALECT_GRAPH_H

#include "dialect/op.h"

// The deepest nesting of loops and calls, and the most ops in a function with its calls inlined.
enum { GRAPH_MAX_DEPTH = 100, GRAPH_MAX_OPS = 1 << 22 };

typedef LIST(ct_node *) node_list;
typedef LIST(ct_value) value_list;

// Gives a node's results as it is built again. The draft is the node on its new operands.
typedef ct_values node_rewriter(const ct_node *old, const ct_node *draft, void *data);

// A function's or a loop's body. What follows `closed` is set by body_close.
struct ct_body {
  ct_builder *builder;
  ct_body *parent;
  int depth;
  ct_body *floor;  // the outermost body that work may move to from here
  ct_value count;  // of a counted loop's steps; it is among the captures
  value_list kept; // needed as its results are
  bool closed;
  ct_values parameters, results;
  node_list nodes;    // its own that the results need, in order
  ct_values captures; // what they read from outer bodies
};

typedef struct {
  bool expands;     // composites become primitives
  bool simplifies;  // ops' simplify rules apply, as they always do to extents
  bool drops_rules; // no derivative will follow
  bool widens;      // primitives compute f16 and bf16 in f32
  // If not 0, reverse mode keeps this many snapshots of each longer loop that names no number.
  int64_t snapshots;
  const void *data; // for a pass's own use
  // If set, may give the results of an op that names a function, which has been read as its `body`.
  ct_values (*differentiate)(const ct_node *op);
  // If set, may give the results of a func.call, which is then not inlined.
  ct_values (*call)(ct_builder *b, ir_op function, ct_values arguments);
} graph_mode;

// On a function: the `snapshots` of the mode that it is read in.
#define SNAPSHOTS_MARK "ct.snapshots"

struct ct_builder {
  arena *arena;
  MlirContext context;
  ir_op module;          // where callees are found
  MlirLocation location; // given to each new node
  graph_mode mode;
  ct_body *root, *body; // the function's, and the innermost open one
  value_list arguments;
  node_list requirements;
  const ct_op *blamed; // the outermost op being built
  bool failed;

  // For a verifier, which sees one op, and gives up at an unranked type.
  bool local, undecided;
  // For a host's builder, which owns its arena.
  ct_module *host;
  const char *name;
  bool in_job;

  // While replay_function runs.
  node_rewriter *rewriter;
  void *rewriter_data;

  int node_count;
  map nodes, required, functions;
  LIST(uint64_t) key;
};

// A builder that lives in a running job's arena.
ct_builder *graph_create(arena *a, ir_op module, MlirLocation location, graph_mode mode);
// Runs a job that may allocate. False if the builder has failed, before it or in it.
bool graph_run(ct_builder *b, bool (*job)(arena *, void *), void *data);

static inline ct_values values_of(value_list list) {
  return (ct_values){list.count, list.at};
}

static inline void push_all(ct_builder *b, value_list *list, ct_values values) {
  for (int i = 0; i < values.count; i++)
    PUSH(b->arena, *list, values.items[i]);
}

// A value that no node gives, in the innermost body.
ct_value graph_parameter(ct_builder *b, ct_dtype dtype, ct_values shape);
ct_value graph_parameter_like(ct_value x);
// A parameter of the function, with an extent of its own for each `?`.
ct_value graph_argument(ct_builder *b, const ct_type *type);

// Steps of ct_apply
bool check_operands(ct_node *op);
// The op on f32 in place of its f16 or bf16 operands, with each f32 result rounded back.
ct_values apply_in_f32(const ct_node *op);
bool check_attributes(ct_node *op);
int attribute_count(const ct_op *op);
ct_value fold(const ct_node *op);

// Reports a value that is null or out of reach, as "<what> <position> ...".
bool graph_check_values(ct_builder *b, ct_values values, const char *what);
// `x` when it is not weak; else `x` in this dtype, if it would take it from a tensor.
ct_value graph_adapt(ct_value x, ct_dtype dtype);
// The dtype that the values promote to.
ct_dtype promoted_dtype(ct_values values, bool *weak);

// Bodies

// No work moves out of a sealed body, or is shared with the outside.
ct_body *body_open(ct_builder *b, bool sealed);
// Closes the innermost body. Null if the builder has failed.
ct_body *body_close(ct_builder *b, ct_values parameters, ct_values results);
// Has the innermost body compute `x` whenever it runs. As it closes, each of its results is made to
// wait for `x`, so a transformation keeps `x` with no rule for it, and repeats it no more than
// them.
void body_keep(ct_builder *b, ct_value x);
// Its first operand, once the others are computed. It exists in graphs alone, and never in IR.
extern const ct_op ct_op_after;
// Sets a body's results, and lists the nodes and captures that they need.
void body_list(ct_body *body, ct_values results);
// The nodes of `body` that `roots` need, in order, leaving out values in `seen` and adding to it.
node_list body_trace(ct_builder *b, const ct_body *body, ct_values roots, map *seen,
                     value_list *captures);
bool has_loops(const ct_body *body);
// Which of its node's results a value is.
int result_position(ct_value x);
// A node's operands, then its body's captures.
ct_values node_inputs(const ct_node *node);
void body_set_count(ct_body *body, ct_value count);

// Copying. A `map` takes old values to new ones, and an unmapped value stands for itself.

bool any_in(const map *values, ct_values keys);
ct_value mapped(const map *values, ct_value value);
ct_values mapped_all(ct_builder *b, const map *values, ct_values from);
void map_all(ct_builder *b, map *values, ct_values from, ct_values to);
// Builds a node again on mapped operands, and maps and gives its results.
ct_values replay_node(const ct_node *node, map *values);
// A closed body like this one, inside the open one.
ct_body *copy_body(ct_builder *b, const ct_body *body, map *values);
// Builds a closed body's nodes again, and gives its results.
ct_values replay_body(ct_builder *b, const ct_body *body, map *values);
// The same for the nodes that the function's results need, each by way of the rewriter.
ct_values replay_function(ct_builder *b, ct_values results, map *values, node_rewriter *rewriter,
                          void *data);

// Derivative ops

// Runs what the op's body keeps, and leaves it a body that keeps nothing to differentiate. Then no
// recomputation repeats a print.
void derivative_run_kept(ct_node *op);
// Reads the callee as the op's body, with a parameter for each argument in `wrt`.
bool derivative_read_callee(ct_node *op);
// The operands that the op differentiates by, as positions.
ct_ints derivative_wrt(const ct_node *op);
// The operands after the callee's arguments: its tangents or cotangents.
ct_values derivative_seeds(const ct_node *op);
ct_values float_values(ct_builder *b, ct_values values);

// Functions with rules of their own, which these attributes name

#define RULE_JVP "ct.jvp"
#define RULE_FORWARD "ct.forward"
#define RULE_BACKWARD "ct.backward"
#define RULE_EXPECTED "ct.expects_rule"

// For ct.call and ct.pullback.
ir_op call_function(const ct_node *op);
int call_levels(const ct_node *op);
ct_values call_apply(ct_builder *b, const char *callee, ct_values operands, int levels);
// The tangents of a call's float results, which have the types of `like`.
ct_values pullback_apply(const ct_node *call, const char *backward, ct_values residuals,
                         ct_values like, ct_values tangents);
int pullback_residual_count(const ct_node *op);
int pullback_first_tangent(const ct_node *op);

#endif
