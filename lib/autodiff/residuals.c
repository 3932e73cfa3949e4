// A minimum cut, by augmenting paths. Each value is an edge with its size as its capacity.
#include "autodiff/residuals.h"

#include <math.h>

enum {
  GUESSED_EXTENT = 256,
  SLICE_COST = 1, // a stack that exists already only breaks a tie, as it must be read again
  STACK_OVERHEAD_BYTES = 16, // so that one stack beats several of the same total size
};

double estimated_bytes(ct_value x) {
  double bytes = (double)ct_dtype_size(x->dtype);
  for (int axis = 0; axis < ct_rank(x); axis++) {
    int64_t extent = ct_static(ct_extent(x, axis));
    bytes *= extent == CT_DYNAMIC ? GUESSED_EXTENT : (double)extent;
  }
  return bytes;
}

ct_value primal_bytes(ct_builder *b, ct_values values, const map *linear) {
  ct_value bytes = ct_size(b, 0);
  for (int i = 0; i < values.count; i++) {
    ct_value x = values.items[i], size = ct_size(b, (int64_t)ct_dtype_size(x->dtype));
    if (!is_active(linear, x))
      bytes = ct_add(bytes, ct_mul(ct_count(b, x->shape, ct_first_axes(ct_rank(x))), size));
  }
  return bytes;
}

typedef struct vertex vertex;

typedef struct edge {
  vertex *to;
  struct edge *next, *opposite;
  double room;
} edge;

struct vertex {
  edge *edges;
  edge *arrival; // by which the last search reached it; null for the source
  int search;
};

typedef struct {
  vertex in, out;
} value_edge;

typedef struct {
  arena *arena;
  vertex source, sink;
  map edges;         // from values
  value_list values; // those that a cut stacks
  int search;
  LIST(vertex *) queue;
} network;

static void connect(network *n, vertex *from, vertex *to, double capacity) {
  edge *pair = NEW(n->arena, edge, 2);
  pair[0] = (edge){to, from->edges, &pair[1], capacity};
  pair[1] = (edge){from, to->edges, &pair[0], 0};
  from->edges = &pair[0];
  to->edges = &pair[1];
}

static double stacking_cost(ct_value x) {
  return fmin(estimated_bytes(x), 0x1p40) + STACK_OVERHEAD_BYTES; // small enough to add exactly
}

static void add_value(network *n, vertex *from, ct_value x, double cost) {
  value_edge *e = NEW(n->arena, value_edge, 1);
  map_put(n->arena, &n->edges, x, e);
  if (cost != SLICE_COST)
    PUSH(n->arena, n->values, x);
  connect(n, from, &e->in, INFINITY);
  connect(n, &e->in, &e->out, cost);
}

// Values that are not in the network are free, as they come from outside.
static void add_uses(network *n, ct_values values, vertex *user) {
  for (int i = 0; i < values.count; i++) {
    value_edge *e = map_get(&n->edges, values.items[i]);
    if (e)
      connect(n, &e->out, user, INFINITY);
  }
}

static void search(network *n) {
  n->queue.count = 0;
  n->source.search = ++n->search;
  PUSH(n->arena, n->queue, &n->source);
  EACH (from, n->queue)
    for (edge *e = from->edges; e && from != &n->sink; e = e->next)
      if (e->room > 0 && e->to->search != n->search) {
        e->to->search = n->search;
        e->to->arrival = e;
        PUSH(n->arena, n->queue, e->to);
      }
}

// Fills the path of the last search that ends with this edge.
static void augment(edge *last) {
  double flow = INFINITY;
  for (edge *e = last; e && flow > 0; e = e->opposite->to->arrival)
    flow = fmin(flow, e->room);
  for (edge *e = last; e && flow > 0; e = e->opposite->to->arrival) {
    e->room -= flow;
    e->opposite->room += flow;
  }
}

static void saturate(network *n) {
  for (search(n); n->sink.search == n->search; search(n))
    for (edge *back = n->sink.edges; back; back = back->next)
      if (back->to->search == n->search)
        augment(back->opposite);
}

ct_values choose_residuals(const ct_node *scan, const map *linear) {
  const ct_body *body = scan->body;
  bool may_store = !scan_form(scan).recomputes;
  network n = {scan->builder->arena};
  int carries = scan_carry_count(scan);
  for (int i = 0; i < body->parameters.count; i++) {
    ct_value x = body->parameters.items[i];
    if (!is_active(linear, x))
      add_value(&n, &n.source, x, i < carries ? stacking_cost(x) : SLICE_COST);
  }
  EACH (node, body->nodes) {
    ct_values inputs = node_inputs(node);
    vertex *op = &n.source;
    if (any_in(linear, node->results))
      add_uses(&n, inputs, &n.sink);
    if (!may_store || !(node->op->costly || node->op->effects))
      add_uses(&n, inputs, op = NEW(n.arena, vertex, 1));
    for (int i = 0; i < node->results.count; i++)
      if (!is_active(linear, node->results.items[i]))
        add_value(&n, op, node->results.items[i], stacking_cost(node->results.items[i]));
  }
  saturate(&n);
  value_list cut = {0};
  EACH (x, n.values) {
    const value_edge *e = map_get(&n.edges, x);
    if (e->in.search == n.search && e->out.search != n.search)
      PUSH(n.arena, cut, x);
  }
  return values_of(cut);
}
