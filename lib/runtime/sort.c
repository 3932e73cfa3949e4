#include "runtime/sort.h"

#include <stdbool.h>

enum {
  // Below this, clearing a radix sort's counters takes longer than an insertion sort.
  SHORT_ROW = 48,
  // A heap is faster than a whole sort when at most this fraction of a row is wanted.
  HEAP_FRACTION = 32,
  DIGITS = 256,
};

typedef struct {
  uint64_t key; // with its sign flipped, so that it orders as unsigned
  int64_t position;
} item;

_Static_assert(2 * sizeof(item) == SORT_SCRATCH_BYTES, "the scratch holds two rows of items");

static item item_at(const void *keys, int64_t key_bytes, int64_t i) {
  if (key_bytes == 4)
    return (item){((const uint32_t *)keys)[i] ^ UINT32_C(1) << 31, i};
  return (item){((const uint64_t *)keys)[i] ^ UINT64_C(1) << 63, i};
}

static bool precedes(item x, item y) {
  return x.key != y.key ? x.key < y.key : x.position < y.position;
}

static void insertion_sort(item *items, int64_t count) {
  for (int64_t i = 1; i < count; i++) {
    item x = items[i];
    int64_t to = i;
    for (; to > 0 && x.key < items[to - 1].key; to--)
      items[to] = items[to - 1];
    items[to] = x;
  }
}

// Returns whichever of the two rows holds the result.
static item *radix_sort(item *items, item *spare, int64_t count) {
  uint64_t differing = 0;
  for (int64_t i = 0; i < count; i++)
    differing |= items[i].key ^ items[0].key;
  for (int shift = 0; shift < 64; shift += 8) {
    if (!(differing >> shift & (DIGITS - 1)))
      continue;
    int64_t starts[DIGITS + 1] = {0};
    for (int64_t i = 0; i < count; i++)
      starts[(items[i].key >> shift & (DIGITS - 1)) + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
      starts[digit] += starts[digit - 1];
    for (int64_t i = 0; i < count; i++)
      spare[starts[items[i].key >> shift & (DIGITS - 1)]++] = items[i];
    item *sorted = spare;
    spare = items;
    items = sorted;
  }
  return items;
}

// Puts x at the top of a heap whose last item in order is first, and lets it sink.
static void sink(item *heap, int64_t count, int64_t at, item x) {
  for (int64_t child; (child = 2 * at + 1) < count; at = child) {
    child += child + 1 < count && precedes(heap[child], heap[child + 1]);
    if (!precedes(x, heap[child]))
      break;
    heap[at] = heap[child];
  }
  heap[at] = x;
}

static void select_first(const void *keys, int64_t key_bytes, int64_t count, item *heap,
                         int64_t wanted) {
  for (int64_t i = wanted - 1; i >= 0; i--)
    sink(heap, wanted, i, item_at(keys, key_bytes, i));
  for (int64_t i = wanted; i < count; i++)
    if (item_at(keys, key_bytes, i).key < heap[0].key)
      sink(heap, wanted, 0, item_at(keys, key_bytes, i));
  for (int64_t last = wanted - 1; last > 0; last--) {
    item x = heap[last];
    heap[last] = heap[0];
    sink(heap, last, 0, x);
  }
}

void sort_row(const void *keys, int64_t key_bytes, int64_t count, int64_t *order, int64_t wanted,
              void *scratch) {
  item *items = scratch;
  if (wanted && wanted <= count / HEAP_FRACTION) {
    select_first(keys, key_bytes, count, items, wanted);
  } else {
    for (int64_t i = 0; i < count; i++)
      items[i] = item_at(keys, key_bytes, i);
    if (count < SHORT_ROW)
      insertion_sort(items, count);
    else
      items = radix_sort(items, items + count, count);
  }
  for (int64_t i = 0; i < wanted; i++)
    order[i] = items[i].position;
}
