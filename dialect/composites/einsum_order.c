#include "dialect/composites/einsum_order.h"

// The exact search takes 3^n steps.
enum { MAX_SEARCHED = 10 };

// Bit i stands for factor i.
typedef uint64_t factor_set;

typedef struct {
  network n;
  factor_set live;
  merge *next;
} planner;

static uint64_t bit(int i) {
  return UINT64_C(1) << i;
}

static double size_of(const network *n, label_set labels) {
  double size = 1;
  for (; labels; labels &= labels - 1)
    size *= n->extents[__builtin_ctzll(labels)];
  return size;
}

// The labels of these factors that the result or another factor needs.
static label_set kept_by(const planner *p, factor_set merged) {
  label_set inside = 0, outside = p->n.result;
  for (int i = 0; i < p->n.count; i++)
    if (p->live & bit(i))
      *(merged & bit(i) ? &inside : &outside) |= p->n.factors[i];
  return inside & outside;
}

static void add_merge(planner *p, int first, int second) {
  p->n.factors[first] = kept_by(p, bit(first) | bit(second));
  p->live &= ~bit(second);
  *p->next++ = (merge){first, second, p->n.factors[first]};
}

// Merges the pair that takes the least work. An outer product is the last resort.
static void merge_greedily(planner *p) {
  const network *n = &p->n;
  merge best = {-1};
  double least = 0;
  bool best_meets = false;
  for (int i = 0; i < n->count; i++)
    for (int j = i + 1; p->live & bit(i) && j < n->count; j++) {
      bool meets = n->factors[i] & n->factors[j];
      if (!(p->live & bit(j)) || meets < best_meets)
        continue;
      double work = size_of(n, n->factors[i] | n->factors[j]);
      if (best.first < 0 || meets > best_meets || work < least) {
        best = (merge){i, j};
        least = work;
        best_meets = meets;
      }
    }
  add_merge(p, best.first, best.second);
}

// The cheapest way to make one factor of several. Plans are indexed by subsets of the live factors.
typedef struct {
  factor_set factors;
  label_set kept;
  double cost;
  unsigned left; // the part that holds the first factor
} plan;

static int follow(planner *p, const plan *plans, unsigned subset) {
  int first = __builtin_ctzll(plans[subset].factors);
  if (subset & (subset - 1)) {
    follow(p, plans, plans[subset].left);
    add_merge(p, first, follow(p, plans, subset & ~plans[subset].left));
  }
  return first;
}

static void merge_optimally(arena *a, planner *p) {
  unsigned count = 1;
  plan *plans = NEW(a, plan, 1 << MAX_SEARCHED);
  for (factor_set rest = p->live; rest; rest &= rest - 1, count *= 2)
    for (unsigned subset = 0; subset < count; subset++)
      plans[count + subset].factors = plans[subset].factors | (rest & -rest);
  for (unsigned subset = 1; subset < count; subset++) {
    plan *whole = &plans[subset];
    whole->kept = kept_by(p, whole->factors);
    for (unsigned left = (subset - 1) & subset; left; left = (left - 1) & subset) {
      const plan *x = &plans[left], *y = &plans[subset & ~left];
      double cost = x->cost + y->cost + size_of(&p->n, x->kept | y->kept);
      if (left & subset & -subset && (!whole->left || cost < whole->cost)) {
        whole->cost = cost;
        whole->left = left;
      }
    }
  }
  follow(p, plans, count - 1);
}

const merge *einsum_order(arena *a, network n) {
  merge *merges = NEW(a, merge, n.count);
  planner p = {n, UINT64_MAX >> (MAX_FACTORS - n.count), merges};
  while (__builtin_popcountll(p.live) > MAX_SEARCHED)
    merge_greedily(&p);
  merge_optimally(a, &p);
  return merges;
}
