// Memory that lives as long as one job, and arrays that grow in it.
#ifndef COTAN_SUPPORT_ARENA_H
#define COTAN_SUPPORT_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct arena arena;

typedef enum { ARENA_DONE, ARENA_FAILED, ARENA_OUT_OF_MEMORY } arena_outcome;

// Runs `job` with a fresh arena, and frees the arena afterwards. When memory runs out the job is
// abandoned where it stands, so it must not allocate while it holds a lock, or from a callback of
// other people's code.
arena_outcome arena_scope(bool (*job)(arena *, void *), void *data);

// An arena that outlives its jobs, which may nest and are the only users of its memory.
// Null when out of memory.
arena *arena_create(void);
arena_outcome arena_run(arena *a, bool (*job)(arena *, void *), void *data);
void arena_destroy(arena *a);

// Zeroed, aligned for any type, and never null.
void *arena_alloc(arena *a, size_t count, size_t size);
void *arena_copy(arena *a, const void *items, size_t count, size_t size);

#define NEW(a, type, count) ((type *)arena_alloc(a, (size_t)(count), sizeof(type)))

// A growable array, empty when zeroed. Growth moves the items.
#define LIST(type)                                                                                 \
  struct {                                                                                         \
    type *at; /* NOLINT(bugprone-macro-parentheses): a type */                                     \
    int count, capacity;                                                                           \
  }

// NOLINTBEGIN(bugprone-sizeof-expression): items may be pointers
#define PUSH(a, list, ...)                                                                         \
  do {                                                                                             \
    __typeof__(*(list).at) pushed_ = __VA_ARGS__;                                                  \
    (list).at = (__typeof__((list).at))arena_grow(a, (void *)(list).at, (list).count,              \
                                                  &(list).capacity, sizeof pushed_);               \
    (list).at[(list).count++] = pushed_;                                                           \
  } while (0)
// NOLINTEND(bugprone-sizeof-expression)

// Visits a copy of each item of anything with `at` and `count`, those pushed on the way included.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name
#define EACH(item, list)                                                                           \
  for (int item##_at = 0, item##_busy = 0; !item##_busy && item##_at < (list).count; item##_at++)  \
    for (__typeof__(*(list).at) item = (item##_busy = 1, (list).at[item##_at]); item##_busy;       \
         item##_busy = 0)
// NOLINTEND(bugprone-macro-parentheses)

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Makes room for one more item; PUSH calls it.
void *arena_grow(arena *a, void *items, int count, int *capacity, size_t size);

#endif
