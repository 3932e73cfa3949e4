// Random functions. COTAN_HARNESS_SEEDS sets the seeds, as "7" or "1000-2000".
//
// Each runs in a process of its own, so that a crash or a hang is a failure like any other: it is
// shrunk and printed, and the run goes on.
#include "generator.h"
#include "test.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// The second is for a deadlock, and leaves room for a busy machine.
enum { CPU_SECONDS_ALLOWED = 60, SECONDS_ALLOWED = 300 };

static _Noreturn void try_here(family kind, uint64_t seed, uint32_t skipped) {
  // cmocka's handlers would go on to the next test in this process.
  const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
  for (int i = 0; i < LENGTH(faults); i++)
    (void)signal(faults[i], SIG_DFL);
  (void)setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS_ALLOWED, CPU_SECONDS_ALLOWED});
  alarm(SECONDS_ALLOWED);
  trial t = generate(kind, seed, skipped);
  _exit(trial_passes(&t) ? EXIT_SUCCESS : EXIT_FAILURE);
}

// The process's status, which is 0 for a pass.
static int attempt(family kind, uint64_t seed, uint32_t skipped, bool quiet) {
  (void)fflush(NULL);
  pid_t child = fork();
  assert_true(child >= 0);
  if (!child) {
    if (quiet)
      close(STDERR_FILENO);
    try_here(kind, seed, skipped);
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  return status;
}

static uint64_t fingerprint(family kind, uint64_t seed, uint32_t skipped) {
  trial t = generate(kind, seed, skipped);
  uint64_t hash = hash_text(ct_module_text(t.module));
  trial_end(&t);
  return hash;
}

// Leaves out each step without which the function still fails in the same way.
static uint32_t shrink(family kind, uint64_t seed, int status) {
  uint32_t skipped = 0;
  uint64_t current = fingerprint(kind, seed, skipped);
  for (int step = GENERATOR_STEPS - 1; step >= 0; step--) {
    uint32_t fewer = skipped | 1U << step;
    uint64_t smaller = fingerprint(kind, seed, fewer);
    if (smaller == current || attempt(kind, seed, fewer, true) == status) {
      skipped = fewer;
      current = smaller;
    }
  }
  return skipped;
}

static void report(family kind, uint64_t seed, int status) {
  uint32_t skipped = shrink(kind, seed, status);
  print_error("Seed %llu fails%s%s\n", (unsigned long long)seed, WIFSIGNALED(status) ? ": " : ".",
              WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
  attempt(kind, seed, skipped, false);
  trial t = generate(kind, seed, skipped);
  (void)fputs(ct_module_text(t.module), stderr);
  trial_end(&t);
}

static void try_seeds(family kind, const char *by_default) {
  const char *setting = getenv("COTAN_HARNESS_SEEDS");
  char *rest = NULL;
  uint64_t first = strtoull(setting ? setting : by_default, &rest, 10);
  uint64_t last = *rest == '-' ? strtoull(rest + 1, &rest, 10) : first;
  if (*rest || last < first)
    fail_msg("COTAN_HARNESS_SEEDS should read as 7 or 1000-2000");
  int failures = 0;
  for (uint64_t seed = first; seed <= last; seed++) {
    int status = attempt(kind, seed, 0, true);
    if (status) {
      report(kind, seed, status);
      failures++;
    }
  }
  assert_int_equal(failures, 0);
}

TEST(scheduler) {
  try_seeds(FOR_SCHEDULER, "1-36");
}

TEST(calculus) {
  try_seeds(FOR_CALCULUS, "1-8");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(scheduler), cmocka_unit_test(calculus)};
  return run_tests_in("random functions", tests, LENGTH(tests));
}
