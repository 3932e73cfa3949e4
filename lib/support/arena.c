#include "support/arena.h"

#include <limits.h>
#include <setjmp.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CHUNK_BYTES = 1 << 10, LARGEST_CHUNK_BYTES = 1 << 20 };

typedef struct chunk {
  struct chunk *previous;
  size_t size, used;
  alignas(max_align_t) char bytes[];
} chunk;

struct arena {
  chunk *last;
  jmp_buf out_of_memory;
};

static arena_outcome run_job(arena *a, bool (*job)(arena *, void *), void *data) {
  if (setjmp(a->out_of_memory))
    return ARENA_OUT_OF_MEMORY;
  return job(a, data) ? ARENA_DONE : ARENA_FAILED;
}

arena_outcome arena_run(arena *a, bool (*job)(arena *, void *), void *data) {
  jmp_buf outer;
  memcpy(outer, a->out_of_memory, sizeof outer);
  arena_outcome outcome = run_job(a, job, data);
  memcpy(a->out_of_memory, outer, sizeof outer);
  return outcome;
}

static void free_chunks(arena *a) {
  while (a->last) {
    chunk *previous = a->last->previous;
    free(a->last);
    a->last = previous;
  }
}

arena_outcome arena_scope(bool (*job)(arena *, void *), void *data) {
  arena a = {0};
  arena_outcome outcome = arena_run(&a, job, data);
  free_chunks(&a);
  return outcome;
}

arena *arena_create(void) {
  return calloc(1, sizeof(arena));
}

void arena_destroy(arena *a) {
  free_chunks(a);
  free(a);
}

static void add_chunk(arena *a, size_t needed) {
  size_t size = a->last ? 2 * a->last->size : FIRST_CHUNK_BYTES;
  if (size > LARGEST_CHUNK_BYTES)
    size = LARGEST_CHUNK_BYTES;
  if (size < needed)
    size = needed;
  chunk *fresh = calloc(1, sizeof *fresh + size);
  if (!fresh)
    longjmp(a->out_of_memory, 1);
  fresh->previous = a->last;
  fresh->size = size;
  a->last = fresh;
}

void *arena_alloc(arena *a, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
    longjmp(a->out_of_memory, 1);
  bytes = (bytes + alignof(max_align_t) - 1) & -alignof(max_align_t);
  if (!a->last || a->last->size - a->last->used < bytes)
    add_chunk(a, bytes);
  void *memory = a->last->bytes + a->last->used;
  a->last->used += bytes;
  return memory;
}

void *arena_copy(arena *a, const void *items, size_t count, size_t size) {
  void *copy = arena_alloc(a, count, size);
  return count ? memcpy(copy, items, count * size) : copy;
}

void *arena_grow(arena *a, void *items, int count, int *capacity, size_t size) {
  if (count < *capacity)
    return items;
  if (count > INT_MAX / 2)
    longjmp(a->out_of_memory, 1);
  *capacity = count ? 2 * count : 4;
  void *grown = arena_alloc(a, (size_t)*capacity, size);
  return count ? memcpy(grown, items, (size_t)count * size) : grown;
}
