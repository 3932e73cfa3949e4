// Each worker watches a cache line of its own, in which the caller offers it one task. Whichever of
// the two moves the line out of OFFERED runs that task, so a hand-off is one line there and back.
#include "runtime/threads.h"

#include "support/clock.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  // Two lines, since processors fetch them in pairs.
  LINE_PAIR = 128,
  // A few microseconds: a yield seldom delays a hand-off, and a shared core is soon given up.
  PAUSES_BETWEEN_YIELDS = 256,
  // Bridges the gaps between the calls of a training loop, which waking a thread would dominate.
  NANOSECONDS_BEFORE_SLEEP = 2000000,
};

typedef enum { IDLE, OFFERED, RUNNING } worker_state;

typedef struct {
  task_function *task;
  void *captures;
  int64_t count;
  int threads; // Tasks from this number on go to whichever thread is free.
} job;

typedef struct {
  alignas(LINE_PAIR) _Atomic(worker_state) state;
  atomic_bool asleep;
  job job;
  sem_t alarm;
} worker;

static struct {
  atomic_bool busy; // Whoever sets this owns `started` and `limit`, and may offer tasks.
  int started;      // Threads, with the caller as number 0.
  int limit;
  alignas(LINE_PAIR) _Atomic(int64_t) next_spare_task;
  worker workers[MAX_THREADS];
} pool;

static long usable_cores(void) {
  cpu_set_t cores;
  bool known = sched_getaffinity(0, sizeof cores, &cores) == 0;
  return known ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

int threads_default_count(void) {
  const char *setting = getenv("COTAN_NUM_THREADS");
  long count = 0;
  if (setting && *setting) {
    char *end = NULL;
    count = strtol(setting, &end, 10);
    if (*end || count < 1)
      return 0;
  } else {
    count = usable_cores();
  }
  return count < MAX_THREADS ? (int)count : MAX_THREADS;
}

static void run_share(const job *work, int thread) {
  work->task(work->captures, thread);
  if (work->count == work->threads)
    return;
  for (int64_t task; (task = atomic_fetch_add(&pool.next_spare_task, 1)) < work->count;)
    work->task(work->captures, task);
}

static bool take_offer(worker *offered, worker_state next) {
  worker_state expected = OFFERED;
  return atomic_load_explicit(&offered->state, memory_order_relaxed) == OFFERED &&
         atomic_compare_exchange_strong(&offered->state, &expected, next);
}

static bool spin_for_offer(worker *self) {
  for (int64_t deadline = 0;;) {
    for (int i = 0; i < PAUSES_BETWEEN_YIELDS; i++) {
      if (take_offer(self, RUNNING))
        return true;
      threads_pause();
    }
    if (!deadline)
      deadline = clock_nanoseconds() + NANOSECONDS_BEFORE_SLEEP;
    else if (clock_nanoseconds() > deadline)
      return false;
    sched_yield();
  }
}

// Either this sees the caller's offer, or the caller sees `asleep`. Whoever clears `asleep` decides
// whether the alarm rings.
static void sleep_until_offer(worker *self) {
  atomic_store(&self->asleep, true);
  if (atomic_load(&self->state) == OFFERED && atomic_exchange(&self->asleep, false))
    return;
  while (sem_wait(&self->alarm) != 0)
    continue;
}

static void *serve(void *argument) {
  worker *self = argument;
  for (;;) {
    while (!spin_for_offer(self))
      sleep_until_offer(self);
    run_share(&self->job, (int)(self - pool.workers));
    atomic_store_explicit(&self->state, IDLE, memory_order_release);
  }
  return NULL;
}

// Workers block the host's signals, so that its handlers run on its own threads.
static bool start_worker(worker *fresh) {
  atomic_store(&fresh->state, IDLE);
  atomic_store(&fresh->asleep, false);
  if (sem_init(&fresh->alarm, 0, 0) != 0)
    return false;
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t thread;
  bool started = pthread_create(&thread, NULL, serve, fresh) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  if (started)
    pthread_detach(thread);
  return started;
}

// A forked child has none of its parent's other threads.
static void forget_workers(void) {
  pool.started = 0;
  atomic_store(&pool.busy, false);
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(NULL, NULL, forget_workers);
}

// Starts workers for `count` tasks, and returns how many threads can share them.
static int gather_threads(int64_t count) {
  if (!pool.started) {
    pool.started = 1;
    pool.limit = threads_default_count();
  }
  while (pool.started < count && pool.started < pool.limit) {
    if (start_worker(&pool.workers[pool.started]))
      pool.started++;
    else
      pool.limit = pool.started;
  }
  return pool.started < count ? pool.started : (int)count;
}

static void offer(const job *work) {
  atomic_store_explicit(&pool.next_spare_task, work->threads, memory_order_relaxed);
  for (int i = 1; i < work->threads; i++) {
    pool.workers[i].job = *work;
    atomic_store_explicit(&pool.workers[i].state, OFFERED, memory_order_release);
  }
  atomic_thread_fence(memory_order_seq_cst);
  for (int i = 1; i < work->threads; i++) {
    worker *offered = &pool.workers[i];
    if (atomic_load(&offered->asleep) && atomic_exchange(&offered->asleep, false))
      sem_post(&offered->alarm);
  }
}

static void wait_for(worker *other) {
  for (unsigned i = 1; atomic_load_explicit(&other->state, memory_order_acquire) != IDLE; i++) {
    if (i % PAUSES_BETWEEN_YIELDS)
      threads_pause();
    else
      sched_yield();
  }
}

void threads_run_serially(task_function *task, void *captures, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    task(captures, i);
}

void threads_run(task_function *task, void *captures, int64_t count) {
  if (count < 2 || atomic_exchange_explicit(&pool.busy, true, memory_order_acquire)) {
    threads_run_serially(task, captures, count);
    return;
  }
  job work = {task, captures, count, gather_threads(count)};
  offer(&work);
  run_share(&work, 0);
  for (int i = 1; i < work.threads; i++)
    if (take_offer(&pool.workers[i], IDLE))
      task(captures, i);
  for (int i = 1; i < work.threads; i++)
    wait_for(&pool.workers[i]);
  atomic_store_explicit(&pool.busy, false, memory_order_release);
}
