#include "runtime/frame.h"

#include "runtime/callback.h"
#include "runtime/failure.h"
#include "runtime/sort.h"
#include "runtime/threads.h"

#include <inttypes.h>
#include <string.h>

static void write_error(ct_failure *failure, const char *place, const char *message,
                        const int64_t *details) {
  failure_set(failure, "%s%s", place, *place ? ": error: " : "");
  for (const char *hole; (hole = strstr(message, "{}")); message = hole + 2)
    failure_append(failure, "%.*s%" PRId64, (int)(hole - message), message, *details++);
  failure_append(failure, "%s", message);
}

static void record_error(call_frame *abi, int64_t site, const char *place, const char *message,
                         const int64_t *details) {
  host_frame *frame = (host_frame *)abi;
  if (site >= atomic_load(&frame->lowest_site))
    return;
  while (atomic_exchange(&frame->writing, true))
    threads_pause();
  if (site < atomic_load(&frame->lowest_site)) {
    atomic_store(&frame->lowest_site, site);
    write_error(frame->failure, place, message, details);
  }
  atomic_store(&frame->writing, false);
}

void frame_start(host_frame *frame, const ct_kernel *kernel, ct_failure *failure) {
  static const sig_atomic_t never;
  frame->abi = (call_frame){.parallel = kernel->threads > 1 ? threads_run : threads_run_serially,
                            .fail = record_error,
                            .sort = sort_row,
                            .call = callback_run,
                            .stop = &never,
                            .lap = kernel->lap};
  frame->kernel = kernel;
  frame->failure = failure;
  atomic_init(&frame->lowest_site, INT64_MAX);
  atomic_init(&frame->writing, false);
}
