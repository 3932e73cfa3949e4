#include "runtime/threads.h"

#include "test/testing.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, MOST_TASKS = 40 };

static void count_run(void *runs, int64_t task) {
  ((int *)runs)[task]++;
}

static bool each_task_runs_once(int regions) {
  for (int region = 0; region < regions; region++) {
    int runs[MOST_TASKS] = {0};
    int count = region % MOST_TASKS;
    threads_run(count_run, runs, count);
    for (int task = 0; task < MOST_TASKS; task++)
      if (runs[task] != (task < count))
        return false;
  }
  return true;
}

typedef struct {
  atomic_int arrived;
  pthread_t threads[THREADS];
} meeting;

// Returns only once every task has started, each on a thread of its own.
static void meet(void *data, int64_t task) {
  meeting *place = data;
  place->threads[task] = pthread_self();
  atomic_fetch_add(&place->arrived, 1);
  while (atomic_load(&place->arrived) < THREADS)
    sched_yield();
}

TEST(runs_each_task_once) {
  assert_true(each_task_runs_once(4000));
}

TEST(keeps_each_task_on_its_thread_even_after_sleeping) {
  meeting first = {0}, second = {0};
  threads_run(meet, &first, THREADS);
  usleep(50000);
  threads_run(meet, &second, THREADS);
  assert_true(pthread_equal(first.threads[0], pthread_self()));
  for (int i = 0; i < THREADS; i++)
    assert_true(pthread_equal(first.threads[i], second.threads[i]));
}

static void run_inner_region(void *results, int64_t task) {
  ((bool *)results)[task] = each_task_runs_once(MOST_TASKS);
}

TEST(runs_a_region_inside_a_region) {
  bool results[THREADS] = {false};
  threads_run(run_inner_region, results, THREADS);
  for (int i = 0; i < THREADS; i++)
    assert_true(results[i]);
}

static void *run_as_host(void *result) {
  *(bool *)result = each_task_runs_once(2000);
  return NULL;
}

TEST(serves_many_hosts_at_once) {
  pthread_t hosts[THREADS];
  bool results[THREADS] = {false};
  for (int i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(&hosts[i], NULL, run_as_host, &results[i]), 0);
  for (int i = 0; i < THREADS; i++) {
    assert_int_equal(pthread_join(hosts[i], NULL), 0);
    assert_true(results[i]);
  }
}

TEST(starts_workers_again_in_a_forked_child) {
  threads_run(meet, &(meeting){0}, THREADS);
  pid_t child = fork();
  if (!child) {
    alarm(120);
    threads_run(meet, &(meeting){0}, THREADS);
    _exit(!each_task_runs_once(200));
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

TEST(reads_the_thread_count) {
  const struct {
    const char *setting;
    int count;
  } cases[] = {{"3", 3}, {"100000", MAX_THREADS}, {"0", 0}, {"-2", 0}, {"two", 0}, {"2x", 0}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    setenv("COTAN_NUM_THREADS", cases[i].setting, 1);
    assert_int_equal(threads_default_count(), cases[i].count);
  }
}

TEST(defaults_to_the_cores_that_the_process_may_use) {
  unsetenv("COTAN_NUM_THREADS");
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
  assert_int_equal(threads_default_count(), 1);
}

int main(void) {
  setenv("COTAN_NUM_THREADS", "4", 1);
  // The last two change the process's settings.
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(runs_each_task_once),
      cmocka_unit_test(keeps_each_task_on_its_thread_even_after_sleeping),
      cmocka_unit_test(runs_a_region_inside_a_region),
      cmocka_unit_test(serves_many_hosts_at_once),
      cmocka_unit_test(starts_workers_again_in_a_forked_child),
      cmocka_unit_test(reads_the_thread_count),
      cmocka_unit_test(defaults_to_the_cores_that_the_process_may_use),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
