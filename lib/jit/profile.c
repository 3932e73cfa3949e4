#include "cotan/profile.h"

#include "jit/roofline.h"
#include "runtime/failure.h"
#include "runtime/frame.h"
#include "support/clock.h"
#include "support/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  FEWEST_CALLS = 3,
  TIMED_NANOSECONDS = 300000000,
  // Bandwidth is measured at every fourth power of two, from within L1 to beyond any L3.
  LEAST_SPAN_LOG = 14,
  SPAN_COUNT = 8,
};

// Timing

typedef struct {
  ct_profile_row row;
  double float_bytes;
} tally;

typedef struct {
  ct_kernel kernel; // a copy, through which a lap finds the rest
  int64_t since;
  int count;
  tally *present, *fastest; // by the number of the group
  double fastest_seconds;
  bool failed;
} stopwatch;

static bool grow(tally **tallies, int from, int to) {
  tally *grown = realloc(*tallies, (size_t)to * sizeof *grown);
  if (!grown)
    return false;
  memset(grown + from, 0, (size_t)(to - from) * sizeof *grown);
  *tallies = grown;
  return true;
}

static void record_lap(call_frame *frame, const frame_lap *lap) {
  int64_t now = clock_nanoseconds();
  stopwatch *w = (stopwatch *)((host_frame *)frame)->kernel;
  if (lap->group >= w->count) {
    int count = (2 * (int)lap->group) + 1;
    w->failed |= !grow(&w->present, w->count, count) || !grow(&w->fastest, w->count, count);
    if (w->failed)
      return;
    w->count = count;
  }
  tally *t = &w->present[lap->group];
  t->row.name = lap->name;
  t->row.lines = lap->lines;
  t->row.runs++;
  t->row.seconds += (double)(now - w->since) / 1e9;
  t->row.flops += (double)lap->flops;
  t->row.bytes += (double)lap->bytes;
  t->float_bytes += (double)lap->float_bytes;
  w->since = clock_nanoseconds();
}

static void end_call(stopwatch *w) {
  double seconds = 0;
  for (int i = 0; i < w->count; i++)
    seconds += w->present[i].row.seconds;
  for (int i = 0; i < w->count; i++) {
    w->fastest[i] = seconds < w->fastest_seconds ? w->present[i] : w->fastest[i];
    w->present[i] = (tally){0};
  }
  w->fastest_seconds = fmin(seconds, w->fastest_seconds);
}

static ct_status time_calls(stopwatch *w, const DLTensor *inputs, int input_count,
                            ct_failure *failure) {
  int count = w->kernel.signature.result_count;
  DLTensor *outputs = calloc((size_t)count + 1, sizeof *outputs);
  if (!outputs)
    return FAIL(failure, CT_OUT_OF_MEMORY, "out of memory");
  ct_status status = ct_allocate_outputs(&w->kernel, inputs, input_count, outputs, count, failure);
  int64_t end = clock_nanoseconds() + TIMED_NANOSECONDS;
  for (int call = 0; status == CT_OK && (call < FEWEST_CALLS || w->since < end); call++) {
    w->since = clock_nanoseconds();
    status = ct_call(&w->kernel, inputs, input_count, outputs, count, failure);
    end_call(w);
  }
  for (int i = 0; i < count; i++)
    ct_tensor_free(&outputs[i]);
  free(outputs);
  return w->failed ? FAIL(failure, CT_OUT_OF_MEMORY, "out of memory") : status;
}

// The report

typedef struct {
  ct_profile profile;
  arena *arena;
  char *table;
  const stopwatch *stopwatch;
  double bandwidths[SPAN_COUNT]; // 0 until they are needed
} report;

// Of the cache that this many bytes would fit in, or of memory.
static double bandwidth_at(report *r, double bytes) {
  int span = (int)fmin(fmax((log2(bytes) - LEAST_SPAN_LOG) / 2, 0), SPAN_COUNT - 1);
  if (r->bandwidths[span] == 0)
    r->bandwidths[span] =
        roofline_bandwidth((size_t)1 << (LEAST_SPAN_LOG + 2 * span), r->stopwatch->kernel.threads);
  return r->bandwidths[span];
}

static int slower_first(const void *x, const void *y) {
  double p = ((const ct_profile_row *)x)->seconds, q = ((const ct_profile_row *)y)->seconds;
  return (p < q) - (p > q);
}

