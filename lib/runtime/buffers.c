#include "runtime/buffers.h"

#include "cotan/run.h"
#include "runtime/abi.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  // Below this, malloc is quick and keeps its pages.
  SMALLEST_POOLED = 32 << 10,
  HUGE_PAGE = 2 << 20,
  MAX_IDLE_BUFFERS = 1024,
  MEMORY_SHARE = 8,
  // Buffers start at different offsets in a page. Otherwise a loop over several of them would use
  // the same cache sets for all, and its loads would seem to alias its stores.
  COLORS = 16,
  COLOR_STEP = 5 * WORKSPACE_ALIGNMENT,
};

// Lies just before the buffer that it describes.
typedef struct {
  void *base;
  size_t mapped;   // 0 when from malloc.
  size_t capacity; // A size class.
} header;

static struct {
  pthread_mutex_t lock;
  header *idle[MAX_IDLE_BUFFERS]; // Oldest first.
  size_t idle_count;
  size_t idle_size;
  size_t idle_limit;
  atomic_uint next_color;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock(void) {
  pthread_mutex_lock(&pool.lock);
}

static void unlock(void) {
  pthread_mutex_unlock(&pool.lock);
}

__attribute__((constructor)) static void start_pool(void) {
  pool.idle_limit = (size_t)sysconf(_SC_PHYS_PAGES) / MEMORY_SHARE * (size_t)getpagesize();
  pthread_atfork(lock, unlock, unlock);
}

static size_t round_up(size_t size, size_t unit) {
  return (size + unit - 1) / unit * unit;
}

static char *align(char *address, size_t unit) {
  return address + (round_up((uintptr_t)address, unit) - (uintptr_t)address);
}

// Four classes to each doubling, so that nearby sizes share buffers.
static size_t size_class(size_t size) {
  return round_up(size, (size_t)1 << (61 - __builtin_clzll(size)));
}

static void *label(char *buffer, header description) {
  ((header *)buffer)[-1] = description;
  return buffer;
}

static void *allocate_small(size_t size) {
  char *base = malloc(sizeof(header) + WORKSPACE_ALIGNMENT + size);
  return base ? label(align(base + sizeof(header), WORKSPACE_ALIGNMENT), (header){base, 0, size})
              : NULL;
}

static void *map_large(size_t capacity) {
  size_t color = atomic_fetch_add(&pool.next_color, 1) % COLORS;
  size_t offset = WORKSPACE_ALIGNMENT + (color * COLOR_STEP);
  size_t alignment = capacity >= HUGE_PAGE ? HUGE_PAGE : WORKSPACE_ALIGNMENT;
  size_t mapped = alignment + offset + capacity;
  char *base = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (base == MAP_FAILED)
    return NULL;
  char *start = align(base, alignment);
  if (alignment == HUGE_PAGE)
    madvise(start, offset + capacity, MADV_HUGEPAGE);
  return label(start + offset, (header){base, mapped, capacity});
}

static header *remove_idle(size_t position) {
  header *removed = pool.idle[position];
  pool.idle_count--;
  pool.idle_size -= removed->capacity;
  memmove((void *)&pool.idle[position], (void *)&pool.idle[position + 1],
          (pool.idle_count - position) * sizeof(header *));
  return removed;
}

static void unmap(const header *large) {
  munmap(large->base, large->mapped);
}

// The newest is the likeliest to be in cache.
static void *reuse(size_t capacity) {
  void *buffer = NULL;
  lock();
  for (size_t i = pool.idle_count; i-- > 0 && !buffer;)
    if (pool.idle[i]->capacity == capacity)
      buffer = remove_idle(i) + 1;
  unlock();
  return buffer;
}

static void keep(header *large) {
  lock();
  while (pool.idle_count == MAX_IDLE_BUFFERS || pool.idle_size + large->capacity > pool.idle_limit)
    unmap(remove_idle(0));
  pool.idle[pool.idle_count++] = large;
  pool.idle_size += large->capacity;
  unlock();
}

void *buffer_acquire(size_t size) {
  if (size < SMALLEST_POOLED)
    return allocate_small(size);
  if (size > PTRDIFF_MAX / 2)
    return NULL;
  size_t capacity = size_class(size);
  void *buffer = reuse(capacity);
  if (!buffer)
    buffer = map_large(capacity);
  if (!buffer) {
    ct_trim_memory();
    buffer = map_large(capacity);
  }
  return buffer;
}

void buffer_release(void *buffer) {
  if (!buffer)
    return;
  header *released = (header *)buffer - 1;
  if (!released->mapped)
    free(released->base);
  else if (released->capacity > pool.idle_limit)
    unmap(released);
  else
    keep(released);
}

size_t buffers_idle_size(void) {
  lock();
  size_t size = pool.idle_size;
  unlock();
  return size;
}

void ct_trim_memory(void) {
  lock();
  while (pool.idle_count)
    unmap(remove_idle(pool.idle_count - 1));
  unlock();
}
