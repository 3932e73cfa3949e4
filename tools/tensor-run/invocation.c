#include "invocation.h"

#include "support/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  WARM_UP_NANOSECONDS = 100000000,
  TIMED_NANOSECONDS = 500000000,
  FEWEST_CALLS = 5,
  MOST_CALLS = 100000,
};

bool invocation_prepare(arena *a, invocation *call) {
  ct_failure failure;
  int count = ct_kernel_signature(call->kernel)->result_count;
  call->outputs = NEW(a, DLTensor, count);
  call->output_count = count;
  return ct_allocate_outputs(call->kernel, call->inputs, call->input_count, call->outputs, count,
                             &failure) == CT_OK ||
         complain_of(failure.message);
}

bool invocation_run(const invocation *call) {
  ct_failure failure;
  return ct_call(call->kernel, call->inputs, call->input_count, call->outputs, call->output_count,
                 &failure) == CT_OK ||
         complain_of(failure.message);
}

void invocation_free(invocation *call) {
  for (int i = 0; i < call->output_count; i++)
    ct_tensor_free(&call->outputs[i]);
  ct_kernel_destroy(call->kernel);
}

static int compare_times(const void *a, const void *b) {
  int64_t first = *(const int64_t *)a;
  int64_t second = *(const int64_t *)b;
  return (first > second) - (first < second);
}

// Gives how many calls it timed, or 0 if one fails.
static int time_calls(const invocation *call, int fewest, int64_t duration, int64_t *times) {
  int64_t start = clock_nanoseconds();
  int count = 0;
  for (int64_t now = start; count < fewest || (count < MOST_CALLS && now - start < duration);) {
    if (!invocation_run(call))
      return 0;
    int64_t before = now;
    now = clock_nanoseconds();
    times[count++] = now - before;
  }
  return count;
}

static double milliseconds(int64_t nanoseconds) {
  return (double)nanoseconds / 1e6;
}

// getrusage would count the parent's memory from before the exec.
static void print_peak_memory(void) {
  FILE *status = fopen("/proc/self/status", "r");
  if (!status)
    return;
  for (char line[256]; fgets(line, sizeof line, status);)
    if (strncmp(line, "VmHWM:", 6) == 0)
      printf("peak memory: %.1f MiB\n", strtod(line + 6, NULL) / 1024);
  (void)fclose(status);
}

bool invocation_bench(arena *a, const invocation *call, int64_t compile_nanoseconds) {
  int64_t *times = NEW(a, int64_t, MOST_CALLS);
  if (!time_calls(call, 1, WARM_UP_NANOSECONDS, times))
    return false;
  int64_t first = times[0];
  int count = time_calls(call, FEWEST_CALLS, TIMED_NANOSECONDS, times);
  if (!count)
    return false;
  qsort(times, (size_t)count, sizeof *times, compare_times);
  printf("compile: %.1f ms\n", milliseconds(compile_nanoseconds));
  printf("first call: %.6f ms\n", milliseconds(first));
  printf("run: %.6f ms (median of %d calls; fastest %.6f ms)\n", milliseconds(times[count / 2]),
         count, milliseconds(times[0]));
  print_peak_memory();
  return true;
}

bool invocation_profile(const invocation *call) {
  ct_profile *profile;
  ct_failure failure;
  if (ct_profile_create(&profile, call->kernel, call->inputs, call->input_count, &failure) != CT_OK)
    return complain_of(failure.message);
  (void)fputs(profile->table, stdout);
  ct_profile_destroy(profile);
  return true;
}
