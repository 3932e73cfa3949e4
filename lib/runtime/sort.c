#include "runtime/sort.h"

#include <string.h>

enum {
  // Up to this, comparing every pair is faster than clearing and summing a radix sort's counters.
  SHORT_ROW = 128,
  DIGITS = 256,
  LANES = 4,
};

typedef int32_t lanes __attribute__((vector_size(LANES * sizeof(int32_t))));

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

static void insertion_sort(item *items, int64_t count) {
  for (int64_t i = 1; i < count; i++) {
    item x = items[i];
    int64_t to = i;
    for (; to > 0 && x.key < items[to - 1].key; to--)
      items[to] = items[to - 1];
    items[to] = x;
  }
}

// An item's place is the number that precede it, which takes no branch to count. Only the leading
// 32 bits of the keys' range are compared, and an insertion sort settles what they leave tied.
static item *rank_sort(const item *items, item *sorted, int count) {
  uint64_t least = UINT64_MAX, most = 0;
  for (int i = 0; i < count; i++) {
    least = items[i].key < least ? items[i].key : least;
    most = items[i].key > most ? items[i].key : most;
  }
  int shift = 32 - __builtin_clzll((most - least) | UINT32_MAX);
  int32_t digests[SHORT_ROW + LANES];
  for (int i = 0; i < count; i++)
    digests[i] = (int32_t)((int64_t)((items[i].key - least) >> shift) + INT32_MIN);
  memset(digests + count, 0, sizeof(lanes));
  for (int first = 0; first < count; first += LANES) {
    int end = first + LANES < count ? first + LANES : count;
    lanes own, at = (lanes){0, 1, 2, 3} + first, places = (lanes){0} + first;
    memcpy(&own, digests + first, sizeof own);
    for (int i = 0; i < first; i++)
      places += own < digests[i]; // a true lane is -1
    for (int i = first; i < end; i++)
      places -= (digests[i] < own) | ((digests[i] == own) & (i < at));
    for (int i = end; i < count; i++)
      places -= digests[i] < own;
    for (int i = first; i < end; i++)
      sorted[places[i - first]] = items[i];
  }
  if (shift)
    insertion_sort(sorted, count);
  return sorted;
}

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

// Sorts stably, and returns whichever of the two rows holds the result.
static item *sorted(item *items, item *spare, int64_t count) {
  return count <= SHORT_ROW ? rank_sort(items, spare, (int)count) : radix_sort(items, spare, count);
}

// A key that at least `wanted` do not exceed, and usually few more. The row is dealt into twice
// that many hands, and this is the median of their least keys.
static inline uint64_t bound_of(const void *keys, int64_t key_bytes, int64_t count, int64_t wanted,
                                item *scratch) {
  int64_t hands = 2 * wanted;
  if (count < 2 * hands)
    return UINT64_MAX;
  for (int64_t hand = 0; hand < hands; hand++)
    scratch[hand] = item_at(keys, key_bytes, hand);
  for (int64_t round = hands; round + hands <= count; round += hands)
    for (int64_t hand = 0; hand < hands; hand++) {
      uint64_t key = item_at(keys, key_bytes, round + hand).key;
      scratch[hand].key = key < scratch[hand].key ? key : scratch[hand].key;
    }
  return sorted(scratch, scratch + hands, hands)[wanted - 1].key;
}

// Writes the items that may be among the first `wanted`, and returns their number.
static inline int64_t candidates(const void *keys, int64_t key_bytes, int64_t count, int64_t wanted,
                                 item *items) {
  uint64_t bound = bound_of(keys, key_bytes, count, wanted, items);
  int64_t kept = 0;
  for (int64_t i = 0; i < count; i++) {
    item x = item_at(keys, key_bytes, i);
    items[kept] = x;
    kept += x.key <= bound;
  }
  return kept;
}

void sort_row(const void *keys, int64_t key_bytes, int64_t count, int64_t *order, int64_t wanted,
              void *scratch) {
  if (!wanted)
    return;
  item *items = scratch;
  // Each width gets loops of its own.
  count = key_bytes == 4 ? candidates(keys, 4, count, wanted, items)
                         : candidates(keys, 8, count, wanted, items);
  items = sorted(items, items + count, count);
  for (int64_t i = 0; i < wanted; i++)
    order[i] = items[i].position;
}