static bool write_table(report *r) {
  const ct_profile *p = &r->profile;
  size_t size;
  FILE *out = open_memstream(&r->table, &size);
  if (!out)
    return false;
  int width = (int)strlen("kernel"), threads = r->stopwatch->kernel.threads;
  for (int i = 0; i < p->row_count; i++)
    width = (int)fmax(width, (double)strlen(p->rows[i].name));
  (void)fprintf(out, "%10s %5s %7s %8s %7s %8s  %-*s  lines\n", "ms", "share", "runs", "GFLOP/s",
                "GB/s", "roofline", width, "kernel");
  for (const ct_profile_row *row = p->rows; row < p->rows + p->row_count; row++)
    (void)fprintf(out, "%10.4f %4.0f%% %7lld %8.1f %7.1f %7.0f%%  %-*s  %s\n", row->seconds * 1e3,
                  100 * row->seconds / p->seconds, (long long)row->runs,
                  row->flops / row->seconds / 1e9, row->bytes / row->seconds / 1e9,
                  100 * row->roofline, width, row->name, row->lines);
  (void)fprintf(out, "%10.4f in all, on %d thread%s whose peak is %.0f GFLOP/s in f32\n",
                p->seconds * 1e3, threads, threads == 1 ? "" : "s", p->peak_flops / 1e9);
  bool written = !ferror(out);
  return fclose(out) == 0 && written;
}

static bool write_report(arena *a, void *data) {
  report *r = data;
  ct_profile *p = &r->profile;
  ct_profile_row *rows = NEW(a, ct_profile_row, r->stopwatch->count);
  for (int i = 0; i < r->stopwatch->count; i++) {
    const tally *t = &r->stopwatch->fastest[i];
    if (!t->row.runs)
      continue;
    ct_profile_row row = t->row;
    double bandwidth = bandwidth_at(r, row.bytes / (double)row.runs);
    if (bandwidth == 0)
      return false;
    row.name = text_format(a, "%s", row.name);
    row.lines = text_format(a, "%s", row.lines);
    row.seconds = fmax(row.seconds, 1e-9); // a coarse clock may not have moved
    row.roofline =
        fmax(t->float_bytes / sizeof(float) / p->peak_flops, row.bytes / bandwidth) / row.seconds;
    p->seconds += row.seconds;
    rows[p->row_count++] = row;
  }
  qsort(rows, (size_t)p->row_count, sizeof *rows, slower_first);
  p->rows = rows;
  bool written = write_table(r);
  p->table = r->table;
  return written;
}

static ct_status create_report(ct_profile **profile, const stopwatch *w, ct_failure *failure) {
  double peak = roofline_peak(w->kernel.target, w->kernel.threads, failure);
  if (peak == 0)
    return CT_RUNTIME_ERROR;
  report *r = calloc(1, sizeof *r);
  if (r)
    *r = (report){{.peak_flops = peak}, arena_create(), .stopwatch = w};
  if (!r || !r->arena || arena_run(r->arena, write_report, r) != ARENA_DONE) {
    ct_profile_destroy((ct_profile *)r);
    return FAIL(failure, CT_OUT_OF_MEMORY, "out of memory");
  }
  *profile = &r->profile;
  return CT_OK;
}

ct_status ct_profile_create(ct_profile **profile, const ct_kernel *kernel, const DLTensor *inputs,
                            int input_count, ct_failure *failure) {
  if (!profile)
    return FAIL(failure, CT_INVALID_ARGUMENT, "there is nowhere to put the profile");
  *profile = NULL;
  if (!kernel)
    return FAIL(failure, CT_INVALID_ARGUMENT, "the kernel is null");
  if (!kernel->lap)
    return FAIL(failure, CT_INVALID_ARGUMENT, "@%s was compiled without the option `profile`",
                kernel->signature.name);
  stopwatch w = {*kernel, .fastest_seconds = INFINITY};
  w.kernel.lap = record_lap;
  w.kernel.nan_finder = NULL;
  ct_status status = time_calls(&w, inputs, input_count, failure);
  if (status == CT_OK)
    status = create_report(profile, &w, failure);
  free(w.present);
  free(w.fastest);
  return status;
}

void ct_profile_destroy(ct_profile *profile) {
  report *r = (report *)profile;
  if (!r)
    return;
  if (r->arena)
    arena_destroy(r->arena);
  free(r->table);
  free(r);
}
